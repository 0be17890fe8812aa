"""Which answers earn their point: those that are right, and those that follow from the student's own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np

from ..checking.claims import Claims
from ..checking.following import followed, rounded
from ..checking.interval import Interval
from ..checking.replay import Batch
from ..checking.rounding import COARSEST_UNSEEN, FLOAT64_BITS, Allowance, Rounding, is_short
from ..checking.run import Part
from ..common.arrays import Flags, Floats
from .exercise import Exercise, has_enough_digits
from .filled_form import Entry

Status = Literal[
    "right",
    "follows",
    "wrong",
    "too_short",
    "copied_from_question",
    "missing",
    "unreadable",
    "several_answers",
]
EARNING = ("right", "follows")

_SIGNED_BY_CONVENTION = ("signal", "error")
_LOST_STEP = 1.5  # last digits: rounding at every step can make a smaller step vanish
_USUAL_ROUNDING = 5  # last digits: beyond these, rounding excuses at most half of a step or of a value
_ROUND = 0.1  # a multiple of this, where the right value is long, was not calculated
_LONG = 0.01  # a long value is no multiple of this


@dataclass(frozen=True)
class Credit:
    statuses: list[Status]
    claims: Claims  # the answers, in the sheet's sign convention; NaN where there is none
    radius: Floats  # how far rounding can carry each right value

    @property
    def score(self) -> int:
        return sum(status in EARNING for status in self.statuses)


@np.errstate(all="ignore")  # an answer may be so large that the rest overflows
def credit_for(exercise: Exercise, entries: Sequence[Entry]) -> Credit:
    typed = exercise.typed([entry.answer for entry in entries])
    judge = _Judge(exercise, entries)
    credits = []
    for reading in _sign_readings(typed, exercise.right):
        credit = judge.credit(reading)
        is_lost = np.isfinite(typed.yours) & ~np.isin(credit.statuses, EARNING)
        is_the_sheets = (reading.sign == typed.sign).all()
        shows_its_signs = not (is_lost & _are_first_signed(typed)).any()
        if not (is_lost & ~_are_first_signed(typed)).any() and (is_the_sheets or shows_its_signs):
            return credit
        if is_the_sheets and shows_its_signs:
            return credit  # one who then steps uphill cannot plead the other convention
        credits.append(credit)
    return max(credits, key=lambda credit: credit.score)


def _are_first_signed(typed: Claims) -> Flags:
    """The errors, and the signals of the highest layer that has any. They show the student's convention."""
    is_signed = typed.is_kind(*_SIGNED_BY_CONVENTION) & np.isfinite(typed.yours)
    highest = typed.layer[is_signed & typed.is_kind("signal")].max(initial=0)
    return np.asarray(is_signed & (typed.layer >= highest))


def _sign_readings(typed: Claims, right: Floats) -> list[Claims]:
    """With each sign of δ and of the error, throughout. The likeliest comes first."""
    options = []
    for kind in _SIGNED_BY_CONVENTION:
        is_of_kind = typed.is_kind(kind) & np.isfinite(typed.yours)
        choices = [np.zeros_like(is_of_kind), is_of_kind] if is_of_kind.any() else [is_of_kind]
        is_mostly_opposite = np.sign(typed.yours * right)[is_of_kind].sum() < 0
        options.append(choices[::-1] if is_mostly_opposite else choices)
    return [typed.negated(signals | errors) for signals, errors in product(*options)]


