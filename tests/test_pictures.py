import os
import pickle
import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps
from skimage.data import astronaut

from salbow.errors import SalbowError
from salbow.pictures import decode, read_image

RGB = np.ascontiguousarray(astronaut()[:480:8, ::6])
GREY = RGB[..., 1].copy()
DEPTHS = {
    "16 bits": lambda x: x.astype(np.uint16) * 257,
    "14 bits": lambda x: x.astype(np.uint16) << 6,
    "12 bits shifted": lambda x: x.astype(np.uint16) << 4,
    "12 bits scaled": lambda x: np.rint(x / 255 * 4095).astype(np.uint16),
    "8 bits": lambda x: x.astype(np.uint16),
    "fractions": lambda x: (x / 255).astype(np.float32),
    "doubles": lambda x: x / 255,
    "float levels": lambda x: x.astype(np.float32),
}


def assert_reads(source, twin):
    for size in (None, 37):
        picture = read_image(source, size)
        assert picture.dtype == np.uint8 and picture.flags.c_contiguous and picture.flags.writeable
        np.testing.assert_array_equal(picture, read_image(twin, size))


def test_arrays_are_copied_and_grey_is_repeated():
    np.testing.assert_array_equal(read_image(RGB), RGB)
    np.testing.assert_array_equal(read_image(GREY), np.dstack([GREY] * 3))
    assert not np.shares_memory(read_image(RGB), RGB)
    assert_reads(RGB.astype(int), RGB)
    assert_reads(np.asfortranarray(RGB), RGB)
    assert_reads(GREY[..., None], GREY)
    assert_reads(GREY > 99, (GREY > 99).astype(np.uint8) * 255)


@pytest.mark.parametrize(
    ("name", "mode"),
    [(name, mode) for name in ("a.png", "é 花.TIF") for mode in ("RGB", "RGBA", "L", "LA", "P", "1")]
    + [("a.bmp", "RGB"), ("a.gif", "P"), ("a.webp", "RGB"), ("a.tiff", "CMYK"), ("a.pgm", "L")],
)
def test_formats_and_modes(tmp_path, name, mode):
    image = Image.fromarray(RGB).convert(mode)
    image.save(tmp_path / name, lossless=True)
    assert_reads(tmp_path / name, np.asarray(image.convert("RGB")))


def test_cmyk_jpeg(tmp_path):
    Image.fromarray(RGB).convert("CMYK").save(tmp_path / "a.jpg", quality=98)
    assert np.abs(read_image(tmp_path / "a.jpg") - RGB.astype(int)).mean() < 2


def test_transparency_is_white(tmp_path):
    rgba = np.array([[[10, 20, 30, 255], [10, 20, 30, 0], [0, 0, 0, 128]]], np.uint8)
    Image.fromarray(rgba).save(tmp_path / "a.png")
    assert read_image(tmp_path / "a.png").tolist() == [[[10, 20, 30], [255] * 3, [127] * 3]]
    cv2.imwrite(tmp_path / "b.png", rgba[..., [2, 1, 0, 3]].astype(np.uint16) * 257)
    assert_reads(tmp_path / "b.png", rgba)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("inks", [(255, 255), (0, 0), (255, 0), (240, 120)])
def test_strokes_on_transparency_stay_visible(inks, dtype):
    rgba = np.zeros((40, 40, 4), np.uint8)
    rgba[10:13], rgba[25:28] = ((ink, ink, ink, 255) for ink in inks)
    shown = read_image(rgba if dtype == np.uint8 else rgba * np.array([16, 16, 16, 257], dtype)).astype(int)
    assert all(abs(shown[row, 9, 0] - ink) <= 1 for row, ink in zip((11, 26), inks, strict=True))
    assert min(abs(shown[0, 0, 0] - ink) for ink in inks) > 50


