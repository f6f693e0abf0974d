"""Histogram-contrast saliency (Cheng et al. 2011): a colour stands out when it is far from the rest."""

import cv2
import numpy as np

from salbow.jit import kernel

_LEVELS = 12
_COVERAGE = 0.95
_FEWEST, _MOST = 10, 256


def histogram_contrast(rgb: np.ndarray) -> np.ndarray:
    """The float32 (H, W) saliency of a contiguous uint8 (H, W, 3) picture, as a distance in Lab.

    RGB is cut into 12 levels a channel. The commonest cells that cover 95 % of the pixels are kept (10 to
    256), and each other cell joins the nearest of those. A colour is the mean of its pixels. Its saliency,
    the mean distance to every pixel's colour, is smoothed over the nearest quarter of the colours.
    """
    cells, sums = np.empty(rgb.shape[:2], np.uint16), np.zeros((_LEVELS**3, 4), np.int64)
    _quantise(rgb.reshape(-1), cells.reshape(-1), sums)
    used = np.argsort(-sums[:, 3], kind="stable")[: np.count_nonzero(sums[:, 3])]
    covering = np.searchsorted(np.cumsum(sums[used, 3]), _COVERAGE * cells.size) + 1
    places = np.stack(np.unravel_index(used, (_LEVELS,) * 3), axis=1)
    colour_of = _distances(places, places[: np.clip(covering, _FEWEST, _MOST)]).argmin(axis=1)
    *totals, counts = (np.bincount(colour_of, column) for column in sums[used].T)

    means = (np.stack(totals, axis=1) / (255 * counts[:, None])).astype(np.float32)
    lab = cv2.cvtColor(means[None], cv2.COLOR_RGB2Lab)[0]
    distances = _distances(lab, lab)
    table = np.zeros(len(sums), np.float32)
    table[used] = _smooth(distances @ (counts / cells.size), distances)[colour_of]
    return cv2.GaussianBlur(table.take(cells), (3, 3), 0)


def _distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    a, b = a.astype(np.float32), b.astype(np.float32)
    return np.sqrt(sum((a[:, None, axis] - b[:, axis]) ** 2 for axis in range(3)))


def _smooth(saliency: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Average over the nearest colours, itself included, with weights T - d; T is the sum of their d."""
    nearest = np.argsort(distances, axis=1, kind="stable")[:, : max(2, len(saliency) // 4)]
    near = np.take_along_axis(distances, nearest, axis=1)
    weights = near.sum(axis=1, keepdims=True) - near + 1e-9
    return np.average(saliency[nearest], axis=1, weights=weights)


@kernel
def _quantise(pixels: np.ndarray, cells: np.ndarray, sums: np.ndarray) -> None:
    """Note each pixel's cell, and add its (R, G, B, 1) to that cell's sums: one pass instead of four."""
    for i in range(len(cells)):
        r, g, b = pixels[3 * i], pixels[3 * i + 1], pixels[3 * i + 2]
        cell = ((r * _LEVELS >> 8) * _LEVELS + (g * _LEVELS >> 8)) * _LEVELS + (b * _LEVELS >> 8)
        cells[i] = cell
        sums[cell, 0] += r
        sums[cell, 1] += g
        sums[cell, 2] += b
        sums[cell, 3] += 1
