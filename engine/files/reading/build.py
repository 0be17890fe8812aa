"""Builds a Scenario from a checked file, and finds what does not fit together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...common.arrays import frozen_array
from ...common.errors import InputError, counted, did_you_mean, quoted
from ...common.expression import Expression, condition, formula
from ...common.numbers import MOST_UPDATES, read_count
from ...kernel.activations import ACTIVATIONS
from ...model.dataset import Dataset
from ...model.edits import checked_edit
from ...model.layout import PARAMETER
from ...model.parts import Expectation, Layer, Rows, Source, Start, Uniform
from ...model.scenario import Scenario
from .lesson import with_lesson
from .npy import ArrayFiles
from .rows import RowReader, refuse_spaced_numbers
from .schema import DataFileSpec, LayerSpec, ScenarioSpec
from .starts import doubt_square_files, start_of
from .text import one_line
from .training import training_of
from .tree import key_in
from .validation import Report

MOST_PARAMETERS = 1_000_000


def build(
    spec: ScenarioSpec, source: Source, report: Report, files: ArrayFiles, dataset: Dataset | None = None
) -> Scenario:
    """`dataset` is the data file's rows, where they have been read already."""
    last = spec.layers[-1]
    outputs = _count(last)
    if outputs > MOST_PARAMETERS:  # before any room is made for their targets
        report.add(["layers"], f"The network has more parameters than the limit of {MOST_PARAMETERS:,}.")
        report.stop_if_any()
    if isinstance(spec.data, DataFileSpec) and spec.scale != "none":
        report.add(["scale"], "This is for typed rows. With a data file, write it as data.scale.")
    if isinstance(spec.data, DataFileSpec) and spec.data.file.lower().endswith(".npy"):
        report.add(["data"], "For arrays write data: {x: {file: X.npy}, target: {file: y.npy}}")
        report.stop_if_any()
    if isinstance(spec.data, DataFileSpec) and dataset is None:
        from .data_file import read_dataset

        with report.at("data", "file"):
            dataset = read_dataset(spec.data, source.folder, last, report)
        if dataset is None:
            report.stop_if_any()
    data_reader = RowReader("data", outputs, files, report)
    if dataset:
        given = dataset.inputs
    else:
        data = data_reader.read(spec.data, named=len(spec.inputs))
        given = tuple(f"x{i + 1}" for i in range(data.x.shape[1]))
    if spec.inputs and len(spec.inputs) != len(given):
        report.add(
            ["inputs"], f"It has {counted(len(spec.inputs), 'name')} for {counted(len(given), 'input')}."
        )
    if len(given) == 1 and not dataset and not spec.inputs and not isinstance(spec.layers[0].weights, list):
        refuse_spaced_numbers(report)
    given = tuple(spec.inputs) if len(spec.inputs) == len(given) else given
    if spec.grid and len(given) % spec.grid:
        report.add(["grid"], f"{counted(len(given), 'input')} do not fill rows of {spec.grid}.")

    inputs = (*given, *spec.features)
    layers = _layers(spec, len(inputs), files, report)
    train = training_of(spec.train, report)
    nothing = Rows(frozen_array(np.zeros((0, len(inputs)))), frozen_array(np.zeros((0, outputs))))
    scenario = Scenario(
        inputs, layers, train, nothing, nothing, one_line(spec.title) or source.name, one_line(spec.about),
        features=_features(spec, given, report), grid=spec.grid, source=source,
    )  # fmt: skip
    if dataset:
        scenario = scenario.with_dataset(dataset)
        if spec.test and len(scenario.test):
            report.add(["test"], "Test rows come from here or from data.test, not from both.")
    else:
        scenario = replace(scenario, data=data_reader.with_features(data, scenario))
        if spec.scale != "none" and not report.problems:
            dataset = Dataset.of_typed_rows(given, scenario.data, spec.scale)
            scenario = scenario.with_dataset(dataset)
    if spec.test:
        test_reader = RowReader("test", outputs, files, report)
        test = test_reader.with_features(test_reader.read(spec.test, len(given)), scenario)
        scenario = replace(scenario, test=test, typed_test=test if dataset else None)
        scenario = scenario.with_dataset(dataset) if dataset else scenario
    _check_whole(scenario, report)
    scenario = _with_named_parts(scenario, spec, report)
    scenario = with_lesson(scenario, spec, report)
    report.stop_if_any()
    return scenario


