"""From long data, with a line per case or per cell, to a two-way table of counts."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from ccalearn.inputs import counts
from ccalearn.inputs.answers import COUNT_NAME, category_codes, read_weights
from ccalearn.inputs.columns import require_labels, require_unique, to_pandas
from ccalearn.inputs.errors import DataError, announce, counted
from ccalearn.inputs.limits import require_memory


def crosstab(
    data: pd.DataFrame, rows: Hashable, columns: Hashable, *, count: Hashable | None = None
) -> pd.DataFrame:
    """Turn long data into the two-way table that `ca` takes.

    Parameters
    ----------
    data : DataFrame
        One line per case, or one per combination of categories. Other columns are summed over.
    rows, columns : column names
        The two categorical variables. Lines that lack either are left out, with a warning.
    count : column name, optional
        How many cases each line stands for. Without it, each stands for one.

    Returns
    -------
    DataFrame
        Counts, with the categories sorted, or in their own order if they are a pandas Categorical.
    """
    data = pd.DataFrame(to_pandas(data))
    names = [rows, columns] if count is None else [rows, columns, count]
    if not all(isinstance(name, Hashable) for name in names):
        raise DataError("Name one column for rows and one for columns: crosstab(data, 'a', 'b').")
    require_labels(names, data.columns, "column")
    require_unique(data.columns[data.columns.isin(names)], "column")
    if len(set(names)) < len(names):
        raise DataError("rows, columns and count must name different columns.")
    weights = None if count is None else read_weights(data, count)
    others = [n for n in data if COUNT_NAME.fullmatch(str(n)) and n not in names]
    if others and count is None:
        raise DataError(
            f"The column '{others[0]}' looks like counts. Pass count={others[0]!r}, or drop that "
            "column if each line is one case."
        )
    (i, row_labels), (j, column_labels) = category_codes(data[rows]), category_codes(data[columns])
    complete, notes = (i >= 0) & (j >= 0), []
    if not complete.any():
        raise DataError(f"No line has both '{rows}' and '{columns}'. Choose other columns.")
    if lacking := int((~complete).sum()):
        notes.append(f"Left out {counted(lacking, 'line')} with no '{rows}' or no '{columns}'.")
        if weights is not None:
            notes[0] += f" That is {weights[~complete].sum():,.10g} of {weights.sum():,.10g} cases."
        i, j, weights = i[complete], j[complete], None if weights is None else weights[complete]
    shape = len(row_labels), len(column_labels)
    require_memory(
        shape[0] * shape[1],
        f"A table of the {shape[0]:,} values of '{rows}' by the {shape[1]:,} of '{columns}'",
        "Choose columns that hold categories, not identifiers.",
    )
    cells = np.bincount(i * shape[1] + j, weights, shape[0] * shape[1]).reshape(shape)
    if weights is not None and counts.is_whole(weights) and cells.max() < 2**63:
        cells = np.rint(cells).astype(np.int64)
    table = pd.DataFrame(cells, row_labels, column_labels)
    if lacking:  # a category may occur only in the lines that were left out
        table = table.iloc[np.unique(i), np.unique(j)]
    table.attrs[counts.LEFT_OUT] = announce(notes)  # for ca to repeat, so that a report states it
    return table
