"""Which patches to keep: the discriminative saliency of the selection paper, and its control."""

import math
import zlib

import numpy as np

from salbow.learning.search import products


def discriminative_saliency(x: np.ndarray, components: np.ndarray) -> np.ndarray:
    """Equation 6, up to a factor: the l1 norm of each projected patch, not centred. The axes are rounded to bytes."""
    axes = np.rint(components * (127 / np.abs(components).max())).astype(np.int8)
    projected = products(x, axes)
    return np.einsum("ij->i", np.abs(projected, out=projected))


def top(
    x: np.ndarray, centres: np.ndarray, rule: str, components: np.ndarray | None, share: float
) -> np.ndarray:
    """The numbers of the best `share` of the patches, best first."""
    count = math.ceil(share * len(x))
    if rule == "random":  # seeded by the patches, so a picture always keeps the same ones
        return np.random.default_rng(zlib.crc32(x[:: max(len(x) // 16, 1)].tobytes())).permutation(len(x))[
            :count
        ]
    assert components is not None
    saliency = discriminative_saliency(x, components)
    # Sorting each value with its number in the low bits breaks ties one way, at a tenth of a stable sort's cost.
    return np.sort(-saliency.astype(np.int64) << 32 | np.arange(len(x)))[:count] & 0xFFFFFFFF
