"""A CSV, TSV or Excel file as rows of text."""

import csv
import io
import zipfile
from pathlib import Path

from salbow.errors import SalbowError

Rows = list[list[str]]

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", "cp1251", "cp932", "gb18030", "cp949"]


def read_sheets(path: Path) -> list[Rows]:
    """Return each sheet that has any cells: its rows without the empty ones, padded to one width."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise SalbowError(f"{path}: {path.suffix} files cannot be read. Save the table as .xlsx or CSV.")
    sheets = []
    for raw in _workbook(path) if path.suffix.lower() in (".xlsx", ".xlsm") else [_delimited(path)]:
        rows = [cells for row in raw if any(cells := [cell.strip() for cell in row])]
        if width := max(map(len, rows), default=0):
            sheets.append([row + [""] * (width - len(row)) for row in rows])
    return sheets


def _workbook(path: Path) -> list[Rows]:
    import openpyxl

    try:
        book = openpyxl.load_workbook(path, data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise SalbowError(f"{path} is not an Excel workbook. Save it again as .xlsx or CSV.") from error
    return [
        [["" if cell is None else str(cell) for cell in row] for row in sheet.values]
        for sheet in book.worksheets
    ]


def _delimited(path: Path) -> Rows:
    from charset_normalizer import from_bytes

    text = str(from_bytes(path.read_bytes(), cp_isolation=ENCODINGS).best() or "")
    last_lines = list(filter(str.strip, text.splitlines()))[1:][-100:]  # titles are at the top
    try:
        separator = csv.Sniffer().sniff("\n".join(last_lines), delimiters=",;\t| ").delimiter
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise SalbowError(
            f"{path} is not a table of paths and labels ({error}). "
            "Save it as UTF-8 CSV, with the same number of cells in every row."
        ) from error
