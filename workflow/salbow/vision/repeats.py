"""Near-copies: one shot resized, recompressed, shifted, cropped or differently exposed.

Coarse views of each picture, shifted and zoomed, propose others whose centre looks alike. Each proposal is
then aligned, and confirmed only if the fine texture agrees. Outlines count for nothing in that test, since
different leaves on one background have the same outline.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from salbow.cores import threaded
from salbow.links import linked

SIDE = 96  # of a thumbnail
COARSE = 32  # side of the thumbnail that views are taken from
WINDOW = 0.76  # share of the side that a view covers
FREQUENCIES = 7  # cosines along each side of a view
SHIFTS = (0, -0.05, 0.05, -0.1, 0.1)
ZOOMS = {1.0: SHIFTS, 0.9: SHIFTS[:3], 0.81: SHIFTS[:3]}
VIEWS = [(zoom, down, right) for zoom, shifts in ZOOMS.items() for down in shifts for right in shifts]

CELL = 128  # pictures to a cell of the index, before they spill
SPILL = 4  # cells that list each picture
CROWD = 2048  # most pictures that a cell lists, which bounds the work when all look alike
PROPOSALS = 3  # for each picture in a round
MIN_AGREEMENT = 0.8  # correlation of the aligned textures
MIN_TEXTURE = 0.01  # share of the picture that has texture to compare


def thumbnail(picture: np.ndarray) -> np.ndarray:
    """All that the search needs of an (H, W, 3) picture."""
    return cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def near_copies(
    thumbnails: np.ndarray, names: Sequence[str], judged: dict[str, float], *, cores: int = 1
) -> np.ndarray:
    """Return, for each thumbnail, the first row of its set of near-copies.

    `names` identify the pictures' contents. `judged` remembers verdicts, and is left with those that were used.
    """
    first = np.arange(len(thumbnails))
    agreements: dict[frozenset[int], float] = {}
    known = judged.copy()
    judged.clear()

    def judge(proposal: list[int]) -> float:
        row, other, view = proposal
        key = f"{names[row]} {names[other]} {view}"
        judged[key] = known[key] if key in known else _agreement(thumbnails[row], thumbnails[other], VIEWS[view])
        return judged[key]

    with threadpool_limits(1):
        among = first.copy()
        for describe, slope, least in [(_shrunk, 1, 0.75), (_relief, -0.5, 0.68)]:
            if len(among) < 2:
                break
            index = _Index(np.array([describe(thumbnails[row]) for row in among]), slope)
            # A picture's copies hide its other matches, so one that was linked looks again, outside its set.
            todo = np.arange(len(among))
            while len(todo):
                blocks = np.array_split(todo, len(todo) // 512 + 1)
                found = np.concatenate(threaded(partial(index.propose, least, first[among]), blocks, cores))
                found[:, :2] = among[found[:, :2]]
                new = {pair: p for p in found[::-1].tolist() if (pair := frozenset(p[:2])) not in agreements}
                agreements.update(zip(new, threaded(judge, list(new.values()), cores), strict=True))
                links = [list(pair) for pair in new if agreements[pair] >= MIN_AGREEMENT]
                first = linked(len(first), np.array([list(p) for p, a in agreements.items() if a >= MIN_AGREEMENT]))
                todo = np.flatnonzero(np.isin(among, links))
            # Where different specimens align, look-alikes crowd out the copy: search those again by relief.
            refuted = (pair for pair, value in agreements.items() if value and value < MIN_AGREEMENT)
            among = np.unique([list(pair) for pair in refuted])
    return first


def _shrunk(picture: np.ndarray, side: int = COARSE) -> np.ndarray:
    return cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32)


def _relief(picture: np.ndarray) -> np.ndarray:
    """The coarse Laplacian of what is left of a picture when its strong edges are flattened."""
    dx, dy = (cv2.Sobel(picture, cv2.CV_32F, *axis) for axis in [(1, 0), (0, 1)])
    weight = 1 / (1 + (dx**2 + dy**2) / 32**2)
    return _shrunk(cv2.Sobel(dx * weight, -1, 1, 0) + cv2.Sobel(dy * weight, -1, 0, 1))


def _cosines(zoom: float, shift: float) -> np.ndarray:
    """The (FREQUENCIES, COARSE) matrix that takes a row of pixels to the cosine transform of a window."""
    edges = np.clip((np.linspace(0, 1, COARSE + 1) - 0.5 - shift) / (WINDOW * zoom) + 0.5, 0, 1)
    integrals = edges * np.sinc(np.arange(FREQUENCIES)[:, None] * edges)
    return np.diff(integrals).astype(np.float32)


class _Index:
    """The pictures' central views, in cells around k-means centres, so that a search meets few of them."""

    def __init__(self, coarse: np.ndarray, slope: float) -> None:
        """Cosines are weighted by their frequency to the power `slope`, which evens out the spectrum."""
        self.coarse = coarse
        self.weights = np.hypot(*np.indices((FREQUENCIES, FREQUENCIES), np.float32)).ravel()[1:] ** slope
        self.central = central = self._views(coarse, {1.0: (0,)})
        self.centres = central[::CELL].copy()
        for _ in range(3):
            np.add.at(self.centres, (central @ self.centres.T).argmax(axis=1), central)
            self.centres /= np.linalg.norm(self.centres, axis=1, keepdims=True) + 1e-6
        nearest = np.argsort(-(central @ self.centres.T), axis=1)[:, :SPILL]
        self.members = {cell: at[:CROWD] % len(central) for cell, at in _by_value(nearest.T.ravel())}

    def _views(self, coarse: np.ndarray, zooms: dict[float, tuple[float, ...]]) -> np.ndarray:
        """Unit vectors, a row for each view of each picture."""
        parts = []
        for zoom, shifts in zooms.items():
            cosines = np.concatenate([_cosines(zoom, shift) for shift in shifts])
            spectra = (cosines @ coarse @ cosines.T).reshape(len(coarse), *(len(shifts), FREQUENCIES) * 2)
            parts.append(spectra.swapaxes(2, 3).reshape(len(coarse), -1, FREQUENCIES**2))
        views = np.concatenate(parts, axis=1).reshape(-1, FREQUENCIES**2)[:, 1:] * self.weights
        return views / (np.sqrt(np.einsum("nk,nk->n", views, views))[:, None] + 0.01)

    def propose(self, least: float, sets: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return each row's few likeliest copies outside its own set, as rows of (row, other row, view).

        The view must correlate with the other picture's centre by at least `least`.
        """
        sets = sets.astype(np.int32)
        queries, own = self._views(self.coarse[rows], ZOOMS), sets[rows].repeat(len(VIEWS))
        match = np.zeros((len(rows), len(VIEWS)), int)
        likeness = np.zeros(match.shape, np.float32)
        for cell, at in _by_value((queries @ self.centres.T).argmax(axis=1)):
            if (members := self.members.get(cell)) is not None:
                scores = queries[at] @ self.central[members].T
                scores[own[at, None] == sets[members]] = 0
                best = scores.argmax(axis=1)
                match.flat[at], likeness.flat[at] = members[best], scores[np.arange(len(at)), best]
        proposals = []
        for _ in range(PROPOSALS):
            view = likeness.argmax(axis=1)
            other = match[np.arange(len(rows)), view]
            proposals.append(np.c_[rows, other, view][likeness.max(axis=1) >= least])
            likeness[sets[match] == sets[other, None]] = 0
        return np.concatenate(proposals)


def _by_value(values: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    order = np.argsort(values, kind="stable")
    distinct, starts = np.unique(values[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=True)


def _agreement(picture: np.ndarray, other: np.ndarray, view: tuple[float, float, float]) -> float:
    """Align `picture` with `other`, starting from a view of it, and correlate their textures.

    Zero means that they do not align, or have no texture to compare.
    """
    side = len(picture)
    zoom, down, right = view
    offsets = (np.array([right, down]) + (1 - zoom) / 2) * COARSE + (zoom - 1) / 2
    warp: np.ndarray = np.c_[zoom * np.eye(2), offsets].astype(np.float32)
    for size, steps, least in ((COARSE, 4, 0.7), (2 * COARSE, 3, 0.6)):
        pair, stop = (_band(other, size), _band(picture, size)), (cv2.TERM_CRITERIA_COUNT, steps, 0)
        try:
            everywhere = np.empty(0, np.uint8)
            likeness, warp = cv2.findTransformECC(*pair, warp, cv2.MOTION_AFFINE, stop, everywhere, 1)
        except cv2.error:  # how OpenCV says that they do not align
            return 0
        if likeness < least:
            return 0
        warp = _rescaled(warp, 2 if size == COARSE else side / size)

    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    aligned = cv2.warpAffine(picture.astype(np.float32), warp, (side, side), flags=flags, borderValue=np.nan)
    (a, weight_a), (b, weight_b) = _texture(aligned), _texture(other.astype(np.float32))
    shared = np.isfinite(a) & np.isfinite(weight_a)
    a, b, weight = a[shared], b[shared], np.maximum(weight_a, weight_b)[shared]
    if np.minimum(weight_a, weight_b)[shared].sum() < MIN_TEXTURE * side**2:
        return 0
    return float(weight @ (a * b) / np.sqrt((weight @ a**2) * (weight @ b**2)))


def _rescaled(warp: np.ndarray, factor: float) -> np.ndarray:
    """The same warp, between pictures that are larger by `factor`."""
    linear, offsets = warp[:, :2], warp[:, 2]
    return np.c_[linear, factor * offsets + (factor - 1) / 2 * (1 - linear.sum(axis=1))].astype(np.float32)


def _band(picture: np.ndarray, size: int) -> np.ndarray:
    small = _shrunk(picture, size)
    return cv2.GaussianBlur(small, (3, 3), 0) - cv2.GaussianBlur(small, (9, 9), 0)


def _texture(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the fine detail at unit contrast, and a weight that is zero on flat areas and along edges."""
    smooth = cv2.GaussianBlur(picture, (3, 3), 0)
    detail = smooth - cv2.GaussianBlur(smooth, (5, 5), 0)
    dy, dx = np.gradient(detail)
    xx, yy, xy = (cv2.GaussianBlur(product, (7, 7), 2) for product in (dx * dx, dy * dy, dx * dy))
    energy = xx + yy + 0.1
    return detail / np.sqrt(energy), (4 * (xx * yy - xy**2) / energy**2) ** 2
