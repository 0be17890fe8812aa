"""A scenario from a program's own weight arrays, in whichever orientation it keeps them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from ..common.arrays import Floats
from ..common.errors import InputError, counted, listed, quoted
from ..files.loading import load
from ..kernel.activations import ACTIVATIONS
from ..model.scenario import Scenario
from .values import numbers, one_hot, x_and_y

UNITS_AS_ROWS = "W @ x"
INPUTS_AS_ROWS = "x @ W"
OTHER_NAMES = {None: "linear", "identity": "linear", "none": "linear", "logistic": "sigmoid"}

Samples = Literal["rows", "columns"]


class Given(NamedTuple):
    """A layer as the program holds it."""

    number: int
    weights: Floats
    bias: Floats | None
    has_shared_bias: bool


class Reading(NamedTuple):
    """One way to understand the arrays. Squares among its matrices are still as they were given."""

    samples: Samples
    x: Floats
    targets: Floats
    matrices: list[Floats]
    orientations: set[str]  # those that the shapes prove


def from_arrays(
    parameters: Sequence[Any] | Mapping[str, Any],
    activations: Sequence[str | None] | str,
    X: Any,
    y: Any,
    *,
    orientation: Literal["W @ x", "x @ W"] | None = None,
    samples: Samples | None = None,
    shared_bias: bool = False,
    test: tuple[Any, Any] | None = None,
    title: str = "From arrays",
    **train: Any,
) -> Scenario:
    """`parameters` are the starting [W1, b1, W2, b2, …]. Further keywords are a scenario's `train` keys."""
    if orientation not in (None, UNITS_AS_ROWS, INPUTS_AS_ROWS):
        raise InputError(f"orientation is {UNITS_AS_ROWS!r} or {INPUTS_AS_ROWS!r}.")
    if samples not in (None, "rows", "columns"):
        raise InputError("samples is 'rows' or 'columns'.")
    names = _activation_names(activations)
    given = _layers(parameters, len(names), shared_bias)
    reading = _only_reading(given, names[-1], numbers(X, "X"), numbers(y, "y"), samples)
    matrices = _with_squares_turned(reading, orientation)
    layers = [
        {"units": len(matrix), "activation": name, "weights": matrix} | _bias(layer)
        for layer, name, matrix in zip(given, names, matrices, strict=True)
    ]
    data = {"x": reading.x, "target": reading.targets}
    spec = {"title": title, "layers": layers, "train": train, "data": data}
    if test is not None:
        test_x, test_y = x_and_y(test)
        held = _reading(
            given, names[-1], numbers(test_x, "test X"), numbers(test_y, "test y"), reading.samples
        )
        spec["test"] = {"x": held.x, "target": held.targets}
    return load(spec)


def _activation_names(activations: Any) -> list[str]:
    names = []
    for each in activations if isinstance(activations, list | tuple) else [activations]:
        if each is not None and not isinstance(each, str):
            shown = quoted(getattr(each, "__name__", each))
            raise InputError(f"Give the activation {shown} by name: {listed(ACTIVATIONS, 'or', 20)}.")
        word = each and each.lower()
        names.append(OTHER_NAMES.get(word, word or ""))
    if not names:
        raise InputError("Give an activation for each layer, such as ['tanh', 'sigmoid'].")
    return names


def _layers(parameters: Any, count: int, may_share_bias: bool) -> list[Given]:
    if isinstance(parameters, Mapping):
        parameters = _in_order(parameters)
    if not isinstance(parameters, list | tuple):
        raise InputError("Give the parameters as a list: [W1, b1, W2, b2, …].")
    if len(parameters) == 2 * count:
        pairs = list(zip(parameters[::2], parameters[1::2], strict=True))
    elif len(parameters) == count:
        pairs = [each if isinstance(each, tuple) and len(each) == 2 else (each, None) for each in parameters]
    else:
        raise InputError(
            f"There are {counted(len(parameters), 'array')} for {counted(count, 'activation')}. Give each "
            "layer an activation, its weights and its bias, which may be None."
        )
    layers = []
    for number, (weights, given_bias) in enumerate(pairs, 1):
        bias = None if given_bias is None else numbers(given_bias, f"b{number}")
        is_shared = may_share_bias and bias is not None and bias.size == 1
        layers.append(Given(number, numbers(weights, f"W{number}"), bias, is_shared))
    return layers


def _in_order(parameters: Mapping[Any, Any]) -> list[tuple[Any, Any]]:
    """From {"W1": …, "b1": …}."""
    named: dict[int, dict[str, Any]] = {}
    for key, array in parameters.items():
        match = re.fullmatch(r"([wb])_?([0-9]{1,9})", str(key).lower())
        if not match:
            raise InputError(f"{quoted(key)} is not a name such as W1 or b1. Give a list: [W1, b1, …].")
        named.setdefault(int(match[2]), {})[match[1]] = array
    return [(named[number].get("w"), named[number].get("b")) for number in sorted(named)]


