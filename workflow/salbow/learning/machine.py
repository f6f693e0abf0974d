"""A fitted classifier over codes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from salbow.learning.kernels import average, fuse, similarity, unit
from salbow.learning.svm import votes
from salbow.learning.target import Target, kind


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
    sharpness: float | np.ndarray  # with several labels, one for each
    basis: dict[str, np.ndarray]
    coefficients: np.ndarray
    bias: np.ndarray
    offsets: float | np.ndarray = 0.0  # of each class, added to its sharpened score
    several: bool = False  # whether a picture may have several labels

    @property
    def target(self) -> type[Target]:
        return kind(self.several)

    def scores(self, codes: Mapping[str, np.ndarray]) -> np.ndarray:
        """Calibrated, (n, classes). Sums are in float64, so that an answer does not depend on the batch."""
        if self.width:
            parts = (average(((codes[c], self.basis[c]) for c in group), "chi2") for group in self.groups)
            return self.from_comparisons(fuse(parts, self.weights))
        return self._finish(sum(unit(codes[c], float) @ weights.T for c, weights in self.basis.items()))

    def from_comparisons(self, fused: np.ndarray) -> np.ndarray:
        """The same, from fused comparisons with the training pictures."""
        return self._finish(similarity(fused, self.width) @ self.coefficients)

    def _finish(self, decisions: np.ndarray | int) -> np.ndarray:
        raw = votes(decisions + self.bias, self.n_classes) if self.pairwise else decisions + self.bias
        return self.sharpness * raw + self.offsets
