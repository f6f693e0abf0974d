"""Which patches to keep: the discriminative saliency of the selection paper, a better rule, and their control."""

import math
import zlib

import numpy as np

from salbow.learning.search import products


def discriminative_saliency(x: np.ndarray, components: np.ndarray) -> np.ndarray:
    """Equation 6, up to a factor: the l1 norm of each projected patch, not centred. The axes are rounded to bytes."""
    axes = np.rint(components * (127 / np.abs(components).max())).astype(np.int8)
    projected = products(x, axes)
    return np.einsum("ij->i", np.abs(projected, out=projected))


def top(x: np.ndarray, tiles: np.ndarray, rule: str, components: np.ndarray | None, share: float) -> np.ndarray:
    """The numbers of the best `share` of the patches, best first.

    "lsda" is the paper's rule. Its best patches resemble one another, so "spread" takes the best of every tile
    before the second best of any. "random" is seeded by the patches, so a picture always keeps the same ones.
    """
    n = len(x)
    if rule == "random":
        order = np.random.default_rng(zlib.crc32(x[:: max(n // 16, 1)].tobytes())).permutation(n)
    else:
        assert components is not None
        order = _order(-discriminative_saliency(x, components))
    if rule == "spread" and n:
        by_tile = _order(tiles[order])
        starts = np.diff(tiles[order[by_tile]], prepend=-1) != 0
        rank = np.empty(n, int)
        rank[by_tile] = np.arange(n) - np.maximum.accumulate(np.arange(n) * starts)
        order = order[_order(rank)]
    return order[: math.ceil(share * n)]


def _order(keys: np.ndarray) -> np.ndarray:
    """A stable argsort at a tenth of the cost: each 32-bit key is sorted with its number in the low bits."""
    return np.sort(keys.astype(np.int64) << 32 | np.arange(len(keys))) & 0xFFFFFFFF
