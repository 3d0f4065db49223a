"""Numbers that stand for something else: a missing answer, or a category."""

from collections.abc import Iterator
from math import comb

import numpy as np
import pandas as pd

from ccalearn.aliases import Array
from ccalearn.inputs.columns import are_years
from ccalearn.inputs.errors import COINCIDENCE, DataError, joined, listing
from ccalearn.inputs.sample import Sample, group_means

# 8 and 9; 77, 88 and 97 to 99, and their longer forms; the negatives of those, and −1 to −7.
_LONG = [int(text) for k in range(1, 7) for text in ("7" * k + "7", "8" * k + "8")]
_LONG += [10**k - less for k in range(2, 10) for less in (1, 2, 3)]
CODES = np.array([8, 9, *_LONG, 99.9, 999.9, 99.99, 999.99, *range(-7, 0)])
CODES = np.sort(np.concatenate([CODES, -CODES[CODES > 0]]))
MOST_CODES = 100  # values of a covariate that the permutation test can give a mean each
CodePlaces = list[tuple[int, float]]  # a column's position, and a code in it


def blank_missing_codes(
    values: dict[str, Array], frames: dict[str, pd.DataFrame]
) -> tuple[dict[str, CodePlaces], list[str]]:
    """Turn missing-value codes into NaN, in place. Returns where they were, and a note."""
    found: dict[str, CodePlaces] = {}
    while _blank_outermost(values, found):  # a 999 can hide a 9 in the same column
        pass
    cells = [(frames[name].columns[j], code) for name in found for j, code in found[name]]
    note = (
        f"Read {joined(f'{code:.10g}' for code in sorted({code for _, code in cells}))} as missing "
        f"in {listing(dict.fromkeys(label for label, _ in cells))}, since no other value comes "
        "near. If these are real values, pass keep_codes=True."
    )
    return found, [note] if cells else []


def _blank_outermost(values: dict[str, Array], found: dict[str, CodePlaces]) -> bool:
    """Blank the codes at the columns' ends, and add them to `found`. Says if there were any."""
    suspects = list(_suspects(values))
    # A skipped page puts codes in one row of several columns, so a row pools their evidence.
    evidence = np.ones(len(values["X"]))
    for _, _, rows, chance in suspects:
        evidence[rows] *= chance
    codes = {
        code
        for name, j, rows, _ in suspects
        for code in values[name][rows[evidence[rows] < COINCIDENCE], j]
    }
    for name, j, rows, _ in suspects:
        if not codes.isdisjoint(own := np.unique(values[name][rows, j]).tolist()):
            found.setdefault(name, []).extend((j, code) for code in own)
            values[name][rows, j] = np.nan
    return bool(codes)


def _suspects(values: dict[str, Array]) -> Iterator[tuple[str, int, Array, float]]:
    """Columns that end in a code beyond a gap, with the rows, and their chance of being real."""
    low = np.concatenate([np.fmin.reduce(block, axis=0) for block in values.values()])
    high = np.concatenate([np.fmax.reduce(block, axis=0) for block in values.values()])
    ends = _is_code(np.array([high, low]))
    if not ends.any():
        return
    names = [(name, j) for name, block in values.items() for j in range(block.shape[1])]
    for sign, near, far, coded in ((1, low, high, ends[0]), (-1, high, -low, ends[1])):
        stranded = {}
        for i in np.flatnonzero(coded & np.isfinite(near)):
            name, j = names[i]
            rows, chance, middle = _stranded(sign * values[name][:, j], sign)
            if chance < 0.2:
                stranded[i] = rows, chance, middle
        suspect = np.isin(np.arange(len(names)), list(stranded))
        for i, (rows, chance, middle) in stranded.items():
            # If most columns that start alike have values in the gap, as counts do, it is no gap.
            alike = near == near[i]
            if np.sum(alike & ~suspect & (far >= middle)) < np.sum(alike & suspect) or not chance:
                yield *names[i], rows, chance


def _is_code(values: Array) -> Array:
    return CODES[np.searchsorted(CODES, values).clip(max=len(CODES) - 1)] == values


def _stranded(column: Array, sign: int) -> tuple[Array, float, float]:
    """The rows with codes above all other values, their chance, and the middle of the gap."""
    levels, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    # The codes begin at the widest gap beyond which there is nothing else.
    if not (run := int(np.cumprod(_is_code(sign * levels[:1:-1])).sum())):
        return levels[:0], 1, 0
    first = len(levels) - run + int(np.diff(levels[-run - 1 :]).argmax())
    real, code = levels[:first], levels[first]
    chance = _chance(real, counts[:first], code, int(counts[first:].sum()), sign)
    return np.flatnonzero(column >= code), chance, (real[-1] + code) / 2


