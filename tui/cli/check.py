"""`deltastep check`."""

from collections.abc import Sequence
from dataclasses import replace

from deltastep.engine import InputError, Timeline
from deltastep.engine.check import check as check_numbers
from deltastep.engine.check import lines_in, report, sheets_in
from deltastep.engine.common.numbers import MOST_UPDATES
from deltastep.engine.files.reading.text import printable

from . import output


def check(name: str, settings: Sequence[str], numbers: str, at: int, as_json: bool) -> int:
    timeline, file = (
        Timeline(output.read_scenario(name, settings)),
        "standard input" if numbers == "-" else printable(numbers),
    )
    at = output.reach(timeline, at) if at > MOST_UPDATES else at
    try:
        with output.status_line("Checking") as show:
            verdict = check_numbers(timeline, sheets_in(lines_in(numbers), file, timeline, at), show)
    except InputError as error:
        raise InputError(
            *(replace(problem, file=problem.file or file) for problem in error.problems)
        ) from None
    output.write([output.as_json(report.as_json(verdict))] if as_json else report.lines(verdict))
    return int(not verdict.agrees)
