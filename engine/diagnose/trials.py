"""Trial runs. A trial is loaded from its settings and run in full, exactly as `run --set` would."""

import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ..common.errors import InputError
from ..files.loading import edits_setting, with_settings
from ..kernel import compiler
from ..model.edits import DataCell, target_of
from ..model.parts import Edit
from ..model.scenario import Scenario
from ..run.machine import update_work
from ..run.timeline import Timeline
from .case import Case, Outcome, Progress, planned_work
from .changes import epochs
from .symptom import Change, key_of

Item = TypeVar("Item")
Result = TypeVar("Result")

# Work is counted in the compiler's units, never timed, so that every machine gives the same findings.
USUAL_BUDGET = 1.5e9  # a second or two of one core
LONG_RUN_TRIALS = 40  # a longer run gets this many times its own work,
LONG_RUN_BUDGET = 2e10  # up to this,
FEWEST_TRIALS = 6  # but always this many
LARGEST_TRIAL_SHARE = 1 / 5
SHORTENED_WORK = 1e8
SETUP_WORK = 5e6  # loading a trial, and measuring its end
ROW_SETUP_WORK = 100  # and for each number in its rows


def on_all_cores(
    work: Callable[[Item, Progress], Result], items: Sequence[Item], progress: Progress
) -> list[Result]:
    has_ended = threading.Event()

    def watched(label: str) -> None:
        if has_ended.is_set():  # after Ctrl+C, the trials under way must not hold up the exit
            raise CancelledError
        progress(label)

    def quietly(item: Item) -> Result:
        with np.errstate(all="ignore"):
            return work(item, watched)

    with ThreadPoolExecutor(compiler.cores()) as pool:
        try:
            return list(pool.map(quietly, items))
        finally:
            has_ended.set()


@dataclass(frozen=True)
class Trial:
    settings: tuple[str, ...]
    outcome: Outcome
    parameters: int
    work: int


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
        self.largest = LARGEST_TRIAL_SHARE * self.left
        self._known: dict[frozenset[object], Trial | None] = {}

    @property
    def is_spent(self) -> bool:
        return self.left < self.setup_work + self.case.end.number * update_work(self.case.scenario)

    def run(self, remedies: Sequence[Sequence[Change]], *, past_budget: bool = False) -> list[Trial | None]:
        """A trial for each list of changes, or None where it does not load or no work is left for it."""
        names = [self._name(changes) for changes in remedies]
        admitted = {}
        for name, changes in zip(names, remedies, strict=True):
            if name in self._known or name in admitted or (self.is_spent and not past_budget):
                continue
            self.left -= self.setup_work
            if loaded := self._admissible(changes):
                work = min(planned_work(loaded[1]), self.largest)
                if work <= self.left or past_budget:
                    self.left -= work
                    admitted[name] = (*loaded, work)
        compiler.expect(sum(work + self.setup_work for _, _, work in admitted.values()))
        results = on_all_cores(self._run_one, list(admitted.values()), self.case.progress)
        for name, (trial, unused_work) in zip(admitted, results, strict=True):
            self._known[name] = trial
            self.left += unused_work
        return [self._known.get(name) for name in names]

    def examine(self, trial: Trial) -> Case:
        """A trial's run, to look for the symptoms that are left."""
        case = Case(Timeline(with_settings(self.case.scenario, trial.settings)), self.case.progress)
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

    def _admissible(self, changes: Sequence[Change]) -> tuple[tuple[str, ...], Scenario] | None:
        original = self.case.scenario
        try:
            loaded = _loaded(original, [*self._shortening, *changes])
        except InputError:
            return None
        if loaded is None or not np.array_equal(loaded[1].data.targets, original.data.targets):
            return None  # errors on other targets cannot be compared
        may_end_in_time = planned_work(loaded[1]) <= self.largest or loaded[1].train.until is not None
        return loaded if may_end_in_time else None

    def _run_one(
        self, job: tuple[tuple[str, ...], Scenario, float], progress: Progress
    ) -> tuple[Trial | None, float]:
        settings, scenario, work = job
        timeline = Timeline(scenario)
        reached = timeline.reach(
            int(work // update_work(scenario)), lambda _: progress(f"trying {settings[0]}")
        )
        if reached < timeline.last:
            return None, 0.0
        done = reached * update_work(scenario)
        return Trial(settings, Outcome.of(timeline), scenario.layout.parameter_count, done), work - done
