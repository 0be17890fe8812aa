"""Predictions for typed inputs and for test rows, in the units and words of the user's data."""

import re
from dataclasses import dataclass

import numpy as np

from ..common.arrays import Floats
from ..common.errors import InputError, counted, listed
from ..common.numbers import show
from ..model.own_units import class_of, fields_of, in_own_units
from ..model.scenario import Scenario
from ..run.machine import Snapshot

_MOST_SHOWN = 12  # of a row's inputs or outputs
_SCALED_DECIMALS = 11  # undoing the scaling leaves noise in the last bits, most visibly where the value was 0


@dataclass(frozen=True)
class PredictedRow:
    inputs: str
    prediction: str
    target: str  # empty where there is none
    is_right: bool | None  # where the targets are classes


def read_input(scenario: Scenario, text: str) -> Floats:
    """One row for the network, from values typed in the data's own units."""
    fields = fields_of(scenario)
    text = text.strip().strip("[]()")
    # The first way of splitting that gives the right count wins, so that 0,5; 1,5 is two numbers.
    splits = [
        [part.strip() for part in re.split(mark, text) if part.strip()]
        for mark in (";", r",\s+", r"[,\s]", ",", r"\s")
    ]
    parts = next((parts for parts in splits if len(parts) == len(fields)), None)
    if parts is None:
        raise InputError(
            f"Give {counted(len(fields), 'value')}, for {listed(field.name for field in fields)}."
        )
    row = np.array(
        [number for field, part in zip(fields, parts, strict=True) for number in field.encode(part)]
    )
    return scenario.dataset.x_scaling.apply(row) if scenario.dataset else row


def write_input(scenario: Scenario, row: Floats, most: int | None = None, digits: int = 9) -> str:
    """The reverse of `read_input`."""
    given = row[: len(scenario.given_inputs)]
    values = scenario.dataset.x_scaling.undo(given) if scenario.dataset else given
    parts = []
    for field in fields_of(scenario)[:most]:
        width = len(field.categories)
        number = round(values[0], _SCALED_DECIMALS) if scenario.dataset else values[0]
        parts.append(field.categories[int(values[:width].argmax())] if width else show(number, digits))
        values = values[width or 1 :]
    return ", ".join(parts) + (", …" if len(values) else "")


def write_outputs(scenario: Scenario, outputs: Floats, is_target: bool = False, digits: int = 9) -> str:
    if name := class_of(scenario, outputs):
        return name if is_target else f"{name} ({show(outputs.max(), min(digits, 3))})"
    decimals = digits if len(outputs) <= 2 else min(digits, 3)
    return ", ".join(show(value, decimals) for value in in_own_units(scenario, outputs)[:_MOST_SHOWN])


def test_rows(scenario: Scenario, network: Snapshot, places: range, digits: int = 9) -> list[PredictedRow]:
    layout = scenario.layout
    rows = scenario.test.x[places.start : places.stop]
    targets = scenario.test.targets[places.start : places.stop]
    if not len(rows):
        return []
    predicted = []
    for row, outputs, target in zip(rows, network.outputs(rows), targets, strict=True):
        has_target = not np.isnan(target[0])
        is_right = None
        if has_target and layout.class_cut is not None:
            is_right = bool(layout.are_right(outputs[None], target[None])[0])
        wanted = write_outputs(scenario, target, is_target=True, digits=digits) if has_target else ""
        inputs = write_input(scenario, row, _MOST_SHOWN, digits)
        predicted.append(
            PredictedRow(inputs, write_outputs(scenario, outputs, digits=digits), wanted, is_right)
        )
    return predicted
