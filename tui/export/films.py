"""Draws a list of shots, and puts them in a file of either kind."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from deltastep.engine.common.errors import InputError

from ..panes.page import LEAST_HEIGHT, LEAST_WIDTH
from ..render.drawing import Line
from ..view.view import View
from . import svg
from .camera import Camera, Shot, Size
from .replay import caption_of, replay, without_keys

SCREEN = Size(120, 36)  # has room for the side column, and is still legible on a slide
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
        frames = []
        seconds = []
        for view in self._views():
            frames.append(self._frame(self._size, with_keys=True))
            note = caption_of(view).note
            seconds.append(round(LEAST_SECONDS + len(note) / LETTERS_A_SECOND, 1))
        title = self.camera.session.scenario.title
        if len(frames) == 1:
            return svg.picture(frames[0], dark=self.dark, title=title)
        return svg.loop(frames, seconds, dark=self.dark, title=title)

    def as_html(self) -> str:
        wide = []
        captions = []
        for view in self._views():
            wide.append(self._frame(self._size, with_keys=False))
            captions.append(caption_of(view))
        phone = Size(PHONE.columns, self._size.lines) if self.pane else PHONE
        narrow = [self._frame(phone, with_keys=False) for _ in self._views()]
        return replay(self.camera.session.scenario, captions, wide, narrow, dark=self.dark)

    @property
    def _size(self) -> Size:
        if self.size:
            return self.size
        return LISTS.get(self.pane, PICTURE) if self.pane else SCREEN

    def _views(self) -> Iterator[View]:
        """Aims the camera at each shot in turn."""
        self.camera.rewind()
        for number, shot in enumerate(self.shots, 1):
            self.progress(f"Drawing: frame {number:,} of {len(self.shots):,}")
            self.camera.aim(shot)
            yield self.camera.view

    def _frame(self, size: Size, *, with_keys: bool) -> list[Line]:
        if self.pane:
            return self.camera.pane(self.pane, size)
        page = self.camera.page(size)
        return page.lines if with_keys else without_keys(page)
