"""The network as a diagram, or as a summary where it is too large to draw."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from deltastep.engine.common.arrays import Flags, Floats, Integers
from deltastep.engine.common.numbers import brief, show
from deltastep.engine.facade import PARAMETER_KINDS, UNIT_KINDS, Step, Unit, layer_deltas, layer_weights

from ..render.canvas import DOTS_ACROSS, DOTS_DOWN, Canvas
from ..render.drawing import Drawing, Span, left, squeeze
from ..view.clicks import Select
from ..view.view import View

MOST_EDGES = 12  # of a layer with more, only the strongest and the lit ones are drawn
MOST_LAYERS = 20  # in a summary
# Columns
GAPS = range(4, 41)
NODE_WIDTHS = range(4, 19)
VALUE_WIDTH = 7
VALUES_FROM = VALUE_WIDTH + 2
WHOLE_LEGEND_FROM = 45
# Shares of the largest weight
WEAK = 0.15
STRONG = 0.6

LIT = "still bold"
STROKE_ORDER = ("edge", "down", "up", "down bold", "up bold", LIT)  # a later one covers an earlier


class Column(NamedTuple):
    names: Sequence[str]
    left: int
    width: int
    rows: Integers


def draw(view: View, width: int, height: int) -> Drawing:
    blocks = view.layout.blocks
    layers = [view.layout.inputs, *(block.layer.units for block in blocks)]
    room = (width - GAPS[0] * len(blocks)) // len(layers)
    if max(map(len, layers)) > height or room < NODE_WIDTHS[0]:
        return _summary(view)
    has_values = view.update.number > 0 and room >= VALUES_FROM
    value_width = VALUE_WIDTH if has_values else 0
    widths = [min(max(map(cell_len, names)) + value_width, room, NODE_WIDTHS[-1]) for names in layers]
    columns = _spread(layers, widths, width, height)
    canvas = Canvas(width, height)
    _draw_edges(view, canvas, columns)
    _draw_nodes(view, canvas, columns, has_values)
    return Drawing("Network", canvas.lines(), corner=_legend(view, width))


def _legend(view: View, width: int) -> str:
    if any(block.weights > MOST_EDGES for block in view.layout.blocks):
        return "strongest weights only"
    return "dashed: negative, thick: strong" if width >= WHOLE_LEGEND_FROM else "dashed: negative"


def _spread(layers: Sequence[Sequence[str]], widths: list[int], width: int, height: int) -> list[Column]:
    gaps = len(layers) - 1
    gap = min((width - sum(widths)) // gaps, GAPS[-1])
    start = (width - sum(widths) - gap * gaps) // 2
    columns = []
    for names, size in zip(layers, widths, strict=True):
        rows = ((np.arange(len(names)) + 0.5) * height / len(names)).astype(int)
        columns.append(Column(names, start, size, rows))
        start += size + gap
    return columns


def _draw_edges(view: View, canvas: Canvas, columns: list[Column]) -> None:
    layers = [layer_weights(view.network, block) for block in view.layout.blocks]
    largest = max(float(np.abs(np.nan_to_num(weights)).max()) for weights in layers)
    strokes: dict[str, list[Floats]] = {style: [] for style in STROKE_ORDER}
    for layer, (sources, units) in enumerate(pairwise(columns)):
        weights = layers[layer]
        start = sources.left + sources.width
        gap = units.left - start
        along = np.linspace(0, 1, max(gap * DOTS_ACROSS, canvas.down))
        x = start * DOTS_ACROSS + 1 + along * (gap * DOTS_ACROSS - 3)  # a dot clear of each label
        is_lit = _lit_edges(view, layer)
        is_drawn = is_lit.copy()
        is_drawn.flat[np.abs(weights).ravel().argsort()[-MOST_EDGES:]] = True
        for source, unit in np.argwhere(is_drawn):
            weight = float(weights[source, unit])
            first_y = sources.rows[source] * DOTS_DOWN + (DOTS_DOWN - 1) / 2
            y = first_y + along * (units.rows[unit] - sources.rows[source]) * DOTS_DOWN
            strength = np.divide(abs(weight), largest) if weight else 0.0
            style = LIT if is_lit[source, unit] else _edge_style(weight, strength)
            for offset in (0, 1) if strength > STRONG else (0,):
                strokes[style].append(np.array([x, y - offset])[:, _inked(x, weight)])
    for style, parts in strokes.items():
        if parts:
            x, y = np.hstack(parts)
            canvas.points(x, y, style)


def _inked(x: Floats, weight: float) -> Flags:
    """Dashes for a negative weight, and dots for 0."""
    if weight < 0:
        return x % 6 < 3
    if weight == 0:
        return x % 4 < 0.6
    return np.full(len(x), True)


def _edge_style(weight: float, strength: float) -> str:
    colour = "up" if weight > 0 else "down"
    if strength > STRONG:
        return f"{colour} bold"
    return colour if strength > WEAK else "edge"


def _draw_nodes(view: View, canvas: Canvas, columns: list[Column], has_values: bool) -> None:
    lit_unit = _lit_unit(view)
    for column in columns:
        for place, name in enumerate(column.names):
            unit = None if column is columns[0] else view.layout.units[name]
            value = _node_value(view, unit, place).rjust(VALUE_WIDTH) if has_values else ""
            room = column.width - len(value)
            is_lit = unit and lit_unit and (unit.layer, unit.place) == (lit_unit.layer, lit_unit.place)
            style = f"{LIT} mark" if is_lit else "bar"
            label = Span(left(squeeze(name, room), room) + value, style, Select(unit) if unit else None)
            canvas.label(column.left, column.rows[place], column.width, label)


def _node_value(view: View, unit: Unit | None, place: int) -> str:
    """Of a unit, or else of the input at this place."""
    if unit and not view.knows("out", unit.layer, place):
        return "?"
    value = view.row.value("out", unit.layer, place).value if unit else view.row.source(0, place).value
    text = show(value, 3)
    return text if len(text) < VALUE_WIDTH else brief(value, 1)


def _lit_unit(view: View) -> Step | Unit | None:
    if view.step is None:
        return view.selection.unit
    return view.step if view.step.kind in UNIT_KINDS else None


def _lit_edges(view: View, layer: int) -> Flags:
    """The weights that the present calculation uses, or the selected one."""
    block = view.layout.blocks[layer]
    is_lit = np.zeros((len(block.sources), block.units), np.bool_)
    unit = _lit_unit(view)
    parameter = view.selection.parameter
    if unit is None:
        shows_parameter = view.step is None or view.step.kind in PARAMETER_KINDS
        if shows_parameter and parameter.layer == layer and parameter.source is not None:
            is_lit[parameter.source, parameter.unit] = True
        return is_lit
    kind = view.step.kind if view.step else "net"
    if kind in ("net", "again") and unit.layer == layer:
        is_lit[:, unit.place] = True
    elif kind == "signal" and unit.layer == layer - 1:
        is_lit[unit.place] = True
    return is_lit


def _summary(view: View) -> Drawing:
    layout = view.layout
    lit_layer = (view.step or view.selection.parameter).layer
    lines = [[Span(f"{len(layout.inputs):,} inputs, {layout.parameter_count:,} parameters", "dim")]]
    for layer, block in enumerate(layout.blocks[:MOST_LAYERS]):
        weights = layer_weights(view.network, block)
        heading = f"layer {layer + 1}: {block.units:,} {block.layer.activation}"
        lines.append([Span(heading, LIT if layer == lit_layer else "bold")])
        lines.append([Span("  weights ", "dim"), Span(f"{brief(weights.min())} to {brief(weights.max())}")])
        if view.update.number and view.is_whole:
            deltas = np.abs(layer_deltas(view.update, block))
            moved = f"{np.count_nonzero(deltas):,} of {deltas.size:,}, by at most {brief(deltas.max())}"
            lines.append([Span("  moved   ", "dim"), Span(moved)])
    return Drawing("Network", lines, corner="too large to draw")
