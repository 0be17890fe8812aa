"""`deltastep why`."""

from collections.abc import Iterator, Sequence
from textwrap import wrap

from deltastep.engine.diagnose import Finding, diagnose
from deltastep.engine.facade import Timeline

from . import output
from .shell import command_line

WIDTH = 96


def why(name: str, settings: Sequence[str], as_json: bool) -> None:
    timeline = Timeline(output.read_scenario(name, settings))
    with output.status_line("Examining the run") as show:
        findings = diagnose(timeline, show)
    if as_json:
        entries = [{"id": each.id, "says": each.says, "set": list(each.settings)} for each in findings]
        output.write([output.as_json({"findings": entries})])
        return
    run = ["deltastep", "run", name, *(word for setting in settings for word in ("--set", setting))]
    output.write(["\n\n".join("\n".join(_lines(finding, run)) for finding in findings)])


def _lines(finding: Finding, run: list[str]) -> Iterator[str]:
    yield finding.id
    yield from wrap(finding.evidence, WIDTH, initial_indent="  ", subsequent_indent="  ")
    if finding.settings:
        yield from wrap(finding.advice, WIDTH, initial_indent="  → ", subsequent_indent="    ")
        yield f"    {command_line([*run, *finding.options])}"
