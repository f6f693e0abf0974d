"""The contrast parameter lambda, chosen to keep salient edges and drop the others (equations 9 to 11)."""

import cv2
import numpy as np

from salbow.errors import SalbowError

_CANNY = (50, 150)
_SMALLEST_LAMBDA = 1.0


def estimate_lambda(image: np.ndarray, saliency: np.ndarray) -> float:
    """Equation 11: the lambda, in grey levels a pixel, that maximises G_s - G_n of equations 9 and 10.

    `image` is uint8 (H, W, 3) or (H, W), and `saliency` (H, W) in [0, 2]. The paper names neither an edge
    detector nor a threshold for "salient": we take Canny's edges, and Otsu's threshold of the saliency.
    Every strength s = I_s |grad u| that occurs on an edge is a candidate, and the smallest of equals wins.

    A region without edges has G = 0, so lambda keeps every edge when all are salient, and none when none is.
    It is never under one grey level, which is also the answer for a picture without edges.
    """
    edges, strengths = _edges(image, saliency)
    levels = cv2.convertScaleAbs(saliency, alpha=127.5)
    salient = levels[edges] > cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[0]
    candidates = np.sort(np.append(strengths, 0))
    gain = _preserved(strengths[salient], candidates) - _preserved(strengths[~salient], candidates)
    return max(float(candidates[gain.argmax()]), _SMALLEST_LAMBDA)


def edge_maps(image: np.ndarray, saliency: np.ndarray, lam: float) -> tuple[np.ndarray, ...]:
    """Figure 6, as three float32 (H, W) maps in [0, 1].

    They are the edges, the edges weighted by I_s / 2, and the edges whose I_s |grad u| exceeds `lam`.
    """
    edges, strengths = _edges(image, saliency)
    maps = np.zeros((3, *edges.shape), np.float32)
    maps[:, edges] = np.ones_like(strengths), saliency[edges] / 2, strengths > lam
    return tuple(maps)


def _edges(image: np.ndarray, saliency: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mask of edge pixels, and s on them, from the plane whose central differences are largest."""
    if image.dtype != np.uint8 or saliency.shape != image.shape[:2]:
        raise SalbowError(
            f"Lambda needs a uint8 picture and a saliency map of its size, not {image.dtype} {image.shape} "
            f"and {saliency.shape}."
        )
    edges = cv2.Canny(image, *_CANNY, L2gradient=True) > 0
    at = np.flatnonzero(edges)
    squares = np.zeros((len(at), image.size // edges.size), np.float32)
    for order in ((1, 0), (0, 1)):
        differences = cv2.Sobel(image, cv2.CV_16S, *order, ksize=1, borderType=cv2.BORDER_REPLICATE)
        squares += np.square(differences.reshape(edges.size, -1).take(at, axis=0), dtype=np.float32)
    return edges, saliency.take(at) * np.sqrt(np.ascontiguousarray(squares.T).max(axis=0)) / 2


def _preserved(strengths: np.ndarray, lambdas: np.ndarray) -> np.ndarray:
    """Equations 9 and 10: the sum of the strengths above each lambda, over the number of them all."""
    ordered = np.sort(strengths)
    above = np.append(np.cumsum(ordered[::-1], dtype=np.float64)[::-1], 0)
    return above[np.searchsorted(ordered, lambdas, side="right")] / max(len(ordered), 1)
