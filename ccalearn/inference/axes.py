"""How many axes of a CA or an MCA are more than noise."""

from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from ccalearn.aliases import Seed
from ccalearn.inference.survey_noise import answer_pvalues
from ccalearn.inference.table_noise import abundance_pvalues, case_pvalues
from ccalearn.inputs.errors import DataError, require_choice, require_count
from ccalearn.results.ca_result import CAResult
from ccalearn.results.display import Formats, Result, format_pvalue
from ccalearn.results.mca_result import MCAResult
from ccalearn.results.points import require_axes


@dataclass(frozen=True, repr=False, eq=False)
class AxisTest(Result):
    """The sequential test of the axes of a CA or an MCA.

    Attributes
    ----------
    pvalues : Series
        By axis; missing for the axes after the test stopped.
    statistic : Series
        What was tested. For a table of cases, the inertia of each axis and all later ones; for
        abundances, each axis's share of that; for an MCA, each axis's inertia.
    n_significant : int
        How many axes stand out from noise at level ``alpha``.
    counts : {"cases", "abundances", "weights"}
        What the numbers were taken for.
    """

    pvalues: pd.Series
    statistic: pd.Series
    n_significant: int
    alpha: float
    n_resamples: int
    counts: str

    @property
    def significant(self) -> pd.Series:
        """Whether each axis stands out from noise."""
        return (self.pvalues <= self.alpha).rename("significant")

    def title(self) -> str:
        return (
            f"Axes that stand out from noise at the {100 * self.alpha:g}% level: "
            f"{self.n_significant} of {len(self.pvalues)} ({self.n_resamples:,} resamples)"
        )

    def summary(self) -> pd.DataFrame:
        table = pd.DataFrame({self.statistic.name: self.statistic, "pvalue": self.pvalues})
        return table.assign(significant=self.significant).dropna()

    def formats(self) -> Formats:
        return {"pvalue": format_pvalue}


def axis_test(
    fit: CAResult | MCAResult,
    *,
    counts: str | None = None,
    n_resamples: int = 1999,
    alpha: float = 0.05,
    max_axes: int | None = None,
    rng: Seed = None,
) -> AxisTest:
    """Test the axes in turn against noise, and stop at the first that does not stand out.

    For a table of cases, axis k + 1 is tested by a parametric bootstrap: tables of the same total
    are drawn from the table rebuilt from k axes. Abundances are set against clumped noise, and an
    MCA against shuffled variables. Apart from an MCA's first axis, those two tests are our own,
    and rest on simulation. No test here allows for rows that come in clusters.

    Parameters
    ----------
    fit : CAResult or MCAResult
    counts : {"cases", "abundances", "weights"}, optional
        What the numbers count. "cases" are independent of each other, and a CA's default.
        "abundances" (CA) come in clumps, as animals and words do. With
        "weights" (MCA), each row is one case: the default for `count`, unless its numbers are whole
        and either list the cells of a table or are named like Freq or count.
    n_resamples : int
        The smallest possible p-value is 1 / (n_resamples + 1).
    alpha : float
        The level at which an axis counts as significant.
    max_axes : int, optional
        Stop after this many axes, to save time on a large table.
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    AxisTest
    """
    if not isinstance(fit, CAResult | MCAResult):
        raise DataError(f"axis_test needs the result of ca or mca, not a {type(fit).__name__}.")
    inertias = fit.eigenvalues
    require_axes(inertias, None)
    smallest = 1 / (require_count("n_resamples", n_resamples) + 1)
    if not (isinstance(alpha, Real) and smallest <= float(alpha) < 1):
        raise DataError(
            f"alpha must be below 1 and at least 1 / (n_resamples + 1), the smallest possible "
            f"p-value. It is {alpha}, with {n_resamples} resamples."
        )
    last = len(inertias) if max_axes is None else require_count("max_axes", max_axes)
    generator = np.random.default_rng(rng)
    remaining = inertias[::-1].cumsum()[::-1]
    counts, notes = _what_is_counted(fit, counts)
    if isinstance(fit, MCAResult):
        statistic = inertias
        tests = answer_pvalues(fit, counts, n_resamples, generator)
    elif counts == "abundances":
        statistic = (inertias / remaining).rename("share_of_remaining")
        tests = abundance_pvalues(require_counts_fit(fit, "axis_test"), n_resamples, generator)
    else:
        statistic = remaining.rename("remaining_inertia")
        tests = case_pvalues(require_counts_fit(fit, "axis_test"), n_resamples, generator)

    pvalues = pd.Series(np.nan, inertias.index, name="pvalue")
    for axis, pvalue in zip(inertias.index[:last], tests, strict=False):
        pvalues[axis] = pvalue
        if pvalue > alpha:
            break
    found = int((pvalues <= alpha).sum())
    if found == last < len(inertias):
        notes.append(f"Axes after axis {last} were not tested.")
    return AxisTest(pvalues, statistic, found, alpha, n_resamples, counts, notes=tuple(notes))


def _what_is_counted(fit: CAResult | MCAResult, counts: str | None) -> tuple[str, list[str]]:
    """The user's `counts` or its default, if the fit can be tested as that, and any notes."""
    if counts is not None:
        other = "weights" if isinstance(fit, MCAResult) else "abundances"
        require_choice("counts", counts, ("cases", other))
    elif isinstance(fit, MCAResult) and fit.answers.weighted:
        return "weights", ["Each row was taken as one case. For frequencies, pass counts='cases'."]
    elif isinstance(fit, CAResult) and fit.percentages:
        raise DataError(
            f"Every {fit.percentages} adds up to about 100, and percentages cannot be tested. "
            "Fit the counts, or pass counts='cases' if each really had 100 cases."
        )
    if counts != "abundances":
        return counts or "cases", []
    if (axes := len(fit.eigenvalues)) < 3:
        raise DataError(
            "The test of abundances sets each axis against the later ones, and this table has "
            f"only {'one' if axes == 1 else 'two'}. Describe it without a test, or keep its rows "
            "and columns unmerged."
        )
    note = (
        "This test finds only axes that stand above the later ones, and that do not rest on one "
        "row or column."
    )
    return counts, [note]


def require_counts_fit(fit: object, purpose: str) -> CAResult:
    """Refuse a fit whose cases cannot be drawn again."""
    if not isinstance(fit, CAResult):
        raise DataError(f"{purpose} needs the result of ca(table), not a {type(fit).__name__}.")
    if fit.chi2 is None:
        raise DataError(
            f"{purpose} needs counts, which say how large the sample was. This table's values are "
            "not whole numbers: fit the counts that they came from."
        )
    if fit.n >= 2**63:
        raise DataError(f"{purpose} cannot draw {fit.n:.1e} cases. Check that these are counts.")
    return fit
