"""Whether a fit would hold up: on new rows, in another sample, or without one of its rows."""

from typing import Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ccalearn.aliases import Array
from ccalearn.inference.bootstrap import BootstrapResult
from ccalearn.inference.validation import CrossValidation, SplitHalf
from ccalearn.inputs.errors import DataError, require_choice, require_count
from ccalearn.plot import style
from ccalearn.plot.arguments import require_pair, require_result
from ccalearn.plot.labels import place_labels
from ccalearn.plot.pair_charts import main_variables

MOST_PAIRS = 10


def validation(result: CrossValidation, *, ax: Axes | None = None) -> Axes:
    """Each pair's in-sample and held-out correlation, each over a bar up to its own chance level.

    Parameters
    ----------
    result : the result of `cross_validate`
        Its first 10 pairs are shown.
    ax : Axes, optional
    """
    require_result(result, CrossValidation, "cross_validate(fit)")
    pairs = result.held_out.index[:MOST_PAIRS]
    ax = style.axes(ax, size=(max(6.4, 0.85 * len(pairs)), 4))
    ax.set(xticks=pairs, xlabel="Pair", ylabel="Correlation", xlim=(0.4, len(pairs) + 0.6))
    for name, shift, colour, marker, r, chance in (
        ("in sample", -0.2, *style.SAMPLE, result.in_sample, result.in_sample_chance),
        ("held out", 0.2, *style.UNSEEN, result.held_out, result.held_out_chance),
    ):
        places = pairs.to_numpy() + shift
        bars = ax.bar(places, chance[pairs], 0.36, color=style.CHANCE, alpha=0.45)
        ax.plot(places, r[pairs], marker, color=colour, label=name)
        for point in zip(places, r[pairs], strict=True):
            text, away = style.signed(point[1]), (0, 6 if point[1] >= 0 else -13)  # from zero
            ax.annotate(text, point, away, textcoords="offset points", ha="center", size="small")
    bars.set_label("chance (95% of shuffles)")
    ax.axhline(0, **style.GUIDE)
    lowest = result.held_out[pairs].min()
    ax.set_ylim(lowest - 0.13 if lowest < 0.03 else 0, 1.1)
    r, chance = style.signed(result.held_out[1]), style.signed(result.held_out_chance[1])
    return style.headline(ax, f"Pair 1 holds out at {r}, where chance reaches {chance}")


def running_composite(result: SplitHalf, *, ax: Axes | None = None) -> Axes:
    """The pooled held-out correlation after each split, for the first 4 pairs.

    Parameters
    ----------
    result : the result of `split_half`
    ax : Axes, optional
    """
    require_result(result, SplitHalf, "split_half(fit)")
    ax, held_out = style.axes(ax), result.held_out.map(style.signed)
    for pair, dashes in zip(result.history, ["-", "--", "-.", ":"], strict=False):
        label = f"pair {pair}: {held_out[pair]} ({result.in_sample[pair]:.2f} in sample)"
        ax.plot(result.history[pair], dashes, color=style.HELD_OUT, label=label)
    ax.plot(result.history.iloc[-1:, :4], style.HELD_OUT_MARKER, color=style.HELD_OUT)
    ax.axhline(0, **style.GUIDE)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set(xlabel="Random splits so far", ylabel="Held-out correlation, pooled", ymargin=0.1)
    title = f"Fitted on half the rows, pair 1 holds out at {held_out[1]}"
    return style.headline(ax, title, ncols=2, handlelength=3.5)


def draw_intervals(
    ax: Axes | None, sets: list[pd.DataFrame], filled: str
) -> tuple[Axes, list[Array]]:
    """Each set's largest values, on lines from `low` to `high` if it has those columns.

    A mark is solid where the column named by `filled` is true. Returns as `named_axes` does.
    """
    shown = [table.iloc[main_variables(table["value"])] for table in sets]
    ax, lines = style.named_axes(ax, *(table.index for table in shown))
    for table, y, (colour, marker) in zip(shown, lines, style.SETS.values(), strict=True):
        if "low" in table:
            ax.hlines(y, table["low"], table["high"], color=colour, linewidth=2)
        faces = np.where(table[filled], colour, "white")
        ax.scatter(table["value"], y, marker=marker, c=faces, edgecolors=colour, zorder=3)
    ax.axvline(0, **style.GUIDE)
    return ax, lines


