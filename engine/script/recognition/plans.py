"""What each layer is, over all its passes: its activation, the form of its bias, and its names."""

from dataclasses import dataclass

import numpy as np

from ...common.arrays import Floats
from ..tape import ORDERINGS, Operation, size_of
from .layers import SeenLayer, whole_name
from .passes import Output, Passes, is_constant
from .streams import Answers
from .weighted import Addend

MOST_CONFIRMED = 60  # updates that are traced to their additions; later ones only supply rows


@dataclass(frozen=True)
class LayerPlan:
    units: int
    output: Output
    constant_at: int | None  # the input that stands for the bias
    weights_name: str
    bias_name: str
    first: Operation  # where its net is computed
    has_bias: bool
    shares_its_bias: bool
    has_fixed_bias: bool  # a number in the formula, and no parameter
    bias_for_each_row: Operation | None = None  # the addition of a bias that differs from row to row


def plans_of(passes: Passes, answers: Answers) -> list[LayerPlan]:
    outputs = [*(link.output for link in passes.links), answers.output]
    constants = [_constant_input(passes, outputs[0]), *(link.constant_at for link in passes.links)]
    plans = []
    for number, (output, constant_at) in enumerate(zip(outputs, constants, strict=True)):
        seen = [layers[number] for layers in passes.layers[:MOST_CONFIRMED]]
        seen = [layer for layer in seen if len(layer.addends) >= output.addends]
        plans.append(_plan(seen, output, constant_at))
    return plans


def _plan(seen: list[SeenLayer], output: Output, constant_at: int | None) -> LayerPlan:
    first = seen[0]
    units = first.weights.shape[1]
    # A loop's running total starts from 0, and a net is compared with 0. Neither is a bias.
    biases = [
        addend
        for number, addend in enumerate(first.addends[: output.addends])
        if any(layer.addends[number].values.any() for layer in seen)
        or not _is_a_zero_by_nature(first, number)
    ]
    all_biases = [_bias(layer, output) for layer in seen]
    is_unmoved = all(np.array_equal(each[0], all_biases[0][0]) for each in all_biases)
    is_alike_for_units = units > 1 and all(np.ptp(each) == 0 for each in all_biases)
    differs_by_row = any((np.ptp(each, axis=0) > 0).any() for each in all_biases)
    is_typed = bool(biases) and all(map(_is_typed, biases))
    return LayerPlan(
        units,
        output,
        constant_at,
        weights_name=first.weights_name,
        bias_name=_bias_name(biases[-1]) if biases else "",
        first=first.first,
        has_bias=bool(biases) or constant_at is not None,
        shares_its_bias=is_alike_for_units and not is_unmoved and _is_one_number(seen, output),
        has_fixed_bias=is_typed and is_unmoved and constant_at is None,
        bias_for_each_row=biases[-1].operation if differs_by_row else None,
    )


def _is_typed(addend: Addend) -> bool:
    return addend.operation.place.site.is_literal(addend.side) or addend.operation.name in ORDERINGS


def _bias_name(addend: Addend) -> str:
    return whole_name(addend.name, size_of(addend.operation.values[addend.side]) == addend.size)


def _is_a_zero_by_nature(layer: SeenLayer, number: int) -> bool:
    addend = layer.addends[number]
    site = addend.operation.place.site
    return addend.operation.name in ORDERINGS or addend.name == site.target


def _is_one_number(seen: list[SeenLayer], output: Output) -> bool:
    """Units that start alike stay alike, and each may still have a bias of its own."""
    last = seen[-1]
    addend = last.addends[output.addends - 1]
    if size_of(addend.operation.values[addend.side]) > 1:
        return False
    are_units_alike = bool((last.weights == last.weights[:, :1]).all())
    return addend.size == 1 or not are_units_alike


def _bias(layer: SeenLayer, output: Output) -> Floats:
    """[row, unit]."""
    return sum((addend.values for addend in layer.addends[: output.addends]), np.zeros(layer.products.shape))


def _constant_input(passes: Passes, output: Output) -> int | None:
    """A first or last input that is 1 in every row, or −1, stands for a bias."""
    first_layers = [layers[0] for layers in passes.layers]
    width = len(first_layers[0].weights)
    if width == 1 or any(_bias(layer, output).any() for layer in first_layers[:MOST_CONFIRMED]):
        return None
    ends = np.vstack([layer.inputs[:, [0, -1]] for layer in first_layers])
    are_constant = [is_constant(column) for column in ends.T]
    is_one_row = all(np.array_equal(layer.inputs, first_layers[0].inputs[:1]) for layer in first_layers)
    hidden_have_one = any(link.constant_at is not None for link in passes.links)
    if is_one_row or not any(are_constant) or (passes.links and not hidden_have_one):
        return None
    return 0 if are_constant[0] else width - 1


def parameters_of(layer: SeenLayer, plan: LayerPlan) -> Floats:
    weights = layer.weights
    bias = _bias(layer, plan.output)[0]
    if plan.constant_at is not None:
        bias = bias + layer.inputs[0, plan.constant_at] * weights[plan.constant_at]
        weights = np.delete(weights, plan.constant_at, axis=0)
    # A mirrored activation, f(−net), is the usual one with the other sign of every parameter.
    parameters = np.vstack([weights, bias])
    return -parameters if plan.output.gain < 0 else parameters
