"""A network's units, weights and biases: their names, and their places in the kernel's weights."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..common.arrays import Flags, Floats, Integers
from .blocks import Unit, blocks_of
from .parts import Layer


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


class Wiring:
    def __init__(self, inputs: tuple[str, ...], layers: Sequence[Layer], freeze: tuple[str, ...]) -> None:
        self.inputs = inputs
        self.outputs = layers[-1].units
        self.blocks = blocks_of(inputs, layers)
        last = self.blocks[-1]
        self.nodes = last.first_unit + last.units
        self.weights = last.end_of_weights  # the kernel's
        self.named_weights = last.named_before + last.weights  # w1, w2, …
        self.parameter_count = last.parameters.stop
        self._has_one_bias = sum(block.biases for block in self.blocks) == 1
        self._starts = [block.first_parameter for block in self.blocks]
        self._freeze = freeze

    @cached_property
    def units(self) -> dict[str, Unit]:
        return {
            name: Unit(name, index, place, block.first_unit + place)
            for index, block in enumerate(self.blocks)
            for place, name in enumerate(block.layer.units)
        }

    def parameter(self, number: int) -> Parameter:
        index = bisect_right(self._starts, number) - 1
        block = self.blocks[index]
        place = number - block.first_parameter
        if place < block.weights:
            unit, source = divmod(place, len(block.sources))
            at = block.first_weight + source * block.units + unit
            return Parameter(f"w{block.named_before + place + 1}", number, index, unit, source, at, 1.0)
        layer = block.layer
        unit = place - block.weights
        name = "theta" if layer.threshold else "b"
        if not self._has_one_bias:
            name += str(index + 1) if layer.shared_bias else f"_{layer.units[unit]}"
        owner = None if block.shares_its_bias else unit
        sign = -1.0 if layer.threshold else 1.0
        return Parameter(name, number, index, owner, None, block.first_weight + place, sign)

    def weight(self, layer: int, unit: int, source: int) -> Parameter:
        block = self.blocks[layer]
        return self.parameter(block.first_parameter + unit * len(block.sources) + source)

    def bias(self, layer: int, unit: int) -> Parameter | None:
        block = self.blocks[layer]
        if not block.biases:
            return None
        return self.parameter(block.first_parameter + block.weights + unit % block.biases)

    def parameters(self) -> Iterator[Parameter]:
        return map(self.parameter, range(self.parameter_count))

    def find_parameter(self, name: str) -> Parameter | None:
        if match := re.fullmatch(r"w([1-9][0-9]{0,8})", name):
            for block in self.blocks:
                if (place := int(match[1]) - 1 - block.named_before) < block.weights:
                    return self.parameter(block.first_parameter + place)
        elif match := re.fullmatch(r"(b|theta)(?:([1-9][0-9]{0,5})|_(.+))?", name):
            word, layer_number, unit_name = match.groups()
            bias = self._find_bias(layer_number, unit_name)
            if bias and (bias.sign < 0) == (word == "theta"):
                return bias
        return None

    def _find_bias(self, layer_number: str | None, unit_name: str | None) -> Parameter | None:
        """As in `b2` for a layer's shared bias, `b_h1` for a unit's, and `b` for the only one."""
        if layer_number:
            layer = int(layer_number) - 1
            is_shared = layer < len(self.blocks) and self.blocks[layer].layer.shared_bias
            return self.bias(layer, 0) if is_shared else None
        if unit_name:
            unit = self.units.get(unit_name)
            return self.bias(unit.layer, unit.place) if unit else None
        if not self._has_one_bias:
            return None
        return next(self.bias(layer, 0) for layer, block in enumerate(self.blocks) if block.biases)

    def link(self, parameter: Parameter) -> str:
        """What a parameter joins, as in 'x1→h1'."""
        block = self.blocks[parameter.layer]
        units = block.layer.units
        unit = f"{units[0]}…{units[-1]}" if parameter.unit is None else units[parameter.unit]
        return f"{'' if parameter.source is None else block.sources[parameter.source]}→{unit}"

    def copies(self, parameter: Parameter) -> slice:
        """A parameter's places in the kernel's weights: several for a shared bias."""
        count = self.blocks[parameter.layer].units if parameter.unit is None else 1
        return slice(parameter.at, parameter.at + count)

    @cached_property
    def places(self) -> Integers:
        """Each parameter's place in the kernel's weights."""
        every_place = np.arange(self.weights)
        parts = []
        for block in self.blocks:
            matrix = block.matrix(every_place)
            parts += [matrix[:-1].T.ravel(), matrix[-1, : block.biases]]
        return np.concatenate(parts)

    @cached_property
    def signs(self) -> Floats:
        signs = np.ones(self.parameter_count)
        for block in self.blocks:
            if block.layer.threshold:
                signs[block.first_parameter + block.weights : block.parameters.stop] = -1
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
