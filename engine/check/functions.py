"""Activations, slopes and losses on whole arrays or intervals. The last axis is the units'."""

from collections.abc import Callable

import numpy as np

from ..common.arrays import Floats
from ..kernel.training import LEAK, TIE
from .interval import Interval, Numbers, apply, middle_of

Function = Callable[[Floats], Floats]

_ACTIVATIONS: dict[str, Function] = {
    "linear": lambda net: net,
    "sigmoid": lambda net: 1 / (1 + np.exp(-net)),
    "tanh": np.tanh,
    "relu": lambda net: np.maximum(net, 0.0),
    "leaky_relu": lambda net: np.maximum(net, LEAK * net),
}
_SLOPES: dict[str, Function] = {
    "sigmoid": lambda out: out * (1 - out),
    "tanh": lambda out: 1 - out * out,
    "relu": lambda out: np.where(out > 0, 1.0, 0.0),
    "leaky_relu": lambda out: np.where(out > 0, 1.0, LEAK),
}
_RESTING = {"step": 0.0, "sign": -1.0}
# Nearer than this to 0 or 1, an output has too few digits left to take a logarithm of.
_EXTREME = 1e-4


def activate(activation: str, net: Numbers, fires_at_zero: bool = True) -> Numbers:
    if activation == "softmax":
        powers = apply(np.exp, net - middle_of(net).max(axis=-1, keepdims=True))
        return powers / powers.sum(axis=-1, keepdims=True)
    if activation in _RESTING:
        # A unit fires or it does not: anything between would excuse any answer.
        fires = middle_of(net) >= -TIE if fires_at_zero else middle_of(net) > TIE
        return np.where(fires, 1.0, _RESTING[activation])
    return apply(_ACTIVATIONS[activation], net)


def slope_at(activation: str, out: Numbers) -> Numbers:
    """∂out/∂net, from the output."""
    return apply(_SLOPES.get(activation, np.ones_like), out)


def cross_entropy(activation: str, net: Numbers, out: Numbers, targets: Numbers) -> Numbers:
    """Each output's term of the loss."""
    nets = middle_of(net)
    if activation == "softmax":
        return -targets * _logarithm(out, nets - np.logaddexp.reduce(nets, axis=-1, keepdims=True))
    yes = _logarithm(out, -np.logaddexp(0, -nets))
    no = _logarithm(1 - out, -np.logaddexp(0, nets))
    return -(targets * yes + (1 - targets) * no)


def _logarithm(share: Numbers, from_nets: Floats) -> Numbers:
    middle = middle_of(share)
    logarithm = np.where(np.abs(middle) < _EXTREME, from_nets, np.log(middle))
    if not isinstance(share, Interval):
        return logarithm
    return Interval(logarithm, share.radius / np.maximum(share.low, np.finfo(float).eps))
