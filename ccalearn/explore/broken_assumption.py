"""How often does the textbook test find a link in noise when an assumption fails?

Each problem is a function of normal noise, whose first p columns are X. It returns the data that an
unwary analyst would test and the same study repaired. In neither do the two sets correlate.
"""

from typing import Any

import numpy as np
from scipy.special import fdtrc

from ccalearn.aliases import Array, Seed
from ccalearn.explore.controls import Tally, dropdown, slider
from ccalearn.explore.laboratory import LARGE, name_scores, require_rows, size_controls
from ccalearn.explore.live import panels
from ccalearn.explore.shapes import histogram, shade
from ccalearn.explore.simulation import Simulation, solve
from ccalearn.inference.parametric import rao
from ccalearn.inputs.errors import require_choice
from ccalearn.plot import style
from ccalearn.results.fit import Fit

EDGES = np.linspace(0, 1, 21)  # so the first bar holds the p-values below 0.05


def outliers(rng: np.random.Generator, n: int, p: int, q: int, strength: float) -> list[Array]:
    """One row in 20 is larger in both sets. Scaled to length 1, no row can dominate."""
    rows = rng.standard_normal((n, p + q))
    rows[::20] *= 1 + 5 * strength
    sets = np.hsplit(rows, [p])
    return [rows, np.hstack([own / np.linalg.norm(own, axis=1, keepdims=True) for own in sets])]


def people(rng: np.random.Generator, n: int, p: int, q: int, strength: float) -> list[Array]:
    """Each person gives three similar rows, or the last fewer. Their means are independent."""
    person = np.arange(n) // 3
    require_rows(person[-1] + 1, p, q, "people")
    rows = np.sqrt(strength) * rng.standard_normal((person[-1] + 1, p + q))[person]
    rows += np.sqrt(1 - strength) * rng.standard_normal((n, p + q))
    return [rows, np.add.reduceat(rows, range(0, n, 3)) / np.bincount(person)[:, None]]


def time(rng: np.random.Generator, n: int, p: int, q: int, strength: float) -> list[Array]:
    """Each row carries over part of the last. Estimate how much, and subtract it."""
    require_rows(n - 1, p, q, "steps in time")
    rows = rng.standard_normal((n, p + q))
    rows[0] /= np.sqrt(1 - strength**2)
    for lag in 2 ** np.arange(8):  # rows[i] += strength * rows[i - 1], without a loop over rows
        rows[lag:] += strength**lag * rows[:-lag]
    carried = np.vdot(rows[1:], rows[:-1]) / np.vdot(rows[:-1], rows[:-1])
    return [rows, rows[1:] - carried * rows[:-1]]


