import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from salbow.learning.folds import folds


def singles(random, counts):
    labels = np.repeat(np.arange(len(counts)), counts)
    return labels, np.arange(len(labels))


def grouped(random, sizes, n_classes):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    return groups % n_classes, groups


SETS = {
    "two classes": lambda random: singles(random, [250, 50]),
    "fifteen classes": lambda random: singles(random, [133] * 15),
    "small classes": lambda random: singles(random, random.integers(3, 11, 100)),
    "classes that vanish": lambda random: singles(random, [1] * 30 + [57] * 10),
    "repeat shots": lambda random: grouped(random, random.integers(1, 5, 300), 4),
    "slides": lambda random: grouped(random, random.integers(20, 80, 17), 2),
    "slides and loose pictures": lambda random: grouped(random, [90] * 8 + [1] * 300, 2),
    "sites": lambda random: (random.choice(2, 800, p=[0.7, 0.3]), np.arange(800) % 8),
    "three shots each": lambda random: grouped(random, [3] * 60, 2),
    "patients": lambda random: (random.integers(0, 4, 800), np.arange(800) // 2),
}


@pytest.mark.parametrize("name", SETS)
def test_an_edit_moves_few_other_pictures(name):
    random = np.random.default_rng(0)
    for _ in range(40):
        labels, groups = SETS[name](random)
        order = random.integers(2**63, size=groups.max() + 1)[groups]
        before = folds(labels, groups, 5, order)
        relabelled, kept = labels.copy(), random.permutation(len(labels))[len(labels) // 100 :]
        relabelled[kept[0]] = random.choice(np.setdiff1d(np.arange(labels.max() + 2), labels[kept[0]]))
        others = groups != groups[kept[0]]
        assert (folds(relabelled, groups, 5, order) != before)[others].mean() <= 0.05
        assert (folds(labels[kept], groups[kept], 5, order[kept]) != before[kept]).mean() <= 0.05


@pytest.mark.parametrize("name", SETS)
def test_only_the_order_matters_and_not_the_numbers(name):
    random = np.random.default_rng(0)
    labels, groups = SETS[name](random)
    order = random.permutation(groups.max() + 1)[groups]
    fold = folds(labels, groups, 5, order)
    assert (fold == folds(1000 - 3 * labels, -groups, 5, order)).all()
    assert (fold != folds(labels, groups, 5, -order)).any()


def test_classes_are_divided_evenly_and_so_is_the_whole():
    labels, groups = SETS["small classes"](np.random.default_rng(0))
    table = np.zeros((100, 5))
    np.add.at(table, (labels, folds(labels, groups, 5)), 1)
    assert np.ptp(table, axis=1).max() == 1
    np.testing.assert_allclose(table.sum(axis=0), len(labels) / 5, rtol=0.1)


@settings(max_examples=300, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-5, 9)), min_size=1), st.integers(2, 5))
def test_groups_stay_whole_and_no_fold_is_empty(rows, n):
    labels, groups = np.array(rows).T
    fold = folds(labels, groups, n)
    assert len(set(zip(groups, fold, strict=True))) == len(set(groups))
    assert set(fold) == set(range(min(n, len(set(groups)))))


def test_a_class_with_two_groups_is_in_two_folds():
    random = np.random.default_rng(0)
    for _ in range(100):
        labels, groups = random.integers(0, 25, 60), random.integers(0, 20, 60)
        fold = folds(labels, groups, 5)
        assert all(len(set(fold[labels == k])) > 1 for k in range(25) if len(set(groups[labels == k])) > 1)
