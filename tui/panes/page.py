"""The whole screen as lines of text."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ..render.drawing import Drawing, Line, Span, fit, framed, paragraph
from ..state.changes import Changes
from ..state.view import View
from . import bars, error, history, inputs, mse, network, prediction_map, trial, weights, why
from .arrangement import Split, arrange, is_boxed

PANES: dict[str, Callable[[View, int, int], Drawing]] = {
    "weights": weights.draw,
    "why": why.draw,
    "inputs": inputs.draw,
    "error": error.draw,
    "network": network.draw,
    "try": trial.draw,
    "map": prediction_map.draw,
    "history": history.draw,
    "mse": mse.draw,
}
FOCUSABLE = ("weights", "why", "inputs", "error", "network", "try")
SMALLEST = (40, 16)


@dataclass
class Page:
    lines: list[Line] = field(default_factory=list)
    places: dict[str, tuple[range, range]] = field(default_factory=dict)  # each pane's columns and lines

    def pane_at(self, x: int, y: int) -> str:
        return next((name for name, (columns, rows) in self.places.items() if x in columns and y in rows), "")


@np.errstate(all="ignore")  # a run that overflows is drawn like any other
def compose(changes: Changes, width: int, height: int, run: Callable[[str], object] = lambda _: None) -> Page:
    session, page = changes.session, Page()
    if width < SMALLEST[0] or height < SMALLEST[1]:
        lines = paragraph(
            f"Update {session.number:,}. The panes need {SMALLEST[0]}×{SMALLEST[1]}; 80×24 shows it all.",
            width,
        )
        page.lines = [fit(line, width) for line in (lines + [[]] * height)[:height]]
        return page
    view, note = View(session), bars.note(changes, width, 2 if height > 19 else 1)
    room = height - 3 - len(note)
    boxed = is_boxed(width, room)

    def drawn(part: Split | str, x: int, y: int, across: int, down: int) -> list[Line]:
        if isinstance(part, str):
            if not part:
                return [[Span(" " * across)]] * down
            page.places[part] = range(x, x + across), range(y, y + down)
            drawing = PANES[part](view, across - 4 * boxed, down - 1 - boxed)
            return framed(drawing, across, down, boxed=boxed, has_focus=part == session.focus)
        lines: list[Line] = [[] for _ in range(down * part.across)]
        for size, inner in part.parts:
            if part.across:
                lines = [a + b for a, b in zip(lines, drawn(inner, x, y, size, down), strict=True)]
                x += size
            else:
                lines += drawn(inner, x, y + len(lines), across, size)
        return lines

    body = drawn(arrange(session, width, room), 0, 1 + len(note), width, room)
    page.lines = [
        bars.header(changes, width),
        *note,
        *body,
        bars.timeline_bar(session, width),
        bars.footer(session, width, run),
    ]
    return page
