import os
import subprocess
import sys

import numpy as np
import pytest
import skimage.data
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans

import salbow
from salbow.learning import pooling
from salbow.learning.codebook import assign
from salbow.learning.search import Index, products


def squares(x, words):
    return ((x[:, None].astype(int) - words) ** 2).sum(axis=2)


@given(st.integers(0, 60), st.integers(1, 1100), st.sampled_from([1, 7, 128, 384]), st.sampled_from([2, 128]))
def test_the_search_is_brute_force_exactly(n, n_words, depth, levels):
    random = np.random.default_rng(n)
    x, words = (random.integers(0, levels, (rows, depth), dtype=np.uint8) for rows in (n, n_words))
    for k in (1, 5):
        found, distances = Index(words).nearest(x, k)
        np.testing.assert_array_equal(found, squares(x, words).argsort(axis=1, kind="stable")[:, :k])
        np.testing.assert_array_equal(distances, np.sort(squares(x, words), axis=1)[:, :k])


@pytest.mark.parametrize("depth", [3, 128, 20001])
def test_integer_products_are_exact_at_the_extremes(depth):
    random = np.random.default_rng(0)
    a, b = random.integers(0, 128, (31, depth), np.uint8), random.integers(-128, 128, (70, depth), np.int8)
    a[0], b[0], b[1] = 127, 127, -128
    np.testing.assert_array_equal(products(a, b), a.astype(int) @ b.astype(int).T)


@pytest.mark.parametrize("features", ["", "+avx,+avx2,+fma"])
def test_the_search_is_exact_on_other_processors(features):
    """Without AVX2, the kernel is the portable one that Arm gets too."""
    if features and "avx2" not in __import__("llvmlite.binding").binding.get_host_cpu_features().flatten():
        pytest.skip("needs a processor with AVX2")
    tests = [f"{__file__}::{test.__name__}" for test in EXACT]
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features}
    result = subprocess.run([sys.executable, "-m", "pytest", "-q", *tests], env=environment, capture_output=True)
    assert result.returncode == 0, result.stdout.decode()


EXACT = (test_the_search_is_brute_force_exactly, test_integer_products_are_exact_at_the_extremes)


@pytest.mark.parametrize("kind", ["bytes", "floats", "large bytes"])
def test_k_means_is_as_good_as_scikit_learns(kind):
    x = salbow.dense_sift(skimage.data.camera(), 8, 8)[1]
    x = {"bytes": x, "floats": x / 256 - 0.1, "large bytes": x * 2}[kind]
    book = salbow.Codebook(60).fit(x)
    distances = ((x[:, None] - book.cluster_centers_.astype(float)) ** 2).sum(axis=2)
    np.testing.assert_array_equal(book.predict(x), distances.argmin(axis=1))
    theirs = KMeans(60, init="random", n_init=1, max_iter=10, random_state=0).fit(x)
    assert distances.min(axis=1).sum() < 1.03 * theirs.inertia_


def test_fewer_patches_than_words():
    x = np.array([[1, 2], [9, 9], [1, 2]], np.uint8)
    assert sorted(salbow.Codebook(50).fit(x).cluster_centers_.tolist()) == [[1, 2], [9, 9]]


def test_soft_words_share_a_weight_of_one():
    words = np.array([[0], [10], [20], [30], [40], [127]], np.uint8)
    found, shares = assign(Index(words), np.array([[8]], np.uint8), variance=50)
    expected = np.exp(-np.array([4, 64, 144, 484, 1024]) / 100)
    assert found.tolist() == [[1, 0, 2, 3, 4]]
    np.testing.assert_allclose(shares[0], expected / expected.sum(), rtol=1e-5)


def test_pooling():
    centres = np.array([[0.1, 0.1], [0.2, 0.1], [0.9, 0.5], [0.1, 0.9]], np.float32)
    words, shares = np.array([[0], [0], [1], [1]], np.int32), np.ones((4, 1), np.float32)
    saliency = np.array([[2, 0], [1, 0]], np.float32)
    where = pooling.cells(["1x1", "2x2", "1x3", "salient"], centres, saliency)
    summed, peaks = ([h / 65535 for h in pooling.histograms(words, shares, 2, where, most)] for most in (False, True))
    np.testing.assert_allclose(summed[0], [1, 1, 0])
    np.testing.assert_allclose(summed[1], [1, 0, 0, 0, 0, 0.5, 0, 0.5, 0], atol=1e-4)
    np.testing.assert_allclose(summed[2], [1, 0, 0, 0.5, 0, 0.5, 0], atol=1e-4)
    np.testing.assert_allclose(summed[3], [1, 0.125, 0], atol=2e-3)
    np.testing.assert_allclose(peaks[2], [1, 0, 0, 1, 0, 1, 0])


def test_no_patch_is_a_word_of_its_own():
    where = pooling.cells(["1x1"], np.zeros((0, 2), np.float32), None)
    (empty,) = pooling.histograms(np.zeros((0, 1), np.int32), np.zeros((0, 1), np.float32), 3, where, False)
    assert empty.tolist() == [0, 0, 0, 65535]
