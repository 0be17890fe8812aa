"""The classic mistakes of backpropagation. Each says how one stage of a replay goes wrong."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..common.arrays import Floats
from ..model.scenario import Scenario
from .functions import activate, derivative, slope_at, slope_of
from .mistake_parts import (
    Mistake,
    both,
    has_bias,
    has_slope,
    is_hidden,
    is_not,
    is_output,
    negated,
    on_biases,
    on_weights,
    sends_back,
    trains_bias,
    with_inputs,
    zeroed,
)
from .places import Part
from .replay import LayerPass
from .suspects import Change


def _swapped(matrix: Floats) -> Floats:
    """[input][unit] read as [unit][input]: the transpose where it is square, a jumble where it is not."""
    return matrix.transpose(0, 2, 1).reshape(matrix.shape)


def _swapped_back(matrix: Floats) -> Floats:
    return matrix.reshape(len(matrix), matrix.shape[2], -1).transpose(0, 2, 1)


def _with_weights_swapped(swap: Callable[[Floats], Floats], _: LayerPass, matrix: Floats) -> Floats:
    return np.concatenate([swap(matrix[:, :-1]), matrix[:, -1:]], axis=1)


def _is_square(scenario: Scenario, layer: int) -> bool:
    block = scenario.layout.blocks[layer]
    return len(block.sources) == block.units > 1


def _is_a_matrix(scenario: Scenario, layer: int) -> bool:
    block = scenario.layout.blocks[layer]
    return min(len(block.sources), block.units) > 1


def _one_path(unit: int, layer: LayerPass, _: Floats) -> Floats:
    return np.asarray(layer.sent[:, :, unit, None] * layer.through[:, None, :, unit])


def _recomputing(bias_first: bool, layer: LayerPass, total: Floats) -> Floats:
    """Each weight's gradient is taken from a fresh prediction, under the weights changed so far."""
    net, free = layer.net, layer.block.matrix(layer.network.free)
    gradients = {}
    for source in np.roll(np.arange(total.shape[1]), int(bias_first)).tolist():
        out = activate(layer.activation, net, layer.block.layer.fires_at_zero)
        value = layer.inputs[:, :, source, None]
        slope = 1.0 if layer.train.objective.is_cross_entropy else slope_of(layer.activation, net, out)
        signal = layer.network.error_scale * (layer.targets - out) * slope
        gradients[source] = -(signal * value).sum(axis=1, keepdims=True)
        net = net + layer.replay.rate * signal * value * value * free[source]
    return np.concatenate(np.broadcast_arrays(*(gradients[source] for source in sorted(gradients))), axis=1)


def _can_recompute(scenario: Scenario, _layer: int) -> bool:
    return len(scenario.layers) == 1 and scenario.batch == 1 and len(scenario.inputs) <= 100


def _bias_times(factor: float) -> Change:
    return lambda layer, net: net + (factor - 1) * layer.weights[:, -1:]


def _slope_of(activation: str, at_net: bool, layer: LayerPass, _: Floats) -> Floats:
    return np.asarray(derivative(activation, layer.net) if at_net else slope_at(activation, layer.out))


def _activated(activation: str, layer: LayerPass, _: Floats) -> Floats:
    return np.asarray(activate(activation, layer.net))


def _has_threshold(scenario: Scenario, layer: int) -> bool:
    return scenario.layers[layer].threshold and trains_bias(scenario, layer)


def _has_plain_bias(scenario: Scenario, layer: int) -> bool:
    return not scenario.layers[layer].threshold and trains_bias(scenario, layer)


# Each as the shortcut on the unit's output, or as the derivative at its net.
_OTHER_SLOPES = [("tanh", False), ("sigmoid", False), ("tanh", True), ("sigmoid", True), ("relu", True)]
_SEND_SIGNAL = "Multiply the error by the unit's slope first, and send that back."
_DOWNHILL = "Subtract rate × gradient. With error = target − out, that means adding rate × signal × input."
_NO_BIAS: tuple[str, str, str, Part] = (
    "no_bias",
    "left the bias out of the net",
    "Add the bias to the weighted sum.",
    "forward",
)

