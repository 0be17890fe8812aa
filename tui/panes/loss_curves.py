"""The curves of the MSE pane: one for each run, and the test rows' for the run on show."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

from deltastep.engine.facade import has_run_away, is_cheap_to_watch, reports_its_loss

from ..render.plot import FEWEST_UPDATES, Series
from ..view.courses import Course
from ..view.figures import Request
from ..view.runs import Run
from ..view.view import View
from .run_marks import last_of, mark_of

FEWEST_EPOCHS = 6  # with more, the swings within them run together
TEST_STYLE = "good"
TEST_MARK = "t"


@lru_cache(maxsize=1)  # a paint asks many times, and the answer looks at every input's name
def are_of_the_loss(view: View) -> bool:
    """Runs with different losses can be compared only by their MSE."""
    return all(reports_its_loss(run.timeline.scenario) for run in view.runs)


def has_test_curve(view: View) -> bool:
    return view.scenario.has_enough_test_rows


def _is_by_epoch(view: View, run: Run) -> bool:
    """Then the curve joins the ends of epochs, and the swing within them is a band about it."""
    per_epoch = run.timeline.scenario.updates_per_epoch
    is_long = last_of(view, run) > max(FEWEST_EPOCHS * per_epoch, FEWEST_UPDATES)
    return not are_of_the_loss(view) and per_epoch > 1 and is_long


def course_of(view: View, run: Run) -> Course | None:
    """What has to be sampled: the loss, or the running MSE's swing. The timeline keeps the rest itself."""
    role = f"loss curve {view.runs.index(run)}"
    if are_of_the_loss(view):
        return Course(role, run.timeline, "mean_loss", last_of(view, run))
    if _is_by_epoch(view, run) and is_cheap_to_watch(run.timeline.scenario):
        return Course(role, run.timeline, "running_mse", last_of(view, run))
    return None


def course_of_test_rows(view: View) -> Course:
    name = "test_loss" if are_of_the_loss(view) else "test_mse"
    return Course("test curve", view.timeline, name, view.last_whole)


def needs(view: View) -> Iterator[Request[Any]]:
    for place, run in enumerate(view.runs):
        timeline = run.timeline
        last = last_of(view, run)
        if timeline.reached < last:
            reach = partial(timeline.reach, last)
            yield Request(f"reach {place}", (timeline, last), timeline.seconds_to(last), reach)
        if course := course_of(view, run):
            yield course.request(view.figures)
    if has_test_curve(view):
        yield course_of_test_rows(view).request(view.figures)


def series(view: View) -> list[Series]:
    """Those that have arrived, from the back to the front."""
    found = [each for run in reversed(view.runs) for each in _series_of(view, run)]
    if has_test_curve(view) and (band := course_of_test_rows(view).so_far(view.figures)):
        found.append(Series(band.updates.astype(float), band.low, band.high, TEST_STYLE, TEST_MARK))
    return found


def _series_of(view: View, run: Run) -> Iterator[Series]:
    timeline = run.timeline
    last = min(last_of(view, run), timeline.reached)
    may_leave = timeline is not view.timeline and has_run_away(timeline, last)
    mark = mark_of(view, run) if len(view.runs) > 1 else ""
    styled = partial(Series, style=run.style, mark=mark, may_leave=may_leave)
    course = course_of(view, run)
    if course and (band := course.so_far(view.figures)):
        yield styled(band.updates.astype(float), band.low, band.high, is_swing=not are_of_the_loss(view))
    if are_of_the_loss(view):
        return
    ends, (running, low, high) = timeline.curve.up_to(last)
    if _is_by_epoch(view, run) or timeline.scenario.updates_per_epoch == 1:
        yield styled(ends.astype(float), low, high)
    else:
        yield styled(ends.astype(float), running, running)


def wordings(view: View, drawn: list[Series]) -> list[list[str]]:
    """What the corner may say of the curves, the longest first."""
    if not any(_is_by_epoch(view, run) for run in view.runs):
        return [[]]
    if any(each.is_swing for each in drawn):
        return [["band: the range within epochs"], ["range in epochs"], ["range"]]
    return [["at epoch ends only"], ["epoch ends"]]
