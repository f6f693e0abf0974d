"""Thumbnails, and the verdict on a pair: how well their texture agrees, and how much they differ at the worst spot.

An object on a fixed background hardly lowers the agreement, but shows in the difference.
"""

import cv2
import numpy as np

from salbow.vision.alignment import aligned, in_pixels
from salbow.vision.texture import SAME_SCENE, agreement

SIDE, HALF, COARSE = 96, 48, 32
LEAST = 128  # pixels that a picture is decoded at for its thumbnail, however few a recipe takes
_SHAPES = {"grey": (SIDE, SIDE), "chroma": (HALF, HALF, 2), "coarse": (COARSE, COARSE), "size": (2,)}
THUMBNAIL = np.dtype([(name, np.uint8, shape) for name, shape in _SHAPES.items()])
BURNT, BRIGHT = 0.85, 0.55  # shares of white

_Y, _X = np.indices((HALF, HALF), np.float32).reshape(2, -1) / HALF - 0.5
_LIGHTING = np.array([_X, _Y, _X**2 + _Y**2])
_TO_RGB = np.array([[1, 1.403, 0], [1, -0.714, -0.344], [1, 0, 1.773]], np.float32)
_AROUND = np.ones((3, 3), np.uint8)
_INNER = np.pad(np.ones((SIDE - 4, SIDE - 4), np.uint8), 2)


def thumbnail(picture: np.ndarray) -> np.ndarray:
    """All that the search needs of a uint8 RGB picture: the bytes of one THUMBNAIL."""
    side = SIDE * max(2, -(-max(picture.shape) // 200))  # averaging is quick only by a whole factor
    small = shrunk(cv2.resize(picture, (side, side)), SIDE)
    grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
    chroma = cv2.cvtColor(shrunk(small, HALF), cv2.COLOR_RGB2YCrCb)[..., 1:]
    size = np.minimum(picture.shape[:2], SIDE).astype(np.uint8)
    return np.concatenate([grey, chroma, shrunk(grey, COARSE), size], axis=None)


def shrunk(picture: np.ndarray, side: int) -> np.ndarray:
    return cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)


def verdicts(thumbnails: np.ndarray, pairs: np.ndarray, warps: np.ndarray) -> np.ndarray:
    """Return (agreement, difference) for each pair of rows, given a rough warp. Zero is for those that do not align."""
    result = np.zeros((len(pairs), 2))
    at, warps = aligned(thumbnails["coarse"][pairs], warps)
    halves = [shrunk(grey, HALF) for grey in thumbnails["grey"][pairs[at].ravel()]]
    kept, warps = aligned(np.reshape(halves, (-1, 2, HALF, HALF)), warps)
    for i, warp, half_warp in zip(at[kept], in_pixels(warps, SIDE), in_pixels(warps, HALF), strict=True):
        moving, fixed = thumbnails[pairs[i]]
        shared = _INNER * cv2.warpAffine(_INNER, warp, (SIDE, SIDE), flags=cv2.WARP_INVERSE_MAP)
        moved, still = _moved(moving["grey"], warp), fixed["grey"].astype(np.float32)
        pixels = int(max(moving["size"].prod(), fixed["size"].prod()))
        result[i, 0] = agreement(moved, still, cv2.erode(shared, _AROUND, iterations=4), pixels)
        if result[i, 0] >= SAME_SCENE and _shift(warp) > 2 and _two_tones(fixed["grey"]):
            result[i, 0] = 0  # two drawings of one plain shape differ in nothing but their place
        if result[i, 0] >= SAME_SCENE:
            planes = _planes(moved, _moved(moving["chroma"], half_warp)), _planes(still, fixed["chroma"])
            result[i, 1] = _difference(*planes, shared[::2, ::2].ravel().astype(np.float32))
    return result.round(3)


def _shift(warp: np.ndarray) -> float:
    """How many pixels the middle moves."""
    return float(np.hypot(*(warp @ (SIDE / 2, SIDE / 2, 1) - SIDE / 2)))


def _two_tones(grey: np.ndarray) -> bool:
    """Whether nearly every edge runs from the picture's darkest tone to its brightest."""
    steps = [cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _AROUND, iterations=n) for n in (1, 3)]
    return bool(np.quantile(steps[1][steps[0] >= np.ptp(grey) / 10], 0.1) >= 0.8 * np.ptp(grey))


def _moved(picture: np.ndarray, warp: np.ndarray) -> np.ndarray:
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture.astype(np.float32), warp, picture.shape[:2], None, flags, cv2.BORDER_REPLICATE)


def _planes(grey: np.ndarray, chroma: np.ndarray) -> np.ndarray:
    """Brightness and the two colour differences, as shares of white, with a row for each."""
    colours = cv2.split(cv2.GaussianBlur(chroma.astype(np.float32), (3, 3), 0) - 128)
    return np.reshape([cv2.pyrDown(grey), *colours], (3, -1)) / 255


def _difference(a: np.ndarray, b: np.ndarray, shared: np.ndarray) -> float:
    """The greatest error in predicting either picture from the other, over the error that a copy would have there.

    That is a grey level, twice the pair's usual error, and a little of the change in exposure; with more on edges
    that both have, and where that change may have burnt one out.
    """
    tops = [cv2.dilate((_TO_RGB @ p).max(axis=0).reshape(HALF, HALF), _AROUND).ravel() for p in (a, b)]
    glare = ((np.maximum(*tops) > BURNT) & (np.minimum(*tops) > BRIGHT)).astype(np.float32)
    weight = shared * (1 - glare / 2)
    steps = [cv2.morphologyEx(p.reshape(-1, HALF), cv2.MORPH_GRADIENT, _AROUND).reshape(3, -1) for p in (a, b)]
    edges = np.square(steps).sum(axis=1)
    contrasts = edges @ weight + 1e-3
    common = (edges / contrasts[:, None]).min(axis=0)
    errors = np.array([_errors(b, a, weight), _errors(a, b, weight)]) * shared
    rank = len(shared) - 1 - int(shared.sum()) // 5
    usual = np.partition(errors, rank)[:, rank, None]
    exposure = np.abs(a[0] - b[0]) @ shared / shared.sum()
    allowed = 255**-2 + 2**2 * usual + (0.05 * exposure) ** 2
    allowed = allowed + 0.1**2 * contrasts[:, None] * common + min(0.1, exposure) ** 2 * glare
    return float((errors / allowed).max()) ** 0.5


def _errors(source: np.ndarray, target: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Each pixel's squared error, after the best change of tone curve, colour, lighting and sharpness."""
    tone, sharpness = source[0] - 0.5, cv2.Laplacian(source[0].reshape(HALF, HALF), -1).ravel()
    terms = np.vstack([np.ones_like(tone), source, tone * source, tone * tone**2, source[0] * _LIGHTING, sharpness])
    weighted = terms * weight
    fit = np.linalg.solve(weighted @ terms.T + 1e-4 * np.eye(len(terms), dtype=np.float32), weighted @ target.T)
    return np.square(target - fit.T @ terms).sum(axis=0)
