"""The gradient's size in each layer: a bar on a log scale for this update, and a strip for the run so far."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from deltastep.engine.common.arrays import Floats
from deltastep.engine.common.numbers import brief
from deltastep.engine.facade import MOST_STRETCHES, SizesSoFar, gradient_sizes

from ..render.drawing import PENDING, Drawing, Line, Span, left, paragraph, right
from ..view.clicks import Select
from ..view.figures import Request
from ..view.view import View

TITLE = "Gradient by layer"
FIGURE = "gradient sizes"
DEEP_FROM = 3  # layers; with fewer, the pane waits to be asked for
FAR_APART = 100  # a ratio between the first layer and the last that is worth a warning
MOST_DIGITS = 3  # significant: a size is read for its order of magnitude
# Powers of ten. The scale always holds these, and grows in steps, so that it seldom jumps.
USUAL_POWERS = (-4, 0)
POWERS_IN_A_STEP = 2
# Columns
SIZE_WIDTH = 10
LEAST_BAR = 15
GAP = 2
TICK_SPACING = 8
# Lines
AXIS_AND_VERDICT = 2
MOST_WANTED_HEIGHT = 24

EIGHTHS = " ▏▎▍▌▋▊▉"
LEVELS = "▁▂▃▄▅▆▇"  # with no full block, so that the strips of two layers do not merge


class Scale(NamedTuple):
    low: int  # powers of ten
    high: int

    @staticmethod
    def around(sizes: Floats) -> "Scale":
        powers = np.log10(sizes[np.isfinite(sizes) & (sizes > 0)]) / POWERS_IN_A_STEP
        low = (math.ceil(powers.min(initial=0)) - 1) * POWERS_IN_A_STEP
        high = math.ceil(powers.max(initial=0)) * POWERS_IN_A_STEP
        return Scale(min(low, USUAL_POWERS[0]), max(high, USUAL_POWERS[1]))

    def share(self, power: float) -> float:
        return (power - self.low) / (self.high - self.low)


def has_something_to_show(view: View) -> bool:
    return len(view.layout.blocks) >= DEEP_FROM and view.update.number > 0 and not view.is_forward_only


def wanted_lines(view: View) -> int:
    return min(len(view.layout.blocks) + AXIS_AND_VERDICT, MOST_WANTED_HEIGHT)


def needs(view: View, width: int, height: int) -> Iterator[Request[Any]]:
    if view.update.number and not view.is_forward_only and _strip_width(view, width, height):
        known = _so_far(view)
        last = view.last_whole
        key = (view.timeline, SizesSoFar.stretch_ends(last))
        yield Request(FIGURE, key, known.seconds_to_extend(last), lambda: known.extended(last))


def _so_far(view: View) -> SizesSoFar:
    known: SizesSoFar | None = view.figures.latest(FIGURE)
    return known if known and known.timeline is view.timeline else SizesSoFar(view.timeline, {})


def draw(view: View, width: int, height: int) -> Drawing:
    if view.is_forward_only:
        return Drawing(TITLE, paragraph("At a rate of 0 the network only goes forward.", width))
    if not view.update.number:
        return Drawing(TITLE, paragraph("There is no gradient before the first update. Press →.", width))
    sizes = gradient_sizes(view.update)
    is_known = np.array([_is_known(view, layer) for layer in range(len(sizes))])
    groups = _groups(view, height)
    before_bar = _name_width(groups) + SIZE_WIDTH + GAP
    strip_width = _strip_width(view, width, height)
    bar_width = max(width - before_bar - (strip_width + GAP if strip_width else 0), 1)
    # From every layer, so that the bars do not move as the update is worked through.
    scale = Scale.around(sizes)
    lines = []
    for group in groups:
        size = float(sizes[group].max()) if is_known[group].all() else None
        lines.append(_name_and_size(view, group, size, _name_width(groups)) + _bar(size, scale, bar_width))
    axis = [Span(" " * before_bar + _axis(scale, bar_width), "dim")]
    headings = []
    if strip_width:
        strips, under = _strips(view, groups, strip_width)
        lines = [[*line, Span(" " * GAP), *strip] for line, strip in zip(lines, strips, strict=True)]
        axis.append(Span(" " * GAP + under, "dim"))
        headings.append((width - strip_width, "peaks so far"))
    what = "‖∇W‖, log scale" if len(groups) == len(sizes) else "‖∇W‖, the largest of each group"
    verdict = _verdict(sizes, width) if is_known.all() else []
    return Drawing(TITLE, [*lines, axis, verdict], [(max(before_bar, len(TITLE) + 2), what), *headings])


def _is_known(view: View, layer: int) -> bool:
    block = view.layout.blocks[layer]
    return view.knows("grad", layer, block.first_parameter + block.weights - 1)


def _groups(view: View, height: int) -> list[range]:
    """The layers of each line: one, unless there are more layers than lines."""
    layers = len(view.layout.blocks)
    room = height - 1 if layers < height else height - AXIS_AND_VERDICT
    size = math.ceil(layers / max(room, 1))
    return [range(first, min(first + size, layers)) for first in range(0, layers, size)]


def _name(group: range) -> str:
    return f"layer {group.stop}" if len(group) == 1 else f"layers {group.start + 1}–{group.stop}"


def _name_width(groups: list[range]) -> int:
    return max(len(_name(group)) for group in groups)


def _strip_width(view: View, width: int, height: int) -> int:
    room = width - _name_width(_groups(view, height)) - SIZE_WIDTH - GAP - LEAST_BAR - GAP
    return MOST_STRETCHES if room >= MOST_STRETCHES else 0


def _name_and_size(view: View, group: range, size: float | None, name_width: int) -> Line:
    is_in_hand = view.step is not None and view.step.kind == "grad" and view.step.layer in group
    click = Select(view.layout.weight(group.start, 0, 0))
    text = "?" if size is None else brief(size, min(max(view.digits, 1), MOST_DIGITS))
    return [
        Span(left(_name(group), name_width), "still bold" if is_in_hand else "", click),
        Span(right(text, SIZE_WIDTH) + " " * GAP, "dim" if size is None else "bold", click),
    ]


def _bar(size: float | None, scale: Scale, width: int) -> Line:
    if size is None:
        return [Span(left("still to come", width), "dim")]
    if size == 0:
        return [Span(left("exactly 0", width), "down")]
    if not math.isfinite(size):
        return [Span(left("overflowed", width), "error")]
    whole, rest = divmod(max(round(scale.share(math.log10(size)) * width * len(EIGHTHS)), 1), len(EIGHTHS))
    return [Span(left(("█" * whole + EIGHTHS[rest]).rstrip(), width), "accent")]


def _power(power: int) -> str:
    return "1" if power == 0 else f"1e{power}"


def _axis(scale: Scale, width: int) -> str:
    """The ends of the scale, and evenly spaced powers between them where they fit."""
    span = scale.high - scale.low
    step = next(
        (step for step in range(1, span) if span % step == 0 and step * width >= TICK_SPACING * span), span
    )
    end = _power(scale.high) + "┘"
    text = ""
    for power in range(scale.low, scale.high, step):
        tick = text.ljust(int(scale.share(power) * width)) + "└" + _power(power)
        if len(tick) + len(end) < width:
            text = tick
    return right(text + end.rjust(width - len(text)), width)


def _strips(view: View, groups: list[range], width: int) -> tuple[list[Line], str]:
    """For each line, its course on a log scale that all share, and the updates that this covers."""
    known = _so_far(view).largest
    wanted = SizesSoFar.watched(view.last_whole)
    arrived = [watched for watched in wanted if watched in known]
    if not arrived:
        return [[PENDING] if wanted else [] for _ in groups], ""
    table = np.array([known.get(watched, np.zeros(len(view.layout.blocks))) for watched in wanted])
    scale = Scale.around(table)
    strips = []
    for group in groups:
        peaks = table[:, group].max(axis=1).tolist()
        marks = [
            _level(peak, scale) if each in known else " " for each, peak in zip(wanted, peaks, strict=True)
        ]
        strips.append([Span("".join(marks), "up")])
    is_sampled = len(wanted[0]) < SizesSoFar.stretch_ends(view.last_whole).step
    under = f"updates 1–{wanted[-1][-1]:,}" + (", sampled" if is_sampled else "")
    return strips, left(under, width)


def _level(size: float, scale: Scale) -> str:
    if size == 0:
        return "0"
    if not math.isfinite(size):
        return "!"
    return LEVELS[min(int(scale.share(math.log10(size)) * len(LEVELS)), len(LEVELS) - 1)]


def _verdict(sizes: Floats, width: int) -> Line:
    """The first layer against the last. It states the ratio, as one update cannot show a cause."""
    first = float(sizes[0])
    last = float(sizes[-1])
    if len(sizes) == 1 or not (0 < first < math.inf and 0 < last < math.inf):
        return []
    ratio = max(first / last, last / first)
    if not math.isfinite(ratio):
        return []
    times = brief(float(f"{ratio:.2g}"), 2)
    way = "smaller" if first < last else "larger"
    wordings = [
        f"Layer 1's gradient is about {times} times {way} than layer {len(sizes)}'s.",
        f"Layer 1: {times}× {way} than layer {len(sizes)}",
    ]
    if times == "1":
        wordings = [f"Layers 1 and {len(sizes)} have gradients of about one size."]
    style = "down bold" if ratio >= FAR_APART else "dim"
    return [Span(text, style) for text in wordings if len(text) <= width][:1]
