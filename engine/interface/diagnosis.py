"""`why` from Python."""

from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import shorten, wrap

from ..diagnose import Finding, diagnose, has_learned
from ..files.loading import Loadable, load
from ..files.settings import Settings
from ..run.timeline import Timeline
from .checks import LONGEST_REPR
from .notebook import as_code

WIDTH = 88


@dataclass(frozen=True, repr=False)
class WhyResult:
    """What `why` found, the most helpful first. It is true only if the network has learned."""

    findings: tuple[Finding, ...]
    has_learned: bool

    @property
    def ids(self) -> list[str]:
        return [finding.id for finding in self.findings]

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)

    def __getitem__(self, place: int) -> Finding:
        return self.findings[place]

    def __bool__(self) -> bool:
        return self.has_learned

    def __str__(self) -> str:
        return "\n\n".join("\n".join(_lines(finding)) for finding in self.findings)

    def __repr__(self) -> str:
        first = self.findings[0]
        trial = f" (try {' '.join(first.settings)})" if first.settings else ""
        text = f"{first.id}{trial}: {first.evidence}"
        return f"<{shorten(text, LONGEST_REPR, placeholder=' …')}>"

    def _repr_markdown_(self) -> str:
        return as_code(str(self))


def _lines(finding: Finding) -> Iterator[str]:
    yield finding.id
    yield from wrap(finding.evidence, WIDTH, initial_indent="  ", subsequent_indent="  ")
    if finding.settings:
        yield from wrap(finding.advice, WIDTH, initial_indent="  → ", subsequent_indent="    ")
        yield f"    load(scenario, {list(finding.settings)})"


def why(scenario: Loadable | Timeline, settings: Settings = ()) -> WhyResult:
    """Why the network does or does not learn, and which changes were measured to help."""
    timeline = Timeline(load(scenario.scenario if isinstance(scenario, Timeline) else scenario, settings))
    findings = tuple(diagnose(timeline))
    return WhyResult(findings, has_learned(timeline, findings))
