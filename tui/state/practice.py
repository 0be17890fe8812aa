"""Practice as a whole: the ladder, the present problem, and what each key does. It needs no terminal."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from deltastep.engine.common.errors import InputError
from deltastep.engine.facade import RUNGS, Drill, Scenario, Timeline, drill_of, fresh_drill

from ..view.status import Message
from .attempt import Attempt, Help, Record
from .session import Session, failure_text
from .typing_line import TypingLine

SEEDS = 10**6
_HINT_LABELS = {
    Help.NONE: "hint: the formula",
    Help.FORMULA: "hint: its numbers",
    Help.NUMBERS: "show the result",
}


class Command(NamedTuple):
    keys: tuple[str, ...]  # as Textual names them
    shown: str
    label: str  # empty keeps it out of the footer
    run: Callable[[], object]


class Practice:
    def __init__(self, seed: int | None = None, settings: Sequence[str] = ()) -> None:
        """It opens on the ladder, to whose problems the settings apply."""
        self.seed = random.randrange(SEEDS) if seed is None else seed
        self.settings = tuple(settings)
        self.attempt: Attempt | None = None
        self.pattern: Scenario | None = None  # what fresh problems are modelled on
        self.rung: int | None = 0  # None where a scenario is practised
        self.scores: dict[int, str] = {}  # the latest on each rung
        self.line = TypingLine()
        self.message: Message | None = None
        self.scroll: int | None = None  # the first line shown, while all the numbers are looked through
        self.way_out = "quit"
        self.is_over = False
        self._fresh_problems = 0
        self._is_matrix = False

    @staticmethod
    def of_scenario(scenario: Scenario, seed: int | None = None) -> "Practice":
        practice = Practice(seed)
        practice.rung = None
        practice._model_on(scenario, scenario.notation)
        practice._begin(drill_of(Timeline(scenario), 1))
        return practice

    @staticmethod
    def in_lesson(session: Session) -> "Practice":
        """The rest of the update on show, or else the next. The session is only read."""
        practice = Practice()
        practice.rung = None
        practice.way_out = "back"
        practice._model_on(session.scenario, session.selection.notation)
        timeline = session.timeline
        inside = session.cursor.inside
        rest = None if inside is None else drill_of(timeline, session.number, after=inside)
        if rest and rest.questions:
            practice._begin(rest)
        elif _has_update(timeline, session.number + 1):
            practice._begin(drill_of(timeline, session.number + 1))
        else:
            practice._another()
            practice.message = Message("The run has no next update, so these are fresh numbers.")
        return practice

    def _model_on(self, scenario: Scenario, notation: str) -> None:
        self.pattern = scenario
        self._is_matrix = notation == "matrix"

    def _begin(self, drill: Drill) -> None:
        self.attempt = Attempt(drill, self._is_matrix)
        self.line.clear()
        self.scroll = None
        self.message = None

    # Keys

    @property
    def record(self) -> Record | None:
        """Of the question that is being asked."""
        return self.attempt.present if self.attempt else None

    def press(self, key: str, character: str | None = None) -> None:
        command = next((each for each in self.commands() if key in each.keys), None)
        if command:
            try:
                command.run()
            except Exception as error:  # ending the app would cost the student the answers so far
                self.message = Message(failure_text(error), is_error=True)
        elif self.record:
            self.line.press(key, character)

    def paste(self, text: str) -> None:
        if self.record:
            self.line.insert(text)

    def commands(self) -> list[Command]:
        """What the keys do here and now. The footer shows the same list."""
        if self.attempt is None:
            return self._on_the_ladder()
        way_out = self.way_out if self.rung is None else "back"
        leave = Command(("escape",), "Esc", way_out, self._leave)
        scrolls = [
            Command(("down",), "", "", partial(self._scroll, 1)),
            Command(("up",), "", "", partial(self._scroll, -1)),
        ]
        attempt = self.attempt
        if record := attempt.present:
            # A wrong answer stays in the line, and what is typed next would run on from it.
            clear = "clear" if record.wrong_tries and self.line.text else ""
            return [
                Command(("enter",), "Enter", "answer", lambda: self._answer(attempt, record)),
                Command(
                    ("question_mark", "f1"),
                    "?",
                    _HINT_LABELS[record.help],
                    lambda: self._hint(attempt, record),
                ),
                leave,
                Command(("ctrl+u",), "Ctrl+U", clear, self.line.clear),
                *scrolls,
            ]
        # Enter is left out, as one too many after the last answer would sweep the score away.
        commands = [Command(("f",), "f", "fresh numbers", self._another)]
        update = attempt.drill.update
        if self.rung is None and update.number < attempt.drill.timeline.last:
            commands.append(Command(("n", "right"), "n", "next update", lambda: self._go_on(attempt.drill)))
        if self.rung is not None and (above := self.rung + 1) < len(RUNGS):
            commands.append(
                Command(("n", "right"), "n", f"next: {RUNGS[above].title}", lambda: self.climb_to(above))
            )
        return [*commands, leave._replace(keys=("escape", "q")), *scrolls]

    def _on_the_ladder(self) -> list[Command]:
        rung = self.rung or 0
        numbered = [
            Command((str(place + 1),), "", "", partial(self.climb_to, place)) for place in range(len(RUNGS))
        ]
        return [
            Command(("enter",), "Enter", "begin", partial(self.climb_to, rung)),
            Command(("up", "k"), "", "", partial(self._choose, rung - 1)),
            Command(("down", "j"), "↑ ↓", "choose", partial(self._choose, rung + 1)),
            *numbered,
            Command(("escape", "q"), "q", self.way_out, self._leave),
        ]

    def _scroll(self, direction: int) -> None:
        line = (-1 if self.scroll is None else self.scroll) + direction
        self.scroll = line if line >= 0 else None

    def _choose(self, rung: int) -> None:
        self.rung = rung % len(RUNGS)

    def climb_to(self, rung: int) -> None:
        scenario = RUNGS[rung].scenario(self.settings)
        drill = self._fresh(scenario)
        self.rung = rung
        self._model_on(scenario, scenario.notation)
        self._begin(drill)

    def _another(self) -> None:
        if self.pattern:
            self._begin(self._fresh(self.pattern))

    def _fresh(self, scenario: Scenario) -> Drill:
        self._fresh_problems += 1
        return fresh_drill(scenario, self.seed, self._fresh_problems)

    def _go_on(self, drill: Drill) -> None:
        number = drill.update.number + 1
        if not _has_update(drill.timeline, number):
            raise InputError("The run ends here.")
        self._begin(drill_of(drill.timeline, number))

    def _leave(self) -> None:
        self.is_over = self.rung is None or self.attempt is None
        self.message = None
        if not self.is_over:
            self.attempt = None

    def _answer(self, attempt: Attempt, record: Record) -> None:
        if self.line.text.strip():
            self.message = attempt.answer(record, self.line.text)
            self._move_on(attempt, record)

    def _hint(self, attempt: Attempt, record: Record) -> None:
        self.message = attempt.hint(record) or self.message  # what was said of a wrong answer still holds
        self._move_on(attempt, record)

    def _move_on(self, attempt: Attempt, record: Record) -> None:
        """A wrong answer stays in the line, to be put right."""
        if record.outcome:
            self.line.clear()
            self.scroll = None
        if self.rung is not None and not attempt.present:
            self.scores[self.rung] = f"{attempt.score} of {len(attempt.records)}"


def _has_update(timeline: Timeline, number: int) -> bool:
    return number <= timeline.last and timeline.reach(number) == number
