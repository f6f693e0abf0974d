"""A fitted classifier over codes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from salbow.learning.kernels import average, fuse, similarity, unit
from salbow.learning.svm import votes


@dataclass
class Machine:
    """With the chi-square kernel, `basis` holds each channel's training codes, which `coefficients` weigh.

    With the linear kernel they are folded together: `basis` holds each channel's weights (outputs, d).
    """

    n_classes: int
    pairwise: bool  # whether there is an output for each pair of classes, and not for each class
    groups: list[list[str]]  # of channels that share a weight
    weights: np.ndarray
    width: float  # A of equation 13; 0 for the linear kernel
    sharpness: float
    basis: dict[str, np.ndarray]
    coefficients: np.ndarray
    bias: np.ndarray

    def scores(self, codes: Mapping[str, np.ndarray]) -> np.ndarray:
        """(n, classes). Sums are in float64, so that an answer does not depend on the batch."""
        if self.width:
            parts = (average(((codes[c], self.basis[c]) for c in group), "chi2") for group in self.groups)
            return self.from_distances(fuse(parts, self.weights))
        return self._finish(sum(unit(codes[c], float) @ weights.T for c, weights in self.basis.items()))

    def from_distances(self, fused: np.ndarray) -> np.ndarray:
        return self._finish(similarity(fused, self.width) @ self.coefficients)

    def _finish(self, decisions: np.ndarray | int) -> np.ndarray:
        return votes(decisions + self.bias, self.n_classes) if self.pairwise else decisions + self.bias
