import numpy as np
import pytest
from scipy.linalg import eigh

import salbow
from salbow.learning.selection import top

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize("dtype", [np.uint8, float])
def test_lsda_is_its_dense_formula(dtype):
    y = RANDOM.integers(0, 3, 200)
    x = (RANDOM.integers(0, 100, (200, 12)) + 10 * y[:, None] * (np.arange(12) < 3)).astype(dtype)
    distances = ((x[:, None].astype(float) - x) ** 2).sum(axis=2)
    graph = np.zeros((200, 200), bool)
    np.put_along_axis(graph, distances.argsort(axis=1, kind="stable")[:, :6], True, axis=1)
    graph |= graph.T
    within, between = 1.0 * (graph & (y[:, None] == y)), 1.0 * (graph & (y[:, None] != y))
    centred = x - x.mean(axis=0)
    left = centred.T @ (0.1 * (np.diag(between.sum(axis=1)) - between) + 0.9 * within) @ centred
    vectors = eigh(left, centred.T @ np.diag(within.sum(axis=1)) @ centred)[1][:, ::-1][:, :4]
    expected = centred @ (vectors / np.linalg.norm(vectors, axis=0))
    np.testing.assert_allclose(np.abs(salbow.LSDA(4).fit(x, y).transform(x)), np.abs(expected), atol=1e-3)


def test_the_rules():
    x = np.array([[9, 0], [8, 0], [0, 7], [6, 0], [1, 1], [0, 3], [0, 1], [4, 0]], np.uint8)
    tiles, axes = np.array([5, 5, 5, 5, 0, 0, 0, 0]), np.array([[1.0, 0], [0, -1]])
    assert top(x, tiles, "lsda", axes, 0.5).tolist() == [0, 1, 2, 3]
    assert top(x, tiles, "spread", axes, 0.5).tolist() == [0, 7, 1, 5]
    chosen = top(x, tiles, "random", None, 0.5).tolist()
    assert len(set(chosen)) == 4 and chosen == top(x.copy(), tiles, "random", None, 0.5).tolist()
    assert all(len(top(x[:0], tiles[:0], rule, axes, 0.5)) == 0 for rule in ("lsda", "spread", "random"))
