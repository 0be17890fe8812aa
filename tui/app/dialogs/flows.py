"""What each dialog asks, and what it does with the answer."""

import os
import re
from collections.abc import Callable
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from textual.content import Content

from deltastep.engine.common.errors import InputError, listed, quoted
from deltastep.engine.common.expression import as_typed
from deltastep.engine.common.numbers import read_count, show
from deltastep.engine.facade import fields_of, read_input, write_input

from ...panes.bars import note_of
from ...state import checks, tours
from ...state.actions import ACTIONS
from ...state.background import JobKind
from ...state.painting import view_of
from ...state.selecting import toggle_picture
from ...state.session import Session
from ...state.suggestions import editable_settings, likeliest_key, ready_breakpoints, ready_edits, ready_runs
from ...view.checked import Checked
from .files import FileDialogs
from .help import keys_text
from .screens import Choice, Dialog, Prompt, Reader, on_one_line

if TYPE_CHECKING:
    from ..practice import PracticeScreen

# Completion knows this many names, so that a dialog opens at once on a large network.
MOST_VALUE_NAMES = 5000
MOST_PARAMETER_NAMES = 1000
MOST_FIELD_NAMES = 12  # in a hint
WITHOUT_A_NOTE = "Mark it without a note"


def _update_named(session: Session, text: str) -> int:
    word, _, rest = text.lower().partition(" ")
    if word == "start":
        return 0
    if word == "end":
        return session.timeline.last
    if word in ("epoch", "e"):
        return (read_count(rest) - 1) * session.scenario.updates_per_epoch + 1
    if text.startswith(("+", "-")):
        return session.number + read_count(text)
    return read_count(text)


