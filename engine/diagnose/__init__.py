"""Why a network does or does not learn, and which changes are measured to help.

Symptoms propose changes, a search tries them, and the results are worded last.
"""

from collections.abc import Iterable
from contextlib import closing

import numpy as np

from ..run.timeline import Timeline
from .case import Case, Progress
from .early import EARLY_AFTER_SECONDS, Early, OnFound
from .findings import Finding, findings_of
from .judging import Judge
from .rows import Overfitting
from .search import Search
from .symptoms import symptoms_of

__all__ = ["EARLY_AFTER_SECONDS", "Finding", "diagnose", "has_learned"]


@np.errstate(all="ignore")  # a run that overflows is examined like any other
def diagnose(
    timeline: Timeline, progress: Progress = lambda _: None, on_found: OnFound = lambda _: None
) -> list[Finding]:
    """Findings, the most helpful first. `progress` is told of the work, and may raise to give it up.

    Meanwhile `on_found` gets what is measured: first evidence alone, then advice alone.
    """
    case = Case(timeline, progress)
    judge = Judge(case)
    early = Early(judge, on_found)
    early.tell_standing()
    symptoms = symptoms_of(case)
    early.tell_symptoms(symptoms)
    search = Search(judge, symptoms, early.tell_remedy)
    is_hopeless = case.outcome.test_mse is None and judge.is_at_floor
    with closing(search.trials):
        remedies = [] if is_hopeless else search.run()
    return findings_of(search, remedies)


@np.errstate(all="ignore")
def has_learned(timeline: Timeline, findings: Iterable[Finding]) -> bool:
    """Whether it fits its rows, or is as good as they allow, and has not merely memorised them."""
    ids = {finding.id for finding in findings}
    if Overfitting.id in ids:
        return False
    return "learned" in ids or Case(timeline, lambda _: None).has_learned
