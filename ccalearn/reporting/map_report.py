"""The write-up of a correspondence analysis, simple or multiple."""

from functools import partial

import pandas as pd

from ccalearn.inference import map_checks
from ccalearn.inference.axes import axis_test
from ccalearn.inputs.errors import counted, require_choice
from ccalearn.plot.map_content import inertia_shown, map_points, reading
from ccalearn.plot.maps import ca_map
from ccalearn.reporting import apa
from ccalearn.reporting.apa import in_full, number
from ccalearn.reporting.axis_reading import MOST_LISTED, Subject, checks, describe_axes
from ccalearn.reporting.document import Picture
from ccalearn.reporting.draft import Draft
from ccalearn.results.ca_result import CAResult
from ccalearn.results.diagnosis import falls_into_blocks
from ccalearn.results.mca_result import MCAResult

MOST_TESTED = 10  # axes
LARGE_SURVEY = 2000
# By what the numbers are: why they get no test, or else the test and the reason for it.
UNTESTED = {
    "percentages": "The values are percentages, which do not say how large the sample was, so no "
    "test applies.",
    "amounts": "The values are not counts, so the sample's size is unknown and no test applies.",
    "clumped": "The counts vary more than independent cases usually do, and a test of cases would "
    "take clumping for structure. Does the table count separate cases, or things that come in "
    "clumps, such as animals or words? Pass counts='cases' or counts='abundances'.",
}
TESTS = {
    "cases": ("a sequential parametric bootstrap of the inertia", "It allows for small counts."),
    "abundances": ("a sequential test against clumped noise", "It allows for clumped counts."),
    "answers": ("a sequential permutation test of the inertias", "It shuffles each variable."),
}


def write(
    draft: Draft, fit: CAResult | MCAResult, names: tuple[str, str] | None, counts: str | None
) -> None:
    """Test the axes if the numbers allow it, and describe only those that the test supports."""
    kind = map_checks.count_kind(fit)
    if counts is not None:
        other = "abundances" if isinstance(fit, CAResult) else "weights"
        require_choice("counts", counts, ("cases", other))
        usable = isinstance(fit, MCAResult) or fit.chi2 is not None  # no word makes 0.3 a count
        if usable and kind == "percentages":
            draft.caveats.append(
                "The lines add up to 100. If these are percentages, the test is void."
            )
        kind = counts if usable else kind
    if isinstance(fit, CAResult):
        subject = _introduce_table(draft, fit, kind, names)
    else:
        subject = _introduce_survey(draft, fit, kind)
    if fit.eigenvalues.empty:
        draft.test = "All rows have the same profile, so there is no axis to test."
        draft.say(draft.test)
        return
    if kind in UNTESTED:
        draft.test = UNTESTED[kind]
        if kind == "clumped":
            draft.verdict = "No verdict yet: does the table count cases or abundances?"
        share = fit.percent.head(2).sum()
        why = "" if kind == "clumped" else draft.test  # a question has no place in a paper
        draft.say(f"The map shows {share:.1f}% of the inertia.", why)
        draft.say("No axis was tested or interpreted.")
    else:
        _test(draft, subject)
    _inertias(draft, fit)
    if draft.found or kind in UNTESTED:
        _map(draft, subject)
    if draft.found:
        describe_axes(draft, subject)
    if isinstance(fit, CAResult) and "row" in subject.sides and max(fit.table.shape) <= MOST_LISTED:
        cells = fit.table.map(number, places=2 if fit.chi2 is None else 0)
        cells = cells.reset_index(names=subject.sides["row"], allow_duplicates=True)
        draft.table("The table analysed", cells)
    if kind not in UNTESTED:
        draft.check(checks(subject, draft.found))


def _introduce_table(
    draft: Draft, fit: CAResult, kind: str, names: tuple[str, str] | None
) -> Subject:
    table = fit.table
    given = names or [str(labels.name or "") for labels in table.axes]
    sides = dict(zip(("row", "column"), given, strict=True))
    size = " and ".join(
        counted(count, side) + (f" ({name})" if name else "")
        for (side, name), count in zip(sides.items(), table.shape, strict=True)
    )
    draft.title = f"Correspondence analysis of {size}"
    total = chi2 = ""
    if kind == "cases":
        draft.n, total = round(fit.n), f", counting {fit.n:,.0f} cases assumed to be independent"
        chi2 = f", χ²({fit.df}, N = {fit.n:,.0f}) = {fit.chi2:,.2f}"
    elif kind == "abundances":
        total = f", holding abundances that totalled {fit.n:,.0f}"
    draft.say(f"Correspondence analysis was applied to a table of {size}{total}.")
    draft.say(*(note.replace("Left out", "It left out") for note in fit.counts.left_out))
    # Nothing in a table shows whether its rows are categories or people, so only the user can say.
    if draft.row_labels:
        draft.caveats += fit.counts.notes
        if extra := [*fit.counts.sup_rows.index, *fit.counts.sup_columns.index]:
            draft.say(f"Supplementary points ({in_full(extra)}) took no part in the fit.")
    else:
        del sides["row"]
        draft.caveats.append(
            "The rows are not shown, in case they are people. If they are categories or places, "
            "pass row_labels=True to have them in the text, the tables and the map."
        )
        if set(fit.counts.notes) - set(fit.counts.left_out):
            draft.caveats.append("Read fit.notes too, which are not copied as they may name rows.")
    draft.say(f"The total inertia was {fit.total_inertia:.3g}{chi2}.")
    if falls_into_blocks(fit):
        draft.caveats.append("The table falls into blocks that share no counts. Fit each alone.")
    return Subject(fit, kind, sides)


