"""Marks as a teacher does: each value is recomputed from the values that the user had reached by then."""

import numpy as np

from ..common.arrays import Flags, Floats, Integers
from .claims import Claims
from .interval import Interval, Numbers
from .quantities import MEASURES, UNPLACED
from .replay import LayerPass, Record
from .rounding import Rounding, as_operand, written
from .run import Part, Run

_AT_THE_START = ("weight", "before", *MEASURES)
_CLEARLY_ANOTHER = 0.05  # off by this share, a value says no more about which row it belongs to
_TINY = 1e-300  # keeps a divisor above 0


class Follower:
    """Watches a replay. It notes what each claim should be, and goes on with what the user wrote."""

    def __init__(self, part: Part, rounding: Rounding) -> None:
        self.claims = part.claims
        self.cases = part.cases
        self.rounding = rounding
        self.written = written(part.claims, rounding)
        self.expected = Interval.of(np.full(len(part.claims), np.nan))

    def __call__(self, stage: str, layer: LayerPass, value: Numbers) -> Interval:
        computed = self.rounding.carried(stage, layer, value)
        places = self.claims.by_key.get((stage + layer.phase, layer.number))
        if places is None:
            return computed
        computed = computed.copy()
        address = self.claims.address(places, self.cases[places], computed)
        self.expected[places] = computed[address]
        operands = as_operand(self.written[places], computed[address], self.rounding)
        if layer.block.layer.shared_bias and stage in ("before", "grad", "delta", "weight"):
            is_bias = address[1] == len(layer.block.sources)
            computed[address[0][is_bias], -1] = operands[is_bias, None]
        computed[address] = operands
        return computed


def followed(part: Part, rounding: Rounding) -> tuple[Interval, Record]:
    """What each claim should be, given the user's own earlier values; and where that leaves them."""
    follower = Follower(part, rounding)
    record = part.replayed(follower)
    return _without_absent(part.claims, follower.expected), record


def rounded(part: Part, rounding: Rounding) -> Interval:
    """What each claim can be in a correct calculation, whatever else the user wrote."""
    return _without_absent(part.claims, part.claims.looked_up(part.replayed(rounding.carried), part.cases))


def fits(claims: Claims, expected: Interval, may_be_cut: bool) -> Flags:
    is_absent = np.isnan(expected.middle) & np.isfinite(claims.yours)
    return claims.read_as(expected.middle, may_be_cut, np.nan_to_num(expected.radius, posinf=0)) & ~is_absent


def right_values(run: Run, claims: Claims, states: Floats, learns: bool = True) -> tuple[Claims, Floats]:
    """The claims, each with its place in the batch, and their values from these states."""
    values = np.empty(len(claims))
    first = claims.first.copy()
    for part in run.parts(claims, states):
        record = part.replayed(learns=learns)
        placed = part.claims
        if placed.is_unplaced.any():
            first[part.places] = _places_in_batch(part, record)
            placed = placed.with_places(first[part.places])
        values[part.places] = _without_absent(placed, placed.looked_up(record, part.cases)).middle
    return claims.with_places(first), values


def _without_absent(claims: Claims, values: Interval) -> Interval:
    values[(claims.update == 0) & ~claims.is_kind(*_AT_THE_START)] = np.nan
    return values


def _places_in_batch(part: Part, record: Record) -> Integers:
    """A row's values belong to the row that is named, or else to the one that they fit best as a group."""
    claims = part.claims
    size = part.batch.rows.shape[1]
    is_unplaced = claims.is_unplaced
    if size == 1:
        return np.asarray(np.where(is_unplaced, 0, claims.first))
    groups = np.unique(claims.group, return_inverse=True)[1]
    misses = np.zeros((groups.max() + 1, size))
    for key, all_places in claims.by_key.items():
        places = all_places[claims.first[all_places] == UNPLACED]
        if len(places):
            options = record[key][part.cases[places], :, claims.unit[places]]
            yours = claims.yours[places, None]
            if key[0] in ("signal", "error"):  # books differ in their sign
                gaps = np.abs(np.abs(options) - np.abs(yours))
            else:
                gaps = np.abs(options - yours)
            shares = gaps / (np.abs(options) + claims.digit[places, None] / _CLEARLY_ANOTHER + _TINY)
            is_named = part.batch.rows[part.cases[places]] + 1 == claims.row[places, None]
            np.add.at(misses, groups[places], np.fmin(shares, _CLEARLY_ANOTHER) - is_named)
    last_best = size - 1 - misses[:, ::-1].argmin(axis=1)
    return np.asarray(np.where(is_unplaced, last_best[groups], claims.first))
