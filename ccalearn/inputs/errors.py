"""How ccalearn objects to data: it refuses with a DataError, or carries on and says so."""

import sys
import textwrap
import warnings
from collections.abc import Iterable
from numbers import Integral, Real

COINCIDENCE = 1e-3  # a guard acts if real data are less likely than this to look as these do
MOST_NOTES = 8  # after one cell
_told: dict[str, bool] = {}  # the notes of this script or cell, and whether each is still unseen


class DataError(ValueError):
    """The data cannot be analysed as asked. The message names the cause and a remedy."""


class DataWarning(UserWarning):
    """The analysis ran, but something about the data changes how to read it."""


def require_count(name: str, value: object, least: int = 1) -> int:
    """An argument that counts something, or a DataError that names it."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise DataError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def require_share(name: str, value: object, example: float) -> float:
    """An argument that lies strictly between 0 and 1, or a DataError that names it."""
    if not (isinstance(value, Real) and 0 < float(value) < 1):
        raise DataError(f"{name} must lie between 0 and 1, such as {example}, not {value!r}.")
    return float(value)


def require_choice(name: str, value: object, options: Iterable[str]) -> None:
    """Refuse an option that does not exist."""
    if not isinstance(value, str) or value not in options:
        raise DataError(f"{name} cannot be {value!r}. The choices are {listing(options)}.")


def announce(notes: Iterable[str]) -> tuple[str, ...]:
    """Tell the user each note once, and return them all for the result to keep.

    A script gets a DataWarning. A notebook gets a plain line after the cell, unless the cell
    displayed the note with a result. A warnings filter, if one is set, decides instead.
    """
    notes = tuple(notes)
    for note in notes:
        if not _is_filtered(note):
            if note in _told:
                continue
            _told[note] = True
            if _wait_for_end_of_cell():
                continue
        # An ordinary warning would store the path of this file in the learner's notebook.
        warnings.warn_explicit(note, DataWarning, filename="ccalearn", lineno=0)
    return notes


def mark_shown(notes: Iterable[str]) -> None:
    """Record that a display has shown these notes, so that they need no line of their own."""
    _told.update((note, False) for note in notes if note in _told)


def _is_filtered(note: str) -> bool:
    return any(
        issubclass(DataWarning, category) and not module and (not text or text.match(note))
        for action, text, category, module, _ in warnings.filters
        if action != "default"
    )


def _wait_for_end_of_cell() -> bool:
    """Arrange for the notes to be printed after the running cell, if there is one."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell and _print_notes not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", _print_notes)
        shell.events.register("pre_run_cell", lambda _: _told.clear())
    return bool(shell)


def _print_notes(_: object) -> None:
    waiting = [note for note, unseen in _told.items() if unseen]
    for note in waiting[:MOST_NOTES]:
        print(textwrap.fill(f"Note: {note}", 96, break_on_hyphens=False))
    if waiting[MOST_NOTES:]:
        print(f"And {len(waiting) - MOST_NOTES:,} more, which each result keeps in its notes.")


def joined(items: Iterable[object], most: int = 10) -> str:
    """Items as in a sentence: a, b and c."""
    texts = [str(item) for item in items]
    if len(texts) > most:
        texts = [*texts[: most - 1], f"{len(texts) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def listing(labels: Iterable[object], most: int = 6) -> str:
    """Labels as in a message: 'a', 'b' and 'c'."""
    return joined((f"'{label}'" for label in labels), most)


def plural(noun: str, number: int) -> str:
    """A noun that agrees with a count."""
    return noun if number == 1 else f"{noun}s"


def counted(number: int, noun: str) -> str:
    """A count with its noun: 1 row, 2 rows."""
    return f"{number:,} {plural(noun, number)}"
