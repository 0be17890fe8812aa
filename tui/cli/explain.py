"""`deltastep explain`."""

from collections.abc import Sequence

from deltastep.engine.common.errors import InputError
from deltastep.engine.common.numbers import MOST_UPDATES
from deltastep.engine.facade import Timeline, worked_solution

from . import output


def explain(name: str, settings: Sequence[str], at: int, style: str) -> None:
    timeline = Timeline(output.read_scenario(name, settings))
    is_end = at > MOST_UPDATES
    if (timeline.last < at or output.reach(timeline, at) < at) and not is_end:
        raise InputError(f"There is no update {at:,}: the run has {timeline.last:,}.")
    number = output.reach(timeline, at)
    with output.status_line("Recording the update"):
        update = timeline[number]
    output.stream(worked_solution(update, style.lower()))
