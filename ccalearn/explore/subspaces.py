"""When can two column spaces no longer avoid each other?"""

import numpy as np
from matplotlib.axes import Axes

from ccalearn.aliases import Array
from ccalearn.explore.controls import slider
from ccalearn.explore.live import Live, panels
from ccalearn.explore.shapes import fill
from ccalearn.plot import style

# We look down on the three dimensions from 25° above X's plane. The rows are across and up.
CAMERA = np.array([[1, 0, 0], [0, np.sin(np.radians(25)), np.cos(np.radians(25))]])
ROLL = np.radians(-15)  # tips y₂ out of X's plane, so the shared line is neither column alone
TILTS = np.arange(91)


def compute(p: int, q: int, tilt: int, turn: int) -> list[Array]:
    """Orthonormal columns for X and Y, their closest unit vectors, and r₁ at every tilt."""
    X, every_y = np.eye(3)[:, :p], _columns_of_y(turn)[:, :, :q]
    G, cosines, Ht = np.linalg.svd(X.T @ every_y)  # the columns are orthonormal: this is CCA
    u, v = X @ G[tilt, :, 0], every_y[tilt] @ Ht[tilt, 0]
    sign = np.copysign(1, u[0] + v[0])
    return [X, every_y[tilt], sign * u, sign * v, cosines[:, 0].clip(max=1)]


def subspaces() -> Live:
    """See why CCA finds a correlation of 1 when two column spaces run out of room.

    Four centred rows leave three dimensions. In them, the linear combinations of `p` variables of X
    and of `q` variables of Y each fill a line or a plane. `tilt` and `turn` move Y, in degrees. The
    first canonical correlation is the cosine of the smallest angle between the two.
    """
    figure, (space, curve) = panels(1.55, 1, height=4.1)
    space.set(xlim=(-1.45, 1.45), ylim=(-1.1, 1.1), aspect="equal")
    space.set_axis_off()
    curve.set(xlim=(0, 90), ylim=(0, 1.05), xticks=[0, 30, 60, 90])
    curve.set(xlabel="Tilt of Y (degrees)", ylabel="r₁, the cosine of the smallest angle")

    def draw(p: int, q: int, tilt: int, turn: int) -> str:
        X, Y, u, v, cosines = compute(p, q, tilt, turn)
        r = cosines[tilt]
        curve.plot(TILTS, cosines, color=style.CHANCE, linewidth=2)
        curve.plot(tilt, r, "o", color=style.ACCENT, mec="black", ms=10, clip_on=False, zorder=3)

        _span(space, X, style.X_COLOUR)
        _span(space, Y, style.Y_COLOUR)
        space.text(-1.12, 0.05, "X", color=style.X_COLOUR, size=14)
        across, up = CAMERA @ Y[:, 0] * 1.05 + 0.04
        space.text(across, up, "Y", color=style.Y_COLOUR, size=14)
        space.plot(0, 0, "o", color=style.OBSERVED, markersize=4, zorder=6)
        shapes = {2: "Two lines", 3: "A line and a plane", 4: "Two planes"}[p + q]
        room = f"p + q = {p + q} {'exceeds' if p + q > 3 else 'fits in'} n − 1 = 3 dimensions"
        if r > 1 - 1e-12:
            space.plot(*CAMERA @ np.outer(u, [-1, 1]), color=style.OBSERVED, linewidth=3, zorder=5)
            if p + q > 3:
                return f"{shapes} must share a line: r₁ = 1\n{room}, so no tilt or turn escapes."
            return f"{shapes} happen to overlap: r₁ = 1\n{room}, so the least tilt parts them."
        arc = np.linspace(u, v).T
        wedge = np.column_stack([np.zeros(3), 0.55 * arc / np.linalg.norm(arc, axis=0)])
        fill(space, *CAMERA @ wedge, color=style.ACCENT, alpha=0.75, zorder=4)
        space.plot(*CAMERA @ np.outer(u, [0, 1]), color=style.X_COLOUR, linewidth=2, zorder=5)
        space.plot(*CAMERA @ np.outer(v, [0, 1]), color=style.Y_COLOUR, linewidth=2, zorder=5)
        angle = np.degrees(np.arccos(r))
        return (
            f"{shapes} share only the origin: r₁ = {r:.4f}\n"
            f"{room}. The smallest angle is {angle:.3g}°."
        )

    controls = {
        "p": slider("p, variables in X", 2, 1, 2),
        "q": slider("q, variables in Y", 1, 1, 2),
        "tilt": slider("Tilt Y", 35, 0, 90, 5),
        "turn": slider("Turn Y", 45, -90, 90, 5),
    }
    description = (
        "The column spaces of X and Y as lines or planes in three dimensions, with the smallest "
        "angle between them, and a curve of r₁ against Y's tilt. For two planes it stays at 1."
    )
    return Live(figure, draw, controls, description)


def _columns_of_y(turn: float) -> Array:
    """Two orthonormal columns for each tilt: shape (tilts, 3, 2)."""
    up, around = np.radians(TILTS)[:, None], np.radians(turn)
    ahead, aside, above = np.array(
        [[np.cos(around), np.sin(around), 0], [-np.sin(around), np.cos(around), 0], [0, 0, 1]]
    )
    first = np.cos(up) * ahead + np.sin(up) * above
    second = np.cos(ROLL) * aside + np.sin(ROLL) * np.cross(first, aside)
    return np.stack([first, second], axis=-1)


def _span(ax: Axes, columns: Array, colour: str) -> None:
    """The column space, as a line or a disc that is fainter below the level of X."""
    level = not columns[2].any()
    if columns.shape[1] == 1:
        line = CAMERA @ (columns * [0, 1])
        ax.plot(*line, color=colour, linewidth=3, zorder=3)
        ax.plot(*-line, color=colour, linewidth=3, zorder=1, alpha=1 if level else 0.4)
        return
    highest = np.arctan2(columns[2, 1], columns[2, 0])
    for middle, zorder, alpha in [(highest, 3, 0.4), (highest + np.pi, 1, 0.15)]:
        angles = middle + np.linspace(-np.pi / 2, np.pi / 2)
        rim = columns @ [np.cos(angles), np.sin(angles)]
        zorder, alpha = (2, 0.25) if level else (zorder, alpha)
        fill(ax, *CAMERA @ rim, color=colour, alpha=alpha, zorder=zorder)
        ax.plot(*CAMERA @ rim, color=colour, linewidth=1, alpha=2 * alpha, zorder=zorder)
