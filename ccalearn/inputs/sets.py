"""Two sets of variables, checked and paired row by row."""

from typing import Any

import numpy as np
import pandas as pd

from ccalearn.aliases import Array
from ccalearn.inputs import columns, impostors
from ccalearn.inputs.codes import CodePlaces, blank_missing_codes, coded_categories
from ccalearn.inputs.covariates import coding_of, dummy_code, measurements
from ccalearn.inputs.errors import DataError, counted, joined, listing
from ccalearn.inputs.limits import NUMBERS_PER_BATCH
from ccalearn.inputs.sample import Sample, Sets


def check_sets(X: Any, Y: Any, covariates: Any = None, keep_codes: bool = False) -> Sets:
    """Copy the user's data into a Sample, refusing whatever would give a meaningless fit."""
    given = {"X": X, "Y": Y} | ({} if covariates is None else {"covariates": covariates})
    given = {name: columns.to_pandas(data) for name, data in given.items()}
    frames = {name: columns.as_frame(data, name) for name, data in given.items()}
    rows, notes = paired_rows(frames, [name for name in given if columns.is_labelled(given[name])])
    numeric = frames | (
        {} if covariates is None else {"covariates": measurements(frames["covariates"])}
    )
    values = {name: columns.as_numbers(frame, name) for name, frame in numeric.items()}
    impostors.refuse_correlation_matrix(frames["X"], frames["Y"], values["X"], values["Y"])

    codes: dict[str, CodePlaces] = {}
    if not keep_codes:
        codes, said = blank_missing_codes(values, numeric)
        notes += said
    used, said = _complete_rows(values, numeric, frames.get("covariates"))
    if not keep_codes:
        impostors.refuse_summary_row(values["X"], values["Y"], rows)
    if said:
        rows, values = rows[used], {name: _close_up(block, used) for name, block in values.items()}

    coding, Z, strata = {}, np.empty((len(rows), 0)), None
    if covariates is not None:
        table = frames["covariates"][used]  # a category seen only in other rows is no part of it
        coding = coding_of(table, numeric["covariates"].columns)
        Z, strata = dummy_code(table, coding, values["covariates"])
    sample = Sample(values["X"], values["Y"], Z, strata=strata)
    x_names, y_names = frames["X"].columns, frames["Y"].columns
    impostors.refuse_shared_column(sample, x_names, y_names)
    if coding and not keep_codes:
        notes += coded_categories(sample, numeric["covariates"].columns)
    named = {name: columns.has_names(data) for name, data in given.items()}
    return Sets(sample, x_names, y_names, rows, used, (*notes, *said), coding, named, codes)


def check_new_rows(sets: Sets, X: Any, Y: Any, covariates: Any) -> tuple[pd.Index, Sample]:
    """Rows to score, read as the fit's own were. A set that is not given gets no columns."""
    coding, _ = sets.coding, sets.sample  # a fit without rows refuses here
    if X is None and Y is None:
        raise DataError("There is nothing to score. Pass new rows of X, of Y, or of both.")
    if coding and covariates is None:
        raise DataError(f"The fit adjusts for {listing(coding)}. Pass those as covariates.")
    if covariates is not None and not coding:
        raise DataError("The fit has no covariates. Leave them out, or refit with them.")
    given = {"X": X, "Y": Y, "covariates": covariates}
    given = {name: columns.to_pandas(data) for name, data in given.items() if data is not None}
    names = {"X": sets.x_names, "Y": sets.y_names, "covariates": pd.Index(list(coding))}
    frames = {
        name: columns.matching_columns(data, names[name], sets.named[name], name)
        for name, data in given.items()
    }
    rows, _ = paired_rows(frames, [name for name in given if columns.is_labelled(given[name])])
    values = dict.fromkeys(names, np.empty((len(rows), 0)))
    for name, frame in frames.items():
        if name == "covariates":
            frame = frame.loc[:, [categories is None for categories in coding.values()]]
        values[name] = block = columns.as_numbers(frame, name)
        columns.incomplete_rows(block, frame, name)
        for j, code in sets.codes.get(name, []):
            block[block[:, j] == code, j] = np.nan
    Z, strata = values["covariates"], None
    if coding:
        Z, strata = dummy_code(frames["covariates"], coding, Z)
    return rows, Sample(values["X"], values["Y"], Z, strata=strata)


