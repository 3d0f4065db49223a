"""Covariates as numbers: measurements as they are, and categories as 0/1 columns or as codes."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ccalearn.aliases import Array
from ccalearn.inputs.columns import require_unique
from ccalearn.inputs.errors import DataError, listing
from ccalearn.inputs.limits import require_memory

# For each covariate, its categories; None for one that is a number.
Coding = dict[Hashable, pd.Index | None]
MOST_DUMMIES = 50  # a covariate with more categories is removed by group means


def measurements(covariates: pd.DataFrame) -> pd.DataFrame:
    """The covariates that are numbers. The others are categories."""
    require_unique(covariates.columns, "covariate")
    numeric = [is_numeric_dtype(c.dropna().infer_objects()) for _, c in covariates.items()]
    return covariates.loc[:, numeric]


def coding_of(covariates: pd.DataFrame, numeric: pd.Index) -> Coding:
    """List each categorical covariate's categories, in order of appearance."""
    coding: Coding = dict.fromkeys(covariates.columns)
    for label, column in covariates.drop(columns=numeric).items():
        coding[label] = categories = pd.Index(column.astype(object).unique())
        if len(categories) > max(2, 0.75 * len(column)):
            raise DataError(
                f"Covariate '{label}' is not numeric, and has {len(categories)} categories in "
                f"{len(column)} rows. If it is a measurement or a date, convert it to numbers; "
                "if it identifies the rows, leave it out."
            )
    return coding


def dummy_code(
    covariates: pd.DataFrame, coding: Coding, numbers: Array
) -> tuple[Array, Array | None]:
    """Z and the strata: the `numbers`, then a 0/1 column for each category but the first.

    The covariate with most categories, if it has many, gives the strata instead of columns.
    """
    categorical = {label: known for label, known in coding.items() if known is not None}
    most = max([MOST_DUMMIES + 1, *map(len, categorical.values())])
    parts, strata = [numbers], None
    for label, categories in categorical.items():
        column = covariates[label]
        codes = categories.get_indexer(column.astype(object))
        if (unknown := column[(codes < 0) & column.notna()]).size:
            raise DataError(
                f"Covariate '{label}' has the category {listing(unknown.unique())}, which the fit "
                f"never saw. It knows {listing(categories)}; leave the other rows out."
            )
        if strata is None and len(categories) == most:
            strata = codes
            continue
        require_memory(
            4 * len(codes) * len(categories),
            f"The {len(categories):,} categories of covariate '{label}'",
            "Only one covariate can have so many: merge categories, or leave it out.",
        )
        # The first category is the baseline, and needs a column only if it is alone.
        flags = codes[:, None] == np.arange(len(categories) > 1, len(categories))
        parts.append(np.where(codes[:, None] < 0, np.nan, flags))
    return np.hstack(parts), strata
