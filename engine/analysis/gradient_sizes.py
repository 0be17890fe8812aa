"""The size of each layer's gradient: ‖∇W‖, the root of the sum of its weights' squared gradients."""

import math
from typing import NamedTuple

import numpy as np

from ..common.arrays import Floats
from ..kernel import compiler, memory
from ..run.machine import update_work
from ..run.timeline import Timeline
from ..run.update import Update

MOST_STRETCHES = 32
MOST_WATCHED = 16  # updates at the end of a stretch; rows differ, so one update would not stand for it
MOST_REMEMBERED = 8 * MOST_STRETCHES
_SECONDS_FOR_AN_UPDATE = 1e-4  # to fetch it, beside the training
_SECONDS_FOR_A_LAYER = 2e-5


def gradient_sizes(update: Update) -> Floats:
    """For each layer. Biases are left out, as not every layer has them."""
    gradients = update.section("grad")
    return np.array([_length(block.matrix(gradients)[:-1]) for block in update.layout.blocks])


def _length(values: Floats) -> float:
    """Scaled first, or the squares of 1e-200 would vanish and those of 1e200 overflow."""
    largest = float(np.abs(values).max())
    if largest == 0 or not math.isfinite(largest):
        return largest
    return largest * math.sqrt(np.square(values / largest).sum())


class SizesSoFar(NamedTuple):
    """The run in equal stretches. Each has the largest sizes among the updates that were watched."""

    timeline: Timeline
    largest: dict[range, Floats]  # by the updates watched

    @staticmethod
    def stretch_ends(last: int) -> range:
        """On multiples of a power of two, so that the next update can reuse them."""
        length = 1 << (max(last - 1, 0) // MOST_STRETCHES).bit_length()
        return range(length, last + 1, length)

    @staticmethod
    def watched(last: int) -> list[range]:
        ends = SizesSoFar.stretch_ends(last)
        return [range(end + 1 - min(ends.step, MOST_WATCHED), end + 1) for end in ends]

    def seconds_to_extend(self, last: int) -> float:
        scenario = self.timeline.scenario
        missing = [watched for watched in self.watched(last) if watched not in self.largest]
        updates = sum(map(len, missing))
        work = updates * update_work(scenario, memory.ROW_VALUES | memory.AFTERWARDS)
        work += len(missing) * self.stretch_ends(last).step * update_work(scenario)
        overhead = _SECONDS_FOR_AN_UPDATE + _SECONDS_FOR_A_LAYER * len(scenario.layers)
        return compiler.seconds(work) + updates * overhead

    def extended(self, last: int) -> "SizesSoFar":
        wanted = self.watched(last)
        largest = dict(self.largest)
        for watched in wanted:
            if watched not in largest:
                sizes = [gradient_sizes(self.timeline[number]) for number in watched]
                largest[watched] = np.max(sizes, axis=0)
        if len(largest) > MOST_REMEMBERED:
            largest = {watched: largest[watched] for watched in wanted}
        return SizesSoFar(self.timeline, largest)
