"""What was measured, as the report needs it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from salbow.datasets.dataset import Picture
from salbow.learning import intervals, metrics


@dataclass
class Outcome:
    """One recipe on the test pictures of one split."""

    pictures: list[Picture]
    truth: np.ndarray
    scores: np.ndarray
    chosen: dict[str, Any]  # the svm artifact's settings, and "shares" if L was chosen
    stage_seconds: dict[str, float]
    test_seconds: float  # the part of them that went into the test pictures' own features

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.scores.argmax(axis=1)

    @cached_property
    def right(self) -> np.ndarray:
        return self.truth[np.arange(len(self.truth)), self.predicted]

    @cached_property
    def confidence(self) -> np.ndarray:
        return metrics.probabilities(self.scores, self.chosen["sharpness"]).max(axis=1)


@dataclass
class Result:
    """One recipe over all splits. Its score is the mean over classes, then over splits."""

    outcomes: list[Outcome]
    multilabel: bool

    @cached_property
    def by_class(self) -> np.ndarray:
        """(splits, classes)."""
        measure = metrics.equal_error_accuracies if self.multilabel else metrics.recalls
        return np.array([measure(outcome.truth, outcome.scores) for outcome in self.outcomes])

    @property
    def by_split(self) -> np.ndarray:
        return np.nanmean(self.by_class, axis=1)

    @property
    def score(self) -> float:
        return float(self.by_split.mean())

    @property
    def deviation(self) -> float | None:
        return float(self.by_split.std(ddof=1)) if len(self.outcomes) > 1 else None

    @property
    def accuracy(self) -> float:
        return self.score if self.multilabel else float(np.mean([o.right.mean() for o in self.outcomes]))

    @property
    def interval(self) -> tuple[float, float]:
        return intervals.score_interval(self.score, self._influences[0], self._groups)

    @property
    def seconds(self) -> tuple[float, float]:
        """CPU time to train, and for one test picture's features."""
        pairs = [(sum(o.stage_seconds.values()) - o.test_seconds, o.test_seconds / len(o.truth)) for o in self.outcomes]
        training, test = np.mean(pairs, axis=0)
        return float(training), float(test)

    def gain(self, other: "Result") -> tuple[float, float, float]:
        """This score less the other's, and the ends of its interval."""
        gain = self.score - other.score
        return gain, *intervals.gain_interval(gain, self._influences[1] - other._influences[1], self._groups)

    @cached_property
    def _influences(self) -> np.ndarray:
        parts = [intervals.influences(o.truth, o.scores, self.multilabel) for o in self.outcomes]
        return np.hstack(parts) / len(parts)

    @cached_property
    def _groups(self) -> np.ndarray:
        return np.array([p.group or p.digest for outcome in self.outcomes for p in outcome.pictures])
