"""Choosing A and C, and calibrating, on pictures that the machine in question was not fitted to."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from salbow.learning import ridge, svm
from salbow.learning.calibration import Calibration
from salbow.learning.folds import folds
from salbow.learning.kernels import similarity
from salbow.learning.target import Target

_ENOUGH, _ENOUGH_RARE = 450, 50  # held-out pictures, in all and of each rare class, at which cross-validation stops
# An SVM's scores outgrow their evidence by about this power of its training set's size. Without allowing for that, a
# calibration on folds makes the whole fit some 5 points overconfident.
_GROWTH = 0.3
_SVMS = {"one-vs-one": svm.one_vs_one, "one-vs-rest": svm.one_vs_rest}


class Trial(NamedTuple):
    """A fit's calibration, and its score on the held-out pictures that gave that."""

    calibration: Calibration
    score: float


class Tuner:
    """Tries settings. With no `validation` pictures, groups of `training` pictures are held out in turn.

    A class that one group holds is never held out, as no fit would know it. Where that leaves too few, pictures are
    held out singly.

    A kernel is (n + v, n): the n training pictures, then the v validation pictures, against the training pictures.
    """

    def __init__(self, training: Target, validation: Target, groups: np.ndarray, classifier: str, n_folds: int) -> None:
        self.training, self.validation, self.classifier, self.n_folds = training, validation, classifier, n_folds
        enough = min(2, np.count_nonzero(training.counts > 1))
        self.groups = groups if _shared(training.truth, groups).sum() >= enough else np.arange(len(groups))
        self._spare = training.truth[:, ~_shared(training.truth, self.groups)].sum(axis=1) == 0

    def choose(self, fused: np.ndarray, widths: Sequence[float], cs: Sequence[float]) -> tuple[float, float, Trial]:
        """The best-scoring width and C; between equals, those with the least log loss."""
        kernels = ((width, similarity(fused, width)) for width in widths)
        trials = [(width, c, self.trial(kernel, c)) for width, kernel in kernels for c in cs]
        return max(trials, key=lambda t: (round(t[2].score, 9), -t[2].calibration.loss))

    def fit(
        self, kernel: np.ndarray, c: float, rows: np.ndarray | slice = slice(None)
    ) -> tuple[np.ndarray, np.ndarray]:
        """Coefficients and a bias, from the square kernel of those training pictures."""
        if self.classifier in _SVMS:
            return _SVMS[self.classifier](kernel, self.training.truth[rows], c)
        fitted = ridge.Dual(kernel, self.training.truth[rows], c)
        return fitted.coefficients, fitted.bias

    def trial(self, kernel: np.ndarray, c: float) -> Trial:
        n = len(self.training)
        if len(self.validation):
            return self.validate(self._hold_out(kernel, c, np.arange(n), np.arange(n, len(kernel))))
        if self.classifier == "ridge":
            return self.left_out(np.arange(n), ridge.Dual(kernel, self.training.truth, c).leave_out(self.groups))
        scores = [self._hold_out(kernel, c, np.setdiff1d(np.arange(n), held), held) for held in self._rounds]
        rows = np.concatenate([np.zeros(0, int), *self._rounds])
        (sharpness, offsets, loss), score = self._assess(
            self.training.take(rows), np.vstack([self.training.truth[:0], *scores])
        )
        caution = (1 - 1 / self.n_folds) ** _GROWTH
        return Trial(Calibration(caution * sharpness, caution * offsets, loss), score)

    def validate(self, scores: np.ndarray) -> Trial:
        """From the raw scores of the validation pictures."""
        return self._assess(self.validation, scores)

    def left_out(self, rows: np.ndarray, scores: np.ndarray) -> Trial:
        """From a ridge fit's scores of training pictures, each without its group."""
        rows, scores = rows[self._spare[rows]], scores[self._spare[rows]]
        return self._assess(self.training.take(rows), ridge.restore(scores, self.training.truth, self.groups, rows))

    def _assess(self, held: Target, scores: np.ndarray) -> Trial:
        calibration = held.calibrate(scores, self.training)
        return Trial(calibration, float(np.nan_to_num(held.score(calibration.apply(scores)))))

    @cached_property
    def _rounds(self) -> list[np.ndarray]:
        rows = np.flatnonzero(self._spare)
        spare = self.training.take(rows)
        fold = folds(spare.strata, self.groups[rows], self.n_folds)
        wanted = np.where(2 * spare.counts < spare.counts.max(), spare.counts.clip(max=_ENOUGH_RARE), 0)
        return [
            rows[fold == k]
            for k in np.unique(fold)
            if (fold < k).sum() < _ENOUGH or (spare.take(fold < k).counts < wanted).any()
        ]

    def _hold_out(self, kernel: np.ndarray, c: float, fitted: np.ndarray, held: np.ndarray) -> np.ndarray:
        coefficients, bias = self.fit(kernel[np.ix_(fitted, fitted)], c, fitted)
        decisions = kernel[np.ix_(held, fitted)].astype(coefficients.dtype) @ coefficients + bias
        return svm.votes(decisions, len(self.training.counts)) if self.classifier == "one-vs-one" else decisions


def widths(fused: np.ndarray, kernel: str, multiples: Sequence[float]) -> list[float]:
    """A of equation 13, as multiples of the mean distance; 0 for the linear kernel."""
    return [a * max(float(fused.mean()), 1e-2) for a in multiples] if kernel == "chi2" else [0.0]


def judge(fused: np.ndarray, target: Target, groups: np.ndarray, kernel: str) -> float:
    """The held-out score of ridge regression with fixed settings, which no change to the classifier moves.

    `fused` is (n + v, n), as a `Tuner`'s kernel is. `target` has its rows, and `groups` at least the first n.
    """
    training, validation = np.split(np.arange(len(fused)), [fused.shape[1]])
    tuner = Tuner(target.take(training), target.take(validation), groups[training], "ridge", 0)
    return tuner.choose(fused, widths(fused, kernel, [1]), [3])[2].score


def _shared(truth: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Whether each class has pictures in more than one group."""
    return (truth & (groups[:, None] != groups[truth.argmax(axis=0)])).any(axis=0)
