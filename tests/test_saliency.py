import cv2
import numpy as np
import pytest

from salbow.errors import SalbowError
from salbow.vision.context_aware import _unlikeness
from salbow.vision.histogram_contrast import histogram_contrast
from salbow.vision.saliency import saliency_map

METHODS = ["both", "hc", "context"]
SHAPES = [(1, 1), (1, 1, 3), (2, 3, 3), (1, 700, 3), (700, 2), (15, 15, 3), (260, 333, 3)]


def noise(shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def disc():
    """A red disc off the centre of a noisy green field, and its mask."""
    inside = np.hypot(*np.ogrid[-40:80, -100:60]) < 14
    return np.where(inside[..., None], (200, 30, 30), (40, 120, 50)).astype(np.uint8) + noise(
        (120, 160, 3)
    ) // 16, inside


@pytest.mark.parametrize(("method", "name", "least"), [("hc", "hc.png", 0.99), ("context", "context.jpg", 0.80)])
def test_agrees_with_the_authors_maps(data, method, name, least):
    correlations = []
    for path in sorted((data / "saliency").glob("????.jpg")):
        theirs = cv2.imread(str(path.with_name(f"{path.stem}_{name}")), cv2.IMREAD_GRAYSCALE)
        ours = saliency_map(cv2.imread(str(path))[..., ::-1], method)
        ours = cv2.resize(ours, theirs.shape[::-1], interpolation=cv2.INTER_AREA)
        correlations.append(np.corrcoef(ours.ravel(), theirs.ravel())[0, 1])
    assert len(correlations) == 12
    assert np.mean(correlations) >= least


@pytest.mark.parametrize("method", METHODS)
def test_an_object_stands_out(method):
    image, inside = disc()
    saliency = saliency_map(image, method)
    assert (saliency.min(), saliency.max()) == (0, 2)
    assert saliency[inside].mean() > 1 > 0.25 > saliency[~inside].mean()


def test_both_is_the_stretched_mean():
    image = disc()[0]
    mean = saliency_map(image, "hc") + saliency_map(image, "context")
    np.testing.assert_allclose(saliency_map(image), 2 * (mean - mean.min()) / np.ptp(mean), atol=1e-5)


def test_contrast_is_the_mean_distance_in_lab():
    image = np.zeros((10, 40, 3), np.uint8)
    image[:, 30:] = 255
    np.testing.assert_allclose(histogram_contrast(image)[5, [0, -1]], [25, 75], atol=0.01)


@pytest.mark.parametrize("count", [2, 50])
def test_the_search_finds_the_best_matches(count):
    rng = np.random.default_rng(0)
    patches, others = rng.random((5, 7, 18), np.float32), rng.random((count, 18), np.float32)
    gaps = patches[:, :, None] - others
    d = np.linalg.norm(gaps[..., 2:], axis=-1) / (1 + 3 * np.linalg.norm(gaps[..., :2], axis=-1))
    np.testing.assert_allclose(_unlikeness(patches, others), np.sort(d)[..., :4].mean(axis=-1), rtol=1e-5)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", SHAPES)
def test_any_size_and_one_colour(shape, method):
    saliency = saliency_map(noise(shape), method)
    assert (saliency.shape, saliency.dtype) == (shape[:2], np.float32)
    assert 0 <= saliency.min() <= saliency.max() <= 2
    for colour in (0, 255, noise(shape)[0, 0]):
        assert (saliency_map(np.full(shape, colour, np.uint8), method) == 1).all()


def test_grey_is_three_equal_planes():
    grey = disc()[0][..., 0]
    np.testing.assert_array_equal(saliency_map(grey), saliency_map(np.dstack([grey] * 3)))


def test_bad_input_is_refused():
    with pytest.raises(SalbowError, match="both, hc, context"):
        saliency_map(noise((4, 4)), "spectral")
    for image in (np.zeros((4, 4)), noise((4, 4, 4)), noise((0, 4)), noise(4)):
        with pytest.raises(SalbowError, match="uint8 pixels"):
            saliency_map(image)