def _only_reading(layers: list[Given], last: str, x: Floats, y: Floats, samples: Samples | None) -> Reading:
    """A sample is a row of X, unless the shapes say otherwise."""
    readings = []
    errors = []
    choices: list[Samples] = [samples] if samples else ["rows", "columns"]
    for choice in choices:
        try:
            readings.append(_reading(layers, last, x, y, choice))
        except InputError as error:
            errors.append(error)
    if not readings:
        fits_columns = x.ndim == 2 and x.shape[1] in y.shape and x.shape[0] != np.atleast_1d(y).shape[0]
        raise errors[-1] if fits_columns else errors[0]
    if len(readings) > 1 and x.size > 1 and any(_is_a_column(layer.bias) for layer in layers):
        raise InputError(
            f"X, of shape {x.shape}, could have a sample in each row or in each column. "
            "Pass samples='rows' or samples='columns'."
        )
    return readings[0]


def _is_a_column(bias: Floats | None) -> bool:
    return bias is not None and bias.ndim == 2 and len(bias) > 1


def _reading(layers: list[Given], last: str, x: Floats, y: Floats, samples: Samples) -> Reading:
    for name, array in (("X", x), ("y", y)):
        if array.ndim > 2:
            raise InputError(f"{name} has the shape {array.shape}. Flatten each sample: reshape(n, -1).")
    table = x.reshape(len(np.atleast_1d(x)), -1)
    table = table if samples == "rows" else table.T
    matrices = []
    orientations = set()
    inputs = table.shape[1]
    for layer in layers:
        matrix, orientation = _with_units_as_rows(layer, inputs)
        _refuse_another_bias(layer, len(matrix))
        matrices.append(matrix)
        if orientation:
            orientations.add(orientation)
        inputs = len(matrix)
    targets = _targets(y if samples == "rows" else y.T, len(table), inputs, last)
    if targets is None:
        raise InputError(
            f"y has the shape {y.shape}, which does not fit {counted(len(table), 'sample')} "
            f"and {counted(inputs, 'output')}."
        )
    return Reading(samples, table, targets, matrices, orientations)


def _with_units_as_rows(layer: Given, inputs: int) -> tuple[Floats, str | None]:
    """The matrix, and the orientation that its shape proves."""
    weights = layer.weights
    if weights.ndim < 2 and (weights.size == inputs or inputs == 1):
        return weights.reshape(-1, inputs), None
    if weights.ndim != 2 or inputs not in weights.shape:
        source = "X gives" if layer.number == 1 else f"layer {layer.number - 1} gives"
        raise InputError(
            f"W{layer.number} has the shape {weights.shape}, and {source} it {counted(inputs, 'input')}."
        )
    if weights.shape == (inputs, inputs):
        return weights, None
    return (weights, UNITS_AS_ROWS) if weights.shape[1] == inputs else (weights.T, INPUTS_AS_ROWS)


def _targets(y: Floats, rows: int, outputs: int, last: str) -> Floats | None:
    if y.shape == (rows, outputs):
        return y
    if y.ndim < 2 and y.size == rows * outputs and 1 in (rows, outputs):
        return y.reshape(rows, outputs)
    # Only for these is it certain that the other classes' target is 0.
    takes_classes = last in ACTIVATIONS and ACTIVATIONS[last].takes_cross_entropy
    if takes_classes and y.size == rows and y.shape[1:] in ((), (1,)):
        return one_hot(y, outputs)
    return None


def _with_squares_turned(reading: Reading, orientation: str | None) -> list[Floats]:
    """A square matrix is taken to lie as the others do."""
    if orientation and reading.orientations and orientation not in reading.orientations:
        raise InputError(f"The weights' shapes do not fit orientation={orientation!r}.")
    known = {orientation} if orientation else reading.orientations
    matrices = []
    for number, matrix in enumerate(reading.matrices, 1):
        is_open = matrix.shape == matrix.T.shape and not np.array_equal(matrix, matrix.T)
        if is_open and len(known) != 1:
            raise InputError(
                f"W{number} is square, and the other matrices do not tell which way it lies. Pass "
                f"orientation={UNITS_AS_ROWS!r} if it has a row for each unit (also for X @ W.T), or "
                f"orientation={INPUTS_AS_ROWS!r} if it has a row for each input."
            )
        matrices.append(matrix.T if is_open and INPUTS_AS_ROWS in known else matrix)
    return matrices


def _refuse_another_bias(layer: Given, units: int) -> None:
    bias = layer.bias
    if bias is None or layer.has_shared_bias:
        return
    if bias.size != units or np.squeeze(bias).ndim > 1:
        hint = " If they share it, pass shared_bias=True." if bias.size == 1 else ""
        raise InputError(
            f"b{layer.number} has the shape {bias.shape}, and its layer has {counted(units, 'unit')}.{hint}"
        )


def _bias(layer: Given) -> dict[str, Any]:
    if layer.bias is None:
        return {"bias": None}
    return {"bias": layer.bias.ravel()} | ({"shared_bias": True} if layer.has_shared_bias else {})
