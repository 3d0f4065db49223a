"""The assumption checks of a report on two sets. Each gives a row, and a caveat if it fails."""

from collections.abc import Iterator

import numpy as np

from ccalearn.inference import diagnostics
from ccalearn.inference.assumptions import SHARED_TAILS_LIMIT
from ccalearn.inference.diagnostics import CONDITION_LIMIT, ROWS_PER_VARIABLE, SKEWNESS_LIMIT
from ccalearn.inputs.errors import joined
from ccalearn.reporting.apa import bounded
from ccalearn.reporting.draft import Check, Draft
from ccalearn.reporting.verdict import Study, Verdict
from ccalearn.results.fit import Fit

TRANSFORM = "Correct any errors in the data, or else fit logarithms or ranks and report both fits."


def record(draft: Draft, study: Study, verdict: Verdict) -> None:
    """Add the checks to a draft. A failure gets a caveat only where it bears on the result."""
    checks = [*_of_columns(draft, study), *_of_rows(draft, study, verdict)]
    if study.fit.sets.has_rows and not draft.n_groups:
        checks.append(order := _row_order(study))
        if draft.found and not order.passed:
            draft.verdict += " That needs independent rows, which their order puts in doubt."
            draft.say(
                f"Neighbouring rows were alike in both sets (lag-1 r = {order.found} or more), so "
                "the test holds only if that reflects how they were sorted."
            )
        if not study.fit.sets.rows.is_unique:
            draft.caveats.append("Row labels repeat. If rows share a person, pass groups= too.")
    draft.check(checks)


def _row_order(study: Study) -> Check:
    """Whether neighbouring rows are alike in both sets, as in a time series or repeated visits."""
    found, allowed = diagnostics.serial_dependence(study.base, study.within)
    return Check(
        "Likeness of neighbouring rows in both sets",
        bounded(found),
        f"{bounded(allowed)} or less",
        not found > allowed,
        "Neighbouring rows are alike in both sets. That is harmless if you sorted them by a "
        "variable. If they share a person or a site, pass groups= or within=. If they are a time "
        "series, no test here applies: fit the changes from one time to the next.",
    )


def _of_columns(draft: Draft, study: Study) -> Iterator[Check]:
    fit, found, unit = study.base, draft.found, "group" if draft.n_groups else "row"
    ratio = diagnostics.rows_per_variable(fit, draft.n_groups)
    cost = "the in-sample correlations are inflated" if found else "a real link is easily missed"
    yield Check(
        f"{unit.capitalize()}s per dimension of the larger set",
        f"{ratio:.1f}",
        f"{ROWS_PER_VARIABLE} or more",
        ratio >= ROWS_PER_VARIABLE,
        f"With {ratio:.1f} {unit}s per dimension of the larger set, {cost}.",
    )
    numbers = dict(zip(study.names, diagnostics.condition_numbers(fit), strict=True))
    poor = [name for name, value in numbers.items() if value > CONDITION_LIMIT]
    collinear = (
        f"Some columns of {joined(poor)} nearly repeat others, so their weights say little. Read "
        "the loadings instead."
    )
    yield Check(
        "Condition number of the correlations",
        "; ".join(f"{k}: {f'{c:,.0f}' if c < 1e10 else 'singular'}" for k, c in numbers.items()),
        f"{CONDITION_LIMIT} or less",
        not poor,
        collinear if draft.interpreted else "",
    )
    if fit.sets.has_rows:
        skewness = diagnostics.skewness(fit)
        skewed = skewness.index[skewness.abs() > SKEWNESS_LIMIT]
        hidden = f"Strong skewness in {joined(skewed)} can hide a real link. {TRANSFORM}"
        yield Check(
            "Very skewed columns",
            joined(skewed, 4) or "none",
            f"skewness within ±{SKEWNESS_LIMIT}",
            skewed.empty,
            "" if found else hidden,
        )


def _of_rows(draft: Draft, study: Study, verdict: Verdict) -> Iterator[Check]:
    if not verdict.shuffled:
        return
    fit, tails = study.base, verdict.shuffled.tails
    extreme = (
        "Some rows are extreme in both sets. They can inflate a correlation, and a test that "
        f"discounts them can miss a real link. {TRANSFORM}"
    )
    yield Check(
        "Rows extreme in both sets (ccalearn's measure)",
        f"κ = {tails.kappa:.2f}",
        f"{tails.limit:.2f} or less",
        not tails.heavy,
        extreme if tails.kappa > SHARED_TAILS_LIMIT or not draft.found else "",
    )
    if most := diagnostics.most_influential(fit, max(draft.found, 1)):
        r = fit.correlations[most.pair]
        yield Check(
            "Most influential row",
            f"moves pair {most.pair} by {bounded(abs(most.change), 3)}",
            f"{bounded(most.allowed, 3)} or less",
            abs(most.change) <= most.allowed,
            f"Without {_pointer(fit, most.row, draft.row_labels)}, the correlation of pair "
            f"{most.pair} goes from {bounded(r)} to {bounded(r + most.change)}. Check that row, "
            "and report the result with and without it.",
        )


def _pointer(fit: Fit, row: int, named: bool) -> str:
    """How to find a row without its label, which may identify a person."""
    labels, positions = fit.sets.rows, fit.sets.positions
    place = f"iloc[{positions[row]}] of the data given to the fit"
    # Row numbers that skip or jump show that the data were filtered or sorted after reading.
    if labels.dtype.kind not in "iu" or np.ptp(labels.to_numpy() - positions) == 0:
        place += (
            f", or row {positions[row] + 2} of a spreadsheet that has the same rows under one "
            "line of headings"
        )
    return f"row '{labels[row]}' ({place})" if named else f"one row ({place})"
