"""Any update of a run, on demand. Going back is replay from a checkpoint, never subtraction."""

import operator
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal, overload

import numpy as np

from ..common.arrays import Floats, Integers
from ..common.expression import Expression
from ..kernel import compiler, memory
from ..model.edits import Eras, last_common_update
from ..model.layout import Value
from ..model.parts import Edit
from ..model.scenario import Scenario
from .history import Checkpoints, Curve
from .machine import Machine, Snapshot, needs_of, update_work
from .selection import Updates
from .update import NEEDS, Update

# Called now and then with the update that the work has come to. It may raise to give the work up.
Progress = Callable[[int], object]
Ending = Literal["finished", "until", "diverged"]

SLICE_SECONDS = 0.02  # of work between two chances to show progress or to stop
TABLE_CELLS = 500_000  # recorded at once, which bounds the memory
_MOST_STRETCH = 12.0  # of a slice, where the work proves quicker than reckoned
_SLICES_AHEAD = 50  # checkpoints are spaced for this much of the way to come
_CELLS_AT_ONCE = 50_000  # of whole updates, which then stay in the cache

# A stream's first part is short, so that it comes at once. Later ones grow.
_FIRST_PART = 256
_GROWTH = 4
_WORK_TO_SHUFFLE_A_ROW = 4

# Below these, no value of an update can have overflowed.
_TAME_STATE = 1e40
_TAME_MSE = 1e80
_MOST_ROWS_FOR_MSE = 1000  # with more, a pass over all rows at each update costs too much
_MOST_UPDATES_EXAMINED = 2048  # at once, as the first overflow ends the search

# A replay leaves states at multiples of these, ever closer together, so that stepping back is quick.
_TRAIL_SPACINGS = tuple(8**power for power in range(12, 0, -1))
_INSTANT_SECONDS = 0.001  # so short a replay needs no trail


def no_progress(_: int) -> None:
    pass


def _multiples(of: int, after: int, last: int) -> Integers:
    return np.arange(after - after % of + of, last + 1, of)


def _with_predecessors(marks: Integers) -> Integers:
    if marks[-1] - marks[0] == len(marks) - 1:  # an unbroken run needs no sorting
        return np.arange(max(marks[0] - 1, 0), marks[-1] + 1)
    return np.union1d(marks, marks - 1)


def _is_tame(state: Floats, bands: Floats) -> bool:
    """Whether a stretch stayed far from overflow. A band is running_mse, its lowest and its highest."""
    values = state[memory.TOTALS :]
    return bool(
        values.min() > -_TAME_STATE and values.max() < _TAME_STATE and bands[:, ::2].max() < _TAME_MSE
    )


