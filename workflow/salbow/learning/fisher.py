"""Improved Fisher vectors (Perronnin et al. 2010) over a mixture of diagonal Gaussians."""

from typing import NamedTuple, Self

import numpy as np

from salbow.jit import kernel
from salbow.learning.codebook import Codebook
from salbow.learning.pooling import Cells, cells, signed_code

_F = np.float32
_MOST = 8  # Gaussians that one patch is shared between
_REACH = _F(7)  # a Gaussian whose log posterior is this far under the best gets no share
_CHUNK = 512  # patches whose log posteriors stay in the cache between the product and the pass over them


def principal_axes(x: np.ndarray, n: int) -> np.ndarray:
    """(d, n), scaled so that the rows of `x` vary by 1 along the first."""
    centred = x - x.mean(axis=0, dtype=_F)
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(float) / len(x))
    return (axes[:, ::-1][:, :n] / np.sqrt(max(variances[-1], 1e-6))).astype(_F)


class Mixture(NamedTuple):
    means: np.ndarray  # (k, d)
    deviations: np.ndarray  # (k, d)
    priors: np.ndarray  # (k,)

    @classmethod
    def fit(cls, x: np.ndarray, k: int, iterations: int = 10, seed: int = 0) -> Self:
        """Expectation maximisation, from k-means."""
        middle, spread = x.mean(axis=0), x.std(axis=0) + _F(1e-3)
        unit = spread.max() / 20
        words = Codebook(k, seed=seed).fit(np.rint((x - middle) / unit + 64).clip(0, 127).astype(np.uint8))
        means = (words.cluster_centers_ - 64) * unit + middle
        mixture = cls(means, np.tile(spread / 2, (len(means), 1)), np.full(len(means), 1 / len(means), _F))
        everything = cells(["1x1"], np.zeros((len(x), 2), _F), None)
        for _ in range(iterations):
            found, shares = mixture.posteriors(x)
            mass = np.bincount(found.ravel(), shares.ravel(), len(means)).astype(_F) + 1
            first, second = mixture.gradients(x, found, shares, everything)[0] / mass[:, None]
            deviations = mixture.deviations * np.sqrt(np.maximum(second + 1 - first**2, 0))
            means = mixture.means + mixture.deviations * first
            mixture = cls(means, np.maximum(deviations, spread / 10), mass / mass.sum())
        return mixture

    def posteriors(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each patch's Gaussians and its share in each, both (n, 8). Unused places have no share."""
        precisions = self.deviations**-2
        bias = np.log(self.priors) - (np.log(self.deviations) + self.means**2 * precisions / 2).sum(axis=1)
        weights = np.vstack([(self.means * precisions).T, precisions.T / -2])
        found, shares = np.zeros((len(x), _MOST), np.int32), np.zeros((len(x), _MOST), _F)
        for start in range(0, len(x), _CHUNK):
            rows = slice(start, start + _CHUNK)
            _softmax(np.hstack([x[rows], x[rows] ** 2]) @ weights, bias, found[rows], shares[rows])
        return found, shares

    def gradients(self, x: np.ndarray, found: np.ndarray, shares: np.ndarray, where: Cells) -> np.ndarray:
        """(cell, 2, k, d): the weighted sums of z and z^2 - 1, for z = (x - mean) / deviation."""
        sums = np.zeros((where.bounds[-1], 2, *self.means.shape), _F)
        order = np.flatnonzero(shares)
        order = order[np.argsort(found.ravel()[order].astype(np.uint16), kind="stable")]
        _accumulate(x, order, found, shares, self.means, 1 / self.deviations, where.number, where.weight, sums)
        return sums

    def encode(self, x: np.ndarray, found: np.ndarray, shares: np.ndarray, where: Cells) -> list[np.ndarray]:
        """One signed code a region: for each cell, the signed square root of its Fisher vector."""
        sums = self.gradients(x, found, shares, where)
        _signed_roots(sums, self.priors)
        return [signed_code(region) for region in where.split(sums.reshape(len(sums), -1))]


@kernel
def _softmax(logs: np.ndarray, bias: np.ndarray, found: np.ndarray, shares: np.ndarray) -> None:
    near = np.empty(len(bias) + 1, np.int32)
    for i in range(len(logs)):
        row, top = logs[i], _F(-np.inf)
        for k in range(len(row)):
            row[k] += bias[k]
            top = max(top, row[k])
        count, reach = _MOST + 1, _REACH
        while count > _MOST and reach > 1e-3:
            count = 0
            for k in range(len(row)):
                near[count] = k
                count += row[k] >= top - reach
            reach *= _F(0.7)
        total = _F(0)
        for j in range(min(count, _MOST)):
            found[i, j], shares[i, j] = near[j], np.exp(row[near[j]] - top)
            total += shares[i, j]
        for j in range(_MOST):
            shares[i, j] /= total


@kernel
def _accumulate(
    x: np.ndarray,
    order: np.ndarray,
    found: np.ndarray,
    shares: np.ndarray,
    means: np.ndarray,
    inverse: np.ndarray,
    number: np.ndarray,
    weight: np.ndarray,
    sums: np.ndarray,
) -> None:
    """`order` takes the shares Gaussian by Gaussian, so the sums in hand stay in the first-level cache."""
    d = x.shape[1]
    z = np.empty(d, _F)
    for place in order:
        i, j = place // _MOST, place % _MOST
        k = found[i, j]
        for v in range(d):
            z[v] = (x[i, v] - means[k, v]) * inverse[k, v]
        for r in range(len(number)):
            cell, share = number[r, i], shares[i, j] * weight[r, i]
            for v in range(d):
                sums[cell, 0, k, v] += share * z[v]
            for v in range(d):
                sums[cell, 1, k, v] += share * (z[v] * z[v] - _F(1))


@kernel
def _signed_roots(sums: np.ndarray, priors: np.ndarray) -> None:
    for cell in range(len(sums)):
        for order in range(2):
            for k in range(len(priors)):
                row, scale = sums[cell, order, k], _F(1 / np.sqrt(priors[k] * (order + 1)))
                for v in range(len(row)):
                    row[v] = np.copysign(np.sqrt(abs(row[v]) * scale), row[v])
