"""A program that prints a workbook's sheets as JSON.

It has a process of its own, with limits, because calamine takes memory for every cell between a sheet's corners, and
aborts where it gets none.
"""

import json
import os
import re
import resource
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

from python_calamine import CalamineSheet, PasswordError, SheetTypeEnum, SheetVisibleEnum, load_workbook


def main(path: Path) -> None:
    size = path.stat().st_size
    limits = {
        resource.RLIMIT_DATA: 2**28 + 300 * size,
        resource.RLIMIT_CPU: 2 + size // 20_000,
        resource.RLIMIT_CORE: 0,
    }
    for kind, limit in limits.items():
        ceiling = resource.getrlimit(kind)[1]
        with suppress(ValueError):  # macOS refuses some
            resource.setrlimit(kind, (limit if ceiling < 0 else min(limit, ceiling), ceiling))
    ods = path.suffix.lower() == ".ods"
    if ods and re.search(rb'number-rows-spanned="(?!1")', zipfile.ZipFile(path).read("content.xml")):
        return json.dump("has merged cells, which cannot be read from .ods. Save it as .xlsx", sys.stdout)
    try:
        with path.open("rb") as file:
            book = load_workbook(file)
    except PasswordError:
        return json.dump("is locked with a password. Save it without one", sys.stdout)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sorted(sheets, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)]
    print(json.dumps({name: _rows(book.get_sheet_by_name(name, load_merged_cells=not ods), not ods) for name in names}))


def _rows(sheet: CalamineSheet, merged: bool) -> list[list[str]]:
    """The rows that hold anything, with a merged cell's value in each of its rows."""
    rows = {at: row for at, row in enumerate(sheet.to_python()) if row.count("") < len(row)}
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in sheet.merged_cell_ranges if merged else []:
        if first - top in rows and 0 <= column - left < sheet.width:
            for at in range(first - top + 1, min(last - top + 1, sheet.height)):
                if at in rows:
                    rows[at][column - left] = rows[first - top][column - left]
    return [[str(cell).removesuffix(".0" * isinstance(cell, float)) for cell in row] for row in rows.values()]


if __name__ == "__main__":
    os.environ["RUST_BACKTRACE"] = "0"  # writing one needs memory, and may hang where there is none
    main(Path(sys.argv[1]))
