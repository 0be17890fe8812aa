"""The kernel, moving forward through a run and handing out its states.

A state is one line of numbers: the running MSE, then every weight, its last delta, its last gradient, and
any state that the optimiser keeps for it.
"""

from dataclasses import replace

import numpy as np

from ..common.arrays import Floats, Integers
from ..common.numbers import MOST_UPDATES
from ..kernel import compiler
from ..kernel.memory import DELTAS, RUNNING_MSE, SQUARES
from ..model.edits import Era
from ..model.layout import Layout
from ..model.parts import Schedule
from ..run.machine import NO_CELLS, Machine, row_work
from ..run.timeline import Timeline
from ..run.update import Update
from .batches import OwnBatch, OwnBatches

_NO_TABLE = np.empty((1, 1))  # the kernel needs one, and writes nothing in it


def state_kinds(layout: Layout) -> tuple[str, ...]:
    return ("weight", "delta", "grad", *layout.state)


class Track:
    def __init__(self, timeline: Timeline, own: OwnBatches) -> None:
        self.machine = Machine(timeline.scenario, timeline.eras).start()
        self.own = own
        sections = timeline.layout.sections
        self.cells = np.r_[RUNNING_MSE, *(sections[kind] for kind in state_kinds(timeline.layout))]

    def restart(self, done: int, state: Floats) -> None:
        self.machine.memory.cells[self.cells] = state
        self._stand_at(done, state[0])

    def _stand_at(self, done: int, running_mse: float) -> None:
        totals = self.machine.memory.totals
        totals[RUNNING_MSE] = running_mse
        totals[SQUARES] = running_mse * self._rows_seen(done) * len(self.machine.layout.outputs)
        self.machine.done = done

    def _rows_seen(self, done: int) -> int:
        """In the epoch of the next update."""
        scenario = self.machine.scenario
        return done % scenario.updates_per_epoch * scenario.batch

    def states(self, dones: Integers) -> Floats:
        """After each of these rising counts of updates."""
        machine = self.machine
        if dones[0] < machine.done:
            machine.start().memory.cells[self.cells[1 + machine.layout.weights :]] = 0
        marks, places = np.unique(dones, return_inverse=True)
        states = np.empty((len(marks), len(self.cells)))
        at = self._copy_if_wanted(marks, states, 0)
        for update in self.own.between(machine.done, int(marks[-1])):
            if machine.done < update - 1:
                at = self._record(marks, states, at, int(np.searchsorted(marks, update)))
                machine.advance(update - 1)
            self._update_on(self.own.named[update])
            at = self._copy_if_wanted(marks, states, at)
        self._record(marks, states, at, len(marks))
        return states if len(marks) == len(dones) else states[places]

    def _copy_if_wanted(self, marks: Integers, states: Floats, at: int) -> int:
        """Like `_record`, it gives the place of the next state to fill."""
        if marks[at] != self.machine.done:
            return at
        states[at] = self.machine.memory.cells[self.cells]
        return at + 1

    def _record(self, marks: Integers, states: Floats, at: int, end: int) -> int:
        states[at:end] = self.machine.record(marks[at:end], DELTAS, NO_CELLS, self.cells)[1]
        return end

    def _update_on(self, batch: OwnBatch) -> None:
        """To the kernel, the batch is all the data there is, and each update is an epoch."""
        machine = self.machine
        done = machine.done
        usual = machine.enter_era()
        rows = batch.of(usual.x, usual.targets)
        settings = usual.settings
        if settings.schedule_every:
            every = _in_updates(settings.schedule_every, machine.scenario.updates_per_epoch)
            settings = settings._replace(schedule_every=every)
        network = replace(
            usual,
            x=rows.x,
            targets=rows.targets,
            batch=len(rows),
            shuffle_key=-1,
            can_fuse=False,
            settings=settings,
        )
        memory = replace(machine.memory, order=np.arange(len(rows)))
        seen = self._rows_seen(done)
        earlier = memory.totals[RUNNING_MSE] * seen if seen else 0.0
        work = len(rows) * row_work(machine.layout)
        unread = (NO_CELLS, _NO_TABLE, NO_CELLS, _NO_TABLE)
        compiler.call("record", work, network, memory, done, np.array([done + 1]), DELTAS, *unread)
        self._stand_at(done + 1, (earlier + memory.totals[RUNNING_MSE] * len(rows)) / (seen + len(rows)))


def _in_updates(epochs: int, updates_per_epoch: int) -> int:
    return min(epochs * updates_per_epoch, MOST_UPDATES)


def update_on(batch: OwnBatch | None, era: Era, number: int, state: Floats) -> Update:
    """The whole record of one update from this state, to explain it. With no batch it has the scenario's."""
    scenario = replace(era.scenario, edits=())
    if batch:
        schedule = scenario.train.schedule
        if schedule:
            schedule = Schedule(_in_updates(schedule.every, scenario.updates_per_epoch), schedule.times)
        scenario = replace(scenario, data=batch.of(scenario.data.x, scenario.data.targets))
        scenario = scenario.with_training(batch=len(batch.rows), order="fixed", schedule=schedule)
    track = Track(Timeline(scenario), OwnBatches())
    track.restart(number - 1, state)
    update = Update.next_of(track.machine)
    # Rows of the data keep their own numbers.
    return replace(update, era=era, rows=batch.rows) if batch and not batch.given else update
