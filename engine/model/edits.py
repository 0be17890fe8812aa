"""What-if edits: what their keys mean, and the stretches of a run that they divide it into."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from ..common.arrays import Floats, frozen_array, without_negative_zero
from ..common.errors import InputError, counted, did_you_mean, quoted
from ..common.numbers import END
from ..kernel.memory import Network
from .layout import Parameter
from .network import network_of
from .parts import Edit, Rows
from .scenario import Scenario

MOST_COPIED = 50_000_000  # numbers, over the copies of the data that edited rows need
_MOST_SUGGESTED = 999  # parameters among which a mistyped key is looked for
SETTINGS = ("train.rate", "train.momentum", "train.decay")


class DataCell(NamedTuple):
    row: int
    column: int
    is_target: bool


def target_of(scenario: Scenario, key: str) -> Parameter | DataCell | str:
    """What an edit's key points at: a parameter, a cell of the data, or the name of a setting."""
    layout = scenario.layout
    if parameter := layout.find_parameter(key) or layout.find_parameter(key.lower()):
        return parameter
    setting = "train." + key.lower().removeprefix("train.")
    if setting in SETTINGS:
        return setting
    match = re.fullmatch(r"data\.([0-9]{1,9})\.(.+)", key, re.IGNORECASE)
    if not match:
        names = (parameter.name for parameter in islice(layout.parameters(), _MOST_SUGGESTED))
        known = [*SETTINGS, "data.1.target", "data.1.x.1", *names]
        raise InputError(f"{quoted(key)} cannot be edited. {did_you_mean(key, known)}")
    return _data_cell(scenario, int(match[1]) - 1, match[2])


def _data_cell(scenario: Scenario, row: int, typed: str) -> DataCell:
    if not 0 <= row < len(scenario.data):
        raise InputError(f"There is no row {row + 1:,}: the data has {counted(len(scenario.data), 'row')}.")
    columns: dict[str, DataCell] = {}
    for kind, names in (("x", scenario.given_inputs), ("target", scenario.layout.outputs)):
        for column, name in enumerate(names):
            spellings = [f"{kind}.{column + 1}", name if kind == "x" else f"target_{name}"]
            if len(names) == 1:
                spellings.append(kind)
            columns |= {spelling.lower(): DataCell(row, column, kind == "target") for spelling in spellings}
    if typed.lower() not in columns:
        raise InputError(f"A row has no {quoted(typed)} to edit. {did_you_mean(typed, columns)}")
    return columns[typed.lower()]


def checked_edit(scenario: Scenario, after: int, key: str, value: float) -> Edit:
    """An edit that can be applied, with its key in the usual spelling."""
    target = target_of(scenario, key.strip())
    if after > scenario.planned_updates:
        raise InputError(f"An edit after update {after:,} lies past the last, {scenario.planned_updates:,}.")
    if isinstance(target, Parameter):
        return Edit(after, target.name, value)
    if isinstance(target, str):
        _check_the_range(target, value)
        _check_against_the_rule(scenario, target, value)
        return Edit(after, target, value)
    if target.is_target and scenario.train.objective.is_cross_entropy and not 0 <= value <= 1:
        raise InputError("With cross_entropy a target must be from 0 to 1.")
    if not target.is_target and not np.isfinite(_edited_row(scenario, target, value)).all():
        raise InputError("With that input a feature is not a finite number.")
    return Edit(after, key_of(scenario, target), value)


def _check_the_range(setting: str, value: float) -> None:
    if setting == "train.rate" and value <= 0:
        raise InputError(f"{setting} must be above 0.")
    if setting == "train.momentum" and (value < 0 or value > 1):
        raise InputError(f"{setting} must be from 0 to 1.")
    if value < 0:
        raise InputError(f"{setting} must be 0 or more.")


