"""The run that a replay needs: the state before any update, and that update's rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..common.arrays import Floats, Integers
from ..model.edits import Era
from ..model.layout import Layout
from ..run.machine import Machine
from ..run.timeline import Timeline
from ..run.update import Update
from .batches import OwnBatches, batches_in
from .claims import Claims
from .interval import Numbers, joined, rearranged
from .lookup import RowLookup
from .quantities import KINDS
from .replay import Batch, Observer, Record, Replay, unobserved
from .track import Track, state_kinds, update_on

MOST_CELLS = 2_000_000  # in one array of a replay


def state_part(layout: Layout, kind: str) -> slice:
    first = 1 + state_kinds(layout).index(kind) * layout.weights
    return slice(first, first + layout.weights)


def places_in_state(layout: Layout, claims: Claims) -> Integers:
    """For claims on the running MSE or on one of the state's kinds."""
    starts = np.array(
        [state_part(layout, kind).start if kind in state_kinds(layout) else 0 for kind in KINDS]
    )
    first_weight = np.array([block.first_weight for block in layout.blocks])[claims.layer]
    units = np.array([block.units for block in layout.blocks])[claims.layer]
    places = starts[claims.kind] + first_weight + claims.first * units + claims.unit
    return np.asarray(np.where(claims.is_kind("running_mse"), 0, places))


def as_record(layout: Layout, states: Numbers) -> Record:
    record = {("running_mse", len(layout.blocks) - 1): states[:, :1, None]}
    for kind in state_kinds(layout):
        for number, block in enumerate(layout.blocks):
            first = state_part(layout, kind).start + block.first_weight
            flat = states[:, first : first + block.weights + block.units]
            record[kind, number] = rearranged(partial(_as_matrices, block.units), flat)
    return record


def _as_matrices(units: int, flat: Floats) -> Floats:
    return flat.reshape(len(flat), -1, units)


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
    def __init__(self, timeline: Timeline, own: OwnBatches | None = None) -> None:
        self.timeline = timeline
        self.scenario = timeline.scenario
        self.layout = timeline.layout
        self.own = OwnBatches() if own is None else own
        self.lookup = RowLookup(self.scenario.data)
        self.track = Track(timeline, self.own)
        self.start = self.track.states(np.array([0]))

    def before(self, updates: Integers) -> Floats:
        return self.track.states(np.maximum(updates - 1, 0))

    def idle_values(self, claims: Claims) -> Floats:
        """What doing nothing gives: for a weight its start, and else 0."""
        is_weight = claims.is_kind("weight")
        idle = np.zeros(len(claims))
        idle[is_weight] = self.start[0, places_in_state(self.layout, claims.take(is_weight))]
        return idle

    def adopt(self, claims: Claims) -> None:
        """Take the batches that these claims name, before their updates are asked for."""
        if named := batches_in(claims, self.lookup):
            self.own.add(named, self._planned_batches(np.array(list(named)))[0])

    def update(self, number: int) -> Update:
        if not self.own or not number:
            return self.timeline[number]
        numbers = np.array([number])
        state = self.edited(self.before(numbers), numbers)[0]
        return update_on(self.own.at(number), self.timeline.eras.following(number - 1), number, state)

    def batches(self, updates: Integers) -> tuple[Integers, Integers]:
        """Each update's rows, padded with −1, and how many rows of its epoch came before."""
        rows, seen = self._planned_batches(updates)
        if not self.own:
            return rows, seen
        own = {case: batch for case, update in enumerate(updates.tolist()) if (batch := self.own.at(update))}
        widest = max((len(batch.rows) for batch in own.values()), default=0)
        rows = np.pad(rows, [(0, 0), (0, max(widest - rows.shape[1], 0))], constant_values=-1)
        for case, batch in own.items():
            rows[case] = -1
            rows[case, : len(batch.rows)] = batch.rows
        return rows, seen

    def batch(self, rows: Integers, seen: Integers, updates: Integers) -> Batch:
        """From lines of `batches` that have the same size."""
        own = map(self.own.at, updates.tolist()) if self.own else []
        given = {case: batch.given for case, batch in enumerate(own) if batch and batch.given}
        return Batch(rows, seen, updates, given)

    def _planned_batches(self, updates: Integers) -> tuple[Integers, Integers]:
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
                    self.batch(rows[chosen, :size], seen[chosen], updates[chosen]),
                    as_record(self.layout, states[chosen]),
                )

    def cells_each(self, claims: Claims) -> int:
        """About how many numbers the replay of one update holds in one array."""
        scenario, layout = self.scenario, self.layout
        rows = scenario.batch
        if set(layout.measures) & set(claims.kinds):
            rows += len(scenario.data) + len(scenario.test)
        return layout.weights * (scenario.batch if "share" in claims.kinds else 1) + rows * layout.nodes
