"""The write-up of two sets: the method, the test and the correlations."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ccalearn.inference.assumptions import ALPHA
from ccalearn.inference.chance import normal_chance
from ccalearn.inference.design import Design
from ccalearn.inference.diagnostics import drifts_in_time
from ccalearn.inference.interval import correlation_interval
from ccalearn.inference.parametric import wilks_test
from ccalearn.inference.validation import cross_validate
from ccalearn.inputs.errors import DataError, counted
from ccalearn.plot import style
from ccalearn.plot.pair_charts import scores
from ccalearn.reporting import apa, interpretation, pair_checks
from ccalearn.reporting.apa import bounded, in_full
from ccalearn.reporting.document import Picture
from ccalearn.reporting.draft import Draft
from ccalearn.reporting.verdict import Study, Verdict, judge
from ccalearn.results.kinds import NAMES, CCAFit, PenalisedFit

MOST_NAMED, MOST_PAIRS = 25, 10  # variables of a set in the paragraph; unsupported pairs in a table
HEADINGS = {
    "in_sample": "r",
    "in_sample_chance": "Chance level of r",
    "held_out": "Held-out r",
    "held_out_chance": "Chance level of held-out r",
}


def write(draft: Draft, study: Study, test: str | None) -> None:
    """Test the fit, and describe only what the test supports."""
    fit, (x, y) = study.base, study.names
    method = "Canonical correlation analysis"
    if isinstance(fit, PenalisedFit) and fit.method != "cca":
        method = "PLS-SVD" if fit.method == "pls" else NAMES[fit.method]
    draft.title = f"{method} of {x} and {y}" + ("" if fit is study.fit else ", rotated")
    draft.n, draft.n_groups = fit.n, _count_groups(study)
    draft.caveats += study.fit.notes
    draft.say(*_method(study, method, draft.n_groups))
    if obstacle := _obstacle(study):
        draft.test = f"{obstacle}, and no test applies."
        draft.say(draft.test, "Nothing is interpreted.")
        return
    verdict = judge(draft, study, test)
    table, penalties = _validate(draft, study)
    _tell(draft, study, verdict, table)
    _interval(draft, study, verdict)
    _tabulate(draft, study, verdict, table)
    resampled = None
    if draft.found and verdict.shuffled and verdict.shuffled.misleading_curves:
        draft.say("The fitted pairs still hold the curve, so their loadings are not interpreted.")
        draft.caveats.append("The curved_terms are in the result of permutation_test(fit).")
    elif draft.found:
        if fit.sets.has_rows:
            picture = Picture(partial(_scores, study, 3 if draft.row_labels else 0), (5.6, 4.2))
            adjusted = ", adjusted for the covariates" if fit.sets.coding else ""
            note = (
                f"Each point is a case{adjusted}. The weights were fitted to these cases, so new "
                "ones would agree less closely."
            )
            draft.figure("Scores on the first pair of variates", picture, note)
        resampled = interpretation.describe(draft, study)
    if resampled:
        _tuning(draft, study, resampled.penalties, "resamples")
    else:
        _tuning(draft, study, penalties, "folds")
    pair_checks.record(draft, study, verdict)
    if draft.found:
        draft.say(apa.NO_CAUSE)


def _count_groups(study: Study) -> int | None:
    if not study.fit.sets.has_rows and study.groups is None and study.within is None:
        return None
    design = Design.of(study.fit, study.groups, study.within)
    if study.tuned and not np.array_equal(design.units, Design.of(study.fit).units):
        raise DataError("Tuning split these groups. Pass the same groups= to the fit too.")
    return None if design.groups is None else design.n_units


def _obstacle(study: Study) -> str:
    """Why no test could judge the fit, or nothing if one can."""
    fit = study.base
    if isinstance(fit, CCAFit) and fit.n_forced:
        return f"The sizes force {counted(fit.n_forced, 'correlation')} to 1, whatever the data"
    if isinstance(fit, CCAFit) and fit.solution.perfect:
        return "A formula ties the two sets, so the first correlation is exactly 1"
    if drifts_in_time(fit, **study.design):
        return "Both sets drift in time, which mimics a link unless you fit their changes (.diff())"
    return ""


def _method(study: Study, method: str, n_groups: int | None) -> Iterator[str]:
    """What was fitted, to which rows and on what scale."""
    fit, sets = study.base, study.base.sets
    x_set, y_set = (
        counted(len(labels), f"{name} variable")
        + (f" ({in_full(labels)})" if len(labels) <= MOST_NAMED else "")
        for name, labels in zip(study.names, (sets.x_names, sets.y_names), strict=True)
    )
    covariates = [
        f"{label} ({'linear' if categories is None else f'{len(categories):,} categories'})"
        for label, categories in sets.coding.items()
    ]
    given = f", after regressing {in_full(covariates)} out of both sets" if covariates else ""
    yield f"{method} related {x_set} to {y_set}{given}."
    total = len(sets.used) if sets.has_rows else fit.n
    rows = f"all {total:,} rows" if sets.has_rows else "a correlation or covariance matrix"
    if total > fit.n:
        rows = f"the {fit.n:,} of {total:,} rows that had no missing value"
    linked = "with cases assumed to be independent"
    if n_groups:
        linked = f"in {n_groups:,} groups that all resampling kept whole"
    elif study.within is not None:
        linked += " within blocks"
    yield f"It used {rows} (N = {fit.n:,}), {linked}."
    if codes := sorted({code for found in sets.codes.values() for _, code in found}):
        values = in_full(f"{code:.10g}".replace("-", "−") for code in codes)
        yield f"Values of {values} were read as missing."
    settings = getattr(fit, "pca", None)
    if settings:
        kept = [f"{name} to {k:,}" for name, k in zip(study.names, settings, strict=True) if k]
        yield f"Principal components reduced {in_full(kept)} dimensions, afresh in every refit."
    if isinstance(fit, PenalisedFit):
        procedure, (a, b), (x, y) = fit.procedure, fit.penalty, study.names
        yield f"Variables {'were standardised' if procedure.standardize else 'kept their units'}."
        if fit.method != "pls" and not settings:
            fixed = "" if study.tuned else ", not tuned"
            yield f"The {fit.penalty_name} was {a:.3g} for {x} and {b:.3g} for {y}{fixed}."
        if study.tuned:
            yield (
                f"That setting was chosen among {len(procedure.grid)} candidates by "
                f"{procedure.folds}-fold cross-validation, which every resample repeated."
            )


def _validate(draft: Draft, study: Study) -> tuple[pd.DataFrame, pd.Series | None]:
    """Each pair's correlations and chance levels, and how often the folds chose each penalty."""
    fit = study.base
    table = fit.correlations.to_frame("in_sample")
    if not fit.sets.has_rows:
        return table.assign(in_sample_chance=normal_chance(fit)), None
    shuffles = None if fit.sets.sample.strata is None else 39  # each then refits every fold
    try:
        checked = cross_validate(fit, n_shuffles=shuffles, rng=draft.seed, **study.design)
        table = pd.DataFrame(checked.summary())
    except DataError as error:
        draft.caveats.append(f"Cross-validation failed. {error}")
        return table, None
    draft.caveats += checked.notes
    draft.say(f"Held-out correlations came from {checked.folds}-fold cross-validation.")
    if not isinstance(fit, CCAFit):  # a penalty sets the in-sample r far more than the data do
        del table["in_sample_chance"]
    return table, checked.penalties


