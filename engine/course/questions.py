"""What a student is asked for in one update."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..common.errors import InputError
from ..explain.names import step_named
from ..model.calculations import asked_name
from ..model.scenario import Scenario
from ..run.update import Update


class Question(NamedTuple):
    name: str  # in a batch, `out_o1:2` is that of the second row
    place: int  # of its calculation, among the update's steps
    value: float


def questions_of(update: Update, names: Sequence[str] = ()) -> tuple[Question, ...]:
    """In the order of computation. By default: the outputs, the loss, the signals and the new parameters."""
    if not update.number:
        raise InputError("The start has no calculations. The first update is 1.")
    asked = dict.fromkeys(asked_name(update.scenario, name) for name in names)
    questions = [_question(update, name) for name in asked or _names(update, is_every=False)]
    return tuple(sorted(questions, key=lambda question: question.place))


def every_question(update: Update) -> tuple[Question, ...]:
    """Also the nets, the errors, the gradients and what the optimiser keeps."""
    return questions_of(update, list(_names(update, is_every=True)))


def name_and_row(name: str) -> tuple[str, int | None]:
    """`out_o1:2` is out_o1, in the batch's row at place 1."""
    value_name, colon, row = name.rpartition(":")
    if colon and row.strip().isdecimal():
        return value_name, int(row) - 1
    return name, None


def row_endings(scenario: Scenario, rows: int) -> list[str]:
    """What a name ends in, for each row of an update."""
    return [f":{row + 1}" for row in range(rows)] if scenario.batch > 1 else [""]


def value_named(update: Update, name: str) -> float:
    value_name, row = name_and_row(name)
    return float(update[name] if row is None else update.line(row)[value_name])


def _question(update: Update, name: str) -> Question:
    calculation = "batch_loss" if name == "loss" and update.scenario.batch > 1 else name
    return Question(name, step_named(update, calculation), value_named(update, name))


def _names(update: Update, is_every: bool) -> Iterator[str]:
    layout = update.layout
    train = update.scenario.train
    rows = row_endings(update.scenario, len(update.rows))
    of_units = ["net", "out"] if is_every else ["out"]
    if not train.is_forward_only:
        of_units.append("signal")
    for row in rows:
        yield from (f"{kind}_{unit}{row}" for unit in layout.units for kind in of_units)
        if is_every:
            yield from (f"error_{unit}{row}" for unit in layout.outputs)
    yield "loss"
    if train.is_forward_only:
        return
    for parameter in layout.parameters():
        if update["unchanged"].get(parameter.name) == "frozen":
            continue
        if is_every:
            yield from (f"{kind}_{parameter.name}" for kind in ("grad", *train.rule.state))
        yield parameter.name
