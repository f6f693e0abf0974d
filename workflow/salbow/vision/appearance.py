"""A picture's overall look in a few numbers. They tell strangers apart far better than a classifier's codes do."""

import cv2
import numpy as np


def appearance(picture: np.ndarray) -> np.ndarray:
    """Float32 (56,): quantiles of lightness and colour, and the strength and direction of gradients at 3 scales."""
    small = cv2.cvtColor(cv2.resize(picture, (64, 64), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2Lab)
    lab: np.ndarray = small.astype(np.float32) - np.array([0, 128, 128], np.float32)
    light, a, b = lab.reshape(-1, 3).T
    parts = [np.arcsinh(_quantiles(np.stack([light / 100, a / 3, b / 3, np.hypot(a, b) / 3]), 5, 25, 50, 75, 95))]
    for _ in range(3):
        dx, dy = (cv2.Sobel(lab, -1, *order, ksize=1).reshape(-1, 3).T.copy() for order in ((1, 0), (0, 1)))
        length = np.sqrt(dx * dx + dy * dy) + np.float32(1e-3)
        level = (dx * dx - dy * dy) / length**2  # cos 2 theta; cos 4 theta tells the axes from the diagonals
        directions = np.stack([length * level, length * (2 * level**2 - 1)]).sum(axis=2) / (length.sum(axis=1) + 1)
        parts += [np.log1p(_quantiles(length, 30, 90)), directions]
        lab = cv2.pyrDown(lab)
    return np.concatenate([part.ravel() for part in parts])


def _quantiles(rows: np.ndarray, *percents: int) -> np.ndarray:
    return np.sort(rows)[:, np.array(percents) * rows.shape[1] // 100]
