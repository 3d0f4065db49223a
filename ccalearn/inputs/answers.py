"""Categorical variables, checked and coded: what MCA takes, and what it refuses."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from ccalearn.aliases import Array
from ccalearn.inputs import counts
from ccalearn.inputs.columns import as_list, require_labels, require_unique, to_pandas
from ccalearn.inputs.errors import COINCIDENCE, DataError, counted, listing

COUNT_NAME = re.compile(r"(?i)\s*(freq|freqs|frequency|frequencies|counts?|n)\s*")
MISSING = "missing"  # the answer that a gap stands for
MOST_NUMERIC_LEVELS, MOST_CATEGORIES = 20, 5000
MOST_SUP_CODES = 10  # a supplementary number with so few values may be a code for categories


@dataclass(frozen=True)
class Answers:
    """The rows and variables that an MCA uses.

    Attributes
    ----------
    data, supplementary : DataFrame
    codes : ndarray
        For each variable, each row's position among all the categories.
    categories : DataFrame
        The ``variable`` and ``level`` of each, and whether it is ``active``.
    excluded : list of str
    weights : ndarray or None
    frequencies : bool
        Whether the weights are numbers of cases. If not, each row is one case.
    n_incomplete : int
        The rows that were left out for their gaps.
    """

    data: pd.DataFrame
    supplementary: pd.DataFrame
    codes: Array
    categories: pd.DataFrame
    excluded: list[str]
    weights: Array | None
    frequencies: bool
    n_incomplete: int
    notes: tuple[str, ...]

    @property
    def weighted(self) -> bool:
        """Whether there are survey weights, which say how much a case counts and add no cases."""
        return self.weights is not None and not self.frequencies


def category_codes(column: pd.Series) -> tuple[Array, pd.Index]:
    """Each line's position among a column's sorted categories, or −1 for none, and those."""
    # pandas codes its own columns of Python strings at half the speed of a bare array.
    plain = getattr(column.dtype, "storage", None) == "python"
    codes, labels = pd.factorize(np.asarray(column.array) if plain else column, sort=True)
    labels = pd.Index(labels)
    if isinstance(labels, pd.CategoricalIndex):
        labels = labels.astype(labels.categories.dtype)
    # A gap makes pandas store whole-number codes as floats, which would label a category "2.0".
    if labels.inferred_type in ("floating", "mixed-integer-float", "mixed-integer", "mixed"):
        tidy = [int(x) if isinstance(x, float) and x.is_integer() else x for x in labels]
        labels = pd.Index(tidy)
    return codes, labels.rename(column.name)


def encode_answers(column: pd.Series, keep_gaps: bool) -> tuple[Array, list[str]]:
    """The same with the levels as text. Gaps that are kept become the answer "missing"."""
    codes, labels = category_codes(column)
    levels = [*map(str, labels), MISSING]  # so that the code −1 picks "missing"
    gaps = bool((codes < 0).any())
    merged, names = pd.factorize(np.array(levels[: len(labels) + (gaps and keep_gaps)], object))
    if gaps and not keep_gaps:
        merged = np.append(merged, -1)
    return merged[codes], list(names)


def read_weights(data: pd.DataFrame, count: Hashable) -> Array:
    """A column that says how much each line counts."""
    if data[count].infer_objects().dtype.kind not in "biuf":
        raise DataError(f"The column '{count}' must hold numbers to serve as counts or weights.")
    numbers = counts.numeric_table(data[[count]])
    counts.require_counts(numbers.to_numpy(), numbers.index, numbers.columns)
    return numbers.to_numpy()[:, 0]


def as_table(data: Any) -> pd.DataFrame:
    """Anything with a row per case and a column per variable, as a DataFrame."""
    data = to_pandas(data)
    if not (isinstance(data, dict) or np.ndim(data) in (1, 2)):
        raise DataError("MCA needs a DataFrame with a row per case. Read a file with read_table.")
    frame = pd.DataFrame(data)
    require_unique(frame.columns, "column")
    return frame


def _lists_cells(codes: list[Array]) -> bool:
    """Whether the rows list most combinations of these variables, each once, as a table does."""
    sizes = [int(column.max()) + 1 for column in codes]
    if len(codes) < 2 or not len(codes[0]) <= prod(sizes) <= 2 * len(codes[0]):
        return False
    return len(np.unique(np.ravel_multi_index(codes, sizes))) == len(codes[0])


def _dummies(flags: pd.DataFrame) -> list[Any]:
    """Of these 0/1 columns, the first few that are the dummies of one variable, if any are."""
    (n, width), values = flags.shape, flags.to_numpy(np.int8)
    # A full set are neighbours, of which exactly one is 1 in every row.
    for start in range(width):
        ones = np.zeros(n)
        for stop in range(start, width):
            ones += values[:, stop]
            if ones.max() > 1:
                break
            if ones.min() == 1:
                return list(flags.columns[start : stop + 1])
    # A set without its baseline shares a name. So do ticked boxes, but somebody ticks two of those.
    stems = np.array([str(name).rsplit("_", 1)[0] for name in flags])
    for stem in dict.fromkeys(stems):
        family = values[:, stems == stem]
        ticks = family.sum(axis=0, dtype=float)
        expected_overlaps = (ticks.sum() ** 2 - ticks @ ticks) / (2 * n)
        if np.exp(-expected_overlaps) < COINCIDENCE and family.sum(axis=1).max() == 1:
            return list(flags.columns[stems == stem])
    return []


def _refuse_lookalikes(frame: pd.DataFrame, codes: dict[Any, Array]) -> None:
    """Refuse counts and dummy columns, whose numbers would be taken for answers."""
    n, sizes = len(frame), {name: column.max() + 1 for name, column in codes.items()}
    numbers = [name for name in frame if frame[name].dtype.kind in "iuf"]
    all_numbers, overrule = len(numbers) == len(codes), "If they are answers, use astype(str)."
    if all_numbers and sum(sizes.values()) > n * len(codes) / 2:
        raise DataError(
            "Few of these numbers repeat, as in a table of counts: for that, use ca. MCA needs a "
            f"row per case. {overrule}"
        )
    for name in numbers:
        named = COUNT_NAME.fullmatch(str(name))
        cells = _lists_cells([column for other, column in codes.items() if other != name])
        if (named and (cells or len(numbers) == 1)) or (cells and frame[name].max() > 10):
            raise DataError(
                f"The values of '{name}' look like counts: pass count={name!r}. {overrule}"
            )
    flags = [name for name in frame if frame[name].dtype.kind in "biuf" and sizes[name] == 2]
    flags = [name for name in flags if frame[name].min() == 0 and frame[name].max() == 1]
    if n >= 8 and (dummies := _dummies(frame[flags])):
        raise DataError(
            f"{listing(dummies)} look like the dummy columns of one variable. Give MCA the "
            "variable itself, as from pandas.from_dummies(dummies, sep='_'), with "
            f"default_category= if one was dropped, or give a full set to ca. {overrule}"
        )


def require_categories(column: pd.Series, size: int, cases: float) -> None:
    """Refuse a measurement or an identifier, which has `size` different values."""
    measured = column.dtype.kind in "iufmM" and size > MOST_NUMERIC_LEVELS
    if measured or size > max(5, cases / 2):
        raise DataError(
            f"'{column.name}' has {size:,} different values in {len(column):,} rows, but MCA needs "
            "categories. Group a measurement with pandas.qcut or list it in sup_columns, move an "
            "identifier to the index, or convert codes with astype(str). For a table of counts, "
            "use ca."
        )


def keeps_gaps(variable: Hashable, excluded: list[str]) -> bool:
    """Whether a variable's gaps are a passive category, so that their rows can stay."""
    return MISSING in excluded or f"{variable}={MISSING}" in excluded


