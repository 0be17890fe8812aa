"""The mistakes that `check` can name. Each says how one stage of a replay goes wrong.

To add one: write the change, list it in MISTAKES, and give it a case in the tests.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..memory import Floats
from ..scenario import Scenario
from .replay import Changes, LayerPass, activate, slope_at


@dataclass(frozen=True, eq=False)
class Mistake:
    id: str
    did: str
    fix: str
    changes: Changes
    can_happen: Callable[[Scenario], bool] = lambda _: True


def _is_deep(scenario: Scenario) -> bool:
    return len(scenario.layers) > 1


def _has_slopes(scenario: Scenario) -> bool:
    return not scenario.layout.is_perceptron


def _trains_biases(scenario: Scenario) -> bool:
    return any(block.matrix(scenario.layout.free)[-1].any() for block in scenario.layout.blocks)


def _swapped(matrix: Floats) -> Floats:
    """[input][unit] read as [unit][input]: the transpose where it is square, a jumble where it is not."""
    return matrix.transpose(0, 2, 1).reshape(matrix.shape)


def _swapped_back(matrix: Floats) -> Floats:
    return matrix.reshape(len(matrix), matrix.shape[2], -1).transpose(0, 2, 1)


def _on_weights(swap: Callable[[Floats], Floats], square_only: bool, _: LayerPass, matrix: Floats) -> Floats:
    is_square = matrix.shape[1] - 1 == matrix.shape[2]
    return (
        np.concatenate([swap(matrix[:, :-1]), matrix[:, -1:]], axis=1)
        if is_square or not square_only
        else matrix
    )


def _on_biases(factor: Callable[[LayerPass], int], layer: LayerPass, step: Floats) -> Floats:
    return np.concatenate([step[:, :-1], step[:, -1:] * factor(layer)], axis=1)


def _slope_of(
    activation: str, where: tuple[bool, ...], at_net: bool, layer: LayerPass, slope: Floats
) -> Floats:
    if layer.is_output not in where or layer.activation == activation:
        return slope
    return slope_at(activation, activate(activation, layer.net) if at_net else layer.out)


def _one_path(unit: int, layer: LayerPass, _: Floats) -> Floats:
    return layer.sent[:, :, unit, None] * layer.through[:, None, :, unit]


def _recomputing(bias_first: bool, layer: LayerPass, product: Floats) -> Floats:
    """Each weight's gradient is taken from a fresh prediction, under the weights changed so far."""
    net, product, free = layer.net, product.copy(), layer.block.matrix(layer.network.free)
    for source in np.roll(np.arange(product.shape[1]), int(bias_first)):
        out, value = (
            activate(layer.activation, net, layer.network.fires_at_zero),
            layer.inputs[:, :, source, None],
        )
        slope = 1.0 if layer.network.cross_entropy else slope_at(layer.activation, out)
        signal = layer.network.error_scale * (layer.targets - out) * slope
        product[:, source] = -(signal * value)[:, 0]
        net = net + layer.step * signal * value * value * free[source]
    return product


def _without_bias(layer: LayerPass, net: Floats) -> Floats:
    return net - layer.weights[:, -1:]


_WHERE = {"": (False, True), " in the hidden layers": (False,), " at the output": (True,)}
_OWN_SLOPE = "Use each unit's own slope: out × (1 − out) for sigmoid, 1 − out² for tanh, 1 for linear."
_SEND_SIGNAL = "Multiply the error by the unit's slope first, and send that back."
_NO_BIAS = ("no_bias", "left the bias out of the net", "Add the bias to the weighted sum.")

