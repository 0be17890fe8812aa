"""Finds the next or previous update at which a breakpoint holds."""

from collections.abc import Sequence

import numpy as np

from ..common.expression import Expression
from ..common.numbers import END
from .timeline import Progress, Timeline, no_progress

# A hit is often near, so the search takes a short stretch first and then ever longer ones.
_FIRST_STRETCH = 64
_GROWTH = 4


def search(
    timeline: Timeline,
    conditions: Sequence[Expression],
    start: int,
    *,
    backward: bool = False,
    stop: int = END,
    progress: Progress = no_progress,
) -> tuple[int, Expression] | None:
    """The nearest update after `start` (up to `stop`) or before it where a condition holds, and which."""
    names = {name for each in conditions for name in each.names() + each.names(previous=True)}
    values = [timeline.layout.value(name) for name in names]
    size = _FIRST_STRETCH
    at = start
    while conditions:
        size = min(size, timeline.part_size(values, each_row=True))
        if backward:
            first = max(at - size, 0)
            last = at - 1
        else:
            first = at + 1
            last = timeline.reach(min(at + size, stop), progress)
        if first > last:
            break
        marks = np.arange(first, last + 1)
        hits = [(timeline.holds(each, marks, for_every_row=False), each) for each in conditions]
        found = [(int(numbers[-1 if backward else 0]), each) for numbers, each in hits if len(numbers)]
        if found:
            return min(found, key=lambda hit: abs(hit[0] - start))
        at = first if backward else last
        size *= _GROWTH
        progress(at)
    return None
