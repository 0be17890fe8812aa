"""Each run has a mark as well as a colour, and keeps it in every pane."""

import re
from collections.abc import Sequence
from itertools import chain

from ..render.drawing import Line, Span, cell_len, flowed, squeeze, width_of
from ..view.runs import Run
from ..view.view import View

MARKS = "●■▲◆▼○"
GAP = 2
SHORTEST_LABEL = 4
TWO_LINES_FROM = 9  # lines for a plot and its legend


def mark_of(view: View, run: Run) -> str:
    return MARKS[view.runs.index(run)]


def last_of(view: View, run: Run) -> int:
    """The update at which this run stands, as far as its end is known."""
    return min(view.last_whole, run.timeline.last)


def legend_lines(height: int) -> int:
    """The most that a legend may take from a plot of this height, which keeps at least one line."""
    return 2 if height >= TWO_LINES_FROM else min(height - 1, 1)


def legend(view: View, runs: Sequence[Run], width: int, most_lines: int) -> list[Line]:
    """Labels are shortened until all fit. One run alone needs none."""
    if len(view.runs) == 1 or most_lines < 1:
        return []
    labels = [run.label for run in runs]
    endings = _without_common_words(labels)
    longest = min(max(map(cell_len, endings)), width)
    rooms = range(longest, SHORTEST_LABEL - 1, -1)
    for texts in chain([labels, endings], ([squeeze(each, room) for each in endings] for room in rooms)):
        keys = [
            [Span(f"{mark_of(view, run)} {text}", run.style)] for run, text in zip(runs, texts, strict=True)
        ]
        lines = flowed(keys, width, GAP)
        if len(lines) <= most_lines and all(width_of(line) <= width for line in lines):
            return lines
    # The pane of runs still names each mark.
    return [[*(Span(f"{mark_of(view, run)} ", run.style) for run in runs), Span("R names them", "dim")]]


def _without_common_words(labels: list[str]) -> list[str]:
    """'rate 0.1' and 'rate 0.5' become '0.1' and '0.5'."""
    common = re.match(r".*[ =]", labels[0])
    if common and all(label.startswith(common[0]) for label in labels):
        return [label.removeprefix(common[0]) for label in labels]
    return labels
