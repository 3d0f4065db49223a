"""How strong must a real link be to stand out from the noise?"""

from typing import Any

import numpy as np

from ccalearn.aliases import Array, Seed
from ccalearn.explore.controls import Tally, slider
from ccalearn.explore.laboratory import LARGE, chance_level, require_rows, short, size_controls
from ccalearn.explore.live import panels
from ccalearn.explore.shapes import shade
from ccalearn.explore.simulation import SHOWN, Simulation, jitter, solve
from ccalearn.inference import null
from ccalearn.plot import style
from ccalearn.results.fit import Fit

RHOS = np.linspace(0, 1, 401)[:-1]


def compute(rng: np.random.Generator, rho: float, n: int, p: int, q: int) -> dict[str, Any]:
    """One study in which x₁ and y₁ correlate at rho, and nothing else is related.

    Its `recovery` is the cosine between X's fitted and true weights, (1, 0, … 0).
    """
    require_rows(n, p, q)
    # Bartlett: the cross-products of n centred normal rows are TTᵀ, so no rows are needed.
    T = np.tril(rng.standard_normal((p + q, p + q)))
    np.fill_diagonal(T, np.sqrt(rng.chisquare(n - 1 - np.arange(p + q))))
    T[p] = rho * T[0] + np.sqrt(1 - rho**2) * T[p]
    r, a, _ = solve(T @ T.T, p)
    return {"r1": r[0], "recovery": abs(a[0]) / np.linalg.norm(a), "roots": r}


def weight_recovery(rho: Array, n: int, p: int, q: int) -> Array:
    """Where `recovery` settles at large sizes: our conversion of the published in-sample value.

    The weights' error has (n − 1)/(n − 1 − p) times the variance outside the sample as in it.
    """
    inside = null.variate_recovery(rho, n, p, q)
    return inside / np.sqrt(inside**2 + (1 - inside**2) * (n - 1) / (n - 1 - p))


def real_link(
    n: int | Fit = 200, p: int = 20, q: int = 20, rho: float = 0.25, *, rng: Seed = 0
) -> Simulation:
    """Plant one real link among noise, and raise it until its root leaves the others behind.

    The threshold and the curves are limits for large n, p and q (Bao, Hu, Pan and Zhou,
    arXiv:1704.02408; Bykhovskaya and Gorin, arXiv:2306.16393), and the dots show how far studies of
    your size agree. The widget's `draws` lists every study's `r1` and `recovery`.

    Parameters
    ----------
    n, p, q : int
        The rows (at most a million) and each set's variables (200) at opening. Or pass one CCA fit.
    rho : float
        The population's one canonical correlation at opening, from 0 to 0.99.
    rng : int or numpy.random.Generator, optional
        The same seed gives the same studies. None gives new ones.
    """
    controls = size_controls(n, p, q) | {"rho": slider("True ρ", rho, 0, 0.99, 0.01)}
    controls["studies"] = Tally(20, {"Draw 1 study": 1, "Draw 100": 100})
    figure, (roots, first, weights) = panels(0.55, 1, 1, height=4.2)
    roots.set(xlim=(0, 1), ylim=(0, 1.03), xticks=[], title="One study's roots")
    roots.set_xlabel("Grey: range\nof noise", size=LARGE)
    roots.set_ylabel("Canonical correlation", size=LARGE)
    for ax, title in [(first, "r₁ in each study"), (weights, "Cosine with X's true weights")]:
        ax.set(xlim=(-0.03, 1.03), ylim=(0, 1.03), xticks=[0, 0.5, 1], title=title)
        ax.set_xlabel("True ρ", size=LARGE)
    first.plot([0, 1], [0, 1], **style.GUIDE)
    first.text(0.97, 0.8, "r₁ = ρ", color=style.CHANCE, ha="right", va="top", rotation=52)
    keys = [
        *first.plot([], [], color=style.TRUTH, linewidth=2.5, label="large-size limit"),
        *first.plot([], [], "--", color=style.ACCENT, linewidth=2.5, label="threshold"),
    ]
    for ax, key in zip((first, weights), keys, strict=True):
        ax.legend(
            handles=[key], loc="lower right", frameon=False, borderaxespad=0, handlelength=1.5
        )

    def draw(
        pile: dict[str, Array], study: dict[str, Any], rho: float, n: int, p: int, q: int
    ) -> str:
        threshold, level = null.detection_threshold(n, p, q), chance_level(n, p, q)
        shade(roots, [0, 1], [null.null_edge(n, p, q)] * 2, color=style.CHANCE, alpha=0.3)
        r = study["roots"]
        roots.plot(np.full(len(r) - 1, 0.5), r[1:], "_", color="0.3", markersize=45)
        roots.plot(0.5, r[0], "_", color=style.Y_COLOUR, markersize=70, markeredgewidth=3.5)
        for ax, limit, values in [
            (first, null.linked_root(RHOS, n, p, q), pile["r1"][-SHOWN:]),
            (weights, weight_recovery(RHOS, n, p, q), pile["recovery"][-SHOWN:]),
        ]:
            across = rho + 0.05 * jitter(len(pile["r1"]))
            ax.plot([threshold] * 2, [0, 1.03], "--", color=style.ACCENT, linewidth=2.5)
            ax.plot(RHOS, limit, color=style.TRUTH, linewidth=2.5)
            ax.plot(across, values, "k.", markersize=5, alpha=0.6)
            ax.plot(across[-1], values[-1], "o", color=style.Y_COLOUR, markersize=7)
        side, r1 = "above" if rho > threshold else "below", pile["r1"]
        return (
            f"ρ = {rho:.2f} is {side} the threshold of {short(threshold)}\n"
            f"r₁ passes noise's 95th percentile ({short(level)}) in {np.sum(r1 > level):,} of "
            f"{len(r1):,}. The weights' median cosine is {np.median(pile['recovery']):.2f}."
        )

    description = (
        "One study's roots against the range of noise, then r₁ and the accuracy of the weights "
        "against the true correlation. Both are flat until it passes a threshold, and then rise."
    )
    return Simulation(figure, compute, draw, controls, description, rng)
