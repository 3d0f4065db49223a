"""What does one study of pure noise find, and what do a thousand find?"""

from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from ccalearn.aliases import Array, Seed
from ccalearn.explore.controls import Tally
from ccalearn.explore.laboratory import (
    LARGE,
    bin_shares,
    chance_level,
    exact_curve,
    name_scores,
    require_rows,
    short,
    size_controls,
)
from ccalearn.explore.live import panels
from ccalearn.explore.shapes import histogram
from ccalearn.explore.simulation import Simulation, solve
from ccalearn.plot import style
from ccalearn.plot.style import signed
from ccalearn.results.fit import Fit

BINS = 24


def compute(rng: np.random.Generator, n: int, p: int, q: int) -> dict[str, Any]:
    """Fit n rows of noise, and apply the first pair's weights to them and to n new rows."""
    require_rows(n, p, q)
    rows, new_rows = rng.standard_normal((2, n, p + q))
    rows -= rows.mean(axis=0)
    r, a, b = solve(rows.T @ rows / (n - 1), p)
    scores, new = (np.array([each[:, :p] @ a, each[:, p:] @ b]) for each in (rows, new_rows))
    return {"r1": r[0], "r_new_rows": np.corrcoef(new)[0, 1], "scores": scores, "new": new}


def one_study(n: int | Fit = 40, p: int = 10, q: int = 10, *, rng: Seed = 0) -> Simulation:
    """Draw studies of pure noise one at a time, and watch their first correlations pile up.

    Each panel of scores is standardised. The widget's `draws` lists every study's `r1`, and the
    correlation of its weights on new rows.

    Parameters
    ----------
    n, p, q : int
        The rows (at most 20,000) and each set's variables (200) at opening. Or pass one CCA fit.
    rng : int or numpy.random.Generator, optional
        The same seed gives the same studies. None gives new ones.
    """
    controls = size_controls(n, p, q, makes_rows=True)
    controls["studies"] = Tally(1, {"Draw 1 study": 1, "Draw 100": 100, "Draw 1,000": 1000})
    figure, (own, new, heap) = panels(1, 1, 1.6, height=3.7)
    for ax, title in [(own, "The study's rows"), (new, "Same weights, new rows")]:
        ax.set(xlim=(-3.6, 3.6), ylim=(-3.6, 4.6))
        name_scores(ax, title)
    # The pile's axis follows the sizes, so its ticks are drawn with each frame.
    heap.set(xlim=(-0.03, 1.03), ylim=(0, 1.3), xticks=[], yticks=[], title="Every study so far")
    heap.set_xlabel("r₁", size=LARGE, labelpad=20)
    heap.spines["left"].set_visible(False)
    heap.plot([], [], "s", color=style.OBSERVED, label="this study")
    heap.plot([], [], color=style.TRUTH, linewidth=2.5, label="exact curve")
    heap.legend(loc="upper center", ncols=2, frameon=False, borderaxespad=0, handlelength=1)

    def draw(pile: dict[str, Array], study: dict[str, Any], n: int, p: int, q: int) -> str:
        for ax, (colour, marker), scores, r in [
            (own, style.SAMPLE, study["scores"], study["r1"]),
            (new, style.UNSEEN, study["new"], study["r_new_rows"]),
        ]:
            shown = scores[:, :500] / scores.std(axis=1, keepdims=True)
            ax.plot([-3.5, 3.5], [-3.5 * r, 3.5 * r], color=style.CHANCE)
            ax.plot(*shown, marker, color=colour, markersize=5 if n <= 100 else 2.5)
            ax.text(-3.3, 3.8, f"r = {signed(r)}", color=colour, size=14, weight="bold")

        (r, below), r1 = exact_curve(n, p, q), pile["r1"]
        edges, span = np.linspace(0, 1, BINS + 1), r[-1] - r[0]
        bins = ((r1 - r[0]) / span * BINS).astype(int).clip(0, BINS - 1)
        counts = np.bincount(bins, minlength=BINS)
        # Until the pile is large, the curve shows where it is heading.
        expected = max(len(r1), 100) * bin_shares(r, below, span / BINS)
        top = max(counts.max(), expected.max())
        histogram(heap, edges, counts / top)
        brick = counts[bins[-1]] / top
        heap.bar(edges[bins[-1]], -max(1 / top, 0.03), 1 / BINS, brick, align="edge", color="k")
        heap.plot((r - r[0]) / span, expected / top, color=style.TRUTH, linewidth=2.5)
        for tick in MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(r[0], r[-1]):
            if 0 <= (across := (tick - r[0]) / span) <= 1:
                heap.plot(across, 0, marker=3, color="black", clip_on=False)
                heap.text(across, -0.07, f"{tick:z.5g}", ha="center", va="top", size=11)

        median, level = chance_level(n, p, q, 0.5), chance_level(n, p, q)
        return (
            f"Study {len(r1):,} finds r₁ = {short(r1[-1])} in pure noise\n"
            f"In the long run the median is {short(median)}, and 5% pass {short(level)}. "
            f"So far: {short(np.median(r1))}, and {np.sum(r1 > level):,} of {len(r1):,}."
        )

    description = (
        "The first pair's scores in one study of noise lie along a line, while the same weights on "
        "new rows give a shapeless cloud. Each study's r₁ joins a histogram under the exact curve."
    )
    return Simulation(figure, compute, draw, controls, description, rng)