class Timeline:
    """A run. `timeline[n]` is update n, `timeline[0]` the start and `timeline[-1]` the end.

    Iterating gives updates 1, 2, … as they are needed. Several threads may share a timeline.
    """

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.layout = scenario.layout
        self.eras = Eras(scenario)
        self.curve = Curve()
        self._frontier = Machine(scenario, self.eras).start()  # the first to reach each update
        self._checkpoints = Checkpoints(self._frontier.state.copy())
        self._lock = threading.Lock()
        self._local = threading.local()
        self._stretch = 1.0
        self.reached = 0
        self.last = scenario.planned_updates  # as far as is known: a run may turn out to end sooner
        self.ending: Ending = "finished"

    @overload
    def __getitem__(self, number: int) -> Update: ...
    @overload
    def __getitem__(self, number: slice) -> Updates: ...
    def __getitem__(self, number: int | slice) -> Update | Updates:
        if isinstance(number, slice):
            return Updates(self._updates, range(self.reach(self._furthest_in(number)) + 1)[number])
        number = operator.index(number)
        wanted = number if number >= 0 else self.reach(self.last) + 1 + number
        if not 0 <= wanted <= self.last or self.reach(wanted) < wanted:
            raise IndexError(f"There is no update {number:,}: the run has {self.last:,}.")
        return self._update(wanted)

    def __iter__(self) -> Iterator[Update]:
        number = 1
        # Looking further ahead each time spares a survey for every update, and gives the first at once.
        while number <= (last := self.reach(number + min(number // 2, self._stride()))):
            yield from self._updates(range(number, last + 1))
            number = last + 1

    def __reversed__(self) -> Iterator[Update]:
        return map(self._update, range(len(self), 0, -1))

    def __len__(self) -> int:
        """The number of updates. Only running them all can tell."""
        return self.reach(self.last)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        """It runs nothing."""
        is_cut_short = self.ending != "finished"
        ending = f"; ended at update {self.last:,} ({self.ending})" if is_cut_short else ""
        return f"<Timeline of {self.scenario.summary}{ending}>"

    def nearest(self, number: int, progress: Progress = no_progress) -> Update:
        """Update `number`, or the start or end if it lies outside the run."""
        return self._update(self.reach(max(number, 0), progress))

    def arrays(
        self, names: Iterable[str], start: int = 1, stop: int | None = None, step: int = 1
    ) -> dict[str, Floats]:
        """NumPy arrays of these values, and of "update", for updates `start` to `stop` inclusive.

        A batch gives its last row's values. A value that the start does not have is NaN there.
        """
        names = list(dict.fromkeys(["update", *([names] if isinstance(names, str) else names)]))
        if step < 1:
            raise ValueError("step must be 1 or more")
        if stop is None:
            stop = self.last
        numbers = range(self._counted_from_start(start), self._counted_from_start(stop) + 1, step)
        values = [self.layout.value(name) for name in names]
        parts = list(self.stream(values, numbers))
        if not parts:
            return {name: np.zeros(0) for name in names}
        return {name: np.concatenate([part[place] for part in parts]) for place, name in enumerate(names)}

    def stream(
        self, values: Sequence[Value], numbers: range, *, each_row: bool = False
    ) -> Iterator[list[Floats]]:
        """Columns for a range of updates, a bounded part at a time."""
        size = _FIRST_PART
        while numbers and numbers[0] <= self.last:
            size = min(size, self.part_size(values, each_row, numbers.step))
            part = numbers[:size]
            numbers = numbers[size:]
            size *= _GROWTH
            marks = np.arange(part.start, self.reach(part[-1]) + 1, part.step)
            if len(marks):
                yield self.columns(values, marks, each_row=each_row)

    def columns(self, values: Sequence[Value], marks: Integers, *, each_row: bool = False) -> list[Floats]:
        """A column for each value at these rising updates, which have been reached."""
        if marks[0] > 0:
            return self._machine_at(int(marks[0]) - 1).columns(values, marks, each_row)
        start = self._update(0)
        first = [np.array([start.get(value.name, np.nan)]) for value in values]
        if len(marks) == 1:
            return first
        rest = self.columns(values, marks[1:], each_row=each_row)
        return [np.concatenate(pair) for pair in zip(first, rest, strict=True)]

    def holds(self, condition: Expression, marks: Integers, *, for_every_row: bool) -> Integers:
        """Those of these rising updates at which a condition holds, for any row or for every row."""
        names = condition.names()
        earlier = condition.names(previous=True)
        values = [self.layout.value(name) for name in dict.fromkeys(["update", *names, *earlier])]
        each_row = self.scenario.batch > 1 and bool(
            needs_of(values) & (memory.ROW_VALUES | memory.AFTERWARDS)
        )
        columns = self.columns(values, _with_predecessors(marks) if earlier else marks, each_row=each_row)
        now = {value.name: column for value, column in zip(values, columns, strict=True)}
        numbers = now["update"].astype(np.int64)
        # The line before an update's first is the previous update's last.
        firsts = np.searchsorted(numbers, numbers) if each_row else np.arange(len(numbers))
        previous = {name: np.append(np.nan, now[name])[firsts] for name in earlier}
        is_met = np.broadcast_to(condition.evaluate(now, previous), numbers.shape)
        found = numbers[is_met]
        if for_every_row and each_row:
            found = np.setdiff1d(found, numbers[~is_met])
        return np.intersect1d(found, marks) if len(found) else found

    def part_size(self, values: Sequence[Value], each_row: bool, step: int = 1) -> int:
        """How many updates to record at once, so that time and memory stay small."""
        work = update_work(self.scenario, needs_of(values)) + update_work(self.scenario) * (step - 1)
        cells = (len(values) + 2) * (self.scenario.batch if each_row else 1)
        return max(min(int(SLICE_SECONDS / compiler.seconds(work + cells)), TABLE_CELLS // cells), 1)

    def seconds_to(self, number: int) -> float:
        """About how long it would take to get this update."""
        number = min(max(number, 1), self.last)
        known = self.reached if number > self.reached else self._nearest_state(number - 1)[0]
        scenario = self.scenario
        work = (number - known) * update_work(scenario) + update_work(scenario, memory.ROW_VALUES)
        shuffling = _WORK_TO_SHUFFLE_A_ROW * len(scenario.data) if scenario.train.order == "shuffled" else 0
        return compiler.seconds(2 * (work + shuffling))  # once to reach it, and once to record it

    def edited(self, edits: Sequence[Edit]) -> "Timeline":
        """The run with other edits. It takes over what this one knows of their common past."""
        other = Timeline(replace(self.scenario, edits=tuple(edits)))
        common = min(self.reached, self.last - 1, last_common_update(edits, self.scenario.edits))
        if common > 0 and len(other._frontier.state) == len(self._frontier.state):
            # From the end of a bucket, so that none mixes the two futures.
            common = int(Curve.marks(0, common)[-1])
            other._checkpoints = self._checkpoints.until(common)
            other.curve = self.curve.until(common)
            other._frontier.restore(common, self._machine_at(common).state)
            other.reached = common
        return other

    def reach(self, number: int, progress: Progress = no_progress) -> int:
        """Compute the run up to this update. Returns it, or the last if the run ends sooner."""
        if self.reached < min(number, self.last):
            compiler.expect(min(number - self.reached, self._patience()) * update_work(self.scenario))
        while self.reached < min(number, self.last):
            with self._lock:
                self._go_towards(min(number, self.last))
            progress(self.reached)
        return min(number, self.last)

    def present(self, update: Update) -> Snapshot:
        """The network after an update, with the edits that follow it."""
        era = self.eras.following(update.number)
        weights = update.section("weight")
        if era.after == update.number:
            weights = weights.copy()
            era.set_parameters(weights)
        return Snapshot(self.layout, era.network, weights)

    def _counted_from_start(self, number: int) -> int:
        """A negative number counts back from the end, as in a list."""
        return max(len(self) + 1 + number, 0) if number < 0 else number

    def _furthest_in(self, part: slice) -> int:
        """How far the run must be known to tell which updates a slice holds."""
        counts_from_the_end = any(end is not None and end < 0 for end in (part.start, part.stop))
        furthest = part.start if (part.step or 1) < 0 else part.stop
        return self.last if furthest is None or counts_from_the_end else operator.index(furthest)

    def _patience(self) -> int:
        """How much of the plan is sure to be run: `until` may end it at any epoch."""
        return self.scenario.updates_per_epoch if self.scenario.train.until else self.last

    def _stride(self) -> int:
        """How many updates make a slice."""
        return max(int(SLICE_SECONDS * self._stretch / compiler.seconds(update_work(self.scenario))), 1)

    def _go_towards(self, goal: int) -> None:
        """One slice of the way. The goal is likely to be fetched next, so the state before it is kept."""
        stride = self._stride()
        done = self.reached
        to = min(goal, done + stride)
        if done >= to:  # another thread has got there
            return
        sure_way = min(_SLICES_AHEAD * stride, self._patience())
        self._checkpoints.make_room(max(min(goal, done + sure_way), to))
        keeps_state = done < goal - 1 <= to and self._is_a_long_replay(self._checkpoints.spacing)
        started = time.perf_counter()
        self._extend(goal - 1 if keeps_state else to)
        if self.reached == done + stride:
            stretch = self._stretch * SLICE_SECONDS / (time.perf_counter() - started)
            self._stretch = min(max(stretch, 1.0), _MOST_STRETCH)
        if keeps_state:
            self._checkpoints.remember(self.reached, self._frontier.state)

    def _extend(self, to: int) -> None:
        """Move the frontier on, as far as `to` unless an edit or the end of the run comes first."""
        done = self.reached
        frontier = self._frontier
        checkpoints = self._checkpoints
        start = frontier.state.copy()
        last = self.last
        ending = self.ending
        to = self.eras.last_of(done, to)
        if met := self._until_met(done, to):
            to = last = met
            ending = "until"
        kept = _multiples(checkpoints.spacing, done, to)
        marks = np.unique(np.concatenate([Curve.marks(done, to), kept, [to]]))
        try:
            bands, states = frontier.survey(marks, checkpoints.spacing)
            # Only a stretch that comes near overflow is gone through again, update by update.
            if not _is_tame(frontier.state, bands) and (broken := self._breaks(done, to)):
                last = broken
                ending = "diverged"
                marks = np.append(marks[marks < broken], broken)
                kept = kept[kept <= broken]
                bands, states = frontier.restore(done, start).survey(marks, checkpoints.spacing)
        except BaseException:  # Ctrl+C in a notebook must not leave half an update behind
            frontier.restore(done, start)
            raise
        checkpoints.add(kept, states)
        self.curve.add(marks, bands)
        self.last = last
        self.ending = ending
        self.reached = frontier.done  # last of all, as other threads read it without the lock

    def _until_met(self, done: int, to: int) -> int | None:
        """The first end of an epoch in this stretch at which `until` holds."""
        until = self.scenario.train.until
        if not until:
            return None
        per_epoch = self.scenario.updates_per_epoch
        ends = _multiples(per_epoch, done, to)
        values = [self.layout.value(name) for name in until.names() + until.names(previous=True)]
        size = self.part_size(values, each_row=True, step=per_epoch)
        for first in range(0, len(ends), size):
            met = self.holds(until, ends[first : first + size], for_every_row=True)
            if len(met):
                return int(met[0])
        return None

    def _breaks(self, done: int, to: int) -> int | None:
        """The first update in this stretch with a value that is not finite."""
        names = ["loss", "loss_after", "running_mse"]
        if len(self.scenario.data) <= _MOST_ROWS_FOR_MSE:
            names.append("mse")
        values = [self.layout.value(name) for name in names]
        cells = np.r_[self.layout.cells(values), self.layout.sections["weight"]]
        machine = self._machine_at(done)
        size = max(min(TABLE_CELLS // len(cells), _MOST_UPDATES_EXAMINED), 1)
        for first in range(done + 1, to + 1, size):
            marks = np.arange(first, min(first + size, to + 1))
            table = machine.record(marks, needs_of(values), cells[:0], cells)[1]
            if len(broken := marks[~np.isfinite(table).all(axis=1)]):
                return int(broken[0])
        return None

    def _nearest_state(self, done: int) -> tuple[int, Floats | None]:
        """The best place to replay from. Its state is None where this thread's machine stands there."""
        at, state = self._checkpoints.nearest(done)
        standing = getattr(self._local, "machine", None)
        if standing and standing.is_settled and at <= standing.done <= done:
            return standing.done, None
        return at, state

    def _machine_at(self, done: int) -> Machine:
        """This thread's machine, after `done` updates."""
        at, state = self._nearest_state(done)
        if not hasattr(self._local, "machine"):
            self._local.machine = Machine(self.scenario, self.eras)
        machine: Machine = self._local.machine
        if state is not None:
            machine.restore(at, state)
        if self._is_a_long_replay(done - at):
            for spacing in _TRAIL_SPACINGS:
                stop = done - done % spacing
                if stop > machine.done:
                    self._checkpoints.remember(stop, machine.advance(stop).state)
        return machine.advance(done)

    def _is_a_long_replay(self, updates: int) -> bool:
        if updates <= _TRAIL_SPACINGS[-1]:
            return False
        return compiler.seconds(updates * update_work(self.scenario)) > _INSTANT_SECONDS

    def _update(self, number: int) -> Update:
        machine = self._machine_at(max(number - 1, 0))
        return Update.next_of(machine) if number else Update.start_of(machine)

    def _updates(self, numbers: range) -> Iterator[Update]:
        """Neighbours are recorded together, which spares a call of the kernel for each."""
        while numbers:
            if numbers.step == 1 and numbers[0] > 0:
                updates = Update.several_of(
                    self._machine_at(numbers[0] - 1), min(len(numbers), self._at_once())
                )
            else:
                updates = [self._update(numbers[0])]
            yield from updates
            numbers = numbers[len(updates) :]

    def _at_once(self) -> int:
        work = update_work(self.scenario, NEEDS) + self.layout.size
        return max(min(int(SLICE_SECONDS / compiler.seconds(work)), _CELLS_AT_ONCE // self.layout.size), 1)
