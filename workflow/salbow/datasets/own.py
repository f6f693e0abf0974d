"""People's own pictures: a folder or a table, read into a data set."""

import fnmatch
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from salbow.datasets.classes import read_folder
from salbow.datasets.dataset import Dataset, Picture
from salbow.datasets.folder import could_be_picture
from salbow.datasets.layout import path_roles
from salbow.datasets.masks import MASK, masks_among, twins
from salbow.datasets.names import some, tidy
from salbow.datasets.table import read_table
from salbow.errors import SalbowError


def read_dataset(
    source: Path,
    *,
    path_column: str | None = None,
    label_column: str | None = None,
    group_column: str | None = None,
    group_pattern: str | None = None,
    label_pattern: str | None = None,
    images: Path | None = None,
    exclude: Iterable[str] = (),
    ignore: Path | None = None,
) -> Dataset:
    """Read a folder or a table. Pictures have roles only if the user gave a split.

    `ignore` is the run's own folder, which is never searched for pictures.
    """
    source, excluded, labelled = source.absolute(), _matcher(exclude), not label_pattern
    for purpose, both in {"group": group_column and group_pattern, "label": label_column and label_pattern}.items():
        if both:
            raise SalbowError(f"Give --{purpose}-column or --{purpose}-pattern, not both.")
    if images and not images.is_dir():
        raise SalbowError(f"--images: {images} is not a folder.")
    columns = {"path": path_column, "label": label_column, "group": group_column}
    try:
        if is_folder := source.is_dir():
            if images or any(columns.values()):
                raise SalbowError(
                    f"{source} is a folder, and --images, --path-column, --label-column and --group-column "
                    "are for tables. Give the table instead, or leave them out."
                )
            dataset, split = read_folder(source, excluded=excluded, ignore=ignore, labelled=labelled), labelled
        elif source.stat() and could_be_picture(str(source)):
            raise SalbowError(f"{source} is one picture. Give a folder of class folders, or a table.")
        else:
            dataset, split = read_table(
                source, columns, images=images, excluded=excluded, ignore=ignore, labelled=labelled
            )
    except OSError as error:
        raise SalbowError(f"Cannot read {error.filename or source}: {error.strerror or error}.") from error
    if label_pattern:
        dataset = _labelled(dataset, label_pattern)
    dataset = _one_spelling(dataset)
    if is_folder:
        dataset = _without_masks(dataset)
    if not dataset.pictures:
        reasons = some(f"{name} ({reason})" for name, reason in dataset.skipped[:2]) or "--exclude left out every row"
        raise SalbowError(f"{source} has no labelled picture to use: {reasons}.")
    if group_pattern:
        dataset = _grouped(dataset, group_pattern)
    dataset = _settle_roles(dataset if split else _split_by_paths(dataset))
    return replace(dataset, notes=dataset.notes + _doubts(dataset))


def _matcher(globs: Iterable[str]) -> Callable[[str], bool]:
    """A glob may match a file's name, one of its folders, or any stretch of its path."""
    globs = [glob.removeprefix("./").removeprefix("**/").strip("/") for glob in globs]
    patterns = [re.compile(fnmatch.translate(f"*/{glob}/*"), re.IGNORECASE) for glob in globs]
    return lambda name: bool(patterns) and any(pattern.match(f"/{name}/") for pattern in patterns)


def _matches(pictures: list[Picture], pattern: str, purpose: str) -> list[str]:
    """What the pattern selects in each picture's file name, or else in its path."""
    try:
        expression = re.compile(pattern)
    except re.error as error:
        raise SalbowError(f"--{purpose}-pattern is not a regular expression: {error}.") from error

    def selected(name: str) -> str:
        name = tidy(name.replace("\\", "/"))
        match = expression.search(name.rpartition("/")[2]) or expression.search(name)
        return "/".join(filter(None, match.groups() or [match[0]])).strip() if match else ""

    found = [selected(picture.name) for picture in pictures]
    if pictures and not any(found):
        raise SalbowError(f"--{purpose}-pattern {pattern} matches none of the names, such as {pictures[0].name}.")
    return found


def _labelled(dataset: Dataset, pattern: str) -> Dataset:
    pairs = list(zip(dataset.pictures, _matches(dataset.pictures, pattern, "label"), strict=True))
    pictures = [picture._replace(labels=(label,)) for picture, label in pairs if label]
    unmatched = [picture._replace(labels=(), roles=(), fold="") for picture, label in pairs if not label]
    return replace(dataset, pictures=pictures, multilabel=False, unlabelled=dataset.unlabelled + unmatched)


