"""What a CA or MCA map holds, before any ink: its points, and how they may be read."""

import re
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ccalearn.aliases import Array
from ccalearn.inputs.errors import DataError, require_choice, require_count
from ccalearn.plot import style
from ccalearn.plot.arguments import require_result
from ccalearn.results.ca_result import CAResult
from ccalearn.results.mca_result import Inertias, MCAResult
from ccalearn.results.points import ActivePoints, Points, require_axes

MapFit: TypeAlias = CAResult | MCAResult

LOOKS = {"rows": style.SETS["X"], "columns": style.SETS["Y"]}
OTHER = {"rows": "columns", "columns": "rows"}
# For each scaling, the side that leaves principal coordinates and is drawn as arrows.
ARROWS = {
    "symmetric": None,
    "row-principal": "columns",
    "column-principal": "rows",
    "contribution": "columns",
}
MOST_LABELS, MAIN_LABELS = 30, 20  # a side with more than 30 points gets 20 labels
MOST_CATEGORIES = 150  # that an MCA tries to label: no map has room for more
MOST_LETTERS = 400  # in one side's labels, so long names get fewer
LINES = {"rows": 0.5, "columns": -0.5}  # on one axis, each side has a line of its own


def require_fit(fit: MapFit) -> MapFit:
    """Refuse anything but a CA or an MCA."""
    require_result(fit, MapFit, "ca or mca")
    return fit


def nouns(fit: MapFit) -> dict[str, str]:
    """What this fit's rows and columns are called."""
    mca = isinstance(fit, MCAResult)
    return {"rows": "individuals" if mca else "rows", "columns": "categories" if mca else "columns"}


def require_side(fit: MapFit, side: str | None) -> tuple[str, str]:
    """A side as "rows" or "columns", and as this fit calls it. An MCA defaults to categories."""
    names = nouns(fit)
    side = side or ("columns" if isinstance(fit, MCAResult) else "rows")
    sides = {word: key for key, name in names.items() for word in (key, name)}
    require_choice("The side", side, sides)
    return sides[side], names[sides[side]]


def poorly_shown_below(fit: MapFit, axes: list[int]) -> float:
    """The cos² under which a point fades. An MCA's are all low, so its average is the bar."""
    return 0.4 if isinstance(fit, CAResult) else min(0.4, round(fit.percent[axes].sum() / 100, 2))


def inertia_shown(fit: MapFit, axes: list[int], adjusted: bool = False) -> str:
    """The share of the inertia that some axes hold, in words."""
    kind = "" if isinstance(fit, CAResult) else "adjusted " if adjusted else "raw "
    return f"{_inertias(fit, adjusted).percent.reindex(axes).sum():.1f}% of the {kind}inertia"


def axis_title(fit: MapFit, axis: int, adjusted: bool = False) -> str:
    """An axis's number, with its inertia."""
    own = _inertias(fit, adjusted)
    return f"Axis {axis} (inertia {own.eigenvalues[axis]:.3g}, {own.percent[axis]:.1f}%)"


def _inertias(fit: MapFit, adjusted: bool) -> MapFit | Inertias:
    if adjusted and isinstance(fit, CAResult):
        raise DataError("Only an MCA has adjusted inertias. Leave adjusted out.")
    return fit.greenacre if adjusted and isinstance(fit, MCAResult) else fit


def variable_name(fit: MapFit, side: str) -> str:
    """The name of a side's variable, if the table gave one."""
    name = getattr(fit, side).mass.index.name if isinstance(fit, CAResult) else None
    return "" if name is None else str(name)


def scaled(points: Points, side: str, scaling: str, inertias: pd.Series) -> Array:
    """One side's places under a scaling, on the axes whose inertias are given."""
    axes = inertias.index
    standard = points.principal[axes].to_numpy() / np.sqrt(points.eigenvalues[axes].to_numpy())
    if side != ARROWS[scaling]:
        return standard * np.sqrt(inertias.to_numpy())
    if scaling == "contribution":
        return standard * np.sqrt(points.mass.to_numpy())[:, None]
    return standard


