"""Which pictures are scored, and by which fit: the user's own split or folds, or else folds that are drawn fairly."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from salbow.datasets.dataset import Dataset, Picture, Role
from salbow.datasets.names import some
from salbow.errors import SalbowError
from salbow.fingerprints import fingerprint
from salbow.learning.folds import folds
from salbow.links import linked

FOLDS = 5
FEW_TESTED = 30  # below this, one picture moves the score by more than three points
FEW_IN_CLASS = 5


def with_split(dataset: Dataset, seed: int = 0, n_folds: int | None = None, *, learns: bool = False) -> Dataset:
    """Return the surveyed data set with its groups merged, its roles, and notes on both.

    `n_folds` replaces any split that was given; 1 scores one fold of five. So does a recipe that `learns` words.
    """
    if not dataset.pictures:
        example = " The first that was skipped is {}: {}.".format(*dataset.skipped[0]) if dataset.skipped else ""
        raise SalbowError(f"There is no picture to learn from.{example}")
    if len(dataset.classes) < 2:
        only = f"only one class, {dataset.classes[0]}" if dataset.classes else "no label"
        raise SalbowError(f"There is {only}. A classifier needs at least two classes.")
    dataset = replace(dataset, pictures=merge_groups(dataset))
    if not n_folds and (scored := _given_folds(dataset.pictures)):
        dataset = _folded(_complete(dataset, seed), scored)
    elif not n_folds and any("test" in p.roles or (p.roles and not p.fold) for p in dataset.pictures):
        dataset = _given_split(dataset)
    else:
        dataset = _drawn(dataset, seed, n_folds or (1 if learns else FOLDS))
    return replace(dataset, notes=dataset.notes + _warnings(dataset))


def merge_groups(dataset: Dataset) -> list[Picture]:
    """Give each set of linked pictures one group: the least of the user's names, or else of their digests."""
    pictures, named = dataset.pictures, defaultdict(list)
    for row, picture in enumerate(pictures):
        named[picture.group].append(row)
    named.pop("", None)
    sets = [*named.values(), *dataset.repeats]
    if any(len({pictures[row].group for row in rows}) > 1 for rows in dataset.repeats):  # some sets overlap
        components = defaultdict(list)
        pairs = np.array([(rows[0], row) for rows in sets for row in rows])
        for row, first in enumerate(linked(len(pictures), pairs).tolist()):
            components[first].append(row)
        sets = [rows for rows in components.values() if len(rows) > 1]
    merged = list(pictures)
    for rows in sets:
        name = min({pictures[row].group for row in rows} - {""} or {pictures[row].digest for row in rows})
        for row in rows:
            merged[row] = pictures[row]._replace(group=name)
    return merged


def _given_split(dataset: Dataset) -> Dataset:
    pictures = [p._replace(roles=p.roles or ("train",), fold="") for p in dataset.pictures]
    if not any("test" in p.roles for p in pictures):
        raise SalbowError("Nothing is left to test on: none of the split's test pictures can be read.")
    learned = {label for p in pictures if p.roles[0] == "train" for label in p.labels}
    if len(learned) < 2:
        raise SalbowError(f"The split has training pictures of {some(learned) or 'no class'}, and needs two classes.")
    return replace(dataset, pictures=pictures)


def _given_folds(pictures: list[Picture]) -> list[str]:
    """The folds to score. A split beside them says which; one that cuts across them is taken in their place."""
    roles = defaultdict[str, set[Role]](set)
    for picture in pictures:
        roles[picture.fold].update(picture.roles)
    loose = roles.pop("", set()) - {"train"}  # which count for nothing where every fold is scored
    if (
        (loose and {"train"} in roles.values())
        or len(roles) < 2
        or any(len(r) > 1 or "val" in r for r in roles.values())
    ):
        return []
    return sorted([fold for fold in roles if "test" in roles[fold]] or roles, key=lambda fold: (len(fold), fold))


def _complete(dataset: Dataset, seed: int) -> Dataset:
    """A row that was added to a table of folds joins its group's fold, or is dealt one."""
    names, of_group = sorted({p.fold for p in dataset.pictures} - {""}), {}
    for picture in sorted(dataset.pictures, key=lambda p: p.fold):
        of_group[picture.group or picture.digest] = picture.fold
    pairs = zip(dataset.pictures, _deal(dataset, seed, len(names)), strict=True)
    pictures = [p._replace(fold=p.fold or of_group[p.group or p.digest] or names[k]) for p, k in pairs]
    return replace(dataset, pictures=pictures)


