"""What was measured, as the report needs it."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from salbow.datasets.dataset import Picture
from salbow.learning import intervals
from salbow.learning.target import Target


@dataclass
class Outcome:
    """One recipe on the test pictures of one split, or on those of all the scored folds."""

    pictures: list[Picture]
    target: Target
    scores: np.ndarray  # calibrated
    fits: list[dict[str, Any]] = field(default_factory=list)  # what each chose, with "shares" if it chose L
    costs: dict[str, tuple[float, int]] = field(default_factory=dict)  # by artifact: CPU seconds, and pictures
    learned: int = 0  # pictures, in one fit

    @classmethod
    def pooled(cls, folds: list[Self]) -> Self:
        """In the order of the pictures' names."""
        pictures = [picture for fold in folds for picture in fold.pictures]
        order = np.array(sorted(range(len(pictures)), key=lambda row: pictures[row].name))
        target = type(folds[0].target)(np.vstack([fold.target.truth for fold in folds])[order])
        fits = [
            fold.fits[0] | {"test": fold.target.score(fold.scores), "fold": fold.pictures[0].fold} for fold in folds
        ]
        costs = {name: cost for fold in folds for name, cost in fold.costs.items()}
        scores = np.vstack([fold.scores for fold in folds])[order]
        return cls([pictures[row] for row in order], target, scores, fits, costs, folds[0].learned)

    @cached_property
    def groups(self) -> np.ndarray:
        return np.array([p.group or p.digest for p in self.pictures])

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.scores.argmax(axis=1)

    @cached_property
    def right(self) -> np.ndarray:
        return (self.target.answers(self.scores) == self.target.truth).all(axis=1)

    @cached_property
    def confidence(self) -> np.ndarray:
        return self.target.probabilities(self.scores).max(axis=1)

    @cached_property
    def stage_seconds(self) -> dict[str, float]:
        seconds = defaultdict[str, float](float)
        for name, (cost, _) in self.costs.items():
            seconds[name.partition("/")[0]] += cost
        return seconds

    @cached_property
    def seconds(self) -> tuple[float, float]:
        """CPU time to train, and for one test picture's features."""
        totals = defaultdict[str, np.ndarray](lambda: np.zeros(2))
        for name, cost in self.costs.items():
            totals[name.rpartition("/")[0]] += cost
        training = test = 0.0
        for seconds, pictures in totals.values():
            trained_on = np.clip(pictures - len(self.pictures) * (len(self.fits) == 1), 0, self.learned)
            training += seconds * trained_on / pictures if pictures else seconds
            test += seconds / pictures if pictures else 0
        return training, test


@dataclass
class Result:
    """One recipe over all splits. Its score is the mean over classes, then over splits."""

    outcomes: list[Outcome]

    @cached_property
    def by_class(self) -> np.ndarray:
        """(splits, classes)."""
        return np.array([outcome.target.by_class(outcome.scores) for outcome in self.outcomes])

    @property
    def by_split(self) -> np.ndarray:
        return np.array([outcome.target.score(outcome.scores) for outcome in self.outcomes])

    @property
    def score(self) -> float:
        return float(self.by_split.mean())

    @property
    def deviation(self) -> float | None:
        return float(self.by_split.std(ddof=1)) if len(self.outcomes) > 1 else None

    @property
    def accuracy(self) -> float:
        """The share of pictures whose answer is wholly right."""
        return float(np.mean([o.right.mean() for o in self.outcomes]))

    @cached_property
    def interval(self) -> tuple[float, float]:
        first, *others = self.outcomes
        if not others:
            return first.target.interval(first.scores, first.groups, folded=len(first.fits) > 1)
        return intervals.score_interval(self.score, self._influences[0], self._groups, self._influences[1])

    @property
    def seconds(self) -> tuple[float, float]:
        training, test = np.mean([outcome.seconds for outcome in self.outcomes], axis=0)
        return float(training), float(test)

    def gain(self, other: "Result") -> tuple[float, float, float]:
        """This score less the other's, and the ends of its interval."""
        gain = self.score - other.score
        return gain, *intervals.gain_interval(gain, self._influences[1] - other._influences[1], self._groups)

    @cached_property
    def _influences(self) -> np.ndarray:
        return np.hstack([o.target.influences(o.scores) for o in self.outcomes]) / len(self.outcomes)

    @cached_property
    def _groups(self) -> np.ndarray:
        return np.concatenate([outcome.groups for outcome in self.outcomes])
