"""What does a map say about one row, and is it true?"""

import numpy as np

from ccalearn.aliases import Array
from ccalearn.datasets import load
from ccalearn.explore.controls import dropdown
from ccalearn.explore.live import Live, panels
from ccalearn.inputs.counts import check_counts
from ccalearn.methods.ca import CAResult, fit_counts
from ccalearn.plot import style
from ccalearn.plot.labels import place_labels
from ccalearn.plot.map_content import scaled
from ccalearn.plot.style import signed

PLANES = {"1 and 2": (1, 2), "1 and 3": (1, 3), "2 and 3": (2, 3)}
ADVICE = {
    "symmetric": "Row-to-column distances mean nothing.",
    "row-principal": "Project the row onto each column's line.",
    "column-principal": "Project each column onto the row's line.",
    "contribution": "Project the row onto each column's line.",
}


def compute(fit: CAResult, scaling: str, axes: list[int], row: int) -> list[Array]:
    """The rows' and columns' places, the feet of a row's projections, and its ratios as shown."""
    inertias = fit.eigenvalues[axes]
    rows = scaled(fit.rows, "rows", scaling, inertias)
    columns = scaled(fit.columns, "columns", scaling, inertias)
    onto = rows[[row]] if scaling == "column-principal" else columns
    feet = onto * (columns @ rows[row] / np.sum(onto**2, axis=1))[:, None]
    if scaling == "symmetric":  # this map has no projections to read
        feet = feet[:0]
    ratios = 1 + fit.columns.standard[axes].to_numpy() @ fit.rows.principal[axes].to_numpy()[row]
    return [rows, columns, feet, ratios]


def ca_map() -> Live:
    """Read one household chore off a map, in any scaling and plane, and check it against the table.

    The bars are the chore's true ratios of observed to expected counts. The diamonds are those
    ratios as rebuilt from the two axes on show, which is what the projections display. Each bears
    its column's initial. Chores that would crowd the projections shrink to grey dots.
    """
    fit = fit_counts(check_counts(load("housetasks")))
    ratios, (chores, names) = (fit.table / fit.expected).to_numpy(), map(list, fit.table.axes)
    lines = np.arange(len(names))

    figure, (plane, bars) = panels(2.3, 1, height=5.8)
    # One frame holds every map, so a point moves only if its coordinates change.
    plane.set(xlim=(-1.9, 2.5), ylim=(-1.5, 2.7), xticks=range(-1, 3), yticks=range(-1, 3))
    plane.set(aspect="equal", xlabel=" ", title=" ")  # room for words that change
    plane.plot(*style.segments([(-2, 0), (0, -2)], [(3, 0), (0, 3)]), color="0.88", linewidth=0.8)
    bars.set(xlim=(-0.7, 5.4), ylim=(3.6, -1.3), yticks=[], xticks=range(6))
    bars.set_xlabel("Observed ÷ expected")
    bars.spines["left"].set_visible(False)
    bars.vlines(1, -0.55, 3.6, **style.GUIDE)
    for line, name in enumerate(names):
        bars.text(1.1, line - 0.3, f"{name} ({name[0]})", color=style.Y_COLOUR, va="center")
    bars.plot([], [], color=style.X_COLOUR, linewidth=7, label="in the table")
    bars.plot([], [], label="from these two axes", **style.DIAMOND)
    bars.legend(loc="upper left", handlelength=1, borderaxespad=0, frameon=False)

    def draw(scaling: str, axes: tuple[int, int], row: str) -> str:
        i = chores.index(row)
        rows, columns, feet, shown = compute(fit, scaling, list(axes), i)
        across, up = (f"Axis {k} ({fit.percent[k]:.1f}% of the inertia)" for k in axes)
        plane.text(2.5, 2.78, f"{scaling.capitalize()} map", ha="right", weight="bold")
        plane.text(-2.05, 2.78, f"↑ {up}")
        plane.text(0.3, -1.89, f"{across} →", ha="center")
        plane.plot(*rows[i], "o", ms=14, color=style.X_COLOUR, alpha=0.25)
        plane.plot(*columns.T, style.Y_MARKER, color=style.Y_COLOUR, markersize=7)
        named, busy = np.full(len(rows), True), np.empty((0, 2))
        if len(feet):
            onto, source = (
                (rows[i], columns) if scaling == "column-principal" else (columns, rows[i])
            )
            plane.plot(*style.segments(onto, feet), color=style.CHANCE, linewidth=0.8, zorder=1)
            plane.plot(*style.segments((0, 0), feet), color=style.ACCENT, linewidth=1.5, zorder=1)
            plane.plot(*style.segments(source, feet), ":", color=style.OBSERVED, linewidth=1)
            plane.plot(*feet.T, ms=5, zorder=3, **style.DIAMOND)
            named = np.linalg.norm(rows[:, None] - feet, axis=2).min(axis=1) > 0.45
            named[i], busy = True, np.linspace(source, feet, 6).reshape(-1, 2)
        plane.plot(*rows[~named].T, ".", color="0.75", markersize=5, zorder=1)
        plane.plot(*rows[named].T, style.X_MARKER, color=style.X_COLOUR, markersize=5)
        texts = [name[0] for name in names[: len(feet)]] + names + list(np.array(chores)[named])
        inks = ["black"] * len(feet) + [style.Y_COLOUR] * 4 + [style.X_COLOUR] * named.sum()
        place_labels(plane, [*feet, *columns, *rows[named]], texts, colours=inks, avoid=busy)

        bars.hlines(lines, 1, ratios[i], color=style.X_COLOUR, linewidth=12)
        bars.plot(shown, lines, **style.DIAMOND)
        for line, pair in enumerate(zip(ratios[i], shown, strict=True)):
            bars.text(1.1, line + 0.27, "{}, shown as {}".format(*map(signed, pair)), va="center")
        nearest, most = np.linalg.norm(columns - rows[i], axis=1).argmin(), ratios[i].argmax()
        verdict = "which has" if nearest == most else f"but {names[most]} has"
        return (
            f"{row} is nearest to {names[nearest]}, {verdict} its highest ratio\n"
            f"These axes show {fit.rows.quality(axes)[row]:.0%} of its squared distance from the "
            f"average. {ADVICE[scaling]}"
        )

    controls = {
        "scaling": dropdown("Scaling", list(ADVICE), "row-principal"),
        "axes": dropdown("Axes", PLANES, (1, 2)),
        "row": dropdown("Chore", chores, "Tidying"),
    }
    description = (
        "A map of the chores, with one chore projected onto the direction of each column. Beside "
        "it, the chore's true ratios of observed to expected counts, and those that the map shows."
    )
    return Live(figure, draw, controls, description)
