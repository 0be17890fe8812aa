"""Checks a scenario's `expect` lines against its run."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .numbers import plain, typed
from .timeline import Timeline


@dataclass(frozen=True)
class Outcome:
    at: str
    claim: str
    holds: bool
    found: str


def check_expectations(timeline: Timeline) -> Iterator[Outcome]:
    for expectation in timeline.scenario.expect:
        at = "end" if expectation.at is None else f"update {expectation.at:,}"
        update = timeline.nearest(timeline.last if expectation.at is None else expectation.at)
        gone = "" if expectation.at in (None, update.number) else f"the run ended at update {update.number:,}"
        for name, wanted in expectation.values.items():
            # As with a condition, in a batch it is enough that one row has the value.
            column = timeline.columns(
                [timeline.layout.value(name)], np.array([update.number]), each_row=True
            )[0]
            holds = not gone and bool(np.any(np.abs(column - wanted) <= expectation.within))
            found = f"{name} is {plain(column[-1], 9 if holds else 12)}"
            yield Outcome(at, f"{name} = {typed(wanted)}", holds, gone or found)
        for condition in expectation.that:
            holds = not gone and len(timeline.holds(condition, np.array([update.number]))) > 0
            found = ", ".join(f"{name} is {plain(update.get(name, np.nan))}" for name in condition.names())
            yield Outcome(at, condition.text, holds, gone or found)
