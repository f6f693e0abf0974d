"""Near-copies: one shot resized, recompressed, shifted, cropped or differently exposed.

Coarse views of each picture, shifted and zoomed, propose others whose centre looks alike. Each proposal is
then aligned, and confirmed only if the fine texture agrees. Outlines count for nothing in that test, since
different leaves on one background have the same outline.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

COARSE = 32  # side of the thumbnail that views are taken from
WINDOW = 0.76  # share of the side that a view covers
FREQUENCIES = 7  # cosines along each side of a view
SHIFTS = (0, -0.05, 0.05, -0.1, 0.1)
ZOOMS = {1.0: SHIFTS, 0.9: SHIFTS[:3], 0.81: SHIFTS[:3]}
VIEWS = [(zoom, down, right) for zoom, shifts in ZOOMS.items() for down in shifts for right in shifts]

CELL = 128  # pictures to a cell of the index, before they spill
SPILL = 4  # cells that list each picture
PROPOSALS = 3  # for each picture in a round
MIN_LIKENESS = 0.75  # correlation of two views
MIN_AGREEMENT = 0.8  # correlation of the aligned textures
MIN_TEXTURE = 0.01  # share of the picture that has texture to compare


def near_copies(thumbnails: np.ndarray, *, cores: int = 1) -> np.ndarray:
    """Return, for each of the (N, S, S) grey thumbnails, the first row of its set of near-copies."""
    first = np.arange(len(thumbnails))
    if len(thumbnails) < 2:
        return first
    coarse = np.array([cv2.resize(one, (COARSE, COARSE), interpolation=cv2.INTER_AREA) for one in thumbnails])
    tried: set[frozenset[int]] = set()

    def confirm(proposal: tuple[int, int, int]) -> bool:
        row, other, view = proposal
        return _agreement(thumbnails[row], thumbnails[other], VIEWS[view]) >= MIN_AGREEMENT

    with threadpool_limits(1), ThreadPoolExecutor(cores) as pool:
        index = _Index(_views(coarse, {1.0: (0,)})[:, 0])
        # A picture's copies hide its other matches, so one that was linked looks again, outside its set.
        rows = first.copy()
        while len(rows):
            blocks = np.array_split(rows, len(rows) // 1024 + 1)
            proposals = []
            for block in pool.map(partial(_propose, coarse, index, first), blocks):
                for proposal in block:
                    if (pair := frozenset(proposal[:2])) not in tried:
                        tried.add(pair)
                        proposals.append(proposal)
            links = [p[:2] for p, same in zip(proposals, pool.map(confirm, proposals), strict=True) if same]
            first = join(first, links)
            rows = np.unique(np.array(links, int))
    return first


def _cosines(zoom: float, shift: float) -> np.ndarray:
    """The (FREQUENCIES, COARSE) matrix that takes a row of pixels to the cosine transform of a window."""
    edges = np.clip((np.linspace(0, 1, COARSE + 1) - 0.5 - shift) / (WINDOW * zoom) + 0.5, 0, 1)
    integrals = edges * np.sinc(np.arange(FREQUENCIES)[:, None] * edges)
    return np.diff(integrals).astype(np.float32)


def _views(coarse: np.ndarray, zooms: dict[float, tuple[float, ...]]) -> np.ndarray:
    """Unit vectors (N, views, values). Weighting by frequency evens out a photograph's spectrum."""
    weights = np.hypot(*np.indices((FREQUENCIES, FREQUENCIES), np.float32)).ravel()
    pixels = coarse.astype(np.float32)
    parts = []
    for zoom, shifts in zooms.items():
        cosines = np.concatenate([_cosines(zoom, shift) for shift in shifts])
        spectra = (cosines @ pixels @ cosines.T).reshape(len(pixels), *(len(shifts), FREQUENCIES) * 2)
        parts.append(spectra.swapaxes(2, 3).reshape(len(pixels), -1, FREQUENCIES**2))
    views = (np.concatenate(parts, axis=1) * weights)[..., 1:]
    return views / (np.sqrt(np.einsum("nvk,nvk->nv", views, views))[..., None] + 0.01)


