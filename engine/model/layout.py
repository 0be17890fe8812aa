"""The one vocabulary: each unit, parameter and value of a scenario by name, and its place in memory."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from ..common.arrays import Flags, Floats, Integers
from ..common.errors import InputError, did_you_mean, quoted
from ..kernel import memory as c
from .parts import Layer, Rows, Training

# The stages of an update, in the order of computation.
POSITION, FORWARD, ERROR, SIGNAL, GRADIENT, DELTA, PARAMETER, AFTER = range(8)


class Unit(NamedTuple):
    name: str
    layer: int
    place: int  # in its layer
    node: int


class Parameter(NamedTuple):
    name: str
    number: int  # among all parameters, from 0: layer by layer, the weights and then the biases
    layer: int
    unit: int | None  # its unit's place in the layer; None for a shared bias
    source: int | None  # its input's place; None for a bias or threshold
    at: int  # in the kernel's weights
    sign: float  # −1 for a threshold, which the kernel holds as a bias

    @property
    def is_bias(self) -> bool:
        return self.source is None

    def sign_of(self, kind: str) -> float:
        """A threshold's v is of squares, so it is the same as a bias's."""
        return 1.0 if kind == "v" else self.sign


class Value(NamedTuple):
    name: str
    cell: int
    needs: int
    stage: int
    sign: float = 1.0


@dataclass(frozen=True)
class Block:
    """One layer's share of the nodes, the kernel's weights and the names."""

    layer: Layer
    sources: tuple[str, ...]
    first_input: int
    first_weight: int
    first_w: int  # how many weights are named before it
    first_parameter: int

    @property
    def units(self) -> int:
        return len(self.layer.units)

    @property
    def first_unit(self) -> int:
        return self.first_input + len(self.sources) + 1

    @property
    def nodes(self) -> slice:
        return slice(self.first_unit, self.first_unit + self.units)

    @property
    def input_nodes(self) -> slice:
        """With the constant 1."""
        return slice(self.first_input, self.first_unit)

    @property
    def weights(self) -> int:
        return len(self.sources) * self.units

    @property
    def biases(self) -> int:
        return 0 if self.layer.bias is None else 1 if self.layer.shared_bias else self.units

    @property
    def shares_its_bias(self) -> bool:
        return self.layer.shared_bias and self.units > 1

    @property
    def parameters(self) -> range:
        return range(self.first_parameter, self.first_parameter + self.weights + self.biases)

    def matrix(self, weights: Any) -> Any:
        """A view of the kernel's weights: a row for each input and the bias, a column for each unit."""
        end = self.first_weight + self.weights + self.units
        return weights[self.first_weight : end].reshape(-1, self.units)