MISTAKES = [
    Mistake(
        "updated_weights",
        "sent the signal back through weights that you had already updated",
        "Compute every signal first, and only then change any weight.",
        "signal",
        {"through": lambda layer, _: layer.new_weights[:, :-1]},
        sends_back,
        is_common=True,
    ),
    Mistake(
        "activation_twice",
        "took the slope at the output, f′(out), in place of f′(net), which applies the activation twice",
        "Give the derivative the net, or use the shortcut on the output, such as out × (1 − out).",
        "signal",
        {"slope": lambda layer, _: derivative(layer.activation, layer.out)},
        has_slope,
        is_common=True,
    ),
    Mistake(
        "slope_from_net",
        "put the net into the slope's shortcut, as in net × (1 − net)",
        "The shortcut takes the output: out × (1 − out), or 1 − out² for tanh.",
        "signal",
        {"slope": lambda layer, _: slope_at(layer.activation, layer.net)},
        has_slope,
        is_common=True,
    ),
    Mistake(
        "no_output_slope",
        "left out the slope of the output units",
        "Multiply the error by ∂out/∂net. Leaving it out is right for cross-entropy, "
        "but not for a squared loss.",
        "signal",
        {"signal": lambda layer, _: layer.back},
        is_output,
        is_common=True,
    ),
    Mistake(
        "no_hidden_slope",
        "left out the slope of the hidden units",
        "Multiply what comes back to a hidden unit by its ∂out/∂net.",
        "signal",
        {"signal": lambda layer, _: layer.back},
        is_hidden,
        is_common=True,
    ),
    Mistake(
        "extra_slope",
        "multiplied the output's error by out × (1 − out)",
        "With cross-entropy the signal is the error itself. "
        "Softmax with a squared loss needs a sum over all outputs.",
        "signal",
        {"signal": lambda layer, _: layer.back * slope_at("sigmoid", layer.out)},
        lambda scenario, layer: (
            is_output(scenario, layer) and scenario.layers[layer].function.takes_cross_entropy
        ),
    ),
    *(
        Mistake(
            "wrong_slope",
            f"used the slope of {activation}, which is not the unit's activation",
            "Use each unit's own slope: out × (1 − out) for sigmoid, 1 − out² for tanh, 1 for linear.",
            "signal",
            {"slope": partial(_slope_of, activation, at_net)},
            both(has_slope, is_not(activation)),
            is_common=not at_net,
        )
        for activation, at_net in _OTHER_SLOPES
    ),
    Mistake(
        "wrong_slope",
        "left the gain out of the slope",
        "With out = f(gain × net), the slope is gain × f′.",
        "signal",
        {"signal": lambda layer, signal: signal / layer.block.layer.gain},
        lambda scenario, layer: scenario.layers[layer].gain != 1,
    ),
    Mistake(
        "no_slope_function",
        "multiplied by the unit's output in place of its slope",
        "Use the activation's derivative there, and not the activation.",
        "signal",
        {"slope": lambda layer, _: layer.out},
        has_slope,
    ),
    *(
        Mistake(
            "slope_only",
            "replaced the incoming signal by the slope, in place of multiplying them",
            "A unit's signal is what comes back to it, times its slope: *= and not =.",
            "signal",
            {"signal": change},
            has_slope,
        )
        for change in (
            lambda layer, _: -layer.slope,
            lambda layer, _: layer.slope,
            lambda layer, _: -layer.slope * layer.rows,
        )
    ),
    Mistake(
        "raw_error",
        "sent the error back in place of the signal",
        _SEND_SIGNAL,
        "signal",
        {"sent": lambda layer, _: layer.back},
        sends_back,
        is_common=True,
    ),
    *(
        Mistake(
            "one_path",
            f"kept only the {word} path from a hidden unit to the layer above",
            "Add up all the paths: += in the loop, not =.",
            "signal",
            {"paths": partial(_one_path, unit)},
            sends_back,
            is_common=True,
        )
        for word, unit in (("last", -1), ("first", 0))
    ),
    *(
        Mistake(
            "weights_not_transposed",
            "swapped the two indices of the weights on the way back",
            "A hidden unit's signal comes back through the weights that leave that unit.",
            "signal",
            {"through": change},
            both(sends_back, _is_a_matrix),
            is_common=True,
        )
        for change in (lambda _, weights: _swapped(weights), lambda _, weights: _swapped_back(weights))
    ),
    *(
        Mistake(
            "gradient_transposed",
            "applied the matrix of gradients transposed",
            "The weight from input i to unit j takes signal j × input i.",
            "weights",
            {"total": partial(_with_weights_swapped, swap)},
            where,
            is_common=where is _is_square,
        )
        for swap, where in ((_swapped, _is_square), (_swapped, _is_a_matrix), (_swapped_back, _is_a_matrix))
    ),
    Mistake(
        "no_input_factor",
        "did not multiply by the weight's input",
        "A weight's step is rate × signal × its input.",
        "weights",
        {"total": on_weights(lambda layer, _: -layer.signal.sum(axis=1, keepdims=True))},
        is_common=True,
    ),
    Mistake(
        "wrong_input_factor",
        "multiplied by the net of the unit below, in place of its output",
        "A weight's step is rate × signal × the output that feeds it.",
        "weights",
        {"total": lambda layer, total: with_inputs(layer, layer.neighbours[layer.number - 1].net, total)},
        sends_back,
    ),
    Mistake(
        "sign_reversed",
        "went uphill: each step has the wrong sign",
        _DOWNHILL,
        "step",
        {"rate": negated},
        is_common=True,
    ),
    Mistake(
        "sign_reversed",
        "moved the threshold the wrong way",
        "A threshold is subtracted from the net, so it moves against the signal: Δθ = −rate × signal.",
        "biases",
        {"rate": on_biases(negated)},
        _has_threshold,
    ),
    Mistake(
        "sign_reversed",
        "moved the biases uphill",
        _DOWNHILL,
        "biases",
        {"rate": on_biases(negated)},
        _has_plain_bias,
    ),
    Mistake(
        "sign_reversed",
        "moved the weights uphill, but not the biases",
        _DOWNHILL,
        "weights",
        {"rate": on_weights(negated)},
        trains_bias,
    ),
    Mistake(
        "sign_reversed",
        "gave the signal the wrong sign",
        "The error is target − out if you add the step, and out − target if you subtract it.",
        "signal",
        {"signal": negated},
        lambda scenario, _: len(scenario.layers) > 1,
    ),
    Mistake(
        "bias_in_loop",
        "updated the bias once for each input",
        "Move the bias's update out of the loop over the inputs.",
        "biases",
        {"rate": on_biases(lambda layer, rate: rate * len(layer.block.sources))},
        trains_bias,
        is_common=True,
    ),
    Mistake(*_NO_BIAS, {"net": _bias_times(0), "rate": on_biases(zeroed)}, trains_bias),
    Mistake(*_NO_BIAS, {"net": _bias_times(0)}, has_bias, is_common=True),
    Mistake(
        "bias_sign",
        "gave the bias or the threshold the wrong sign in the net",
        "A bias is added to the weighted sum, and a threshold is subtracted from it.",
        "forward",
        {"net": _bias_times(-1)},
        has_bias,
    ),
    Mistake(
        "weights_transposed",
        "used the weights transposed on the way forward",
        "A unit's net takes the weights that enter that unit.",
        "forward",
        {"net": lambda layer, _: layer.inputs @ _with_weights_swapped(_swapped, layer, layer.weights)},
        _is_square,
    ),
    *(
        Mistake(
            "wrong_activation",
            "left out the activation" if activation == "linear" else f"used {activation} as the activation",
            "Put each net through its layer's own activation, or change the scenario's.",
            "forward",
            {"out": partial(_activated, activation), **with_its_slope},
            is_not(activation),
        )
        for activation in ("linear", "sigmoid", "tanh", "relu")
        for with_its_slope in ({}, {"slope": partial(_slope_of, activation, True)})
    ),
    Mistake(
        "wrong_activation",
        "applied the activation to the negative of the net",
        "Check the sign inside exp: the sigmoid is 1 / (1 + exp(−net)), and softmax takes exp(+net).",
        "forward",
        {"out": lambda layer, _: activate(layer.activation, -layer.net)},
        is_not("linear"),
    ),
    *(
        Mistake(
            "error_recomputed",
            "predicted again after each single weight changed",
            "Compute the error once for a row, and use it for all the weights.",
            "signal",
            {"total": partial(_recomputing, bias_first)},
            _can_recompute,
            is_common=True,
        )
        for bias_first in (False, True)
    ),
    Mistake(
        "gradient_not_reset",
        "kept adding to the previous update's gradient",
        "Set the gradients to 0 before each update.",
        "step",
        {"grad": lambda layer, gradient: gradient + layer.previous("grad")},
        is_common=True,
    ),
]
