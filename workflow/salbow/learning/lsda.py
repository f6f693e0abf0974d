"""Locality sensitive discriminant analysis: equations 1 to 5 of the selection paper, after Cai et al. (2007)."""

from typing import Self

import numpy as np

from salbow.learning.search import Index


class LSDA:
    """Projects so that neighbours of one class come together, and neighbours of different classes part.

    `components_` is (n_components, d), with rows of length 1, by falling eigenvalue.
    """

    def __init__(self, n_components: int = 30, n_neighbors: int = 5, alpha: float = 0.1) -> None:
        self.n_components, self.n_neighbors, self.alpha = n_components, n_neighbors, alpha

    def fit(self, x: np.ndarray, y: np.ndarray) -> Self:
        """Solve X (alpha L_b + (1 - alpha) W_w) X^T a = lambda X D_w X^T a, on one graph with self-loops."""
        from scipy import linalg, sparse

        x, y = np.asarray(x), np.asarray(y)
        n, d = x.shape
        near = Index(x).nearest(x, self.n_neighbors + 1)[0]
        graph = sparse.coo_array((np.ones(near.size), (np.arange(n).repeat(near.shape[1]), near.ravel())), (n, n))
        i, j = (graph + graph.T + sparse.eye_array(n)).nonzero()
        within, between = (sparse.csr_array((edge * 1.0, (i, j)), (n, n)) for edge in (y[i] == y[j], y[i] != y[j]))
        self.mean_ = x.mean(axis=0, dtype=float)
        x = x - self.mean_
        laplacian = sparse.diags_array(between.sum(axis=1)) - between
        left = x.T @ ((self.alpha * laplacian + (1 - self.alpha) * within) @ x)
        right = x.T @ (within.sum(axis=1)[:, None] * x)
        right += np.eye(d) * (1e-9 * np.trace(right) / d + 1e-12)  # a value that never varies makes it singular
        values, vectors = linalg.eigh(left, right, subset_by_index=(max(d - self.n_components, 0), d - 1))
        self.eigenvalues_ = values[::-1]
        self.components_ = (vectors / np.linalg.norm(vectors, axis=0)).T[::-1]
        return self

    def transform(self, x: np.ndarray) -> np.ndarray:
        """Equation 5, about the mean of the fitted rows."""
        return (np.asarray(x) - self.mean_) @ self.components_.T
