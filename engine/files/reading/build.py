"""Builds a Scenario from a checked file, and finds what does not fit together."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...common.arrays import frozen_array
from ...common.errors import InputError, counted, did_you_mean, quoted
from ...common.expression import Expression, condition, formula
from ...common.numbers import MOST_UPDATES, read_count
from ...model.dataset import Dataset
from ...model.edits import checked_edit
from ...model.layout import PARAMETER, Layout
from ...model.parts import Edit, Expectation, Rows, Source
from ...model.scenario import Scenario
from .layers import MOST_PARAMETERS, layers_of
from .lesson import with_lesson
from .npy import ArrayFiles
from .rows import RowReader, refuse_spaced_numbers
from .schema import DataFileSpec, ScenarioSpec
from .text import one_line
from .training import training_of
from .tree import key_in
from .validation import Report


def build(
    spec: ScenarioSpec, source: Source, report: Report, files: ArrayFiles, dataset: Dataset | None = None
) -> Scenario:
    """`dataset` is the data file's rows, where they have been read already."""
    outputs = spec.layers[-1].unit_count
    if outputs > MOST_PARAMETERS:  # before any room is made for their targets
        report.add(["layers"], f"The network has more parameters than the limit of {MOST_PARAMETERS:,}.")
        report.stop_if_any()
    if isinstance(spec.data, DataFileSpec):
        dataset = _of_data_file(spec, source, report, dataset)

    data_reader = RowReader("data", outputs, files, report)
    if dataset:
        given = _input_names(spec, dataset.inputs, report)
    else:
        data = data_reader.read(spec.data, named=len(spec.inputs))
        given = _input_names(spec, tuple(f"x{place + 1}" for place in range(data.x.shape[1])), report)
        if len(given) == 1 and not spec.inputs and not isinstance(spec.layers[0].weights, list):
            refuse_spaced_numbers(report)

    scenario = _without_rows(spec, source, given, files, report)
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
        scenario = replace(scenario, test=test)
        if dataset:
            scenario = replace(scenario, typed_test=test).with_dataset(dataset)

    if scenario.planned_updates > MOST_UPDATES:
        report.add(["train", "epochs"], "That is more updates than the limit of 10^12.")
    _check_names(scenario, report)
    _check_rows(scenario, report)
    scenario = _with_named_parts(scenario, spec, report)
    scenario = with_lesson(scenario, spec, report)
    report.stop_if_any()
    return scenario


def _of_data_file(
    spec: ScenarioSpec, source: Source, report: Report, dataset: Dataset | None
) -> Dataset | None:
    if spec.scale != "none":
        report.add(["scale"], "This is for typed rows. With a data file, write it as data.scale.")
    if spec.data.file.lower().endswith(".npy"):
        report.add(["data"], "For arrays write data: {x: {file: X.npy}, target: {file: y.npy}}")
        report.stop_if_any()
    if dataset is None:
        from .data_file import read_dataset

        with report.at("data", "file"):
            dataset = read_dataset(spec.data, source.folder, spec.layers[-1], report)
    if dataset is None:
        report.stop_if_any()
    return dataset


def _input_names(spec: ScenarioSpec, usual: tuple[str, ...], report: Report) -> tuple[str, ...]:
    """Without the features."""
    if len(spec.inputs) == len(usual):
        return tuple(spec.inputs)
    if spec.inputs:
        cause = f"It has {counted(len(spec.inputs), 'name')} for {counted(len(usual), 'input')}."
        report.add(["inputs"], cause)
    return usual


def _without_rows(
    spec: ScenarioSpec, source: Source, given: tuple[str, ...], files: ArrayFiles, report: Report
) -> Scenario:
    if spec.grid and len(given) % spec.grid:
        report.add(["grid"], f"{counted(len(given), 'input')} do not fill rows of {spec.grid}.")
    inputs = (*given, *spec.features)
    outputs = spec.layers[-1].unit_count
    no_rows = Rows(frozen_array(np.zeros((0, len(inputs)))), frozen_array(np.zeros((0, outputs))))
    return Scenario(
        inputs,
        layers_of(spec, len(inputs), files, report),
        training_of(spec.train, report),
        data=no_rows,
        test=no_rows,
        title=one_line(spec.title) or source.name,
        about=one_line(spec.about),
        features=_features(spec, given, report),
        grid=spec.grid,
        source=source,
    )


def _features(spec: ScenarioSpec, given: Sequence[str], report: Report) -> dict[str, Expression]:
    known = {name.lower(): name for name in given}
    features = {}

    def resolve(name: str) -> str:
        if name.lower() not in known:
            raise InputError(f"There is no input {quoted(name)}. {did_you_mean(name, known.values())}")
        return name if name in given else known[name.lower()]

    for name, text in spec.features.items():
        features[name] = formula("0", resolve)  # stays if the text is refused, so that the checks go on
        with report.at("features", name):
            features[name] = formula(text, resolve)
        known[name.lower()] = name
    return features


