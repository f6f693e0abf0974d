"""People's own pictures: a folder or a table, read into a data set."""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from salbow.datasets.dataset import Dataset, Picture
from salbow.datasets.folder import is_picture, read_folder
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

    `ignore` is a folder that is never searched for pictures, such as the run's own.
    """
    source, excluded = source.absolute(), _matcher(exclude)
    if group_column and group_pattern:
        raise SalbowError("Give --group-column or --group-pattern, not both.")
    if images and not images.is_dir():
        raise SalbowError(f"--images: {images} is not a folder.")
    columns = {"path": path_column, "label": label_column, "group": group_column}
    try:
        if source.is_dir():
            if images or any(columns.values()):
                raise SalbowError(
                    f"{source} is a folder, and --images, --path-column, --label-column and --group-column "
                    "are for tables. Give the table instead, or leave them out."
                )
            dataset = read_folder(source, excluded=excluded, ignore=ignore, classes=not label_pattern)
        elif is_picture(source.name):
            raise SalbowError(f"{source} is one picture. Give a folder of class folders, or a table.")
        else:
            dataset = read_table(source, columns, images=images, excluded=excluded, ignore=ignore)
    except OSError as error:
        raise SalbowError(f"Cannot read {error.filename or source}: {error.strerror or error}.") from error
    if label_pattern:
        pairs = zip(dataset.pictures, _matches(dataset.pictures, label_pattern, "label"), strict=True)
        dataset = replace(dataset, pictures=[p._replace(labels=(label,)) for p, label in pairs if label])
    if group_pattern:
        pairs = zip(dataset.pictures, _matches(dataset.pictures, group_pattern, "group"), strict=True)
        dataset = replace(dataset, pictures=[p._replace(group=group) for p, group in pairs])
    dataset = _settle_roles(dataset)
    return replace(dataset, notes=dataset.notes + _doubts(dataset))


def _matcher(globs: Iterable[str]) -> Callable[[str], bool]:
    """A glob may match a file's name, one of its folders, or any stretch of its path."""
    globs = [glob.removeprefix("./").removeprefix("**/").strip("/") for glob in globs]
    patterns = [re.compile(fnmatch.translate(f"*/{glob}/*"), re.IGNORECASE) for glob in globs]
    return lambda name: any(pattern.match(f"/{name}/") for pattern in patterns)


def _matches(pictures: list[Picture], pattern: str, purpose: str) -> list[str]:
    try:
        expression = re.compile(pattern)
    except re.error as error:
        raise SalbowError(f"--{purpose}-pattern is not a regular expression: {error}.") from error

    def group(name: str) -> str:
        name = name.replace("\\", "/")
        match = expression.search(name.rpartition("/")[2]) or expression.search(name)
        return "/".join(filter(None, match.groups() or [match[0]])) if match else ""

    found = [group(picture.name) for picture in pictures]
    if pictures and not any(found):
        raise SalbowError(f"--{purpose}-pattern {pattern} matches none of the names, such as {pictures[0].name}.")
    return found


def _settle_roles(dataset: Dataset) -> Dataset:
    roles = {role for picture in dataset.pictures for role in picture.roles}
    if len(roles) == 1:
        return replace(dataset, pictures=[picture._replace(roles=()) for picture in dataset.pictures])
    if roles == {"train", "val"}:
        pictures = [p._replace(roles=("test",)) if p.roles == ("val",) else p for p in dataset.pictures]
        note = "There are no test pictures, so the validation pictures are held out and scored instead."
        return replace(dataset, pictures=pictures, notes=[*dataset.notes, note])
    return dataset


def _doubts(dataset: Dataset) -> list[str]:
    notes = []
    spellings = defaultdict(list)
    for label in dataset.classes:
        spellings[label.casefold()].append(label)
    if alike := [" and ".join(labels) for labels in spellings.values() if len(labels) > 1]:
        notes.append(f"Labels that differ only in letter case are separate classes: {'; '.join(alike)}.")
    mask = re.compile(r"(?<![a-z])masks?(?![a-z])", re.IGNORECASE)
    masks = [p.name for p in dataset.pictures if mask.search(p.name.replace(p.labels[0], "", 1))]
    if 0 < len(masks) < len(dataset.pictures):
        notes.append(
            f"{len(masks)} of the pictures may be masks, such as {masks[0]}. "
            "If so, leave them out with --exclude '*mask*'."
        )
    return notes
