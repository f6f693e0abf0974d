import csv
import io
import os

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from salbow.datasets.dataset import Dataset, Picture
from salbow.datasets.own import read_dataset
from salbow.datasets.saved import split_rows
from salbow.spreadsheet import unguarded, write_rows

LABELS = ["NA", "01", "1", "=1+1", "'=1+1", "a;b", "-x", "[]", "unlabelled", 'é, "花"']
NAMES = ["a.jpg", " b.jpg", "c\r=1.jpg", "@d.jpg", "e\\f.jpg"]


@pytest.fixture
def pictures(tmp_path):
    made = []
    for label in LABELS:
        (tmp_path / "pics" / label).mkdir(parents=True)
        for n, name in enumerate(f"{label}/{name}" for name in NAMES):
            (path := tmp_path / "pics" / name).touch()
            made.append(Picture(str(path), name, (label,), ("test" if n else "train",), f"+g{n}" * (n % 2)))
    (tmp_path / "run").mkdir()
    return made


def save(folder, rows):
    with (folder / "run/split.csv").open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
        write_rows(file, rows)
    return folder / "run/split.csv"


@pytest.mark.parametrize(
    "change",
    [
        lambda n, p: p,
        lambda n, p: p._replace(roles=()),
        lambda n, p: p._replace(labels=("1",)),
        lambda n, p: p._replace(roles=(), fold=str(n % 3)),
        lambda n, p: p._replace(roles=("val",) * (n % 2), fold="x" * (1 - n % 2)),
        lambda n, p: p._replace(roles=(*p.roles, "unused" if n else "val")),
        lambda n, p: p._replace(name=f"id {n}", labels=("x;y" if n % 2 else "x",)),
    ],
)
def test_pictures_come_back(tmp_path, pictures, change):
    pictures = [change(n, picture) for n, picture in enumerate(pictures)]
    back = read_dataset(save(tmp_path, split_rows(Dataset(pictures))))
    assert back.pictures == pictures and not (back.multilabel or back.skipped)


@pytest.mark.parametrize("most", [1, 2])
def test_several_labels_come_back(tmp_path, pictures, most):
    pictures = [p._replace(labels=("=a", "01")[: min(n % 3, most)]) for n, p in enumerate(pictures)]
    back = read_dataset(save(tmp_path, split_rows(Dataset(pictures, multilabel=True))))
    assert back.pictures == pictures and back.multilabel and not back.unlabelled


def test_names_that_are_not_utf_8(tmp_path, pictures):
    (path := tmp_path / "pics/NA" / os.fsdecode(b"caf\xe9.jpg")).touch()
    pictures.append(Picture(str(path), f"NA/{path.name}", ("NA",), ("test",)))
    assert read_dataset(save(tmp_path, split_rows(Dataset(pictures)))).pictures == pictures


@pytest.mark.parametrize("workbook", [False, True])
def test_a_trip_through_excel(tmp_path, pictures, workbook):
    pictures = [picture._replace(fold="2") for picture in pictures if "\r" not in picture.name]
    with (table := save(tmp_path, split_rows(Dataset(pictures)))).open(encoding="utf-8", newline="") as file:
        rows = [[int(cell) if cell.isdecimal() else cell for cell in row] for row in csv.reader(file)]
    if workbook:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(table := table.with_suffix(".xlsx"))
    else:
        with table.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, delimiter=";").writerows(rows)
    assert read_dataset(table).pictures == pictures


@pytest.mark.parametrize("released", [False, True])
def test_pictures_that_have_moved(tmp_path, pictures, released):
    pictures = [picture for picture in pictures if not released or picture.labels[0] not in ("[]", "unlabelled")]
    table = save(tmp_path, (row[: 4 if released else None] for row in split_rows(Dataset(pictures))))
    back = read_dataset(table, images=(tmp_path / "pics").rename(tmp_path / "moved"))
    assert back.pictures == [picture._replace(path=f"{tmp_path}/moved/{picture.name}") for picture in pictures]


@given(st.lists(st.lists(st.text("=+-@'\",; \t\r\n\x0b\u2028a1.", max_size=6), min_size=2, max_size=3), min_size=9))
def test_no_cell_starts_a_row_or_a_formula(rows):
    write_rows(file := io.StringIO(), rows)
    cells = list(csv.reader(io.StringIO(file.getvalue(), newline="")))
    assert [list(map(unguarded, row)) for row in cells] == rows
    lines = [line for row in cells for cell in row for line in cell.splitlines()]
    assert not any(line.lstrip(" \t").startswith(("=", "@", "+a", "-a")) for line in lines)
