"""One update, frozen: every value by its name."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ..common.arrays import Floats, Integers, frozen_array, without_negative_zero
from ..kernel.memory import AFTERWARDS, DELTAS, EPOCH, MEASURES, RATE, ROW, ROW_VALUES, UPDATE
from ..model.edits import Era
from ..model.layout import PARAMETER, Layout, Parameter
from ..model.own_units import classes_of, in_own_units, scaled_inputs, scaling_of
from ..model.scenario import Scenario
from .machine import NO_CELLS, Machine, Snapshot
from .unchanged import FROZEN, MOVED, REASONS, ZERO_RATE, has_other_terms, row_codes, row_sections, settle

MOST_CELLS = 2_000_000  # of a batch's rows, looked at in one go
NEEDS = DELTAS | ROW_VALUES | AFTERWARDS  # of a whole update


class UnknownName(KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


@dataclass(frozen=True, eq=False, repr=False)
class Update(Mapping[str, Any]):
    """`update["w5"]` is a float; update, epoch and row are ints; "unchanged" maps parameters to reasons.

    In a batch the values of a row are those of the last row, and `lines` has each row's.
    The start, update 0, has only the parameters and the figures over all rows.
    """

    number: int
    era: Era
    cells: Floats  # laid out as the kernel's memory
    weights_before: Floats
    previous: Mapping[str, Floats]  # what the optimiser began with: its "m" and "v", or the "delta"
    rows: Integers  # the rows that it trained on, from 0
    _measured: dict[int, Floats] = field(default_factory=dict)
    # The public interface sets this to its display, which is built on updates.
    in_a_notebook: ClassVar[Callable[["Update"], str | None]] = staticmethod(lambda _: None)

    @staticmethod
    def start_of(machine: Machine) -> "Update":
        cells = np.full(machine.layout.size, np.nan)
        cells[[UPDATE, EPOCH]] = 0
        cells[machine.layout.sections["weight"]] = weights = frozen_array(machine.memory.weight.copy())
        return Update(0, machine.eras.all[0], frozen_array(cells), weights, {}, NO_CELLS)

    @staticmethod
    def next_of(machine: Machine) -> "Update":
        layout = machine.layout
        memory = machine.memory
        number = machine.done + 1
        era = machine.eras.following(machine.done)
        machine.enter_era()
        weights = frozen_array(memory.weight.copy())
        kept = (*layout.state, "delta") if era.scenario.train.keeps_deltas else layout.state
        previous = {kind: frozen_array(getattr(memory, kind).copy()) for kind in kept}
        row_cells = layout.row_cells
        line = machine.record(np.array([number]), NEEDS, row_cells, NO_CELLS)[0]
        cells = frozen_array(np.concatenate([memory.cells[: layout.first_row_cell], line[0]]))
        return Update(number, era, cells, weights, previous, machine.rows_of(number))

    @staticmethod
    def several_of(machine: Machine, most: int) -> list["Update"]:
        """The next updates. They are fewer where an edit, or a new order of batches, comes first."""
        update = Update.next_of(machine)
        scenario = machine.scenario
        last = machine.eras.last_of(update.number - 1, update.number + most - 1)
        if scenario.batch > 1 and scenario.train.order == "shuffled":
            last = min(last, update["epoch"] * scenario.updates_per_epoch)
        updates = [update]
        if last == update.number:
            return updates
        layout = machine.layout
        numbers = np.arange(update.number + 1, last + 1)
        row_table, table = machine.record(numbers, NEEDS, layout.row_cells, np.arange(layout.first_row_cell))
        if scenario.batch == 1:
            rows = list(row_table[:, ROW, None].astype(np.int64) - 1)
        else:
            rows = [machine.rows_of(number) for number in numbers.tolist()]
        weights = layout.sections["weight"]
        kept = [(kind, layout.sections[kind]) for kind in update.previous]
        for line, own_rows in zip(np.hstack([table, row_table]), rows, strict=True):
            cells = line.copy()  # a view would keep the whole table alive
            cells.setflags(False)
            previous = {kind: update.cells[section] for kind, section in kept}
            update = Update(update.number + 1, update.era, cells, update.cells[weights], previous, own_rows)
            updates.append(update)
        return updates

    def __getitem__(self, name: str) -> Any:
        if name == "unchanged" and self.number:
            return self.unchanged
        value = self.layout.find(name) if isinstance(name, str) else None
        if value is None:
            raise UnknownName(self.layout.unknown(str(name)))
        if name not in self:
            raise UnknownName(f"Update 0 is the start: it has no {name} yet.")
        if needs := value.needs & MEASURES:
            if needs not in self._measured:
                self._measured[needs] = self.after.measure(needs)
            return float(self._measured[needs][value.cell])
        number = without_negative_zero(float(self.cells[value.cell]) * value.sign)
        return int(number) if name in ("update", "epoch", "row") else number

    def __contains__(self, name: object) -> bool:
        value = self.layout.find(name) if isinstance(name, str) else None
        if self.number:
            return value is not None or name == "unchanged"
        if value is None:
            return False
        return value.stage == PARAMETER or name in ("update", "epoch") or bool(value.needs & MEASURES)

    def __iter__(self) -> Iterator[str]:
        return (name for name in (*self.layout.names(), "unchanged") if self.number or name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"<Update {self.number} of {self.scenario.title or 'a scenario'}>"

    def _repr_markdown_(self) -> str | None:
        return Update.in_a_notebook(self)

    @property
    def scenario(self) -> Scenario:
        """With the data and settings in force at this update."""
        return self.era.scenario

    @property
    def original_scenario(self) -> Scenario:
        """As it was before any edit."""
        return self.era.original

    @property
    def layout(self) -> Layout:
        return self.era.original.layout

    def section(self, name: str) -> Floats:
        """One of the kernel's arrays, such as "out" or "grad"."""
        return self.cells[self.layout.sections[name]]

    @property
    def before(self) -> Snapshot:
        return Snapshot(self.layout, self.era.network, self.weights_before)

    @property
    def after(self) -> Snapshot:
        return Snapshot(self.layout, self.era.network, self.section("weight"))

    def start_value(self, parameter: Parameter) -> float:
        """A parameter's value before this update."""
        return float(without_negative_zero(self.weights_before[parameter.at] * parameter.sign))

    def own(self, kind: str, parameter: Parameter) -> float:
        """A parameter's "grad", "delta", "m" or "v", even where an input has taken that name."""
        return float(without_negative_zero(self.section(kind)[parameter.at] * parameter.sign_of(kind)))

    @property
    def rate(self) -> float:
        """As scheduled."""
        return float(self.cells[RATE])

    @property
    def weights(self) -> list[Floats]:
        """Each layer's weights after this update, with a row for each unit."""
        return [without_negative_zero(matrix[:-1].T.copy()) for matrix in self._matrices()]

    @property
    def biases(self) -> list[Floats]:
        """What each unit adds to its net after this update: 0 without a bias, and −θ for a threshold."""
        return [without_negative_zero(matrix[-1]) for matrix in self._matrices()]

    def _matrices(self) -> list[Floats]:
        return [block.matrix(self.section("weight")) for block in self.layout.blocks]

    @property
    def scaling(self) -> dict[str, Any]:
        """How rows in their own units become this network's inputs, and its outputs become answers."""
        return scaling_of(self.scenario)

    def predict_raw(self, rows: Any) -> Floats:
        """As `predict`, for rows as the data file has them, and in the target's own units."""
        inputs, is_one_row = scaled_inputs(self.scenario, rows)
        outputs = in_own_units(self.scenario, self.predict(inputs))
        return outputs[0] if is_one_row else outputs

    def classify(self, rows: Any) -> str | list[str]:
        """The name of the class for a row as the data file has it, or a list of names for several."""
        inputs, is_one_row = scaled_inputs(self.scenario, rows)
        names = classes_of(self.scenario, self.predict(inputs))
        return names[0] if is_one_row else names

    def predict(self, x: Any) -> Floats:
        """The outputs after this update for a row of inputs, or a table. Both are scaled as in training."""
        hint = " For rows as the data file has them, use predict_raw." if self.scenario.dataset else ""
        try:
            given = np.array(x, np.float64)
        except (TypeError, ValueError):
            raise ValueError(f"The inputs must be numbers, in rows of one length.{hint}") from None
        width = len(self.scenario.given_inputs)
        if given.ndim not in (1, 2) or given.shape[-1] != width:
            raise ValueError(f"Each row needs {width} inputs.{hint}")
        outputs = self.after.outputs(self.scenario.with_features(np.atleast_2d(given)))
        return outputs[0] if given.ndim == 1 else outputs

    def line(self, place: int) -> "Update":
        """This update, with the row values of the row at this place in its batch."""
        if place == len(self.rows) - 1:
            return self
        cells = self.cells.copy()
        rows = self.rows[place : place + 1]
        row_cells = self.layout.row_cells
        cells[row_cells] = self.before.inspect(rows, row_cells)[0]
        cells[self.layout.sections["prediction"]] = self.after.outputs_of(rows)[0]
        shared = (self.weights_before, self.previous, self.rows, self._measured)
        return Update(self.number, self.era, frozen_array(cells), *shared)

    @property
    def lines(self) -> Iterator["Update"]:
        """One view of this update for each row that it trained on."""
        return map(self.line, range(len(self.rows)))

    @cached_property
    def reasons(self) -> Integers:
        """For each parameter, its place in REASONS: 0 if it moved."""
        layout = self.layout
        moved = self.section("weight")[None] != self.weights_before[None]
        if not self.number or (moved[0] | ~layout.free).all():
            return np.where(layout.free | (not self.number), MOVED, FROZEN)[layout.places]
        if self.scenario.train.is_forward_only:
            return np.where(layout.free, ZERO_RATE, FROZEN)[layout.places]
        other_terms = has_other_terms(layout, len(self.rows), self.scenario.train)
        return np.asarray(
            settle(layout, self._row_codes(), moved, self.section("delta")[None], other_terms)[0]
        )

    def _row_codes(self) -> Integers:
        """For each of the kernel's weights, the latest of its rows' codes."""
        layout = self.layout
        weights = self.weights_before[None]
        if len(self.rows) == 1:
            return row_codes(layout, weights, lambda name: self.section(name)[None])
        codes = np.zeros((1, layout.weights), np.int64)
        size = max(MOST_CELLS // layout.size, 1)
        for first in range(0, len(self.rows), size):
            table = self.before.inspect(self.rows[first : first + size], layout.row_cells)
            codes = np.maximum(codes, row_codes(layout, weights, row_sections(layout, table)).max(axis=0))
        return codes

    @property
    def unchanged(self) -> dict[str, str]:
        """For each parameter that did not move, why."""
        still = np.flatnonzero(self.reasons).tolist()
        return {self.layout.parameter(number).name: REASONS[self.reasons[number]] for number in still}
