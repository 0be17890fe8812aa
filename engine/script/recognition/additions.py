"""Traces an array's new values back to the addition that made them from its old ones."""

import numpy as np

from ...common.arrays import Floats
from ...common.numbers import to_digits
from ..tape import ADDITIONS, Operation, Value, size_of

_MOST_SOURCES = 2000
_LARGEST_NUDGE = 3e-4


def is_added_to(old: Floats, new: Floats, operations: list[Operation]) -> bool:
    moves = np.abs(new - old)[new != old]
    # A check by finite differences nudges one weight, and puts the one before it back.
    is_a_nudge = 0 < len(moves) <= 2 < old.size and all(_is_a_nudge(move) for move in moves.tolist())
    return not is_a_nudge and update_of(old, new, operations) is not None


def _is_a_nudge(move: float) -> bool:
    return move <= _LARGEST_NUDGE and bool(np.isclose(move, to_digits(move, 1), rtol=1e-5, atol=0))


def update_of(old: Floats, new: Floats, operations: list[Operation]) -> Operation | None:
    """The addition that gave the value that moved most. Signs are left aside, for a threshold's sake."""
    moves = np.nan_to_num(np.abs(new - old), nan=np.inf)
    if not moves.any():
        return None
    place = np.unravel_index(moves.argmax(), moves.shape)
    sources = {abs(old[place])}  # the old value, and what it has led to
    for operation in operations:
        if operation.name not in (*ADDITIONS, "mul"):
            continue
        left, right, result = operation.values
        for value in (left, right):
            at = _position(value, sources) if size_of(value) == size_of(result) else None
            if at is None:
                continue
            reached = abs(result if type(result) is float else result.flat[at])
            is_reached = reached == abs(new[place]) or (np.isnan(reached) and np.isnan(new[place]))
            if operation.name in ADDITIONS and (
                is_reached or _position(result, {abs(new[place])}) is not None
            ):
                return operation
            if len(sources) < _MOST_SOURCES:
                sources.add(reached)
    return None


def _position(value: Value, sizes: set[float]) -> int | None:
    if type(value) is float:
        return 0 if abs(value) in sizes else None
    if value is None:
        return None
    found = np.flatnonzero(np.isin(np.abs(value), list(sizes)))
    return int(found[0]) if len(found) else None
