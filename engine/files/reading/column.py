"""One column of a table: its numbers, its words and its gaps."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...common.arrays import Flags, Floats, Integers, without_negative_zero
from ...common.errors import InputError, Problem, excerpt, quoted
from ...common.numbers import PLAIN_SIGNS, typed
from .decimals import Points, read_cell
from .delimited import is_missing, looks_numeric
from .text import one_line

Fault = tuple[int, str]  # a line and a cause
MOST_FAULTS = 5  # told of one column
_GENOTYPE = re.compile(r"(?:([a-z])[/ ]?\1[ ;]?)+")  # in lower case: Aa, A/a, AaBb
_ALPHABET = 10  # this many letters in both cases are an alphabet, and no slips of the shift key


@dataclass(frozen=True, eq=False)
class Column:
    number: int  # from 1
    header: str
    lines: Integers
    values: Floats  # NaN where a cell is missing or is a word
    words: tuple[str, ...] = ()  # each spelling once, in the order of the file
    codes: Integers | None = None  # each row's place in `words`, or −1
    faults: tuple[Fault, ...] = ()
    declared: str = ""  # by an ARFF file: numeric, nominal, string or date
    holds_categories: bool = False  # even where they look like numbers
    match_case: bool | None = None  # None leaves it to the words
    unit: str = ""
    gap_marks: tuple[str, ...] = ()  # how its gaps were written
    as_written: "Column | None" = None  # before "50 kg" and "(4)" became numbers

    @cached_property
    def distinct_numbers(self) -> Floats:
        return np.unique(self.values[np.isfinite(self.values)])

    @cached_property
    def word_counts(self) -> Integers:
        if self.codes is None:
            return np.zeros(0, np.int64)
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.words))

    @cached_property
    def word_count(self) -> int:
        return int(self.word_counts.sum()) if self.words else 0

    @cached_property
    def number_count(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.values)))

    @property
    def present_count(self) -> int:
        return self.number_count + self.word_count

    @property
    def is_text(self) -> bool:
        return self.holds_categories or self.word_count > self.number_count

    @property
    def present(self) -> Flags:
        has_number = ~np.isnan(self.values)
        return has_number if self.codes is None else has_number | (self.codes >= 0)

    @property
    def label(self) -> str:
        return f"column {self.number}" + (f" ({excerpt(self.header)})" if self.header else "")

    def first_line(self, word: int) -> int:
        return int(self.lines[np.argmax(self.codes == word)])

    def problems(self, file: str) -> list[Problem]:
        """What is wrong with it. That matters only where it is used."""
        faults = list(self.faults)
        if not self.is_text:
            advice = "If it marks a gap, list it under `missing` (--missing for `new`)."
            for place, word in enumerate(self.words[:MOST_FAULTS]):
                faults.append((self.first_line(place), f"{quoted(word)} is not a number. {advice}"))
        told = sorted(faults)[:MOST_FAULTS]
        return [Problem(f"In {self.label}, {cause}", file, line) for line, cause in told]

    def as_categories(self) -> "Column":
        return replace(self.as_written or self, holds_categories=True, match_case=self.match_case)

    def without_words(self, unwanted: Collection[str]) -> "Column":
        """The cells that held these words become gaps."""
        if self.codes is None or not unwanted:
            return self
        is_kept = np.array([word not in unwanted for word in self.words])
        new_places = np.append(np.where(is_kept, np.cumsum(is_kept) - 1, -1), -1)  # −1 stays −1
        words = tuple(word for word in self.words if word not in unwanted)
        return replace(self, words=words, codes=new_places[self.codes] if words else None)

    def only_rows(self, kept: Flags, lines: Integers) -> "Column":
        shorter = replace(
            self,
            lines=lines,
            values=self.values[kept],
            codes=None if self.codes is None else self.codes[kept],
            faults=tuple(fault for fault in self.faults if fault[0] in lines),
            as_written=self.as_written and self.as_written.only_rows(kept, lines),
        )
        unused = np.flatnonzero(shorter.word_counts == 0)
        return shorter.without_words({self.words[place] for place in unused})

    @cached_property
    def spellings(self) -> list[list[str]]:
        """The words that differ only in letter case, in groups."""
        groups: dict[str, list[str]] = {}
        for word in self.words:
            groups.setdefault(word.casefold(), []).append(word)
        return [group for group in groups.values() if len(group) > 1]

    @property
    def tells_case_apart(self) -> bool:
        """Yes and yes are one value. AA, Aa and aa are three, and so are the letters of an alphabet."""
        if self.match_case is not None:
            return self.match_case
        varied = [group[0].casefold() for group in self.spellings]
        are_genotypes = bool(varied) and all(map(_GENOTYPE.fullmatch, varied))
        is_alphabet = sum(len(word) == 1 for word in varied) >= _ALPHABET
        return are_genotypes or is_alphabet or self.declared == "nominal"

    def categories(self) -> tuple[list[str], Integers]:
        """The distinct values in order, and each row's place among them, or −1 where it has none."""
        is_gap = np.isnan(self.values)
        numbers = np.unique(self.values[~is_gap])
        codes = np.where(is_gap, -1, np.searchsorted(numbers, self.values))
        labels = [typed(number) for number in numbers]
        if self.codes is None:
            return labels, codes
        is_exact = self.tells_case_apart
        keys = [(word.casefold(), word if is_exact else "") for word in self.words]
        first_spellings = dict(zip(reversed(keys), reversed(self.words), strict=True))
        places = {key: len(numbers) + place for place, key in enumerate(sorted(first_spellings))}
        word_places = np.array([places[key] for key in keys])
        labels += [first_spellings[key] for key in places]
        return labels, np.where(self.codes < 0, codes, word_places[self.codes])


