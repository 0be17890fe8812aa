"""Reads how a scenario is shown: its digits, its compared runs and its tour."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...common.errors import InputError, did_you_mean, quoted
from ...common.numbers import END
from ...model.calculations import asked_name, calculation_named
from ...model.lesson import MOST_RUNS, Stop, changes_the_run
from ...model.scenario import Scenario
from ..settings import as_texts
from .schema import ScenarioSpec, StopSpec
from .text import one_line
from .tree import plain_word
from .validation import Report

_MOST_SUGGESTED = 200


def with_lesson(scenario: Scenario, spec: ScenarioSpec, report: Report) -> Scenario:
    compare = {label: as_texts(_flattened(keys or {})) for label, keys in spec.compare.items()}
    if sum(map(bool, compare.values())) >= MOST_RUNS:
        report.add(["compare"], f"At most {MOST_RUNS - 1} runs can stand beside the scenario's own.")
    if sum(not settings for settings in compare.values()) > 1:
        report.add(
            ["compare"], "A label with no keys names the scenario's own run, so there can be only one."
        )
    tour = tuple(map(stop_of, spec.tour))
    # A setting may take away what a stop or a question speaks of. The rest then still works.
    is_as_written = not any(map(changes_the_run, scenario.source.settings))
    ask = []
    if not report.problems:
        for place, stop in enumerate(tour if is_as_written else ()):
            _check_stop(scenario, stop, report, place)
        for place, name in enumerate(spec.ask):
            with report.at("ask", place) if is_as_written else suppress(InputError):
                ask.append(asked_name(scenario, name))
    return replace(
        scenario, digits=spec.digits, notation=spec.notation, compare=compare, tour=tour, ask=tuple(ask)
    )


def _flattened(keys: dict[str, Any]) -> dict[str, Any]:
    """`train: {rate: 0.1}` changes the rate alone, as `train.rate` does."""
    flat: dict[str, Any] = {}
    for key, value in keys.items():
        if plain_word(key) == "train" and isinstance(value, dict):
            flat |= {f"train.{inner}": item for inner, item in value.items()}
        else:
            flat[key] = value
    return flat


def stop_of(spec: StopSpec) -> Stop:
    at = END if spec.at == "end" else spec.at
    return Stop(at, spec.step.strip(), ", ".join(spec.select), spec.view or "", one_line(spec.note))


def _check_stop(scenario: Scenario, stop: Stop, report: Report, place: int) -> None:
    layout = scenario.layout
    last = scenario.planned_updates
    if stop.at != END and not 0 <= stop.at <= last:
        report.add(["tour", place, "at"], f"The run has updates 0 to {last:,}.")
    with report.at("tour", place, "step"):
        if stop.step and not stop.at:
            raise InputError("The start has no calculations. Give `at: 1` or later.")
        if stop.step:
            calculation_named(scenario, stop.step)
    names = stop.select.split(", ") if stop.select else []
    parameters = [
        name for name in names if layout.find_parameter(name) or layout.find_parameter(name.lower())
    ]
    if len(names) > 2 or (len(names) == 2 and len(parameters) < 2):
        report.add(["tour", place, "select"], "Give a unit, a parameter, or two parameters.")
    elif len(names) == 1 and not parameters and names[0] not in layout.units:
        count = min(layout.parameter_count, _MOST_SUGGESTED)
        known = [*layout.units, *(layout.parameter(number).name for number in range(count))]
        cause = f"{quoted(names[0])} is no parameter and no unit. {did_you_mean(names[0], known)}"
        report.add(["tour", place, "select"], cause)
