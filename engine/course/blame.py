"""Why a student's answers are wrong: a known mistake, or another student's numbers."""

from collections.abc import Mapping

import numpy as np

from ..checking.causes import FOR_A_PAIR, ROUNDING_MARGIN, TO_BE_SURE
from ..checking.rounding import is_short
from ..checking.suspects import Suspect
from ..common.arrays import Flags, Floats
from .credit import Credit
from .exercise import Exercise, has_enough_digits

# Evidence is counted in digits, as in `check`: how much nearer a mistake comes than the right values do.
_FOR_A_COMMON_ONE = 1.0  # that gives every answer
_MOST_GROWTH = 20  # of the rounding, where the mistaken values are many times too large
_YES_OR_NO = 0.5  # any wrong calculation with a threshold unit ends in multiples of this

# Chance gives one long value of another sheet, but not this many, and most of a page.
_FEWEST_COPIED = 4
_SHARE_COPIED = 0.8
_COPY_ROUNDING = 3  # last digits


@np.errstate(all="ignore")  # a mistake may overflow
def mistake_behind(exercise: Exercise, credit: Credit) -> Suspect | None:
    """The mistake that gives the first wrong answer and all before it, to more digits than chance would."""
    statuses = np.array(credit.statuses)
    is_wrong = statuses == "wrong"
    if not is_wrong.any():
        return None
    typed = credit.claims
    values = exercise.mistaken
    is_compared = np.isfinite(typed.yours) & (statuses != "too_short")
    distance = typed.gap(exercise.right)
    growth = np.nan_to_num(distance / np.abs(exercise.right - exercise.idle), posinf=0)
    radius = np.maximum(credit.radius, exercise.digit)
    is_near = typed.read_as(values, True, radius * (ROUNDING_MARGIN + growth.clip(0, _MOST_GROWTH)))
    is_near |= ~is_compared
    is_in_time = is_near[:, : is_wrong.argmax() + 1].all(axis=1)

    reach = np.maximum(typed.gap(values), np.minimum(typed.digit, exercise.digit) / 2)
    is_telling = is_near & is_compared & (typed.yours != exercise.idle) & ~is_short(typed.yours, _YES_OR_NO)
    digits = np.where(is_telling, np.log10(np.maximum(distance, exercise.digit / 2) / reach), 0.0)
    # Values that only follow would fit any mistake that gives the wrong ones, so they just break ties.
    evidence = digits[:, is_wrong].sum(axis=1)
    is_common = np.array([suspect.is_common for suspect in exercise.suspects])
    needed = np.where(is_near.all(axis=1), np.where(is_common, _FOR_A_COMMON_ONE, TO_BE_SURE), FOR_A_PAIR)
    is_changed = np.abs(values - exercise.right)[:, is_wrong.argmax()] > exercise.digit
    found = np.flatnonzero(is_in_time & is_changed & (evidence >= needed))
    if not len(found):
        return None
    return exercise.suspects[max(found, key=lambda at: (is_near[at].sum(), round(digits[at].sum(), 1)))]


class Keys:
    """The right answers of the whole class."""

    def __init__(self, exercises: Mapping[str, Exercise]) -> None:
        self._by_length: dict[int, tuple[list[str], Floats]] = {}
        for length in {len(exercise.right) for exercise in exercises.values()}:
            names = [name for name, exercise in exercises.items() if len(exercise.right) == length]
            self._by_length[length] = names, np.abs([exercises[name].right for name in names])

    def owner_of(self, exercise: Exercise, credit: Credit) -> str | None:
        """The other student whose answers these are, where that is certain."""
        typed = credit.claims
        is_given = np.isfinite(typed.yours)
        is_not_own: Flags = is_given & (np.array(credit.statuses) != "right")
        is_telling = is_not_own & has_enough_digits(typed.yours, np.maximum(typed.digit, exercise.digit))
        if is_telling.sum() < _FEWEST_COPIED:
            return None
        names, keys = self._by_length[len(typed)]
        reach = np.maximum(typed.digit / 2, _COPY_ROUNDING * exercise.digit)
        is_same = np.abs(keys - np.abs(typed.yours)) <= reach  # whatever the sign of δ
        is_same &= np.abs(keys - np.abs(exercise.right)) > 2 * reach
        is_owner = (is_same & is_telling).sum(axis=1) >= _FEWEST_COPIED
        is_owner &= is_same.sum(axis=1) >= _SHARE_COPIED * is_not_own.sum()
        return names[int(is_owner.argmax())] if is_owner.sum() == 1 else None
