"""The least allowance under which each value is right: none, a program's rounding, or a person's."""

from dataclasses import replace

import numpy as np

from ..common.arrays import Flags, Floats, Integers
from . import rounding as roundings
from .claims import Claims
from .float32 import PRECISE, Float32
from .following import fits, followed
from .interval import Interval
from .reading import MOST_UPDATES_BY_HAND
from .rounding import LAST_DIGITS, Allowance, Rounding
from .run import Run, state_part
from .starts import Starts

MOST_ROWS_BY_HAND = 200
FEW_UPDATES = 8
VAGUE = 0.01  # a drift of this share of the weights would excuse real mistakes
WIDE = 0.03  # and so would an allowance of this share of the step, unless it is just the last digit
FEW_BITS = 4  # so many last bits are the rounding of a single update
SMALL_VALUE = 0.25  # a smaller one has its rounding from the larger ones that it was computed from


class Allowances:
    def __init__(self, run: Run, is_by_hand: bool) -> None:
        self.run = run
        self.is_by_hand = is_by_hand
        self._updates = 0  # seen so far
        self._float32 = Float32(run)
        self._starts: dict[Rounding, Starts] = {}

    def needed(self, claims: Claims, right: Floats, lines: Claims) -> Integers:
        """`lines` holds the claims, and those of the updates just before them."""
        self._updates += len(np.unique(claims.update))
        self._float32.add(claims, right)
        is_exact = fits(claims, Interval.of(right), self.is_by_hand)
        allowances = np.where(is_exact, Allowance.NONE, Allowance.WRONG)
        for rounding, may_excuse in self._roundings(claims, right, is_exact):
            is_open = (allowances == Allowance.WRONG) & may_excuse
            if is_open.any():
                places = np.flatnonzero(np.isin(claims.update, claims.update[is_open]))
                granted = self._granted(claims.take(places), right[places], rounding, lines)
                allowances[places] = np.where(is_open[places], granted, allowances[places])
        return allowances

    def widest_rounding(self, claims: Claims, right: Floats, update: int) -> Rounding:
        """The most that the values of an update may have had, beyond doubt."""
        is_exact = fits(claims, Interval.of(right), self.is_by_hand)
        is_stray = (claims.update == update) & ~is_exact
        usable = [
            rounding
            for rounding, may_excuse in self._roundings(claims, right, is_exact)
            if rounding.allowance < Allowance.DOUBTFUL and may_excuse[is_stray].all()
        ]
        return usable[-1]

    def starts(self, rounding: Rounding) -> Starts:
        if rounding not in self._starts:
            self._starts[rounding] = Starts(self.run, rounding)
        return self._starts[rounding]

    def may_be_rounded_by_hand(self, claims: Claims) -> Flags:
        batch = self.run.scenario.batch
        return np.asarray(claims.update * batch <= max(MOST_ROWS_BY_HAND, 2 * batch))

    def _roundings(self, claims: Claims, right: Floats, is_exact: Flags) -> list[tuple[Rounding, Flags]]:
        """Each way of rounding, and the values that it may excuse."""
        if is_exact.all():
            return []
        float64, float32 = roundings.of_programs(self.run.scenario)
        float32 = replace(float32, keeps_float64_weights=self._float32.has_float64_weights)
        options = [(float64, ~is_exact), (float32, self._float32.may_excuse(claims))]
        is_early = self.may_be_rounded_by_hand(claims)
        by_hand = roundings.by_hand(claims, right)
        if self.is_by_hand:
            options.append((by_hand, is_early))
            options.append((roundings.unseen(by_hand), is_early & _is_mostly_off(claims, right, is_exact)))
        elif self._updates <= MOST_UPDATES_BY_HAND and claims.digit[~is_exact].min() > PRECISE:
            options.append((roundings.doubted(by_hand), is_early))
        return options

    def _granted(self, claims: Claims, right: Floats, rounding: Rounding, lines: Claims) -> Integers:
        updates, cases = np.unique(claims.update, return_inverse=True)
        states = self.starts(rounding).before(updates, lines)
        is_fit = np.zeros(len(claims), np.bool_)
        for part in self.run.parts(claims, states):
            expected = followed(part, rounding)[0]
            is_fit[part.places] = fits(part.claims, expected, self.is_by_hand)
        if rounding.is_by_hand:
            return _graded(is_fit, self._is_wide(claims, right), rounding)
        weights = states[:, state_part(self.run.layout, "weight")]
        size = np.abs(weights.middle).max(axis=1)[cases]
        drift = weights.radius.max(axis=1)[cases] - claims.digit.max()
        is_doubtful = ~(drift <= VAGUE * size)
        for kind in self.run.layout.state:
            kept = states[:, state_part(self.run.layout, kind)]
            is_doubtful |= ~(kept.radius.max(axis=1) <= VAGUE * np.abs(kept.middle).max(axis=1))[cases]
        # Where rounding alone can lead anywhere, a value that does not fit proves nothing either.
        is_fit |= is_doubtful & np.isfinite(size)
        if self._updates <= FEW_UPDATES:
            # A few late values have no earlier lines to show that their drift began as rounding.
            last_bits = FEW_BITS * rounding.share
            own_rounding = claims.digit + last_bits * np.maximum(np.abs(right), SMALL_VALUE)
            is_doubtful |= (drift > last_bits * size) & (claims.gap(right) > own_rounding)
        return _graded(is_fit, is_doubtful, rounding)

    def _is_wide(self, claims: Claims, right: Floats) -> Flags:
        moved = np.abs(right - self.run.idle_values(claims))
        last_digits = LAST_DIGITS * claims.digit * np.maximum(claims.update, 1)
        return np.asarray(claims.gap(right) > np.maximum(WIDE * moved, last_digits))


def _graded(is_fit: Flags, is_doubtful: Flags, rounding: Rounding) -> Integers:
    return np.select([~is_fit, is_doubtful], [Allowance.WRONG, Allowance.DOUBTFUL], rounding.allowance)


def _is_mostly_off(claims: Claims, right: Floats, is_exact: Flags) -> bool:
    """Who carried fewer digits than they wrote has few values that match to that many."""
    is_alike = claims.digit <= claims.digit[~is_exact].max()
    return bool((~is_exact).sum() > (is_exact & is_alike & ~claims.equal(right)).sum())
