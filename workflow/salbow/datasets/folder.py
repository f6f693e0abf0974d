"""Pictures in folders, labelled by the folders' names."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from salbow.pictures import SUFFIXES

HIDDEN = (".", "__MACOSX", "@eaDir", "$RECYCLE.BIN", "Thumbs.db", "desktop.ini")


def is_picture(name: str) -> bool:
    return name[name.rfind(".") :].lower() in SUFFIXES


def walk(folder: Path, ignore: Path | None = None) -> Iterator[str]:
    """Yield the visible files under `folder` in order, as relative names with forward slashes.

    Links are followed, except into `ignore` or back to a folder that they lie in.
    """

    def visit(path: str, prefix: str, closed: frozenset[str]) -> Iterator[str]:
        with os.scandir(path) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            if entry.name.startswith(HIDDEN):
                continue
            if not entry.is_dir():
                yield prefix + entry.name
            elif (real := os.path.realpath(entry)) not in closed:
                yield from visit(entry.path, f"{prefix}{entry.name}/", closed | {real})

    real = folder.resolve()
    return visit(str(folder), "", frozenset(map(str, [real, *real.parents, (ignore or real).resolve()])))


def list_pictures(paths: Iterable[str | Path]) -> Iterator[Path]:
    """Yield the pictures under each folder, and every other path as it is, so that a bad one is reported."""
    for path in map(Path, paths):
        if path.is_dir():
            yield from (path / name for name in walk(path) if is_picture(name))
        else:
            yield path
