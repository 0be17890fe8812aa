"""Trial runs. A trial is loaded from its settings and run in full, exactly as `run --set` would."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..common.errors import InputError
from ..files.loading import edits_setting, with_settings
from ..kernel import compiler
from ..model.edits import DataCell, target_of
from ..model.parts import Edit
from ..model.scenario import Scenario
from ..run.machine import update_work
from ..run.timeline import Timeline
from .case import Case, planned_work
from .changes import epochs
from .runner import Job, Runner, Trial
from .symptom import Change, key_of

Plan = tuple[Change, ...]

# Work is counted in the compiler's units, never timed, so that every machine gives the same findings.
USUAL_BUDGET = 1.5e9  # a second or two of one core
LONG_RUN_TRIALS = 40  # a longer run gets this many times its own work,
LONG_RUN_BUDGET = 2e10  # up to this,
FEWEST_TRIALS = 6  # but always this many
LARGEST_TRIAL_SHARE = 1 / 5
SHORTENED_WORK = 1e8
SETUP_WORK = 5e6  # loading a trial, and measuring its end
ROW_SETUP_WORK = 100  # and for each number in its rows
# These decide only when a trial is started.
LEAST_WORK_TO_LOOK_AHEAD = 1e7  # shorter trials are over before the upcoming ones are loaded
MOST_CELLS_TO_LOOK_AHEAD = 1_000_000  # each loaded trial has its own copy of the rows
LONG_TRIAL_SHARE = 1 / 3  # of the upcoming work


def _merged(changes: Sequence[Change]) -> list[str]:
    """The changes' settings, less those that a later one overwrites."""
    settings: list[str] = []
    for setting in (setting for change in changes for setting in change.settings):
        settings = [
            earlier for earlier in settings if not f"{key_of(earlier)}.".startswith(f"{key_of(setting)}.")
        ]
        settings.append(setting)
    return settings


def _rescaled(edit: Edit, old: Scenario, new: Scenario) -> Edit:
    """An edited input is given as the network sees it, so it must follow the inputs' new scaling."""
    cell = target_of(old, edit.key)
    was_scaled = old.dataset is not None and old.dataset.scale != "none"
    if not isinstance(cell, DataCell) or cell.is_target or was_scaled or new.dataset is None:
        return edit
    row = new.dataset.x_scaling.apply(np.full(len(old.given_inputs), edit.value))
    return replace(edit, value=float(row[cell.column]))


def _loaded(scenario: Scenario, changes: Sequence[Change]) -> tuple[tuple[str, ...], Scenario] | None:
    """All the settings that these changes take, and the scenario that they load to."""
    settings = _merged(changes)
    keys = set(map(key_of, settings))
    dropped = {edit for change in changes for edit in change.dropped_edits}
    # An edit of the rate, say, would undo a new rate in mid-run.
    kept = [edit for edit in scenario.edits if edit not in dropped and edit.key not in keys]
    if kept and keys & {"scale", "data.scale"}:
        scaled = with_settings(
            scenario, [each for each in settings if key_of(each) in ("scale", "data.scale")]
        )
        kept = [_rescaled(edit, scenario, scaled) for edit in kept]
    if tuple(kept) != scenario.edits:
        settings.append(edits_setting(kept))

    def attempt(extras: Sequence[str]) -> Scenario | None:
        with suppress(InputError):
            return with_settings(scenario, [*settings, *extras])
        return None

    if loaded := attempt([]):
        return tuple(settings), loaded
    # Another shape may lack a name that these parts use. As few of them go as will do.
    row_edits = [edit for edit in kept if isinstance(target_of(scenario, edit.key), DataCell)]
    extras = ["train.until=", "train.freeze=", edits_setting(row_edits), "breakpoints=", "expect="]
    loaded = attempt(extras)
    if loaded is None:
        return None
    for extra in list(extras):
        fewer = [each for each in extras if each != extra]
        if simpler := attempt(fewer):
            extras = fewer
            loaded = simpler
    return (*settings, *extras), loaded


