"""A run as a stream of lines, one for each row seen, in constant memory."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..common.arrays import Floats, Integers
from ..common.numbers import END
from ..kernel import memory as c
from ..model.layout import Value
from .timeline import Timeline
from .unchanged import FROZEN, MOVED, REASONS, ZERO_RATE, has_other_terms, row_codes, row_sections, settle

Unchanged = tuple[tuple[str, str], ...]


def trace(timeline: Timeline, names: Sequence[str], first: int, last: int) -> Iterator[list[list[Any]]]:
    """Parts of the trace, each a list of columns. "unchanged" holds (parameter, reason) pairs."""
    layout = timeline.layout
    numeric = [layout.value(name) for name in ["update", *names] if name != "unchanged"]
    # Single rows give their reasons from the same pass, so that pass takes all that they need.
    is_inline = "unchanged" in names and timeline.scenario.batch == 1
    extra = [
        *np.r_[layout.sections["weight"], layout.sections["delta"]].tolist(),
        *range(layout.first_row_cell, layout.size),
    ] * is_inline
    cells = [Value("", cell, c.DELTAS | c.ROW_VALUES, 0) for cell in extra]
    for part in timeline.stream(numeric + cells, range(first, last + 1), each_row=True):
        numbers, columns = part[0].astype(np.int64), [column.tolist() for column in part[1 : len(numeric)]]
        if "unchanged" in names:
            reasons = (
                _inline(timeline, numbers, part[len(numeric) :])
                if is_inline
                else _by_update(timeline, numbers)
            )
            columns.insert(names.index("unchanged"), reasons)
        yield columns


def _by_update(timeline: Timeline, numbers: Integers) -> list[Unchanged]:
    found = {number: tuple(timeline[number].unchanged.items()) for number in set(numbers.tolist())}
    return [found[number] for number in numbers.tolist()]


def _inline(timeline: Timeline, numbers: Integers, columns: list[Floats]) -> list[Unchanged]:
    layout, count = timeline.layout, timeline.layout.weights
    table = np.column_stack(columns)
    after, delta, rows = table[:, :count], table[:, count : 2 * count], table[:, 2 * count :]
    before = np.vstack([timeline[int(numbers[0])].weights_before, after[:-1]])
    other_terms = np.empty(after.shape, np.bool_)
    for era in timeline.eras.all:
        for line in np.flatnonzero(numbers == era.after + 1) if era.parameters else []:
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
    worded: dict[bytes, Unchanged] = {}
    for line in reasons:
        if line.tobytes() not in worded:
            still = np.flatnonzero(line).tolist()
            worded[line.tobytes()] = tuple((layout.parameter(n).name, REASONS[line[n]]) for n in still)
    return [worded[line.tobytes()] for line in reasons]
