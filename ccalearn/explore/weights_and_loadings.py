"""Why do weights and loadings tell different stories?"""

import numpy as np

from ccalearn.aliases import Array
from ccalearn.explore.controls import slider
from ccalearn.explore.live import Live, panels
from ccalearn.explore.shapes import arrow
from ccalearn.plot import style
from ccalearn.plot.style import signed

WEIGHT, LOADING = style.ACCENT, style.X_COLOUR


def compute(correlation: float, ratio: float) -> tuple[Array, Array, Array]:
    """U's weights and loadings, and the tips of x₁ and x₂ as unit arrows when U points up."""
    R, a = np.array([[1, correlation], [correlation, 1]]), np.array([1, ratio])
    weights = a / np.sqrt(a @ R @ a)
    angles = np.array([0, np.arccos(correlation)])  # a correlation is a cosine
    angles -= np.arctan2(weights @ np.sin(angles), weights @ np.cos(angles))
    return weights, R @ weights, np.column_stack([np.sin(angles), np.cos(angles)])


def weights_and_loadings() -> Live:
    """Correlate two variables, and watch a variate's weights part from its loadings.

    The variate U is x₁ + `ratio` × x₂, scaled to variance 1, where x₁ and x₂ are standardised and
    have the given `correlation`. At 0.9, a ratio of −1 gives large weights with small loadings,
    and a ratio of 0 gives x₂ a large loading with no weight at all.
    """
    figure, (bars, plane) = panels(1, 1.9, height=4.1)
    bars.set(xlim=(-0.6, 1.6), ylim=(-3.8, 3.8))
    bars.set_xticks([0, 1], ["x₁", "x₂"], size=13)
    bars.axhspan(-1, 1, color=LOADING, alpha=0.08, linewidth=0)  # where a correlation must lie
    bars.axhline(0, **style.GUIDE)
    plane.set(xlim=(-0.9, 3.2), ylim=(-0.9, 2.15), aspect="equal")
    plane.set_axis_off()
    plane.vlines(0, -0.85, 1, **style.GUIDE)
    plane.text(0, 1.13, "U", size=13, weight="bold", ha="center")
    plane.plot([], [], color=WEIGHT, linewidth=7, label="weights: the walk to U")
    plane.plot([], [], color=LOADING, linewidth=7, label="loadings: shadows on U")
    plane.legend(
        title="correlation = cos(angle)",
        alignment="left",
        loc="lower right",
        bbox_to_anchor=(1.05, -0.1),
        handlelength=1,
        frameon=False,
    )

    def draw(correlation: float, ratio: float) -> str:
        weights, loadings, tips = compute(correlation, ratio)
        for shift, values, colour in [(-0.22, weights, WEIGHT), (0.22, loadings, LOADING)]:
            places = np.arange(2) + shift
            bars.vlines(places, 0, values, color=colour, linewidth=26)
            for place, value in zip(places, values, strict=True):
                beyond = value + (0.28 if value > -0.005 else -0.34)
                bars.text(place, beyond, signed(value), ha="center", va="center")

        arrow(plane, (0, 0), (0, 1), style.OBSERVED, 2.5)
        corner = weights[0] * tips[0]
        for start, end in [((0, 0), corner), (corner, (0, 1))]:
            arrow(plane, start, end, WEIGHT, 4, zorder=1)
        for name, (x, y) in zip(["x₁", "x₂"], tips, strict=True):
            plane.plot([x, 0], [y, y], ":", color=LOADING)
            plane.plot(0, y, "o", color=LOADING, zorder=4)
            arrow(plane, (0, 0), (x, y), LOADING, 1.5)
            left = name == "x₁" and ratio >= 0
            place = (x - 0.16, y + 0.04) if left else (x + 0.17, y - 0.1)
            plane.text(*place, name, color=LOADING, size=13, ha="center", va="center")

        a, b, c, d = (signed(value, 3) for value in (*weights, *loadings))
        if correlation == 0:
            story = "Uncorrelated variables: weights and loadings agree."
        elif ratio == 0:
            story = "x₂ is no part of U, yet correlates with it, through x₁."
        elif abs(loadings[1]) < 1e-9:
            story = "x₂ is subtracted from U just enough to be uncorrelated with it."
        elif weights[1] * loadings[1] < 0:
            story = "x₂ is subtracted from U, yet rises with it."
        elif ratio < 0:
            story = "x₂ cancels part of x₁, so U needs larger weights."
        else:
            story = "Each does part of the other's work, so both need less weight."
        return f"Weights {a} and {b}, loadings {c} and {d}\n{story}"

    controls = {
        "correlation": slider("Correlation of x₁, x₂", 0.8, 0, 0.95, 0.05),
        "ratio": slider("Weight of x₂ ÷ x₁", -1, -1, 1, 0.05),
    }
    description = (
        "Bars compare two variables' weights with their loadings. Beside them the variables and "
        "their variate U are arrows: the weights are a walk to U, and the loadings shadows on it."
    )
    return Live(figure, draw, controls, description)
