"""JPEG: photographs, and the lossless and 12-bit kinds that instruments write."""

import re
import struct

import numpy as np

from salbow.pictures.everyday import from_pillow, opened
from salbow.pictures.stored import CORRUPT, Stored, UnreadablePicture, check_size, reduced_shape

MARKER = re.compile(rb"\xff[\xc0-\xcf\xda-\xfe]")  # those that a length follows
FRAMES, LOSSLESS, PROGRESSIVE, SCAN = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}, 0xC3, 0xC2, 0xDA
END = b"\xff\xd9"
FILLER = b"".join(bytes([*range(37, 251, 3), 0xFF, restart]) for restart in range(0xD0, 0xD8))


def read(data: bytes, size: int | None) -> Stored:
    at = _next(data, 2, FRAMES)
    bits, height, width, channels = struct.unpack_from(">BHHB", data, at + 4)
    check_size(height, width, channels)
    decoder = _photograph if bits == 8 and data[at + 1] != LOSSLESS else _exact
    if data.rfind(END, _next(data, at, {SCAN})) < 0:
        # Only the end marker is missing if no scan is still to come, and no pixel depends on what would follow.
        data = data.removesuffix(b"\xff")
        if _finished(data, at) < channels:
            raise UnreadablePicture(CORRUPT)
        data, longer = data + END, data + FILLER + END
        if not np.array_equal(decoder(data, None).pixels, decoder(longer, None).pixels):
            raise UnreadablePicture(CORRUPT)
    return decoder(data, size)


def _next(data: bytes, at: int, kinds: set[int]) -> int:
    """Return where the next segment of these kinds starts, or the length of the data."""
    while found := MARKER.search(data, at):
        if found[0][1] in kinds:
            return found.start()
        at = found.end() + int.from_bytes(data[found.end() : found.end() + 2])
    return len(data)


def _finished(data: bytes, frame: int) -> int:
    """Return how many components have had their last scan."""
    finished, at = set[int](), frame
    while (at := _next(data, at, {SCAN})) < len(data):
        start, at = at, at + 2 + int.from_bytes(data[at + 2 : at + 4])
        last_coefficient, bits_to_come = data[at - 2], data[at - 1] & 15
        if data[frame + 1] != PROGRESSIVE or (last_coefficient == 63 and not bits_to_come):
            finished.update(data[start + 5 : at - 3 : 2])
    return len(finished)


def _photograph(data: bytes, size: int | None) -> Stored:
    image = opened(data, ("JPEG",))
    shape = image.height, image.width
    if size and max(shape) >= 4 * size:
        height, width = reduced_shape(shape, size)
        image.draft(None, (2 * width, 2 * height))
    return from_pillow(image)._replace(shape=shape)


def _exact(data: bytes, size: int | None) -> Stored:
    from imagecodecs import jpeg8_decode

    return Stored(np.atleast_3d(jpeg8_decode(data)))
