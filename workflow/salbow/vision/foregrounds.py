"""Proposals among a fixed camera's pictures, which all look alike until their background is taken away."""

import cv2
import numpy as np

from salbow.vision.alignment import aligned, band, warped
from salbow.vision.lookalikes import POSES, PROPOSALS, by_value, parts, unit

SAMPLE = 256  # pictures that the background is learned from
MODES = 10  # most ways in which the background may vary, such as exposure and focus
BLOCK = 1024  # a picture meets those of its own block and of the two beside it
LEAST = 0.3  # correlation of the foregrounds
RECURS = 0.75  # share of a picture's pattern that another on the same background has


def patterns(coarse: np.ndarray) -> np.ndarray:
    """Bits for where each picture is lighter or darker than its surroundings. An object changes few of them."""
    bits = [np.packbits(np.c_[detail > 0.5, detail < -0.5]) for detail in map(band, parts(coarse))]
    return np.concatenate(bits).view(np.uint64).reshape(len(coarse), -1)


def same_background(patterns: np.ndarray, row: int) -> np.ndarray:
    """This row, and those that have most of its pattern, unmoved."""
    shared = np.bitwise_count(patterns & patterns[row]).sum(axis=1)
    return np.union1d(np.flatnonzero(shared > RECURS * shared[row]), [row])


class Foregrounds:
    """What sets each picture of one scene apart from the rest."""

    def __init__(
        self, thumbnails: np.ndarray, one: int, still: np.ndarray, rows: np.ndarray, warps: np.ndarray
    ) -> None:
        """Take the `rows` that align with `one` of them, starting from rough `warps` from it to them.

        The `still` rows are known to be of the scene, and stay as they are if a large object spoils their alignment.
        """
        found = []
        for at in parts(np.arange(len(rows)), 32):
            kept, refined = aligned(thumbnails["coarse"][np.c_[rows[at], np.full_like(at, one)]], warps[at])
            found.append((rows[at[kept]], refined))
        rest = np.setdiff1d(still, [row for part, _ in found for row in part])
        found += [(part, np.tile(np.eye(3), (len(part), 1, 1))) for part in parts(rest)]
        objects = np.concatenate([_details(thumbnails["grey"][part], fits) for part, fits in found if len(part)])
        rows, warps = map(np.concatenate, zip(*found, strict=True))
        _subtract_background(objects)
        # Copies have their object in one place, so this order brings them into neighbouring blocks.
        order = np.argsort(objects.argmax(axis=1), kind="stable")
        self.rows, self.warps, self.objects = rows[order], warps[order], objects[order]

    def propose(self, sets: np.ndarray, at: np.ndarray) -> list[np.ndarray]:
        """As `lookalikes.Index.propose`."""
        proposals: list[list[np.ndarray]] = [[] for _ in range(PROPOSALS)]
        for block, chosen in by_value(at // BLOCK):
            own, others = at[chosen], np.arange(len(sets))[max(0, block - 1) * BLOCK : (block + 2) * BLOCK]
            scores, best = self.objects[own] @ self.objects[others].T, own
            for ranked in proposals:
                scores[sets[best, None] == sets[others]] = 0
                best = others[scores.argmax(axis=1)]
                warps = (self.warps[own] @ np.linalg.inv(self.warps[best])).reshape(-1, 9)
                # The nearest pose, so that a verdict depends on its pair alone.
                poses = (warps @ POSES.reshape(-1, 9).T - np.square(POSES).sum(axis=(1, 2)) / 2).argmax(axis=1)
                ranked.append(np.c_[self.rows[own], self.rows[best], poses][scores.max(axis=1) >= LEAST])
        return list(map(np.concatenate, proposals))

    def likeness(self, pairs: np.ndarray) -> np.ndarray:
        """The correlation of the foregrounds of each pair of rows, or zero if one of them is not of this scene."""
        order, likeness = np.argsort(self.rows), np.zeros(len(pairs))
        for at in parts(np.flatnonzero(np.isin(pairs, self.rows).all(axis=1))):
            likeness[at] = np.vecdot(*self.objects[order[np.searchsorted(self.rows, pairs[at].T, sorter=order)]])
        return likeness


def _details(greys: np.ndarray, warps: np.ndarray) -> np.ndarray:
    """A row of fine detail for each picture, in one frame, and NaN where the picture does not reach."""
    halves = map(cv2.pyrDown, warped(greys.astype(np.float32), warps))
    return np.array([(half - cv2.GaussianBlur(half, (3, 3), 0)).ravel() for half in halves])


def _subtract_background(details: np.ndarray) -> None:
    """Take away the principal components, and square what is left, so that an object outweighs the noise."""
    sample = details[:SAMPLE]
    mean = np.nansum(sample, axis=0) / (np.isfinite(sample).sum(axis=0, dtype=np.float32) + 1e-3)

    def filled(part: np.ndarray) -> np.ndarray:
        inside = np.isfinite(part)
        gains = np.where(inside, part, 0) @ mean / (inside @ mean**2 + 1)
        return np.where(inside, part, gains[:, None] * mean)

    sample = filled(sample)
    modes = np.linalg.eigh(sample @ sample.T)[1][:, -min(MODES, 1 + len(sample) // 16) :].T @ sample
    modes /= np.linalg.norm(modes, axis=1, keepdims=True) + 1e-6
    for part in parts(details):
        left = filled(part)
        left = (left - left @ modes.T @ modes) * np.isfinite(part)
        part[:] = unit(left * np.abs(left))
