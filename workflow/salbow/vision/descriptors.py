"""What is measured in a patch: SIFT on one or three planes (van de Sande et al. 2010), or local colour."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np

from salbow.vision import sift
from salbow.vision.samplers import Level, grey

# Each plane's weights on R, G and B. r and g are measured from 1/3, so that grey pixels give exactly zero.
_MIX = {
    "R": (1, 0, 0),
    "G": (0, 1, 0),
    "B": (0, 0, 1),
    "O1": (0.75, -0.75, 0),
    "O2": (0.375, 0.375, -0.75),
    "O3": (0.375, 0.375, 0.375),
    "r": (0.75, -0.375, -0.375),
    "g": (-0.375, 0.75, -0.375),
}
_RATIOS = {"O1/O3": "O1", "O2/O3": "O2", "r": "r", "g": "g"}
_DARK = 16  # added to the intensity that a ratio divides by, since black has no colour
_NOISE = 0.25  # grey levels a pixel: a weaker gradient in a colour plane is rounding


def _planes(names: Sequence[str], level: Level, fade: float = 0) -> np.ndarray:
    """SIFT on each named plane, as bytes, normalised plane by plane. A plane that is shared is described once."""
    made = {} if level.shared is None else level.shared
    made.update({name: _sift(level, name, fade) for name in names if name not in made})
    return made[names[0]] if len(names) == 1 else np.hstack([made[name] for name in names])


grey_sift = partial(_planes, ["grey"])
root_sift = partial(_planes, ["rooted"])
opponent_sift = partial(_planes, ["O1", "O2", "O3"])
c_sift = partial(_planes, ["O1/O3", "O2/O3", "O3"])
rg_sift = partial(_planes, ["r", "g", "O3"])
rgb_sift = partial(_planes, ["R", "G", "B"])


def local_colour(level: Level) -> np.ndarray:
    """The mean and the standard deviation of Lab in each of a patch's 4x4 bins: float32 (n, 96)."""
    lab = cv2.cvtColor(level.picture, cv2.COLOR_RGB2Lab)
    box, stride = (level.bin_size, level.bin_size), level.stride
    mean = cv2.boxFilter(lab, cv2.CV_32F, box)[::stride, ::stride]
    variance = cv2.sqrBoxFilter(lab, cv2.CV_32F, box)[::stride, ::stride] - mean * mean
    cells = np.concatenate([mean, np.sqrt(np.maximum(variance, 0))], axis=2)
    width, steps = cells.shape[1], np.arange(4) * (level.bin_size // stride)
    x, y = (level.corners // stride).T
    bins = (y * width + x)[:, None] + (steps[:, None] * width + steps).ravel()
    return cells.reshape(-1, 6).take(bins, axis=0).reshape(-1, 96)


def _sift(level: Level, plane: str, fade: float) -> np.ndarray:
    if plane in ("grey", "rooted"):
        return sift.describe(grey(level.picture), level, rooted=plane == "rooted", fade=fade)
    colours = level.picture.astype(np.float32)
    values = cv2.transform(colours, np.array([_MIX[_RATIOS.get(plane, plane)]], np.float32))
    if plane in _RATIOS:
        values = cv2.divide(values, cv2.transform(colours, np.array([[*_MIX["O3"], _DARK]], np.float32)), scale=128)
    return sift.describe(values, level, fade=max(fade, _NOISE))
