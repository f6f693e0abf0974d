"""Scores, their intervals, and probabilities. `truth` is boolean (pictures, classes), and `scores` has its shape."""

import numpy as np


def recalls(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The share of each class that is recognised; NaN for a class with no picture."""
    hits = truth & (scores.argmax(axis=1)[:, None] == np.arange(truth.shape[1]))
    counts = truth.sum(axis=0)
    return hits.sum(axis=0) / np.where(counts, counts, np.nan)


def equal_error_accuracies(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each class, the true-positive rate where it equals the true-negative rate, as VOC2005 scores."""
    from sklearn.metrics import roc_curve

    rates = np.full(truth.shape[1], np.nan)
    for c in np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0)):
        false, true, _ = roc_curve(truth[:, c], scores[:, c])
        rates[c] = np.interp(1, false + true, true)
    return rates


def mean_score(truth: np.ndarray, scores: np.ndarray, multilabel: bool = False) -> float:
    """The figure that both papers report: the mean over classes of recall, or of accuracy at equal error."""
    return float(np.nanmean((equal_error_accuracies if multilabel else recalls)(truth, scores)))


def balance(truth: np.ndarray) -> np.ndarray:
    """A weight for each picture that gives every class the same total. The mean weight is 1."""
    weights = (truth / np.maximum(truth.sum(axis=0), 1)).max(axis=1)
    weights[weights == 0] = 1 / max(int((weights == 0).sum()), 1)
    return weights / weights.mean()


def probabilities(scores: np.ndarray, sharpness: float) -> np.ndarray:
    powers = np.exp(sharpness * (scores - scores.max(axis=1, keepdims=True)))
    return powers / powers.sum(axis=1, keepdims=True)


def calibrate(truth: np.ndarray, scores: np.ndarray) -> tuple[float, float]:
    """Temperature scaling on held-out scores: the sharpness that gives the least log loss, and that loss.

    As in Platt's method, n right answers out of n earn a probability of (n + 1) / (n + 2), not of 1.
    """
    n, weights = len(truth), balance(truth)
    others = ~truth / np.maximum((~truth).sum(axis=1, keepdims=True), 1)
    targets = (truth / np.maximum(truth.sum(axis=1, keepdims=True), 1) * (n + 1) + others) / (n + 2)
    wanted = np.einsum("ij,ij->i", targets, scores)
    low, high = np.array([1e-2, 1e3]) / (scores.std() + 1e-9)
    for _ in range(16):  # the loss is convex, so bisect on its slope
        sharpness = np.sqrt(low * high)
        given = probabilities(scores, sharpness)
        too_sharp = weights @ (np.einsum("ij,ij->i", given, scores) - wanted) > 0
        low, high = (low, sharpness) if too_sharp else (sharpness, high)
    return float(sharpness), float(-weights @ (targets * np.log(given + 1e-300)).sum(axis=1) / n)
