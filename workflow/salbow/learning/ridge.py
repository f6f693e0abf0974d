"""Ridge regression on the class indicators. It scores like an SVM, and its held-out scores have a closed form.

C is the inverse of the penalty, as for the SVM. Classes weigh equally. The bias is one more feature, of value 1.
"""

from collections.abc import Iterable

import numpy as np

from salbow.learning.metrics import balance


def fit(kernel: np.ndarray, truth: np.ndarray, c: float) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients (pictures, classes) and a bias: scores = kernel @ coefficients + bias."""
    coefficients = _solve(_penalised(kernel, truth, c), truth)
    return coefficients, coefficients.sum(axis=0)


def leave_out(kernel: np.ndarray, truth: np.ndarray, c: float, groups: np.ndarray) -> np.ndarray:
    """Each picture's scores from a fit without its group, for the price of one inverse."""
    inverse = _invert(_penalised(kernel, truth, c))
    coefficients = inverse @ truth
    errors = coefficients / inverse.diagonal()[:, None]
    names, sizes = np.unique(groups, return_counts=True)
    for name in names[sizes > 1]:
        rows = np.flatnonzero(groups == name)
        errors[rows] = np.linalg.solve(inverse[np.ix_(rows, rows)], coefficients[rows])
    return truth - errors


def fit_streamed(
    batches: Iterable[tuple[slice, np.ndarray]], truth: np.ndarray, c: float
) -> tuple[np.ndarray, np.ndarray]:
    """The linear machine of `fit` as weights (classes, d) and a bias, in memory that follows d alone.

    Each batch is a range of rows, and their features.
    """
    from scipy.linalg.blas import ssyrk

    roots, gram, moments = np.sqrt(balance(truth), dtype=np.float32)[:, None], None, 0.0
    for rows, features in batches:
        x = np.pad(features, ((0, 0), (0, 1)), constant_values=1) * roots[rows]
        gram = ssyrk(1, x.T, beta=gram is not None, c=gram, overwrite_c=True, lower=True)
        moments += x.T @ (truth[rows] * roots[rows].astype(float))
    matrix = np.asarray(gram, float).T
    del gram
    matrix[np.diag_indices_from(matrix)] += 1 / c
    weights = _solve(matrix, np.asarray(moments))
    return weights[:-1].T, weights[-1]


def learn_weights(kernels: np.ndarray, truth: np.ndarray, iterations: int = 8) -> np.ndarray:
    """Weights for kernels (m, n, n) that make the labels likely under a Gaussian process.

    Each step multiplies a weight by the root of its kernel's share of the fit over its share of the complexity.
    """
    targets = truth - truth.mean(axis=0)
    flat = kernels.reshape(len(kernels), -1)
    weights, noise = np.full(len(kernels), targets.var() / len(kernels)), 0.1 * targets.var()
    for _ in range(iterations):
        matrix = (weights.astype(np.float32) @ flat).reshape(kernels.shape[1:]) + np.float64(weights.sum())
        matrix[np.diag_indices_from(matrix)] += noise + 1e-3 * weights.sum()
        inverse = _invert(matrix)
        coefficients = (inverse @ targets).astype(np.float32)
        fit, complexity = coefficients @ coefficients.T / truth.shape[1], inverse.astype(np.float32)
        weights *= np.sqrt(np.clip((flat @ fit.ravel()) / np.maximum(flat @ complexity.ravel(), 1e-9), 1e-2, 1e2))
        noise *= np.sqrt(fit.trace() / complexity.trace())
    return weights / weights.sum()


def _penalised(kernel: np.ndarray, truth: np.ndarray, c: float) -> np.ndarray:
    matrix = kernel + np.float64(1)
    matrix[np.diag_indices_from(matrix)] += 1 / (c * balance(truth))
    return matrix


def _solve(matrix: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Overwrites the positive definite matrix, and reads only its upper triangle."""
    from scipy.linalg import cho_factor, cho_solve

    return cho_solve(cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False), targets * 1.0)


def _invert(matrix: np.ndarray) -> np.ndarray:
    from scipy.linalg import cho_factor, lapack

    factor = cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False)[0]
    lower = np.tril(lapack.dpotri(factor, lower=True, overwrite_c=True)[0])
    return lower + np.tril(lower, -1).T
