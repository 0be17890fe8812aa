"""Each parameter before the update, its delta, and after: as a list, or one layer as a matrix."""

import math
from functools import partial

import numpy as np
from rich.cells import cell_len

from deltastep.engine.common.numbers import brief, show
from deltastep.engine.explain.parameters import remark, shares
from deltastep.engine.model.layout import Block, Parameter

from ..render.drawing import (
    Drawing,
    Line,
    Span,
    cut,
    fit,
    left,
    more,
    number,
    restyled,
    right,
    sign_style,
    squeeze,
    window,
)
from ..state.background import INSTANT
from ..state.view import View

CELL = 7


class Table:
    def __init__(self, view: View, width: int) -> None:
        self.view, self.width, layout = view, width, view.layout
        ends = [
            layout.parameter(n)
            for b in layout.blocks[:9]
            for n in (b.parameters[b.weights - 1], b.parameters[-1])
        ]
        sources, units = (
            max(map(cell_len, names[:200])) for names in (layout.inputs, list(layout.blocks[-1].layer.units))
        )
        # A bias with a long name runs on into the next column, as its name says where it goes.
        self.names = (
            max(cell_len(each.name) for each in ends if each.source is not None or len(each.name) < 6) + 1
        )
        links = max(sources + 3, units + 3, *(cell_len(layout.link(each)) for each in ends))
        self.links = min(links, max(width - self.names - 62, 7), 30) + 1 if width >= 56 else 0
        self.decimals = min(max((width - self.names - self.links - 4) // 3 - 5, 3), 9)
        self.numbers = self.decimals + 5
        self.rest = width - 2 - self.names - self.links - 3 * self.numbers - 3
        deltas = np.abs(view.update.section("delta"))
        self.largest = float(deltas.max()) if view.update.number else 0.0
        self.is_adding = view.step is not None and view.scenario.batch > 1 and not view.knows("batch_loss")
        self.has_reasons = self._reasons_are_ready()
        era = view.session.timeline.eras.following(view.update.number)
        is_edited_here = view.is_whole and era.after == view.update.number
        self.edited = {each.at: value for each, value in era.parameters if is_edited_here}

    def _reasons_are_ready(self) -> bool:
        view, update = self.view, self.view.update
        seconds = view.seconds(len(update.rows) * 4) if len(update.rows) > 1 else view.layout.weights * 1e-8
        return view.session.figures.get("reasons", view.key, seconds, lambda: update.reasons) is not None

    def headings(self) -> list[tuple[int, str]]:
        first = 2 + self.names + self.links + 2
        names = (
            ["before", "grad so far" if self.is_adding else "delta", "after"]
            if self.view.update.number
            else ["start"]
        )
        return [(max(first + place * self.numbers, 9), name) for place, name in enumerate(names)]

    def line(self, parameter: Parameter) -> Line:
        view, session, update = self.view, self.view.session, self.view.update
        is_selected, is_long = parameter == session.parameter, cell_len(parameter.name) >= self.names
        line = [
            Span("▶ " if is_selected else "  ", "accent"),
            Span(left(parameter.name, self.names + self.links * is_long), "bold"),
            Span(left(self._link(parameter), self.links * (not is_long)), "dim"),
            Span(
                number(update.start_value(parameter), decimals=self.decimals), "dim" if update.number else ""
            ),
        ]
        if update.number:
            line += self._change(parameter) if view.has_moved(parameter) else self._to_come(parameter)
        if parameter.at in self.edited:
            line[6:] = [Span(f" ◆ set to {show(self.edited[parameter.at])}", "accent bold")]
        return restyled(
            fit(line, self.width),
            "selected" * (is_selected and not session.unit),
            partial(session.select, parameter),
        )

    def _link(self, parameter: Parameter) -> str:
        source, _, unit = self.view.layout.link(parameter).rpartition("→")
        unit = squeeze(unit, max(self.links - 2 - cell_len(source), self.links // 3))
        return f"{squeeze(source, self.links - 2 - cell_len(unit))}→{unit}"

    def _to_come(self, parameter: Parameter) -> Line:
        view, unknown = self.view, Span("  ?".ljust(self.numbers), "accent")
        if not self.is_adding:
            return [unknown, unknown]
        rows = view.place + view.knows("share", parameter.layer, parameter.number)
        if view.seconds(rows) > INSTANT / 4:
            return [Span("  …".ljust(self.numbers), "dim"), unknown]
        total = float(shares(view.update, parameter, rows).sum()) if rows else 0.0
        return [
            Span(number(total, signed=True, decimals=self.decimals), sign_style(total)),
            unknown,
            Span(f" sum of {rows} of {len(view.update.rows)} rows", "dim"),
        ]

    def _change(self, parameter: Parameter) -> Line:
        update = self.view.update
        delta, after = update[f"delta_{parameter.name}"], update[parameter.name]
        style = sign_style(delta)
        line = [
            Span(number(delta, signed=True, decimals=self.decimals), style),
            Span(number(after, decimals=self.decimals) + " "),
        ]
        said = (
            remark(update, parameter)
            if self.has_reasons
            else "unchanged" * (after == update.start_value(parameter))
        )
        if said.startswith("unchanged"):
            short = said if cell_len(said) <= self.rest else said.removeprefix("unchanged: ")
            short = (
                "its input is 0"
                if cell_len(short) > self.rest and " is 0" in said and "error" not in said
                else short
            )
            return [*line, Span(f"= {short}", "dim" if said.endswith("frozen") else "still bold")]
        if not math.isfinite(after):
            return [*line, Span("! not finite", "error bold")]
        arrow = Span("▲ " if delta > 0 else "▼ ", style)
        if said:
            return [
                *line,
                arrow,
                Span(said if cell_len(said) <= self.rest else said.rpartition("but ")[2], "still"),
            ]
        if abs(delta) < 1e-11 * abs(after):
            return [*line, arrow, Span("too little to see", "dim")]
        eighths = (
            max(round(abs(delta) / self.largest * 8 * min(self.rest - 1, 24)), 1)
            if self.largest < math.inf
            else 1
        )
        return [
            *line,
            arrow,
            Span("━" * (eighths // 8) + "╸" * (eighths % 8 > 0) if self.rest > 2 else "", style),
        ]


def fits_matrix(block: Block, width: int) -> bool:
    return block.units > 1 and 9 + CELL * (len(block.sources) + bool(block.biases)) <= width + 1


def draw(view: View, width: int, height: int) -> Drawing:
    session, table, count = view.session, Table(view, width), view.layout.parameter_count
    if session.is_matrix and height > 2 and fits_matrix(view.layout.blocks[session.parameter.layer], width):
        return _matrix(view, table, height)
    shown = window(count, height, session.scrolls.get("weights", 0), session.parameter.number)
    session.scrolls["weights"] = shown.start
    return Drawing(
        "Weights", [table.line(view.layout.parameter(n)) for n in shown], table.headings(), more(shown, count)
    )


def _matrix(view: View, table: Table, height: int) -> Drawing:
    """A line for each unit and a column for each input, with the selected parameter in full below."""
    session, layout, update = view.session, view.layout, view.update
    layer = session.parameter.layer
    block, lines = layout.blocks[layer], []
    for unit in window(block.units, height - 1, 0, session.parameter.unit):
        line = [Span(left(block.layer.units[unit], 8), "bold")]
        for parameter in filter(
            None,
            [*(layout.weight(layer, unit, i) for i in range(len(block.sources))), layout.bias(layer, unit)],
        ):
            before = update.start_value(parameter)
            value = update[parameter.name] if view.has_moved(parameter) else before
            text = f"{value:.3f}".replace("-", "−") if 0.0005 <= abs(value) < 9.99 else brief(value, 1)
            style = sign_style(value - before) + " mark" * (parameter == session.parameter)
            arrow = "▲" if value > before else "▼" if value < before else " "
            line.append(Span(right(text, CELL - 1) + arrow, style, partial(session.select, parameter)))
        lines.append(line)
    names = [
        cut(name, CELL - 2)
        for name in (*block.sources, *["θ" if block.layer.threshold else "bias"] * bool(block.biases))
    ]
    headings = [(8 + CELL * (place + 1) - 1 - cell_len(name), name) for place, name in enumerate(names)]
    return Drawing("Weights", [*lines, table.line(session.parameter)], headings)
