"""`deltastep check`."""

from collections.abc import Sequence
from dataclasses import replace

from deltastep.engine.checking import check as check_numbers
from deltastep.engine.checking import lines_in, report, sheets_in
from deltastep.engine.common.errors import InputError
from deltastep.engine.common.numbers import MOST_UPDATES
from deltastep.engine.facade import Timeline, printable

from . import output
from .scripts import is_a_script
from .shell import command_line


def check(name: str, settings: Sequence[str], numbers: str, at: int, as_json: bool) -> int:
    timeline = Timeline(output.read_scenario(name, settings))
    file = "standard input" if numbers == "-" else printable(numbers)
    if at > MOST_UPDATES:  # it means the end
        at = output.reach(timeline, at)
    try:
        with output.status_line("Checking") as show:
            verdict = check_numbers(timeline, sheets_in(lines_in(numbers), file, timeline, at), show)
    except InputError as error:
        if is_a_script(numbers):  # each of its lines would get a complaint
            script = command_line(["deltastep", "check", file])
            hint = f"A training script brings its own network, so check it alone: {script}"
            raise InputError(replace(error.problems[0], file=file), hint) from None
        raise InputError(
            *(replace(problem, file=problem.file or file) for problem in error.problems)
        ) from None
    output.write([output.as_json(report.as_json(verdict))] if as_json else report.lines(verdict))
    return 0 if verdict.agrees else 1
