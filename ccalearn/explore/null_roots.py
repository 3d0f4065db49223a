"""How large are canonical correlations when there is nothing to find?"""

from functools import lru_cache

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ccalearn.aliases import Array, Seed
from ccalearn.explore.controls import Ladder
from ccalearn.explore.laboratory import (
    LARGE,
    bin_shares,
    chance_level,
    exact_curve,
    roots_table,
    short,
    size_controls,
)
from ccalearn.explore.live import WIDTH, Live
from ccalearn.explore.shapes import histogram, shade
from ccalearn.explore.simulation import seed_of
from ccalearn.inference import null
from ccalearn.inference.largest_root import largest_root
from ccalearn.plot import style
from ccalearn.results.fit import Fit


@lru_cache(maxsize=8)
def compute(n: int, p: int, q: int, seed: int) -> Array:
    """Every root of many studies of noise, a row for each study."""
    # Many pairs cost more to draw, but they also vary less, so fewer draws place them as well.
    size = int(np.clip(12_000 / min(p, q), 100, 2000))
    return null.null_roots(n, p, q, size=size, rng=seed)


def null_roots(
    n: int | Fit = 50, p: int = 5, q: int = 5, observed: float | None = 0.7, *, rng: Seed = 0
) -> Live:
    """See the canonical correlations that CCA finds between two unrelated sets of normal noise.

    Above is the first, r₁: simulated studies under its exact density. Below are every pair's median
    and middle 90%. The widget's `draws` has a row for each study and a column for each pair.

    Parameters
    ----------
    n, p, q : int
        The rows (at most a million) and each set's variables (200) at opening. Or pass one CCA fit,
        whose r₁ is then `observed`. A set counts as at most n − 1 variables.
    observed : float or None
        Your own r₁, shown with the exact chance that noise reaches it. None leaves it out.
    rng : int or numpy.random.Generator, optional
        The same seed gives the same studies. None gives new ones.
    """
    controls, seed = size_controls(n, p, q), seed_of(rng)
    if observed is not None:
        observed = n.correlations[1] if isinstance(n, Fit) else observed
        controls["observed"] = Ladder("Your observed r₁", observed, [k / 100 for k in range(101)])

    figure = Figure(figsize=(WIDTH, 4.7))
    first, every = map(style.axes, figure.subplots(2, sharex=True, height_ratios=[1.75, 1]))
    first.set(xlim=(0, 1.012), ylim=(0, 1.68), yticks=[])
    first.set_ylabel("First pair", size=LARGE, labelpad=30)
    every.set(ylim=(1, 0), yticks=[], xticks=np.linspace(0, 1, 11))
    every.set_ylabel("Every pair", size=LARGE, labelpad=30)
    every.set_xlabel("Canonical correlation of pure noise (median and middle 90%)", size=LARGE)
    every.tick_params(labelsize=LARGE)
    every.grid(axis="x", color="0.9")

    def draw(n: int, p: int, q: int, observed: float | None = None) -> str:
        capped = " (capped at n − 1)" if max(p, q) > n - 1 else ""
        p, q = min(p, n - 1), min(q, n - 1)
        roots, forced = compute(n, p, q, seed), max(0, p + q - (n - 1))
        _intervals(every, roots, forced)
        sizes = f"n = {n:,}, p = {p}, q = {q}{capped}."
        if observed is not None:
            _flag(first, observed, 1.58, f"your r₁ {observed:.3f}", style.OBSERVED, "-")
            tail = 1 if forced else largest_root(n, p, q).sf(observed)
            chance = f"{tail:#.3g}" if tail > 1e-99 else "below 1e-99"
            sizes += f" The exact chance that noise reaches your r₁ is {chance}."
        if forced:
            first.vlines(1, 0, 1, color=style.Y_COLOUR, linewidth=11, zorder=3)
            first.text(1.01, 1.14, "always 1", color=style.Y_COLOUR, size=20, ha="right")
            count = "1 root is" if forced == 1 else f"{forced} roots are"
            return f"{count} forced to 1: p + q = {p + q} exceeds n − 1 = {n - 1}\n{sizes}"

        _distribution(first, roots[:, 0], *exact_curve(n, p, q), observed)
        edge, high = null.null_edge(n, p, q), chance_level(n, p, q)
        _flag(first, edge, 1.16, f"large-sample edge {short(edge)}", style.TRUTH, ":")
        _flag(first, high, 1.37, f"95th percentile {short(high)}", style.ACCENT, "--")
        return f"Pure noise typically gives r₁ = {short(chance_level(n, p, q, 0.5))}\n{sizes}"

    def table(n: int, p: int, q: int, **_: float) -> pd.DataFrame:
        return roots_table(compute(n, p, q, seed))

    description = (
        "A histogram of the first canonical correlation between unrelated sets, with its exact "
        "density, 95th percentile and large-sample edge, above the range of every pair. More "
        "variables or fewer rows push them towards 1, and once p + q exceeds n − 1 some equal 1."
    )
    return Live(figure, draw, controls, description, table)


def _distribution(ax: Axes, r1: Array, r: Array, below: Array, observed: float | None) -> None:
    """The studies' r₁ and the exact density on one scale, with the tail beyond `observed`."""
    edges = np.linspace(r[0], r[-1], int(np.sqrt(len(r1)) * 0.7))
    bars, curve = np.histogram(r1, edges)[0] / len(r1), bin_shares(r, below, edges[1] - edges[0])
    top = max(bars.max(), curve.max())
    histogram(ax, edges, bars / top)
    ax.plot(r, curve / top, color=style.TRUTH, linewidth=2.5)
    if observed is not None and (tail := r >= observed).any():
        shade(ax, r[tail], curve[tail] / top, color=style.Y_COLOUR, alpha=0.6)


def _intervals(ax: Axes, roots: Array, forced: int) -> None:
    """A row for each pair. The axis stays at 0 to 1, as changing it would repaint everything."""
    pairs = roots.shape[1]
    rows = 0.03 + 0.94 * (np.arange(pairs) + 0.5) / pairs
    low, middle, high = np.quantile(roots, [0.05, 0.5, 0.95], axis=0)
    size = np.clip(60 / pairs, 2.5, 9)
    ax.hlines(rows, low, high, color=style.CHANCE, linewidth=0.7 * size)
    ax.plot(middle[forced:], rows[forced:], "o", color="0.25", markersize=size)
    ax.plot(middle[:forced], rows[:forced], "s", color=style.Y_COLOUR, markersize=size + 2)
    for pair in range(1, pairs + 1) if pairs <= 6 else (1, pairs):
        ax.text(-0.008, rows[pair - 1], str(pair), ha="right", va="center_baseline", size=11)


def _flag(ax: Axes, value: float, height: float, label: str, colour: str, dashes: str) -> None:
    """A line through the histogram, and above it a matching tick with a label in a row of its own.

    The line stops short of the labels, so that it can never cross one.
    """
    for ends in ([0, 1.02], [height - 0.08, height + 0.08]):
        ax.plot([value] * 2, ends, color=colour, linestyle=dashes, linewidth=2.5, clip_on=False)
    side, shift = ("right", -0.01) if value > 0.5 else ("left", 0.01)
    ax.text(value + shift, height, label, size=LARGE, ha=side, va="center")
