"""A machine is the kernel with its own memory, standing at some update of a run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..common.arrays import Floats, Integers, frozen_array, without_negative_zero
from ..kernel import compiler
from ..kernel.memory import (
    AFTERWARDS,
    BOARD,
    EACH_ROW,
    OF_TEST_ROWS,
    OF_TRAINING_ROWS,
    ROW_VALUES,
    TOTALS,
    Memory,
    Network,
)
from ..model.edits import Eras
from ..model.layout import Layout, Value
from ..model.network import starting_weights
from ..model.scenario import Scenario

NO_CELLS = np.zeros(0, np.int64)
_CELLS_IN_A_CACHE_LINE = 8
_SPARE_CELLS = 64  # to align the start, and for the vector loads of `kernel/tuned/` that overhang the end
_MOST_LINES = 128
_MOST_CELLS_IN_TABLES = 2_000_000


def row_work(layout: Layout) -> int:
    """The cost of training on one row, in the compiler's units."""
    return layout.weights + compiler.NODE_WORK * layout.nodes


def update_work(scenario: Scenario, needs: int = 0) -> int:
    """The cost of one update that is recorded with these needs."""
    trained = scenario.batch
    if needs:
        trained += 1  # the recording itself
    if needs & ROW_VALUES:
        trained += scenario.batch
    if needs & AFTERWARDS:
        trained += scenario.batch
    measured = 0  # these rows go forward only, at half the cost
    if needs & OF_TRAINING_ROWS:
        measured += len(scenario.data)
    if needs & OF_TEST_ROWS:
        measured += len(scenario.test)
    return row_work(scenario.layout) * (trained + measured // 2)


def needs_of(values: Sequence[Value]) -> int:
    needs = 0
    for value in values:
        needs |= value.needs
    return needs


def _lines_for(layout: Layout, rows: int) -> int:
    affordable = _MOST_CELLS_IN_TABLES // len(layout.row_cells)
    return max(min(rows, _MOST_LINES, affordable), 1)


def new_memory(layout: Layout, order: Integers, rows: int) -> Memory:
    """With tables for up to `rows` rows at a time."""
    count = _lines_for(layout, rows)
    first = layout.first_row_cell
    # With an odd number of cache lines from row to row, a column does not crowd one place in the cache.
    width = (math.ceil(len(layout.row_cells) / _CELLS_IN_A_CACHE_LINE) | 1) * _CELLS_IN_A_CACHE_LINE
    room = np.zeros(first + count * width + _SPARE_CELLS)
    # With the weights starting on a cache line, vector loads do not straddle two.
    shift = -(room.ctypes.data // room.itemsize + TOTALS) % _CELLS_IN_A_CACHE_LINE
    cells = room[shift : shift + first + count * width]
    lines = cells[first:].reshape(count, width)
    views = {
        name: cells[part] if part.start < first else lines[:, part.start - first : part.stop - first]
        for name, part in layout.sections.items()
    }
    views["out"][:, [block.first_unit - 1 for block in layout.blocks]] = 1.0
    return Memory(
        **views,
        cells=cells,
        lines=lines,
        squares=np.zeros(count),
        order=order,
        order_epoch=np.zeros(1, np.int64),
        watch=np.zeros(2, np.int64),
        board=np.zeros(BOARD, np.int64),
    )


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A network with fixed weights, to put rows through."""

    layout: Layout
    network: Network
    weights: Floats

    def _call(self, entry: str, order: Integers, rows: int, *arguments: Any) -> Memory:
        memory = new_memory(self.layout, order, rows)
        memory.weight[:] = self.weights
        compiler.call(entry, rows * row_work(self.layout), self.network, memory, *arguments)
        return memory

    def inspect(self, rows: Integers, cells: Integers) -> Floats:
        """A table of these of a row's cells, for each of these training rows."""
        table = np.empty((len(rows), len(cells)))
        goes_back = bool(cells.max() >= self.layout.sections["back"].start)
        self._call("inspect", np.array(rows, np.int64), len(rows), goes_back, cells, table)
        return table

    def outputs_of(self, rows: Integers, section: str = "out") -> Floats:
        """The output units' values for each of these training rows."""
        end = self.layout.sections[section].stop
        return self.inspect(rows, np.arange(end - len(self.layout.outputs), end))

    def outputs(self, x: Floats, section: str = "out") -> Floats:
        """The same for any rows of inputs and features."""
        targets = np.zeros((len(x), len(self.layout.outputs)))
        network = replace(self.network, x=frozen_array(x), targets=targets)
        return replace(self, network=network).outputs_of(np.arange(len(x)), section)

    def measure(self, needs: int) -> Floats:
        """The totals, with MSE and accuracy over the training or test rows."""
        rows = len(self.network.x if needs & OF_TRAINING_ROWS else self.network.test_x)
        return self._call("measure", NO_CELLS, rows, needs).totals.copy()


class Machine:
    def __init__(self, scenario: Scenario, eras: Eras | None = None) -> None:
        self.scenario = scenario
        self.layout = scenario.layout
        self.eras = eras or Eras(scenario)
        self.memory = new_memory(self.layout, np.arange(len(scenario.data)), len(scenario.data))
        self.done = 0
        self.is_settled = False  # whether the memory is exactly as update `done` left it
        # The next update depends on the totals, the weights, the optimiser's state and perhaps the deltas.
        self._keeps_deltas = any(era.scenario.train.keeps_deltas for era in self.eras.all)
        self.state = self.memory.cells[: self.layout.sections["delta" if self._keeps_deltas else "v"].stop]

    def start(self) -> "Machine":
        self.state[:] = 0.0
        self.done = 0
        self.memory.weight[:] = starting_weights(self.scenario)
        return self

    def restore(self, done: int, state: Floats) -> "Machine":
        self.state[:] = state
        self.done = done
        self.is_settled = True
        if not self._keeps_deltas:
            self.memory.delta[:] = 0.0  # a stale infinity would turn 0 × delta into NaN
        return self

    def enter_era(self) -> Network:
        """Make the edits that follow the present update, and give the network for the next."""
        era = self.eras.following(self.done)
        self.is_settled = False
        if era.after == self.done:
            era.set_parameters(self.memory.weight)
        # Where momentum is edited in later, it needs the deltas that plain updates do not keep.
        if self._keeps_deltas and era.network.can_fuse:
            return replace(era.network, can_fuse=False)
        return era.network

    def rows_of(self, number: int) -> Integers:
        """The rows of an update in the epoch that was last trained."""
        place = (number - 1) % self.scenario.updates_per_epoch * self.scenario.batch
        return self.memory.order[place : place + self.scenario.batch].copy()

    def survey(self, marks: Integers, every: int) -> tuple[Floats, Floats]:
        """Train through marks of one era. Gives the curve's points, and states at multiples of `every`."""
        bands = np.empty((len(marks), 3))
        states = np.empty((np.count_nonzero(marks % every == 0), len(self.state)))
        work = (int(marks[-1]) - self.done) * update_work(self.scenario)
        compiler.call("survey", work, self.enter_era(), self.memory, self.done, marks, every, bands, states)
        self.done = int(marks[-1])
        self.is_settled = True
        return bands, states

    def advance(self, to: int) -> "Machine":
        while self.done < to:
            self.survey(np.array([self.eras.last_of(self.done, to)]), to + 1)
        return self

    def record(
        self, marks: Integers, needs: int, row_cells: Integers, cells: Integers
    ) -> tuple[Floats, Floats]:
        """Train through rising marks. Gives `row_cells` from before each update, `cells` from after."""
        lines_each = self.scenario.batch if needs & EACH_ROW else 1
        # A memoryview cannot hold an empty table, so each has a spare column.
        row_table, table = (np.empty((len(marks) * lines_each, len(part) + 1)) for part in (row_cells, cells))
        line = 0
        while len(marks):
            last = self.eras.last_of(self.done, int(marks[-1]))
            now, marks = np.split(marks, [np.searchsorted(marks, last, "right")])
            if len(now):
                work = (int(now[-1]) - self.done) * update_work(self.scenario)
                work += len(now) * (update_work(self.scenario, needs) + len(row_cells) + len(cells))
                tables = (row_cells, row_table[line:], cells, table[line:])
                line += compiler.call(
                    "record", work, self.enter_era(), self.memory, self.done, now, needs, *tables
                )
                self.done = int(now[-1])
                self.is_settled = True
            self.advance(last)
        return row_table[:line, :-1], table[:line, :-1]

    def columns(self, values: Sequence[Value], marks: Integers, each_row: bool) -> list[Floats]:
        """A column for each value, with a line for each mark or each row seen."""
        early = [value for value in values if value.cell >= self.layout.first_row_cell]
        late = [value for value in values if value.cell < self.layout.first_row_cell]
        needs = needs_of(values)
        if each_row:
            needs |= EACH_ROW
        tables = self.record(marks, needs, self.layout.cells(early), self.layout.cells(late))
        found = dict(zip(early + late, [*tables[0].T, *tables[1].T], strict=True))
        return [without_negative_zero(found[value] * value.sign) for value in values]
