"""What the supported pairs are made of, said only as far as the bootstrap bears it out."""

from contextlib import suppress
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ccalearn.inference.bootstrap import (
    CLOSE_SWAPS,
    SALIENT,
    SWAP_LIMIT,
    BootstrapResult,
    bootstrap,
)
from ccalearn.inference.resampling import Resampler
from ccalearn.inference.validation import cross_validate
from ccalearn.inputs.errors import DataError, counted, plural
from ccalearn.plot import style
from ccalearn.plot.pair_charts import MOST_VARIABLES, grey_band
from ccalearn.plot.stability_charts import draw_intervals
from ccalearn.reporting import apa
from ccalearn.reporting.apa import bounded, in_full
from ccalearn.reporting.document import Picture
from ccalearn.reporting.draft import Draft
from ccalearn.reporting.verdict import Study
from ccalearn.results.fit import OrthogonalFit
from ccalearn.results.kinds import RotatedFit

MOST_LISTED = 25  # variables of one set in a sentence, or in a table besides the stable ones
MOST_DRAWN, PAIRS_ACROSS = 2, 2  # pairs with a figure; pairs that fit side by side on a page


def describe(draft: Draft, study: Study) -> BootstrapResult | None:
    """Add the supported pairs' loadings, weights and redundancy, and return any bootstrap."""
    fit, noun, count = study.fit, "pair", draft.found
    if isinstance(fit, RotatedFit):
        noun, count = "rotated pair", len(fit.correlations)
        if not _tell_rotation(draft, study, fit):
            return None
    pairs, resampled = list(range(1, count + 1)), _resample(draft, study)
    if resampled:
        _read(draft, study, resampled, pairs, noun)
    else:
        draft.say("The loadings' stability is unknown, so they are listed but not interpreted.")
        _results_tables(draft, study, pairs, None)
        _figures(draft, study, None, pairs, noun)
    if isinstance(fit, OrthogonalFit):
        _redundancy(draft, study, fit, count, noun)
    return resampled


def _tell_rotation(draft: Draft, study: Study, fit: RotatedFit) -> bool:
    """Describe the rotation, and return whether its pairs can be read."""
    k, found, held_out = len(fit.correlations), draft.found, ""
    if k > found:
        draft.say(
            f"Varimax was applied to {k} pairs, more than the test supports, so the rotated pairs "
            "may hold noise and are not interpreted."
        )
        remedy = f"rotate(fit, {found})" if found > 1 else "the fit without rotation"
        draft.caveats.append(f"For loadings that can be read, report {remedy}.")
        return False
    with suppress(DataError):  # the unrotated fit has already said why
        checked = cross_validate(fit, groups=study.groups, rng=draft.seed)
        held_out = f" and {in_full(map(bounded, checked.held_out))} held out"
    draft.say(
        f"Varimax of the {fit.target.replace('_', ' ')} of {counted(k, 'pair')}, "
        f"with{'' if fit.normalize else 'out'} Kaiser normalisation, gave rotated pairs that "
        f"correlated {in_full(map(bounded, fit.correlations))} in sample{held_out}."
    )
    return True


def _resample(draft: Draft, study: Study) -> BootstrapResult | None:
    """The bootstrap, or None and a caveat where it is impossible or would mislead."""
    fit = study.fit
    if not fit.sets.has_rows:
        draft.caveats.append("A matrix cannot be resampled. To read the loadings, fit the rows.")
        return None
    quick = Resampler.of(fit).products is not None  # any other fit is repeated in full
    count = 1999 if quick else 199 if study.tuned else 399
    with suppress(DataError):
        resampled = bootstrap(fit, n_resamples=count, groups=study.groups, rng=draft.seed)
        if resampled.reliable:
            return resampled
    draft.caveats.append("There are too few rows or groups for a bootstrap of the loadings.")
    return None


def _read(
    draft: Draft, study: Study, resampled: BootstrapResult, pairs: list[int], noun: str
) -> None:
    """Interpret each pair that keeps its place by its stable loadings, and set aside the rest."""
    draft.ours.append("the rule for stable loadings (with widened percentile intervals)")
    draft.say(
        f"A loading was interpreted if it reached {bounded(SALIENT)} in size, its 95% bootstrap "
        f"interval ({len(resampled.correlations):,} resamples) excluded zero, and its pair swapped "
        f"places with another in at most {SWAP_LIMIT:.0%} of resamples."
    )
    steady = [pair for pair in pairs if resampled.swap_rate[pair] <= SWAP_LIMIT]
    draft.interpreted = bool(steady)
    where = _results_tables(draft, study, steady, resampled)
    for pair in pairs:
        name, rate = f"{noun} {pair}", resampled.swap_rate[pair]
        if pair not in steady:
            draft.say(
                f"{name.capitalize()} swapped places in {rate:.1%} of resamples, so its loadings "
                "are not interpreted."
            )
            continue
        table, clauses = _loadings(study, resampled, pair), []
        for side, label in zip("XY", study.names, strict=True):
            own = table.loc[side].query("stable").sort_values("loading", key=abs, ascending=False)
            listed = in_full(f"{key} ({bounded(value)})" for key, value in own["loading"].items())
            if len(own) > MOST_LISTED:
                listed = f"{len(own):,} variables, all marked in {where[pair]}"
            some = "a stable loading" if len(own) == 1 else "stable loadings"
            found = f"{some} for {listed}" if listed else "no stable loading"
            clauses.append(f"the {label} variate had {found}")
        draft.say(f"In {name}, {'; '.join(clauses)}.")
        if rate > CLOSE_SWAPS:
            draft.caveats.append(
                f"{name.capitalize()} is close to another, and a new sample could mix them."
            )
    _figures(draft, study, resampled, steady, noun)


