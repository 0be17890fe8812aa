"""Tells a slip of the pen from a wrong method. An error that comes twice is never a slip."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..model.scenario import Scenario
from .marking import Tally
from .marks import FOLLOWS, Marks, Value
from .patterns import Pattern
from .quantities import GIVEN, KINDS, LOSSES

Kind = Literal["sign", "digit", "swap"]
MOST_SLIPS = 4
_LOOKS_LIKE_A_METHOD = ("never_moved", "zero", "multiple", "transposed", "same_for_units", "not_finite")


@dataclass(frozen=True)
class Slips:
    values: list[tuple[Value, Kind | None]]
    followers: int


def slips_in(
    scenario: Scenario, marks: Marks, patterns: list[Pattern], tally: Tally, is_by_hand: bool
) -> Slips | None:
    """The wrong values, if each stands alone among right ones that the same method gave."""
    claims, is_wrong = marks.claims, marks.is_wrong
    wrong = np.flatnonzero(is_wrong)
    # A value that is 0, or a weight that stays, is right under almost any method.
    is_sound = ~is_wrong & (marks.local != marks.base) & ~claims.is_kind(*GIVEN)
    if not 0 < len(wrong) <= min(int(is_sound.sum()), MOST_SLIPS):
        return None
    if any(pattern.shape in _LOOKS_LIKE_A_METHOD for pattern in patterns) and not is_by_hand:
        return None
    if not is_by_hand and (tally.wrong_updates > 1 or tally.updates < 2 or len(wrong) > 1):
        return None  # a program does not slip, unless the rest of its log shows that it was just once
    is_step = claims.is_kind("delta", "weight")
    arrays = (claims.layer * 2 + claims.is_bias(scenario.layout)) * len(KINDS) + claims.kind
    values = []
    for at in wrong.tolist():
        is_alike = arrays == arrays[at]
        is_now = claims.update == claims.update[at]
        if (is_wrong & is_alike & ~is_now).any() or _is_patterned(
            marks, at, patterns, int(np.count_nonzero(is_wrong & is_alike))
        ):
            return None
        is_sibling = (claims.layer == claims.layer[at]) & (
            is_step if is_step[at] else claims.kind == claims.kind[at]
        )
        kind = _kind(float(claims.yours[at]), float(marks.correct[at]), float(claims.digit[at]))
        stands_alone = len(wrong) == 1 and np.count_nonzero(is_sound) >= 3
        is_lone_kind = claims.is_kind(*LOSSES)[at] and not kind  # a loss may just be defined otherwise
        has_not_moved = claims.is_kind("weight")[at] and claims.yours[at] == marks.base[at]
        if (
            is_lone_kind
            or has_not_moved
            or not (kind or (is_sound & is_sibling & is_now).any() or stands_alone)
        ):
            return None
        values.append((marks.value(scenario, at), kind))
    is_twice = (
        np.bincount(claims.layer[wrong] * len(KINDS) + claims.kind[wrong]).max() > 1
        and not claims.is_kind("weight")[wrong].all()
    )
    if is_twice and not any(kind in ("digit", "swap") for _, kind in values):
        return None
    return Slips(values, int(np.count_nonzero(marks.status == FOLLOWS)))


def _is_patterned(marks: Marks, at: int, patterns: list[Pattern], count: int) -> bool:
    kind, layer = KINDS[marks.claims.kind[at]], marks.claims.layer[at]
    shapes = [pattern.shape for pattern in patterns if (pattern.kind, pattern.layer) == (kind, layer)]
    return any(shape in _LOOKS_LIKE_A_METHOD for shape in shapes) and (
        count > 1 or marks.claims.source.form != "typed"
    )


def _kind(yours: float, right: float, digit: float) -> Kind | None:
    if not (abs(yours) < 1e15 * digit and abs(right) < 1e15 * digit):
        return "sign" if abs(yours + right) <= 1e-12 * abs(right) else None
    if abs(yours + right) <= digit < abs(right):
        return "sign"
    typed, correct = (str(round(abs(value) / digit)) for value in (yours, right))
    if len(typed) != len(correct) or len(typed) < 4 or yours * right < 0:
        return None
    places = [at for at, (mine, theirs) in enumerate(zip(typed, correct, strict=True)) if mine != theirs]
    if len(places) == 1:
        return "digit"
    pair = slice(places[0], places[0] + 2) if places else slice(0)
    return "swap" if len(places) == 2 and typed[pair] == correct[pair][::-1] else None
