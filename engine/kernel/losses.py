"""Each loss beside its signal at the outputs. An output's signal is −∂(row loss)/∂net.

To add one that is a sum over the errors: give it a code, a branch in `term_of` and in `pull_of`, and a
declaration.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import exp, log1p

from .activations import SOFTMAX, highest, slope_of
from .memory import Layer, Memory, Network, output_layer

SQUARES, CROSS_ENTROPY = range(2)


@dataclass(frozen=True)
class Loss:
    """A row's loss is scale × Σ term, and −∂loss/∂out is scale × power × pull."""

    name: str
    code: int
    words: str
    term: str = "error**2"
    pull: str = "error"
    power: float = 2.0
    scale: Callable[[int], float] = lambda outputs: 1.0

    @property
    def is_cross_entropy(self) -> bool:
        return self.code == CROSS_ENTROPY


_DECLARED = [
    Loss("half_squared", SQUARES, "½ Σ error²", scale=lambda outputs: 0.5),
    Loss("squared", SQUARES, "Σ error²"),
    Loss("mean_squared", SQUARES, "the mean of error²", scale=lambda outputs: 1.0 / outputs),
    Loss("cross_entropy", CROSS_ENTROPY, "cross-entropy", power=1.0),
]
LOSSES = {loss.name: loss for loss in _DECLARED}


def term_of(loss: int, error: float) -> float:
    """One output's term of a loss that is a sum over the errors."""
    return error * error


def pull_of(loss: int, error: float) -> float:
    return error


def row_loss(network: Network, memory: Memory, line: int) -> float:
    layer = output_layer(network)
    if network.loss == CROSS_ENTROPY and layer.activation == SOFTMAX:
        return softmax_cross_entropy(memory, layer, line)
    if network.loss == CROSS_ENTROPY:
        return sigmoid_cross_entropy(memory, layer, line)
    total = 0.0
    for output in range(layer.units):
        error = memory.target[line, output] - memory.out[line, layer.first_unit + output]
        total += term_of(network.loss, error)
    return total * network.loss_scale


def output_signals(network: Network, memory: Memory, layer: Layer, line: int) -> float:
    """signal = error × slope, with error = target − out. Returns the row's Σ error²."""
    squares = 0.0
    for output in range(layer.units):
        unit = layer.first_unit + output
        error = memory.target[line, output] - memory.out[line, unit]
        squares += error * error
        if network.loss == CROSS_ENTROPY:  # its derivative cancels the activation's slope
            slope = layer.gain
        else:
            slope = slope_of(layer, memory.net[line, unit], memory.out[line, unit])
        memory.slope[line, unit] = slope
        memory.signal[line, unit] = pull_of(network.loss, error) * (network.error_scale * slope)
    if layer.activation == SOFTMAX:
        softmax_signals(network, memory, layer, line)
    return squares


def softmax_signals(network: Network, memory: Memory, layer: Layer, line: int) -> None:
    """Every net moves every softmax output, so each signal holds a sum over all of them."""
    shared = 0.0
    for output in range(layer.units):
        target = memory.target[line, output]
        out = memory.out[line, layer.first_unit + output]
        shared += target if network.loss == CROSS_ENTROPY else pull_of(network.loss, target - out) * out
    for output in range(layer.units):
        unit = layer.first_unit + output
        target = memory.target[line, output]
        out = memory.out[line, unit]
        if network.loss == CROSS_ENTROPY:
            signal = target - out * shared
        else:
            memory.slope[line, unit] = out
            signal = network.error_scale * out * (pull_of(network.loss, target - out) - shared)
        memory.signal[line, unit] = layer.gain * signal


def sigmoid_cross_entropy(memory: Memory, layer: Layer, line: int) -> float:
    """−Σ target·ln(out) + (1 − target)·ln(1 − out), from the nets: an output may round to 0 or 1."""
    total = 0.0
    for output in range(layer.units):
        net = layer.gain * memory.net[line, layer.first_unit + output]
        total += (net if net > 0.0 else 0.0) - net * memory.target[line, output] + log1p(exp(-abs(net)))
    return total


def softmax_cross_entropy(memory: Memory, layer: Layer, line: int) -> float:
    """−Σ target·ln(out), also from the nets."""
    first = layer.first_unit
    top = highest(memory.net, line, layer)
    others = 0.0
    for unit in range(first, first + layer.units):
        if unit != top:
            others += exp(layer.gain * (memory.net[line, unit] - memory.net[line, top]))
    total = 0.0
    for output in range(layer.units):
        below_top = layer.gain * (memory.net[line, top] - memory.net[line, first + output])
        total += memory.target[line, output] * (below_top + log1p(others))
    return total
