"""Exact nearest words and dot products in 8-bit integers, where a core does four times its float work."""

from typing import Any

import numpy as np

from salbow.jit import kernel
from salbow.simd import LANES, dot4, find, largest, load, maximum, splat, splat4, store, total

BYTE_LIMIT = 127
_PANEL = 4 * LANES  # words scored at once: with 6 rows, that fills 24 of AVX-512's 32 registers
_ROWS = 24  # rows that pass over a panel while it is in the first-level cache
_DEPTH = 8192  # values multiplied in one pass, so that a panel fits the second-level cache
_NEVER = -(2**30)


def is_bytes(x: np.ndarray) -> bool:
    """Whether the integer search can take `x`."""
    return x.dtype == np.uint8 and x.shape[1] <= _DEPTH and x.max(initial=0) <= BYTE_LIMIT


class Index:
    """Words (k, d), laid out for searching."""

    def __init__(self, words: np.ndarray) -> None:
        self.words = words
        self._panels = _pack(words) if is_bytes(words) else None
        if self._panels is not None:
            self._bias = np.full(len(self._panels) * _PANEL, _NEVER, np.int32)
            self._bias[: len(words)] = -np.einsum("ij,ij->i", words, words, dtype=np.int32)

    def nearest(self, x: np.ndarray, k: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """The k nearest words of each row, nearest first, and their squared distances: both (n, k).

        Bytes up to 127 are searched exactly, and a tie goes to the first word. Other data goes to scikit-learn.
        """
        k = min(k, len(self.words))
        if x.shape[1] != self.words.shape[1]:
            raise ValueError(f"the words have {self.words.shape[1]} values each, but the rows have {x.shape[1]}")
        found, squares = np.empty((len(x), k), np.int32), np.empty((len(x), k), np.float32)
        if self._panels is not None and is_bytes(x):
            _nearest(_widen(x), self._panels, self._bias, found, squares)
        elif len(x):
            from sklearn.neighbors import NearestNeighbors

            distances, found[:] = NearestNeighbors(algorithm="brute").fit(self.words).kneighbors(x, k)
            squares[:] = distances**2
        return found, squares


def products(unsigned: np.ndarray, signed: np.ndarray) -> np.ndarray:
    """`unsigned @ signed.T`, exactly, for uint8 in 0..127 (n, d) and int8 (m, d)."""
    part = np.empty((len(unsigned), len(signed)), np.int32)
    out = part if unsigned.shape[1] <= _DEPTH else np.zeros(part.shape, np.int64)
    for start in range(0, unsigned.shape[1], _DEPTH):
        _products(_widen(unsigned[:, start : start + _DEPTH]), _pack(signed[:, start : start + _DEPTH]), part)
        if out is not part:
            out += part
    return out


def _widen(x: np.ndarray) -> np.ndarray:
    return np.pad(x, ((0, 0), (0, -x.shape[1] % 4))) if x.shape[1] % 4 else np.require(x, requirements=["C", "W"])


def _pack(words: np.ndarray) -> np.ndarray:
    """(panel, four values, word), so that the inner loop reads memory in order."""
    fours = np.pad(_widen(words).view(np.int32), ((0, -len(words) % _PANEL), (0, 0)))
    return _aligned(fours.reshape(-1, _PANEL, fours.shape[1]).transpose(0, 2, 1))


def _aligned(array: np.ndarray) -> np.ndarray:
    """A copy that starts on a cache line: a vector that straddles two costs two loads."""
    room = np.empty(array.size + LANES, np.int32)
    start = -room.ctypes.data % 64 // 4
    copy = room[start : start + array.size].reshape(array.shape)
    copy[:] = array
    return copy


@kernel
def _step(sums: Any, x: Any, w: Any) -> Any:
    return dot4(sums[0], x, w[0]), dot4(sums[1], x, w[1]), dot4(sums[2], x, w[2]), dot4(sums[3], x, w[3])


@kernel
def _load4(array: np.ndarray, at: int) -> Any:
    return load(array, at), load(array, at + LANES), load(array, at + 2 * LANES), load(array, at + 3 * LANES)


@kernel
def _finish(sums: Any, bias: Any, scores: np.ndarray, at: int) -> int:
    a, b = sums[0] + sums[0] + bias[0], sums[1] + sums[1] + bias[1]
    c, d = sums[2] + sums[2] + bias[2], sums[3] + sums[3] + bias[3]
    store(scores, at, a)
    store(scores, at + LANES, b)
    store(scores, at + 2 * LANES, c)
    store(scores, at + 3 * LANES, d)
    return largest(maximum(maximum(a, b), maximum(c, d)))


@kernel
def _score(
    x: np.ndarray, first: int, panels: np.ndarray, bias: np.ndarray, scores: np.ndarray, tops: np.ndarray
) -> None:
    """scores[panel, row, word] = 2 x.w + bias for the rows from `first`; tops[row, panel] is their largest."""
    n, d = x.shape
    zero = splat(np.int32(0))
    for p in range(len(panels)):
        for r in range(0, min(_ROWS, n - first), 6):
            at, last = (first + r) * d, (n - 1) * d  # rows past the end repeat the last one
            x1, x2, x3 = min(at + d, last), min(at + 2 * d, last), min(at + 3 * d, last)
            x4, x5 = min(at + 4 * d, last), min(at + 5 * d, last)
            s0 = s1 = s2 = s3 = s4 = s5 = (zero, zero, zero, zero)
            for j in range(0, d, 4):
                w = _load4(panels, (p * d + j) * LANES)
                s0 = _step(s0, splat4(x, at + j), w)
                s1 = _step(s1, splat4(x, x1 + j), w)
                s2 = _step(s2, splat4(x, x2 + j), w)
                s3 = _step(s3, splat4(x, x3 + j), w)
                s4 = _step(s4, splat4(x, x4 + j), w)
                s5 = _step(s5, splat4(x, x5 + j), w)
            b, to = _load4(bias, p * _PANEL), (p * _ROWS + r) * _PANEL
            tops[r, p] = _finish(s0, b, scores, to)
            tops[r + 1, p] = _finish(s1, b, scores, to + _PANEL)
            tops[r + 2, p] = _finish(s2, b, scores, to + 2 * _PANEL)
            tops[r + 3, p] = _finish(s3, b, scores, to + 3 * _PANEL)
            tops[r + 4, p] = _finish(s4, b, scores, to + 4 * _PANEL)
            tops[r + 5, p] = _finish(s5, b, scores, to + 5 * _PANEL)


@kernel
def _best(array: np.ndarray, start: int, length: int) -> tuple[int, int]:
    """The place and value of the first maximum of a stretch, with no branch to mispredict."""
    top = load(array, start)
    for i in range(LANES, length, LANES):
        top = maximum(top, load(array, start + i))
    value, place = largest(top), length
    for i in range(0, length, LANES):
        lane = find(load(array, start + i), value)
        place = min(place, i + lane + lane // LANES * length)
    return place, value


@kernel
def _buffers(n_panels: int) -> tuple[np.ndarray, np.ndarray]:
    tops = np.empty((_ROWS, n_panels + -n_panels % LANES), np.int32)
    tops[:] = _NEVER
    room = np.empty(n_panels * _ROWS * _PANEL + LANES, np.int32)
    return room[-np.int64(room.ctypes.data) % 64 // 4 :], tops


@kernel
def _nearest(x: np.ndarray, panels: np.ndarray, bias: np.ndarray, found: np.ndarray, squares: np.ndarray) -> None:
    scores, tops = _buffers(len(panels))
    for first in range(0, len(x), _ROWS):
        _score(x, first, panels, bias, scores, tops)
        rows = min(_ROWS, len(x) - first)
        for k in range(found.shape[1]):  # rows are the inner loop, as they do not wait for one another
            for r in range(rows):
                p, score = _best(tops, r * tops.shape[1], tops.shape[1])
                at = (p * _ROWS + r) * _PANEL
                word = _best(scores, at, _PANEL)[0]
                found[first + r, k], squares[first + r, k] = p * _PANEL + word, score
                scores[at + word] = _NEVER
            for r in range(rows if k + 1 < found.shape[1] else 0):
                p = found[first + r, k] // _PANEL
                tops[r, p] = _best(scores, (p * _ROWS + r) * _PANEL, _PANEL)[1]
        for i in range(first, first + rows):
            length = splat(np.int32(0))
            for j in range(0, x.shape[1] - 63, 64):
                length = dot4(length, load(x, i * x.shape[1] + j), load(x, i * x.shape[1] + j))
            square = total(length)
            for j in range(x.shape[1] // 64 * 64, x.shape[1]):
                square += np.int32(x[i, j]) * np.int32(x[i, j])
            for k in range(found.shape[1]):
                squares[i, k] = square - squares[i, k]


@kernel
def _products(x: np.ndarray, panels: np.ndarray, out: np.ndarray) -> None:
    scores, tops = _buffers(1)
    bias = np.zeros(_PANEL, np.int32)
    for p in range(len(panels)):
        for first in range(0, len(x), _ROWS):
            _score(x, first, panels[p : p + 1], bias, scores, tops)
            for r in range(min(_ROWS, len(x) - first)):
                row, doubled = out[first + r, p * _PANEL : (p + 1) * _PANEL], scores[r * _PANEL :]
                for j in range(len(row)):
                    row[j] = doubled[j] >> 1
