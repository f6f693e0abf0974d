"""The split of people's own pictures: theirs if they gave one, or else one that is drawn fairly."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from salbow.datasets.dataset import Dataset, Picture
from salbow.errors import SalbowError
from salbow.learning.folds import deal

FEW_TESTED = 30  # below this, one picture moves the score by more than three points
FEW_IN_CLASS = 5


def with_split(dataset: Dataset, seed: int = 0, test_share: float = 0.25) -> Dataset:
    """Return the surveyed data set with its groups merged, a role for every picture, and notes on both."""
    if not dataset.pictures:
        example = " The first that was skipped is {}: {}.".format(*dataset.skipped[0]) if dataset.skipped else ""
        raise SalbowError(f"There is no picture to learn from.{example}")
    if len(dataset.classes) < 2:
        raise SalbowError(f"There is only one class, {dataset.classes[0]}. A classifier needs at least two.")
    pictures = merge_groups(dataset)
    drawn = not pictures[0].roles
    if drawn:
        tested = _draw(pictures, seed, test_share)
        pictures = [p._replace(roles=("test" if t else "train",)) for p, t in zip(pictures, tested, strict=True)]

    train, test = (
        Counter(label for picture in pictures if picture.roles[0] == role for label in picture.labels)
        for role in ("train", "test")
    )
    if len(train) < 2:
        raise SalbowError(f"The split has training pictures of {_some(train) or 'no class'}, and needs two classes.")
    if not test:
        raise SalbowError(
            "Nothing is left to test on. A class needs two pictures that are not copies or of one group."
            if drawn
            else "Nothing is left to test on: none of the split's test pictures can be read."
        )
    notes = _warnings(dataset.classes, train, test)
    held_out = [picture for picture in pictures if picture.roles[0] == "test"]
    seen = {picture.group for picture in pictures if picture.roles[0] in ("train", "val")} - {""}
    if leaked := sum(picture.group in seen for picture in held_out):
        notes.append(
            f"{leaked} of the {len(held_out)} test pictures repeat a picture that is learned from, "
            "or share its group, so the score may be too high."
        )
    return replace(dataset, pictures=pictures, drawn=drawn or dataset.drawn, notes=dataset.notes + notes)


def merge_groups(dataset: Dataset) -> list[Picture]:
    """Give each set of linked pictures one group: the least of the user's names, or else of their digests."""
    pictures = dataset.pictures
    named = defaultdict(list)
    for row, picture in enumerate(pictures):
        if picture.group:
            named[picture.group].append(row)
    links_of = defaultdict(list)
    for link in [*named.values(), *dataset.repeats]:
        for row in link:
            links_of[row].append(link)

    merged, visited = list(pictures), set()
    while links_of:
        rows = [next(reversed(links_of))]
        for row in rows:  # grows as links are followed
            for link in links_of.pop(row, []):
                if id(link) not in visited:
                    visited.add(id(link))
                    rows += link
        name = min({pictures[row].group for row in rows} - {""} or {pictures[row].digest for row in rows})
        for row in rows:
            merged[row] = pictures[row]._replace(group=name)
    return merged


def _draw(pictures: list[Picture], seed: int, test_share: float) -> list[bool]:
    """Whether each picture is held out. Groups are numbered by content, so names and order do not matter."""
    least: dict[str, str] = {}
    for picture in sorted(pictures, key=lambda picture: picture.digest):
        least.setdefault(picture.group, picture.digest)
    _, groups = np.unique([least[p.group] if p.group else p.digest or p.name for p in pictures], return_inverse=True)
    _, labels = np.unique([picture.labels[0] for picture in pictures], return_inverse=True)
    tested = deal(labels, groups, [1 - test_share, test_share], seed) == 1
    # A group of several classes can take the last picture of one with it.
    for label in np.setdiff1d(labels, labels[~tested]):
        if tested[labels == label].all():
            tested[groups == groups[labels == label].min()] = False
    return tested.tolist()


def _warnings(classes: list[str], train: Counter[str], test: Counter[str]) -> list[str]:
    notes = []
    if test.total() < FEW_TESTED:
        notes.append(
            f"With so few test pictures ({test.total()}) the score means little: "
            f"each moves it by {100 / test.total():.0f} points."
        )
    if few := [label for label in classes if 0 < train[label] < FEW_IN_CLASS]:
        notes.append(f"Too few training pictures (under {FEW_IN_CLASS}) to learn much of: {_some(few)}.")
    if untested := [label for label in classes if not test[label]]:
        notes.append(f"No test pictures, so the score says nothing about: {_some(untested)}.")
    if unlearned := [label for label in classes if test[label] and not train[label]]:
        notes.append(f"Tested but absent from training, so always wrong: {_some(unlearned)}.")
    return notes


def _some(labels: Iterable[str]) -> str:
    names = list(labels)
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
