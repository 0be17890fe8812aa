"""The running MSE and its curve, beside the MSE over all rows."""

import numpy as np

from deltastep.engine.common.numbers import show
from deltastep.engine.run.timeline import Timeline

from ..render.canvas import Plot, Series
from ..render.drawing import Drawing, Line, Span
from ..state.view import View

FEWEST_UPDATES = 16  # on the axis, so that the first steps do not rescale it
FEWEST_EPOCHS = 6
FEWEST_TEST_ROWS = 3  # for a curve of their own


def draw(view: View, width: int, height: int) -> Drawing:
    update, measures, has_test = (
        view.update,
        view.layout.measures,
        len(view.scenario.test.answered) >= FEWEST_TEST_ROWS,
    )
    running = "–" if not update.number else show(update["running_mse"]) if view.is_whole else "?"
    figures = [
        [Span("running  ", "accent"), Span(f"{running:<13}", "bold")],
        _figure(view, "all rows ", "", "dim"),
    ]
    if "test_mse" in measures and (has_test or height > 7):
        figures.append(_figure(view, "test     ", "test_", "good" if has_test else "dim"))
    if width >= 56:
        figures = [[*figures[0], Span("   "), *figures[1]], *figures[2:]]
    if height <= len(figures) or not view.last_whole:
        return Drawing("MSE", figures)
    # Within an epoch the running mean swings with the rows, so a longer run shows only each epoch's end.
    by_epoch = view.last_whole > FEWEST_EPOCHS * view.scenario.updates_per_epoch > FEWEST_EPOCHS
    original = _original(view)
    series = [
        _running(each, view.last_whole, by_epoch, style)
        for each, style in [*original, (view.session.timeline, "accent")]
    ]
    if has_test and (course := view.course("test curve", "test_mse")):
        series.append(Series(course.updates.astype(float), course.low, course.high, "good"))
    last = max(view.last_whole, min(FEWEST_UPDATES, view.session.timeline.last))
    plot = Plot(series, (0, last), width, height - len(figures), may_log=True)
    corner = ["dim: unedited"] * bool(original) + ["by epoch"] * (by_epoch and (width > 36 or not original))
    return Drawing("MSE", [*figures, *plot.lines("update")], corner=", ".join(corner + ["log"] * plot.is_log))


def _figure(view: View, label: str, prefix: str, style: str) -> Line:
    if not view.is_whole:
        return [Span(label, style), Span("?", "bold")]
    mse = view.measure(f"{prefix}mse")
    line = [Span(label, style), Span("…" if mse is None else f"{show(mse):<13}", "bold")]
    if mse is not None and "accuracy" in view.layout.measures:
        share = view.measure(f"{prefix}accuracy") or 0.0
        line.append(Span(f"{min(share, 0.99) if share < 1 else 1:>4.0%}✓", "dim"))
    return line


def _running(timeline: Timeline, last: int, by_epoch: bool, style: str) -> Series:
    ends, (running, low, high) = timeline.curve.up_to(min(last, timeline.reached))
    return Series(ends.astype(np.float64), low if by_epoch else running, high if by_epoch else running, style)


def _original(view: View) -> list[tuple[Timeline, str]]:
    """The run as it would have gone without the edits, once it differs."""
    original, last = view.session.original, view.last_whole
    if not any(edit.after < last for edit in view.scenario.edits):
        return []
    if original.reached < min(last, original.last):
        seconds = original.seconds_to(last)
        view.session.figures.get("original", (original, last), seconds, lambda: original.reach(last))
    return [(original, "dim")]
