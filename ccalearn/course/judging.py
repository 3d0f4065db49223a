"""What answer keys are made of: read an answer in any sensible form, and name its mistake."""

import copy
import io
import re
import sys
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd

from ccalearn.aliases import Array
from ccalearn.inputs.errors import counted, listing
from ccalearn.results.display import Result


class Wrong(Exception):
    """The answer is wrong. The message diagnoses it without giving the right one away."""


class Unattempted(Exception):
    """There is no answer yet."""


def require_attempt(
    answer: Any, message: str = "Replace the `...` above and run both cells."
) -> None:
    """Stop at an answer that is still the stub, in whole or in part."""
    items = list(answer.values()) if isinstance(answer, dict) else answer
    items = items if isinstance(items, list | tuple) and items else [answer]
    blank = [item is None or item is ... or (isinstance(item, str) and not item) for item in items]
    if all(blank):
        raise Unattempted(message)
    if any(blank):
        raise Wrong("Part of the answer is still `...`, `None` or empty. Fill in every part.")


def parts(answer: Any, *names: str) -> list[Any]:
    """The pieces of an answer that has several, given in order or in a dict by these names."""
    if isinstance(answer, dict | pd.Series) and set(answer.keys()) == set(names):
        return [answer[name] for name in names]
    if not isinstance(answer, list | tuple | np.ndarray | pd.Series) or len(answer) != len(names):
        raise Wrong(f"Give {len(names)} things, in this order: {', '.join(names)}.")
    return list(answer)


def numbers(answer: Any, like: Any = None) -> Array:
    """An answer as floats, without axes of length 1.

    If the answer and `like` carry the same labels, the answer is put in the order of `like`.
    """
    if isinstance(answer, Result):
        raise Wrong("That is a whole result. Take from it the part asked for, as in `fit.n`.")
    if isinstance(answer, dict):
        answer = pd.Series(answer)
    if isinstance(answer, pd.Series | pd.DataFrame) and isinstance(like, pd.Series | pd.DataFrame):
        for axis, (given, wanted) in enumerate(zip(answer.axes, like.axes, strict=False)):
            if given.is_unique and set(given) == set(wanted):
                answer = answer.reindex(wanted, axis=axis)
    try:
        # Complex numbers come from eig, whose imaginary parts are often all zero.
        values = np.real_if_close(np.asarray(answer, dtype=complex), tol=1e6)
    except (TypeError, ValueError):
        shown = repr(answer) if isinstance(answer, str) else f"a {type(answer).__name__}"
        raise Wrong(f"The answer should be made of numbers, but it is {shown}.") from None
    if np.iscomplexobj(values) or not np.isfinite(values).all():
        raise Wrong(
            "The answer holds NaN, infinite or complex values. Look for missing data, a division "
            "by zero, the root of a negative number, or pandas lining up labels that differ."
        )
    return np.squeeze(values)


def number(answer: Any) -> float:
    """An answer that must be a single number."""
    values = numbers(answer)
    if values.ndim:
        raise Wrong(f"Give one number, not {_shape(values)}.")
    return float(values)


def agrees(values: Array, target: Any, places: int = 2, within: float = 0) -> bool:
    """Whether values equal the target, perhaps rounded to `places` or more decimals."""
    target = np.squeeze(np.asarray(target, dtype=float))
    if values.shape != target.shape:
        return False
    rounded = np.allclose(values, values.round(places), rtol=0, atol=1e-12)
    tolerance = max(within, (0.5 if rounded else 0.1) * 10.0**-places)
    return bool(np.all(np.abs(values - target) <= tolerance + 1e-12))


def expect(
    answer: Any,
    target: Any,
    mistakes: Mapping[str, Any] | None = None,
    *,
    hint: str,
    places: int = 2,
    within: float = 0,
    either_sign: bool = False,
) -> None:
    """Return if a numeric answer is right; otherwise raise `Wrong` with the best diagnosis.

    Parameters
    ----------
    mistakes : mapping
        From a diagnosis to the value that this mistake produces, which may have any shape.
    hint : str
        What to say about a wrong answer that matches none of them.
    places : int
        The fewest decimals to which a right answer may be rounded.
    within : float
        A wider tolerance, for simulations and for arithmetic on rounded figures.
    either_sign : bool
        Whether the answer may be negated, column by column if it is a matrix.
    """

    def matches(wanted: Any, places: int = places) -> bool:
        values, wanted = numbers(answer, like=wanted), np.squeeze(np.asarray(wanted, dtype=float))
        if either_sign and values.shape == wanted.shape:
            agreement = np.sum(np.atleast_1d(values * wanted), axis=0)
            values = values * np.where(agreement < 0, -1, 1)
        return agrees(values, wanted, places, within)

    if matches(target):
        return
    for diagnosis, value in (mistakes or {}).items():
        if matches(value):
            raise Wrong(diagnosis)
    given, wanted = numbers(answer), numbers(target)
    if given.shape != wanted.shape:
        raise Wrong(f"Expected {_shape(wanted)}, but got {_shape(given)}. {hint}")
    if places > 1 and matches(target, places - 1):
        raise Wrong(
            f"That is close. If you rounded, keep {places} decimals or more. If not: {hint}"
        )
    raise Wrong(hint)


