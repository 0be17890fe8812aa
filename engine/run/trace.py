"""A run as a stream of lines, one for each row seen, in constant memory."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..common.arrays import Floats, Integers
from ..common.numbers import END
from ..kernel.memory import DELTAS, ROW_VALUES
from ..model.layout import Layout, Value
from .timeline import TABLE_CELLS, Timeline
from .unchanged import FROZEN, REASONS, ZERO_RATE, has_other_terms, row_codes, row_sections, settle

Unchanged = tuple[tuple[str, str], ...]  # (parameter, reason) pairs

# Beyond this, fetching each update for its reasons costs less than recording every cell of every row.
_LARGEST_RECORDED_BATCH = 64


class TracePart(NamedTuple):
    """Some whole updates. Each has a line for each row of its batch."""

    firsts: Integers  # each update's first line
    sizes: Integers  # and its number of lines
    columns: Floats  # one after another, for each name but "unchanged"
    unchanged: list[Unchanged]  # for each update, if it was asked for


def trace(timeline: Timeline, names: Sequence[str], first: int, last: int) -> Iterator[TracePart]:
    layout = timeline.layout
    numeric = [layout.value(name) for name in ["update", *names] if name != "unchanged"]
    has_reasons = "unchanged" in names
    if first == 0:  # the start has one line, and nothing could move yet
        start = np.array(timeline.columns(numeric, np.array([0])))
        yield TracePart(np.array([0]), np.array([1]), start[1:], [()] if has_reasons else [])
    # Small batches give their reasons from the same pass, so that pass takes all that they need.
    cells = _cells_for_reasons(layout) if has_reasons and _can_record_reasons(timeline) else []
    # Most of those cells have names too, and are recorded once. The later value stays, as it needs more.
    recorded = {(value.cell, value.sign): value for value in numeric + cells}
    name_of = cache(lambda number: layout.parameter(number).name)
    for part in timeline.stream(list(recorded.values()), range(max(first, 1), last + 1), each_row=True):
        found = dict(zip(recorded, part, strict=True))
        columns = np.array([found[value.cell, value.sign] for value in numeric + cells])
        numbers, firsts, sizes = np.unique(columns[0].astype(np.int64), return_index=True, return_counts=True)
        unchanged = []
        if cells:
            reasons = _recorded_reasons(timeline, numbers, firsts, sizes, columns[len(numeric) :].T)
            unchanged = _in_words(reasons, name_of)
        elif has_reasons:
            unchanged = _in_words(np.array([timeline[number].reasons for number in numbers]), name_of)
        yield TracePart(firsts, sizes, columns[1 : len(numeric)], unchanged)


def _can_record_reasons(timeline: Timeline) -> bool:
    batch = timeline.scenario.batch
    return batch == 1 or (batch <= _LARGEST_RECORDED_BATCH and batch * timeline.layout.size <= TABLE_CELLS)


def _cells_for_reasons(layout: Layout) -> list[Value]:
    """The weights, the deltas and all of a row's cells, in that order."""
    cells = np.r_[layout.sections["weight"], layout.sections["delta"], layout.row_cells]
    return [Value("", cell, DELTAS | ROW_VALUES, 0) for cell in cells.tolist()]


def _recorded_reasons(
    timeline: Timeline, numbers: Integers, firsts: Integers, sizes: Integers, table: Floats
) -> Integers:
    """Each update's `reasons`, from a table of the cells above that has a line for each row."""
    layout = timeline.layout
    after, delta = np.hsplit(table[firsts, : 2 * layout.weights], 2)
    before = np.vstack([timeline[int(numbers[0])].weights_before, after[:-1]])
    is_one_row = sizes[:, None] == 1  # an epoch's last batch may be
    other_terms = np.empty(after.shape, np.bool_)
    for era in timeline.eras.all:
        if era.parameters:
            for place in np.flatnonzero(numbers == era.after + 1):
                era.set_parameters(before[place])
        is_later = numbers > era.after
        other_terms[is_later] = has_other_terms(layout, 1, era.scenario.train) | ~is_one_row[is_later]
    moved = after != before
    codes = np.zeros(after.shape, np.int8)
    if (layout.free & ~moved).any():
        rows = row_sections(layout, table[:, 2 * layout.weights :])
        codes = np.maximum.reduceat(row_codes(layout, np.repeat(before, sizes, axis=0), rows), firsts)
    reasons = settle(layout, codes.astype(np.int64), moved, delta, other_terms)
    for era in timeline.eras.all:
        if era.scenario.train.is_forward_only:
            is_within = (numbers > era.after) & (numbers <= timeline.eras.last_of(era.after, END))
            reasons[is_within] = np.where(layout.free, ZERO_RATE, FROZEN)[layout.places]
    return reasons


def _in_words(reasons: Integers, name_of: Callable[[int], str]) -> list[Unchanged]:
    """Most updates repeat an earlier one's reasons, so each set is worded once."""

    @cache
    def worded(codes: bytes) -> Unchanged:
        return tuple((name_of(number), REASONS[code]) for number, code in enumerate(codes) if code)

    return [worded(line.tobytes()) for line in reasons.astype(np.uint8)]
