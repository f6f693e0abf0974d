"""Near-copies: one shot resized, recompressed, shifted, cropped, mirrored, turned or differently exposed.

`lookalikes` and `foregrounds` propose pairs, `comparison` judges them, and the sets are drawn here.
"""

from collections.abc import Sequence
from functools import cached_property, partial

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from salbow.cores import threaded
from salbow.links import linked
from salbow.vision.comparison import COARSE, THUMBNAIL, shrunk, thumbnail, verdicts
from salbow.vision.foregrounds import Foregrounds, patterns, same_background
from salbow.vision.lookalikes import POSES, TURNS, Index, parts
from salbow.vision.texture import SAME_SCENE

__all__ = ["near_copies", "thumbnail"]

MIN_AGREEMENT = 0.7
MAX_DIFFERENCE = 2.1
SAME_OBJECT, SLACK = 0.75, 2  # pictures whose foregrounds correlate that well may differ that many times more
VERSIONS = 5  # most that one shot has, captioned or retouched; a scene with more is a fixed camera's
WITNESSES = 32  # most pictures that join a scene for sharing one picture's background
LARGE = 12  # pictures; a large set also passes the next two
LARGE_SHARE = 0.1  # of all pictures
LARGE_FACTOR = 4  # times the median set of its scene
_BACK = [TURNS.index((x, y, swap) if swap else (y, x, swap)) for y, x, swap in TURNS]  # the turn that undoes each


def near_copies(
    thumbnails: np.ndarray, names: Sequence[str], judged: dict[str, float], *, cores: int = 1
) -> np.ndarray:
    """Return, for each of the stacked thumbnails, the first row of its set of near-copies.

    `names` stand for the pictures' contents. `judged` holds verdicts from earlier searches, which only save time,
    and is left with those of this one.
    """
    thumbnails = np.ascontiguousarray(thumbnails, np.uint8).ravel().view(THUMBNAIL)
    search = _Search(thumbnails, names, judged, cores)
    if len(thumbnails) < 2:
        return search.first
    with threadpool_limits(1):
        search.through(index := Index(np.arange(len(thumbnails)), thumbnails["coarse"], slope=0.8, least=0.75))
        # Where different specimens align, look-alikes crowd out the copy. Search those again: a fixed camera's
        # pictures without their background, and the rest by their relief.
        confused = np.zeros(len(thumbnails), bool)
        confused[search.pairs[np.not_equal(*search.first[search.pairs.T])]] = True
        rows = np.flatnonzero(confused & (search.crowd >= 0))
        for one in rows[np.unique(search.crowd[rows], return_index=True)[1]]:
            if confused[one]:
                still = same_background(search.patterns, one)
                foregrounds = Foregrounds(thumbnails, one, still, *index.like(one, np.flatnonzero(confused)))
                search.through(foregrounds)
                search.excuse(foregrounds.likeness(search.pairs) >= SAME_OBJECT)
                confused[foregrounds.rows] = False
        if len(rows := np.flatnonzero(confused)):
            search.through(Index(rows, np.array([_relief(thumbnails[row]) for row in rows]), slope=-0.5, least=0.68))
    return search.first


