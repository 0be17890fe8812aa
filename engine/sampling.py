"""One value's course over a run, at a bounded number of updates."""

import numpy as np

from . import compiler
from .machine import update_work
from .memory import Floats, Integers
from .timeline import Timeline

MOST_POINTS = 128


class Sampler:
    """Samples lie on multiples of a power of two, so the next update reuses nearly all of them."""

    def __init__(self, timeline: Timeline, name: str) -> None:
        self.timeline, self.value = timeline, timeline.layout.value(name)
        self._known: dict[int, float] = {}

    @staticmethod
    def marks(last: int) -> range:
        return range(0, last + 1, 1 << (last // MOST_POINTS).bit_length())

    def seconds(self, last: int) -> float:
        marks, scenario = self.marks(last), self.timeline.scenario
        missing = sum(mark not in self._known for mark in marks)
        return missing * compiler.seconds(
            update_work(scenario, self.value.needs) + marks.step * update_work(scenario)
        )

    def up_to(self, last: int) -> tuple[Integers, Floats]:
        marks, known = self.marks(last), dict(self._known)
        missing = np.array([mark for mark in marks if mark not in known], np.int64)
        # Close marks are passed in one go. For far ones a checkpoint is nearer than the previous mark.
        is_far = compiler.seconds(marks.step * update_work(self.timeline.scenario)) > 2e-4
        for part in np.array_split(missing, len(missing) if is_far else 1) if len(missing) else []:
            known.update(
                zip(part.tolist(), self.timeline.columns([self.value], part)[0].tolist(), strict=True)
            )
        self._known = known if len(known) < 16 * MOST_POINTS else {mark: known[mark] for mark in marks}
        return np.array(marks), np.array([known[mark] for mark in marks])
