"""Pictures listed in a table. Columns are told by what they hold and what they are called."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from salbow.datasets.dataset import Dataset, Picture
from salbow.datasets.folder import is_picture, walk
from salbow.datasets.names import SPELLINGS, role_named
from salbow.datasets.sheets import Rows, read_sheets
from salbow.errors import SalbowError

USUAL_NAMES = {
    "path": {"path", "file", "filename", "filepath", "image", "imagepath", "imagename", "imageid", "photo"},
    "label": {"label", "labels", "class", "classname", "category", "species", "diagnosis", "target"},
    "split": {"split", "set", "subset", "partition"},
    "group": {"group"},
}
Options = dict[str, str | None]  # the column that the user named for "path", "label" and "group"


class Finder:
    """Finds the files that a cell may mean: a path from the table, or a path, name or id in `images`."""

    def __init__(self, home: Path, images: Path | None, names: list[str]) -> None:
        self.bases = [images, home] if images else [home]
        self.whole: dict[str, list[str]] = defaultdict(list)
        self.tails: dict[str, list[str]] = defaultdict(list)
        for name in names:
            path, key = os.path.normpath(f"{images}/{name}"), _folded(name)
            self.whole[key].append(path)
            for tail in _tails(key):
                self.tails[tail].append(path)
                self.tails[tail.rpartition(".")[0]].append(path)

    def __call__(self, cell: str) -> list[str]:
        name = cell.replace("\\", "/")
        for base in self.bases:
            if os.path.isfile(path := os.path.join(base, name)):  # noqa: PTH113, PTH118
                return [os.path.realpath(path) if ".." in name else os.path.normpath(path)]
        key = _folded(name)
        # A path from another machine must end in a picture's whole name: dogs/1.jpg is not cats/1.jpg.
        return self.tails.get(key) or next(filter(None, map(self.whole.get, _tails(key))), [])


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _tails(name: str) -> list[str]:
    parts = name.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _word(heading: str) -> str:
    return re.sub(r"[\W_]", "", _folded(heading))


def read_table(
    table: Path,
    options: Options,
    *,
    images: Path | None,
    excluded: Callable[[str], bool],
    ignore: Path | None,
) -> Dataset:
    """Read the first sheet that names pictures. Unmatched rows and pictures go to `skipped`."""

    def pictures_in(folder: Path) -> list[str]:
        return [name for name in walk(folder, ignore) if is_picture(name) and not excluded(name)]

    folder = images and images.resolve()
    names = pictures_in(folder) if folder else []
    find = Finder(table.parent.resolve(), folder, names)
    sheets, notes = read_sheets(table)
    for rows in sheets:
        sample = rows[:: len(rows) // 200 + 1]
        hits = [len({cell for cell in column if find(cell)}) for column in zip(*sample, strict=True)]
        if any(hits):
            break
    else:
        raise SalbowError(
            f"No cell of {table} names a picture in {folder or table.parent}. "
            "Give the folder that holds the pictures with --images."
        )
    candidates = [column for column, count in enumerate(hits) if 2 * count > max(hits)]
    header, rows = _header(rows, candidates, find, options)
    try:
        columns = _columns(header, rows, candidates, options)
    except SalbowError as error:
        listing = ", ".join(heading or f"{at + 1} ({rows[0][at]})" for at, heading in enumerate(header))
        raise SalbowError(f"{table}: {error} The columns are: {listing}.") from None

    pictures: dict[Picture, Picture] = {}
    skipped, listed = [], set()
    has_split = "split" in columns and any(row[columns["split"]] for row in rows)
    for row in rows:
        cells = {purpose: row[column] for purpose, column in columns.items()}
        name, paths = cells["path"], find(cells["path"])
        listed.update(paths)
        if excluded(name.replace("\\", "/")):
            continue
        role = role_named(cells["split"]) if has_split else None
        if has_split and cells["split"] and not role:
            raise SalbowError(
                f"{table}: the split of {name} is '{cells['split']}'. Write train, val or test, "
                "or rename the column to have a split drawn."
            )
        picture = Picture("".join(paths), name, (cells["label"],), (role,) if role else (), cells.get("group", ""))
        problems = {
            "the row names no picture": not name,
            "no such picture": not paths,
            f"matches {len(paths)} pictures; write more of its path": len(paths) > 1,
            "no label": not cells["label"],
            "no split": has_split and not role,
            "listed twice": picture._replace(name="") in pictures,
        }
        if reason := next((reason for reason, holds in problems.items() if holds), None):
            skipped.append((name or ", ".join(filter(None, row)), reason))
        else:
            pictures[picture._replace(name="")] = picture

    if not folder and (folder := _common_folder(listed, table.parent.resolve())):
        names = pictures_in(folder)
    skipped += [(name, "not in the table") for name in names if f"{folder}/{name}" not in listed]
    return Dataset(list(pictures.values()), skipped=skipped, notes=notes)


def _common_folder(paths: set[str], home: Path) -> Path | None:
    """The folder that the listed pictures share, unless they are scattered over the disk."""
    folders = {Path(folder) for folder in {path.rpartition(os.sep)[0] for path in paths}}
    common = Path(os.path.commonpath(list(folders)))
    near = all(common in (folder, folder.parent) for folder in folders)
    return common if near or common.is_relative_to(home) else None


def _header(rows: Rows, paths: list[int], find: Finder, options: Options) -> tuple[list[str], Rows]:
    """Return the headings, blank if there are none, and the rows below them. Titles are dropped."""
    start = next(at for at, row in enumerate(rows) if any(find(row[c]) or is_picture(row[c]) for c in paths))
    known = set().union(*USUAL_NAMES.values(), (_word(name) for name in options.values() if name))
    ranked = [
        (sum(_word(cell) in known for cell in row), sum(map(bool, row)), at)
        for at, row in enumerate(rows[:start])
        if sum(map(bool, row)) > 1
    ]
    if not ranked:
        return [""] * len(rows[0]), rows[start:]
    at = max(ranked)[-1]
    return rows[at], [row for row in rows[at + 1 :] if row != rows[at]]


def _columns(header: list[str], rows: Rows, paths: list[int], options: Options) -> dict[str, int]:
    """Return the column of "path" and "label", and of "split" and "group" if there are any."""
    words = list(map(_word, header))
    columns = {purpose: _named(header, purpose, name) for purpose, name in options.items() if name}

    def free() -> list[int]:
        return [at for at in range(len(header)) if at not in columns.values() and any(row[at] for row in rows)]

    def narrowed(purpose: str, among: list[int]) -> list[int]:
        exact = [at for at in among if words[at] == purpose]
        return exact or [at for at in among if words[at] in USUAL_NAMES[purpose]] or among

    def choose(purpose: str, among: list[int]) -> None:
        if purpose not in columns:
            if len(among := narrowed(purpose, among)) != 1:
                raise SalbowError(f"cannot tell which column holds the {purpose}s. Give --{purpose}-column.")
            columns[purpose] = among[0]

    with_suffix = [at for at in paths if any(is_picture(row[at]) for row in rows)]
    choose("path", [at for at in with_suffix or paths if at not in columns.values()])
    if columns["path"] not in paths:
        raise SalbowError(f"--path-column {options['path']} names few pictures or none. Check it, and --images.")
    for at in free():
        values = {row[at].lower() for row in rows} - {""}
        if words[at] == "split" or (words[at] != "label" and len(values) > 1 and values <= SPELLINGS.keys()):
            if words[at] == "split" or "split" not in columns:
                columns["split"] = at
        elif words[at] == "group":
            columns.setdefault("group", at)
    # A column in which every cell differs, such as a row number, is no label.
    repeating = [at for at in free() if len({row[at] for row in rows}) < len(rows)]
    choose("label", [at for at in free() if at in repeating or words[at] in USUAL_NAMES["label"]] or free())
    return columns


def _named(header: list[str], purpose: str, name: str) -> int:
    matches = [at for at, heading in enumerate(header) if heading == name]
    matches = matches or [at for at, heading in enumerate(header) if heading and _word(heading) == _word(name)]
    if len(matches) == 1:
        return matches[0]
    if name.isdecimal() and 1 <= int(name) <= len(header):
        return int(name) - 1
    problem = "several columns are" if matches else "no column is"
    raise SalbowError(f"{problem} called '{name}'. Give --{purpose}-column a name, or a number from 1.")
