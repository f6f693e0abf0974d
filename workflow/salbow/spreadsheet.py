"""CSV that a spreadsheet shows, and never runs."""

import csv
import re
from collections.abc import Iterable
from typing import Any, TextIO

_BREAK = r"[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]"
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")
# A spreadsheet that expects semicolons overlooks the quotes, and starts a row at a break inside them.
_AFTER_BREAK = rf"(?<={_BREAK})(?='*[ \t]*[=+\-@])"
_UNSAFE = re.compile(rf"^ |{_BREAK}")


def write_rows(file: TextIO, rows: Iterable[Iterable[Any]]) -> None:
    """A cell, or a line in it, that would start a formula gets a leading apostrophe. A number, such as -1, does not."""
    plain, quoted = (csv.writer(file, lineterminator="\n", quoting=q) for q in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL))
    for row in rows:
        cells = [f"'{cell}" if _is_formula(cell) else cell for cell in map(str, row)]
        if any(map(_UNSAFE.search, cells)):
            quoted.writerow(re.sub(_AFTER_BREAK, "'", cell) for cell in cells)
        else:
            plain.writerow(cells)


def unguarded(cell: str) -> str:
    """The cell as it was given to `write_rows`."""
    if "'" not in cell:
        return cell
    cell = re.sub(f"{_AFTER_BREAK}'", "", cell)
    return cell.removeprefix("'") if _is_formula(cell) else cell


def _is_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell.lstrip("'"))
