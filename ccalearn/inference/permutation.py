"""Tests that shuffle the rows of one set, and so need no normality."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ccalearn.aliases import Array, Seed
from ccalearn.inference.assumptions import (
    ALPHA,
    Tails,
    complete_variates,
    resampled_pvalue,
    shared_tails,
    standardised,
    testable,
)
from ccalearn.inference.curvature import flexible_terms, with_terms
from ccalearn.inference.diagnostics import drifts_in_time
from ccalearn.inference.penalised_shuffles import equal_lengths, penalised_evidence
from ccalearn.inference.resampling import Resampler
from ccalearn.inference.stepwise import Shuffler
from ccalearn.inputs.errors import DataError, announce, listing, require_choice
from ccalearn.inputs.limits import require_draws
from ccalearn.inputs.sample import Sample
from ccalearn.results.display import Formats, Result, by_pair, format_pvalue, numbered
from ccalearn.results.fit import Fit
from ccalearn.results.kinds import PenalisedFit
from ccalearn.results.solution import Solution

STATISTICS = {
    "wilks": "Wilks' Λ",
    "largest": "the first correlation",
    "robust": "Σr², scaled for shared extremes",
    "objective": "the penalised objective",
    "tuning": "the best held-out r in tuning",
}
NOTABLE_FALL = 0.05  # of the first correlation, once a curve is removed


@dataclass(frozen=True, repr=False, eq=False)
class PermutationResult(Result):
    """`observed` and `pvalues` by pair, and the `null_distribution`, with a row per shuffle.

    `statistic` names the test, and `tails` holds the κ that helped to choose it. `levelled` says
    that a penalised fit was tested on rows of equal length. `n_groups` and `n_blocks` count what
    moved together and what held the shuffles in, and are None if nothing did.

    `curved_terms` holds the further covariate columns, if any, that the test had to survive, and
    `linear_pvalues` are what it gave without them. `flexible_correlations` are the fit's with them.
    """

    statistic: str
    observed: pd.Series
    pvalues: pd.Series
    null_distribution: pd.DataFrame
    tails: Tails
    levelled: bool
    n_groups: int | None
    n_blocks: int | None
    curved_terms: pd.DataFrame
    curved: tuple[Any, ...]  # the names of the covariates behind those terms
    linear_pvalues: pd.Series
    flexible_correlations: pd.Series
    misleading_curves: bool = False  # whether they changed the verdict, or inflate a supported pair

    @property
    def n_supported(self) -> int:
        """How many pairs are significant at the 5% level."""
        return int((self.pvalues <= ALPHA).sum())

    @property
    def discounted_extremes(self) -> bool:
        """Whether some rows were extreme in both sets, and the test discounted them."""
        return self.tails.heavy and (self.levelled or self.statistic == "robust")

    @property
    def changed_by_curves(self) -> bool:
        """Whether straight lines in the covariates would have supported more pairs."""
        return bool((self.linear_pvalues <= ALPHA).sum() > self.n_supported)

    @property
    def chance_levels_hold(self) -> bool:
        """False if shared extremes or a curve could beat a chance level with no link at all."""
        return not (self.tails.heavy or self.curved)

    @property
    def f_holds(self) -> bool:
        """Whether Rao's F, which allows for no groups, blocks, extremes or curves, is valid too."""
        return self.chance_levels_hold and not (self.n_groups or self.n_blocks)

    def title(self) -> str:
        return (
            f"Permutation test of {STATISTICS[self.statistic]}"
            + (" on rows scaled to equal length" if self.levelled else "")
            + f", with {len(self.null_distribution):,} shuffles"
            + (f" of {self.n_groups:,} whole groups" if self.n_groups else "")
            + (f" within {self.n_blocks:,} blocks" if self.n_blocks else "")
        )

    def summary(self) -> pd.DataFrame:
        linear = [self.linear_pvalues] if self.curved else []
        return pd.concat([self.observed, self.pvalues, *linear], axis=1)

    def formats(self) -> Formats:
        return {"pvalue": format_pvalue, "linear_pvalue": format_pvalue}


