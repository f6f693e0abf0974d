"""Affine alignment of many pairs of small grey pictures at once, giving up early on those that differ.

The steps are inverse compositional (Baker and Matthews 2004). A warp is a (3, 3) matrix from a place in the fixed
picture to one in the moving picture, where both run from -1 to 1.
"""

from functools import cache

import cv2
import numpy as np

# For each side of the pictures, the correlation that each step must promise for a pair to go on.
STEPS = {32: (0.5, 0.6, 0.68, 0.7), 48: (0.6, 0.6, 0.6, 0.7, 0.7)}
SETTLED = 0.002  # a step so small that it is the last
STRIDE = 0.85  # share of a step that is taken, since differences understate a sharp edge's slope
RIM = 2  # pixels that are left out, where the blur of a picture that was cropped is not that of the whole


def aligned(pairs: np.ndarray, warps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Refine the warps of (N, 2, S, S) moving and fixed pictures. Return the rows that align, and their warps."""
    moving, fixed = _rimless(band(pairs[:, 0])), band(pairs[:, 1])
    rows, alike, warps = np.arange(len(pairs)), np.ones(len(pairs), bool), warps.copy()
    for least in STEPS[pairs.shape[2]]:
        if len(rows):
            likeness, motion = _step(warped(moving[rows], warps[rows]), fixed[rows])
            warps[rows] = warps[rows] @ np.linalg.inv(np.eye(3) + motion)
            alike[rows] = likeness >= least
            rows = rows[alike[rows] & (np.abs(motion).max(axis=(1, 2)) > SETTLED)]
    return np.flatnonzero(alike), warps[alike]


def in_pixels(warps: np.ndarray, side: int) -> np.ndarray:
    """The warps as OpenCV takes them, for pictures of that side."""
    half, middle = side / 2, (side - 1) / 2
    to_pixels = np.array([[half, 0, middle], [0, half, middle]])
    return to_pixels @ warps @ (np.array([[1, 0, -middle], [0, 1, -middle], [0, 0, half]]) / half)


def warped(pictures: np.ndarray, warps: np.ndarray) -> np.ndarray:
    """The pictures in the fixed ones' frames, and NaN where they do not reach."""
    side, result, flags = pictures.shape[1], np.empty_like(pictures), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    for picture, warp, out in zip(pictures, in_pixels(warps, side), result, strict=True):
        cv2.warpAffine(picture, warp, (side, side), out, flags, cv2.BORDER_CONSTANT, np.nan)
    return result


def _rimless(pictures: np.ndarray) -> np.ndarray:
    pictures[:, :RIM] = pictures[:, -RIM:] = pictures[:, :, :RIM] = pictures[:, :, -RIM:] = np.nan
    return pictures


@cache
def _blur(side: int, taps: int) -> np.ndarray:
    return cv2.GaussianBlur(np.eye(side, dtype=np.float32), (1, taps), 0)


def band(pictures: np.ndarray) -> np.ndarray:
    """A difference of blurs, by matrices, which unlike OpenCV take many pictures in one call."""
    pictures, fine, wide = pictures.astype(np.float32), _blur(pictures.shape[1], 3), _blur(pictures.shape[1], 9)
    return fine @ pictures @ fine.T.copy() - wide @ pictures @ wide.T.copy()


def _step(moved: np.ndarray, fixed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Explain each moved picture by the fixed one and its six affine motions. Return how well, and the motion."""
    count, side = fixed.shape[:2]
    # Pictures are flat here, since numpy is far quicker on one long run than on many short ones.
    moved, fixed = _rimless(moved).reshape(count, -1)[:, side:-side], fixed.reshape(count, -1)
    y, x = (np.indices((side, side), np.float32).reshape(2, -1)[:, side:-side] + 0.5) * (2 / side) - 1
    inside = np.isfinite(moved)
    terms = np.empty((8, *moved.shape), np.float32)
    np.multiply(fixed[:, side + 1 : 1 - side] - fixed[:, side - 1 : -1 - side], inside, terms[2])
    np.multiply(fixed[:, 2 * side :] - fixed[:, : -2 * side], inside, terms[5])
    np.multiply(terms[2:6:3], x, terms[0:6:3])
    np.multiply(terms[2:6:3], y, terms[1:6:3])
    np.multiply(fixed[:, side:-side], inside, terms[6])
    terms[7] = np.where(inside, moved, 0)
    gram = terms[:7].transpose(1, 0, 2) @ terms.transpose(1, 2, 0)
    weights = np.linalg.solve(gram[:, :, :7] + np.eye(7), gram[:, :, 7:])[..., 0]
    explained = np.vecdot(weights, gram[:, :, 7]) / (np.vecdot(terms[7], terms[7]) + 1)
    motion = np.zeros((count, 3, 3))
    motion[:, :2] = (weights[:, :6] * (STRIDE * 4 / side) / weights[:, 6:].clip(1e-3)).reshape(-1, 2, 3).clip(-0.2, 0.2)
    return np.sqrt(explained.clip(0)) * (weights[:, 6] > 0), motion
