"""Whether a picture is unlike anything in training."""

import numpy as np

_NEIGHBOURS = 3
_ALARMS = 0.01  # the share of ordinary pictures that are flagged
_LEAST_SPREAD = 0.05  # so that a value that never varies in training does not count without bound


def strangeness(x: np.ndarray, known: np.ndarray, excluded: np.ndarray | bool = False) -> np.ndarray:
    """The mean squared distance of each row to its nearest known rows, in units of their spread."""
    spread = np.maximum(known.std(axis=0, dtype=float), _LEAST_SPREAD)
    x, known = x / spread, known / spread
    squares = (x**2).sum(axis=1)[:, None] - 2 * x @ known.T + (known**2).sum(axis=1)
    nearest = np.sort(np.where(excluded, np.inf, squares))[:, :_NEIGHBOURS]
    return np.asarray(np.ma.masked_invalid(nearest).mean(axis=1).filled(0))


def threshold(known: np.ndarray, groups: np.ndarray) -> float:
    """The strangeness that only 1 % of the known pictures exceed, each without its own group."""
    return float(np.quantile(strangeness(known, known, groups[:, None] == groups), 1 - _ALARMS, method="higher"))
