import json

import cv2
import numpy as np
import pytest

from salbow.errors import SalbowError
from salbow.pictures import UnreadablePicture, choose_levels, decode, extent, n_triples, read_image, rgb


def blotches(seed, top=4000, channels=1, dtype=np.uint16, low=0):
    values = cv2.resize(np.random.default_rng(seed).random((8, 10, channels)), (80, 64))
    values = (values - values.min()) / np.ptp(values)
    return np.atleast_3d(low + values * (np.array(top) - low)).astype(dtype)


def levels_of(pictures, size=None):
    return choose_levels(json.loads(json.dumps(extent(decode(p, size).pixels), allow_nan=False)) for p in pictures)


def test_everyday_pictures_need_no_levels():
    assert levels_of([blotches(0, 255, 3, np.uint8), blotches(1, 40, 1, np.uint8)]) == () == choose_levels([])
    assert levels_of([blotches(0, 1, 3, float), blotches(2, 200, 3, np.uint8)]) == ()
    assert levels_of([blotches(0, 1, 3, float), blotches(1, 260, 3, float)]) == ()
    assert n_triples(()) == 1


@pytest.mark.parametrize(("dtype", "top"), [(np.uint16, 60000), (np.uint16, 60), (np.int32, 1e6), (float, 3e-5)])
def test_dim_pictures_stay_dim(dtype, top):
    dim, bright = blotches(0, top / 4, dtype=dtype), blotches(0, top, dtype=dtype)
    levels = levels_of([dim, bright])
    dim, bright = (rgb(decode(picture).pixels, levels) for picture in (dim, bright))
    assert bright.max() > 120 and bright.mean() / dim.mean() == pytest.approx(4, rel=0.1)


@pytest.mark.parametrize(
    ("low", "top", "dtype"),
    [(29000, 30500, np.uint16), (-1024, 2900, np.int16), (281, 305, float), (-32, -4, float), (-2.2, 2.6, float)],
)
def test_contrast_is_kept_wherever_the_values_lie(low, top, dtype):
    pictures = [blotches(n, top, dtype=dtype, low=low) for n in range(4)]
    shown = rgb(decode(pictures[0]).pixels, levels_of(pictures))
    assert np.ptp(shown) > 100 and np.isin(shown, (0, 255)).mean() < 0.01


@pytest.mark.parametrize("size", [None, 23])
@pytest.mark.parametrize(
    ("where", "value", "dtype"),
    [(np.s_[9, 9], value, np.uint16) for value in (65535, 40000)]
    + [(np.s_[:, :2], value, dtype) for value, dtype in [(65535, np.uint16), (32767, np.int16), (-32768, np.int16)]]
    + [(np.s_[:40], value, float) for value in (-9999, np.nan, np.inf, -3.4e38, -1.7e308, 1e20)],
)
def test_hot_pixels_and_no_data_move_nothing(where, value, dtype, size):
    clean = [blotches(n, 3900, dtype=dtype) for n in range(5)]
    marked = [picture.copy() for picture in clean]
    for picture in marked:
        picture[where] = value
    assert levels_of(marked, size) == levels_of(clean, size) == ((0, 4096),)
    np.testing.assert_array_equal(read_image(marked[0])[44:, 4:], read_image(clean[0])[44:, 4:])


def test_saturated_spots_stay_white_and_scattered_gaps_do_not_spread():
    picture = blotches(0, 300)
    picture[8:16, 8:16] = 65535
    assert rgb(decode(picture, 40).pixels, levels_of([picture]))[4:8, 4:8].min() == 255
    picture = np.full((64, 80), 7.0)
    picture[::2, ::2] = np.nan
    np.testing.assert_allclose(decode(picture, 20).pixels, 7, rtol=1e-5)


def test_levels_ignore_order_and_strays_and_seldom_change():
    pictures = [blotches(n, top) for n, top in enumerate(np.random.default_rng(0).uniform(900, 3500, 60))]
    assert {levels_of(pictures[:n]) for n in range(10, 60, 7)} == {levels_of(pictures[::-1])} == {((0, 4096),)}
    assert levels_of([*pictures[:12], blotches(0, 60000), np.full((9, 9), np.nan)]) == ((0, 4096),)


def test_a_faint_channel_gets_its_own_range_and_a_colour_cast_stays():
    assert levels_of([blotches(0, [4000, 200, 2000], 3)]) == ((0, 4096), (0, 256), (0, 4096))


@pytest.mark.parametrize(
    ("n_channels", "dtype"), [*((n, np.uint16) for n in (1, 2, 3, 4, 5, 8, 13)), (2, np.uint8), (5, np.uint8)]
)
def test_every_channel_shows(n_channels, dtype):
    picture = blotches(0, 250, n_channels, dtype)
    levels = choose_levels([extent(picture)])
    for channel in range(n_channels):
        changed = picture.copy()
        changed[..., channel] = 0
        views = [(rgb(picture, levels, n), rgb(changed, levels, n)) for n in range(n_triples(levels))]
        assert all(a.shape == (64, 80, 3) and a.dtype == np.uint8 and a.flags.c_contiguous for a, _ in views)
        assert max((a != b).any((0, 1)).sum() for a, b in views) == (3 if n_channels <= 8 or channel == 12 else 1)


def test_a_few_deep_pictures_look_like_the_8_bit_ones_beside_them():
    photos = [blotches(n, 120, 3, np.uint8) for n in range(5)]
    deep = [photos[0].astype(np.uint16) << 4, photos[1][..., :1].astype(np.uint16) << 4]
    levels = levels_of(photos + deep)
    assert n_triples(levels) == 1
    for picture, twin in [(photos[2], photos[2]), (deep[0], photos[0]), (deep[1], photos[1][..., :1])]:
        np.testing.assert_array_equal(rgb(picture, levels), rgb(twin))


def test_pictures_that_cannot_be_compared_are_named():
    with pytest.raises(SalbowError, match=r"2 with 1 or 3 channels.*1 with 5 channels \(such as c\)"):
        choose_levels([extent(blotches(0, channels=n)) for n in (1, 3, 5)], "abc")
    with pytest.raises(SalbowError, match="1 with fractions up to 1, 1 with whole numbers"):
        levels_of([blotches(0), blotches(1, 0.9, dtype=float)])
    with pytest.raises(UnreadablePicture, match="have 5 channels, and this has 3"):
        rgb(blotches(0, channels=3), ((0, 4096),) * 5)
    assert rgb(np.full((2, 2, 3), (0, 2048, 4095), np.uint16), ((0, 4096),))[0, 0].tolist() == [0, 128, 255]


@pytest.mark.parametrize("value", [0, 500, -3.5, np.nan])
def test_blank_pictures(value):
    picture = decode(np.full((6, 6), value)).pixels
    assert np.ptp(rgb(picture, choose_levels([extent(picture)]))) == 0
