"""What the search for near-copies finds, and how long it takes on one core: python -m benchmarks.repeats DATA"""

import hashlib
import sys
import time
from pathlib import Path

from benchmarks.measure import best_blas_kernel, header, row

best_blas_kernel()

import cv2
import numpy as np
from PIL import Image
from tests import copies

from salbow.pictures import read_image
from salbow.vision.repeats import near_copies

OBJECTS = [(0.2, 1), (0.1, 1), (0.05, 1), (0.1, 0.3)]  # share of the longer side, and opacity


def photographs(paths):
    """Without byte copies, and in the order of their digests."""
    files = {hashlib.sha256(path.read_bytes()).digest(): path for path in paths}
    return [Image.fromarray(read_image(path, 256)) for _, path in sorted(files.items())]


def recall(sets, rng):
    found = []
    for images in sets.values():
        count = min(100, len(images) // len(copies.CHANGES)) * len(copies.CHANGES)
        changes = np.repeat(copies.CHANGES, count // len(copies.CHANGES))
        first = copies.search(images + [change(image, rng) for change, image in zip(changes, images, strict=False)])
        found.append((first[len(images) :] == first[:count]).reshape(len(copies.CHANGES), -1).mean(axis=1))
    header("copies found, %", *sets)
    for change, shares in zip(copies.CHANGES, np.transpose(found), strict=True):
        row(change.__name__.replace("_", " "), *(f"{100 * share:.0f}" for share in shares))


def fixed_cameras(backgrounds, sources, rng):
    header("object's size, %", "opacity, %", "objects kept apart, %", "exposed, %", "turned and cropped, %")
    for size, opacity in OBJECTS:
        shots = [copies.visited(backgrounds[n % 2], sources[n], size, opacity, rng) for n in range(200)]
        again = [(copies.exposed, copies.turned_and_cropped)[n // 100](shot, rng) for n, shot in enumerate(shots)]
        first, second = copies.search(copies.noisy(shot, rng) for shot in shots + again).reshape(2, -1)
        shares = size, opacity, np.mean(np.bincount(first)[first] == 1), *(first == second).reshape(2, -1).mean(axis=1)
        row(*(f"{100 * share:.0f}" for share in shares))


def times(sets):
    header("set", "pictures", "links", "largest set", "CPU seconds", "after adding 1 %")
    for name, images in sets.items():
        stack, names, judged, seconds = copies.thumbnails(images), np.arange(len(images)).astype(str), {}, []
        for rows in np.arange(len(images)) % 100 != 50, slice(None):
            start = time.process_time()
            first = near_copies(stack[rows], names[rows].tolist(), judged)
            seconds.append(f"{time.process_time() - start:.1f}")
        row(name, len(images), len(images) - len(set(first)), np.bincount(first).max(), *seconds)


def main(data):
    cv2.setNumThreads(1)
    rng = np.random.default_rng(0)
    scenes, flowers = photographs(data.glob("scene15/*/*.jpg")), photographs(data.glob("flowers17/jpg/*.jpg"))
    sets = {"Scene15": scenes, "Flowers17": flowers}
    sets |= {"leaves": copies.specimens(copies.leaf, 500), "tiles": copies.specimens(copies.tile, 500)}
    recall(sets, rng)
    fixed_cameras([scenes[0], flowers[-1]], flowers, rng)
    sets["one camera"] = [copies.noisy(copies.visited(scenes[0], flower, 0.1, 1, rng), rng) for flower in flowers[:500]]
    sets["100 flowers, 7 turns"] = [flower.transpose(turn) for flower in flowers[:100] for turn in Image.Transpose]
    quarters = [(x, y, x + 110, y + 110) for x in (0, 110) for y in (0, 110)]
    sets["Scene15 in quarters"] = [scene.crop(box) for scene in scenes for box in quarters]
    times(sets)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
