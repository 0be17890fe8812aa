"""An equation as lines: its formula, the same with numbers, and its result."""

from collections.abc import Sequence

from rich.cells import cell_len

from deltastep.engine.common.numbers import show
from deltastep.engine.facade import Equation, Piece

from ..render.drawing import Line, Span, width_of

EQUALS = " = "
GAP = "  "


def equation_lines(equation: Equation, width: int, symbols: bool = True) -> list[Line]:
    """Forms share a line while they fit. Otherwise each starts under the first equals sign."""
    forms = equation.forms()
    # Of fewer than three forms, the first is the only working there is.
    styled = list(zip(forms, ("dim", "", "bold")[-len(forms) :], strict=True))
    if not symbols:
        styled = styled[-2:]
    lines = [[Span(equation.left.text, "bold")]]
    indent = min(cell_len(equation.left.text), width // 4)
    for place, (form, style) in enumerate(styled):
        size = len(EQUALS) + sum(cell_len(piece.text) for piece in form)
        if place and width_of(lines[-1]) + size > width:
            lines.append([Span(" " * (min(indent, width - size) if size <= width else indent))])
        lines[-1].append(Span(EQUALS, "dim"))
        _flow(lines, form, style, width, indent + len(EQUALS))
    return lines


def result_lines(equations: Sequence[Equation], width: int) -> list[Line]:
    """Only what each comes to, as many on a line as fit."""
    lines: list[Line] = []
    for equation in equations:
        entry = [Span(equation.left.text, "bold"), Span(EQUALS, "dim"), Span(show(equation.result))]
        if lines and width_of([*lines[-1], Span(GAP), *entry]) <= width:
            lines[-1] += [Span(GAP), *entry]
        else:
            lines.append(entry)
    return lines


def _flow(lines: list[Line], pieces: Sequence[Piece], style: str, width: int, indent: int) -> None:
    used = width_of(lines[-1])
    for piece in pieces:
        if used + cell_len(piece.text) > width and used > indent:
            lines.append([Span(" " * indent)])
            used = indent
        lines[-1].append(Span(piece.text, "still bold mark" if piece.is_zero_factor else style))
        used += cell_len(piece.text)
