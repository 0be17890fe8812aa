"""The running MSE and its curve, beside the MSE over all rows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from deltastep.engine.common.numbers import show
from deltastep.engine.facade import Timeline

from ..render.drawing import Drawing, Line, Span
from ..render.plot import Plot, Series
from ..view.courses import course_request, course_so_far
from ..view.figures import Request
from ..view.view import View

FEWEST_UPDATES = 16  # on the axis, so that the first steps do not rescale it
FEWEST_EPOCHS = 6
FEWEST_TEST_ROWS = 3  # for a curve of their own
ROOM_FOR_ANY_TEST = 8  # lines, from which even fewer test rows get their figure
TWO_FIGURES_FROM = 56  # columns
WHOLE_CORNER_FROM = 37  # columns
FIGURE_WIDTH = 13
ALMOST_ALL = 0.99  # a higher share would round to 100%


class Rows(NamedTuple):
    label: str
    mse: str
    accuracy: str


TRAINING = Rows("all rows ", "mse", "accuracy")
TEST = Rows("test     ", "test_mse", "test_accuracy")


def _has_test_curve(view: View) -> bool:
    return len(view.scenario.test.answered) >= FEWEST_TEST_ROWS


def _has_test_figure(view: View, height: int) -> bool:
    return TEST.mse in view.layout.measures and (_has_test_curve(view) or height >= ROOM_FOR_ANY_TEST)


def _is_edited(view: View) -> bool:
    """Whether the run differs by now from how it would have gone."""
    return any(edit.after < view.last_whole for edit in view.scenario.edits)


def _measures(view: View, rows: Rows) -> Request[dict[str, float]]:
    names = [name for name in (rows.mse, rows.accuracy) if name in view.layout.measures]
    count = len(view.scenario.test if rows is TEST else view.scenario.data)
    return Request(
        rows.mse, view.key, view.seconds_for(count), lambda: {name: view.update[name] for name in names}
    )


def needs(view: View, width: int, height: int) -> Iterator[Request[Any]]:
    if view.is_whole:
        yield _measures(view, TRAINING)
        if _has_test_figure(view, height):
            yield _measures(view, TEST)
    last = view.last_whole
    if not last:
        return
    unedited = view.unedited
    if _is_edited(view) and unedited.reached < min(last, unedited.last):
        yield Request("unedited", (unedited, last), unedited.seconds_to(last), lambda: unedited.reach(last))
    if _has_test_curve(view):
        yield course_request(view, "test curve", TEST.mse)


def draw(view: View, width: int, height: int) -> Drawing:
    figures = _figures(view, width, height)
    last = view.last_whole
    if height <= len(figures) or not last:
        return Drawing("MSE", figures)
    # Within an epoch the running mean swings with the rows, so a longer run shows only each epoch's end.
    by_epoch = last > FEWEST_EPOCHS * view.scenario.updates_per_epoch > FEWEST_EPOCHS
    series = []
    remarks = []
    if _is_edited(view):
        series.append(_running(view.unedited, last, by_epoch, "dim"))
        remarks.append("dim: unedited")
    series.append(_running(view.timeline, last, by_epoch, "accent"))
    if _has_test_curve(view) and (course := course_so_far(view, "test curve", TEST.mse)):
        series.append(Series(course.updates.astype(float), course.low, course.high, "good"))
    axis = (0, max(last, min(FEWEST_UPDATES, view.timeline.last)))
    plot = Plot(series, axis, width, height - len(figures), may_log=True)
    if by_epoch and (width >= WHOLE_CORNER_FROM or not remarks):
        remarks.append("by epoch")
    if plot.is_log:
        remarks.append("log")
    return Drawing("MSE", [*figures, *plot.lines("update")], corner=", ".join(remarks))


def _running_text(view: View) -> str:
    if not view.update.number:
        return "–"
    return show(view.update["running_mse"]) if view.is_whole else "?"


def _figures(view: View, width: int, height: int) -> list[Line]:
    running = [Span("running  ", "accent"), Span(_running_text(view).ljust(FIGURE_WIDTH), "bold")]
    training = _figure(view, TRAINING, "dim")
    lines = [[*running, Span("   "), *training]] if width >= TWO_FIGURES_FROM else [running, training]
    if _has_test_figure(view, height):
        lines.append(_figure(view, TEST, "good" if _has_test_curve(view) else "dim"))
    return lines


def _figure(view: View, rows: Rows, style: str) -> Line:
    label = Span(rows.label, style)
    if not view.is_whole:
        return [label, Span("?", "bold")]
    measures = view.figures.get(_measures(view, rows))
    if measures is None:
        return [label, Span("…", "bold")]
    line = [label, Span(show(measures[rows.mse]).ljust(FIGURE_WIDTH), "bold")]
    if rows.accuracy in measures:
        share = measures[rows.accuracy]
        line.append(Span(f"{min(share, ALMOST_ALL) if share < 1 else 1:>4.0%}✓", "dim"))
    return line


def _running(timeline: Timeline, last: int, by_epoch: bool, style: str) -> Series:
    ends, (running, low, high) = timeline.curve.up_to(min(last, timeline.reached))
    updates = ends.astype(np.float64)
    return Series(updates, low, high, style) if by_epoch else Series(updates, running, running, style)
