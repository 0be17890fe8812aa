"""A session with no terminal, whose pictures wait for every slow figure."""

import queue
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from deltastep.engine.common.errors import InputError
from deltastep.engine.facade import Scenario

from ..panes.page import Page
from ..panes.table import PANES
from ..render.drawing import Drawing, Line, frame_size, framed
from ..state.changes import Changes
from ..state.cursor import Position
from ..state.painting import paint, view_of
from ..state.session import Session
from ..state.tours import show_stop
from ..view.view import View

T = TypeVar("T")


class Size(NamedTuple):
    columns: int
    lines: int


class TourStop(NamedTuple):
    place: int  # in the scenario's tour


Shot = Position | TourStop


class Camera:
    def __init__(self, scenario: Scenario) -> None:
        self._posted: queue.Queue[Callable[[], object]] = queue.Queue()
        self.session = Session(scenario, self._posted.put)
        self._changes = Changes(self.session)
        self._first_selection = self.session.selection

    @property
    def view(self) -> View:
        return view_of(self._changes)

    def rewind(self) -> None:
        """Forget what earlier shots selected and scrolled to."""
        self.session.selection = self._first_selection

    def aim(self, shot: Shot) -> None:
        if isinstance(shot, TourStop):
            show_stop(self.session, shot.place)
        else:
            self.session.go(*shot)
        self._wait()

    def step_inside(self) -> Position:
        """As the key `s` does, so in matrix notation by a whole layer."""
        self.session.move_inside(1)
        self._wait()
        return self.session.cursor.position

    def page(self, size: Size) -> Page:
        return self._complete(lambda: paint(self._changes, *size))

    def drawing(self, name: str, size: Size) -> Drawing:
        pane = PANES[name]

        @np.errstate(all="ignore")  # a run that overflows is drawn like any other
        def draw() -> Drawing:
            self.session.figures.request(pane.needs(self.view, *size) if pane.needs else [])
            return pane.draw(self.view, *size)

        return self._complete(draw)

    def pane(self, name: str, size: Size) -> list[Line]:
        """Under its title, and without the empty lines at its end."""
        frame = frame_size(boxed=False)
        drawing = self.drawing(name, Size(size.columns - frame.columns, size.lines - frame.lines))
        lines = framed(drawing, *size, boxed=False, has_focus=False)
        while len(lines) > 1 and not any(span.text.strip() or "tint:" in span.style for span in lines[-1]):
            lines.pop()
        return lines

    def _complete(self, draw: Callable[[], T]) -> T:
        """Draw again for as long as a drawing asks for a figure that it has not got."""
        figures = self.session.figures
        drawn = draw()
        while figures.is_wanted:
            figures.work()
            self._wait()
            drawn = draw()
        return drawn

    def _wait(self) -> None:
        session = self.session
        session.settle()
        while session.jobs.current or session.figures.is_busy:
            self._posted.get()()
            session.settle()
        if session.last_fault:
            raise session.last_fault
        if session.message and session.message.is_error:
            raise InputError(session.message.text)
