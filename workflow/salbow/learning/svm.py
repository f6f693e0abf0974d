"""Support vector machines on a precomputed kernel, by libsvm. Classes weigh equally.

Each returns coefficients (pictures, outputs) and a bias: decisions = kernel @ coefficients + bias.
"""

import numpy as np

from salbow.learning.metrics import balance


def one_vs_rest(kernel: np.ndarray, truth: np.ndarray, c: float) -> tuple[np.ndarray, np.ndarray]:
    """One output a class. A class that no picture has, or every picture, gets a constant."""
    coefficients, bias = np.zeros(truth.shape), np.where(truth.all(axis=0), 1.0, -1.0)
    for k in np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0)):
        support, dual, intercept = _libsvm(kernel, truth[:, k], truth, c)
        coefficients[support, k], bias[k] = dual[0], intercept[0]
    return coefficients, bias


def one_vs_one(kernel: np.ndarray, truth: np.ndarray, c: float) -> tuple[np.ndarray, np.ndarray]:
    """One output for each pair of classes i < j, positive for i. A class with no picture loses every pair."""
    first, second = np.triu_indices(truth.shape[1], 1)
    labels = truth.argmax(axis=1)
    present = np.isin(np.arange(truth.shape[1]), labels)
    coefficients, bias = np.zeros((len(truth), len(first)), np.float32), np.where(present[first], 1.0, -1.0)
    if present.sum() > 1:
        support, dual, intercept = _libsvm(kernel, labels, truth, c)
        sign = -1 if present.sum() == 2 else 1  # scikit-learn turns a two-class machine round
        bias[present[first] & present[second]] = sign * intercept
        pair = np.zeros((len(present), len(present)), int)
        pair[first, second] = pair[second, first] = np.arange(len(first))
        rivals = np.arange(len(dual))[:, None]  # libsvm's rows count the other classes, skipping a vector's own
        rivals = np.flatnonzero(present)[rivals + (rivals >= present.cumsum()[labels[support]] - 1)]
        coefficients[support, pair[labels[support], rivals]] = sign * dual
    return coefficients, bias


def votes(decisions: np.ndarray, n_classes: int) -> np.ndarray:
    """Scores (n, classes) whose largest is the class that won most pairs, with summed margins to break ties.

    Counts of wins say little about confidence. So a class scores its worst margin, and the winner is lifted to the top.
    """
    wins, margins = np.zeros((2, len(decisions), n_classes))
    worst, start = np.full(wins.shape, np.inf), 0
    for i in range(n_classes - 1):
        pairs = decisions[:, start : (start := start + n_classes - 1 - i)]
        wins[:, i] += np.count_nonzero(pairs > 0, axis=1)
        wins[:, i + 1 :] += pairs <= 0
        margins[:, i] += pairs.sum(axis=1)
        margins[:, i + 1 :] -= pairs
        worst[:, i] = np.minimum(worst[:, i], pairs.min(axis=1))
        worst[:, i + 1 :] = np.minimum(worst[:, i + 1 :], -pairs)
    winners = (wins + margins / (3 * (np.abs(margins) + 1))).argmax(axis=1)
    worst[np.arange(len(worst)), winners] = worst.max(axis=1) + 1e-6
    return worst


def _libsvm(
    kernel: np.ndarray, labels: np.ndarray, truth: np.ndarray, c: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    import sklearn
    from sklearn.svm import SVC

    with sklearn.config_context(assume_finite=True):
        machine = SVC(C=c, kernel="precomputed").fit(kernel, labels, sample_weight=balance(truth))
    return machine.support_, machine.dual_coef_, machine.intercept_