def list_categories(levels: dict[Any, list[str]]) -> pd.DataFrame:
    """A line for each level of each variable, labelled variable=level."""
    pairs = [(variable, level) for variable, own in levels.items() for level in own]
    labels = pd.Index([f"{variable}={level}" for variable, level in pairs], name="category")
    return pd.DataFrame(pairs, labels, ["variable", "level"], dtype=object)


def _categories(levels: dict[Any, list[str]], excluded: list[str]) -> pd.DataFrame:
    """The categories, of which all are active but those that `excluded` names."""
    table = list_categories(levels)
    if len(table) > MOST_CATEGORIES:  # memory grows as their square, and time as their cube
        widest = max(levels, key=lambda name: len(levels[name]))
        raise DataError(
            f"MCA can take {MOST_CATEGORIES:,} categories, and there are {len(table):,}. Merge "
            f"rare ones, starting with the {len(levels[widest]):,} of '{widest}'."
        )
    known = {*table.index, *table["level"], MISSING, *(f"{name}={MISSING}" for name in levels)}
    if unknown := [label for label in excluded if label not in known]:
        raise DataError(
            f"There is no category {listing(unknown)} to exclude among the rows and variables "
            f"analysed. They are {listing(table.index, 12)}."
        )
    table["active"] = ~(table.index.isin(excluded) | table["level"].isin(excluded))
    if table["variable"][table["active"]].nunique() < 2:
        raise DataError("MCA needs active categories in at least two variables. Exclude fewer.")
    return table


