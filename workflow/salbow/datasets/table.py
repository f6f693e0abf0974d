"""Pictures listed in a table."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from salbow.datasets.cells import labels_of, roles_of
from salbow.datasets.columns import Columns, Options, other_columns, path_column
from salbow.datasets.dataset import Dataset, Picture
from salbow.datasets.finder import Finder
from salbow.datasets.folder import Listing, is_picture, list_folder, obstacle
from salbow.datasets.header import Find, headed
from salbow.datasets.masks import MASK, masks_among
from salbow.datasets.names import role_named, some, tidy
from salbow.datasets.saved import restore_labels, saved_columns
from salbow.datasets.sheets import Rows, read_sheets, sampled
from salbow.errors import SalbowError


def read_table(
    table: Path,
    options: Options,
    *,
    images: Path | None,
    excluded: Callable[[str], bool],
    ignore: Path | None,
    labelled: bool,
) -> tuple[Dataset, bool]:
    """Read the first sheet that names pictures. Also return whether the table has its say about the split.

    Unless `labelled`, the caller finds the labels.
    """
    home, folder = table.parent.resolve(), images and images.resolve()
    listing = list_folder(folder, excluded, ignore) if folder else Listing([], [], [])
    find = cache(Finder(home, folder, listing.pictures + [name for name, _ in listing.skipped]))

    def score(rows: Rows) -> int:
        cells = {cell.strip() for row in sampled(rows) for cell in row}
        return sum(2 * bool(find(cell)) + is_picture(cell) for cell in cells)

    sheets, notes = read_sheets(table, score)
    if not sheets:
        raise SalbowError(f"{table} is empty, so it is not a table of paths and labels.")
    naming = [name for name, rows in sheets.items() if any(find(cell) for row in sampled(rows) for cell in row)]
    if len(naming) > 1:
        notes.append(f"Only the sheet {naming[0]} was read, though pictures are also named in {some(naming[1:])}.")
    header, rows = headed(table, sheets[naming[0]] if naming else max(sheets.values(), key=score), find, options)
    try:
        columns = _columns(header, rows, find, options, labelled, folder or home, listing if folder else None)
        if columns.file:
            restore_labels(table, rows)
        dataset, listed = _pictures(header, rows, columns, find, excluded, moved=bool(images))
    except SalbowError as error:
        headings = some((heading or f"{at + 1} ({rows[0][at]})" for at, heading in enumerate(header)), 30)
        raise SalbowError(f"{table}: {error}" + f" The columns are: {headings}." * ("-column" in str(error))) from None

    if not folder and (folder := _common_folder(listed, home)):
        listing = list_folder(folder, excluded, ignore)
    names = listing.pictures + [name for name, _ in listing.skipped]
    unlisted = [name for name in names if f"{folder}/{name}" not in listed]
    notes.append(_taken(header, columns))
    if unlisted and (lost := [name for name, why in dataset.skipped if why == "no such picture" and is_picture(name)]):
        notes.append(f"Some rows name no file, such as {lost[0]}; and some files have no row, such as {unlisted[0]}.")
    skipped = dataset.skipped + [(name, "not in the table") for name in unlisted]
    decided = bool(columns.splits or columns.marks) or columns.fold is not None
    return replace(dataset, skipped=skipped, notes=notes), decided


def _columns(
    header: list[str], rows: Rows, find: Find, options: Options, labelled: bool, folder: Path, listing: Listing | None
) -> Columns:
    sample, saved = sampled(rows), saved_columns(header)
    hits = [sum(bool(find(cell)) for cell in set(column)) for column in zip(*sample, strict=True)]
    path = saved.path if saved else path_column(header, sample, hits, options)
    ways = [path, saved.file or path] if saved else [path]
    found = [row for row in rows if any(find(row[at]) for at in ways)]
    if not found:
        cell = some([next((row[path] for row in sample if is_picture(row[path])), sample[-1][path])])
        if listing is None:
            raise SalbowError(f"no cell names a picture: '{cell}' is not in {folder}. Give their folder with --images.")
        there = f"such files as '{listing.pictures[0]}'" if listing.pictures else "no pictures"
        raise SalbowError(f"no cell names a picture. It has such cells as '{cell}', and {folder} holds {there}.")
    if saved and not any(options.values()):
        return saved
    # Rows of units, types or totals say nothing of a column, but rows whose file is lost do.
    lost = [row for row in rows if is_picture(row[path]) and not any(find(row[at]) for at in ways)]
    columns = other_columns(header, found + lost, path, options, labelled)
    if saved:
        several = saved.several if columns.labels == saved.labels else None
        return replace(saved, labels=columns.labels, flags=columns.flags, group=columns.group, several=several)
    return columns


def _pictures(
    header: list[str], rows: Rows, columns: Columns, find: Find, excluded: Callable[[str], bool], moved: bool
) -> tuple[Dataset, set[str]]:
    """Return the data set, and all the files that the rows mention."""
    ways = [columns.path] if columns.file is None else [columns.file, columns.path][:: -1 if moved else 1]
    matches = [min((find(row[at]) for at in ways), key=lambda paths: len(paths) or 2**62) for row in rows]
    doubtful = {id(paths): paths for paths in matches if len(paths) > 1}.values()
    masks = masks_among(paths for paths in doubtful if len(paths) < 9)
    listed = {paths[0] for paths in matches if paths}.union(*doubtful)
    kept, skipped = [], []  # each with its row's number
    for at, (row, paths) in enumerate(zip(rows, matches, strict=True)):
        name = row[columns.path] if columns.file else row[columns.path].strip()
        if masks and 1 < len(paths) < 9:
            skipped += [(at, path, MASK) for path in paths if path in masks]
            paths = [path for path in paths if path not in masks]
        if excluded(name.replace("\\", "/")):
            continue
        if not name:
            skipped.append((at, ", ".join(filter(None, row)), "the row names no picture"))
        elif len(paths) > 1:
            skipped.append((at, name, f"matches {len(paths)} pictures; write more of its path"))
        elif reason := obstacle(paths[0], os.path.isfile(paths[0])) if paths else "no such picture":  # noqa: PTH113
            skipped.append((at, name, reason))
        else:
            kept.append((at, paths[0], name))

    rows = [rows[at] for at, _, _ in kept]
    (labels, several), roles = labels_of(header, rows, columns), roles_of(header, rows, columns)
    folds = ["" if columns.fold is None or role_named(row[columns.fold]) else row[columns.fold].strip() for row in rows]
    if columns.file is None and len({role for role in roles if role}) > 1:  # an owner's split outranks their folds
        folds = [""] * len(folds)
    needs_role = any(roles) and not any(folds)
    pictures: dict[Picture, Picture] = {}
    unlabelled = {}
    for (at, path, name), row, label, role, fold in zip(kept, rows, labels, roles, folds, strict=True):
        group = "" if columns.group is None else tidy(row[columns.group])
        picture = Picture(path, name, label or (), role, group, fold=fold)
        if label is None and columns.labels:
            skipped.append((at, name, "no label"))
            unlabelled[path] = Picture(path, name, (), group=group)
        elif needs_role and not role:
            skipped.append((at, name, "no split"))
        elif pictures.setdefault(picture._replace(name=""), picture) is not picture:
            skipped.append((at, name, "listed twice"))
    for picture in pictures:
        unlabelled.pop(picture.path, None)
    reasons = [(name, reason) for _, name, reason in sorted(skipped)]
    return Dataset(list(pictures.values()), several, skipped=reasons, unlabelled=list(unlabelled.values())), listed


def _taken(header: list[str], columns: Columns) -> str:
    taken = {
        "paths": [columns.path],
        "labels": columns.labels,
        "the split": [*columns.splits, *columns.marks],
        "groups": [columns.group] if columns.group is not None else [],
        "folds": [columns.fold] if columns.fold is not None else [],
    }
    parts = (f"{some(header[at] or f'column {at + 1}' for at in ats)} for {use}" for use, ats in taken.items() if ats)
    return f"Columns taken: {'; '.join(parts)}."


def _common_folder(paths: set[str], home: Path) -> Path | None:
    """The folder that the listed pictures share, unless they are scattered over the disk."""
    folders = {Path(folder) for folder in {path.rpartition(os.sep)[0] or os.sep for path in paths}}
    common = Path(os.path.commonpath(list(folders)))
    near = all(common in (folder, folder.parent) for folder in folders)
    return common if near or common.is_relative_to(home) else None
