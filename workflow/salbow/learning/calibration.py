"""Turning held-out scores into log probabilities, by a sharpness and an offset for each class."""

from typing import NamedTuple

import numpy as np

from salbow.learning.metrics import balance

_DULLEST = 1e-2  # the least sharpness, for scores of deviation 1: scores that tell nothing still keep their order


class Calibration(NamedTuple):
    sharpness: float | np.ndarray
    offsets: np.ndarray
    loss: float  # the log loss on the pictures that it was fitted to

    def apply(self, scores: np.ndarray) -> np.ndarray:
        return self.sharpness * scores + self.offsets


def softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def calibrate(truth: np.ndarray, scores: np.ndarray, leeway: np.ndarray) -> Calibration:
    """The least log loss with classes weighted equally, by Newton's method. Every picture and class must be in `truth`.

    Each offset has a normal prior, of deviation `leeway`. As in Platt's method, n right answers out of n earn a
    probability of (n + 1) / (n + 2), not of 1.
    """
    weights = balance(truth)
    weights /= np.square(weights).mean()  # their sum is now the number of equal pictures that they are worth
    n, k = weights.sum(), truth.shape[1]
    doubt = 1 / (n + 2) / (k - 1)
    targets = truth * ((1 - k * doubt) / truth.sum(axis=1, keepdims=True)) + doubt
    x = scores - scores.mean(axis=1, keepdims=True, dtype=float)
    x /= (scale := x.std() + 1e-6)
    free = np.flatnonzero(leeway > 1e-6)
    wanted = np.append(weights @ np.einsum("ij,ij->i", targets, x), (weights @ targets)[free])
    prior, offsets = np.append(1e-6, leeway[free] ** -2.0), np.zeros(k)

    def evaluate(point: np.ndarray) -> tuple[float, np.ndarray]:
        offsets[free] = point[1:]
        logits = point[0] * x + offsets
        given = softmax(logits)
        normalisers = logits.max(axis=1) - np.log(given.max(axis=1))
        return weights @ normalisers - point @ wanted + prior @ point**2 / 2, given

    point = np.append(1.0, offsets[free])
    loss, given = evaluate(point)
    for _ in range(50):
        means = np.einsum("ij,ij->i", given, x)
        moments = given * (x - means[:, None])
        shares = given[:, free]
        slope = np.append(weights @ means, weights @ shares) - wanted + prior * point
        curvature = np.diag(prior + np.append(weights @ np.einsum("ij,ij->i", moments, x), weights @ shares))
        curvature[0, 1:] = curvature[1:, 0] = (weights @ moments)[free]
        curvature[1:, 1:] -= (shares.T * weights) @ shares
        step = -np.linalg.solve(curvature, slope)
        if point[0] + step[0] < _DULLEST:
            step[0] = _DULLEST - point[0]
            step[1:] = -np.linalg.solve(curvature[1:, 1:], slope[1:] + curvature[0, 1:] * step[0])
        if -slope @ step < 1e-7 * n * min(point[0], 1) ** 2:
            break
        while (trial := evaluate(point + step))[0] > loss + 1e-9 * n:
            step /= 2
        point, (loss, given) = point + step, trial
    return Calibration(float(point[0] / scale), offsets, float(loss / n))
