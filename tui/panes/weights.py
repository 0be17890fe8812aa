"""The parameters: as a list, or one layer as a matrix."""

from collections.abc import Iterator
from typing import Any

from rich.cells import cell_len

from deltastep.engine.common.numbers import MINUS, brief
from deltastep.engine.facade import Block, Parameter

from ..render.drawing import Drawing, Span, cut, left, more, right, sign_style, window
from ..view.clicks import Select
from ..view.figures import Request
from ..view.view import View
from .weight_lines import WeightLines

UNIT_WIDTH = 8
CELL_WIDTH = 7
# What three decimals can show in a cell
SMALLEST_PLAIN = 0.0005
LARGEST_PLAIN = 9.99
# The cost of finding why parameters stayed
PASSES_FOR_A_BATCH = 4
SECONDS_A_WEIGHT = 1e-8


def _reasons(view: View) -> Request[Any]:
    rows = len(view.update.rows)
    seconds = (
        view.seconds_for(rows * PASSES_FOR_A_BATCH) if rows > 1 else view.layout.weights * SECONDS_A_WEIGHT
    )
    return Request("reasons", view.key, seconds, lambda: view.update.reasons)


def needs(view: View, width: int, height: int) -> Iterator[Request[Any]]:
    yield _reasons(view)


def draw(view: View, width: int, height: int) -> Drawing:
    selection = view.selection
    layout = view.layout
    table = WeightLines(view, width, has_reasons=view.figures.get(_reasons(view)) is not None)
    if selection.is_matrix and _fits_as_matrix(layout.blocks[selection.parameter.layer], width, height):
        return _matrix(view, table, height)
    count = layout.parameter_count
    shown = window(count, height, selection.scrolls.get("weights", 0), selection.parameter.number)
    lines = [table.line(layout.parameter(number)) for number in shown]
    return Drawing("Weights", lines, table.headings(), more(shown, count), scroll=shown.start)


def _fits_as_matrix(block: Block, width: int, height: int) -> bool:
    columns = len(block.sources) + min(block.biases, 1)
    return block.units > 1 and height > 2 and UNIT_WIDTH + CELL_WIDTH * columns <= width


def _matrix(view: View, table: WeightLines, height: int) -> Drawing:
    """A line for each unit and a column for each input, with the selected parameter in full below."""
    layout = view.layout
    selected = view.selection.parameter
    block = layout.blocks[selected.layer]
    lines = []
    for unit in window(block.units, height - 1, 0, selected.unit):
        parameters = [layout.weight(selected.layer, unit, source) for source in range(len(block.sources))]
        if bias := layout.bias(selected.layer, unit):
            parameters.append(bias)
        name = Span(left(block.layer.units[unit], UNIT_WIDTH), "bold")
        lines.append([name, *(_cell(view, parameter) for parameter in parameters)])
    names = [cut(name, CELL_WIDTH - 2) for name in block.sources]
    if block.biases:
        names.append("θ" if block.layer.threshold else "bias")
    headings = [
        (UNIT_WIDTH + CELL_WIDTH * count - 1 - cell_len(name), name) for count, name in enumerate(names, 1)
    ]
    return Drawing("Weights", [*lines, table.line(selected)], headings)


def _arrow(before: float, after: float) -> str:
    if after > before:
        return "▲"
    return "▼" if after < before else " "


def _cell(view: View, parameter: Parameter) -> Span:
    before = view.update.start_value(parameter)
    value = view.update[parameter.name] if view.has_moved(parameter) else before
    is_plain = SMALLEST_PLAIN <= abs(value) < LARGEST_PLAIN
    text = f"{value:.3f}".replace("-", MINUS) if is_plain else brief(value, 1)
    style = sign_style(value - before)
    if parameter == view.selection.parameter:
        style += " mark"
    return Span(right(text, CELL_WIDTH - 1) + _arrow(before, value), style, Select(parameter))
