"""The files under a folder, and which of them could be pictures."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from salbow.errors import SalbowError
from salbow.pictures import OTHER_SUFFIXES, SUFFIXES
from salbow.pictures.formats import DECODERS

# A leading dot hides a name, unless it is a decimal point: `.22 calibre`.
HIDDEN = re.compile(
    r"\.(?!\d)|(__MACOSX|@eaDir|#recycle|\$RECYCLE\.BIN|System Volume Information|lost\+found"
    r"|Thumbs\.db|desktop\.ini|DICOMDIR)$"
)
MAX_ROUTES = 50  # by which links may lead to one folder
_ENDING = re.compile(r"\.[a-z][a-z0-9]{0,4}")
_RUN_FOLDERS = ("artifacts", "tables")


class Listing(NamedTuple):
    """Names relative to a folder."""

    pictures: list[str]
    skipped: list[tuple[str, str]]  # what looks like a picture and cannot be read, with the reason
    others: list[str]


def ending(name: str) -> str:
    return name[dot:].lower() if (dot := name.rfind(".")) > name.rfind("/") else ""


def is_picture(name: str) -> bool:
    return ending(name) in SUFFIXES


def could_be_picture(path: str) -> bool:
    """A file with no ending, such as DICOM's `IM0001` and `1.2.840.17`, is told by its first bytes."""
    suffix = ending(path)
    if suffix in SUFFIXES or suffix in OTHER_SUFFIXES:
        return True
    if (_ENDING.fullmatch(suffix) and suffix != ".ima") or not os.path.isfile(path):  # noqa: PTH113
        return False
    try:
        with Path(path).open("rb") as file:
            head = file.read(132)
    except OSError:
        return True  # so that it is reported
    return any(re.match(signature, head, re.DOTALL) for signature in DECODERS)


def obstacle(path: str, regular: bool) -> str:
    """Why a file that exists is not worth opening, if so."""
    if not regular:
        return "not a regular file" if Path(os.path.realpath(path)).is_fifo() else "a link that leads to no file"
    return f"{suffix} files cannot be read; export as TIFF or PNG" if (suffix := ending(path)) in OTHER_SUFFIXES else ""


def walk(folder: Path) -> Iterator[str]:
    """Yield the visible files under `folder` in order, as relative names with forward slashes."""
    return (name for name, _ in _entries(folder))


def _entries(folder: Path, closed: Callable[[str], bool] = lambda real: False) -> Iterator[tuple[str, bool]]:
    """Yield each name, and whether it is a regular file. Links are followed, except back to a folder they lie in."""

    def listed(path: str) -> Iterator[os.DirEntry[str]]:
        try:
            with os.scandir(path) as listing:
                return iter(sorted(listing, key=lambda entry: entry.name))
        except OSError as error:
            raise SalbowError(f"Cannot read {path}: {error.strerror}.") from error

    root = Path(os.path.realpath(folder))
    above, routes = set(map(str, root.parents)), Counter[str]()
    trail = {str(root): ("", listed(str(folder)))}  # the open folders, by their real paths
    while trail:
        parent, (prefix, entries) = next(reversed(trail.items()))
        for entry in entries:
            if HIDDEN.match(entry.name):
                continue
            link = entry.is_symlink()
            if not (os.path.isdir(entry) if link else entry.is_dir()):  # noqa: PTH112
                yield prefix + entry.name, os.path.isfile(entry) if link else entry.is_file()  # noqa: PTH113
                continue
            real = os.path.realpath(entry) if link else f"{parent}/{entry.name}"
            if real not in trail and real not in above and not closed(real):
                routes[real] += 1
                if routes[real] > MAX_ROUTES:
                    raise SalbowError(f"Links in {folder} lead to {real} in more than {MAX_ROUTES} ways. Remove some.")
                trail[real] = f"{prefix}{entry.name}/", listed(entry.path)
                break
        else:
            del trail[parent]


def list_pictures(paths: Iterable[str | Path]) -> Iterator[Path]:
    """Yield whatever could be a picture under each folder, and every other path as it is, so that each is reported."""
    for path in map(Path, paths):
        if path.is_dir():
            yield from (path / name for name in walk(path) if could_be_picture(f"{path}/{name}"))
        else:
            yield path


def list_folder(folder: Path, excluded: Callable[[str], bool], ignore: Path | None) -> Listing:
    """`ignore` is the run's own folder. It is passed over, and so must hold no pictures."""
    run = os.path.realpath(ignore) if ignore else ""
    owned = {run, *(f"{run}/{name}" for name in _RUN_FOLDERS)} if run else set()

    def closed(real: str) -> bool:
        if real in owned:
            names = (os.path.relpath(path, os.path.realpath(folder)) for path in list_pictures([real]))
            if name := next((name for name in names if not excluded(name)), None):
                raise SalbowError(
                    f"--out {ignore} would hide pictures of {folder}, such as {name}. Give another --out."
                )
        return real in owned

    listing = Listing([], [], [])
    for name, regular in _entries(folder, closed):
        if excluded(name):
            continue
        if not could_be_picture(path := f"{folder}/{name}"):
            listing.others.append(name)
        elif reason := obstacle(path, regular):
            listing.skipped.append((name, reason))
        else:
            listing.pictures.append(name)
    return listing
