"""The names of an update's calculations: `grad_w5`, or `signal_h1:3` for the third row of a batch."""

from typing import NamedTuple

from ..common.errors import InputError, did_you_mean, excerpt, quoted
from .layout import Layout
from .scenario import Scenario

_OF_A_UNIT = {"net": "net", "out": "out", "error": "error", "signal": "signal", "prediction": "again"}
_LOSSES = ("loss", "batch_loss", "loss_after")
_OF_A_ROW = ("net", "out", "error", "loss", "signal", "share")
_MOST_SUGGESTED = 50  # units and parameters


class Named(NamedTuple):
    """The fields of `explain.steps.Step`."""

    kind: str
    layer: int = 0
    place: int = 0
    row: int = 0


def calculation_named(scenario: Scenario, text: str) -> Named:
    name, colon, row = text.strip().rpartition(":")
    if not (colon and row.isdecimal()):
        name, row = text.strip(), "1"
    found = _found(scenario, name) or _found(scenario, name.lower())
    if found is None:
        raise InputError(
            f"No calculation is called {quoted(name)}. {did_you_mean(name, _examples(scenario))}"
        )
    if not 1 <= int(row[:20]) <= scenario.batch or (row != "1" and found.kind not in _OF_A_ROW):
        raise InputError(f"{quoted(name)} is not computed for a row {excerpt(row)} of the batch.")
    return found._replace(row=int(row) - 1)


def _found(scenario: Scenario, name: str) -> Named | None:
    layout = scenario.layout
    kinds = _kinds(scenario)
    if name in _LOSSES:
        return Named(name) if name in kinds else None
    if parameter := layout.find_parameter(name):  # its new value comes with its step
        name = f"delta_{parameter.name}"
    for prefix in kinds:
        rest = name.removeprefix(f"{prefix}_")
        if rest == name:
            continue
        if prefix in _OF_A_UNIT and (unit := layout.units.get(rest)):
            is_computed = prefix != "error" or unit.name in layout.outputs
            return Named(_OF_A_UNIT[prefix], unit.layer, unit.place) if is_computed else None
        if prefix not in _OF_A_UNIT and (parameter := layout.find_parameter(rest)):
            return Named(prefix, parameter.layer, parameter.number)
    return None


def _kinds(scenario: Scenario) -> list[str]:
    is_batch = scenario.batch > 1
    kinds = ["net", "out", "error", "loss", *(["batch_loss"] if is_batch else [])]
    if scenario.train.is_forward_only:
        return kinds
    rule = [formula.name for formula in scenario.train.rule.formulas]
    return [*kinds, "signal", "share" if is_batch else "prediction", "grad", *rule, "loss_after"]


def _examples(scenario: Scenario) -> list[str]:
    layout = scenario.layout
    units = list(layout.units)[:_MOST_SUGGESTED]
    parameters = [layout.parameter(each).name for each in range(min(layout.parameter_count, _MOST_SUGGESTED))]
    names = [
        f"{kind}_{each}"
        for kind in _kinds(scenario)
        for each in (units if kind in _OF_A_UNIT else parameters)
    ]
    return [name for name in (*names, *_LOSSES) if _found(scenario, name)]


def name_of_calculation(layout: Layout, calculation: Named) -> str:
    kind, layer, place, row = calculation
    prefixes = {step_kind: prefix for prefix, step_kind in _OF_A_UNIT.items()}
    if kind in _LOSSES:
        name = kind
    elif kind in prefixes:
        name = f"{prefixes[kind]}_{layout.blocks[layer].layer.units[place]}"
    else:
        name = f"{kind}_{layout.parameter(place).name}"
    return f"{name}:{row + 1}" if row and kind in _OF_A_ROW else name


def asked_name(scenario: Scenario, text: str) -> str:
    """The usual spelling of a value that a student can be asked for."""
    calculation = calculation_named(scenario, text)
    layout = scenario.layout
    if calculation.kind in ("loss", "batch_loss") and not calculation.row:
        return "loss"
    if parameter := layout.find_parameter(text.strip()) or layout.find_parameter(text.strip().lower()):
        return parameter.name
    name = name_of_calculation(layout, calculation._replace(row=0))
    if calculation.kind == "loss" or not layout.find(name):
        raise InputError(f"{quoted(text)} is a step on the way, and cannot be asked for.")
    is_of_a_row = scenario.batch > 1 and calculation.kind in _OF_A_ROW
    return f"{name}:{calculation.row + 1}" if is_of_a_row else name
