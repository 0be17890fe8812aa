"""The arithmetic behind the selection, or behind the present calculation: formula, numbers, result."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from deltastep.engine.common.numbers import show
from deltastep.engine.facade import Calculation, Explainer, follows_delta_rule

from ..render.drawing import PENDING, Drawing, Line, Span, cut, more, paragraph, width_of, window
from ..view.figures import Request
from ..view.view import View
from .equations import equation_lines

HINT = "After each update this shows the arithmetic for the selected weight. ↑ and ↓ select another."
QUICK_KINDS = ("net", "out", "error", "signal")  # they need no pass over the batch
ESTIMATE_PASSES = 5  # that finite differences take
ROOM_FOR_EARLIER = 4  # lines
LEAST_SURENESS = 10  # an estimate counts where it is this many times its doubt
LAST_DIGIT = 1e-9


@dataclass(frozen=True)
class _Worked:
    """One calculation's lines."""

    equations: list[list[Line]]
    remark: list[Line]

    @property
    def lines(self) -> list[Line]:
        return [*_joined(self.equations), *self.remark]


def _joined(parts: list[list[Line]]) -> list[Line]:
    return [line for part in parts for line in part]


def _calculations(view: View) -> Request[list[Calculation]]:
    step = view.step
    selection = view.selection

    def explain() -> list[Calculation]:
        explainer = Explainer(view.update)
        if step:
            return [explainer.explain(step)]
        if selection.unit:
            return explainer.unit(selection.unit, view.place_in_batch)
        return explainer.parameter(selection.parameter)

    is_quick = step is not None and step.kind in QUICK_KINDS
    seconds = 0 if is_quick else view.seconds_for(ESTIMATE_PASSES * len(view.update.rows))
    return Request("why", (view.key, step or selection.unit or selection.parameter), seconds, explain)


def needs(view: View, width: int, height: int) -> Iterator[Request[Any]]:
    if view.update.number:
        yield _calculations(view)


def draw(view: View, width: int, height: int) -> Drawing:
    if not view.update.number:
        return Drawing("Why", paragraph(HINT, width))
    selection = view.selection
    title = f"Why {(selection.unit or selection.parameter).name}"
    calculations = view.figures.get(_calculations(view))
    if calculations is None:
        return Drawing(title, [[PENDING]])
    if view.step:
        title = calculations[0].title
        lines = _of_step(view, calculations[0], width, height)
    elif selection.unit:
        lines = _joined([_worked(view, each, width).lines for each in calculations])
    else:
        lines = _of_parameter(view, calculations, width, height)
    shown = window(len(lines), height, selection.scrolls.get("why", 0))
    corner = more(shown, len(lines))
    if corner and selection.focus != "why":
        corner += " (Tab)"
    return Drawing(title, lines[shown.start : shown.stop], corner=corner, scroll=shown.start)


def _of_step(view: View, calculation: Calculation, width: int, height: int) -> list[Line]:
    lines = _worked(view, calculation, width).lines
    claim = _claim(view)
    room = height - len(lines) - len(claim)
    if room < 0:
        return claim + lines
    return lines + claim + _earlier(view, width, room)


def _of_parameter(view: View, calculations: list[Calculation], width: int, height: int) -> list[Line]:
    """In full where there is room. Else the main lines come first, and lose their symbols if they must."""
    gradient, step = (_worked(view, each, width) for each in calculations)
    if follows_delta_rule(view.update):
        return step.lines + gradient.lines
    if len(gradient.lines + step.lines) <= height:
        return gradient.lines + step.lines
    *paths, result = gradient.equations
    delta, new_value = step.equations
    if len(result + delta) > height:
        delta = equation_lines(calculations[-1].equations[0], width, symbols=False)
    return _joined([result, delta, new_value, step.remark, *paths])


def _earlier(view: View, width: int, room: int) -> list[Line]:
    """Spare lines hold the results that led here, the latest first."""
    if room < ROOM_FOR_EARLIER or view.scenario.batch > 1:
        return []
    explainer = Explainer(view.update, estimates=False)
    lines: list[Line] = [[]]
    for index in reversed(range(view.inside or 0)[1 - room :]):
        equation = explainer.explain(view.steps[index]).equations[-1]
        lines.append([Span(cut(f"{equation.left.text} = {show(equation.result)}", width), "dim")])
    return lines


def _worked(view: View, calculation: Calculation, width: int) -> _Worked:
    equations = [equation_lines(equation, width) for equation in calculation.equations]
    if estimate := calculation.estimate:
        is_exact_zero = (
            estimate.value == calculation.equations[-1].result == 0 and estimate.doubt < LAST_DIGIT
        )
        is_sure = is_exact_zero or estimate.doubt * LEAST_SURENESS < abs(estimate.value)
        _add_estimate(equations[-1], Span(calculation.estimate_text, "good" if is_sure else "dim"), width)
    # That the loss fell is no news, but why a weight stayed is.
    style = "dim" if view.step and view.step.kind == "loss_after" else "still"
    return _Worked(equations, paragraph(calculation.remark, width, style) if calculation.remark else [])


def _add_estimate(lines: list[Line], estimate: Span, width: int) -> None:
    room = width - width_of(lines[-1]) - len(estimate.text)
    for label in ("   finite differences ", "  finite diff. "):
        if len(label) <= room:
            lines[-1] += [Span(label, "dim"), estimate]
            return
    lines.append([Span("  "), Span("finite differences ", "dim"), estimate])


def _claim(view: View) -> list[Line]:
    """The user's own value, where `check` found it to differ."""
    first = view.verdict.first if view.verdict else None
    if not first or not first.step or first.update != view.update.number:
        return []
    if view.steps.index(first.step) != view.inside:
        return []
    yours = [Span(f"{first.name}  yours ", "dim"), Span(first.typed, "error bold")]
    return [[*yours, Span("   right ", "dim"), Span(first.right, "good bold")]]
