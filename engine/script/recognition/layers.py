"""Reads weighted sums as layers. Either factor may be the inputs, so each sum is read both ways."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...common.arrays import Floats
from ..tape import ADDITIONS, LEFT, RESULT, RIGHT, Operation, Place, flattened, size_of
from .weighted import Addend, WeightedSum

_INDICES = re.compile(r"(\[[^]['\"]*\])+$")


class Kind(NamedTuple):
    """What the same layer has in common from one forward pass to the next."""

    place: Place
    inputs_side: int
    shape: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class SeenLayer:
    """One layer in one forward pass."""

    first: Operation
    end: int
    inputs_side: int
    inputs: Floats  # [row, input]
    weights: Floats  # [input, unit]
    products: Floats  # [row, unit]
    addends: tuple[Addend, ...]

    @property
    def kind(self) -> Kind:
        return Kind(self.first.place, self.inputs_side, self.weights.shape)

    @property
    def weights_name(self) -> str:
        """Of all of them: `w[j][i]` gives `w`, but `w1` in a formula names only one."""
        name = self.first.place.site.name(1 - self.inputs_side).removesuffix(".T")
        return whole_name(name, size_of(self.first.values[1 - self.inputs_side]) == self.weights.size)

    def net(self, addends: int) -> Floats:
        return sum((addend.values for addend in self.addends[:addends]), self.products)


def whole_name(name: str, is_whole: bool) -> str:
    if is_whole:
        return name
    owner = _INDICES.sub("", name)
    return owner if owner != name else ""


def seen_layers(sums: list[WeightedSum], operations: list[Operation]) -> list[SeenLayer]:
    """In the order in which they began."""
    layers = []
    for side in (LEFT, RIGHT):
        layers += _gathered([_read(each, side) for each in sums], operations)
    return sorted(layers, key=lambda layer: layer.first.at)


def _read(found: WeightedSum, inputs_side: int) -> SeenLayer:
    # A sum that starts from 0 has no bias yet.
    addends = [each for each in found.addends if not _is_a_plain_zero(each)]
    if inputs_side == LEFT:
        return SeenLayer(
            found.first, found.end, LEFT, found.left, found.right, found.products, tuple(addends)
        )
    turned = tuple(replace(addend, values=addend.values.T) for addend in addends)
    return SeenLayer(found.first, found.end, RIGHT, found.right.T, found.left.T, found.products.T, turned)


def _is_a_plain_zero(addend: Addend) -> bool:
    return addend.operation.place.site.is_literal(addend.side) and not addend.values.any()


def _gathered(layers: list[SeenLayer], operations: list[Operation]) -> list[SeenLayer]:
    """Units that are computed one after another from the same inputs make one layer."""
    gathered = []
    groups: list[list[SeenLayer]] = []
    open_groups: dict[int, list[SeenLayer]] = {}  # by the number of inputs, as other sums come between
    for layer in layers:
        width = len(layer.weights)
        group = open_groups.get(width)
        if layer.weights.shape[1] > 1:
            gathered.append(layer)
        elif group and _belongs(layer, group[-1], operations):
            group.append(layer)
        else:
            open_groups[width] = [layer]
            groups.append(open_groups[width])
    sizes = {group[0].kind: len(group) for group in reversed(groups) if group[0].inputs.any()}
    for group in groups:
        # Inputs of 0 may give outputs of 0, so there the next layer seems to have the same inputs.
        while group:
            size = len(group) if group[0].inputs.any() else sizes.get(group[0].kind, len(group))
            gathered.append(_joined(group[:size]))
            group = group[size:]
    return gathered


def _belongs(unit: SeenLayer, previous: SeenLayer, operations: list[Operation]) -> bool:
    if unit.inputs.shape != previous.inputs.shape or not (unit.inputs == previous.inputs).all():
        return False
    is_changed = unit.weights != previous.weights
    between = operations[previous.end + 1 : unit.first.at]
    if not is_changed.any():  # units that start alike, or the same unit on a row that comes twice
        has_a_line_each = unit.first.name == "mul" and len(np.unique(unit.weights)) == 1
        is_alike = unit.first.place is previous.first.place or has_a_line_each
        return is_alike and not any(map(_may_be_an_error, between))
    computed = flattened([each.values[RESULT] for each in between if each.name in ADDITIONS])
    is_updated = len(computed) and np.isin(unit.weights[is_changed], computed).all()
    return not is_updated


def _may_be_an_error(operation: Operation) -> bool:
    return operation.name in ("sub", "eq", "ne") and not any(operation.place.site.literals)


def _joined(units: list[SeenLayer]) -> SeenLayer:
    if len(units) == 1:
        return units[0]
    addends = [
        replace(each[0], values=np.hstack([addend.values for addend in each]), size=each[0].size * len(each))
        for each in zip(*(unit.addends for unit in units), strict=False)
    ]
    return replace(
        units[0],
        end=units[-1].end,
        weights=np.hstack([unit.weights for unit in units]),
        products=np.hstack([unit.products for unit in units]),
        addends=tuple(addends),
    )
