"""The running MSE and its curve, beside the MSE over all rows. A cross-entropy loss takes the curve."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from deltastep.engine.common.numbers import show
from deltastep.engine.facade import Band, Timeline, reports_its_loss

from ..render.drawing import PENDING, Drawing, Line, Span
from ..render.plot import Plot, Series
from ..view.courses import Course
from ..view.figures import Request
from ..view.view import View

FEWEST_UPDATES = 16  # on the axis, so that the first steps do not rescale it
FEWEST_EPOCHS = 6
ROOM_FOR_ANY_TEST = 8  # lines, from which even fewer test rows get their figure
TWO_FIGURES_FROM = 56  # columns
WHOLE_CORNER_FROM = 37  # columns
FIGURE_WIDTH = 13
ALMOST_ALL = 0.99  # a higher share would round to 100%


class Measure(NamedTuple):
    name: str
    accuracy: str  # the share of the same rows that are right


MSE = Measure("mse", "accuracy")
TEST_MSE = Measure("test_mse", "test_accuracy")
LOSS = Measure("mean_loss", "accuracy")
TEST_LOSS = Measure("test_loss", "test_accuracy")


def _main_measure(view: View) -> Measure:
    return LOSS if reports_its_loss(view.scenario) else MSE


def _test_measure(view: View) -> Measure:
    return TEST_LOSS if reports_its_loss(view.scenario) else TEST_MSE


def _has_test_curve(view: View) -> bool:
    return view.scenario.has_enough_test_rows


def _has_test_figure(view: View, height: int) -> bool:
    return TEST_MSE.name in view.layout.measures and (_has_test_curve(view) or height >= ROOM_FOR_ANY_TEST)


def _is_edited(view: View) -> bool:
    """Whether the run differs by now from how it would have gone."""
    return any(edit.after < view.last_whole for edit in view.scenario.edits)


def _measured(view: View, measure: Measure) -> Request[dict[str, float]]:
    names = [measure.name]
    if measure.accuracy in view.layout.measures:
        names.append(measure.accuracy)
    rows = len(view.scenario.test if measure in (TEST_MSE, TEST_LOSS) else view.scenario.data)
    passes = len(names) if measure in (LOSS, TEST_LOSS) else 1  # accuracy comes free with an MSE
    seconds = view.seconds_for(rows * passes)
    return Request(measure.name, view.key, seconds, lambda: {name: view.update[name] for name in names})


def _courses(view: View) -> dict[str, Course]:
    """The curves that have to be sampled, by their styles. The timeline keeps the running MSE's itself."""
    last = view.last_whole
    courses = {}
    if _main_measure(view) is LOSS:
        if _is_edited(view):
            courses["dim"] = Course(
                "unedited loss", view.unedited, LOSS.name, min(last, view.unedited.reached)
            )
        courses["accent"] = Course("loss curve", view.timeline, LOSS.name, last)
    if _has_test_curve(view):
        courses["good"] = Course("test curve", view.timeline, _test_measure(view).name, last)
    return courses


def needs(view: View, width: int, height: int) -> Iterator[Request[Any]]:
    if view.is_whole:
        yield _measured(view, _main_measure(view))
        if _has_test_figure(view, height):
            yield _measured(view, _test_measure(view))
    last = view.last_whole
    if not last:
        return
    unedited = view.unedited
    if _is_edited(view) and unedited.reached < min(last, unedited.last):
        yield Request("unedited", (unedited, last), unedited.seconds_to(last), lambda: unedited.reach(last))
    for course in _courses(view).values():
        yield course.request(view.figures)


def draw(view: View, width: int, height: int) -> Drawing:
    plots_loss = _main_measure(view) is LOSS
    title = view.scenario.train.objective.words.capitalize() if plots_loss else "MSE"
    figures = _figures(view, width, height)
    last = view.last_whole
    if height <= len(figures) or not last:
        return Drawing(title, figures)
    # Within an epoch the running mean swings with the rows, so a longer run shows only each epoch's end.
    by_epoch = not plots_loss and last > FEWEST_EPOCHS * view.scenario.updates_per_epoch > FEWEST_EPOCHS
    series = [] if plots_loss else _running_curves(view, by_epoch)
    for style, course in _courses(view).items():
        if band := course.so_far(view.figures):
            series.append(_sampled(band, style))
    if not series:
        return Drawing(title, [*figures, [PENDING]])
    axis = (0, max(last, min(FEWEST_UPDATES, view.timeline.last)))
    plot = Plot(series, axis, width, height - len(figures), may_log=True)
    remarks = ["dim: unedited"] if _is_edited(view) else []
    if by_epoch and (width >= WHOLE_CORNER_FROM or not remarks):
        remarks.append("by epoch")
    if plot.is_log:
        remarks.append("log")
    return Drawing(title, [*figures, *plot.lines("update")], corner=", ".join(remarks))


def _running_text(view: View) -> str:
    if not view.update.number:
        return "–"
    return show(view.update["running_mse"]) if view.is_whole else "?"


def _figures(view: View, width: int, height: int) -> list[Line]:
    """Each label has the colour of its curve."""
    running = Span(_running_text(view).ljust(FIGURE_WIDTH), "bold")
    if _main_measure(view) is LOSS:
        first = _figure(view, LOSS, Span("all rows ", "accent"))
        second = [Span("running MSE ", "dim"), running]
    else:
        first = [Span("running  ", "accent"), running]
        second = _figure(view, MSE, Span("all rows ", "dim"))
    lines = [[*first, Span("   "), *second]] if width >= TWO_FIGURES_FROM else [first, second]
    if _has_test_figure(view, height):
        label = Span("test     ", "good" if _has_test_curve(view) else "dim")
        lines.append(_figure(view, _test_measure(view), label))
    return lines


def _figure(view: View, measure: Measure, label: Span) -> Line:
    if not view.is_whole:
        return [label, Span("?".ljust(FIGURE_WIDTH), "bold")]
    values = view.figures.get(_measured(view, measure))
    if values is None:
        return [label, Span("…".ljust(FIGURE_WIDTH), "bold")]
    line = [label, Span(show(values[measure.name]).ljust(FIGURE_WIDTH), "bold")]
    if measure.accuracy in values:
        share = values[measure.accuracy]
        line.append(Span(f"{min(share, ALMOST_ALL) if share < 1 else 1:>4.0%}✓", "dim"))
    return line


def _sampled(band: Band, style: str) -> Series:
    return Series(band.updates.astype(float), band.low, band.high, style)


def _running_curves(view: View, by_epoch: bool) -> list[Series]:
    def curve(timeline: Timeline, style: str) -> Series:
        ends, (running, low, high) = timeline.curve.up_to(min(view.last_whole, timeline.reached))
        updates = ends.astype(float)
        return Series(updates, low, high, style) if by_epoch else Series(updates, running, running, style)

    unedited = [curve(view.unedited, "dim")] if _is_edited(view) else []
    return [*unedited, curve(view.timeline, "accent")]
