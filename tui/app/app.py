"""The Textual app: it binds the keys, keeps the clock, and hands everything else on."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from deltastep.engine.facade import Scenario, course, load, load_in_background

from ..panes.table import PANES
from ..render import palette
from ..state import selecting, tours
from ..state.actions import ACTIONS
from ..state.background import JobKind
from ..state.changes import Changes
from ..state.scenario_file import ScenarioFile
from ..state.session import Session
from .board import Board
from .host import Host

TICK = 1 / 30  # seconds between the moves of play
FILE_CHECK = 0.4  # seconds between looks at the scenario's file
KERNEL_DELAY = 0.3  # seconds; the first frame goes before the compiled kernel
PAGE_LINES = 10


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

    def __init__(
        self, scenario: Scenario | None, settings: Sequence[str] = (), at: int = 0, step: str | None = None
    ) -> None:
        super().__init__()
        self.settings = tuple(settings)
        self.opens_picker = scenario is None
        self.session = Session(scenario or load(course()[0]), self._post)
        self.changes = Changes(self.session)
        self.file = ScenarioFile(self.changes, is_in_dialog=lambda: len(self.screen_stack) > 1)
        self.board = Board(self.changes, lambda name: self.call_later(self.action_do, name))
        self._ticked_at = time.monotonic()
        self._direct = self._direct_actions()
        self.session.go(at, step)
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
            "matrix": partial(selecting.toggle_matrix, session),
            "axis": partial(selecting.toggle_axis, session),
            "digits": partial(selecting.next_digits, session),
            "notation": partial(selecting.toggle_notation, session),
            "derivatives": partial(selecting.toggle_derivatives, session),
            "undo_edit": self.changes.undo_edit,
            "theme": self._switch_theme,
        }
        for name, pane in PANES.items():
            if pane.key:
                actions[name] = partial(selecting.toggle_picture, session, name)
        move_selection = partial(selecting.move_selection, session)
        for forward, back, move, size in (
            ("next", "previous", session.move, 1),
            ("next_calculation", "previous_calculation", session.move_inside, 1),
            ("next_row", "previous_row", session.move_row, 1),
            ("next_epoch", "previous_epoch", session.move_epoch, 1),
            ("faster", "slower", session.change_speed, 1),
            ("down", "up", move_selection, 1),
            ("page_down", "page_up", self._turn_page, 1),
            ("next_pane", "previous_pane", self.board.move_focus, 1),
        ):
            actions |= {forward: partial(move, size), back: partial(move, -size)}
        return actions

    def _turn_page(self, direction: int) -> None:
        """These are the keys that a presenter's clicker sends."""
        if self.session.tour:
            tours.move_stop(self.session, direction)
        else:
            selecting.move_selection(self.session, direction * PAGE_LINES)

    def _switch_theme(self) -> None:
        self.theme = palette.theme(not self.current_theme.dark).name

    def compose(self) -> ComposeResult:
        yield self.board

    async def on_mount(self) -> None:
        load_in_background(delay=KERNEL_DELAY)
        self._clock = self.set_interval(TICK, self._tick, pause=True)
        self.set_interval(FILE_CHECK, self._watch_file)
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
        if self._is_busy():
            self._clock.resume()

    def _is_busy(self) -> bool:
        session = self.session
        return bool(session.playback.is_playing or session.jobs.current or session.wanted)

    def _tick(self) -> None:
        """Runs only while something plays or works, so an idle app uses no processor."""
        session = self.session
        now = time.monotonic()
        session.tick(now - self._ticked_at)
        self._ticked_at = now
        job = session.jobs.current
        if (session.wanted and not job) or (job and job.is_noticeable):
            self.board.redraw()
        if not self._is_busy():
            self._clock.pause()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("do", "flip") or len(self.screen_stack) == 1

    async def action_do(self, name: str) -> None:
        self.board.key_at = time.monotonic()
        job = self.session.jobs.current
        if job and job.kind is JobKind.SEARCH and job.is_noticeable and name != "quit":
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
            selecting.flip_cell(self.session, place)
        self.redraw()

    async def action_quit(self) -> None:
        await self._show_dialog("quit")

    async def on_paste(self, event: events.Paste) -> None:
        """Numbers pasted onto the page are numbers to check."""
        if len(self.screen_stack) == 1:
            await self._show_dialog("check", event.text)