def _chance(real: Array, counts: Array, code: float, k: int, sign: int) -> float:
    """Roughly, how often real values would put k at the code and none in the gap below it."""
    gap, span = code - real[-1], real[-1] - real[0]
    never_negative = sign < 0 and real[-1] <= 0
    if k > 4 * counts.sum() or (sign < 0 and code < 8 and not never_negative):
        return 1
    if (code > 100 and gap > 10 * span) or (never_negative and code >= 7 and counts.sum() >= 20):
        return 0
    if code > 9 and gap > 10 * span:
        return COINCIDENCE / 10
    # One digit is a code only beside consecutive answers, unlike the last of the doses 1, 3 and 9
    # or an outlier among measurements. A repeated −9 is the exception.
    scale = not (real % 1).any() and len(real) > 0.75 * (span + 1)
    if code <= 9 and not scale and not (sign * code == -9 and k > 1):
        return 1
    # Take a bin that holds the top answer of a rating scale, or else the top few values,
    # and count how many bins away the code lies.
    down, top = np.cumsum(counts[::-1]), 1 if scale and real[0] in (1, 2) else 5
    last = min(int(np.searchsorted(down, top)), len(real) - 1)
    m, bins = int(down[last]), gap / (real[-1] - real[-1 - last] + np.diff(real).min())
    if bins < 2 or gap < max(span / 4, 2 * np.diff(real[-5:]).max()):
        return 1
    # The likeliest geometric tail that has m values in that bin, none between, and k at the code.
    m, k = min(m, 200), min(k, 50)
    decay = k * bins / (m + k + k * bins)
    chance = comb(m + k, k) * (1 - decay) ** (m + k) * decay ** (k * bins)
    return max(chance, 0.02**k)  # one value alone, such as an age of 99, never convinces


def coded_categories(sample: Sample, names: pd.Index) -> Iterator[str]:
    """Notes on numeric covariates whose values act as labels for both sets.

    The ages of twins do so too, so they are refused only if the permutation test cannot cope.
    """
    for j, label in enumerate(names):
        z = sample.Z[:, j]
        if (z % 1).any() or are_years(z):  # measurements, not codes
            continue
        _, codes, sizes = np.unique(z, return_inverse=True, return_counts=True)
        # The permutation test's spline fits five values exactly. A count thins out to single rows.
        if len(sizes) <= 5 or np.mean(sizes == 1) > 0.2:
            continue
        others = Sample(sample.X, sample.Y, np.delete(sample.Z, j, axis=1), None, sample.strata)
        most = min(20, (len(z) - len(sizes)) // 2)  # columns of each set to look at
        x, y = (
            _smoothness(others.adjusted(block[:, :: -(-block.shape[1] // most)]), codes)
            for block in (sample.X, sample.Y)
        )
        if max(x, y) < 0.1 and x * y < COINCIDENCE / 5:
            question = (
                f"Are the {len(sizes):,} values of covariate '{label}' codes for categories, such "
                "as sites? Both sets jump from one value to the next, which a straight line cannot "
                "remove, and what is left would pass for a link. If so, pass it as categories, "
                "with .astype(str)."
            )
            if len(sizes) > MOST_CODES:
                raise DataError(f"{question} If it is a measurement, pass keep_codes=True.")
            yield f"{question} If not, rely on permutation_test, which allows for the jumps."


def _smoothness(block: Array, codes: Array) -> float:
    """Pillai's p-value for the levels' means following a cubic, or 1 if they nearly do."""
    from scipy.special import fdtrc  # slow to import, and most fits never need it

    Q, d, _ = np.linalg.svd(block / np.maximum(np.abs(block).max(axis=0), 1e-300), False)
    Q, weight = Q[:, d > 1e-8 * d[0]], np.sqrt(np.bincount(codes))[:, None]
    (n, width), k = Q.shape, len(weight)
    means = weight * group_means(Q, codes).to_numpy()
    cubic = np.linalg.qr(weight * np.vander(np.linspace(-1, 1, k), 4))[0]
    smooth = cubic.T @ means
    rough = means - cubic @ smooth
    # Labels stray as far in every direction. A real curve leaves little, however many the rows.
    if np.sum(rough**2) / (k - 4) - width / n <= 0.2 * (np.sum(smooth**2) / 3 - width / n):
        return 1
    trace = np.sum(rough @ np.linalg.pinv(np.eye(width) - smooth.T @ smooth) * rough)
    s = min(width, k - 4)
    df1, df2 = width * (k - 4), s * (n - k - width + s)
    return float(fdtrc(df1, df2, trace / max(s - trace, 1e-12) * df2 / df1))
