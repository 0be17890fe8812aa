"""The file behind the session: opening it, saving it, and following its changes on disk."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from deltastep.engine.facade import Scenario, Timeline, bytes_at, load

from ..view.selection import HOME_PANE
from ..view.status import Message
from .background import JobKind, Jobs
from .changes import Changes, with_advice
from .comparing import Comparison
from .merging import fitted, merged, merged_edits
from .selecting import select_again

Stamp = list[tuple[int, int] | None]  # the time and size of the scenario's file and of its data files


def _stamp(scenario: Scenario) -> Stamp:
    def of(path: Path) -> tuple[int, int] | None:
        try:
            status = path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size

    return [of(path) for path in (scenario.source.path, *scenario.data_files) if path]


class ScenarioFile:
    def __init__(self, changes: Changes, is_in_dialog: Callable[[], bool] = lambda: False) -> None:
        self.changes = changes
        self.session = changes.session
        self.is_in_dialog = is_in_dialog
        # Apart from the session's jobs, so that no key cancels or restarts the reading.
        self._reading = Jobs(self.session.post, self._refuse)
        self._refused_work: object = None  # the unsaved work that the file last did not fit
        self._store(changes.stored)

    def _store(self, stored: Scenario) -> None:
        self._reading.cancel()
        self.changes.stored = stored
        self.changes.file_error = ""
        self._seen: Stamp | None = _stamp(stored)
        if stored.source.path and bytes_at(stored.source.path) != stored.source.raw:
            self._seen = None  # it has changed already

    def open(self, scenario: Scenario) -> None:
        session = self.session
        session.open(Timeline(scenario))
        session.playback.pause()
        session.message = None
        session.choose(picture=None, focus=HOME_PANE)
        self.changes.applied = []
        self._store(scenario)

    # Saving

    def suggested_path(self) -> str:
        source = self.changes.stored.source
        if source.bundled or not source.path:
            return f"my-{source.name or 'scenario'}.yaml"
        return str(source.path)

    def is_at(self, path: Path) -> bool:
        own = self.changes.stored.source.path
        return own is not None and Path(os.path.realpath(own)) == Path(os.path.realpath(path))

    def save(self, path: Path, over: bytes | None = None) -> None:
        """Raises WouldOverwrite unless the file is new, is as it was read, or holds `over`."""
        from deltastep.engine.facade import WouldOverwrite, save

        as_read = self.changes.stored.source.raw if self.is_at(path) else None
        try:
            saved = save(self.changes.to_save(), path, only_over=[as_read, over])
        except WouldOverwrite:
            if self.is_at(path):
                self._seen = None  # its time and size may not have given the change away
            raise
        self.changes.applied = []
        self._store(saved)
        self.session.message = Message(f"Saved {path}.")

    # Reloading

    @property
    def is_reloading(self) -> bool:
        return self._reading.current is not None

    def _must_wait(self) -> bool:
        """A dialog, a search or a diagnosis speaks of the scenario as it is."""
        job = self.session.jobs.current
        return self.is_in_dialog() or (job is not None and job.kind not in (JobKind.STEP, JobKind.JUMP))

    def _own_work(self) -> object:
        session = self.session
        return (
            session.scenario.edits,
            tuple(session.breakpoints),
            session.comparison,
            self.changes.unsaved_settings,
        )

    def reload_if_changed(self) -> bool:
        """Starts to read the file if it has changed, or if the work that stood in its way has."""
        stored = self.changes.stored
        path = stored.source.path
        if path is None or self.is_reloading or self._must_wait():
            return False
        stamp = _stamp(stored)
        may_fit_now = bool(self.changes.file_error) and self._own_work() != self._refused_work
        if stamp == self._seen and not may_fit_now:
            return False
        self._seen = stamp
        settings = self.changes.unsaved_settings

        def read(_: object) -> tuple[Scenario, Scenario]:
            # With its folder, so that a deleted mazur.yaml is not taken for the lesson of that name.
            fresh = load(os.path.join(os.curdir, path), stored.source.settings)  # noqa: PTH118
            return fresh, with_advice(fresh, settings)

        def arrived(scenarios: tuple[Scenario, Scenario]) -> None:
            if self._must_wait() or settings != self.changes.unsaved_settings:
                self._seen = None
                return
            try:
                self._take(*scenarios)
            except Exception as error:
                self._refuse(error)

        self._reading.start(JobKind.RELOAD, "Reloading", read, arrived)
        return True

    def _refuse(self, error: Exception) -> None:
        path = self.changes.stored.source.path or Path()
        self.changes.file_error = self.session.explain_failure(error).replace(str(path), path.name)
        self._refused_work = self._own_work()

    def _take(self, fresh: Scenario, advised: Scenario) -> None:
        """The merge is made only now, so it holds whatever the user did while the file was being read."""
        changes = self.changes
        read = changes.stored
        edits = merged_edits(read.edits, self.session.scenario.edits, fresh.edits)
        breakpoints = merged(read.breakpoints, self.session.breakpoints, fresh.breakpoints)
        tour = merged(read.tour, self.session.tour, fresh.tour)
        own_runs = list(self.session.comparison.compare.items())
        runs = merged(list(read.compare.items()), own_runs, list(fresh.compare.items()))
        scenario = fitted(advised, edits, breakpoints)
        self._show(Timeline(scenario), Comparison(scenario, dict(runs)))
        self.session.tour = list(tour)
        changes.applied = [
            replace(
                each,
                edits_before=merged_edits(read.edits, each.edits_before, fresh.edits),
                edits_after=merged_edits(read.edits, each.edits_after, fresh.edits),
            )
            for each in changes.applied
        ]
        changes.stored = fresh
        changes.file_error = ""
        self.session.message = Message(f"Reloaded {(fresh.source.path or Path()).name}.")

    def _show(self, timeline: Timeline, comparison: Comparison) -> None:
        """Put the new run on screen, and head for the same update in it."""
        session = self.session
        number = session.wanted.number if session.wanted else session.number
        selection = session.selection
        has_same_inputs = session.scenario.given_inputs == timeline.scenario.given_inputs
        trial = selection.trial if has_same_inputs and not timeline.scenario.dataset else None
        session.open(timeline, comparison)
        select_again(session, selection.parameter)
        session.choose(trial=trial)
        session.go(number)
