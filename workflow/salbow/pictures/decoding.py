"""From any source to upright pixels of the working size."""

import os
from typing import TYPE_CHECKING, NamedTuple, Union

import numpy as np

from salbow.pictures import formats
from salbow.pictures.levels import rgb
from salbow.pictures.ranges import measured
from salbow.pictures.stored import CORRUPT, Stored, UnreadablePicture, check_size, reduced_shape
from salbow.pictures.transparency import composite, split_alpha

if TYPE_CHECKING:
    from PIL.Image import Image

Source = Union[str, os.PathLike[str], bytes, np.ndarray, "Image"]


class Decoded(NamedTuple):
    pixels: np.ndarray  # (H, W, C): uint8, uint16, int16, or float32 with NaN or infinity for no-data
    note: str  # empty, or one fixed sentence for the summary


def decode(source: Source, size: int | None = None) -> Decoded:
    """Return the picture upright, with the values and channels that it has, and its longer side at most `size`."""
    pixels, shape, note = _upright(source, size)
    return Decoded(np.ascontiguousarray(_resized(pixels, shape)), note)


def read_image(source: Source, size: int | None = None) -> np.ndarray:
    """Return the picture as uint8 RGB of shape (H, W, 3), upright, with its longer side at most `size`.

    `source` is a path, a file's bytes, a Pillow picture, or an array of shape (H, W) or (H, W, C).
    A deep picture is scaled by its own range, and of many channels the first are shown.
    """
    pixels, shape, _ = _upright(source, size)
    if pixels.dtype == np.uint8:
        return rgb(_resized(pixels, shape))
    return _resized(rgb(pixels), shape)  # judged before its brightest values are averaged away


def _upright(source: Source, size: int | None) -> tuple[np.ndarray, tuple[int, int], str]:
    """Return the pixels, the shape to reduce them to, and the note."""
    pixels, alpha, orientation, note, full_shape = _stored(source, size)
    pixels = measured(pixels) if alpha is None else composite(measured(pixels), measured(alpha))
    shape = reduced_shape(full_shape or pixels.shape, size)
    if orientation in (5, 6, 7, 8):
        pixels, shape = pixels.swapaxes(0, 1), (shape[1], shape[0])
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return pixels, shape, note


def _stored(source: Source, size: int | None) -> Stored:
    name = [os.fspath(source)] if isinstance(source, str | os.PathLike) else []
    try:
        if name:
            stored = formats.read(formats.contents(name[0]), size, os.path.splitext(name[0])[1])  # noqa: PTH122
        elif isinstance(source, bytes):
            stored = formats.read(source, size)
        elif hasattr(source, "getexif"):
            from salbow.pictures.everyday import from_pillow

            stored = from_pillow(source)  # type: ignore[arg-type]
        else:
            stored = _from_array(np.asarray(source))
        if not stored.pixels.size:
            raise UnreadablePicture("a picture with no pixels")
    except (MemoryError, ImportError):
        raise
    except UnreadablePicture as error:
        raise UnreadablePicture(*name, error.reason) from error
    except NotImplementedError as error:
        raise UnreadablePicture(*name, f"this kind of file is not supported ({error})") from error
    except Exception as error:  # decoders raise nearly anything on damaged data
        raise UnreadablePicture(*name, CORRUPT) from error
    return stored


def _from_array(array: np.ndarray) -> Stored:
    channels_first = array.ndim == 3 and array.shape[2] > 4 and array.shape[0] < min(17, *array.shape[1:])
    if array.ndim not in (2, 3) or channels_first or not array.size or array.dtype.kind not in "buif":
        raise UnreadablePicture(
            f"a picture is numbers of shape (H, W) or (H, W, channels), not {array.dtype} of {array.shape}"
        )
    check_size(*array.shape)
    return Stored(*split_alpha(np.atleast_3d(array)))


def _resized(pixels: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Average over areas, leaving out no-data."""
    import cv2

    if shape == pixels.shape[:2]:
        return pixels
    if pixels.shape[2] > 4:  # OpenCV's limit
        return np.dstack([_resized(pixels[..., c : c + 4], shape) for c in range(0, pixels.shape[2], 4)])
    if pixels.dtype.kind == "f" and not (known := np.isfinite(pixels)).all():
        total, share, white = (
            _resized(part.astype(np.float32), shape) for part in (np.where(known, pixels, 0), known, pixels == np.inf)
        )
        with np.errstate(invalid="ignore"):
            return np.where(white > 0.25, np.inf, total / share)
    return np.atleast_3d(cv2.resize(pixels, shape[::-1], interpolation=cv2.INTER_AREA))
