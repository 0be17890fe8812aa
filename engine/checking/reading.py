"""Settles what a source leaves open, from its first updates: its digits, signs, orientation and start."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..common.arrays import Flags
from ..model.network import with_start
from ..run.timeline import Timeline
from . import precision
from .claims import Claims
from .following import right_values
from .quantities import OF_PARAMETERS
from .run import Run, places_in_state, state_part

PART_CLAIMS = 100_000
MOST_UPDATES_BY_HAND = 20  # in a table; a longer one comes from a program
TRIED_UPDATES = 3
_PASTED_SHARE = 0.5  # a page may hold some long numbers pasted from a program, but fewer than this
# Gaps are cut to this range, so that no one value decides between two readings.
_LEAST_GAP = 1e-12
_GREATEST_GAP = 1e6


def in_whole_updates(sheets: Iterable[Claims]) -> Iterator[Claims]:
    """The same claims in parts of a useful size, none of which ends in the middle of an update."""
    waiting: list[Claims] = []
    for sheet in sheets:
        if len(sheet):
            waiting.append(sheet)
        if sum(map(len, waiting)) >= PART_CLAIMS:
            claims = Claims.joined(waiting)
            is_last = claims.update == claims.update.max()
            waiting = [claims.take(is_last)]
            if not is_last.all():
                yield claims.take(~is_last)
    if waiting:
        yield Claims.joined(waiting)


@dataclass(frozen=True)
class Reading:
    is_by_hand: bool
    negated: tuple[str, ...] = ()  # kinds that have the opposite sign throughout
    swaps_weights: bool = False  # square arrays have a row for each unit
    swaps_rows: bool = False
    own_start: bool = False  # the line for update 0 replaces the scenario's start

    def of(self, claims: Claims, run: Run) -> Claims:
        digits = precision.digits_of(claims)
        if self.is_by_hand or claims.source.form == "typed":
            claims = precision.as_written_by_hand(claims, digits)
        else:
            claims = precision.as_printed(claims, digits)
        if digits.significant.max() >= precision.PROGRAM_DIGITS:
            claims = replace(claims, digit=np.where(_is_the_start(claims, run, digits), 0.0, claims.digit))
        return self.turned(claims)

    def turned(self, claims: Claims) -> Claims:
        if self.negated:
            # Names such as ∂E/∂net say which sign they have.
            claims = claims.negated(claims.is_kind(*self.negated) & (claims.sign > 0))
        if self.swaps_weights or self.swaps_rows:
            swaps = np.where(claims.is_kind(*OF_PARAMETERS), self.swaps_weights, self.swaps_rows)
            claims = claims.transposed(claims.is_square & swaps)
        return claims


def _is_the_start(claims: Claims, run: Run, digits: precision.Digits) -> Flags:
    """Among a program's long numbers, a weight that still has its short starting value is exact."""
    is_weight = claims.is_kind("weight")
    is_same = is_weight & np.isin(claims.yours, run.start)
    is_long = digits.significant >= precision.PROGRAM_DIGITS
    if (is_long & is_weight).any() or is_same[is_weight].all():
        return is_same
    return np.zeros(len(claims), np.bool_)


def settle(claims: Claims, run: Run) -> tuple[Reading, Run]:
    """The reading under which the first updates are nearest to right, and the run to compare them with."""
    updates = np.unique(claims.update)
    plain = Reading(_is_by_hand(claims))
    first = plain.of(claims.take(claims.update <= updates[:TRIED_UPDATES][-1]), run)
    is_of_weights = first.is_kind(*OF_PARAMETERS)
    options = []
    for swaps_weights, swaps_rows in product(
        _choices(first, first.is_square & is_of_weights), _choices(first, first.is_square & ~is_of_weights)
    ):
        reading = replace(plain, swaps_weights=swaps_weights, swaps_rows=swaps_rows)
        own_run = _from_own_start(reading.turned(first), run)
        options.append((replace(reading, own_start=own_run is not run), own_run))
    reading, run = _nearest(options, lambda reading: reading.turned(first))
    for kind in ("error", "signal"):
        is_signed = first.is_kind(kind) & (first.sign > 0)
        if is_signed.any() and _is_opposite(reading.turned(first), kind, run):
            reading = replace(reading, negated=(*reading.negated, kind))
    return reading, run


def _is_by_hand(claims: Claims) -> bool:
    is_long = precision.digits_of(claims).significant >= precision.PROGRAM_DIGITS
    if claims.source.form == "typed":
        return bool(is_long.mean() < _PASTED_SHARE)
    is_short_table = claims.source.form == "table" and len(np.unique(claims.update)) <= MOST_UPDATES_BY_HAND
    return is_short_table and not is_long.any()


def _choices(claims: Claims, is_square: Flags) -> list[bool]:
    """Where the fit cannot tell, square arrays lie as the log's other arrays do."""
    if not is_square.any():
        return [False]
    return [True, False] if claims.source.has_units_as_rows else [False, True]


def _nearest(options: list[tuple[Reading, Run]], read: Callable[[Reading], Claims]) -> tuple[Reading, Run]:
    def distance(option: tuple[Reading, Run]) -> float:
        reading, run = option
        claims = read(reading)
        updates = np.unique(claims.update)
        right = right_values(run, claims, run.before(updates))[1]
        # Weights are held against their start as well, which tells even where the update is far off.
        from_start = np.where(claims.is_kind("weight"), claims.gap(run.idle_values(claims)), np.inf)
        gaps = np.fmin(claims.gap(right), from_start)
        gaps = np.clip(gaps, np.maximum(claims.digit, _LEAST_GAP), _GREATEST_GAP)
        is_first = claims.update <= max(updates[0], 1)
        return float(np.log(gaps)[is_first].sum())

    return min(options, key=distance) if len(options) > 1 else options[0]


def _is_opposite(claims: Claims, kind: str, run: Run) -> bool:
    """The output layer decides, as a hidden unit's sign can be turned by a mistake."""
    claims, right = right_values(run, claims, run.before(np.unique(claims.update)))
    may_vote = claims.is_kind(kind) & (claims.sign > 0)
    votes = np.where(may_vote, np.sign(np.nan_to_num(claims.yours * right)), 0.0)
    if not votes.any():
        return False
    is_first = claims.update == claims.update[votes != 0].min()
    top = claims.layer[is_first & (votes != 0)].max()
    return bool(votes[is_first & (claims.layer == top)].sum() < 0)


def _from_own_start(claims: Claims, run: Run) -> Run:
    """A line for update 0 with all the parameters replaces the start, unless it is the start or update 1."""
    layout = run.layout
    start = claims.take((claims.update == 0) & claims.is_kind("weight"))
    cells = places_in_state(layout, start)
    state = np.full(run.start.shape[1], np.nan)
    state[cells] = start.yours
    weights = state[state_part(layout, "weight")]
    trained = weights[layout.places][layout.free[layout.places]]
    if not np.isfinite(trained).all() or not len(start):
        return run
    is_known = any(
        start.read_as(known[0, cells], False).all() for known in (run.start, run.before(np.array([2])))
    )
    if is_known:
        return run
    weights = np.where(np.isnan(weights), run.start[0, state_part(layout, "weight")], weights)
    return Run(Timeline(with_start(run.scenario, weights)))
