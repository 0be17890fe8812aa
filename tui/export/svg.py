"""Lines of spans as one SVG picture, and frames of them as one that loops."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from ..render import palette
from ..render.drawing import Line, width_of
from .glyphs import HIGH, WIDE
from .marks import Looks, Mark, as_text, looks_of, marks_of

MARGIN = 12
PIXELS = 0.75  # in one of the picture's units, where nothing else sets its size
FONTS = "DejaVu Sans Mono,Menlo,Cascadia Mono,Consolas,Liberation Mono,monospace"
FONT_SIZE = 20  # the usual monospaced letter is 0.6 of this wide, which is a cell

Frames = Sequence[Sequence[Line]]


class Layer(NamedTuple):
    """Elements that show in just the same frames. So each is stored once, however many frames hold it."""

    frames: tuple[int, ...]
    elements: str

    def stretches(self) -> list[range]:
        shown = set(self.frames)
        starts = [frame for frame in self.frames if frame - 1 not in shown]
        stops = [frame + 1 for frame in self.frames if frame + 1 not in shown]
        return list(map(range, starts, stops))


def picture(lines: Sequence[Line], *, dark: bool, title: str = "") -> str:
    """A whole SVG file, which can also stand inside an HTML page as it is."""
    elements = [layer.elements for layer in layers_of([lines], looks_of(dark))]
    return enclosed(elements, [lines], palette.colour("ground", dark), title)


def loop(frames: Frames, seconds: Sequence[float], *, dark: bool, title: str = "") -> str:
    """Moves by CSS alone. A program that does not animate shows the first frame, as does reduced motion."""
    total = sum(seconds)
    starts = [f"{100 * time / total:.3f}%" for time in accumulate(seconds, initial=0.0)]
    rules = {}
    groups = []
    names: dict[tuple[int, ...], str] = {}
    for layer in layers_of(frames, looks_of(dark)):
        if len(layer.frames) == len(frames):
            groups.append(layer.elements)
            continue
        name = names.setdefault(layer.frames, f"f{len(names)}")
        changes = {0: "hidden"}
        for stretch in layer.stretches():
            changes[stretch.start] = "visible"
            changes[stretch.stop] = "hidden"
        keys = "".join(f"{starts[frame]}{{visibility:{state}}}" for frame, state in changes.items())
        rules[name] = f"@keyframes {name}{{{keys}}}.{name}{{animation:{name} {total:g}s step-end infinite}}"
        groups.append(f'<g class="{name}" visibility="{changes[0]}">{layer.elements}</g>')
    style = f"<style>@media (prefers-reduced-motion:no-preference){{{''.join(rules.values())}}}</style>"
    return enclosed([style, *groups], frames, palette.colour("ground", dark), title)


def layers_of(frames: Frames, looks: Looks) -> list[Layer]:
    """From the bottom up."""
    frames_of: dict[Mark, list[int]] = defaultdict(list)
    for number, lines in enumerate(frames):
        for mark in marks_of(lines, looks):
            frames_of[mark].append(number)
    elements: dict[tuple[bool, tuple[int, ...]], list[str]] = defaultdict(list)
    for mark, numbers in frames_of.items():
        elements[mark.is_ink, tuple(numbers)].append(mark.element)
    return [Layer(numbers, "".join(alike)) for (_, numbers), alike in sorted(elements.items())]


def enclosed(elements: Iterable[str], frames: Frames, ground: str, title: str) -> str:
    """In an `svg` element that is large enough for each of the frames."""
    width = max((width_of(line) for lines in frames for line in lines), default=0) * WIDE + 2 * MARGIN
    height = max(map(len, frames)) * HIGH + 2 * MARGIN
    size = f'width="{width * PIXELS:g}" height="{height * PIXELS:g}"'
    box = f'viewBox="{-MARGIN} {-MARGIN} {width} {height}"'
    font = f'font-family="{FONTS}" font-size="{FONT_SIZE}" style="font-variant-ligatures:none"'
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} {box} {font} fill="none">']
    if title:
        parts.append(f"<title>{as_text(title)}</title>")
    whole = f'x="{-MARGIN}" y="{-MARGIN}" width="{width}" height="{height}"'
    parts.append(f'<rect {whole} rx="10" fill="{ground}"/>')
    return "\n".join([*parts, *elements, "</svg>\n"])
