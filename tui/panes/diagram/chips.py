"""The diagram of a larger network: a chip for each unit, and one trunk for all the weights of a layer.

Only the lit weights have labels. What does not fit is counted, and the part in hand stays in view.
"""

from typing import NamedTuple

from ...render.drawing import Line, Span, left, right, width_of, window
from ...render.sheet import LIT, Sheet
from . import labels
from .labels import BACK, FORWARD, SIGNAL, Numbers
from .scene import Fan, Phase, Scene

# Columns
BARE_GAP = 3
MOST_GAP = 24
AROUND_A_LABEL = len("━┳━ ↓━▶")
# Lines
LEAST_HEIGHT = 3
MOST_ROWS = 12  # a longer column would say no more, and take longer to paint
STACKED = 3  # a chip with its name, its output and its signal each on a line


class Column(NamedTuple):
    number: int  # 0 for the inputs
    left: int
    width: int
    rows: dict[int, int]  # for each place on show, the row of its wire


class Plan(NamedTuple):
    numbers: Numbers
    lines: int  # of a chip
    columns: list[Column]


def plan(scene: Scene, width: int, height: int) -> Plan | None:
    if height < LEAST_HEIGHT:
        return None
    numbers = Numbers(min(scene.view.digits, labels.FEW_DECIMALS))
    tallest = max(map(len, scene.columns))
    lines = min(max(height // tallest, 1), STACKED) if tallest <= MOST_ROWS else 1
    widths = [_chip_width(names, numbers, lines) for names in scene.columns]
    shown = _columns_that_fit(scene, widths, width)
    if len(shown) < 2:
        return None
    gaps = _gaps(scene, shown, width - sum(widths[number] for number in shown), numbers)
    start = (width - sum(widths[number] for number in shown) - sum(gaps)) // 2
    columns = []
    for number, gap in zip(shown, [*gaps, 0], strict=True):
        columns.append(Column(number, start, widths[number], _rows(scene, number, lines, height)))
        start += widths[number] + gap
    return Plan(numbers, lines, columns)


def _chip_width(names: tuple[str, ...], numbers: Numbers, lines: int) -> int:
    # The first and the last names stand for a long column, as measuring all of them would take too long.
    name = labels.name_width(names[:MOST_ROWS] + names[-MOST_ROWS:])
    return max(name, numbers.width) if lines == STACKED else name + 1 + numbers.width


def _columns_that_fit(scene: Scene, widths: list[int], width: int) -> range:
    for count in range(min(len(widths), width // labels.LEAST_NUMBER), 1, -1):
        # The layer in hand, its sources, and the layer above from which its signals come.
        shown = window(len(widths), count, scene.layer_in_hand + 1 - count // 2)
        if sum(widths[number] for number in shown) + BARE_GAP * (count - 1) <= width:
            return shown
    return range(0)


def _gap_for_labels(scene: Scene, layer: int, numbers: Numbers) -> int:
    return labels.parameter_name_width(scene, layer) + numbers.width + AROUND_A_LABEL


def _gaps(scene: Scene, shown: range, room: int, numbers: Numbers) -> list[int]:
    """Even, unless only the layer in hand can have room for labels."""
    layers = shown[:-1]
    even = min(room // len(layers), MOST_GAP)
    lit = next((layer for layer in scene.fans if layer in layers), None)
    if lit is None or len(layers) == 1:
        return [even for _ in layers]
    wanted = _gap_for_labels(scene, lit, numbers)
    others = (room - wanted) // (len(layers) - 1)
    if even >= wanted or others < BARE_GAP:
        return [even for _ in layers]
    return [wanted if layer == lit else others for layer in layers]


def _rows(scene: Scene, number: int, lines: int, height: int) -> dict[int, int]:
    count = len(scene.columns[number])
    if count > min(height, MOST_ROWS):
        room = min(height, MOST_ROWS) - 1  # the last line counts the rest
        shown = window(count, room, scene.place_in_hand(number) - room // 2)
        return {place: row for row, place in enumerate(shown, (height - room - 1) // 2)}
    pitch = min(height // count, lines + 1)
    first = (height - pitch * (count - 1) - lines) // 2 + (lines - 1) // 2
    return {place: first + place * pitch for place in range(count)}


def shows_signals_alone(scene: Scene, plan: Plan) -> bool:
    """A chip of one line shows its output on the way forward, and then its signal."""
    return plan.lines == 1 and scene.goes_back and scene.phase in (Phase.BACKWARD, Phase.LEARNING)


def lines(scene: Scene, plan: Plan, width: int, height: int) -> list[Line]:
    sheet = Sheet(width, height)
    for sources, units in zip(plan.columns, plan.columns[1:], strict=False):
        _draw_trunk(sheet, scene, plan, sources, units)
    for column in plan.columns:
        for place, row in column.rows.items():
            for below, line in enumerate(_chip(scene, plan, column, place)):
                sheet.write(column.left, row - (plan.lines - 1) // 2 + below, *line)
        if hidden := len(scene.columns[column.number]) - len(column.rows):
            count = f"+{hidden:,} more"
            text = count if len(count) <= column.width else f"+{hidden}"
            sheet.write(column.left, max(column.rows.values()) + 1, Span(left(text, column.width), "dim"))
    return sheet.lines()


def _chip(scene: Scene, plan: Plan, column: Column, place: int) -> list[Line]:
    number = column.number
    has_signal = number > 0 and scene.goes_back
    room = column.width if plan.lines == STACKED else column.width - plan.numbers.width - 1
    is_lit = number > 0 and scene.lights_unit(number - 1, place)
    name = Span(
        left(labels.short(scene.columns[number][place], room), room),
        f"{LIT} mark" if is_lit else "bar",
        labels.unit_click(scene, number, place),
    )

    def reading(kind: str, width: int, ground: str) -> Line:
        value = labels.unit_value(scene, kind, number, place, plan.numbers)
        mark = BACK if kind == "signal" and plan.lines < STACKED else ""
        before = Span(right(mark, width - plan.numbers.width), f"{SIGNAL} {ground}", value.click)
        return [before, Span(value.text, f"{value.style} {ground}", value.click)]

    if plan.lines == STACKED:
        chip = [[name], reading("out", column.width, "bar")]
    elif has_signal and shows_signals_alone(scene, plan) and not scene.is_operand("out", number, place):
        chip = [[name, *reading("signal", column.width - room, "bar")]]
    else:
        chip = [[name, *reading("out", column.width - room, "bar")]]
    if plan.lines > 1 and has_signal and scene.value("signal", number - 1, place) is not None:
        chip.append(reading("signal", column.width, ""))
    return chip


def _draw_trunk(sheet: Sheet, scene: Scene, plan: Plan, sources: Column, units: Column) -> None:
    layer = sources.number
    start = sources.left + sources.width
    end = units.left - 1
    fan = scene.fans.get(layer)
    has_room = units.left - start >= _gap_for_labels(scene, layer, plan.numbers)
    has_labels = fan is not None and has_room and (fan.source, fan.unit) != (None, None)
    # The labels go on the side where the lit paths run apart.
    trunk = (start + end) // 2
    if fan and has_labels:
        trunk = end - 2 if fan.source is None else start + 1

    def join(fan: Fan, is_lit: bool) -> None:
        leaving = [row for place, row in sources.rows.items() if fan.source in (None, place)]
        arriving = [row for place, row in units.rows.items() if fan.unit in (None, place)]
        rows = leaving + arriving
        if not leaving or not arriving:
            return
        sheet.wire([(trunk, min(rows)), (trunk, max(rows))], layer, is_lit=is_lit)
        for row in leaving:
            sheet.wire([(start, row), (trunk, row)], layer, is_lit=is_lit)
        for row in arriving:
            sheet.wire([(trunk, row), (end, row)], layer, is_lit=is_lit)
        if is_lit and fan.is_backward:
            for row in leaving:
                sheet.write(start, row, Span(BACK, LIT))
        elif is_lit:
            for row in arriving:
                sheet.write(end, row, Span(FORWARD, LIT))

    join(Fan(None, None), is_lit=False)
    if fan:
        join(fan, is_lit=True)
    if fan and has_labels:
        _draw_labels(sheet, scene, plan, sources, units)


def _draw_labels(sheet: Sheet, scene: Scene, plan: Plan, sources: Column, units: Column) -> None:
    layer = sources.number
    fan = scene.fans[layer]
    start = sources.left + sources.width
    if fan.source is None:
        paths = [(source, fan.unit or 0, row) for source, row in sources.rows.items()]
    else:
        paths = [(fan.source, unit, row) for unit, row in units.rows.items() if fan.holds(fan.source, unit)]
    room = units.left - start - len("━┳━━▶")
    for source, unit, row in paths:
        weight = scene.layout.weight(layer, unit, source)
        label = labels.parameter_label(scene, weight, plan.numbers, room, is_lit=True)
        if width_of(label) + len("  ") <= room:
            label = [Span(" "), *label, Span(" ")]
        sheet.write(start + len("━" if fan.source is None else "━┳━"), row, *label)
