"""The arithmetic behind the selection, or behind the present calculation: formula, numbers, result."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from deltastep.engine.common.numbers import show
from deltastep.engine.facade import (
    MOST_SHOWN,
    Calculation,
    Explainer,
    LayerExplainer,
    Parameter,
    Unit,
    follows_delta_rule,
)

from ..render.drawing import PENDING, Drawing, Line, Span, cut, more, paragraph, width_of, window
from ..view.figures import Request
from ..view.view import View
from .equations import equation_lines, is_first_lesson, result_lines
from .matrices import calculation_lines

QUICK_KINDS = ("net", "out", "error", "signal")  # they need no pass over the batch
ESTIMATE_PASSES = 5  # that finite differences take
ROOM_FOR_EARLIER = 4  # lines
MOST_LINES_FOR_MATRICES = 20
SECONDS_A_WEIGHT = 1e-7  # for a layer's arrays under any optimiser
SECONDS_A_CELL = 5e-5  # to redo and set out one number of a result


class _Worked(NamedTuple):
    """One calculation's lines."""

    equations: list[list[Line]]
    remark: list[Line]

    @property
    def lines(self) -> list[Line]:
        return [*_joined(self.equations), *self.remark]


def _joined(parts: list[list[Line]]) -> list[Line]:
    return [line for part in parts for line in part]


def _subject(view: View) -> Unit | Parameter:
    """Where nothing learns, all there is to tell of a weight is its part in its unit's net."""
    selection = view.selection
    parameter = selection.parameter
    if selection.unit or not view.is_forward_only:
        return selection.unit or parameter
    return view.layout.units[view.scenario.layers[parameter.layer].units[parameter.unit or 0]]


def _calculations(view: View) -> Request[list[Calculation]]:
    step = view.step
    subject = _subject(view)

    def explain() -> list[Calculation]:
        explainer = Explainer(view.update, derivatives=not is_first_lesson(view))
        if step:
            return [explainer.explain(step)]
        if isinstance(subject, Unit):
            return explainer.unit(subject, view.place_in_batch)
        return explainer.parameter(subject)

    is_quick = step is not None and step.kind in QUICK_KINDS
    seconds = 0 if is_quick else view.seconds_for(ESTIMATE_PASSES * len(view.update.rows))
    return Request("why", (view.key, step or subject, view.shows_derivatives), seconds, explain)


def _by_layer(view: View, width: int, height: int) -> Request[tuple[str, list[Line]]]:
    """The title and the lines, in matrix notation."""
    step = view.step
    subject = _subject(view)

    def explain() -> tuple[str, list[Line]]:
        explainer = LayerExplainer(view.update, derivatives=not is_first_lesson(view))
        title = f"Why {subject.name}: layer {subject.layer + 1}"
        if step:
            calculations = [explainer.explain(step)]
            title = calculations[0].title
        elif isinstance(subject, Unit):
            calculations = explainer.unit(subject, view.place_in_batch)
        else:
            calculations = explainer.parameter(subject)
        return title, calculation_lines(calculations, width, height, view.digits)

    block = view.layout.blocks[step.layer if step else subject.layer]
    cells = min(block.units, MOST_SHOWN) * min(len(block.sources), MOST_SHOWN)
    seconds = 0.0
    if step is None or step.kind not in QUICK_KINDS:
        seconds = view.seconds_for(len(view.update.rows)) + view.layout.weights * SECONDS_A_WEIGHT
        seconds += cells * (len(view.update.scenario.train.rule.formulas) + 1) * SECONDS_A_CELL
    key = (view.key, step or subject, view.shows_derivatives, view.digits, width, height)
    return Request("why by layer", key, seconds, explain)


def lines_for_matrices(view: View) -> int:
    """For two equations, each with its formula above its matrices. It is the same at every step."""
    tallest = max(len(view.layout.inputs), *(block.units for block in view.layout.blocks))
    return min(2 * (tallest + 1) + tallest, MOST_LINES_FOR_MATRICES)


def needs(view: View, width: int, height: int) -> Iterator[Request[Any]]:
    if view.update.number:
        yield _by_layer(view, width, height) if view.notation == "matrix" else _calculations(view)


