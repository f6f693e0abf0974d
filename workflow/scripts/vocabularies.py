"""Makes the stock vocabularies of some recipes: python workflow/scripts/vocabularies.py RECIPE...

They are learned from crops of the CC0 and public-domain photographs that scikit-image ships. Those are few, so each
crop is also turned, exposed and tinted at random.
"""

import sys

import cv2
import numpy as np
import skimage.data

from salbow import hdf5
from salbow.features.patches import sample
from salbow.features.views import viewer
from salbow.features.vocabulary import learn
from salbow.pictures import read_image
from salbow.recipe import STOCK, load_recipe

COLOUR = ("astronaut", "chelsea", "coffee", "hubble_deep_field", "immunohistochemistry", "retina", "rocket")
GREY = ("brick", "camera", "cell", "coins", "grass", "gravel", "text")
CROPS = 1000


def crops() -> list[np.ndarray]:
    random, made = np.random.default_rng(0), []
    photos = [read_image(getattr(skimage.data, name)()) for name in (*COLOUR, *COLOUR, *GREY)]
    for n in range(CROPS):
        photo = photos[n % len(photos)]
        side = int(min(photo.shape[:2]) * random.uniform(0.4, 1))
        top, left = (random.integers(0, length - side + 1) for length in photo.shape[:2])
        crop = np.rot90(photo[top : top + side, left : left + side], random.integers(4))[:, :: random.choice([-1, 1])]
        hsv = cv2.cvtColor((crop / np.float32(255)) ** np.float32(random.uniform(0.6, 1.3)), cv2.COLOR_RGB2HSV)
        hsv[..., 0] = (hsv[..., 0] + random.uniform(0, 360) * random.integers(2)) % 360
        hsv[..., 1] = (hsv[..., 1] * random.uniform(0.3, 1.4)).clip(max=1)
        made.append(read_image(np.rint(255 * cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)).clip(0, 255).astype(np.uint8), 400))
    return made


if __name__ == "__main__":
    pictures = crops()
    for block in (b for name in sys.argv[1:] for b in load_recipe(name).blocks() if b.encoding == "fisher"):
        samples = [sample(viewer(p)(block).picture, block, block.sample // CROPS, n) for n, p in enumerate(pictures)]
        for name in block.descriptors:
            x, centres = (np.concatenate([patches[key] for patches in samples]) for key in (name, "centres"))
            hdf5.write(path := STOCK / block.stock_name(name), learn(x, centres, block), {})
            print(path)
