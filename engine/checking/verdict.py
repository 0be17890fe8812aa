"""What `check` found. `report.py` puts it into words."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ..run.timeline import Timeline
from ..run.update import Update
from .causes import Fit
from .evidence import Doubt
from .marking import Tally
from .marks import Marks, Value
from .patterns import Pattern
from .places import Place
from .reading import Reading
from .run import Run
from .slips import Slips


@dataclass(frozen=True)
class Difference:
    marks: Marks  # of the first wrong update and a few after it, in the order of computation
    patterns_span: tuple[int, int]  # the patterns compare the steps from one update to another
    place: Place
    fits: list[Fit]
    slips: Slips | None
    has_other_start: bool  # only update 1 is wrong, and all of it
    has_tried_mistakes: bool
    is_on_the_run: bool  # if not, the correct values come from the user's own line before


@dataclass(frozen=True)
class Verdict:
    run: Run  # with the user's own start and batches, where their log gave them
    reading: Reading
    tally: Tally
    marks: Marks  # of the first update that differs, or else of the first given
    patterns: list[Pattern]
    difference: Difference | None = None
    doubt: Doubt | None = None
    rival: Fit | None = None  # a mistake that gives the same digits as rounding would
    allowed: Marks | None = None  # the first values that needed an allowance

    @property
    def timeline(self) -> Timeline:
        """From the user's own start, but always on the scenario's batches."""
        return self.run.timeline

    @property
    def is_of_the_scenario(self) -> bool:
        """Whether the run that was compared is the scenario's own, as the app shows it."""
        return not self.reading.own_start and not self.run.own

    @cached_property
    def update(self) -> Update | None:
        """The right calculation of the first wrong update."""
        return self.run.update(self.first.update) if self.first else None

    @property
    def verdict(self) -> Literal["agrees", "differs", "inconclusive"]:
        if self.difference:
            return "differs"
        return "inconclusive" if self.doubt else "agrees"

    @property
    def agrees(self) -> bool:
        return self.verdict == "agrees"

    @cached_property
    def first(self) -> Value | None:
        """The first wrong value."""
        if not self.difference:
            return None
        return self.marks.value(self.timeline.scenario, int(self.marks.is_wrong.argmax()))

    @property
    def values(self) -> list[Value]:
        return list(self.marks.values(self.timeline.scenario))
