"""The mistakes of vectorised code: of shapes, axes, batches and types, and of state that is not kept."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..common.arrays import Floats
from ..model.scenario import Scenario
from .functions import slope_at, slope_of
from .mistake_parts import (
    Mistake,
    Where,
    anywhere,
    both,
    has_bias,
    has_slope,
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
from .replay import MEASURING, LayerPass
from .suspects import Change


def _is_batched(scenario: Scenario, _layer: int) -> bool:
    return scenario.batch > 1


def _averages(scenario: Scenario, _layer: int) -> bool:
    return scenario.batch > 1 and scenario.train.reduce == "mean"


def _sums(scenario: Scenario, _layer: int) -> bool:
    return scenario.batch > 1 and scenario.train.reduce == "sum"


def _has_several_units(scenario: Scenario, layer: int) -> bool:
    return len(scenario.layers[layer].units) > 1


def _has_as_many_units_as_rows(scenario: Scenario, layer: int) -> bool:
    return len(scenario.layers[layer].units) == scenario.batch > 1


def _is_a_lone_output(scenario: Scenario, layer: int) -> bool:
    return is_output(scenario, layer) and not _has_several_units(scenario, layer) and scenario.batch > 1


def _is_softmax(scenario: Scenario, layer: int) -> bool:
    return scenario.layers[layer].function.sums_to_one


def _has_momentum(scenario: Scenario, _layer: int) -> bool:
    return scenario.train.keeps_deltas or "m" in scenario.train.rule.state


def _has_decay(scenario: Scenario, _layer: int) -> bool:
    return scenario.train.decay_in_gradient(is_bias=False) > 0


def _for_each_array(
    id_: str, did: str, fix: str, stage: str, change: Change, where: Where = anywhere
) -> Iterator[Mistake]:
    """One mistake made for all the parameters, for the biases only, and for the weights only."""
    arrays: list[tuple[str, Part, Change, Where]] = [
        ("the weights and biases", "step", change, where),
        ("the biases", "biases", on_biases(change), both(where, trains_bias)),
        ("the weights", "weights", on_weights(change), both(where, trains_bias)),
    ]
    for words, part, made, can_be_made in arrays:
        yield Mistake(id_, did.format(words), fix, part, {stage: made}, can_be_made, is_common=part == "step")


# Broadcasting


def _all_pairs(layer: LayerPass) -> Floats:
    """[case, output's row, target's row]: what (n,) minus (n, 1) gives."""
    return np.asarray(layer.targets.transpose(0, 2, 1) - layer.out)


def _broadcast_error(axis: int, is_summed: bool, layer: LayerPass, _: Floats) -> Floats:
    errors = _all_pairs(layer).mean(axis=axis)[..., None] * (layer.rows if is_summed else 1)
    return np.asarray(layer.network.error_scale * errors)


def _broadcast_loss(is_summed: bool, layer: LayerPass, _: Floats) -> Floats:
    targets = layer.targets.transpose(0, 2, 1)
    terms = layer.network.loss_scale * _all_pairs(layer) ** 2
    if layer.train.objective.is_cross_entropy:
        terms = -(targets * np.log(layer.out) + (1 - targets) * np.log(1 - layer.out))
    return np.asarray(terms.mean(axis=2, keepdims=True) * (layer.rows if is_summed else 1))


def _bias_along_rows(layer: LayerPass, net: Floats) -> Floats:
    bias = layer.weights[:, -1:]
    return net - bias + bias.transpose(0, 2, 1) if layer.rows == layer.block.units else net


def _broadcasting() -> Iterator[Mistake]:
    fix = "An (n,) array against an (n, 1) one gives n × n. Give the targets the outputs' shape."
    did = "subtracted every output from every target, by broadcasting"
    for is_summed in (False, True):
        loss = {"unit_loss": partial(_broadcast_loss, is_summed)}
        yield Mistake("broadcasting", f"{did}, in the loss", fix, "loss", loss, _is_a_lone_output)
        for axis in (2, 1):
            error: dict[str, Change] = {"back": partial(_broadcast_error, axis, is_summed)}
            losses: list[dict[str, Change]] = [
                {},
                {"unit_loss": partial(_broadcast_loss, False)},
                {"unit_loss": partial(_broadcast_loss, True)},
            ]
            for also in losses:
                yield Mistake("broadcasting", did, fix, "signal", error | also, _is_a_lone_output)
    yield Mistake(
        "broadcasting",
        "added each bias to one row of the batch, in place of one unit",
        "The bias lies along the wrong axis: check (n,) against (n, 1).",
        "forward",
        {"net": _bias_along_rows},
        both(has_bias, _has_as_many_units_as_rows),
    )


# Axes

_ROWS = (1,)
_UNITS = (2,)
_BOTH = (1, 2)


def _softmax(max_over: tuple[int, ...], sum_over: tuple[int, ...], layer: LayerPass, _: Floats) -> Floats:
    powers = np.exp(layer.net - layer.net.max(axis=max_over, keepdims=True))
    return np.asarray(powers / powers.sum(axis=sum_over, keepdims=True))


def _softmax_without_keepdims(layer: LayerPass, out: Floats) -> Floats:
    powers = np.exp(layer.net - layer.net.max(axis=2, keepdims=True))
    return np.asarray(powers / powers.sum(axis=2)[:, None]) if layer.rows == layer.block.units else out


def _one_bias_gradient(is_averaged: bool, layer: LayerPass, _: Floats) -> Floats:
    total = -layer.signal.sum(axis=(1, 2), keepdims=True)
    return np.asarray(total / layer.block.units if is_averaged else total)


def _bias_from_rows(layer: LayerPass, total: Floats) -> Floats:
    by_row = -layer.signal.sum(axis=2)[:, None]
    return np.asarray(by_row) if layer.rows == layer.block.units else total


def _axes() -> Iterator[Mistake]:
    fix = "Sum a bias's gradient over the rows only: one number for each unit."
    over_units = "the biases' gradient over the units too, as when `axis` is missing"
    sums: list[tuple[str, Change, Where]] = [
        (f"summed {over_units}", partial(_one_bias_gradient, False), _has_several_units),
        (f"averaged {over_units}", partial(_one_bias_gradient, True), _has_several_units),
        ("summed the biases' gradient along the wrong axis", _bias_from_rows, _has_as_many_units_as_rows),
    ]
    for did, change, where in sums:
        yield Mistake("sum_axis", did, fix, "biases", {"total": on_biases(change)}, both(where, trains_bias))
    fix = "Softmax works within one row: give its max and its sum the units' axis, with keepdims."
    for words, softmax in (
        ("over the rows of the batch", partial(_softmax, _ROWS, _ROWS)),
        ("over the whole batch, as when `axis` is missing", partial(_softmax, _BOTH, _BOTH)),
        ("with its sum over the rows of the batch", partial(_softmax, _UNITS, _ROWS)),
        ("with its sum over the whole batch, as when `axis` is missing", partial(_softmax, _UNITS, _BOTH)),
        ("with its max over the rows of the batch", partial(_softmax, _ROWS, _UNITS)),
        (
            "with each unit divided by another row's sum, as when `keepdims` is missing",
            _softmax_without_keepdims,
        ),
    ):
        yield Mistake(
            "softmax_axis", f"took the softmax {words}", fix, "forward", {"out": softmax}, _is_softmax
        )


# Batches


def _one_row(place: int, is_divided: bool, layer: LayerPass, _: Floats) -> Floats:
    total = -layer.inputs[:, place, :, None] * layer.signal[:, place, None]
    return np.asarray(total if is_divided or not layer.network.mean else total * layer.rows)


def _first_rows(table: Floats, count: int) -> Floats:
    """A log's own batch may be longer than the data."""
    return table.take(np.arange(count), axis=0, mode="wrap")[None]


