import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from salbow.errors import SalbowError
from salbow.vision.diffusion import converge, diffuse, diffusivity


def scene(shape, seed=0):
    """Noise, and a random saliency map."""
    rng = np.random.default_rng(seed)
    return rng.integers(0, 256, shape, np.uint8), rng.uniform(0, 2, shape[:2]).astype(np.float32)


def plain_g(u, saliency, lam, m=100, presmooth=0):
    if presmooth:
        u = cv2.GaussianBlur(u, (0, 0), presmooth, borderType=cv2.BORDER_REFLECT)
    gradient = np.gradient(np.pad(u, ((1, 1), (1, 1), (0, 0)), "edge"), axis=(0, 1))
    norm = np.sqrt(np.square(gradient).sum(axis=(0, 3)))[1:-1, 1:-1]
    return 1 / (1 + (norm / lam) ** 2) if saliency is None else diffusivity(saliency * norm, lam, m)


def implicit(u, g, tau):
    """(I - 2 tau A)^-1 along each row, with dense matrices."""
    difference = np.diff(np.eye(g.shape[1]), axis=0)
    minus_a = difference.T @ ((g[:, 1:] + g[:, :-1])[..., None] / 2 * difference)
    return np.linalg.solve(np.eye(g.shape[1]) + 2 * tau * minus_a, u)


def divergence(u, g):
    """The part of div(g grad u) along the first axis."""
    flux = (g[1:] + g[:-1])[..., None] / 2 * np.diff(u, axis=0)
    return np.diff(flux, axis=0, prepend=0, append=0)


def test_equation_8():
    np.testing.assert_allclose(diffusivity([0, 5, 10, 20, 1e9], 10), [1, 1, 1 - 1 / np.e, 0, 0], atol=1e-12)
    assert diffusivity(20, 10, m=2, c=3) == pytest.approx(1 - np.exp(-3 / 4))


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (2, 2), (16, 32), (53, 71)])
@pytest.mark.parametrize(("salient", "m", "presmooth"), [(False, 100, 0), (True, 4, 0), (True, 4, 1)])
def test_a_step_solves_both_systems(shape, salient, m, presmooth):
    image, saliency = scene((*shape, 3))
    u, saliency = image.astype(float), saliency if salient else None
    g = plain_g(u, saliency, 60, m, presmooth)
    expected = (implicit(u, g, 2) + implicit(u.swapaxes(0, 1), g.T, 2).swapaxes(0, 1)) / 2
    (picture,) = diffuse(image, saliency, 60, [2], m=m, presmooth=presmooth)
    np.testing.assert_allclose(picture, expected, atol=0.05)


@pytest.mark.parametrize("salient", [False, True])
def test_small_steps_follow_the_explicit_scheme(salient):
    image, saliency = (cv2.resize(small, (36, 28)) for small in scene((7, 9, 3)))
    u, saliency = image.astype(float), saliency if salient else None
    for _ in range(200):
        g = plain_g(u, saliency, 30)
        u += 0.01 * (divergence(u, g) + divergence(u.swapaxes(0, 1), g.T).swapaxes(0, 1))
    (picture,) = diffuse(image, saliency, 30, [2], tau=0.01)
    assert np.abs(picture - u).mean() < 0.02 * np.abs(image - u).mean()


def test_without_saliency_anywhere_it_is_a_gaussian_blur():
    image, saliency = scene((60, 70))
    (picture,) = diffuse(image, 0 * saliency, 1, [8], tau=0.01)
    blurred = cv2.GaussianBlur(image.astype(float), (0, 0), 4, borderType=cv2.BORDER_REFLECT)
    np.testing.assert_allclose(picture, blurred, atol=0.3)


@given(
    shape=st.tuples(st.integers(1, 70), st.integers(1, 70), st.just(3)),
    seed=st.integers(0, 99),
    lam=st.floats(0.1, 300),
    tau=st.floats(0.01, 100),
    salient=st.booleans(),
)
def test_invariants(shape, seed, lam, tau, salient):
    image, saliency = scene(shape, seed)
    before = image.astype(float)
    for picture in diffuse(image, saliency if salient else None, lam, [tau, 2 * tau, 4 * tau], tau=tau):
        assert (picture.shape, picture.dtype) == (shape, np.float32)
        after = picture.astype(float)
        np.testing.assert_allclose(after.mean(axis=(0, 1)), before.mean(axis=(0, 1)), atol=0.02)
        assert (after.min(axis=(0, 1)) >= before.min(axis=(0, 1)) - 0.02).all()
        assert (after.max(axis=(0, 1)) <= before.max(axis=(0, 1)) + 0.02).all()
        assert (after.var(axis=(0, 1)) <= before.var(axis=(0, 1)) + 0.02).all()
        before = after


def test_grey_is_three_equal_planes():
    grey, saliency = scene((30, 45))
    (one,), (three,) = (diffuse(image, saliency, 60, [30], m=4) for image in (grey, np.dstack([grey] * 3)))
    np.testing.assert_allclose(three, np.dstack([one] * 3), atol=0.1)


def test_a_salient_edge_stays_and_the_same_edge_elsewhere_goes():
    image = np.tile(np.repeat(np.uint8([50, 150, 50]), 40), (8, 1))
    saliency = np.tile(np.repeat(np.float32([2, 0.05]), 60), (8, 1))
    jumps = np.abs(np.diff(diffuse(image, saliency, 10, [100])[0][4]))
    assert jumps[39] > 95
    assert jumps[79] < 4


def test_each_time_stands_alone():
    image, saliency = scene((20, 30, 3))
    times = [25, 0, 3.5, 25, 40]
    pictures = diffuse(image, saliency, 60, times)
    np.testing.assert_array_equal(pictures[1], image)
    for t, picture in zip(times, pictures, strict=True):
        np.testing.assert_array_equal(picture, diffuse(image, saliency, 60, [t])[0])
    (twenty,) = diffuse(image, saliency, 60, [20])
    np.testing.assert_allclose(pictures[0], diffuse(twenty, saliency, 60, [5])[0], atol=0.01)


def test_convergence_is_the_first_small_change():
    image, saliency = scene((40, 50, 3))
    pictures, (middle, last) = converge(image, saliency, 80, tau=5, tolerance=0.1)
    history = np.array(diffuse(image, saliency, 80, range(0, 5 * last + 1, 5), tau=5))
    changes = np.abs(np.diff(history, axis=0)).mean(axis=(1, 2, 3))
    assert changes[-1] < 0.1 <= changes[:-1].min()
    assert middle == int(last / 3) > 0
    np.testing.assert_array_equal(pictures, history[[middle, last]])
    np.testing.assert_array_equal(pictures, diffuse(image, saliency, 80, tau=5, tolerance=0.1))
    assert converge(image, saliency, 80, tolerance=0, max_steps=7)[1] == (2, 7)


def test_a_blank_picture_converges_at_once():
    pictures, steps = converge(np.full((9, 9), 200, np.uint8), np.ones((9, 9)), 1)
    assert steps == (0, 1)
    assert (np.array(pictures) == 200).all()


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"times": [-1]}, "times"),
        ({"lam": 0}, "lam=0"),
        ({"tau": 0}, "tau=0"),
        ({"saliency": np.ones((5, 4))}, "saliency map"),
        ({"image": np.ones((4, 5, 4))}, "shaped"),
    ],
)
def test_bad_input_is_refused(wrong, message):
    with pytest.raises(SalbowError, match=message):
        diffuse(**{"image": np.ones((4, 5)), "saliency": None, "lam": 1} | wrong)