def _tell(draft: Draft, study: Study, verdict: Verdict, table: pd.DataFrame) -> None:
    """The verdict, and the sentences that give each tested pair's correlation and statistics."""
    found, (x, y) = draft.found, study.names

    def size(pair: int) -> str:
        r = {k: apa.equals("r", apa.correlation(value)) for k, value in table.loc[pair].items()}
        return f"{r['in_sample']} in sample" + (
            f" and {r['held_out']} held out" if "held_out" in r else ""
        )

    if found:
        count = f"{counted(found, 'pair')} of {len(table)}"
        if found == len(draft.pvalues) < len(table):
            count = "the first pair, the only one that it tests"
        draft.verdict = f"The test supports {count}."
        draft.say(f"At the 5% level, {verdict.name} supported {count}.")
        for pair in range(1, found + 1):
            draft.say(f"Pair {pair} had {size(pair)}, {verdict.statistics[pair]}.")
        if rest := verdict.statistics.get(found + 1):
            draft.say(f"Pair {found + 1} was not supported, {rest}.")
    else:
        draft.verdict = "Nothing was found: no pair stands out from chance."
        deciding = None if verdict.classical else verdict.shuffled
        if deciding and deciding.changed_by_curves:
            draft.verdict = "Nothing was found once curves in the covariates were allowed for."
        elif deciding and deciding.discounted_extremes:
            draft.verdict = "Nothing was found once extreme rows were discounted."
        draft.say(
            f"At the 5% level, {verdict.name} found no evidence of a link between {x} and {y}, "
            f"{verdict.statistics[1]}, so no pair is interpreted. The first had {size(1)}. The "
            "result does not show that the sets are unrelated."
        )


