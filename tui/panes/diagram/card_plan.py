"""Where the cards and the wires of the full diagram go, if they fit."""

from collections.abc import Iterator
from typing import NamedTuple

from . import labels
from .labels import Numbers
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
    is_slim: bool = False  # one line inside, and wires may enter at the corners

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
    if max(map(len, scene.columns)) > height:  # before any name is measured, as there may be thousands
        return None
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


def tracks_width(scene: Scene, layer: int) -> int:
    """Inputs stand level with their weights, so a lone unit needs no upright wires."""
    if len(scene.columns[layer + 1]) == 1 and (layer == 0 or len(scene.columns[layer]) == 1):
        return TRACK
    return TRACK * len(scene.columns[layer])


def least_width(scene: Scene, widths: Widths) -> int:
    return _input_width(scene, widths.numbers) + sum(
        tracks_width(scene, layer) + _label_width(scene, layer, widths.numbers) + widths.card
        for layer in range(len(scene.layout.blocks))
    )


def notes_height(scene: Scene, layer: int, has_notes: bool) -> int:
    return len(OUTPUT_NOTES) if has_notes and layer == len(scene.layout.blocks) - 1 else 0


def least_height(scene: Scene, shape: Shape, has_notes: bool) -> int:
    return max(
        block.units * (shape.height(len(block.sources)) + notes_height(scene, layer, has_notes))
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
        labels_from = column + tracks_width(scene, layer) + (slack + 1) // 2
        card = column + tracks_width(scene, layer) + slack + _label_width(scene, layer, plan.widths.numbers)
        stacks.append(Stack(column, labels_from, card, plan.shape.height(len(block.sources)), tops, exits))
        column = card + plan.widths.card
    return stacks


def _tops(scene: Scene, plan: Plan, layer: int, height: int) -> list[int]:
    """Layers of one size stand level with each other, whether or not they have notes."""
    blocks = scene.layout.blocks
    block = blocks[layer]
    size = plan.shape.height(len(block.sources)) + notes_height(scene, layer, plan.has_notes)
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
