"""Scores of each class. `truth` is boolean (pictures, classes), and `scores` has its shape."""

import numpy as np


def recalls(truth: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """The share of each class that is recognised; NaN for a class with no picture."""
    counts = truth.sum(axis=0)
    return (truth & answers).sum(axis=0) / np.where(counts, counts, np.nan)


def equal_error_accuracies(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each class, the true-positive rate where it equals the true-negative rate, as VOC2005 scores."""
    rates = np.full(truth.shape[1], np.nan)
    for c in np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0)):
        level = np.unique(-scores[:, c], return_inverse=True)[1] + 1
        true, false = (np.bincount(level, side).cumsum() / side.sum() for side in (truth[:, c], ~truth[:, c]))
        rates[c] = np.interp(1, false + true, true)
    return rates


def balance(truth: np.ndarray) -> np.ndarray:
    """A weight for each picture that gives every class the same total. The mean weight is 1."""
    counts = np.broadcast_to(truth.sum(axis=0), truth.shape)
    rarest = counts.min(axis=1, where=truth, initial=len(truth))
    unlabelled = ~truth.any(axis=1)
    weights = 1 / np.where(unlabelled, unlabelled.sum(), rarest)
    return weights / weights.mean()
