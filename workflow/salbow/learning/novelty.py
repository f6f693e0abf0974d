"""Whether a picture is unlike anything in training."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from salbow.learning import ridge
from salbow.learning.kernels import unit
from salbow.learning.target import Target

_NEIGHBOURS = 3
_ALARMS = 0.01  # the share of ordinary pictures that are flagged
_LEAST_SPREAD = 0.05  # so that a value that never varies in training does not count without bound
_C, _DOUBT = 3, 2  # of the ridge that scores a `Familiar`'s classes; how much the best score counts
_LEAST_LIMIT = 1e-4  # for training pictures that are all alike


def strangeness(x: np.ndarray, known: np.ndarray, excluded: np.ndarray | bool = False) -> np.ndarray:
    """The mean squared distance of each row to its nearest known rows, in units of their spread."""
    spread = np.maximum(known.std(axis=0, dtype=float), _LEAST_SPREAD)
    x, known = x / spread, known / spread
    squares = (x**2).sum(axis=1)[:, None] - 2 * x @ known.T + (known**2).sum(axis=1)
    return _nearest(squares, excluded)


def threshold(known: np.ndarray, groups: np.ndarray) -> float:
    """The strangeness that only 1 % of the known pictures exceed, each without its own group."""
    return _limit(strangeness(known, known, _together(groups)))


@dataclass
class Familiar:
    """Tells pictures of a new class: their codes are far from the known ones, and no class claims them."""

    channel: str
    codes: np.ndarray  # of some training pictures
    coefficients: np.ndarray  # (pictures, classes), of a ridge fit to their cosines
    limit: float  # which 1 % of them exceed, each without its own group

    @classmethod
    def fit(cls, channel: str, codes: np.ndarray, target: Target, groups: np.ndarray) -> Self:
        """Where a picture may have no label, a low score means nothing, and the distance alone counts."""
        cosines, coefficients = unit(codes) @ unit(codes).T, np.zeros(target.truth.shape)
        held = coefficients
        if not target.several:
            fitted = ridge.Dual(cosines, target.truth, _C)
            coefficients, held = fitted.coefficients, fitted.leave_out(groups)
        limit = _limit(_novelty(cosines, held, _together(groups)))
        return cls(channel, codes, coefficients.astype(np.float32), limit)

    def strangeness(self, codes: np.ndarray, looks: np.ndarray | float = 0) -> np.ndarray:
        """As a multiple of the limit, as `looks` is. Looks rank new classes poorly, so they count only over 1."""
        cosines = unit(codes, float) @ unit(self.codes, float).T
        return np.maximum(_novelty(cosines, (cosines + 1) @ self.coefficients) / self.limit, looks * (looks > 1))


def _novelty(cosines: np.ndarray, scores: np.ndarray, excluded: np.ndarray | bool = False) -> np.ndarray:
    return np.asarray(_nearest(1 - cosines, excluded).clip(min=0) * np.exp(-_DOUBT * scores.max(axis=1).clip(-1, 2)))


def _nearest(distances: np.ndarray, excluded: np.ndarray | bool) -> np.ndarray:
    nearest = np.sort(np.where(excluded, np.inf, distances))[:, :_NEIGHBOURS]
    return np.asarray(np.ma.masked_invalid(nearest).mean(axis=1).filled(0))


def _together(groups: np.ndarray) -> np.ndarray:
    """Whether two pictures share a group. If all do, each is left out alone."""
    same = groups[:, None] == groups
    return np.eye(len(groups), dtype=bool) if same.all() else same


def _limit(values: np.ndarray) -> float:
    return max(float(np.quantile(values, 1 - _ALARMS, method="higher")), _LEAST_LIMIT)
