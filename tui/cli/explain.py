"""`deltastep explain`."""

from collections.abc import Iterator, Sequence
from itertools import chain

from deltastep.engine.common.errors import InputError
from deltastep.engine.common.numbers import MOST_UPDATES
from deltastep.engine.facade import Timeline, worked_solution

from . import output


def explain(name: str, settings: Sequence[str], at: int, to: int | None, style: str) -> None:
    timeline = Timeline(output.read_scenario(name, settings))
    if to is not None and to < at and at <= MOST_UPDATES:
        raise InputError(f"--to {to:,} comes before --at {at:,}.")
    first = output.reach_exactly(timeline, at)
    if to is not None and to < first:
        raise InputError(f"--to {to:,} comes before the end, which is update {first:,}.")
    with output.status_line("Recording the update"):
        update = timeline[first]
    last = first if to is None else to
    output.stream(chain(worked_solution(update, style.lower()), _later(timeline, first, last, style.lower())))


def _later(timeline: Timeline, first: int, last: int, style: str) -> Iterator[str]:
    """Each update is trained only when the one before it has been printed. The run may end sooner."""
    for number in range(first + 1, last + 1):
        if timeline.reach(number) < number:
            if last <= MOST_UPDATES:
                output.tell(f"The run ends at update {timeline.last:,}.")
            return
        yield ""
        yield from worked_solution(timeline[number], style)
