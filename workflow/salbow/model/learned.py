"""What a model keeps of the pictures that it learned from: enough to know them again, and too little to show them."""

import functools
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np

from salbow.vision.comparison import COARSE, THUMBNAIL, shrunk

SKETCH = 48  # values
_BATCH = 4096  # thumbnails in memory
_SAME = 0.25  # the greatest distance between the sketches of copies; that of unrelated pictures is 1.4
_RIVAL, _NEARER = 5, 4  # a copy is so many times nearer to its original than to the fifth nearest picture


@dataclass
class Learned:
    digests: np.ndarray  # uint8 (n, 16), of the files' bytes
    sketches: np.ndarray  # float16 (n, SKETCH)
    reach: float  # how far a copy's sketch may lie from its original's

    @classmethod
    def of(cls, digests: list[str], thumbnails: Callable[[Any], np.ndarray], some: Any, groups: np.ndarray) -> Self:
        """`thumbnails` reads them by their digests. The reach is judged on `some` of them, which have `groups`."""
        batches = (thumbnails(digests[at : at + _BATCH]) for at in range(0, len(digests), _BATCH))
        sketches = np.array([sketch(thumbnail) for batch in batches for thumbnail in batch])
        hashes = np.frombuffer(bytes.fromhex("".join(digests)), np.uint8).reshape(-1, 16)
        return cls(hashes, sketches, reach(thumbnails(some), groups))

    def has_file(self, digest: str) -> bool:
        return digest in self._files

    def has_copy(self, thumbnail: np.ndarray) -> bool:
        """Whether a picture is one of them saved again: resized, recompressed, mirrored or turned.

        Being near is not enough, since a fixed camera's pictures all are.
        """
        squares = _squares(thumbnail, *self._floats)
        rival = min(_RIVAL, len(squares)) - 1
        nearest, other = np.sqrt(np.partition(squares, [0, rival])[[0, rival]])
        return bool(nearest < min(self.reach, other / _NEARER))

    @functools.cached_property
    def _files(self) -> set[str]:
        return {row.tobytes().hex() for row in self.digests}

    @functools.cached_property
    def _floats(self) -> tuple[np.ndarray, np.ndarray]:
        return _with_lengths(self.sketches)


def sketch(thumbnail: np.ndarray) -> np.ndarray:
    """A few random projections of the picture's coarse detail, which keep distances between pictures."""
    return _projected(_planes(thumbnail)).astype(np.float16)


def reach(thumbnails: np.ndarray, groups: np.ndarray) -> float:
    """Well short of the distances between pictures of different groups, which are small among plain drawings."""
    others = _with_lengths(np.array(list(map(sketch, thumbnails))))
    pairs = zip(thumbnails, groups, strict=True)
    nearest = [_squares(small, *others).min(initial=2, where=groups != group) for small, group in pairs]
    return min(_SAME, float(np.sqrt(np.quantile(nearest, 0.05))) / 2)


def _with_lengths(sketches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return sketches.astype(np.float32), np.square(sketches, dtype=np.float32).sum(axis=1)


def _squares(thumbnail: np.ndarray, sketches: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The squared distance to each sketch, from the nearest of the picture's eight orientations."""
    planes = _planes(thumbnail)
    turns = [np.rot90(side, k) for side in (planes, planes[::-1]) for k in range(4)]
    ours, own = _with_lengths(np.array(list(map(_projected, turns))))
    return (own[:, None] - 2 * ours @ sketches.T + lengths).min(axis=0).clip(1e-5)


def _planes(thumbnail: np.ndarray) -> np.ndarray:
    """Luma and chroma without their slow changes, at about unit length."""
    (fields,) = thumbnail.view(THUMBNAIL)
    planes = np.dstack([fields["coarse"], shrunk(fields["chroma"], COARSE)]).astype(float)
    detail = cv2.GaussianBlur(planes, (0, 0), 0.6) - cv2.GaussianBlur(planes, (0, 0), 2.5)
    return detail / np.sqrt(np.square(detail).sum() + 100)


def _projected(planes: np.ndarray) -> np.ndarray:
    return _directions() @ planes.ravel()


@functools.cache
def _directions() -> np.ndarray:
    """From a hash, since numpy's generators may change and the format may not."""
    bits = np.unpackbits(np.frombuffer(hashlib.shake_128(b"salbow").digest(SKETCH * 3 * COARSE**2 // 8), np.uint8))
    return (bits.reshape(SKETCH, -1) - 0.5) * 2 / SKETCH**0.5
