"""The one widget that shows the page. It repaints only the lines that changed."""

import time
from collections.abc import Callable

from rich.segment import Segment
from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.timer import Timer
from textual.widget import Widget

from ..panes.page import Page
from ..panes.table import PANES
from ..render import palette
from ..render.drawing import Line
from ..state import selecting
from ..state.changes import Changes
from ..state.painting import paint
from ..view.clicks import FlipCell, JumpTo, RunAction, Select, SelectRow

FRAME = 0.016  # keys that come faster than this share a paint
PAUSE = 0.07  # slow figures wait for a pause in the keys, as their thread would slow the paints
LEFT_BUTTON = 1


class Board(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Board { width: 1fr; height: 1fr; }"

    def __init__(self, changes: Changes, run: Callable[[str], object]) -> None:
        super().__init__()
        self.changes = changes
        self.session = changes.session
        self.run = run
        self.page = Page([], {}, {})
        self.key_at = 0.0
        self._strips: list[Strip] = []
        self._contents: list[object] = []  # of each strip, to tell which have changed
        self._drawn_at = 0.0
        self._is_due = False
        self._pause: Timer | None = None

    def redraw(self) -> None:
        if self._is_due:
            return
        wait = self._drawn_at + FRAME - time.monotonic()
        if wait > 0:
            self._is_due = True
            self.set_timer(wait, self._draw)
        else:
            self._draw()

    def _draw(self) -> None:
        self._is_due = False
        width, height = self.size
        is_dark = self.app.current_theme.dark
        self.page = paint(self.changes, width, height)
        self._start_figures()
        if len(self._strips) != height:
            self._strips = [Strip([])] * height
            self._contents = [None] * height
        for y, line in enumerate(self.page.lines):
            content = (is_dark, [(span.text, span.style) for span in line])
            if content != self._contents[y]:
                self._contents[y] = content
                self._strips[y] = Strip(segments_of(line, is_dark), width)
                self.refresh(Region(0, y, width, 1))
        self._drawn_at = time.monotonic()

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
        selecting.move_focus(self.session, self.page.places, direction)

    def _focusable_at(self, event: events.MouseEvent) -> str | None:
        name = self.page.pane_at(event.x, event.y)
        return name if name and PANES[name].is_focusable else None

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if pane := self._focusable_at(event):
            self.session.choose(focus=pane)
        match self.page.click_at(event.x, event.y):
            case Select(chosen):
                selecting.select(self.session, chosen)
            case SelectRow(row):
                selecting.select_row(self.session, row)
            case FlipCell(place):
                selecting.flip_cell(self.session, place)
            case JumpTo(number):
                self.session.jump(number)
            case RunAction(name):
                self.run(name)
        self.redraw()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        """A drag along the timeline is one jump to undo, which its first click has recorded."""
        click = self.page.click_at(event.x, event.y)
        if event.button == LEFT_BUTTON and isinstance(click, JumpTo):
            jumps = self.session.jumps
            self.session.jump(click.number)
            self.session.jumps = jumps
            self.redraw()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._scroll(event, 1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._scroll(event, -1)

    def _scroll(self, event: events.MouseEvent, by: int) -> None:
        if pane := self._focusable_at(event):
            selecting.scroll(self.session, pane, by)
        else:
            self.session.move(by)
        self.redraw()


def segments_of(line: Line, is_dark: bool) -> list[Segment]:
    segments: list[Segment] = []
    for text, names, _ in line:
        style = palette.style(names, is_dark)
        if segments and segments[-1].style is style:
            segments[-1] = Segment(segments[-1].text + text, style)
        elif text:
            segments.append(Segment(text, style))
    return segments
