"""Turns names and cells into claims, and collects the faults among them to tell in one go."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..common.arrays import Floats, Integers
from ..common.errors import InputError, Problem, quoted
from ..common.numbers import END, LONGEST_NUMBER, PLAIN_SIGNS, read_count, read_number
from ..files.reading.delimited import MISSING
from ..model.scenario import Scenario
from .claims import Claims, Source
from .notation import Notation
from .quantities import KINDS, OF_PARAMETERS, Array, Column, Quantity

MOST_FAULTS = 20
LONGEST_COUNT = len(str(END)) - 1
_NOT_FINITE = re.compile(r"[-+]?(nan(\(ind\))?|inf(inity)?)", re.IGNORECASE)


@dataclass(frozen=True)
class Positions:
    """Where each of some lines stands in the run and in the file."""

    update: Integers
    row: Integers
    group: Integers
    line: Integers

    def take(self, chosen: Any) -> "Positions":
        return Positions(self.update[chosen], self.row[chosen], self.group[chosen], self.line[chosen])


class SheetMaker:
    def __init__(self, source: Source, scenario: Scenario) -> None:
        self.source = source
        self.scenario = scenario
        self.notation = Notation(scenario)
        self.problems: list[Problem] = []
        self._numbers: dict[Column, int] = {}

    def fault(self, line: int, cause: object) -> None:
        self.problems.append(Problem(str(cause), self.source.file, int(line)))
        if len(self.problems) >= MOST_FAULTS:
            self.stop_if_any()

    def stop_if_any(self) -> None:
        if self.problems:
            raise InputError(*sorted(self.problems, key=lambda problem: problem.line or 0))

    def count(self, cell: Any, line: int) -> int:
        """An update, an epoch or a row."""
        if isinstance(cell, str) and cell.isdecimal() and len(cell) <= LONGEST_COUNT:
            return int(cell)
        try:
            count = read_count(cell or 0)
            if not 0 <= count <= END:
                raise InputError(f"{quoted(cell)} cannot be a position in a run.")
        except InputError as error:
            self.fault(line, error)
            return 0
        return count

    def of_numbers(
        self, quantities: Sequence[Quantity], which: Integers, cells: Sequence[Any], positions: Positions
    ) -> Claims:
        """Cell k is a value of quantities[which[k]], and stands at positions[k]."""

        def each(attribute: Callable[[Quantity], Any]) -> Any:
            return np.array([attribute(quantity) for quantity in quantities])[which]

        texts, values = self._read(cells, positions.line, lambda at: quantities[which[at]].name)
        sign = each(lambda quantity: quantity.sign)
        claims = Claims(
            source=self.source,
            column=each(self._number_of),
            item=np.zeros(len(which), np.int64),
            kind=each(lambda quantity: KINDS.index(quantity.kind)),
            layer=each(lambda quantity: quantity.layer),
            first=each(lambda quantity: quantity.first),
            unit=each(lambda quantity: quantity.unit),
            sign=sign,
            is_square=each(lambda quantity: quantity.is_square),
            update=positions.update,
            row=positions.row,
            group=positions.group,
            line=positions.line,
            text=texts,
            yours=values * sign,
            digit=np.zeros(len(which)),
        )
        is_given = texts != b""
        return claims if is_given.all() else claims.take(is_given)

    def places(self, array: Array, size: int = 0) -> tuple[Integers, Integers, bool]:
        """As `Array.places`, noting which way round the source's arrays lie."""
        scenario = self.scenario
        short_size = (len(scenario.data) - 1) % scenario.batch + 1
        first, unit, is_square = array.places(
            scenario.layout, {size} if size else {scenario.batch, short_size}
        )
        if len(array.shape) != 2 or array.is_bias or is_square:
            return first, unit, is_square
        if array.kind in OF_PARAMETERS:
            self.source.has_units_as_rows = array.shape[0] == scenario.layout.blocks[array.layer].units
        elif min(array.shape) > 1:
            self.source.has_rows_as_columns = bool(first[1] > 0)
        return first, unit, is_square

    def of_arrays(self, array: Array, cells: Sequence[Any], positions: Positions, size: int = 0) -> Claims:
        """`cells` has the array's items, for one line after another. `size` is that of their own batches."""
        first, unit, is_square = self.places(array, size)
        lines, items = np.divmod(np.arange(len(cells)), len(unit))
        whole = Quantity(array.name, array.kind, array.layer, sign=array.sign)
        # Each item is marked with its place in `group` for a moment, as empty cells are dropped.
        marked = replace(positions.take(lines), group=items)
        claims = self.of_numbers([whole], np.zeros(len(cells), np.int64), cells, marked)
        items = claims.group
        return replace(
            claims,
            column=np.full(len(claims), self._number_of(array)),
            item=items,
            first=first[items],
            unit=unit[items],
            is_square=np.full(len(claims), is_square),
            group=claims.line,
        )

    def _number_of(self, column: Column) -> int:
        if column not in self._numbers:
            self._numbers[column] = len(self.source.columns)
            self.source.columns.append(column)
        return self._numbers[column]

    def _read(self, cells: Sequence[Any], lines: Integers, name: Callable[[int], str]) -> tuple[Any, Floats]:
        try:  # plain numbers throughout, as a program prints them
            whole = "".join(cells)
            longest = max(map(len, cells))
            if "_" not in whole and " " not in whole and longest < LONGEST_NUMBER:
                return np.array(cells, f"S{longest}"), np.fromiter(map(float, cells), float, len(cells))
        except (ValueError, TypeError):
            pass
        texts = []
        for at, cell in enumerate(cells):
            try:
                texts.append(_plain(cell))
                is_marked_missing = not texts[-1] and (cell is None or cell.strip())
                if is_marked_missing:
                    self.source.nulls += 1
            except InputError as error:
                texts.append("")
                self.fault(lines[at], f"{name(at)}: {error}")
        return np.array(texts, "S"), np.array([float(text or "nan") for text in texts])


def _plain(cell: object) -> str:
    """A number's text as Python reads it, with the digits that were typed."""
    text = "" if cell is None else str(cell).translate(PLAIN_SIGNS).strip().replace("∞", "inf")
    if _NOT_FINITE.fullmatch(text):
        return text.partition("(")[0]
    if text.lower() in MISSING:
        return ""
    # Among weights and losses a comma is a decimal comma: nobody groups their thousands.
    text = text.replace(",", ".").replace(" ", "").rstrip("…").removesuffix("...")
    value = read_number(text)
    return f"{value:.16e}" if "/" in text or "_" in text else text
