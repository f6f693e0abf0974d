"""Choosing A and C, and calibrating, on pictures that the machine in question was not fitted to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from salbow.learning import ridge, svm
from salbow.learning.folds import folds
from salbow.learning.kernels import similarity
from salbow.learning.metrics import calibrate, mean_score

FIT = {"one-vs-one": svm.one_vs_one, "one-vs-rest": svm.one_vs_rest, "ridge": ridge.fit}
_ENOUGH = 500  # cross-validation stops at the fold that brings the held-out pictures to this many


class Choice(NamedTuple):
    width: float  # A of equation 13; 0 for the linear kernel
    c: float
    sharpness: float  # of the calibrated probabilities
    score: float  # on the pictures that chose it


def class_scores(decisions: np.ndarray, classifier: str, n_classes: int) -> np.ndarray:
    return svm.votes(decisions, n_classes) if classifier == "one-vs-one" else decisions


def tune(
    fused: np.ndarray,
    truth: np.ndarray,
    groups: np.ndarray,
    *,
    classifier: str,
    widths: Sequence[float],
    cs: Sequence[float],
    n_folds: int = 3,
    multilabel: bool = False,
) -> Choice:
    """The best-scoring settings; between equals, those with the least log loss.

    `fused` is (n + v, n): the n training pictures, then v validation pictures, against the training pictures.
    With no validation pictures, groups of training pictures are held out in turn.
    """
    n, trials = fused.shape[1], []
    for width in widths:
        kernel = similarity(fused, width)
        for c in cs:
            if len(fused) == n and classifier == "ridge":
                rows, scores = np.arange(n), ridge.leave_out(kernel, truth, c, groups)
            else:
                rounds = _rounds(truth, groups, n, n_folds)
                rows = np.concatenate([held for _, held in rounds])
                scores = np.vstack([_hold_out(kernel, truth, classifier, c, *pair) for pair in rounds])
            sharpness, loss = calibrate(truth[rows], scores)
            score = float(np.nan_to_num(mean_score(truth[rows], scores, multilabel)))
            trials.append((round(score, 9), -loss, Choice(width, c, sharpness, score)))
    return max(trials)[-1]


def _rounds(truth: np.ndarray, groups: np.ndarray, n: int, n_folds: int) -> list[tuple[np.ndarray, np.ndarray]]:
    if len(truth) > n:
        return [(np.arange(n), np.arange(n, len(truth)))]
    fold = folds(truth.argmax(axis=1), groups, n_folds)
    return [
        (np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold) if (fold < k).sum() < _ENOUGH
    ]


def _hold_out(
    kernel: np.ndarray, truth: np.ndarray, classifier: str, c: float, fitted: np.ndarray, held: np.ndarray
) -> np.ndarray:
    coefficients, bias = FIT[classifier](kernel[np.ix_(fitted, fitted)], truth[fitted], c)
    decisions = kernel[np.ix_(held, fitted)].astype(coefficients.dtype) @ coefficients + bias
    return class_scores(decisions, classifier, truth.shape[1])
