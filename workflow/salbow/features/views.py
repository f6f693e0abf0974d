"""A picture as each step sees it. A view is made when it is first asked for, and once.

Saliency and the diffused scales are rounded to bytes, as the stages store them, so training and prediction agree.
"""

import functools
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from salbow.pictures import Source, decode, read_image, rgb
from salbow.recipe import Block, Diffusion, Frame

Pixels = Callable[[int], np.ndarray]  # a picture, as it is decoded at a size


class Views:
    def __init__(self, pixels: np.ndarray, frame: Frame, **known: Any) -> None:
        """`pixels` are decoded at the frame's size. `known` holds views that were made before, by name."""
        self.pixels, self.frame, self._scales = pixels, frame, dict[Diffusion, dict[str, np.ndarray]]()
        vars(self).update(known)

    @functools.cached_property
    def picture(self) -> np.ndarray:
        """RGB whose longer side is from `min_size` to `size`. A strip is widened, so that patches fit into it."""
        picture = rgb(self.pixels, self.frame.levels, self.frame.triple)
        least = min(self.frame.min_size, self.frame.size)
        zoom = max(1, least / max(picture.shape[:2]))
        width, height = (max(round(side * zoom), min(least, 32)) for side in picture.shape[1::-1])
        if (height, width) == picture.shape[:2]:
            return picture
        return cv2.resize(picture, (width, height), interpolation=cv2.INTER_CUBIC)

    @functools.cached_property
    def attention(self) -> np.ndarray:
        """The saliency as a grey picture."""
        from salbow.vision.saliency import saliency_map

        return np.rint(saliency_map(self.picture) / np.float32(2 / 255)).astype(np.uint8)

    @property
    def saliency(self) -> np.ndarray:
        """I_s, in [0, 2]."""
        return self.attention * np.float32(2 / 255)

    @functools.cached_property
    def lam(self) -> float:
        from salbow.vision.edges import estimate_lambda

        return estimate_lambda(self.picture, self.saliency)

    def scales(self, settings: Diffusion) -> dict[str, np.ndarray]:
        """The pictures "Tm" and "TM", and their two "steps". Plain Perona-Malik takes the same lambda."""
        from salbow.vision.diffusion import converge

        if settings not in self._scales:
            rule = dict(settings)
            saliency = self.saliency if rule.pop("diffusion") == "saliency" else None
            pictures, steps = converge(self.picture, saliency, self.lam, **rule)
            middle, last = (np.rint(p).astype(np.uint8) for p in pictures)
            self._scales[settings] = {"Tm": middle, "TM": last, "steps": np.array(steps)}
        return self._scales[settings]

    def at(self, block: Block) -> np.ndarray:
        """The picture at the block's scale."""
        return self.picture if block.scale == "T0" else self.scales(block.part(Diffusion))[block.scale]


def decoder(source: Source, *, flat: bool = False) -> Pixels:
    """Decodes once for each size. A `flat` picture is 8-bit RGB, whose depth was judged before it was reduced."""
    return functools.cache(lambda size: read_image(source, size) if flat else decode(source, size).pixels)


def viewer(picture: Source | Pixels) -> Callable[[Frame], Views]:
    """The views of a picture in any block's frame."""
    pixels = picture if callable(picture) else decoder(picture)
    views = functools.cache(lambda frame: Views(pixels(frame.size), frame))
    return lambda block: views(block.part(Frame))
