"""The network as a diagram, or as a summary where it is too large to draw."""

from functools import partial

import numpy as np
from rich.cells import cell_len

from deltastep.engine.common.arrays import Flags
from deltastep.engine.common.numbers import brief, show
from deltastep.engine.explain.steps import PARAMETER_KINDS, UNIT_KINDS
from deltastep.engine.model.layout import Block

from ..render.canvas import Canvas
from ..render.drawing import Drawing, Span, left, squeeze
from ..state.view import View

MOST_EDGES = 12  # of a layer with more, only the strongest and the lit ones are drawn


def draw(view: View, width: int, height: int) -> Drawing:
    layout = view.layout
    columns = [layout.inputs, *(block.layer.units for block in layout.blocks)]
    room = (width - 4 * len(layout.blocks)) // len(columns)
    if max(map(len, columns)) > height or room < 4:
        return _summary(view)
    has_values = view.update.number > 0 and room >= 9
    sizes = [min(max(map(cell_len, names)) + 7 * has_values, room, 18) for names in columns]
    canvas, gap = Canvas(width, height), min((width - sum(sizes)) // len(layout.blocks), 40)
    first = (width - sum(sizes) - gap * len(layout.blocks)) // 2
    lefts = [first + sum(sizes[:place]) + gap * place for place in range(len(columns))]
    rows = [((np.arange(len(names)) + 0.5) * height / len(names)).astype(int) for names in columns]
    largest = max(
        float(np.abs(np.nan_to_num(block.matrix(view.network.weights)[:-1])).max()) for block in layout.blocks
    )
    strokes: dict[str, list[np.ndarray]] = {
        style: [] for style in ("edge", "down", "up", "down bold", "up bold", "still bold")
    }
    for layer, block in enumerate(layout.blocks):
        along, lit = np.linspace(0, 1, 2 * max(gap, height * 2)), _lit_edges(view, layer, block)
        x = (lefts[layer] + sizes[layer]) * 2 + 1 + along * (gap * 2 - 3)
        weights = block.matrix(view.network.weights)[:-1]
        is_drawn = lit.copy()
        is_drawn.flat[np.abs(weights).ravel().argsort()[-MOST_EDGES:]] = True
        for (source, unit), weight in np.ndenumerate(weights):
            if is_drawn[source, unit]:
                y = rows[layer][source] * 4 + 1.5 + along * (rows[layer + 1][unit] - rows[layer][source]) * 4
                kept = x % 6 < 3 if weight < 0 else x % 4 < 0.6 if weight == 0 else x >= 0
                strength = abs(weight) / largest if weight else 0
                style = (
                    "edge"
                    if not strength > 0.15
                    else ("up" if weight > 0 else "down") + " bold" * int(strength > 0.6)
                )
                for thickness in range(1 + int(strength > 0.6)):
                    strokes["still bold" if lit[source, unit] else style].append(
                        np.array([x, y - thickness])[:, kept]
                    )
    for style, parts in strokes.items():
        if parts:
            canvas.points(*np.hstack(parts), style)  # type: ignore[call-arg]
    for column, names in enumerate(columns):
        for place, name in enumerate(names):
            value = _node_value(view, column - 1, place) if has_values else ""
            text = left(squeeze(name, sizes[column] - len(value)), sizes[column] - len(value)) + value
            unit = layout.units[name] if column else None
            is_lit = unit is not None and _lit_unit(view) == (unit.layer, unit.place)
            click = unit and (partial(view.session.select, unit))
            canvas.label(
                lefts[column],
                rows[column][place],
                text,
                sizes[column],
                "still bold mark" if is_lit else "bar",
                click or None,
            )
    legend = "dashed: negative" + ", thick: strong" * (width > 44)
    if any(block.weights > MOST_EDGES for block in layout.blocks):
        legend = "strongest weights only"
    return Drawing("Network", canvas.lines(), corner=legend)


def _node_value(view: View, layer: int, place: int) -> str:
    if layer >= 0 and not view.knows("out", layer, place):
        return "?".rjust(7)
    value = (view.row.value("out", layer, place) if layer >= 0 else view.row.source(0, place)).value
    return (show(value, 3) if len(show(value, 3)) < 7 else brief(value, 1)).rjust(7)


def _lit_unit(view: View) -> tuple[int, int] | None:
    if view.step:
        return (view.step.layer, view.step.place) if view.step.kind in UNIT_KINDS else None
    return view.session.unit and (view.session.unit.layer, view.session.unit.place)


def _lit_edges(view: View, layer: int, block: Block) -> Flags:
    """The weights that the present calculation uses, or the selected one."""
    lit, unit, parameter = (
        np.zeros((len(block.sources), block.units), np.bool_),
        _lit_unit(view),
        view.session.parameter,
    )
    kind = view.step.kind if view.step else "net" if unit else "delta"
    if kind in PARAMETER_KINDS and parameter.layer == layer and parameter.source is not None:
        lit[parameter.source, parameter.unit] = True
    elif unit and kind in ("net", "again") and unit[0] == layer:
        lit[:, unit[1]] = True
    elif unit and kind == "signal" and unit[0] == layer - 1:
        lit[unit[1]] = True
    return lit


def _summary(view: View) -> Drawing:
    lines = [[Span(f"{len(view.layout.inputs):,} inputs, {view.layout.parameter_count:,} parameters", "dim")]]
    for layer, block in enumerate(view.layout.blocks[:20]):
        weights = block.matrix(view.network.weights)[:-1]
        is_lit = layer == (view.step.layer if view.step else view.session.parameter.layer)
        lines.append(
            [
                Span(
                    f"layer {layer + 1}: {block.units:,} {block.layer.activation}",
                    "still bold" if is_lit else "bold",
                )
            ]
        )
        lines.append([Span("  weights ", "dim"), Span(f"{brief(weights.min())} to {brief(weights.max())}")])
        if view.update.number and view.is_whole:
            deltas = np.abs(block.matrix(view.update.section("delta"))[:-1])
            lines.append(
                [
                    Span("  moved   ", "dim"),
                    Span(
                        f"{np.count_nonzero(deltas):,} of {deltas.size:,}, by at most {brief(deltas.max())}"
                    ),
                ]
            )
    return Drawing("Network", lines, corner="too large to draw")
