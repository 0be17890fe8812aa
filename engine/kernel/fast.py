"""Unrolled and fused forms of `passes.py`. They add the same terms in the same order, and give the same bits.

As Python the kernel runs the plain forms. The compiler puts these in their place: see REPLACEMENTS.
"""

from ..common.arrays import Floats
from . import passes
from .activations import LINEAR, output_of
from .memory import Layer, Memory, Network, layer_at, unsigned
from .passes import backward, forward, weighted_sum

WIDE = 16  # from this many units on, loops run across the units, where they vectorise


def wide_sums(memory: Memory, layer: Layer) -> None:
    """The nets of a wide layer: across all units, four inputs at a time."""
    one, two, three, four = unsigned(1), unsigned(2), unsigned(3), unsigned(4)
    weight, out = memory.weight, memory.out
    first, units = layer.first_unit, layer.units
    at = layer.first_weight
    for unit in range(units):
        memory.net[first + unit] = weight[at + unit] * out[layer.first_input]
    node = layer.first_input + one
    at += units
    while node + four <= first:
        x1, x2, x3, x4 = out[node], out[node + one], out[node + two], out[node + three]
        for unit in range(units):
            net = memory.net[first + unit] + weight[at + unit] * x1 + weight[at + units + unit] * x2
            net = net + weight[at + two * units + unit] * x3 + weight[at + three * units + unit] * x4
            memory.net[first + unit] = net
        node += four
        at += four * units
    for rest in range(node, first):
        for unit in range(units):
            memory.net[first + unit] += weight[at + unit] * out[rest]
        at += units


def four_sums(memory: Memory, layer: Layer, unit: int) -> None:
    """The nets of four neighbouring units, whose additions do not wait for each other.

    They are the outputs too, unless an activation then replaces them.
    """
    one, two, three = unsigned(1), unsigned(2), unsigned(3)
    weight = memory.weight
    at = layer.first_weight + unit
    x = memory.out[layer.first_input]
    net1, net2, net3, net4 = (
        weight[at] * x,
        weight[at + one] * x,
        weight[at + two] * x,
        weight[at + three] * x,
    )
    for source in range(layer.first_input + one, layer.first_unit):
        at += layer.units
        x = memory.out[source]
        net1 += weight[at] * x
        net2 += weight[at + one] * x
        net3 += weight[at + two] * x
        net4 += weight[at + three] * x
    node = layer.first_unit + unit
    net, out = memory.net, memory.out
    net[node], net[node + one], net[node + two], net[node + three] = net1, net2, net3, net4
    out[node], out[node + one], out[node + two], out[node + three] = net1, net2, net3, net4


def nets_and_outputs(memory: Memory, layer: Layer) -> None:
    first = layer.first_unit
    summed = unsigned(0)
    if layer.units >= WIDE:
        wide_sums(memory, layer)
        summed = layer.units
    while summed + unsigned(4) <= layer.units:
        four_sums(memory, layer, summed)
        summed += unsigned(4)
    if layer.activation != LINEAR or layer.gain != 1.0 or layer.units >= WIDE:
        for node in range(first, first + summed):
            memory.out[node] = output_of(layer, memory.net[node])
    for unit in range(summed, layer.units):
        net = weighted_sum(memory, layer, unit)
        memory.net[first + unit] = net
        memory.out[first + unit] = output_of(layer, net)


def add_products(memory: Memory, layer: Layer, into: Floats, scale: float, end: int) -> None:
    """into += scale × signal × input, for the weights from the layer's inputs before node `end`."""
    first, units = layer.first_unit, layer.units
    at = layer.first_weight
    if units < 4:
        for unit in range(units):
            signal = memory.signal[first + unit]
            place = at + unit
            for source in range(layer.first_input, end):
                into[place] += scale * (signal * memory.out[source])
                place += units
        return
    node = layer.first_input
    # Two inputs at a time share the loop's set-up, and each load of a signal.
    while node + unsigned(2) <= end:
        x1, x2 = memory.out[node], memory.out[node + unsigned(1)]
        for unit in range(units):
            signal = memory.signal[first + unit]
            into[at + unit] += scale * (signal * x1)
            into[at + units + unit] += scale * (signal * x2)
        node += unsigned(2)
        at += units + units
    if node < end:
        x1 = memory.out[node]
        for unit in range(units):
            into[at + unit] += scale * (memory.signal[first + unit] * x1)


def add_gradients(memory: Memory, layer: Layer) -> None:
    add_products(memory, layer, memory.grad, -1.0, layer.first_unit)


def fused_update(network: Network, memory: Memory, row: int) -> float:
    """w += rate × signal × input in one pass, with no gradient stored. Returns the row's Σ error²."""
    forward(network, memory, network.x, row)
    squares = backward(network, memory, row)
    rate = network.settings.rate * (1.0 - network.settings.dampening)
    for number in range(len(network.layers)):
        layer = layer_at(network, number)
        add_products(memory, layer, memory.weight, rate, layer.trained_end)
    return squares


REPLACEMENTS = {passes.nets_and_outputs: nets_and_outputs, passes.add_gradients: add_gradients}
