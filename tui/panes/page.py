"""The whole screen as lines of text."""

from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from ..render.drawing import Line, Span, cell_len, filled, frame_size, framed, paragraph
from ..render.splits import Area
from ..view.figures import Request
from ..view.view import View
from . import bars
from .arrangement import arrange, is_boxed
from .table import PANES

LEAST_WIDTH = 40
LEAST_HEIGHT = 16
TWO_LINE_NOTE_FROM = 20  # lines
BARS_BELOW = 2  # the timeline and the footer


class Page(NamedTuple):
    lines: list[Line]
    places: dict[str, Area]
    scrolls: dict[str, int]  # where the lists that scroll came to rest

    def pane_at(self, x: int, y: int) -> str | None:
        return next(
            (name for name, area in self.places.items() if x in area.columns and y in area.rows), None
        )

    def click_at(self, x: int, y: int) -> Hashable | None:
        for span in self.lines[y] if 0 <= y < len(self.lines) else []:
            if 0 <= x < cell_len(span.text):
                return span.click
            x -= cell_len(span.text)
        return None


class Plan:
    """Where the panes go. It has none where the terminal is too small."""

    def __init__(self, view: View, width: int, height: int) -> None:
        self.size = (width, height)
        self.note_height = 2 if height >= TWO_LINE_NOTE_FROM else 1
        self.body = Area(range(width), range(1 + self.note_height, height - BARS_BELOW))
        self.boxed = is_boxed(width, len(self.body.rows))
        self.areas = []
        if width >= LEAST_WIDTH and height >= LEAST_HEIGHT:
            self.areas = list(arrange(view, width, len(self.body.rows)).areas(self.body))

    def inner_size(self, area: Area) -> tuple[int, int]:
        frame = frame_size(self.boxed)
        return len(area.columns) - frame.columns, len(area.rows) - frame.lines


def figures_needed(view: View, plan: Plan) -> Iterator[Request[Any]]:
    for name, area in plan.areas:
        if name and (needs := PANES[name].needs):
            yield from needs(view, *plan.inner_size(area))


def too_small(who_needs: str, width: int, height: int) -> Page:
    lines = paragraph(f"{who_needs} {LEAST_WIDTH}×{LEAST_HEIGHT}; 80×24 shows it all.", width)
    return Page(filled(lines, width, height), {}, {})


def compose(view: View, plan: Plan) -> Page:
    width, height = plan.size
    if not plan.areas:
        return too_small(f"Update {view.update.number:,}. The panes need", width, height)
    body: dict[int, Line] = {row: [] for row in plan.body.rows}
    scrolls = {}
    for name, area in plan.areas:
        if name is None:
            lines = [[Span(" " * len(area.columns))] for _ in area.rows]
        else:
            drawing = PANES[name].draw(view, *plan.inner_size(area))
            has_focus = name == view.selection.focus
            lines = framed(drawing, len(area.columns), len(area.rows), boxed=plan.boxed, has_focus=has_focus)
            if drawing.scroll is not None:
                scrolls[name] = drawing.scroll
        for row, line in zip(area.rows, lines, strict=True):
            body[row] += line
    above = [bars.header(view, width), *bars.note(view, width, plan.note_height)]
    below = [bars.timeline_bar(view, width), bars.footer(view.status, width)]
    places = {name: area for name, area in plan.areas if name}
    return Page([*above, *body.values(), *below], places, scrolls)