def _count(layer: LayerSpec) -> int:
    return int(layer.units) if isinstance(layer.units, int) else len(layer.units)


def _layers(spec: ScenarioSpec, inputs: int, files: ArrayFiles, report: Report) -> tuple[Layer, ...]:
    sizes = [inputs, *map(_count, spec.layers)]
    total = sum(
        sources * units + (0 if layer.bias == "none" else 1 if layer.shared_bias else units)
        for sources, units, layer in zip(sizes, sizes[1:], spec.layers, strict=False)
    )
    if total > MOST_PARAMETERS:
        report.add(["layers"], f"The network has {total:,} parameters, and the limit is {MOST_PARAMETERS:,}.")
        report.stop_if_any()
    layers, hidden = [], 0
    for index, layer in enumerate(spec.layers):
        sources, units, is_last = sizes[index], sizes[index + 1], index == len(spec.layers) - 1
        fault = partial(_fault, report, index)
        first, letter = (0, "o") if is_last else (hidden, "h")
        names = (
            layer.units
            if isinstance(layer.units, list)
            else [f"{letter}{first + i + 1}" for i in range(units)]
        )
        hidden += units
        function = ACTIVATIONS[layer.activation]
        if function.sums_to_one and not (is_last and units > 1):
            fault("activation", f"{layer.activation} is for a last layer of two or more units.")
        if function.is_threshold and len(spec.layers) > 1 and spec.train.rate:
            cause = f"{layer.activation} has no slope to learn through, so it needs a single layer"
            fault("activation", f"{cause}, or train.rate: 0 to run forward only.")
        if function.is_threshold and layer.gain != 1:
            fault("gain", f"A gain changes nothing for {layer.activation}.")
        if layer.threshold is not None and layer.bias is not None:
            fault("threshold", "A layer has a bias or a threshold, not both.")
        if layer.shared_bias and layer.bias == "none":
            fault("shared_bias", "There is no bias to share.")
        weights: Start = 0.0 if len(spec.layers) == 1 else Uniform.glorot(sources, units)
        if layer.weights is not None:
            weights = start_of(layer.weights, (units, sources), files, partial(fault, "weights"))
        key, given = ("bias", layer.bias) if layer.threshold is None else ("threshold", layer.threshold)
        shape = (1 if layer.shared_bias else units,)
        bias = None if given == "none" else start_of(given or 0.0, shape, files, partial(fault, key))
        fires = layer.at_zero == "fire"
        layers.append(
            Layer(
                tuple(names),
                layer.activation,
                weights,
                bias,
                key != "bias",
                layer.shared_bias,
                fires,
                layer.gain,
            )
        )
    doubt_square_files(spec.layers, sizes, files, report)
    return tuple(layers)


def _fault(report: Report, layer: int, key: str, cause: str, *deeper: int) -> None:
    report.add(["layers", layer, key, *deeper], cause)


def _features(spec: ScenarioSpec, given: Sequence[str], report: Report) -> dict[str, Expression]:
    known, features = {name.lower(): name for name in given}, {}

    def resolve(name: str) -> str:
        if name.lower() not in known:
            raise InputError(f"There is no input {quoted(name)}. {did_you_mean(name, known.values())}")
        return name if name in given else known[name.lower()]

    for name, text in spec.features.items():
        features[name] = formula("0", resolve)
        with report.at("features", name):
            features[name] = formula(text, resolve)
        known[name.lower()] = name
    return features


