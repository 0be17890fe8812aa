"""The full diagram: a card for each unit, and a labelled wire for each weight.

Each source has an upright wire of its own, from which a level one branches to each unit.
"""

from deltastep.engine.facade import Parameter

from ...render.drawing import Line, Span, cell_len, cut, left, width_of
from ...render.sheet import LIT, WIRE, Sheet
from ...view.clicks import Select
from . import labels
from .card_plan import OUTPUT_NOTES, TRACK, Plan, notes_height, tracks_width
from .labels import BACK, FORWARD, SIGNAL
from .scene import Scene


def lines(scene: Scene, plan: Plan, width: int, height: int) -> list[Line]:
    sheet = Sheet(width, height)
    _draw_inputs(sheet, scene, plan)
    for layer, stack in enumerate(plan.stacks):
        for place in range(len(stack.tops)):
            _draw_card(sheet, scene, plan, layer, place)
            _draw_weights(sheet, scene, plan, layer, place)
            if notes_height(scene, layer, plan.has_notes):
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
    if stack.labels_from - stack.wires_from > tracks_width(scene, parameter.layer):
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
    level, upright, *corners = list("━┃┏┓┗┛" if is_lit else "─│╭╮╰╯")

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
    kinds = ["net", "out"]
    if room < len(kinds):  # the net stands there until the output replaces it
        is_halfway = scene.value("net", layer, place) is not None and scene.value("out", layer, place) is None
        kinds = ["net" if is_halfway else "out"]
    body = [_reading(scene, plan, kind, layer, place) for kind in kinds]
    footing = []
    if scene.goes_back and room > len(body):
        body.append(_reading(scene, plan, "signal", layer, place))
    elif scene.goes_back and scene.value("signal", layer, place) is not None:
        footing = _reading(scene, plan, "signal", layer, place)
    if room > len(body):
        activation = scene.layout.blocks[layer].layer.activation
        body.insert(1, [Span(cut(f"↓ {activation}", inner).center(inner), "dim", body[0][0].click)])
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