def _interval(draft: Draft, study: Study, verdict: Verdict) -> None:
    """The first correlation's interval, unless a curve or the blocks' offsets are part of it."""
    fit = study.base
    if study.within is not None and Design.of(fit, **study.design).blocks_remain(fit.sets.sample):
        draft.say("The correlations, unlike the test, include the differences between blocks.")
    elif isinstance(fit, CCAFit) and not (verdict.shuffled and verdict.shuffled.curved):
        limits = correlation_interval(fit, groups=study.groups, rng=draft.seed)
        draft.ours.append("the interval for the correlation")
        high = bounded(limits.high)
        if not draft.found:
            reach = f"could be as high as {high}, the upper end of its 95% CI"
        elif round(limits.low, 2) > 0:
            reach = f"had a 95% CI of {apa.interval(limits.low, limits.high)}"
        else:
            reach = f"was too uncertain to bound from below; its 95% CI reached {high}"
        draft.say(f"The first population correlation {reach}.")


def _tabulate(draft: Draft, study: Study, verdict: Verdict, table: pd.DataFrame) -> None:
    """The table of tests, with Wilks' Λ for a CCA, and the table of validation."""
    fit, tested = study.base, len(draft.pvalues)
    table = table.head(max(MOST_PAIRS, tested) if isinstance(fit, CCAFit) else tested)
    cells = table[["in_sample"]].map(apa.correlation).rename(columns=HEADINGS)
    note = f"The p-values are from {verdict.name}. Testing stops at the first pair that fails."
    if isinstance(fit, CCAFit):
        wilks = wilks_test(fit)
        cells["r²"] = (table["in_sample"] ** 2).map(bounded)
        cells["Wilks' Λ"] = wilks["wilks"].map(apa.small)
        cells["F"] = wilks["statistic"].map(apa.number)
        cells["df₁"], cells["df₂"] = (wilks[df].map(apa.degrees) for df in ("df1", "df2"))
        note += " Λ and Rao's F concern each pair together with all later ones."
        if verdict.shuffled and not verdict.classical and not verdict.shuffled.f_holds:
            note += " These data do not meet the assumptions of F, so take no p-value from it."
    if verdict.shuffled and not verdict.classical and verdict.shuffled.statistic != "wilks":
        cells["Test statistic"] = verdict.shuffled.observed.map("{:.3g}".format)
    cells["p"] = draft.pvalues.map(apa.p_cell)
    cells["Supported"] = apa.yes_no(draft.pvalues <= ALPHA)
    draft.table("Correlations and their tests", cells.fillna("–").reset_index(names="Pair"), note)

    if verdict.shuffled and not verdict.shuffled.chance_levels_hold:
        table = table.filter(["in_sample", "held_out"])
    table = table.dropna(axis="columns", how="all").head(tested)
    if "held_out_chance" in table:
        weak = table.head(draft.found).query("not held_out > held_out_chance").index
        if weak.size:
            draft.caveats.append(
                f"The held-out correlation of pair {in_full(weak)} does not beat its chance level. "
                "Despite the test, its weights may not work on new rows."
            )
    if table.shape[1] > 1:
        note = "In-sample correlations are biased upwards."
        if "in_sample_chance" in table or "held_out_chance" in table:
            note += " A chance level is the 95th percentile with no link. It is no further test."
            if tested > 1:
                note += " Those of later pairs follow a method of ccalearn's own."
        cells = table.map(apa.correlation).rename(columns=HEADINGS).reset_index(names="Pair")
        draft.table("Validation", cells, note)


def _tuning(draft: Draft, study: Study, shares: pd.Series | None, refits: str) -> None:
    """How often tuning, if there was any, chose each candidate."""
    fit, names = study.base, study.names
    if shares is None or not isinstance(fit, PenalisedFit):
        return
    grid = fit.tuning[["x_penalty", "y_penalty"]]
    chosen = (grid == list(fit.penalty)).all(axis=1)
    cells = grid.map("{:.4g}".format).set_axis(names, axis=1).add_suffix(f" {fit.penalty_name}")
    cells["r in tuning"] = fit.tuning["held_out"].map(bounded)
    cells["Chosen for all rows"] = apa.yes_no(chosen)
    cells[f"Chosen in {refits}"] = [f"{share:.0%}" for share in shares]
    note = "The best r in tuning was picked for being high. The held-out r allows for that."
    name, share = draft.table("Tuning", cells, note), shares.to_numpy()[chosen].sum()
    draft.say(f"Tuning chose the same setting in {share:.0%} of the {refits} ({name}).")


def _scores(study: Study, n_labels: int, *, ax: Axes) -> None:
    scores(study.fit, n_labels=n_labels, ax=ax)
    x, y = (f"{name}, variate 1" for name in style.names(study.names))
    ax.set(xlabel=x, ylabel=y)
