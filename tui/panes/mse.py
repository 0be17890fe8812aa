"""The running MSE and its curve, beside the MSE over all rows. A cross-entropy loss takes the curve."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from deltastep.engine.common.numbers import show

from ..render.drawing import PENDING, Drawing, Line, Span, cell_len, first_to_fit
from ..render.plot import AXES_FROM_HEIGHT, FEWEST_UPDATES, Plot
from ..view.figures import Request
from ..view.view import View
from . import loss_curves
from .run_marks import legend, legend_lines

ROOM_FOR_ANY_TEST = 8  # lines, from which even fewer test rows get their figure
TWO_FIGURES_FROM = 56  # columns
FIGURE_MARGIN = 4  # what a figure takes beyond its digits
ALMOST_ALL = 0.99  # a higher share would round to 100%


class Measure(NamedTuple):
    name: str
    accuracy: str  # the share of the same rows that are right


MSE = Measure("mse", "accuracy")
TEST_MSE = Measure("test_mse", "test_accuracy")
LOSS = Measure("mean_loss", "accuracy")
TEST_LOSS = Measure("test_loss", "test_accuracy")


def _main_measure(view: View) -> Measure:
    return LOSS if loss_curves.are_of_the_loss(view) else MSE


def _test_measure(view: View) -> Measure:
    return TEST_LOSS if loss_curves.are_of_the_loss(view) else TEST_MSE


def _has_test_figure(view: View, height: int) -> bool:
    return TEST_MSE.name in view.layout.measures and (
        loss_curves.has_test_curve(view) or height >= ROOM_FOR_ANY_TEST
    )


def _measured(view: View, measure: Measure) -> Request[dict[str, float]]:
    names = [measure.name]
    if measure.accuracy in view.layout.measures:
        names.append(measure.accuracy)
    rows = len(view.scenario.test if measure in (TEST_MSE, TEST_LOSS) else view.scenario.data)
    passes = len(names) if measure in (LOSS, TEST_LOSS) else 1  # accuracy comes free with an MSE
    seconds = view.seconds_for(rows * passes)
    return Request(measure.name, view.key, seconds, lambda: {name: view.update[name] for name in names})


def needs(view: View, width: int, height: int) -> Iterator[Request[Any]]:
    if view.is_whole:
        yield _measured(view, _main_measure(view))
        if _has_test_figure(view, height):
            yield _measured(view, _test_measure(view))
    if view.last_whole:
        yield from loss_curves.needs(view)


def draw(view: View, width: int, height: int) -> Drawing:
    title = view.scenario.train.objective.words.capitalize() if _main_measure(view) is LOSS else "MSE"
    figures = _figures(view, width, height)
    if height <= len(figures) or not view.last_whole:
        return Drawing(title, figures)
    series = loss_curves.series(view)
    if not series:
        return Drawing(title, [*figures, [PENDING]])
    if len(view.runs) > 1 and height - len(figures) <= AXES_FROM_HEIGHT:
        figures = figures[:1]  # the legend matters more than the second figure
    keys = legend(view, view.runs, width, legend_lines(height - len(figures)))
    axis = (0, max(view.last_whole, min(FEWEST_UPDATES, view.timeline.last)))
    plot = Plot(series, axis, width, height - len(figures) - len(keys), may_log=True)
    remarks = ["log"] if plot.is_log else []
    if plot.is_anyone_off_scale:
        remarks.append("top cut")
    corners = (", ".join([*wording, *remarks]) for wording in loss_curves.wordings(view, series))
    corner = first_to_fit(corners, width - cell_len(title) - 2, ", ".join(remarks))
    return Drawing(title, [*figures, *plot.lines("update"), *keys], corner=corner)


def _running_text(view: View) -> str:
    if not view.update.number:
        return "–"
    return show(view.update["running_mse"], view.digits) if view.is_whole else "?"


def _figures(view: View, width: int, height: int) -> list[Line]:
    """Each label has the colour of its curve."""
    running = Span(_running_text(view).ljust(view.digits + FIGURE_MARGIN), "bold")
    if _main_measure(view) is LOSS:
        first = _figure(view, LOSS, Span("all rows ", "accent"))
        second = [Span("running MSE ", "dim"), running]
    else:
        first = [Span("running  ", "accent"), running]
        second = _figure(view, MSE, Span("all rows ", "dim"))
    lines = [[*first, Span("   "), *second]] if width >= TWO_FIGURES_FROM else [first, second]
    if _has_test_figure(view, height):
        label = Span("test     ", "good" if loss_curves.has_test_curve(view) else "dim")
        lines.append(_figure(view, _test_measure(view), label))
    return lines


def _figure(view: View, measure: Measure, label: Span) -> Line:
    if not view.is_whole:
        return [label, Span("?".ljust(view.digits + FIGURE_MARGIN), "bold")]
    values = view.figures.get(_measured(view, measure))
    if values is None:
        return [label, Span("…".ljust(view.digits + FIGURE_MARGIN), "bold")]
    line = [label, Span(show(values[measure.name], view.digits).ljust(view.digits + FIGURE_MARGIN), "bold")]
    if measure.accuracy in values:
        share = values[measure.accuracy]
        line.append(Span(f"{min(share, ALMOST_ALL) if share < 1 else 1:>4.0%}✓", "dim"))
    return line
