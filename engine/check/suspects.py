"""Suspects, and the numbers that each would have produced."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..machine import update_work
from ..memory import Floats
from ..numbers import typed
from ..scenario import Scenario
from ..timeline import Timeline
from .claims import Claims, Source, source_of
from .conventions import Convention, Meaning
from .mistakes import Mistake
from .replay import Replay

MOST_CELLS = 20_000_000  # in one replay, over all its variants


@dataclass(frozen=True)
class Rate:
    value: float
    written: float
    id: str = "other_rate"

    @property
    def did(self) -> str:
        hint = " (as if the rate were left out)" * (self.value == 1)
        return f"used the rate {typed(self.value)}{hint} in place of {typed(self.written)}"

    @property
    def fix(self) -> str:
        return f"Use {typed(self.written)}, or in the scenario set train.rate: {typed(self.value)}."

    @property
    def digits(self) -> int:
        return len(f"{self.value:.8e}".partition("e")[0].replace(".", "").rstrip("0"))


Part = Mistake | Convention | Rate
Suspect = tuple[Part, ...]


class Lineup:
    def __init__(
        self, scenario: Scenario, claims: Claims, names: list[str], progress: Callable[[str], object]
    ) -> None:
        self.scenario, self.claims, self.names, self.progress = scenario, claims, names, progress

    def replay_seconds(self, suspects: int) -> float:
        """A rough cost of replaying this many suspects with mistakes."""
        nodes = self.scenario.layout.nodes * self.scenario.batch
        return int(self.claims.update.max()) * (
            4e-4 + suspects * (nodes * 1e-6 + update_work(self.scenario) * 2e-8)
        )

    def values(self, suspects: Sequence[Suspect]) -> Floats:
        """[suspect, claim]. The kernel runs those that differ only in settings; the replay runs the rest."""
        groups = defaultdict(list)
        for place, suspect in enumerate(suspects):
            conventions = tuple(part for part in suspect if isinstance(part, Convention))
            needs_replay = any(isinstance(part, Mistake) for part in suspect)
            groups[conventions, -1 if needs_replay else place].append(place)
        values = np.empty((len(suspects), len(self.claims)))
        size = max(MOST_CELLS // (self.scenario.layout.size * self.scenario.batch * 4), 1)
        for (conventions, _), places in groups.items():
            for first in range(0, len(places), size):
                self.progress("Replaying possible causes")
                part = places[first : first + size]
                values[part] = self._values(conventions, [suspects[place] for place in part])
        return values

    def _values(self, conventions: Sequence[Convention], suspects: list[Suspect]) -> Floats:
        scenario = next((each.scenario for each in reversed(conventions) if each.scenario), self.scenario)
        claims, names = self.claims, self.names
        factors, powers = np.ones(len(claims)), np.ones(len(claims))
        for reading in filter(None, (each.reading for each in conventions)):
            meanings = [
                meaning if scenario.layout.find(meaning.name) else Meaning(name)
                for name in names
                for meaning in [reading(name)]
            ]
            own_factors, later, own_powers = np.array([meaning[1:] for meaning in meanings])[claims.name].T
            names, factors, powers = (
                [meaning.name for meaning in meanings],
                factors * own_factors,
                powers * own_powers,
            )
            claims = replace(claims, update=np.maximum(claims.update + later.astype(np.int64), 0))
        claims = replace(claims, yours=claims.yours / factors)
        rates = [
            next((part.value for part in each if isinstance(part, Rate)), scenario.train.rate)
            for each in suspects
        ]
        variants = [[part.changes for part in each if isinstance(part, Mistake)] for each in suspects]
        source: Source
        if any(variants):
            source = Replay(
                scenario,
                variants,
                rates,
                lambda done: self.progress(f"Replaying possible causes: update {done:,}"),
            )
        else:
            scenario = scenario.with_training(rate=rates[0], until=None, epochs=int(claims.update.max()) + 1)
            source = source_of(Timeline(scenario))
        return np.asarray(claims.looked_up(names, scenario.layout, source)[0] ** powers * factors)

    def with_rates(self, suspects: Sequence[Suspect], clue: int, most_digits: int) -> list[Suspect]:
        """Each suspect with the rates, short to long, at which it gives the value of claim `clue`."""
        written, wanted = self.scenario.train.rate, self.claims.yours[clue]
        one = Lineup(self.scenario, self.claims.take([clue]), self.names, self.progress)

        def miss(rates: Floats) -> Any:
            return (
                one.values(
                    [(*each, Rate(float(rate), written)) for each, rate in zip(suspects, rates, strict=True)]
                )[:, 0]
                - wanted
            )

        # The secant method, which needs one step where the value is linear in the rate.
        old, new = np.full(len(suspects), written), np.full(len(suspects), written * 0.8)
        old_miss = miss(old)
        for _ in range(12):
            new_miss = miss(new)
            step = np.nan_to_num(new_miss * (new - old) / (new_miss - old_miss), nan=0, posinf=0, neginf=0)
            old, old_miss, new = new, new_miss, (new - step).clip(new / 100, new * 1000).clip(1e-12, 1e6)
            if np.all((np.abs(new - old) < 1e-8 * new) | (new < written * 1e-4)):
                break
        solved = [
            (each, rate)
            for each, rate, off in zip(suspects, new, old_miss, strict=True)
            if abs(off) <= self.claims.unit[clue] + 1e-6 * abs(wanted)
        ]
        rounded = {
            (each, float(f"{rate:.{digits}g}")): None
            for each, rate in solved
            for digits in range(1, most_digits + 1)
        }
        return [(*each, Rate(rate, written)) for each, rate in rounded if abs(rate / written - 1) > 0.015]
