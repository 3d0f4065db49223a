"""A method's penalties or numbers of components: one setting, or a list to choose from."""

from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

from ccalearn.aliases import Array
from ccalearn.inputs.errors import DataError
from ccalearn.inputs.sample import Sets

Keep: TypeAlias = tuple[int | None, int | None]  # components of X and of Y; None means all
Components: TypeAlias = int | Keep | Sequence[int | Keep] | None
Penalty: TypeAlias = float | tuple[float, float] | Sequence[float | tuple[float, float]] | Array


def is_list(setting: Any) -> bool:
    """Whether a setting lists candidates. A tuple does not: it has a value for each set."""
    return not isinstance(setting, tuple | str) and np.iterable(setting)


def check_grid(name: str, setting: Any, sets: Sets) -> Array:
    """A row for each candidate, with its penalty, or its number of components, for X and for Y."""
    if name == "pca":
        p, q = len(sets.x_names), len(sets.y_names)
        return np.array([(x or p, y or q) for x, y in check_components(setting, sets)])

    def valid(value: Any) -> bool:
        return isinstance(value, Real) and 0 <= float(value) <= 1

    return np.array(_candidates(name, setting, "a number from 0 to 1", valid), dtype=float)


def check_components(pca: Any, sets: Sets) -> list[Keep]:
    """Each candidate's number of components for X and for Y."""

    def valid(value: Any) -> bool:
        whole = isinstance(value, Integral) and not isinstance(value, bool)
        return value is None or (whole and value >= 1)

    candidates = _candidates("pca", pca, "a whole number of components (or None for all)", valid)
    for j, labels in enumerate([sets.x_names, sets.y_names]):
        asked = max(candidate[j] or 0 for candidate in candidates)
        require_components("XY"[j], asked, min(len(labels), len(sets.rows) - 1))
    return candidates


def require_components(name: str, asked: int, most: int) -> None:
    """Refuse more components than a set has."""
    if asked > most:
        raise DataError(
            f"pca asks for {asked:,} components of {name}, which has only {most:,}. Ask for fewer, "
            "or leave a set whole with None, as in pca=(5, None)."
        )


def require_moderate_units(name: str, sd: Array) -> None:
    """Refuse standardize=False for a set whose variances would overflow or be lost in rounding."""
    least, most = float(sd[sd > 0].min()), float(sd.max())
    if not 1e-50 < most < min(1e50, 1e10 * least):
        raise DataError(
            f"The standard deviations in {name} run from {least:.1e} to {most:.1e}, too extreme "
            "to fit in their own units. Change the units, or keep standardize=True."
        )


def _candidates(name: str, setting: Any, kind: str, valid: Callable[[Any], bool]) -> list[Any]:
    given = list(setting) if is_list(setting) else [setting]
    if not given:
        raise DataError(f"The list for {name} is empty. Give values to try, each {kind}.")
    pairs = [each if isinstance(each, tuple) else (each, each) for each in given]
    for each, pair in zip(given, pairs, strict=True):
        if len(pair) != 2 or not all(map(valid, pair)):
            raise DataError(
                f"{name} must be {kind}, a tuple of two (for X and for Y), or a list of either to "
                f"choose from, not {each!r}."
            )
    return pairs