def check_answers(data: Any, count: Any, sup_columns: Any, exclude: Any) -> Answers:
    """Set weights and supplementary variables aside, drop what is unusable, and code the rest."""
    frame, extra = as_table(data), as_list(sup_columns)
    if not isinstance(count, Hashable) or count in extra:
        raise DataError("count must name one column of its own, as in count='Freq'.")
    aside = extra if count is None else [*extra, count]
    require_labels(aside, frame.columns, "column")
    excluded = [MISSING if pd.isna(label) else str(label) for label in as_list(exclude)]
    names, notes = [name for name in frame if name not in aside], []

    weights = None if count is None else read_weights(frame, count)
    coded = {name: encode_answers(frame[name], keeps_gaps(name, excluded)) for name in names}
    gaps = {name: codes < 0 for name, (codes, _) in coded.items() if (codes < 0).any()}
    used = np.ones(len(frame), bool) if weights is None else weights > 0
    incomplete = np.any(list(gaps.values()), axis=0)
    if gaps:
        used &= ~incomplete
        notes.append(
            f"Left out {counted(int(incomplete.sum()), 'incomplete row')}, with gaps in "
            f"{listing(gaps)}. To keep them, pass exclude='missing'."
        )
    if not used.all():
        frame, weights = frame[used], None if weights is None else weights[used]
        coded = {name: encode_answers(frame[name], keep_gaps=True) for name in names}
    if constant := [name for name in names if len(coded[name][1]) < 2]:
        notes.append(f"Left out {listing(constant)}: every row has the same value.")
    codes = {name: coded[name][0] for name in names if name not in constant}
    levels = {name: coded[name][1] for name in codes}
    if len(codes) < 2:
        remedy = " To keep incomplete rows, pass exclude='missing'." if gaps else ""
        raise DataError(
            "MCA needs at least two categorical columns that vary among the complete rows. This "
            f"has {counted(len(frame), 'complete row')} and {counted(len(codes), 'such column')}."
            + remedy
        )

    frequencies, cases = False, float(len(frame))
    if weights is None:
        _refuse_lookalikes(frame[list(codes)], codes)
    elif counts.is_whole(weights):
        # Survey weights can be whole too, so frequencies must be so named, or fill a table.
        cells = [*codes.values(), *(encode_answers(frame[name], True)[0] for name in extra)]
        frequencies = bool(COUNT_NAME.fullmatch(str(count))) or _lists_cells(cells)
        cases = max(cases, weights.sum())
    for name, own in levels.items():
        require_categories(frame[name], len(own), cases)
    starts = np.cumsum([0, *map(len, levels.values())])[:-1, None]
    return Answers(
        data=frame[list(codes)].copy(),
        supplementary=frame[list(dict.fromkeys(extra))].copy(),
        codes=np.array(list(codes.values())) + starts,
        categories=_categories(levels, excluded),
        excluded=excluded,
        weights=weights,
        frequencies=frequencies,
        n_incomplete=int(incomplete.sum()),
        notes=tuple(notes),
    )


def check_new_answers(new: Any, answers: Answers) -> tuple[Array, pd.Index]:
    """New rows coded like the fit's, and their labels. A passive answer that is new gets −1."""
    if isinstance(new, pd.Series) or (
        isinstance(new, dict) and not any(map(pd.api.types.is_list_like, new.values()))
    ):
        new = pd.Series(new, dtype=object).to_frame().T
    frame, categories, coded = as_table(new), answers.categories, []
    require_labels(answers.data.columns, frame.columns, "column")
    for name in answers.data:
        codes, levels = encode_answers(frame[name], keep_gaps=True)
        labels = pd.Index([f"{name}={level}" for level in levels])
        places = categories.index.get_indexer(labels)
        passive = labels.isin(answers.excluded) | pd.Index(levels).isin(answers.excluded)
        if len(unseen := labels[(places < 0) & ~passive]):
            own = categories["level"][categories["variable"] == name]
            raise DataError(
                f"The fit has no category {listing(unseen)}. Its answers to '{name}' are "
                f"{listing(own, 12)}. Recode the answer, or for gaps refit with exclude='missing'."
            )
        coded.append(places[codes])
    return np.array(coded), frame.index
