"""Tries the catalogue of mistakes on a script's first wrong update. A cause must give the very steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...checking.catalogue import CATALOGUE
from ...checking.suspects import Suspect
from ...common.arrays import Floats
from ..recognition.training import SeenUpdate
from .replaying import Array, Comparison, Rule, compared, shortest

UPDATES_TO_CONFIRM = 3
MOST_CELLS = 200_000  # in one array of a replay
MOST_WORK = 400_000_000  # multiplications, over all suspects
_SEEN_ON_THE_TAPE = ("rows", "forward", "loss")


@dataclass(frozen=True)
class Fit:
    suspect: Suspect
    rule: Rule  # with the rate and the loss under which it fits
    is_whole: bool  # if not, it explains the highest wrong layer only


def causes_of(
    rules: Sequence[Rule],
    updates: Sequence[SeenUpdate],
    wrong: int,
    layer: int,
    precision: float,
    is_rate_known: bool,
) -> list[Fit]:
    """The likeliest first. `wrong` is the first wrong update's place, and `layer` its highest wrong one."""
    found: list[Fit] = []
    for rule in rules:
        inquiry = _Inquiry(rule, precision, is_rate_known)
        suspects = inquiry.affordable(updates[: wrong + 1])
        highest = [array for array in rule.arrays if array.layer >= layer]
        fitting = list(inquiry.fitting(suspects, updates[: wrong + 1], highest))
        later = updates[: wrong + UPDATES_TO_CONFIRM]
        if rule.scenario.layout.is_perceptron:  # its few, short numbers fit much by chance
            later = updates
        whole = inquiry.fitting(fitting, later, rule.arrays) or inquiry.fitting(
            fitting, updates[: wrong + 1], rule.arrays, is_alone=True
        )
        partial = {} if whole else inquiry.fitting(fitting, later, highest)
        for suspect, scale in (whole or partial).items():
            rate = shortest(rule.scenario.train.rate * scale, 1e3 * precision)
            found.append(Fit(suspect, rule.with_training(rate=rate), is_whole=bool(whole)))
    if any(cause.is_whole for cause in found):
        found = [cause for cause in found if cause.is_whole]
    return sorted(found, key=lambda cause: not cause.suspect.is_common)


@dataclass(frozen=True)
class _Inquiry:
    rule: Rule
    precision: float
    is_rate_known: bool

    def affordable(self, updates: Sequence[SeenUpdate]) -> list[Suspect]:
        scenario = self.rule.scenario
        mistakes = (mistake for mistake in CATALOGUE if mistake.part not in _SEEN_ON_THE_TAPE)
        suspects = [suspect for mistake in mistakes for suspect in mistake.suspects(scenario)]
        hidden = tuple(range(len(scenario.layers) - 1))
        if len(hidden) > 1:  # a loop over the hidden layers makes its mistake in all of them
            suspects += [replace(each, layers=hidden) for each in suspects if set(hidden) < set(each.layers)]
        work = scenario.layout.weights * sum(len(update.x) + 10 for update in updates)
        most = max(MOST_WORK // work, 2)
        if len(suspects) <= most:
            return suspects
        return sorted(suspects, key=lambda suspect: not suspect.is_common)[:most]

    def fitting(
        self,
        suspects: Sequence[Suspect] | dict[Suspect, float],
        updates: Sequence[SeenUpdate],
        arrays: list[Array],
        is_alone: bool = False,
    ) -> dict[Suspect, float]:
        """Each with the factor that the rate needs. `is_alone`: no later update bears it out."""
        layout = self.rule.scenario.layout
        suspects = list(suspects)
        if is_alone and (layout.is_perceptron or (updates[-1].targets.size == 1 and not self.is_rate_known)):
            return {}
        most = max(MOST_CELLS // (layout.weights + len(updates[0].x) * layout.nodes), 1)
        found: dict[Suspect, float] = {}
        for first in range(0, len(suspects), most):
            some = suspects[first : first + most]
            comparisons = compared(self.rule, updates, self.precision, [(each,) for each in some])
            scales = self._scales(comparisons, arrays, len(some))
            fits = np.ones(len(some), np.bool_)
            for comparison in comparisons:
                for array in arrays:
                    fits &= comparison.fits(array, scales[:, None, None])
            found |= {each: float(scale) for each, scale, fit in zip(some, scales, fits, strict=True) if fit}
        return found

    def _scales(self, comparisons: list[Comparison], arrays: list[Array], cases: int) -> Floats:
        if self.is_rate_known:
            return np.ones(cases)
        products = np.zeros(cases)
        squares = np.zeros(cases)
        for comparison in comparisons:
            for array in arrays:
                steps = array.of(comparison.steps)
                products += (steps * array.of(comparison.yours)).sum(axis=(1, 2))
                squares += (steps * steps).sum(axis=(1, 2))
        return np.where(products > 0, products / squares, np.nan)