@pytest.mark.parametrize("suffix", ["png", "tif", "jp2"])
def test_grey_with_transparency(tmp_path, suffix):
    both = np.dstack([GREY // 2, GREY[::-1]])
    Image.fromarray(both).save(tmp_path / f"a.{suffix}")
    assert_reads(tmp_path / f"a.{suffix}", both[..., [0, 0, 0, 1]])


def test_a_cut_out_with_white_inside_stays_on_white():
    rgba = np.zeros((40, 40, 4), np.uint8)
    rgba[5:35, 5:35, 3], rgba[7:33, 7:33] = 255, 255
    assert read_image(rgba)[0, 0].tolist() == [255] * 3


@pytest.mark.parametrize("mode", ["P", "PA", "CMYK", "YCbCr", "HSV", "LAB", "RGBX", "RGBa", "LA", "1"])
def test_pillow_pictures_in_any_mode(mode):
    image = Image.fromarray(RGB).convert("RGBA" if mode == "RGBa" else "RGB").convert(mode)
    assert_reads(image, np.asarray(image.convert("RGB")))


@pytest.mark.parametrize("dtype", ["<u2", ">u2", "i4", "f4"])
def test_deep_pillow_pictures(dtype):
    assert_reads(Image.fromarray((GREY.astype(int) * 16).astype(dtype)), GREY)


@pytest.mark.parametrize("top", [255.6, 256, 270, 310])
def test_floats_that_just_pass_255(top):
    values = RGB * (top / 255)
    assert_reads(values, np.rint(values.astype(np.float32)).clip(0, 255).astype(np.uint8))


def test_a_fourth_plane_of_an_array_is_transparency_only_if_it_can_be():
    rgba = np.dstack([RGB // 2, (GREY > 60) * np.uint8(255)])
    assert_reads(rgba / 255, rgba)
    assert decode(np.dstack([RGB, GREY]) * np.uint16(11)).pixels.shape[2] == 4


@pytest.mark.parametrize("twin", [GREY, RGB], ids=["grey", "rgb"])
@pytest.mark.parametrize("depth", DEPTHS)
def test_deep_pictures(tmp_path, depth, twin):
    deep = DEPTHS[depth](twin)
    assert_reads(deep, twin)
    tifffile.imwrite(tmp_path / "plain.tif", deep, byteorder=">", photometric=1 if deep.ndim == 2 else 2)
    for name in ["lzw.tif"] + ["a.png"] * (deep.dtype == np.uint16):
        options = [cv2.IMWRITE_TIFF_COMPRESSION, 5] * name.endswith("tif")
        cv2.imwrite(tmp_path / name, deep if deep.ndim == 2 else deep[..., ::-1], options)
    if deep.ndim == 3:
        tifffile.imwrite(tmp_path / "planar.tif", deep.transpose(2, 0, 1), photometric="rgb", planarconfig=2)
    for path in tmp_path.iterdir():
        assert_reads(path, twin)


def test_odd_ranges_are_neither_clipped_nor_crushed():
    assert read_image(np.array([[-1000, 0, 3000]], np.int16))[0, :, 0].tolist() == [0, 64, 255]
    assert read_image(np.array([[np.nan, 1, 4]]))[0, :, 0].tolist() == [0, 64, 255]
    assert not read_image(np.zeros((4, 4))).any()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "deep.png", "deep.tif", "deep-lzw.tif"])
def test_exif_orientation(tmp_path, name, orientation):
    image = Image.fromarray(GREY)
    exif = image.getexif()
    exif[274] = orientation
    stored = Image.fromarray(GREY.astype(np.uint16) * 257) if "deep" in name else image
    stored.save(tmp_path / name, exif=exif, compression="tiff_lzw" if "lzw" in name else None)
    upright = ImageOps.exif_transpose(Image.open(tmp_path / name) if name == "a.jpg" else image)
    assert_reads(tmp_path / name, np.asarray(upright))
    assert_reads((tmp_path / name).read_bytes(), np.asarray(upright))
    with (tmp_path / name).open("rb") as file:
        assert_reads(Image.open(file), np.asarray(upright))


@pytest.mark.parametrize(("shape", "reduced"), [((600, 400), (300, 200)), ((15, 15), (15, 15)), ((1, 4000), (1, 300))])
def test_size(tmp_path, shape, reduced):
    Image.new("L", shape[::-1], 90).save(tmp_path / "a.jpg")
    np.testing.assert_array_equal(read_image(tmp_path / "a.jpg", 300), np.full((*reduced, 3), 90))


@pytest.mark.filterwarnings("error")
def test_hundred_megapixels(tmp_path):
    cv2.imwrite(tmp_path / "a.jpg", cv2.resize(GREY, (12000, 8400), interpolation=cv2.INTER_NEAREST))
    twin = cv2.resize(GREY, (300, 210), interpolation=cv2.INTER_AREA)
    assert np.abs(read_image(tmp_path / "a.jpg", 300)[..., 0] - twin.astype(int)).mean() < 2


@pytest.mark.filterwarnings("ignore:Image size")
@pytest.mark.parametrize("side", [15_000, 60_000])
def test_oversized_is_refused_from_its_header(tmp_path, side):
    Image.new("L", (1, 1)).save(tmp_path / "a.png")
    png = (tmp_path / "a.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    (tmp_path / "a.png").write_bytes(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    with pytest.raises(SalbowError, match="200 megapixels"):
        read_image(tmp_path / "a.png")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "bmp", "gif", "webp", "avif", "jp2", "ppm"])
def test_truncated(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    Image.fromarray(RGB).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(SalbowError, match=f"a.{suffix}: truncated or corrupt"):
        read_image(path, 8)


def test_what_is_no_picture(tmp_path):
    with pytest.raises(SalbowError, match="no such file") as caught:
        read_image(tmp_path / "a.jpg")
    assert pickle.loads(pickle.dumps(caught.value)).reason == "no such file or directory"
    (tmp_path / "a.jpg").write_text("<html>")
    with pytest.raises(SalbowError, match="not a picture"):
        read_image(tmp_path / "a.jpg")
    for array in (np.zeros(5), np.zeros((3, 8, 8)), np.zeros((0, 4))):
        with pytest.raises(SalbowError, match="shape"):
            read_image(array)


def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "a.jpg")
    with pytest.raises(SalbowError, match=r"a\.jpg: a pipe"):
        read_image(tmp_path / "a.jpg")


def test_no_decoder_is_imported_before_its_use():
    code = "import sys, salbow.pictures; print(*{'cv2', 'PIL', 'tifffile', 'imagecodecs'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
