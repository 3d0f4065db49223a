"""The numbers behind the usual checks of a fit: size, conditioning, skewness and influence."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ccalearn.inference.assumptions import standardised
from ccalearn.inference.design import Design
from ccalearn.inference.resampling import Resampler
from ccalearn.inputs.sample import centred_within
from ccalearn.results.display import Table, pair_table
from ccalearn.results.fit import Fit
from ccalearn.results.kinds import CCAFit

ROWS_PER_VARIABLE, CONDITION_LIMIT, SKEWNESS_LIMIT = 20, 100, 2  # the usual rules of thumb
MOST_SUSPECTS = 20  # rows whose influence is measured, where each takes a slow refit
DATE = r"(1[89]|20)\d\d(\b|Q)|\d\d?[/.]\d\d?[/.]\d\d"  # 1999, 1999-12-31, 1999Q4 or 31/12/99


def influence(fit: Fit) -> Table:
    """Refit without each row in turn, and see how the correlations change.

    Two similar outliers can hide each other, so look at the scores as well.

    Returns
    -------
    DataFrame
        A row per row and a column per pair: the correlation without that row, minus the
        correlation with it. A negative value marks a row that props the correlation up. A value is
        missing if the pair does not exist without that row.
    """
    work = Resampler.of(fit)
    work.require_rows(work.n - 1, "Leaving out a row")
    r = fit.solution.correlations
    change = work.correlations_without(list(np.arange(work.n)[:, None])) - r
    row = np.nan_to_num(np.abs(change[:, 0])).argmax()
    title = (
        f"Change in r when a row is left out. Row '{fit.sets.rows[row]}' moves the first most, "
        f"from {r[0]:.3f} to {r[0] + change[row, 0]:.3f}"
    )
    return Table.of(pair_table(change, fit.sets.rows), title)


def rows_per_variable(fit: Fit, n_units: int | None = None) -> float:
    """The rows, or groups, for each variable (or component) of the larger set."""
    sides, plain = (fit.solution.x, fit.solution.y), isinstance(fit, CCAFit)
    return (n_units or fit.n) / max(s.rank if plain else np.count_nonzero(s.sd) for s in sides)


def condition_numbers(fit: Fit) -> list[float]:
    """For X and for Y, the largest eigenvalue of the correlation matrix over the smallest.

    In a set that was reduced to principal components, that is the smallest of those kept.
    """
    sides = fit.solution.x, fit.solution.y
    if fit.sets.has_rows:
        factors = standardised(fit.sets.sample, fit.solution)
    else:
        factors = [side.all_loadings.T for side in sides]
    factors = [M[:, side.sd > 0] for M, side in zip(factors, sides, strict=True)]
    numbers = []
    for M, components in zip(factors, getattr(fit, "pca", None) or (None, None), strict=True):
        d, last = np.linalg.svd(M, compute_uv=False), (components or M.shape[1]) - 1
        numbers.append(float(d[0] / d[last]) ** 2 if last < len(d) and d[last] else np.inf)
    return numbers


def skewness(fit: Fit) -> pd.Series:
    """Each column's skewness. Columns of two values are left out, as nothing can change theirs."""
    sets = fit.sets
    data = np.hstack([sets.sample.X, sets.sample.Y])
    between = ((data > data.min(axis=0)) & (data < data.max(axis=0))).any(axis=0)
    return pd.DataFrame(data).skew().set_axis([*sets.x_names, *sets.y_names])[between]


@dataclass(frozen=True)
class InfluentialRow:
    """Without the `row`th of the fit's rows, from 0, the r of `pair` moves by `change`.

    `allowed` is a standard error of that r, unless that is too small for a change to matter.
    """

    row: int
    pair: Any
    change: float
    allowed: float


def most_influential(fit: Fit, pairs: int = 1) -> InfluentialRow | None:
    """The row that moves one of the first pairs most, or None if no row can be spared."""
    work, r, rows = Resampler.of(fit), fit.solution.correlations[:pairs], np.arange(fit.n)
    if work.n - 1 < max(work.rows_needed, 3):
        return None
    if not work.products:  # refits are slow, so try only rows that pull hard on r
        u, v = (scores.to_numpy()[:, :pairs] for scores in (fit.x_scores, fit.y_scores))
        rows = np.argsort(-np.abs(2 * u * v - r * (u**2 + v**2)).max(axis=1))[:MOST_SUSPECTS]
    changes = work.correlations_without(list(rows[:, None]))[:, :pairs] - r
    allowed = np.maximum((1 - r**2) / np.sqrt(fit.n), 0.02)
    i, k = divmod(int(np.nan_to_num(np.abs(changes) / allowed).argmax()), len(r))
    return InfluentialRow(int(rows[i]), k + 1, float(changes[i, k]), float(allowed[k]))


def serial_dependence(fit: Fit, within: Any = None) -> tuple[float, float]:
    """The lesser lag-1 autocorrelation of the first pair's variates, and the most that is harmless.

    Drift in one set alone does not mislead a test, and nor do the offsets of the blocks that it
    shuffles `within`. The limit is three standard errors, or 0.3.
    """
    design = Design.of(fit, within=within)
    first_pair = np.column_stack([fit.x_scores[1], fit.y_scores[1]])
    scores = pd.DataFrame(centred_within(first_pair, design.blocks[design.units]))
    lagged = (scores * scores.shift()).sum() / (scores**2).sum()
    return float(lagged.min()), max(0.3, 3 / fit.n**0.5)


def drifts_in_time(fit: Fit, groups: Any = None, within: Any = None) -> bool:
    """Whether the rows are labelled by dates or years, and both sets drift along them.

    Groups are shuffled whole, with their drift, so it cannot mislead a test of those.
    """
    if not fit.sets.has_rows or not all(re.match(DATE, str(row)) for row in fit.sets.rows):
        return False
    found, allowed = serial_dependence(fit, within)
    return found > allowed and Design.of(fit, groups).groups is None
