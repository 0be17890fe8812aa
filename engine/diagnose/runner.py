"""Runs trials on all cores. What a run gives depends on its job alone, and never on when it was started."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from ..kernel import compiler
from ..model.scenario import Scenario
from ..run.history import CHECKPOINT_BYTES, MOST_CHECKPOINTS
from ..run.machine import update_work
from ..run.timeline import Timeline
from .case import Outcome, Progress

Item = TypeVar("Item")
Result = TypeVar("Result")
Settings = tuple[str, ...]

KEPT_BYTES = 80_000_000  # of finished runs, which spare running a trial again to examine it
CHECKPOINT_OVERHEAD = 300  # bytes


@dataclass(frozen=True)
class Job:
    settings: Settings
    scenario: Scenario
    work: float  # the most that it may do


@dataclass(frozen=True)
class Trial:
    settings: Settings
    outcome: Outcome
    parameters: int
    work: int


class _Started(NamedTuple):
    trial: Future[Trial | None]
    is_dropped: threading.Event


def _most_bytes(scenario: Scenario) -> int:
    """Of a finished run. A state may hold the optimiser's values and the deltas beside the weights."""
    layout = scenario.layout
    state = 8 * layout.weights * (2 + len(layout.state)) + CHECKPOINT_OVERHEAD
    return min(MOST_CHECKPOINTS * state, CHECKPOINT_BYTES) + state + scenario.data.x.nbytes


class Runner:
    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.kept: dict[Settings, Timeline] = {}
        self._room = KEPT_BYTES
        self._cores = compiler.cores()
        self._pool = ThreadPoolExecutor(self._cores)
        self._started: dict[Settings, _Started] = {}

    def run(self, jobs: Sequence[Job], upcoming: Callable[[], Sequence[Job]]) -> Iterator[Trial | None]:
        """Each job's trial, in order, or None where its work ran out. Idle cores start on upcoming jobs."""
        for trial in [self._start(job) for job in jobs]:
            while not trial.done():
                self._use_idle_cores(upcoming)
                if not trial.done():
                    wait([trial, *self._under_way()], return_when=FIRST_COMPLETED)
            yield trial.result()

    def drop_all_but(self, jobs: Sequence[Job]) -> None:
        """Stops the others that are under way."""
        wanted = {job.settings for job in jobs}
        for settings, started in list(self._started.items()):
            if settings not in wanted and not started.trial.done():
                started.is_dropped.set()
                started.trial.cancel()
                del self._started[settings]

    def close(self) -> None:
        self.drop_all_but([])  # after Ctrl+C, the trials under way must not hold up the exit
        self._pool.shutdown()

    def _under_way(self) -> list[Future[Trial | None]]:
        return [started.trial for started in self._started.values() if not started.trial.done()]

    def _use_idle_cores(self, upcoming: Callable[[], Sequence[Job]]) -> None:
        if len(self._under_way()) >= self._cores:
            return
        for job in upcoming():
            if len(self._under_way()) < self._cores:
                self._start(job)

    def _start(self, job: Job) -> Future[Trial | None]:
        if job.settings not in self._started:
            size = _most_bytes(job.scenario)
            is_kept = size <= self._room
            if is_kept:
                self._room -= size
            is_dropped = threading.Event()
            trial = self._pool.submit(self._trial, job, is_dropped, is_kept)
            self._started[job.settings] = _Started(trial, is_dropped)
        return self._started[job.settings].trial

    def _trial(self, job: Job, is_dropped: threading.Event, is_kept: bool) -> Trial | None:
        def progress(_: int) -> None:
            if is_dropped.is_set():
                raise CancelledError
            self.progress(f"Trying {job.settings[0]}")

        scenario = job.scenario
        with np.errstate(all="ignore"):
            timeline = Timeline(scenario)
            reached = timeline.reach(int(job.work // update_work(scenario)), progress)
            if reached < timeline.last:
                return None
            outcome = Outcome.of(timeline)
        if is_kept:
            self.kept[job.settings] = timeline
        return Trial(job.settings, outcome, scenario.layout.parameter_count, reached * update_work(scenario))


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