def draw(view: View, width: int, height: int) -> Drawing:
    selection = view.selection
    subject = _subject(view)
    title = f"Why {subject.name}"
    lines = None
    if view.notation == "matrix":
        if arrived := view.figures.get(_by_layer(view, width, height)):
            title, lines = arrived
            lines = _claim(view, width) + lines
    elif calculations := view.figures.get(_calculations(view)):
        title = calculations[0].title if view.step else title
        lines = _in_units(view, calculations, width, height)
    if lines is None:
        return Drawing(title, [[PENDING]])
    shown = window(len(lines), height, selection.scrolls.get("why", 0))
    corner = more(shown, len(lines))
    if corner and selection.focus != "why":
        corner += " (Tab)"
    return Drawing(title, lines[shown.start : shown.stop], corner=corner, scroll=shown.start)


def _in_units(view: View, calculations: list[Calculation], width: int, height: int) -> list[Line]:
    if view.step:
        return _of_step(view, calculations[0], width, height)
    if isinstance(_subject(view), Unit):
        return _joined([_worked(view, each, width).lines for each in calculations])
    return _of_parameter(view, calculations, width, height)


def _of_step(view: View, calculation: Calculation, width: int, height: int) -> list[Line]:
    worked = _worked(view, calculation, width)
    lines = worked.lines
    claim = _claim(view, width)
    room = height - len(lines) - len(claim)
    if room < 0 and calculation.remark:  # it must not be what scrolls out of sight
        first, *others = worked.equations
        return _joined([claim, first, worked.remark, *others])
    if room < 0:
        return claim + lines
    return lines + claim + _earlier(view, width, room)


def _of_parameter(view: View, calculations: list[Calculation], width: int, height: int) -> list[Line]:
    """In full where there is room. Else the main lines come first, and lose their symbols if they must."""
    worked = [_worked(view, each, width) for each in calculations]
    gradient, *between, step = worked
    if is_first_lesson(view):
        return step.lines
    if follows_delta_rule(view.update):
        return step.lines + gradient.lines
    full = _joined([each.lines for each in worked])
    if len(full) <= height:
        return full
    *paths, result = gradient.equations
    delta, new_value = step.equations
    step_equation = calculations[-1].equations[0]
    in_numbers = equation_lines(step_equation, width, view, symbols=False)
    if not between:
        for form in (delta, in_numbers):
            if len(result + form + step.remark) <= height:
                return _joined([result, form, step.remark, new_value, *paths])
    # The results that lead to the step stand in for their working, which follows for those who scroll.
    results = result_lines([each.equations[-1] for each in calculations[:-1]], width, view.digits)
    working = _joined([each.lines for each in worked[:-1]])
    bare = result_lines([step_equation], width, view.digits)
    for head in (results + delta, results + in_numbers, delta, in_numbers, bare):
        if len(head + step.remark) <= height:
            break
    rest = [] if head[-1] is delta[-1] else delta
    return _joined([head, step.remark, new_value, working, rest])


def _earlier(view: View, width: int, room: int) -> list[Line]:
    """Spare lines hold the results that led here, the latest first."""
    if room < ROOM_FOR_EARLIER or view.scenario.batch > 1:
        return []
    explainer = Explainer(view.update, estimates=False, derivatives=not is_first_lesson(view))
    lines: list[Line] = [[]]
    for index in reversed(range(view.inside or 0)[1 - room :]):
        equation = explainer.explain(view.steps[index]).equations[-1]
        lines.append(
            [Span(cut(f"{equation.left.text} = {show(equation.result, view.digits)}", width), "dim")]
        )
    return lines


def _worked(view: View, calculation: Calculation, width: int) -> _Worked:
    equations = [equation_lines(equation, width, view) for equation in calculation.equations]
    if estimate := calculation.estimate:
        is_sure = estimate.can_judge(calculation.equations[-1].result)
        _add_estimate(
            equations[-1], Span(calculation.estimate_text(view.digits), "good" if is_sure else "dim"), width
        )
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


def _claim(view: View, width: int) -> list[Line]:
    """The user's own value, where `check` found it to differ."""
    wrong = view.checked.wrong if view.checked else None
    if not wrong or (wrong.update, wrong.inside) != (view.update.number, view.inside):
        return []
    line = [Span(f"{wrong.name}  yours ", "dim"), Span(wrong.yours, "error bold")]
    line += [Span("   correct ", "dim"), Span(wrong.right, "good bold")]
    lines = [line]
    if wrong.meaning:
        meaning = Span(f"  ({wrong.meaning})", "dim")
        lines = [[*line, meaning]] if width_of(line) + len(meaning.text) <= width else [line, [meaning]]
    return [[Span(cut(wrong.code, width), "error")], *lines] if wrong.code else lines
