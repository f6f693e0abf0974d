"""The formats that Pillow decodes, and Pillow's own pictures."""

import io

import numpy as np
from PIL import Image

from salbow.pictures.stored import FIRST_FRAME, MAX_PIXELS, TOO_LARGE, Stored, UnreadablePicture, check_size

FORMATS = ("PNG", "BMP", "GIF", "PPM", "WEBP", "AVIF")
ORIENTATION = 274  # the EXIF tag


def opened(data: bytes, formats: tuple[str, ...] = FORMATS) -> Image.Image:
    """Read the header alone."""
    if Image.MAX_IMAGE_PIXELS:  # or Pillow warns about photographs that are within our limit
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
    try:
        image = Image.open(io.BytesIO(data), formats=formats)
    except Image.DecompressionBombError as error:
        raise UnreadablePicture(TOO_LARGE) from error
    check_size(image.height, image.width)
    return image


def orientation(image: Image.Image) -> int:
    return image.getexif().get(ORIENTATION, 1)


def from_pillow(image: Image.Image) -> Stored:
    check_size(image.height, image.width)
    image.load()  # before the orientation is asked for, since Pillow turns some formats as it loads
    if image.mode.startswith(("I", "F")):
        return Stored(np.atleast_3d(np.asarray(image)), None, orientation(image))
    mode = "L" if Image.getmodebase(image.mode) == "L" and image.mode not in ("P", "PA") else "RGB"
    mode += "A" * image.has_transparency_data
    pixels = np.atleast_3d(np.asarray(image if image.mode == mode else image.convert(mode)))
    if mode.endswith("A"):
        return Stored(pixels[..., :-1], pixels[..., -1], orientation(image))
    return Stored(pixels, None, orientation(image))


def read(data: bytes, size: int | None) -> Stored:
    image = opened(data)
    return from_pillow(image)._replace(note=FIRST_FRAME * getattr(image, "is_animated", False))


def heic(data: bytes, size: int | None) -> Stored:
    """The file's primary picture, which libheif turns upright."""
    import pi_heif

    file = pi_heif.open_heif(io.BytesIO(data))
    check_size(*file.size)
    return from_pillow(file.to_pillow())._replace(orientation=1)


def from_colour_space(mode: str, pixels: np.ndarray) -> np.ndarray:
    """Return the RGB of 8-bit pixels in one of Pillow's modes."""
    return np.asarray(Image.frombytes(mode, (pixels.shape[1], pixels.shape[0]), pixels.tobytes()).convert("RGB"))
