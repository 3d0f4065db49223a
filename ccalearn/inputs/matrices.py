"""Published matrices of correlations, covariances or loadings, completed and checked."""

from typing import Any

import numpy as np
import pandas as pd

from ccalearn.aliases import Array
from ccalearn.inputs import columns
from ccalearn.inputs.errors import DataError, listing, require_count
from ccalearn.inputs.sample import Sets


def check_matrix(R: Any, x: Any, y: Any, n: int) -> tuple[Sets, Array, Array]:
    """The two sets' labels, columns that have their correlations, and their SDs."""
    n = require_count("n", n, least=2)
    x_names, y_names = pd.Index(columns.as_list(x)), pd.Index(columns.as_list(y))
    if x_names.empty or y_names.empty:
        raise DataError("x and y must each name at least one variable of R.")
    names = x_names.append(y_names)
    S = _covariances(R, names)
    sd, notes = np.sqrt(S.diagonal()), []
    if ((sd**2 > 0.4) & (sd**2 < 0.999)).all():
        notes.append(
            "The diagonal of R is not 1, so R was read as a covariance matrix. If these are "
            "correlations with reliabilities on the diagonal, put 1 there instead."
        )
    sets = Sets(None, x_names, y_names, pd.RangeIndex(n), np.broadcast_to(True, n), (*notes,))
    return sets, _root(S / np.outer(sd, sd), names, n), sd


def _covariances(R: Any, names: pd.Index) -> Array:
    """The full, symmetric matrix of the named variables, in their order."""
    frame = columns.as_frame(R := columns.to_pandas(R), "R")
    if not columns.has_names(R):
        frame = frame.set_axis(range(frame.shape[1]), axis=1)
    if frame.index.equals(pd.RangeIndex(frame.shape[1])) and set(frame.index) != set(frame):
        frame = frame.set_axis(frame.columns)  # only the columns were labelled
    for labels, where in ((names, "x and y"), (frame.index, "R"), (frame.columns, "R")):
        columns.require_unique(labels, f"variable of {where}", "Name each variable once.")
    for labels, noun in ((frame.columns, "column"), (frame.index, "row")):
        if (absent := names[~names.isin(labels)]).size:
            raise DataError(
                f"R has no {noun} called {listing(absent)}; it has {listing(labels)}. R must be "
                "square, with the names as its index and its columns. For raw data, use cca."
            )
    order = frame.columns[frame.columns.isin(names)]  # as printed, so that a triangle stays one
    S = columns.as_numbers(frame := frame.loc[order, order], "R")
    columns.incomplete_rows(S, frame, "R")
    above = np.triu(np.ones(S.shape, dtype=bool), 1)
    for half, other in ((above, above.T), (above.T, above)):
        if not S[half].any() and np.nan_to_num(S[other]).any():  # zeros stand for blanks
            S[half] = np.nan
    S = np.where(np.isnan(S), S.T, S)
    if np.isnan(S.diagonal()).all():
        np.fill_diagonal(S, 1)

    def refuse(wrong: Array, message: str) -> None:
        if wrong.any():
            i, j = np.argwhere(wrong)[0]
            raise DataError(message.format(f"'{order[i]}' with '{order[j]}'", S[i, j], S[j, i]))

    refuse(np.isnan(S), "R has no value for {}. Fill it in, or leave one of them out.")
    refuse(np.diag(S.diagonal() <= 0), "R gives {} as {:g}. The diagonal needs 1s or variances.")
    limit = np.outer(*[np.sqrt(S.diagonal())] * 2)
    refuse(
        np.abs(S - S.T) > 1e-6 * limit,
        "R is not symmetric: it gives {} as both {:g} and {:g}. Correct it, or pass one triangle.",
    )
    refuse(
        np.abs(S) > limit * (1 + 1e-9),
        "R is not positive semi-definite: {} is {:g}, a correlation beyond ±1. Check that entry.",
    )
    wanted = order.get_indexer(names)
    return (S / 2 + S.T / 2)[np.ix_(wanted, wanted)]


def _root(R: Array, names: pd.Index, n: int) -> Array:
    """Columns of length 1 whose cross-products are R: all that CCA needs of any data."""
    values, vectors = np.linalg.eigh(R)
    rounding = 100 * np.finfo(float).eps * len(R) * values[-1]
    if values[0] < -max(rounding, 1e-9):
        involved = names[np.abs(vectors[:, 0]) > 0.5 * np.abs(vectors[:, 0]).max()]
        raise DataError(
            f"R is not positive semi-definite (it has the eigenvalue {values[0]:.2g}), so no data "
            f"can have these correlations. Check the entries of {listing(involved)}. Rounding or "
            "pairwise deletion can also cause this; leaving out a variable may then help."
        )
    real = values > max(rounding, -10 * values[0])
    if real.sum() >= n:
        raise DataError(
            f"n = {n} is too small: these variables span {real.sum()} dimensions, which takes at "
            f"least {real.sum() + 1} cases. Give the number of cases behind the matrix."
        )
    return (vectors[:, real] * np.sqrt(values[real])).T


def check_loadings(L: Any) -> tuple[Array, pd.DataFrame]:
    """A matrix to rotate, as numbers and with its labels."""
    frame = columns.as_frame(L, "L")
    values = columns.as_numbers(frame, "L")
    gaps, empty = columns.incomplete_rows(values, frame, "L"), np.isnan(values).all(axis=1)
    if empty.all() or (gaps & ~empty).any():  # a constant column's loadings are all missing
        raise DataError(
            f"Row '{frame.index[(gaps & ~empty).argmax()]}' of L has a missing value. Rotation "
            "needs every loading, including the small ones that tables often leave blank."
        )
    return values, frame
