"""Upright SIFT as VLFeat's `vl_dsift` has it in its fast mode: 4x4 bins of 8 orientations, a flat window.

Each spatial bin is a triangle filter over the eight orientation planes, so the planes are filtered once and a
descriptor is 16 look-ups. Descriptors are bytes, 256 times the unit vector and at most 127, which is what the
integer word search takes.
"""

import functools

import numpy as np

from salbow.jit import kernel
from salbow.simd import LANES, load, load_halves, minimum, splat, sqrt, store, total
from salbow.vision.samplers import Level, grid, textured

_F = np.float32


def dense_sift(
    gray: np.ndarray, bin_size: int = 8, step: int = 4, min_contrast: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """SIFT on a grid, row by row: the centres (n, 2) as x, y, and the descriptors (n, 128) as bytes.

    Patches whose mean gradient is under `min_contrast` grey levels a pixel are left out.
    """
    if gray.ndim != 2 or min(bin_size, step) < 1:
        raise ValueError("dense_sift takes a grey picture (H, W), and a bin size and step of 1 or more")
    level = textured(grid(gray, bin_size, step), min_contrast)
    return level.corners + _F(1.5 * bin_size), describe(gray, level)


def describe(plane: np.ndarray, level: Level, *, rooted: bool = False, fade: float = 0) -> np.ndarray:
    """Descriptors (n, 128) of one plane at the level's patches; `rooted` gives RootSIFT.

    A patch that is fainter than a slope of `fade` grey levels a pixel gets a descriptor that is shorter in
    proportion, where normalising would blow it up.
    """
    descriptors = np.empty((len(level.corners), 128), np.uint8)
    if len(descriptors):
        bins = _filter(np.require(plane, _F, ["C", "W"]), level.bin_size, level.stride)
        window = _window(level.bin_size)
        floor = _F(max(fade, 1e-9) * level.bin_size**2 * np.sqrt(window @ window / 8))
        _gather(bins, level.corners, level.stride, level.bin_size, window, floor, rooted, descriptors)
    return descriptors


@functools.cache
def _window(bin_size: int) -> np.ndarray:
    """For each of the 128 values, the mean over its bin of a Gaussian window two bins wide."""
    offsets = np.arange(1 - bin_size, bin_size) / bin_size - np.arange(-1.5, 2)[:, None]
    side = np.exp(-(offsets**2) / 8).mean(axis=1)
    return np.outer(side, side).repeat(8).astype(_F)


@kernel
def _gradient(plane: np.ndarray, y: int, dx: np.ndarray, sector: np.ndarray, near: np.ndarray, far: np.ndarray) -> None:
    """Split each gradient of row y between the orientations `sector` and `sector + 1`."""
    height, width = plane.shape
    row, above, below = plane[y], plane[max(y - 1, 0)], plane[min(y + 1, height - 1)]
    for x in range(width - 2):
        dx[x + 1] = _F(0.5) * (row[x + 2] - row[x])
    dx[0], dx[width - 1] = row[1] - row[0], row[width - 1] - row[width - 2]
    half = _F(0.5 if 0 < y < height - 1 else 1)
    for x in range(width):
        gx, gy = dx[x], half * (below[x] - above[x])
        # The angle in eighths of a turn, by a polynomial, since atan2 does not vectorise.
        t = (abs(gy) - abs(gx)) / (abs(gy) + abs(gx) + _F(1e-30))
        angle = _F(1) + t * (_F(1.2673) + t * t * (_F(-0.3675) + t * t * _F(0.1002)))
        angle = _F(4) - angle if gx < 0 else angle
        angle = _F(8) - angle if gy < 0 else angle
        whole, length = np.int32(angle), np.sqrt(gx * gx + gy * gy)
        sector[x], far[x] = whole & 7, length * (angle - _F(whole))
        near[x] = length - far[x]


@kernel
def _filter(plane: np.ndarray, size: int, stride: int) -> np.ndarray:
    """The filtered orientation planes at every `stride`th pixel, as (y, x, orientation). Edges repeat.

    Down the columns, a triangle of `size` pixels is one of `stride` pixels, then one of `size / stride` kept
    rows. So a pixel is added to two kept rows, and nothing of the picture's full size is ever written.
    """
    height, width = plane.shape
    reach, rows, columns = size // stride, (height - 1) // stride + 1, ((width - 1) // stride + 2) // 2 * 2
    bins = np.empty((rows + 2 * reach, columns, 8), _F)
    dx, near, far, sector = (
        np.empty(width, _F),
        np.empty(width, _F),
        np.empty(width, _F),
        np.empty(width, np.uint32),
    )
    padded = width + 2 * size + 2 * stride
    upper, lower = np.empty(padded * 8, _F), np.zeros(padded * 8, _F)
    taps = np.empty(2 * size, _F)
    for k in range(2 * size):
        taps[k] = 1 - abs(k - size) / size
    for j in range(len(bins)):
        upper, lower = lower, upper
        lower[:] = 0
        for phase in range(stride):
            y = j * stride + phase - size
            if j + phase == 0 or 0 < y < height:
                _gradient(plane, max(y, 0), dx, sector, near, far)
            down = _F(phase / stride)
            for x in range(width):
                a, b = (
                    np.uint64((x + size) * 8 + sector[x]),
                    np.uint64((x + size) * 8 + ((sector[x] + 1) & 7)),
                )
                first, second = near[x], far[x]
                upper[a] += first - down * first
                upper[b] += second - down * second
                if phase:
                    lower[a] += down * first
                    lower[b] += down * second
        for i in range(size * 8 - 1, -1, -1):
            upper[i] = upper[i + 8]
        for i in range((size + width) * 8, len(upper)):
            upper[i] = upper[i - 8]
        for x in range(0, columns, 2):
            left = right = splat(_F(0))
            for k in range(size):
                at, to = (x * stride + k) * 8, (x * stride + k + size) * 8
                left = left + splat(taps[k]) * load_halves(upper, at, at + stride * 8)
                right = right + splat(taps[k + size]) * load_halves(upper, to, to + stride * 8)
            store(bins, (j * columns + x) * 8, left + right)
    for at in range(0, rows * columns * 8, LANES):  # in place, since a row needs only those below it
        value = splat(_F(0))
        for k in range(1, 2 * reach):
            value = value + splat(taps[k * stride]) * load(bins, at + k * columns * 8)
        store(bins, at, value)
    return bins


@kernel
def _gather(
    bins: np.ndarray,
    corners: np.ndarray,
    stride: int,
    size: int,
    window: np.ndarray,
    floor: float,
    rooted: bool,
    out: np.ndarray,
) -> None:
    """Normalise, clip at 0.2 and normalise again. Each pass takes 16 patches, so that their roots overlap."""
    across = size // stride * 8
    down, per_pixel = across * bins.shape[1], _F(1 / stride)
    values, clips, scales = np.empty(LANES * 128, _F), np.empty(LANES, _F), np.empty(LANES, _F)
    for first in range(0, len(corners), LANES):
        count = min(LANES, len(corners) - first)
        for i in range(count):
            x, y = _F(corners[first + i, 0]) * per_pixel, _F(corners[first + i, 1]) * per_pixel
            start, squares = (int(y + _F(0.5)) * bins.shape[1] + int(x + _F(0.5))) * 8, splat(_F(0))
            for v in range(8):
                at = start + v // 2 * down + v % 2 * 2 * across
                value = load_halves(bins, at, at + across) * load(window, v * LANES)
                store(values, i * 128 + v * LANES, value)
                squares = squares + value * value
            clips[i] = _F(0.2) * np.sqrt(total(squares))
        for i in range(count):
            sums = splat(_F(0))
            for at in range(i * 128, i * 128 + 128, LANES):
                value = minimum(load(values, at), splat(clips[i]))
                value = sqrt(value) if rooted else value
                store(values, at, value)
                sums = sums + value * value
            scales[i] = _F(256) * min(_F(1), _F(5) * clips[i] / floor) / np.sqrt(total(sums) + _F(1e-30))
        for i in range(count):
            for at in range(i * 128, i * 128 + 128, LANES):
                value = load(values, at) * splat(scales[i]) + splat(_F(0.5))
                store(out, first * 128 + at, minimum(value, splat(_F(127))))