def _one_spelling(dataset: Dataset) -> Dataset:
    """A label in full-width letters or with a ligature joins its plain twin. Alone, it stays as written."""
    classes, first = dataset.classes, dict[str, str]()
    spelling = {label: first.setdefault(unicodedata.normalize("NFKC", label), label) for label in classes}
    if len(first) == len(classes):
        return dataset
    pictures = [p._replace(labels=tuple(dict.fromkeys(spelling[c] for c in p.labels))) for p in dataset.pictures]
    return replace(dataset, pictures=pictures)


def _grouped(dataset: Dataset, pattern: str) -> Dataset:
    everything, count = dataset.pictures + dataset.unlabelled, len(dataset.pictures)
    grouped = [p._replace(group=g) for p, g in zip(everything, _matches(everything, pattern, "group"), strict=True)]
    return replace(dataset, pictures=grouped[:count], unlabelled=grouped[count:])


def _without_masks(dataset: Dataset) -> Dataset:
    """A twin counts only within its class, since a class may well be of silhouettes."""
    everything, classes = dataset.pictures + dataset.unlabelled, defaultdict(list)
    for picture in everything:
        classes[picture.labels].append(picture.path)
    masks = masks_among(bucket for paths in classes.values() for bucket in twins(paths))
    return replace(
        dataset,
        pictures=[picture for picture in dataset.pictures if picture.path not in masks],
        unlabelled=[picture for picture in dataset.unlabelled if picture.path not in masks],
        skipped=dataset.skipped + [(picture.name, MASK) for picture in everything if picture.path in masks],
    )


def _split_by_paths(dataset: Dataset) -> Dataset:
    """Honour such folders as `train/` and `test/`, but neither a class of that name nor a folder that all share."""
    homes = [(picture.path.rpartition("/")[0] or "/", *picture.labels) for picture in dataset.pictures]
    shared = len(os.path.commonpath([home[0] for home in set(homes)]))
    tree = {home: tuple(home[0][shared:].split("/")) for home in set(homes)}
    roles = path_roles(tree, lambda home: home[1:])
    sides = {(label, role) for home, role in roles.items() for label in home[1:]}
    if len(sides) == len(dict(sides)):  # no class is on two sides, so `test/` and `control/` are the classes
        return dataset
    pictures = [picture._replace(roles=(roles[home],)) for picture, home in zip(dataset.pictures, homes, strict=True)]
    return replace(
        dataset, pictures=pictures, notes=[*dataset.notes, "The split was taken from the pictures' folders."]
    )


def _settle_roles(dataset: Dataset) -> Dataset:
    unused = [(p.name, "in no part of the split") for p in dataset.pictures if set(p.roles) == {"unused"}]
    pictures = [p for p in dataset.pictures if set(p.roles) != {"unused"}]
    roles, notes = {role for p in pictures for role in p.roles}, dataset.notes
    if len(roles) == 1 and not any(p.fold for p in pictures):
        pictures = [picture._replace(roles=()) for picture in pictures]
    if roles == {"train", "val"}:
        pictures = [p._replace(roles=("test",)) if p.roles == ("val",) else p for p in pictures]
        notes = [*notes, "There are no test pictures, so the validation pictures are held out and scored instead."]
    return replace(dataset, pictures=pictures, skipped=dataset.skipped + unused, notes=notes)


def _doubts(dataset: Dataset) -> list[str]:
    notes = []
    if dataset.unlabelled:
        notes.append(f"Pictures with no label: {len(dataset.unlabelled):,}, such as {dataset.unlabelled[0].name}.")
    spellings = defaultdict(list)
    for label in dataset.classes:
        spellings[label.casefold()].append(label)
    if alike := [" and ".join(labels) for labels in spellings.values() if len(labels) > 1]:
        notes.append(f"Labels that differ only in letter case are separate classes: {'; '.join(alike)}.")
    mask = re.compile(r"(?<![a-z])masks?(?![a-z])", re.IGNORECASE)
    masks = [p.name for p in dataset.pictures if mask.search(p.name.replace("".join(p.labels[:1]), "", 1))]
    if 0 < len(masks) < len(dataset.pictures):
        notes.append(
            f"{len(masks)} of the pictures may be masks, such as {masks[0]}. "
            "If so, leave them out with --exclude '*mask*'."
        )
    return notes