def _first_numbers(_layer: LayerPass, rows: Floats) -> Floats:
    return np.arange(1.0, rows.shape[1] + 1)[None, :, None]


def _first_inputs(layer: LayerPass, x: Floats) -> Floats:
    return x if layer.phase == MEASURING else _first_rows(layer.network.x, x.shape[1])


def _first_targets(layer: LayerPass, targets: Floats) -> Floats:
    return targets if layer.phase == MEASURING else _first_rows(layer.network.targets, targets.shape[1])


def _has_several_batches(scenario: Scenario, _layer: int) -> bool:
    return scenario.updates_per_epoch > 1


def _batches() -> Iterator[Mistake]:
    once = "Divide each gradient by the batch size exactly once."
    yield from _for_each_array(
        "batch_not_averaged",
        "summed the gradient of {} over the batch, and did not divide by its size",
        once,
        "total",
        lambda layer, total: total * layer.rows,
        _averages,
    )
    yield from _for_each_array(
        "batch_divided_twice",
        "divided the gradient of {} by the batch size twice",
        once,
        "total",
        lambda layer, total: total / layer.rows,
        _averages,
    )
    yield from _for_each_array(
        "batch_averaged",
        "averaged the gradient of {} over the batch, where it should be summed",
        "Treat every array alike: here the rows' gradients are summed, so use sum and not mean.",
        "total",
        lambda layer, total: total / layer.rows,
        _sums,
    )
    yield Mistake(
        "batch_divided_twice",
        "divided by the batch size again on the way back to each layer",
        once,
        "signal",
        {"sent": lambda layer, sent: sent / layer.rows},
        both(sends_back, _is_batched),
    )
    yield Mistake(
        "wrong_divisor",
        "divided by the number of inputs in place of the batch size",
        "Take the batch size from the axis that holds the rows.",
        "step",
        {"total": lambda layer, total: total * layer.rows / layer.network.x.shape[1]},
        _averages,
    )
    yield Mistake(
        "wrong_divisor",
        "divided by the number of all rows in place of the batch size",
        "Divide by the rows of this batch.",
        "step",
        {"total": lambda layer, total: total * layer.rows / len(layer.network.x)},
        _averages,
    )
    yield Mistake(
        "wrong_divisor",
        "divided the short last batch by the full batch size",
        "Divide by the rows that this batch really has.",
        "step",
        {"total": lambda layer, total: total * layer.rows / layer.network.batch},
        _averages,
    )
    stuck: list[tuple[str, dict[str, Change]]] = [
        ("rows", {"rows": _first_numbers, "x": _first_inputs, "target": _first_targets}),
        ("targets", {"target": _first_targets}),
        ("inputs", {"x": _first_inputs}),
    ]
    for words, changes in stuck:
        did = f"took the first batch's {words} for every update"
        yield Mistake(
            "same_batch", did, "Move inputs and targets on together.", "rows", changes, _has_several_batches
        )
    for word, place in (("last", -1), ("first", 0)):
        for is_divided in (True, False):
            yield from _for_each_array(
                "one_row_only",
                f"kept only the {word} row's gradient for {{}}",
                "Add up the rows' gradients: += in the loop over the batch, not =.",
                "total",
                partial(_one_row, place, is_divided),
                _is_batched,
            )