def _deal(dataset: Dataset, seed: int, n: int) -> list[int]:
    """Groups are ranked by a hash of their name, which for copies and lone pictures is that of their contents."""
    groups = np.array([int(fingerprint(str(seed), p.group or p.digest)[:15], 16) for p in dataset.pictures])
    return folds(dataset.target(dataset.pictures).strata, groups, n).tolist()


def _drawn(dataset: Dataset, seed: int, n_scored: int) -> Dataset:
    dealt = _deal(dataset, seed, FOLDS if n_scored == 1 else n_scored)
    pictures = [p._replace(fold=str(k + 1)) for p, k in zip(dataset.pictures, dealt, strict=True)]
    notes = ["The split that came with the pictures was set aside for --folds."] * (
        len({p.roles for p in pictures}) > 1
    )
    dataset = replace(dataset, pictures=pictures, notes=dataset.notes + notes)
    few_groups = len({p.group or p.digest for p in pictures}) <= FOLDS
    if n_scored == 1 and not few_groups and (one := _folded(dataset, ["1"])).n_splits:
        return one
    return _folded(dataset, [str(k + 1) for k in sorted(set(dealt))])


def _folded(dataset: Dataset, scored: list[str]) -> Dataset:
    """A split for each scored fold. A class that lies in one fold alone cannot be both learned and tested."""
    homes = defaultdict(set)
    for picture in dataset.pictures:
        for label in picture.labels:
            homes[label].add(picture.fold)
    fair = [dataset.multilabel or len(homes[p.labels[0]]) > 1 for p in dataset.pictures]
    tested = [p for p, is_fair in zip(dataset.pictures, fair, strict=True) if is_fair and p.fold in scored]
    enough = len({p.labels for p in tested}) > 1 and len({p.fold for p in dataset.pictures}) > 1
    scored = [fold for fold in scored if enough and any(p.fold == fold for p in tested)]

    def roles(picture: Picture, is_fair: bool) -> tuple[Role, ...]:
        return tuple("train" if picture.fold != fold else "test" if is_fair else "unused" for fold in scored)

    pictures = [p._replace(roles=roles(p, is_fair)) for p, is_fair in zip(dataset.pictures, fair, strict=True)]
    return replace(dataset, pictures=pictures, folded=True)


def _warnings(dataset: Dataset) -> list[str]:
    pictures, classes, notes = dataset.pictures, dataset.classes, []
    if not dataset.n_splits:
        one = len({p.group or p.digest for p in pictures}) == 1
        why = "All the pictures are of one group" if one else "Fewer than two classes have pictures in several groups"
        return [f"{why}, or are copies, so none can be held out fairly. Add pictures of other specimens."]
    tested = [p for p in pictures if "test" in p.roles]
    learned = pictures if dataset.folded else [p for p in pictures if "train" in p.roles]
    train, test = (Counter(label for p in part for label in p.labels) for part in (learned, tested))
    if len(tested) < FEW_TESTED:
        notes.append(
            f"With so few test pictures ({len(tested)}) the score means little: "
            f"each moves it by {100 / len(tested):.0f} points."
        )
    if few := [label for label in classes if 0 < train[label] < FEW_IN_CLASS]:
        notes.append(f"Too few training pictures (under {FEW_IN_CLASS}) to learn much of: {some(few)}.")
    if untested := [label for label in classes if not test[label]]:
        notes.append(f"No test pictures, so the score says nothing about: {some(untested)}.")
    if unlearned := [label for label in classes if test[label] and not train[label]]:
        notes.append(f"Tested but absent from training, so always wrong: {some(unlearned)}.")
    sides = defaultdict(set)
    for picture in pictures:
        sides[picture.group].add(tuple(role == "test" for role in picture.roles if role != "unused"))
    if leaked := sum(bool(p.group) and len({s for s in sides[p.group] if len(s) == len(p.roles)}) > 1 for p in tested):
        notes.append(
            f"{leaked} of the {len(tested)} test pictures repeat a picture that is learned from, "
            "or share its group, so the score may be too high."
        )
    return notes
