"""Each activation beside its slope, ∂out/∂net.

To add one: give it a code, its two functions, a branch in `activate` and in `slope_at`, and a declaration.
"""

from dataclasses import dataclass
from math import erfc, exp, expm1, inf, log1p, pi, sqrt, tanh

from ..common.arrays import Floats
from .memory import Layer, Memory

LINEAR, SIGMOID, TANH, RELU, LEAKY_RELU, SOFTPLUS, ELU, GELU, SOFTMAX, STEP, SIGN = range(11)

LEAK = 0.01
TIE = 1e-12  # a threshold unit's net this close to 0 is 0, as it would be by hand
OVERFLOW = 700.0  # exp of more than this is beyond float64
STRAIGHT_SOFTPLUS = 20.0  # above this net, softplus is taken to be the net itself, as in PyTorch


@dataclass(frozen=True)
class Activation:
    """What the rest of deltastep knows of an activation. Its formulas are those on the screen."""

    name: str
    code: int
    formula: str  # of net
    slope: str = "1"  # of net or of out, but not of both
    low: float = -inf  # the range of its outputs
    high: float = inf
    steepest: float | None = None  # its largest slope, if it flattens at both ends
    switches_off: bool = False  # below a net of 0 it passes little or nothing
    leaky_form: str | None = None  # its relative that keeps a slope there
    smooth_form: str | None = None  # for a threshold unit: its relative that has a slope
    sums_to_one: bool = False  # over its layer
    takes_cross_entropy: bool = False

    @property
    def is_threshold(self) -> bool:
        return self.smooth_form is not None


_DECLARED = [
    Activation("linear", LINEAR, "net"),
    Activation(
        "sigmoid",
        SIGMOID,
        "1 / (1 + exp(-net))",
        "out * (1 - out)",
        0,
        1,
        steepest=0.25,
        takes_cross_entropy=True,
    ),
    Activation("tanh", TANH, "tanh(net)", "1 - out**2", -1, 1, steepest=1.0),
    Activation(
        "relu", RELU, "max(0, net)", "1 if out > 0 else 0", 0, switches_off=True, leaky_form="leaky_relu"
    ),
    Activation(
        "leaky_relu", LEAKY_RELU, f"max({LEAK} * net, net)", f"1 if out > 0 else {LEAK}", switches_off=True
    ),
    Activation(
        "softplus",
        SOFTPLUS,
        f"net if net > {STRAIGHT_SOFTPLUS} else ln(1 + exp(net))",
        f"1 if net > {STRAIGHT_SOFTPLUS} else 1 / (1 + exp(-net))",
        low=0,
    ),
    Activation("elu", ELU, "net if net > 0 else exp(net) - 1", "1 if net > 0 else exp(net)", low=-1),
    Activation("gelu", GELU, "net * Φ(net)", "Φ(net) + net * φ(net)", low=-0.17),
    Activation("softmax", SOFTMAX, "softmax(net)", low=0, high=1, sums_to_one=True, takes_cross_entropy=True),
    Activation("step", STEP, "step(net)", low=0, high=1, smooth_form="sigmoid"),
    Activation("sign", SIGN, "sign(net)", low=-1, high=1, smooth_form="tanh"),
]
ACTIVATIONS = {activation.name: activation for activation in _DECLARED}


def sigmoid(net: float) -> float:
    if net < -OVERFLOW:  # so far down, the sigmoid equals exp(net) to the last bit
        return exp(net)
    return 1.0 / (1.0 + exp(-net))


def sigmoid_slope(out: float) -> float:
    return out * (1.0 - out)


def tanh_slope(out: float) -> float:
    return 1.0 - out * out


def relu(net: float) -> float:
    return 0.0 if net <= 0.0 else net


def relu_slope(out: float) -> float:
    return 1.0 if out > 0.0 else 0.0


def leaky_relu(net: float) -> float:
    return LEAK * net if net <= 0.0 else net


