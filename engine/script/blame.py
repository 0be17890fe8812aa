"""Turns a wrong value into a line of the script, a name, and one number to show."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..checking.quantities import array_name
from ..explain.steps import Step
from .judgement.culprit import Role
from .judgement.findings import Differs
from .tape import RESULT, Line, Operation, Tape

# With these the function for the slope may be sound, and was given the wrong value.
_WRONG_ARGUMENTS = ("activation_twice", "slope_from_net", "wrong_layer_slope", "changed_in_place")
_STEPS = {"net": "net", "out": "out", "grad": "grad", "weight": "delta"}  # the others give the signal
_CLEAR_GAP = 0.1  # of the largest; the first number that is so far off is shown
_PLAIN_NAMES = {"net": "z", "out": "a"}


@dataclass(frozen=True)
class Blame:
    update: int  # counted from 1
    line: Line
    other_lines: tuple[Line, ...]  # that take part: the caller of a function, or the function
    name: str
    index: tuple[int, ...]  # of the number shown, as the script's array lies
    yours: float
    correct: float
    step: Step  # the calculation on the screen that gives it
    role: Role
    scale: float  # the script's value over the screen's, were it right


def blame_for(finding: Differs, tape: Tape) -> Blame:
    culprit = finding.culprit
    operation = culprit.operation
    line, name = _statement(operation, finding, tape)
    others: list[Line] = []
    if formula := culprit.formula:
        has_wrong_argument = any(cause.id in _WRONG_ARGUMENTS for cause in finding.causes[:1])
        others = [formula.place.line]
        if culprit.role != "net" and not has_wrong_argument:
            line, others = formula.place.line, [line]
    elif culprit.role == "out" and operation.place.line != line:
        line, others = operation.place.line, [line]
    elif culprit.role == "weight" and any(
        cause.id == "sign_reversed" and cause.part == "step" for cause in finding.causes[:1]
    ):
        others = [finding.training.answers.operation.place.line]
    gaps = np.nan_to_num(np.abs(culprit.yours - culprit.right), nan=np.inf)
    first, unit = map(int, np.unravel_index((gaps >= _CLEAR_GAP * gaps.max()).argmax(), gaps.shape))
    yours = float(np.broadcast_to(culprit.yours, gaps.shape)[first, unit])
    correct = float(np.broadcast_to(culprit.right, gaps.shape)[first, unit])
    if culprit.is_dropped:
        name = culprit.array.name_in(finding.training) or array_name("weight", *culprit.array)
    return Blame(
        finding.update + 1,
        line,
        tuple(each for each in others if each != line),
        name,
        _index(operation, yours, gaps.shape, (first, unit)),
        yours,
        correct,
        _step(finding, first, unit),
        culprit.role,
        _scale(finding, correct, first, unit),
    )


def _scale(finding: Differs, correct: float, first: int, unit: int) -> float:
    role = finding.culprit.role
    array = finding.culprit.array
    if role not in ("back", "slope", "signal", "grad"):
        return 1.0
    values = finding.comparisons[finding.update].right(role)
    on_screen = (array.of(values) if role == "grad" else values[array.layer])[first, unit]
    return correct / float(on_screen) if on_screen else 1.0


def _statement(operation: Operation, finding: Differs, tape: Tape) -> tuple[Line, str]:
    """A function that several lines call, such as one that multiplies two lists, is seldom to blame."""
    callers = defaultdict(set)
    for each in finding.comparisons[finding.update].update.operations:
        lines = [each.place.line, *each.place.callers]
        for line, caller in pairwise(lines):
            if caller != line:
                callers[line].add(caller)
    lines = list(dict.fromkeys([operation.place.line, *operation.place.callers]))
    at = 0
    while at + 1 < len(lines) and len(callers[lines[at]]) > 1 and tape.target_at(lines[at + 1]):
        at += 1
    targets = [tape.target_at(line) for line in lines[at : at + 2]]
    if at == 0:  # a line may have several statements
        targets[0] = operation.place.site.target
    return lines[at], next(filter(None, targets), _plain_name(finding))


def _plain_name(finding: Differs) -> str:
    culprit = finding.culprit
    if culprit.role in ("grad", "weight"):
        return array_name(culprit.role, *culprit.array)
    return f"{_PLAIN_NAMES.get(culprit.role, 'dz')}{culprit.array.layer + 1}"


def _index(
    operation: Operation, yours: float, shape: tuple[int, ...], place: tuple[int, int]
) -> tuple[int, ...]:
    array = np.asarray(operation.values[RESULT])
    if array.ndim == 0:
        return ()
    row, column = place
    likely = {shape: (row, column), shape[::-1]: (column, row)} if shape[0] != shape[1] else {}
    for index in (likely.get(array.shape), (row, column), (column, row)):
        if (
            index
            and array.ndim == 2
            and all(np.less(index, array.shape))
            and np.isclose(array[index], yours, atol=0)
        ):
            return index
    matches = np.argwhere(np.isclose(array, yours, rtol=1e-6, atol=0))
    return tuple(matches[0].tolist()) if len(matches) else ()


def _step(finding: Differs, first: int, unit: int) -> Step:
    culprit = finding.culprit
    layer = culprit.array.layer
    kind = _STEPS.get(culprit.role, "signal")
    if kind not in ("grad", "delta"):
        return Step(kind, layer, unit, first)
    parameter = culprit.array.parameter(finding.rule.scenario.layout, first, unit)
    return Step(kind, layer, parameter.number if parameter else 0)
