"""A CSV, TSV or Excel file as rows of text."""

import csv
import io
import zipfile
from pathlib import Path

from salbow.errors import SalbowError

Rows = list[list[str]]

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", "cp1251", "cp932", "gb18030", "cp949"]


def read_sheets(path: Path) -> tuple[list[Rows], list[str]]:
    """Return each sheet that has any cells, without empty rows and padded to one width, and any doubts."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise SalbowError(f"{path}: {path.suffix} files cannot be read. Save the table as .xlsx or CSV.")
    stored, notes = (_workbook(path), []) if path.suffix.lower() in (".xlsx", ".xlsm") else _delimited(path)
    sheets = []
    for raw in stored:
        rows = [cells for row in raw if any(cells := [cell.strip() for cell in row])]
        if width := max(map(len, rows), default=0):
            sheets.append([row + [""] * (width - len(row)) for row in rows])
    return sheets, notes


def _workbook(path: Path) -> list[Rows]:
    import openpyxl

    try:
        book = openpyxl.load_workbook(path, data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise SalbowError(f"{path} is not an Excel workbook. Save it again as .xlsx or CSV.") from error
    return [[["" if cell is None else str(cell) for cell in row] for row in sheet.values] for sheet in book.worksheets]


def _delimited(path: Path) -> tuple[list[Rows], list[str]]:
    from charset_normalizer import from_bytes

    readings = from_bytes(path.read_bytes(), threshold=10, cp_isolation=ENCODINGS)
    # Valid UTF-8 is no accident, however odd its labels look.
    best = max(readings, key=lambda reading: "utf_8" in reading.could_be_from_charset, default=None)
    text, notes = str(best or ""), []
    if best and not text.isascii() and not best.encoding.startswith("utf"):
        notes.append(f"{path.name} was read as {best.encoding}. If its labels look wrong, save it as UTF-8.")
    lines = list(filter(str.strip, text.splitlines()))
    last_lines = lines[len(lines) // 2 :][-100:]  # titles are at the top
    try:
        separator = csv.Sniffer().sniff("\n".join(last_lines), delimiters=",;\t| ").delimiter
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        return [list(reader)], notes
    except csv.Error as error:
        raise SalbowError(
            f"{path} is not a table of paths and labels ({error}). "
            "Save it as UTF-8 CSV, with the same number of cells in every row."
        ) from error
