"""`deltastep why`."""

from collections.abc import Sequence
from textwrap import wrap

from deltastep.engine import Timeline, load
from deltastep.engine.why import diagnose

from . import output


def why(name: str, settings: Sequence[str], as_json: bool) -> None:
    with output.status_line() as show:
        findings = diagnose(Timeline(load(name, settings)), show)
    if as_json:
        entries = [{"id": each.id, "says": each.says, "set": list(each.settings)} for each in findings]
        output.write([output.as_json({"findings": entries})])
        return
    for place, finding in enumerate(findings):
        evidence = wrap(finding.evidence, 96, initial_indent="  ", subsequent_indent="  ")
        output.write(
            [*[""] * bool(place), finding.id, *evidence, *[f"  → {finding.change}"] * bool(finding.change)]
        )
