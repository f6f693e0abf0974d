"""Tells transparency from a measured band, and puts a picture on a backdrop against which it shows."""

import numpy as np

from salbow.pictures.ranges import eight_bit, own_range

OPAQUE = (1, 255, 1023, 4095, 16383, 65535)
FAINT = 31  # levels from the backdrop, within which a stroke hardly shows


def is_alpha(plane: np.ndarray, declared: bool = False) -> bool:
    """Writers call any fourth band alpha, so a deep one must also reach a value that could mean opaque."""
    if plane.dtype.itemsize == 1:
        return True
    top = plane.max()
    if declared and (top in (0, 1, 65535) or top == plane.min()):
        return True
    return bool(top in OPAQUE and np.mean((plane == top) | (plane == 0)) >= 0.5)


def split_alpha(pixels: np.ndarray, declared: bool = False) -> tuple[np.ndarray, np.ndarray | None]:
    """Return (H, W, C) without its second or fourth channel, and that, if it is transparency."""
    if pixels.shape[2] in (2, 4) and is_alpha(pixels[..., -1], declared):
        return pixels[..., :-1], pixels[..., -1]
    return pixels, None


def composite(pixels: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    alpha = eight_bit(alpha[..., None])
    if alpha.min() == 255 or not alpha.any():  # some writers leave the channel empty
        return pixels
    backdrop = _backdrop(eight_bit(pixels), alpha[..., 0])
    if pixels.dtype == np.uint8:
        opacity = alpha.astype(np.uint16)
        return ((pixels * opacity + backdrop * (255 - opacity) + 127) // 255).astype(np.uint8)
    low, high = own_range(pixels)
    level, opacity = low + (high - low - (high - low >= 256)) * backdrop / 255, alpha / np.float32(255)
    return (pixels * opacity + level * (1 - opacity)).astype(pixels.dtype)


def _backdrop(shown: np.ndarray, alpha: np.ndarray) -> int:
    """White, unless much of the picture and of its outline would vanish there. Then black, or else grey."""
    import cv2

    def hidden(level: int) -> np.ndarray:
        return np.all([(plane >= level - FAINT) & (plane <= level + FAINT) for plane in np.moveaxis(shown, 2, 0)], 0)

    pale, outline = hidden(255), alpha > cv2.erode(alpha, np.ones((3, 3), np.uint8))
    if alpha[pale].sum() < 0.1 * alpha.sum() or not outline.any() or pale[outline].mean() < 0.2:
        return 255
    return min(0, 128, key=lambda level: hidden(level)[outline].sum())
