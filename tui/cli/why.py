"""`deltastep why`."""

import sys
from collections.abc import Iterator, Sequence
from textwrap import wrap

from deltastep.engine.diagnose import EARLY_AFTER_SECONDS, Finding, diagnose
from deltastep.engine.facade import Timeline

from . import output
from .meanwhile import Meanwhile
from .shell import command_line

WIDTH = 96
EARLY_HEADING = "Measured so far, while the search goes on:"


def why(name: str, settings: Sequence[str], as_json: bool) -> None:
    run = ["deltastep", "run", name, *(word for setting in settings for word in ("--set", setting))]
    on_screen = min(output.terminal_width(), WIDTH)
    with Meanwhile(EARLY_HEADING, EARLY_AFTER_SECONDS) as meanwhile:
        timeline = Timeline(output.read_scenario(name, settings))
        with output.status_line("Examining the run") as show:
            findings = diagnose(timeline, show, lambda early: meanwhile.tell(_body(early, run, on_screen)))
    if as_json:
        entries = [{"id": each.id, "says": each.says, "set": list(each.settings)} for each in findings]
        output.write([output.as_json({"findings": entries})])
        return
    width = on_screen if sys.stdout.isatty() else WIDTH
    output.write(["\n\n".join("\n".join([finding.id, *_body(finding, run, width)]) for finding in findings)])


def _body(finding: Finding, run: list[str], width: int) -> Iterator[str]:
    yield from wrap(finding.evidence, width, initial_indent="  ", subsequent_indent="  ")
    if finding.settings:
        yield from wrap(finding.advice, width, initial_indent="  → ", subsequent_indent="    ")
        yield f"    {command_line([*run, *finding.options])}"
