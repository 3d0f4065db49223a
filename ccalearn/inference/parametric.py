"""Tests of canonical correlations that assume normal data."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, fdtrc

from ccalearn.aliases import Array
from ccalearn.inference.assumptions import complete_variates, shared_tails, testable
from ccalearn.inference.largest_root import MOST_ROOTS, largest_root
from ccalearn.inputs.errors import announce, require_choice, require_share
from ccalearn.results.display import Table, format_pvalue, numbered
from ccalearn.results.fit import Fit
from ccalearn.results.solution import Solution

FORMATS = {"pvalue": format_pvalue}


def wilks_test(fit: Fit, *, method: str = "rao", alpha: float = 0.05) -> Table:
    """Test how many pairs are real. Row k tests that correlation k and all later ones are zero.

    Parameters
    ----------
    fit : CCAFit
    method : {"rao", "bartlett"}
        How Wilks' Λ becomes a p-value: Rao's F, or Bartlett's χ², which rejects too often when
        there are few rows per variable.
    alpha : float
        The level. A pair is `significant` only if it and every earlier pair have p ≤ alpha.

    Returns
    -------
    DataFrame
        A row per pair: `wilks`, `statistic`, `df1`, `df2` (Rao only), `pvalue`, `significant`.
    """
    require_choice("method", method, ("rao", "bartlett"))
    alpha = require_share("alpha", alpha, 0.05)
    solution = testable(fit, "Wilks' test")
    table = pd.DataFrame(_wilks(solution, method), numbered(len(solution.correlations)))
    table["significant"] = (table["pvalue"] <= alpha).cummin()
    name = "Rao's F" if method == "rao" else "Bartlett's χ²"
    title = f"Wilks' Λ for each pair and all later ones, by {name}, at the {100 * alpha:g}% level"
    return Table.of(table, title, announce(_notes(fit, solution)), FORMATS)


def multivariate_tests(fit: Fit) -> Table:
    """Four tests that the two sets are unrelated. Choose one before you look.

    Returns
    -------
    DataFrame
        Rows `wilks`, `pillai`, `hotelling_lawley` and `roy`, with each one's `value`, its F
        `statistic`, `df1`, `df2` and `pvalue`. Roy's value is r₁²/(1 − r₁²). Its F is only an
        upper bound, so its p-value comes from the exact distribution, `largest_root`.
        With one variable in a set, all four tests are the same exact F.
    """
    solution = testable(fit, "A multivariate test")
    p, q, m = solution.x.rank, solution.y.rank, solution.dimensions
    r, unexplained = solution.correlations, solution.unexplained
    s, wide, ratios = min(p, q), max(p, q), r**2 / unexplained

    def f_test(value: float, ratio: float, df1: float, df2: float) -> list[float]:
        F = ratio * df2 / df1 if df2 > 0 else np.nan
        return [value, F, df1, df2, fdtrc(df1, df2, F)]

    wilks = _wilks(solution, "rao")
    spare = m - p - q
    rows = {
        "wilks": [column[0] for column in wilks.values()],
        "pillai": f_test(np.sum(r**2), np.sum(r**2) / unexplained.sum(), p * q, s * (spare + s)),
        "hotelling_lawley": f_test(ratios.sum(), ratios.sum() / s, p * q, s * (spare - 1) + 2),
        "roy": f_test(ratios[0], ratios[0], wide, m - wide),
    }
    if s > 1:
        rows["roy"][-1] = largest_root(m + 1, p, q).sf(r[0]) if s <= MOST_ROOTS else np.nan
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["value", *list(wilks)[1:]])
    notes = _notes(fit, solution)
    if s > MOST_ROOTS:
        notes.append(f"Roy's exact p-value is limited to {MOST_ROOTS} pairs.")
    if np.isnan(table.pvalue["hotelling_lawley"]):
        notes.append("There are too few rows for the F form of the Hotelling–Lawley test.")
    title = "Tests of no association"
    return Table.of(table.astype({"df1": int}), title, announce(notes), FORMATS)


def rao(m: Any, p: Any, q: Any) -> tuple[Array, Array, Array]:
    """Rao's t, df1 and df2 for p and q variables in m dimensions: Λ^(−1/t) − 1 is F·df1/df2."""
    df1 = np.multiply(p, q)
    t = np.sqrt(np.divide(df1**2 - 4.0, p**2 + q**2 - 5, out=np.ones(df1.shape), where=df1 > 2))
    return t, df1, (m - (p + q + 1) / 2) * t - df1 / 2 + 1


def _wilks(solution: Solution, method: str) -> dict[str, Array]:
    p, q = solution.x.rank, solution.y.rank
    # −log(1 − r²), in a form that stays accurate both near r = 0 and near r = 1.
    evidence = np.log1p(solution.correlations**2 / solution.unexplained)
    L = np.cumsum(evidence[::-1])[::-1]
    removed, m = np.arange(len(L)), solution.dimensions
    # Each pair removed takes a dimension, and a variable from both sets.
    t, df1, df2 = rao(m - removed, p - removed, q - removed)
    if method == "bartlett":
        chi2 = (m - (p + q + 1) / 2) * L
        return {"wilks": np.exp(-L), "statistic": chi2, "df1": df1, "pvalue": chdtrc(df1, chi2)}
    F = np.expm1(L / t) * df2 / df1
    pvalue = fdtrc(df1, df2, F)
    return {"wilks": np.exp(-L), "statistic": F, "df1": df1, "df2": df2, "pvalue": pvalue}


def _notes(fit: Fit, solution: Solution) -> list[str]:
    if not fit.sets.has_rows:
        return []
    return shared_tails(*complete_variates(fit.sets.sample, solution)).notes
