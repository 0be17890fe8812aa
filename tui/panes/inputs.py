"""The rows of the data, with the one being learned marked."""

from functools import lru_cache, partial

from deltastep.engine.common.arrays import Floats
from deltastep.engine.common.numbers import show
from deltastep.engine.facade import (
    USUAL_DIGITS,
    DataCell,
    Rows,
    Scenario,
    class_of,
    scenario_after,
    target_of,
)

from ..render.drawing import (
    MEASURED,
    Drawing,
    Line,
    Span,
    cell_len,
    cut,
    fit,
    left,
    more,
    restyled,
    right,
    squeeze,
    window,
)
from ..view.clicks import FlipCell, SelectRow
from ..view.view import LIT_ABOVE, View

ALWAYS_SHOWN = 4  # rows of so small a table
GUTTER = 7  # for the mark and the row's number
MOST_COLUMNS = 12
LONGEST_NUMBER = 7  # characters; a longer one is rounded
ROUNDED_DECIMALS = 4
WIDEST_COLUMN = 16
GAP = 2
# One row alone
WIDEST_NAME = 20
VALUE_WIDTH = 11
LINES_FOR_ONE_ROW = range(4, 9)
# As a picture
GRID_CELL = 3  # columns
WIDEST_GRID = 60
CAPTION_WIDTH = 18
CAPTION_TARGETS = 8


def _short(value: float, digits: int = USUAL_DIGITS) -> str:
    exact = show(value, digits)
    return exact if len(exact) <= LONGEST_NUMBER else show(value, min(digits, ROUNDED_DECIMALS))


def _target_cells(scenario: Scenario, targets: Floats, digits: int) -> list[str]:
    name = class_of(scenario, targets)
    return [name] if name else [_short(value, digits) for value in targets]


def _cells(scenario: Scenario, x: Floats, targets: Floats, digits: int = USUAL_DIGITS) -> list[str]:
    return [*(_short(value, digits) for value in x), *_target_cells(scenario, targets, digits)]


def _is_scaled(scenario: Scenario) -> bool:
    return scenario.dataset is not None and scenario.dataset.scale != "none"


@lru_cache(1)
def _names(scenario: Scenario) -> list[str]:
    outputs = scenario.layout.outputs
    if len(outputs) == 1 or class_of(scenario, scenario.data.targets[0]):
        return [*scenario.inputs, "target"]
    return [*scenario.inputs, *(f"→{unit}" for unit in outputs)]


@lru_cache(1)
def _column_widths(scenario: Scenario) -> list[int]:
    """Fixed for the whole run, so that nothing jumps. Empty where a table is out of the question."""
    if len(scenario.inputs) > MOST_COLUMNS or len(_names(scenario)) > MOST_COLUMNS:
        return []
    data = scenario.data
    stride = len(data) // MEASURED + 1
    rows = [_names(scenario), *map(partial(_cells, scenario), data.x[::stride], data.targets[::stride])]
    edited = [edit.value for edit in scenario.edits if isinstance(target_of(scenario, edit.key), DataCell)]
    least = max([4, *(len(_short(value)) for value in edited)]) if edited else 2
    if stride > 1:  # a row that was not measured may hold any number
        least = max(least, LONGEST_NUMBER)
    return [
        min(max(least, *map(cell_len, column)), WIDEST_COLUMN) + GAP for column in zip(*rows, strict=True)
    ]


def wanted_width(scenario: Scenario) -> int | None:
    """None where no width would hold a table."""
    if scenario.grid:
        return min(scenario.grid * GRID_CELL, WIDEST_GRID) + CAPTION_WIDTH
    widths = _column_widths(scenario)
    if not widths:
        return None
    rows = len(scenario.data)
    return GUTTER + sum(widths) + (len(_hidden(rows)) + GAP if rows > ALWAYS_SHOWN else 0)


def _hidden(rows: int) -> str:
    return f"↕{rows:,}" if rows else ""


def wanted_height(scenario: Scenario, width: int) -> int:
    if scenario.grid:
        return len(scenario.given_inputs) // scenario.grid
    wanted = wanted_width(scenario)
    if wanted and wanted < width:
        return len(scenario.data)
    return min(max(len(scenario.inputs) + 1, LINES_FOR_ONE_ROW[0]), LINES_FOR_ONE_ROW[-1])


