"""What the user changes in a session: edits, breakpoints and applied advice."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from deltastep.engine.common.errors import InputError, counted, listed
from deltastep.engine.common.expression import Expression, condition
from deltastep.engine.common.numbers import read_number, show
from deltastep.engine.facade import (
    DataCell,
    Edit,
    Scenario,
    Timeline,
    changes_the_run,
    checked_edit,
    compare_setting,
    last_common_update,
    target_of,
    with_another,
    with_settings,
)

from ..view.status import Message
from .comparing import Comparison
from .cursor import Cursor
from .selecting import select_again, select_row
from .session import Session
from .suggestions import likeliest_key


def describe(edit: Edit) -> str:
    return f"{edit.key} = {show(edit.value)} after update {edit.after:,}"


@dataclass(frozen=True)
class Applied:
    """Settings that were applied in the session, and what undoing them brings back."""

    settings: tuple[str, ...]
    edits_before: tuple[Edit, ...]
    edits_after: tuple[Edit, ...]  # any beyond them are newer, and are undone first
    lost_breakpoints: tuple[Expression, ...]


def _fitting(breakpoints: Sequence[Expression], scenario: Scenario) -> list[Expression]:
    """Those that name only values which this scenario has."""
    fitting = []
    for each in breakpoints:
        with suppress(InputError):
            fitting.append(condition(str(each), scenario.layout.spell))
    return list(dict.fromkeys(fitting))


def with_advice(stored: Scenario, settings: Sequence[str]) -> Scenario:
    """A file's scenario under applied settings. Its edits and breakpoints may not fit, and are left out."""
    bare = replace(stored, edits=(), breakpoints=())
    return with_settings(bare, ["breakpoints=", *settings, "edits="]) if settings else bare


