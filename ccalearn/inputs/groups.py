"""Rows that belong together, such as one person's visits, and folds that keep them together."""

from typing import Any

import numpy as np
import pandas as pd

from ccalearn.aliases import Array, Seed
from ccalearn.inputs.errors import DataError, listing
from ccalearn.inputs.sample import Sets
from ccalearn.inputs.sets import paired_rows


def fold_labels(n: int, folds: int, groups: Array | None, rng: Seed) -> Array:
    """For each of n rows, a random fold from 0 to folds − 1. Rows of one group share a fold.

    With fewer groups (or rows) than folds, each gets its own, and the later labels go unused.
    """
    if groups is None:
        return np.random.default_rng(rng).permutation(n).argsort() % folds
    codes = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(codes)
    order = np.random.default_rng(rng).permutation(len(sizes))
    # Dealing the largest groups first keeps the folds near one size.
    order = order[np.argsort(-sizes[order], kind="stable")]
    return np.argsort(order)[codes] % folds


def members(labels: Array) -> list[Array]:
    """The rows that carry each label, for labels 0, 1, 2, …"""
    order, ends = np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels)).tolist()
    return [order[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def group_codes(groups: Any, sets: Sets, name: str = "groups") -> Array:
    """The user's group labels as 0, 1, 2, …, for the rows that were used."""
    used, rows = sets.used, sets.rows
    if isinstance(groups, pd.DataFrame) and groups.shape[1] == 1:
        groups = groups.iloc[:, 0]
    if np.ndim(groups) != 1 or len(groups) not in (len(used), len(rows)):
        raise DataError(
            f"{name} must hold one label for each of the {len(used):,} rows, such as "
            "data['person']."
        )
    labels = pd.Series(groups)[used] if len(groups) == len(used) else pd.Series(groups)
    if isinstance(groups, pd.Series):  # refuse the same rows in another order
        paired_rows({"X": rows.to_frame(), name: labels.to_frame()}, ["X", name])
    codes, names = pd.factorize(labels)
    if (codes < 0).any():
        raise DataError(f"{name} has no label for row {listing(rows[codes < 0])}. Give it one.")
    if len(names) < 2:
        raise DataError(f"{name} puts every row in one group. At least 2 groups are needed.")
    return codes
