"""An equation as lines: its formula, the same with numbers, and its result."""

from collections.abc import Sequence

from deltastep.engine.common.numbers import show
from deltastep.engine.facade import Equation, Piece, follows_delta_rule, noise_of

from ..render.drawing import Line, Span, cell_len, flowed, width_of
from ..view.view import View

EQUALS = " = "
GAP = 2


def is_first_lesson(view: View) -> bool:
    """The delta rule is taught before derivatives are."""
    return follows_delta_rule(view.update) and not view.shows_derivatives


def equation_lines(equation: Equation, width: int, view: View, symbols: bool = True) -> list[Line]:
    """Forms share a line while they fit. Otherwise each starts under the first equals sign."""
    forms = equation.forms(
        decimals=view.digits, noise=noise_of(view.update, view.digits) if is_first_lesson(view) else 0.0
    )
    # Of fewer than three forms, the first is the only working there is.
    styled = list(zip(forms, ("dim", "", "bold")[-len(forms) :], strict=True))
    if not symbols:
        styled = styled[-2:]
    lines = [[Span(equation.left.text, "bold")]]
    indent = min(cell_len(equation.left.text), width // 4)
    for place, (form, style) in enumerate(styled):
        size = len(EQUALS) + cell_len(form.text)
        if place and width_of(lines[-1]) + size > width:
            lines.append([Span(" " * (min(indent, width - size) if size <= width else indent))])
        lines[-1].append(Span(f" {form.sign} ", "dim"))
        _flow(lines, form.pieces, style, width, indent + len(EQUALS))
    return lines


def result_lines(equations: Sequence[Equation], width: int, digits: int) -> list[Line]:
    """Only what each comes to."""
    entries = (
        [Span(each.left.text, "bold"), Span(EQUALS, "dim"), Span(show(each.result, digits))]
        for each in equations
    )
    return flowed(entries, width, GAP)


def _flow(lines: list[Line], pieces: Sequence[Piece], style: str, width: int, indent: int) -> None:
    used = width_of(lines[-1])
    for piece in pieces:
        if used + cell_len(piece.text) > width and used > indent:
            lines.append([Span(" " * indent)])
            used = indent
        lines[-1].append(Span(piece.text, "still bold mark" if piece.is_zero_factor else style))
        used += cell_len(piece.text)
