"""95 % intervals for the mean over classes, and for the difference between two classifiers.

They cover the choice of test pictures. A group of pictures counts as one draw, and so does a picture that
several splits test.
"""

import numpy as np

from salbow.learning.metrics import equal_error_accuracies

_Z = 1.96


def influences(truth: np.ndarray, scores: np.ndarray, multilabel: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each picture's weight in the score, and how far it moves the score from what its classes expect."""
    if multilabel:  # the mean of the two rates, with the thresholds held where they are equal
        rates = np.nan_to_num(equal_error_accuracies(truth, scores))
        cuts = [np.quantile(s[t], 1 - r) if t.any() else 0 for s, t, r in zip(scores.T, truth.T, rates, strict=True)]
        truth, hits = np.hstack([truth, ~truth]), np.hstack([scores >= cuts, scores < cuts])
    else:
        hits = scores.argmax(axis=1)[:, None] == np.arange(truth.shape[1])
    shares = truth / np.maximum(truth.sum(axis=0), 1)
    weights = shares / truth.any(axis=0).sum()
    return weights.sum(axis=1), (weights * (hits - (shares * hits).sum(axis=0))).sum(axis=1)


def score_interval(score: float, weights: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """Wilson's interval, for as many equal draws as the weighted groups are worth."""
    spread = _Z**2 * _squares(weights, groups)
    half = np.sqrt(spread * score * (1 - score) + spread**2 / 4)
    return float((score + spread / 2 - half) / (1 + spread)), float((score + spread / 2 + half) / (1 + spread))


def gain_interval(gain: float, differences: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """The paired normal interval, from the differences between two classifiers' influences."""
    half = _Z * np.sqrt(_squares(differences, groups))
    return float(gain - half), float(gain + half)


def _squares(values: np.ndarray, groups: np.ndarray) -> float:
    return float(np.square(np.bincount(np.unique(groups, return_inverse=True)[1], values)).sum())
