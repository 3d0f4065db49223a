"""The one test behind a report on two sets: running it, and putting it into words."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ccalearn.inference.parametric import multivariate_tests, wilks_test
from ccalearn.inference.permutation import PermutationResult, permutation_test
from ccalearn.inputs.errors import DataError, counted, require_choice
from ccalearn.reporting.apa import bounded, degrees, equals, in_full, number, p_phrase, small
from ccalearn.reporting.draft import Draft
from ccalearn.results.display import by_pair
from ccalearn.results.fit import Fit
from ccalearn.results.kinds import CCAFit, RotatedFit

CLASSICAL = {
    "wilks": "Wilks' Λ",
    "pillai": "Pillai's trace",
    "hotelling_lawley": "the Hotelling–Lawley trace",
    "roy": "Roy's largest root",
}
# For each statistic of a permutation test: its name, and its symbol beside a value.
SHUFFLED = {
    "wilks": ("Wilks' Λ", "Λ"),
    "robust": ("a robust sum of squared correlations", "T"),
    "largest": ("the first correlation", "statistic"),
    "objective": ("the penalised covariance", "objective"),
    "tuning": ("the best cross-validated correlation in tuning", "statistic"),
}
STEPWISE = ("wilks", "robust")


@dataclass(frozen=True, eq=False)
class Study:
    """A fit, the names of its sets, and which of its rows belong together."""

    fit: Fit
    names: tuple[str, str]
    groups: Any
    within: Any

    @property
    def base(self) -> Fit:
        """The fit before any rotation, as rotated pairs have no test."""
        return self.fit.original if isinstance(self.fit, RotatedFit) else self.fit

    @property
    def design(self) -> dict[str, Any]:
        """The arguments that tell a test which rows belong together."""
        return {"groups": self.groups, "within": self.within}

    @property
    def tuned(self) -> bool:
        return self.fit.solution.curve is not None


@dataclass(frozen=True, eq=False)
class Verdict:
    """A test's name, and each tested pair's statistics as they are printed.

    `shuffled` is the permutation test, which is run for its checks even if another test decides.
    """

    name: str
    statistics: dict[Any, str]
    shuffled: PermutationResult | None
    classical: bool


def judge(draft: Draft, study: Study, test: str | None) -> Verdict:
    """Run the test that was chosen beforehand, or else the default, and record its p-values."""
    fit = study.base
    if test is not None:
        require_choice("test", test, CLASSICAL | {"robust": "", "largest": ""})
        if not isinstance(fit, CCAFit):
            raise DataError("A penalised or tuned fit has only one valid test. Leave out test=.")
    if test in CLASSICAL and not (study.groups is None and study.within is None):
        raise DataError(
            f"test={test!r} assumes independent rows, so it cannot allow for groups or within. "
            "Leave out test=, and a permutation test will."
        )
    if test in (None, *CLASSICAL) and not fit.sets.has_rows:
        why = "A matrix has no rows to shuffle, so the test has to assume normal data."
        verdict = _classical(draft, fit, test or "wilks", None)
    else:
        statistic = None if test in CLASSICAL else test
        shuffled = permutation_test(fit, statistic=statistic, rng=draft.seed, **study.design)
        draft.caveats += shuffled.notes
        if test in CLASSICAL:
            why, verdict = "It assumes normal data.", _classical(draft, fit, str(test), shuffled)
        else:
            verdict = _permutation(draft, fit, shuffled)
            why = _reasons(shuffled)
    chosen = " It was chosen beforehand." if test else ""
    draft.test = f"The verdict rests on {verdict.name} alone, at the 5% level.{chosen} {why}"
    return verdict


def _classical(draft: Draft, fit: Fit, test: str, shuffled: PermutationResult | None) -> Verdict:
    if test == "wilks":
        table, name = wilks_test(fit), "a sequential test of Wilks' Λ (Rao's F)"
        draft.decide(table["pvalue"])
        statistics = _wilks_statistics(fit)
    else:
        row, name = multivariate_tests(fit).loc[test], f"a test of {CLASSICAL[test]}"
        if pd.isna(row["pvalue"]):
            raise DataError(f"These sizes leave no p-value for test={test!r}. Leave out test=.")
        draft.decide(by_pair(row[["pvalue"]].to_numpy(), "pvalue"))
        # Roy's p-value is exact, and does not come from its F.
        f_form = "" if test == "roy" else f", {_f(row)}"
        statistics = {1: f"statistic = {number(row['value'])}{f_form}"}
    if shuffled and shuffled.n_supported < draft.found:
        draft.caveats.append(
            "The default permutation test, which needs no normality and allows for extreme rows "
            f"and curved covariates, supports only {counted(shuffled.n_supported, 'pair')}. Report "
            "that beside the test that you chose."
        )
    printed = {k: f"{statistics[k]}, {p_phrase(draft.pvalues[k])}" for k in draft.pvalues.index}
    return Verdict(name, printed, shuffled, classical=True)


def _permutation(draft: Draft, fit: Fit, result: PermutationResult) -> Verdict:
    (name, symbol), count = SHUFFLED[result.statistic], len(result.null_distribution)
    draft.decide(result.pvalues, count)
    how = f"{count:,} shuffles"
    how += " of whole groups" if result.n_groups else ""
    how += f" within {result.n_blocks:,} blocks" if result.n_blocks else ""
    how += " of rows scaled to equal length" if result.levelled else ""
    stepwise = result.statistic in STEPWISE
    if stepwise:
        how += "; after Winkler et al., 2020"
    if fit.sets.coding or (stepwise and len(draft.pvalues) > 1):
        draft.ours.append("the removal of covariates and earlier pairs after every shuffle")
    if result.statistic == "robust" or result.levelled:
        draft.ours.append("the test's allowance for extreme or grouped rows")
    if result.discounted_extremes:
        draft.say(
            "The same rows tended to be far from average in both sets, so the test "
            "discounted such rows."
        )
    if result.curved:
        draft.ours.append("the check for curved covariates")
        draft.say(
            f"The sets followed {in_full(result.curved)} along a curve, so each test was repeated "
            "with a spline and the larger p-value kept. With the spline, the first correlation "
            f"was {bounded(result.flexible_correlations[1])}."
        )
    printed = small if result.statistic == "wilks" else "{:.3g}".format
    statistics = {k: equals(symbol, printed(value)) for k, value in result.observed.items()}
    if result.statistic == "wilks" and result.f_holds:
        statistics |= _wilks_statistics(fit)
    told = {k: f"{statistics[k]}, permutation {p_phrase(p)}" for k, p in draft.pvalues.items()}
    name = f"a {'stepwise ' if stepwise else ''}permutation test of {name} ({how})"
    return Verdict(name, told, result, classical=False)


def _reasons(result: PermutationResult) -> str:
    """Why this form of the permutation test suits the data."""
    why = ["Shuffling needs no normality."]
    if result.discounted_extremes:
        why.append(
            f"The same rows tend to be extreme in both sets (κ = {result.tails.kappa:.2f}), which "
            "an ordinary test could mistake for a link. This one discounts them."
        )
    if result.n_groups:
        why.append("Rows of one group are not independent, so they move together.")
    if result.n_blocks:
        why.append("Rows stay in their block, so differences between blocks are no evidence.")
    if result.statistic in ("objective", "tuning"):
        why.append("Every shuffle repeats the whole fit.")
    if result.statistic == "robust":
        why.append("T is the sum of squared correlations, over a measure of shared extremes.")
    if result.statistic in STEPWISE:
        why.append("See Winkler, Renaud, Smith and Nichols (2020), NeuroImage, 220, 117065.")
    return " ".join(why)


def _wilks_statistics(fit: Fit) -> dict[Any, str]:
    rows = wilks_test(fit).iterrows()
    return {k: f"{equals('Λ', small(row['wilks']))}, {_f(row)}" for k, row in rows}


def _f(row: Any) -> str:
    return f"F({degrees(row['df1'])}, {degrees(row['df2'])}) = {number(row['statistic'])}"
