"""DICOM, in the modality's own units and with the larger values brighter."""

import io
import warnings
from collections.abc import Callable

import imagecodecs
import numpy as np
import pydicom
from pydicom import uid
from pydicom.encaps import generate_frames
from pydicom.pixels import apply_color_lut, apply_modality_lut, convert_color_space

from salbow.pictures.ranges import without
from salbow.pictures.stored import CORRUPT, PROJECTED, Stored, UnreadablePicture, check_size

CODECS: dict[uid.UID, Callable[..., np.ndarray]] = {
    # pydicom's own plugins for these are further packages, one of them under the GPL
    **dict.fromkeys([uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1], imagecodecs.jpeg_decode),
    **dict.fromkeys(uid.JPEGLSTransferSyntaxes, imagecodecs.jpegls_decode),
    **dict.fromkeys(uid.JPEG2000TransferSyntaxes, imagecodecs.jpeg2k_decode),
}

warnings.filterwarnings("ignore", module="pydicom")  # about tags that do not matter here


def read(data: bytes, size: int | None) -> Stored:
    file = pydicom.dcmread(io.BytesIO(data), force=True)
    if "Rows" not in file:
        kind = uid.UID(file.file_meta.get("MediaStorageSOPClassUID") or "").name
        raise UnreadablePicture(CORRUPT if "Image" in kind else "a DICOM file that holds no picture")
    shape = int(file.get("NumberOfFrames") or 1), file.Rows, file.Columns, file.SamplesPerPixel
    check_size(*shape[1:], pages=shape[0])
    pixels = _values(file, shape[0]).reshape(shape)
    if file.PhotometricInterpretation == "PALETTE COLOR":
        pixels = apply_color_lut(pixels[..., 0], file)
        pixels = (pixels >> 8 if pixels.max() > 255 else pixels).astype(np.uint8)[..., :3]
    elif shape[3] == 1:
        pixels = _measured(pixels, file)
    return Stored(np.fmax.reduce(pixels), note=PROJECTED * (shape[0] > 1))


def _values(file: pydicom.Dataset, n_frames: int) -> np.ndarray:
    if "TransferSyntaxUID" not in file.file_meta:
        implicit = file.original_encoding[0]
        file.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian if implicit else uid.ExplicitVRLittleEndian
    syntax = file.file_meta.TransferSyntaxUID
    if syntax not in (*CODECS, *uid.UncompressedTransferSyntaxes, uid.RLELossless, uid.JPEGBaseline8Bit):
        raise UnreadablePicture(f"DICOM compression {syntax.name} is not supported; save it uncompressed")
    if syntax not in CODECS:
        return file.pixel_array
    room = file.Rows * file.Columns * file.SamplesPerPixel * -(-file.BitsAllocated // 8)  # all that a frame may take
    frames = generate_frames(file.PixelData, number_of_frames=n_frames)
    values = np.stack([CODECS[syntax](frame, out=bytearray(room)) for frame in frames])
    if file.PhotometricInterpretation == "YBR_FULL" and syntax != uid.JPEGExtended12Bit:
        return convert_color_space(values, "YBR_FULL", "RGB")
    spare = 8 * values.itemsize - file.BitsStored
    if file.PixelRepresentation and spare >= 0:  # these codecs may not know of the sign
        return (values << spare).view(f"i{values.itemsize}") >> spare
    return values


def _measured(values: np.ndarray, file: pydicom.Dataset) -> np.ndarray:
    bits = file.get("BitsStored", 0)
    if bits == 1:
        values, bits = values * np.uint8(255), 8
    if values.itemsize > 1 and file.get("PixelPaddingValue") is not None:
        padding = np.array(file.PixelPaddingValue).astype(values.dtype)  # which is often stored without its sign
        values = values if "ModalityLUTSequence" in file else without(values, float(padding))
    if "ModalityLUTSequence" in file:
        values, bits = apply_modality_lut(values, file), file.ModalityLUTSequence[0].LUTDescriptor[2]
    if file.PhotometricInterpretation == "MONOCHROME1":
        values = (-1 if file.get("PixelRepresentation") else 2**bits - 1) - values

    # Enhanced files keep the rescaling in nested groups: once for all frames, or once for each.
    slopes, intercepts = (
        np.array([tag.value for tag in file.iterall() if tag.keyword == name and tag.value is not None] or [default])
        for name, default in (("RescaleSlope", 1), ("RescaleIntercept", 0))
    )
    if (slopes == 1).all() and not intercepts.any():
        return values
    slopes, intercepts = (x[: None if len(x) == len(values) else 1, None, None, None] for x in (slopes, intercepts))
    return values * slopes.astype(np.float32) + intercepts.astype(np.float32)
