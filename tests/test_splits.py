from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from salbow.datasets.dataset import Dataset, Picture
from salbow.datasets.splits import with_split
from salbow.errors import SalbowError
from salbow.learning.folds import folds


def dataset(labels, groups="", roles=(), **fields):
    pictures = [
        Picture(f"/{n}", str(n), (label,), roles[n : n + 1], groups[n : n + 1].strip(), f"{n:032x}")
        for n, label in enumerate(labels)
    ]
    return Dataset(pictures, **fields)


def held_out(split):
    return {picture.digest for picture in split.pictures if picture.roles == ("test",)}


def test_folds_are_stratified():
    labels = np.repeat([0, 1, 2, 3, 4, 5], [50, 10, 2, 1, 1, 1])
    fold = folds(labels, np.arange(65), 5)
    assert np.bincount(fold[labels == 0]).tolist() == [10] * 5
    assert np.bincount(fold[labels == 1]).tolist() == [2] * 5
    assert (fold != folds(labels, np.arange(65), 5, seed=1)).any()


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-5, 9)), min_size=1), st.integers(2, 5))
def test_folds_keep_groups_whole(rows, n):
    labels, groups = np.array(rows).T
    fold = folds(labels, groups, n)
    assert len(set(zip(groups, fold, strict=True))) == len(set(groups))
    assert set(fold) <= set(range(n))


def test_drawn_split_is_stratified_and_follows_contents():
    plain = dataset("a" * 100 + "b" * 40)
    split = with_split(plain)
    assert split.drawn and not split.notes
    assert Counter(p.labels[0] for p in split.pictures if p.roles == ("test",)) == {"a": 25, "b": 10}
    moved = replace(plain, pictures=[p._replace(name=p.name[::-1]) for p in plain.pictures[::-1]])
    assert held_out(with_split(moved)) == held_out(split) != held_out(with_split(plain, seed=1))


@pytest.mark.parametrize("seed", range(5))
def test_groups_and_repeats_merge_and_stay_together(seed):
    split = with_split(dataset("aaaaaabbbbbb", "xxyy", repeats=[[1, 2], [6, 7]]), seed)
    assert [p.group for p in split.pictures] == ["x"] * 4 + ["", ""] + [f"{6:032x}"] * 2 + [""] * 4
    assert len({(p.group, p.roles) for p in split.pictures if p.group}) == 2


def test_tiny_sets_train_with_a_warning():
    split = with_split(dataset("aaabbbc"))
    assert Counter(p.labels[0] for p in split.pictures if p.roles == ("train",)) == {"a": 2, "b": 2, "c": 1}
    assert "means little" in split.notes[0] and split.notes[-1].endswith("nothing about: c.")


def test_every_class_keeps_a_training_picture():
    split = with_split(dataset("aaaacbbb", "xxxyy"))
    assert {p.labels[0] for p in split.pictures if p.roles == ("train",)} == set("abc")


def test_given_split_is_honoured_and_its_faults_noted():
    roles = ("train", "train", "test", "test", "test")
    split = with_split(dataset("ababc", roles=roles, repeats=[[0, 2]]))
    assert not split.drawn and tuple(p.roles[0] for p in split.pictures) == roles
    assert "always wrong: c." in split.notes[-2] and "1 of the 3 test pictures repeat" in split.notes[-1]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (dataset("", skipped=[("a.jpg", "corrupt")]), "a.jpg: corrupt"),
        (dataset("aaa"), "only one class"),
        (dataset("aabb", "xxyy"), "Nothing is left to test on"),
        (dataset("ab", roles=("train", "test")), "needs two classes"),
    ],
)
def test_refusals(data, message):
    with pytest.raises(SalbowError, match=message):
        with_split(data)
