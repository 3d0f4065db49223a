"""Covariates that a straight line does not remove.

If both sets follow a covariate along a curve, what the line leaves of that curve links them. The
rule that decides where to adjust further is our own, and rests on simulation.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import betainc, chdtrc

from ccalearn.aliases import Array
from ccalearn.inference.assumptions import standardised
from ccalearn.inputs.codes import MOST_CODES
from ccalearn.inputs.errors import COINCIDENCE, DataError, listing
from ccalearn.inputs.sample import Sample
from ccalearn.methods.linalg import principal_axes
from ccalearn.results.fit import Fit

SHOWS = 0.05  # the p-value below which a curve is taken to be there
MOST_COMPONENTS, MOST_KNOTS = 20, 12


def flexible_terms(
    fit: Fit, spare: int, groups: Array | None
) -> tuple[dict[Any, Array], list[str]]:
    """Further covariate columns, at most `spare` of them, by the name of the covariate they bend.

    Also a note, if a curve shows that there is no room to remove. A plain one is refused.
    """
    sample, terms, cramped = fit.sets.sample, dict[Any, Array](), []
    numeric = [label for label, categories in fit.sets.coding.items() if categories is None]
    units = fit.n if groups is None else int(groups.max()) + 1
    shapes = [(label, B) for j, label in enumerate(numeric) for B in _shapes(sample.Z[:, j], units)]
    if not shapes:
        return {}, []
    room = fit.solution.dimensions
    most = min(MOST_COMPONENTS, max(1, room // 3))
    sets = [principal_axes(block)[0][:, :most] for block in standardised(sample, fit.solution)]
    # The clearest curve goes first, since removing it lets fainter ones show.
    shapes.sort(key=lambda shape: _pvalue(_new_part(shape[1], sample), sets, room, groups))
    for label, basis in shapes:
        new = _new_part(basis, sample)
        if (pvalue := _pvalue(new, sets, room, groups)) > SHOWS:
            continue
        if new.shape[1] > spare and pvalue < COINCIDENCE:
            raise DataError(
                f"The sets follow covariate '{label}' along a curve or in jumps, which would pass "
                "for a link, and there are too few rows to remove that. Use fewer variables, as "
                "with pca=, or fewer covariates."
            )
        if new.shape[1] > spare:
            cramped.append(label)
            continue
        terms[label] = np.hstack([terms.get(label, new[:, :0]), new])
        sample, room, spare = with_terms(sample, new), room - new.shape[1], spare - new.shape[1]
        sets = [_new_part(block, sample) for block in sets]
    note = (
        f"The sets seem to follow {listing(dict.fromkeys(cramped))} along a curve, and there are "
        "too few rows to remove it. It could pass for a link. Use fewer variables or covariates."
    )
    return terms, [note] if cramped else []


def with_terms(sample: Sample, *terms: Array) -> Sample:
    """The sample with further covariate columns."""
    return replace(sample, Z=np.hstack([sample.Z, *terms]))


def _shapes(z: Array, units: int) -> Iterator[Array]:
    """Bases for functions of a covariate: a cubic spline and, if values repeat, a mean for each."""
    values, codes = np.unique(z, return_inverse=True)
    if len(values) < 3:  # a line fits two values exactly
        return
    from scipy.interpolate import BSpline  # slow to import

    pieces = 1 + int(np.clip(np.cbrt(len(z)) / 2, 2, MOST_KNOTS))
    knots = np.unique(np.quantile(z, np.linspace(0, 1, pieces + 1)))
    yield BSpline.design_matrix(z, np.pad(knots, 3, mode="edge"), 3).toarray()
    if len(values) <= min(MOST_CODES, 0.75 * units):  # repeats within one group do not count
        yield np.eye(len(values))[codes]


def _new_part(columns: Array, sample: Sample) -> Array:
    """An orthonormal basis for what the sample's covariates leave of some columns of size 1."""
    Q, lengths, _ = np.linalg.svd(sample.adjusted(columns), full_matrices=False)
    return Q[:, lengths > 1e-6]


def _pvalue(new: Array, sets: list[Array], room: int, groups: Array | None) -> float:
    """Whether the columns explain the sets: Pillai's test of each, combined by Fisher's method."""
    evidence = 0.0
    for Q in sets:
        d, k = new.shape[1], Q.shape[1]
        s = min(d, k)
        if not s or d + k > room:
            return 1.0
        explained = np.sum((new.T @ Q) ** 2) / s
        if groups is not None:
            explained /= _design_effect(new, Q, groups)
        unexplained = max(1 - explained, 0)
        evidence -= 2 * np.log(betainc((s * room - d * k) / 2, d * k / 2, unexplained) + 1e-300)
    return float(chdtrc(4, evidence))


def _design_effect(new: Array, Q: Array, groups: Array) -> float:
    """The factor by which grouped rows inflate what `new` explains of an unrelated basis Q.

    Twins share an age and resemble each other, which would otherwise pass for a curve in age.
    """

    def between(table: Array) -> float:  # 1 for a column of length 1 whose rows are unrelated
        return float(sum(np.sum(np.bincount(groups, column) ** 2) for column in table.T))

    (n, d), k = new.shape, Q.shape[1]
    # Q is judged without the curve, and so by the share of the groups' variation that is left.
    left = max(1 - between(new) / n, 1 / n)
    alike = between(Q - new @ (new.T @ Q)) / (k * left) - 1
    companions = np.bincount(groups)[groups].mean() - 1
    return float(1 + max(between(new) / d - 1, 0) * np.clip(alike / companions, 0, 1))