def permutation_test(
    fit: Fit,
    *,
    n_resamples: int | None = None,
    statistic: str | None = None,
    groups: Any = None,
    within: Any = None,
    rng: Seed = None,
) -> PermutationResult:
    """Test each pair against shuffles that break the link between the sets.

    The test is stepwise, after Winkler and others (2020): to test a pair it first removes the
    earlier ones. Four things are our own, and rest on simulation. In place of their treatment of
    covariates, those and the earlier pairs are regressed out again after every shuffle. Shared
    heavy tails choose the statistic. Groups of unequal size are cut or repeated to fit. And where
    the sets follow a numeric covariate along a curve, a pair must also survive a spline of it.
    No shuffle suits a time series, so dated rows that drift are refused.

    A penalised fit is repeated in full for every shuffle. Each pair's objective is compared with
    the shuffles' first, which is cautious for later pairs. Objectives under different penalties
    are not comparable, so a tuned fit gets one p-value, from the best held-out r of its tuning.

    Parameters
    ----------
    fit : CCAFit or PenalisedFit
    n_resamples : int, optional
        The number of shuffles: by default 9,999 for a CCA, 999 for a penalised fit and 199 for a
        tuned one. No p-value can be below 1 / (1 + n_resamples).
    statistic : {"wilks", "robust", "largest"}, optional
        For a CCA. The default is Wilks' Λ, unless there are groups or the same rows are extreme
        in both sets: then it is "robust", which discounts such rows. No p-value has a say in that
        choice. "largest" uses the first correlation, and gives one p-value. A penalised fit
        discounts extreme rows by scaling all rows to one length, unless you name its statistic,
        "objective" or "tuning".
    groups : Series or array, optional
        A label for each row, such as the person or family. Rows that share one move together.
    within : Series or array, optional
        A label for each row, such as the site. Rows, or groups, move only inside their block.
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    PermutationResult
        Its `pvalues` never fall from one pair to the next, so read down until one is too large.
    """
    rng, work = np.random.default_rng(rng), Resampler.of(fit, groups, within)
    design, full, penalised = work.design, fit.solution, isinstance(fit, PenalisedFit)
    usual, count = _check_options(fit, statistic, n_resamples)
    if design.obstacle:
        raise DataError(design.obstacle)
    if drifts_in_time(fit, groups, within):
        raise DataError(
            "The rows are dated and both sets drift along them, which a shuffle would take for a "
            "link. Fit the changes, as in X.diff(). If the labels are not times, drop them with "
            "reset_index(drop=True)."
        )

    # 1. If the sets follow a covariate along a curve, a second version of the fit removes that.
    spare = full.dimensions - full.x.rank - full.y.rank - 2
    terms, notes = flexible_terms(fit, spare, design.groups)
    versions = [(work.sample, full)]
    if terms:
        flexible = with_terms(work.sample, *terms.values())
        versions.append((flexible, fit.procedure(flexible)))

    # 2. Let the shape of the data, and never a p-value, choose the statistic.
    tails = _heaviest_tails(versions, penalised)
    levelled = penalised and statistic is None and tails.heavy
    if statistic is None:
        robust = not penalised and (tails.heavy or design.groups is not None)
        statistic = "robust" if robust else usual
    elif statistic != "robust" and not penalised:
        notes += tails.notes

    # 3. Shuffle. A pair must survive both versions, so show whichever is less in its favour.
    runs = []
    for sample, solution in versions:
        if penalised:
            sample = equal_lengths(sample, solution) if levelled else sample
            runs.append(penalised_evidence(replace(work, sample=sample), count, rng))
        else:
            runs.append(Shuffler(sample, solution, design).evidence(statistic, count, rng))
    k = min(run.shape[1] for run in runs)
    linear, last = runs[0][:, :k], runs[-1][:, :k]
    values = np.where(_pvalues(last) > _pvalues(linear), last, linear)
    shown = np.exp(-values) if statistic == "wilks" else values
    named = {
        f"{label} curve {j + 1}": column
        for label, block in terms.items()
        for j, column in enumerate(block.T)
    }
    result = PermutationResult(
        statistic=statistic,
        observed=by_pair(shown[0], "observed"),
        pvalues=by_pair(np.maximum.accumulate(_pvalues(values)), "pvalue"),
        null_distribution=pd.DataFrame(shown[1:], columns=numbered(k)),
        tails=tails,
        levelled=levelled,
        n_groups=None if design.groups is None else design.n_units,
        n_blocks=None if within is None else design.n_blocks,
        curved_terms=pd.DataFrame(named, fit.sets.rows),
        curved=tuple(terms),
        linear_pvalues=by_pair(np.maximum.accumulate(_pvalues(linear)), "linear_pvalue"),
        flexible_correlations=by_pair(versions[-1][1].correlations, "flexible_correlation"),
    )
    before, after = full.correlations[0], result.flexible_correlations[1]
    if result.changed_by_curves or (result.n_supported and before - after > NOTABLE_FALL):
        result = replace(result, misleading_curves=True)
        notes.append(_curve_note(result))
    return replace(result, notes=announce(notes + design.notes(work.sample)))


def _check_options(fit: Fit, statistic: str | None, n_resamples: int | None) -> tuple[str, int]:
    """The usual statistic for this kind of fit, and the number of shuffles."""
    if not isinstance(fit, PenalisedFit):
        testable(fit, "The permutation test")
        allowed, usual = ["wilks", "robust", "largest"], 9999
    elif fit.procedure.folds:
        allowed, usual = ["tuning"], 199
    else:
        allowed, usual = ["objective"], 999
    if statistic is not None:
        require_choice("For this fit, statistic", statistic, allowed)
    count = usual if n_resamples is None else n_resamples
    return allowed[0], require_draws("n_resamples", count, len(fit.correlations))


def _curve_note(result: PermutationResult) -> str:
    fewer = ", and fewer pairs are supported" if result.changed_by_curves else ""
    return (
        f"The sets follow {listing(result.curved)} along a curve. Without it the first correlation "
        f"is {result.flexible_correlations[1]:.2f}{fewer}. The fit removes only a line, so its "
        "pairs still hold the curve: refit with the test's curved_terms joined to the covariates."
    )


def _heaviest_tails(versions: list[tuple[Sample, Solution]], penalised: bool) -> Tails:
    """The shared tails of the columns as the method sees them, in the version that has most."""
    columns = standardised if penalised else complete_variates
    tails = max((shared_tails(*columns(*each)) for each in versions), key=lambda t: t.kappa)
    if not penalised:
        return tails
    # Normal rows give a κ near 1 − 4/n, and among many columns that shortfall hides real tails.
    return replace(tails, kappa=tails.kappa / (1 - 1 / len(versions[0][0].X)) ** 4)


def _pvalues(values: Array) -> Array:
    """Each pair's p-value, from a row for the data above one for each shuffle."""
    return resampled_pvalue(values[0], values[1:])
