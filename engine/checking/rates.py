"""Solves for the learning rate that would give the user's numbers."""

from collections.abc import Sequence

import numpy as np

from ..common.arrays import Floats
from ..common.numbers import to_digits, typed
from .claims import Claims
from .lineup import Lineup
from .quantities import AFTER_THE_STEP
from .suspects import Combination, Suspect

_NOTICEABLE = 0.015  # a rate nearer than this to the right one would explain any rounding
_MOST_SECONDS = 1.0  # for one of the dozen tries


def other_rate(rate: float, written: float) -> Suspect:
    digits = len(f"{rate:.8e}".partition("e")[0].replace(".", "").rstrip("0"))
    return Suspect(
        "other_rate",
        f"used the rate {typed(rate)} in place of {typed(written)}",
        f"If you meant that, set train.rate: {typed(rate)} in the scenario. If not, "
        "the bug is a stray factor "
        f"of {rate / written:.6g} in every step, or in the output's signal.",
        rate=rate,
        spent_digits=digits + 0.5,
    )


def with_solved_rates(
    lineup: Lineup, suspects: Sequence[Combination], wrong: Claims, right: Floats, most_digits: int
) -> list[Combination]:
    """Each suspect with the rates, short to long, at which it gives the most telling of the wrong values."""
    can_tell = np.isfinite(wrong.yours) & ((wrong.update > 1) | wrong.is_kind("delta", *AFTER_THE_STEP))
    is_linear = can_tell & wrong.is_kind("delta", "weight")
    if (
        not can_tell.any()
        or not lineup.run.scenario.train.rate
        or lineup.seconds(suspects, wrong) > _MOST_SECONDS
    ):
        return []
    digits = wrong.gap(right) / np.maximum(wrong.digit, 1e-13)
    clue = wrong.take([np.where(is_linear if is_linear.any() else can_tell, digits, -1).argmax()])
    written = lineup.run.scenario.train.rate

    def misses(rates: Floats) -> Floats:
        tried = [
            (*each, other_rate(rate, written)) for each, rate in zip(suspects, rates.tolist(), strict=True)
        ]
        return np.asarray(lineup.values(tried, clue)[:, 0] - clue.yours[0])

    # The secant method, which needs one step where the value is linear in the rate.
    old = np.full(len(suspects), written)
    new = old * 0.8
    old_miss = misses(old)
    for _ in range(12):
        new_miss = misses(new)
        step = np.nan_to_num(new_miss * (new - old) / (new_miss - old_miss), nan=0, posinf=0, neginf=0)
        old, old_miss = new, new_miss
        new = (new - step).clip(new / 100, new * 1000).clip(1e-12, 1e6)
        if np.all((np.abs(new - old) < 1e-8 * new) | (new < written * 1e-4)):
            break
    is_solved = np.abs(old_miss) <= clue.digit[0] + 1e-6 * abs(clue.yours[0])
    rounded = {
        (suspects[at], to_digits(new[at], digits)): None
        for at in np.flatnonzero(is_solved).tolist()
        for digits in range(1, most_digits + 1)
    }
    return [
        (*each, other_rate(rate, written)) for each, rate in rounded if abs(rate / written - 1) > _NOTICEABLE
    ]