class Layout:
    def __init__(
        self, inputs: tuple[str, ...], layers: Sequence[Layer], train: Training, data: Rows, test: Rows
    ) -> None:
        self.inputs, self.outputs = inputs, layers[-1].units
        self.blocks: list[Block] = []
        sources, node, self.weights, named, self.parameter_count = inputs, 0, 0, 0, 0
        for layer in layers:
            block = Block(layer, sources, node, self.weights, named, self.parameter_count)
            self.blocks.append(block)
            sources, node, named = layer.units, block.first_unit, named + block.weights
            self.weights += block.weights + block.units
            self.parameter_count = block.parameters.stop
        self.nodes, self._named_weights = node + len(sources), named
        self.sections = c.sections(self.weights, self.nodes, len(sources), train.rule.state)
        self.state = train.rule.state
        self._has_schedule = train.schedule is not None
        self.first_row_cell, self.size = self.sections["about_row"].start, self.sections["signal"].stop
        self._has_one_bias = sum(block.biases for block in self.blocks) == 1
        self._starts = [block.first_parameter for block in self.blocks]
        self._data, self._test, self._freeze = data, test, train.freeze
        self._found: dict[str, Value] = {}

    @cached_property
    def row_cells(self) -> Integers:
        """The cells whose values belong to one row."""
        return np.arange(self.first_row_cell, self.size)

    @cached_property
    def units(self) -> dict[str, Unit]:
        return {
            name: Unit(name, index, place, block.first_unit + place)
            for index, block in enumerate(self.blocks)
            for place, name in enumerate(block.layer.units)
        }

    @cached_property
    def class_cut(self) -> float | None:
        """Where the task is to tell classes apart: the output that divides no from yes."""
        is_unbounded = math.isinf(self.blocks[-1].layer.function.high)
        is_one_number = is_unbounded and np.ptp(self._data.targets) == 0
        return None if is_one_number else self.accuracy_cut

    @cached_property
    def accuracy_cut(self) -> float | None:
        """The same wherever the targets are 0 and 1, or −1 and 1: there `accuracy` can be asked for."""
        targets, activation = self._data.targets, self.blocks[-1].layer.activation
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

    # Parameters

    def parameter(self, number: int) -> Parameter:
        index = bisect_right(self._starts, number) - 1
        block = self.blocks[index]
        place = number - block.first_parameter
        if place < block.weights:
            unit, source = divmod(place, len(block.sources))
            at = block.first_weight + source * block.units + unit
            return Parameter(f"w{block.first_w + place + 1}", number, index, unit, source, at, 1.0)
        layer, unit = block.layer, place - block.weights
        name = "theta" if layer.threshold else "b"
        if not self._has_one_bias:
            name += str(index + 1) if layer.shared_bias else f"_{layer.units[unit]}"
        owner = None if layer.shared_bias and block.units > 1 else unit
        return Parameter(
            name, number, index, owner, None, block.first_weight + place, -1.0 if layer.threshold else 1.0
        )

    def weight(self, layer: int, unit: int, source: int) -> Parameter:
        block = self.blocks[layer]
        return self.parameter(block.first_parameter + unit * len(block.sources) + source)

    def bias(self, layer: int, unit: int) -> Parameter | None:
        block = self.blocks[layer]
        return (
            self.parameter(block.first_parameter + block.weights + unit % block.biases)
            if block.biases
            else None
        )

    def parameters(self) -> Iterator[Parameter]:
        return map(self.parameter, range(self.parameter_count))

    def find_parameter(self, name: str) -> Parameter | None:
        if match := re.fullmatch(r"w([1-9][0-9]{0,8})", name):
            for block in self.blocks:
                if (place := int(match[1]) - 1 - block.first_w) < block.weights:
                    return self.parameter(block.first_parameter + place)
        elif match := re.fullmatch(r"(b|theta)(?:([1-9][0-9]{0,5})|_(.+))?", name):
            found = None
            if match[3] in self.units:
                found = self.bias(self.units[match[3]].layer, self.units[match[3]].place)
            elif (
                match[2]
                and int(match[2]) <= len(self.blocks)
                and self.blocks[int(match[2]) - 1].layer.shared_bias
            ):
                found = self.bias(int(match[2]) - 1, 0)
            elif name == match[1] and self._has_one_bias:
                found = next(filter(None, (self.bias(layer, 0) for layer in range(len(self.blocks)))))
            return found if found and (found.sign < 0) == (match[1] == "theta") else None
        return None

    def link(self, parameter: Parameter) -> str:
        """What a parameter joins, as in 'x1→h1'."""
        block = self.blocks[parameter.layer]
        units = block.layer.units
        unit = f"{units[0]}…{units[-1]}" if parameter.unit is None else units[parameter.unit]
        return f"{'' if parameter.source is None else block.sources[parameter.source]}→{unit}"

    def copies(self, parameter: Parameter) -> slice:
        """A parameter's places in the kernel's weights: several for a shared bias."""
        return slice(
            parameter.at, parameter.at + (self.blocks[parameter.layer].units if parameter.unit is None else 1)
        )

    @cached_property
    def places(self) -> Integers:
        """Each parameter's place in the kernel's weights."""
        every_place = np.arange(self.weights)
        matrices = [(block.matrix(every_place), block.biases) for block in self.blocks]
        return np.concatenate(
            [part for at, biases in matrices for part in (at[:-1].T.ravel(), at[-1, :biases])]
        )

    @cached_property
    def signs(self) -> Floats:
        signs = np.ones(self.parameter_count)
        for block in self.blocks:
            signs[block.first_parameter + block.weights : block.parameters.stop] = (
                -1 if block.layer.threshold else 1
            )
        return signs

    @cached_property
    def is_bias(self) -> Flags:
        """For each of the kernel's weights."""
        is_bias = np.zeros(self.weights, np.bool_)
        for block in self.blocks:
            block.matrix(is_bias)[-1] = True
        return is_bias

    @cached_property
    def free(self) -> Flags:
        """For each of the kernel's weights, whether training may move it."""
        free = np.ones(self.weights, np.bool_)
        for block in self.blocks:
            block.matrix(free)[-1] = block.biases > 0 and "biases" not in self._freeze
        for parameter in filter(None, map(self.find_parameter, self._freeze)):
            free[self.copies(parameter)] = False
        return free

    # Values

    @cached_property
    def _fixed(self) -> dict[str, Value]:
        values = [
            Value("update", c.UPDATE, 0, POSITION),
            Value("epoch", c.EPOCH, 0, POSITION),
            Value("row", self.first_row_cell + c.ROW, c.ROW_VALUES, POSITION),
            Value("loss", c.LOSS, c.ROW_VALUES, ERROR),
            Value("loss_after", c.LOSS_AFTER, c.AFTERWARDS, AFTER),
            Value("running_mse", c.RUNNING_MSE, 0, ERROR),
            Value("mse", c.MSE, c.ALL_ROWS, AFTER),
        ]
        tested, has_classes = len(self._test.answered) > 0, self.accuracy_cut is not None
        values += [Value("test_mse", c.TEST_MSE, c.TEST_ROWS, AFTER)] * tested
        values += [Value("accuracy", c.ACCURACY, c.ALL_ROWS, AFTER)] * has_classes
        values += [Value("test_accuracy", c.TEST_ACCURACY, c.TEST_ROWS, AFTER)] * (tested and has_classes)
        return {value.name: value for value in values}

    @cached_property
    def measures(self) -> list[str]:
        """The figures over all rows that are worth showing. Each costs a pass over the data."""
        names = [value.name for value in self._fixed.values() if value.needs & (c.ALL_ROWS | c.TEST_ROWS)]
        return [name for name in names if self.class_cut is not None or not name.endswith("accuracy")]

    @cached_property
    def _input_places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.inputs)}

    def find_own(self, name: str) -> Value | None:
        """A value other than an input."""
        if name in self._fixed:
            return self._fixed[name]
        if parameter := self.find_parameter(name):
            return Value(parameter.name, c.TOTALS + parameter.at, 0, PARAMETER, parameter.sign)
        kind, _, owner = name.partition("_")
        if kind in ("grad", "delta") and (parameter := self.find_parameter(owner)):
            cell, stage = self.sections[kind].start + parameter.at, GRADIENT if kind == "grad" else DELTA
            return Value(f"{kind}_{parameter.name}", cell, c.DELTAS, stage, parameter.sign)
        unit = self.units.get(owner)
        if unit and kind in ("net", "out", "signal"):
            stage = SIGNAL if kind == "signal" else FORWARD
            return Value(name, self.sections[kind].start + unit.node, c.ROW_VALUES, stage)
        if unit and unit.layer == len(self.blocks) - 1 and kind in ("target", "error", "prediction"):
            needs, stage = (c.AFTERWARDS, AFTER) if kind == "prediction" else (c.ROW_VALUES, ERROR)
            return Value(
                name, self.sections[kind].start + unit.place, needs, POSITION if kind == "target" else stage
            )
        return None

    def _find_unless_taken(self, name: str) -> Value | None:
        """These names give way to an input's, in any letter case."""
        kind, _, owner = name.partition("_")
        if name.lower() in self._lower_inputs:
            return None
        if name == "rate":
            return Value(name, c.RATE, 0, POSITION)
        if name == "mean_loss":
            return Value(name, c.MEAN_LOSS, c.ALL_LOSSES, AFTER)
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
            value = Value(name, self.sections["out"].start + self._input_places[name], c.ROW_VALUES, POSITION)
        value = value or self.find_own(name) or self._find_unless_taken(name)
        if value and len(self._found) < 10_000:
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
            return f"There is no {quoted(typed)}: the weights are w1 to w{self._named_weights}."
        return f"There is no value named {quoted(typed)}. {did_you_mean(typed, self._by_lower.values())}"

    def spell(self, typed: str) -> str:
        return self.value(typed).name

    @cached_property
    def _by_lower(self) -> dict[str, str]:
        return {name.lower(): name for name in chain(self._fixed, islice(self.names(), 20_000))}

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
