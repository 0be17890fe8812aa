"""The way through the network and back, as the screen writes it.

    net    = Σ weight × input + bias
    out    = f(net)
    signal = error × slope                      at an output, in `losses.py`
    signal = (Σ signal × weight) × slope        at a hidden unit
    grad   = −Σ signal × input                  over the rows of a batch
    Δw     = −rate × grad                       in `optimizers.py`

For one linear unit that comes to the delta rule: Δw = rate × error × input.

Each row of data has a line in the memory's tables. `first` and `end` say which lines to work on.
"""

from ..common.arrays import Floats
from .activations import SOFTMAX, is_threshold, output_of, slope_of, softmax
from .losses import output_signals
from .memory import Layer, Memory, Network, output_layer, weight_at


def take_row(network: Network, memory: Memory, line: int, x: Floats, targets: Floats, row: int) -> None:
    for node in range(network.layers[0].first_unit - 1):
        memory.out[line, node] = x[row, node]
    for output in range(output_layer(network).units):
        memory.target[line, output] = targets[row, output]


def forward(network: Network, memory: Memory, first: int, end: int) -> None:
    """Each unit's net and output, layer by layer."""
    for number in range(len(network.layers)):
        layer = network.layers[number]
        nets_and_outputs(memory, layer, first, end)
        if layer.activation == SOFTMAX:
            softmax(memory, layer, first, end)


def nets_and_outputs(memory: Memory, layer: Layer, first: int, end: int) -> None:
    for line in range(first, end):
        for unit in range(layer.units):
            net = weighted_sum(memory, layer, line, unit)
            memory.net[line, layer.first_unit + unit] = net
            memory.out[line, layer.first_unit + unit] = output_of(layer, net)


def weighted_sum(memory: Memory, layer: Layer, line: int, unit: int) -> float:
    """net = Σ weight × input. The last input is the constant 1, and its weight is the bias."""
    at = layer.first_weight + unit
    net: float = memory.weight[at] * memory.out[line, layer.first_input]
    for node in range(layer.first_input + 1, layer.first_unit):
        at += layer.units
        net += memory.weight[at] * memory.out[line, node]
    return net


def backward(network: Network, memory: Memory, first: int, end: int) -> None:
    """Each unit's signal, from the outputs back."""
    for line in range(first, end):
        memory.squares[line] = output_signals(network, memory, output_layer(network), line)
    for number in range(len(network.layers) - 1, 0, -1):
        hidden_signals(memory, network.layers[number - 1], network.layers[number], first, end)


def hidden_signals(memory: Memory, layer: Layer, above: Layer, first: int, end: int) -> None:
    for line in range(first, end):
        for node in range(layer.first_unit, layer.first_unit + layer.units):
            memory.back[line, node] = sum_of_paths(memory, above, line, node)
            pass_back(memory, layer, line, node)


def sum_of_paths(memory: Memory, above: Layer, line: int, node: int) -> float:
    """back = Σ signal × weight, over the units that this node feeds."""
    at = weight_at(above, node, 0)
    back: float = memory.signal[line, above.first_unit] * memory.weight[at]
    for unit in range(1, above.units):
        back += memory.signal[line, above.first_unit + unit] * memory.weight[at + unit]
    return back


def pass_back(memory: Memory, layer: Layer, line: int, node: int) -> None:
    """signal = back × slope."""
    slope = slope_of(layer, memory.net[line, node], memory.out[line, node])
    if is_threshold(layer.activation):  # it is flat on both sides, so nothing comes back through it
        slope = 0.0
    memory.slope[line, node] = slope
    memory.signal[line, node] = memory.back[line, node] * slope


def add_up(memory: Memory, layer: Layer, first_node: int, end_node: int, lines: int, goes_on: bool) -> None:
    """Σ signal × input, for the weights from these nodes. It waits in `grad` until the batch is through."""
    for node in range(first_node, end_node):
        at = weight_at(layer, node, 0)
        for unit in range(layer.units):
            total = memory.grad[at + unit] if goes_on else 0.0
            for line in range(lines):
                total += memory.signal[line, layer.first_unit + unit] * memory.out[line, node]
            memory.grad[at + unit] = total


def sums_to_gradients(memory: Memory, first_weight: int, end_weight: int, divisor: int) -> None:
    """grad = −Σ signal × input, divided by the number of rows if the batch takes the mean."""
    for at in range(first_weight, end_weight):
        memory.grad[at] = (0.0 - memory.grad[at]) / divisor


def share_bias_gradient(memory: Memory, layer: Layer) -> None:
    """Each unit holds a copy of a shared bias. The copies all take the sum, and so move together."""
    first = weight_at(layer, layer.first_unit - 1, 0)
    total = 0.0
    for at in range(first, first + layer.units):
        total += memory.grad[at]
    for at in range(first, first + layer.units):
        memory.grad[at] = total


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
    """w += rate × Σ signal × input, with the batch's last rows. Nothing of use is left in `grad`."""
    add_up(memory, layer, first_node, end_node, lines, goes_on)
    for at in range(weight_at(layer, first_node, 0), weight_at(layer, end_node, 0)):
        memory.weight[at] += rate * (memory.grad[at] / divisor)


def step_at_once(memory: Memory, layer: Layer, rate: float) -> None:
    """w += rate × signal × input, for the row on the first line. No gradient is stored."""
    for node in range(layer.first_input, layer.trained_end):
        at = weight_at(layer, node, 0)
        for unit in range(layer.units):
            memory.weight[at + unit] += rate * (
                memory.signal[0, layer.first_unit + unit] * memory.out[0, node]
            )
