"""`check` from Python."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from textwrap import shorten
from typing import Any, Literal

from .. import checking
from ..checking import report, wording
from ..checking.marks import Value
from ..checking.wording import Cause
from ..common.errors import InputError
from ..files.loading import Loadable, load, refuse_a_script
from ..files.reading.text import printable
from ..files.settings import Settings
from ..run.timeline import Timeline
from . import logs
from .notebook import as_code

LONGEST_REPR = 230  # pytest cuts the middle out of one that is over 240

Log = str | os.PathLike[str] | Iterable[Mapping[str, Any]] | Mapping[str, Any]


class CheckResult:
    """What `check` found. It is true only if the numbers agree, and prints as the command's report."""

    def __init__(self, found: checking.Verdict) -> None:
        self.found = found

    @property
    def verdict(self) -> Literal["agrees", "differs", "inconclusive"]:
        return self.found.verdict

    @property
    def agrees(self) -> bool:
        return self.found.agrees

    @property
    def first_difference(self) -> Value | None:
        return self.found.first

    @property
    def causes(self) -> list[Cause]:
        """The mistakes that give these numbers, the likeliest first."""
        return wording.causes(self.found)

    @cached_property
    def values(self) -> list[Value]:
        """Those of the first update that differs, or else of the first given."""
        return self.found.values

    @property
    def says(self) -> str:
        return report.summary(self.found)

    @property
    def timeline(self) -> Timeline:
        """The right run, from the log's own start where it gave one."""
        return self.found.timeline

    def as_dict(self) -> dict[str, Any]:
        """What `deltastep check --json` prints."""
        return report.as_json(self.found)

    def __bool__(self) -> bool:
        return self.agrees

    def __str__(self) -> str:
        return "\n".join(report.lines(self.found))

    def __repr__(self) -> str:
        text = wording.summary(self.found)
        if first := self.first_difference:
            causes = self.causes
            reason = causes[0].says if causes else wording.where_to_look(self.found)
            if causes and not wording.is_sure(self.found):
                reason = f"Too few digits to be sure, but this fits: {reason}"
            numbers = f"yours {first.typed}, correct {first.right}"
            text = f"Differs: {first.name} at update {first.update:,}, {numbers}. {reason}"
        return f"<{shorten(text, LONGEST_REPR, placeholder=' …')}>"

    def _repr_markdown_(self) -> str:
        return as_code(str(self))


def check(
    scenario: Loadable | Timeline, log: Log | None = None, settings: Settings = (), *, at: int = 1
) -> CheckResult:
    """Compare your numbers with the scenario's run. `at` is the update of the first that does not say."""
    timeline = Timeline(load(scenario.scenario if isinstance(scenario, Timeline) else scenario, settings))
    if at < 0:
        raise InputError("`at` must be 0 or more.")
    if isinstance(log, str | os.PathLike):
        refuse_a_script(Path(log))
        path = os.fspath(log)
        return _result(timeline, checking.lines_in(path), printable(path), at)
    records = _records(log)
    result = _result(timeline, logs.lines_of(records), logs.NAME, at)
    if isinstance(records, Sequence) and not result.agrees:
        ignored = result.found.marks.claims.source.ignored
        logs.refuse_overwritten_arrays(records, ignored, timeline[0])
    return result


def _records(log: Any) -> Iterable[Any]:
    if hasattr(log, "columns"):  # a data frame
        log = log.to_dict("records")
    if not isinstance(log, Iterable):
        raise InputError("check needs your numbers: a path, or a list with a dictionary for each update.")
    return [log] if isinstance(log, Mapping) else log


def _result(timeline: Timeline, lines: Iterable[str], file: str, at: int) -> CheckResult:
    try:
        return CheckResult(checking.check(timeline, checking.sheets_in(lines, file, timeline, at)))
    except InputError as error:
        raise InputError(*(replace(each, file=each.file or file) for each in error.problems)) from None