def _loadings(study: Study, resampled: BootstrapResult | None, pair: int) -> pd.DataFrame:
    """One pair's loadings by set and variable, with their limits and stability if known."""
    table = study.fit.table([pair])[[f"loading {pair}"]].set_axis(["loading"], axis=1)
    if not resampled:
        return table.assign(stable=False)
    low, high = (limits.summary()[pair].to_numpy() for limits in (resampled.low, resampled.high))
    return table.assign(low=low, high=high, stable=resampled.stable[pair].to_numpy())


def _results_tables(
    draft: Draft, study: Study, pairs: list[int], resampled: BootstrapResult | None
) -> dict[int, str]:
    """Add `fit.table()`, a few pairs at a time, and return the name of each pair's table."""
    if not pairs:
        return {}
    whole, where = study.fit.table(pairs), dict[int, str]()
    sides = whole.index.get_level_values("set").map(dict(zip("XY", study.names, strict=True)))
    labels = pd.DataFrame({"Set": sides, "Variable": whole.index.get_level_values("variable")})
    largest = whole["communality"].groupby("set").rank(ascending=False, method="first")
    for start in range(0, len(pairs), PAIRS_ACROSS):
        across, cells = pairs[start : start + PAIRS_ACROSS], labels.set_index(whole.index)
        shown = largest <= MOST_LISTED
        for pair in across:
            own = _loadings(study, resampled, pair)
            shown |= own["stable"]
            cells[f"Weight {pair}"] = whole[f"weight {pair}"].map(apa.number)
            marks = own["stable"].map({True: "*", False: ""})
            cells[f"Loading {pair}"] = own["loading"].map(bounded) + marks
            if resampled:
                cells[f"95% CI {pair}"] = list(map(apa.interval, own["low"], own["high"]))
            cells[f"Squared {pair}"] = whole[f"squared {pair}"].map(bounded)
            if resampled and getattr(study.fit, "method", "") == "sparse_cca":
                selected = [*resampled.x_selected[pair], *resampled.y_selected[pair]]
                cells[f"Selected {pair}"] = [f"{share:.0%}" for share in selected]
        cells["h²"] = whole["communality"].map(bounded)
        note = (
            "Weights are standardised. Loadings (structure coefficients) are correlations with the "
            f"set's own variate. h² is the communality over {plural('pair', len(pairs))} "
            f"{in_full(pairs)}. Each pair's overall sign is arbitrary."
        )
        if resampled:
            note += " An asterisk marks a stable loading."
        if not shown.all():
            note += (
                f" Shown are {shown.sum():,} of {len(shown):,} variables: those with the largest "
                "h² and all that are stable."
            )
        where |= dict.fromkeys(across, draft.table("Weights and loadings", cells[shown], note))
    return where


def _figures(
    draft: Draft, study: Study, resampled: BootstrapResult | None, pairs: list[int], noun: str
) -> None:
    for pair in pairs[:MOST_DRAWN]:
        table = _loadings(study, resampled, pair).dropna()
        sets = [table.loc[side].rename(columns={"loading": "value"}) for side in "XY"]
        note = "Lines are 95% bootstrap intervals. Filled marks are the stable loadings."
        note = note if resampled else "These values describe this sample only."
        if (lines := sum(min(len(own), MOST_VARIABLES) for own in sets)) < len(table):
            note += f" Each set shows at most its {MOST_VARIABLES} largest loadings."
        picture = Picture(partial(_draw, sets, study.names), (6.4, 1.2 + 0.22 * lines))
        draft.figure(f"Loadings of {noun} {pair}", picture, note)


def _draw(sets: list[pd.DataFrame], names: tuple[str, str], *, ax: Axes) -> None:
    """Loadings under the sets' own names, filled by the rule that the text and tables follow."""
    grey_band(ax)
    draw_intervals(ax, sets, filled="stable")
    keys = [Line2D([], [], color=ink, marker=mark, ls="") for ink, mark in style.SETS.values()]
    style.legend_beside(ax, keys, style.names(names))
    ax.set(xlim=(-1.05, 1.05), xlabel=f"Loading (grey: below {bounded(SALIENT)} in size)")


def _redundancy(draft: Draft, study: Study, fit: OrthogonalFit, count: int, noun: str) -> None:
    x, y = study.names
    shares = pd.DataFrame(
        {
            f"{x}: extracted": fit.x_variance_extracted,
            f"{x}: redundancy": fit.x_redundancy,
            f"{y}: extracted": fit.y_variance_extracted,
            f"{y}: redundancy": fit.y_redundancy,
        }
    ).head(count)
    _, of_x, _, of_y = shares.sum()
    left = " left by the covariates" if fit.sets.coding else ""
    which = f"{noun} 1" if count == 1 else f"the {count} {noun}s together"
    draft.say(
        f"The in-sample redundancy of {which} was {of_y:.1%} of the standardised "
        f"variance{left} in {y}, and {of_x:.1%} in {x}."
    )
    note = (
        "Extracted is the share of a set's standardised variance that its own variate carries. "
        "Redundancy is the share that the other set's variate predicts, in sample."
    )
    draft.table("Redundancy", shares.map(apa.percent).reset_index(names=noun.capitalize()), note)
