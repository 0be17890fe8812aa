"""The debugger's state: where it stands in a run and what is selected. It needs no terminal."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from deltastep.engine.common.arrays import Floats
from deltastep.engine.common.errors import InputError
from deltastep.engine.explain.steps import PARAMETER_KINDS, Step, Steps
from deltastep.engine.files.reading.text import printable
from deltastep.engine.model.layout import Parameter, Unit
from deltastep.engine.model.scenario import Scenario
from deltastep.engine.run.search import search
from deltastep.engine.run.timeline import Timeline
from deltastep.engine.run.update import Update

from .background import INSTANT, Figures, Jobs, Post, Tell

if TYPE_CHECKING:
    from deltastep.engine.check import Verdict

SPEEDS = (1, 2, 5, 10, 30, 100, 1_000, 10_000, 100_000, 1_000_000)  # updates a second
LAST_STEP = -1


@dataclass(frozen=True)
class Message:
    text: str
    is_error: bool = False


class Session:
    def __init__(self, scenario: Scenario, post: Post) -> None:
        self.post = post
        self.last_fault: Exception | None = None  # an error that was not the user's
        self.jobs, self.figures = Jobs(post, self.fail), Figures(post, self.fail)
        self.speed, self.is_playing, self._owed = 1, False, 0.0
        self.message: Message | None = None
        self.focus, self.picture = "weights", ""
        self.open(Timeline(scenario))

    def open(self, timeline: Timeline, at: Update | None = None) -> None:
        """Start afresh on another scenario."""
        scenario = timeline.scenario
        self.breakpoints, self.jumps = list(scenario.breakpoints), list[tuple[int, int | None]]()
        self.original = Timeline(scenario).edited([]) if scenario.edits else timeline
        self.parameter: Parameter = timeline.layout.parameter(0)
        self.unit: Unit | None = None  # explained in place of the parameter
        self.follows_notes = True
        self.row: int | None = None  # a chosen row of the data
        self.trial: Floats | None = None
        self.verdict: Verdict | None = None
        self.is_matrix, self.scrolls = bool(scenario.grid), dict[str, int]()
        self.figures.clear()
        self.use(timeline, at or timeline[0])

    def use(self, timeline: Timeline, update: Update) -> None:
        self.jobs.cancel()
        self.timeline, self.layout, self.scenario = timeline, timeline.layout, timeline.scenario
        self.wanted: tuple[int, int | None] | None = None
        self._arrive(update, None)

    def explain_failure(self, error: Exception) -> str:
        if isinstance(error, InputError):
            return str(error)
        if isinstance(error, MemoryError):
            return "There is not enough memory for that."
        self.last_fault = error
        return printable(f"That failed through a fault in deltastep ({type(error).__name__}: {error}).")

    def fail(self, error: Exception) -> None:
        self.message = Message(self.explain_failure(error), is_error=True)
        self.wanted = None
        self.is_playing = False

    @contextmanager
    def surviving(self) -> Iterator[None]:
        """Whatever goes wrong inside becomes a message, as ending the app would cost the user more."""
        try:
            yield
        except Exception as error:
            self.fail(error)

    # Position

    @property
    def number(self) -> int:
        return self.update.number

    @property
    def step(self) -> Step | None:
        return None if self.inside is None else self.steps[self.inside]

    @property
    def is_at_end(self) -> bool:
        return self.number == self.timeline.last

    def _arrive(self, update: Update, inside: int | None) -> None:
        self.update, self.steps = update, Steps(update)
        # Until the user chooses, Why explains the weight that a note ends on.
        for name in (
            re.findall(r"\bw[0-9]+\b", self.scenario.notes.get(update.number, ""))[-1:] * self.follows_notes
        ):
            self.parameter = self.layout.find_parameter(name) or self.parameter
        self._stand(inside if inside is None or not update.number else inside % len(self.steps))

    def _stand(self, inside: int | None) -> None:
        self.inside, self.row = inside if self.number else None, None
        self.scrolls = {pane: at for pane, at in self.scrolls.items() if pane in ("weights", "try")}
        if (step := self.step) and step.kind in PARAMETER_KINDS:
            self.parameter, self.unit = self.layout.parameter(step.place), None

    def go(self, number: int, inside: int | None = None) -> None:
        """Ask for an update. `settle` fetches it, once for all the keys that came before a paint."""
        if self.jobs.current and self.jobs.current.kind != "step":
            self.jobs.cancel()
        self.wanted, self.message = (min(max(number, 0), self.timeline.last), inside), None

    def jump(self, number: int, inside: int | None = None) -> None:
        self.jumps = [*self.jumps[-99:], (self.number, self.inside)]
        self.jobs.cancel()
        self.is_playing = False
        self.go(number, inside)

    def stay(self) -> None:
        """Give up any move that is under way."""
        self.jobs.cancel()
        self.wanted = None

    def undo_jump(self) -> None:
        if self.jumps:
            self.go(*self.jumps.pop())
        else:
            self.message = Message("There is no jump to undo.")

    def settle(self) -> None:
        if self.wanted is None or self.jobs.current:
            return
        wanted, timeline = self.wanted, self.timeline

        def arrive(update: Update) -> None:
            self.wanted = None if self.wanted == wanted else self.wanted
            self._arrive(update, wanted[1])
            self.is_playing &= not self.is_at_end

        def travel(tell: Tell) -> Update:
            return timeline.nearest(
                wanted[0], lambda done: tell(f"Training: update {done:,} of {wanted[0]:,}")
            )

        seconds = timeline.seconds_to(wanted[0])
        if wanted[0] == self.number <= timeline.reached:
            arrive(self.update)
        elif seconds < INSTANT:
            arrive(timeline.nearest(wanted[0]))
        else:
            is_step = seconds < 0.1 or abs(wanted[0] - self.number) < 10
            self.jobs.start("step" if is_step else "jump", f"Going to update {wanted[0]:,}", travel, arrive)

    def _heading_for(self) -> int:
        """Where the next relative move starts. A long jump that is under way does not count."""
        is_far = self.jobs.current is not None and self.jobs.current.kind == "jump"
        return self.number if self.wanted is None or is_far else self.wanted[0]

    def move(self, updates: int) -> None:
        """From inside an update, the first move forward finishes it."""
        finishes = updates > 0 and self.inside is not None and self.wanted is None
        self.is_playing = False
        self.go(self._heading_for() + updates - finishes)

    def move_epoch(self, direction: int) -> None:
        per_epoch, at = self.scenario.updates_per_epoch, self._heading_for()
        self.is_playing = False
        self.go((at // per_epoch + 1 if direction > 0 else (at - 1) // per_epoch) * per_epoch)

    def move_inside(self, direction: int) -> None:
        self.settle()
        self.is_playing, self.message = False, None
        if self.wanted is not None:
            return
        count = len(self.steps)
        inside = (0 if direction > 0 else count - 1) if self.inside is None else self.inside + direction
        if 0 <= inside < count:
            self._stand(inside)
        elif direction < 0:
            self.go(self.number - 1, LAST_STEP)
        else:
            self.go(self.number + 1, None if self.is_at_end else 0)

    def move_row(self, direction: int) -> None:
        """In a batch, to the end of the next or previous row's work, where its share has been added."""
        self.settle()
        if self.scenario.batch == 1:
            self.move(direction)
        elif self.wanted is None:
            per_row, rows = self.steps.per_row, len(self.update.rows)
            if self.inside is None:
                row = 0 if direction > 0 else rows - 1
            else:
                row = (self.inside + 1) // per_row if direction > 0 else self.inside // per_row - 1
            self.go(
                max(self.number, direction),
                (row + 1) * per_row - 1 if 0 <= row < rows or not self.number else None,
            )

    def stop(self) -> None:
        """Give up a job, or else stop playing, step out, or close the picture."""
        if self.jobs.current or self.is_playing:
            self.message = Message("Cancelled.") if self.jobs.current and not self.is_playing else None
            self.jobs.cancel()
            self.wanted, self.is_playing = None, False
        elif self.inside is not None:
            self._stand(None)
        else:
            self.picture, self.message, self.focus, self.verdict = "", None, "weights", None

    # Playing and searching

    def play(self, from_start: bool = False) -> None:
        if self.is_playing and not from_start:
            self.stop()
            return
        if from_start or self.is_at_end:
            self.jump(0)
        self.is_playing, self._owed = True, 0.0 if self.wanted else 1.0

    def change_speed(self, direction: int) -> None:
        self.speed = min(max(self.speed + direction, 0), len(SPEEDS) - 1)
        self.message = (
            None if self.is_playing else Message(f"Speed: {SPEEDS[self.speed]:,} a second. Space plays.")
        )

    def tick(self, seconds: float) -> None:
        if not self.is_playing or self.wanted or self.jobs.current:
            return
        updates, self._owed = divmod(self._owed + SPEEDS[self.speed] * min(seconds, 0.1), 1)
        if updates and self.breakpoints:
            self._search(False, "step", self.number + int(updates), self.go)
        elif updates:
            self.go(self.number + int(updates))

    def continue_(self, backward: bool = False) -> None:
        self.settle()
        self.is_playing, self.wanted = False, None

        def missed(_: int) -> None:
            self.message = Message(f"No breakpoint holds {'before' if backward else 'after'} this update.")

        self._search(backward, "search", self.timeline.last, missed)

    def _search(self, backward: bool, kind: str, stop: int, missed: Callable[[int], None]) -> None:
        timeline, conditions, start = self.timeline, list(self.breakpoints), self.number

        def work(tell: Tell) -> tuple[int, object] | None:
            return search(
                timeline,
                conditions,
                start,
                backward=backward,
                stop=stop,
                progress=lambda at: tell(f"Searching: update {at:,}"),
            )

        def found(hit: tuple[int, object] | None) -> None:
            if hit is None:
                missed(stop)
            else:
                self.jump(hit[0])
                self.message = Message(f"Stopped where {hit[1]}. Backspace goes back.")

        self.jobs.start(kind, "Searching", work, found)

    # Selection

    def select(self, chosen: Parameter | Unit) -> None:
        self.scrolls.pop("why", None)
        self.follows_notes = False
        if isinstance(chosen, Unit):
            self.unit = chosen
            self.scrolls.pop("error", None)
        else:
            self.parameter, self.unit, self.focus = chosen, None, "weights"

    def select_row(self, row: int) -> None:
        self.row, self.focus = min(max(row, 0), len(self.scenario.data) - 1), "inputs"

    @property
    def shown_row(self) -> int:
        """The chosen row, or else the one that is being learned; at the start, the first."""
        if self.row is not None or not self.number:
            return self.row or 0
        return int(self.update.rows[self.step.row if self.step else -1])

    def move_selection(self, by: int) -> None:
        self.settle()
        if self.focus == "weights":
            last = self.layout.parameter_count - 1
            self.select(self.layout.parameter(min(max(self.parameter.number + by, 0), last)))
        elif self.focus == "inputs":
            self.select_row(self.shown_row + by)
        elif self.focus in ("error", "network"):
            units = list(self.layout.units.values())
            at = units.index(self.unit) + by if self.unit else len(units) - len(self.layout.outputs)
            self.select(units[min(max(at, 0), len(units) - 1)])
        else:
            self.scroll(self.focus, by)

    def scroll(self, pane: str, by: int) -> None:
        if pane == "weights":
            self.focus = pane
            self.move_selection(by)
        else:
            self.scrolls[pane] = max(self.scrolls.get(pane, 0) + by, 0)

    def show_picture(self, name: str) -> None:
        self.picture = "" if self.picture == name else name
        self.focus = self.picture if self.picture in ("network", "try") else "weights"

    def toggle_matrix(self) -> None:
        self.is_matrix, self.picture = not self.is_matrix, ""
