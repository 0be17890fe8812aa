"""The sums of `passes.py` for a single row, unrolled so that additions do not wait for each other."""

from ..activations import output_of
from ..memory import Layer, Memory, weight_at
from ..passes import pass_back, sum_of_paths, weighted_sum
from .instructions import is_tailored
from .products import nets_by_product, signals_by_product, sum_over_rows
from .tiles import NO_STEP

WIDE = 16  # from this many units on, loops run across the units, where they vectorise


def nets_and_outputs(memory: Memory, layer: Layer, first: int, end: int) -> None:
    if end - first > 1:
        nets_by_product(memory, layer, first, end)
        return
    summed = 0
    if layer.units >= WIDE or is_tailored():  # there even a short loop vectorises
        wide_sums(memory, layer, first)
        summed = layer.units
    while summed + 4 <= layer.units:
        four_sums(memory, layer, first, summed)
        summed += 4
    for node in range(layer.first_unit, layer.first_unit + summed):
        memory.out[first, node] = output_of(layer, memory.net[first, node])
    for unit in range(summed, layer.units):
        net = weighted_sum(memory, layer, first, unit)
        memory.net[first, layer.first_unit + unit] = net
        memory.out[first, layer.first_unit + unit] = output_of(layer, net)


def hidden_signals(memory: Memory, layer: Layer, above: Layer, first: int, end: int) -> None:
    if end - first > 1:
        signals_by_product(memory, layer, above, first, end)
        return
    for node in range(layer.first_unit, layer.first_unit + layer.units):
        memory.back[first, node] = sum_of_paths(memory, above, first, node)
        pass_back(memory, layer, first, node)


def add_up(memory: Memory, layer: Layer, first_node: int, end_node: int, lines: int, goes_on: bool) -> None:
    if lines > 1 or goes_on:
        sum_over_rows(memory, layer, first_node, end_node, lines, goes_on, NO_STEP)
        return
    for node in range(first_node, end_node):
        at = weight_at(layer, node, 0)
        for unit in range(layer.units):
            memory.grad[at + unit] = memory.signal[0, layer.first_unit + unit] * memory.out[0, node]


def wide_sums(memory: Memory, layer: Layer, line: int) -> None:
    """The nets of a wide layer: across all units, four inputs at a time."""
    weight = memory.weight
    out = memory.out
    first = layer.first_unit
    units = layer.units
    at = layer.first_weight
    for unit in range(units):
        memory.net[line, first + unit] = weight[at + unit] * out[line, layer.first_input]
    node = layer.first_input + 1
    at += units
    while node + 4 <= first:
        x1, x2, x3, x4 = out[line, node], out[line, node + 1], out[line, node + 2], out[line, node + 3]
        for unit in range(units):
            net = memory.net[line, first + unit] + weight[at + unit] * x1 + weight[at + units + unit] * x2
            net = net + weight[at + 2 * units + unit] * x3 + weight[at + 3 * units + unit] * x4
            memory.net[line, first + unit] = net
        node += 4
        at += 4 * units
    for rest in range(node, first):
        for unit in range(units):
            memory.net[line, first + unit] += weight[at + unit] * out[line, rest]
        at += units


def four_sums(memory: Memory, layer: Layer, line: int, unit: int) -> None:
    """The nets of four neighbouring units."""
    weight = memory.weight
    at = layer.first_weight + unit
    x = memory.out[line, layer.first_input]
    net1, net2, net3, net4 = weight[at] * x, weight[at + 1] * x, weight[at + 2] * x, weight[at + 3] * x
    for source in range(layer.first_input + 1, layer.first_unit):
        at += layer.units
        x = memory.out[line, source]
        net1 += weight[at] * x
        net2 += weight[at + 1] * x
        net3 += weight[at + 2] * x
        net4 += weight[at + 3] * x
    node = layer.first_unit + unit
    net = memory.net
    net[line, node], net[line, node + 1], net[line, node + 2], net[line, node + 3] = net1, net2, net3, net4


def step_at_once(memory: Memory, layer: Layer, rate: float) -> None:
    weight = memory.weight
    first = layer.first_unit
    units = layer.units
    at = layer.first_weight
    if units < 4 and is_tailored():  # the inner loop is then written out
        for source in range(layer.first_input, layer.trained_end):
            for unit in range(units):
                weight[at + unit] += rate * (memory.signal[0, first + unit] * memory.out[0, source])
            at += units
        return
    if units < 4:
        for unit in range(units):
            signal = memory.signal[0, first + unit]
            place = at + unit
            for source in range(layer.first_input, layer.trained_end):
                weight[place] += rate * (signal * memory.out[0, source])
                place += units
        return
    node = layer.first_input
    # Two inputs at a time share the loop's set-up, and each load of a signal.
    while node + 2 <= layer.trained_end:
        x1, x2 = memory.out[0, node], memory.out[0, node + 1]
        for unit in range(units):
            signal = memory.signal[0, first + unit]
            weight[at + unit] += rate * (signal * x1)
            weight[at + units + unit] += rate * (signal * x2)
        node += 2
        at += 2 * units
    if node < layer.trained_end:
        x1 = memory.out[0, node]
        for unit in range(units):
            weight[at + unit] += rate * (memory.signal[0, first + unit] * x1)