class _Search:
    """The pairs that were found to align, their verdicts, and the `first` and `crowd` that `_sets` makes of them."""

    def __init__(self, thumbnails: np.ndarray, names: Sequence[str], judged: dict[str, float], cores: int) -> None:
        self.thumbnails, self.names, self.judged, self.cores = thumbnails, names, judged, cores
        self.remembered = judged.copy()
        judged.clear()
        self.tried: set[tuple[int, int, int]] = set()
        self.pairs, self.verdicts = np.empty((0, 2), int), np.empty((0, 2))
        self.first, self.crowd = np.arange(len(thumbnails)), np.full(len(thumbnails), -1)

    def through(self, index: Index | Foregrounds) -> None:
        """Judge what the index proposes, likeliest first, since each link spares other proposals."""
        todo = np.arange(len(index.rows))
        while len(todo):
            before = self.first
            blocks = threaded(partial(index.propose, before[index.rows]), parts(todo, 2048), self.cores)
            for rank, found in enumerate(map(np.concatenate, zip(*blocks, strict=True))):
                if rank and isinstance(index, Index):  # a fixed camera's pictures have their own search
                    found = found[self.crowd[found[:, 0]] < 0]
                # Two pictures often propose each other, and the second way is needed only if the first fails.
                self._consider(found[found[:, 0] < found[:, 1]])
                self._consider(found[found[:, 0] > found[:, 1]])
            # A picture's copies hide its other matches, so one whose set has grown looks again, outside the set.
            todo = np.flatnonzero((_sizes(self.first) > _sizes(before))[index.rows])

    def excuse(self, chosen: np.ndarray) -> None:
        """Allow the `chosen` of the pairs more difference."""
        self.verdicts[chosen, 1] /= SLACK
        self.first, self.crowd = _sets(len(self.first), self.pairs, *self.verdicts.T)

    def _consider(self, proposals: np.ndarray) -> None:
        proposals = proposals[np.not_equal(*self.first[proposals[:, :2].T])]
        keys = [(row, other, pose % len(TURNS)) for row, other, pose in proposals.tolist()]
        proposals = proposals[[key not in self.tried for key in keys]]
        found = self._judge(proposals)
        align, agree = found[:, 0] != 0, found[:, 0] >= MIN_AGREEMENT
        self.tried.update(keys, ((b, a, _BACK[pose % len(TURNS)]) for a, b, pose in proposals[agree].tolist()))
        self._record(proposals[align, :2], found[align])
        # A large object draws all proposals to others like it, so see whether the background of a doubtful link recurs.
        if (doubtful := agree & (found[:, 1] > MAX_DIFFERENCE) & (self.crowd[proposals[:, 0]] < 0)).any():
            rows = proposals[doubtful, 0]
            pairs = np.array([(a, b) for a in rows for b in same_background(self.patterns, a)[:WITNESSES]])
            self._record(pairs, np.full(pairs.shape, SAME_SCENE))

    @cached_property
    def patterns(self) -> np.ndarray:
        return patterns(self.thumbnails["coarse"])

    def _record(self, pairs: np.ndarray, found: np.ndarray) -> None:
        self.pairs, self.verdicts = np.r_[self.pairs, pairs], np.r_[self.verdicts, found]
        if (found[:, 0] >= SAME_SCENE).any():
            self.first, self.crowd = _sets(len(self.first), self.pairs, *self.verdicts.T)

    def _judge(self, proposals: np.ndarray) -> np.ndarray:
        """Their verdicts, which are stored as the agreement and, where one was measured, the difference."""

        def judge(batch: np.ndarray) -> None:
            found = verdicts(self.thumbnails, proposals[batch, :2], POSES[proposals[batch, 2]])
            for at, (agreement, difference) in zip(batch, found.tolist(), strict=True):
                self.remembered.update({keys[at]: agreement, keys[at] + " differ": difference})

        keys = [f"{self.names[row]} {self.names[other]} {pose}" for row, other, pose in proposals.tolist()]
        threaded(judge, parts(np.flatnonzero([key not in self.remembered for key in keys]), 32), self.cores)
        found = [(self.remembered[key], self.remembered.get(key + " differ", 0)) for key in keys]
        for key, (agreement, difference) in zip(keys, found, strict=True):
            self.judged.update({key: agreement, key + " differ": difference} if difference else {key: agreement})
        return np.reshape(found, (-1, 2))


def _sets(n: int, pairs: np.ndarray, agreement: np.ndarray, difference: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Link the pairs that agree; but in a scene that is crowded with versions, only those that differ nowhere.

    Return the first row of each row's set, and that of its scene if it is crowded, or else -1.
    """
    scene = linked(n, pairs[agreement >= SAME_SCENE])
    pairs, difference = pairs[agreement >= MIN_AGREEMENT], difference[agreement >= MIN_AGREEMENT]
    first = linked(n, pairs[difference <= MAX_DIFFERENCE])
    heads, sizes = first == np.arange(n), _sizes(first)
    crowded = np.bincount(scene, heads)[scene] > VERSIONS
    limit = np.where(crowded, MAX_DIFFERENCE, np.inf)
    # A large set in such a scene is its empty background, or a chain of faint objects. Its weakest links give way.
    most, large = np.full(n, n), max(LARGE, LARGE_SHARE * n)
    for row in np.flatnonzero(heads & crowded & (sizes > large)):
        members = scene == scene[row]
        most[members] = max(large, LARGE_FACTOR * np.median(sizes[heads & members]))
    for _ in range(30):  # by which time only pictures with the same pixels are linked
        first = linked(n, pairs[difference <= limit[pairs[:, 0]]])
        if not (too_large := _sizes(first) > most).any():
            break
        limit[too_large] *= 0.9
    return first, np.where(crowded, scene, -1)


def _sizes(first: np.ndarray) -> np.ndarray:
    return np.bincount(first)[first]


def _relief(thumbnail: np.ndarray) -> np.ndarray:
    """The coarse Laplacian of what is left of a picture when its strong edges are flattened."""
    dx, dy = (cv2.Sobel(thumbnail["grey"], cv2.CV_32F, x, 1 - x) for x in (1, 0))
    weight = 1 / (1 + (dx**2 + dy**2) / 32**2)
    return shrunk(cv2.Sobel(dx * weight, -1, 1, 0) + cv2.Sobel(dy * weight, -1, 0, 1), COARSE)