class _Index:
    """The pictures' central views, in cells around k-means centres, so that a search meets few of them."""

    def __init__(self, views: np.ndarray) -> None:
        self.views = views
        self.centres = views[::CELL].copy()
        for _ in range(3):
            sums = self.centres.copy()
            np.add.at(sums, (views @ self.centres.T).argmax(axis=1), views)
            self.centres = sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-6)
        nearest = np.argsort(-(views @ self.centres.T), axis=1)[:, :SPILL]
        self.members = {cell: at // nearest.shape[1] for cell, at in _by_value(nearest.ravel())}

    def search(self, queries: np.ndarray, own: np.ndarray, sets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each query's best match outside its `own` set, and their correlation."""
        match, likeness = np.zeros(len(queries), int), np.zeros(len(queries), np.float32)
        for cell, at in _by_value((queries @ self.centres.T).argmax(axis=1)):
            if (members := self.members.get(cell)) is not None:
                scores = queries[at] @ self.views[members].T
                scores[own[at, None] == sets[members]] = 0
                best = scores.argmax(axis=1)
                match[at], likeness[at] = members[best], scores[np.arange(len(at)), best]
        return match, likeness


def _by_value(values: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    order = np.argsort(values, kind="stable")
    distinct, starts = np.unique(values[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=True)


def _propose(
    coarse: np.ndarray, index: _Index, sets: np.ndarray, rows: np.ndarray
) -> list[tuple[int, int, int]]:
    """Return each row's few likeliest copies, as (row, other row, view)."""
    queries = _views(coarse[rows], ZOOMS).reshape(len(rows) * len(VIEWS), -1)
    sets = sets.astype(np.int32)
    match, likeness = index.search(queries, sets[rows].repeat(len(VIEWS)), sets)
    match, likeness = match.reshape(len(rows), -1), likeness.reshape(len(rows), -1)
    proposals = []
    for _ in range(PROPOSALS):
        view = likeness.argmax(axis=1)
        other = match[np.arange(len(rows)), view]
        proposals += np.c_[rows, other, view][likeness.max(axis=1) >= MIN_LIKENESS].tolist()
        likeness[sets[match] == sets[other, None]] = 0
    return proposals


def _agreement(picture: np.ndarray, other: np.ndarray, view: tuple[float, float, float]) -> float:
    """Align `picture` with `other`, starting from a view of it, and correlate their textures."""
    side = len(picture)
    zoom, down, right = view
    offsets = (np.array([right, down]) + (1 - zoom) / 2) * COARSE + (zoom - 1) / 2
    warp = np.c_[zoom * np.eye(2), offsets].astype(np.float32)
    for size, steps, least in ((COARSE, 4, 0.7), (2 * COARSE, 3, 0.6)):
        try:
            likeness, warp = cv2.findTransformECC(
                _band(other, size), _band(picture, size), _rescaled(warp, 1), cv2.MOTION_AFFINE,
                (cv2.TERM_CRITERIA_COUNT, steps, 0), None, 1,
            )  # fmt: skip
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
    small = cv2.resize(picture, (size, size), interpolation=cv2.INTER_AREA).astype(np.float32)
    return cv2.GaussianBlur(small, (3, 3), 0) - cv2.GaussianBlur(small, (9, 9), 0)


def _texture(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the fine detail at unit contrast, and a weight that is zero on flat areas and along edges."""
    smooth = cv2.GaussianBlur(picture, (3, 3), 0)
    detail = smooth - cv2.GaussianBlur(smooth, (5, 5), 0)
    dy, dx = np.gradient(detail)
    xx, yy, xy = (cv2.GaussianBlur(product, (7, 7), 2) for product in (dx * dx, dy * dy, dx * dy))
    energy = xx + yy + 0.1
    return detail / np.sqrt(energy), (4 * (xx * yy - xy**2) / energy**2) ** 2


def join(first: np.ndarray, links: list) -> np.ndarray:
    """Merge the sets of each linked pair of rows. A set is named by its first row."""
    parent = first.tolist()

    def root(row: int) -> int:
        while parent[row] != row:
            parent[row] = row = parent[parent[row]]
        return row

    for pair in links:
        low, high = sorted(map(root, pair))
        parent[high] = low
    return np.array([root(row) for row in range(len(parent))], int)
