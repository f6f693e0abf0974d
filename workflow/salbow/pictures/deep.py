"""16-bit PNG, PGM and PPM, and JPEG 2000. Pillow would keep only the high byte of their colours."""

import logging
import struct

import numpy as np

from salbow.pictures.everyday import opened, orientation
from salbow.pictures.stored import Stored, check_size
from salbow.pictures.transparency import split_alpha

logging.getLogger("imagecodecs").addHandler(logging.NullHandler())  # its remarks name no file


def png(data: bytes, size: int | None) -> Stored:
    from imagecodecs import png_decode

    header = opened(data)
    pixels = np.atleast_3d(png_decode(data))
    turn = orientation(header) if b"eXIf" in data else 1  # to look for it, Pillow decodes the picture
    if pixels.shape[2] in (2, 4):
        return Stored(pixels[..., :-1], pixels[..., -1], turn)
    return Stored(pixels, None, turn)


def netpbm(data: bytes, size: int | None) -> Stored:
    import cv2

    opened(data)
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise OSError
    return Stored(np.atleast_3d(pixels)[..., ::-1])


def jpeg_2000(data: bytes, size: int | None) -> Stored:
    from imagecodecs import jpeg2k_decode

    start = data.index(b"\xff\x4f\xff\x51")
    right, bottom, left, top, channels = struct.unpack_from(">4I16xH", data, start + 8)
    check_size(bottom - top, right - left, channels)
    pixels = np.atleast_3d(jpeg2k_decode(data, planar=False))
    return Stored(*split_alpha(pixels, declared=b"cdef" in data[:start]))  # the box that gives channels a meaning
