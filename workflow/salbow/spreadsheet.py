"""CSV that a spreadsheet shows, and never runs."""

import csv
import re
from collections.abc import Iterable
from typing import Any, TextIO

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def write_rows(file: TextIO, rows: Iterable[Iterable[Any]]) -> None:
    """A cell that would start a formula gets a leading apostrophe. A number, such as -1, does not."""
    writer = csv.writer(file, lineterminator="\n")
    for row in rows:
        writer.writerow(f"'{c}" if _FORMULA.match(c) and not _NUMBER.fullmatch(c) else c for c in map(str, row))
