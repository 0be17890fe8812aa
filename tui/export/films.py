"""Draws a list of shots, and puts them in a file of either kind."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from deltastep.engine.common.errors import InputError

from ..panes import network
from ..panes.page import LEAST_HEIGHT, LEAST_WIDTH
from ..render.drawing import Line, frame_size
from ..state.cursor import Position
from ..view.view import View
from . import svg
from .camera import Camera, Shot, Size, TourStop
from .replay import caption_of, replay
from .screens import without_keys

WITH_SIDE_COLUMN = Size(136, 38)
ONE_COLUMN = Size(116, 36)  # a picture that is called up has the whole width
PHONE = Size(50, 36)
LARGEST = Size(400, 200)
SMALLEST_PANE = Size(20, 5)
PICTURE = Size(84, 24)
# Lists get lines to spare, and those that they leave empty are cut off.
LISTS = {
    "weights": Size(100, 42),
    "why": Size(100, 42),
    "inputs": Size(60, 26),
    "error": Size(60, 26),
    "try": Size(84, 42),
}
# How long a loop shows a frame
LEAST_SECONDS = 1.5
LETTERS_A_SECOND = 30  # of a note


def check_size(size: Size, pane: str | None) -> None:
    least = SMALLEST_PANE if pane else Size(LEAST_WIDTH, LEAST_HEIGHT)
    if not (least.columns <= size.columns <= LARGEST.columns and least.lines <= size.lines <= LARGEST.lines):
        bounds = f"{least.columns}x{least.lines} to {LARGEST.columns}x{LARGEST.lines}"
        raise InputError(f"--size may be from {bounds}, in columns and lines.")


@dataclass(frozen=True)
class Film:
    camera: Camera
    shots: Sequence[Shot]
    pane: str | None  # or else the whole screen
    size: Size | None  # or else one that suits it
    dark: bool
    progress: Callable[[str], None]

    def as_svg(self) -> str:
        size = self._size()
        frames = []
        seconds = []
        for view in self._views():
            frames.append(self._frame(size, with_keys=True))
            note = caption_of(view).note
            seconds.append(round(LEAST_SECONDS + len(note) / LETTERS_A_SECOND, 1))
        title = self.camera.session.scenario.title
        if len(frames) == 1:
            return svg.picture(frames[0], dark=self.dark, title=title)
        return svg.loop(frames, seconds, dark=self.dark, title=title)

    def as_html(self) -> str:
        size = self._size()
        wide = []
        captions = []
        for view in self._views():
            wide.append(self._frame(size, with_keys=False))
            captions.append(caption_of(view))
        phone = Size(PHONE.columns, size.lines) if self.pane else PHONE
        narrow = [self._frame(phone, with_keys=False) for _ in self._views()]
        return replay(self.camera.session.scenario, captions, wide, narrow, dark=self.dark)

    def _size(self) -> Size:
        if self.size:
            return self.size
        if self.pane == "network":
            columns, lines = zip(*map(network.wanted_size, self._views()), strict=True)
            return Size(max(*columns, PHONE.columns), max(lines) + frame_size(boxed=False).lines)
        if self.pane:
            return LISTS.get(self.pane, PICTURE)
        is_a_tour = isinstance(self.shots[0], TourStop)
        return ONE_COLUMN if is_a_tour or self._walks_through_calculations else WITH_SIDE_COLUMN

    @cached_property
    def _walks_through_calculations(self) -> bool:
        is_inside = [isinstance(shot, Position) and shot.inside is not None for shot in self.shots]
        return len(self.shots) > 1 and any(is_inside)

    def _views(self) -> Iterator[View]:
        """Aims the camera at each shot in turn."""
        self.camera.rewind()
        for number, shot in enumerate(self.shots, 1):
            self.progress(f"Drawing: frame {number:,} of {len(self.shots):,}")
            self.camera.aim(shot)
            if self._walks_through_calculations:
                self._follow_the_signal()
            yield self.camera.view

    def _follow_the_signal(self) -> None:
        """A reader cannot call up the diagram, so it shows wherever there is a way back to follow."""
        view = self.camera.view
        is_of_use = not view.is_whole and len(view.scenario.layers) > 1 and view.notation == "units"
        self.camera.session.choose(picture="network" if is_of_use else None)

    def _frame(self, size: Size, *, with_keys: bool) -> list[Line]:
        if self.pane:
            return self.camera.pane(self.pane, size)
        return self.camera.page(size).lines if with_keys else without_keys(self.camera, size)
