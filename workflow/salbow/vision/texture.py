"""How well the fine texture of two aligned grey pictures agrees.

Outlines and stripes count for nothing, since different leaves on one background have the same outline.
"""

import cv2
import numpy as np

SAME_SCENE = 0.5  # the agreement of pictures that have much in common
MIN_TEXTURE = 0.01  # share of the picture that has texture to compare
MIN_ALONG = 0.08  # correlation of the detail along the edges, which two pieces of one striped cloth do not share
MIN_SHARE_ALONG = 0.1  # share of the picture where that detail agrees, if there is no other texture
AMPLE = 150  # pixels of texture; fewer agree by chance, and so must agree better


def agreement(picture: np.ndarray, other: np.ndarray, shared: np.ndarray, pixels: int) -> float:
    """Correlate the textures where `shared` is one. `pixels` counts the picture's own, which are few if it is tiny."""
    a, b = _Texture(picture), _Texture(other)
    share = float(np.vdot(np.minimum(a.weight, b.weight), shared)) / picture.size
    correlation = _correlation(a.detail, b.detail, np.maximum(a.weight, b.weight) * shared)
    if correlation >= SAME_SCENE:
        along, share_along = _along_edges(a, b, shared)
        if along < MIN_ALONG or (share < MIN_TEXTURE and share_along < MIN_SHARE_ALONG):
            return 0
    return float(np.sign(correlation)) * min(abs(correlation), 1) ** max(1, AMPLE / (share * pixels + 1))


class _Texture:
    """The fine detail at unit contrast, its structure tensor, and a weight that is zero on flat areas and edges."""

    def __init__(self, picture: np.ndarray) -> None:
        smooth = cv2.GaussianBlur(picture, (3, 3), 0)
        detail = smooth - cv2.GaussianBlur(smooth, (5, 5), 0)
        self.dx, self.dy = dx, dy = [cv2.Sobel(detail, -1, x, 1 - x, ksize=1, scale=0.5) for x in (1, 0)]
        self.xx, self.yy, self.xy = map(_pooled, (dx * dx, dy * dy, dx * dy))
        energy = self.xx + self.yy + 0.1
        self.detail = detail / np.sqrt(energy)
        self.weight = (4 * (self.xx * self.yy - self.xy**2) / energy**2) ** 2


def _along_edges(a: _Texture, b: _Texture, shared: np.ndarray) -> tuple[float, float]:
    """The correlation of the slopes in each place's weakest direction, and the share of the picture that agrees."""
    angle = np.arctan2(2 * (a.xy + b.xy), a.xx + b.xx - a.yy - b.yy) / 2
    cos, sin = np.cos(angle), np.sin(angle)
    first, second = a.dy * cos - a.dx * sin, b.dy * cos - b.dx * sin
    weight = shared / (_pooled(first**2 + second**2) + 0.02)
    return _correlation(first, second, weight), 2 * float(np.vdot(weight * first, second)) / first.size


def _pooled(values: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(values, (7, 7), 2)


def _correlation(a: np.ndarray, b: np.ndarray, weight: np.ndarray) -> float:
    return float(np.vdot(weight * a, b) / (np.sqrt(np.vdot(weight * a, a) * np.vdot(weight * b, b)) + 1e-9))
