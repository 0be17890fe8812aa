"""A layer's starting weights and biases: typed, drawn, given as an array, or read from a .npy file."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ...common.arrays import Floats, frozen_array
from ...common.errors import InputError, counted, quoted
from ...common.numbers import typed
from ...model.parts import Normal, Start, Uniform
from .npy import ArrayFiles, refuse_unless_finite, shape_of
from .schema import ArrayFileSpec, LayerSpec, RandomSpec, WeightsFileSpec
from .tree import Array
from .validation import Report

LONGEST_EXAMPLE = 16  # weights, in a hint
_WIDEST_RANGE = 1e300  # of a random start; a wider one overflows as it is drawn

Fault = Callable[..., None]  # takes the cause, and the rest of the path to its place


def start_of(given: Any, shape: tuple[int, ...], files: ArrayFiles, fault: Fault) -> Start:
    """`shape` is (units, inputs) for weights, and (count,) for biases."""
    try:
        if isinstance(given, ArrayFileSpec):
            return _from_file(given, shape, files)
        if isinstance(given, Array):
            return _from_array(given.values, shape)
    except InputError as error:
        fault(str(error))
        return 0.0
    if isinstance(given, RandomSpec):
        return _drawn(given, fault)
    if given == "glorot":
        return Uniform.glorot(inputs=shape[1], units=shape[0])
    if given == "he":
        return Normal.he(inputs=shape[1])
    if not isinstance(given, list):
        return 0.0 if given == "zeros" else float(given)
    if len(shape) == 2:
        return _typed_weights(given, shape[0], shape[1], fault)
    if len(given) == shape[0]:
        return frozen_array(given)
    fault(f"It has {counted(len(given), 'number')}, and the layer needs {shape[0]:,}.")
    return 0.0


def _drawn(given: RandomSpec, fault: Fault) -> Start:
    if (given.uniform is None) == (given.normal is None):
        fault("Give either uniform: [low, high] or normal: sd.")
    elif given.uniform and not 0 <= given.uniform[1] - given.uniform[0] < _WIDEST_RANGE:
        fault("uniform takes [low, high], with the low end first and a finite range.")
    elif given.uniform:
        return Uniform(*given.uniform)
    return Normal(min(given.normal or 0.0, _WIDEST_RANGE))


def _needed(shape: tuple[int, ...]) -> str:
    if len(shape) == 1:
        return counted(shape[0], "number")
    units, sources = shape
    return f"{counted(units, 'row')} (one for each unit) of {counted(sources, 'number')} (one for each input)"


def _typed_weights(given: list[list[float]], units: int, sources: int, fault: Fault) -> Start:
    if units == 1 and len(given) == sources and all(len(row) == 1 for row in given):
        given = [[row[0] for row in given]]  # one unit's weights, without the outer brackets
    if len(given) != units:
        need = _needed((units, sources))
        example = _example(given, units, sources)
        fault(f"It has {counted(len(given), 'row')}, and the layer needs {need}.{example}")
        return 0.0
    wrong = [place for place, row in enumerate(given) if len(row) != sources]
    for place in wrong:
        fault(f"It has {counted(len(given[place]), 'weight')} for {counted(sources, 'input')}.", place)
    return 0.0 if wrong else frozen_array(given)


def _example(given: list[list[float]], units: int, sources: int) -> str:
    flat = [number for row in given for number in row]
    if not len(flat) == units * sources <= LONGEST_EXAMPLE:
        return ""
    is_transposed = len(given) == sources and all(len(row) == units for row in given)
    matrix = np.transpose(given) if is_transposed else np.reshape(flat, (units, sources))
    rows = ", ".join(f"[{', '.join(map(typed, row))}]" for row in matrix)
    return f" Did you mean [{rows}]?"


def _is_one_line(array: Floats, shape: tuple[int, ...]) -> bool:
    """Whether both are a single row or column of the same length, so that only one reading is possible."""
    is_wanted_as_line = max(shape) == np.prod(shape)
    return bool(is_wanted_as_line and array.size == max(array.shape, default=1) == max(shape))


def _from_array(array: Floats, shape: tuple[int, ...]) -> Floats:
    """An array stands for the lists that it holds, so it has a row for each unit as they do."""
    refuse_unless_finite(array, "It")
    if array.shape == shape or _is_one_line(array, shape):
        return array.reshape(shape)
    hint = " Transpose it." if array.T.shape == shape else ""
    raise InputError(f"Its shape is {shape_of(array)}, and the layer needs {_needed(shape)}.{hint}")


def _from_file(given: ArrayFileSpec, shape: tuple[int, ...], files: ArrayFiles) -> Floats:
    array = files.read(given.file)
    rows = given.rows if isinstance(given, WeightsFileSpec) else None
    if _is_one_line(array, shape):
        return array.reshape(shape)
    if array.shape == shape and rows != "inputs":
        return array
    if array.T.shape == shape and rows != "units":
        return frozen_array(array.T)
    need = _needed(shape)
    if rows == "inputs":
        need = f"{shape[1]:,} × {shape[0]:,}, with a row for each input"
    elif len(shape) == 2 and not rows:
        need += ", or the transpose"
    raise InputError(f"The shape of {quoted(given.file)} is {shape_of(array)}, and the layer needs {need}.")


def doubt_square_files(
    layers: Sequence[LayerSpec], sizes: Sequence[int], files: ArrayFiles, report: Report
) -> None:
    """A square file has a row for each unit. Beside files with a row for each input, that is in doubt."""
    square: dict[int, str] = {}
    by_inputs = []
    for index, layer in enumerate(layers):
        given = layer.weights
        if not isinstance(given, WeightsFileSpec):
            continue
        sources, units = sizes[index : index + 2]
        with suppress(InputError):  # it has been reported
            array = files.read(given.file)
            if array.shape != (sources, units):
                continue
            if sources != units or given.rows == "inputs":
                by_inputs.append(given.file)
            elif not given.rows and not np.array_equal(array, array.T):
                square[index] = given.file
    if not by_inputs:
        return
    for index, file in square.items():
        cause = (
            f"{quoted(file)} is square, so its shape does not show which way round it is, and "
            f"{quoted(by_inputs[0])} has a row for each input. Add rows: inputs, or rows: units."
        )
        report.add(["layers", index, "weights"], cause)