class Dialogs(FileDialogs):
    """One method for each action that may need a dialog. It returns the dialog, if there is one."""

    async def show(self, name: str, *arguments: str) -> None:
        await self._push(getattr(self, f"_{name}")(*arguments))

    def _go_to(self) -> Dialog:
        session = self.session

        def go(text: str) -> None:
            number = _update_named(session, text)
            last = session.timeline.last
            if not 0 <= number <= last:
                raise InputError(f"The run has updates 0 to {last:,}.")
            session.jump(number)

        return Prompt(
            "Go to", f"An update from 0 to {session.timeline.last:,}; or +100, -100, epoch 5, end.", go
        )

    def _breakpoints(self, then: Callable[[], object] = lambda: None) -> Dialog:
        session = self.session
        active = [condition.text for condition in session.breakpoints]
        choices = [Choice(text, "is set; choose it to remove it", mark="●") for text in active]
        choices += [Choice(*ready) for ready in ready_breakpoints(session) if ready[0] not in active]
        names = sorted(
            map(as_typed, chain(session.layout.measures, islice(session.layout.names(), MOST_VALUE_NAMES))),
            key=len,
        )

        def toggle(text: str) -> None:
            self.changes.toggle_breakpoint(text)
            then()

        error = as_typed(f"error_{session.layout.outputs[0]}")
        hint = f"Type a condition, such as abs({error}) > 0.5 and epoch > 3, or choose one."
        return Prompt("Breakpoints", hint, toggle, choices=choices, names=[*names, "prev(", "abs("])

    def _continue(self, backward: bool = False) -> Dialog | None:
        search = partial(self.session.continue_, backward)
        return search() if self.session.breakpoints else self._breakpoints(search)

    def _continue_back(self) -> Dialog | None:
        return self._continue(backward=True)

    def _edit(self) -> Dialog:
        session = self.session
        session.stay()  # so that the edit lands on the update that the heading names
        choices = [Choice(text, what, fills_in=True) for text, what in ready_edits(session)]
        for edit in reversed(session.scenario.edits):
            about = f"edited after update {edit.after:,}"
            choices.append(Choice(f"{edit.key} = {show(edit.value)}", about, fills_in=True, mark="◆"))
        names = [
            *editable_settings(session.scenario),
            *(parameter.name for parameter in islice(session.layout.parameters(), MOST_PARAMETER_NAMES)),
        ]
        hint = f"A new value for {likeliest_key(session)}, or name = value. The past stays as it was."
        return Prompt(
            f"What if, after update {session.number:,}", hint, self.changes.edit, choices=choices, names=names
        )

    def _compare(self) -> Dialog:
        session = self.session
        runs = session.comparison.others
        choices = [Choice(run.label, "is compared; choose it to remove it", mark="●") for run in runs]
        ready = (each for each in ready_runs(session.scenario) if each[0] not in session.comparison.compare)
        choices += [Choice(*each) for each in ready]
        hint = "Another run from the same start. Type its settings, such as train.rate=0.1, or choose one."
        return Prompt("Compare", hint, self.changes.toggle_run, choices=choices)

    def _mark(self) -> Dialog:
        session = self.session
        session.stay()
        here = tours.stop_here(session)
        on_show = tours.stop_on_show(session)
        choices = [Choice(WITHOUT_A_NOTE, "")]
        if on_show:
            choices.append(Choice(f"Remove stop {on_show.number}", on_show.note))

        def mark(text: str) -> None:
            if on_show and text == choices[-1].text:
                tours.remove_stop(session, on_show.number - 1)
            else:
                tours.mark_stop(session, "" if text == WITHOUT_A_NOTE else text)

        place = ", ".join(filter(None, [f"update {here.at:,}", here.step, here.view]))
        return Prompt(f"Mark a stop: {place}", "Type what to say here.", mark, choices=choices)

    def _try(self) -> Dialog | None:
        session = self.session
        scenario = session.scenario
        if scenario.grid:
            toggle_picture(session, "try")
            return None

        def predict(text: str) -> None:
            session.choose(trial=read_input(session.scenario, text))
            self.app.redraw()

        trial = session.selection.trial
        if trial is None:
            rows = scenario.test if len(scenario.test) else scenario.data
            trial = rows.x[0, : len(scenario.given_inputs)]
        session.choose(trial=trial, picture="try", focus="try")
        hint = f"Values for {listed((field.name for field in fields_of(scenario)), most=MOST_FIELD_NAMES)}."
        return Prompt("Try an input", hint, predict, text=write_input(scenario, trial), preview=predict)

    def _why(self) -> None:
        from .why_flow import WhyFlow

        WhyFlow(self.app, self._next).start()

    def _check(self, pasted: str = "") -> Dialog:
        from deltastep.engine.checking import check, lines_in, sheets_in

        session = self.session
        timeline = session.timeline

        def start(text: str) -> None:
            # Unlike their twins in pathlib, these never raise.
            path = os.path.expanduser(text.strip("'\""))  # noqa: PTH111
            is_file = os.path.isfile(path)  # noqa: PTH113
            if not is_file and re.fullmatch(r"[^\s=:]+\.[A-Za-z]+", text):
                raise InputError(f"There is no file {quoted(text)}.")
            sheets = sheets_in(
                lines_in(path) if is_file else text.splitlines(),
                Path(path).name if is_file else "",
                timeline,
                max(session.number, 1),
            )
            first = list(islice(sheets, 1))  # read here, so that a mistyped name is told in the dialog
            session.stay()

            def work(tell: Callable[[str], None]) -> Checked:
                verdict = check(timeline, chain(first, sheets), tell)
                return checks.of_numbers(verdict, verdict.is_of_the_scenario)

            session.jobs.start(JobKind.CHECK, "Checking", work, session.show_check)

        name = session.selection.parameter.name
        hint = (
            f"Type or paste your values for update {max(session.number, 1):,}, as in {name} = 0.1498; "
            "loss = 0.298. Or give a log's path."
        )
        return Prompt("Check my numbers", hint, start, text=on_one_line(pasted.strip()))

    def _read(self) -> Dialog | None:
        if checked := self.session.checked:
            return Reader(checked.title, Content(checked.report))
        text = note_of(view_of(self.changes)).text
        return Reader("Note", Content(text)) if text else None

    def _palette(self) -> Dialog:
        names = {action.help: name for name, action in ACTIONS.items()}

        def run(text: str) -> None:
            if text not in names:
                raise InputError("No command matches.")
            self.app.call_later(self.app.action_do, names[text])

        return Prompt(
            "Commands",
            "Type to search.",
            run,
            choices=[Choice(action.help, action.shown) for action in ACTIONS.values()],
            filters=True,
        )

    def _practise(self) -> "PracticeScreen":
        from ...state.practice import Practice
        from ..practice import PracticeScreen

        self.session.stay()
        return PracticeScreen(Practice.in_lesson(self.session))

    def _help(self) -> Dialog:
        return Reader("Keys", keys_text(self.app.size.width))