def intervals(
    result: BootstrapResult,
    *,
    kind: Literal["loadings", "weights"] = "loadings",
    pair: int = 1,
    ax: Axes | None = None,
) -> Axes:
    """One pair's loadings or weights with their bootstrap intervals. Hollow marks may be zero.

    Parameters
    ----------
    result : the result of `bootstrap`
        Of a set with more than 15 variables, the 15 with the largest values are shown.
    kind : {"loadings", "weights"}
        Weights are standardised.
    pair : int
        The pair to show, counting from 1.
    ax : Axes, optional
    """
    require_result(result, BootstrapResult, "bootstrap(fit)")
    require_choice("kind", kind, ("loadings", "weights"))
    require_pair(pair, len(result.swap_rate))
    field, sets = "loadings" if kind == "loadings" else "weights_std", []
    parts = {"value": result.estimate, "low": result.low, "high": result.high}
    for side in "xy":
        table = pd.DataFrame({k: getattr(v, f"{side}_{field}")[pair] for k, v in parts.items()})
        sets.append(table.assign(clear=(table["low"] > 0) | (table["high"] < 0)).dropna())
    ax, lines = draw_intervals(ax, sets, filled="clear")
    for whole, y, (side, (colour, _)) in zip(sets, lines, style.SETS.items(), strict=True):
        cut = f", largest {len(y)} of {len(whole):,}" if len(y) < len(whole) else ""
        name = f"{side} set{cut}"
        beside = ax.get_yaxis_transform()
        ax.text(1.01, y.mean(), name, color=colour, transform=beside, rotation=270, va="center")
    if kind == "loadings":
        ax.set_xlim(-1.05, 1.05)
    ax.locator_params(axis="x", nbins=6)  # more would collide in side-by-side panels
    name = "Loading" if kind == "loadings" else "Standardised weight"
    ax.set_xlabel(f"{name}, with its {100 * result.level:g}% bootstrap interval")
    clear = pd.concat(sets)["clear"]
    title = f"Pair {pair}: {clear.sum():,} of {len(clear):,} {kind} stay clear of zero"
    return style.headline(ax, title)


def influence(
    changes: pd.DataFrame, *, pair: int = 1, n_labels: int = 3, ax: Axes | None = None
) -> Axes:
    """How a correlation changes without each row, naming the rows that move it most.

    Parameters
    ----------
    changes : the result of `influence`
    pair : int
        The pair to show, counting from 1.
    n_labels : int
        How many rows to name. With 0 the figure names nobody.
    ax : Axes, optional
    """
    require_count("n_labels", n_labels, least=0)
    require_result(changes, pd.DataFrame, "influence(fit)")
    if list(changes.columns) != list(range(1, changes.shape[1] + 1)):
        raise DataError("This figure needs the result of influence(fit), with a column per pair.")
    require_pair(pair, changes.shape[1])
    change = changes.iloc[:, pair - 1].to_numpy()
    ax, rows = style.axes(ax, size=(6.4, 3.6)), np.arange(1, len(change) + 1)
    top = style.largest(np.abs(change), min(max(n_labels, 1), np.isfinite(change).sum()))
    if not len(top):
        raise DataError(f"Pair {pair} needs every one of the rows. Choose an earlier pair.")
    ax.axhline(0, **style.GUIDE)
    ax.plot(rows, change, "o", color=style.OBSERVED, markersize=3.5 if len(rows) < 300 else 1.5)
    ax.vlines(rows[top], 0, change[top], color=style.ACCENT)
    ax.plot(rows[top], change[top], "o", color=style.ACCENT)
    ax.margins(0.05, 0.25)
    points = np.column_stack([rows, change])
    place_labels(ax, points[top[:n_labels]], changes.index[top[:n_labels]], avoid=points)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="Row left out, in the order of the data", ylabel=f"Change in r of pair {pair}")
    row = f"row '{style.names(changes.index[top])[0]}'" if n_labels else "one row"
    most = change[top[0]]
    moves = "falls" if most < 0 else "rises"
    return style.headline(ax, f"Without {row}, r {moves} by {abs(most):.3f}")
