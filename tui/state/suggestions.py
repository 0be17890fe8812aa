"""The edits and breakpoints that the dialogs offer for the selection."""

from contextlib import suppress
from typing import NamedTuple

from deltastep.engine.common.errors import InputError
from deltastep.engine.common.expression import as_typed
from deltastep.engine.common.numbers import show
from deltastep.engine.facade import (
    SETTINGS,
    DataCell,
    Scenario,
    checked_edit,
    key_of,
    parameters_set_after,
    reports_its_loss,
    scenario_after,
)

from .session import Session

MOST_CELLS = 3  # of a row's inputs, and of its targets
ANY_SETTING = 0.5  # a value that a rate, a momentum and a decay may all take


class _Editable(NamedTuple):
    key: str
    value: float
    about: str


def _cells(scenario: Scenario, row: int) -> list[_Editable]:
    targets = scenario.data.targets[row]
    inputs = scenario.data.x[row, : len(scenario.given_inputs)]
    cells = []
    for is_target, numbers in ((True, targets), (False, inputs)):
        about = f"row {row + 1}'s {'target' if is_target else 'input'}"
        for column, number in enumerate(numbers[:MOST_CELLS]):
            cells.append(_Editable(key_of(scenario, DataCell(row, column, is_target)), number, about))
    return cells


def editable_settings(scenario: Scenario) -> list[str]:
    """The keys that this run's optimiser can take a change of."""
    keys = []
    for key in SETTINGS:
        with suppress(InputError):
            keys.append(checked_edit(scenario, 0, key, ANY_SETTING).key)
    return keys


def _settings(scenario: Scenario) -> list[_Editable]:
    """The rate, and the others where they are in use."""
    train = scenario.train
    rate = "the learning rate, before its schedule" if train.schedule else "the learning rate"
    settings = [_Editable("train.rate", train.rate, rate)]
    if train.momentum:
        settings.append(_Editable("train.momentum", train.momentum, "the momentum"))
    if train.decay:
        settings.append(_Editable("train.decay", train.decay, "the weight decay"))
    keys = editable_settings(scenario)
    return [setting for setting in settings if setting.key in keys]


def _editable(session: Session) -> list[_Editable]:
    """Things to edit here, the likeliest first."""
    scenario = scenario_after(session.timeline, session.number)
    parameter = session.selection.parameter
    edited = parameters_set_after(session.timeline, session.number)
    value = edited.get(parameter, session.update[parameter.name])
    own = _Editable(parameter.name, value, "the selected parameter")
    cells = _cells(scenario, session.shown_row)
    if session.selection.focus == "inputs":
        return [*cells, own, *_settings(scenario)]
    return [own, *cells, *_settings(scenario)]


def likeliest_key(session: Session) -> str:
    """What a bare number edits."""
    return _editable(session)[0].key


def ready_edits(session: Session) -> list[tuple[str, str]]:
    """Each as it would be typed, and what it is."""
    return [(f"{each.key} = {show(each.value)}", each.about) for each in _editable(session)]


def ready_breakpoints(session: Session) -> list[tuple[str, str]]:
    selection = session.selection
    scenario = scenario_after(session.timeline, session.number)
    learns = not scenario.train.is_forward_only
    ready = []
    if unit := selection.unit:
        ready.append((f"{as_typed(f'out_{unit.name}')} == 0", f"{unit.name} is silent"))
        if learns:
            ready.append((f"{as_typed(f'signal_{unit.name}')} == 0", "it gets no signal"))
    if selection.focus == "inputs":
        ready.append((f"row == {session.shown_row + 1}", "this row comes up"))
    if not learns:
        return [*ready, ("loss > 0", "an output misses its target")]
    return [*ready, *_of_parameter(scenario, selection.parameter.name), *_of_the_error(scenario)]


def _of_parameter(scenario: Scenario, name: str) -> list[tuple[str, str]]:
    weight, delta, gradient, mean = (as_typed(kind + name) for kind in ("", "delta_", "grad_", "m_"))
    ready = [
        (f"{delta} != 0", f"{name} moves"),
        (f"{delta} == 0", f"{name} does not move"),
        (f"{weight} * prev({weight}) < 0", f"{name} changes sign"),
    ]
    if "m" in scenario.train.rule.state:
        ready.append((f"{mean} * {gradient} < 0", "its m is against its gradient"))
    return ready


def _of_the_error(scenario: Scenario) -> list[tuple[str, str]]:
    ready = [
        ("mse > prev(mse)", "the error rises"),
        ("loss_after > loss", "a step overshoots"),
        ("mse < 0.01", "the error is small"),
        ("mse < 1e-8", "the error is tiny"),
    ]
    if reports_its_loss(scenario):
        ready.insert(0, ("mean_loss > prev(mean_loss)", "the loss over all rows rises"))
    return ready


def ready_runs(scenario: Scenario) -> list[tuple[str, str]]:
    """Settings for another run, and what each is."""
    train = scenario.train
    runs = [
        (f"train.rate={train.rate * 3:.3g}", "three times the rate"),
        (f"train.rate={train.rate / 3:.3g}", "a third of it"),
    ]
    if train.is_plain:
        runs += [("train.momentum=0.9", "with momentum"), ("train.optimizer=adam", "Adam, at the same rate")]
    if len(scenario.data) > 1:
        runs.append(
            ("train.batch=all", "all rows at once")
            if scenario.batch == 1
            else ("train.batch=1", "one row at a time")
        )
    if scenario.has_random_start:
        runs.append((f"train.seed={train.seed + 1}", "another start"))
    return runs
