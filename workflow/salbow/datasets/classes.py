"""Pictures in folders, labelled by the folders' names."""

import os
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from salbow.datasets.dataset import Dataset, Picture
from salbow.datasets.folder import HIDDEN, ending, is_picture, list_folder
from salbow.datasets.layout import Folder, Place, places
from salbow.datasets.masks import MASK, named_masks
from salbow.datasets.names import is_generic, role_named, some, unlabelled_among
from salbow.errors import SalbowError

# Where a file's name may hold its label: crazing_1.jpg, cat.7.jpg, 0012_oak.png, a7f3_oak.png
_LABEL_PATTERNS = (r"^(\D+?)[-_. (]*\d", r"^[\d_. -]+(\D+)\.\w+$", r"^([^_]+)_", r"_([^_]+)\.\w+$")
_CAMERA = re.compile(r"(?i)_?(img|image|dsc[fn]?|pxl|p|dji|gopr|photo|screenshot)")


def read_folder(folder: Path, *, excluded: Callable[[str], bool], ignore: Path | None, labelled: bool) -> Dataset:
    """Unless `labelled`, the folders' names are no classes, and the caller finds the labels."""
    names, skipped, others = list_folder(folder, excluded, ignore)
    if not names:
        cause = ": ".join(skipped[0]) if skipped else f"It holds only {_kinds(others)}" if others else "It is empty"
        raise SalbowError(f"No pictures in {folder}. {cause}. Put pictures in a folder for each class.")
    masks = named_masks(folder, names)
    skipped += [(name, MASK) for name in names if name in masks]
    homes = {name: tuple(name.split("/")[:-1]) for name in sorted(names) if name not in masks}
    sizes = Counter(homes.values())
    if labelled:
        found = places(sizes)
        _insist_on_classes(folder, {place.label for place in found.values()} - {""}, list(homes))
    else:
        found = dict.fromkeys(sizes, Place())
    waiting = set() if labelled else unlabelled_among({name for home in sizes for name in home})

    pictures, unlabelled = [], []
    for name, home in homes.items():
        label, role, _, problem = found[home]
        if problem:
            skipped.append((name, problem))
        elif label or (not labelled and waiting.isdisjoint(home)):
            pictures.append(Picture(f"{folder}/{name}", name, (label,) if label else (), (role,) if role else ()))
        else:
            unlabelled.append(Picture(f"{folder}/{name}", name, ()))
    notes = []
    if others := [name for name in others if "/" in name]:  # a run may write beside the class folders
        notes.append(f"Files that are not pictures were left out: {_kinds(others)}.")
    known = {tuple(name.split("/")[:-1]) for name in masks} | sizes.keys()
    if idle := [name for name in _idle_folders(folder, found, known, ignore) if not excluded(name)]:
        notes.append(f"These folders are no classes, as they are hidden or hold no picture to read: {some(idle, 20)}.")
    return Dataset(pictures, skipped=skipped, notes=notes, unlabelled=unlabelled)


def _kinds(names: list[str]) -> str:
    kinds = Counter(ending(name) or "no ending" for name in names)
    return some(f"{suffix} ({count})" for suffix, count in kinds.most_common())


def _insist_on_classes(folder: Path, labels: set[str], names: list[str]) -> None:
    if len(labels) > 1 and not all(map(role_named, labels)):
        return
    advice = _label_pattern([name.rpartition("/")[2] for name in names[:: len(names) // 2000 + 1]])
    if advice or all(role_named(label) or is_generic(label) for label in labels):
        raise SalbowError(
            f"The pictures in {folder} are not in class folders. "
            + (advice or "Make a folder for each class, or give a table of labels, or --label-pattern for their names.")
        )


def _label_pattern(names: list[str]) -> str:
    for pattern in _LABEL_PATTERNS:
        labels = Counter(match[1] for name in names if (match := re.search(pattern, name)))
        worded = not any(label.isdecimal() or _CAMERA.fullmatch(label) for label in labels)
        if worded and labels.total() >= len(names) / 2 and 1 < len(labels) <= labels.total() / 2:
            return f"If their names hold the labels ({some(sorted(labels), 3)}), give --label-pattern '{pattern}'."
    return ""


def _idle_folders(root: Path, found: dict[Folder, Place], known: set[Folder], ignore: Path | None) -> list[str]:
    """The folders beside the classes that gave no picture."""
    parents = {home[: place.depth] for home, place in found.items() if place.label}
    used = {home[: len(parent) + 1] for parent in {len(p): p for p in parents}.values() for home in known}
    run = Path(os.path.realpath(ignore)) if ignore else None
    idle = []
    for parent in sorted(parents):
        for path in sorted(root.joinpath(*parent).iterdir()):
            if (*parent, path.name) in used or not os.access(path, os.R_OK) or not path.is_dir():
                continue
            hidden_class = path.name[0] == "." and any(is_picture(file.name) for file in path.iterdir())
            if run not in (real := path.resolve(), real.parent) and (hidden_class or not HIDDEN.match(path.name)):
                idle.append("/".join((*parent, path.name)))
    return idle
