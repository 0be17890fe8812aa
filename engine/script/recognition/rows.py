"""Recovers the data set and the number of epochs from the rows that the script was seen to train on."""

import math
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

import numpy as np

from ...common.arrays import Floats
from ..tape import RESULT, Line, Operation
from .training import SeenTraining

USUAL_EPOCHS = 1000  # where no `for` loop tells
_ROWS_TO_CONFIRM = 8  # of the next epoch, that must come in the same order
_SHARE_PARTED = 0.2
_MOST_NUMBERS = 20_000_000
_DRAWS_FOR_EACH_ROW = 8  # after so many, a row that is drawn at random has hardly been missed

Order = Literal["fixed", "shuffled", "drawn", "unfinished"]


@dataclass(frozen=True)
class SeenRows:
    x: Floats
    targets: Floats
    order: Order  # unfinished: the script was stopped within its first epoch


def rows_of(training: SeenTraining) -> SeenRows:
    """One epoch, in the order of the first."""
    updates = training.updates
    first = updates[0]
    if all(
        np.array_equal(each.x, first.x) and np.array_equal(each.targets, first.targets) for each in updates
    ):
        return SeenRows(first.x, first.targets, "fixed")
    seen = rows_as_seen(training)
    hashes = [hash(row.tobytes()) for row in np.hstack([seen.x, seen.targets])]
    totals = [0, *accumulate(hashes)]
    for end in accumulate(len(update.x) for update in updates):
        later = hashes[end:]
        if len(later) >= min(end, _ROWS_TO_CONFIRM) and later == hashes[: len(later)]:
            return SeenRows(seen.x[:end], seen.targets[:end], "fixed")
        ends = range(2 * end, len(hashes) + 1, end)
        if (
            ends
            and all(totals[each] * end == totals[end] * each for each in ends)
            and set(later) <= set(hashes[:end])
        ):
            return SeenRows(seen.x[:end], seen.targets[:end], "shuffled")
    firsts = sorted(np.unique(hashes, return_index=True)[1])
    if len(hashes) >= _DRAWS_FOR_EACH_ROW * len(firsts):
        return SeenRows(seen.x[firsts], seen.targets[firsts], "drawn")
    return seen


def rows_as_seen(training: SeenTraining) -> SeenRows:
    x = np.vstack([update.x for update in training.updates])
    return SeenRows(x, np.vstack([update.targets for update in training.updates]), "unfinished")


def has_all_rows(training: SeenTraining) -> bool:
    return rows_of(training).order != "unfinished"


def has_parted_targets(training: SeenTraining) -> bool:
    """Whether inputs that come again often meet another target, as when only the inputs are shuffled."""
    if len(training.updates) * training.updates[0].x.size > _MOST_NUMBERS:
        return False
    seen = rows_as_seen(training)
    first_targets: dict[bytes, bytes] = {}
    are_parted = []
    for x, target in zip(seen.x, seen.targets, strict=True):
        if x.tobytes() in first_targets:
            are_parted.append(first_targets[x.tobytes()] != target.tobytes())
        first_targets.setdefault(x.tobytes(), target.tobytes())
    are_reused = {target.tobytes() for target in seen.targets} <= set(first_targets.values())
    is_often = len(are_parted) >= _ROWS_TO_CONFIRM and sum(are_parted) > _SHARE_PARTED * len(are_parted)
    return is_often and are_reused and rows_of(training).order not in ("fixed", "shuffled")


def epochs_of(training: SeenTraining, rows: SeenRows) -> int | None:
    """From the length of the loop that was entered once, and that all updates are inside."""
    start, end = training.span
    place = training.layers[0].first.place
    lines = [place.line, *place.callers]
    entries = [each for each in training.operations[:end] if each.name == "loop" and _encloses(each, lines)]
    again = [each.place for each in entries if each.at > start]
    once = list({each.place: each for each in entries if each.place not in again}.values())
    lengths = [int(each.values[RESULT]) for each in sorted(once, key=lambda each: each.at)]
    if rows.order == "unfinished":  # so the innermost of them is its first epoch
        lengths = lengths[:-1]
    if not lengths or not lengths[-1]:
        return None
    has_a_loop_over_rows = any(again.count(each) < len(training.updates) - 1 for each in set(again))
    if rows.order == "unfinished" or has_a_loop_over_rows:
        return lengths[-1]
    updates_per_epoch = math.ceil(len(rows.x) / len(training.updates[0].x))
    return math.ceil(lengths[-1] / updates_per_epoch)


def _encloses(loop: Operation, lines: list[Line]) -> bool:
    site = loop.place.site
    return any(line.file == site.file and site.line <= line.number <= site.last_line for line in lines)
