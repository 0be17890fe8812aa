"""The edits and breakpoints that the dialogs offer for the selection."""

from typing import NamedTuple

from deltastep.engine.common.expression import as_typed
from deltastep.engine.common.numbers import show
from deltastep.engine.facade import DataCell, Scenario, key_of, parameters_set_after, scenario_after

from .session import Session

MOST_CELLS = 3  # of a row's inputs, and of its targets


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


def _settings(scenario: Scenario) -> list[_Editable]:
    return [_Editable("train.rate", scenario.train.rate, "the learning rate")]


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
    name = selection.parameter.name
    ready = []
    if unit := selection.unit:
        ready.append((f"{as_typed(f'out_{unit.name}')} == 0", f"{unit.name} is silent"))
        ready.append((f"{as_typed(f'signal_{unit.name}')} == 0", "it gets no signal"))
    if selection.focus == "inputs":
        ready.append((f"row == {session.shown_row + 1}", "this row comes up"))
    delta = as_typed(f"delta_{name}")
    weight = as_typed(name)
    return [
        *ready,
        (f"{delta} != 0", f"{name} moves"),
        (f"{delta} == 0", f"{name} does not move"),
        (f"{weight} * prev({weight}) < 0", f"{name} changes sign"),
        ("mse > prev(mse)", "the error rises"),
        ("loss_after > loss", "a step overshoots"),
        ("mse < 0.01", "the error is small"),
        ("mse < 1e-8", "the error is tiny"),
    ]
