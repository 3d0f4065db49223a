"""Where do all the roots of noise lie, and does a larger study bring them down?"""

import numpy as np
import pandas as pd

from ccalearn.aliases import Array, Seed
from ccalearn.explore.controls import steps
from ccalearn.explore.laboratory import LARGE, roots_table, short, size_controls
from ccalearn.explore.live import Live, panels
from ccalearn.explore.shapes import histogram, shade
from ccalearn.explore.simulation import seed_of
from ccalearn.inference.null import null_edge, null_roots, wachter_density
from ccalearn.plot import style
from ccalearn.results.fit import Fit

SCALES = [1, 2, 4, 8, 16]
CONTOURS = np.array([0.2, 0.5, 0.8])


def compute(n: int, p: int, q: int, seed: int) -> Array:
    """Every root of enough studies to fill a histogram. At large sizes, one study is enough."""
    pairs = min(p, q)
    return null_roots(n, p, q, size=max(1, min(4000 // pairs, 10**6 // pairs**2)), rng=seed)


def crowding(edge: Array, p: int, q: int) -> Array:
    """The (p + q)/(n − 1) at which noise has this large-sample edge, for sets in this ratio."""
    return edge**2 / (1 + 2 * np.sqrt(p * q * (1 - edge**2)) / (p + q))


def all_roots(n: int | Fit = 30, p: int = 3, q: int = 5, *, rng: Seed = 0) -> Live:
    """See all the roots of noise settle on Wachter's law, and find your study on a map of sizes.

    `scale` multiplies n, p and q together. The map's lines join the sizes at which the largest root
    settles on the same value. The widget's `draws` has a row for each study.

    Parameters
    ----------
    n, p, q : int
        The rows (at most a million) and each set's variables (200) at opening. Or pass one CCA fit.
    rng : int or numpy.random.Generator, optional
        The same seed gives the same studies. None gives new ones.
    """
    controls, seed = size_controls(n, p, q), seed_of(rng)
    controls["scale"] = steps("Multiply all three by", SCALES, 1)
    figure, (bulk, chart) = panels(1.35, 1, height=4.2)
    bulk.set(xlim=(0, 1.015), ylim=(-0.14, 1.3), yticks=[])
    bulk.set_xlabel("Canonical correlations of noise, all pairs", size=LARGE)
    bulk.plot([], [], "s", color=style.CHANCE, label="all studies")
    bulk.plot([], [], "|", color=style.OBSERVED, markersize=11, label="one study")
    bulk.plot([], [], color=style.TRUTH, linewidth=2.5, label="Wachter's law")
    bulk.legend(loc="upper center", ncols=3, frameon=False, handlelength=1, borderaxespad=0)
    rows = np.geomspace(4, 20 * controls["n"].max)
    chart.set(xscale="log", yscale="log", xlim=(4, rows[-1]), ylim=(1.5, 8000))
    chart.set_yticks([2, 10, 100, 1000], ["2", "10", "100", "1,000"])
    chart.set_xticks(10 ** np.arange(1, 6), ["10", "100", "1,000", "10⁴", "10⁵"])
    chart.minorticks_off()
    chart.set_xlabel("n, rows", size=LARGE)
    chart.set_ylabel("p + q, variables", size=LARGE)
    chart.fill_between(rows, rows - 1, 1e9, color=style.Y_COLOUR, alpha=0.18, linewidth=0)
    chart.text(6, 2000, "Roots are\nforced to 1", color=style.Y_COLOUR, size=LARGE, va="center")
    for edge, width in zip(CONTOURS[::-1], (3, 2, 1), strict=True):
        chart.plot([], [], color=style.TRUTH, linewidth=width, label=f"{edge:g}")
    chart.legend(title="Edge", loc="lower right", frameon=False, handlelength=1, borderaxespad=0)

    def table(n: int, p: int, q: int, scale: int) -> pd.DataFrame:
        return roots_table(compute(scale * n, scale * p, scale * q, seed))

    def draw(n: int, p: int, q: int, scale: int) -> str:
        for width, share in enumerate(crowding(CONTOURS, p, q), start=1):
            chart.plot(rows, share * (rows - 1), color=style.TRUTH, linewidth=width)
        chart.plot([n, scale * n], [p + q, scale * (p + q)], "ko-", markevery=[1], markersize=9)
        n, p, q = scale * n, scale * p, scale * q
        roots = compute(n, p, q, seed)
        free = roots[:, max(0, min(p, n - 1) + min(q, n - 1) - (n - 1)) :]
        forced = roots.shape[1] - free.shape[1]
        bulk.plot(roots[0], np.full(roots.shape[1], -0.07), "k|", markersize=12)
        if free.size:
            bars, edges = np.histogram(free, 30, density=True)
            r = np.linspace(0, min(1.3 * edges[-1], 1), 500)[1:-1]
            law = wachter_density(r, n, p, q)
            top = max(bars.max(), np.quantile(law[law > 0], 0.9))
            histogram(bulk, edges, bars / top)
            bulk.plot(r, np.minimum(law / top, 1.1), color=style.TRUTH, linewidth=2.5)
        studies = "one study" if len(roots) == 1 else f"{len(roots):,} studies"
        sizes = f"n = {n:,}, p = {p:,}, q = {q:,}, in {studies}."
        if forced:
            shade(bulk, [0.992, 1.008], [1.1, 1.1], color=style.Y_COLOUR, zorder=3)
            rest = " The law is for the other roots." if free.size else ""
            return f"Roots forced to 1: {forced:,} of {roots.shape[1]:,}\n{sizes}{rest}"
        return (
            f"Wachter's law puts the edge of the noise at {short(null_edge(n, p, q))}\n"
            f"{sizes} Here r₁ averages {short(roots[:, 0].mean())}."
        )

    description = (
        "A histogram of all the canonical correlations of noise under Wachter's curve, beside a "
        "map of rows against variables that marks this study, and the sizes that force roots to 1."
    )
    return Live(figure, draw, controls, description, table)
