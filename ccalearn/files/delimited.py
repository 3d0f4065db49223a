"""CSV, TSV and their kin.

The separator is the character that cuts the first lines into rows of one length, and into numbers.
"""

import csv
import io
import re
import statistics
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import charset_normalizer

from ccalearn.files import sheets
from ccalearn.files.cells import Cell, is_number
from ccalearn.inputs.errors import DataError

USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
NOT_A_TABLE = re.compile(r"(?i)[^\r\n]*[\0-\x08]|\s*(<html|<table|<!doctype|<\?xml|%PDF)")
RESAVE = 'Save it as "CSV UTF-8", or name its encoding, as in encoding="cp1250".'


def decode(data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The text of a file, and a note if its encoding is a guess."""
    if encoding:
        try:
            return data.decode(encoding), []
        except (UnicodeError, LookupError) as error:
            raise DataError(f"encoding={encoding!r} does not fit ({error}). {RESAVE}") from None
    # Tables hold too few words to judge by language, which garbles their accents. Given no sample,
    # charset-normalizer goes by the byte-order mark and by what fits every byte.
    guess = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=USUAL_ENCODINGS, preemptive_behaviour=False
    ).best()
    if guess is None or NOT_A_TABLE.match(text := str(guess)):
        raise DataError(f"The file is not a table in UTF-8, UTF-16 or Windows-1252 text. {RESAVE}")
    if guess.encoding != "cp1252" or text.isascii():
        return text, []
    cells = (found[0] for found in re.finditer(r'[^\r\n\t,;|"]{1,60}', text))
    label = next(cell for cell in cells if not cell.isascii())
    return text, [
        f"The file is not in UTF-8, so Windows-1252 is a guess. Is '{label}' garbled? {RESAVE}"
    ]


def plain(text: str) -> str:
    """Text with one kind of line end, one spelling of each accent and no invisible characters."""
    line_end = "" if "\r" in text and "\r\n" in text else "\n"  # of Windows, or of old Macs
    for odd, usual in {"\0": "", "\u200b": "", "\ufeff": "", "\r": line_end}.items():
        text = text.replace(odd, usual) if odd in text else text
    # A spreadsheet that took each line for one cell saves it in quotation marks.
    if re.fullmatch(r'(?=.*[,;\t])("([^"\n]|"")*+"(\n+|$))+', text):
        text = re.sub(r'(?m)^"|"$', "", text).replace('""', '"')
    return unicodedata.normalize("NFC", text)


def separator(lines: list[str]) -> str:
    """The best of the usual separators. csv.Sniffer is misled by titles and decimal commas."""

    def regularity(sep: str) -> float:
        rows: list[list[str]] = []
        reader = csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=True)
        with suppress(csv.Error):
            rows.extend(row for row in islice(reader, 60) if len(row) > 1)
        width = statistics.mode(map(len, reversed(rows))) if rows else 0
        regular = [row[:8] for row in rows if len(row) in (width - 1, width)]
        score = sum(1 + sum(map(is_number, row)) / 8 for row in regular)
        if sep == " ":  # any file can have some spaces
            return score / 2 * (2 * len(rows) > sum(map(bool, lines[:60])))
        return max(score, 0.001 * (sep == ","))  # a single column counts as comma-separated

    present = [sep for sep in "\t;,| " if sep == "," or any(sep in line for line in lines[:60])]
    return max(present, key=regularity) if len(present) > 1 else ","


class TextSheet(sheets.Sheet):
    """A sheet whose rows stay as written until they are needed."""

    def __init__(self, data: bytes, sep: str | None, encoding: str | None) -> None:
        text, self.notes = decode(data, encoding)
        text = plain(text)
        lines = text[:200_000].split("\n", 300)[:300]
        sep = self.sep = sep or separator(lines)
        if len(sep) != 1 or sep in '"\r\n' or not sep.isascii():
            raise DataError(f'sep must be one ASCII character, such as ";" or " ", not {sep!r}.')
        ends = [line for line in lines[:30] + text[-1000:].split("\n") if line]
        spaced = [x for x in ends if 0 < x.removesuffix(sep).count(sep) == x.count(f"{sep} ")]
        if sep in ",;" and 2 * len(spaced) <= len(ends):  # or the space is this file's habit
            self.sentences = [[cell.strip() for cell in line.split(sep)] for line in spaced]

        # R quotes all its text, so there an NA outside quotation marks is a gap even among words.
        between = re.escape(sep)
        from_r = bool(re.match(rf'"[^"]*"({between}"[^"]*")*\n[^"]*"', text))
        if from_r and "NA" in text:
            parts = text.split('"')
            gap = rf"NA(?<![^{between}\n]NA)(?![^{between}\n])"
            parts[::2] = re.sub(gap, "<NA>", '"'.join(parts[::2])).split('"')
            text = '"'.join(parts)
        self.data = text.rstrip("\n").encode() if text.endswith("\n\n") else text.encode()
        if len(text) > sheets.MAX_CELLS:  # a shorter text cannot have too many
            sheets.require_size(text.count("\n" if sep == " " else sep), "cells or more")

        # R's write.table leaves out the cell above the row names. Two signs tell that from a title.
        first, *rest = islice(self._split(io.BytesIO(self.data or b"\n")), 30)
        if first and {len(row) for row in rest if row} == {len(first) + 1}:
            signs = [from_r, len(first) > 1, sep in "\t " and any(map(is_number, rest[0]))]
            if sum(signs) > 1 and any(row[-1] for row in rest if row):
                self.data = f'""{sep}'.encode() + self.data

    def _split(self, stream: io.BytesIO) -> Iterator[list[str]]:
        row, lines = 1, map(bytes.decode, stream)
        try:
            for cells in csv.reader(lines, delimiter=self.sep, skipinitialspace=True, strict=True):
                if len(cells) > 2 and "\n" in "".join(cells):
                    # The separators of prose have a space after them, and those of a row have not.
                    own = self.sep.join(cells).split("\n")
                    counts = {line.count(self.sep) - line.count(f"{self.sep} ") for line in own}
                    if counts == {len(cells) - 1}:
                        raise csv.Error("a quotation in it runs over whole rows")
                yield cells
                row += 1
        except csv.Error as error:
            raise DataError(
                f"Row {row} cannot be split into cells ({error}). Look there for a stray "
                f"quotation mark, or name the separator with sep= if it is not {self.sep!r}."
            ) from None

    def rows(self) -> Iterator[tuple[int, list[Cell]]]:
        for n, cells in enumerate(self._split(io.BytesIO(self.data)), 1):
            if "".join(cells).strip():
                yield n, [sys.intern(cell.strip()) for cell in cells]  # equal cells share memory

    def stream_from(self, row: int) -> io.BytesIO:
        stream = io.BytesIO(self.data)
        list(islice(self._split(stream), row - 1))
        return stream
