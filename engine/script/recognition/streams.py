"""The places where outputs may meet their targets, each with its operands over the whole tape."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...common.arrays import Floats, without_negative_zero
from ..tape import LEFT, RESULT, RIGHT, Operation, Place, flattened, size_of
from .passes import ALIKE, Output, are_alike

COMPARISONS = ("eq", "ne")
SHARE_COVERED = 0.45  # of the passes: the tape may end between a batch's outputs and its errors
_DIGITS_OF_A_CLASS = 5


@dataclass(frozen=True)
class Answers:
    output: Output
    outs: Floats  # [row, unit], for the rows of all passes
    targets: Floats
    operation: Operation  # where the two first meet
    fires_at_zero: bool = True


@dataclass(frozen=True)
class Stream:
    """One operand of one place, over the whole tape."""

    operations: list[Operation]
    side: int

    @property
    def name(self) -> str:
        return self.operations[0].name

    def rows(self, side: int, units: int, is_turned: bool) -> Floats:
        """An operand's numbers, with a row for each row of data."""
        values = []
        for each in self.operations:
            value = each.values[side]
            if size_of(value) != size_of(each.values[self.side]):
                value = np.broadcast_to(value, np.shape(each.values[self.side]))
            values.append(np.transpose(value) if is_turned else value)
        numbers = flattened(values)
        return numbers[: len(numbers) // units * units].reshape(-1, units)


def streams_after(places: dict[Place, list[Operation]], start: int, has_one_row: bool) -> Iterator[Stream]:
    """Only one row's target can be typed into the formula, and there a 1 belongs to a slope."""
    for operations in places.values():
        later = [each for each in operations if each.at > start] if operations[0].at <= start else operations
        if not later:
            continue
        first = later[0]
        if first.name in ("sub", "truediv", "mul", *COMPARISONS):
            sides = (RIGHT,) if first.name == "truediv" else (LEFT, RIGHT)
            for side in sides:
                is_numeric = first.values[LEFT] is not None and first.values[RIGHT] is not None
                is_typed = first.place.site.is_literal(1 - side)
                if is_numeric and (not is_typed or (has_one_row and first.values[1 - side] != 1)):
                    yield Stream(later, side)
        if first.place.site.operation == "changed" and size_of(first.values[RESULT]) > 1:
            yield Stream(later, RESULT)


def may_begin_with(stream: Stream, first_row: Floats) -> bool:
    """A quick test that rules most streams out."""
    value = stream.operations[0].values[stream.side]
    number = value if type(value) is float else value.flat[0]
    wanted = first_row[0, 0]
    gaps = (0, 1) if stream.side == RESULT else (0,)
    return any(abs(number + gap - wanted) <= ALIKE * (1 + abs(wanted)) for gap in gaps)


def orientations(stream: Stream) -> tuple[bool, ...]:
    return (False, True) if np.ndim(stream.operations[0].values[stream.side]) == 2 else (False,)


def targets_in(stream: Stream, outs: Floats, is_turned: bool) -> Floats | None:
    units = outs.shape[1]
    try:
        seen = stream.rows(stream.side, units, is_turned)
        other = seen if stream.side == RESULT else stream.rows(1 - stream.side, units, is_turned)
    except (ValueError, TypeError):  # the other operand has no number for each output
        return None
    rows = min(len(seen), len(outs), len(other))
    if rows < SHARE_COVERED * len(outs):
        return None
    if stream.side == RESULT:  # 1 was taken from the right class's output
        targets: Floats = without_negative_zero(np.round(outs[:rows] - seen[:rows], _DIGITS_OF_A_CLASS))
        rows = _leading(np.isin(targets, (0, 1)).all(axis=1) & (targets.sum(axis=1) == 1))
        is_overflow = rows < len(outs) and not np.abs(outs[rows]).max() <= 1
        return targets[:rows] if rows >= SHARE_COVERED * len(outs) or (rows and is_overflow) else None
    finite_rows = _leading(np.isfinite(outs).all(axis=1))
    rows = min(_leading(are_alike(seen[:rows], outs[:rows]).all(axis=1)), finite_rows)
    if not rows or rows < SHARE_COVERED * finite_rows:
        return None
    return np.abs(other[:rows]) if stream.name == "truediv" else other[:rows]


def _leading(flags: Any) -> int:
    """How many are true before the first that is not."""
    return len(flags) if flags.all() else int(flags.argmin())
