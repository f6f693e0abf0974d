"""An index that proposes, for each picture, the few others that may be copies of it.

A view is the lowest cosines of a shifted and zoomed window on a picture. Views are matched with the other pictures'
central windows in all eight orientations, which only swap those cosines and change their signs.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np

SIDE, KEPT = 32, 14  # of the pictures, and of the corner of their cosine transforms that views are made from
WINDOW = 0.76  # share of the side that the central window covers
FREQUENCIES = 7  # cosines along each side of a view
NEAR, FAR = (0, -0.05, 0.05), (0, -0.05, 0.05, -0.1, 0.1)
SPANS = [  # the zoom and the shifts, down and across
    ((1, FAR), (1, FAR)),
    *[((zoom, NEAR),) * 2 for zoom in (0.9, 0.81)],
    ((0.72, (0,)),) * 2,
    *[((0.97, (0,)), (0.8, (0, -0.07, 0.07)))[::order] for order in (1, -1)],
]
VIEWS = [(tall, wide, y, x) for (tall, ys), (wide, xs) in SPANS for y in ys for x in xs]
TURNS = list(product((1, -1), (1, -1), (False, True)))  # the signs of y and x, and whether the two are swapped

# For each pose, which is a view and a turn, the warp from the other picture to the one that is viewed.
POSES = np.array(
    [
        np.array([[wide * sign_x, 0, 2 * x], [0, tall * sign_y, 2 * y], [0, 0, 1]])[:, [int(swap), 1 - swap, 2]]
        for (tall, wide, y, x), (sign_y, sign_x, swap) in product(VIEWS, TURNS)
    ]
)

CELL = 128  # windows to a cell, before they spill; more in a large set
SPILL = 6  # cells that list each window
CROWD = 4096  # most windows that a cell lists, which bounds the work when all look alike
TURNED = 0.98  # the handicap of a turned window, since most copies are upright
PROPOSALS = 3  # for each picture


class Index:
    """The pictures' central windows, in cells around k-means centres, so that a search meets few of them."""

    def __init__(self, rows: np.ndarray, pictures: np.ndarray, *, slope: float, least: float) -> None:
        """Index one (SIDE, SIDE) picture for each of the `rows`.

        Cosines are weighted by their frequency to the power `slope`, which evens out the spectrum. A view matches
        a window if they correlate by `least`.
        """
        self.rows, self.least = rows, least
        whole = _cosines(KEPT, 1, 0)
        self.spectra = np.concatenate([whole @ part @ whole.T for part in parts(pictures)]).reshape(len(pictures), -1)
        self.viewer = _viewer(slope)
        central = unit(self.spectra @ self.viewer[:, : FREQUENCIES**2 - 1])
        self.windows = _turned(central)
        self.centres = _centres(self.windows)
        cells = _nearest(self.windows, self.centres, SPILL).T.ravel()
        self.windows.reshape(len(rows), len(TURNS), -1)[:, 1:] *= TURNED
        self.members = {cell: at[:CROWD] % len(self.windows) for cell, at in by_value(cells)}

    def propose(self, sets: np.ndarray, at: np.ndarray) -> list[np.ndarray]:
        """For `self.rows[at]`, return the likeliest copies outside their sets, then the next likeliest, and so on.

        `sets` has a number for each of `self.rows`. A proposal is (row, other row, pose).
        """
        views, sets = self._views(at), sets.astype(np.int32)
        own, owner = sets[at].repeat(len(VIEWS)), sets.repeat(len(TURNS))
        match = np.zeros((len(at), len(VIEWS)), int)
        likeness = np.zeros(match.shape, np.float32)
        for cell, queries in by_value(_nearest(views, self.centres, 1).ravel()):
            if (members := self.members.get(cell)) is not None:
                windows, owners = self.windows[members].T.copy(), owner[members]
                for part in parts(queries):
                    scores = views.take(part, axis=0) @ windows
                    best = scores.argmax(axis=1)
                    again = np.flatnonzero(owners[best] == own[part])
                    scores[again] = outside = scores[again] * (own[part[again], None] != owners)
                    best[again] = outside.argmax(axis=1)
                    match.ravel()[part], likeness.ravel()[part] = members[best], scores[np.arange(len(part)), best]
        # A symmetric specimen matches its copy in several turns, and only one of them is right.
        kinds, proposals = owner[match] * len(TURNS) + match % len(TURNS), []
        for _ in range(PROPOSALS):
            best = np.arange(len(at)), likeness.argmax(axis=1)
            other, turn = np.divmod(match[best], len(TURNS))
            found = np.c_[self.rows[at], self.rows[other], best[1] * len(TURNS) + turn]
            proposals.append(found[likeness[best] >= self.least])
            likeness[kinds == kinds[best][:, None]] = 0
        return proposals

    def like(self, one: int, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return all of `self.rows[at]` that are at all like `self.rows[one]`, and the warps from it to them."""
        views, found = self._views(np.array([one])), []
        for part in parts(at):
            windows = self.windows[(part[:, None] * len(TURNS) + np.arange(len(TURNS))).ravel()]
            scores = (windows @ views.T).reshape(len(part), -1)
            turn, view = np.divmod(scores.argmax(axis=1), len(VIEWS))
            found.append(np.c_[self.rows[part], view * len(TURNS) + turn][scores.max(axis=1) >= 0.8 * self.least])
        rows, poses = np.concatenate(found).T
        return rows, np.linalg.inv(POSES[poses])

    def _views(self, at: np.ndarray) -> np.ndarray:
        return unit((self.spectra[at] @ self.viewer).reshape(len(at) * len(VIEWS), -1))


def parts(rows: np.ndarray, size: int = 512) -> list[np.ndarray]:
    return [rows[at : at + size] for at in range(0, len(rows), size)]


@cache
def _cosines(count: int, width: float, shift: float) -> np.ndarray:
    """The (count, SIDE) matrix that takes a row of pixels to the cosine transform of a window on it."""
    edges = np.clip((np.linspace(0, 1, SIDE + 1) - 0.5 - shift) / width + 0.5, 0, 1)
    return np.diff(edges * np.sinc(np.arange(count)[:, None] * edges)).astype(np.float32)


def _viewer(slope: float) -> np.ndarray:
    """The matrix that takes a picture's spectrum to all of its views, which leave out the mean."""
    pixels = np.linalg.pinv(_cosines(KEPT, 1, 0))
    weights = np.hypot(*np.indices((FREQUENCIES, FREQUENCIES), np.float32)).reshape(-1, 1)[1:] ** slope
    views = [
        np.kron(_cosines(FREQUENCIES, WINDOW * tall, y) @ pixels, _cosines(FREQUENCIES, WINDOW * wide, x) @ pixels)
        for tall, wide, y, x in VIEWS
    ]
    return np.concatenate([view[1:] * weights for view in views]).T


def unit(views: np.ndarray) -> np.ndarray:
    views *= 1 / (np.sqrt(np.einsum("nk,nk->n", views, views))[:, None] + 0.01)
    return views


def _turned(views: np.ndarray) -> np.ndarray:
    """A row for each turn of each view."""
    v, u = np.indices((FREQUENCIES, FREQUENCIES)).reshape(2, -1)[:, 1:]
    swapped = views[:, u * FREQUENCIES + v - 1]
    turns = [(swapped if swap else views) * np.float32(y**v * x**u) for y, x, swap in TURNS]
    return np.stack(turns, axis=1).reshape(-1, views.shape[1])


def _centres(windows: np.ndarray) -> np.ndarray:
    """Means of the pictures, each in the turn that fits best, and then every turn of those means.

    They start from the first pictures, in a number that seldom changes, so that a few more pictures move them little.
    """
    upright = windows[:: len(TURNS)]
    count = max(1, min(len(upright) / CELL, (len(upright) / 2) ** 0.5))
    means = upright[: round(2 ** (round(2 * np.log2(count)) / 2))].copy()
    for _ in range(3):
        nearest = _nearest(windows, means, 1).ravel()
        fit = np.einsum("nk,nk->n", windows, means[nearest]).reshape(len(upright), -1)
        best = fit.argmax(axis=1) + len(TURNS) * np.arange(len(upright))
        np.add.at(means, nearest[best], windows[best])
        means = unit(means)
    return _turned(means)


def _nearest(vectors: np.ndarray, centres: np.ndarray, count: int) -> np.ndarray:
    """The `count` nearest centres of each vector, nearest first."""
    nearest, centres = np.empty((len(vectors), count), np.int16), centres.T.copy()
    for part, out in zip(parts(vectors), parts(nearest), strict=True):
        scores = part @ centres
        for rank in range(count):
            out[:, rank] = scores.argmax(axis=1)
            scores[np.arange(len(part)), out[:, rank]] = -2
    return nearest


def by_value(values: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    order = np.argsort(values, kind="stable")
    starts = np.flatnonzero(np.diff(values[order], prepend=-1))
    return zip(values[order[starts]].tolist(), np.split(order, starts[1:]), strict=True)
