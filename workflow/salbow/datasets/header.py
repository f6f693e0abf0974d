"""Which row of a table holds its headings."""

import re
from collections.abc import Callable
from pathlib import Path

from salbow.datasets.columns import USUAL_NAMES, Options, word
from salbow.datasets.folder import is_picture
from salbow.datasets.names import some, tidy
from salbow.datasets.sheets import Rows
from salbow.errors import SalbowError

Find = Callable[[str], list[str]]

_TOP = 100  # rows, in which to look
_FREE_TEXT = re.compile(r"(note|comment|remark|description|caption)s?")


def headed(table: Path, rows: Rows, find: Find, options: Options) -> tuple[list[str], Rows]:
    """Return the headings, blank if there are none, and the rows below them, all of one width. Titles are dropped."""
    at, start = _header_row(rows[:_TOP], find, options)
    header = list[str]()
    if at is None:
        rows = rows[start:]
    else:
        header, rows = list(map(tidy, rows[at])), [row for row in rows[at + 1 :] if row != rows[at]]
        if not rows:
            raise SalbowError(f"{table} has no rows below its headings ({some(header)}). List the pictures in it.")
        last = word(header[-1])
        long = [row for row in rows if len(row) > len(header) and "".join(row[len(header) :]).strip()]
        if len(long) == len(rows) and all(len(row) == len(header) + 1 and row[0].isdecimal() for row in rows):
            header.insert(0, "")  # R gives its row numbers no heading
        elif long and not _FREE_TEXT.fullmatch(last) and (len(long) < len(rows) or last in USUAL_NAMES["label"]):
            raise SalbowError(
                f"{table}: the row '{some(long[0])}' has more cells than there are headings. "
                "Put quote marks around a cell that holds the separator, and join several labels with ';'."
            )
    width = max(len(header), max(map(len, rows)))
    return header + [""] * (width - len(header)), [r if len(r) == width else r + [""] * (width - len(r)) for r in rows]


def _header_row(rows: Rows, find: Find, options: Options) -> tuple[int | None, int]:
    """Return the likeliest row above the pictures, if any, and the row at which they start."""
    known = set().union(*USUAL_NAMES.values(), (word(name) for name in options.values() if name))
    ranked, start = [], None
    for at, row in enumerate(rows):
        cells = set(map(tidy, row)) - {""}
        named = any(map(is_picture, cells)) and (len(cells) > 1 or any(map(find, cells)))
        if start is None and (named or any(map(find, cells))):
            start = at
        if named:
            break
        # A year in a title, or a class called 1, may match a file by chance.
        spelled = set(map(word, cells))
        if (start is None and len(cells) > 1) or spelled & USUAL_NAMES["path"]:
            below = (pair for other in rows[at + 1 : at + 21] if other != row for pair in zip(row, other, strict=False))
            fresh = not any(mine == theirs != "" for mine, theirs in below)
            ranked.append((len(spelled & known), fresh, len(cells), at))
    if not ranked:
        return None, start or 0
    return max(ranked, key=lambda rank: rank[: 3 if start is None else 4])[-1], 0