def selection(rng: np.random.Generator, n: int, p: int, q: int, strength: float) -> list[Array]:
    """X is the p candidates that go best with Y. Choose on half the rows, and test on the rest."""
    require_rows(n // 2, p, q, "rows in each half")
    Y, candidates = np.hsplit(rng.standard_normal((n, q + round(p * (1 + 10 * strength)))), [q])
    tables = []
    for choosing, testing in [(np.s_[:], np.s_[:]), (np.s_[n // 2 :], np.s_[: n // 2])]:
        X = candidates[choosing]
        merit = np.linalg.norm(Y[choosing].T @ X, axis=0) / np.linalg.norm(X, axis=0)
        tables.append(np.hstack([candidates[testing, np.argsort(-merit)[:p]], Y[testing]]))
    return tables


PROBLEMS = {each.__name__: each for each in (outliers, people, time, selection)}
MENU = {
    "shared outliers": "outliers",
    "rows from the same person": "people",
    "time series": "time",
    "best columns chosen first": "selection",
}
STORIES = {
    "outliers": "One row in 20 is {size:g} times as big. Repair: give all rows the same length.",
    "people": "A person's three rows correlate at {strength:.1f}. Repair: test each person's mean.",
    "time": "Successive rows correlate at {strength:.1f}. Repair: subtract what carries over.",
    "selection": "X is the best {p} of {pool:,} columns. Repair: choose on half, test on the rest.",
}


def compute(
    rng: np.random.Generator, problem: str, strength: float, n: int, p: int, q: int
) -> dict[str, Any]:
    """One study's r₁ and p-value by Wilks' test, as it comes and when repaired."""
    require_rows(n, p, q)
    study: dict[str, Any] = {}
    broken, repaired = PROBLEMS[problem](rng, n, p, q, strength)
    for suffix, rows in [("", broken), ("_repaired", repaired)]:
        centred = rows - rows.mean(axis=0)
        r, a, b = solve(centred.T @ centred / (len(rows) - 1), p)
        t, df1, df2 = rao(len(rows) - 1, p, q)
        F = np.expm1(-np.log1p(-(r**2).clip(max=1 - 1e-15)).sum() / t) * df2 / df1
        study |= {f"r1{suffix}": r[0], f"pvalue{suffix}": float(fdtrc(df1, df2, F))}
        study.setdefault("scores", np.array([centred[:, :p] @ a, centred[:, p:] @ b]))
    return study


def broken_assumption(
    n: int | Fit = 60, p: int = 4, q: int = 4, problem: str = "outliers", *, rng: Seed = 0
) -> Simulation:
    """Break one assumption of Wilks' test, count its false alarms, and then repair the study.

    A `strength` of 0 breaks nothing. The repairs are the simplest that work here. For real data,
    `cl.permutation_test` allows for shared outliers, and for people through ``groups=``. The
    widget's `draws` lists every study's `r1` and `pvalue`, and both again when repaired.

    Parameters
    ----------
    n, p, q : int
        The rows (at most 20,000) and each set's variables (200) at opening. Or pass one CCA fit.
    problem : {"outliers", "people", "time", "selection"}
        Shared outliers, rows from the same person, time series, or choosing the best columns first.
    rng : int or numpy.random.Generator, optional
        The same seed gives the same studies. None gives new ones.
    """
    require_choice("problem", problem, PROBLEMS)
    sizes = size_controls(n, p, q, makes_rows=True)
    # The first studies are drawn before the widget shows, so large ones are fewer.
    cells = sizes["n"].value * (sizes["p"].value + sizes["q"].value)
    controls = {
        "problem": dropdown("Problem", MENU, problem),
        "strength": slider("Strength", 0.6, 0, 0.9, 0.1),
        **sizes,
        "studies": Tally(min(1000, 2_000_000 // cells), {"Draw 1 study": 1, "Draw 1,000": 1000}),
    }
    figure, (cloud, *tests) = panels(1, 1.1, 1.1, height=3.7)
    cloud.set(xlim=(-1.1, 1.1), ylim=(-1.1, 1.1))
    name_scores(cloud, "The latest study")
    for ax, title in zip(tests, ["Wilks' test", "After the repair"], strict=True):
        ax.set(xlim=(-0.02, 1), ylim=(0, 105), xticks=[0.05, 0.5, 1], title=title)
        ax.set_yticks([5, 25, 50, 75, 100], ["5%", "25%", "50%", "75%", "100%"])
        ax.set_xlabel("Studies' p-values", size=LARGE)

    def draw(
        pile: dict[str, Array], study: dict[str, Any], problem: str, strength: float, **sizes: int
    ) -> str:
        u, v = study["scores"][:, :600] / np.abs(study["scores"]).max()
        cloud.plot(u, v, "k.", markersize=5)
        if problem == "outliers":
            cloud.plot(u[::20], v[::20], "o", color=style.Y_COLOUR, markersize=6)
        elif problem != "selection":  # join the rows that go together
            gaps = np.arange(0, len(u), 3 if problem == "people" else len(u))
            path = np.insert([u, v], gaps, np.nan, axis=1)
            cloud.plot(*path, color=style.Y_COLOUR, linewidth=0.8, zorder=1)
        count, rates = len(pile["r1"]), []
        for ax, key in zip(tests, ["pvalue", "pvalue_repaired"], strict=True):
            percent = 100 * np.histogram(pile[key], EDGES)[0] / count
            rates.append(rate := percent[0])
            histogram(ax, EDGES, percent)
            shade(ax, EDGES[:2], [rate, rate], color=style.Y_COLOUR)
            ax.plot([0, 1], [5, 5], "--", color=style.TRUTH, linewidth=2)
            ax.text(0.2, 88, f"{rate:.1f}% false alarms", size=LARGE, weight="bold")
            if 0 < rate < 100:
                ax.text(0.2, 78, f"standard error {np.sqrt(rate * (100 - rate) / count):.1f}%")
        pool = round(sizes["p"] * (1 + 10 * strength))
        story = STORIES[problem].format(
            strength=strength, size=1 + 5 * strength, pool=pool, **sizes
        )
        if not round(strength, 6):
            story = "At a strength of 0 no assumption is broken, so there is nothing to repair."
        studies = "1 study" if count == 1 else f"{count:,} studies"
        return f"The 5% test finds a link in {rates[0]:.0f}% of {studies} of noise\n{story}"

    description = (
        "One study's scores, and two histograms of many studies' p-values. With an assumption "
        "broken, far more than 5% fall below 0.05. After the repair they are spread evenly."
    )
    return Simulation(figure, compute, draw, controls, description, rng)
