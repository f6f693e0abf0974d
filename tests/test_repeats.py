import io

import cv2
import numpy as np
import pytest
from PIL import Image, ImageEnhance
from skimage import data as photos

from salbow.datasets.benchmarks import read_benchmark
from salbow.pictures import read_image
from salbow.vision.repeats import near_copies, thumbnail


def resized(image, rng):
    factor = rng.uniform(0.4, 0.9)
    return image.resize((round(image.width * factor), round(image.height * factor)))


def recompressed(image, rng):
    image.save(file := io.BytesIO(), "JPEG", quality=int(rng.integers(25, 70)))
    return Image.open(file)


def shifted(image, rng):
    right, down = rng.uniform(-0.1, 0.1, 2) * image.size
    warp = np.array([[1, 0, right], [0, 1, down]])
    return Image.fromarray(cv2.warpAffine(np.asarray(image), warp, image.size, borderMode=cv2.BORDER_REFLECT))


def cropped(image, rng):
    left, top, right, bottom = rng.uniform(0, 0.1, 4) * (image.size * 2)
    return image.crop((left, top, image.width - right, image.height - bottom))


def exposed(image, rng):
    gamma = rng.uniform(0.7, 1.4)
    return ImageEnhance.Brightness(image.point(lambda v: 255 * (v / 255) ** gamma)).enhance(rng.uniform(0.6, 1.4))


def turned(image, rng):
    return cropped(image.rotate(rng.uniform(-3, 3), Image.Resampling.BICUBIC), rng)


def all_four(image, rng):
    return recompressed(resized(exposed(shifted(image, rng), rng), rng), rng)


CHANGES = [resized, recompressed, shifted, cropped, exposed, turned, all_four]


def grain(rng, scale, side=192):
    return cv2.resize(rng.normal(size=(side // scale,) * 2), (side, side), interpolation=cv2.INTER_CUBIC)


def leaf(rng):
    """Nearly one outline and midrib on plain grey, with a texture of its own."""
    y, x = np.indices((192, 192)) - rng.uniform(90, 102, (2, 1, 1))
    inside = np.hypot(x / rng.uniform(40, 50), y / rng.uniform(65, 75)) < 1
    blade = 80 + 40 * (np.abs(x) < 1.5) + 6 * grain(rng, 4) + 6 * grain(rng, 16)
    return np.where(inside, blade, 170) + rng.normal(0, 2, x.shape)


def tile(rng):
    """One pattern of joints and one light, over a faint grain of its own."""
    y, x = np.indices((192, 192))
    return 150 + 0.2 * x - 80 * ((x % 64 < 4) | (y % 64 < 4)) + 5 * grain(rng, 4)


def disc(rng):
    y, x = np.indices((192, 192)) - rng.uniform(90, 102, (2, 1, 1))
    return 200 - 120 * (np.hypot(x, y) < rng.uniform(40, 50)) + rng.normal(0, 1, x.shape)


def blank(rng):
    return np.full((192, 192), rng.uniform(0, 255))


def specimens(make, count):
    rng = np.random.default_rng(0)
    return [Image.fromarray(make(rng).clip(0, 255).astype(np.uint8)) for _ in range(count)]


def thumbnails(images):
    return np.array([thumbnail(read_image(np.asarray(image))) for image in images])


def search(stack, **options):
    return near_copies(stack, [str(row) for row in range(len(stack))], {}, **options)


@pytest.fixture(scope="module")
def originals():
    names = ["astronaut", "camera", "chelsea", "coffee", "coins", "grass", "gravel", "immunohistochemistry"]
    return [Image.fromarray(read_image(getattr(photos, name)(), 300)) for name in names]


@pytest.mark.parametrize("change", CHANGES)
def test_copies_join_their_originals(originals, change):
    rng = np.random.default_rng(0)
    copies = [change(image, rng) for image in originals]
    assert search(thumbnails(originals + copies)).tolist() == list(range(8)) * 2


def test_a_burst_of_copies_does_not_hide_another(originals):
    rng = np.random.default_rng(0)
    shots = [originals[0], shifted(originals[0], rng)]
    assert not search(thumbnails(recompressed(shot, rng) for shot in shots * 10)).any()


@pytest.mark.parametrize("make", [leaf, tile, disc, blank])
def test_look_alikes_stay_apart(make):
    assert search(thumbnails(specimens(make, 60))).tolist() == list(range(60))


def test_copies_are_found_among_look_alikes():
    rng, leaves = np.random.default_rng(0), specimens(leaf, 60)
    stack = thumbnails(leaves + [shifted(image, rng) for image in leaves])
    first = search(stack)
    assert np.mean(first[60:] == first[:60]) >= 0.8 and first[:60].tolist() == list(range(60))
    np.testing.assert_array_equal(search(stack, cores=2), first)


def test_real_scenes(data):
    pictures = read_benchmark("scene15", data).pictures[::9]
    rng, images = np.random.default_rng(0), [Image.fromarray(read_image(p.path)) for p in pictures]
    first = search(thumbnails(images + [all_four(image, rng) for image in images[::5]]))
    assert np.mean(first[len(images) :] == first[: len(images) : 5]) >= 0.92
    assert len(set(first[: len(images)])) >= len(images) - 3
