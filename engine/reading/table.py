"""Reads a data file as people save it into columns of numbers or of categories."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ..errors import InputError, Problem, counted, quoted
from ..memory import Floats, Integers
from ..numbers import PLAIN_SIGNS, typed
from .delimited import (
    SEPARATORS,
    Line,
    find_separator,
    is_missing,
    lines_of,
    looks_numeric,
    split,
    usual_width,
)
from .header import find_header
from .text import one_line, printable, read_text

LARGEST = 200_000_000
_WITH_UNIT = re.compile(r"-?[$€£] ?[-0-9.,]+|[-+]?[0-9][0-9.,]* ?[%$€£]")
_TOTALS = ("total", "totals", "sum", "mean", "average", "grand total")
_PLAIN = {
    "point": re.compile(r"[-+]?(?:[1-9][0-9]{0,2}(?:[,' ][0-9]{3})+|[0-9]*)\.?[0-9]*(?:[eE][-+]?[0-9]+)?"),
    "comma": re.compile(r"[-+]?(?:[1-9][0-9]{0,2}(?:[.' ][0-9]{3})+|[0-9]*),?[0-9]*(?:[eE][-+]?[0-9]+)?"),
}


@dataclass
class Column:
    number: int  # from 1
    header: str
    parts: list[Floats] = field(default_factory=list)  # NaN where a cell is missing or is a word
    word_parts: list[Integers | None] = field(default_factory=list)  # a place in `words`, or −1
    words: dict[str, tuple[int, str, int]] = field(default_factory=dict)  # place, spelling and first line
    faults: list[tuple[int, str]] = field(default_factory=list)
    word_count: int = 0
    number_count: int = 0

    @property
    def is_text(self) -> bool:
        return self.word_count > self.number_count

    @property
    def label(self) -> str:
        return f"column {self.number}" + (f" ({quoted(self.header)[1:-1]})" if self.header else "")

    def problems(self, file: str) -> list[Problem]:
        """What is wrong with it. That matters only where it is used."""
        stray = (
            []
            if self.is_text
            else [(line, f"{quoted(word)} is not a number.") for _, word, line in self.words.values()]
        )
        return [
            Problem(f"In {self.label}, {cause}", file, line)
            for line, cause in sorted(self.faults + stray)[:5]
        ]

    def settle_dashes(self) -> None:
        """A dash marks a missing value, except among plus signs."""
        if "-" in self.words and "+" not in self.words:
            dash = self.words.pop("-")[0]
            self.words = {key: (at - (at > dash), word, line) for key, (at, word, line) in self.words.items()}
            for words in (part for part in self.word_parts if part is not None):
                self.word_count -= int(np.count_nonzero(words == dash))
                words[:] = np.where(words == dash, -1, words - (words > dash))

    def values(self) -> Floats:
        return np.concatenate(self.parts)

    def categories(self) -> tuple[list[str], Integers]:
        """The distinct values in order, and each row's place among them, or −1 where it has none."""
        values = self.values()
        numbers = np.unique(values[~np.isnan(values)])
        codes = np.where(np.isnan(values), -1, np.searchsorted(numbers, values))
        if self.words:
            ranks = np.argsort([self.words[key][0] for key in sorted(self.words)])
            pairs = zip(self.parts, self.word_parts, strict=True)
            words = np.concatenate(
                [np.full(len(part), -1) if found is None else found for part, found in pairs]
            )
            codes = np.where(words < 0, codes, len(numbers) + ranks[words])
        return [*map(typed, numbers), *(self.words[key][1] for key in sorted(self.words))], codes

    def add(self, cells: Sequence[str], lines: Sequence[int], decimal: str | None) -> None:
        values, words = _all_numbers(cells, decimal), None
        if values is None:
            first_lines = dict(zip(reversed(cells), reversed(lines), strict=True))
            read = {cell: self._read(cell, first_lines[cell], decimal) for cell in dict.fromkeys(cells)}
            values, places = np.array([read[cell] for cell in cells]).T.copy()
            words = places.astype(np.int64)
            self.word_count += int(np.count_nonzero(words >= 0))
        for place in np.flatnonzero(np.isinf(values))[:5]:
            self.faults.append((lines[place], f"{quoted(cells[place])} is not a finite number."))
        self.number_count += int(np.count_nonzero(~np.isnan(values)))
        self.parts.append(values + 0.0)
        self.word_parts.append(words)

    def _read(self, cell: str, line: int, decimal: str | None) -> tuple[float, int]:
        text = cell.translate(PLAIN_SIGNS).strip()
        if is_missing(text) and text != "-":
            return np.nan, -1
        if _WITH_UNIT.fullmatch(text) and len(self.faults) < 5:
            self.faults.append((line, f"{quoted(text)} has a unit. Leave the plain number."))
        if not looks_numeric(text):
            word = one_line(unicodedata.normalize("NFKC", text if text == "-" else cell))
            return np.nan, self.words.setdefault(word.casefold(), (len(self.words), word, line))[0]
        if _PLAIN[decimal or "point"].fullmatch(text) and (decimal or "," not in text):
            return float(re.sub("[.' ]" if decimal == "comma" else "[,' ]", "", text).replace(",", ".")), -1
        if decimal:
            self.faults.append(
                (line, f"{quoted(text)} does not fit the decimal {decimal}s of the other numbers.")
            )
        else:
            cause = f"{quoted(text)} may have a decimal comma or a thousands separator."
            self.faults.append(
                (line, f"{cause} Say which with `decimal: comma` or `decimal: point` (--decimal for `new`).")
            )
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


