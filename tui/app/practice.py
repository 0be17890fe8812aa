"""The practice screen. It hides the lesson whole, and takes every key for itself."""

from collections.abc import Callable
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.screen import ModalScreen
from textual.strip import Strip
from textual.widget import Widget

from ..panes.page import Page
from ..render import palette
from ..state.practice import Practice
from ..state.practice_painting import paint_practice
from ..view.clicks import RunAction
from .board import segments_of
from .host import Host


class PracticeBoard(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "PracticeBoard { width: 1fr; height: 1fr; }"

    def __init__(self, practice: Practice) -> None:
        super().__init__()
        self.practice = practice
        self.page = Page([], {}, {})

    def render_lines(self, crop: Region) -> list[Strip]:
        self.page = paint_practice(self.practice, *self.size)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        return Strip(segments_of(self.page.lines[y], self.app.current_theme.dark), self.size.width)


class PracticeScreen(ModalScreen[None]):
    DEFAULT_CSS = "PracticeScreen { background: $background; }"

    def __init__(self, practice: Practice, leave: Callable[[], object] | None = None) -> None:
        super().__init__()
        self.practice = practice
        self.board = PracticeBoard(practice)
        self.leave = leave or self.dismiss

    def compose(self) -> ComposeResult:
        yield self.board

    def on_key(self, event: events.Key) -> None:
        event.stop()
        self._press(event.key, event.character)

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        self.practice.paste(event.text)
        self.board.refresh()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        click = self.board.page.click_at(event.screen_x, event.screen_y)
        if isinstance(click, RunAction):
            self._press(click.name, None)

    def _press(self, key: str, character: str | None) -> None:
        if self.practice.is_over:
            return
        self.practice.press(key, character)
        if self.practice.is_over:
            self.leave()
        self.board.refresh()


class PracticeApp(Host):
    """`deltastep practice`, with no lesson behind it."""

    TITLE = "deltastep"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c,ctrl+q", "quit", priority=True)]
    has_user_quit = True  # there is never any work to rescue

    def __init__(self, practice: Practice) -> None:
        super().__init__()
        self.practice = practice
        theme = palette.theme(self.current_theme.dark)
        self.register_theme(theme)
        self.theme = theme.name

    def get_default_screen(self) -> PracticeScreen:
        return PracticeScreen(self.practice, leave=self.exit)
