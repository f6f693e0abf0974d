"""Pooling patches over the regions of a picture, into the integer codes that are stored and compared."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from salbow.jit import kernel
from salbow.learning.grids import GRIDS, n_cells

_CENTRE_SIGMA = 0.2  # as a share of the width and height


class Cells(NamedTuple):
    """In each region, a patch falls in one cell, with a weight."""

    number: np.ndarray  # (regions, n) int32, counted across all regions
    weight: np.ndarray  # (regions, n) float32
    bounds: np.ndarray  # region r has the cells from bounds[r] up to bounds[r + 1]

    def split(self, pooled: np.ndarray) -> list[np.ndarray]:
        return np.split(pooled, self.bounds[1:-1])

    def members(self) -> np.ndarray:
        """(cells, n): each patch's weight in each cell."""
        members = np.zeros((self.bounds[-1], self.number.shape[1]), np.float32)
        members[self.number, np.arange(members.shape[1])] = self.weight
        return members


def cells(regions: Sequence[str], centres: np.ndarray, saliency: np.ndarray | None) -> Cells:
    """Place patches, whose centres (n, 2) are shares of the width and height. Saliency weighs as its square."""
    bounds = np.cumsum([0, *map(n_cells, regions)])
    number = np.empty((len(regions), len(centres)), np.int32)
    weight = np.ones(number.shape, np.float32)
    x, y = centres.T
    for r, region in enumerate(regions):
        number[r] = bounds[r]
        if region in GRIDS:
            columns, rows = GRIDS[region]
            number[r] += (y * rows).astype(np.int32) * columns + (x * columns).astype(np.int32)
        if "centre" in region:
            weight[r] *= np.exp(((x - 0.5) ** 2 + (y - 0.5) ** 2) / (-2 * _CENTRE_SIGMA**2))
        if "salient" in region:
            assert saliency is not None
            height, width = saliency.shape
            weight[r] *= (saliency[(y * height).astype(int), (x * width).astype(int)] / 2) ** 2 + 1e-3
    return Cells(number, weight, bounds)


def histograms(words: np.ndarray, shares: np.ndarray, n_words: int, where: Cells, maximum: bool) -> list[np.ndarray]:
    """One uint16 histogram a region, with its cells end to end and its peak at 65535.

    The last bin is the word "no patch". Without it an empty histogram would be at distance 1/2 from every
    other, which is nearer than many real pairs are.
    """
    pooled = np.zeros((where.bounds[-1], n_words), np.float32)
    _count(words, shares, where.number, where.weight, maximum, pooled)
    counts = (np.append(region, np.float32(not region.any())) for region in where.split(pooled))
    return [(count / count.max() * 65535 + 0.5).astype(np.uint16) for count in counts]


def means(x: np.ndarray, where: Cells) -> list[np.ndarray]:
    """The weighted mean descriptor of each cell, as one signed code a region."""
    return [signed_code(region) for region in where.split(where.members() @ x)]


def moments(x: np.ndarray, where: Cells, summary: np.ndarray | None = None) -> np.ndarray:
    """(cells, 2, d): the weighted mean and deviation of each cell's descriptors. Any `summary` is a third row."""
    members = where.members()
    members /= members.sum(axis=1, keepdims=True).clip(min=1e-20)
    first = x[:1].sum(axis=0, dtype=np.float32)  # measured from it, a value that never varies has a deviation of 0
    x = x - first
    mean = members @ x
    rows = [
        mean + first * members.any(axis=1, keepdims=True),
        np.sqrt((members @ np.square(x, out=x) - mean**2).clip(min=0)),
    ]
    return np.stack(rows if summary is None else [*rows, np.broadcast_to(summary, mean.shape)], axis=1)


def signed_code(pooled: np.ndarray) -> np.ndarray:
    """Cells (c, d) at equal lengths, end to end, as int8 up to 63, which the integer products take exactly."""
    scales = 1 / np.sqrt(np.einsum("ij,ij->i", pooled, pooled) + np.float32(1e-20))
    peak = (np.maximum(pooled.max(axis=1), -pooled.min(axis=1)) * scales).max()
    scaled = pooled * (scales * 63 / max(peak, 1e-10))[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8).ravel()


@kernel
def _count(
    words: np.ndarray,
    shares: np.ndarray,
    number: np.ndarray,
    weight: np.ndarray,
    maximum: bool,
    out: np.ndarray,
) -> None:
    for r in range(len(number)):
        for i in range(len(words)):
            for k in range(words.shape[1]):
                cell, word, vote = number[r, i], words[i, k], shares[i, k] * weight[r, i]
                out[cell, word] = max(out[cell, word], vote) if maximum else out[cell, word] + vote
