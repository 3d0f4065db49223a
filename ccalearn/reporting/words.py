"""Numbers and lists as a paper prints them."""

import numpy as np
import pandas as pd

ALPHA = 0.05
NO_CAUSE = "These are associations, and do not show that either side affects the other."


def number(value: float, places: int = 2) -> str:
    """A rounded number with a real minus sign, or a dash if it is missing."""
    return "–" if np.isnan(value) else f"{value:z,.{places}f}".replace("-", "−")


def p_cell(pvalue: float) -> str:
    """A p-value, never rounded to zero or across the level."""
    places = 4 if ALPHA < pvalue < ALPHA + 0.001 else 3
    return "< 0.001" if pvalue < 0.001 else number(pvalue, places)


def p_phrase(pvalue: float) -> str:
    return "p < 0.001" if pvalue < 0.001 else f"p = {p_cell(pvalue)}"


def p_list(noun: str, pvalues: pd.Series) -> str:
    return "; ".join(f"{noun} {k}, {p_phrase(p)}" for k, p in pvalues.items())