class Trials:
    """Runs trials of changes to one scenario, until a budget of work is spent."""

    def __init__(self, case: Case) -> None:
        self.case = case
        scenario = case.scenario
        self.setup_work = SETUP_WORK + ROW_SETUP_WORK * scenario.data.x.size
        work_done = case.end.number * update_work(scenario) + self.setup_work
        # With `until`, the planned length is only a ceiling, and is often huge.
        run_work = work_done if scenario.train.until else planned_work(scenario)
        long_run_budget = min(LONG_RUN_TRIALS * run_work, LONG_RUN_BUDGET)
        self.left = max(USUAL_BUDGET, long_run_budget, FEWEST_TRIALS * work_done)
        self._usual_work = work_done
        self.largest = LARGEST_TRIAL_SHARE * self.left
        self._known: dict[frozenset[object], Trial | None] = {}
        self._runner = Runner(case.progress)
        self._upcoming: Sequence[Plan] = ()
        self._loaded_ahead: dict[Plan, Job | None] = {}

    def close(self) -> None:
        self._runner.close()

    @property
    def is_spent(self) -> bool:
        return self.left < self._usual_work

    def foresee(self, plans: Sequence[Plan]) -> None:
        """These may be asked for next, in this order. It changes no result, and lets idle cores begin."""
        self._upcoming = plans
        self._loaded_ahead = {plan: job for plan, job in self._loaded_ahead.items() if plan in plans}

    def run(self, plans: Sequence[Plan], *, past_budget: bool = False) -> Iterator[tuple[int, Trial]]:
        """Each trial as it ends, with the place of the first plan that asks for it. The shortest come first.

        A plan has none if it does not load, or no work is left for it.
        """
        names = list(map(self._name, plans))
        admitted = dict(sorted(self._admit(plans, past_budget).items(), key=lambda each: each[1].work))
        jobs = list(admitted.values())
        compiler.expect(sum(job.work + self.setup_work for job in jobs))
        self._runner.drop_all_but([*jobs, *filter(None, self._loaded_ahead.values())])
        for name in dict.fromkeys(names):
            if known := self._known.get(name):
                yield names.index(name), known
        trials = self._runner.run(jobs, lambda: self._upcoming_jobs(admitted))
        for (name, job), trial in zip(admitted.items(), trials, strict=True):
            self._known[name] = trial
            if trial:
                self.left += job.work - trial.work
                yield names.index(name), trial

    def _admit(self, plans: Sequence[Plan], past_budget: bool) -> dict[frozenset[object], Job]:
        """The jobs that are new and affordable, by name. Their work is taken from the budget."""
        admitted = {}
        for plan in plans:
            name = self._name(plan)
            if name in self._known or name in admitted or (self.is_spent and not past_budget):
                continue
            self.left -= self.setup_work
            job = self._loaded_ahead[plan] if plan in self._loaded_ahead else self._job(plan)
            if job and (job.work <= self.left or past_budget):
                self.left -= job.work
                admitted[name] = job
        return admitted

    def _upcoming_jobs(self, admitted: Mapping[frozenset[object], Job]) -> list[Job]:
        """Those that the budget may allow. A long one comes first, or it would run alone at the end."""
        has_time = any(job.work >= LEAST_WORK_TO_LOOK_AHEAD for job in admitted.values())
        has_room = self.case.scenario.data.x.size <= MOST_CELLS_TO_LOOK_AHEAD
        is_compiled = compiler.seconds(1) < compiler.PYTHON_PACE  # as Python, all threads share one core
        if not (has_time and has_room and is_compiled):
            return []
        jobs = []
        left = self.left
        for plan in self._upcoming:
            name = self._name(plan)
            if name in self._known or name in admitted or left < self._usual_work:
                continue
            if plan not in self._loaded_ahead:
                self._loaded_ahead[plan] = self._job(plan)
            left -= self.setup_work
            if (job := self._loaded_ahead[plan]) and job.work <= left:
                left -= job.work
                jobs.append(job)
        return sorted(jobs, key=lambda job: job.work < LONG_TRIAL_SHARE * (self.left - left))

    def examine(self, trial: Trial) -> Case:
        """A trial's run, to look for the symptoms that are left. The budget pays the same if it was kept."""
        kept = self._runner.kept.pop(trial.settings, None)
        timeline = kept or Timeline(with_settings(self.case.scenario, trial.settings))
        # Its own progress would look as if the whole search had begun again.
        case = Case(timeline, lambda _: self.case.progress(f"Examining the run with {trial.settings[0]}"))
        self.left -= 3 * (case.end.number * update_work(case.scenario) + self.setup_work)  # on one core
        return case

    @property
    def _shortening(self) -> list[Change]:
        """A run that diverged early may have planned more epochs than any trial can finish."""
        scenario = self.case.scenario
        if scenario.train.until or planned_work(scenario) <= self.largest:
            return []
        affordable = SHORTENED_WORK * scenario.train.epochs / planned_work(scenario)
        return [epochs(10 ** int(math.log10(max(affordable, 1))))]

    @staticmethod
    def _name(changes: Sequence[Change]) -> frozenset[object]:
        return frozenset([*_merged(changes), *(edit for change in changes for edit in change.dropped_edits)])

    def _job(self, plan: Plan) -> Job | None:
        """None if it does not load, or cannot end within its share of the work."""
        original = self.case.scenario
        try:
            loaded = _loaded(original, [*self._shortening, *plan])
        except InputError:
            return None
        if loaded is None:
            return None
        settings, scenario = loaded
        if not np.array_equal(scenario.data.targets, original.data.targets):
            return None  # errors on other targets cannot be compared
        if planned_work(scenario) > self.largest and scenario.train.until is None:
            return None
        return Job(settings, scenario, min(planned_work(scenario), self.largest))
