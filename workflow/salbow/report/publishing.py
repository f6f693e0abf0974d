"""Copies of a report's files and of the model, under names that do not change."""

import filecmp
import shutil
from contextlib import ExitStack
from pathlib import Path

from salbow import hdf5
from salbow.errors import SalbowError
from salbow.files import atomic
from salbow.report.files import ALWAYS, MODEL, OCCASIONAL, REPORT, table


def protect(folder: Path) -> None:
    """Refuse a folder in which a run would replace files that no run wrote."""
    there = [folder / name for name in (MODEL, *ALWAYS, "tables") if (folder / name).exists()]
    marked = (folder / REPORT).is_file() and b'name="generator" content="salbow"' in (folder / REPORT).read_bytes()
    if there and not marked and not (folder / table("times")).exists():
        raise SalbowError(f"The run would overwrite {there[0].absolute()}, which no run wrote. Use another folder.")


def publish(report: Path, model: Path | None, folder: Path, spared: list[str]) -> None:
    """Every copy is made before any replaces an older one, so a full disk leaves the last run's files as they were."""
    files = _files(report, spared)
    with ExitStack() as stack:
        if model:
            shutil.copyfile(model, stack.enter_context(atomic(folder / MODEL)))
        for name, content in files.items():
            stack.enter_context(atomic(folder / name)).write_bytes(content)
    for name in set(OCCASIONAL) - files.keys():
        (folder / name).unlink(missing_ok=True)


def is_published(report: Path, model: Path | None, folder: Path, spared: list[str]) -> bool:
    try:
        same = all((folder / name).read_bytes() == content for name, content in _files(report, spared).items())
        return same and (not model or filecmp.cmp(model, folder / MODEL, shallow=False))
    except OSError:
        return False


def _files(report: Path, spared: list[str]) -> dict[str, bytes]:
    """As the report's artifact holds them."""
    with hdf5.open_file(report) as file:
        return {name: file[name][()].tobytes() for name in hdf5.attributes(file)["files"] if name not in spared}
