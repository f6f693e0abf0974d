"""Any picture, from a file or an array, as 8-bit RGB.

The decoders are imported on first use, so that listing a folder does not wait for them.
"""

import os

import numpy as np

from salbow.errors import SalbowError

FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP")  # Pillow's names
SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".gif", ".pgm", ".ppm", ".tif", ".tiff", ".webp"}
)
MAX_PIXELS = 200_000_000
ORIENTATION, BITS_PER_SAMPLE = 274, 258  # EXIF and TIFF tags
TIFF_MAGIC = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
TOO_LARGE = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"


class UnreadablePicture(SalbowError):
    """Names the file, and keeps the bare `reason` for tables that name it already."""

    @property
    def reason(self) -> str:
        return str(self.args[1])

    def __str__(self) -> str:
        return f"{self.args[0]}: {self.reason}"


def read_image(source: str | os.PathLike[str] | np.ndarray, size: int | None = None) -> np.ndarray:
    """Return the picture as uint8 RGB of shape (H, W, 3), upright, and on white where it is transparent.

    `source` is a path, or an array of shape (H, W) or (H, W, 1 to 4). With `size`, the longer side is
    reduced to at most that many pixels.
    """
    import cv2

    if isinstance(source, str | os.PathLike):
        pixels, shape = _decode(os.fspath(source), size)
    else:
        pixels = _plain(np.asarray(source))
        shape = _reduced(pixels.shape[:2], size)
    if shape != pixels.shape[:2]:
        pixels = cv2.resize(pixels, shape[::-1], interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB) if pixels.ndim == 2 else np.array(pixels, order="C")


def _reduced(shape: tuple[int, ...], size: int | None) -> tuple[int, int]:
    scale = min(1, size / max(shape)) if size else 1
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def _decode(path: str, size: int | None) -> tuple[np.ndarray, tuple[int, int]]:
    """Return the upright grey or RGB pixels, and the shape to reduce them to."""
    try:
        pixels, full_shape, orientation = _stored(path, size)
        pixels, shape = _plain(pixels), _reduced(full_shape, size)
    except MemoryError:
        raise
    except Exception as error:  # decoders raise nearly anything on damaged data
        raise UnreadablePicture(path, _reason(error)) from error
    if orientation in (5, 6, 7, 8):
        pixels, shape = pixels.swapaxes(0, 1), (shape[1], shape[0])
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return pixels, shape


def _reason(error: Exception) -> str:
    from PIL import Image, UnidentifiedImageError

    match error:
        case SalbowError():
            return str(error)
        case Image.DecompressionBombError():
            return TOO_LARGE
        case UnidentifiedImageError():
            return "not a picture in a known format"
        case OSError(strerror=str(text)):
            return text.lower()
    return "truncated or corrupt"


def _stored(path: str, size: int | None) -> tuple[np.ndarray, tuple[int, ...], int]:
    """Return the pixels as the file has them, their shape before any reduction, and the EXIF orientation."""
    from PIL import Image, UnidentifiedImageError

    if Image.MAX_IMAGE_PIXELS:  # or Pillow warns about photographs that are within our limit
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
    with open(path, "rb") as file:  # noqa: PTH123
        try:
            image = Image.open(file, formats=FORMATS)
        except UnidentifiedImageError:
            file.seek(0)
            if file.read(4) not in TIFF_MAGIC:
                raise
            return _deep_tiff(path)
        if image.width * image.height > MAX_PIXELS:
            raise SalbowError(TOO_LARGE)

        # Pillow keeps only the high byte of 16-bit colour, which leaves 12-bit data nearly black.
        if image.format == "TIFF" and np.max(image.getexif().get(BITS_PER_SAMPLE, 1)) >= 16:
            return _deep_tiff(path)
        if image.format == "PNG" and ";16" in str(image.tile[0].args):
            pixels = _opencv(path)
            return pixels, pixels.shape[:2], image.getexif().get(ORIENTATION, 1)

        shape = image.size[::-1]
        if size and max(shape) >= 4 * size:
            height, width = _reduced(shape, size)
            image.draft(None, (2 * width, 2 * height))
        image.load()
        if image.format == "TIFF":  # which Pillow turns upright as it loads
            shape = image.size[::-1]
        orientation = image.getexif().get(ORIENTATION, 1)
        if image.has_transparency_data:
            return np.asarray(image.convert("RGBA")), shape, orientation
        direct = image.mode in ("1", "L", "RGB", "I", "I;16", "F")
        return np.asarray(image if direct else image.convert("RGB")), shape, orientation


