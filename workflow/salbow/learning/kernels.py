"""Comparing pictures by their codes: chi-square distances (equations 12 and 13), and the linear kernel."""

from collections.abc import Iterable

import numpy as np

from salbow.jit import kernel
from salbow.learning.search import products
from salbow.simd import LANES, load, splat, store

_F = np.float32
_PANEL = 4 * LANES
_DEPTH = 128  # bins in one pass, so that a panel of them stays in the first-level cache
_EMPTY = _F(1e15)  # stands for 1 / 0, and its square is still finite


def chi2_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Half the sum of (a - b)^2 / (a + b), for each row of `a` (n, d) and of `b` (m, d): float32 (n, m)."""
    a, b = np.require(a, _F, ["C", "W"]), np.require(b, _F, ["C", "W"])
    if a.ndim != 2 or b.ndim != 2 or a.shape[1] != b.shape[1] or min(a.min(initial=0), b.min(initial=0)) < 0:
        raise ValueError("chi-square takes two arrays of equally long histograms, with no negative count")
    shared = np.zeros((-(-len(b) // _PANEL), len(a), _PANEL), _F)
    _harmonic(a, b, shared)
    halves = (a.sum(axis=1, dtype=float)[:, None] + b.sum(axis=1, dtype=float)) / 2
    return np.maximum(halves - 2 * np.hstack(list(shared))[:, : len(b)], 0).astype(_F)


def compare(a: np.ndarray, b: np.ndarray, kind: str) -> np.ndarray:
    """One channel's codes against each other: chi-square distances, or cosines. Float32 (n, m)."""
    if kind == "chi2":
        return chi2_distances(*(x / x.sum(axis=1, keepdims=True, dtype=_F) for x in (a, b)))
    if a.dtype != np.int8:
        return unit(a) @ unit(b).T
    dots = products((a + np.int8(64)).view(np.uint8), b) - 64 * b.sum(axis=1, dtype=np.int64)
    return (dots / _lengths(a)[:, None] / _lengths(b)).astype(_F)


def average(pairs: Iterable[tuple[np.ndarray, np.ndarray]], kind: str) -> np.ndarray:
    """The mean comparison over channels that share a weight: d_t of equation 12."""
    total, count = _F(0), 0
    for a, b in pairs:
        total, count = total + compare(a, b, kind), count + 1
    return np.asarray(total / count)


def fuse(parts: Iterable[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """Equation 12: the weighted mean."""
    total = 0.0
    for part, share in zip(parts, weights / weights.sum(), strict=True):
        total += share * part
    return np.asarray(total)


def similarity(fused: np.ndarray, width: float) -> np.ndarray:
    """Equation 13, with A = `width`. A width of 0 marks the linear kernel, which is a similarity already."""
    return np.exp(fused / -width) if width else fused


def unit(codes: np.ndarray, dtype: type = _F) -> np.ndarray:
    """Rows of length 1. A row of zeros stays so."""
    return np.multiply(codes, 1 / _lengths(codes)[:, None], dtype=dtype, casting="unsafe")


def _lengths(codes: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(_squares(np.require(codes, requirements=["C", "W"])), 1))


@kernel
def _squares(codes: np.ndarray) -> np.ndarray:
    sums = np.empty(len(codes), np.int64)
    for i in range(len(codes)):
        total = np.int64(0)
        for value in codes[i]:
            total += np.int64(value) * np.int64(value)
        sums[i] = total
    return sums


@kernel
def _harmonic(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    """out[panel, i, j] = the sum of ab / (a + b), which is all of chi-square that needs both rows.

    A term is 1 / (1/a + 1/b), and zero where a is, so empty bins are skipped. Two terms share a division, the
    slow step: 1/p + 1/q = (p + q) / pq.
    """
    inverse, panel = np.empty((len(a), _DEPTH + 2), _F), np.empty((_DEPTH, _PANEL), _F)
    places, counts = np.empty((len(a), _DEPTH + 2), np.int32), np.empty(len(a), np.int64)
    for start in range(0, a.shape[1], _DEPTH):
        depth = min(_DEPTH, a.shape[1] - start)
        for i in range(len(a)):
            count, row = 0, a[i, start:]
            for k in range(depth):
                inverse[i, count], places[i, count] = 1 / max(row[k], 1 / _EMPTY), k * _PANEL
                count += row[k] > 0
            inverse[i, count], places[i, count], counts[i] = _EMPTY, 0, count
        for p in range(len(out)):
            for j in range(_PANEL):
                row = b[min(p * _PANEL + j, len(b) - 1), start:]
                for k in range(depth):
                    panel[k, j] = row[k]
            for k in range(depth):
                for j in range(_PANEL):
                    panel[k, j] = 1 / max(panel[k, j], 1 / _EMPTY)
            for i in range(len(a)):
                s0 = s1 = s2 = s3 = splat(_F(0))
                for k in range(0, counts[i], 2):
                    x, y, u, v = (
                        splat(inverse[i, k]),
                        splat(inverse[i, k + 1]),
                        places[i, k],
                        places[i, k + 1],
                    )
                    s0 = s0 + _pair(x + load(panel, u), y + load(panel, v))
                    s1 = s1 + _pair(x + load(panel, u + LANES), y + load(panel, v + LANES))
                    s2 = s2 + _pair(x + load(panel, u + 2 * LANES), y + load(panel, v + 2 * LANES))
                    s3 = s3 + _pair(x + load(panel, u + 3 * LANES), y + load(panel, v + 3 * LANES))
                for lane, value in enumerate((s0, s1, s2, s3)):
                    at = (p * len(a) + i) * _PANEL + lane * LANES
                    store(out, at, load(out, at) + value)


@kernel
def _pair(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    return (p + q) / (p * q)
