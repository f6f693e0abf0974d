"""Ways to copy a picture, and made-up pictures that look alike but are not copies."""

import io

import cv2
import numpy as np
from PIL import Image, ImageEnhance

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


def tilted(image, rng):
    return cropped(image.rotate(rng.uniform(-3, 3), Image.Resampling.BICUBIC), rng)


def all_four(image, rng):
    return recompressed(resized(exposed(shifted(image, rng), rng), rng), rng)


def recoloured(image, rng):
    image = ImageEnhance.Color(image).enhance(rng.uniform(0, 1.4))
    return Image.merge("RGB", [ImageEnhance.Brightness(band).enhance(rng.uniform(0.8, 1.2)) for band in image.split()])


def turned(image, rng):
    return image.transpose(Image.Transpose(rng.integers(7)))


def turned_and_cropped(image, rng):
    return recompressed(cropped(turned(image, rng), rng), rng)


def noisy(image, rng):
    noise = 3 * rng.standard_normal((image.height, image.width, 3), np.float32)
    return Image.fromarray((image + noise).clip(0, 255).astype(np.uint8))


CHANGES = [resized, recompressed, shifted, cropped, exposed, tilted, all_four, recoloured, turned, turned_and_cropped]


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


def stripes(rng):
    y, x = np.indices((192, 192))
    angle = rng.choice([0, 0.6, np.pi / 2])
    wave = np.sin(0.25 * (x * np.cos(angle) + y * np.sin(angle)) + rng.uniform(0, 6))
    return 128 + 60 * wave + rng.normal(0, rng.uniform(0, 25), x.shape)


def blank(rng):
    return np.full((192, 192), rng.uniform(0, 255))


def specimens(make, count):
    rng = np.random.default_rng(0)
    return [Image.fromarray(make(rng).clip(0, 255).astype(np.uint8)).convert("RGB") for _ in range(count)]


def visited(background, source, size, opacity, rng):
    """The background, with a ragged piece of `source` somewhere on it. Its box is `size` of the longer side."""
    side = round(size * max(background.size))
    left, top = rng.uniform(0, 0.6, 2) * source.size
    piece = source.resize((side, side), box=(left, top, left + 0.4 * source.width, top + 0.4 * source.height))
    outline = np.hypot(*np.indices((side, side)) / side - 0.5) + 0.06 * grain(rng, side // 4, side) < 0.45
    place = rng.uniform(0.04, 0.96, 2) * np.subtract(background.size, side)
    image = background.copy()
    image.paste(piece, tuple(place.astype(int)), Image.fromarray(np.uint8(outline * 255 * opacity)))
    return image


def thumbnails(images):
    return np.array([thumbnail(np.asarray(image)) for image in images])


def search(images):
    stack = thumbnails(images)
    return near_copies(stack, [str(row) for row in range(len(stack))], {})
