"""What to know before reading a map: what its table counts, and which of its features are firm."""

import numpy as np
import pandas as pd
from scipy.special import chdtri

from ccalearn.aliases import Array
from ccalearn.results.ca_result import ActiveProfiles, CAResult, Profiles
from ccalearn.results.mca_result import MCAResult
from ccalearn.results.points import Points

LARGE_TABLE = 100  # cells. In fewer, clumping cannot be told from structure
ARCH_SHARE = 0.8  # of axis 2. Above this, the map is read as an arch
ARCH_POINTS = 10  # a parabola fits fewer points than this too easily


def count_kind(fit: CAResult | MCAResult) -> str:
    """What the numbers look like. Only "cases" and "weights" can be tested without asking.

    A CA's table gives "cases", "clumped", "percentages", or "amounts" if its values are not
    whole. An MCA gives "cases" or "weights".
    """
    if isinstance(fit, MCAResult):
        return "weights" if fit.answers.weighted else "cases"
    if fit.percentages:
        return "percentages"
    if fit.chi2 is None:
        return "amounts"
    return "clumped" if looks_clumped(fit) else "cases"


def looks_clumped(fit: CAResult) -> bool:
    """Whether even the later axes of a large table hold more than independent cases would.

    Structure fills the first few axes, but clumping inflates them all. A square table of one
    variable against itself, as of parents' and children's jobs, counts cases and has many axes.
    """
    rows, columns = fit.rows.mass.index, fit.columns.mass.index
    mobility = rows.astype(str).equals(columns.astype(str)) and not isinstance(rows, pd.RangeIndex)
    axes = min(len(rows), len(columns)) - 1
    k = max(2, -(-axes // 3))  # axes set aside
    if len(rows) * len(columns) < LARGE_TABLE or axes <= k or mobility:
        return False
    df = (len(rows) - 1 - k) * (len(columns) - 1 - k)
    return bool(fit.n * fit.eigenvalues.iloc[k:].sum() > chdtri(df, 0.01))


def stable_poles(fit: CAResult | MCAResult, axis: int) -> pd.DataFrame:
    """`describe_axis`, with `stable`: whether a point lies over 1.96 standard errors from zero.

    The errors take the counts as independent cases.
    """
    poles = pd.DataFrame(fit.describe_axis(axis))
    if isinstance(fit, MCAResult):
        # A category is the mean of its rows' standard coordinates, whose variance is about 1.
        answers, cases = fit.answers, float(fit.n)
        if answers.weights is not None and not answers.frequencies:
            cases = answers.weights.sum() ** 2 / (answers.weights**2).sum()  # Kish's effective n
        shares = len(answers.codes) * fit.categories.mass[poles.loc["category"].index].to_numpy()
        variances = (1 - shares) / (cases * shares)
    else:
        sides = ("row", fit.rows, fit.columns), ("column", fit.columns, fit.rows)
        found = []
        for side, own, other in sides:
            errors = pd.Series(point_covariances(own, other, [axis]).ravel(), own.mass.index)
            found.append(errors.loc[poles.loc[side].index])
        variances = np.concatenate(found)
    return poles.assign(stable=poles["coordinate"].abs() > 1.96 * np.sqrt(variances))


def tied_axes(fit: CAResult | MCAResult, axis: int) -> list[int]:
    """The axes so close in inertia to this one that another sample would often mix them with it."""
    return _axes_within(1.5, fit, axis)


def close_axes(fit: CAResult | MCAResult, axis: int) -> list[int]:
    """The axes whose inertia in the population could be the same as this one's.

    The gap between two equal singular values is under 3.46 standard errors in 95% of samples, and
    as for a correlation, that error shrinks as the association grows.
    """
    return _axes_within(3.46 * (1 - fit.eigenvalues[axis]), fit, axis)


def _axes_within(errors: float, fit: CAResult | MCAResult, axis: int) -> list[int]:
    roots = fit.eigenvalues**0.5
    # A singular value's standard error is at most about 1/√n, and an MCA's about 1/√(nQ).
    answers = fit.n * (len(fit.answers.codes) if isinstance(fit, MCAResult) else 1)
    gaps = (roots.drop(axis) - roots[axis]).abs()
    return gaps.index[gaps < errors / np.sqrt(answers)].tolist()


def rare_points(fit: CAResult, n_axes: int) -> dict[str, list[object]]:
    """The "rows" and "columns" that have under 10 cases, yet over 25% of one of the first axes."""
    found = {}
    for side, points in (("rows", fit.rows), ("columns", fit.columns)):
        most = points.contributions.iloc[:, :n_axes].max(axis=1)
        found[side] = most.index[(most > 25) & (points.mass * fit.n < 10)].tolist()
    return found


def arch_share(fit: CAResult | MCAResult) -> float | None:
    """The share of axis 2 that is a parabola in axis 1. None if there is too little to tell."""
    clouds = [fit.categories] if isinstance(fit, MCAResult) else [fit.rows, fit.columns]
    if len(fit.eigenvalues) < 2 or sum(map(len, clouds)) < ARCH_POINTS:
        return None
    roots = np.sqrt(np.concatenate([points.mass for points in clouds]))
    first, second = np.vstack([points.principal[[1, 2]] for points in clouds]).T
    parabola, second = np.vander(first, 3) * roots[:, None], second * roots
    fitted = parabola @ np.linalg.lstsq(parabola, second, rcond=None)[0]
    return float(fitted @ fitted / (second @ second))


def point_covariances(own: Profiles, other: Points, axes: list[int]) -> Array:
    """For each point, the mean squares and products of its errors on some axes.

    Imagine drawing its counts again, and projecting each new profile onto the fitted axes through
    the `other` side's standard coordinates. (Refitting instead would flip and turn the axes.) A
    projected profile is a mean of those coordinates, so the covariance of the resamples is exact.
    A point that helped to choose the axes also lies too far out, and that error is added.
    """
    counts, vertices = own.counts.to_numpy(), other.standard[axes].to_numpy()
    totals = counts.sum(axis=1, keepdims=True)
    # An empty cell would stay empty in every resample, which passes for certainty. Four more
    # cases, spread like the average profile, bring the coverage up to its stated level.
    chances = (counts + 4 * other.mass.to_numpy()) / (totals + 4)
    centres = chances @ vertices
    squares = np.einsum("ij,ja,jb->iab", chances, vertices, vertices)
    covariances = (squares - centres[:, :, None] * centres[:, None]) / totals[:, :, None]
    if not isinstance(own, ActiveProfiles):
        return covariances
    bias = _overshoot(own, axes)
    return covariances + bias[:, :, None] * bias[:, None]


def _overshoot(own: ActiveProfiles, axes: list[int]) -> Array:
    """How much too far out each point lies, because the axes turned towards its accidents.

    Noise gives an inertia of about 1/n to every direction that the axes could have turned to. The
    share f of a coordinate that it supplies solves f = b / (inertia − a / (1 − f)), where a and b
    are those inertias summed over the spare rows and columns (the Marchenko–Pastur equation).
    """
    counts, places = own.counts.to_numpy(), own.principal[axes].to_numpy()
    a, b = (np.array(counts.shape) - 1 - len(axes)) / counts.sum()
    # An axis no stronger than the strongest that noise makes is taken to be that one.
    inertias = np.maximum(own.mass.to_numpy() @ places**2, (a**0.5 + b**0.5) ** 2)
    middle = (inertias - a + b) / (2 * inertias)
    return places * (middle - np.sqrt((middle**2 - b / inertias).clip(min=0)))
