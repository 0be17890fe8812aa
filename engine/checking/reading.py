"""Settles what a source leaves open, from its first updates: its digits, signs, orientation and start."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..common.arrays import Flags, Integers
from ..model.network import with_start
from ..run.timeline import Timeline
from . import precision
from .batches import names_batches
from .claims import Claims
from .following import right_values
from .quantities import GIVEN, OF_PARAMETERS
from .run import Run, places_in_state, state_part

PART_CLAIMS = 100_000
MOST_UPDATES_BY_HAND = 20  # in a table; a longer one comes from a program
TRIED_UPDATES = 3
_UNLIKELY = 0.01  # a chance
_PASTED_SHARE = 0.5  # a page may hold some long numbers pasted from a program, but fewer than this
# Gaps are cut to this range, so that no one value decides between two readings.
_LEAST_GAP = 1e-12
_GREATEST_GAP = 1e6


def in_whole_updates(sheets: Iterable[Claims]) -> Iterator[Claims]:
    """The same claims in parts of a useful size, none of which ends in the middle of an update."""
    waiting: list[Claims] = []
    is_opening = True
    for sheet in sheets:
        if len(sheet):
            waiting.append(sheet)
        if sum(map(len, waiting)) >= PART_CLAIMS:
            claims = Claims.joined(waiting)
            # It takes two whole updates to show whether a log's batches move on.
            if is_opening and names_batches(claims) and len(np.unique(claims.update[claims.update > 0])) <= 2:
                waiting = [claims]
                continue
            is_opening = False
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
    own_batches: bool = False  # those that the lines name replace the scenario's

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
    plain = Reading(_is_by_hand(claims), own_batches=claims.source.form != "typed")
    reading, own_run = _settled(plain, claims, run)
    own_run.adopt(reading.turned(claims))
    if _never_leaves_the_first_batch(own_run):
        return _settled(replace(plain, own_batches=False), claims, Run(run.timeline))
    return reading, own_run


def _never_leaves_the_first_batch(run: Run) -> bool:
    """That is a mistake and not an order of one's own, if drawing batches would hardly ever give it."""
    if not run.own.is_stuck(run.scenario):
        return False
    batches = [batch for update, batch in run.own.named.items() if update]
    rows = batches[0].rows
    is_the_first = not batches[0].given and np.array_equal(rows, np.arange(run.scenario.batch))
    return is_the_first and (1 / math.comb(len(run.scenario.data), len(rows))) ** len(batches) < _UNLIKELY


def _updates_with_results(claims: Claims) -> Integers:
    is_result = ~claims.is_kind(*GIVEN)
    return np.unique(claims.update[is_result] if is_result.any() else claims.update)


def _settled(plain: Reading, claims: Claims, run: Run) -> tuple[Reading, Run]:
    last_tried = _updates_with_results(claims)[:TRIED_UPDATES][-1]
    first = plain.of(claims.take(claims.update <= last_tried), run)
    options = []
    for swaps_weights, swaps_rows in product(_weight_choices(first), _row_choices(first)):
        reading = replace(plain, swaps_weights=swaps_weights, swaps_rows=swaps_rows)
        turned = reading.turned(first)
        adopting = run
        if reading.own_batches and names_batches(first):
            adopting = Run(run.timeline)
            adopting.adopt(turned)
        own_run = _from_own_start(turned, adopting)
        options.append((replace(reading, own_start=own_run is not adopting), own_run))
    # Of two ways to turn a square x, one that gives rows of the data is the one meant.
    fewest = min(option.own.foreign for _, option in options)
    options = [(reading, option) for reading, option in options if option.own.foreign == fewest]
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


def _weight_choices(claims: Claims) -> list[bool]:
    """Where the fit cannot tell, square arrays lie as the log's other arrays do."""
    if not (claims.is_square & claims.is_kind(*OF_PARAMETERS)).any():
        return [False]
    return [True, False] if claims.source.has_units_as_rows else [False, True]


def _row_choices(claims: Claims) -> list[bool]:
    source = claims.source
    if not (claims.is_square & ~claims.is_kind(*OF_PARAMETERS)).any():
        return [source.has_rows_as_columns]  # a later, shorter batch may be square
    return [True, False] if source.has_rows_as_columns or source.has_units_as_rows else [False, True]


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
        # One batch may read the same both ways round, so own batches are all heard.
        has_own = any(each.own for _, each in options)
        is_first = has_own | (claims.update <= max(_updates_with_results(claims)[0], 1))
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
    # A line for update 0 that names a batch is likely to be update 1.
    as_first = Run(run.timeline, run.own.shifted(1)) if 0 in run.own.named else run
    is_known = any(
        start.read_as(known[0, cells], False).all() for known in (run.start, as_first.before(np.array([2])))
    )
    if is_known:
        return run
    weights = np.where(np.isnan(weights), run.start[0, state_part(layout, "weight")], weights)
    return Run(Timeline(with_start(run.scenario, weights)), run.own)
