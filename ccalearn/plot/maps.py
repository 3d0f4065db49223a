"""The map of a CA or an MCA."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import hsv_to_rgb, to_hex, to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import Ellipse
from matplotlib.text import Annotation
from numpy.typing import ArrayLike
from scipy.special import chdtri

from ccalearn.inference.axes import require_counts_fit
from ccalearn.inference.map_checks import point_covariances
from ccalearn.inputs.counts import is_whole
from ccalearn.inputs.errors import require_share
from ccalearn.plot import map_content as content
from ccalearn.plot import style
from ccalearn.plot.labels import place_labels
from ccalearn.plot.map_content import ARROWS, LOOKS, OTHER, MapFit
from ccalearn.results.ca_result import CAResult
from ccalearn.results.points import require_axes

ORIGIN: dict[str, Any] = {**style.GUIDE, "linestyle": ":", "zorder": 0}
VARIABLE_COLOURS = [style.X_COLOUR, style.Y_COLOUR, style.TRUTH, style.HELD_OUT, style.ACCENT]
MOST_KEYS = 30  # variables in the legend of an MCA's map


def _looks(points: pd.DataFrame) -> dict[tuple[str, Any], tuple[str, str]]:
    """A colour and a marker for each side and group: a side of a CA, or a variable of an MCA."""
    groups = list(dict.fromkeys(zip(points["side"], points["group"], strict=True)))
    if all(side == group for side, group in groups):
        return {group: LOOKS[group[0]] for group in groups}
    looks = {("rows", "rows"): (style.CHANCE, "o")} if ("rows", "rows") in groups else {}
    for k, group in enumerate(group for group in groups if group[0] == "columns"):
        # Past the course's colours, hues a golden angle apart stay as distinct as any can.
        further = to_hex(tuple(hsv_to_rgb(((0.7 + k * 0.618) % 1, 0.9, (0.35, 0.85, 0.6)[k % 3]))))
        looks[group] = [*VARIABLE_COLOURS[k:], further][0], "o^sDvPX"[k % 7]
    return looks


def draw_points(ax: Axes, points: pd.DataFrame, busy: ArrayLike = ()) -> None:
    """Add the markers, arrows and labels of `map_points`, and change nothing else on the Axes.

    The labels keep off any `busy` points if they can.
    """
    xy, inks = np.column_stack([points["x"], points["y"]]), np.zeros((len(points), 4))
    extra, faded, arrow, labelled = (
        points[flag].to_numpy() for flag in ("supplementary", "faded", "arrow", "labelled")
    )
    for (side, group), (colour, marker) in _looks(points).items():
        crowd = (points["side"] == side).to_numpy()
        own = crowd & (points["group"] == group).to_numpy()
        inks[own] = to_rgba_array(colour)
        inks[own & faded, 3] = 0.3
        # Among many points, the unlabelled ones are a backdrop.
        backdrop = own & ~labelled & (crowd.sum() > content.MOST_LABELS)
        small = 7 if crowd.sum() > 100 else 18
        for part, size, zorder in ((backdrop, small, 1), (own & ~backdrop, 34, 2)):
            if part.any():
                faces = np.where(extra[part, None], 1.0, inks[part])
                look = {"edgecolors": inks[part], "linewidths": 1.2 * extra[part], "zorder": zorder}
                ax.scatter(xy[part, 0], xy[part, 1], s=size, c=faces, marker=marker, **look)
        if len(tips := xy[own & arrow & ~backdrop]):
            ax.plot(*style.segments((0, 0), tips), color=colour, lw=0.8, alpha=0.45, zorder=1)

    inks[:, :3] *= 0.7  # small letters need more contrast than markers do
    inks[faded, 3] = 0.85
    # The middle of a map is the most crowded, so its labels choose their places first.
    order = np.flatnonzero(labelled)[np.argsort(np.hypot(*xy[labelled].T), kind="stable")]
    texts, size = points["text"].iloc[order], 9 if len(order) <= 30 else 8
    avoid = np.vstack([xy[~labelled], np.reshape(busy, (-1, 2))])
    labels = place_labels(ax, xy[order], texts, colours=inks[order], avoid=avoid, fontsize=size)
    for text, supplementary in zip(labels.texts, extra[order], strict=True):
        text.set_fontstyle("italic" if supplementary else "normal")


def _draw_plane(ax: Axes, points: pd.DataFrame) -> None:
    """Two axes, at equal scales."""
    draw_points(ax, points)
    ax.axhline(0, **ORIGIN)
    shared = ax.get_shared_x_axes().get_siblings(ax) + ax.get_shared_y_axes().get_siblings(ax)
    # Fill the space if matplotlib can, which is not for shared axes.
    ax.set_aspect("equal", adjustable="datalim" if len(shared) == 2 else "box")


def _draw_lines(ax: Axes, points: pd.DataFrame) -> None:
    """One axis, with a line for each side that the labels keep off."""
    lines, along = points["y"].unique(), 1.3 * np.linspace(points["x"].min(), points["x"].max(), 80)
    draw_points(ax, points, busy=[(x, y) for y in lines for x in along])
    for y in lines:
        ax.axhline(y, zorder=0, **style.GUIDE)
    ax.set(ylim=(-1.5, 1.5), yticks=[])
    ax.spines["left"].set_visible(False)


def _draw_ellipses(
    ax: Axes, fit: CAResult, points: pd.DataFrame, scaling: str, axes: list[int], level: float
) -> None:
    """Confidence regions for the labelled points that are in principal coordinates."""
    radius = np.sqrt(chdtri(len(axes), 1 - level))
    fill = 0.07 if points["labelled"].sum() <= 20 else 0.015  # many fills would bury the labels
    for (side, extra), group in points.groupby(["side", "supplementary"]):
        chosen = group["labelled"].to_numpy()
        cloud = getattr(fit, f"sup_{side}" if extra else side)
        if side == ARROWS[scaling] or not is_whole(cloud.counts.to_numpy()):
            continue
        centres, colour = group[["x", "y"]].to_numpy()[chosen], LOOKS[side][0]
        covariances = point_covariances(cloud, getattr(fit, OTHER[side]), axes)[chosen]
        for centre, covariance in zip(centres, covariances, strict=True):
            variances, turn = np.linalg.eigh(covariance)
            widths = 2 * radius * np.sqrt(variances.clip(min=0))
            height, angle = 0.16, 0.0  # on one axis, where bars would hide each other
            if len(axes) == 2:
                height, angle = widths[1], np.degrees(np.arctan2(turn[1, 0], turn[0, 0]))
            look: dict[str, Any] = {"fc": (colour, fill), "ec": (colour, 0.45), "lw": 0.7}
            ax.add_patch(Ellipse(centre, widths[0], height, angle=angle, **look))


class Caption(Annotation):
    """Small print under an Axes, wrapped afresh to whatever width the Axes has."""

    def __init__(self, words: str, ax: Axes) -> None:
        under = ("axes fraction", ax.xaxis.label)
        super().__init__(words, (0, 0), (0, -6), under, "offset points", va="top", size=8.5)
        self.set(color="0.25", clip_on=False, gid="caption")
        self.words, self._frame = words, ax.bbox

    def update_positions(self, renderer: Any) -> None:
        letters = self._frame.width / renderer.points_to_pixels(4.8)
        self.set_text(textwrap.fill(self.words, max(20, int(letters))))
        super().update_positions(renderer)


def _keys(fit: MapFit, points: pd.DataFrame) -> dict[str, Line2D]:
    """The legend's entries by their text: one for each kind of point."""
    keys, looks = {}, _looks(points)
    kinds = points[["side", "group", "supplementary"]].drop_duplicates()
    for side, group, extra in kinds.head(MOST_KEYS).to_numpy():
        (colour, marker), text = looks[side, group], content.nouns(fit)[side]
        if group != side:
            (text,) = style.names([group])
        elif extra:
            text = f"supplementary {text}"
        elif variable := content.variable_name(fit, side):
            text = f"{text}: {style.names([variable])[0]}"
        face = "white" if extra else colour
        keys[text] = Line2D([], [], color=colour, marker=marker, mfc=face, ls="", label=text)
    return keys