def draw(view: View, width: int, height: int) -> Drawing:
    scenario = view.scenario
    data = view.update.scenario.data
    # Edits made at this update show at once, but only on a chosen row: the update itself used the old values.
    if view.selection.row is not None:
        data = scenario_after(view.timeline, view.update.number).data
    if scenario.grid and len(scenario.given_inputs) <= scenario.grid * height:
        return _picture(view, data)
    wanted = wanted_width(scenario)
    if _column_widths(scenario) and wanted and wanted <= width:
        return _table(view, data, width, height)
    return _one_row(view, data, width, height)


def _picture(view: View, data: Rows) -> Drawing:
    scenario = view.scenario
    row = view.shown_row
    lines = grid_lines(data.x[row, : len(scenario.given_inputs)], scenario.grid)
    target = ", ".join(_target_cells(scenario, data.targets[row], view.digits)[:CAPTION_TARGETS])
    lines[0].append(Span(f"  row {row + 1:,} of {len(data):,}", "dim"))
    lines[min(1, len(lines) - 1)] += [Span("  target ", "dim"), Span(target, "bold")]
    return Drawing("Inputs", lines)


def _table(view: View, data: Rows, width: int, height: int) -> Drawing:
    scenario = view.scenario
    lines = []
    for row in window(len(data), height, view.shown_row - height // 2):
        is_chosen = row == view.shown_row and view.selection.focus == "inputs"
        line = fit(_table_line(view, data, row), width)
        lines.append(restyled(line, "selected" if is_chosen else "", SelectRow(row)))
    headings = []
    end = GUTTER
    for name, size in zip(_names(scenario), _column_widths(scenario), strict=True):
        end += size
        heading = cut(name, size - GAP)
        headings.append((end - cell_len(heading), heading))
    return Drawing(
        "Scaled" if _is_scaled(scenario) else "Inputs", lines, headings, _hidden(len(data) - len(lines))
    )


def _table_line(view: View, data: Rows, row: int) -> Line:
    batch = view.update.rows[: view.place_in_batch + 1]
    is_current = view.update.number > 0 and row == batch[-1]
    if is_current:
        mark = "▶"
        style = "bold"
    elif row in batch:
        mark = "•"
        style = ""
    else:
        mark = " "
        style = "dim" if view.update.number else ""
    digits = 4 if len(data) < 10**4 else GUTTER - 1
    line = [Span(mark, "accent"), Span(f"{row + 1:>{digits}}".ljust(GUTTER - 1), "dim")]
    x = data.x[row]
    cells = _cells(view.scenario, x, data.targets[row], view.digits)
    for place, (cell, size) in enumerate(zip(cells, _column_widths(view.scenario), strict=True)):
        is_zero_input = is_current and place < len(x) and x[place] == 0
        line.append(Span(right(cell, size), "still bold" if is_zero_input else style))
    return line


def _one_row(view: View, data: Rows, width: int, height: int) -> Drawing:
    """For rows too wide for a table: the target, then each input by name."""
    names = _names(view.scenario)
    x = data.x[view.shown_row]
    targets = _target_cells(view.scenario, data.targets[view.shown_row], view.digits)
    name_width = min(max(map(cell_len, names[:MEASURED])), WIDEST_NAME)
    across = max(width // (name_width + VALUE_WIDTH), 1)

    def named(name: str, value: str, style: str) -> Line:
        return [
            Span(name, "dim"),
            Span(right(value, width // across - GAP - cell_len(name)) + " " * GAP, style),
        ]

    def entry(place: int) -> Line:
        if place < len(targets):
            return named(names[len(x) + place], targets[place], "bold")
        source = place - len(targets)
        name = left(squeeze(names[source], name_width), name_width)
        return named(name, _short(x[source], view.digits), "still" if x[source] == 0 else "")

    selection = view.selection
    keep = None
    if selection.parameter.layer == 0 and selection.parameter.source and "inputs" not in selection.scrolls:
        keep = (len(targets) + selection.parameter.source) // across
    starts = range(0, len(names), across)
    shown = window(len(starts), height, selection.scrolls.get("inputs", 0), keep)
    places = [range(len(names))[starts[line] :][:across] for line in shown]
    lines = [[span for place in line for span in entry(place)] for line in places]
    corner = more(shown, len(starts))
    if _is_scaled(view.scenario):
        corner = f"scaled {corner}".strip()
    return Drawing(f"Inputs, row {view.shown_row + 1:,}", lines, corner=corner)


def grid_lines(values: Floats, columns: int, *, can_flip: bool = False) -> list[Line]:
    def cell(place: int) -> Span:
        click = FlipCell(place) if can_flip else None
        return Span("██ ", "up", click) if values[place] > LIT_ABOVE else Span("·· ", "dim", click)

    return [list(map(cell, range(first, first + columns))) for first in range(0, len(values), columns)]
