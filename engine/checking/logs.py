"""Reads a program's log, as a table or as JSON Lines, a bounded part at a time."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, cycle, islice
from typing import Any

import numpy as np

from ..common.arrays import Integers
from ..common.errors import InputError, Problem, quoted
from ..common.numbers import END
from ..files.reading.delimited import find_separator, looks_numeric, split, usual_width
from ..files.reading.text import printable
from .claims import Claims
from .pages import COMMENTS
from .quantities import MEASURES, Quantity
from .sheets import Positions, SheetMaker

PART_CELLS = 200_000
PART_CHARACTERS = 4_000_000
_HEAD_ROWS = 20  # the names, and any title above them, stand among these
_POSITIONS = {"epoch": "epoch", "row": "row"} | dict.fromkeys(
    ["update", "step", "iter", "iteration"], "update"
)

Line = tuple[int, list[Any]]  # its number in the file, and its cells


def _is_data(cells: list[str], width: int) -> bool:
    return len(cells) == width and any(map(looks_numeric, cells)) and not cells[0].startswith(COMMENTS)


class Log:
    def __init__(self, maker: SheetMaker, at: int) -> None:
        self.maker = maker
        self.next_update = at
        self._quantities: dict[str, Quantity | None] = {}
        self._counted_from_zero: list[str] | None = None
        self._has_a_line_for_each_update = False
        self._lines_of_epoch: Counter[int] = Counter()

    def read_json(self, lines: Iterable[str]) -> Iterator[Claims]:
        keys: tuple[str, ...] = ()
        part: list[Line] = []
        size = 0
        for number, length, record in self._objects(lines):
            if part and (tuple(record) != keys or size > PART_CHARACTERS):
                yield from self._claims(keys, part)
                part = []
                size = 0
            keys = tuple(record)
            part.append((number, list(record.values())))
            size += length
        yield from self._claims(keys, part)

    def _objects(self, lines: Iterable[str]) -> Iterator[tuple[int, int, dict[str, Any]]]:
        """Each object with its line and its length. Numbers stay text, for their digits."""
        decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
        pending: list[str] = []
        for number, line in enumerate(lines, 1):
            # One object may also be spread over lines, as `run --json` prints it.
            if (pending or line.strip() == "{") and not line.startswith("}"):
                pending.append(line)
            elif line.strip() and not line.startswith(COMMENTS):
                text = "".join([*pending, line])
                pending = []
                try:
                    found = decoder.decode(text)
                except (ValueError, RecursionError) as error:
                    found = getattr(error, "msg", "it is nested too deep")
                if isinstance(found, dict):
                    yield number, len(text), found
                else:
                    self.maker.fault(number, f"This line is not a JSON object: {quoted(found)}.")
        if pending:
            self.maker.fault(number, "The JSON object is never closed.")

    def read_table(self, lines: Iterable[str], head: list[str]) -> Iterator[Claims]:
        file = self.maker.source.file
        rows = split(lines, find_separator(head), file)
        first = list(islice(rows, _HEAD_ROWS))
        width = usual_width(first)
        # The names are on a line before the numbers; any other is a title, a rule or units.
        start = next((place for place, (_, cells) in enumerate(first) if _is_data(cells, width)), 0)
        headers = [cells for _, cells in first[:start] if len(cells) >= width]
        if not headers:
            cause = (
                "A log needs a first line of names, as in update,w1,loss; typed values look like w1 = 0.15."
            )
            raise InputError(Problem(cause, file, 1))
        names = [name.strip().lstrip("# ") for name in max(reversed(headers), key=self._known_names)]
        body = (
            (number, cells)
            for number, cells in chain(first[start:], rows)
            if cells != names and not cells[0].startswith(COMMENTS)
        )
        while part := list(islice(body, PART_CELLS // len(names) + 1)):
            for number, cells in part:
                if len(cells) < width or "".join(cells[len(names) :]).strip():
                    self.maker.fault(number, f"This line has {len(cells)} cells for {len(names)} names.")
                if len(cells) != len(names):
                    cells[:] = (cells + [""] * len(names))[: len(names)]
            yield from self._claims(names, part)

    def _known_names(self, cells: list[str]) -> int:
        return sum(
            cell.strip().lower() in _POSITIONS or bool(self._quantity(cell.lstrip("# "))) for cell in cells
        )

    def _claims(self, keys: Sequence[str], part: list[Line]) -> Iterator[Claims]:
        lines = np.array([number for number, _ in part], np.int64)
        table = [cells for _, cells in part]
        counts: dict[str, Sequence[Any]] = {}
        numbers: dict[Quantity, int] = {}  # each one's place in a line
        arrays: dict[str, Sequence[Any]] = {}
        has_arrays = bool(part) and any(isinstance(cell, list) for cell in table[0])
        for place, key in enumerate(keys):
            word = key.strip().lower()
            if word in _POSITIONS and key not in self.maker.scenario.inputs:
                counts[_POSITIONS[word]] = [cells[place] for cells in table]
            elif not isinstance(table[0][place], list) and (quantity := self._quantity(key)):
                if quantity in numbers:
                    self.maker.fault(lines[0], f"There are two columns for {quoted(quantity.name)}.")
                numbers[quantity] = place
            elif word == "rows" and isinstance(table[0][place], str) and self.maker.scenario.batch > 1:
                self._ignore(key)  # a lone number is likelier to count a batch's rows than to name them
            elif has_arrays or word == "rows":  # beside arrays, a lone b2 is a layer of one unit
                arrays[key] = [cells[place] for cells in table]
            else:
                self._ignore(key)
        has_results = any(quantity.kind not in ("weight", *MEASURES) for quantity in numbers)
        positions = self._positions(counts, lines, has_results)
        sizes = self._batch_sizes(arrays, len(part))
        sheets = [
            sheet for key, cells in arrays.items() for sheet in self._arrays(key, cells, positions, sizes)
        ]
        if numbers:
            number_places = set(numbers.values())
            is_number = [place in number_places for place in range(len(keys))]
            cells = list(compress(chain.from_iterable(table), cycle(is_number)))
            places, which = np.divmod(np.arange(len(cells)), len(numbers))
            sheets.append(self.maker.of_numbers(list(numbers), which, cells, positions.take(places)))
        self.maker.stop_if_any()
        if sheets:
            yield Claims.joined(sheets)

    def _quantity(self, key: str) -> Quantity | None:
        if key not in self._quantities:
            try:
                self._quantities[key] = self.maker.notation.quantity(printable(key))
            except InputError:
                self._quantities[key] = None
        return self._quantities[key]

    def _ignore(self, key: str) -> None:
        if key.strip() and key.strip().lower() != "unchanged":  # that one is trace's own, and is no number
            self.maker.source.ignored[key] = None

    def _batch_sizes(self, arrays: dict[str, Sequence[Any]], lines: int) -> list[int]:
        """For each line, that of the batch which it names, or 0."""
        by_word = {key.strip().lower(): cells for key, cells in arrays.items()}
        for word, width in (("rows", 1), ("x", len(self.maker.scenario.inputs))):
            if word in by_word:
                counts = (0 if cell is None else np.array(cell, object).size for cell in by_word[word])
                return [0 if count % width else count // width for count in counts]
        return [0] * lines

    def _arrays(
        self, key: str, cells: Sequence[Any], positions: Positions, sizes: list[int]
    ) -> Iterator[Claims]:
        if self.maker.notation.array(key, ()) is None:
            self._ignore(key)
            return
        by_shape = defaultdict(list)
        for place, cell in enumerate(cells):
            items = np.array(cell, object)
            by_shape[items.shape, sizes[place]].append((place, items.ravel()))
        for (shape, size), found in by_shape.items():
            places = positions.take([place for place, _ in found])
            array = self.maker.notation.array(key, shape)
            assert array
            try:
                yield self.maker.of_arrays(
                    array, np.concatenate([items for _, items in found]).tolist(), places, size
                )
            except InputError as error:
                if error.problems[0].line:
                    raise
                self.maker.fault(places.line[0], error)

    def _positions(self, columns: dict[str, Sequence[Any]], lines: Integers, has_results: bool) -> Positions:
        given = {
            name: np.fromiter(map(self.maker.count, cells, lines.tolist()), np.int64, len(lines))
            for name, cells in columns.items()
        }
        if self._counted_from_zero is None:
            self._settle_counting(given, has_results)
        for name in self._counted_from_zero or []:
            given[name] = given[name] + 1 if name in given else np.zeros(len(lines), np.int64)
        rows = given.get("row", np.zeros(len(lines), np.int64))
        if "update" in given:
            updates = given["update"]
        elif "epoch" in given:
            updates = self._updates_in(given["epoch"], rows)
        else:
            updates = self.next_update + np.arange(len(lines))
            self.next_update += len(lines)
        return Positions(updates, rows, lines, lines)

    def _settle_counting(self, given: dict[str, Integers], has_results: bool) -> None:
        """Programs often count rows and epochs from 0. But parameters alone at epoch 0 are the start."""
        epochs = given.get("epoch", np.zeros(0, np.int64))
        self._has_a_line_for_each_update = "row" not in given and bool((np.diff(epochs) == 0).any())
        may_be_the_start = "row" not in given and not has_results and np.count_nonzero(epochs == 0) == 1
        counted = ["row"] if may_be_the_start else ["row", "epoch"]
        self._counted_from_zero = [name for name in counted if name in given and (given[name] == 0).any()]

    def _updates_in(self, epochs: Integers, rows: Integers) -> Integers:
        """Without a row, an epoch's only line is its end, and its several lines are its updates."""
        scenario = self.maker.scenario
        per_epoch = scenario.updates_per_epoch
        within = np.where(rows > 0, (rows - 1) // scenario.batch + 1, per_epoch)
        if self._has_a_line_for_each_update:
            for place, epoch in enumerate(epochs.tolist()):
                self._lines_of_epoch[epoch] += 1
                within[place] = min(self._lines_of_epoch[epoch], per_epoch)
        earlier = (np.minimum(epochs, END // per_epoch) - 1) * per_epoch
        return np.asarray(np.maximum(earlier + within, 0))
