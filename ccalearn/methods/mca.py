"""Multiple correspondence analysis: CA of the 0/1 columns of several categorical variables."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from ccalearn.aliases import Array
from ccalearn.inputs.answers import check_answers
from ccalearn.inputs.errors import announce
from ccalearn.inputs.limits import clocked
from ccalearn.methods.ca import standardised_residuals
from ccalearn.results import diagnosis
from ccalearn.results.display import leading_signs
from ccalearn.results.mca_result import NO_INERTIA, Inertias, MCAResult, place_variables
from ccalearn.results.points import ActivePoints, Points


def multiple_correspondence(burt: Array, active: Array) -> tuple[Array, Array, Array]:
    """MCA from the Burt table: the inertias, standard coordinates B, and the masses.

    Z has a column per category, with 1 where a row chose it, and the Burt table is Z.T @ Z. CA of Z
    needs only M.T @ M, where M holds Z's standardised residuals. That equals the Burt table's own
    residuals, whatever the number of rows. `active` flags the categories that shape the axes.
    """
    MtM, masses, _ = standardised_residuals(burt)
    inertias, H = np.linalg.eigh(MtM[np.ix_(active, active)])  # active rows and columns only
    kept = np.flatnonzero(inertias > NO_INERTIA)[::-1]  # largest first
    inertias, H = inertias[kept], H[:, kept]
    B = MtM[:, active] @ H / inertias  # H again, with a row for each passive category too
    return inertias, B / np.sqrt(masses)[:, None], masses


def burt_table(codes: Array, weights: Array | None) -> Array:
    """Every two-way table of the variables, side by side: Z.T @ Z without building Z."""
    starts, stops = codes.min(axis=1), codes.max(axis=1) + 1
    levels, sizes = codes - starts[:, None], stops - starts
    burt = np.zeros((stops[-1], stops[-1]))
    for a, b in combinations(range(len(codes)), 2):
        cells = np.bincount(levels[a] * sizes[b] + levels[b], weights, sizes[a] * sizes[b])
        burt[starts[a] : stops[a], starts[b] : stops[b]] = cells.reshape(sizes[a], sizes[b])
    return burt + burt.T + np.diag(np.concatenate([np.bincount(own, weights) for own in levels]))


def mca(data: Any, count: Any = None, sup_columns: Any = (), exclude: Any = ()) -> MCAResult:
    """Multiple correspondence analysis of two or more categorical variables.

    `multiple_correspondence`, at the top of this file, is the algorithm. Each axis is turned so
    that the category farthest along it is on the positive side.

    Parameters
    ----------
    data : DataFrame
        A row per case and a column per variable. Incomplete rows and constant columns are left
        out, with a note. A number column with up to 20 different values counts as categories.
    count : column name, optional
        Frequencies or survey weights: how much each row counts.
    sup_columns : column name or list of names
        Supplementary variables, which shape no axis. Categories are placed on the axes, and
        numbers are correlated with them.
    exclude : label or list of labels
        Passive categories, which shape no axis although their rows stay (specific MCA). Write
        "variable=level", or a level alone for every variable that has it. "missing" stands for
        gaps, and so keeps the incomplete rows.

    Returns
    -------
    MCAResult
    """
    answers = check_answers(data, count, sup_columns, exclude)
    labels, active = answers.categories.index, answers.categories["active"].to_numpy()
    burt = burt_table(answers.codes, answers.weights)
    inertias, B, masses = clocked(
        lambda: multiple_correspondence(burt, active), "Finding the axes", long=len(burt) > 1000
    )

    raw = Inertias.of("Raw", inertias)
    principal = B * np.sqrt(inertias) * leading_signs(B[active])
    distance = np.sqrt(1 / (len(answers.codes) * masses) - 1)
    cloud = principal, masses, distance, labels
    categories = ActivePoints.at(*(part[active] for part in cloud), raw.eigenvalues)
    passive = Points.at(*(part[~active] for part in cloud), raw.eigenvalues)
    fit = MCAResult(answers, raw, categories, passive)
    notes = [*answers.notes, *diagnosis.of_mca(fit)]
    return replace(fit, sup_columns=place_variables(fit), notes=announce(notes))
