"""Any picture, from a file, its bytes, an array or Pillow: first as it was measured, then as 8-bit RGB.

The decoders are imported on first use, so that listing a folder does not wait for them.
"""

from salbow.pictures.decoding import Decoded, Source, decode, read_image
from salbow.pictures.formats import OTHER_SUFFIXES, SUFFIXES, contents
from salbow.pictures.levels import Extent, Levels, choose_levels, extent, fits, n_triples, rgb
from salbow.pictures.stored import UnreadablePicture

__all__ = [
    "OTHER_SUFFIXES",
    "SUFFIXES",
    "Decoded",
    "Extent",
    "Levels",
    "Source",
    "UnreadablePicture",
    "choose_levels",
    "contents",
    "decode",
    "extent",
    "fits",
    "n_triples",
    "read_image",
    "rgb",
]
