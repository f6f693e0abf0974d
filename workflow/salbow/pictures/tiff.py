"""TIFF in all its kinds, as its tags describe it."""

import io
import logging
import math

import numpy as np
import tifffile
from tifffile import EXTRASAMPLE, PHOTOMETRIC, SAMPLEFORMAT

from salbow.pictures.everyday import ORIENTATION, from_colour_space
from salbow.pictures.formats import RAW, unsupported
from salbow.pictures.ranges import eight_bit, without
from salbow.pictures.stored import CORRUPT, FIRST_FRAME, PROJECTED, Stored, UnreadablePicture, check_size
from salbow.pictures.transparency import is_alpha, split_alpha

NO_DATA = 42113  # GDAL's tag
JPEGS = (6, 7, 33007, 34892)  # compressions whose decoder returns RGB for YCbCr
FEW = 8  # so many planes of an array with unnamed axes are channels

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # its remarks name no file


def read(data: bytes, size: int | None) -> Stored:
    with tifffile.TiffFile(io.BytesIO(data), _multifile=False) as tiff:
        check_size(1, 1, pages=len(tiff.pages))
        end = tiff.pages.next_page_offset or 0
        if tiff.pages.first.samplesperpixel == 1 and any(data[end : end + tiff.tiff.offsetsize]):
            raise UnreadablePicture(CORRUPT)  # the last page points at another, which may have been a channel
        pictures = [level for series in tiff.series for level in series.levels]
        if any(level.keyframe.photometric in (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW) for level in pictures):
            raise unsupported(RAW)
        series = min(pictures, key=lambda level: level.keyframe.is_reduced or level.keyframe.is_mask)
        pixels, note = _flattened(series, len(data))
        if not note and sum(not (s.keyframe.is_reduced or s.keyframe.is_mask) for s in tiff.series) > 1:
            note = FIRST_FRAME
        return Stored(*_colours(pixels, series.keyframe), series.keyframe.tags.valueof(ORIENTATION, 1), note)


def _flattened(series: tifffile.TiffPageSeries, file_size: int) -> tuple[np.ndarray, str]:
    """Return (H, W, C), and a note on how the other axes were removed."""
    page, axes, shape = series.keyframe, series.axes, series.shape
    if page.compression not in tifffile.TIFF.DECOMPRESSORS:
        name = getattr(page.compression, "name", page.compression)
        raise UnreadablePicture(f"TIFF compression {name} is not supported; save it with LZW or Deflate")
    if axes == "QYX" and min(shape) <= FEW:
        axes = "YXC" if shape[2] == min(shape) else "CYX"
    note = ""
    if axes[0] == "I" and series.dtype.itemsize == 1 and series.kind != "imagej":
        axes, shape, note = page.axes, page.shape, FIRST_FRAME

    order = [axes.index("Y"), axes.index("X"), *(at for at, axis in enumerate(axes) if axis in "CES")]
    stacked = [at for at in range(len(axes)) if at not in order]
    height, width, *channels = (shape[at] for at in order)
    depth = math.prod(shape[at] for at in stacked)
    check_size(height, width, math.prod(channels), depth)
    check_size(page.tilelength, page.tilewidth, page.samplesperpixel, page.tiledepth)
    if any(part is None or max(np.add(part.dataoffsets, part.databytecounts)) > file_size for part in series):
        raise UnreadablePicture(CORRUPT)

    if page.compression in JPEGS and page.planarconfig == 2 and page.photometric == PHOTOMETRIC.RGB:
        page.photometric = PHOTOMETRIC.MINISBLACK  # each plane is a grey JPEG, which the decoder must be told
    pixels = (page if note else series).asarray(maxworkers=1).transpose(stacked + order)
    pixels = pixels.reshape(depth, height, width, -1)
    if pixels.dtype.kind == "c":
        pixels = np.abs(pixels)
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None and pixels.shape[3] <= 2:
        palette = (page.colormap.T >> (8 if page.colormap.max() > 255 else 0)).astype(np.uint8)
        pixels = np.concatenate([palette[pixels[..., 0].astype(np.uint16)], pixels[..., 1:]], -1)
    elif page.bitspersample in range(2, 8):
        pixels = (pixels * np.uint16(255) // (2**page.bitspersample - 1)).astype(np.uint8)
    elif NO_DATA in page.tags and pixels.dtype.itemsize > 1:
        pixels = without(pixels, float(page.tags[NO_DATA].value.replace(",", ".")))
    return (np.fmax.reduce(pixels), PROJECTED) if depth > 1 else (pixels[0], note)


def _colours(pixels: np.ndarray, page: tifffile.TiffPage) -> tuple[np.ndarray, np.ndarray | None]:
    """Return grey, RGB or bands, and the transparency."""
    alpha = None
    if page.extrasamples and page.extrasamples[-1] != EXTRASAMPLE.UNSPECIFIED and is_alpha(pixels[..., -1], True):
        pixels, alpha = pixels[..., :-1], pixels[..., -1]
        if page.extrasamples[-1] == EXTRASAMPLE.ASSOCALPHA:
            opacity = np.maximum(eight_bit(alpha[..., None]), 1) / np.float32(255)
            top = np.inf if pixels.dtype.kind == "f" else np.iinfo(pixels.dtype).max
            pixels = np.minimum(pixels / opacity, top).astype(pixels.dtype)

    match page.photometric:
        case PHOTOMETRIC.MINISWHITE if page.sampleformat == SAMPLEFORMAT.IEEEFP:
            pixels = 1 - pixels
        case PHOTOMETRIC.MINISWHITE if page.sampleformat == SAMPLEFORMAT.UINT and page.bitspersample > 8:
            pixels = 2**page.bitspersample - 1 - pixels
        case PHOTOMETRIC.MINISWHITE:
            pixels = ~pixels
        case PHOTOMETRIC.SEPARATED if pixels.shape[2] >= 4:
            pixels = from_colour_space("CMYK", eight_bit(pixels[..., :4]))
        case PHOTOMETRIC.YCBCR if page.compression not in JPEGS and pixels.shape[2] == 3:
            pixels = from_colour_space("YCbCr", eight_bit(pixels))
        case PHOTOMETRIC.CIELAB if pixels.shape[2] == 3:
            pixels = from_colour_space("LAB", (pixels >> (page.bitspersample - 8)).astype(np.uint8))
        case PHOTOMETRIC.RGB if page.samplesperpixel == pixels.shape[2] == 4:
            if not page.extrasamples or (pixels[..., 3] == 255).all():  # OpenCV's alpha, or padding
                return split_alpha(pixels)
    if alpha is not None and pixels.dtype != np.uint8 and (page.is_geotiff or pixels.shape[2] not in (1, 3)):
        return np.where(alpha[..., None] > 0, pixels, np.float32("nan")), None  # a map's mask of no-data
    return pixels, alpha
