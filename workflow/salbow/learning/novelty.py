"""Whether a picture is unlike anything in training."""

from collections.abc import Mapping

import numpy as np

from salbow.learning.kernels import compare, unit
from salbow.learning.pooling import signed_code

_VALUES = 8192
_ALARMS = 0.01  # the share of ordinary pictures that are flagged


def sketch(codes: Mapping[str, np.ndarray]) -> np.ndarray:
    """A few thousand bytes a picture, taken evenly from its channels."""
    parts = []
    for name in sorted(codes):
        code = codes[name]
        places = np.unique(np.linspace(0, code.shape[1] - 1, _VALUES // len(codes) + 1).astype(int))
        part = unit(code.take(places, axis=1))
        parts.append(part if code.dtype == np.int8 else unit(np.sqrt(part * 2**14).astype(np.int16)))
    return np.stack([signed_code(row[None]) for row in np.hstack(parts)])


def familiarity(sketches: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The cosine with the nearest known picture."""
    return compare(known, sketches, "linear").max(axis=0)


def threshold(known: np.ndarray, groups: np.ndarray) -> float:
    """The familiarity that all but 1 % of the known pictures reach, each without its own group."""
    cosines = np.where(groups[:, None] == groups, -1, compare(known, known, "linear"))
    return float(np.quantile(cosines.max(axis=0), _ALARMS, method="lower"))
