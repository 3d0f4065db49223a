"""What all results share: a short table as their display, numbering from 1 and a sign rule."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import numpy as np
import pandas as pd

from ccalearn.aliases import Array
from ccalearn.inputs.errors import mark_shown

# For a column, its number of decimals, or a function that writes a value.
Formats: TypeAlias = Mapping[Any, int | Callable[[float], str]]

MOST_ROWS = 30
COPY_ON_WRITE = not pd.__version__.startswith("2.")  # pandas 3 puts off a copy until it is edited


def numbered(count: int, name: str = "pair") -> pd.Index:
    """Labels 1, 2, … for pairs or axes."""
    return pd.RangeIndex(1, count + 1, name=name)


def by_pair(values: Array, name: str) -> pd.Series:
    """A copy of a value for each pair."""
    return pd.Series(values, numbered(len(values)), name=name, copy=True)


def pair_table(values: Array, labels: pd.Index) -> pd.DataFrame:
    """A copy of a matrix, with labels down and pairs across."""
    return pd.DataFrame(values, labels, numbered(values.shape[1]), copy=True)


def leading_signs(columns: Array) -> Array:
    """For each column, the sign that makes its largest entry positive.

    Entries that tie up to rounding go to the first, so that every machine agrees.
    """
    high, low = np.fmax.reduce(columns), -np.fmin.reduce(columns)  # passing over missing entries
    signs, nearly = np.where(low > high, -1.0, 1.0), np.fmax(high, low) * (1 - 1e-9)
    for j in np.flatnonzero(np.fmin(high, low) >= nearly):  # the two ends tie
        first = np.argmax(np.abs(columns[:, j]) >= nearly[j])
        signs[j] = -1 if columns[first, j] < 0 else 1
    return signs


def format_pvalue(pvalue: float) -> str:
    """Four decimals, or two digits and an exponent when that would show too little."""
    if pvalue < 1e-300:
        return "< 1e-300"
    return f"{pvalue:.4f}" if pvalue >= 1e-4 else f"{pvalue:.1e}"


def _readable(table: pd.DataFrame, formats: Formats) -> pd.DataFrame:
    """The table as text, rounded so that it prints alike on every machine."""

    def column_text(column: pd.Series) -> pd.Series:
        if not pd.api.types.is_float_dtype(column):
            return column
        form = formats.get(column.name, 4)
        text = form if callable(form) else f"{{:z.{form}f}}".format
        return column.map(lambda value: "" if pd.isna(value) else text(value))

    return pd.DataFrame(table).apply(column_text)


def as_text(title: str, table: pd.DataFrame, notes: tuple[str, ...], formats: Formats) -> str:
    """A result as a terminal shows it."""
    mark_shown(notes)
    body = _readable(table, formats).to_string(max_rows=MOST_ROWS)
    return "\n".join([title, body, *(f"Note: {note}" for note in notes)])


def as_html(title: str, table: pd.DataFrame, notes: tuple[str, ...], formats: Formats) -> str:
    """A result as a notebook shows it."""
    body = _readable(table, formats).to_html(max_rows=MOST_ROWS, border=0)
    remarks = "".join(f"<p><em>Note:</em> {escape(note)}</p>" for note in notes)
    # The classes stop a pair of dollar signs in a column's name from being typeset as maths.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<p><strong>{escape(title)}</strong></p>{body}{remarks}</div>"
    )


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """A frozen result that displays as a title, a short table and its notes.

    It hands out copies of its tables, so that editing one never changes the result.
    """

    notes: tuple[str, ...] = field(default=(), kw_only=True)

    if not TYPE_CHECKING:  # or a type checker would accept any attribute, however misspelt

        def __getattribute__(self, name: str) -> Any:
            value = object.__getattribute__(self, name)
            is_table = isinstance(value, (pd.DataFrame, pd.Series))
            return value.copy(deep=not COPY_ON_WRITE) if is_table else value

    def title(self) -> str:
        """One line that says what was computed."""
        raise NotImplementedError

    def summary(self) -> pd.DataFrame:
        """The table that is displayed, at full precision."""
        raise NotImplementedError

    def formats(self) -> Formats:
        """How to print those columns of the summary that should not have four decimals."""
        return {}

    def __repr__(self) -> str:
        return as_text(self.title(), self.summary(), self.notes, self.formats())

    def _repr_html_(self) -> str:
        return as_html(self.title(), self.summary(), self.notes, self.formats())


class Table(pd.DataFrame):
    """A DataFrame that displays like any other result. What you derive from it is a plain one."""

    _metadata: ClassVar[list[str]] = ["title", "notes", "formats"]

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        title: str,
        notes: tuple[str, ...] = (),
        formats: Formats | None = None,
    ) -> "Table":
        """Give a DataFrame its title, its notes and the formats of its columns."""
        table = cls(frame)
        table.title, table.notes = title, notes
        object.__setattr__(table, "formats", dict(formats or {}))  # pandas would expect a column
        return table

    def __repr__(self) -> str:
        return as_text(self.title, self, self.notes, self.formats)

    def _repr_html_(self) -> str:
        return as_html(self.title, self, self.notes, self.formats)
