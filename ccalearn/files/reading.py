"""Read a table from a file as people really save or type it.

`sheets` or `delimited` turns the file into rows of cells, `layout` finds the table among them,
`column_types` makes numbers of its columns, and `row_labels` sets the identifiers apart.
"""

import os
import re
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from ccalearn.aliases import Array
from ccalearn.files import layout, sheets
from ccalearn.files.cells import MISSING, as_text, is_word, quantity
from ccalearn.files.column_types import TRUTHS, Column, decimal_mark, numbers
from ccalearn.files.delimited import TextSheet
from ccalearn.files.row_labels import row_labels
from ccalearn.files.tidy_files import tidy_columns
from ccalearn.inputs.errors import DataError, announce, listing, require_choice

WORKBOOK_SIGNATURES = (b"PK\3\4", b"\xd0\xcf\x11\xe0")  # of .xlsx and .ods, and of .xls
OTHER_FORMATS = {
    ".sas7bdat .xpt": "is a SAS file. Use pandas.read_sas(path)",
    ".parquet": "is a Parquet file. Use pandas.read_parquet(path)",
    ".json .jsonl": "is a JSON file. Use pandas.read_json(path)",
    ".rds .rda .rdata": "is in R's own format. Save the table from R with write.csv",
    ".pkl .pickle": "is a pickle, and opening one can run code. Ask for the table as CSV",
    ".zip .gz .bz2 .xz": "is compressed. Unpack it first",
}


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    header: int | Literal[False] | None = None,
    skip: int | Iterable[int] = (),
    index: str | Literal[False] | None = None,
    text: str | Iterable[str] = (),
    missing: str | float | Iterable[str | float] = (),
    decimal: Literal[".", ","] | None = None,
    sep: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, OpenDocument, SPSS or Stata file of up to 100 MB.

    The path is usually enough. Where a file can be read two ways, a DataError names the cause and
    the argument that settles it. Rows are numbered from 1, as a spreadsheet shows them.

    Parameters
    ----------
    path
        A file on this computer.
    sheet
        The name of the sheet, if several hold a table.
    header
        The row that names the columns, or False if none does.
    skip
        Rows to leave out, such as a row of units.
    index
        The column of row labels, or False for none. By default it is a first column of unique
        text, or an identifier: a column named like `id`, a first one named like `subject`, or
        one that counts the rows. Further identifiers become text. Passing `index` turns that off.
    text
        Columns to keep as text, whatever they hold. From SPSS and Stata, their value labels.
    missing
        Further words or numbers that stand for no value, in any column, such as ``["?", -99]``.
    decimal, sep, encoding
        The decimal mark, the character between cells, and the text encoding.

    Returns
    -------
    pandas.DataFrame
        Columns of numbers, Booleans or text. 12% is 0.12. Totals stay, for the fit to deal with.
    """
    if decimal is not None:
        require_choice("decimal", decimal, [".", ","])
    if not (index is None or index is False or isinstance(index, str)):
        raise DataError(f"index must be the name of one column, or False, not {index!r}.")
    skip = _several(skip, "skip", Integral, "row numbers, such as [2, 3]")
    text = _several(text, "text", str, "column names")
    missing = _several(missing, "missing", str | Real, "words or numbers, for all columns alike")
    source = open_sheet(path, sheet, sep, encoding, text)
    if header is None and Path(path).suffix.lower() in sheets.PACKAGES:
        header = 1
    header, names, top = layout.heading(source, header, skip)
    given = {"skip": skip, "text": text, "missing": missing, "decimal": decimal, "index": index}
    tidy = isinstance(source, TextSheet) and tidy_columns(source, names, top, given)
    rows, columns = tidy or layout.body(source, names, min(top), skip)

    found = _named(names, columns, header, source.notes)
    if unknown := [name for name in [*text, *([index] if index else [])] if name not in found]:
        raise DataError(f"There is no column {listing(unknown)}. The file has {listing(found)}.")
    data, codes = _typed(found, rows, source.sep, given)
    labels = row_labels(data, source.notes) if index is None else index
    if index and len(set(data[index])) < len(set(found[index])):  # as with items 1.1 and 1.10
        data[index] = Column(found[index]).labels()
    if codes := [name for name in codes if name != labels]:
        source.notes.append(
            f"Kept as text, since leading zeros or over 15 digits suggest codes: {listing(codes)}. "
            f"Confirm that with text={[*text, *codes]}, or convert with pandas.to_numeric."
        )
    row_index = None if labels is False else pd.Index(data.pop(labels), name=labels or None)
    announce(source.notes)
    return pd.DataFrame(data, index=row_index, copy=False)


def _several(value: Any, name: str, kind: Any, wanted: str) -> list[Any]:
    """An argument that takes one value or several, as a list."""
    many = pd.api.types.is_list_like(value) and not isinstance(value, dict)
    values = list(value) if many else [] if value is None else [value]
    if not all(isinstance(each, kind) for each in values):
        raise DataError(f"{name} takes {wanted}, not {value!r}.")
    return values


def open_sheet(
    path: object,
    sheet: str | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    labelled: Collection[str] = (),
) -> sheets.Sheet:
    """The rows of a file, with nothing yet made of them."""
    if not isinstance(path, str | os.PathLike) or re.match(r"\w\w+://", str(path)):
        raise DataError("read_table needs the path of a file on this computer. Save it first.")
    if not os.path.isfile(path := Path(os.path.expanduser(path))):
        raise DataError(f"There is no file '{path}'. Check its name and its folder.")
    for suffixes, advice in OTHER_FORMATS.items():
        if path.suffix.lower() in suffixes.split():
            raise DataError(f"'{path.name}' {advice}.")
    sheets.require_size(path.stat().st_size, "bytes")
    data, from_package = path.read_bytes(), path.suffix.lower() in sheets.PACKAGES
    if not (from_package or data.startswith(WORKBOOK_SIGNATURES)):
        return TextSheet(data, sep, encoding)
    try:
        if from_package:
            return sheets.open_package_file(path, labelled)
        return sheets.open_workbook(data, sheet)
    except DataError:
        raise
    except Exception as error:  # each parser has errors of its own, with no common base
        raise DataError(
            f"'{path.name}' cannot be opened as {'a data file' if from_package else 'a workbook'} "
            f"({error}). Save it again as .xlsx or CSV, without a password."
        ) from None


def _named(
    names: list[str], columns: list[Array], header: int, notes: list[str]
) -> dict[str, Array]:
    """Each column under its name. One that has neither a name nor a value is left out."""
    named: dict[str, Array] = {}
    for j, (name, column) in enumerate(zip(names, columns, strict=True)):
        if not name and all(cell == "" or cell != cell for cell in column):
            continue
        if not name and (named or not header):  # row labels need no name
            name = f"column {j + 1}"
            if header:
                notes.append(f"A column has no name in row {header}, and is called '{name}'.")
        if name in named:
            raise DataError(f"Two columns are called '{name}' in row {header}. Rename one of them.")
        named[name] = column
    return named


def _typed(
    found: dict[str, Array], rows: Array, sep: str, given: dict[str, Any]
) -> tuple[dict[str, Array], list[str]]:
    """Each column as numbers, Booleans or text, and the names of those that hold codes."""
    data, codes, numeric = dict(found), [], {}
    absent = {as_text(code) for code in given["missing"]}
    for name, cells in found.items():
        if cells.dtype != object:  # pandas has read it
            continue
        if name not in given["text"] and not any(isinstance(c, str) and c for c in cells):
            data[name] = np.where(cells == "", np.nan, cells).astype(float)  # a workbook's numbers
            continue
        column = Column(["" if as_text(c) in absent else c for c in cells] if absent else cells)
        match "text" if name in given["text"] else column.kind():
            case "text":
                data[name] = column.labels()
            case "codes":
                data[name] = column.labels(MISSING)
                codes.append(name)
            case "Booleans":
                data[name] = np.array([TRUTHS.get(cell.lower(), np.nan) for cell in column.cells])
            case "numbers":
                numeric[name] = column
    mark = decimal_mark(numeric, rows, sep, given)[0]
    # A code such as -99 may be written as -99.00, so it is compared as a number too.
    no_value = [n for code in given["missing"] if (n := quantity(code, mark)[0]) is not None]

    def convert(name: str) -> Array:
        values = numbers(name, numeric[name], rows, mark, given) if name in numeric else data[name]
        if no_value and values.dtype.kind in "if":
            values = np.where(np.isin(values, no_value), np.nan, values)
        return _narrow(values)

    # A pivot table is known by its arithmetic. Its side holds labels, and its gaps are zeros.
    first, *others = found
    data |= {name: convert(name) for name in others}
    totals_below, totals_beside = layout.margins([data[name] for name in others])
    if totals_beside:
        data |= {name: _narrow(np.nan_to_num(data[name])) for name in others}
    is_side = totals_below and first in numeric and is_word(found[first][-1])
    data[first] = numeric[first].labels() if is_side else convert(first)
    return data, codes


def _narrow(values: Array) -> Array:
    """Integers where possible, so that 12 and 12.0 give the same table."""
    whole = values.dtype.kind == "f" and values[0].is_integer() and (values == values.round()).all()
    return values.astype(np.int64) if whole and abs(values).max() < 2**53 else values
