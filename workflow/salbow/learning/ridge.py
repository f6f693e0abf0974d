"""Ridge regression on the class indicators. It scores like an SVM, and its held-out scores have a closed form.

C is the inverse of the penalty, as for the SVM. Classes weigh equally. The bias is one more feature, of value 1.
"""

from collections.abc import Callable

import numpy as np

from salbow.learning.metrics import balance

_BATCH = 1024
_SINGLE, _LEAST = 1e-3, 1e-5  # the least penalties that outweigh rounding: in a float32 factor, and in the kernel


class Dual:
    """A fit to a kernel: scores = kernel @ coefficients + bias."""

    def __init__(self, kernel: np.ndarray, truth: np.ndarray, c: float) -> None:
        penalties = (1 / (c * balance(truth))).clip(min=_LEAST)
        matrix = np.add(kernel, 1, dtype=kernel.dtype if penalties.min() >= _SINGLE else float, order="C")
        matrix[np.diag_indices_from(matrix)] += penalties
        self._truth, self._factor = truth, _factor(matrix)
        self.coefficients = _solve(self._factor, truth).astype(float)
        self.bias = self.coefficients.sum(axis=0)

    def leave_out(self, groups: np.ndarray) -> np.ndarray:
        """Each picture's scores from a fit without its group, for the price of one triangular inverse."""
        from scipy.linalg import get_lapack_funcs

        roots = get_lapack_funcs("trtri", [self._factor])(self._factor, lower=True)[0].T
        return self._truth - _errors(roots, self.coefficients, groups, lambda products: products)


class Primal:
    """The same linear machine, in memory that follows the features' length alone: scores = x @ weights.T + bias.

    `read` gives the float32 features of sorted rows.
    """

    def __init__(self, read: Callable[[np.ndarray], np.ndarray], truth: np.ndarray, c: float) -> None:
        from scipy.linalg.blas import ssyrk

        self._read, self._truth, self._roots = read, truth, np.sqrt(balance(truth), dtype=np.float32)[:, None]
        gram, moments = None, 0.0
        for rows in batches(np.arange(len(truth))):
            x, y = self._weighted(rows)
            gram = ssyrk(1, x.T, beta=gram is not None, c=gram, overwrite_c=True, lower=True)
            moments += x.T @ y
        matrix = np.asarray(gram, float).T
        del gram
        matrix[np.diag_indices_from(matrix)] += max(1 / c, 1e-7 * len(truth))  # rounding grows with the sum
        self._factor = _factor(matrix)
        self._solution = _solve(self._factor, np.asarray(moments))
        self.weights, self.bias = self._solution[:-1].T, self._solution[-1]

    def leave_out(self, groups: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The scores of sorted `rows`, each from a fit without its group, or without a batch of a larger group."""
        from scipy.linalg import solve_triangular

        members = np.flatnonzero(np.isin(groups, groups[rows]))
        members = members[np.argsort(groups[members], kind="stable")]
        starts, places = np.searchsorted(groups[members], groups[members]), np.arange(len(members))
        batch = starts // _BATCH + (places - starts) // _BATCH
        scores = np.empty((len(rows), len(self.bias)))
        for number in np.unique(batch):
            part = np.sort(members[batch == number])
            x, y = self._weighted(part)
            roots = solve_triangular(self._factor, x.T, lower=True, check_finite=False).T
            errors = _errors(roots, y - x @ self._solution, groups[part], lambda hat: np.eye(hat.shape[1]) - hat)
            scores[np.isin(rows, part)] = ((y - errors) / self._roots[part])[np.isin(part, rows)]
        return scores

    def _weighted(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x = np.pad(self._read(rows), ((0, 0), (0, 1)), constant_values=1)
        return x * self._roots[rows], self._truth[rows] * self._roots[rows].astype(float)


def restore(scores: np.ndarray, truth: np.ndarray, groups: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The left-out scores of `rows`, as if their classes had lost no pictures to the leaving out.

    The odds of a score grow as the number of pictures that teach it. A class of three, left with two, would otherwise
    lose to rivals that new pictures beat.
    """
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    pictures, classes = np.nonzero(truth)
    lost = np.zeros((len(sizes), truth.shape[1]), np.int32)
    np.add.at(lost, (group[pictures], classes), 1)
    lost, have = lost[group[rows]], truth.sum(axis=0)
    lack = len(truth) - have
    more = have.clip(min=1) / (have - lost).clip(min=1)
    others = lack.clip(min=1) / (lack - sizes[group[rows], None] + lost).clip(min=1)
    shares = scores.clip(0, 1)
    return scores - shares + more * shares / (more * shares + others * (1 - shares))


def learn_weights(kernels: np.ndarray, truth: np.ndarray, iterations: int = 8) -> np.ndarray:
    """Weights for float32 kernels (m, n, n) that make the labels likely under a Gaussian process.

    Each step multiplies a weight by the root of its kernel's share of the fit over its share of the complexity.
    """
    from scipy.linalg.lapack import spotri

    targets = (truth - truth.mean(axis=0)).astype(np.float32)
    flat = kernels.reshape(len(kernels), -1)
    weights, noise = np.full(len(kernels), targets.var() / len(kernels)), 0.1 * targets.var()
    for _ in range(iterations):
        matrix = (weights @ flat).reshape(kernels.shape[1:]) + weights.sum()
        matrix[np.diag_indices_from(matrix)] += noise + _SINGLE * weights.sum()
        factor = _factor(matrix)
        coefficients = _solve(factor, targets)
        fit = coefficients @ coefficients.T / truth.shape[1]
        complexity = spotri(factor, lower=True, overwrite_c=True)[0].T  # one triangle, which stands for both
        complexity[np.diag_indices_from(complexity)] /= 2
        ratios = (flat @ fit.ravel()) / np.maximum(2 * (flat @ complexity.ravel()), 1e-9)
        weights *= np.sqrt(ratios.clip(1e-2, 1e2))
        noise *= np.sqrt(fit.trace() / (2 * complexity.trace()))
    return weights.astype(float) / weights.sum(dtype=float)


def batches(rows: np.ndarray, size: int = _BATCH) -> list[np.ndarray]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def _errors(
    roots: np.ndarray, residuals: np.ndarray, groups: np.ndarray, block: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Solve, for each group's rows, block(roots @ roots.T) @ errors = residuals. Groups of one size go together."""
    errors = residuals / block(np.einsum("ij,ij->i", roots, roots)[:, None, None])[:, 0]
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.argsort(group, kind="stable")
    for size in np.unique(sizes[sizes > 1]):
        rows = order[sizes[group[order]] == size].reshape(-1, size)
        part = roots[rows].astype(float)
        errors[rows] = np.linalg.solve(block(part @ part.transpose(0, 2, 1)), residuals[rows])
    return errors


def _factor(matrix: np.ndarray) -> np.ndarray:
    """The lower Cholesky factor. Overwrites the matrix, and reads only its upper triangle."""
    from scipy.linalg import cholesky

    return cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)


def _solve(factor: np.ndarray, targets: np.ndarray) -> np.ndarray:
    from scipy.linalg import cho_solve

    return cho_solve((factor, True), targets.astype(factor.dtype), check_finite=False)