class ColumnReader:
    """Gathers a column a stretch at a time, so that a large file is never in memory as cells."""

    def __init__(self) -> None:
        self.points = Points()
        self._values: list[Floats] = []
        self._codes: list[Integers | None] = []
        self._words: dict[str, int] = {}
        self._faults: list[Fault] = []

    def add(self, cells: Sequence[str], lines: Sequence[int], decimal: str | None) -> None:
        values = _all_numbers(cells, decimal)
        codes = None
        if values is None:
            first_lines = dict(zip(reversed(cells), reversed(lines), strict=True))
            read = {cell: self._read(cell, first_lines[cell], decimal) for cell in dict.fromkeys(cells)}
            values, places = np.array([read[cell] for cell in cells]).T.copy()
            codes = places.astype(np.int64)
        for place in np.flatnonzero(np.isinf(values))[:MOST_FAULTS]:
            self._faults.append((lines[place], f"{quoted(cells[place])} is not a finite number."))
        if decimal != "comma":
            self.points.add(cells, values, lines)
        self._values.append(without_negative_zero(values))
        self._codes.append(codes)

    def finish(self, number: int, header: str, lines: Integers, doubts: Sequence[Fault]) -> Column:
        """The column, in which the marks of missing values are still words."""
        codes = None
        if self._words:
            stretches = zip(self._values, self._codes, strict=True)
            codes = np.concatenate(
                [np.full(len(values), -1) if found is None else found for values, found in stretches]
            )
        values = np.concatenate(self._values)
        self._values.clear()
        self._codes.clear()
        return Column(number, header, lines, values, tuple(self._words), codes, (*self._faults, *doubts))

    def _read(self, cell: str, line: int, decimal: str | None) -> tuple[float, int]:
        text = cell.translate(PLAIN_SIGNS).strip()
        if not looks_numeric(text):
            word = text if is_missing(text) else one_line(unicodedata.normalize("NFKC", cell))
            return np.nan, self._words.setdefault(word, len(self._words))
        try:
            return read_cell(text, decimal), -1
        except InputError as error:
            if len(self._faults) < MOST_FAULTS:
                self._faults.append((line, str(error)))
            return 0.0, -1


def _all_numbers(cells: Sequence[str], decimal: str | None) -> Floats | None:
    """The quick way, for a stretch of a column that holds nothing but plain numbers."""
    joined = "\0".join(cells)
    if "_" in joined or (decimal == "comma" and "." in joined):
        return None
    try:
        plain = joined.replace(",", ".").split("\0") if decimal == "comma" else cells
        return np.fromiter(map(float, plain), np.float64, len(cells))
    except ValueError:
        return None
