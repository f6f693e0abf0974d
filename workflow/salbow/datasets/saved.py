"""salbow's own split.csv, which goes back in as it is."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from salbow.datasets.columns import Columns
from salbow.datasets.dataset import Dataset
from salbow.datasets.sheets import Rows


def split_rows(dataset: Dataset) -> Iterator[Sequence[str]]:
    """The header, and a row for each picture."""
    n_splits = max([1, *(len(picture.roles) for picture in dataset.pictures)])
    yield _header(dataset.multilabel, n_splits)
    for p in dataset.pictures:
        yield p.name, ";".join(p.labels), *(p.roles or [""] * n_splits), p.group, p.fold, p.path


def saved_columns(header: list[str]) -> Columns | None:
    """The columns, if these are the headings of `split_rows`. Columns that were added after them do not count."""
    end = header.index("file") if "file" in header else 0
    several = header[1:2] == ["labels"]
    if header[: end + 1] != _header(several, end - 4):
        return None
    splits = list(range(2, end - 2))
    return Columns(0, [1], splits=splits, group=end - 2, fold=end - 1, file=end, several=several)


def restore_labels(table: Path, rows: Rows) -> None:
    """A spreadsheet saves `01` as `1`. Where the labels are the folders' names, take them from there again."""
    with table.open("rb") as file:
        if file.readline().endswith(b",fold,file\n"):  # as salbow wrote it
            return
    folders = [next((name for name in row[0].split("/")[:-1] if _value(name) == _value(row[1])), "") for row in rows]
    if all(folders):
        for row, folder in zip(rows, folders, strict=True):
            row[1] = folder


def _value(text: str) -> float | str:
    return float(text.replace(",", ".")) if re.fullmatch(r"[+-]?\d+([.,]\d+)?([eE]\+?\d+)?", text) else text


def _header(several: bool, n_splits: int) -> list[str]:
    splits = [f"split{n}" for n in range(n_splits)] if n_splits > 1 else ["split"]
    return ["path", "labels" if several else "label", *splits, "group", "fold", "file"]
