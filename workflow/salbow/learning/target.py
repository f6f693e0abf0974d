"""What is to be learned: one label a picture, or several. All that differs between the two is here."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from salbow.learning import intervals, metrics
from salbow.learning.calibration import Calibration, calibrate, softmax
from salbow.learning.folds import ranks

_CERTAIN = 1e4  # the offset that rules a class out
_LEEWAY = 4.0  # of a class's offset, for each factor e between its size and the usual one
_FALSE_ALARMS = 0.02  # the share of other pictures that a class may take when none of its own can be held out
_FEWEST = 3  # pictures of a class that are worth drawing


@dataclass(eq=False)
class Target(ABC):
    """`truth` is boolean (pictures, classes), and `scores` have its shape."""

    truth: np.ndarray
    several: ClassVar[bool]
    measure: ClassVar[str]

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.truth[rows])

    @cached_property
    def counts(self) -> np.ndarray:
        return self.truth.sum(axis=0)

    def evenly(self, limit: int) -> np.ndarray:
        """At most `limit` rows, sorted, drawn evenly from the classes.

        A lone picture of a class can judge nothing. So where classes are too many for a few of each, some get none.
        """
        rarest_first = np.argsort(self.counts, kind="stable")
        classes = np.where(self.truth.any(axis=1), self.truth[:, rarest_first].argmax(axis=1), -1)
        _, first, inverse = np.unique(classes, return_index=True, return_inverse=True)
        return np.sort(np.lexsort((first[inverse], ranks(classes).clip(min=_FEWEST - 1)))[:limit])

    def score(self, scores: np.ndarray) -> float:
        """The figure that both papers report: the mean over the classes that can be scored, or NaN with none."""
        rates = self.by_class(scores)
        return np.nan if np.isnan(rates).all() else float(np.nanmean(rates))

    def interval(self, scores: np.ndarray, groups: np.ndarray, *, folded: bool = False) -> tuple[float, float]:
        """Of 95 %. `folded` says that the scores are pooled from the folds of a cross-validation."""
        rows, weights, pulls = intervals.influences(*self._outcomes(scores))
        return intervals.score_interval(self.score(scores), weights, groups[rows], pulls, folded=folded)

    def influences(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each picture's weight in the score, and how far it moves the score from what its classes expect."""
        rows, weights, pulls = intervals.influences(*self._outcomes(scores))
        return np.bincount(rows, weights, len(self)), np.bincount(rows, pulls, len(self))

    @property
    @abstractmethod
    def strata(self) -> np.ndarray:
        """A number for each picture, the same for those with the same labels."""

    @abstractmethod
    def by_class(self, scores: np.ndarray) -> np.ndarray:
        """The measure of each class; NaN for one that these pictures cannot score."""

    @abstractmethod
    def _outcomes(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A truth and answers whose mean recall is the score."""

    @abstractmethod
    def calibrate(self, scores: np.ndarray, training: "Target") -> Calibration:
        """From the raw scores of these pictures, which a fit to `training` did not see. Classes weigh equally."""

    @staticmethod
    @abstractmethod
    def probabilities(scores: np.ndarray) -> np.ndarray:
        """Of calibrated scores."""

    @staticmethod
    @abstractmethod
    def answers(scores: np.ndarray) -> np.ndarray:
        """Of calibrated scores: boolean, as `truth` is."""


class OneLabel(Target):
    several = False
    measure = "Balanced accuracy"

    @property
    def strata(self) -> np.ndarray:
        return self.truth.argmax(axis=1)

    def by_class(self, scores: np.ndarray) -> np.ndarray:
        return metrics.recalls(self.truth, self.answers(scores))

    def _outcomes(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.truth, self.answers(scores)

    def calibrate(self, scores: np.ndarray, training: Target) -> Calibration:
        """A fit that nearly interpolates ignores class weights, so offsets make up for unequal classes.

        Equal classes get none. Classes with no picture here are lifted, size by size, until they raise false alarms.
        """
        learned, counts = training.counts > 0, training.counts
        seen = learned & (self.counts > 0)
        rows, offsets = self.truth[:, seen].any(axis=1), np.where(learned, 0, -_CERTAIN)
        if not rows.any():
            return Calibration(1.0, offsets, 0.0)
        scores, sizes = scores[rows], np.log(counts[seen])
        if len(sizes) > 1:
            leeway = _LEEWAY * np.abs(sizes - np.median(sizes))
            sharpness, offsets[seen], loss = calibrate(self.truth[rows][:, seen], scores[:, seen], leeway)
        else:
            sharpness, loss = 1 / (scores[:, seen].std() + 1e-2), 0.0
        best = (sharpness * scores + offsets)[:, seen].max(axis=1)
        for count in np.unique(counts[learned & ~seen]):
            alike = ~seen & (counts == count)
            floor = offsets[seen][np.abs(sizes - np.log(count)).argmin()]
            offsets[alike] = max(floor, np.quantile(best - sharpness * scores[:, alike].max(axis=1), _FALSE_ALARMS))
        return Calibration(sharpness, offsets, loss)

    @staticmethod
    def probabilities(scores: np.ndarray) -> np.ndarray:
        return softmax(_finite(scores))

    @staticmethod
    def answers(scores: np.ndarray) -> np.ndarray:
        return scores.argmax(axis=1)[:, None] == np.arange(scores.shape[1])


class SeveralLabels(Target):
    several = True
    measure = "Accuracy at equal error"

    @property
    def strata(self) -> np.ndarray:
        return np.unique(np.packbits(self.truth, axis=1), axis=0, return_inverse=True)[1].ravel()

    def by_class(self, scores: np.ndarray) -> np.ndarray:
        return metrics.equal_error_accuracies(self.truth, scores)

    def _outcomes(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each label's presence and its absence, with the threshold held where their rates are equal."""
        rates, cuts = self.by_class(scores), np.zeros(scores.shape[1])
        for k in np.flatnonzero(scored := ~np.isnan(rates)):
            cuts[k] = np.quantile(scores[self.truth[:, k], k], 1 - rates[k])
        sides = np.hstack([self.truth & scored, ~self.truth & scored])
        return sides, np.hstack([scores >= cuts, scores < cuts])

    def calibrate(self, scores: np.ndarray, training: Target) -> Calibration:
        """Each label is a choice between two classes, so a score of 0 is where a miss and a false alarm weigh alike.

        With pictures of one side only, the threshold lies three deviations beyond their mean score.
        """
        fits: list[tuple] = []
        for present, x, count in zip(self.truth.T, scores.T, training.counts, strict=True):
            if count in (0, len(training)):
                fits.append((0.0, _CERTAIN if count else -_CERTAIN, 0.0))
            elif not len(x):
                fits.append((1.0, 0.0, 0.0))
            elif present.all() or not present.any():
                sharpness = 1 / (x.std() + 1e-2)
                fits.append((sharpness, (3 if present.any() else -3) - sharpness * x.mean(), 0.0))
            else:
                middle = (x[present].mean() + x[~present].mean()) / 2
                fit = calibrate(np.c_[~present, present], np.c_[0 * x, x - middle], np.array([0, 10.0]))
                fits.append((fit.sharpness, fit.offsets[1] - fit.sharpness * middle, fit.loss))
        sharpnesses, offsets, losses = np.array(fits).T.copy()
        return Calibration(sharpnesses, offsets, float(losses.mean()))

    @staticmethod
    def probabilities(scores: np.ndarray) -> np.ndarray:
        return np.exp(-np.logaddexp(0, -_finite(scores)))

    @staticmethod
    def answers(scores: np.ndarray) -> np.ndarray:
        return scores > 0


def kind(several: bool) -> type[Target]:
    return SeveralLabels if several else OneLabel


def _finite(scores: np.ndarray) -> np.ndarray:
    return np.nan_to_num(scores, nan=-1e30).clip(-1e30, 1e30)
