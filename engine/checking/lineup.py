"""The numbers that each suspect would have produced."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..common.arrays import Flags, Floats
from ..kernel import compiler
from ..model.scenario import Scenario
from ..run.machine import update_work
from ..run.timeline import Timeline
from .claims import Claims
from .quantities import KINDS
from .replay import LayerPass, Replay
from .run import MOST_CELLS, Run, as_record, as_states
from .suspects import Change, Combination

# Rough costs in seconds, which only decide how much is tried.
_UPDATE = 2.5e-4
_CHANGE = 1.2e-5
_CELL = 2e-8
_OWN_BATCH = 5e-5
_MOST_KEPT_WEIGHTS = 100_000  # over the runs that are kept for further suspects; each has many copies


@dataclass(frozen=True)
class Origin:
    """Where replays begin: at the start, or from the user's own weights after some update."""

    done: int = 0
    state: Floats | None = None


class Saboteur:
    """Watches a replay whose cases are suspects, and makes each one's mistakes in its own case."""

    def __init__(self, suspects: Sequence[Combination]) -> None:
        self.changes: dict[tuple[str, int], dict[Change, Flags]] = defaultdict(dict)
        for case, combination in enumerate(suspects):
            for suspect in combination:
                for stage, change in suspect.changes.items():
                    for layer in suspect.layers:
                        made = self.changes[stage, layer]
                        made.setdefault(change, np.zeros((len(suspects), 1, 1), np.bool_))[case] = True

    def __call__(self, stage: str, layer: LayerPass, value: Floats) -> Floats:
        for change, is_made in self.changes.get((stage, layer.number), {}).items():
            value = np.where(is_made, change(layer, value), value)
        return value


class Lineup:
    def __init__(self, run: Run, origin: Origin, progress: Callable[[str], object]) -> None:
        self.run = run
        self.origin = origin
        self.progress = progress
        self._runs: dict[tuple[Scenario, float, int], Run] = {(run.scenario, 1.0, 0): run}

    def seconds(self, suspects: Sequence[Combination], claims: Claims) -> float:
        """About how long `values` would take."""
        updates = int(claims.update.max()) - self.origin.done
        cells = self.run.cells_each(claims)
        adopted = len(self.run.own.between(self.origin.done, self.origin.done + updates))
        total = 0.0
        for combinations in self._groups(suspects).values():
            changes = sum(map(len, Saboteur([suspects[at] for at in combinations]).changes.values()))
            if changes:
                total += updates * (
                    _UPDATE + changes * _CHANGE + len(combinations) * cells * _CELL * (1 + changes / 20)
                )
            else:
                total += updates * update_work(self.run.scenario) * compiler.COMPILED_PACE
                total += adopted * _OWN_BATCH
        return total

    def values(self, suspects: Sequence[Combination], claims: Claims) -> Floats:
        """[suspect, claim]."""
        values = np.empty((len(suspects), len(claims)))
        most = max(MOST_CELLS // 8 // self.run.cells_each(claims), 1)
        for places in self._groups(suspects).values():
            for first in range(0, len(places), most):
                self.progress("Replaying possible causes")
                part = places[first : first + most]
                values[part] = self._values([suspects[at] for at in part], claims)
        return values

    def _groups(self, suspects: Sequence[Combination]) -> dict[object, list[int]]:
        """Those with the same settings and readings share a replay. One with no mistake runs alone."""
        groups: dict[object, list[int]] = defaultdict(list)
        for place, combination in enumerate(suspects):
            conventions = tuple(each for each in combination if each.scenario or each.reading)
            has_mistakes = any(each.changes for each in combination)
            groups[conventions, None if has_mistakes else place].append(place)
        return groups

    def _values(self, suspects: list[Combination], claims: Claims) -> Floats:
        scenario = self.run.scenario
        meant = claims
        for suspect in suspects[0]:
            scenario = suspect.scenario or scenario
            meant = suspect.reading(meant) if suspect.reading else meant
        rates = [
            next((each.rate for each in combination if each.rate), scenario.train.rate)
            for combination in suspects
        ]
        paces = np.array(rates) / scenario.train.rate if scenario.train.rate else np.ones(len(rates))
        saboteur = Saboteur(suspects)
        shift = sum(suspect.shift for suspect in suspects[0]) if self.run.own else 0
        if saboteur.changes:
            run = self._run_of(scenario, 1.0, shift)
        else:  # it is alone, and the kernel runs it, at its own rate
            run = self._run_of(scenario, float(paces[0]), shift)
            paces = np.ones(1)
        found = self._replayed(run, meant, saboteur, paces)
        return np.asarray(found * meant.sign / claims.sign)

    def _run_of(self, scenario: Scenario, pace: float, shift: int) -> Run:
        if (scenario, pace, shift) in self._runs:
            return self._runs[scenario, pace, shift]
        own = self.run.own.shifted(shift) if shift else self.run.own
        run = Run(Timeline(scenario.with_training(rate=scenario.train.rate * pace)), own)
        if pace == 1 and len(self._runs) * self.run.layout.weights < _MOST_KEPT_WEIGHTS:
            self._runs[scenario, pace, shift] = run
        return run

    def _replayed(self, run: Run, claims: Claims, saboteur: Saboteur, paces: Floats) -> Floats:
        layout = run.layout
        origin = self.origin
        state = run.start.copy()
        if origin.state is not None:  # another optimiser may keep more state, or less
            shared = min(state.shape[1], origin.state.shape[1])
            state[:, :shared] = origin.state[:, :shared]
        values = np.full((len(paces), len(claims)), np.nan)
        record = as_record(layout, state)
        done = origin.done
        for update, places in claims.by_update():
            if update <= origin.done and update:
                continue
            if not saboteur.changes and done < update - 1:  # the kernel is far quicker
                run.track.restart(done, as_states(layout, record)[0])
                done = update - 1
                record = as_record(layout, run.track.states(np.array([done])))
            own = claims.take(places)
            numbers = np.arange(done + 1, update + 1) if update else np.array([0])
            for number, rows, seen in zip(numbers.tolist(), *run.batches(numbers), strict=True):
                if number - 1 in run.timeline.eras.starts[1:]:
                    states = as_states(layout, record)
                    record = as_record(layout, run.edited(states, np.full(len(states), number)))
                era = run.timeline.eras.following(max(number - 1, 0))
                replay = Replay(
                    era,
                    own.kinds if number == update else (),
                    saboteur,
                    paces[:, None, None] * (number > 0),
                )
                latest = replay.update(
                    record, run.batch(rows[rows >= 0][None], np.array([seen]), np.array([number]))
                )
                record = latest if number else record
                if number % 256 == 255:
                    self.progress(f"Replaying possible causes: update {number:,}")
            values[:, places] = own.in_each_case(latest, len(paces))
            done = update
        is_absent = (claims.update == 0) & (claims.kind < KINDS.index("weight"))
        return np.where(is_absent, np.nan, values)