def _check_against_the_rule(scenario: Scenario, setting: str, value: float) -> None:
    train = scenario.train
    if setting == "train.rate" and scenario.has_thresholds_in_depth:
        raise InputError("Threshold units in a network of several layers cannot learn, so the rate stays 0.")
    if setting != "train.momentum":
        return
    if "momentum" not in train.rule.settings:
        raise InputError(f"{train.rule.name} has no momentum to edit.")
    loses_what_it_needs = "momentum" in train.rule.needs and not value
    becomes_another_rule = replace(train, momentum=value).rule is not train.rule
    if loses_what_it_needs or becomes_another_rule:
        raise InputError(f"{train.rule.name} cannot gain or lose its momentum in the middle of a run.")


def key_of(scenario: Scenario, cell: DataCell) -> str:
    row = f"data.{cell.row + 1}"
    if not cell.is_target:
        return f"{row}.{scenario.inputs[cell.column]}"
    if len(scenario.layout.outputs) == 1:
        return f"{row}.target"
    return f"{row}.target.{cell.column + 1}"


def _edited_row(scenario: Scenario, cell: DataCell, value: float) -> Floats:
    given = scenario.data.x[cell.row : cell.row + 1, : len(scenario.given_inputs)].copy()
    given[0, cell.column] = value
    return scenario.with_features(given)


def last_common_update(edits: Sequence[Edit], others: Sequence[Edit]) -> int:
    """The last update that runs with these two lists of edits are sure to share."""
    return min((edit.after for _, edit in set(enumerate(edits)) ^ set(enumerate(others))), default=END)


@dataclass(frozen=True, eq=False)
class Era:
    """The updates that follow update `after`, up to the next edit."""

    after: int
    original: Scenario
    scenario: Scenario  # with the data and the settings in force
    parameters: tuple[tuple[Parameter, float], ...] = ()  # set as the era begins

    @cached_property
    def network(self) -> Network:
        return network_of(self.scenario, self.original.layout)

    def set_parameters(self, weights: Floats) -> None:
        for parameter, value in self.parameters:
            weights[self.original.layout.copies(parameter)] = without_negative_zero(parameter.sign * value)


class Eras:
    def __init__(self, original: Scenario) -> None:
        self.all = [Era(-1, original, original)]
        copied = 0
        in_order = sorted(original.edits, key=lambda edit: edit.after)
        for after, edits in groupby(in_order, lambda edit: edit.after):
            scenario = self.all[-1].scenario
            parameters = []
            for edit in edits:
                target = target_of(original, edit.key)
                if isinstance(target, Parameter):
                    parameters.append((target, edit.value))
                elif isinstance(target, str):
                    scenario = scenario.with_training(**{target.removeprefix("train."): edit.value})
                else:
                    copied += (original.data.targets if target.is_target else original.data.x).size
                    if copied > MOST_COPIED:
                        raise InputError(
                            "Each edit of a row copies the data, "
                            f"and these need over {MOST_COPIED:,} numbers."
                        )
                    scenario = replace(scenario, data=_edited_data(scenario, target, edit.value))
            self.all.append(Era(after, original, scenario, tuple(parameters)))
        self.starts = [era.after for era in self.all]

    def following(self, done: int) -> Era:
        """The era of the update that follows `done` updates."""
        return self.all[bisect_right(self.starts, done) - 1]

    def last_of(self, done: int, otherwise: int) -> int:
        """That era's last update, if it comes before `otherwise`."""
        later = bisect_right(self.starts, done)
        return min(self.starts[later], otherwise) if later < len(self.starts) else otherwise


def _edited_data(scenario: Scenario, cell: DataCell, value: float) -> Rows:
    data = scenario.data
    changed = (data.targets if cell.is_target else data.x).copy()
    if cell.is_target:
        changed[cell.row, cell.column] = value
        return Rows(data.x, frozen_array(changed))
    changed[cell.row] = _edited_row(scenario, cell, value)
    return Rows(frozen_array(changed), data.targets)
