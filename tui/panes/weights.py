"""The parameters: as a list, or one layer as a matrix."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from deltastep.engine.common.numbers import brief, show
from deltastep.engine.facade import Block, Parameter

from ..render.drawing import Drawing, Span, cell_len, cut, left, more, right, sign_style, window
from ..view.clicks import Select
from ..view.figures import Request
from ..view.view import View
from .weight_lines import USED, USED_STYLE, WeightLines

SHORT_FORMULA = 3  # parameters: two weights and a bias
UNIT_WIDTH = 8
CELL_MARGIN = 5  # beyond its decimals: a mark, a sign, a digit, the point and an arrow
FEWEST_CELL_DECIMALS = 3  # that a narrow pane cuts a cell to, and that set the least width of any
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
    block = layout.blocks[_in_sight(table).layer]
    if selection.is_matrix and (decimals := _cell_decimals(block, view, width, height)):
        return _matrix(view, table, height, decimals)
    count = layout.parameter_count
    shown = window(count, height, selection.scrolls.get("weights", 0), selection.parameter.number)
    used = list(islice(chain(*table.used), height))
    if all(number in shown for number in used):
        numbers = list(shown)
    else:
        shown = _moved_to(used, shown, count)
        numbers = _gathered(used, None if selection.unit else selection.parameter.number, shown)
    lines = [table.line(layout.parameter(number)) for number in numbers]
    corner = more(shown, count) if numbers == list(shown) else f"{count - len(numbers):,} more"
    return Drawing("Weights", lines, table.headings(), corner, scroll=shown.start)


def _moved_to(used: list[int], shown: range, count: int) -> range:
    """Just far enough to hold the last of them, but never past the first."""
    height = len(shown)
    return window(count, height, window(count, height, shown.start, max(used)).start, min(used))


def _gathered(used: list[int], selected: int | None, shown: range) -> list[int]:
    """The formula's parameters and the selected one, however far apart. Their neighbours fill the rest."""
    wanted = list(used)
    if selected is not None:
        # In a long formula the selection takes the place of a late term, but it displaces no short one's.
        wanted.insert(max(len(shown) - 1, SHORT_FORMULA), selected)
    return sorted(list(dict.fromkeys([*wanted, *shown]))[: len(shown)])


def _in_sight(table: WeightLines) -> Parameter:
    """The parameter whose layer and unit the matrix shows."""
    view = table.view
    return view.layout.parameter(table.used[0][0]) if table.used else view.selection.parameter


def _cell_width(decimals: int) -> int:
    return max(decimals, FEWEST_CELL_DECIMALS) + CELL_MARGIN


def _cell_decimals(block: Block, view: View, width: int, height: int) -> int | None:
    """As many of the digits as fit, or None if this layer cannot be shown as a matrix."""
    columns = len(block.sources) + min(block.biases, 1)
    room = (width - UNIT_WIDTH) // columns - CELL_MARGIN
    fits = block.units > 1 and height > 2 and room >= FEWEST_CELL_DECIMALS
    return min(room, view.digits) if fits else None


def _matrix(view: View, table: WeightLines, height: int, decimals: int) -> Drawing:
    """A line for each unit and a column for each input, with the selected parameter in full below."""
    layout = view.layout
    selected = view.selection.parameter
    layer = _in_sight(table).layer
    block = layout.blocks[layer]
    cell_width = _cell_width(decimals)
    shown = window(block.units, height - 1, 0, _in_sight(table).unit)
    lines = []
    for unit in shown:
        parameters = [layout.weight(layer, unit, source) for source in range(len(block.sources))]
        if bias := layout.bias(layer, unit):
            parameters.append(bias)
        name = Span(left(block.layer.units[unit], UNIT_WIDTH), "bold")
        lines.append([name, *(_cell(table, parameter, decimals) for parameter in parameters)])
    names = [cut(name, cell_width - 2) for name in block.sources]
    if block.biases:
        names.append("θ" if block.layer.threshold else "bias")
    headings = [
        (UNIT_WIDTH + cell_width * count - 1 - cell_len(name), name) for count, name in enumerate(names, 1)
    ]
    return Drawing("Weights", [*lines, table.line(selected)], headings, more(shown, block.units))


def _arrow(before: float, after: float) -> str:
    if after > before:
        return "▲"
    return "▼" if after < before else " "


def _cell(table: WeightLines, parameter: Parameter, decimals: int) -> Span:
    view = table.view
    before = view.update.start_value(parameter)
    value = view.update[parameter.name] if view.has_moved(parameter) else before
    room = _cell_width(decimals) - 1
    text = show(value, decimals)
    if len(text) >= room:
        text = brief(value, max(decimals - CELL_MARGIN, 1))
    style = sign_style(value - before)
    if table.is_used(parameter):
        text = USED + text if len(text) < room else text
        style = USED_STYLE
    if parameter == view.selection.parameter:
        style += " mark"
    return Span(right(text, room) + _arrow(before, value), style, Select(parameter))
