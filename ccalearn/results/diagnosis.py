"""The notes of a fit: what about these data changes how the result should be read."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ccalearn.aliases import Array
from ccalearn.inputs.errors import announce, counted, joined, listing
from ccalearn.inputs.sample import Sets
from ccalearn.inputs.settings import Keep, require_components
from ccalearn.results.ca_result import CAResult
from ccalearn.results.mca_result import NO_INERTIA, MCAResult
from ccalearn.results.solution import Side, Solution

UNSTABLE_INFLATION = 1000  # the rest of its set explains 99.9% of such a column
REPEAT = 0.8


def of_cca(sets: Sets, solution: Solution, keep: Keep = (None, None)) -> tuple[str, ...]:
    """Announce what is unusual about a CCA."""
    notes = [*sets.notes, *_constants(sets, solution)]
    for (name, labels, side), components in zip(_sets(sets, solution), keep, strict=True):
        if components:  # they are uncorrelated, however collinear the columns
            require_components(name, components, side.rank)
        else:
            notes += _collinearity(name, labels, side, solution.dimensions)
    return announce([*notes, *_perfect_pairs(sets, solution)])


def of_penalised(sets: Sets, solution: Solution, method: str, more: list[str]) -> tuple[str, ...]:
    """Announce what is unusual about a penalised or tuned fit."""
    notes = [*sets.notes, *_constants(sets, solution), *more]
    if method == "cca" and solution.objective[0] > 1 - 1e-12:
        notes.append("The chosen components force a correlation of 1. Offer fewer to choose from.")
    if solution.unsettled:
        notes.append(
            f"The search for pair {joined(solution.unsettled)} ran out of steps, because quite "
            "different weights do almost equally well. Do not interpret those that it reached."
        )
    # Unlike a CCA's, these variates may correlate within a set, so a pair can come back.
    alike = [np.abs(side.variate_correlations()) > REPEAT for side in (solution.x, solution.y)]
    repeats = [
        f"Pair {later + 1} largely repeats pair {first + 1}: in both sets their variates "
        f"correlate above {REPEAT}. Read them as one finding."
        for first, later in np.argwhere(np.triu(alike[0] & alike[1], 1))
    ]
    return (*announce(notes), *repeats[:3])


def of_unshrunk(sets: Sets, plain: Solution, bare: Array) -> Iterator[str]:
    """Notes on the `bare` sets of a ridge fit, from the `plain` CCA of the same data."""
    for (name, labels, side), unshrunk in zip(_sets(sets, plain), bare, strict=True):
        if unshrunk:
            yield from _collinearity(name, labels, side, plain.dimensions)
    # A bare set can chase noise in all its dimensions at no cost, and a shrunk one in at least 1.
    if np.where(bare, [plain.x.rank, plain.y.rank], 1).sum() > plain.dimensions:
        yield (
            "With a shrinkage of 0, the sizes alone force a correlation of 1 on "
            f"{len(sets.rows):,} rows, and noise would do the same. Shrink both sets."
        )
    elif bare.all():
        yield from _perfect_pairs(sets, plain)


def falls_into_blocks(fit: CAResult) -> bool:
    """Whether some rows and columns share no counts with the rest, which gives an inertia of 1."""
    return bool((fit.eigenvalues > 1 - 2e-9).any())


def of_ca(fit: CAResult) -> Iterator[str]:
    """What a reader should know before trusting a CA's test or its map."""
    inertias = fit.eigenvalues.to_numpy()
    if not len(inertias):
        yield "There is no association: all rows have the same profile, so there are no axes."
    elif falls_into_blocks(fit):
        yield (
            "The table falls into blocks that share no counts, and an axis with inertia 1 only "
            "tells them apart. Analyse each block on its own."
        )
    least_expected = fit.n * fit.rows.mass.min() * fit.columns.mass.min()
    if not fit.whole:
        yield (
            "There is no chi-square test: it needs counts, and these values are not whole numbers. "
            "The map is unaffected."
        )
    elif side := fit.percentages:
        yield f"Every {side} adds up to about 100. If these are percentages, no test applies."
    elif len(inertias) and (fit.small_expected > 0.2 or least_expected < 1):  # Cochran's rule
        yield (
            f"Expected counts are below 5 in {fit.small_expected:.0%} of the cells, so the "
            "chi-square p-value may be off. axis_test(fit) tests by resampling instead."
        )