def _deep_tiff(path: str) -> tuple[np.ndarray, tuple[int, ...], int]:
    import tifffile
    from PIL import Image

    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages.first
        if page.imagewidth * page.imagelength > MAX_PIXELS:
            raise SalbowError(TOO_LARGE)
        # tifffile lacks LZW and the floating-point predictor; OpenCV has them, and applies the orientation.
        if page.compression not in tifffile.TIFF.DECOMPRESSORS or page.predictor > 2:
            pixels = _opencv(path)
            return pixels, pixels.shape[:2], 1
        pixels = np.moveaxis(page.asarray(), 0, -1) if page.axes == "SYX" else page.asarray()
        if page.photometric == tifffile.PHOTOMETRIC.MINISWHITE:
            pixels = 255 - _eight_bit(pixels)
        if page.photometric == tifffile.PHOTOMETRIC.SEPARATED:
            inks = _eight_bit(pixels[..., :4]).tobytes()
            pixels = np.asarray(Image.frombytes("CMYK", pixels.shape[1::-1], inks).convert("RGB"))
        return pixels, pixels.shape[:2], page.tags.valueof(ORIENTATION, 1)


def _opencv(path: str) -> np.ndarray:
    import cv2

    pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise OSError
    return pixels if pixels.ndim == 2 else pixels[..., [2, 1, 0, 3][: pixels.shape[2]]]


def _plain(pixels: np.ndarray) -> np.ndarray:
    """Return uint8 grey (H, W) or RGB (H, W, 3)."""
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    if pixels.ndim not in (2, 3) or channels > 4 or not pixels.size or pixels.dtype.kind not in "buif":
        raise SalbowError(
            f"a picture is numbers of shape (H, W) or (H, W, 1 to 4), not {pixels.dtype} of {pixels.shape}"
        )
    pixels = np.atleast_3d(pixels)
    colour = _eight_bit(pixels[..., : 3 if channels > 2 else 1])
    if channels in (2, 4) and (alpha := _eight_bit(pixels[..., -1:])).min() < 255:
        colour = 255 - (((255 - colour) * alpha.astype(np.uint16) + 127) // 255).astype(np.uint8)
    return colour if channels > 2 else colour[..., 0]


def _eight_bit(values: np.ndarray) -> np.ndarray:
    """Scale to 0..255, taking white from the values, since files do not say how many bits are in use."""
    if values.dtype == np.uint8:
        return values
    if values.dtype == bool:
        return np.where(values, np.uint8(255), np.uint8(0))
    fractions = values.dtype.kind == "f"
    if fractions:
        values = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
    low, high = min(float(values.min()), 0), float(values.max())
    if low < 0 or high >= 2**16 or (fractions and high < 16):
        return np.rint((values.astype(np.float32) - low) * (255 / (max(high, 1) - low))).astype(np.uint8)
    spare_bits = next(bits for bits in (0, 2, 4, 6, 8) if high < 256 << bits)
    if fractions:
        values = np.rint(values).clip(max=(256 << spare_bits) - 1).astype(np.uint16)
    elif high > 256 and not (values % 257).any():  # widened from 8 bits, however dark it is
        spare_bits = 8
    return (values >> spare_bits).astype(np.uint8)
