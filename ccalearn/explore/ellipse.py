"""Along which direction does a cloud of points vary most?"""

import numpy as np
from numpy.typing import ArrayLike

from ccalearn.aliases import Array
from ccalearn.explore.controls import slider, toggle
from ccalearn.explore.live import Live, panels
from ccalearn.explore.shapes import arrow
from ccalearn.methods.linalg import whiten
from ccalearn.plot import style
from ccalearn.plot.style import signed

ANGLES = np.arange(181)


def direction(degrees: ArrayLike) -> Array:
    """The vector of length 1 at each angle, anticlockwise from the x₁ axis."""
    return np.stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))], axis=-1)


def compute(correlation: float, sd: float) -> tuple[Array, Array, Array, Array]:
    """S, the variance aᵀSa at each angle, and S's eigenvalues and their angles, largest first."""
    S = np.array([[1, correlation * sd], [correlation * sd, sd**2]])
    a = direction(ANGLES)
    eigenvalues, (across, up) = np.linalg.eigh(S)
    angles = np.degrees(np.arctan2(up, across)).round(6) % 180
    return S, np.sum(a @ S * a, axis=1), eigenvalues[::-1], angles[::-1]


def ellipse() -> Live:
    """Turn a direction through a cloud of points, and find where their variance is largest.

    x₁ has standard deviation 1 and x₂ has `sd`, with the given `correlation`. The ellipse lies two
    standard deviations out. `angle` turns the direction a, in degrees, and `reveal` shows the
    eigenvectors of the covariance matrix S, with the variance at every angle.
    """
    # Sixty points with variances of exactly 1 and no correlation, to be given exactly S.
    noise = np.random.default_rng(3).standard_normal((60, 2))
    noise -= noise.mean(axis=0)
    white = whiten(noise)[0] * np.sqrt(len(noise) - 1)

    figure, (plane, curve) = panels(1.15, 1, height=4.7)
    plane.set(xlim=(-4.4, 4.4), ylim=(-4.4, 4.4), xlabel="x₁", ylabel="x₂", aspect="equal")
    curve.set(xlim=(-6, 186), ylim=(-0.4, 4.4), xticks=ANGLES[::45], yticks=range(4))
    curve.set(xlabel="Angle of a, in degrees", ylabel="Variance along a")
    curve.text(40, 4, "S =", size=12, ha="right", va="center")
    for edge, lip in [(49, 53), (129, 125)]:
        curve.plot([lip, edge, edge, lip], [3.65, 3.65, 4.35, 4.35], color="black", linewidth=1)

    def draw(angle: int, correlation: float, sd: float, reveal: bool) -> str:
        S, variances, eigenvalues, angles = compute(correlation, sd)  # in ccalearn.explore.ellipse
        # root.T @ root = S, so root stretches a round cloud, or a circle, into the shape of S.
        a, root = direction(angle), np.linalg.cholesky(S).T
        points = white @ root
        circle = direction(2 * ANGLES)  # all the way round
        shadows = np.outer(points @ a, a)
        plane.plot(*(2 * circle @ root).T, color=style.X_COLOUR, linewidth=2)
        plane.plot(*style.segments(points, shadows), color="0.8", linewidth=0.6, zorder=1)
        plane.plot(*points.T, "o", color=style.X_COLOUR, markersize=3.5, alpha=0.7)
        plane.plot(*shadows.T, "o", color=style.OBSERVED, markersize=3)
        arrow(plane, -3.8 * a, 3.8 * a, style.OBSERVED, 1)
        plane.text(4.1 * a[0], 4.1 * a[1], "a", size=13, weight="bold", ha="center", va="center")
        curve.plot([angle] * 2, [0, variances[angle]], "o-", color=style.OBSERVED, markevery=[1])
        for (i, j), entry in np.ndenumerate(S):
            curve.text(84 + 38 * j, 4.17 - 0.34 * i, signed(entry), ha="right", va="center")

        tied = np.isclose(*eigenvalues)
        if reveal:
            curve.plot(ANGLES, variances, color=style.CHANCE, linewidth=2, zorder=1)
            curve.plot(angles, eigenvalues, zorder=1.5, markersize=8, **style.DIAMOND)
            for name, value, at in zip(["λ₁", "λ₂"], eigenvalues, angles, strict=True):
                arrow(plane, (0, 0), 2 * np.sqrt(value) * direction(at), style.ACCENT, 3)
                height = value + (0.16 if name == "λ₁" else -0.3)
                curve.text(np.clip(at, 25, 160), height, f"{name} = {value:.2f}", ha="center")
        if tied:
            story = "The ellipse is a circle, so every direction has the same variance."
        elif reveal:
            story = "The eigenvectors (orange) lie at {:.0f}° and {:.0f}°.".format(*angles)
            story += " The variances along them are the eigenvalues."
        elif variances[angle] == variances[::5].max():
            story = "No other stop of the slider gives more: this is the long axis of the ellipse."
        else:
            story = "The black dots are the projections. Another direction spreads them more."
        along = f"({signed(a[0])}, {signed(a[1])})"
        return f"The variance along a = {along} is {variances[angle]:.2f}\n{story}"

    controls = {
        "angle": slider("Angle of a", 0, 0, 180, 5),
        "correlation": slider("Correlation of x₁, x₂", 0.6, -0.95, 0.95, 0.05),
        "sd": slider("SD of x₂", 1, 0.5, 1.5, 0.1),
        "reveal": toggle("Show the eigenvectors"),
    }
    description = (
        "A cloud of points with its covariance ellipse, projected onto a direction that turns. "
        "Beside it are the covariance matrix and the variance of the projections."
    )
    return Live(figure, draw, controls, description)
