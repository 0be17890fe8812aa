"""The selected parameter over the run so far."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..render.drawing import PENDING, Drawing
from ..render.plot import Plot, Series
from ..view.courses import Course
from ..view.figures import Request
from ..view.view import View
from .mse import FEWEST_UPDATES


def _course(view: View) -> Course:
    return Course("history", view.timeline, view.selection.parameter.name, view.last_whole)


def needs(view: View, width: int, height: int) -> Iterator[Request[Any]]:
    yield _course(view).request(view.figures)


def draw(view: View, width: int, height: int) -> Drawing:
    parameter = view.selection.parameter
    title = f"History of {parameter.name}"
    course = _course(view).so_far(view.figures)
    if course is None:
        return Drawing(title, [[PENDING]])
    now = view.update[parameter.name] if view.is_whole else view.update.start_value(parameter)
    updates = np.append(course.updates, view.last_whole).astype(float)
    series = Series(updates, np.append(course.low, now), np.append(course.high, now), "up")
    plot = Plot([series], (0, max(view.last_whole, FEWEST_UPDATES)), width, height)
    return Drawing(title, plot.lines("update"))