MISTAKES = [
    Mistake(
        "updated_weights",
        "sent the signal back through weights that you had already updated",
        "Compute every signal first, and only then change any weight.",
        {"through": lambda layer, _: layer.new_weights[:, :-1]},
        _is_deep,
    ),
    Mistake(
        "activation_twice",
        "took the slope at the output, f′(out), in place of f′(net), which applies the activation twice",
        "Give the derivative the net, or use the shortcut on the output, such as out × (1 − out).",
        {"slope": lambda layer, _: slope_at(layer.activation, activate(layer.activation, layer.out))},
        _has_slopes,
    ),
    Mistake(
        "slope_from_net",
        "put the net into the slope's shortcut, as in net × (1 − net)",
        "The shortcut takes the output: out × (1 − out), or 1 − out² for tanh.",
        {"slope": lambda layer, _: slope_at(layer.activation, layer.net)},
    ),
    Mistake(
        "no_output_slope",
        "left out the slope of the output units",
        "Multiply the error by ∂out/∂net. Leaving it out is right for cross-entropy, "
        "but not for a squared loss.",
        {"signal": lambda layer, signal: layer.back if layer.is_output else signal},
    ),
    Mistake(
        "no_hidden_slope",
        "left out the slope of the hidden units",
        "Multiply what comes back to a hidden unit by its ∂out/∂net.",
        {"signal": lambda layer, signal: signal if layer.is_output else layer.back},
        _is_deep,
    ),
    *(
        Mistake(
            "wrong_slope",
            f"used the slope of {activation}{words}, which is not the unit's activation",
            _OWN_SLOPE,
            {"slope": partial(_slope_of, activation, where, at_net)},
            _is_deep if words else _has_slopes,
        )
        for activation, at_net in (
            ("tanh", False),
            ("sigmoid", False),
            ("relu", False),
            ("tanh", True),
            ("sigmoid", True),
        )
        for words, where in _WHERE.items()
        if not (words and (at_net or activation == "relu"))
    ),
    Mistake(
        "raw_error",
        "sent the error back in place of the signal",
        _SEND_SIGNAL,
        {"sent": lambda layer, _: layer.back},
        _is_deep,
    ),
    Mistake(
        "raw_error",
        "sent the output's error back in place of its signal",
        _SEND_SIGNAL,
        {"sent": lambda layer, signal: layer.back if layer.is_output else signal},
        lambda scenario: len(scenario.layers) > 2,
    ),
    *(
        Mistake(
            "one_path",
            f"kept only the {word} path from a hidden unit to the layer above",
            "Add up all the paths: += in the loop, not =.",
            {"back": partial(_one_path, unit)},
            _is_deep,
        )
        for word, unit in (("last", -1), ("first", 0))
    ),
    *(
        Mistake(
            "weights_not_transposed",
            "swapped the two indices of the weights on the way back",
            "A hidden unit's signal comes back through the weights that leave that unit.",
            {"through": change},
            _is_deep,
        )
        for change in (lambda _, weights: _swapped(weights), lambda _, weights: _swapped_back(weights))
    ),
    *(
        Mistake(
            "gradient_transposed",
            "applied the matrix of gradients transposed",
            "The weight from input i to unit j takes signal j × input i.",
            {"product": partial(_on_weights, swap, square_only)},
        )
        for swap, square_only in ((_swapped, True), (_swapped, False), (_swapped_back, False))
    ),
    Mistake(
        "no_input_factor",
        "did not multiply by the weight's input",
        "A weight's step is rate × signal × its input.",
        {"product": lambda layer, product: -layer.signal.sum(axis=1, keepdims=True) + 0 * product},
    ),
    Mistake(
        "sign_reversed",
        "went uphill: each step has the wrong sign",
        "Subtract rate × gradient. With error = target − out, that means adding rate × signal × input.",
        {"step": lambda _, step: -step},
    ),
    Mistake(
        "other_rate",
        "did not change the weights at all, as with a rate of 0",
        "Store each new weight, and check that the rate is not cut to a whole number.",
        {"step": lambda _, step: 0 * step},
    ),
    Mistake(
        "bias_in_loop",
        "updated the bias once for each input",
        "Move the bias's update out of the loop over the inputs.",
        {"step": partial(_on_biases, lambda layer: len(layer.block.sources))},
        _trains_biases,
    ),
    Mistake(*_NO_BIAS, {"net": _without_bias}),
    Mistake(*_NO_BIAS, {"net": _without_bias, "step": partial(_on_biases, lambda _: 0)}, _trains_biases),
    *(
        Mistake(
            "error_recomputed",
            "predicted again after each single weight changed",
            "Compute the error once for a row, and use it for all the weights.",
            {"product": partial(_recomputing, bias_first)},
            lambda scenario: not _is_deep(scenario) and scenario.batch == 1 and len(scenario.inputs) <= 100,
        )
        for bias_first in (False, True)
    ),
    Mistake(
        "gradient_not_reset",
        "kept adding to the previous update's gradient",
        "Set the gradients to 0 before each update.",
        {"gradient": lambda layer, gradient: gradient + layer.last_gradient},
    ),
]
