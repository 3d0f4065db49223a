"""What a cell holds: a number, a word or a gap.

A number may have grouped thousands, and a percent or currency sign. Some, such as 1,234, are
numbers with either decimal mark.
"""

import re
from decimal import Decimal
from functools import lru_cache

import numpy as np

# A workbook's numbers arrive as floats. Everything else is text, and an empty cell is "".
Cell = str | float

# These are gaps only among numbers. A dash is not one of them, as it often means zero.
MISSING = {
    spelling
    for word in ("", ".", "na", "n/a", "#n/a", "<na>", "NaN", "null", "#null!")
    for spelling in (word, word.lower(), word.upper(), word.capitalize())
}
UNIT = re.compile("%|[A-Z]{0,2}[$¢-¥₠-⃀]")
GROUPING = {".": ", \xa0\u202f'’", ",": ". \xa0\u202f'’"}  # for each decimal mark
NUMBER = {
    mark: re.compile(
        rf"""[-+−]? (?=[{mark}]?\d)
        (\d*+ | [1-9]\d?\d? ([{grouping}]\d\d\d)+)  # 1234567 or 1,234,567
        ([{mark}]\d*)? (e[-+−]?\d+)?                # decimals and exponent
        | [-+−]? inf(inity)?""",
        re.VERBOSE | re.ASCII | re.IGNORECASE,
    )
    for mark, grouping in GROUPING.items()
}
TO_PYTHON = {mark: str.maketrans(f"{mark}−", ".-", GROUPING[mark]) for mark in GROUPING}


def as_text(cell: Cell) -> str:
    """A cell as a label."""
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def split_unit(cell: str) -> tuple[str, str]:
    """The figure and the unit of a cell such as 12% or -$5, which accountants write as ($5)."""
    if unit := UNIT.search(cell):
        before, after = cell[: unit.start()].strip(), cell[unit.end() :].strip()
        if not (before.strip("-+−(") and after.strip(")")):
            return re.sub(r"^\((.*)\)$", r"-\1", before + after), unit[0]
    return cell, ""


@lru_cache(maxsize=4096)
def marks(cell: Cell) -> str:
    """The decimal marks with which a cell is a number: both, one or none."""
    if not isinstance(cell, str):
        return ".,"
    figure = split_unit(cell)[0]
    return "".join([mark for mark in NUMBER if NUMBER[mark].fullmatch(figure)])


def is_number(cell: Cell) -> bool:
    return marks(cell) != ""


def is_word(cell: Cell) -> bool:
    return cell not in MISSING and not marks(cell)


def quantity(cell: Cell, mark: str) -> tuple[float | None, str]:
    """The value and the unit of a cell. A gap is NaN, a word None, and 12% is 0.12."""
    if not isinstance(cell, str):
        return cell, ""
    figure, unit = split_unit(cell)
    if not NUMBER[mark].fullmatch(figure):
        return np.nan if cell in MISSING else None, ""
    figure = figure.translate(TO_PYTHON[mark])
    return float(Decimal(figure) / 100 if unit == "%" else figure), unit