def _introduce_survey(draft: Draft, fit: MCAResult, kind: str) -> Subject:
    answers, variables = fit.answers, list(fit.data.columns)
    weights = answers.weights
    draft.n = len(fit.data) if weights is None or kind == "weights" else round(weights.sum())
    draft.title = f"Multiple correspondence analysis of {counted(len(variables), 'variable')}"
    listed = f" ({in_full(variables)})" if len(variables) <= 2 * MOST_LISTED else ""
    weighted = "weighted, and " if weights is not None and kind == "weights" else ""
    draft.say(
        f"Multiple correspondence analysis was applied to the indicator table of {len(variables)} "
        f"variables{listed}, which had {len(fit.categories)} active categories (N = {draft.n:,}). "
        f"Cases were {weighted}assumed to be independent."
    )
    if answers.n_incomplete:
        draft.say(f"It left out {counted(answers.n_incomplete, 'row')} with missing answers.")
    if rare := fit.rare_axes:
        draft.say(f"Rare or missing answers made most of axis {in_full(rare)}.")
    if len(fit.passive):
        draft.say(f"Passive categories ({in_full(fit.passive.mass.index)}) shaped no axis.")
    if len(extra := answers.supplementary.columns):
        draft.say(f"Supplementary variables ({in_full(extra)}) took no part in the fit.")
    draft.caveats += fit.notes
    return Subject(fit, kind, {"category": ""})


def _test(draft: Draft, subject: Subject) -> None:
    fit, survey = subject.fit, isinstance(subject.fit, MCAResult)
    count = 199 if survey and fit.n > LARGE_SURVEY else 1999  # each shuffle passes over every case
    options = {"n_resamples": count, "max_axes": MOST_TESTED, "rng": draft.seed}
    result = axis_test(fit, counts=subject.kind, **options)
    name, why = TESTS["answers" if survey else subject.kind]
    name += f" ({count:,} resamples)"
    draft.test = f"The verdict rests on {name} alone, at the 5% level. {why}"
    draft.caveats += result.notes
    draft.decide(result.pvalues.dropna(), count)
    if subject.kind != "cases":
        draft.ours.append("the test of the axes")
    elif survey and draft.found:
        draft.ours.append("the test of axes after the first")
    elif not survey:
        draft.ours.append("the test's allowance for rows and columns that a resample leaves empty")
    listed = "; ".join(f"axis {k}, {apa.p_phrase(p)}" for k, p in draft.pvalues.items())
    if found := draft.found:
        axes = f"{found} {'axis' if found == 1 else 'axes'} of {len(fit.eigenvalues)}"
        share = f"{fit.percent.head(found).sum():.1f}% of the inertia"
        if isinstance(fit, MCAResult):
            share += f" ({fit.greenacre.percent.head(found).sum():.1f}% by Greenacre's adjustment)"
        draft.verdict = f"The test supports {axes}."
        draft.say(f"At the 5% level, {name} supported {axes} ({listed}), with {share}.")
    else:
        draft.verdict = "Nothing was found: no axis stands out from chance."
        draft.say(
            f"At the 5% level, {name} found no evidence of an association ({listed}), so no axis "
            "is interpreted. This does not show that there is none."
        )


def _inertias(draft: Draft, fit: CAResult | MCAResult) -> None:
    shares = {"Share": fit.percent, "Cumulative": fit.percent.cumsum()}
    if isinstance(fit, MCAResult):
        shares["Adjusted share (Greenacre)"] = fit.greenacre.percent
    cells = (pd.DataFrame(shares) / 100).map(apa.percent)
    cells.insert(0, "Inertia", fit.eigenvalues.map("{:.4f}".format))
    if len(draft.pvalues):
        cells["p"] = draft.pvalues.reindex(cells.index).map(apa.p_cell)
    note = "The shares of all axes add up to 100% even for noise, so a large one is no evidence."
    draft.table("Inertia of the axes", cells.head(MOST_TESTED).reset_index(names="Axis"), note)


def _map(draft: Draft, subject: Subject) -> None:
    fit = subject.fit
    axes = [1, 2][: draft.found or len(fit.eigenvalues)]
    show = "both" if "row" in subject.sides else "columns"
    caption = reading(fit, "symmetric", axes, map_points(fit, axes=axes, show=show))
    note = f"Principal coordinates, showing {inertia_shown(fit, axes)}. {caption}"
    if not draft.found:
        note += " The map may show only noise."
    elif draft.found > 2:
        note += f" It leaves out {draft.found - 2} of the supported axes."
    draw = partial(ca_map, fit, axes=axes, show=show, caption=False)
    draft.figure("The symmetric map", Picture(draw, (8.4, 6.0 if axes[1:] else 4.0)), note)
