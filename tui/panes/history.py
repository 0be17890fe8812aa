"""The selected parameter over the run so far."""

import numpy as np

from ..render.canvas import Plot, Series
from ..render.drawing import Drawing, Span
from ..state.view import View
from .mse import FEWEST_UPDATES


def draw(view: View, width: int, height: int) -> Drawing:
    parameter, last = view.session.parameter, view.last_whole
    title, course = f"History of {parameter.name}", view.course("history", parameter.name)
    if course is None:
        return Drawing(title, [[Span("…", "dim")]])
    now = view.update[parameter.name] if view.is_whole else view.update.start_value(parameter)
    updates = np.append(course.updates, last).astype(float)
    series = Series(updates, np.append(course.low, now), np.append(course.high, now), "up")
    plot = Plot([series], (0, max(last, FEWEST_UPDATES)), width, height)
    return Drawing(title, plot.lines("update"))
