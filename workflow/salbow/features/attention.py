"""The saliency map as it is stored and used: a byte a pixel."""

import numpy as np

from salbow.vision.saliency import saliency_map

UNIT = np.float32(2 / 255)  # the saliency, in [0, 2], that one step of a byte stands for


def attention(picture: np.ndarray) -> np.ndarray:
    return np.rint(saliency_map(picture) / UNIT).astype(np.uint8)
