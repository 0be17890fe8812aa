"""The selected parameter over each run so far."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from deltastep.engine.facade import has_run_away, has_same_shape

from ..render.drawing import PENDING, Drawing, cell_len, first_to_fit
from ..render.plot import FEWEST_UPDATES, ROUNDING, Plot, Series, end_labels
from ..view.courses import Course
from ..view.figures import Request
from ..view.runs import Run
from ..view.view import View
from .run_marks import last_of, legend, legend_lines, mark_of

NOISE = 1e-9  # an end of a swing that is this small beside its size is what rounding left of 0
STRETCHES = 64  # a run has at least this many samples, so a stretch holds two


def _courses(view: View) -> dict[Run, Course]:
    """In a network of another shape, the same name would be another parameter."""
    name = view.selection.parameter.name
    return {
        run: Course(f"history {place}", run.timeline, name, last_of(view, run))
        for place, run in enumerate(view.runs)
        if has_same_shape(view.scenario, run.timeline.scenario) and run.timeline.layout.find_parameter(name)
    }


def needs(view: View, width: int, height: int) -> Iterator[Request[Any]]:
    for course in _courses(view).values():
        yield course.request(view.figures)


def draw(view: View, width: int, height: int) -> Drawing:
    title = f"History of {view.selection.parameter.name}"
    courses = _courses(view)
    series = [_series(view, run, course) for run, course in courses.items()]
    if series[0] is None:
        return Drawing(title, [[PENDING]])
    keys = legend(view, list(courses), width, legend_lines(height))
    arrived = [each for each in reversed(series) if each]
    plot = Plot(arrived, (0, max(view.last_whole, FEWEST_UPDATES)), width, height - len(keys))
    remarks = []
    if swing := _swing(view, series[0]):  # it may be too thin to see beside the whole run
        noise = NOISE * (swing[1] - swing[0])
        labels = zip(swing, end_labels(*swing, width), strict=True)
        low, high = ("about 0" if 0 < abs(value) < noise else label for value, label in labels)
        remarks.append(f"now swings from {low} to {high}")
    if plot.is_anyone_off_scale:
        remarks.append("a run is off the scale")
    if len(courses) < len(view.runs):
        remarks.append("other shapes left out")
    corners = (", ".join(remarks[first:]) for first in range(len(remarks)))
    corner = first_to_fit(corners, width - cell_len(title) - 2)
    return Drawing(title, [*plot.lines("update"), *keys], corner=corner)


def _swing(view: View, series: Series) -> tuple[float, float] | None:
    """The range of the latest stretch of updates, if the stretch before it covered much the same."""
    stretch = max(2 * view.scenario.updates_per_epoch, 2 * view.last_whole // STRETCHES)
    age = view.last_whole - series.x
    latest = age < stretch
    earlier = (age >= stretch) & (age < 2 * stretch)
    if view.last_whole < 2 * stretch or not earlier.any():
        return None
    low, high = float(series.low[latest].min()), float(series.high[latest].max())
    shared = min(high, series.high[earlier].max()) - max(low, series.low[earlier].min())
    is_swing = high - low > ROUNDING * abs(high) and shared > (high - low) / 2
    return (low, high) if is_swing else None


def _series(view: View, run: Run, course: Course) -> Series | None:
    band = course.so_far(view.figures)
    if band is None:
        return None
    mark = mark_of(view, run) if len(view.runs) > 1 else ""
    updates = band.updates.astype(float)
    if run.timeline is not view.timeline:
        may_leave = has_run_away(run.timeline, course.last)
        return Series(updates, band.low, band.high, run.style, mark, may_leave=may_leave)
    # The last sample may lie some updates back.
    parameter = view.selection.parameter
    now = view.update[parameter.name] if view.is_whole else view.update.start_value(parameter)
    style = run.style if mark else "up"
    return Series(
        np.append(updates, course.last), np.append(band.low, now), np.append(band.high, now), style, mark
    )