def _check_whole(scenario: Scenario, report: Report) -> None:
    layout, last = scenario.layout, scenario.layers[-1]
    if scenario.planned_updates > MOST_UPDATES:
        report.add(["train", "epochs"], "That is more updates than the limit of 10^12.")
    units = [
        (name, ["layers", index, "units"])
        for index, layer in enumerate(scenario.layers)
        for name in layer.units
    ]
    inputs = [
        (name, ["features", name] if name in scenario.features else ["inputs"]) for name in scenario.inputs
    ]
    for named in (units, inputs):
        uses = Counter(name for name, _ in named)
        for name, path in named if len(uses) < len(named) else []:
            if uses[name] > 1:
                report.add(path, f"The name {quoted(name)} is used twice.")
    for name, path in inputs:
        if layout.find_own(name) or name == "unchanged":
            report.add(
                path, f"{quoted(name)} already names another value. Call the input {quoted('x_' + name)}."
            )
    for key, rows in (("data", scenario.data), ("test", scenario.test)):
        is_finite = np.isfinite(rows.x)
        if not is_finite.all():
            row, column = divmod(int(np.argmin(is_finite)), len(scenario.inputs))
            name = scenario.inputs[column]
            path = ["features", name] if name in scenario.features else [key]
            report.add(path, f"{quoted(name)} is not a finite number on {key} row {row + 1:,}.")
    if scenario.train.objective.is_cross_entropy:
        if not last.function.takes_cross_entropy:
            report.add(
                ["train", "loss"], f"cross_entropy needs softmax or sigmoid outputs, not {last.activation}."
            )
        for row in np.flatnonzero((np.abs(scenario.data.targets - 0.5) > 0.5).any(axis=1))[:1].tolist():
            cause = "With cross_entropy a target must be from 0 to 1."
            if not isinstance(report.tree[key_in(report.tree, "data")], list):
                cause += f" That of row {row + 1:,} is not."
            report.add(["data", row, "target"], cause)


def _with_named_parts(scenario: Scenario, spec: ScenarioSpec, report: Report) -> Scenario:
    """Adds the parts that speak of values by name, which need the network to be known."""
    layout, planned = scenario.layout, scenario.planned_updates

    def conditions(texts: Sequence[str], *path: Any) -> tuple[Expression, ...]:
        parsed = []
        for place, text in enumerate(texts):
            with report.at(*path, place):
                parsed.append(condition(text, layout.spell))
        return tuple(parsed)

    freeze = []
    for place, name in enumerate(spec.train.freeze):
        with report.at("train", "freeze", place):
            if name.lower() not in ("biases", "thresholds", "none") and layout.value(name).stage != PARAMETER:
                raise InputError(f"{quoted(name)} is not a weight, a bias or a threshold.")
            freeze.append(
                layout.spell(name) if layout.find(name.lower()) or layout.find(name) else name.lower()
            )
    frozen = tuple("biases" if name == "thresholds" else name for name in freeze if name != "none")
    has_until = spec.train.until is not None and spec.train.until.lower() != "none"
    until = conditions([spec.train.until or ""] * has_until, "train", "until")

    notes = {}
    for key, text in spec.notes.items():
        with report.at("notes", key):
            notes[read_count(key)] = one_line(text)
    expect = []
    for index, each in enumerate(spec.expect):
        values = {}
        for name, value in each.values.items():
            with report.at("expect", index, "values", name):
                values[layout.spell(name)] = value
        if not each.values and not each.that:
            report.add(["expect", index], "It needs 'values' or 'that'.")
        if each.at != "end" and each.at < 0:
            report.add(["expect", index, "at"], "It must be 0 or more, or 'end'.")
        that = conditions(each.that, "expect", index, "that")
        expect.append(
            Expectation(
                None if each.at == "end" else min(each.at, planned + MOST_UPDATES), values, each.within, that
            )
        )
    edits = []
    for index, edit in enumerate(spec.edits):
        for key, value in edit.set.items():
            with report.at("edits", index, "set", key):
                edits.append(checked_edit(scenario, edit.after, key, value))
    train = replace(scenario.train, freeze=frozen, until=until[0] if until else None)
    breakpoints = conditions(spec.breakpoints, "breakpoints")
    return replace(
        scenario, train=train, notes=notes, expect=tuple(expect), breakpoints=breakpoints, edits=tuple(edits)
    )
