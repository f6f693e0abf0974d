import base64
import io

import imagecodecs
import numpy as np
import pydicom
import pytest
import tifffile
from PIL import Image
from pydicom import uid
from skimage.data import astronaut

from salbow.pictures import OTHER_SUFFIXES, SUFFIXES, UnreadablePicture, decode, read_image

RGB = np.ascontiguousarray(astronaut()[:384:8, ::8])
GREY = RGB[..., 1].copy()
BANDS = np.dstack([RGB, RGB[::-1, :, :2] // 3]).astype(np.uint16) * 16 + 5
# 16 rows of 32 pixels, red on the left and blue on the right, with a quarter turn clockwise to make.
HEIC = base64.b64decode(
    "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAcdtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAAADRpbG9jAAAA"
    "AERAAAIAAQAAAAAB6wABAAAAAAAAAOcAAgAAAAAC0gABAAAAAAAAACQAAAA4aWluZgAAAAAAAgAAABVpbmZlAgAAAAABAABodmMxAAAAABVpbmZl"
    "AgAAAQACAABFeGlmAAAAAA5waXRtAAAAAAABAAABBmlwcnAAAADlaXBjbwAAAHVodmNDAQNwAAAAkAAAAAAAHvAA/P34+AAADwNgAAEAGEABDAH/"
    "/wNwAAADAJAAAAMAAAMAHroCQGEAAQApQgEBA3AAAAMAkAAAAwAAAwAeoCCBBZbqrprm4CGgwIAAAAyAAAADAIRiAAEABkQBwXPBiQAAABNjb2xy"
    "bmNseAABAA0ABoAAAAAUaXNwZQAAAAAAAABAAAAAQAAAAChjbGFwAAAAIAAAAAEAAAAQAAAAAf///+AAAAAC////0AAAAAIAAAAQcGl4aQAAAAAD"
    "CAgIAAAACWlyb3QDAAAAGWlwbWEAAAAAAAAAAQABBoECAwWEhgAAABppcmVmAAAAAAAAAA5jZHNjAAIAAQABAAABE21kYXQAAADjKAGvBjIdA/ew"
    "iSDwv7UE///2VP9l/Jdak6r9q7ZS/1Fy///QEjt9cI/oPO/9FFiyrt/4M+AfP19qmxUiPZA78O8ga5aLxbsuYJMar7ldZ8B/JPNa3iHpSu+9KoWZ"
    "irPwkEoRDeRuA7N8vXN+YIiOAqytY8UIXXI0yGzsQAptiCEqcmLuwo8HpJU7M8q2E9iFAJ/itfmrFh7FgTpXv3aX43UV3HXS5yyALAM7n4b3tawd"
    "rbLyrF7GZD3Q8GFYEasbriL1FvTanKayvj1GMCIgFkRzYzdPzVqTr5fzpx+etKLTHngAAAAGRXhpZgAATU0AKgAAAAgAAQESAAMAAAABAAYAAAAA"
    "AAA="
)


def tiff(*pages, **options):
    with tifffile.TiffWriter(
        file := io.BytesIO(), **{k: options.pop(k) for k in ("imagej", "ome") if k in options}
    ) as w:
        for page in pages:
            w.write(page, **options)
    return file.getvalue()


def saved(pixels, kind, mode=None, **options):
    Image.fromarray(pixels).convert(mode).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def dicom(pixels, syntax=uid.ExplicitVRLittleEndian, encode=None, photometric="MONOCHROME2", **tags):
    file = pydicom.Dataset()
    file.SOPClassUID, file.SOPInstanceUID = uid.CTImageStorage, "1.2.3"
    file.set_pixel_data(pixels, photometric, min(12, 8 * pixels.itemsize))
    file.file_meta.TransferSyntaxUID = syntax
    if encode:
        file.PixelData = pydicom.encaps.encapsulate([encode(pixels)])
    file.update(tags)
    file.save_as(buffer := io.BytesIO(), enforce_file_format=True)
    return buffer.getvalue()


def assert_decodes(data, pixels, note=""):
    decoded = decode(data)
    np.testing.assert_array_equal(decoded.pixels, np.atleast_3d(pixels))
    assert note in decoded.note and bool(note) == bool(decoded.note)


@pytest.mark.parametrize("compression", [None, "lzw", "zstd", "packbits", "jpeg2000"])
@pytest.mark.parametrize("n", [2, 3, 4, 5])
def test_tiff_bands_are_all_kept(n, compression):
    bands, options = BANDS[..., :n], {"photometric": "minisblack", "compression": compression, "metadata": None}
    assert_decodes(tiff(bands, planarconfig="contig", tile=(16, 16), **options), bands)
    assert_decodes(tiff(bands.transpose(2, 0, 1), planarconfig="separate", **options), bands)
    assert decode(tiff(bands, planarconfig="contig", **options), 32).pixels.shape == (24, 32, n)


def test_tiff_extra_samples():
    rgba = np.dstack([RGB // 2, GREY[::-1]])
    assert_decodes(tiff(rgba, photometric="rgb", extrasamples=["unspecified"]), rgba)
    assert_decodes(tiff(rgba, photometric="rgb", extrasamples=["unassalpha"]), read_image(rgba))
    assert_decodes(tiff(BANDS[..., :4], photometric="rgb"), BANDS[..., :4])  # which the writer calls alpha
    assert_decodes(saved(RGB, "TIFF", "RGBX"), RGB)
    multiplied = np.frombuffer(Image.fromarray(rgba).convert("RGBa").tobytes(), np.uint8).reshape(rgba.shape)
    shown = read_image(tiff(multiplied, photometric="rgb", extrasamples=["assocalpha"]))
    assert np.abs(shown - read_image(rgba).astype(int)).max() <= 2


@pytest.mark.parametrize(
    ("mode", "compression"),
    [("1", "group4"), ("P", "tiff_lzw"), ("CMYK", "tiff_lzw"), ("LAB", None), ("RGB", "jpeg"), ("YCbCr", "jpeg")],
)
def test_tiff_colours_are_as_libtiff_has_them(mode, compression):
    data = saved(RGB, "TIFF", mode, compression=compression)
    np.testing.assert_array_equal(read_image(data), Image.open(io.BytesIO(data)).convert("RGB"))


def test_tiff_signs_depths_and_no_data():
    assert_decodes(tiff(255 - GREY, photometric="miniswhite"), GREY)
    assert_decodes(tiff(65535 - BANDS[..., 0], photometric="miniswhite"), BANDS[..., 0])
    assert_decodes(tiff(signed := (GREY - 128).view(np.int8)), signed)
    assert_decodes(tiff(GREY >> 4, bitspersample=4), (GREY >> 4) * 17)
    holed = np.where(GREY > 200, 7, BANDS[..., 0])
    assert_decodes(tiff(holed, extratags=[(42113, "s", 0, "7", True)]), np.where(GREY > 200, np.nan, holed))


def test_tiff_previews_are_passed_over():
    with tifffile.TiffWriter(file := io.BytesIO()) as writer:
        writer.write(RGB[::4, ::4], subfiletype=1, metadata=None)
        writer.write(RGB, metadata=None)
    assert_decodes(file.getvalue(), RGB)


@pytest.mark.parametrize("kind", ["imagej", "ome"])
def test_stacks_keep_their_channels_and_are_projected(kind):
    channels = BANDS.transpose(2, 0, 1)
    assert_decodes(tiff(channels, metadata={"axes": "CYX"}, **{kind: True}), BANDS)
    stack = np.zeros((2, 3, *channels.shape), np.uint16)
    stack[1, 0, :, :20], stack[0, 2, :, 20:] = channels[:, :20], channels[:, 20:]
    data = tiff(stack, metadata={"axes": "TZCYX"}, **{kind: True})
    assert_decodes(data, BANDS, "maximum projection")
    for share in (0.1, 0.6, 0.99):
        with pytest.raises(UnreadablePicture, match="truncated"):
            decode(data[: int(share * len(data))])


def test_pages_with_no_stated_meaning():
    assert_decodes(tiff(BANDS), BANDS)  # an array, saved as it was
    assert_decodes(tiff(BANDS.transpose(2, 0, 1)), BANDS)
    assert_decodes(tiff(*BANDS.transpose(2, 0, 1), metadata=None), BANDS.max(2), "maximum projection")
    assert_decodes(tiff(GREY, 255 - GREY, metadata=None), GREY, "first")
    assert_decodes(saved(GREY, "PNG", save_all=True, append_images=[Image.fromarray(~GREY)]), GREY, "first")


def test_deep_colour_keeps_its_values():
    colour = np.ascontiguousarray(BANDS[..., :3])
    assert_decodes(b"P6\n# a remark\n64 48\n4095\n" + colour.astype(">u2").tobytes(), colour)
    assert_decodes(imagecodecs.png_encode(colour), colour)
    for container in ("jp2", "j2k"):
        assert_decodes(imagecodecs.jpeg2k_encode(BANDS, codecformat=container, planar=False), BANDS)


def test_lossless_and_12_bit_jpeg():
    data = imagecodecs.jpeg8_encode(GREY, lossless=True)
    np.testing.assert_array_equal(read_image(data, 8), read_image(GREY, 8))
    twelve = decode(imagecodecs.jpeg8_encode(BANDS[..., 0].copy(), 99, bitspersample=12)).pixels
    assert np.abs(twelve - BANDS[..., :1].astype(int)).mean() < 4


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_blocks": 1}])
def test_a_jpeg_may_lack_its_end_marker_and_no_more(options):
    data = saved(RGB[:24, :40], "JPEG", quality=90, **options)
    for lost in (1, 2):
        assert_decodes(data[:-lost], read_image(data))
    for length in range(200, len(data) - 4):
        with pytest.raises(UnreadablePicture, match="truncated"):
            decode(data[:length], 4)


def test_phones_formats_are_upright():
    picture = read_image(HEIC).astype(int)
    assert picture.shape == (32, 16, 3)
    assert np.abs(picture[[3, -3], 8] - [[255, 0, 0], [0, 0, 255]]).max() < 12
    (exif := Image.Exif())[274] = 6
    assert np.abs(read_image(saved(RGB, "AVIF", quality=99, exif=exif)) - np.rot90(RGB, -1).astype(int)).mean() < 4


def test_dicom_is_rescaled_and_the_right_way_round():
    values = BANDS[..., 0].copy()
    assert_decodes(dicom(values, RescaleSlope=0.5, RescaleIntercept=-1024), values / 2 - 1024)
    assert_decodes(dicom(4095 - values, photometric="MONOCHROME1"), values)
    assert_decodes(dicom(values, PixelPaddingValue=5), np.where(values == 5, np.nan, values))
    assert_decodes(dicom(np.stack([values // 2, values])), values, "maximum projection")
    assert_decodes(dicom(RGB, photometric="RGB"), RGB)


@pytest.mark.filterwarnings("ignore:End of file")
@pytest.mark.parametrize(
    ("syntax", "encode"),
    [
        (uid.JPEGLosslessSV1, lambda x: imagecodecs.jpeg8_encode(x.view("u2") & 4095, lossless=True, bitspersample=12)),
        (uid.JPEGLSLossless, lambda x: imagecodecs.jpegls_encode(x.view("u2"))),
        (uid.JPEG2000Lossless, lambda x: imagecodecs.jpeg2k_encode(x, codecformat="j2k")),
    ],
)
def test_compressed_dicom_keeps_its_sign(syntax, encode):
    values = BANDS[..., 0].astype(np.int16) - 2048
    assert_decodes(data := dicom(values, syntax, encode), values)
    with pytest.raises(UnreadablePicture, match="truncated"):
        decode(data[:-900])


def test_other_formats_are_named(tmp_path):
    assert not SUFFIXES & OTHER_SUFFIXES
    (tmp_path / "a.NEF").write_bytes(tiff(RGB))
    mosaic = tiff(GREY, photometric="cfa", metadata=None)
    for source, name in [(tmp_path / "a.NEF", "camera raw"), (mosaic, "camera raw"), (b"8BPS\0\1", "Photoshop")]:
        with pytest.raises(UnreadablePicture, match=f"{name} files are not supported"):
            decode(source)


@pytest.mark.parametrize(
    ("tags", "limit"),
    [
        ({"Rows": 20000, "Columns": 20000}, "200 megapixels"),
        ({"NumberOfFrames": 10**6}, "limit of 20,000"),
        ({"SamplesPerPixel": 900}, "limit of 512"),
        ({"Rows": 9000, "Columns": 9000, "NumberOfFrames": 99}, "values"),
    ],
)
def test_limits_are_checked_in_the_header(tags, limit):
    with pytest.raises(UnreadablePicture, match=limit):
        decode(dicom(GREY, **tags))


def test_an_oversized_tiff_is_refused_from_its_header():
    with tifffile.TiffFile(file := io.BytesIO(tiff(GREY, metadata=None, compression="lzw"))) as opened:
        for name in ("ImageWidth", "ImageLength", "RowsPerStrip"):
            opened.pages.first.tags[name].overwrite(60000)
    with pytest.raises(UnreadablePicture, match="200 megapixels"):
        decode(file.getvalue())