def _check_names(scenario: Scenario, report: Report) -> None:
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
        for name, path in named:
            if uses[name] > 1:
                report.add(path, f"The name {quoted(name)} is used twice.")
    for name, path in inputs:
        if scenario.layout.find_own(name) or name == "unchanged":
            cause = f"{quoted(name)} already names another value. Call the input {quoted('x_' + name)}."
            report.add(path, cause)


def _check_rows(scenario: Scenario, report: Report) -> None:
    for key, rows in (("data", scenario.data), ("test", scenario.test)):
        is_finite = np.isfinite(rows.x)
        if not is_finite.all():
            row, column = divmod(int(np.argmin(is_finite)), len(scenario.inputs))
            name = scenario.inputs[column]
            path = ["features", name] if name in scenario.features else [key]
            report.add(path, f"{quoted(name)} is not a finite number on {key} row {row + 1:,}.")
    if scenario.train.objective.is_cross_entropy:
        _check_cross_entropy(scenario, report)


def _check_cross_entropy(scenario: Scenario, report: Report) -> None:
    last = scenario.layers[-1]
    if not last.function.takes_cross_entropy:
        cause = f"cross_entropy needs softmax or sigmoid outputs, not {last.activation}."
        report.add(["train", "loss"], cause)
    is_out_of_range = (np.abs(scenario.data.targets - 0.5) > 0.5).any(axis=1)
    if is_out_of_range.any():
        row = int(is_out_of_range.argmax())
        cause = "With cross_entropy a target must be from 0 to 1."
        if not isinstance(report.tree[key_in(report.tree, "data")], list):
            cause += f" That of row {row + 1:,} is not."
        report.add(["data", row, "target"], cause)


def _with_named_parts(scenario: Scenario, spec: ScenarioSpec, report: Report) -> Scenario:
    """Adds the parts that speak of values by name, which need the network to be known."""
    layout = scenario.layout
    train = replace(scenario.train, freeze=_frozen(layout, spec, report), until=_until(layout, spec, report))
    return replace(
        scenario,
        train=train,
        notes=_notes(spec, report),
        expect=tuple(_expectations(scenario, spec, report)),
        edits=_edits(scenario, spec, report),
        breakpoints=_conditions(layout, spec.breakpoints, report, "breakpoints"),
    )


def _conditions(layout: Layout, texts: Sequence[str], report: Report, *path: Any) -> tuple[Expression, ...]:
    parsed = []
    for place, text in enumerate(texts):
        with report.at(*path, place):
            parsed.append(condition(text, layout.spell))
    return tuple(parsed)


def _frozen(layout: Layout, spec: ScenarioSpec, report: Report) -> tuple[str, ...]:
    names = []
    for place, name in enumerate(spec.train.freeze):
        with report.at("train", "freeze", place):
            if name.lower() not in ("biases", "thresholds", "none") and layout.value(name).stage != PARAMETER:
                raise InputError(f"{quoted(name)} is not a weight, a bias or a threshold.")
            is_a_value = layout.find(name.lower()) or layout.find(name)
            names.append(layout.spell(name) if is_a_value else name.lower())
    return tuple("biases" if name == "thresholds" else name for name in names if name != "none")


def _until(layout: Layout, spec: ScenarioSpec, report: Report) -> Expression | None:
    if spec.train.until is not None and spec.train.until.lower() != "none":
        with report.at("train", "until"):
            return condition(spec.train.until, layout.spell)
    return None


def _notes(spec: ScenarioSpec, report: Report) -> dict[int, str]:
    notes = {}
    for key, text in spec.notes.items():
        with report.at("notes", key):
            notes[read_count(key)] = one_line(text)
    return notes


def _expectations(scenario: Scenario, spec: ScenarioSpec, report: Report) -> Iterator[Expectation]:
    for index, each in enumerate(spec.expect):
        values = {}
        for name, value in each.values.items():
            with report.at("expect", index, "values", name):
                values[scenario.layout.spell(name)] = value
        if not each.values and not each.that:
            report.add(["expect", index], "It needs 'values' or 'that'.")
        if each.at != "end" and each.at < 0:
            report.add(["expect", index, "at"], "It must be 0 or more, or 'end'.")
        at = None if each.at == "end" else min(each.at, scenario.planned_updates + MOST_UPDATES)
        that = _conditions(scenario.layout, each.that, report, "expect", index, "that")
        yield Expectation(at, values, each.within, that)


def _edits(scenario: Scenario, spec: ScenarioSpec, report: Report) -> tuple[Edit, ...]:
    edits = []
    for index, edit in enumerate(spec.edits):
        for key, value in edit.set.items():
            with report.at("edits", index, "set", key):
                edits.append(checked_edit(scenario, edit.after, key, value))
    return tuple(edits)
