"""Whether a fit would hold up: on new rows, in another sample, or without one of its rows."""

from typing import Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ccalearn.inference.bootstrap import BootstrapResult
from ccalearn.inference.validation import CrossValidation, SplitHalf
from ccalearn.methods.errors import DataError, require_choice
from ccalearn.plot import style
from ccalearn.plot.arguments import require_pair, require_result
from ccalearn.plot.labels import place_labels
from ccalearn.plot.pairs import MOST_VARIABLES

MOST_PAIRS, MOST_CURVES, NAMED_ROWS = 10, 4, 3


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
    kinds = [
        ("in sample", -0.2, "o", style.OBSERVED, result.in_sample, result.in_sample_chance),
        (
            "held out",
            0.2,
            style.HELD_OUT_MARKER,
            style.HELD_OUT,
            result.held_out,
            result.held_out_chance,
        ),
    ]
    for name, shift, marker, colour, r, chance in kinds:
        places = pairs + np.float64(shift)
        bars = ax.bar(places, chance[pairs], 0.36, color=style.CHANCE, alpha=0.45)
        ax.plot(places, r[pairs], marker, color=colour, label=name)
        for place, value in zip(places, r[pairs], strict=True):
            ax.annotate(
                f"{value:z.2f}", (place, value), (0, 6), textcoords="offset points", ha="center"
            ).set_fontsize("small")
    bars.set_label("chance (95% of shuffles)")
    ax.axhline(0, color=style.CHANCE, linewidth=0.8)
    ax.set(xticks=pairs, xlabel="Pair", ylabel="Correlation", xlim=(0.4, len(pairs) + 0.6))
    ax.set_ylim(min(0, result.held_out[pairs].min() - 0.06), 1.22)
    ax.set_yticks([tick for tick in ax.get_yticks() if ax.get_ylim()[0] <= tick <= 1.001])
    ax.legend(loc="upper center", ncols=3, frameon=False, fontsize="small")
    ax.set_title(
        f"Pair 1 holds out at {result.held_out[1]:z.2f}, "
        f"where chance reaches {result.held_out_chance[1]:z.2f}"
    )
    return ax


def running_composite(result: SplitHalf, *, ax: Axes | None = None) -> Axes:
    """The pooled held-out correlation after each split, for the first 4 pairs.

    Parameters
    ----------
    result : the result of `split_half`
    ax : Axes, optional
    """
    require_result(result, SplitHalf, "split_half(fit)")
    ax, history = style.axes(ax), result.history.iloc[:, :MOST_CURVES]
    for pair, line in zip(history, ["-", "--", "-.", ":"], strict=False):
        label = (
            f"pair {pair}: {result.held_out[pair]:z.2f} ({result.in_sample[pair]:.2f} in sample)"
        )
        ax.plot(
            history[pair],
            style.HELD_OUT_MARKER + line,
            color=style.HELD_OUT,
            markevery=[-1],
            label=label,
        )
    ax.axhline(0, color=style.CHANCE, linewidth=0.8)
    ax.margins(y=0.1)
    low, high = ax.get_ylim()
    ax.set_ylim(low, high + 0.22 * (high - low))  # room for the legend
    ax.set_yticks([tick for tick in ax.get_yticks() if low <= tick <= min(high, 1.001)])
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set(xlabel="Random splits so far", ylabel="Held-out correlation, pooled")
    ax.legend(loc="upper center", ncols=2, frameon=False, fontsize="small", handlelength=3.5)
    ax.set_title(f"Fitted on half the rows, pair 1 holds out at {result.held_out[1]:z.2f}")
    return ax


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
    shown = [
        t[t["value"].abs().rank(ascending=False, method="first") <= MOST_VARIABLES] for t in sets
    ]
    ax = style.axes(ax, size=(6.4, 1.6 + 0.26 * sum(map(len, shown))))
    places = np.arange(len(shown[0])), len(shown[0]) + 0.6 + np.arange(len(shown[1]))
    for table, whole, y, side in zip(shown, sets, places, "XY", strict=True):
        name, (colour, marker) = f"{side} set", style.SETS[side]
        ax.hlines(y, table["low"], table["high"], color=colour, linewidth=2)
        faces = np.where(table["clear"], colour, "white")
        ax.scatter(table["value"], y, marker=marker, c=faces, edgecolors=colour, zorder=3)
        name += f", largest {len(table)} of {len(whole):,}" * (len(table) < len(whole))
        beside = ax.get_yaxis_transform()
        ax.text(1.01, y.mean(), name, color=colour, transform=beside, rotation=270, va="center")
    ax.set_yticks(np.concatenate(places), style.names(pd.concat(shown).index))
    ax.set_ylim(places[1][-1] + 0.7, -0.7)
    ax.axvline(0, color=style.CHANCE, linewidth=0.8)
    if kind == "loadings":
        ax.set_xlim(-1.05, 1.05)
    ax.locator_params(axis="x", nbins=6)  # more would collide in side-by-side panels
    name = "Loading" if kind == "loadings" else "Standardised weight"
    ax.set_xlabel(f"{name}, with its {100 * result.level:g}% bootstrap interval")
    clear = pd.concat(sets)["clear"]
    ax.set_title(f"Pair {pair}: {clear.sum():,} of {len(clear):,} {kind} stay clear of zero")
    return ax


def influence(changes: pd.DataFrame, *, pair: int = 1, ax: Axes | None = None) -> Axes:
    """How a correlation changes without each row, naming the three rows that move it most.

    Parameters
    ----------
    changes : the result of `influence`
    pair : int
        The pair to show, counting from 1.
    ax : Axes, optional
    """
    require_result(changes, pd.DataFrame, "influence(fit)")
    if list(changes.columns) != list(range(1, changes.shape[1] + 1)):
        raise DataError("This figure needs the result of influence(fit), with a column per pair.")
    require_pair(pair, changes.shape[1])
    change = changes.iloc[:, pair - 1].to_numpy()
    ax, rows = style.axes(ax, size=(6.4, 3.6)), np.arange(1, len(change) + 1)
    top = np.argsort(-np.abs(change), kind="stable")[: min(NAMED_ROWS, np.isfinite(change).sum())]
    if not len(top):
        raise DataError(f"Pair {pair} needs every one of the rows. Choose an earlier pair.")
    ax.axhline(0, color=style.CHANCE, linewidth=0.8)
    ax.plot(rows, change, "o", color=style.OBSERVED, markersize=3.5 if len(rows) < 300 else 1.5)
    ax.vlines(rows[top], 0, change[top], color=style.ACCENT)
    ax.plot(rows[top], change[top], "o", color=style.ACCENT)
    ax.margins(0.05, 0.15)
    place_labels(ax, rows[top], change[top], changes.index[top], avoid=np.c_[rows, change])
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="Row left out, in the order of the data", ylabel=f"Change in r of pair {pair}")
    row, most = style.names(changes.index[top])[0], change[top[0]]
    ax.set_title(f"Without row '{row}', r {'falls' if most < 0 else 'rises'} by {abs(most):.3f}")
    return ax
