"""Whether the map of `salbow explain` shows what an answer depends on: python -m benchmarks.faithfulness MODEL PATH...

The map's top tenth is hidden, and then random tenths of the same cells. Beside the mean colour, which the map was made
with, they are hidden by a blur.
"""

import sys
import time

import cv2
import numpy as np

from benchmarks.measure import header, row
from salbow.datasets.folder import list_pictures
from salbow.explanation import evidence, lead
from salbow.model import Model
from salbow.pictures import read_image

COVERS = {
    "mean colour": lambda picture: picture.mean(axis=(0, 1)),
    "blur": lambda picture: cv2.GaussianBlur(picture, (0, 0), max(picture.shape) / 20),
}


def falls(model, path, draws=4):
    """For each cover: how far the answer's log odds fall without the top tenth, and without a random one."""
    coder, random = model.coder, np.random.default_rng(0)
    picture = read_image(path, max(block.size for block in coder.blocks))
    found = evidence(model, coder.pixels(picture), cores=1)
    cells = found.falls[0]
    top = cells >= np.sort(cells, None)[-round(cells.size / 10)]
    masks = [top, *(random.permutation(top.ravel()).reshape(top.shape) for _ in range(draws))]
    masks = [
        cv2.resize(m.view(np.uint8), picture.shape[1::-1], interpolation=cv2.INTER_NEAREST)[..., None] for m in masks
    ]
    pictures = [np.where(mask, cover(picture), picture).astype(np.uint8) for cover in COVERS.values() for mask in masks]
    codes = [coder.encode(coder.pixels(one)) for one in (picture, *pictures)]
    whole, *rest = lead(model, model.scores(codes), found.labels[0])
    lost = whole - np.reshape(rest, (len(COVERS), -1))
    return np.c_[lost[:, 0], lost[:, 1:].mean(axis=1)]


if __name__ == "__main__":
    model, start = Model.load(sys.argv[1]), time.process_time()
    results = np.array([falls(model, path) for path in list_pictures(sys.argv[2:])])
    header("cover", "top tenth", "random tenth", "pictures where the top costs more")
    for name, pairs in zip(COVERS, results.swapaxes(0, 1), strict=True):
        row(name, *(f"{fall:.2f}" for fall in pairs.mean(axis=0)), f"{np.greater(*pairs.T).sum()} of {len(pairs)}")
    print(f"\n{(time.process_time() - start) / len(results):.1f} s of CPU a picture, with these checks")
