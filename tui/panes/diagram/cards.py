"""The full diagram: a card for each unit, and a labelled wire for each weight.

Each source has an upright wire of its own, from which a level one branches to each unit.
"""

from collections.abc import Iterator
from typing import NamedTuple

from deltastep.engine.facade import Parameter

from ...render.drawing import Line, Span, cell_len, left, width_of
from ...render.sheet import LIT, WIRE, Sheet
from ...view.clicks import Select
from . import labels
from .labels import BACK, FORWARD, SIGNAL, Numbers
from .scene import Scene

# Columns
TRACK = 2  # for each upright wire
MOST_SLACK = 10  # added to a wire where there is room
MARKS = len(" ↓▶")  # what a label needs beyond its name and number
# Lines
MOST_SPACING = 2  # between cards
OUTPUT_NOTES = ("target", "error")


class Shape(NamedTuple):
    """How tall a card is."""

    pitch: int  # lines for each weight: its wire, then its gradient, then its new value
    is_slim: bool = False  # no net, and wires may enter at the corners

    def ports(self, sources: int) -> range:
        """The card's lines at which the weights enter, and then the bias."""
        first = 0 if self.is_slim else 1
        if self.pitch == 1 and sources == 1:  # the bias stays on the bottom edge
            return range(1, 3) if self.is_slim else range(1, 4, 2)
        return range(first, first + (sources + 1) * self.pitch, self.pitch)

    def height(self, sources: int) -> int:
        return self.ports(sources)[-1] + self.pitch


SHAPES = (Shape(3), Shape(2), Shape(1), Shape(1, is_slim=True))


class Widths(NamedTuple):
    numbers: Numbers
    is_worded: bool  # the signal has its name, not only its arrow

    @property
    def card(self) -> int:
        return self.numbers.width + len("│ signal  │" if self.is_worded else "│net │")


class Stack(NamedTuple):
    """One layer's cards, and the wires that lead to them."""

    wires_from: int  # columns
    labels_from: int
    left: int
    height: int  # of a card
    tops: list[int]
    exits: list[int]  # the row at which each source's wire sets out


class Plan(NamedTuple):
    shape: Shape
    widths: Widths
    stacks: list[Stack]
    has_notes: bool  # under each output, its target and its error


def plan(scene: Scene, width: int, height: int) -> Plan | None:
    """The fullest that fits, if any does."""
    widths = next((each for each in _widths(scene) if least_width(scene, each) <= width), None)
    if widths is None:
        return None
    for shape in _shapes(scene):
        for has_notes in (True, False):
            if least_height(scene, shape, has_notes) > height:
                continue
            if stacks := _stacks(scene, Plan(shape, widths, [], has_notes), width, height):
                return Plan(shape, widths, stacks, has_notes)
    return None


def wanted_size(scene: Scene) -> tuple[int, int]:
    return least_width(scene, next(_widths(scene))), least_height(scene, _shapes(scene)[0], has_notes=True)


def _shapes(scene: Scene) -> tuple[Shape, ...]:
    return tuple(shape for shape in SHAPES if scene.goes_back or shape.pitch == 1)


def _widths(scene: Scene) -> Iterator[Widths]:
    few = Numbers(min(scene.view.digits, labels.FEW_DECIMALS))
    yield Widths(Numbers(scene.view.digits), is_worded=True)
    yield Widths(few, is_worded=True)
    yield Widths(few, is_worded=False)


def _input_width(scene: Scene, numbers: Numbers) -> int:
    return labels.name_width(scene.columns[0]) + 1 + numbers.width


def _label_width(scene: Scene, layer: int, numbers: Numbers) -> int:
    return labels.parameter_name_width(scene, layer) + numbers.width + MARKS


def _tracks_width(scene: Scene, layer: int) -> int:
    """Inputs stand level with their weights, so a lone unit needs no upright wires."""
    if len(scene.columns[layer + 1]) == 1 and (layer == 0 or len(scene.columns[layer]) == 1):
        return TRACK
    return TRACK * len(scene.columns[layer])


def least_width(scene: Scene, widths: Widths) -> int:
    return _input_width(scene, widths.numbers) + sum(
        _tracks_width(scene, layer) + _label_width(scene, layer, widths.numbers) + widths.card
        for layer in range(len(scene.layout.blocks))
    )


def _notes_height(scene: Scene, layer: int, has_notes: bool) -> int:
    return len(OUTPUT_NOTES) if has_notes and layer == len(scene.layout.blocks) - 1 else 0


def least_height(scene: Scene, shape: Shape, has_notes: bool) -> int:
    return max(
        block.units * (shape.height(len(block.sources)) + _notes_height(scene, layer, has_notes))
        for layer, block in enumerate(scene.layout.blocks)
    )


