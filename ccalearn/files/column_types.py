"""From columns of cells to numbers or text, without guessing.

1. A column is text if most of it is words, or if a number would lose some of its digits.
2. A file has one decimal mark, chosen by the cells that are numbers with only one. If they are
   too few to tell what 1,234 means, the file is refused.
3. In any other column, every cell must be a gap or a number with that mark.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from ccalearn.aliases import Array
from ccalearn.files.cells import MISSING, Cell, as_text, is_number, marks, quantity, split_unit
from ccalearn.inputs.errors import DataError

CODE = re.compile(r"0+[1-9]|00+\.0*[1-9]|\d{16,}$")  # 007, 008.45, or more digits than a float has
TICKS = re.compile("|".join(["[1-9]", *(f"{i},[{i + 1}-9]" for i in range(1, 9))]))  # 3 or 1,3
TRUTHS = {"true": True, "false": False}


class Column:
    """A column of cells. It is judged by its distinct values, which are often few."""

    def __init__(self, cells: Iterable[Cell] | Array) -> None:
        self.cells = np.asarray(cells, dtype=object)

    @cached_property
    def counts(self) -> Counter[Cell]:
        return Counter(self.cells.tolist())

    def written(self) -> Iterable[str]:
        """The distinct cells that were typed: not gaps, nor numbers that a workbook stored."""
        return (cell for cell in self.counts if isinstance(cell, str) and cell not in MISSING)

    def kind(self) -> Literal["text", "codes", "Booleans", "numbers"]:
        # Many different cells that are all of one kind need no further look.
        present = dict.fromkeys(set(self.cells[:200]) - MISSING, 1)
        if len(present) <= 100 or len(set(map(_is_prose, present))) > 1:
            present = {cell: n for cell, n in self.counts.items() if cell not in MISSING}
        # One word that is often repeated among varied numbers, such as ND, stands for a gap.
        words = [n for cell, n in present.items() if _is_prose(cell)]
        if 2 * sum(words) > sum(present.values()) and 2 * len(words) >= len(present):
            truths = all(str(cell).lower() in TRUTHS for cell in present)
            return "Booleans" if truths else "text"
        digits = (cell.replace(".", "", 1).isdigit() for cell in self.written())
        return "codes" if any(map(CODE.match, self.written())) and all(digits) else "numbers"

    def labels(self, gaps: Iterable[str] = ("", "<NA>")) -> Array:
        """The column as text, with None in its gaps."""
        texts = pd.Series(self.cells, dtype=object)
        if pd.api.types.infer_dtype(texts) != "string":
            texts = texts.map(as_text)
        return np.where(texts.isin(gaps), np.array(None), texts)

    def ticked_pair(self) -> str | None:
        """A cell such as 1,3, if the column could list ticked boxes. Halves are decimals."""
        pairs = (cell for cell in self.written() if cell[2:] not in ("", "5"))
        return next(pairs, None) if all(map(TICKS.fullmatch, self.written())) else None

    def suggests_thousands(self) -> bool:
        """Whether the column has 2.400 beside 990. No program writes decimals like that."""
        figures = [split_unit(cell)[0].lstrip("-") for cell in self.written()]
        whole = {len(figure) for figure in figures if figure.isdigit() and figure != "0"}
        endings = {figure[-1] for figure in figures if "." in figure and marks(figure) == ".,"}
        return bool(whole and endings) and (3 in whole or "0" in endings)


def _is_prose(cell: Cell) -> bool:
    """(1.5) and 1.5- are not: they are meant as numbers, though their sign is in doubt."""
    return cell not in MISSING and not (is_number(cell) or is_number(as_text(cell).strip("()-")))


def decimal_mark(
    columns: dict[Any, Column], rows: Array, sep: str, given: dict[str, Any]
) -> tuple[str, bool]:
    """The one decimal mark of a file, and whether it is beyond doubt."""
    if given["decimal"]:
        return given["decimal"], True
    votes: Counter[str] = Counter()
    for column in columns.values():
        if votes["."] + votes[","] <= 100 and not column.ticked_pair():
            for cell in (cell for cell in column.written() if "." in cell or "," in cell):
                votes[marks(cell)] += column.counts[cell]
    # Between commas, any point settles it: "3,1" may be two ticked boxes.
    cells = (cell for column in columns.values() for cell in column.written())
    points = sep == "," and any("." in cell and "." in marks(cell) for cell in cells)
    mark = "," if votes[","] > votes["."] and not points else "."
    for name, column in columns.items():
        # A few such pairs are chance, if other columns have decimal commas.
        pair = column.ticked_pair()
        if pair and (mark == "." or sum("," in as_text(cell) for cell in column.cells) > 5):
            raise DataError(
                f"Column '{name}' has '{pair}', which could be ticked boxes or a decimal. Pass "
                f'text={[*given["text"], name]} for boxes, or decimal="," for numbers.'
            )
    # One slip of the finger must not make every other number a thousand times larger.
    for name, column in columns.items() if votes[mark] < 2 else ():
        usual = mark == "." and sep in (",", " ") and not column.suggests_thousands()
        for cell in column.written():
            sign = re.search(r"[.,](?=\d\d\d)", cell)
            settled = sign and ((votes[mark] or usual) if sign[0] == mark else points)
            if sign and not settled and marks(cell) == ".,":
                raise DataError(
                    f"In row {rows[column.cells == cell][0]}, '{cell}' in column '{name}' could be "
                    f"{cell.replace(sign[0], '')} or a number with three decimals. Name the "
                    'decimal mark of the file: decimal="." or decimal=",".'
                )
    return mark, votes[mark] > 1


def numbers(name: str, column: Column, rows: Array, mark: str, given: dict[str, Any]) -> Array:
    """A column as numbers. Advice repeats the arguments `given`, so it undoes no earlier remedy."""
    values, units = {}, set()
    for cell in column.counts:
        values[cell], unit = quantity(cell, mark)
        if values[cell] and cell not in MISSING:  # zero needs no unit
            units.add(unit)
    or_text = f"If the column holds categories, pass text={[*given['text'], name]}."
    if None in values.values():
        strays = [i for i, cell in enumerate(column.cells) if values[cell] is None]
        row, word = int(rows[strays[0]]), column.cells[strays[0]]
        if is_number(word):
            remedy = f"The file is being read with the decimal mark '{mark}': use one decimal mark"
        elif _is_prose(word):
            remedy = f"Correct it, or pass missing={[*given['missing'], word]} if it means no value"
        else:
            remedy = "Save the column as plain numbers, such as -1234.5"
        if row == rows[0] and word[0].isalpha() and len(rows) > 1:
            remedy += f", header={row} if that row names the columns"
        if row in (rows[0], rows[-1]):
            remedy += f", or skip={[*given['skip'], row]} to leave that row out"
        more = f" ({len(strays):,} cells cannot be read)" if len(strays) > 1 else ""
        raise DataError(
            f"Column '{name}' holds numbers, but row {row} has '{word}'{more}. {remedy}. {or_text}"
        )
    if len(units - {""}) > 1 or units == {"", "%"}:
        raise DataError(
            f"Column '{name}' has '{max(units)}' on only some of its numbers. Write them all in "
            f"one unit. {or_text}"
        )
    return np.array([values[cell] for cell in column.cells.tolist()])
