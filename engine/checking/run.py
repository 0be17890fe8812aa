"""The scenario's own run, as a replay needs it: the state before any update, and that update's rows.

A state is one line of numbers: the running MSE, then every weight, its last delta, its last gradient, and
any state that the optimiser keeps for it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..common.arrays import Floats, Integers
from ..kernel import memory as c
from ..model.edits import Era
from ..model.layout import Layout
from ..run.machine import NO_CELLS, Machine
from ..run.timeline import Timeline
from .claims import Claims
from .interval import Numbers, joined, rearranged
from .quantities import KINDS
from .replay import Batch, Observer, Record, Replay, unobserved

MOST_CELLS = 2_000_000  # in one array of a replay


def state_kinds(layout: Layout) -> tuple[str, ...]:
    return ("weight", "delta", "grad", *layout.state)


def state_part(layout: Layout, kind: str) -> slice:
    first = 1 + state_kinds(layout).index(kind) * layout.weights
    return slice(first, first + layout.weights)


def places_in_state(layout: Layout, claims: Claims) -> Integers:
    """For claims on the running MSE or on one of the state's kinds."""
    starts = np.array(
        [state_part(layout, kind).start if kind in state_kinds(layout) else 0 for kind in KINDS]
    )
    first_weight, units = np.array([(block.first_weight, block.units) for block in layout.blocks])[
        claims.layer
    ].T
    places = starts[claims.kind] + first_weight + claims.first * units + claims.unit
    return np.asarray(np.where(claims.is_kind("running_mse"), 0, places))


def as_record(layout: Layout, states: Numbers) -> Record:
    record = {("running_mse", len(layout.blocks) - 1): states[:, :1, None]}
    for kind in state_kinds(layout):
        for number, block in enumerate(layout.blocks):
            first = state_part(layout, kind).start + block.first_weight
            flat = states[:, first : first + block.weights + block.units]
            record[kind, number] = rearranged(lambda a, units=block.units: a.reshape(len(a), -1, units), flat)  # type: ignore[misc]
    return record


def as_states(layout: Layout, record: Record) -> Numbers:
    layers = range(len(layout.blocks))
    parts = [
        record["running_mse", layers[-1]],
        *(record[kind, layer] for kind in state_kinds(layout) for layer in layers),
    ]
    cases = max(part.shape[0] for part in parts)
    flat = [
        rearranged(lambda a: np.broadcast_to(a.reshape(len(a), -1), (cases, a[0].size)), part)
        for part in parts
    ]
    return joined(flat, axis=1)


class Track:
    """The kernel, moving forward through a run and handing out its states."""

    def __init__(self, timeline: Timeline) -> None:
        self.machine = Machine(timeline.scenario, timeline.eras).start()
        sections = timeline.layout.sections
        self.cells = np.r_[c.RUNNING_MSE, *(sections[kind] for kind in state_kinds(timeline.layout))]

    def restart(self, done: int, state: Floats) -> None:
        scenario, memory = self.machine.scenario, self.machine.memory
        seen = done % scenario.updates_per_epoch * scenario.batch
        memory.cells[self.cells] = state
        memory.totals[c.SQUARES] = state[0] * seen * len(scenario.layout.outputs)
        self.machine.done = done

    def states(self, dones: Integers) -> Floats:
        """After each of these rising counts of updates."""
        machine = self.machine
        if dones[0] < machine.done:
            machine.start().memory.cells[self.cells[1 + machine.layout.weights :]] = 0
        is_here = dones == machine.done
        here = np.tile(machine.memory.cells[self.cells], (int(is_here.sum()), 1))
        later, places = np.unique(dones[~is_here], return_inverse=True)
        return np.vstack([here, machine.record(later, c.DELTAS, NO_CELLS, self.cells)[1][places]])