class Changes:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.applied: list[Applied] = []  # since the file was opened or saved
        self.stored = session.scenario  # as its file had it when last read or saved
        self.file_error = ""  # why the file, as it is now, is not in use

    @property
    def unsaved_parts(self) -> list[str]:
        session = self.session
        parts = {
            "the edits": session.scenario.edits != self.stored.edits,
            "the breakpoints": set(session.breakpoints) != set(self.stored.breakpoints),
            "the tour": tuple(session.tour) != self.stored.tour,
            "the compared runs": session.comparison.compare != self.stored.compare,
            "the settings": bool(self.applied),
        }
        return [part for part, has_changed in parts.items() if has_changed]

    @property
    def has_unsaved_work(self) -> bool:
        return bool(self.unsaved_parts)

    @property
    def is_as_written(self) -> bool:
        """Whether the run, up to the update on show, is the one in its file."""
        own_edits = set(self.session.scenario.edits) ^ set(self.stored.edits)
        has_settings = any(map(changes_the_run, self.stored.source.settings)) or self.applied
        return not has_settings and all(edit.after >= self.session.number for edit in own_edits)

    def to_save(self) -> Scenario:
        """The scenario on screen, with all that its file needs to give it again."""
        session = self.session
        settings = self.stored.source.settings + self.unsaved_settings
        scenario = replace(session.scenario, breakpoints=tuple(session.breakpoints), tour=tuple(session.tour))
        compare = session.comparison.compare
        if compare != self.stored.compare:
            settings += (compare_setting(compare),)
        return replace(scenario, compare=compare, source=replace(self.stored.source, settings=settings))

    # Settings

    @property
    def unsaved_settings(self) -> tuple[str, ...]:
        return tuple(setting for each in self.applied for setting in each.settings)

    def apply(self, settings: Sequence[str]) -> None:
        """Run the scenario again with these KEY=VALUE settings, and go to its end."""
        session = self.session
        before = session.scenario
        scenario = with_settings(before, ["breakpoints=", *settings])  # those are fitted below
        timeline = Timeline(scenario)
        comparison = Comparison(scenario, session.comparison.compare)
        kept = _fitting(session.breakpoints, scenario)
        lost = tuple(each for each in session.breakpoints if each not in kept)
        self.applied.append(Applied(tuple(settings), before.edits, scenario.edits, lost))
        self._restart(timeline, comparison, kept)
        losses = [counted(len(lost), "breakpoint")] if lost else []
        if len(before.edits) > len(scenario.edits):
            losses.append(counted(len(before.edits) - len(scenario.edits), "edit"))
        dropped = f" That drops {listed(losses)}." if losses else ""
        session.message = Message(f"Applied; u undoes it, and Ctrl+S saves it.{dropped} {listed(settings)}")

    def _undo_applied(self) -> None:
        session = self.session
        *earlier, last = self.applied
        settings = [setting for each in earlier for setting in each.settings]
        try:
            scenario = with_advice(self.stored, settings)
            edits = [checked_edit(scenario, edit.after, edit.key, edit.value) for edit in last.edits_before]
            timeline = Timeline(replace(scenario, edits=tuple(edits)))
            comparison = Comparison(scenario, session.comparison.compare)
        except InputError as error:  # the file has changed since
            session.fail(error)
            return
        self.applied = earlier
        breakpoints = _fitting([*session.breakpoints, *last.lost_breakpoints], scenario)
        self._restart(timeline, comparison, breakpoints)
        session.message = Message(f"Undid {listed(last.settings)}.")

    def _restart(self, timeline: Timeline, comparison: Comparison, breakpoints: list[Expression]) -> None:
        session = self.session
        selected = session.selection.parameter
        tour = session.tour
        session.open(timeline, comparison)
        session.tour = tour
        session.breakpoints = breakpoints
        select_again(session, selected)
        session.jump(session.timeline.last)

    # Edits

    def edit(self, text: str) -> None:
        """`w1 = 0.5`, or a bare number for the selection."""
        session = self.session
        *named, value = re.split(r"[:=](?=[^:=]*$)", text)  # at the last sign, as a key may hold one
        key = "".join(named) or likeliest_key(session)
        edit = checked_edit(session.scenario, session.number, key, read_number(value))
        if session.cursor.is_at_end and session.timeline.ending == "diverged":
            raise InputError("The run has diverged here. Step back, and edit before it does.")
        self._use([*session.scenario.edits, edit])
        if isinstance(cell := target_of(session.scenario, edit.key), DataCell):
            session.settle()
            select_row(session, cell.row)  # a chosen row shows its new values at once
        ending = (
            "The run ends here, so only the predictions change."
            if session.cursor.is_at_end
            else "Press → to go on, or u to undo."
        )
        session.message = Message(f"Set {describe(edit)}. {ending}")

    def undo_edit(self) -> None:
        edits = self.session.scenario.edits
        if self.applied and len(edits) <= len(self.applied[-1].edits_after):
            self._undo_applied()
        elif edits:
            self._use(edits[:-1])
            self.session.message = Message(f"Undid {describe(edits[-1])}.")
        else:
            self.session.message = Message("There is no edit to undo.")

    def _use(self, edits: Sequence[Edit]) -> None:
        session = self.session
        timeline = session.timeline.edited(edits)
        number = session.number
        changed = last_common_update(edits, session.scenario.edits)
        # Up to the change the updates are the same. Past it, stand at the start until the new one is there.
        update = session.update if number <= changed else timeline[0]
        session.use(Cursor(timeline, session.cursor.unedited, update))
        session.go(number)

    # Compared runs

    def toggle_run(self, text: str) -> None:
        """Adds the run with these KEY=VALUE settings, or removes the one with this label."""
        session = self.session
        compare = session.comparison.compare
        if compare.get(text):
            changed = {label: settings for label, settings in compare.items() if label != text}
            session.comparison = Comparison(session.scenario, changed)
            session.message = Message(f"Removed the run {text}.")
            return
        session.comparison = Comparison(session.scenario, with_another(compare, text))
        session.choose(picture="runs")
        session.message = Message(f"{text} now runs beside this one. L draws their paths.")

    # Breakpoints

    def toggle_breakpoint(self, text: str) -> None:
        session = self.session
        parsed = condition(text, session.layout.spell)
        if parsed in session.breakpoints:
            session.breakpoints = [each for each in session.breakpoints if each != parsed]
            session.message = Message(f"Removed the breakpoint {parsed}.")
        else:
            session.breakpoints.append(parsed)
            session.message = Message(
                f"Breakpoint set: {parsed}. Press c to continue to it, or C to search back."
            )
