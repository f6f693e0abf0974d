"""95 % intervals for the mean over classes, and for the difference between two classifiers.

They cover the choice of test pictures. The draws are groups of pictures, and a picture that several splits test
is a group.
"""

import numpy as np

_Z = 1.96
# In a cross-validation, pictures teach each other's fits, so that two which are alike are right or wrong together.
# That at most doubles the variance. This factor gives 95 % on random labels, where the effect is largest.
_FOLDED = 1.6


def influences(truth: np.ndarray, hits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each true cell: its row, its weight in the mean recall, and how far it pulls that from its class's rate."""
    rows, classes = np.nonzero(truth)
    counts, right = np.bincount(classes), hits[rows, classes]
    weights = 1 / counts[classes] / np.count_nonzero(counts)
    return rows, weights, weights * (right - np.bincount(classes, right)[classes] / counts[classes])


def score_interval(
    score: float, weights: np.ndarray, groups: np.ndarray, pulls: np.ndarray | None = None, *, folded: bool = False
) -> tuple[float, float]:
    """Wilson's interval, for as many equal draws as the weighted groups are worth.

    A group is one draw. With `pulls` it is more, as far as its pictures are seen to fail independently and there are
    groups enough to tell.
    """
    variance = _squares(weights, groups)
    if pulls is not None and pulls.any():
        alone = weights @ weights
        seen = np.clip(alone * _squares(pulls, groups) / (pulls @ pulls), alone, variance)
        variance = seen + (variance - seen) * min(1, 3 * variance)
    spread = _Z**2 * variance * (_FOLDED if folded else 1)
    half = np.sqrt(spread * max(score * (1 - score), 0) + spread**2 / 4)
    low, high = np.clip((score + spread / 2 + np.array([-half, half])) / (1 + spread), 0, 1)
    return float(min(low, score)), float(max(high, min(score, 1)))


def gain_interval(gain: float, differences: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """The paired normal interval, from the differences between two classifiers' influences."""
    half = _Z * np.sqrt(_squares(differences, groups))
    return float(max(gain - half, -1)), float(min(gain + half, 1))


def _squares(values: np.ndarray, groups: np.ndarray) -> float:
    return float(np.square(np.bincount(np.unique(groups, return_inverse=True)[1], values)).sum())
