"""Visual words by k-means, and hard or soft assignment to them."""

from typing import Self

import numpy as np

from salbow.jit import kernel
from salbow.learning.search import Index, is_bytes

SOFT_WORDS = 5


class Codebook:
    """Lloyd's k-means from seeded random rows.

    On bytes up to 127, such as `dense_sift` gives, the words are bytes too and every search is in integers.
    Fewer distinct rows than `n_words` give fewer words. `inertia_` is that of the last assignment.
    """

    def __init__(self, n_words: int, max_iter: int = 10, seed: int = 0) -> None:
        self.n_words, self.max_iter, self.seed = n_words, max_iter, seed

    def fit(self, x: np.ndarray) -> Self:
        x = np.asarray(x)
        whole = is_bytes(x)
        x = np.require(x, np.uint8 if whole else np.float32, ["C", "W"])
        distinct: dict[bytes, int] = {}
        for row in np.random.default_rng(self.seed).permutation(len(x)):
            distinct.setdefault(x[row].tobytes(), row)
            if len(distinct) == self.n_words:
                break
        words = x[list(distinct.values())]
        for _ in range(self.max_iter):
            found, squares = Index(words).nearest(x)
            counts = np.bincount(found[:, 0], minlength=len(words))
            sums = np.zeros(words.shape, np.int32 if whole else float)
            _add(x, found[:, 0], sums)
            means = sums / np.maximum(counts, 1)[:, None]
            words = (np.rint(means) if whole else means).astype(x.dtype)
            if empty := np.count_nonzero(counts == 0):  # a word that lost its rows moves to a badly served one
                words[counts == 0] = x[np.argsort(squares[:, 0], kind="stable")[-empty:]]
            self.inertia_ = float(squares.sum(dtype=float))
        self.words_ = words
        return self

    @property
    def cluster_centers_(self) -> np.ndarray:
        return self.words_.astype(np.float32)

    def predict(self, x: np.ndarray) -> np.ndarray:
        return Index(self.words_).nearest(np.asarray(x))[0][:, 0]


def assign(index: Index, x: np.ndarray, variance: float) -> tuple[np.ndarray, np.ndarray]:
    """Each patch's words and its share in each, both (n, k). A variance of 0 gives hard words.

    Soft words (van Gemert et al. 2008) spread a weight of 1 over the five nearest by exp(-d^2 / 2 sigma^2).
    """
    words, squares = index.nearest(x, SOFT_WORDS if variance else 1)
    if not variance:
        return words, np.ones_like(squares)
    shares = np.exp((squares[:, :1] - squares) / np.float32(2 * variance))
    return words, shares / np.einsum("ij->i", shares)[:, None]


@kernel
def _add(x: np.ndarray, words: np.ndarray, sums: np.ndarray) -> None:
    for i in range(len(x)):
        row, total = x[i], sums[words[i]]
        for j in range(len(row)):
            total[j] += row[j]
