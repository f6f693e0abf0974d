import numpy as np
import pytest
import skimage.data

import salbow
import vlfeat
from salbow.descriptors import descriptor
from salbow.recipe import Sampling
from salbow.vision import samplers
from salbow.vision.descriptors import local_colour

CAMERA = skimage.data.camera()[60:280, 150:401]
CAT = skimage.data.chelsea()[::2, ::2].copy()
needs_vlfeat = pytest.mark.skipif(not vlfeat.LIBRARY, reason="needs VLFeat: apt-get install libvlfeat1")


def describe(level, names, fade=0):
    level = level._replace(shared={})
    return {name: descriptor(name)(level, Sampling(fade=fade)) for name in names}


def cosines(a, b):
    a, b = a.astype(float), b.astype(float)
    return (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)


@needs_vlfeat
@pytest.mark.parametrize("bin_size, step", [(4, 2), (4, 6), (8, 2), (8, 3), (8, 8), (6, 4), (16, 20)])
def test_dense_sift_is_vlfeats(bin_size, step):
    frames, descriptors = salbow.dense_sift(CAMERA, bin_size, step)
    their_frames, theirs = vlfeat.DenseSift(bin_size, step)(CAMERA)
    np.testing.assert_array_equal(frames, their_frames)
    assert cosines(descriptors, theirs).mean() > 0.9995
    assert cosines(descriptors, theirs).min() > 0.95  # a byte holds values up to 1/2


def test_sift_ignores_brightness_and_contrast():
    plain, changed = (salbow.dense_sift(picture)[1].astype(int) for picture in (CAMERA, CAMERA / 255 + 0.25))
    assert np.abs(plain - changed).max() <= 1


def test_blank_and_small_pictures():
    assert not salbow.dense_sift(np.full((40, 40), 7))[1].any()
    frames, descriptors = salbow.dense_sift(np.zeros((24, 300)))
    assert frames.shape == (0, 2) and descriptors.shape == (0, 128)


def test_the_contrast_floor_drops_flat_patches():
    ramps = np.hstack([np.tile(np.arange(60.0), (40, 1)), np.tile(60 + 3 * np.arange(60.0), (40, 1))])
    counts = [len(salbow.dense_sift(ramps, 4, 4, min_contrast=floor)[0]) for floor in (0, 0.9, 3.1)]
    assert counts[0] == counts[1] > counts[2] == 0
    assert salbow.dense_sift(ramps, 4, 4, min_contrast=2.9)[0][:, 0].min() == 66


def test_a_faint_patch_fades_in_proportion():
    ramp = np.tile(np.arange(0, 120, 2, dtype=np.uint8)[:, None], (40, 1, 3))
    level = samplers.grid(ramp, 4, 8)._replace(corners=np.array([[16, 16]], np.int32))
    lengths = [np.linalg.norm(describe(level, ["sift"], fade)["sift"].astype(float)) for fade in (0, 2, 8)]
    np.testing.assert_allclose(lengths, [256, 256, 64], rtol=0.02)


def test_colour_sift_is_sift_on_each_plane():
    r, g, b = np.moveaxis(CAT.astype(float), 2, 0)
    o1, o2, o3 = (r - g) / 2**0.5, (r + g - 2 * b) / 6**0.5, (r + g + b) / 3**0.5
    planes = {
        "opponent-sift": (o1, o2, o3),
        "rgb-sift": (r, g, b),
        "c-sift": (o1 / o3, o2 / o3, o3),
        "rg-sift": (r / (r + g + b), g / (r + g + b), o3),
    }
    for name, ours in describe(samplers.grid(CAT, 4, 6), list(planes)).items():
        plain = np.hstack([salbow.dense_sift(plane, 4, 6)[1] for plane in planes[name]])
        assert np.median(cosines(ours, plain)) > 0.99, name


def test_grey_and_black_pixels_have_no_colour():
    picture = np.repeat(CAMERA[..., None], 3, axis=2)
    picture[:50] = 0
    for values in describe(samplers.grid(picture, 4, 6), ["opponent-sift", "c-sift", "rg-sift"]).values():
        assert not values[:, :256].any() and values[:, 256:].any()


def test_rootsift():
    described = describe(samplers.grid(CAT, 4, 6), ["sift", "rootsift"])
    assert cosines(described["rootsift"], np.sqrt(described["sift"] * 1.0)).mean() > 0.995


def test_local_colour_is_the_mean_and_deviation_of_each_bin():
    import cv2

    level = samplers.grid(CAT, 4, 6)
    (x, y), lab = level.corners[300], cv2.cvtColor(CAT, cv2.COLOR_RGB2Lab)
    bins = lab[y - 2 : y + 14, x - 2 : x + 14].reshape(4, 4, 4, 4, 3)
    expected = np.concatenate([bins.mean(axis=(1, 3)), bins.std(axis=(1, 3))], axis=2)
    np.testing.assert_allclose(local_colour(level)[300], expected.ravel(), atol=0.05)


def blob(x, y, sigma):
    ys, xs = np.indices((200, 200))
    values = 250 * np.exp(-((xs - x) ** 2 + (ys - y) ** 2) / (2 * sigma**2))
    return np.repeat(values.astype(np.uint8)[..., None], 3, axis=2)


@pytest.mark.parametrize("sigma", [2.3, 4.5, 9])
def test_harris_laplace_finds_a_blob_at_its_scale(sigma):
    (level,) = (level for level in samplers.harris_laplace(blob(120, 80, sigma)) if len(level.corners))
    assert 1.6 * 200 / len(level.picture) == pytest.approx(sigma, rel=0.2)
    np.testing.assert_allclose(level.centres.mean(axis=0) * 200, [120, 80], atol=sigma)


def test_dense_interest_points_move_to_the_blob():
    picture = blob(103, 90, 8 / 3)
    levels = samplers.dense_interest_points(picture, 8, 8)
    assert sum(len(level.corners) for level in levels) == len(samplers.grid(picture, 8, 8).corners)
    assert [103, 90] in (levels[1].corners + 12).tolist()
