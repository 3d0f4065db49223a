"""Figures to read beside a map: what each axis holds, who made it, and who is shown well."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ccalearn.inference.axes import AxisTest
from ccalearn.inputs.errors import joined, require_count
from ccalearn.plot import style
from ccalearn.plot.arguments import require_result
from ccalearn.plot.map_content import (
    LOOKS,
    MapFit,
    inertia_shown,
    poorly_shown_below,
    require_fit,
    require_side,
)
from ccalearn.results.mca_result import MCAResult
from ccalearn.results.points import require_axes

AXIS_COLOUR = "0.25"  # an axis belongs to neither the rows nor the columns
# A threshold that bars are compared with.
THRESHOLD: dict[str, Any] = {"color": style.ACCENT, "linestyle": "--"}
ON_WHITE: dict[str, Any] = {"size": 8, "padding": 2, "bbox": {"fc": "white", "lw": 0, "pad": 0.5}}


def _axes_named(axes: list[int]) -> str:
    return f"{'axes' if axes[1:] else 'axis'} {joined(axes, len(axes))}"


def scree(
    fit: MapFit, test: AxisTest | None = None, *, top: int = 15, ax: Axes | None = None
) -> Axes:
    """Each axis's share of the inertia, against that of an average axis.

    Parameters
    ----------
    fit : CAResult or MCAResult
        An MCA shows Greenacre's adjusted shares beside the raw ones.
    test : AxisTest, optional
        The result of `axis_test`. Axes that it did not find significant are grey, or hollow.
    top : int
        The most axes to show.
    ax : matplotlib Axes, optional
    """
    leading = require_axes(require_fit(fit).eigenvalues, None)
    require_result(test, AxisTest | None, "axis_test(fit) as its test")
    percent, average = fit.percent.head(require_count("top", top)), 100 / len(fit.percent)
    ax = style.axes(ax)
    if isinstance(fit, MCAResult):
        adjusted = fit.greenacre.percent.head(top)
        ax.bar(percent.index - 0.2, percent, 0.4, color=style.CHANCE, label="raw")
        bars = ax.bar(
            adjusted.index + 0.2, adjusted, 0.4, color=AXIS_COLOUR, label="adjusted (Greenacre)"
        )
        if test is not None and (noise := bars[test.n_significant :]):
            for bar in noise:
                bar.set(facecolor="white", edgecolor=AXIS_COLOUR)
            noise[0].set_label("not shown to be real")
        ax.bar_label(bars, [f"{v:.1f}" if v > average else "" for v in adjusted], **ON_WHITE)
    else:
        real = len(percent) if test is None else test.n_significant
        for part, colour, label in (
            (percent.iloc[:real], AXIS_COLOUR, None if test is None else "significant"),
            (percent.iloc[real:], style.CHANCE, "not shown to be real"),
        ):
            if len(part):
                bars = ax.bar(part.index, part, color=colour, label=label)
                ax.bar_label(bars, fmt="%.1f", **ON_WHITE)
    ax.axhline(average, label=f"average axis, {average:.3g}%", **THRESHOLD)
    ax.set(xlabel="Axis", ylabel="Share of the inertia (%)", ymargin=0.1)
    ax.set(xticks=percent.index[:: 1 + len(percent) // 20], xlim=(0.3, len(percent) + 0.7))
    subject = f"{_axes_named(leading).capitalize()} {'hold' if leading[1:] else 'holds'}"
    title = f"{subject} {inertia_shown(fit, leading, isinstance(fit, MCAResult))}"
    return style.headline(ax, title, ncols=2 if len(ax.get_legend_handles_labels()[0]) > 3 else 3)


def contributions(
    fit: MapFit, axes: Any = 1, side: str | None = None, *, top: int = 25, ax: Axes | None = None
) -> Axes:
    """Which points made an axis: their contributions, against the average one.

    Parameters
    ----------
    fit : CAResult or MCAResult
    axes : int or list of ints
        For several axes, the shares of their joint inertia. For one, each bar names its pole.
    side : {"rows", "columns"}, optional
        By default a CA's rows, or an MCA's categories.
    top : int
        The most points to show, largest first.
    ax : matplotlib Axes, optional
    """
    chosen, (side, noun) = require_axes(require_fit(fit).eigenvalues, axes), require_side(fit, side)
    points = getattr(fit, side)
    shares, average = points.contribution_to(chosen), 100 / len(points)
    order = style.largest(shares, require_count("top", top))
    shown, colour = shares.iloc[order], LOOKS[side][0]
    ax, (lines,) = style.named_axes(ax, shown.index)
    negative = (points.principal[chosen[0]].to_numpy()[order] < 0) & (len(chosen) == 1)
    for part, pole, face in (
        (~negative, "positive", colour),
        (negative, "negative", (colour, 0.25)),
    ):
        if part.any():
            label = f"{pole} pole" if len(chosen) == 1 else None
            ax.barh(lines[part], shown[part], 0.7, facecolor=face, edgecolor=colour, label=label)
    ax.axvline(average, label=f"average, {average:.3g}%", **THRESHOLD)
    cut = f", largest {len(shown)}" if len(shown) < len(shares) else ""
    ax.set_xlabel(f"Contribution to {_axes_named(chosen)} (%){cut}")
    above = (shares > average + 1e-9).sum()
    return style.headline(ax, f"Above the average: {above:,} of {len(shares):,} {noun}")


def cos2(
    fit: MapFit, axes: Any = None, side: str | None = None, *, top: int = 25, ax: Axes | None = None
) -> Axes:
    """How well a map shows each point: its cos² on each axis, stacked, best shown first.

    Parameters
    ----------
    fit : CAResult or MCAResult
    axes : int or list of ints, optional
        The first two by default.
    side : {"rows", "columns"}, optional
        By default a CA's rows, or an MCA's categories.
    top : int
        The most points to show. Of more, the largest contributors to these axes are kept.
    ax : matplotlib Axes, optional
    """
    chosen, (side, noun) = require_axes(require_fit(fit).eigenvalues, axes), require_side(fit, side)
    points = getattr(fit, side)
    quality, bar = points.quality(chosen).to_numpy(), poorly_shown_below(fit, chosen)
    kept = style.largest(points.contribution_to(chosen), require_count("top", top))
    shown = points.cos2[chosen].iloc[kept[np.argsort(-quality[kept])]].fillna(0)
    ax, (lines,) = style.named_axes(ax, shown.index)
    starts = shown.cumsum(axis=1) - shown
    for k, axis in enumerate(chosen):
        shade = LOOKS[side][0], 1 - k / len(chosen)
        ax.barh(lines, shown[axis], 0.7, left=starts[axis], fc=shade, label=f"axis {axis}")
    ax.axvline(bar, label=f"faded on the map below {bar:g}", **THRESHOLD)
    cut = f", for the {len(shown)} main contributors" if len(shown) < len(points) else ""
    ax.set(xlim=(0, 1), xlabel=f"cos² on {_axes_named(chosen)}{cut}")
    return style.headline(ax, f"Poorly shown: {(quality < bar).sum():,} of {len(points):,} {noun}")