# Layers, types and state


def _slope_from(offset: int, own_activation: bool, layer: LayerPass, slope: Floats) -> Floats:
    number = layer.number + offset
    is_input = number < 0
    out = layer.inputs[..., :-1] if is_input else layer.neighbours[number].out
    if out.shape[2] not in (1, layer.block.units):
        return slope
    activation = layer.activation if own_activation or is_input else layer.neighbours[number].activation
    return np.asarray(slope_at(activation, out))


def _has_neighbour(offset: int, scenario: Scenario, layer: int) -> bool:
    widths = [len(scenario.inputs), *(len(each.units) for each in scenario.layers)]
    other = layer + 1 + offset
    return has_slope(scenario, layer) and 0 <= other < len(widths) and widths[other] in (1, widths[layer + 1])


def _whole_numbers(_: LayerPass, value: Floats) -> Floats:
    return np.trunc(value)


def _inputs_overwritten(layer: LayerPass, total: Floats) -> Floats:
    below = layer.neighbours[layer.number - 1]
    return with_inputs(layer, slope_of(below.activation, below.net, below.out), total)


def _never_updated() -> Iterator[Mistake]:
    yield from _for_each_array(
        "never_updated",
        "never changed {}",
        "Store each new value where the next update reads it, and check that the rate is not 0.",
        "delta",
        zeroed,
    )


