"""Shapes for the moving part of a picture, which paint more quickly than matplotlib's own."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike

from ccalearn.plot import style


def arrow(
    ax: Axes, start: ArrayLike, end: ArrayLike, colour: str, width: float = 2, zorder: float = 3
) -> None:
    """An arrow as one line, for Axes of equal aspect: much quicker than `ax.annotate`."""
    tail, tip = (complex(*np.asarray(point)) for point in (start, end))
    if length := abs(tip - tail):
        barb = (tail - tip) * min(0.025 * np.ptp(ax.get_xlim()) / length, 0.5)
        path = np.array([tail, tip, np.nan, tip + barb * (1 + 0.4j), tip, tip + barb * (1 - 0.4j)])
        ax.plot(path.real, path.imag, color=colour, lw=width, solid_capstyle="round", zorder=zorder)


def fill(ax: Axes, x: ArrayLike, y: ArrayLike, **look: Any) -> None:
    """Fill an outline: much quicker than `ax.fill`."""
    ax.add_artist(Polygon(np.column_stack([x, y]), linewidth=0, **look))


def shade(ax: Axes, x: Any, heights: ArrayLike, **look: Any) -> None:
    """Fill from zero up to a curve."""
    fill(ax, np.r_[x[0], x, x[-1]], np.r_[0, heights, 0], **look)


def histogram(ax: Axes, edges: ArrayLike, heights: ArrayLike) -> None:
    """Grey bars, as one shape."""
    shade(ax, np.repeat(edges, 2)[1:-1], np.repeat(heights, 2), color=style.CHANCE)
