import numpy as np
import pytest

import vlfeat
from salbow.learning import pooling
from salbow.learning.fisher import Mixture, principal_axes

RANDOM = np.random.default_rng(0)
MEANS = np.array([[0, 0, 0], [6, 0, 1], [0, 7, -4]])
X = (MEANS[RANDOM.choice(3, 6000, p=[0.5, 0.3, 0.2])] + RANDOM.normal(size=(6000, 3)) * [1, 0.7, 1.2]).astype("f4")


def test_the_mixture_finds_its_gaussians():
    mixture = Mixture.fit(X, 3, iterations=30)
    order = np.argsort(-mixture.priors)
    np.testing.assert_allclose(mixture.priors[order], [0.5, 0.3, 0.2], atol=0.02)
    np.testing.assert_allclose(mixture.means[order], MEANS, atol=0.1)
    np.testing.assert_allclose(mixture.deviations, [[1, 0.7, 1.2]] * 3, atol=0.06)


@pytest.mark.skipif(not vlfeat.LIBRARY, reason="needs VLFeat: apt-get install libvlfeat1")
def test_fisher_vectors_are_vlfeats():
    mixture, x = Mixture.fit(X, 8), X[:700] * 1.2 + 0.3
    where = pooling.cells(["1x1"], np.zeros((len(x), 2), "f4"), None)
    ours = mixture.encode(x, *mixture.posteriors(x), where)[0].astype(float)
    theirs = vlfeat.fisher(x, mixture.means, mixture.deviations**2, mixture.priors)
    assert ours @ theirs / np.linalg.norm(ours) > 0.999


def test_a_cell_encodes_its_own_patches():
    mixture, x, centres = Mixture.fit(X, 8), X[:500], RANDOM.random((500, 2), "f4")
    cells = mixture.gradients(x, *mixture.posteriors(x), pooling.cells(["2x2"], centres, None))
    corner = (centres[:, 0] >= 0.5) & (centres[:, 1] < 0.5)
    alone = mixture.gradients(x[corner], *mixture.posteriors(x[corner]), pooling.cells(["1x1"], centres[corner], None))
    np.testing.assert_allclose(cells[1], alone[0], atol=1e-3)


def test_principal_axes_decorrelate():
    covariance = np.cov((X @ principal_axes(X, 2)).T)
    assert covariance[0, 0] == pytest.approx(1, abs=0.01) and covariance[1, 1] < 1 and abs(covariance[0, 1]) < 1e-3
