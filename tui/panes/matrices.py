"""The Why pane in matrix notation: a layer's calculation, with as much of it as there is room for."""

from collections.abc import Iterator
from itertools import product

from deltastep.engine.facade import Detail, LayerCalculation, MatrixEquation, MatrixWriter, fitted

from ..render.drawing import Line, Span, paragraph, width_of

STYLES = {"name": "bold", "formula": "dim", "numbers": "", "result": "bold"}
FEWEST_ROWS = 3  # two of a tall matrix, and the dots for the rest


def calculation_lines(
    calculations: list[LayerCalculation], width: int, height: int, digits: int
) -> list[Line]:
    """In full where that fits. Else the later equations lose their numbers, and tall matrices their rows."""
    equations = [equation for each in calculations for equation in each.equations]
    remarks = [line for each in calculations if each.remark for line in paragraph(each.remark, width)]
    whole = fitted(equations, width, digits)
    full = _set_out(whole, equations, width, Detail.FULL)
    if _height(full) <= height:
        return _joined(full, height - len(remarks)) + remarks
    compact = _set_out(whole, equations, width, Detail.COMPACT)
    if _height(compact) <= height:
        return _joined(compact, height - len(remarks)) + remarks
    for parts in _summaries(whole, equations, width):
        if _height(parts) <= height:
            break
    return [*_joined(parts, height - len(remarks)), *remarks, *_working(full)]


def _summaries(
    whole: MatrixWriter, equations: list[MatrixEquation], width: int
) -> Iterator[list[list[Line]]]:
    """Ever shorter ones."""
    short = MatrixWriter(whole.decimals, FEWEST_ROWS, whole.columns)
    main = [equation for equation in equations if not equation.is_minor]
    for chosen, writer in product((equations, main), (whole, short)):
        compact = _set_out(writer, chosen, width, Detail.COMPACT)
        results = _set_out(writer, chosen, width, Detail.RESULT)
        for count in range(len(chosen), -1, -1):
            yield compact[:count] + results[count:]


def _height(parts: list[list[Line]]) -> int:
    return sum(map(len, parts))


def _working(full: list[list[Line]]) -> list[Line]:
    """What was left out follows, for those who scroll."""
    return [[], [Span("In full:", "dim")], *_joined(full, 0)]


def _set_out(
    writer: MatrixWriter, equations: list[MatrixEquation], width: int, detail: Detail
) -> list[list[Line]]:
    return [list(_lines(writer, equation, width, detail)) for equation in equations]


def _lines(writer: MatrixWriter, equation: MatrixEquation, width: int, detail: Detail) -> Iterator[Line]:
    sizes = writer.sizes(equation)
    for marks in writer.lines(equation, width, detail):
        line = [Span(mark.text, STYLES[mark.role]) for mark in marks]
        note = Span(f"   ({sizes})", "dim")
        if sizes and width_of([*line, note]) <= width:
            line.append(note)
            sizes = ""
        yield line


def _joined(parts: list[list[Line]], height: int) -> list[Line]:
    """With an empty line between them, if they still fit."""
    gap: list[Line] = [[]] if _height(parts) + len(parts) - 1 <= height else []
    return [line for part in parts for line in [*gap, *part]][len(gap) :]
