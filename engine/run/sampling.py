"""One value's course over a run, at a bounded number of updates."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..common.arrays import Floats, Integers
from ..kernel import compiler, memory
from ..model.scenario import Scenario
from .machine import update_work
from .timeline import Timeline

MOST_POINTS = 128
MOST_REMEMBERED = 16 * MOST_POINTS  # samples; past this, only those on show are kept
# A value may swing in step with the marks, so each mark also takes the range of the updates before it.
FEWEST_WATCHED = 4096  # so a run of up to half a million updates is watched whole
EPOCHS_WATCHED = 2  # a swing may take one epoch there and one back
# A measure costs a pass over all rows. It is watched for two epochs where this much work allows it.
MEASURING_WORK = 2e6  # for each mark
FEWEST_MEASURES_WATCHED = 4
SECONDS_A_SAMPLE = 1e-4  # to start a replay, however short


class Band(NamedTuple):
    updates: Integers
    low: Floats
    high: Floats


class _Sample(NamedTuple):
    low: float
    high: float


def is_cheap_to_watch(scenario: Scenario) -> bool:
    """Whether whole epochs can be replayed at each mark without anyone noticing."""
    return EPOCHS_WATCHED * scenario.updates_per_epoch * update_work(scenario) <= MEASURING_WORK


@lru_cache(maxsize=16)  # each run of a comparison asks for the same ones
def _windows_before(marks: range, size: int) -> tuple[range, ...]:
    return tuple(range(max(mark + 1 - size, 0), mark + 1) for mark in marks)


class Sampler:
    """Samples lie on multiples of a power of two, so the next update reuses nearly all of them."""

    def __init__(self, timeline: Timeline, name: str) -> None:
        self.timeline = timeline
        self.value = timeline.layout.value(name)
        self._known: dict[range, _Sample] = {}

    @staticmethod
    def marks(last: int) -> range:
        return range(0, last + 1, 1 << (last // MOST_POINTS).bit_length())

    def seconds(self, last: int) -> float:
        scenario = self.timeline.scenario
        missing = [window for window in self._windows(last) if window not in self._known]
        watching = sum(map(len, missing)) * update_work(scenario, self.value.needs)
        travelling = len(missing) * self.marks(last).step * update_work(scenario)
        return compiler.seconds(watching + travelling) + SECONDS_A_SAMPLE * len(missing)

    def band(self, last: int) -> Band:
        """The marks, and how low and how high the value went on the way to each."""
        samples = self._samples(last)
        return Band(np.array(self.marks(last)), samples[:, 0], samples[:, 1])

    def _windows(self, last: int) -> tuple[range, ...]:
        """For each mark, the updates that are watched."""
        marks = self.marks(last)
        size = min(self._watched(), marks.step)
        return _windows_before(marks, size)

    def _watched(self) -> int:
        scenario = self.timeline.scenario
        swing = EPOCHS_WATCHED * scenario.updates_per_epoch
        if self.value.needs & memory.MEASURES:
            affordable = int(MEASURING_WORK / update_work(scenario, self.value.needs))
            return max(min(swing, affordable), FEWEST_MEASURES_WATCHED)
        # The timeline's curve has the running MSE's slower changes, so only its swing is wanted here.
        return swing if self.value.cell == memory.RUNNING_MSE else max(swing, FEWEST_WATCHED)

    def _samples(self, last: int) -> Floats:
        windows = self._windows(last)
        known = dict(self._known)  # another thread may be sampling too
        for window in windows:
            if window not in known:
                values = np.concatenate([part[0] for part in self.timeline.stream([self.value], window)])
                known[window] = _Sample(np.fmin.reduce(values), np.fmax.reduce(values))
        is_small = len(known) < MOST_REMEMBERED
        self._known = known if is_small else {window: known[window] for window in windows}
        return np.array([known[window] for window in windows])
