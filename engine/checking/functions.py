"""The declared activations and losses, on whole arrays or intervals. The last axis is the units'."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from ..common.arrays import Floats
from ..common.formulas import FUNCTIONS, evaluate, names_in, parsed
from ..kernel.activations import ACTIVATIONS, TIE
from .interval import Interval, Numbers, apply, middle_of, where

# Nearer than this to 0 or 1, an output has too few digits left to take a logarithm of.
_EXTREME = 1e-4
_MOST_CANCELLED = 1e-6  # in float32
_ON_INTERVALS = {name: partial(apply, function) for name, function in FUNCTIONS.items()} | {"where": where}


def computed(formula: str, values: Mapping[str, Numbers]) -> Numbers:
    return evaluate(parsed(formula), values, _ON_INTERVALS)


def of_one(formula: str, value: Numbers) -> Numbers:
    """A formula that has only one variable, whatever its name."""
    return apply(_function(formula), value)


def _function(formula: str) -> Callable[[Floats], Any]:
    def function(value: Floats) -> Any:
        result = evaluate(parsed(formula), dict.fromkeys(names_in(formula), value))
        return result if np.shape(result) == value.shape else np.full(value.shape, result)

    return function


def activate(activation: str, net: Numbers, fires_at_zero: bool = True) -> Numbers:
    declared = ACTIVATIONS[activation]
    if declared.sums_to_one:
        powers = apply(np.exp, net - middle_of(net).max(axis=-1, keepdims=True))
        return powers / powers.sum(axis=-1, keepdims=True)
    if declared.is_threshold:
        # A unit fires or it does not: anything between would excuse any answer.
        fires = middle_of(net) >= -TIE if fires_at_zero else middle_of(net) > TIE
        return np.where(fires, float(declared.high), float(declared.low))
    out = of_one(declared.formula, net)
    return _with_cancellation(out, net) if _slopes_by_net(activation) else out


def _slopes_by_net(activation: str) -> bool:
    return "net" in names_in(ACTIVATIONS[activation].slope)


def _with_cancellation(result: Numbers, net: Numbers) -> Numbers:
    """A correct ln(1 + exp(net)), exp(net) − 1 or 1 + erf(net) may lose all the digits of a tiny result."""
    if not isinstance(result, Interval) or not isinstance(net, Interval):
        return result
    return Interval(result.middle, result.radius + np.minimum(net.radius, _MOST_CANCELLED))


def slope_at(activation: str, value: Numbers) -> Numbers:
    """The slope's formula on any value. It is right for the output, or for the net where it takes that."""
    return of_one(ACTIVATIONS[activation].slope, value)


def slope_of(activation: str, net: Numbers, out: Numbers) -> Numbers:
    if _slopes_by_net(activation):
        return _with_cancellation(slope_at(activation, net), net)
    return slope_at(activation, out)


def derivative(activation: str, net: Numbers) -> Numbers:
    return slope_of(activation, net, activate(activation, net))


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
