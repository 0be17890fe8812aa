"""Tells a slip of the pen from a wrong method. An error that comes twice is never a slip."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..common.arrays import Flags, Integers
from ..model.scenario import Scenario
from .evidence import array_numbers
from .marking import Tally
from .marks import FOLLOWS, Marks, Value
from .patterns import Pattern
from .quantities import GIVEN, KINDS, LOSSES

Kind = Literal["sign", "digit", "swap"]
MOST_SLIPS = 4
_FEWEST_AROUND_A_SLIP = 3  # sound values, to vouch for the method where one value alone is wrong
_FEWEST_DIGITS = 4  # in a shorter number, any wrong value looks like one wrong digit
_MOST_COUNTABLE = 1e15  # times its last digit; past this a float does not hold a number's digits
_FLOAT64_NOISE = 1e-12  # as a share of a value
_LOOKS_LIKE_A_METHOD = ("never_moved", "zero", "multiple", "transposed", "same_for_units", "not_finite")


@dataclass(frozen=True)
class Slips:
    values: list[tuple[Value, Kind | None]]
    followers: int


def slips_in(
    scenario: Scenario, marks: Marks, patterns: list[Pattern], tally: Tally, is_by_hand: bool
) -> Slips | None:
    """The wrong values, if each stands alone among right ones that the same method gave."""
    wrong = np.flatnonzero(marks.is_wrong)
    # A value that is 0, or a weight that stays, is right under almost any method.
    is_sound = ~marks.is_wrong & (marks.local != marks.base) & ~marks.claims.is_kind(*GIVEN)
    if not 0 < len(wrong) <= min(int(is_sound.sum()), MOST_SLIPS):
        return None
    if not is_by_hand and not _may_a_program_have_slipped(patterns, tally, len(wrong)):
        return None
    claims = marks.claims
    arrays = array_numbers(claims, scenario.layout)
    values = []
    for at in wrong.tolist():
        if _is_a_habit(marks, at, arrays, patterns):
            return None
        kind = _kind(float(claims.yours[at]), float(marks.correct[at]), float(claims.digit[at]))
        if not _may_be_a_slip(marks, at, kind, is_sound):
            return None
        values.append((marks.value(scenario, at), kind))
    is_miscopied = any(kind in ("digit", "swap") for _, kind in values)
    if _comes_twice(marks, wrong) and not is_miscopied:
        return None
    return Slips(values, int(np.count_nonzero(marks.status == FOLLOWS)))


def _may_a_program_have_slipped(patterns: list[Pattern], tally: Tally, wrong_values: int) -> bool:
    """A program does not slip, unless the rest of its log shows that it was just once."""
    if any(pattern.shape in _LOOKS_LIKE_A_METHOD for pattern in patterns):
        return False
    return wrong_values == 1 and tally.wrong_updates <= 1 and tally.updates > 1


def _is_a_habit(marks: Marks, at: int, arrays: Integers, patterns: list[Pattern]) -> bool:
    """Whether this value's array is wrong at another update too, or wrong in a pattern."""
    claims = marks.claims
    is_wrong_alike = marks.is_wrong & (arrays == arrays[at])
    if (claims.update[is_wrong_alike] != claims.update[at]).any():
        return True
    if np.count_nonzero(is_wrong_alike) == 1 and claims.source.form == "typed":
        return False
    own = (KINDS[claims.kind[at]], claims.layer[at])
    shapes = [pattern.shape for pattern in patterns if (pattern.kind, pattern.layer) == own]
    return any(shape in _LOOKS_LIKE_A_METHOD for shape in shapes)


def _may_be_a_slip(marks: Marks, at: int, kind: Kind | None, is_sound: Flags) -> bool:
    """It must look like one, or else other values must show that the method is known."""
    claims = marks.claims
    has_not_moved = claims.is_kind("weight")[at] and claims.yours[at] == marks.base[at]
    if has_not_moved:
        return False
    if kind:
        return True
    if claims.is_kind(*LOSSES)[at]:
        return False  # a loss may just be defined otherwise
    is_step = claims.is_kind("delta", "weight")
    is_same_work = is_step if is_step[at] else claims.kind == claims.kind[at]
    is_sibling = is_same_work & (claims.layer == claims.layer[at]) & (claims.update == claims.update[at])
    if (is_sound & is_sibling).any():
        return True
    return bool(np.count_nonzero(marks.is_wrong) == 1 and np.count_nonzero(is_sound) >= _FEWEST_AROUND_A_SLIP)


def _comes_twice(marks: Marks, wrong: Integers) -> bool:
    """Whether one layer has two wrong values of a kind. Weights alone do not show which step went wrong."""
    claims = marks.claims
    if claims.is_kind("weight")[wrong].all():
        return False
    return bool(np.bincount(claims.layer[wrong] * len(KINDS) + claims.kind[wrong]).max() > 1)


def _kind(yours: float, right: float, digit: float) -> Kind | None:
    are_countable = abs(yours) < _MOST_COUNTABLE * digit and abs(right) < _MOST_COUNTABLE * digit
    if not are_countable:
        return "sign" if abs(yours + right) <= _FLOAT64_NOISE * abs(right) else None
    if abs(yours + right) <= digit < abs(right):
        return "sign"
    typed = str(round(abs(yours) / digit))
    correct = str(round(abs(right) / digit))
    if len(typed) != len(correct) or len(typed) < _FEWEST_DIGITS or yours * right < 0:
        return None
    places = [at for at, (mine, theirs) in enumerate(zip(typed, correct, strict=True)) if mine != theirs]
    if len(places) == 1:
        return "digit"
    if len(places) == 2:
        pair = slice(places[0], places[0] + 2)
        if typed[pair] == correct[pair][::-1]:
            return "swap"
    return None
