"""A short cut for tidy text files: one call to pandas, which is many times quicker than the rules.

If pandas may have read anything otherwise than the rules would, the file takes the long way.
"""

import re
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from ccalearn.aliases import Array
from ccalearn.files.column_types import Column, decimal_mark
from ccalearn.files.delimited import TextSheet
from ccalearn.files.layout import Rows, remark

# Before version 3.1, pandas can get the last digit wrong, and has a cure only for the point.
EXACT: dict[str, dict[str, Any]] = {".": {"float_precision": "round_trip"}}
if tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1):
    EXACT = {".": {}, ",": {"decimal": ","}}
WHOLE_NUMBERS_ONLY = {"decimal": "\1"}
WHOLE = re.compile(r"0|[1-9]\d*")  # as labels, 1.1 and 1.10 differ
PLAIN = re.compile(r"[-+]?(0|[1-9]\d*|(?=[.,]))([.,]\d+)?([eE][-+]?\d+)?")


def tidy_columns(
    sheet: TextSheet, names: list[str], top: Rows, given: dict[str, Any]
) -> tuple[Array, list[Array]] | None:
    """The row numbers and the columns of a file whose first cases are `top`, or None."""
    sample = [Column(cells) for cells in zip_longest(*top.values(), fillvalue="")]
    absent_words = any(isinstance(code, str) for code in given["missing"])
    if absent_words or len(sample) != len(names) or max(given["skip"], default=0) > min(top):
        return None
    plain = {}
    for j, (name, column) in enumerate(zip(names, sample, strict=True)):
        if {name, name or f"column {j + 1}"} & set(given["text"]):
            continue
        pattern = WHOLE if name == given["index"] else PLAIN
        if all(map(pattern.fullmatch, column.written())) and not column.ticked_pair():
            plain[j] = column
        elif column.kind() == "numbers":
            return None
    stream = sheet.stream_from(min(top))
    offset = stream.tell()
    try:
        mark, certain = decimal_mark(plain, np.array(list(top)), sheet.sep, given)
        table = pd.read_csv(
            stream,
            sep=sheet.sep,
            header=None,
            converters=dict.fromkeys(set(range(len(sample))) - set(plain), str.strip),
            na_values=dict.fromkeys(plain, ("", "NA", "<NA>", "NaN")),
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=sheet.sep == " ",
            low_memory=False,
            **EXACT.get(mark if certain or sheet.sep == "," else "", WHOLE_NUMBERS_ONLY),
        )
    except ValueError:  # such as a row with too many cells, or a doubt about the decimal mark
        return None
    columns = [np.asarray(column.array) for _, column in table.items()]
    safe = len(columns) == len(sample) and all(_safe(columns[j], certain) for j in plain)
    rows = min(top) + np.arange(len(table))
    return (rows, columns) if safe and _account_for(sheet, offset, columns) else None


def _account_for(sheet: TextSheet, offset: int, columns: list[Array]) -> bool:
    """Whether the columns hold the file from `offset` on, with no empty row or footnote."""
    filled = [column != "" if column.dtype == object else ~np.isnan(column) for column in columns]
    words = "\r".join("\r".join(c.tolist()) for c in columns if c.dtype == object)
    last = [column[-1] if full[-1] else "" for column, full in zip(columns, filled, strict=True)]
    if not np.any(filled, axis=0).all() or remark(sheet, last) or "\n" in words or '"' in words:
        return False
    # pandas fills out a short row and reads 007 as 7, so count what the words do not explain.
    rest = _tally(memoryview(sheet.data)[offset:], sheet.sep) - _tally(words.encode(), sheet.sep)
    return rest.tolist() == [len(columns[0]) * (len(columns) - 1), 0]


def _tally(data: bytes | memoryview, sep: str) -> Array:
    """How many separators there are, and how many cells that begin like 007."""
    tally, step = np.zeros(2, int), 2**16  # pieces that fit the processor's cache
    whole = np.frombuffer(b"".join([b"\n", data, b"\n\n"]), np.uint8)
    for at in range(0, len(whole), step):
        b = whole[at : at + step + 2]
        between = b[:-2] == ord(sep)
        opens = between | (b[:-2] <= ord('"'))  # or a space, a line break or a quotation mark
        padded = opens & (b[1:-1] == ord("0")) & (b[2:] - ord("0") < 10)
        tally += np.count_nonzero(between), np.count_nonzero(padded)
    return tally


def _safe(values: Array, certain: bool) -> bool:
    """Whether pandas found numbers, with no long code among them and no 2.400 beside 990."""
    if values.dtype.kind not in "if" or np.fmax.reduce(values) >= 1e15:
        return False
    if certain or values.dtype.kind == "i":
        return True
    whole = values == values.round()
    return not ((whole & (abs(values) >= 100)).any() and (~whole & (abs(values) < 100)).any())
