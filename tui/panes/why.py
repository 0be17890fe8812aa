"""The arithmetic behind the selection, or behind the present calculation: formula, numbers, result."""

from collections.abc import Sequence

from rich.cells import cell_len

from deltastep.engine.common.numbers import show
from deltastep.engine.explain.calculation import Calculation, Explainer
from deltastep.engine.explain.parameters import follows_delta_rule
from deltastep.engine.explain.terms import Equation, Piece

from ..render.drawing import Drawing, Line, Span, cut, more, paragraph, width_of, window
from ..state.view import View


def draw(view: View, width: int, height: int) -> Drawing:
    session, explainer, step = view.session, view.explainer, view.step
    chosen = session.unit or session.parameter
    if not view.update.number:
        hint = "After each update this shows the arithmetic for the selected weight. ↑ and ↓ select another."
        return Drawing("Why", paragraph(hint, width))

    def explain() -> list[Calculation]:
        if step:
            return [explainer.explain(step)]
        return explainer.unit(session_unit, view.place) if session_unit else explainer.parameter(parameter)

    session_unit, parameter = session.unit, session.parameter
    seconds = (
        view.seconds(5 * len(view.update.rows))
        if not step or step.kind not in ("net", "out", "error", "signal")
        else 0
    )
    calculations = session.figures.get("why", (view.key, step or chosen), seconds, explain)
    title = calculations[0].title if step and calculations else f"Why {chosen.name}"
    if calculations is None:
        return Drawing(title, [[Span("…", "dim")]])
    lines = _arranged(view, calculations, width, height)
    shown = window(len(lines), height, session.scrolls.get("why", 0))
    session.scrolls["why"] = shown.start
    corner = more(shown, len(lines))
    return Drawing(
        title,
        lines[shown.start : shown.stop],
        corner=corner + " (Tab)" * bool(corner and session.focus != "why"),
    )


def _arranged(view: View, calculations: list[Calculation], width: int, height: int) -> list[Line]:
    """In full where there is room. Else the main lines come first, and lose their symbols if they must."""
    blocks = [_block(view, calculation, width) for calculation in calculations]
    full = [line for block in blocks for lines in block for line in lines]
    if view.step:
        claim = _claim(view, width)
        if len(claim + full) > height:
            return claim + full
        return full + claim + _earlier(view, width, height - len(full + claim))
    if view.session.unit:
        return full
    gradient, step = blocks
    if follows_delta_rule(view.update):
        return [line for lines in (*step, *gradient) for line in lines]
    if len(full) <= height:
        return full
    is_tight = len(gradient[-1]) + len(step[0]) > height
    step[0] = equation_lines(calculations[1].equations[0], width, symbols=not is_tight)
    return [line for lines in (gradient[-1], *step, *gradient[:-1]) for line in lines]


def _earlier(view: View, width: int, room: int) -> list[Line]:
    """Spare lines hold the results that led here, the latest first."""
    inside, lines = view.session.inside or 0, list[Line]()
    if room < 4 or view.scenario.batch > 1:
        return []
    explainer = Explainer(view.update, estimates=False)
    for index in range(inside - 1, max(inside - room, -1), -1):
        equation = explainer.explain(explainer.steps[index]).equations[-1]
        lines.append([Span(cut(f"{equation.left.text} = {show(equation.result)}", width), "dim")])
    return [[], *lines]


def _block(view: View, calculation: Calculation, width: int) -> list[list[Line]]:
    parts = [equation_lines(equation, width) for equation in calculation.equations]
    if estimate := calculation.estimate_text:
        room = width - width_of(parts[-1][-1])
        label = next(
            (text for text in ("   finite differences ", "  finite diff. ") if len(text + estimate) <= room),
            "",
        )
        parts[-1] += [] if label else [[Span("  ")]]
        parts[-1][-1] += [
            Span(label or "finite differences ", "dim"),
            Span(estimate, "dim" if estimate[0].isalpha() else "good"),
        ]
    if calculation.remark:
        parts.append(
            paragraph(
                calculation.remark, width, "still" if "loss" not in calculation.title.lower() else "dim"
            )
        )
    return parts


def _claim(view: View, width: int) -> list[Line]:
    """The user's own value, where `check` found it to differ."""
    first = view.session.verdict and view.session.verdict.first
    if not first or not first.step or first.update != view.update.number:
        return []
    if view.session.steps.index(first.step) != view.session.inside:
        return []
    return [
        [
            Span(f"{first.name}  yours ", "dim"),
            Span(first.typed, "error bold"),
            Span("   right ", "dim"),
            Span(first.right, "good bold"),
        ]
    ]


def equation_lines(equation: Equation, width: int, symbols: bool = True) -> list[Line]:
    """Forms share a line while they fit. Otherwise each starts under the first equals sign."""
    forms = equation.forms()
    forms = forms[1:] if not symbols and len(forms) == 3 else forms
    lines, indent = [[Span(equation.left.text, "bold")]], min(cell_len(equation.left.text), width // 4)
    sizes = [sum(cell_len(piece.text) for piece in form) + 3 for form in forms]
    for place, (form, size) in enumerate(zip(forms, sizes, strict=True)):
        if place and width_of(lines[-1]) + size > width:
            lines.append([Span(" " * (min(indent, width - size) if size <= width else indent))])
        lines[-1].append(Span(" = ", "dim"))
        _flow(
            lines,
            form,
            "bold" if place == len(forms) - 1 else "dim" if not place and len(forms) == 3 else "",
            width,
            indent + 3,
        )
    return lines


def _flow(lines: list[Line], pieces: Sequence[Piece], style: str, width: int, indent: int) -> None:
    used = width_of(lines[-1])
    for piece in pieces:
        if used + cell_len(piece.text) > width and used > indent:
            lines.append([Span(" " * indent)])
            used = indent
        lines[-1].append(Span(piece.text, "still bold mark" if piece.is_zero_factor else style))
        used += cell_len(piece.text)
