"""The selected value and the loss in each run, side by side."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from deltastep.engine.common.numbers import show
from deltastep.engine.facade import has_same_shape, mean_loss, seconds_for_rows

from ..render.drawing import (
    PENDING,
    Drawing,
    Line,
    Span,
    cell_len,
    first_to_fit,
    left,
    paragraph,
    right,
    squeeze,
)
from ..view.figures import Request
from ..view.runs import Run
from ..view.view import View
from .run_marks import last_of, mark_of

GAP = 2
MARK_WIDTH = 2
SHORTEST_LABEL = 8  # numbers lose digits before a label gets shorter than this
FEWEST_DIGITS = 2
NUMBER_MARGIN = 4  # a sign, two digits and the point
ABSENT = "–"
ENDINGS = {"finished": "ended", "until": "stopped", "diverged": "diverged"}


class Standing(NamedTuple):
    number: int  # the update
    value: float | None
    loss: float


def wanted_lines(view: View) -> int:
    return len(view.runs) + 1


def _selected_name(view: View) -> str:
    unit = view.selection.unit
    return f"out_{unit.name}" if unit else view.selection.parameter.name


def _has_one_loss(view: View) -> bool:
    """Losses of different kinds cannot be set against each other, so then the MSE stands in."""
    return len({run.timeline.scenario.train.loss for run in view.runs}) == 1


def _request(view: View, run: Run) -> Request[Standing]:
    timeline = run.timeline
    last = last_of(view, run)
    name = _selected_name(view)
    has_one_loss = _has_one_loss(view)
    has_the_value = has_same_shape(view.scenario, timeline.scenario)

    def standing() -> Standing:
        update = timeline.nearest(last)
        loss = mean_loss(update.after) if has_one_loss else update["mse"]
        return Standing(update.number, update.get(name) if has_the_value else None, loss)

    seconds = timeline.seconds_to(last) + seconds_for_rows(timeline.layout, len(timeline.scenario.data))
    return Request(
        f"standing {view.runs.index(run)}", (timeline, last, name, has_one_loss), seconds, standing
    )


def needs(view: View, width: int, height: int) -> Iterator[Request[Any]]:
    return (_request(view, run) for run in view.runs)


def draw(view: View, width: int, height: int) -> Drawing:
    standings: list[Standing | None] = [view.figures.get(_request(view, run)) for run in view.runs]
    longest = max(len("run"), *(cell_len(run.label) for run in view.runs))
    for_a_number = (width - MARK_WIDTH - min(longest, SHORTEST_LABEL)) // 2 - GAP
    digits = min(view.digits, max(for_a_number - NUMBER_MARGIN, FEWEST_DIGITS))
    names = [_selected_name(view), "mean loss" if _has_one_loss(view) else "MSE"]
    rows = [_numbers(standing, digits) for standing in standings]
    widest = max(cell_len(text) for row in rows for text in row)
    column = GAP + max(widest, min(digits + NUMBER_MARGIN, for_a_number), min(len(names[1]), for_a_number))
    label_width = max(min(longest, width - MARK_WIDTH - 2 * column), 1)
    heading = left("", MARK_WIDTH + label_width) + "".join(right(f" {name}", column) for name in names)
    lines: list[Line] = [[Span(heading, "dim")]]
    lowest = _lowest(standings)
    room = width - MARK_WIDTH - label_width - 2 * column - GAP
    for run, standing, numbers in zip(view.runs, standings, rows, strict=True):
        label = f"{mark_of(view, run)} {left(squeeze(run.label, label_width), label_width)}"
        is_lowest = standing is not None and standing is lowest
        line = [
            Span(label, run.style),
            Span(right(numbers[0], column)),
            Span(right(numbers[1], column), "bold" if is_lowest else ""),
        ]
        remarks = _remarks(view, run, standing, is_lowest)
        if remark := first_to_fit(remarks, room):
            line.append(Span(" " * GAP + remark, "dim"))
        lines.append(line)
    if len(view.runs) == 1:
        lines += paragraph("Press V to add a run with other settings.", width)
    if len(lines) > height >= len(view.runs):
        lines = lines[1:]
    hidden = len(view.runs) + 1 - height if height < len(view.runs) else 0
    when = f"after update {view.last_whole:,}" if view.last_whole else "at the start"
    return Drawing(f"Runs {when}", lines, corner=f"↓{hidden} more" if hidden else "")


def _numbers(standing: Standing | None, digits: int) -> list[str]:
    if standing is None:
        return [PENDING.text, PENDING.text]
    value = ABSENT if standing.value is None else show(standing.value, digits)
    return [value, show(standing.loss, digits)]


def _lowest(standings: list[Standing | None]) -> Standing | None:
    """The one run with the lowest loss, once all are known. A tie has none."""
    known = [each for each in standings if each]
    if len(known) < len(standings) or len(known) == 1:
        return None
    comparable = [each for each in known if each.loss >= 0]  # not NaN
    lowest = [each for each in comparable if each.loss == min(other.loss for other in comparable)]
    return lowest[0] if len(lowest) == 1 else None


def _remarks(view: View, run: Run, standing: Standing | None, is_lowest: bool) -> list[str]:
    """The longest first."""
    if standing and standing.number < view.last_whole:
        ending = ENDINGS[run.timeline.ending]
        return [f"{ending} at {standing.number:,}", ending, "end"]
    return ["lowest", "min"] if is_lowest else []