def of_mca(fit: MCAResult) -> Iterator[str]:
    """What a reader should know before trusting an MCA's map."""
    for axis, labels in fit.rare_axes.items():
        yield (
            f"Axis {axis} is mostly made by rare or missing answers: {listing(labels)}. To see the "
            f"rest, merge them with others or make them passive, as in exclude={labels[:3]!r}."
        )
    if fit.greenacre.total_inertia < NO_INERTIA:
        yield "There is no association between any two variables. The axes are arbitrary."


def _sets(sets: Sets, solution: Solution) -> list[tuple[str, pd.Index, Side]]:
    return [("X", sets.x_names, solution.x), ("Y", sets.y_names, solution.y)]


def _constants(sets: Sets, solution: Solution) -> Iterator[str]:
    beyond = " beyond what the covariates explain" if sets.coding else ""
    for name, labels, side in _sets(sets, solution):
        if not side.sd.all():
            yield f"Left out of {name}, with no variation{beyond}: {listing(labels[side.sd == 0])}."


def _collinearity(name: str, labels: pd.Index, side: Side, dimensions: int) -> Iterator[str]:
    """Notes on dependent and nearly dependent columns."""
    dependent = side.rank < np.count_nonzero(side.sd)
    if side.rank >= dimensions:
        if dependent:
            yield (
                f"{name} has {len(labels):,} columns, but the rows leave room for only "
                f"{counted(side.rank, 'dimension')}. Its weights are one choice among many."
            )
        return  # a set that fills the space says nothing about its own collinearity
    W = side.all_weights * side.sd[:, None]
    if dependent:
        # A column that no others can stand in for is rebuilt wholly from its own weights.
        tied = np.sum(W * side.all_loadings, axis=1) < 1 - 1e-8
        yield (
            f"In {name}, {listing(labels[tied])} are linearly dependent, so the set counts as "
            f"{counted(side.rank, 'variable')}. Their loadings are sound; their weights are one "
            "choice among many."
        )
    # The variance inflation factor, 1 / (1 − R²), of each column on the rest of its set.
    inflation = np.sum(W**2, axis=1)
    if not dependent and (shares := _rounded_shares(side, W, inflation)) is not None:
        yield (
            f"In {name}, {listing(labels[shares])} add up to about {side.mean[shares].sum():.3g} "
            "in every row, so their rounding error acts as a variable. Leave one of them out."
        )
    elif inflation.max() > UNSTABLE_INFLATION:
        yield (
            f"The weights of {name} are unstable: the rest of the set almost reproduces "
            f"{listing(labels[inflation > UNSTABLE_INFLATION])}. Read the loadings, or leave a "
            "column out."
        )


def _rounded_shares(side: Side, W: Array, inflation: Array) -> Array | None:
    """Which columns add up to 1 or 100 nearly but not exactly, if any do."""
    worst = inflation.argmax()
    if inflation[worst] < 20:
        return None
    # The linear combination that comes closest to cancelling the worst column. Shares enter it
    # equally.
    cancelling = W @ W[worst] / inflation[worst]
    equal = np.abs(cancelling * side.sd[worst] - side.sd) < 0.5 * side.sd
    for members in (side.sd > 0, equal):
        total = side.mean[members].sum()
        if min(abs(total - 1), abs(total / 100 - 1)) < 0.01:
            spread = np.linalg.norm(side.sd[members] @ side.all_loadings[members])
            if spread < 0.02 * total:  # the SD of the rows' totals
                return members
    return None


def _perfect_pairs(sets: Sets, solution: Solution) -> Iterator[str]:
    """Notes on correlations of 1, which are never a finding."""
    if solution.n_forced:
        yield (
            f"The sizes alone force {counted(solution.n_forced, 'correlation')} to equal 1: "
            f"{solution.x.rank:,} + {solution.y.rank:,} dimensions are too many for "
            f"{len(sets.rows):,} rows, and noise would do the same. Use fewer variables, more "
            "rows, pca or ridge_cca."
        )
    elif solution.perfect:
        x, y = (np.abs(side.weights[:, 0] * side.sd) > 1e-6 for side in (solution.x, solution.y))
        yield (
            f"The first correlation is exactly 1: {listing(sets.x_names[x])} of X and "
            f"{listing(sets.y_names[y])} of Y are tied by a formula, such as a total or a "
            "change of units. Leave one of them out."
        )
