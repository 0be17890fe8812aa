"""Why a network does or does not learn, from evidence computed on its own run."""

from collections.abc import Callable

import numpy as np

from ..timeline import Timeline
from . import data, pace, start, units
from .case import Case, Finding

__all__ = ["Finding", "diagnose"]


@np.errstate(all="ignore")  # a run that overflows is examined like any other
def diagnose(timeline: Timeline, progress: Callable[[str], object] = lambda _: None) -> list[Finding]:
    """Findings, the most important first. `progress` is told of the work, and may raise to give it up."""
    case = Case(timeline, progress)
    always = list(filter(None, [data.overfitting(case), data.never_moves(case)]))
    learned = f"It has learned: {case.standing(case.result)}."
    if case.has_learned:
        return always or [Finding("learned", learned)]
    if data.is_down_to_noise(case):
        return always or [
            Finding("learned", f"{learned} What is left follows no pattern, so it looks like noise.")
        ]
    # What no amount of training can mend comes first, then causes, then their symptoms.
    limits = [
        data.out_of_range(case),
        data.contradictory_rows(case),
        data.not_linear(case),
        data.not_separable(case),
    ]
    scales, rate = pace.feature_scales(case), pace.rate_too_high(case)
    symmetric = units.symmetric_units(case)
    held = None if rate else pace.held_back(case)
    epochs = None if rate else pace.too_few_epochs(case)
    unlucky = None if any(limits) or symmetric or scales or case.has_diverged else start.unlucky_start(case)
    symptoms = [] if case.has_diverged else [units.dead_units(case), units.saturated_units(case)]
    found = list(filter(None, [scales, rate, *limits, held, symmetric, unlucky, *symptoms, epochs, *always]))
    if all(finding.id == "never_moves" for finding in found):
        return [pace.stalled(case), *found]
    return sorted(found, key=lambda finding: finding.is_minor)
