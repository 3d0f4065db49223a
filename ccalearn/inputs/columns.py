"""From whatever the user passed to named columns of numbers."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_complex_dtype, is_numeric_dtype

from ccalearn.aliases import Array
from ccalearn.inputs.errors import DataError, listing


def to_pandas(data: Any) -> Any:
    """Another library's table or column, such as polars', in pandas. All else stays as it is."""
    if isinstance(data, pd.DataFrame | pd.Series | np.ndarray | list | None):
        return data
    import narwhals as nw  # slow to import, and pandas does not need it

    table = nw.from_native(data, pass_through=True, allow_series=True)
    if isinstance(table, nw.LazyFrame):
        table = table.collect()
    # Column by column, as a whole table's to_pandas needs pyarrow.
    if isinstance(table, nw.DataFrame):
        return pd.DataFrame({name: table[name].to_numpy() for name in table.columns})
    if isinstance(table, nw.Series):
        return pd.Series(table.to_numpy(), name=table.name or None)
    return data


def is_labelled(data: Any) -> bool:
    return isinstance(data, pd.DataFrame | pd.Series)


def has_names(data: Any) -> bool:
    """Whether the user named the columns, so that they can be matched by name."""
    return isinstance(data, pd.DataFrame | dict) or getattr(data, "name", None) is not None


def as_list(chosen: Any) -> list[Any]:
    """An argument that names no label, one, or several."""
    if chosen is None:
        return []
    return list(chosen) if pd.api.types.is_list_like(chosen) else [chosen]


def require_labels(wanted: Iterable[Hashable], labels: pd.Index, noun: str) -> None:
    """Refuse labels that are absent."""
    if absent := [label for label in wanted if label not in labels]:
        numeric = labels.dtype.kind in "iuf"
        hint = " These are numbers, so write them without quotes." if numeric else ""
        raise DataError(
            f"There is no {noun} {listing(absent)}. The {noun}s are {listing(labels, 12)}.{hint}"
        )


def require_unique(labels: pd.Index, noun: str, remedy: str = "Rename or drop the copies.") -> None:
    """Refuse labels that repeat."""
    if labels.has_duplicates:
        repeated = listing(labels[labels.duplicated()].unique())
        raise DataError(f"More than one {noun} is labelled {repeated}. {remedy}")


def are_years(values: Array) -> bool:
    """Whether all these numbers could be calendar years."""
    return bool(values.min() >= 1800 and values.max() <= 2100)


def as_frame(data: Any, name: str) -> pd.DataFrame:
    """A table of rows by variables. Columns without names become x1, x2, … for the set X."""
    data = to_pandas(data)
    try:
        frame = data if isinstance(data, pd.DataFrame) else pd.DataFrame(data, copy=False)
    except (TypeError, ValueError) as error:
        raise DataError(
            f"{name} must be a table with a row per case and a column per variable (a DataFrame, "
            f"a Series or an array), which this {type(data).__name__} is not."
        ) from error
    if 0 in frame.shape:
        raise DataError(
            f"{name} is empty ({len(frame)} rows, {frame.shape[1]} columns). "
            "Check how its rows and columns were selected."
        )
    if not has_names(data):
        frame.columns = [f"{name[0].lower()}{j + 1}" for j in range(frame.shape[1])]
    return frame


def as_numbers(frame: pd.DataFrame, name: str) -> Array:
    """A private float64 copy of a table, with NaN for whatever is missing."""
    dtypes = set(frame.dtypes.values)
    if all(isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in dtypes):
        return np.array(frame.to_numpy(), dtype=float, order="F")  # we mostly read down columns
    values = np.empty(frame.shape, order="F")
    for j, (label, column) in enumerate(frame.items()):
        if column.dtype == object or isinstance(column.dtype, pd.StringDtype):
            numbers = pd.to_numeric(column.astype(object), errors="coerce")
            if (words := column[numbers.isna() & column.notna()]).size:
                raise DataError(
                    f"Column '{label}' of {name} holds text: {words.iloc[0]!r} in row "
                    f"'{words.index[0]}'. Correct that entry, leave the column out, or turn "
                    "categories into 0/1 columns with pandas.get_dummies."
                )
            column = numbers
        if not is_numeric_dtype(column) or is_complex_dtype(column):
            raise DataError(
                f"Column '{label}' of {name} has type {column.dtype}, not real numbers. Convert "
                "it, leave it out, or turn categories into 0/1 columns with pandas.get_dummies."
            )
        values[:, j] = column.to_numpy(dtype=float, na_value=np.nan)
    return values


def incomplete_rows(values: Array, frame: pd.DataFrame, name: str) -> Array:
    """Which rows have a missing value. An infinite one is refused."""
    finite = np.isfinite(values)
    if finite.all():
        return np.zeros(len(values), dtype=bool)
    if (infinite := np.isinf(values)).any():
        row, column = np.argwhere(infinite)[0]
        raise DataError(
            f"Column '{frame.columns[column]}' of {name} is infinite in row '{frame.index[row]}'. "
            "Look for a division by zero or the log of zero; set it to NaN to leave the row out."
        )
    return np.asarray(~finite.all(axis=1))


def matching_columns(data: Any, names: pd.Index, named: bool, name: str) -> pd.DataFrame:
    """New rows with a fit's columns: by name if both have names, otherwise by position."""
    if isinstance(data, pd.Series) and names.isin(data.index).all():
        data = data.to_frame().T  # one row, as df.loc[label] gives it
    frame = as_frame(data, name)
    if named and has_names(data) and not frame.columns.equals(names):
        if (absent := names.difference(frame.columns)).size:
            raise DataError(f"{name} lacks {listing(absent)}, which the fit needs. Add it.")
        frame = frame[names]
    if frame.shape[1] != len(names):
        raise DataError(
            f"{name} has {frame.shape[1]} columns, but the fit needs {len(names)}: "
            f"{listing(names)}. Pass those, with a row per case."
        )
    return frame.set_axis(names, axis=1)
