from collections import Counter
from dataclasses import replace

import pytest

from salbow.datasets.dataset import Dataset, Picture
from salbow.datasets.splits import with_split
from salbow.errors import SalbowError


def dataset(labels, groups="", roles=(), folds="", **fields):
    pictures = [
        Picture(
            f"/{n}",
            str(n),
            (label,),
            roles[n : n + 1],
            groups[n : n + 1].strip(),
            f"{n:032x}",
            folds[n : n + 1].strip(),
        )
        for n, label in enumerate(labels)
    ]
    return Dataset(pictures, **fields)


def fold_of(split):
    return {picture.digest: picture.fold for picture in split.pictures}


def scored(split):
    return [sum(role == "test" for role in picture.roles) for picture in split.pictures]


def test_every_picture_is_scored_once_in_stratified_folds_that_follow_contents():
    split = with_split(plain := dataset("a" * 100 + "b" * 40))
    assert split.folded and not split.notes and set(scored(split)) == {1}
    assert Counter((p.labels[0], p.fold) for p in split.pictures) == {
        (label, fold): count for label, count in (("a", 20), ("b", 8)) for fold in "12345"
    }
    moved = replace(plain, pictures=[p._replace(name=p.name[::-1]) for p in plain.pictures[::-1]])
    assert fold_of(with_split(moved)) == fold_of(split) != fold_of(with_split(plain, seed=1))


def test_a_recipe_that_learns_words_scores_one_fold_unless_asked():
    plain = dataset("ab" * 60)
    assert sum(scored(with_split(plain, learns=True))) == sum(scored(with_split(plain, n_folds=1))) == 24
    assert with_split(plain, n_folds=3, learns=True).n_splits == 3


def test_an_edit_moves_few_other_pictures():
    plain = dataset("aaaabbc" * 43)
    pictures, before = plain.pictures, fold_of(with_split(plain))
    extra = [p._replace(digest=f"f{p.digest[1:]}") for p in pictures[:3]]
    for edited in ([pictures[0]._replace(labels=("c",)), *pictures[1:]], pictures[3:], pictures + extra):
        after = fold_of(with_split(Dataset(edited)))
        assert sum(after[d] != before[d] for d in after.keys() & before) <= 0.05 * len(pictures)


@pytest.mark.parametrize("seed", range(5))
def test_groups_and_repeats_merge_and_stay_together(seed):
    split = with_split(dataset("aaaaaabbbbbb", "xxyy", repeats=[[1, 2], [6, 7]]), seed)
    assert [p.group for p in split.pictures] == ["x"] * 4 + ["", ""] + [f"{6:032x}"] * 2 + [""] * 4
    assert len({(p.group, p.roles) for p in split.pictures if p.group}) == 2
    assert not any("too high" in note for note in split.notes)


@pytest.mark.parametrize("learns", [False, True])
def test_with_few_groups_each_is_left_out(learns):
    split = with_split(dataset("aabbaabb", "xyxyxxxx"), learns=learns)
    assert split.n_splits == 2 and set(scored(split)) == {1}


def test_a_class_in_one_group_is_not_scored():
    split = with_split(dataset("aaabbbc"))
    assert scored(split) == [1] * 6 + [0]
    assert "means little" in split.notes[0] and split.notes[-1].endswith("nothing about: c.")


@pytest.mark.parametrize("groups, why", [("xxxx", "of one group"), ("xxyy", "Fewer than two classes")])
def test_where_nothing_can_be_held_out_it_says_why(groups, why):
    split = with_split(dataset("aabb", groups))
    assert not split.n_splits and why in split.notes[-1]


def test_given_split_is_honoured_and_its_faults_noted():
    roles = ("train", "train", "test", "test", "test")
    split = with_split(dataset("ababc", roles=roles, repeats=[[0, 2]]))
    assert not split.folded and tuple(p.roles[0] for p in split.pictures) == roles
    assert "always wrong: c." in split.notes[-2] and "1 of the 3 test pictures repeat" in split.notes[-1]


def test_given_folds_are_honoured_and_a_new_row_joins_its_group():
    split = with_split(dataset("abababa", "x     x", folds="112233 "))
    assert "".join(p.fold for p in split.pictures) == "1122331" and set(scored(split)) == {1}
    added = with_split(dataset("abababa", roles=("test",) * 7, folds="112233 "))
    assert added.n_splits == 3 and set(scored(added)) == {1}
    one = with_split(dataset("ababab", roles=("test", "test", *["train"] * 4), folds="112233"))
    assert one.folded and scored(one) == [1, 1, 0, 0, 0, 0]
    edited = with_split(dataset("ababab", roles=("test", "train", "train", "test", "train", "train"), folds="112233"))
    assert not edited.folded and scored(edited) == [1, 0, 0, 1, 0, 0]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (dataset("", skipped=[("a.jpg", "corrupt")]), "a.jpg: corrupt"),
        (dataset("ab", roles=("train", "train")), "Nothing is left to test on"),
        (dataset("aaa"), "only one class"),
        (dataset("ab", roles=("train", "test")), "needs two classes"),
    ],
)
def test_refusals(data, message):
    with pytest.raises(SalbowError, match=message):
        with_split(data)