class _Judge:
    def __init__(self, exercise: Exercise, entries: Sequence[Entry]) -> None:
        self.exercise = exercise
        self.entries = entries
        self._right: dict[float, Interval] = {}

    def credit(self, typed: Claims) -> Credit:
        exercise = self.exercise
        is_given = np.isfinite(typed.yours)
        padded = exercise.padded(typed)
        is_idle = padded.equal(exercise.idle) & (
            np.abs(exercise.right - exercise.idle) > _LOST_STEP * exercise.digit
        )
        is_exact = padded.read_as(exercise.right, may_be_cut=True) & ~is_idle
        if is_exact[is_given].all():
            return Credit(self._statuses({"right": is_exact}), typed, np.zeros(len(typed)))

        page_digit = max(min(float(typed.digit[is_given].min()), COARSEST_UNSEEN), exercise.digit)
        is_long = has_enough_digits(typed.yours, typed.digit)
        carried = replace(typed, digit=np.where(is_long, typed.digit, padded.digit))
        own = self._followed(carried, is_given, page_digit)
        is_right = _fits(padded, self._with_rounding(exercise.digit))
        # With fewer decimals than were asked for, a value needs enough digits, and must show its step.
        coarse = self._with_rounding(page_digit)
        is_roughly_right = _fits(typed, coarse) & (typed.yours != 0)
        is_right |= is_roughly_right & is_long & self._shows_work(typed, coarse)

        is_following = np.zeros_like(is_right)
        is_roughly_following = np.zeros_like(is_right)
        if not is_right[is_given].all():
            is_round = self._is_round(typed) & ~is_right & ~is_roughly_right
            is_made_up = is_round & ~_fits(padded, own)  # one that follows is round by chance
            if is_made_up.any():
                is_dropped = is_round & np.logical_or.accumulate(is_made_up)
                own = self._followed(carried, is_given & ~is_dropped, page_digit)
            is_roughly_following = _fits(typed, own) & ~self._is_trivial(typed)
            is_full = _fits(padded, own) & (page_digit == exercise.digit)
            is_following = is_roughly_following & (is_long | is_full) & self._shows_work(carried, own)
            if (is_full & ~is_following & ~is_right).any():
                is_following |= is_full & ~self._is_trivial(typed) & self._has_a_known_cause(padded)
        is_rough = (is_roughly_right | is_roughly_following) & (typed.yours != 0)
        statuses = self._statuses(
            {
                "copied_from_question": is_idle & typed.is_kind("weight"),
                "right": is_right & ~is_idle,
                "follows": is_following & ~is_idle,
                "too_short": is_rough & (typed.digit > exercise.digit),
            }
        )
        return Credit(statuses, typed, coarse.radius)

    def _statuses(self, flags: dict[Status, Flags]) -> list[Status]:
        """For each answer, the first that holds."""
        return [
            entry.lack or next((status for status, holds in flags.items() if holds[at]), "wrong")
            for at, entry in enumerate(self.entries)
        ]

    def _with_rounding(self, digit: float) -> Interval:
        """The right values, and how far rounding or cutting at every step can carry each."""
        if digit not in self._right:
            self._keep_right(rounded(self.exercise.part, _by_hand(digit)), digit)
        return self._right[digit]

    def _keep_right(self, found: Interval, digit: float) -> None:
        right = self.exercise.right
        self._right[digit] = self._bounded(
            Interval(right, found.radius + np.abs(found.middle - right)), digit
        )

    def _followed(self, typed: Claims, is_carried: Flags, digit: float) -> Interval:
        """What each answer should be after the earlier ones. It is NaN for one that is not carried on."""
        # Two cases take no longer than one, so case 0 gives the right values with their rounding.
        exercise = self.exercise
        claims = typed.take(is_carried)
        part = replace(_twice(exercise.part), claims=claims, cases=np.ones(len(claims), np.int64))
        found, record = followed(part, _by_hand(digit))
        if set(claims.kinds) == set(typed.kinds):  # a replay skips the kinds that nobody asks for
            self._keep_right(exercise.claims.looked_up(record, exercise.part.cases), digit)
        expected = Interval.of(np.full(len(typed), np.nan))
        expected[is_carried] = found
        return self._bounded(expected, digit)

    def _bounded(self, expected: Interval, digit: float) -> Interval:
        """After a division by something small, as in Adam, an interval would excuse anything."""
        widest = np.abs(expected.middle - self.exercise.idle) / 2 + _USUAL_ROUNDING * digit
        return Interval(expected.middle, np.fmin(expected.radius, widest))

    def _shows_work(self, typed: Claims, expected: Interval) -> Flags:
        """Whether doing nothing would not have passed as well."""
        return np.asarray(np.abs(expected.middle - self.exercise.idle) > expected.radius + typed.digit / 2)

    def _is_round(self, typed: Claims) -> Flags:
        """A round number where the right one is long, such as 0 or 0.5, makes all the rest easy."""
        exercise = self.exercise
        is_few = (typed.digit >= _LONG) & ~has_enough_digits(typed.yours, typed.digit)
        is_round = (is_short(typed.yours, _ROUND) | is_few) & ~is_short(exercise.right, _LONG)
        is_round &= np.isfinite(typed.yours)
        if is_round.any():  # a known mistake gives a short value for a reason
            is_round &= ~(self._has_a_known_cause(typed) & (typed.yours != 0))
        return np.asarray(is_round)

    def _is_trivial(self, typed: Claims) -> Flags:
        """What a saturated unit gives, whatever it is fed."""
        return np.asarray(np.isin(typed.yours, (-1, 0, 1)) & ~is_short(self.exercise.right, _LONG))

    def _has_a_known_cause(self, typed: Claims) -> Flags:
        """Whether one mistake gives this answer and all before it."""
        exercise = self.exercise
        padded = exercise.padded(typed)
        is_near = padded.read_as(exercise.mistaken, True, _USUAL_ROUNDING * exercise.digit)
        return np.asarray(np.logical_and.accumulate(is_near | np.isnan(typed.yours), axis=1).any(axis=0))


def _twice(part: Part) -> Part:
    """Its one update, as two cases."""
    both = np.zeros(2, np.int64)
    batch = Batch(part.batch.rows[both], part.batch.seen[both], part.batch.numbers[both])
    before = {key: values[both] for key, values in part.before.items()}
    return replace(part, updates=part.updates[both], batch=batch, before=before)


def _by_hand(digit: float) -> Rounding:
    return Rounding(Allowance.BY_HAND, FLOAT64_BITS, digit, digit)


def _fits(typed: Claims, expected: Interval) -> Flags:
    is_known = np.isfinite(typed.yours) & np.isfinite(expected.middle)
    return np.asarray(is_known & typed.read_as(expected.middle, True, np.nan_to_num(expected.radius)))
