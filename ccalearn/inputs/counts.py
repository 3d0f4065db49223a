"""A two-way table of counts, checked and cleared of totals and empty lines."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ccalearn.aliases import Array
from ccalearn.inputs.columns import are_years, as_list, require_labels, require_unique, to_pandas
from ccalearn.inputs.errors import DataError, announce, counted, listing, plural
from ccalearn.inputs.limits import NUMBERS_PER_BATCH, require_memory
from ccalearn.inputs.margins import find_totals, grand_total

TOTAL = re.compile(r"\s*((grand|row|column)[ _])?(totals?|sum|all)\s*", re.IGNORECASE)
SIDES = ("row", "column")
COPIES = 5  # of the table, that a fit holds at once
LEFT_OUT = "ccalearn_left_out"  # where in a table's attrs crosstab leaves its notes


@dataclass(frozen=True)
class Counts:
    """The active table, the supplementary lines (one per row in both) and what was changed.

    `left_out` says what was dropped without naming any line, for a report that is to be shared.
    """

    table: pd.DataFrame
    sup_rows: pd.DataFrame
    sup_columns: pd.DataFrame
    notes: tuple[str, ...]
    left_out: tuple[str, ...]


def is_whole(values: Array) -> bool:
    """Whether these can be counts."""
    parts = np.array_split(values.ravel("K"), 1 + values.size // NUMBERS_PER_BATCH)
    return all((np.rint(x) == x).all() or np.allclose(np.rint(x), x, 1e-14, 0) for x in parts)


def require_counts(values: Array, rows: pd.Index, columns: pd.Index) -> None:
    """Refuse the first cell that is missing, infinite or negative."""
    if values.size and not (values.min() >= 0 and values.max() < 1e300):
        if np.isfinite(values).all() and values.min() >= 0:
            raise DataError("These values are too large to add up. Divide them all by one number.")
        i, j = np.argwhere(~(np.isfinite(values) & (values >= 0)))[0]
        found = "missing" if np.isnan(values[i, j]) else f"{values[i, j]:g}"
        raise DataError(
            f"The count in row '{rows[i]}', column '{columns[j]}' is {found}. Counts are finite "
            "and not negative: correct it, or drop its row. If a blank means no cases, use "
            "table.fillna(0)."
        )


def numeric_table(table: Any) -> pd.DataFrame:
    """A copy of any table as floats, with one level of labels."""
    if hasattr(table, "toarray"):  # one of SciPy's sparse matrices
        cells = np.prod(table.shape, dtype=float)
        require_memory(COPIES * cells, "CA of this table", "Drop its rarest rows or columns.")
        table = table.toarray()
    converted = to_pandas(table)
    try:
        frame = pd.DataFrame(converted)
    except (ValueError, TypeError):
        raise DataError(
            "CA needs a table with rows and columns. Read a file with read_table, make a table "
            "from long data with crosstab, or sum an array over its other dimensions."
        ) from None
    if converted is not table and frame.shape[1] > 1 and frame.dtypes.iloc[0].kind == "O":
        frame = frame.set_index(frame.columns[0])  # polars has no index to hold the labels
    frame = frame.infer_objects() if any(kind == np.object_ for kind in frame.dtypes) else frame
    if text := [name for name, kind in frame.dtypes.items() if kind.kind not in "biuf"]:
        raise DataError(
            f"Found something other than numbers in {listing(text)}. If it holds the row labels, "
            f"use table.set_index({text[0]!r}). If each line is a case or a cell, use crosstab."
        )
    rows, columns = (
        pd.Index([" / ".join(filter(None, map(str, parts))) for parts in labels])
        if labels.nlevels > 1
        else labels
        for labels in frame.axes
    )
    return pd.DataFrame(
        frame.to_numpy(float, copy=True, na_value=np.nan), rows, columns, copy=False
    )


def _labels_among_counts(table: pd.DataFrame) -> list[str]:
    """Catch years or codes that were left in the first column, where they would pass for counts."""
    unlabelled = table.index.name is None and table.index.equals(pd.RangeIndex(len(table)))
    if not (unlabelled and table.size > len(table) and isinstance(name := table.columns[0], str)):
        return []
    first, rest = table[name].to_numpy(), table.to_numpy()[:, 1:]
    steps = np.diff(np.sort(first))
    if not (len(steps) and (steps > 0).all()):
        return []
    rising, even = (np.diff(first) > 0).all(), (steps == steps[0]).all()
    years = are_years(first) and (steps <= 10).all()
    out_of_scale = first.min() > max(1000, 10 * np.nan_to_num(rest).max())
    advice = f"The column '{name}' looks like row labels. If so, use table.set_index({name!r})."
    if years or out_of_scale or (len(first) > 3 and (rising or even)):
        raise DataError(
            f"{advice} If it does hold counts, name the rows: table.rename_axis('row'). In polars, "
            "give the labels as a first column of text."
        )
    return [advice] if len(first) == 3 and rising else []


def _totals(lines: Array, labels: pd.Index, active: Array, noun: str) -> Array:
    """Flag the active lines that are totals, whether or not they count the supplementary ones."""
    found = find_totals(lines) & active
    if not active.all():
        found[active] |= find_totals(lines[active])
    # A label can vouch for a total that its arithmetic leaves in doubt, or expose a wrong one.
    named = np.array(list(map(TOTAL.fullmatch, map(str, labels.tolist()))), bool) & active
    for i in np.flatnonzero(named & ~found):
        sums = [lines[part & ~named & ~found].sum(axis=0) for part in (active, True)]
        # Published totals of weighted or rounded figures are often slightly off.
        found[i] = any(np.allclose(lines[i], total, rtol=0.02, atol=0) for total in sums)
        if not found[i] and str(labels[i]).strip().lower() != "all":  # as in none, some, all
            raise DataError(
                f"The {noun} '{labels[i]}' is not the sum of the other {noun}s. Drop it, list it "
                f"in sup_{noun}s, or pass keep_totals=True if it is a category like the rest."
            )
    return found


def _supplementary(labels: pd.Index, chosen: Any, noun: str) -> Array:
    """Flag the chosen labels, which must exist and be unambiguous."""
    require_unique(labels, noun, "Add them up or rename.")
    require_labels(chosen := as_list(chosen), labels, noun)
    return labels.isin(chosen) if chosen else np.zeros(len(labels), bool)


def _part(values: Array, rows: Any, columns: Array) -> Array:
    """The flagged rows and columns, with no copy if that is all of them."""
    values = values if columns.all() else values[:, columns]
    return values if rows.all() else values[rows]


def check_counts(
    table: Any, sup_rows: Any = (), sup_columns: Any = (), keep_totals: bool = False
) -> Counts:
    """Set supplementary lines aside, drop totals and empty lines, and refuse what is no table."""
    frame = numeric_table(table)
    left_out = list(getattr(table, "attrs", {}).get(LEFT_OUT, ()))
    notes = [*left_out, *_labels_among_counts(frame)]
    # Each list holds the rows and then the columns, which get the same treatment as "lines".
    labels, lines = frame.axes, [frame.to_numpy(), frame.to_numpy().T]
    extra = list(map(_supplementary, labels, (sup_rows, sup_columns), SIDES))
    active = [~extra[0], ~extra[1]]

    def leave_out(side: int, flags: Array, kind: str, why: str) -> None:
        if flags.any():
            which = f"{plural(SIDES[side], flags.sum())} {listing(labels[side][flags])}"
            notes.append(f"Left out the {which}: {why}.")
            left_out.append(f"Left out {counted(int(flags.sum()), f'{kind} {SIDES[side]}')}.")
            active[side], extra[side] = active[side] & ~flags, extra[side] & ~flags

    usable = (lines[0] >= 0) & (lines[0] < 1e300)
    if frame.size and not keep_totals:
        # A gap is refused below, unless it is where two totals or supplementary lines meet.
        known = [_part(lines[0], np.True_, usable.all(0)), _part(lines[1], np.True_, usable.all(1))]
        for side, totals in enumerate(list(map(_totals, known, labels, active, SIDES))):
            why = f"a total of the other {SIDES[side]}s, or of some. If not, pass keep_totals=True"
            leave_out(side, totals, "total", why)
    for rows, columns in ((active[0] | extra[0], active[1]), (active[0], extra[1])):
        if not usable.all():
            require_counts(_part(lines[0], rows, columns), labels[0][rows], labels[1][columns])
    for side in (0, 1):
        across = active[1 - side]
        filled = _part(lines[side], np.True_, across) @ np.ones(across.sum()) != 0
        empty = (active[side] | extra[side]) & ~filled
        leave_out(side, empty, "empty", "there are no counts to analyse")

    core, rows, columns = _part(lines[0], *active), labels[0][active[0]], labels[1][active[1]]
    if min(core.shape) < 2:
        raise DataError(
            "CA needs at least 2 active rows and 2 active columns that hold counts. This has "
            f"{counted(len(rows), 'row')} and {counted(len(columns), 'column')}."
        )
    for noun, names, kept in zip(SIDES, (rows, columns), (core, core.T), strict=True):
        largest, chance = grand_total(kept)
        if chance <= 1 < core.max() and not keep_totals:
            notes.append(
                f"The {noun} '{names[largest]}' equals the sum of the others, perhaps by chance, "
                "and was kept. Is it a total? If so, drop it."
            )
    return Counts(
        pd.DataFrame(core, rows, columns, copy=False),
        pd.DataFrame(_part(lines[0], extra[0], active[1]), labels[0][extra[0]], columns),
        pd.DataFrame(_part(lines[1], extra[1], active[0]), labels[1][extra[1]], rows),
        tuple(notes),
        tuple(left_out),
    )


def check_new_lines(new: Any, needed: pd.Index, known: pd.Index, noun: str) -> pd.DataFrame:
    """New lines to place, one per row, with a count for each `needed` label of the other side."""
    if isinstance(new, dict) and all(map(np.isscalar, new.values())):
        new = pd.Series(new)
    lines = numeric_table(new)
    lines = lines.T if noun == "row" or np.ndim(new) == 1 else lines
    if not (isinstance(new, pd.Series | dict) or hasattr(new, "columns")):
        if lines.shape[1] != len(needed):
            raise DataError(f"Give one count for each {noun}: {listing(needed, 12)}.")
        lines.columns = needed
    require_labels(needed, lines.columns, noun)
    require_unique(lines.columns, noun, "Add them up or rename.")
    unknown = [label for label in lines if label not in needed and label not in known]
    lines = lines.loc[:, needed]
    upright = lines.T if noun == "row" else lines
    require_counts(upright.to_numpy(), *upright.axes)
    if len(empty := lines.index[lines.sum(axis=1) == 0]):
        raise DataError(f"{listing(empty)} has no counts, so it has no profile. Drop it.")
    announce([f"Ignored {listing(unknown)}: the fit has no such {noun}."] if unknown else [])
    return lines