def _shape(values: Array) -> str:
    if values.ndim < 2:
        return counted(values.size, "number")
    return f"a {' × '.join(map(str, values.shape))} table"


def label(answer: Any, options: Iterable[str]) -> str:
    """The one option that the answer names, whatever its case, spaces and punctuation."""
    named = labels(answer, options)
    if len(named) != 1:
        raise Wrong(f"Give exactly one, not {len(named)}.")
    return named.pop()


def labels(answer: Any, options: Iterable[str]) -> set[str]:
    """The options that the answer names, as a list or as text with commas."""

    def plain(text: object) -> str:
        return re.sub(r"[\W_]", "", str(text)).casefold()

    known = {plain(option): option for option in options}
    if isinstance(answer, str):
        answer = [answer] if plain(answer) in known else re.split(r",|\band\b", answer)
    given = list(answer) if isinstance(answer, Iterable) else [answer]
    if strangers := [item for item in given if plain(item) not in known]:
        raise Wrong(
            f"{listing(strangers)} is not on offer. Answer with text in quotes, from "
            f"{listing(known.values(), most=14)}."
        )
    return {known[plain(item)] for item in given}


def choice(answer: Any, right: str, explanations: Mapping[str, str]) -> str:
    """Judge a multiple-choice answer. Every option explains itself, the right one included."""
    chosen = label(answer, explanations)
    if chosen != right:
        raise Wrong(explanations[chosen])
    return explanations[right]


def choices(answer: Any, right: Iterable[str], objections: Mapping[str, str]) -> None:
    """Judge a choose-all-that-apply answer. `objections` says why each other option fails."""
    options = sorted([*right, *objections])
    if isinstance(answer, str) and all(len(option) == 1 for option in options):
        answer = re.findall(r"\w", re.sub(r"\band\b", "", answer))  # "ac", "a c" or "(a), (c)"
    chosen = labels(answer, options)
    if mistaken := sorted(chosen & set(objections)):
        raise Wrong(f"Look again at '{mistaken[0]}'. {objections[mistaken[0]]}")
    if not chosen:
        raise Wrong("You have chosen nothing, but at least one of the options is right.")
    if chosen != set(right):
        raise Wrong("Nothing you chose is wrong, but the list is not complete.")


def call(function: Any, *arguments: Any, without: Iterable[str] = ()) -> Any:
    """Run a learner's function on copies of the arguments, turning its errors into feedback.

    `without` names library functions that would do the exercise for the learner.
    """
    if not callable(function):
        raise Wrong("The check needs the function itself: its name, with no brackets after it.")
    code, printed = getattr(function, "__code__", None), io.StringIO()
    try:
        with _calls_of(set(without), function) as used, redirect_stdout(printed):
            result = function(*copy.deepcopy(arguments))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame.line for frame in frames if code and frame.filename == code.co_filename]
        where = f" at `{own[-1]}`" if own and own[-1] else ""
        inputs = ", ".join(map(_describe, arguments))
        # A method of pandas, such as .corr, is the usual reason for this error on an array.
        is_array = isinstance(getattr(error, "obj", None), np.ndarray)
        advice = " An array has no pandas methods: use NumPy, or `pd.DataFrame(...)`."
        raise Wrong(
            f"Your function raised {type(error).__name__}{where}: {error}. It was given {inputs}."
            + (advice if is_array else "")
        ) from None
    finally:
        print(printed.getvalue(), end="")  # learners print to find their bugs
    if used:
        raise Wrong(f"Build this one yourself, without calling {listing(sorted(used))}.")
    if result is None and printed.getvalue().strip():
        raise Wrong("Your function prints its result, which a check cannot see. `return` it.")
    require_attempt(result, "The function returns nothing yet. Replace the `...`, and `return`.")
    return result


@contextmanager
def _calls_of(banned: set[str], function: Any) -> Iterator[set[str]]:
    """Collect the banned library functions that run meanwhile, through any helper or alias."""
    used: set[str] = set()
    learners = getattr(function, "__globals__", None)

    def watch(frame: FrameType, event: str, _: Any) -> None:
        if event == "call" and frame.f_code.co_name in banned and frame.f_globals is not learners:
            ours = frame.f_globals.get("__name__", "").startswith("ccalearn.")
            # What NumPy calls for its own purposes is not the learner's doing.
            if ours or (frame.f_back and frame.f_back.f_globals is learners):
                used.add(frame.f_code.co_name)

    before = sys.getprofile()
    sys.setprofile(watch if banned else before)
    try:
        yield used
    finally:
        sys.setprofile(before)


def _describe(argument: Any) -> str:
    if isinstance(argument, np.ndarray | pd.DataFrame | pd.Series):
        kind = "NumPy array" if isinstance(argument, np.ndarray) else type(argument).__name__
        return f"a {kind} of shape {argument.shape}"
    return repr(argument) if np.isscalar(argument) else f"a {type(argument).__name__}"
