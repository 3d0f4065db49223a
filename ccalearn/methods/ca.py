"""Correspondence analysis: the SVD of a table's standardised departures from independence."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ccalearn.aliases import Array
from ccalearn.inputs.counts import Counts, check_counts, is_whole
from ccalearn.inputs.errors import announce
from ccalearn.inputs.limits import clocked
from ccalearn.methods.linalg import column_lengths, principal_axes
from ccalearn.results import diagnosis
from ccalearn.results.ca_result import ActiveProfiles, CAResult
from ccalearn.results.display import leading_signs, numbered
from ccalearn.results.points import NEGLIGIBLE


def correspondence(N: Array) -> tuple[Array, Array, Array, Array, Array]:
    """CA of an array of counts: singular values d, standard coordinates A and B, and the masses.

    A row's or column's mass is its share of all the counts. A places the rows and B the columns,
    on axes of variance 1 when each point is weighted by its mass. The usual map shows A * d, B * d.
    """
    # 1. Measure how far each cell is from what unrelated rows and columns would give, in units
    #    that judge rare and common categories fairly.
    M, row_masses, column_masses = standardised_residuals(N)

    # 2. Find the strongest patterns in those departures. This is a quick SVD, with H = Ht.T.
    G, d, H = principal_axes(M)
    k = np.sum(d > NEGLIGIBLE)  # with no association at all, even the first is rounding error

    # 3. Divide by √mass, so that a row's place depends on how its counts are shared out, and not
    #    on how many it has. [:, None] makes each divisor apply along one row.
    A, B = G[:, :k], H[:, :k]
    A /= np.sqrt(row_masses)[:, None]
    B /= np.sqrt(column_masses)[:, None]
    return d[:k], A, B, row_masses, column_masses


def standardised_residuals(N: Array) -> tuple[Array, Array, Array]:
    """M = (P − expected) / √expected, and the masses. P is the table as shares of its total.

    Resampling passes many tables at once. Axis -2 runs down each table and axis -1 across it, and
    `...` stands for whatever axes come before those.
    """
    tiny = 1e-300  # never 0 / 0: a resampled table can have an empty row or column
    P = N / N.sum(axis=(-2, -1), keepdims=True).clip(min=tiny)
    row_masses = P.sum(axis=-1, keepdims=True)
    column_masses = P.sum(axis=-2, keepdims=True)
    # Since expected = row mass × column mass, M is also (P / row − column) × √row / √column.
    # That can be worked out in place, which halves the time for a large table.
    M = P
    M /= row_masses.clip(min=tiny)  # each row as shares of its own total: its "profile"
    M -= column_masses  # less the average profile
    M *= np.sqrt(row_masses)
    M /= np.sqrt(column_masses.clip(min=tiny))
    return M, row_masses[..., 0], column_masses[..., 0, :]


def ca(
    table: Any, *, sup_rows: Any = (), sup_columns: Any = (), keep_totals: bool = False
) -> CAResult:
    """Correspondence analysis of a two-way table.

    It gives each row and column a place on a map, so that rows whose counts are shared out alike
    lie close together, and likewise columns. This is lesson 09's method, which
    `ccalearn.methods.ca.correspondence` spells out::

        P = table / its total                              # the masses are its row and column sums
        expected = np.outer(row_masses, column_masses)     # if rows and columns were unrelated
        M = (P - expected) / np.sqrt(expected)
        G, d, Ht = np.linalg.svd(M, full_matrices=False)   # d**2 is each axis's "inertia"
        A = G / np.sqrt(row_masses)[:, None]
        B = Ht.T / np.sqrt(column_masses)[:, None]
        rows, columns = A * d, B * d                       # the places on the map

    An axis's inertia is the variance of the places along it, with each weighted by its mass.
    Each axis is turned so that the row farthest along it is on the positive side.

    Parameters
    ----------
    table : DataFrame, array_like or sparse matrix
        Counts, or other amounts that are not negative, with the row labels as the index. Totals,
        subtotals and empty rows or columns are left out, with a note. `crosstab` makes such a
        table from long data.
    sup_rows, sup_columns : label or list of labels
        Supplementary rows and columns: placed on the axes without shaping them. The cells where
        they meet may be empty. An array's rows and columns are labelled from 0.
    keep_totals : bool
        True says that rows or columns which look like totals are categories like the rest.

    Returns
    -------
    CAResult
        The places are in ``rows.principal`` and ``columns.principal``, and the inertias in
        ``eigenvalues``.
    """
    counts = check_counts(table, sup_rows, sup_columns, keep_totals)
    fit = fit_counts(counts)  # runs `correspondence`, then adds labels and notes
    announce(fit.notes)  # warns of anything odd about the table
    return fit


def fit_counts(counts: Counts) -> CAResult:
    """Fit a checked table. Notes are kept but raise no warning, which suits refits and widgets."""
    table = counts.table
    N = table.to_numpy()
    huge = N.size * min(N.shape) > 1e9  # then a clock shows while it works
    found = clocked(lambda: correspondence(N), "Finding the axes", long=huge)
    d, A, B, row_masses, column_masses = found
    eigenvalues = pd.Series(d**2, numbered(len(d), "axis"), name="inertia")
    signs = leading_signs(A)

    def cloud(coordinates: Array, masses: Array, lines: pd.DataFrame) -> ActiveProfiles:
        """The rows or columns as points, with each axis stretched by its singular value."""
        coordinates *= d * signs
        distance = column_lengths(coordinates.T)  # of each point from the centre
        return ActiveProfiles.at(coordinates, masses, distance, lines.index, eigenvalues, lines)

    rows, columns = cloud(A, row_masses, table), cloud(B, column_masses, table.T)
    fit = CAResult(counts, float(N.sum()), is_whole(N), eigenvalues, rows, columns)
    return replace(fit, notes=(*counts.notes, *diagnosis.of_ca(fit)))