def ca_map(
    fit: MapFit,
    scaling: str = "symmetric",
    axes: Any = None,
    *,
    show: str | None = None,
    max_labels: int | None = None,
    adjusted: bool = False,
    ellipses: bool = False,
    level: float = 0.95,
    caption: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """The map of a CA or an MCA, with a caption that says how it may be read.

    Points with a cos² below 0.4 are faded (in an MCA, below the map's share of the inertia), and
    supplementary ones are hollow. A label that finds no free place is hidden.

    Parameters
    ----------
    fit : CAResult or MCAResult
    scaling : {"symmetric", "row-principal", "column-principal", "contribution"}
        Both sides in principal coordinates; one side, with the other in standard coordinates; or
        the rows, with the columns' standard coordinates times the roots of their masses.
    axes : int or pair of ints, optional
        The first two by default, or the only one.
    show : {"both", "rows", "columns"}, optional
        Both by default, except that an MCA's symmetric map shows only its columns, the categories.
    max_labels : int, optional
        How many of each side's largest contributors to label. By default, all of up to 30 points,
        and otherwise 20, or fewer if the names are long. An MCA labels every category that has
        room, and no individual.
    adjusted : bool
        For an MCA, rescale each axis to Greenacre's adjusted inertia, and print his percentages.
        By default both the coordinates and the percentages are raw.
    ellipses : bool
        Draw confidence regions at `level` around labelled points in principal coordinates. They
        grow on weak axes, which lean towards the sample's accidents. Needs a CA of counts.
    level : float
    caption : bool
        False leaves the caption out, for a paper that sets its own.
    ax : matplotlib Axes, optional

    Returns
    -------
    Axes
    """
    points = content.map_points(
        fit, scaling, axes, show=show, max_labels=max_labels, adjusted=adjusted
    )
    chosen, text = require_axes(fit.eigenvalues, axes), content.reading(fit, scaling, axes, points)
    if ellipses:
        fit = require_counts_fit(fit, "A confidence ellipse")
        require_share("level", level, 0.95)
    xy, names = points[["x", "y"]].to_numpy(), style.names(points["text"][points["labelled"]])
    crowd = max(len(names), len("".join(names)) / 12)  # long labels count for several
    width, spans = (7.0 if crowd <= 30 else 8.4), np.ptp(np.vstack([xy, [0, 0]]), axis=0)
    if len(chosen) == 2:
        draw, shape = _draw_plane, np.clip(spans[1] / spans[0], 0.4 + crowd / 150, 0.85)
    else:
        draw, shape = _draw_lines, min(0.22 + crowd / 110, 0.7)
    by_variable = (points["group"] != points["side"]).any()
    ax = style.axes(ax, (width + 1.2 * by_variable, 1.4 + (width - 0.7) * shape))
    ax.axvline(0, **ORIGIN)
    draw(ax, points)
    if ellipses and isinstance(fit, CAResult):
        _draw_ellipses(ax, fit, points, scaling, chosen, level)
        text += f" Ellipses span {100 * level:g}% confidence regions, given the axes."
    # Room for labels. Plain margins would be given up to make the scales equal.
    ax.update_datalim([xy.min(axis=0) - 0.05 * spans.max(), xy.max(axis=0) + 0.05 * spans.max()])
    ax.autoscale_view()
    for axis, edge in zip(chosen, (ax.xaxis, ax.yaxis), strict=False):
        edge.set_label_text(content.axis_title(fit, axis, adjusted))
    if caption:
        ax.add_artist(Caption(text, ax))
    title = f"{scaling.capitalize()} map: {content.inertia_shown(fit, chosen, adjusted)}"
    keys = _keys(fit, points)
    if by_variable:
        style.legend_beside(ax, list(keys.values()), list(keys), "Variable")
        return style.headline(ax, title)
    # The legend has a frame, or its markers would pass for points of the map.
    return style.headline(ax, title, list(keys.values()), frameon=True)
