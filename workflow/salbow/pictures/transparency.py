"""Tells transparency from a measured band, and puts a picture on a backdrop against which it shows."""

import numpy as np

from salbow.pictures.ranges import eight_bit, own_range

OPAQUE = (1, 255, 1023, 4095, 16383, 65535)
PALE = 224  # a level that hardly shows on white


def is_alpha(plane: np.ndarray, declared: bool = False) -> bool:
    """Writers call any fourth band alpha, so a deep one must also reach a value that could mean opaque."""
    if plane.dtype.itemsize == 1:
        return True
    top = plane.max()
    if declared and (top in (0, 1, 65535) or top == plane.min()):
        return True
    return bool(top in OPAQUE and np.mean((plane == top) | (plane == 0)) >= 0.5)


def split_alpha(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """For (H, W, C) with nothing to say what its channels mean."""
    if pixels.shape[2] in (2, 4) and is_alpha(pixels[..., -1]):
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
    level, opacity = low + (high - low) * backdrop / 256, alpha / np.float32(255)
    return (pixels * opacity + level * (1 - opacity)).astype(pixels.dtype)


def _backdrop(shown: np.ndarray, alpha: np.ndarray) -> int:
    """White, unless much of the picture and of its outline would vanish there: then black, or grey if some is dark."""
    import cv2

    pale = cv2.inRange(shown, (PALE,) * 4, (255,) * 4) > 0 if shown.shape[2] <= 4 else shown.min(2) >= PALE
    outline = alpha > cv2.erode(alpha, np.ones((3, 3), np.uint8))
    share = alpha[pale].sum() / alpha.sum()
    if share < 0.1 or not outline.any() or pale[outline].mean() < 0.2:
        return 255
    return 0 if share > 0.98 else 128
