"""Finds where someone's own calculation first goes wrong, and names the mistake."""

from collections.abc import Callable, Iterable

from ..timeline import Timeline
from .causes import explain_differences
from .comparison import compare
from .formats import lines_in, sheets_in
from .sheets import Sheet
from .verdict import Verdict

__all__ = ["Verdict", "check", "lines_in", "sheets_in"]


def check(
    timeline: Timeline, sheets: Iterable[Sheet], progress: Callable[[str], object] = lambda _: None
) -> Verdict:
    return explain_differences(timeline, compare(timeline, sheets, progress), progress)
