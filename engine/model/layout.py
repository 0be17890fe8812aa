"""The one vocabulary: each unit, parameter and value of a scenario by name, and its place in memory."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from ..common.arrays import Flags, Floats, Integers
from ..common.errors import InputError, did_you_mean, quoted
from ..kernel import memory
from .blocks import Block, Unit
from .parts import Layer, Rows, Training
from .wiring import Parameter, Wiring

__all__ = [
    "AFTER",
    "DELTA",
    "ERROR",
    "FORWARD",
    "GRADIENT",
    "PARAMETER",
    "POSITION",
    "SIGNAL",
    "Block",
    "Layout",
    "Parameter",
    "Unit",
    "Value",
]

# The stages of an update, in the order of computation.
POSITION, FORWARD, ERROR, SIGNAL, GRADIENT, DELTA, PARAMETER, AFTER = range(8)

# What only an output unit has: what a recording needs for it, and its stage.
_OF_OUTPUTS = {
    "target": (memory.ROW_VALUES, POSITION),
    "error": (memory.ROW_VALUES, ERROR),
    "prediction": (memory.AFTERWARDS, AFTER),
}
# A large network has millions of names, so only so many are kept, or searched for a mistyped one.
_MOST_REMEMBERED = 10_000
_MOST_SEARCHED = 20_000


class Value(NamedTuple):
    name: str
    cell: int
    needs: int
    stage: int
    sign: float = 1.0


class Layout(Wiring):
    """The wiring, with every value that an update of it has."""

    def __init__(
        self, inputs: tuple[str, ...], layers: Sequence[Layer], train: Training, data: Rows, test: Rows
    ) -> None:
        super().__init__(inputs, layers, train.freeze)
        self.sections = memory.sections(self.weights, self.nodes, len(self.outputs), train.rule.state)
        self.state = train.rule.state
        self._has_schedule = train.schedule is not None
        self.first_row_cell = self.sections["about_row"].start
        self.size = self.sections["signal"].stop
        self._data = data
        self._test = test
        self._found: dict[str, Value] = {}

    @cached_property
    def row_cells(self) -> Integers:
        """The cells whose values belong to one row."""
        return np.arange(self.first_row_cell, self.size)

    @cached_property
    def class_cut(self) -> float | None:
        """Where the task is to tell classes apart: the output that divides no from yes."""
        is_unbounded = math.isinf(self.blocks[-1].layer.function.high)
        is_one_number = is_unbounded and np.ptp(self._data.targets) == 0
        return None if is_one_number else self.accuracy_cut

    @cached_property
    def accuracy_cut(self) -> float | None:
        """The same wherever the targets are 0 and 1, or −1 and 1: there `accuracy` can be asked for."""
        targets = self._data.targets
        activation = self.blocks[-1].layer.activation
        if np.all((targets == 0) | (targets == 1)) and not (activation == "sign" and targets.all()):
            return 0.5
        return 0.0 if np.all(np.abs(targets) == 1) else None

    @cached_property
    def one_of_many(self) -> bool:
        """Whether each row has one "yes" among several outputs, so that the highest output names a class."""
        if self.class_cut is None or len(self.outputs) == 1 or self.is_perceptron:
            return False
        return bool(np.all((self._data.targets == 1).sum(axis=1) == 1))

    def are_right(self, outputs: Floats, targets: Floats) -> Flags:
        """For each row, whether the outputs give its class."""
        cut = self.accuracy_cut or 0.0
        if self.one_of_many:
            return np.asarray(targets[np.arange(len(targets)), outputs.argmax(axis=1)] > cut)
        return np.asarray(np.all((outputs > cut) == (targets > cut), axis=1))

    @property
    def is_perceptron(self) -> bool:
        return self.blocks[-1].layer.function.is_threshold

    @cached_property
    def _fixed(self) -> dict[str, Value]:
        values = [
            Value("update", memory.UPDATE, 0, POSITION),
            Value("epoch", memory.EPOCH, 0, POSITION),
            Value("row", self.first_row_cell + memory.ROW, memory.ROW_VALUES, POSITION),
            Value("loss", memory.LOSS, memory.ROW_VALUES, ERROR),
            Value("loss_after", memory.LOSS_AFTER, memory.AFTERWARDS, AFTER),
            Value("running_mse", memory.RUNNING_MSE, 0, ERROR),
            Value("mse", memory.MSE, memory.ALL_ROWS, AFTER),
        ]
        is_tested = len(self._test.answered) > 0
        has_classes = self.accuracy_cut is not None
        if is_tested:
            values.append(Value("test_mse", memory.TEST_MSE, memory.TEST_ROWS, AFTER))
        if has_classes:
            values.append(Value("accuracy", memory.ACCURACY, memory.ALL_ROWS, AFTER))
        if is_tested and has_classes:
            values.append(Value("test_accuracy", memory.TEST_ACCURACY, memory.TEST_ROWS, AFTER))
        return {value.name: value for value in values}

    @cached_property
    def measures(self) -> list[str]:
        """The figures over all rows that are worth showing. Each costs a pass over the data."""
        names = [
            value.name for value in self._fixed.values() if value.needs & (memory.ALL_ROWS | memory.TEST_ROWS)
        ]
        return [name for name in names if self.class_cut is not None or not name.endswith("accuracy")]

    @cached_property
    def _input_places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.inputs)}

    def find_own(self, name: str) -> Value | None:
        """A value other than an input."""
        if name in self._fixed:
            return self._fixed[name]
        if parameter := self.find_parameter(name):
            return Value(parameter.name, memory.TOTALS + parameter.at, 0, PARAMETER, parameter.sign)
        kind, _, owner = name.partition("_")
        if kind in ("grad", "delta") and (parameter := self.find_parameter(owner)):
            cell = self.sections[kind].start + parameter.at
            stage = GRADIENT if kind == "grad" else DELTA
            return Value(f"{kind}_{parameter.name}", cell, memory.DELTAS, stage, parameter.sign)
        unit = self.units.get(owner)
        if unit and kind in ("net", "out", "signal"):
            stage = SIGNAL if kind == "signal" else FORWARD
            return Value(name, self.sections[kind].start + unit.node, memory.ROW_VALUES, stage)
        if unit and unit.layer == len(self.blocks) - 1 and kind in _OF_OUTPUTS:
            needs, stage = _OF_OUTPUTS[kind]
            return Value(name, self.sections[kind].start + unit.place, needs, stage)
        return None

    def _find_unless_taken(self, name: str) -> Value | None:
        """These names give way to an input's, in any letter case."""
        kind, _, owner = name.partition("_")
        if name.lower() in self._lower_inputs:
            return None
        if name == "rate":
            return Value(name, memory.RATE, 0, POSITION)
        if name == "mean_loss":
            return Value(name, memory.MEAN_LOSS, memory.ALL_LOSSES, AFTER)
        if name == "test_loss" and len(self._test.answered):
            return Value(name, memory.TEST_LOSS, memory.TEST_LOSSES, AFTER)
        if kind in self.state and (parameter := self.find_parameter(owner)):
            cell = self.sections[kind].start + parameter.at
            return Value(f"{kind}_{parameter.name}", cell, 0, DELTA, parameter.sign_of(kind))
        return None

    @cached_property
    def _lower_inputs(self) -> set[str]:
        return {name.lower() for name in self.inputs}

    def find(self, name: str) -> Value | None:
        value = self._found.get(name)
        if value is None and name in self._input_places:
            value = Value(
                name, self.sections["out"].start + self._input_places[name], memory.ROW_VALUES, POSITION
            )
        value = value or self.find_own(name) or self._find_unless_taken(name)
        if value and len(self._found) < _MOST_REMEMBERED:
            self._found[name] = value
        return value

    def value(self, typed: str) -> Value:
        """A value by a name that the user typed, in any letter case."""
        value = (
            self.find(typed) or self.find(typed.lower()) or self.find(self._by_lower.get(typed.lower(), ""))
        )
        if value is None:
            raise InputError(_ABSENT.get(typed.lower()) or self.unknown(typed))
        return value

    def unknown(self, typed: str) -> str:
        kind, _, owner = typed.partition("_")
        if kind.lower() in ("delta", "δ") and owner in self.units:
            return f"There is no {quoted(typed)}. A unit's δ is {quoted('signal_' + owner)}."
        if kind.lower() in ("m", "v") and self.find_parameter(owner.lower()):
            return f"There is no {quoted(typed)}: this optimiser keeps no {kind.lower()}."
        if typed.lower() == "w0" and (bias := self.bias(0, 0)):
            return f"There is no 'w0': weights count from 1. Did you mean the bias, {quoted(bias.name)}?"
        if re.fullmatch(r"(?:grad_|delta_)?w[0-9]+", typed.lower()):
            return f"There is no {quoted(typed)}: the weights are w1 to w{self.named_weights}."
        return f"There is no value named {quoted(typed)}. {did_you_mean(typed, self._by_lower.values())}"

    def spell(self, typed: str) -> str:
        return self.value(typed).name

    @cached_property
    def _by_lower(self) -> dict[str, str]:
        return {name.lower(): name for name in chain(self._fixed, islice(self.names(), _MOST_SEARCHED))}

    def names(self) -> Iterator[str]:
        """Every numeric value of an update, in the order of computation."""
        yield from ("update", "epoch", "row", *self.inputs)
        if self._has_schedule and self._find_unless_taken("rate"):
            yield "rate"
        yield from (f"{kind}_{unit}" for unit in self.units for kind in ("net", "out"))
        yield from (f"{kind}_{unit}" for unit in self.outputs for kind in ("target", "error"))
        yield "loss"
        yield from (f"signal_{unit}" for block in reversed(self.blocks) for unit in block.layer.units)
        yield from (f"grad_{parameter.name}" for parameter in self.parameters())
        states = (f"{kind}_{parameter.name}" for kind in self.state for parameter in self.parameters())
        yield from filter(self._find_unless_taken, states)
        for kind in ("delta_", ""):
            yield from (kind + parameter.name for parameter in self.parameters())
        yield from (f"prediction_{unit}" for unit in self.outputs)
        yield from ("loss_after", "running_mse", *self.measures)

    def cells(self, values: Sequence[Value]) -> Integers:
        return np.array([value.cell for value in values], np.int64)


_ABSENT = {
    "test_mse": "There is no test_mse, as no test row has a target.",
    "accuracy": "There is no accuracy, as the targets are not classes (0 and 1, or −1 and 1).",
    "test_accuracy": "There is no test_accuracy: it needs test rows whose targets are classes.",
    "unchanged": "'unchanged' is not a number. To ask whether w1 stayed, write delta_w1 == 0.",
}
