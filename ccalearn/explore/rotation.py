"""At what angle are two pairs easiest to name, and what does the turn cost?"""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from ccalearn.aliases import Array
from ccalearn.datasets import load
from ccalearn.explore.controls import slider, toggle
from ccalearn.explore.live import WIDTH, Live
from ccalearn.explore.shapes import arrow, fill
from ccalearn.inference.bootstrap import SALIENT
from ccalearn.methods.cca import cca
from ccalearn.methods.rotation import varimax_criterion
from ccalearn.plot import style
from ccalearn.plot.labels import place_labels
from ccalearn.plot.style import signed

X_NAMES = ["epiE", "epiNeur", "epilie", "bdi", "traitanx", "stateanx"]
Y_NAMES = ["bfagree", "bfcon", "bfext", "bfneur", "bfopen"]
LABELS = ["EPI extraversion", "EPI neuroticism", "faking good", "depression", "trait anxiety"]
LABELS += ["state anxiety", "agreeableness", "conscientiousness", "extraversion", "neuroticism"]
LABELS += ["openness"]
ANGLES = np.arange(-90, 91)


def compute(L: Array, D: Array, angle: float, normalize: bool) -> tuple[Array, Array, float]:
    """T, whose columns are the turned axes; the correlations C = TᵀDT; and the criterion."""
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    T = np.array([[cos, -sin], [sin, cos]])
    return T, T.T @ D @ T, varimax_criterion(L @ T, normalize)


def rotation() -> Live:
    """Turn the first two pairs of the personality data by eye, and compare with varimax.

    `angle` is in degrees, anticlockwise. `normalize` scores the loadings with every row stretched
    to length 1, and `reveal` draws the varimax criterion at every angle. `correlations` fills in
    the correlations between the turned variates.
    """
    people = load("epi_bfi")
    fit = cca(people[X_NAMES], people[Y_NAMES])
    L = pd.concat([fit.x_loadings, fit.y_loadings])[[1, 2]].to_numpy()
    D, p = np.diag(fit.correlations[[1, 2]]), len(X_NAMES)
    curves = {
        normalize: np.array([compute(L, D, a, normalize)[2] for a in ANGLES.tolist()])
        for normalize in (False, True)
    }

    figure = Figure(figsize=(WIDTH, 5.2))
    plane, score, table = map(style.axes, figure.subplot_mosaic("aab;aac").values())
    plane.set(xlim=(-1.45, 1.65), ylim=(-1.3, 1.35), xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    plane.set(xlabel="Loading on pair 1", ylabel="Loading on pair 2", aspect="equal")
    plane.add_patch(Circle((0, 0), 1, fill=False, **style.GUIDE))
    plane.plot(*L[:p].T, style.X_MARKER, color=style.X_COLOUR, markersize=5)
    plane.plot(*L[p:].T, style.Y_MARKER, color=style.Y_COLOUR, markersize=5)
    colours = [style.X_COLOUR] * p + [style.Y_COLOUR] * len(Y_NAMES)
    stretched = L / np.linalg.norm(L, axis=1, keepdims=True)
    unturned_axes = np.linspace(-np.eye(2), np.eye(2), 40).reshape(-1, 2)
    # The points with the nearest neighbours have the fewest places for a label, so choose first.
    order = np.argsort(np.sort(np.linalg.norm(L - L[:, None], axis=2))[:, 1])
    labels, inks = np.array(LABELS)[order], np.array(colours)[order]
    score.set(xlim=(-96, 96), ylim=(0, 0.43), xticks=ANGLES[::45], yticks=np.arange(5) / 10)
    score.set(xlabel="Angle in degrees", ylabel="Varimax criterion")
    table.set(xlim=(-0.5, 1.5), ylim=(1.5, -0.5), aspect=0.6)
    table.set_title("Correlations", size="medium")
    table.set_xticks([0, 1], ["V₁*", "V₂*"], color=style.Y_COLOUR)
    table.set_yticks([0, 1], ["U₁*", "U₂*"], color=style.X_COLOUR)
    table.set_xlabel(" ", size="small")  # room for a caption
    table.tick_params(length=0)
    table.spines[:].set_visible(False)

    def draw(angle: int, normalize: bool, reveal: bool, correlations: bool) -> str:
        T, C, criterion = compute(L, D, angle, normalize)
        # A cross that holds the points which load above the convention on at most one axis.
        arm = np.array([1.05 - SALIENT * 1j, 1.05 + SALIENT * 1j, SALIENT * (1 + 1j)])
        cross = np.outer(1j ** np.arange(4), arm).ravel() * complex(*T[:, 0])
        fill(plane, cross.real, cross.imag, color=style.CHANCE, alpha=0.18)
        for name, (x, y) in zip(["1*", "2*"], T.T, strict=True):
            arrow(plane, (-1.05 * x, -1.05 * y), (1.13 * x, 1.13 * y), style.OBSERVED, 0.9)
            plane.text(1.23 * x, 1.23 * y, name, weight="bold", ha="center", va="center")
        if normalize:
            plane.plot(*style.segments(L, stretched), ":", color=style.CHANCE, linewidth=1)
            plane.scatter(stretched[:, 0], stretched[:, 1], s=8, c=colours)
        busy = np.vstack([unturned_axes, stretched]) if normalize else unturned_axes
        place_labels(plane, L[order], labels, colours=inks, avoid=busy)

        if reveal:
            curve = curves[normalize]
            peak = int(curve[ANGLES >= 0].argmax())
            score.plot(ANGLES, curve, color=style.CHANCE)
            score.plot(peak, curve.max(), "D", color=style.ACCENT, markersize=9)
            score.text(peak, curve.max() + 0.035, f"peak at {peak}°", ha="center")
        score.plot([angle] * 2, [0, criterion], "o-", color=style.OBSERVED, markevery=[1])

        _fill_in(table, C if correlations else None)
        mixed = (np.abs(L @ T) > SALIENT).all(axis=1).sum()
        kind = "normalised criterion" if normalize else "criterion"
        return (
            f"Turned by {signed(angle, 0)}°, the {kind} is {criterion:.4f}\n"
            f"Outside the grey cross, loading above {SALIENT:.2f} on both axes: "
            f"{mixed} of {len(L)} variables"
        )

    controls = {
        "angle": slider("Angle in degrees", 0, -90, 90),
        "normalize": toggle("Kaiser normalisation"),
        "reveal": toggle("Show every angle's criterion"),
        "correlations": toggle("Show the correlations"),
    }
    description = (
        "Eleven personality scales as points in the plane of two pairs' loadings, under axes that "
        "turn. Beside them are the varimax criterion and the correlations of the turned variates."
    )
    return Live(figure, draw, controls, description)


def _fill_in(table: Axes, C: Array | None) -> None:
    """The correlations of the turned variates, or question marks until they are asked for."""
    edges, shades = [-0.5, 0.5, 1.5], np.zeros((2, 2)) if C is None else C
    table.pcolormesh(edges, edges, shades, cmap=style.DIVERGING, clim=(-0.8, 0.8))
    for (i, j), value in np.ndenumerate(shades):
        words, ink = "?" if C is None else signed(value, 3), "white" if value > 0.5 else "black"
        table.text(j, i, words, color=ink, ha="center", va="center")
    if C is not None:
        caption = f"The diagonal always sums to {np.trace(C):.3f}"
        table.text(0.5, 2.02, caption, size="small", ha="center")
