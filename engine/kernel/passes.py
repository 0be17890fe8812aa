"""One row's way through the network and back, as the screen writes it.

    net    = Σ weight × input + bias
    out    = f(net)
    signal = error × slope                      at an output, in `losses.py`
    signal = (Σ signal × weight) × slope        at a hidden unit
    grad   = −signal × input
    Δw     = −rate × grad                       in `optimizers.py`

For one linear unit that comes to the delta rule: Δw = rate × error × input.
"""

from ..common.arrays import Floats
from .activations import SOFTMAX, is_threshold, output_of, slope_of, softmax
from .losses import output_signals
from .memory import Layer, Memory, Network, layer_at, output_layer, unsigned, weight_at


def forward(network: Network, memory: Memory, x: Floats, row: int) -> None:
    """Each unit's net and output, layer by layer."""
    for node in range(x.shape[1]):
        memory.out[node] = x[row, node]
    for number in range(len(network.layers)):
        layer = layer_at(network, number)
        nets_and_outputs(memory, layer)
        if layer.activation == SOFTMAX:
            softmax(memory, layer)


def nets_and_outputs(memory: Memory, layer: Layer) -> None:
    for unit in range(layer.units):
        net = weighted_sum(memory, layer, unit)
        memory.net[layer.first_unit + unit] = net
        memory.out[layer.first_unit + unit] = output_of(layer, net)


def weighted_sum(memory: Memory, layer: Layer, unit: int) -> float:
    """net = Σ weight × input. The last input is the constant 1, and its weight is the bias."""
    at = weight_at(layer, layer.first_input, unit)
    net: float = memory.weight[at] * memory.out[layer.first_input]
    for node in range(layer.first_input + unsigned(1), layer.first_unit):
        at += layer.units
        net += memory.weight[at] * memory.out[node]
    return net


def backward(network: Network, memory: Memory, row: int) -> float:
    """Each unit's signal, from the outputs back. Returns the row's Σ error²."""
    squares = output_signals(network, memory, output_layer(network), row)
    for number in range(len(network.layers) - 1, 0, -1):
        hidden_signals(memory, layer_at(network, number - 1), layer_at(network, number))
    return squares


def hidden_signals(memory: Memory, layer: Layer, above: Layer) -> None:
    for node in range(layer.first_unit, layer.first_unit + layer.units):
        back = sum_of_paths(memory, above, node)
        slope = slope_of(layer, memory.net[node], memory.out[node])
        if is_threshold(layer.activation):  # it is flat on both sides, so nothing comes back through it
            slope = 0.0
        memory.back[node] = back
        memory.slope[node] = slope
        memory.signal[node] = back * slope


def sum_of_paths(memory: Memory, above: Layer, node: int) -> float:
    """Σ signal × weight, over the units that this node feeds."""
    at = weight_at(above, node, unsigned(0))
    back: float = memory.signal[above.first_unit] * memory.weight[at]
    for unit in range(unsigned(1), above.units):
        back += memory.signal[above.first_unit + unit] * memory.weight[at + unit]
    return back


def add_gradients(memory: Memory, layer: Layer) -> None:
    """grad += −signal × input, for each weight of a layer."""
    for node in range(layer.first_input, layer.first_unit):
        at = weight_at(layer, node, 0)
        for unit in range(layer.units):
            memory.grad[at + unit] -= memory.signal[layer.first_unit + unit] * memory.out[node]


def share_bias_gradient(memory: Memory, layer: Layer) -> None:
    """Each unit holds a copy of a shared bias. The copies all take the sum, and so move together."""
    first = weight_at(layer, layer.first_unit - unsigned(1), unsigned(0))
    total = 0.0
    for at in range(first, first + layer.units):
        total += memory.grad[at]
    for at in range(first, first + layer.units):
        memory.grad[at] = total
