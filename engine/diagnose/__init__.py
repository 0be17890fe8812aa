"""Why a network does or does not learn, and which changes are measured to help.

Symptoms propose changes, a search tries them, and the results are worded last.
"""

from collections.abc import Iterable

import numpy as np

from ..run.timeline import Timeline
from .case import Case, Progress
from .findings import Finding, findings_of
from .judging import Judge
from .rows import Overfitting
from .search import Search
from .symptoms import symptoms_of

__all__ = ["Finding", "diagnose", "has_learned"]


@np.errstate(all="ignore")  # a run that overflows is examined like any other
def diagnose(timeline: Timeline, progress: Progress = lambda _: None) -> list[Finding]:
    """Findings, the most helpful first. `progress` is told of the work, and may raise to give it up."""
    case = Case(timeline, progress)
    judge = Judge.of(case)
    search = Search(judge, symptoms_of(case))
    is_hopeless = judge.is_at_floor and case.outcome.test_mse is None
    return findings_of(search, [] if is_hopeless else search.run())


@np.errstate(all="ignore")
def has_learned(timeline: Timeline, findings: Iterable[Finding]) -> bool:
    """Whether it fits its rows, or is as good as they allow, and has not merely memorised them."""
    ids = {finding.id for finding in findings}
    if Overfitting.id in ids:
        return False
    return "learned" in ids or Case(timeline, lambda _: None).has_learned
