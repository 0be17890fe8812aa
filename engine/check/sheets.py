"""Turns the user's names and cells into tables of numbers that keep the digits that were typed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from ..errors import InputError, Problem, quoted
from ..layout import Layout
from ..memory import Floats, Integers
from ..numbers import END, PLAIN_SIGNS, read_count, read_number
from ..reading.delimited import MISSING
from ..reading.text import printable
from ..scenario import Scenario

_POSITIONS = dict.fromkeys(["update", "step", "iter", "iteration"], "update") | {
    "epoch": "epoch",
    "row": "row",
}
_NOT_FINITE = re.compile(r"[-+]?(nan(\(ind\))?|inf(inity)?)", re.IGNORECASE)

Record = dict[str, tuple[str, int]]  # for each name, its text and its line
Columns = dict[str, tuple[Sequence[Any], Integers]]  # for each name, its cells and their lines


@dataclass(frozen=True)
class Sheet:
    """A table of the user's numbers: a line for each position, a column for each name."""

    file: str
    names: list[str]
    updates: Integers
    rows: Integers  # 0 where none is given
    lines: Integers  # in the file, for each cell
    texts: np.typing.NDArray[np.bytes_]  # empty where there is no value
    values: Floats
    nulls: int  # in JSON, where one may be a missing value or one that is not finite


def name_in(layout: Layout, typed: str) -> str:
    """The name of a value, or of a position. A bias keeps its unit, as the user's own may not be shared."""
    word = printable(typed).strip().removeprefix("'")
    if not layout.find(word) or word in _POSITIONS:
        word = _POSITIONS.get(word.lower()) or re.sub(
            "^[Δ∆]", "delta_", re.sub(r"^([wWbB])_?([0-9]+)[+']?$", r"\1\2", word)
        )
    name = "unchanged" if word.lower() == "unchanged" else layout.spell(word)
    return word if layout.find(word) else name


class SheetMaker:
    """Collects faults, so that several are told in one go."""

    def __init__(self, file: str, scenario: Scenario, at: int) -> None:
        self.file, self.layout, self.scenario, self.next_update = file, scenario.layout, scenario, at
        self.problems: list[Problem] = []
        self._names: dict[str, str | None] = {}
        self._from_zero: list[str] | None = None

    def fault(self, line: int, cause: object) -> None:
        self.problems.append(Problem(str(cause), self.file, line))
        if len(self.problems) >= 20:
            raise InputError(*self.problems)

    def name(self, typed: str, line: int) -> str | None:
        if typed not in self._names:
            try:
                self._names[typed] = name_in(self.layout, typed)
            except InputError as error:
                self._names[typed] = None
                self.fault(line, error)
        return self._names[typed]

    def from_rows(self, keys: Sequence[str], part: list[tuple[int, list[Any]]]) -> Iterator[Sheet]:
        lines = np.array([number for number, _ in part], np.int64)
        columns: Columns = {}
        for key, cells in zip(keys, zip(*(cells for _, cells in part), strict=True), strict=False):
            if name := key and self.name(key, int(lines[0])):
                if name in columns:
                    self.fault(int(lines[0]), f"There are two columns for {quoted(name)}.")
                columns[name] = cells, lines
        yield from self._sheet(columns, len(part))

    def from_records(self, records: Iterator[Record]) -> Iterator[Sheet]:
        while part := list(islice(records, 2000)):
            names = dict.fromkeys(name for record in part for name in record)
            cells = {
                name: list(zip(*(record.get(name, ("", 0)) for record in part), strict=True))
                for name in names
            }
            yield from self._sheet(
                {name: (texts, np.array(lines)) for name, (texts, lines) in cells.items()}, len(part)
            )

    def _sheet(self, columns: Columns, count: int) -> Iterator[Sheet]:
        columns.pop("unchanged", None)
        positions: Columns = {
            name: columns.pop(name) for name in ("update", "epoch", "row") if name in columns
        }
        updates, rows = self._positions(positions, count)
        read = [self._numbers(name, *column) for name, column in columns.items()]
        if self.problems:
            raise InputError(*self.problems)
        if read:
            lines = np.column_stack([numbers for _, numbers in columns.values()])
            texts, values = (np.column_stack(each) for each in zip(*read, strict=True))
            nulls = sum(cells.count(None) for cells, _ in columns.values()) if (texts == b"").any() else 0
            yield Sheet(self.file, list(columns), updates, rows, lines, texts, values, nulls)

    def _positions(self, columns: Columns, count: int) -> tuple[Integers, Integers]:
        """Each line's update and row."""
        if self._from_zero is None:  # programs often count rows from 0, and their epochs with them
            counted = [name for name in columns if name != "update" and "row" in columns]
            self._from_zero = [name for name in counted if "0" in columns[name][0]]
        given = {name: self._counts(*column) + (name in self._from_zero) for name, column in columns.items()}
        rows, per_epoch = given.get("row", np.zeros(count, np.int64)), self.scenario.updates_per_epoch
        if "update" in given:
            return given["update"], rows
        if "epoch" in given:  # without a row, the end of the epoch
            within = np.where(rows > 0, (rows - 1) // self.scenario.batch + 1, per_epoch)
            earlier = (np.minimum(given["epoch"], END // per_epoch) - 1) * per_epoch
            return np.maximum(earlier + within, 0), rows
        self.next_update += count
        return np.arange(self.next_update - count, self.next_update), rows

    def _counts(self, cells: Sequence[Any], lines: Integers) -> Integers:
        counts = np.zeros(len(cells), np.int64)
        for place, cell in enumerate(cells):
            try:
                count = (
                    int(cell)
                    if isinstance(cell, str) and cell.isdecimal() and len(cell) < 14
                    else read_count(cell or 0)
                )
                if not 0 <= count <= END:
                    raise InputError(f"{quoted(cell)} cannot be a position in a run.")
                counts[place] = count
            except InputError as error:
                self.fault(int(lines[place]), error)
        return counts

    def _numbers(self, name: str, cells: Sequence[Any], lines: Integers) -> tuple[Any, Floats]:
        try:  # plain numbers throughout, as a program prints them
            joined, longest = "".join(cells), max(map(len, cells))
            if "_" not in joined and " " not in joined and longest < 400:
                return np.array(cells, f"S{longest}"), np.fromiter(map(float, cells), float, len(cells))
        except (ValueError, TypeError):
            pass
        texts = []
        for cell, line in zip(cells, lines, strict=True):
            try:
                texts.append(_plain(cell))
            except InputError as error:
                texts.append("")
                self.fault(int(line), f"{name}: {error}")
        return np.array(texts, "S"), np.array([float(text or "nan") for text in texts])


def _plain(cell: object) -> str:
    """A number's text as Python reads it, with the digits that were typed."""
    text = "" if cell is None else str(cell).translate(PLAIN_SIGNS).strip()
    if _NOT_FINITE.fullmatch(text):
        return text.partition("(")[0]
    if text.lower() in MISSING:
        return ""
    # Among weights and losses a comma is a decimal comma: nobody groups their thousands.
    text = text.replace(",", ".").replace(" ", "").rstrip("…").removesuffix("...")
    value = read_number(text)
    return f"{value:.16e}" if "/" in text or "_" in text else text
