"""The Textual app: it binds the keys, keeps the clock, and hands everything else on."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from deltastep.engine.files.bundled import course
from deltastep.engine.files.loading import load
from deltastep.engine.kernel import compiler
from deltastep.engine.model.scenario import Scenario

from ..panes.trial import toggle
from ..render import palette
from ..state.actions import ACTIONS
from ..state.changes import Changes
from ..state.scenario_file import ScenarioFile
from ..state.session import Session
from .board import Board
from .host import Host

TICK = 1 / 30


class DeltastepApp(Host):
    TITLE = "deltastep"
    ENABLE_COMMAND_PALETTE = False  # the action table has its own
    # With priority the app handles each key before it reads the next, so typing ahead into a dialog works.
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(action.keys, f"do('{name}')", action.help, priority=True)
            for name, action in ACTIONS.items()
        ),
        *(Binding(str(digit), f"flip({digit - 1})", priority=True) for digit in range(1, 10)),
        Binding("ctrl+c,ctrl+q", "quit", priority=True),
    ]

    def __init__(self, scenario: Scenario | None, settings: Sequence[str] = (), at: int = 0) -> None:
        super().__init__()
        self.settings, self.opens_picker = tuple(settings), scenario is None
        self.session = session = Session(scenario or load(course()[0]), self._post)
        self.changes = Changes(session)
        self.file = ScenarioFile(self.changes, is_in_dialog=lambda: len(self.screen_stack) > 1)
        self.board = Board(self.changes, lambda name: self.call_later(self.action_do, name))
        self._ticked_at, self._direct = time.monotonic(), self._direct_actions()
        session.go(at)
        is_dark = self.current_theme.dark
        for dark in (True, False):
            self.register_theme(palette.theme(dark))
        self.theme = palette.theme(is_dark).name

    def _direct_actions(self) -> dict[str, Callable[[], object]]:
        """The actions that need no dialog."""
        session = self.session
        actions: dict[str, Callable[[], object]] = {
            "start": lambda: session.jump(0),
            "end": lambda: session.jump(session.timeline.last),
            "undo_jump": session.undo_jump,
            "play": session.play,
            "replay": partial(session.play, from_start=True),
            "stop": session.stop,
            "matrix": session.toggle_matrix,
            "undo_edit": self.changes.undo_edit,
            "theme": lambda: setattr(self, "theme", palette.theme(not self.current_theme.dark).name),
        }
        actions |= {name: partial(session.show_picture, name) for name in ("network", "map", "history")}
        for forward, back, move, size in (
            ("next", "previous", session.move, 1),
            ("next_calculation", "previous_calculation", session.move_inside, 1),
            ("next_row", "previous_row", session.move_row, 1),
            ("next_epoch", "previous_epoch", session.move_epoch, 1),
            ("faster", "slower", session.change_speed, 1),
            ("down", "up", session.move_selection, 1),
            ("page_down", "page_up", session.move_selection, 10),
            ("next_pane", "previous_pane", self.board.move_focus, 1),
        ):
            actions |= {forward: partial(move, size), back: partial(move, -size)}
        return actions

    def compose(self) -> ComposeResult:
        yield self.board

    async def on_mount(self) -> None:
        compiler.load_in_background(delay=0.3)
        self._clock = self.set_interval(TICK, self._tick, pause=True)
        self.set_interval(0.4, self._watch_file)
        self.call_after_refresh(self.redraw)
        if self.opens_picker:
            await self.action_do("open")

    def _watch_file(self) -> None:
        with self.session.surviving():
            self.file.reload_if_changed()

    def on_unmount(self) -> None:
        self.session.jobs.cancel()

    def _post(self, work: Callable[[], object]) -> None:
        def run() -> None:
            with self.session.surviving():
                work()
            self.redraw()

        with suppress(RuntimeError):  # the app has closed meanwhile
            self.call_later(run)

    def redraw(self) -> None:
        self.board.redraw()
        if self.session.is_playing or self.session.jobs.current or self.session.wanted:
            self._clock.resume()

    def _tick(self) -> None:
        """Runs only while something plays or works, so an idle app uses no processor."""
        session, now = self.session, time.monotonic()
        session.tick(now - self._ticked_at)
        self._ticked_at, job = now, session.jobs.current
        if (session.wanted and not job) or (job and job.is_noticeable):
            self.board.redraw()
        if not (session.is_playing or job or session.wanted):
            self._clock.pause()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("do", "flip") or len(self.screen_stack) == 1

    async def action_do(self, name: str) -> None:
        job, self.board.key_at = self.session.jobs.current, time.monotonic()
        if job and job.kind == "search" and job.is_noticeable and name != "quit":
            name = "stop"
        with self.session.surviving():
            if name in self._direct:
                self._direct[name]()
            elif len(self.screen_stack) == 1:
                self.session.settle()
                await self._show_dialog(name)
        self.redraw()

    async def _show_dialog(self, name: str, *arguments: str) -> None:
        from .dialogs import Dialogs

        with self.session.surviving():
            await Dialogs(self).show(name, *arguments)

    def action_flip(self, place: int) -> None:
        with self.session.surviving():
            toggle(self.session, place)
        self.redraw()

    async def action_quit(self) -> None:
        await self._show_dialog("quit")

    async def on_paste(self, event: events.Paste) -> None:
        """Numbers pasted onto the page are numbers to check."""
        if len(self.screen_stack) == 1:
            await self._show_dialog("check", event.text)