@dataclass(frozen=True)
class Part:
    """Updates that one replay can take together, and the claims on them."""

    places: Integers  # among all the claims
    claims: Claims
    cases: Integers  # for each claim
    updates: Integers
    era: Era
    batch: Batch
    before: Record

    def replayed(self, observer: Observer = unobserved, learns: bool = True) -> Record:
        # Update 0 is the start, which is an update that moves nothing.
        pace = np.where(learns & (self.updates > 0), 1.0, 0.0)[:, None, None]
        return Replay(self.era, self.claims.kinds, observer, pace).update(self.before, self.batch)


class Run:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self.scenario = timeline.scenario
        self.layout = timeline.layout
        self.track = Track(timeline)
        self.start = self.track.states(np.array([0]))

    def before(self, updates: Integers) -> Floats:
        return self.track.states(np.maximum(updates - 1, 0))

    def idle_values(self, claims: Claims) -> Floats:
        """What doing nothing gives: for a weight its start, and else 0."""
        is_weight = claims.is_kind("weight")
        idle = np.zeros(len(claims))
        idle[is_weight] = self.start[0, places_in_state(self.layout, claims.take(is_weight))]
        return idle

    def batches(self, updates: Integers) -> tuple[Integers, Integers]:
        """Each update's rows, padded with −1, and how many rows of its epoch came before."""
        scenario = self.scenario
        numbers, places = np.unique(np.maximum(updates, 1), return_inverse=True)
        seen = (numbers - 1) % scenario.updates_per_epoch * scenario.batch
        rows = seen[:, None] + np.arange(scenario.batch)
        is_real = rows < len(scenario.data)
        if scenario.train.order == "shuffled":
            # The order depends on no weight, so any state will do to pass through it.
            column = self.layout.value("row")
            rows[is_real] = self._shuffler(int(numbers[0])).columns([column], numbers, each_row=True)[0] - 1
        return np.where(is_real, rows, -1)[places], seen[places]

    def _shuffler(self, update: int) -> Machine:
        machine = Machine(self.scenario, self.timeline.eras)
        machine.done = update - 1
        return machine

    def edited(self, states: Numbers, updates: Integers) -> Numbers:
        """The states with the edits that the scenario makes just before these updates."""
        first = state_part(self.layout, "weight").start
        for era in self.timeline.eras.all:
            for case in np.flatnonzero(updates == era.after + 1) if era.parameters else []:
                states = states.copy()
                for parameter, value in era.parameters:
                    copies = self.layout.copies(parameter)
                    states[case, first + copies.start : first + copies.stop] = parameter.sign * value
        return states

    def parts(self, claims: Claims, states: Numbers) -> Iterator[Part]:
        """`states` has a line for each distinct update of the claims, in order."""
        updates, cases = np.unique(claims.update, return_inverse=True)
        states = self.edited(states, updates)
        rows, seen = self.batches(updates)
        sizes = (rows >= 0).sum(axis=1)
        eras = np.searchsorted(self.timeline.eras.starts, np.maximum(updates - 1, 0), "right") - 1
        most = max(MOST_CELLS // self.cells_each(claims), 1)
        for code in np.unique(eras * (sizes.max() + 1) + sizes).tolist():
            era, size = divmod(code, sizes.max() + 1)
            alike = np.flatnonzero((eras == era) & (sizes == size))
            for chosen in np.split(alike, range(most, len(alike), most)):
                new_case = np.full(len(updates), -1)
                new_case[chosen] = np.arange(len(chosen))
                places = np.flatnonzero(new_case[cases] >= 0)
                yield Part(
                    places,
                    claims if len(places) == len(claims) else claims.take(places),
                    new_case[cases[places]],
                    updates[chosen],
                    self.timeline.eras.all[era],
                    Batch(rows[chosen, :size], seen[chosen], updates[chosen]),
                    as_record(self.layout, states[chosen]),
                )

    def cells_each(self, claims: Claims) -> int:
        """About how many numbers the replay of one update holds in one array."""
        scenario, layout = self.scenario, self.layout
        rows = scenario.batch
        if set(layout.measures) & set(claims.kinds):
            rows += len(scenario.data) + len(scenario.test)
        return layout.weights * (scenario.batch if "share" in claims.kinds else 1) + rows * layout.nodes
