"""The rows of the data, with the one being learned marked."""

from collections.abc import Callable
from functools import lru_cache, partial

from rich.cells import cell_len

from deltastep.engine.analysis.predictions import class_of
from deltastep.engine.common.arrays import Floats
from deltastep.engine.common.numbers import show
from deltastep.engine.model.scenario import Scenario

from ..render.drawing import Drawing, Line, Span, cut, fit, left, more, restyled, right, squeeze, window
from ..state.view import View

GUTTER, MOST_COLUMNS = 7, 12


def _short(value: float) -> str:
    exact = show(value)
    return exact if len(exact) <= 7 else show(value, 4)


def _cells(scenario: Scenario, x: Floats, targets: Floats) -> list[str]:
    name = class_of(scenario, targets)
    return [*map(_short, x), *([name] if name else map(_short, targets))]


@lru_cache(1)
def _names(scenario: Scenario) -> list[str]:
    outputs = scenario.layout.outputs
    is_one = len(outputs) == 1 or class_of(scenario, scenario.data.targets[0])
    return [*scenario.inputs, *(["target"] if is_one else (f"→{unit}" for unit in outputs))]


@lru_cache(1)
def column_widths(scenario: Scenario) -> list[int]:
    """Fixed for the whole run, so that nothing jumps. Empty where a table is out of the question."""
    if len(scenario.inputs) > MOST_COLUMNS or len(names := _names(scenario)) > MOST_COLUMNS:
        return []
    data, step = scenario.data, len(scenario.data) // 200 + 1
    rows = [names, *map(partial(_cells, scenario), data.x[::step], data.targets[::step])]
    least = 7 if step > 1 else 4 if any(edit.key.startswith("data.") for edit in scenario.edits) else 2
    widths = [max(least, *map(cell_len, column)) for column in zip(*rows, strict=True)]
    edited = [len(_short(edit.value)) for edit in scenario.edits if edit.key.startswith("data.")]
    return [min(max([width, *edited]), 16) + 2 for width in widths]


def wanted_width(scenario: Scenario) -> int:
    if scenario.grid:
        return min(scenario.grid * 3, 60) + 18
    return GUTTER + sum(column_widths(scenario)) if column_widths(scenario) else 999


def draw(view: View, width: int, height: int) -> Drawing:
    session, scenario = view.session, view.scenario
    # Edits made at this update show at once, but only on a chosen row: the update itself used the old values.
    data = (
        session.timeline.eras.following(session.number).scenario
        if session.row is not None
        else view.update.scenario
    ).data
    shown, widths = session.shown_row, column_widths(scenario)
    if scenario.grid and len(scenario.given_inputs) <= scenario.grid * height:
        lines = grid_lines(data.x[shown, : len(scenario.given_inputs)], scenario.grid)
        target = class_of(scenario, data.targets[shown]) or ", ".join(map(_short, data.targets[shown, :8]))
        lines[0].append(Span(f"  row {shown + 1:,} of {len(data):,}", "dim"))
        lines[min(1, len(lines) - 1)] += [Span("  target ", "dim"), Span(target, "bold")]
        return Drawing("Inputs", lines)
    if not widths or wanted_width(scenario) > width:
        return _one_row(view, data.x[shown], data.targets[shown], width, height)
    rows, lines = window(len(data), height, shown - height // 2), []
    batch = view.update.rows[: view.place + 1]
    for row in rows:
        is_current = view.update.number > 0 and row == batch[-1]
        style = "bold" if is_current else "" if not view.update.number or row in batch else "dim"
        mark = "▶" if is_current else "•" if row in batch else " "
        cells = _cells(scenario, data.x[row], data.targets[row])
        line = [
            Span(mark, "accent"),
            Span(f"{row + 1:>{GUTTER - 1 if len(data) > 9999 else 4}}".ljust(GUTTER - 1), "dim"),
        ]
        line += [
            Span(
                right(cell, size),
                "still bold" if is_current and cell == "0" and place < len(scenario.inputs) else style,
            )
            for place, (cell, size) in enumerate(zip(cells, widths, strict=True))
        ]
        is_chosen = row == shown and session.focus == "inputs"
        lines.append(restyled(fit(line, width), "selected" * is_chosen, partial(session.select_row, row)))
    names = [cut(name, size - 2) for name, size in zip(_names(scenario), widths, strict=True)]
    headings = [
        (GUTTER + sum(widths[: place + 1]) - cell_len(name), name) for place, name in enumerate(names)
    ]
    is_scaled = scenario.dataset and scenario.dataset.scale != "none"
    return Drawing("Scaled" if is_scaled else "Inputs", lines, headings)


def _one_row(view: View, x: Floats, targets: Floats, width: int, height: int) -> Drawing:
    """For rows too wide for a table: the target, then each input by name."""
    session, names = view.session, _names(view.scenario)
    name_width = min(max(map(cell_len, names[:50])), 20)
    across = max(width // (name_width + 11), 1)
    wanted, count = _cells(view.scenario, x[:0], targets), -(-len(names) // across)
    parameter = session.parameter
    followed = (
        parameter.source
        if parameter.layer == 0 and parameter.source and "inputs" not in session.scrolls
        else None
    )
    keep = None if followed is None else (len(wanted) + followed) // across
    shown = window(count, height, session.scrolls.get("inputs", 0), keep)
    lines = []
    for line in shown:
        spans = []
        for at in range(line * across, min((line + 1) * across, len(names))):
            place = at - len(wanted)  # below 0, a target
            name = names[place] if place < 0 else left(squeeze(names[place], name_width), name_width)
            cell = wanted[at] if place < 0 else _short(x[place])
            value = right(cell, width // across - 2 - cell_len(name))
            spans += [
                Span(name, "dim"),
                Span(f"{value}  ", "bold" if place < 0 else "still" if cell == "0" else ""),
            ]
        lines.append(spans)
    scaled = "scaled " * bool(view.scenario.dataset and view.scenario.dataset.scale != "none")
    return Drawing(
        f"Inputs, row {session.shown_row + 1:,}", lines, corner=(scaled + more(shown, count)).strip()
    )


def grid_lines(values: Floats, columns: int, toggle: Callable[[int], object] | None = None) -> list[Line]:
    def cell(place: int) -> Span:
        is_lit = values[place] > 0.5
        return Span(
            "██ " if is_lit else "·· ", "up" if is_lit else "dim", toggle and (partial(toggle, place))
        )

    return [
        [cell(place) for place in range(first, first + columns)] for first in range(0, len(values), columns)
    ]
