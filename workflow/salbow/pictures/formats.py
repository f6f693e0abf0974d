"""Tells a file's format by its first bytes, and hands it to that format's one decoder."""

import functools
import os
import pkgutil
import re
import stat

from salbow.pictures.stored import Stored, UnreadablePicture

MAX_BYTES = 4 * 10**9
SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".gif", ".webp", ".pbm", ".pgm", ".ppm", ".pnm"}
    | {".heic", ".heif", ".hif", ".avif", ".jp2", ".j2k", ".j2c", ".jpf", ".jpx"}
    | {".tif", ".tiff", ".btf", ".lsm", ".dcm", ".dicom"}
)
RAW = "camera raw"
UNSUPPORTED = {  # a format's endings, and its first bytes where they tell
    RAW: (
        ".3fr .arw .cr2 .cr3 .crw .dng .erf .iiq .mrw .nef .nrw .orf .pef .raf .raw .rw2 .sr2 .srw .x3f",
        rb"II\*\0.{4}CR\x02|.{4}ftypcrx |II.{4}HEAPCCDR|FUJIFILM|IIR[OS]|MMOR|IIU\0|\0MRM|FOVb",
    ),
    "Photoshop": (".psd .psb", rb"8BPS"),
    "GIMP": (".xcf", rb"gimp xcf"),
    "JPEG XL": (".jxl", rb"\xff\x0a|\0\0\0\x0cJXL "),
    "JPEG XR": (".jxr .wdp", rb"II\xbc"),
    "JPEG-LS": (".jls", rb"\xff\xd8\xff\xf7"),
    "OpenEXR": (".exr", rb"v/1\x01"),
    "Radiance": (".hdr", rb"#\?R"),
    "Zeiss CZI": (".czi", rb"ZISRAWFILE"),
    "Nikon ND2": (".nd2", rb"\xda\xce\xbe\x0a"),
    "Leica LIF": (".lif", rb"p\0\0\0.{4}\*"),
    "Olympus": (".oib .oif .oir .vsi", rb"OLYMPUSRAW"),
    "Gatan": (".dm3 .dm4", None),
    "MRC": (".mrc", rb".{208}MAP "),
    "whole-slide": (".svs .ndpi .mrxs .scn .bif", None),
    "FITS": (".fits .fts", rb"SIMPLE  ="),
    "NIfTI": (".nii", rb".{344}n\+1\0"),
    "NRRD": (".nrrd", rb"NRRD"),
    "MetaImage": (".mha .mhd", rb"ObjectType ="),
    "SVG": (".svg", rb"(<\?xml.{,400})?<svg"),
    "icon": (".ico", None),
    "Targa": (".tga", None),
    "PCX": (".pcx", None),
    "QOI": (".qoi", rb"qoif"),
    "DirectDraw": (".dds", rb"DDS "),
}
OTHER_SUFFIXES = frozenset(suffix for suffixes, _ in UNSUPPORTED.values() for suffix in suffixes.split())
DECODERS = {  # first bytes: a module of this package, and its function
    rb".{128}DICM": "dicom:read",  # first, since its preamble may hold a TIFF header
    rb"\xff\xd8\xff(?!\xf7)": "jpeg:read",
    rb"\x89PNG.{20}\x10": "deep:png",
    rb"P[2356](\s|#[^\n]*\n)++(\d++(\s|#[^\n]*\n)++){2}(25[6-9]|2[6-9]\d|[3-9]\d\d|\d{4})": "deep:netpbm",
    rb"\x89PNG|BM|GIF8|RIFF.{4}WEBP|P[1-6]\s|.{4}ftyp(avi[fs]|m[is]f1.{4}(.{4}){,4}avif)": "everyday:read",
    rb".{4}ftyp(he[iv][cxms]|m[is]f1)": "everyday:heic",
    rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51": "deep:jpeg_2000",
    rb"II[*+]\0(?!.{4}CR\x02)|MM\0[*+]": "tiff:read",
    rb"[\x02\x08]\0[\0-\x16]\0([A-Z]{2}|.\0\0\0)": "dicom:read",  # with no preamble
}
_SIGNATURES = [(re.compile(start, re.DOTALL), f"salbow.pictures.{name}") for start, name in DECODERS.items()]
_imported = functools.cache(pkgutil.resolve_name)


def contents(path: str | os.PathLike[str]) -> bytes:
    """Return a file's bytes, and never wait for a pipe or a device."""
    try:
        status = os.stat(path)  # noqa: PTH116
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe, socket or device"
            raise UnreadablePicture(os.fspath(path), f"{kind}, not a file")
        if status.st_size > MAX_BYTES:
            raise UnreadablePicture(os.fspath(path), f"larger than the limit of {MAX_BYTES // 10**9} GB")
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return file.readall()
    except OSError as error:
        raise UnreadablePicture(os.fspath(path), str(error.strerror).lower()) from error


def unsupported(name: str) -> UnreadablePicture:
    return UnreadablePicture(f"{name} files are not supported; export the picture as TIFF or PNG")


def read(data: bytes, size: int | None, suffix: str = "") -> Stored:
    """The `suffix` only helps to name a format that is not read."""
    head = data[:4096]
    if suffix.lower() in UNSUPPORTED[RAW][0].split():  # many are TIFFs, with a preview where the picture would be
        raise unsupported(RAW)
    for signature, decoder in _SIGNATURES:
        if signature.match(head):
            return _imported(decoder)(data, size)
    if not data:
        raise UnreadablePicture("the file is empty")
    if data.startswith(b"version https://git-lfs"):
        raise UnreadablePicture("a Git LFS pointer, not the picture; run `git lfs pull`")
    for name, (suffixes, start) in UNSUPPORTED.items():
        if suffix.lower() in suffixes.split() or (start and re.match(start, head, re.DOTALL)):
            raise unsupported(name)
    raise UnreadablePicture("not a picture in a known format")
