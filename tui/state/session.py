"""The debugger's state: the run's cursor, and apart from it all that runs share. It needs no terminal."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from deltastep.engine.common.errors import InputError
from deltastep.engine.common.expression import Expression
from deltastep.engine.facade import (
    PARAMETER_KINDS,
    Layout,
    Scenario,
    Timeline,
    Update,
    printable,
    search,
    step_named,
)

from ..panes.table import PANES
from ..view.checked import Checked
from ..view.figures import INSTANT
from ..view.selection import HOME_PANE, Selection
from ..view.status import Message
from ..view.view import row_on_show
from .background import Figures, JobKind, Jobs, Post, Tell
from .comparing import Comparison
from .cursor import Cursor, Position
from .playback import Playback

MOST_JUMPS = 100  # that can be undone
# A move this quick or this near is a step: keys that come meanwhile add to it, and do not cancel it.
STEP_SECONDS = 0.1
STEP_UPDATES = 10
MOST_CALCULATIONS_A_TICK = 300


def failure_text(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for that."
    return printable(f"That failed through a fault in deltastep ({type(error).__name__}: {error}).")


class Session:
    def __init__(self, scenario: Scenario, post: Post) -> None:
        self.post = post
        self.jobs = Jobs(post, self.fail)
        self.figures = Figures(post, self.fail)
        self.playback = Playback()
        self.message: Message | None = None
        self.last_fault: Exception | None = None  # an error that was not the user's
        self.selection = Selection(scenario.layout.parameter(0))
        self._shown_as: tuple[int, str] | None = None  # the digits and the notation that its file asked for
        self._step_name: str | None = None  # the calculation to stand on, once the update is there
        self.open(Timeline(scenario))

    def open(self, timeline: Timeline, comparison: Comparison | None = None) -> None:
        """Start afresh on another scenario, with the same panes on show."""
        scenario = timeline.scenario
        self.comparison = comparison or Comparison(scenario, scenario.compare)
        self.breakpoints = list(scenario.breakpoints)
        self.tour = list(scenario.tour)
        self.stop_index: int | None = None  # the last stop that was shown
        self.jumps: list[Position] = []
        self.checked: Checked | None = None
        old = self.selection
        if (scenario.digits, scenario.notation) != self._shown_as:
            self._shown_as = (scenario.digits, scenario.notation)
            old = replace(old, digits=scenario.digits, notation=scenario.notation)
        self.selection = Selection(
            timeline.layout.parameter(0),
            focus=old.focus,
            picture=old.picture,
            is_matrix=bool(scenario.grid),
            digits=old.digits,
            notation=old.notation,
            shows_derivatives=old.shows_derivatives,
        )
        self.figures.clear()
        self.use(Cursor.at_start(timeline))

    def use(self, cursor: Cursor) -> None:
        self.jobs.cancel()
        self.cursor = cursor
        self._follow_note()
        self._follow_step()

    def choose(self, **choices: Any) -> None:
        """Change these parts of the selection."""
        self.selection = replace(self.selection, **choices)

    def show_check(self, checked: Checked) -> None:
        """Go to the first wrong calculation."""
        self.checked = checked
        if checked.wrong:
            self.choose(picture=None)
            self.jump(checked.wrong.update, checked.wrong.inside)
        self.message = Message(checked.says, is_error=not checked.agrees)

    # The run on show

    @property
    def timeline(self) -> Timeline:
        return self.cursor.timeline

    @property
    def scenario(self) -> Scenario:
        return self.timeline.scenario

    @property
    def layout(self) -> Layout:
        return self.timeline.layout

    @property
    def update(self) -> Update:
        return self.cursor.update

    @property
    def number(self) -> int:
        return self.cursor.number

    @property
    def wanted(self) -> Position | None:
        return self.cursor.heading

    @property
    def shown_row(self) -> int:
        return row_on_show(self.selection, self.update, self.cursor.step)

    # Failures

    def explain_failure(self, error: Exception) -> str:
        if not isinstance(error, InputError | MemoryError):
            self.last_fault = error
        return failure_text(error)

    def fail(self, error: Exception) -> None:
        self.message = Message(self.explain_failure(error), is_error=True)
        self.halt()

    @contextmanager
    def surviving(self) -> Iterator[None]:
        """Whatever goes wrong inside becomes a message, as ending the app would cost the user more."""
        try:
            yield
        except Exception as error:
            self.fail(error)

    # Getting to a position

    def go(self, number: int, inside: int | str | None = None) -> None:
        """Ask for an update, and a calculation's place or name in it.

        `settle` fetches it, once for all the keys that came before a paint.
        """
        if not self.jobs.is_doing(JobKind.STEP):
            self.jobs.cancel()
        self._step_name = inside if isinstance(inside, str) else None
        self.cursor.head_for(Position(number, None if isinstance(inside, str) else inside))
        self.message = None

    def jump(self, number: int, inside: int | str | None = None) -> None:
        self._remember_position()
        self.jobs.cancel()
        self.playback.pause()
        self.go(number, inside)

    def _remember_position(self) -> None:
        self.jumps = [*self.jumps, self.cursor.position][-MOST_JUMPS:]

    def _leave_inside(self) -> None:
        """A key that leaves an update may have been pressed by accident, so it can be undone."""
        if self.cursor.inside is not None and self.wanted is None:
            self._remember_position()

    @property
    def can_go_back_inside(self) -> bool:
        if not self.jumps or self.cursor.inside is not None:
            return False
        left = self.jumps[-1]
        return left.inside is not None and abs(left.number - self.number) <= STEP_UPDATES

    def place_named(self, name: str | None, update: Update | None = None) -> int | None:
        """None if the update has no such calculation, as under settings that a tour did not foresee."""
        with suppress(InputError):
            return step_named(self.update if update is None else update, name) if name else None
        return None

    def undo_jump(self) -> None:
        if self.jumps:
            self.go(*self.jumps.pop())
        else:
            self.message = Message("There is no jump to undo.")

    def stay(self) -> None:
        """Give up any job or move that is under way."""
        self.jobs.cancel()
        self.cursor.heading = None

    def halt(self) -> None:
        self.cursor.heading = None
        self.playback.pause()

    def settle(self) -> None:
        cursor = self.cursor
        heading = cursor.heading
        if heading is None or self.jobs.current:
            return
        timeline = cursor.timeline
        number = heading.number
        step_name = self._step_name

        def arrive(update: Update) -> None:
            if cursor.heading == heading:
                cursor.heading = None
            cursor.stand(update, self.place_named(step_name, update) if step_name else heading.inside)
            self._follow_note()
            self._follow_step()
            if cursor.is_at_end and cursor.inside is None:
                self.playback.pause()

        def travel(tell: Tell) -> Update:
            return timeline.nearest(number, lambda done: tell(f"Training: update {done:,} of {number:,}"))

        seconds = timeline.seconds_to(number)
        if number == cursor.number <= timeline.reached:
            arrive(cursor.update)
        elif seconds < INSTANT:
            arrive(timeline.nearest(number))
        else:
            is_step = seconds < STEP_SECONDS or abs(number - cursor.number) < STEP_UPDATES
            kind = JobKind.STEP if is_step else JobKind.JUMP
            self.jobs.start(kind, f"Going to update {number:,}", travel, arrive)

    def _stand_inside(self, inside: int | None) -> None:
        self.cursor.stand(self.update, inside)
        self._follow_step()

    def _follow_note(self) -> None:
        """Until the user chooses, Why explains the weight that a note ends on."""
        names = re.findall(r"\bw[0-9]+\b", self.scenario.notes.get(self.number, ""))
        if names and self.selection.follows_notes:
            self.choose(parameter=self.layout.find_parameter(names[-1]) or self.selection.parameter)

    def _follow_step(self) -> None:
        scrolls = {name: line for name, line in self.selection.scrolls.items() if PANES[name].keeps_scroll}
        self.choose(row=None, scrolls=scrolls)
        step = self.cursor.step
        if step and step.kind in PARAMETER_KINDS:
            self.choose(parameter=self.layout.parameter(step.place), unit=None)

    # Relative moves

    def _moves_from(self) -> int:
        """Where the next relative move starts. A long jump that is under way does not count."""
        if self.wanted is None or self.jobs.is_doing(JobKind.JUMP):
            return self.number
        return self.wanted.number

    def move(self, updates: int) -> None:
        self._leave_inside()
        if updates > 0 and self.cursor.inside is not None and self.wanted is None:
            updates -= 1  # the first move forward finishes this update
        self.playback.pause()
        self.go(self._moves_from() + updates)

    def move_epoch(self, direction: int) -> None:
        self._leave_inside()
        per_epoch = self.scenario.updates_per_epoch
        start = self._moves_from()
        epochs = start // per_epoch + 1 if direction > 0 else (start - 1) // per_epoch
        self.playback.pause()
        self.go(epochs * per_epoch)

    def move_inside(self, direction: int) -> None:
        self.settle()
        self.playback.pause()
        self.message = None
        if self.wanted:
            return
        position = self._next_calculation(direction)
        if position.number == self.number:
            self._stand_inside(position.inside)
        else:
            self.go(*position)

    def _next_calculation(self, direction: int) -> Position:
        return self.cursor.next_calculation(direction, by_layer=self.selection.notation == "matrix")

    def move_row(self, direction: int) -> None:
        self.settle()
        if self.scenario.batch == 1:
            self.move(direction)
        elif self.wanted is None:
            self.go(*self.cursor.next_row(direction))

    def stop(self) -> None:
        """Give up a job, or else stop playing, step out, or close the picture."""
        if self.jobs.current or self.playback.is_playing:
            self.message = None if self.playback.is_playing else Message("Cancelled.")
            self.jobs.cancel()
            self.halt()
        elif self.cursor.inside is not None:
            self._leave_inside()
            self._stand_inside(None)
        else:
            self.choose(picture=None, focus=HOME_PANE)
            self.message = None
            self.checked = None

    # Playing and searching

    def play(self, from_start: bool = False) -> None:
        if self.playback.is_playing and not from_start:
            self.stop()
            return
        if from_start or (self.cursor.is_at_end and self.cursor.inside is None):
            self.jump(0)
        self.playback.start(at_once=self.wanted is None)

    def change_speed(self, direction: int) -> None:
        self.playback.shift(direction)
        told = Message(f"Speed: {self.playback.speed:,} a second. Space plays.")
        self.message = None if self.playback.is_playing else told

    def tick(self, seconds: float) -> None:
        if not self.playback.is_playing or self.wanted or self.jobs.current:
            return
        due = self.playback.moves_due(seconds)
        if not due:
            return
        if self.cursor.inside is not None:
            self._play_calculations(due)
            return
        target = self.number + due
        if self.breakpoints:
            self._search(JobKind.STEP, target, lambda: self.go(target))
        else:
            self.go(target)

    def _play_calculations(self, count: int) -> None:
        """Play ends with the update."""
        for _ in range(min(count, MOST_CALCULATIONS_A_TICK)):
            position = self._next_calculation(1)
            if position.number != self.number or position.inside is None:
                self.playback.pause()
                self.go(self.number)
                return
            self._stand_inside(position.inside)
        self.go(*self.cursor.position)  # so that it is painted

    def continue_(self, backward: bool = False) -> None:
        self.settle()
        self.halt()

        def missed() -> None:
            self.message = Message(f"No breakpoint holds {'before' if backward else 'after'} this update.")

        self._search(JobKind.SEARCH, self.timeline.last, missed, backward)

    def _search(self, kind: JobKind, stop: int, missed: Callable[[], None], backward: bool = False) -> None:
        timeline = self.timeline
        conditions = list(self.breakpoints)
        start = self.number

        def work(tell: Tell) -> tuple[int, Expression] | None:
            def progress(number: int) -> None:
                tell(f"Searching: update {number:,}")

            return search(timeline, conditions, start, backward=backward, stop=stop, progress=progress)

        def found(hit: tuple[int, Expression] | None) -> None:
            if hit is None:
                missed()
                return
            number, condition = hit
            self.jump(number)
            self.message = Message(f"Stopped where {condition}. Backspace goes back.")

        self.jobs.start(kind, "Searching", work, found)