def _slopes_and_types() -> Iterator[Mistake]:
    for offset, word in ((1, "above"), (-1, "below"), (2, "two above")):
        for own_activation in (True, False):
            yield Mistake(
                "wrong_layer_slope",
                f"took the slope or the mask from the layer {word}",
                "A layer's signal takes the slope of that same layer's units.",
                "signal",
                {"slope": partial(_slope_from, offset, own_activation)},
                partial(_has_neighbour, offset),
            )
    floats = "Create the array with floats, as in np.zeros(shape), and not from whole numbers."
    cut = "in an array of whole numbers, which cuts off the decimals"
    yield from _for_each_array("integer_array", f"kept {{}} {cut}", floats, "weight", _whole_numbers)
    yield from _for_each_array(
        "integer_array", f"kept the gradient of {{}} {cut}", floats, "grad", _whole_numbers
    )
    stages: list[tuple[str, Part]] = [("net", "forward"), ("out", "forward"), ("signal", "signal")]
    for stage, part in stages:
        yield Mistake("integer_array", f"kept each {stage} {cut}", floats, part, {stage: _whole_numbers})


def _overwritten() -> Iterator[Mistake]:
    copy = "Work on a copy: `a = a - b` makes a new array, and `a -= b` changes the old one."
    yield Mistake(
        "changed_in_place",
        "overwrote a layer's outputs with their slopes, and then used them as the next layer's inputs",
        copy,
        "weights",
        {"total": _inputs_overwritten},
        sends_back,
    )
    yield Mistake(
        "changed_in_place",
        "overwrote the outputs with the errors, and then took the slope from them",
        copy,
        "signal",
        {"slope": lambda layer, _: slope_at(layer.activation, -layer.error)},
        both(is_output, has_slope),
    )
    yield Mistake(
        "changed_in_place",
        "overwrote the errors with the signals, and then took the loss from them",
        copy,
        "loss",
        {"unit_loss": lambda layer, terms: terms * slope_at(layer.activation, layer.out) ** 2},
        both(is_output, has_slope),
    )


def _steps() -> Iterator[Mistake]:
    yield from _for_each_array(
        "step_replaces_weight",
        "replaced {} by their step",
        "Add the step to the old value: -= and not =.",
        "weight",
        lambda layer, weight: weight - layer.weights,
    )
    yield from _for_each_array(
        "rate_left_out",
        "left the rate out of the step of {}",
        "Multiply every gradient by the rate.",
        "rate",
        lambda _, rate: np.ones_like(rate),
    )
    yield from _for_each_array(
        "momentum_not_stored",
        "never stored the momentum of {}, so each update starts from rest",
        "Keep the velocity between updates: assign it to the stored array, not to a local name.",
        "momentum",
        zeroed,
        _has_momentum,
    )
    yield from _for_each_array(
        "momentum_sign",
        "subtracted the momentum of {}",
        "What is kept from the previous update is added.",
        "momentum",
        negated,
        _has_momentum,
    )
    decay = (
        "Decay adds decay × w to each weight's gradient, after any division by the batch, "
        "and skips the biases."
    )
    decays: list[tuple[str, Part, Change]] = [
        ("left out the decay", "weights", zeroed),
        ("gave the decay the wrong sign", "weights", negated),
        ("divided the decay by the batch size", "weights", lambda layer, term: term / layer.rows),
        ("doubled the decay", "weights", lambda _, term: 2 * term),
        ("let the biases decay too", "biases", lambda layer, _: layer.train.decay * layer.weights),
    ]
    for did, part, change in decays:
        yield Mistake("wrong_decay", did, decay, part, {"decay": change}, _has_decay)


ARRAY_MISTAKES = [
    *_batches(),
    *_axes(),
    *_broadcasting(),
    *_never_updated(),
    *_slopes_and_types(),
    *_overwritten(),
    *_steps(),
]