def map_points(
    fit: MapFit,
    scaling: str = "symmetric",
    axes: Any = None,
    *,
    show: str | None = None,
    max_labels: int | None = None,
    adjusted: bool = False,
) -> pd.DataFrame:
    """Everything that a map shows, a line per point. The arguments are those of `ca_map`.

    The columns are `side`, `text`, `x`, `y`, the flags `supplementary`, `faded`, `arrow` and
    `labelled`, and `group`, which sets the colour: the side, or a category's variable.
    """
    chosen = require_axes(require_fit(fit).eigenvalues, axes)
    require_choice("scaling", scaling, ARROWS)
    if len(chosen) > 2:
        raise DataError(f"A map shows one axis or two, not {len(chosen)}.")
    mca = isinstance(fit, MCAResult)
    show = show or ("columns" if mca and scaling == "symmetric" else "both")
    if max_labels is not None:
        require_count("max_labels", max_labels, least=0)
    inertias = _inertias(fit, adjusted).eigenvalues.reindex(chosen)
    if inertias.isna().any():
        raise DataError(f"Axis {inertias.isna().idxmax()} has no adjusted inertia. Choose others.")
    parts = []
    for side in LOOKS if show == "both" else require_side(fit, show)[:1]:
        most = max_labels
        if mca and max_labels is None:
            most = MOST_CATEGORIES if side == "columns" else 0
        for points in filter(None, [getattr(fit, side), getattr(fit, f"sup_{side}", None)]):
            active, labels = isinstance(points, ActivePoints), points.mass.index.tolist()
            xy = scaled(points, side, scaling, inertias)
            part = {
                "side": side,
                "group": side,
                "text": list(map(str, labels)),
                "x": xy[:, 0],
                "y": xy[:, 1] if len(chosen) == 2 else LINES[side] * (show == "both"),
                "supplementary": not active,
                "faded": points.quality(chosen).to_numpy() < poorly_shown_below(fit, chosen),
                "arrow": side == ARROWS[scaling] and len(chosen) == 2,
                "labelled": _labelled(points, chosen, most),
            }
            if mca and side == "columns":
                owner: Any = fit if active else points
                variables = owner.variable_of.tolist()
                part |= {"group": variables, "text": list(map(_brief, labels, variables))}
            parts.append(pd.DataFrame(part))
    table = pd.concat(parts, ignore_index=True)
    table["text"] = told_apart(fit, table["side"], table["text"])
    return table


def told_apart(fit: MapFit, sides: pd.Series, labels: pd.Series) -> pd.Series:
    """Labels, each after its variable's name if alone it could be a row's or a column's."""
    clash = labels.duplicated(keep=False)
    if (clash & labels.str.isdigit()).any():  # both sides are numbered, so any number is in doubt
        clash |= labels.str.isdigit()
    names = {side: variable_name(fit, side) or side[:-1] for side in LOOKS}
    names = names if len(set(names.values())) == 2 else {side: side[:-1] for side in LOOKS}
    return labels.mask(clash, sides.map(names) + ": " + labels)


def _brief(category: Any, variable: Any) -> str:
    """A category's label, without its variable's name if the level repeats it, as in pub=no pub."""
    level = category.removeprefix(f"{variable}=")
    name, said = (re.findall(r"[^\W_]+", str(text)) for text in (variable, level))
    return str(level if name and said[-len(name) :] == name else category)


def _labelled(points: Points, axes: list[int], most: int | None) -> Array:
    """Flag the main contributors, or the best shown of supplementary points, which make none."""
    merit = points.contribution_to if isinstance(points, ActivePoints) else points.quality
    best = style.largest(merit(axes), len(points))
    if most is None:
        usual = best[: len(best) if len(best) <= MOST_LABELS else MAIN_LABELS]
        most = style.fitting(points.mass.index[usual], MOST_LETTERS)
    return np.isin(np.arange(len(points)), best[:most])


def reading(fit: MapFit, scaling: str, axes: Any, points: pd.DataFrame) -> str:
    """The caption of a map: which of its distances may be read, and what its marks mean."""
    name, arrows, sides = nouns(fit), ARROWS[scaling], list(points["side"].unique())
    if isinstance(fit, MCAResult) and not arrows and sides == ["columns"]:
        text = "Categories that lie close together tend to be chosen by similar individuals."
    elif not arrows:
        among = " and ".join(f"among {name[side]}" for side in sides)
        text = f"Distances {among} approximate chi-square distances."
        if len(sides) == 2:
            text += f" Distances from {name['rows']} to {name['columns']} have no meaning."
    elif sides == [OTHER[arrows]]:
        text = f"Distances among {name[sides[0]]} approximate chi-square distances."
    else:
        text = f"Read directions, not distances, for {name[arrows]}."
        if len(sides) == 2:
            text = (
                f"Only distances among {name[OTHER[arrows]]} approximate chi-square distances. "
                f"To compare them with one of the {name[arrows]}, project them onto its direction "
                "from the origin: the farther along, the more of it they tend to have."
            )
        if scaling == "contribution":
            text += (
                f" The farther {name[arrows]} reach along an axis, the more they contribute to it."
            )
    if isinstance(fit, MCAResult) and len(fit.passive):
        text += " Passive categories are not shown."
    if points["supplementary"].any():
        text += " Hollow points are supplementary."
    if points["faded"].any():
        bar = poorly_shown_below(fit, require_axes(fit.eigenvalues, axes))
        text += f" Faded points are poorly shown here (cos² below {bar:g})."
    for side, flags in points.groupby("side", sort=False)["labelled"]:
        if flags.any() and not flags.all():
            text += f" Of {len(flags):,} {name[side]}, only the main contributors are labelled."
    return text
