"""How many rows does it take to detect a link, and how many to get its weights right?"""

from functools import lru_cache

import numpy as np
from matplotlib.ticker import PercentFormatter

from ccalearn.aliases import Array
from ccalearn.explore.controls import Ladder, slider
from ccalearn.explore.live import Live, panels
from ccalearn.explore.shapes import fill
from ccalearn.inference import power
from ccalearn.inference.wishart import simulate_studies
from ccalearn.plot import style
from ccalearn.plot.style import signed

ROWS = [*range(10, 30, 2), *range(30, 100, 5), *range(100, 300, 10), *range(300, 1000, 50)]
ROWS += [*range(1000, 2000, 250), *range(2000, 5001, 500)]
TICKS = [10, 30, 100, 300, 1000, 5000]
KINDS = [("in sample", *style.SAMPLE), ("on new rows", *style.UNSEEN)]


def _studies(rho: float, variables: int, n: int, repeats: float) -> Array:
    """The first pair's correlation in each study: a row in sample, and a row on new data."""
    # Many variables cost more to draw, but their studies differ less, so fewer will do.
    size = max(40, int(repeats * int(np.clip(1000 / variables, 50, 500))))
    studies = simulate_studies(n, variables, variables, rho, size=size, rng=0)
    return np.array([studies.in_sample[:, 0], studies.held_out[:, 0]])


@lru_cache
def compute(rho: float, variables: int) -> tuple[Array, Array, Array]:
    """Study sizes; at every third, each kind of correlation's mean and limits; at all, power."""
    origin = max(0, 2 * variables + 1 - ROWS[0])  # steps are shortest where the curves bend most
    rows = origin + np.geomspace(ROWS[0], ROWS[-1] - origin, 34).round().astype(int)
    summaries, powers = [], np.ones(len(rows))
    for n in rows[::3].tolist():
        # Large studies also differ less, so again fewer will do.
        r = _studies(rho, variables, n, repeats=min(1, 12 * variables / n))
        summaries.append([r.mean(axis=1), *np.quantile(r, [0.1, 0.9], axis=1)])
    for i, n in enumerate(rows.tolist()):
        powers[i] = power.wilks_power(n, variables, variables, rho)
        if powers[i] > 0.9995:  # from here on, the curve is within a pixel of 1
            break
    return rows, np.transpose(summaries), powers


def sample_size() -> Live:
    """See what studies of each size find in a normal population with one real pair.

    On the left are the first pair's in-sample correlation and that of its weights on new rows,
    as the mean and middle 80% of simulated studies. On the right is the power of Wilks' test at 5%.
    """
    figure, (found, detected) = panels(1.55, 1, height=4.3)
    for ax, ticks in [(found, TICKS), (detected, TICKS[::2])]:
        ax.set(xscale="log", xlim=(9, 5600), xlabel="Rows in the study")
        ax.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        ax.minorticks_off()
    found.set(ylim=(-0.25, 1.16), yticks=np.linspace(-0.2, 1, 7))
    found.set_ylabel("Correlation (mean and middle 80%)")
    found.axhline(0, **style.GUIDE)
    for name, colour, marker in KINDS:
        found.plot([], [], color=colour, marker=marker, label=name)
    found.plot([], [], "--", color=style.TRUTH, label="true ρ")
    found.legend(loc="upper center", ncols=3, frameon=False, borderaxespad=0)
    detected.set(ylim=(0, 1.03), ylabel="Power of Wilks' test at 5%")
    detected.yaxis.set_major_formatter(PercentFormatter(1))
    detected.axhline(0.8, color=style.ACCENT, linestyle=":")

    def draw(rho: float, variables: int, n: int) -> str:
        rho = round(rho, 2)  # a slider's steps carry rounding errors, even at zero
        rows, summaries, powers = compute(rho, variables)
        sizes = rows[::3]
        for (_, colour, _), (mean, low, high) in zip(KINDS, summaries, strict=True):
            fill(found, np.r_[sizes, sizes[::-1]], np.r_[low, high[::-1]], color=colour, alpha=0.16)
            found.plot(sizes, mean, color=colour, linewidth=2)
        found.plot(found.get_xlim(), [rho, rho], color=style.TRUTH, linestyle="--", linewidth=2)
        detected.plot(rows, powers, color=style.OBSERVED, linewidth=2)
        for ax, top in ((found, 1), (detected, 1.03)):
            ax.plot([n, n], [-1, top], color=style.CHANCE, linewidth=1, zorder=1)

        advice = "With no link, every detection is a false alarm."
        if rho:
            advice = f"Reaching 80% takes {power.sample_size(variables, variables, rho):,} rows."
        if n <= 2 * variables:
            found.plot(n, 1, "o", color=style.OBSERVED, markersize=8)
            return f"With {n} rows, r₁ is forced to 1\nThere is no test, and so no power. {advice}"
        means = _studies(rho, variables, n, repeats=6).mean(axis=1)
        for (_, colour, mark), mean in zip(KINDS, means, strict=True):
            found.plot(n, mean, mark, color=colour, markersize=8)
        chance = power.wilks_power(n, variables, variables, rho)
        detected.plot(n, chance, "o", color=style.OBSERVED, markersize=8)
        share = "over 99%" if chance > 0.99 else f"{chance:.0%}"
        return (
            f"With {n:,} rows, r₁ averages {means[0]:.2f} in sample and {signed(means[1])} on new "
            f"rows\nThe test rejects in {share} of studies. {advice}"
        )

    controls = {
        "rho": slider("True ρ", 0.5, 0, 0.95, 0.05),
        "variables": slider("Variables in each set", 5, 1, 20),
        "n": Ladder("n, rows", 50, ROWS),
    }
    description = (
        "As a study gains rows, its in-sample correlation falls towards the true one and the "
        "correlation on new rows rises towards it. Beside them, the test's power rises sooner."
    )
    return Live(figure, draw, controls, description)