def paired_rows(frames: dict[str, pd.DataFrame], labelled: list[str]) -> tuple[pd.Index, list[str]]:
    """The row labels that tables share, with a note if only position can pair them."""
    if len({len(frame) for frame in frames.values()}) > 1:
        sizes = ", ".join(f"{name} has {len(frame):,}" for name, frame in frames.items())
        raise DataError(
            f"The numbers of rows differ: {sizes}. Each must hold the values for the same cases, "
            "so take them all from one table."
        )
    first, *others = labelled or list(frames)[:1]
    rows, notes = frames[first].index, []
    for index, other in ((frames[name].index, name) for name in others):
        if index.equals(rows):
            continue
        shared = index.isin(rows)
        # 0, 1, 2, … is what pandas gives a table that has lost its labels.
        unlabelled = any(labels.equals(pd.RangeIndex(len(rows))) for labels in (rows, index))
        if shared.all() and rows.isin(index).all():
            raise DataError(
                f"{first} and {other} have the same row labels in a different order. To pair the "
                f"rows by label, pass {other}.loc[{first}.index]. To pair them as they stand, "
                f"as in a shuffle, pass {other}.to_numpy()."
            )
        if shared.any() and not unlabelled:
            strays = index[~shared] if not shared.all() else rows[~rows.isin(index)]
            raise DataError(
                f"{first} and {other} hold different rows: only one has {listing(strays)}. To keep "
                f"the rows they share, use {first}.align({other}, join='inner', axis=0). To pair "
                f"them as they stand, pass {other}.to_numpy()."
            )
        notes.append(f"{first} and {other} have different row labels, and were paired by position.")
    return rows, notes


def _complete_rows(
    values: dict[str, Array], frames: dict[str, pd.DataFrame], covariates: pd.DataFrame | None
) -> tuple[Array, list[str]]:
    """Which rows have every value, with a note that names the columns responsible if some lack."""
    gaps = [columns.incomplete_rows(values[name], frames[name], name) for name in frames]
    categorical = (
        [] if covariates is None else [covariates.drop(columns=frames["covariates"].columns)]
    )
    used = ~np.any([*gaps, *(table.isna().to_numpy().any(axis=1) for table in categorical)], axis=0)
    if used.all() and len(used) > 1:
        return used, []
    counts = [
        pd.Series(np.isnan(values[name]).sum(axis=0), frames[name].columns) for name in frames
    ]
    lacking = pd.concat([*counts, *(table.isna().sum() for table in categorical if table.size)])
    lacking = lacking[lacking > 0].sort_values(ascending=False, kind="stable")
    if used.sum() < 2:
        why = f"Column '{lacking.index[0]}' lacks most values." if lacking.size else "Add more."
        raise DataError(
            f"A correlation needs at least 2 complete rows, and there are {used.sum()}. {why}"
        )
    where = joined((f"{count:,} in '{label}'" for label, count in lacking.items()), 5)
    left_out = counted((~used).sum(), "row")
    return used, [f"Left out {left_out} with missing values ({where}), so n = {used.sum():,}."]


def _close_up(block: Array, used: Array) -> Array:
    """Move the used rows to the top, a few at a time, so that there is never a second copy."""
    kept, step = np.flatnonzero(used), 1 + NUMBERS_PER_BATCH // max(1, block.shape[1])
    top = block[: len(kept)]
    for start in range(0, len(kept), step):
        top[start : start + step] = block[kept[start : start + step]]
    return top
