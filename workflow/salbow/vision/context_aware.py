"""Context-aware saliency (Goferman et al. 2010): a patch stands out when even its best matches differ.

The authors compare half-overlapping 7 x 7 patches, all with all, and average the 64 best matches. We do much
less: a patch is its 16 lowest cosine coefficients, and its 4 best matches are sought every 10 pixels.
"""

import math

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from salbow.jit import kernel
from salbow.simd import LANES, load, maximum, minimum, splat, sqrt, store

_SIDE = 250
_SCALES, _SMALLEST_SCALE = (1.0, 0.8, 0.5, 0.3), 0.2
_PATCH, _STEP = 7, 4
_SEARCH_STEP, _MATCHES = 10, 4
_ATTENDED = 0.8


def _cosine_basis() -> np.ndarray:
    """(16, 147): ten waves of L, and three each of a and b. Distances are root mean squares a pixel."""
    waves = np.cos(np.pi / _PATCH * np.outer(np.arange(_PATCH), np.arange(_PATCH) + 0.5))
    waves /= np.linalg.norm(waves, axis=1, keepdims=True)
    terms = [(i, j, plane) for plane, order in enumerate((4, 2, 2)) for i in range(order) for j in range(order - i)]
    basis = [np.outer(np.outer(waves[i], waves[j]), np.eye(3)[plane]).ravel() for i, j, plane in terms]
    return np.array(basis, np.float32) / _PATCH


_BASIS = _cosine_basis()
_DEPTH = 2 + len(_BASIS)


def context_aware(rgb: np.ndarray) -> np.ndarray:
    """The float32 (H, W) saliency of a uint8 (H, W, 3) picture, in [0, 1].

    The picture is reduced to at most 250 px, never enlarged. Scale r is matched against r, r/2 and r/4, by
    d = d_colour / (1 + 3 d_position), with colours in Lab / 255 and positions in diagonals. Each scale's
    1 - exp(-mean d) is stretched to [0, 1], and multiplied by 1 - the distance to the nearest pixel over 0.8.
    The result is the mean of the scales. There is no centre prior and no face detector.
    """
    lab = cv2.cvtColor(_shrink(rgb, min(1, _SIDE / max(rgb.shape[:2]))), cv2.COLOR_RGB2Lab).astype(np.float32)
    lab -= np.tile(lab[0, 0], (lab.shape[1], 1))  # so that one colour gives exact zeros
    lab[..., 0] *= 100 / 255
    lab /= 255
    searches = {r: {max(r / k, _SMALLEST_SCALE) for k in (1, 2, 4)} for r in _SCALES}
    pyramid = {r: _shrink(lab, r) for r in set().union(*searches.values())}
    sparse = {r: _patches(level, _SEARCH_STEP).reshape(-1, _DEPTH) for r, level in pyramid.items()}

    total = np.zeros([-(-n // 2) for n in lab.shape[:2]], np.float32)
    for r, searched in searches.items():
        unlike = _unlikeness(_patches(pyramid[r], _STEP), np.vstack([sparse[s] for s in searched]))
        saliency = cv2.resize(-np.expm1(-unlike), total.shape[::-1])
        cv2.normalize(saliency, saliency, 0, 1, cv2.NORM_MINMAX)
        away = cv2.distanceTransform((saliency <= _ATTENDED).view(np.uint8), cv2.DIST_L2, 5)
        total += saliency * (1 - away / math.hypot(*total.shape)).clip(0)
    return cv2.resize(total / len(_SCALES), rgb.shape[1::-1])


def _shrink(picture: np.ndarray, scale: float) -> np.ndarray:
    size = [max(1, round(n * scale)) for n in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def _patches(lab: np.ndarray, step: int) -> np.ndarray:
    """(rows, columns, 18): y, x and the coefficients, for patches spread evenly at most `step` apart."""
    ys, xs = (np.linspace(0, n, 2 * math.ceil(n / step) + 1)[1::2].astype(int) for n in lab.shape[:2])
    padded = cv2.copyMakeBorder(lab, _PATCH // 2, _PATCH // 2, _PATCH // 2, _PATCH // 2, cv2.BORDER_REFLECT)
    windows = sliding_window_view(padded, (_PATCH, _PATCH, 3))[ys[:, None], xs]
    patches, diagonal = np.empty((len(ys), len(xs), _DEPTH), np.float32), math.hypot(*lab.shape[:2])
    patches[..., 0], patches[..., 1] = (ys[:, None] + 0.5) / diagonal, (xs + 0.5) / diagonal
    patches[..., 2:] = windows.reshape(len(ys), len(xs), -1) @ _BASIS.T
    return patches


def _unlikeness(patches: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The mean d from each of (rows, columns, 18) patches to its best matches among (n, 18) others."""
    count = patches[..., 0].size
    queries = np.zeros((_DEPTH, count + -count % LANES), np.float32)
    queries[:, :count] = patches.reshape(count, _DEPTH).T
    best = np.full((_MATCHES, queries.shape[1]), np.inf, np.float32)
    _search(queries, others, best)
    return best[: len(others), :count].mean(axis=0).reshape(patches.shape[:2])


@kernel
def _search(queries: np.ndarray, others: np.ndarray, best: np.ndarray) -> None:
    """Keep each query's smallest d, in order. The lanes are queries, so an insertion needs no branch."""
    count = queries.shape[1]
    for start in range(0, count, LANES):
        for other in range(len(others)):
            dy = load(queries, start) - splat(others[other, 0])
            dx = load(queries, count + start) - splat(others[other, 1])
            squares = splat(np.float32(0))
            for k in range(2, _DEPTH):
                gap = load(queries, k * count + start) - splat(others[other, k])
                squares = squares + gap * gap
            d = sqrt(squares) / (splat(np.float32(1)) + splat(np.float32(3)) * sqrt(dx * dx + dy * dy))
            for rank in range(_MATCHES):
                held = load(best, rank * count + start)
                store(best, rank * count + start, minimum(held, d))
                d = maximum(held, d)
