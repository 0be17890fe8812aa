"""Checks a scenario's `expect` lines against its run."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..common.arrays import Flags, Floats
from ..common.numbers import plain, typed
from ..run.timeline import Timeline

_DECIMALS = 9
_DECIMALS_OF_A_MISS = 12  # a value may miss by less than the usual decimals show


@dataclass(frozen=True)
class Outcome:
    at: str
    claim: str
    holds: bool
    found: str


def check_expectations(timeline: Timeline) -> Iterator[Outcome]:
    """In a batch, every row must pass. The values shown are those of the first row that does not."""
    for expectation in timeline.scenario.expect:
        at = "end" if expectation.at is None else f"update {expectation.at:,}"
        number = timeline.reach(timeline.last if expectation.at is None else expectation.at)
        has_ended = expectation.at not in (None, number)
        ended = f"the run ended at update {number:,}"
        for name, wanted in expectation.values.items():
            lines = _lines(timeline, number, [name])
            passes = np.abs(lines[name] - wanted) <= expectation.within
            decimals = _DECIMALS if passes.all() else _DECIMALS_OF_A_MISS
            found = ended if has_ended else _values(lines, passes, [name], decimals)
            yield Outcome(at, f"{name} = {typed(wanted)}", bool(passes.all()) and not has_ended, found)
        for condition in expectation.that:
            lines = _lines(timeline, number, condition.names())
            earlier = _lines(timeline, max(number - 1, 0), condition.names(previous=True))
            previous = {name: column[-1] if number else np.nan for name, column in earlier.items()}
            passes = np.broadcast_to(condition.evaluate(lines, previous), lines["row"].shape)
            found = ended if has_ended else _values(lines, passes, condition.names(), _DECIMALS)
            yield Outcome(at, condition.text, bool(passes.all()) and not has_ended, found)


def _lines(timeline: Timeline, number: int, names: list[str]) -> dict[str, Floats]:
    """A column for each name and for "row", with a line for each row of the update."""
    values = [timeline.layout.value(name) for name in dict.fromkeys([*names, "row"])]
    columns = timeline.columns(values, np.array([number]), each_row=True)
    return {value.name: column for value, column in zip(values, columns, strict=True)}


def _values(lines: dict[str, Floats], passes: Flags, names: list[str], decimals: int) -> str:
    line = -1 if passes.all() else int(passes.argmin())
    found = ", ".join(f"{name} is {plain(lines[name][line], decimals)}" for name in names)
    differs_by_row = any(lines[name].max() > lines[name].min() for name in names)
    return f"{found} on row {lines['row'][line]:,.0f}" if differs_by_row else found
