"""Stock pictures, and what is learned from them in place of anyone's own.

They are crops of the CC0 and public-domain photographs that scikit-image ships. Those are few, so each crop is also
turned, exposed and tinted at random.
"""

import cv2
import numpy as np
import skimage.data

from salbow.features.patches import extract, summary_of
from salbow.features.vocabulary import Arrays
from salbow.learning import pooling
from salbow.pictures import read_image
from salbow.recipe import Encoding, Sampling

_COLOUR = ("astronaut", "chelsea", "coffee", "hubble_deep_field", "immunohistochemistry", "retina", "rocket")
_GREY = ("brick", "camera", "cell", "coins", "grass", "gravel", "text")
_FOR_ORIGIN = 42


def crops(count: int) -> list[np.ndarray]:
    random, made = np.random.default_rng(0), []
    photos = [read_image(getattr(skimage.data, name)()) for name in (*_COLOUR, *_COLOUR, *_GREY)]
    for n in range(count):
        photo = photos[n % len(photos)]
        side = int(min(photo.shape[:2]) * random.uniform(0.4, 1))
        top, left = (random.integers(0, length - side + 1) for length in photo.shape[:2])
        crop = np.rot90(photo[top : top + side, left : left + side], int(random.integers(4)))
        crop = crop[:, :: random.choice([-1, 1])]
        hsv = cv2.cvtColor((crop / np.float32(255)) ** np.float32(random.uniform(0.6, 1.3)), cv2.COLOR_RGB2HSV)
        hsv[..., 0] = (hsv[..., 0] + random.uniform(0, 360) * random.integers(2)) % 360
        hsv[..., 1] = (hsv[..., 1] * random.uniform(0.3, 1.4)).clip(max=1)
        made.append(read_image(np.rint(255 * cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)).clip(0, 255).astype(np.uint8), 400))
    return made


def origin(settings: Sampling) -> Arrays:
    """Each descriptor's moments in an average picture. Inner layers share most of those, which would drown the rest."""
    found: dict[str, list[np.ndarray]] = {name: [] for name in settings.descriptors}
    for crop in crops(_FOR_ORIGIN):
        patches = extract(read_image(crop, settings.size), "dense", Encoding(**dict(settings)))
        whole = pooling.cells(["1x1"], patches["centres"], None)
        for name, moments in found.items():
            moments.append(pooling.moments(patches[name], whole, patches.get(summary_of(name)))[0])
    return {name: np.mean(moments, axis=0) for name, moments in found.items()}
