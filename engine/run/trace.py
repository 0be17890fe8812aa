"""A run as a stream of lines, one for each row seen, in constant memory."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..common.arrays import Floats, Integers
from ..common.numbers import END
from ..kernel.memory import DELTAS, ROW_VALUES
from ..model.layout import Layout, Value
from .timeline import Timeline
from .unchanged import FROZEN, MOVED, REASONS, ZERO_RATE, has_other_terms, row_codes, row_sections, settle

Unchanged = tuple[tuple[str, str], ...]


def trace(timeline: Timeline, names: Sequence[str], first: int, last: int) -> Iterator[list[list[Any]]]:
    """Parts of the trace, each a list of columns. "unchanged" holds (parameter, reason) pairs."""
    layout = timeline.layout
    numeric = [layout.value(name) for name in ["update", *names] if name != "unchanged"]
    # Single rows give their reasons from the same pass, so that pass takes all that they need.
    is_inline = "unchanged" in names and timeline.scenario.batch == 1
    cells = _cells_for_reasons(layout) if is_inline else []
    for part in timeline.stream(numeric + cells, range(first, last + 1), each_row=True):
        numbers = part[0].astype(np.int64)
        columns = [column.tolist() for column in part[1 : len(numeric)]]
        if is_inline:
            columns.insert(names.index("unchanged"), _inline(timeline, numbers, part[len(numeric) :]))
        elif "unchanged" in names:
            columns.insert(names.index("unchanged"), _by_update(timeline, numbers))
        yield columns


def _cells_for_reasons(layout: Layout) -> list[Value]:
    """The weights, the deltas and all of a row's cells, in that order."""
    cells = np.r_[layout.sections["weight"], layout.sections["delta"], layout.row_cells]
    return [Value("", cell, DELTAS | ROW_VALUES, 0) for cell in cells.tolist()]


def _by_update(timeline: Timeline, numbers: Integers) -> list[Unchanged]:
    found = {number: tuple(timeline[number].unchanged.items()) for number in set(numbers.tolist())}
    return [found[number] for number in numbers.tolist()]


def _inline(timeline: Timeline, numbers: Integers, columns: list[Floats]) -> list[Unchanged]:
    layout = timeline.layout
    count = timeline.layout.weights
    table = np.column_stack(columns)
    after, delta, rows = np.hsplit(table, [count, 2 * count])
    before = np.vstack([timeline[int(numbers[0])].weights_before, after[:-1]])
    other_terms = np.empty(after.shape, np.bool_)
    for era in timeline.eras.all:
        if era.parameters:
            for line in np.flatnonzero(numbers == era.after + 1):
                era.set_parameters(before[line])
        other_terms[numbers > era.after] = has_other_terms(layout, 1, era.scenario.train)
    reasons = settle(
        layout, row_codes(layout, before, row_sections(layout, rows)), after != before, delta, other_terms
    )
    for era in timeline.eras.all:
        if era.scenario.train.is_forward_only:
            is_within = (numbers > era.after) & (numbers <= timeline.eras.last_of(era.after, END))
            reasons[is_within] = np.where(layout.free, ZERO_RATE, FROZEN)[layout.places]
    reasons[numbers == 0] = MOVED
    return _in_words(layout, reasons)


def _in_words(layout: Layout, reasons: Integers) -> list[Unchanged]:
    """Most lines repeat an earlier one, so each is worded once."""
    worded: dict[bytes, Unchanged] = {}
    for line in reasons:
        if line.tobytes() not in worded:
            still = np.flatnonzero(line).tolist()
            worded[line.tobytes()] = tuple(
                (layout.parameter(number).name, REASONS[line[number]]) for number in still
            )
    return [worded[line.tobytes()] for line in reasons]
