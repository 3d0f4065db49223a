"""Where the table lies in a sheet.

1. The names are the first row with a cell above every column in use, bar the row labels. Rows
   above it are titles. Two rows of text that fill each other's gaps count as one.
2. A sentence or a lone cell is a title too, if the next row has new words above numbers. Below
   a sentence, new words above a few categories are enough.
3. If the row looks like a case, or the next could as well be the names, the file is refused.
4. Rows of text between the names and the numbers are notes, and so are lines below the table.
5. Every other row is a case, and needs one cell for each name. If the first or the last is unlike
   the rest, a note says so.
"""

import re
from collections import Counter
from itertools import islice, takewhile, zip_longest

import numpy as np

from ccalearn.aliases import Array
from ccalearn.files.cells import Cell, as_text, is_number, is_word
from ccalearn.files.sheets import Sheet, require_size
from ccalearn.inputs.errors import DataError, joined, listing

Rows = dict[int, list[Cell]]
YEAR = re.compile(r"(19|20)\d\d")
FOOTNOTE_MARK = re.compile(r"(?i)[*†‡©]|(?P<credit>source|note|quelle|fuente|fonte)s? ?:")


def heading(sheet: Sheet, header: int | None, skip: list[int]) -> tuple[int, list[str], Rows]:
    """The row that names the columns (0 for none), the names, and the first rows of data."""
    rows = (row for row in sheet.rows() if row[0] not in skip and row[0] >= (header or 0))
    top = dict(islice(rows, 15))
    top |= islice(rows, min(85, 500 // max(map(len, top.values()), default=1)))
    if header not in (None, *top) and header is not False:
        raise DataError(f"header={header!r} is not a row with anything in it. Rows count from 1.")
    if not top:
        raise DataError("The file is empty. Save or export the table again.")
    if header is None:
        header, last, cells = _find_names(top, sheet, skip)
        last = _pass_notes(top, header, last, sheet.notes)
    else:
        last, cells = header, top[header] if header else [""] * len(top[min(top)])
    if last == max(top):
        raise DataError(f"There are no data below the column names in row {last}. Check the file.")
    return header, [" ".join(as_text(cell).split()) for cell in cells], _below(top, last)


def _below(rows: Rows, n: int) -> Rows:
    return {m: row for m, row in rows.items() if m > n}


def _over(rows: Rows, n: int) -> list[tuple[Cell, tuple[Cell, ...]]]:
    """Each cell of row n that is not empty, with the cells below it."""
    columns = zip_longest(*_below(rows, n).values(), fillvalue="")
    return [(cell, under) for cell, under in zip(rows[n], columns, strict=False) if cell != ""]


def _filled(cells: list[Cell]) -> set[int]:
    return {j for j, cell in enumerate(cells) if cell != ""}


def _is_text(rows: Rows, n: int) -> bool:
    """Whether a row is unlike a case: it has no number, and no word that recurs below it."""
    numbers = any(map(is_number, rows[n]))
    return not (numbers or any(is_word(cell) and cell in under for cell, under in _over(rows, n)))


def _headings(rows: Rows, n: int) -> tuple[int, int]:
    """How many different words of a row stand above numbers, and how many above categories."""
    words = [(cell, under) for cell, under in _over(rows, n) if is_word(cell)]
    numbers = {c for c, under in words if sum(map(is_number, under)) > sum(map(is_word, under))}
    return len(numbers), sum(2 <= len(set(under) - {""}) <= len(under) / 2 for _, under in words)


def _labels(cells: list[Cell]) -> list[str]:
    return [as_text(cell) for cell in cells[1:] if cell != ""]


def _find_names(rows: Rows, sheet: Sheet, skip: list[int]) -> tuple[int, int, list[Cell]]:
    """The first and last row of the names, and the names."""
    filled = {n: _filled(cells) for n, cells in rows.items()}
    # A sentence that was split at its commas says no more about the width than a lone cell.
    solid = [n for n in rows if rows[n] not in sheet.sentences] or list(rows)
    wide = [n for n in solid if len(filled[n]) > 1] or solid
    tally = Counter(j for n in wide for j in filled[n])
    used = sorted(j for j, count in tally.items() if 2 * count > len(wide)) or sorted(tally)
    needed = set(used[1:] or used)
    first = next((n for n in rows if filled[n] >= needed), wide[0])

    for n in (n for n in wide if n <= first and n + 1 in wide):
        upper, lower = filled[n], filled[n + 1]
        complete = min(upper) < min(lower) and lower - upper and upper | lower >= needed
        alone = n + 1 == first and len(set(rows[first]) - {""}) == len(lower)
        if complete and not alone and not any(map(is_number, rows[n] + rows[n + 1])):
            return n, n + 1, _combined(rows[n], rows[n + 1])

    second, *rest = [n for n in rows if n > first and (n in wide or filled[n] >= needed)] or [0]
    if rest and first not in wide and second in wide and _is_text(rows, second):
        misfit = len(rows[first]) != len(rows[second]) or filled[second] - filled[first] - {used[0]}
        numbers, categories = _headings(rows, second)
        if misfit or numbers or (categories and rows[first] in sheet.sentences):
            return second, second, rows[second]
    if rest and (signs := _signs_of_title(rows, first, second, first not in wide)):
        question = (
            f"Row {first} could be a title, and row {second} the column names. Pass "
            f"header={second} if so, header={first} if row {second} is data, or "
            f"skip={[*skip, second]} if it is a note."
        )
        if signs > 1:
            raise DataError(question)
        sheet.notes.append(question)  # one sign can be chance
    # A row just above that lacks only one name may be the real header.
    if _is_case(rows, first, used[0], first - 1 in wide and len(filled[first - 1]) >= len(needed)):
        raise DataError(
            f"Row {first} is the first with a cell in every column, but it looks like data: "
            f"{listing(map(as_text, rows[first]))}. Pass header={first} if these are the column "
            "names, the number of another row if that one holds them, or header=False if none does."
        )
    return first, first, rows[first]


def _signs_of_title(rows: Rows, first: int, n: int, is_prose: bool) -> int:
    """Count the signs that row `first` is a title, and that the names are in row n."""
    labels, below = _labels(rows[n]), _below(rows, n).values()
    apart = first + 1 not in rows and n + 1 in rows
    if _is_text(rows, n):
        if is_prose and any(map(is_word, rows[n][1:])):
            return 2
        # In a short table, a category that occurs only once is no surprise.
        signs = apart + _headings(rows, n)[1]
        words_only = not any(is_number(cell) for row in rows.values() for cell in row)
        return signs if words_only and (signs > 1 or apart or len(below) >= 10) else 0
    rising = [x.replace(",", ".") for x in labels if re.fullmatch(r"\d+([.,]\d+)?", x)]
    if not 0 < len(rising) == len(rows[n]) - 1 or rising != sorted(set(rising), key=float):
        return 0
    if not all(map(YEAR.fullmatch, labels)):
        return 2 if is_prose and len(labels) > 1 else 0
    like_years = any(re.match(r"\d{4}", label) for row in below for label in _labels(row))
    return 0 if like_years else is_prose + apart + len(labels)


def _is_case(rows: Rows, n: int, corner: int, doubt: bool) -> bool:
    """Whether a row has numbers above numbers or, in a table of words, words that recur."""
    pairs, labels = _over(rows, n), _labels(rows[n])
    values = [not is_word(cell) for cell, under in pairs if any(map(is_number, under))]
    if not values:
        return len(pairs) > 1 and (doubt or all(cell in under for cell, under in pairs[1:]))
    # Numbers are names too beside an empty corner, or if they are years or 1, 2, 3, …
    counting = [str(k) for k in range(max(3, len(labels)) + 1)]
    years = labels and all(map(YEAR.fullmatch, labels))
    if rows[n][corner] == "" or years or labels in (counting[1:], counting[:-1]):
        return False
    return any(values) if doubt else all(values)


def _combined(upper: list[Cell], lower: list[Cell]) -> list[Cell]:
    """Names from two rows. A question that spans several columns gives way to its items."""
    questions, items = zip(*zip_longest(upper, lower, fillvalue=""), strict=True)
    names: list[Cell] = []
    group: Cell = ""
    for j, (question, item) in enumerate(zip(questions, items, strict=True)):
        group = question or group
        if item == "" or (question and questions[j + 1 : j + 2] != ("",)):
            names.append(question)
        else:
            names.append(item if items.count(item) == 1 else f"{group}: {item}")
    return names


def _pass_notes(top: Rows, header: int, last: int, notes: list[str]) -> int:
    """The last row before the data. A note has several words above numbers, or no row label."""
    passed: list[int] = []
    for n in takewhile(lambda n: _is_text(top, n), _below(top, last)):
        unlabelled = [m for m, row in top.items() if m >= header and row[0] == ""] == [n]
        is_note = _headings(top, n)[0] > 1 or (unlabelled and sum(map(is_word, top[n])) > 1)
        # A full row may hold the true names, if the row above is set apart or wordy, as titles are.
        title, text = ("".join(map(as_text, top[m])) for m in (header, n))
        wordy = len(title) > len(text) or title.count(" ") >= len(top[header]) / 4
        titled = not passed and (wordy or (n > last + 1 and n + 1 in top))
        if not is_note or (titled and _filled(top[n]) == _filled(top[header])):
            break
        passed.append(n)
    if passed:
        notes.append(
            f"Left out below the column names, as text with no values: row {joined(passed)}. "
            f"If row {passed[0]} names the columns, pass header={passed[0]}."
        )
    return max(passed, default=last)


def remark(sheet: Sheet, row: list[Cell]) -> str:
    """The text of a row that may be no case: a lone word, a sentence or a credit. Otherwise ""."""
    first, *others = (cell for cell in row if cell != "")
    sentence = row in sheet.sentences and all(map(is_word, row))
    credit = (mark := FOOTNOTE_MARK.match(as_text(first))) and mark["credit"]
    is_remark = is_word(first) and (not others or sentence or credit)
    return ", ".join(map(as_text, [first, *others])) if is_remark else ""


def _pass_footnotes(rows: Rows, width: int, sheet: Sheet, skip: list[int]) -> None:
    """Take the footnotes out of `rows`. In a narrow table a lone word may as well be a case."""
    upwards = islice(reversed(rows), None if width > 2 else 5)
    last = list(takewhile(lambda n: remark(sheet, rows[n]), upwards))
    texts = {n: remark(sheet, rows[n]) or as_text(rows[n][0]) for n in [*rows][-len(last) - 99 :]}
    for n in reversed(last):
        text, rest = texts[n], [m for m in texts if m >= n]
        above = [texts[m] for m in texts if m < n] or [text]
        apart = n > min(texts) and n - 1 not in [*texts, *skip]
        mark = FOOTNOTE_MARK.match(text)
        marked = mark and not any(label.startswith(mark[0]) for label in above)
        short = len(_filled(rows[n])) == 1 or len(rows[n]) < width
        if marked or (short and (width > 2 or (width == 2 and apart))):
            left_out = listing([remark(sheet, rows.pop(m)) for m in rest])
            sheet.notes.append(f"Left out below the table, as text with no values: {left_out}.")
            return
        new_signs = set(re.findall(r"[^\w ]|\d", text)) - set("".join(above))
        unlike = apart or new_signs or len(text) > 10 + max(map(len, above))
        if unlike and not mark and list(texts.values()).count(text) == 1:
            sheet.notes.append(
                f"Row {n} is read as a case, but '{text}' is unlike those above it. If the "
                f"footnotes begin there, pass skip={[*skip, *rest]}."
            )
            return


def body(sheet: Sheet, names: list[str], start: int, skip: list[int]) -> tuple[Array, list[Array]]:
    """The numbers of the rows that hold cases, and their columns of cells."""
    rows = {n: row for n, row in sheet.rows() if n >= start and n not in skip}
    require_size(max(len(names), *map(len, rows.values())) * max(rows), "cells")
    _pass_footnotes(rows, sum(map(bool, names)), sheet, skip)
    if not rows:
        raise DataError("There are no data below the column names. Check the file.")

    triangle = list(map(len, rows.values())) == list(range(2, len(names) + 1))
    least = 0 if triangle else max(_filled([*names]), default=len(names) - 1) + 1
    for n, row in rows.items():
        if len(row) < least or any(row[len(names) :]):
            raise DataError(
                f"Row {n} has {len(row)} cells where {len(names)} are expected. Give it one for "
                "each column, with quotation marks around any that contains the separator, or "
                f"leave it out with skip={[*skip, n]}. If the separator was misjudged, pass sep=."
            )
        # After an empty row, names such as years could pass for one more row of counts.
        resumes = n > start + 1 and not (n - 1 in rows and n - 2 in rows)
        if resumes and any(names[1:]) and list(map(as_text, row[1 : len(names)])) == names[1:]:
            raise DataError(
                f"Row {n} repeats the column names, as if a second table began. Save each table "
                f"on its own, or join them with skip={[*skip, n]}."
            )
    grid = np.full((len(rows), len(names)), "", dtype=object)
    for line, row in zip(grid, rows.values(), strict=True):
        line[: len(row)] = row[: len(names)]
    return np.array(list(rows)), list(grid.T)


def margins(columns: list[Array]) -> tuple[bool, bool]:
    """Whether a table ends in a row of totals, and in a column of them too, with gaps as zeros."""
    totals = [column[-1] if column.dtype != object and len(column) > 2 else 0 for column in columns]
    if len(columns) < 2 or not all(0 < total < np.inf for total in totals):
        return False, False
    # Each level of subtotals counts the cases once more.
    times = (round(np.nansum(column[:-1]) / column[-1], 6) for column in columns)
    below = (first := next(times)) in (1, 2, 3) and all(other == first for other in times)
    return below, below and np.allclose(np.nansum(columns[:-1], axis=0), columns[-1], rtol=1e-9)
