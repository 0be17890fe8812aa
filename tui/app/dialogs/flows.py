"""What each dialog asks, and what it does with the answer."""

import os
import re
from collections.abc import Callable
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from textual.content import Content

from deltastep.engine.analysis.predictions import fields_of, read_input, write_input
from deltastep.engine.common.errors import InputError, listed, quoted
from deltastep.engine.common.expression import as_typed
from deltastep.engine.common.numbers import read_count
from deltastep.engine.files.reading.text import printable
from deltastep.engine.model.edits import SETTINGS

from ...panes.bars import note_text
from ...state import changes
from ...state.actions import ACTIONS, GROUPS
from ...state.session import Message
from ...state.suggestions import likeliest_key, ready_breakpoints, ready_edits
from .files import FileDialogs
from .screens import NEWLINE, Choice, Dialog, Prompt, Reader

if TYPE_CHECKING:
    from deltastep.engine.check import Verdict
    from deltastep.engine.diagnose import Finding


class Dialogs(FileDialogs):
    """One method for each action that may need a dialog. It returns the dialog, if there is one."""

    async def show(self, name: str, *arguments: str) -> None:
        await self._push(getattr(self, f"_{name}")(*arguments))

    def _go_to(self) -> Dialog:
        session = self.session

        def go(text: str) -> None:
            word, _, rest = text.lower().partition(" ")
            last, per_epoch = session.timeline.last, session.scenario.updates_per_epoch
            number = {"end": last, "start": 0}.get(word)
            if number is None:
                is_epoch = word in ("epoch", "e")
                number = (
                    (read_count(rest) - 1) * per_epoch + 1
                    if is_epoch
                    else read_count(text) + session.number * (text[0] in "+-")
                )
            if not 0 <= number <= last:
                raise InputError(f"The run has updates 0 to {last:,}.")
            session.jump(number)

        return Prompt(
            "Go to", f"An update from 0 to {session.timeline.last:,}; or +100, -100, epoch 5, end.", go
        )

    def _breakpoints(self, then: Callable[[], object] = lambda: None) -> Dialog:
        session, active = self.session, [condition.text for condition in self.session.breakpoints]
        choices = [Choice(text, "is set; choose it to remove it", mark="●") for text in active]
        choices += [Choice(*ready) for ready in ready_breakpoints(session) if ready[0] not in active]
        names = sorted(
            map(as_typed, chain(session.layout.measures, islice(session.layout.names(), 5000))), key=len
        )

        def toggle(text: str) -> None:
            self.changes.toggle_breakpoint(text)
            then()

        hint = "Type a condition, such as abs(error_o1) > 0.5 and epoch > 3, or choose one."
        return Prompt(
            "Breakpoints",
            hint.replace("error_o1", as_typed(f"error_{session.layout.outputs[0]}")),
            toggle,
            choices=choices,
            names=[*names, "prev(", "abs("],
        )

    def _continue(self, backward: bool = False) -> Dialog | None:
        search = partial(self.session.continue_, backward)
        return search() if self.session.breakpoints else self._breakpoints(search)

    def _continue_back(self) -> Dialog | None:
        return self._continue(backward=True)

    def _edit(self) -> Dialog:
        session = self.session
        session.stay()  # so that the edit lands on the update that the heading names
        choices = [Choice(text, what, fills_in=True) for text, what in ready_edits(session)]
        choices += [
            Choice(changes.describe(e).partition(" after ")[0], f"edited after update {e.after:,}", True, "◆")
            for e in session.scenario.edits[::-1]
        ]
        names = [*SETTINGS, *(parameter.name for parameter in islice(session.layout.parameters(), 1000))]
        hint = f"A new value for {likeliest_key(session)}, or name = value. The past stays as it was."
        return Prompt(
            f"What if, after update {session.number:,}", hint, self.changes.edit, choices=choices, names=names
        )

    def _try(self) -> Dialog | None:
        session, scenario = self.session, self.session.scenario
        if scenario.grid:
            session.show_picture("try")
            return None
        session.picture = session.focus = "try"

        def predict(text: str) -> None:
            session.trial = read_input(session.scenario, text)
            self.app.redraw()

        first = (scenario.test if len(scenario.test) else scenario.data).x[0, : len(scenario.given_inputs)]
        session.trial = first if session.trial is None else session.trial
        hint = f"Values for {listed((field.name for field in fields_of(scenario)), most=12)}."
        return Prompt(
            "Try an input", hint, predict, text=write_input(scenario, session.trial), preview=predict
        )

    def _why(self) -> None:
        from deltastep.engine.diagnose import diagnose

        from .why import WhyDialog

        timeline = self.session.timeline

        def apply(finding: "Finding") -> None:
            if self.session.timeline is timeline:
                self.changes.apply(finding.settings)
            else:
                self.session.message = Message("The scenario has changed since. Press w to ask again.", True)

        def report(findings: "list[Finding]") -> None:
            self._next(WhyDialog(findings, apply))

        self.session.is_playing, self.session.wanted = False, None
        self.session.jobs.start(
            "why",
            "Examining the run",
            lambda tell: diagnose(timeline, lambda text: tell(text.capitalize())),
            report,
        )

    def _check(self, pasted: str = "") -> Dialog:
        from deltastep.engine.check import check, lines_in, report, sheets_in

        session, timeline = self.session, self.session.timeline

        def land(verdict: "Verdict") -> None:
            session.verdict = verdict
            if first := verdict.first:
                session.picture = ""
                session.jump(first.update, report.step_index(verdict))
            text = report.summary(verdict)
            if not verdict.agrees or verdict.allowed:
                text += " Enter opens the report."
            session.message = Message(text, is_error=not verdict.agrees)

        def start(text: str) -> None:
            is_file = os.path.isfile(path := os.path.expanduser(text.strip("'\"")))  # noqa: PTH111, PTH113  (these never raise)
            if not is_file and re.fullmatch(r"[^\s=:]+\.[A-Za-z]+", text):
                raise InputError(f"There is no file {quoted(text)}.")
            sheets = sheets_in(
                lines_in(path) if is_file else text.splitlines(),
                Path(path).name * is_file,
                timeline,
                max(session.number, 1),
            )
            first = list(islice(sheets, 1))  # read here, so that a mistyped name is told in the dialog
            session.wanted = None
            session.jobs.start(
                "check", "Checking", lambda tell: check(timeline, chain(first, sheets), tell), land
            )

        name = session.parameter.name
        hint = (
            f"Type or paste your values for update {max(session.number, 1):,}, as in {name} = 0.1498; "
            "loss = 0.298. Or give a log's path."
        )
        return Prompt(
            "Check my numbers", hint, start, text=NEWLINE.join(map(printable, pasted.strip().splitlines()))
        )

    def _read(self) -> Dialog | None:
        if verdict := self.session.verdict:
            from deltastep.engine.check import report

            return Reader("Your numbers", Content("\n".join(report.lines(verdict))))
        return Reader("Note", Content(text)) if (text := note_text(self.changes)) else None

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
            choices=[Choice(a.help, a.shown) for a in ACTIONS.values()],
            filters=True,
        )

    def _help(self) -> Dialog:
        groups = [
            [
                Content.styled(title, "bold"),
                *(Content.assemble((f"{a.shown:<10}", "bold $primary"), a.help) for a in actions),
            ]
            for title, actions in GROUPS.items()
        ]
        columns = [groups[0] + groups[1], groups[3] + groups[2]]
        pairs = zip_longest(*columns, fillvalue=Content())
        lines = (
            [a.pad_right(37 - a.cell_length) + b for a, b in pairs]
            if self.app.size.width >= 78
            else list(chain(*columns))
        )
        mouse = (
            "\nClick a weight, a row, a unit or the timeline. The wheel scrolls.\nOn the timeline, "
            "• is a note and ◆ an edit."
        )
        return Reader("Keys", Content("\n").join([*lines, Content(mouse)]))