def leaky_relu_slope(out: float) -> float:
    return 1.0 if out > 0.0 else LEAK


def softplus(net: float) -> float:
    return net if net > STRAIGHT_SOFTPLUS else log1p(exp(net))


def softplus_slope(net: float) -> float:
    return 1.0 if net > STRAIGHT_SOFTPLUS else sigmoid(net)


def elu(net: float) -> float:
    return net if net > 0.0 else expm1(net)


def elu_slope(net: float) -> float:
    return 1.0 if net > 0.0 else exp(net)


def normal_below(net: float) -> float:
    """Φ(net): the share of the standard normal distribution that lies below it."""
    return 0.5 * erfc(-net / sqrt(2.0))


def gelu(net: float) -> float:
    return net * normal_below(net)


def gelu_slope(net: float) -> float:
    density = exp(-0.5 * net * net) / sqrt(2.0 * pi)
    return normal_below(net) + net * density


def is_threshold(activation: int) -> bool:
    return (activation == STEP) | (activation == SIGN)


def threshold(activation: int, net: float, fires_at_zero: bool) -> float:
    if net > TIE or (net >= -TIE and fires_at_zero):
        return 1.0
    return 0.0 if activation == STEP else -1.0


def highest(table: Floats, line: int, layer: Layer) -> int:
    """The layer's node with the highest value."""
    best = layer.first_unit
    for node in range(layer.first_unit + 1, layer.first_unit + layer.units):
        if table[line, node] > table[line, best]:
            best = node
    return best


def softmax(memory: Memory, layer: Layer, first: int, end: int) -> None:
    """out = exp(net) / Σ exp(net), on each of these lines."""
    for line in range(first, end):
        exponentials(memory, layer, line)
    for line in range(first, end):
        total = 0.0
        for node in range(layer.first_unit, layer.first_unit + layer.units):
            total += memory.out[line, node]
        for node in range(layer.first_unit, layer.first_unit + layer.units):
            memory.out[line, node] /= total


def exponentials(memory: Memory, layer: Layer, line: int) -> None:
    """Taking the highest net from each changes no share, and avoids overflow."""
    top_net = memory.net[line, highest(memory.net, line, layer)]
    for node in range(layer.first_unit, layer.first_unit + layer.units):
        memory.out[line, node] = exp(layer.gain * (memory.net[line, node] - top_net))


def activate(activation: int, net: float, fires_at_zero: bool) -> float:
    """A softmax output is left as its net here, until the whole layer's nets are known."""
    if activation == SIGMOID:
        return sigmoid(net)
    if activation == TANH:
        return tanh(net)
    if activation == RELU:
        return relu(net)
    if activation == LEAKY_RELU:
        return leaky_relu(net)
    if activation == SOFTPLUS:
        return softplus(net)
    if activation == ELU:
        return elu(net)
    if activation == GELU:
        return gelu(net)
    if is_threshold(activation):
        return threshold(activation, net, fires_at_zero)
    return net


def slope_at(activation: int, net: float, out: float) -> float:
    """A threshold unit at the output passes its error on unchanged: the perceptron rule."""
    if activation == LINEAR:
        return 1.0
    if activation == SIGMOID:
        return sigmoid_slope(out)
    if activation == TANH:
        return tanh_slope(out)
    if activation == RELU:
        return relu_slope(out)
    if activation == LEAKY_RELU:
        return leaky_relu_slope(out)
    if activation == SOFTPLUS:
        return softplus_slope(net)
    if activation == ELU:
        return elu_slope(net)
    if activation == GELU:
        return gelu_slope(net)
    return 1.0


def output_of(layer: Layer, net: float) -> float:
    """out = f(gain × net)."""
    return activate(layer.activation, layer.gain * net, layer.fires_at_zero)


def slope_of(layer: Layer, net: float, out: float) -> float:
    return layer.gain * slope_at(layer.activation, layer.gain * net, out)
