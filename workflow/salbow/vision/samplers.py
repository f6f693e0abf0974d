"""Where patches lie: on a grid, at Harris-Laplace corners, or at dense interest points.

A patch of any size is a patch of one bin size in a zoomed copy of the picture, so a sampler returns levels.
"""

import functools
import math
from typing import NamedTuple

import cv2
import numpy as np

_SIGMA = 1.6  # of a Harris-Laplace corner, in its level's pixels
_CORNERNESS = 4.0  # the least Harris measure, in (grey levels a pixel)^4


class Level(NamedTuple):
    picture: np.ndarray  # zoomed
    bin_size: int  # a patch is 4x4 bins of this many pixels
    stride: int  # divides the bin size and every corner
    corners: np.ndarray  # (n, 2) int32: x and y of the middle of each patch's first bin
    shared: dict[str, np.ndarray] | None = None  # work that the descriptors of these patches have in common

    @property
    def centres(self) -> np.ndarray:
        """(n, 2): x and y as shares of the width and height."""
        height, width = self.picture.shape[:2]
        return (self.corners.astype(np.float32) + (1.5 * self.bin_size + 0.5)) / np.array([width, height], np.float32)


def zoomed(picture: np.ndarray, zoom: float) -> np.ndarray:
    size = [max(1, round(side * zoom)) for side in picture.shape[1::-1]]
    if zoom == 1:
        return picture
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)


def grey(picture: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32)


def grid(picture: np.ndarray, bin_size: int, step: int) -> Level:
    """A patch every `step` pixels, row by row."""
    height, width = picture.shape[:2]
    xs, ys = (np.arange(0, side - 3 * bin_size, step, dtype=np.int32) for side in (width, height))
    corners = np.empty((len(ys), len(xs), 2), np.int32)
    corners[..., 0], corners[..., 1] = xs, ys[:, None]
    return Level(picture, bin_size, math.gcd(bin_size, step), corners.reshape(-1, 2))


def harris_laplace(picture: np.ndarray) -> list[Level]:
    """Harris corners at scales a factor sqrt 2 apart, kept where the Laplacian peaks over scale.

    After Mikolajczyk and Schmid (2001). A bin is 2.5 times the corner's sigma.
    """
    levels, smaller = [], [picture, zoomed(picture, 0.5**0.5)]
    while min(smaller[0].shape[:2]) > 16:
        picture = smaller.pop(0)
        smaller.append(zoomed(picture, 0.5))
        plane = grey(picture)
        dx, dy = _differences(_blur(plane, 0.7 * _SIGMA))
        xx, xy, yy = (_blur(product, _SIGMA) for product in (dx * dx, dx * dy, dy * dy))
        measure = xx * yy - xy * xy - 0.04 * (xx + yy) ** 2
        y, x = np.nonzero((measure > _CORNERNESS) & (measure == cv2.dilate(measure, np.ones((3, 3), np.uint8))))
        finer, here, coarser = (_laplacian(plane, _SIGMA * factor)[y, x] for factor in (0.5**0.5, 1, 2**0.5))
        peaks = (here >= finer) & (here >= coarser)
        levels.append(_around(picture, np.stack([x[peaks], y[peaks]], axis=1), bin_size=4, stride=2))
    return levels


def dense_interest_points(picture: np.ndarray, bin_size: int, step: int) -> list[Level]:
    """Each grid point, moved to the strongest Laplacian within its own cell of position and scale.

    After Tuytelaars (2010). A cell is `step` pixels wide, and holds three scales a quarter of an octave apart.
    """
    starts = grid(picture, bin_size, step).corners + (3 * bin_size - step + 1) // 2
    zooms, plane = (2**-0.25, 1, 2**0.25), grey(picture)
    strength = np.stack([_laplacian(plane, bin_size / 3 / zoom) for zoom in zooms])
    height, width = plane.shape
    dy, dx = np.divmod(np.arange(step * step), step)
    x, y = (starts[:, :1] + dx).clip(0, width - 1), (starts[:, 1:] + dy).clip(0, height - 1)
    cells = strength.max(axis=0)[y, x].argmax(axis=1)[:, None]
    x, y = np.take_along_axis(x, cells, 1), np.take_along_axis(y, cells, 1)
    scales, points = strength[:, y[:, 0], x[:, 0]].argmax(axis=0), np.hstack([x, y])
    return [_around(zoomed(picture, z), points[scales == i] * z, bin_size, 1) for i, z in enumerate(zooms)]


def textured(level: Level, min_contrast: float) -> Level:
    """Drop the patches whose mean gradient, as a root mean square over the planes, is under the floor.

    SIFT's normalisation would otherwise blow a smoothed background up to full length again.
    """
    if min_contrast <= 0 or not len(level.corners):
        return level
    squares = [dx * dx + dy * dy for dx, dy in map(_differences, cv2.split(level.picture.astype(np.float32)))]
    length = np.sqrt(functools.reduce(np.add, squares) / len(squares))
    side = 3 * level.bin_size + 1
    mean = cv2.blur(length, (side, side), anchor=(0, 0))[level.corners[:, 1], level.corners[:, 0]]
    return level._replace(corners=level.corners[mean >= min_contrast])


def _around(picture: np.ndarray, centres: np.ndarray, bin_size: int, stride: int) -> Level:
    """Patches about the centres, nudged inside the picture."""
    last = (np.array(picture.shape[1::-1]) - 1 - 3 * bin_size) // stride
    steps = np.rint((centres - 1.5 * bin_size) / stride).clip(0, last)[: len(centres) if last.min() >= 0 else 0]
    return Level(picture, bin_size, stride, steps.astype(np.int32) * stride)


def _blur(plane: np.ndarray, sigma: float) -> np.ndarray:
    side = 2 * math.ceil(3 * sigma) + 1
    return cv2.GaussianBlur(plane, (side, side), sigma)


def _differences(plane: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return cv2.Sobel(plane, -1, 1, 0, ksize=1, scale=0.5), cv2.Sobel(plane, -1, 0, 1, ksize=1, scale=0.5)


def _laplacian(plane: np.ndarray, sigma: float) -> np.ndarray:
    """Its size, normalised for scale."""
    return np.abs(cv2.Laplacian(_blur(plane, sigma), -1, scale=sigma**2))
