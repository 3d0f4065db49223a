"""Can you find better weights than CCA does?"""

import numpy as np

from ccalearn.aliases import Array
from ccalearn.datasets import load
from ccalearn.explore.controls import slider, toggle
from ccalearn.explore.live import Live, panels
from ccalearn.methods.cca import cca
from ccalearn.plot import style
from ccalearn.plot.style import signed

X_NAMES = {"pop15": "Under 15", "pop75": "Over 75"}
Y_NAMES = {"sr": "Saving rate", "dpi": "Income", "ddpi": "Income growth"}
NAMES = X_NAMES | Y_NAMES


def compute(X: Array, Y: Array, a: Array, b: Array) -> tuple[Array, Array, float]:
    """The linear combinations U = Xa and V = Yb, scaled to variance 1, and their correlation."""
    U, V = X @ a, Y @ b
    return U / U.std(ddof=1), V / V.std(ddof=1), np.corrcoef(U, V)[0, 1]


def variates() -> Live:
    """Weight each set of the savings data by hand, and try to beat CCA's correlation.

    The five sliders are weights on the standardised variables: `pop15` and `pop75` make U, and
    `sr`, `dpi` and `ddpi` make V. Ticking `reveal` marks CCA's weights, on the scale of yours.
    """
    # 1. The data, and CCA's answer to compare yours with.
    savings = load("life_cycle_savings")
    standard = (savings - savings.mean()) / savings.std()
    X, Y = standard[list(X_NAMES)].to_numpy(), standard[list(Y_NAMES)].to_numpy()
    fit = cca(X, Y)
    best = fit.correlations[1]
    best_a, best_b = fit.x_weights[1].to_numpy(), fit.y_weights[1].to_numpy()

    # 2. The parts of the picture that never change.
    figure, (bars, cloud, meter) = panels(1.1, 1.9, 0.85, height=3.9)  # three relative widths
    positions = [0, 1, 2.5, 3.5, 4.5]  # of the bars, with a gap between the sets
    colours = [style.X_COLOUR] * 2 + [style.Y_COLOUR] * 3
    bars.set(xlim=(-1.1, 1.1), ylim=(5.2, -0.7), xticks=[-1, 0, 1], xlabel="Your weights")
    bars.set_yticks(positions, list(NAMES.values()))
    bars.axvline(0, **style.GUIDE)
    cloud.set(xlim=(-3.2, 3.2), ylim=(-5, 5))  # room for every country under any weights
    cloud.set_xlabel("U, your combination of the ages", color=style.X_COLOUR)
    cloud.set_ylabel("V, your combination of the economy", color=style.Y_COLOUR)
    meter.set(xlim=(0, 1), ylim=(-1, 1), xticks=[], yticks=[-1, -0.5, 0, 0.5, 1], xlabel="Your r")
    meter.axhline(0, **style.GUIDE)
    for sign in (1, -1):
        meter.axhspan(sign * best, sign, color=style.ACCENT, alpha=0.3, linewidth=0)
    meter.text(0.5, (1 + best) / 2, "beats CCA", ha="center", va="center_baseline")

    # 3. The parts that follow the controls. `weights` holds each slider's value under its name.
    def draw(reveal: bool, **weights: float) -> str:
        """Draw the bars, the cloud and the meter for these weights, and return the title."""
        # Rounded, because a slider's steps can add up to almost zero where zero is meant.
        a = np.array([weights[name] for name in X_NAMES]).round(12)
        b = np.array([weights[name] for name in Y_NAMES]).round(12)
        bars.hlines(positions, 0, [*a, *b], colors=colours, linewidth=18)
        if reveal:
            sign = -1 if a @ best_a + b @ best_b < 0 else 1  # a pair's signs flip together
            marks = sign * np.concatenate([_as_large_as(best_a, a), _as_large_as(best_b, b)])
            bars.plot(marks, positions, **style.DIAMOND)
        if not (a.any() and b.any()):
            return "A constant has no correlation\nGive each set a weight that is not zero."
        U, V, r = compute(X, Y, a, b)  # U = X @ a, V = Y @ b, and their correlation
        cloud.plot([-5, 5], [-5 * r, 5 * r], color=style.CHANCE)  # the regression line: slope r
        cloud.plot(U, V, "o", color=style.OBSERVED, markersize=4.5, alpha=0.7)
        meter.vlines(0.5, 0, r, color=style.OBSERVED, linewidth=26)
        if (gap := best - abs(r)) < 5e-4:
            verdict = f"Level with CCA's {best:.4f}"
        elif reveal:
            verdict = f"{gap:.4f} short of CCA's {best:.4f}"
        else:  # the lesson asks for a guess at the ceiling
            verdict = "Other weights do better"
        flip = "" if r >= 0 else " in size; flip one set's signs to make r positive"
        key = ". Diamonds: CCA's weights" if reveal else ""
        return f"U and V correlate at r = {signed(r, 4)}\n{verdict}{flip}{key}"

    # 4. The controls. `Live` shows them, and calls `draw` again whenever one of them moves.
    controls = {}
    starts = {"pop15": 0, "pop75": 0.5, "sr": 0.5, "dpi": 0, "ddpi": 0}
    for (name, start), colour in zip(starts.items(), colours, strict=True):
        variate = "U" if name in X_NAMES else "V"
        controls[name] = slider(f"{NAMES[name]} in {variate}", start, -1, 1, 0.05)
        controls[name].style.handle_color = colour
    controls["reveal"] = toggle("Show CCA's weights")
    description = (
        "Five weights as bars, a scatter plot of the two linear combinations that they make for 50 "
        "countries, and a meter of their correlation, which never passes the mark set by CCA."
    )
    return Live(figure, draw, controls, description)


def _as_large_as(weights: Array, yours: Array) -> Array:
    """Only the proportions of weights matter, so match their largest to yours."""
    return weights / np.abs(weights).max() * (np.abs(yours).max() or 1)
