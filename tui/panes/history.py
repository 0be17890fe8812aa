"""The selected parameter over each run so far."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from deltastep.engine.analysis.tracks import has_run_away

from ..render.drawing import PENDING, Drawing
from ..render.plot import FEWEST_UPDATES, Plot, Series
from ..view.courses import Course
from ..view.figures import Request
from ..view.runs import Run
from ..view.scenes import has_same_shape
from ..view.view import View
from .run_marks import last_of, legend, legend_lines, mark_of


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
    if plot.is_anyone_off_scale:
        remarks.append("a run is off the scale")
    if len(courses) < len(view.runs):
        remarks.append("other shapes left out")
    return Drawing(title, [*plot.lines("update"), *keys], corner=", ".join(remarks))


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
