"""The edits and breakpoints that the dialogs offer for the selection."""

from deltastep.engine.common.expression import as_typed
from deltastep.engine.common.numbers import show
from deltastep.engine.model.edits import DataCell, key_of

from .session import Session


def _editable(session: Session) -> list[tuple[str, float, str]]:
    """Things to edit here, the likeliest first: each with its present value, and what it is."""
    now, parameter, row = (
        session.timeline.eras.following(session.number).scenario,
        session.parameter,
        session.shown_row,
    )
    value = session.timeline.present(session.update).weights[parameter.at] * parameter.sign
    cells = [
        (
            key_of(now, DataCell(row, column, is_target)),
            number,
            f"row {row + 1}'s {'target' if is_target else 'input'}",
        )
        for is_target, numbers in (
            (True, now.data.targets[row, :3]),
            (False, now.data.x[row, : len(now.given_inputs)][:3]),
        )
        for column, number in enumerate(numbers)
    ]
    own = [(parameter.name, value, "the selected parameter")]
    return [
        *(cells + own if session.focus == "inputs" else own + cells),
        ("train.rate", now.train.rate, "the learning rate"),
    ]


def likeliest_key(session: Session) -> str:
    """What a bare number edits."""
    return _editable(session)[0][0]


def ready_edits(session: Session) -> list[tuple[str, str]]:
    """Each as it would be typed, and what it is."""
    return [(f"{key} = {show(number)}", what) for key, number, what in _editable(session)]


def ready_breakpoints(session: Session) -> list[tuple[str, str]]:
    name, ready = session.parameter.name, []
    if session.unit:
        out, signal = (as_typed(f"{kind}_{session.unit.name}") for kind in ("out", "signal"))
        ready += [
            (f"{out} == 0", f"{session.unit.name} is silent"),
            (f"{signal} == 0", "it gets no signal"),
        ]
    if session.focus == "inputs":
        ready.append((f"row == {session.shown_row + 1}", "this row comes up"))
    delta, weight = as_typed(f"delta_{name}"), as_typed(name)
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
