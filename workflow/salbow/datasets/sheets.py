"""A workbook, CSV or JSON Lines file as rows of text."""

import csv
import io
import json
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from salbow.datasets.folder import is_picture
from salbow.datasets.names import some
from salbow.errors import SalbowError
from salbow.spreadsheet import unguarded

Rows = list[list[str]]

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", "cp1251", "cp932", "gb18030", "cp949"]
MAX_BYTES, MAX_COLUMNS, MAX_CELLS = 10**9, 5000, 30_000_000
_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".7z", ".rar")
_LAST_WORD = ""  # in place of a separator: a list whose names hold spaces
_END = "\0end"


def read_sheets(path: Path, hits: Callable[[Rows], int]) -> tuple[dict[str, Rows], list[str]]:
    """Return each sheet that has any cells, without empty rows, and any doubts.

    `hits` counts the cells that name pictures, which tells the separator: `a.jpg,oak;elm;ash` is two cells.
    """
    if path.suffix.lower() in _ARCHIVES:
        raise SalbowError(f"{path} is an archive. Unpack it first, and give the folder or the table.")
    if path.stat().st_size > MAX_BYTES or not path.is_file():
        raise SalbowError(f"{path} is not a table, which is a regular file of at most {MAX_BYTES // 10**9} GB.")
    data, notes = path.read_bytes(), list[str]()
    stored: dict[str, Iterable[list[str]]]
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        stored = {**_workbook(path)}
    else:
        text, notes = _decoded(path, data)
        is_json = path.suffix.lower() in (".json", ".jsonl", ".ndjson") or re.match(r'\s*(\[\s*)?\{\s*"', text)
        stored = {"": _json(path, text) if is_json else _delimited(path, text, hits)}
    sheets = {}
    for name, raw in stored.items():
        if rows := [list(map(unguarded, row)) for row in raw if "".join(row).strip()]:
            _check_size(path, len(rows), max(map(len, rows)))
            sheets[name] = rows
    return sheets, notes


def sampled(rows: Rows) -> Rows:
    """Some rows from top to bottom, and fewer of a wide table."""
    most = min(200, 4 + 4000 // max(map(len, rows), default=1))
    return rows[:: len(rows) // most + 1]


def _check_size(path: Path, height: int, width: int) -> None:
    if width > MAX_COLUMNS or height * width > MAX_CELLS:
        raise SalbowError(
            f"{path} has {width:,} columns, and the limit is {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. "
            "Keep only the paths, labels, split and groups."
        )


def _workbook(path: Path) -> dict[str, Rows]:
    result = subprocess.run([sys.executable, "-P", Path(__file__).with_name("workbook.py"), path], capture_output=True)
    if result.returncode < 0 or re.search(b"MemoryError|Cell limit", result.stderr):
        raise SalbowError(f"{path} is damaged, or has a cell far outside its table. Copy the table to a new workbook.")
    if result.returncode:
        cause = some(result.stderr.decode(errors="replace").strip().splitlines()[-1:]).split(": ", 1)[-1]
        raise SalbowError(f"{path} is not a workbook that can be read ({cause}). Save it again as .xlsx or CSV.")
    if isinstance(sheets := json.loads(result.stdout), str):
        raise SalbowError(f"{path} {sheets}.")
    return sheets


def _decoded(path: Path, data: bytes) -> tuple[str, list[str]]:
    from charset_normalizer import from_bytes

    # split.csv ends its rows in the bytes that the disk has for a name, which need not be UTF-8.
    text = data.decode("utf-8-sig", "surrogateescape")
    odd = re.search(r',"?(/[^,\n\udc80-\udcff]*[\udc80-\udcff][^,\n"]*)"?$', text, re.MULTILINE)
    if odd and os.path.lexists(odd[1]):
        return text, []
    readings = from_bytes(data, threshold=10, cp_isolation=ENCODINGS)
    # Valid UTF-8 is no accident, however odd its labels look.
    best = max(readings, key=lambda reading: "utf_8" in reading.could_be_from_charset, default=None)
    text = str(best or "")
    if best and not text.isascii() and not best.encoding.startswith("utf"):
        return text, [f"{path.name} was read as {best.encoding}. If its labels look wrong, save it as UTF-8."]
    return text, []


def _json(path: Path, text: str) -> Rows:
    """An object on each line, or a list of objects. Numbers stay as written."""
    decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None).decode
    records = []
    for number, part in enumerate([text] if text.lstrip().startswith("[") else re.split("\r\n?|\n", text), 1):
        try:
            value = decode(part) if part.strip() else []
            records += [{k: _text(v) for k, v in r.items()} for r in (value if isinstance(value, list) else [value])]
        except (ValueError, AttributeError, RecursionError) as error:
            line = number + getattr(error, "lineno", 1) - 1
            raise SalbowError(
                f"{path}: line {line} is not JSON for one picture. Write an object on each line."
            ) from error
    header = list(dict.fromkeys(key for record in records for key in record))
    _check_size(path, len(records), len(header))
    return [header, *([record.get(key, "") for key in header] for record in records)]


def _text(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def _split(text: str, separator: str) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    if separator == _LAST_WORD:
        return (line.strip().rsplit(None, 1) for line in lines)
    return csv.reader(map(str.strip, lines) if separator == " " else lines, delimiter=separator, skipinitialspace=True)


def _delimited(path: Path, text: str, hits: Callable[[Rows], int]) -> Rows:
    lines = list(islice(filter(str.strip, io.StringIO(text, newline=None)), 10_000))
    lines = lines[:20] + lines[20 :: len(lines) // 100 + 1]

    def fit(separator: str) -> tuple[int, int]:
        rows = [row for line in lines for row in _split(line[: csv.field_size_limit()], separator)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return hits([row[:MAX_COLUMNS] for row in rows]), max(widths.values(), default=0)

    separator = max([*(s for s in "\t,;| " if s in text), _LAST_WORD], key=fit)
    try:
        rows = list(_split(f"{text}\n{_END}", separator))
    except csv.Error as error:
        raise SalbowError(
            f"{path} is not a table of paths and labels ({error}). Look for a stray quote mark."
        ) from error
    if '"' in text and separator:
        for row in rows:
            for first, *later in (cell.splitlines() for cell in row if "\n" in cell or "\r" in cell):
                swallowed = (line.split(separator) for line in later)
                if _END in later or any(len(cells) > 1 and any(map(is_picture, cells)) for cells in swallowed):
                    raise SalbowError(f"{path}: the quote mark before '{some([first])}' is not closed on its row.")
    return rows[:-1]
