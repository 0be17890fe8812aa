"""The one widget that shows the page. It repaints only the lines that changed."""

import time
from collections.abc import Callable

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.timer import Timer
from textual.widget import Widget

from ..panes.page import FOCUSABLE, Page, compose
from ..render import palette
from ..render.drawing import Line
from ..state.changes import Changes

FRAME = 0.016  # keys that come faster than this share a paint
PAUSE = 0.07  # slow figures wait for a pause in the keys, as their thread would slow the paints


class Board(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Board { width: 1fr; height: 1fr; }"

    def __init__(self, changes: Changes, run: Callable[[str], object]) -> None:
        super().__init__()
        self.changes, self.session, self.run = changes, changes.session, run
        self.page, self._strips, self._contents = Page(), list[Strip](), list[object]()
        self.key_at, self._drawn_at, self._is_due = 0.0, 0.0, False
        self._pause: Timer | None = None

    def redraw(self) -> None:
        if not self._is_due:
            wait = self._drawn_at + FRAME - time.monotonic()
            self._is_due = wait > 0
            if self._is_due:
                self.set_timer(wait, self._draw)
            else:
                self._draw()

    def _draw(self) -> None:
        self._is_due, (width, height), is_dark = False, self.size, self.app.current_theme.dark
        self.session.settle()
        self.page = compose(self.changes, width, height, self.run)
        self._start_figures()
        contents: list[object] = [(is_dark, [span[:2] for span in line]) for line in self.page.lines]
        if len(contents) != len(self._contents):
            self._strips, self._contents = [Strip([])] * height, [None] * height
        for y, (line, new, old) in enumerate(zip(self.page.lines, contents, self._contents, strict=True)):
            if new != old:
                self._strips[y] = Strip(_segments(line, is_dark), width)
                self.refresh(Region(0, y, width, 1))
        self._contents, self._drawn_at = contents, time.monotonic()

    def _start_figures(self) -> None:
        if self._pause:  # one timer at a time, however long a key is held
            self._pause.stop()
        wait = self.key_at + PAUSE - time.monotonic()
        if wait <= 0:
            self.session.figures.work()
        elif self.session.figures.is_wanted:
            self._pause = self.set_timer(wait, self._start_figures)

    def render_lines(self, crop: Region) -> list[Strip]:
        if len(self._strips) != self.size.height or (
            self._strips and self._strips[0].cell_length != self.size.width
        ):
            self._draw()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        return self._strips[y]

    def move_focus(self, direction: int) -> None:
        session = self.session
        panes = [name for name in FOCUSABLE if name in self.page.places] or ["weights"]
        session.focus = panes[
            (panes.index(session.focus) + direction) % len(panes) if session.focus in panes else 0
        ]
        session.unit = None if session.focus == "weights" else session.unit
        if session.focus in ("error", "network", "inputs"):
            session.move_selection(0)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if (pane := self.page.pane_at(event.x, event.y)) in FOCUSABLE:
            self.session.focus = pane
        self._click(event.x, event.y)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button == 1 and event.y == len(self.page.lines) - 2:  # dragging along the timeline
            jumps = self.session.jumps
            self._click(event.x, event.y)
            self.session.jumps = jumps

    def _click(self, x: int, y: int) -> None:
        for span in self.page.lines[y] if 0 <= y < len(self.page.lines) else []:
            if 0 <= x < cell_len(span.text) and span.click:
                span.click()
            x -= cell_len(span.text)
        self.redraw()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._scroll(event, 1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._scroll(event, -1)

    def _scroll(self, event: events.MouseEvent, by: int) -> None:
        pane = self.page.pane_at(event.x, event.y)
        self.session.scroll(pane, by) if pane in FOCUSABLE else self.session.move(by)
        self.redraw()


def _segments(line: Line, is_dark: bool) -> list[Segment]:
    segments: list[Segment] = []
    for text, names, _ in line:
        style = palette.style(names, is_dark)
        if segments and segments[-1].style is style:
            segments[-1] = Segment(segments[-1].text + text, style)
        elif text:
            segments.append(Segment(text, style))
    return segments
