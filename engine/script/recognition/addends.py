"""Finds what is added to a weighted sum: its bias."""

from bisect import bisect_right
from collections import defaultdict
from itertools import islice

import numpy as np

from ..tape import ADDITIONS, LEFT, ORDERINGS, RESULT, RIGHT, Operation, Place, Value, by_place, size_of
from .weighted import Addend, WeightedSum

_PROBES = 6  # sums from which the place of their addend is learnt
_MOST_CANDIDATES = 4


def _key(value: Value) -> tuple[float, ...]:
    """The same for an array in any shape."""
    return (value,) if type(value) is float else (value.size, value.max(), value.min())


class Additions:
    """Finds what is added to a sum. A 0 could match anywhere, so all sums of a place must agree."""

    def __init__(self, operations: list[Operation]) -> None:
        kinds = (*ADDITIONS, *ORDERINGS)
        chosen = [
            each
            for each in operations
            if each.name in kinds and each.values[LEFT] is not None and each.values[RIGHT] is not None
        ]
        self.by_place = by_place(chosen)
        self.with_operand: dict[tuple[float, ...], list[tuple[int, Place, int]]] = defaultdict(list)
        for each in chosen:
            for side in (LEFT, RIGHT):
                self.with_operand[_key(each.values[side])].append((each.at, each.place, side))

    def extend(self, family: list[WeightedSum]) -> bool:
        """Gives each sum its next addend, if they all have one."""
        for place, side in self._candidates(family):
            pairs = self._aligned(family, self.by_place[place], side)
            # The tape may end before the last few have theirs.
            is_cut_short = bool(pairs) and pairs[-1][1] is self.by_place[place][-1]
            is_enough = len(pairs) == len(family) or (is_cut_short and 2 * len(pairs) >= len(family))
            keeps_its_size = all(size_of(step.values[RESULT]) == size_of(each.total) for each, step in pairs)
            if is_enough and keeps_its_size and not all(_is_a_shift(step, side) for _, step in pairs):
                for each, operation in pairs:
                    _add(each, operation, side)
                return pairs[0][1].name in ADDITIONS
        return False

    def _candidates(self, family: list[WeightedSum]) -> list[tuple[Place, int]]:
        telling = (each for each in family if np.any(each.total))
        probes = list(islice(telling, _PROBES))
        most = _MOST_CANDIDATES
        if not probes:  # sums that are always 0 take only the very next addition, once
            probes = [] if family[0].addends else family[:1]
            most = 2  # either of its operands
        found: dict[tuple[Place, int], None] = {}
        for probe in probes:
            uses = self.with_operand.get(_key(probe.total), [])
            first = bisect_right(uses, probe.end, key=lambda use: use[0])
            for at, place, side in uses[first : first + most]:
                if at > probe.end and not (side == RIGHT and place.site.operation == "sub"):
                    found[place, side] = None
        return list(found)

    def _aligned(
        self, family: list[WeightedSum], operations: list[Operation], side: int
    ) -> list[tuple[WeightedSum, Operation]]:
        pairs = []
        remaining = iter(operations)
        for each in family:
            key = _key(each.total)
            matches = (step for step in remaining if step.at > each.end and _key(step.values[side]) == key)
            if (operation := next(matches, None)) is None:
                break
            pairs.append((each, operation))
        return pairs


def _is_a_shift(operation: Operation, side: int) -> bool:
    """Softmax takes the highest net from all of them."""
    nets = operation.values[side]
    taken = operation.values[1 - side]
    return operation.name == "sub" and size_of(taken) < size_of(nets) and np.max(taken) == np.max(nets)


def _add(found: WeightedSum, operation: Operation, side: int) -> None:
    operand = operation.values[side]
    other = operation.values[1 - side]
    if np.ndim(operand) == 2 and min(found.products.shape) > 1 and not np.array_equal(operand, found.total):
        found.is_turned = not found.is_turned
    values = np.broadcast_to(other, np.shape(operation.values[RESULT]))
    values = values.T if found.is_turned else values
    values = values.reshape(found.products.shape)
    is_subtracted = operation.name != "add"
    found.addends.append(Addend(-values if is_subtracted else values, size_of(other), operation, 1 - side))
    if operation.name in ADDITIONS:
        found.total = operation.values[RESULT]
        found.end = operation.at
