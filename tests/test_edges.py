import cv2
import numpy as np
import pytest

from salbow.errors import SalbowError
from salbow.vision.edges import edge_maps, estimate_lambda


def two_steps():
    """A step of 100 where saliency is 0.25, and one of 80 where it is 1.5: strengths 12.5 and 60."""
    image = np.tile(np.repeat(np.uint8([0, 100, 180]), 20), (30, 1))
    return image, np.tile(np.repeat(np.float32([0.25, 1.5]), 30), (30, 1))


def test_lambda_drops_the_edge_that_is_not_salient():
    image, saliency = two_steps()
    lam = estimate_lambda(image, saliency)
    assert lam == 12.5
    edges, masked, kept = edge_maps(image, saliency, lam)
    assert (edges[:, :30].sum(), edges[:, 30:].sum()) == (30, 30)
    np.testing.assert_array_equal(masked, edges * saliency / 2)
    np.testing.assert_array_equal(kept, edges * (saliency > 1))


def test_lambda_maximises_equation_11():
    rng = np.random.default_rng(0)
    image = cv2.resize(rng.integers(0, 256, (16, 16, 3), np.uint8), (64, 64))
    salient = np.indices((64, 64))[1] > 24
    saliency = (rng.uniform(0.4, 0.7, (64, 64)) + 0.6 * salient).astype(np.float32)
    dy, dx = np.gradient(np.pad(image, ((1, 1), (1, 1), (0, 0)), "edge").astype(float), axis=(0, 1))
    s = saliency * np.hypot(dy, dx).max(axis=2)[1:-1, 1:-1]
    edges = edge_maps(image, saliency, 0)[0] > 0

    def gain(lam):
        preserved = s * (s > lam)
        return preserved[edges & salient].mean() - preserved[edges & ~salient].mean()

    best = max(gain(lam) for lam in s[edges])
    assert gain(estimate_lambda(image, saliency) + 1e-4) == pytest.approx(best)


def test_a_colour_edge_counts_in_its_strongest_plane():
    image, saliency = two_steps()
    assert estimate_lambda(np.dstack([image // 2, image, 0 * image]), saliency) == 12.5


def test_an_empty_region_counts_as_zero():
    image, saliency = two_steps()
    assert estimate_lambda(np.minimum(image, 100), saliency) == 12.5
    assert estimate_lambda(np.maximum(image, 100), saliency) == 1


@pytest.mark.parametrize("shape", [(1, 1), (1, 50, 3), (50, 1), (20, 20, 3)])
def test_no_edges(shape):
    image, saliency = np.full(shape, 9, np.uint8), np.ones(shape[:2], np.float32)
    assert estimate_lambda(image, saliency) == 1
    np.testing.assert_array_equal(edge_maps(image, saliency, 1), np.zeros((3, *shape[:2])))


def test_a_map_of_another_size_is_refused():
    image, saliency = two_steps()
    with pytest.raises(SalbowError, match="of its size"):
        estimate_lambda(image, saliency.T)
