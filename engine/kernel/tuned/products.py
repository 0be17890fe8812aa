"""The sums of `passes.py` for many rows at once, as three matrix products.

net  = out @ W          back = signal @ Wᵀ          Σ signal × input = outᵀ @ signal
"""

# Some branches look alike. In each the compiler knows the activation, and so can vectorise the loop.
# ruff: noqa: SIM114

from math import exp

from ..activations import LINEAR, RELU, SIGMOID, SOFTMAX, TANH, highest, output_of
from ..memory import Layer, Memory, weight_at
from ..passes import pass_back
from .instructions import address_of
from .tiles import DEPTH, NO_STEP, WIDTH, Matrix, Step, close_copy, multiply_strip, part_of

FEW_ROWS = 12  # these do not repay a copy of the right matrix


def multiply(
    result: Matrix,
    left: Matrix,
    right: Matrix,
    rows: int,
    columns: int,
    terms: int,
    goes_on: bool,
    step: Step,
) -> None:
    """result = left @ right, or += if it goes on."""
    for term in range(0, terms, DEPTH):
        depth = min(DEPTH, terms - term)
        step_now = step if term + depth == terms else NO_STEP
        for column in range(0, columns, WIDTH):
            width = min(WIDTH, columns - column)
            strip = part_of(right, term, column)
            if (rows > FEW_ROWS and strip[1] > WIDTH) or strip[2] != 1:
                strip = close_copy(strip, depth, width)
            sums = part_of(result, 0, column)
            multiply_strip(
                sums, part_of(left, 0, term), strip, rows, width, depth, goes_on or term > 0, step_now
            )


def nets_by_product(memory: Memory, layer: Layer, first: int, end: int) -> None:
    gap = memory.lines.shape[1]
    nets = (address_of(memory.net, first, layer.first_unit), gap, 1)
    inputs = (address_of(memory.out, first, layer.first_input), gap, 1)
    weights = (address_of(memory.weight, 0, layer.first_weight), layer.units, 1)
    multiply(
        nets, inputs, weights, end - first, layer.units, layer.first_unit - layer.first_input, False, NO_STEP
    )
    if layer.activation == RELU:
        outputs(memory, layer, first, end)
    elif layer.activation == LINEAR:
        outputs(memory, layer, first, end)
    elif layer.activation == SIGMOID:
        outputs(memory, layer, first, end)
    elif layer.activation != SOFTMAX:
        outputs(memory, layer, first, end)


def outputs(memory: Memory, layer: Layer, first: int, end: int) -> None:
    for line in range(first, end):
        for node in range(layer.first_unit, layer.first_unit + layer.units):
            memory.out[line, node] = output_of(layer, memory.net[line, node])


def exponentials(memory: Memory, layer: Layer, line: int) -> None:
    """The highest net needs no call, as exp(0) is 1. The others are counted past it without a branch."""
    top = highest(memory.net, line, layer)
    top_net = memory.net[line, top]
    memory.out[line, top] = 1.0 + layer.gain * (top_net - top_net)  # NaN if the net is not finite
    for place in range(layer.first_unit, layer.first_unit + layer.units - 1):
        node = place + int(place >= top)
        memory.out[line, node] = exp(layer.gain * (memory.net[line, node] - top_net))


def signals_by_product(memory: Memory, layer: Layer, above: Layer, first: int, end: int) -> None:
    gap = memory.lines.shape[1]
    backs = (address_of(memory.back, first, layer.first_unit), gap, 1)
    signals = (address_of(memory.signal, first, above.first_unit), gap, 1)
    turned_weights = (address_of(memory.weight, 0, above.first_weight), 1, above.units)
    multiply(backs, signals, turned_weights, end - first, layer.units, above.units, False, NO_STEP)
    if layer.activation == RELU:
        signals_of(memory, layer, first, end)
    elif layer.activation == SIGMOID:
        signals_of(memory, layer, first, end)
    elif layer.activation == TANH:
        signals_of(memory, layer, first, end)
    else:
        signals_of(memory, layer, first, end)


def signals_of(memory: Memory, layer: Layer, first: int, end: int) -> None:
    for line in range(first, end):
        for node in range(layer.first_unit, layer.first_unit + layer.units):
            pass_back(memory, layer, line, node)


def add_up_and_step(
    memory: Memory,
    layer: Layer,
    first_node: int,
    end_node: int,
    lines: int,
    goes_on: bool,
    rate: float,
    divisor: int,
) -> None:
    shift = address_of(memory.weight, 0, 0) - address_of(memory.grad, 0, 0)
    sum_over_rows(memory, layer, first_node, end_node, lines, goes_on, (shift, rate, float(divisor)))


def sum_over_rows(
    memory: Memory, layer: Layer, first_node: int, end_node: int, lines: int, goes_on: bool, step: Step
) -> None:
    if first_node >= end_node:
        return
    gap = memory.lines.shape[1]
    sums = (address_of(memory.grad, 0, weight_at(layer, first_node, 0)), layer.units, 1)
    turned_inputs = (address_of(memory.out, 0, first_node), 1, gap)
    signals = (address_of(memory.signal, 0, layer.first_unit), gap, 1)
    multiply(sums, turned_inputs, signals, end_node - first_node, layer.units, lines, goes_on, step)


def sums_to_gradients(memory: Memory, first_weight: int, end_weight: int, divisor: int) -> None:
    """The reciprocal of a power of two is exact, and multiplying is quicker than dividing."""
    is_exact = divisor & (divisor - 1) == 0
    reciprocal = 1.0 / divisor
    for at in range(first_weight, end_weight):
        total = 0.0 - memory.grad[at]
        memory.grad[at] = total * reciprocal if is_exact else total / divisor
