"""What the supported axes of a map are made of, and the checks that bear on reading them."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from ccalearn.inference import map_checks
from ccalearn.inputs.errors import joined, plural
from ccalearn.plot.map_content import poorly_shown_below
from ccalearn.reporting import apa
from ccalearn.reporting.apa import in_full, number
from ccalearn.reporting.draft import Check, Draft
from ccalearn.results.ca_result import CAResult
from ccalearn.results.mca_result import MCAResult

MOST_TOLD, MOST_LISTED = 3, 15  # axes in the paragraph; lines of a table


@dataclass(frozen=True, eq=False)
class Subject:
    """A fit, what its numbers count, and a name for each side whose points may be named."""

    fit: CAResult | MCAResult
    kind: str
    sides: dict[str, str]


def describe_axes(draft: Draft, subject: Subject) -> None:
    """Each supported axis by its poles, naming only points that keep to their side."""
    fit, clumped, read = subject.fit, subject.kind == "abundances", False
    for axis in range(1, draft.found + 1):
        name = f"Axis {axis} ({fit.percent[axis]:.1f}%)"
        if near := map_checks.tied_axes(fit, axis):
            draft.say(f"{name} was too close in inertia to axis {in_full(near)} to be read alone.")
            continue
        if near := map_checks.close_axes(fit, axis):
            close = in_full(sorted([axis, *near]))
            draft.caveats.append(f"Axes {close} are close, and a new sample could mix them.")
        points = map_checks.stable_poles(fit, axis).reset_index()
        # The standard errors suppose independent cases, so they cannot judge abundances.
        points = points[points["side"].isin(subject.sides) & (points["stable"] | clumped)]
        if points.empty:
            draft.say(f"{name} had no stable point.")
            continue
        cells = {
            "Side": points["side"].map(lambda side: subject.sides[side] or side),
            "Point": points["label"],
            "Coordinate": points["coordinate"].map(number),
            "Contribution": (points["contribution"] / 100).map(apa.percent),
            "cos²": points["cos2"].map(apa.bounded),
        }
        table = pd.DataFrame(cells).drop(columns=["Side"] if len(subject.sides) == 1 else [])
        where, read = draft.table(f"The poles of axis {axis}", table), True
        if axis <= MOST_TOLD and len(points) <= 2 * MOST_LISTED:
            low, high = (_pole(subject, points, pole) for pole in ("negative", "positive"))
            ends = f"its negative pole ({low}) to its positive pole ({high})"
            draft.say(f"Axis {axis} ({fit.percent[axis]:.1f}%; {where}) ran from {ends}.")
        else:
            draft.say(f"{name} has its poles in {where}.")
    if read:
        stable = "" if clumped else " and lay over 1.96 standard errors from zero"
        draft.say(
            f"Poles list the points that contributed most{stable}. Each axis's sign is arbitrary."
        )
    draft.ours.append("the rules for tied axes and stable points")
    if isinstance(fit, MCAResult):
        _supplementary(draft, fit)
    draft.say(apa.NO_CAUSE)


def _supplementary(draft: Draft, fit: MCAResult) -> None:
    for noun, what, values, printed in (
        ("categories", "Principal coordinates", fit.sup_columns.principal, number),
        ("numbers", "Correlations with the axes", fit.sup_columns.correlations, apa.bounded),
    ):
        if len(values):
            table = values.iloc[:, : draft.found].map(printed).add_prefix("Axis ")
            note = f"{what}, not tested."
            draft.table(f"Supplementary {noun}", table.reset_index(names="Name"), note)


def _pole(subject: Subject, points: pd.DataFrame, pole: str) -> str:
    """The points at one end of an axis, after their variable's name if it has one."""
    phrases = []
    for side, name in subject.sides.items():
        own = points[(points["pole"] == pole) & (points["side"] == side)]
        if labels := list(own.sort_values("contribution", ascending=False)["label"]):
            kind = f"{name}: " if name else f"{plural(side, len(labels))} "
            phrases.append((kind if isinstance(subject.fit, CAResult) else "") + in_full(labels))
    return "; ".join(phrases) or "no stable point"


def checks(subject: Subject, found: int) -> Iterator[Check]:
    fit = subject.fit
    if isinstance(fit, CAResult) and subject.kind == "cases":
        yield Check(
            "Expected counts below 5",
            f"{fit.small_expected:.0%} of cells",
            "20% or less",
            fit.small_expected <= 0.2,
            f"Expected counts are below 5 in {fit.small_expected:.0%} of cells, so the test may "
            "miss a real axis, and χ² should not be turned into a p-value.",
        )
    if isinstance(fit, CAResult) and found:
        rare = map_checks.rare_points(fit, found)
        clouds = {"row": fit.rows, "column": fit.columns}
        rare_named = [f"{side} {label}" for side in subject.sides for label in rare[f"{side}s"]]
        count = sum(map(len, rare.values()))
        yield Check(
            "Points with a count under 10 and over 25% of an axis",
            str(count),
            "none",
            not count,
            f"An axis rests on very few counts in {joined(rare_named) or 'some rows'}. Refit with "
            "those as supplementary.",
        )
        axes = [1, 2][:found]
        bar = poorly_shown_below(fit, axes)
        faded = {side: clouds[side].quality(axes) < bar for side in subject.sides}
        poor = [f"{side} {label}" for side, own in faded.items() for label in own.index[own]]
        yield Check(
            f"Points with cos² below {apa.bounded(bar)} on the map",
            str(len(poor)),
            "none",
            not poor,
            f"Do not read these from the map, which shows them poorly: {joined(poor)}.",
        )
    if found > 1 and (share := map_checks.arch_share(fit)) is not None:
        yield Check(
            "Share of axis 2 that is a parabola in axis 1",
            f"{share:.0%}",
            f"{map_checks.ARCH_SHARE:.0%} or less",
            share <= map_checks.ARCH_SHARE,
            "The map is an arch: axis 2 sets both ends of axis 1 against its middle. One strong "
            "ordering is enough to cause that, so later axes need not be further contrasts.",
        )
