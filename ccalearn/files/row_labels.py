"""Which column labels the rows. An identifier analysed as a variable would mean nothing.

The labels are a first column that is unnamed or holds unique text, or else the first identifier:
a column that is named like one or counts the rows. Any other identifier becomes text.
"""

import re
from typing import Literal

import numpy as np
import pandas as pd

from ccalearn.aliases import Array
from ccalearn.files.cells import as_text

ID_NAME = re.compile(r"(?i:(.*[\W_])?id[\W_]*(no|nr|number|code)?|unnamed: 0)|.*[a-z]I[Dd]")
# These mark an identifier only in the first column: elsewhere they may head a column of counts.
UNIT_NAME = re.compile(
    r"(?i)(subject|participant|respondent|patient|student|person|sample|#)[\W_]*(no|nr|number)?"
)


def row_labels(data: dict[str, Array], notes: list[str]) -> str | Literal[False]:
    """Choose the column of row labels, and turn any other identifier in `data` into text."""
    # R and pandas write their row numbers first, unnamed. The table's own labels may follow.
    numbered = "" in data and data[""].dtype.kind == "i"
    names = [name for name in data if name or not numbered]
    if len(names) < 2:
        return "" if numbered and names else False
    first, values = names[0], data[names[0]]
    unique = _are_unique(values)
    leads = first == "" or (unique and (values.dtype == object or UNIT_NAME.fullmatch(first)))
    chosen: str | Literal[False] = first if leads else False
    for name in names[1:] if leads else names:
        column, named = data[name], ID_NAME.fullmatch(name)
        if column.dtype == object or not (named or _counts(column, name == first)):
            continue
        remedy = "If it is a variable, pass index=False or name the labels with index=."
        if chosen is not False or not _are_unique(column):
            data[name] = np.array([None if np.isnan(x) else as_text(x) for x in column], object)
            notes.append(f"Column '{name}' looks like an identifier, so it is text. {remedy}")
            continue
        chosen = name
        if not named:
            notes.append(f"Column '{name}' counts the rows, so it became their labels. {remedy}")
    if chosen is False and unique and len(values) >= 3:
        steps, dense = np.diff(values), np.ptp(values) < 1.25 * len(values)
        if np.ptp(steps) == 0 or (len(values) >= 10 and (dense or steps.min() > 0)):
            notes.append(
                f"Column '{first}' may hold labels, not a variable. If so, pass "
                f"index={first!r}; if not, index=False."
            )
    if numbered and chosen is not False:
        del data[""]
    return "" if numbered and chosen is False else chosen


def _counts(column: Array, is_first: bool) -> bool:
    """Whether a column counts the rows. Beyond the first, that takes more evidence."""
    enough = len(column) >= 3 if is_first else len(column) >= 6 and column[0] in (0, 1)
    return enough and column.dtype.kind == "i" and bool((np.diff(column) == 1).all())


def _are_unique(column: Array) -> bool:
    """Whether a column holds text or whole numbers, with no gap and each of them once."""
    if column.dtype.kind not in "iO" or len(set(column[:100])) < len(column[:100]):
        return False
    labels = pd.Index(column, dtype=column.dtype)
    return labels.is_unique and None not in labels
