"""Bringing a picture to the size that a recipe works at."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING

import cv2
import numpy as np

from salbow.pictures import read_image

if TYPE_CHECKING:
    from salbow.recipe import Framing

Source = str | PathLike[str] | np.ndarray


def framed(source: Source, settings: Framing) -> np.ndarray:
    """RGB whose longer side is from `min_size` to `size`. A strip is widened, so that patches fit into it."""
    picture = read_image(source, settings.size)
    least = min(settings.min_size, settings.size)
    zoom = max(1, least / max(picture.shape[:2]))
    width, height = (max(round(side * zoom), min(least, 32)) for side in picture.shape[1::-1])
    if (height, width) == picture.shape[:2]:
        return picture
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_CUBIC)
