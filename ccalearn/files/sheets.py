"""Files that store their cells one by one: workbooks, and the data files of SPSS and Stata."""

import io
import re
import unicodedata
import zipfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import python_calamine as calamine

from ccalearn.files.cells import Cell
from ccalearn.inputs.errors import DataError, listing

MAX_BYTES = 100_000_000
MAX_CELLS = 20_000_000
PADDING = " \t\r\n\xa0\u200b\u202f\u3000\ufeff"
PACKAGES = {".sav": "read_spss", ".zsav": "read_spss", ".dta": "read_stata"}
# What the values of an .xlsx file do not show, and the sign of each in its XML.
UNSEEN = {
    rb'<f(?<!t="str"><f)\b[^>]*(/>|>[^<]*</f>)(<v ?/>|<v></v>)?</c>': "The workbook has formulas "
    "with no stored value, which read as gaps. Open it in a spreadsheet and save it again.",
    rb'<row [^>]*hidden="[1t]': "The workbook has hidden or filtered rows, which are read like "
    "any others. To leave them out, copy the visible rows to a new file.",
}


def require_size(size: int, unit: str) -> None:
    """Refuse too many bytes or cells."""
    most = MAX_BYTES if unit.startswith("bytes") else MAX_CELLS
    if size > most:
        raise DataError(
            f"The file has {size:,} {unit}, and read_table stops at {most:,}. Save only the rows "
            "and columns that you need, or use pandas.read_csv or pandas.read_excel."
        )


class Sheet:
    """Rows of cells, numbered from 1 as in a spreadsheet."""

    sep = ""  # the character between cells, in a text file
    sentences: Collection[list[Cell]] = ()  # rows whose separators may be punctuation

    def __init__(self, grid: Iterable[list[Any]], notes: Iterable[str] = ()) -> None:
        self.grid = [[cell if type(cell) is float else _cell(cell) for cell in row] for row in grid]
        self.notes = list(notes)

    def rows(self) -> Iterator[tuple[int, list[Cell]]]:
        """Each row that holds anything, with its number."""
        return ((n, row) for n, row in enumerate(self.grid, 1) if row.count("") < len(row))


def _cell(value: object) -> Cell:
    """A number, or else the text of a word, a date or an error such as #DIV/0!."""
    if type(value) is int and abs(value) < 10**15:
        return float(value)
    return unicodedata.normalize("NFC", str(getattr(value, "value", value))).strip(PADDING)


def open_package_file(path: Path, labelled: Collection[str]) -> Sheet:
    """An SPSS or Stata file. Declared missing codes are gaps; `labelled` columns show labels."""
    read = getattr(pd, PACKAGES[path.suffix.lower()])
    table = read(path, convert_categoricals=False)
    require_size(table.size, "cells")
    if labelled := [name for name in labelled if name in table]:
        table[labelled] = read(path)[labelled]
    return Sheet([list(table), *table.astype(object).where(table.notna(), "").to_numpy().tolist()])


def open_workbook(data: bytes, title: str | None) -> Sheet:
    """The sheet of that title, or else the only visible one with a table."""
    notes = _inspect(data) if data.startswith(b"PK") else []
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    if title is not None and title not in book.sheet_names:
        raise DataError(f"There is no sheet {title!r}. Choose from {listing(book.sheet_names)}.")
    shown = (calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible)
    visible = [each.name for each in book.sheets_metadata if (each.typ, each.visible) == shown]
    sheets = {name: Sheet(_grid(book, name), notes) for name in ([title] if title else visible)}
    # A sheet of notes has no two rows with two cells each.
    wide = {name: [len(r) - r.count("") > 1 for _, r in sheets[name].rows()] for name in sheets}
    tables = [name for name in wide if sum(wide[name]) > 1] or [name for name in wide if wide[name]]
    if len(tables) > 1:
        raise DataError(
            f"The sheets {listing(tables)} each hold a table. Choose one: sheet={tables[0]!r}."
        )
    return sheets[tables[0]] if tables else Sheet([])


def _grid(book: calamine.CalamineWorkbook, title: str) -> list[list[Any]]:
    """The values of a sheet. A cell that is merged down several rows belongs to each of them."""
    try:
        page = book.get_sheet_by_name(title, load_merged_cells=True)
        merged = page.merged_cell_ranges
    except calamine.MergedCellsNotSupported:  # in .ods files
        page, merged = book.get_sheet_by_name(title, load_merged_cells=False), []
    grid: list[list[Any]] = page.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, j), (bottom, _) in merged:
        for row in grid[top + 1 : bottom + 1]:
            if row.count("") < len(row):  # or a case two rows tall would count twice
                row[j : j + 1] = grid[top][j : j + 1]
    return grid


def _inspect(data: bytes) -> list[str]:
    """Notes on a zipped workbook, which is refused if one far-off cell would exhaust memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        require_size(sum(part.file_size for part in archive.infolist()), "bytes unpacked")
        pages = [archive.read(name) for name in archive.namelist() if "worksheets/" in name]
    for xml in pages:
        # A cell with a value opens as <c r="B12" ...>, and the cells come row by row.
        if last := re.match(rb'(?s).*c r="([A-Z]+)(\d+)"[^>/]*>', xml):
            beyond_z = re.findall(rb'c r="([A-Z]{2,})\d+"[^>/]*>', xml)
            letters = max({last[1], *beyond_z}, key=lambda column: (len(column), column))
            width = sum((c - 64) * 26**k for k, c in enumerate(reversed(letters)))
            require_size(width * int(last[2]), f"cells from A1 to {(letters + last[2]).decode()}")
    return [note for sign, note in UNSEEN.items() if any(re.search(sign, xml) for xml in pages)]
