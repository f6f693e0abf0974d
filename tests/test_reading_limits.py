"""Odd tables and folders get their result or one line, soon and in little memory."""

import io
import json
import os
import re
import resource
import sys
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from running import ROOT, run
from salbow.datasets.own import read_dataset
from salbow.errors import SalbowError

PROGRAM = """
import pathlib, sys
from salbow.datasets.own import SalbowError, read_dataset
try:
    dataset = read_dataset(pathlib.Path(sys.argv[1]))
    print(len(dataset.pictures), "pictures", dataset.skipped)
except SalbowError as error:
    print(error)
"""
ROWS = [["path", "label"], ["cat/a.jpg", "cat"], ["dog/a.jpg", "dog"]]
PLAIN = "".join(",".join(row) + "\n" for row in ROWS)


def fill(folder):
    for name, _ in ROWS[1:]:
        (folder / name).parent.mkdir(parents=True)
        (folder / name).touch()
    return folder


def capped(source):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))
        resource.setrlimit(resource.RLIMIT_CPU, (2, 2))

    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": str(ROOT / "workflow")}
    [line] = run(
        [sys.executable, "-c", PROGRAM, source], preexec_fn=cap, env=environment, timeout=30
    ).stdout.splitlines()
    assert len(line) < 600
    return line


def workbook(cell=None, value=None, part="", old=b"", new=b""):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    if cell:
        book.active[cell] = value
        book.active[cell].font = openpyxl.styles.Font(bold=True)
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as before, zipfile.ZipFile(edited := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as after:
        for name in before.namelist():
            content, count = re.subn(old, new, before.read(name), count=1) if name == part else (before.read(name), 1)
            assert count
            after.writestr(name, content)
    return edited.getvalue()


def corrupt():
    data = workbook()
    start = data.index(b"sheet1.xml") + len("sheet1.xml")
    return data[:start] + b"\xff" * 40 + data[start + 40 :]


MERGED = b'</sheetData><mergeCells><mergeCell ref="C1:XFD1048576"/></mergeCells>'
TABLES = {
    "bold far away": (lambda: workbook("Z1048576"), "2 pictures"),
    "a word far below": (lambda: workbook("B1048576", "x"), "2 pictures"),
    "a word far away": (lambda: workbook("Z1048576", "x"), "far outside"),
    "a word in the last cell": (lambda: workbook("XFD1048576", "x"), "far outside"),
    "an empty fill": (lambda: workbook(part="xl/styles.xml", old=b"<fill>.*?</fill>", new=b"<fill/>"), "2 pictures"),
    "all merged": (lambda: workbook(part="xl/worksheets/sheet1.xml", old=b"</sheetData>", new=MERGED), "2 pictures"),
    "a corrupt stream": (corrupt, "not a workbook that can be read"),
    "quote marks": (lambda: b'"' * 60_000, "no cell names a picture"),
    "quote marks and commas": (lambda: b'",' * 30_000, "limit|quote mark"),
    "slashes": (lambda: b"a/" * 60_000 + b",x", "no rows|no cell names"),
    "200,000 columns": (lambda: PLAIN.replace("\n", ",1" * 200_000 + "\n").encode(), "limit is 5,000 columns"),
    "one long row": (lambda: (PLAIN + "a,b\n" * 20_000 + "x," * 4000).encode(), "limit is"),
    "deep JSON": (lambda: b'{"a":' + b"[" * 100_000, "line 1 is not JSON"),
    "a key each": (lambda: "\n".join(json.dumps({n: 1}) for n in range(20_000)).encode(), "limit is"),
}


@pytest.mark.parametrize("name", TABLES)
def test_tables(tmp_path, name):
    make, expected = TABLES[name]
    (fill(tmp_path) / "table").write_bytes(make())
    assert re.search(expected, capped(tmp_path / "table"))


def test_pipes_and_links_to_themselves(tmp_path):
    os.mkfifo(fill(tmp_path) / "cat/pipe.jpg")
    os.mkfifo(tmp_path / "t.csv")
    (tmp_path / "dog/self.jpg").symlink_to("self.jpg")
    (tmp_path / "self").symlink_to("self")
    assert re.search(r"2 pictures.*pipe.jpg', 'not a regular file.*self.jpg', 'a link", capped(tmp_path))
    assert "regular file" in capped(tmp_path / "t.csv")
    assert "Cannot read" in capped(tmp_path / "self")


def test_doubled_links(tmp_path):
    for depth in range(24):
        (tmp_path / str(depth)).mkdir()
        for name in "ab":
            (tmp_path / f"{depth}/{name}").symlink_to(tmp_path / str(depth + 1))
    fill(tmp_path / "24")
    assert "in more than 50 ways" in capped(tmp_path / "0")


PIECES = st.sampled_from(
    [*',,,;\t| "\n\n\n\r\0{}[]:01é', "cat/a.jpg", "dog/a.jpg", "a", "path", "label", "split", "fold", "is_val", "test"]
)


@settings(max_examples=300)
@given(edits=st.lists(st.tuples(st.integers(0, 60), PIECES), max_size=12), images=st.booleans())
def test_any_text_is_read_or_refused(tmp_path_factory, edits, images):
    folder, text = fill(tmp_path_factory.mktemp("any")), PLAIN
    for at, piece in edits:
        text = text[:at] + piece + text[at:]
    (folder / "t.csv").write_bytes(text.encode())
    try:
        dataset = read_dataset(folder / "t.csv", images=folder if images else None)
    except SalbowError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert {picture.path for picture in dataset.pictures} <= {f"{folder}/{name}" for name, _ in ROWS}
        assert dataset.pictures and all(dataset.multilabel or len(p.labels) == 1 for p in dataset.pictures)
