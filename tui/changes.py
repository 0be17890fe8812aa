"""What the user changes in a session: edits, breakpoints and applied advice, and the file that keeps them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from deltastep.engine.edits import DataCell, checked_edit, key_of, last_common_update, target_of
from deltastep.engine.errors import InputError, counted, listed, quoted
from deltastep.engine.expression import Expression, as_typed, condition
from deltastep.engine.loading import load, with_settings
from deltastep.engine.numbers import read_number, show
from deltastep.engine.scenario import Edit, Scenario
from deltastep.engine.timeline import Timeline
from deltastep.engine.update import Update

from .background import Tell
from .session import Message, Session


def describe(edit: Edit) -> str:
    return f"{edit.key} = {show(edit.value)} after update {edit.after:,}"


def _stamp(scenario: Scenario) -> list[tuple[int, int] | None]:
    def of(path: Path) -> tuple[int, int] | None:
        try:
            return (status := path.stat()).st_mtime_ns, status.st_size
        except OSError:
            return None

    data_file = scenario.dataset.path if scenario.dataset and scenario.dataset.has_file else None
    return [of(path) for path in (scenario.source.path, data_file) if path]


@dataclass(frozen=True)
class Applied:
    """Settings that were applied in the session, and what undoing them brings back."""

    settings: tuple[str, ...]
    edits_before: tuple[Edit, ...]
    edits_after: int  # how many; any beyond them are newer, and are undone first
    lost_breakpoints: tuple[Expression, ...]


def _fitting(breakpoints: Sequence[Expression], scenario: Scenario) -> list[Expression]:
    """Those that name only values which this scenario has."""
    fitting = []
    for each in breakpoints:
        with suppress(InputError):
            fitting.append(condition(str(each), scenario.layout.spell))
    return list(dict.fromkeys(fitting))


class Changes:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.applied: list[Applied] = []  # since the file was opened or saved
        self.mark_stored(session.scenario)

    def mark_stored(self, stored: Scenario) -> None:
        """Note what the file on disk holds."""
        self.stored, self._stamp = stored, _stamp(stored)
        self.file_error = ""

    @property
    def has_unsaved_edits(self) -> bool:
        return self.session.scenario.edits != self.stored.edits or bool(self.applied)

    # Settings

    @property
    def unsaved_settings(self) -> tuple[str, ...]:
        return tuple(setting for each in self.applied for setting in each.settings)

    def apply(self, settings: Sequence[str]) -> None:
        """Run the scenario again with these KEY=VALUE settings, and go to its end."""
        session = self.session
        before = session.scenario
        scenario = with_settings(before, settings)
        kept = _fitting(session.breakpoints, scenario)
        lost = tuple(each for each in session.breakpoints if each not in kept)
        self.applied.append(Applied(tuple(settings), before.edits, len(scenario.edits), lost))
        self._restart(scenario, kept)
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
            scenario = with_settings(replace(self.stored, edits=()), settings)
            edits = [checked_edit(scenario, edit.after, edit.key, edit.value) for edit in last.edits_before]
        except InputError as error:  # the file has changed since
            session.fail(error)
            return
        self.applied = earlier
        breakpoints = _fitting([*session.breakpoints, *last.lost_breakpoints], scenario)
        self._restart(replace(scenario, edits=tuple(edits)), breakpoints)
        session.message = Message(f"Undid {listed(last.settings)}.")

    def _restart(self, scenario: Scenario, breakpoints: list[Expression]) -> None:
        session = self.session
        selected = session.parameter.name
        session.open(Timeline(scenario))
        session.breakpoints = breakpoints
        session.parameter = session.layout.find_parameter(selected) or session.parameter
        session.jump(session.timeline.last)

    # Edits

    def ready_edits(self) -> list[tuple[str, str]]:
        """Things to edit here, the likeliest first: each with its present value, and what it is."""
        session = self.session
        now, parameter, row = (
            session.timeline.eras.following(session.number).scenario,
            session.parameter,
            session.shown_row,
        )
        value = session.timeline.present(session.update).weights[parameter.at] * parameter.sign
        cells = [
            (
                key_of(now, DataCell(row, column, is_target)),
                number,
                f"row {row + 1}'s {'target' if is_target else 'input'}",
            )
            for is_target, numbers in (
                (True, now.data.targets[row, :3]),
                (False, now.data.x[row, : len(now.given_inputs)][:3]),
            )
            for column, number in enumerate(numbers)
        ]
        own = [(parameter.name, value, "the selected parameter")]
        ready = [
            *(cells + own if session.focus == "inputs" else own + cells),
            ("train.rate", now.train.rate, "the learning rate"),
        ]
        return [(f"{key} = {show(number)}", what) for key, number, what in ready]

    def edit(self, text: str) -> None:
        """`w1 = 0.5`, or a bare number for the selection."""
        session = self.session
        key, _, value = re.sub(r"[:=](?=[^:=]*$)", "\0", text).rpartition("\0")
        key = key or self.ready_edits()[0][0].rpartition(" = ")[0]
        edit = checked_edit(session.scenario, session.number, key, read_number(value))
        if session.is_at_end and session.timeline.ending == "diverged":
            raise InputError("The run has diverged here. Step back, and edit before it does.")
        self._use([*session.scenario.edits, edit])
        if isinstance(cell := target_of(session.scenario, edit.key), DataCell):
            session.settle()
            session.select_row(cell.row)  # a chosen row shows its new values at once
        ending = (
            "The run ends here, so only the predictions change."
            if session.is_at_end
            else "Press → to go on, or u to undo."
        )
        session.message = Message(f"Set {describe(edit)}. {ending}")

    def undo_edit(self) -> None:
        edits = self.session.scenario.edits
        if self.applied and len(edits) <= self.applied[-1].edits_after:
            self._undo_applied()
            return
        if edits:
            self._use(edits[:-1])
        self.session.message = Message(
            f"Undid {describe(edits[-1])}." if edits else "There is no edit to undo."
        )

    def _use(self, edits: Sequence[Edit]) -> None:
        session = self.session
        timeline, number = session.timeline.edited(edits), session.number
        changed = last_common_update(edits, session.scenario.edits)
        # Up to the change the updates are the same. Past it, stand at the start until the new one is there.
        session.use(timeline, session.update if number <= changed else timeline[0])
        session.go(number)

    # Breakpoints

    def ready_breakpoints(self) -> list[tuple[str, str]]:
        session = self.session
        name, ready = session.parameter.name, []
        if session.unit:
            out, signal = (as_typed(f"{kind}_{session.unit.name}") for kind in ("out", "signal"))
            ready += [
                (f"{out} == 0", f"{session.unit.name} is silent"),
                (f"{signal} == 0", "it gets no signal"),
            ]
        if session.focus == "inputs":
            ready.append((f"row == {session.shown_row + 1}", "this row comes up"))
        delta, weight = as_typed(f"delta_{name}"), as_typed(name)
        return [
            *ready,
            (f"{delta} != 0", f"{name} moves"),
            (f"{delta} == 0", f"{name} does not move"),
            (f"{weight} * prev({weight}) < 0", f"{name} changes sign"),
            ("mse > prev(mse)", "the error rises"),
            ("loss_after > loss", "a step overshoots"),
            ("mse < 0.01", "the error is small"),
            ("mse < 1e-8", "the error is tiny"),
        ]

    def toggle_breakpoint(self, text: str) -> None:
        session = self.session
        parsed = condition(text, session.layout.spell)
        if parsed in session.breakpoints:
            session.breakpoints.remove(parsed)
            session.message = Message(f"Removed the breakpoint {parsed}.")
        else:
            session.breakpoints.append(parsed)
            session.message = Message(
                f"Breakpoint set: {parsed}. Press c to continue to it, or C to search back."
            )

    # The file

    def suggested_path(self) -> str:
        source = self.stored.source
        return (
            f"my-{source.name or 'scenario'}.yaml" if source.bundled or not source.path else str(source.path)
        )

    def save(self, path: Path) -> None:
        from deltastep.engine.saving import save

        session = self.session
        source = replace(self.stored.source, settings=self.stored.source.settings + self.unsaved_settings)
        scenario = replace(session.scenario, breakpoints=tuple(session.breakpoints), source=source)
        self.mark_stored(replace(scenario, source=save(scenario, path)))
        self.applied = []
        session.message = Message(f"Saved {path}.")

    def open(self, scenario: Scenario) -> None:
        timeline = Timeline(scenario)
        self.session.is_playing, self.session.message = False, None
        self.session.picture, self.session.focus = "", "weights"
        self.session.open(timeline)
        self.mark_stored(scenario)
        self.applied = []

    def reload_if_changed(self) -> bool:
        session, stored, stamp = self.session, self.stored, _stamp(self.stored)
        if stamp == self._stamp or session.jobs.current or not stored.source.path:
            return False
        path, number, edits, breakpoints = (
            stored.source.path,
            session.number,
            session.scenario.edits,
            list(session.breakpoints),
        )
        settings = self.unsaved_settings

        def read(tell: Tell) -> tuple[Scenario, Timeline, Update] | InputError:
            try:
                fresh = load(path, stored.source.settings)
                changed = with_settings(fresh, settings) if settings else fresh
                timeline = Timeline(_with_own_changes(changed, stored, edits, breakpoints))
            except InputError as error:
                return error
            return fresh, timeline, timeline.nearest(number, lambda done: tell(f"Reloading: update {done:,}"))

        def use(result: tuple[Scenario, Timeline, Update] | InputError) -> None:
            if isinstance(result, InputError):
                self.file_error = str(result).replace(str(path), path.name)
            else:
                selected, trial, inputs = session.parameter.name, session.trial, session.scenario.given_inputs
                session.open(result[1], result[2])
                session.parameter = session.layout.find_parameter(selected) or session.parameter
                session.trial = (
                    trial
                    if inputs == session.scenario.given_inputs and not session.scenario.dataset
                    else None
                )
                session.message = Message(f"Reloaded {path.name}.")
                self.mark_stored(result[0])
            self._stamp = stamp

        session.jobs.start("reload", "Reloading", read, use)
        return True


def _with_own_changes(
    fresh: Scenario, stored: Scenario, edits: Sequence[Edit], breakpoints: Sequence[object]
) -> Scenario:
    """The changed file, plus what the user added and minus what they removed since it was last read."""
    try:
        added = [
            checked_edit(fresh, edit.after, edit.key, edit.value)
            for edit in edits
            if edit not in stored.edits
        ]
    except InputError as error:
        raise InputError(
            f"The changed file does not fit your unsaved edits. {error} Undo them with u, and save it again."
        ) from None
    conditions = [each for each in fresh.breakpoints if each in breakpoints or each not in stored.breakpoints]
    for each in breakpoints:
        if each not in stored.breakpoints and each not in conditions:
            try:
                conditions.append(condition(str(each), fresh.layout.spell))
            except InputError as error:
                raise InputError(
                    f"The changed file does not fit your breakpoint {quoted(each)}. {error}"
                ) from None
    kept = [edit for edit in fresh.edits if edit in edits or edit not in stored.edits]
    return replace(
        fresh, edits=(*kept, *(edit for edit in added if edit not in kept)), breakpoints=tuple(conditions)
    )