def _stacks(scene: Scene, plan: Plan, width: int, height: int) -> list[Stack] | None:
    blocks = scene.layout.blocks
    spare = width - least_width(scene, plan.widths)
    slack = min(spare // len(blocks), MOST_SLACK)
    column = (spare - slack * len(blocks)) // 2 + _input_width(scene, plan.widths.numbers)
    stacks: list[Stack] = []
    for layer, block in enumerate(blocks):
        tops = _tops(scene, plan, layer, height)
        ports = plan.shape.ports(len(block.sources))[:-1]
        exits = _exits(stacks[-1], tops, ports) if stacks else _input_rows(tops, ports)
        if exits is None:
            return None
        labels_from = column + _tracks_width(scene, layer) + (slack + 1) // 2
        card = column + _tracks_width(scene, layer) + slack + _label_width(scene, layer, plan.widths.numbers)
        stacks.append(Stack(column, labels_from, card, plan.shape.height(len(block.sources)), tops, exits))
        column = card + plan.widths.card
    return stacks


def _tops(scene: Scene, plan: Plan, layer: int, height: int) -> list[int]:
    """Layers of one size stand level with each other, whether or not they have notes."""
    blocks = scene.layout.blocks
    block = blocks[layer]
    size = plan.shape.height(len(block.sources)) + _notes_height(scene, layer, plan.has_notes)
    is_like_the_last = (block.units, len(block.sources)) == (blocks[-1].units, len(blocks[-1].sources))
    if is_like_the_last and layer < len(blocks) - 1:
        return _tops(scene, plan, len(blocks) - 1, height)
    spacing = min((height - size * block.units) // max(block.units - 1, 1), MOST_SPACING)
    first = (height - size * block.units - spacing * (block.units - 1)) // 2
    return [first + place * (size + spacing) for place in range(block.units)]


def _input_rows(tops: list[int], ports: range) -> list[int]:
    """Each input stands level with one of its own weights, and together they spread over the height."""
    last_input = max(len(ports) - 1, 1)
    return [tops[round(source * (len(tops) - 1) / last_input)] + port for source, port in enumerate(ports)]


def _exits(below: Stack, tops: list[int], ports: range) -> list[int] | None:
    """A wire must not set out along a row on which an earlier source's wire runs, or the two would merge."""
    sources_by_row = {top + port: source for top in tops for source, port in enumerate(ports)}
    exits = []
    for source, top in enumerate(below.tops):
        rows = range(top + 1, top + below.height - 1)
        free = [row for row in rows if sources_by_row.get(row, source) >= source]
        if not free:
            return None
        best = [row for row in free if sources_by_row.get(row) == source] or free
        exits.append(best[len(best) // 2])
    return exits


def lines(scene: Scene, plan: Plan, width: int, height: int) -> list[Line]:
    sheet = Sheet(width, height)
    _draw_inputs(sheet, scene, plan)
    for layer, stack in enumerate(plan.stacks):
        for place in range(len(stack.tops)):
            _draw_card(sheet, scene, plan, layer, place)
            _draw_weights(sheet, scene, plan, layer, place)
            if _notes_height(scene, layer, plan.has_notes):
                _draw_notes(sheet, scene, plan, place)
    return sheet.lines()


def _draw_inputs(sheet: Sheet, scene: Scene, plan: Plan) -> None:
    stack = plan.stacks[0]
    numbers = plan.widths.numbers
    room = labels.name_width(scene.columns[0])
    for place, name in enumerate(scene.columns[0]):
        value = labels.unit_value(scene, "out", 0, place, numbers)
        spans = (
            Span(left(labels.short(name, room), room) + " ", "bar"),
            value._replace(style=f"{value.style} bar"),
        )
        sheet.write(stack.wires_from - width_of(spans), stack.exits[place], *spans)


def _draw_weights(sheet: Sheet, scene: Scene, plan: Plan, layer: int, place: int) -> None:
    stack = plan.stacks[layer]
    *rows, bias_row = (stack.tops[place] + port for port in plan.shape.ports(len(stack.exits)))
    end = stack.left - 1
    for source, row in enumerate(rows):
        weight = scene.layout.weight(layer, place, source)
        is_lit = scene.lights_parameter(weight)
        start = stack.exits[source]
        track = min(stack.wires_from + TRACK * source + 1, stack.labels_from - 1)
        corners = [(stack.wires_from, start), (track, start), (track, row), (end, row)]
        sheet.wire(corners, (layer, source), is_lit=is_lit)
        _draw_label(sheet, scene, plan, weight, row, is_lit)
    if bias := scene.layout.bias(layer, place):
        is_lit = scene.lights_bias(layer, place)
        sheet.wire([(stack.labels_from, bias_row), (end, bias_row)], bias, is_lit=is_lit)
        _draw_label(sheet, scene, plan, bias, bias_row, is_lit)


def _draw_label(sheet: Sheet, scene: Scene, plan: Plan, parameter: Parameter, row: int, is_lit: bool) -> None:
    stack = plan.stacks[parameter.layer]
    numbers = plan.widths.numbers
    room = stack.left - 1 - stack.labels_from
    click = Select(parameter)
    label = labels.parameter_label(scene, parameter, numbers, room, is_lit)
    if width_of(label) < room:
        label.append(Span(" ", "", click))
    sheet.write(stack.labels_from, row, *label)
    if stack.labels_from - stack.wires_from > _tracks_width(scene, parameter.layer):
        sheet.write(stack.labels_from - 1, row, Span(" ", "", click))
    fan = scene.fans.get(parameter.layer)
    arrow = BACK if is_lit and fan and fan.is_backward else FORWARD
    sheet.write(stack.left - 1, row, Span(arrow, LIT if is_lit else WIRE, click))
    results = (("grad", scene.gradient(parameter), SIGNAL), ("new", scene.new_weight(parameter), "good"))
    for below, (word, value, style) in enumerate(results[: plan.shape.pitch - 1], 1):
        if value is not None:
            sheet.write(stack.labels_from, row + below, Span(f"{word:4} {numbers.text(value)}", style, click))


def _draw_card(sheet: Sheet, scene: Scene, plan: Plan, layer: int, place: int) -> None:
    stack = plan.stacks[layer]
    top = stack.tops[place]
    inner = plan.widths.card - 2
    click = labels.unit_click(scene, layer + 1, place)
    is_lit = scene.lights_unit(layer, place)
    level, upright, *corners = "━┃┏┓┗┛" if is_lit else "─│╭╮╰╯"

    def edge(text: str) -> Span:
        return Span(text, LIT if is_lit else WIRE, click)

    name = f" {labels.short(scene.columns[layer + 1][place], inner - 2)} "
    rest = edge(level * (inner - cell_len(name)) + corners[1])
    sheet.write(stack.left, top, edge(corners[0]), Span(name, LIT if is_lit else "bold", click), rest)
    body, footing = _contents(scene, plan, layer, place)
    above = (stack.height - 2 - len(body)) // 2
    for row in range(stack.height - 2):
        line = body[row - above] if 0 <= row - above < len(body) else [Span(" " * inner, "", click)]
        sheet.write(stack.left, top + 1 + row, edge(upright), *line, edge(upright))
    bottom = footing or [edge(level * inner)]
    sheet.write(stack.left, top + stack.height - 1, edge(corners[2]), *bottom, edge(corners[3]))


def _contents(scene: Scene, plan: Plan, layer: int, place: int) -> tuple[list[Line], Line]:
    """The lines inside a card, and the signal if it has to go on the bottom edge."""
    room = plan.stacks[layer].height - 2
    inner = plan.widths.card - 2
    body = [_reading(scene, plan, kind, layer, place) for kind in ("net", "out")[-room:]]
    footing = []
    if scene.goes_back and room > len(body):
        body.append(_reading(scene, plan, "signal", layer, place))
    elif scene.goes_back and scene.value("signal", layer, place) is not None:
        footing = _reading(scene, plan, "signal", layer, place)
    if room > len(body):
        activation = scene.layout.blocks[layer].layer.activation
        body.insert(1, [Span(f"↓ {activation}"[:inner].center(inner), "dim", body[0][0].click)])
    return body, footing


def _reading(scene: Scene, plan: Plan, kind: str, layer: int, place: int) -> Line:
    """A word and its number, as wide as the inside of a card."""
    value = labels.unit_value(scene, kind, layer + 1, place, plan.widths.numbers)
    word = labels.word_for(scene, kind)
    style = SIGNAL if kind == "signal" else "dim"
    if plan.widths.is_worded:
        return [Span(f" {word:7}", style, value.click), value, Span(" ", "", value.click)]
    return [Span(f"{f' {BACK}' if word == 'signal' else word:4}", style, value.click), value]


def _draw_notes(sheet: Sheet, scene: Scene, plan: Plan, place: int) -> None:
    stack = plan.stacks[-1]
    numbers = plan.widths.numbers
    for below, kind in enumerate(OUTPUT_NOTES):
        value = labels.unit_value(scene, kind, len(plan.stacks), place, numbers)
        word = Span(f"  {kind:7}" if plan.widths.is_worded else f"{kind:6}", "dim", value.click)
        sheet.write(stack.left, stack.tops[place] + stack.height + below, word, value)