@dataclass(frozen=True)
class Table:
    file: str
    columns: list[Column]
    lines: Integers  # each row's line in the file
    description: str


def read_table(path: Path, header: bool | None = None, decimal: str | None = None) -> Table:
    text, file = read_text(path, LARGEST, "data file"), printable(str(path))
    separator = find_separator(list(islice(lines_of(text[:2_000_000]), 200)))
    rows = split(lines_of(text), separator, file)
    head = list(islice(rows, 200))
    width = usual_width(head)
    if width < 2:
        raise InputError(
            Problem("A data file needs rows of at least two columns: inputs and a target.", file, 1)
        )
    names, first = find_header(head, width, header, file)
    columns = [
        Column(place + 1, one_line(name).lstrip("# ")) for place, name in enumerate(names or [""] * width)
    ]
    body, lines, problems = chain(head[first:], rows), [], list[Problem]()
    while part := list(islice(body, max(200_000 // width, 10))):
        part = [row for row in part if len(row[1]) == width or _refit(row, width, separator, file, problems)]
        if len(problems) > 20:
            break
        numbers = [number for number, _ in part]
        cells = list(zip(*(row for _, row in part), strict=True))
        decimal = decimal or _decimal_mark(cells)
        for column, stretch in zip(columns, cells, strict=False):
            column.add(stretch, numbers, decimal)
        lines += [np.array(numbers, np.int64)] * bool(numbers)
    if problems or not lines:
        raise InputError(*problems or [Problem("There are no rows of data.", file, 1)])
    for column in columns:
        column.settle_dashes()
    total = next((entry for word in _TOTALS if (entry := columns[0].words.get(word))), None)
    if total and total[2] == lines[-1][-1]:
        raise InputError(
            Problem(f"The last row, {quoted(total[1])}, sums up the others. Remove it.", file, total[2])
        )
    # A separator at the end of every line makes an empty column.
    while len(columns) > 2 and not (columns[-1].header or columns[-1].words or columns[-1].number_count):
        columns.pop()
    skipped = first - bool(names)
    facts = [f"separated by {SEPARATORS[separator]}", "with a header" if names else "with no header"]
    facts += ["decimal commas"] * (decimal == "comma") + [
        f"{counted(skipped, 'line')} of title or units skipped"
    ] * bool(skipped)
    return Table(file, columns, np.concatenate(lines), ", ".join(facts))


def _refit(row: Line, width: int, separator: str, file: str, problems: list[Problem]) -> bool:
    """Mend a row whose extra cells are empty, pass over a comment, and report any other."""
    number, cells = row
    filled = [cell for cell in cells if cell.strip()]
    if separator == "\t" and len(filled) == width:  # tabs doubled to line the columns up
        cells[:] = filled
    elif len(cells) > width and not "".join(cells[width:]).strip():
        del cells[width:]
    elif not cells[0].startswith("#"):
        hint = " A decimal comma needs quotes or another separator." * (
            separator == "," and len(cells) > width
        )
        problems.append(
            Problem(
                f"This row has {counted(len(cells), 'cell')}, and the others have {width}.{hint}",
                file,
                number,
            )
        )
    return len(cells) == width


def _decimal_mark(columns: Sequence[Sequence[str]]) -> str | None:
    """The mark that some number shows beyond doubt. 1,234 alone shows nothing."""
    text = "\0" + "\0".join(map("\0".join, columns)).translate(PLAIN_SIGNS) + "\0"

    def sure(mark: str, other: str) -> int:
        mark, other = re.escape(mark), re.escape(other)
        forms = [
            rf"(?:0?|[0-9]{{4,}}){mark}[0-9]+",  # 0.123 and 1234.567
            rf"[0-9]+{mark}(?:[0-9]{{1,2}}|[0-9]{{4,}})",  # 1.5 and 1.2345
            rf"[0-9]{{1,3}}(?:{other}[0-9]{{3}})+(?:{mark}[0-9]+|{other}[0-9]{{3}})",  # 1,234.5 and 1,234,567
        ]
        cells = re.finditer(rf"\0 *[-+]?(?:{'|'.join(forms)})(?:[eE][-+]?[0-9]+)? *(?=\0)", text)
        return sum(1 for _ in islice(cells, 1000))

    points, commas = (sure(".", ","), sure(",", ".")) if "." in text or "," in text else (0, 0)
    return "comma" if commas > points else "point" if points else None
