"""The way that a run takes through one or two of its parameters, and a window that holds it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..common.arrays import Flags, Floats, Integers
from ..common.numbers import MOST_UPDATES
from ..kernel import compiler
from ..model.layout import Parameter
from ..model.scenario import Scenario
from ..run.machine import update_work
from ..run.timeline import Timeline
from .landscape import Window, bottom_of_bowl, is_quadratic, landscape
from .readings import parameters_set_after

EVERY_STEP_UP_TO = 1024
SPARSE_POINTS = 10_000  # from there to the longest run
RECENT_STEPS = 32  # these are always kept, so that a bounce shows however late it comes
LOOK_AHEAD_WORK = 1e6  # a fifth of a second, even before the kernel is compiled
FEWEST_AHEAD = 16
SECONDS_A_TRACK = 3e-4  # to start a replay, however short
RUNAWAY_GROWTH = 4  # times the first epoch's MSE
FIRST_MOVES = range(2, 9)  # an epoch's updates, within these bounds, set the scale of a runaway's window
RUNAWAY_REACH = 1.5  # times those first moves
MARGIN = 0.15  # around the tracks, as a share of their range
STILL = 1e-9  # a parameter that moves by less than this share of itself has no range of its own
LARGEST = 1e100  # beyond this, a squared error could overflow

# The gaps grow steadily, so the points cannot keep in step with an epoch and hide its swing.
_SPARSE = np.geomspace(EVERY_STEP_UP_TO, MOST_UPDATES, SPARSE_POINTS).astype(np.int64)
_KEPT = np.union1d(np.arange(EVERY_STEP_UP_TO), _SPARSE)


@dataclass(frozen=True, eq=False)
class Track:
    timeline: Timeline
    parameters: tuple[Parameter, ...]
    updates: Integers
    points: Floats  # a row for each update, and a column for each parameter

    @property
    def length(self) -> float:
        return float(np.nansum(np.abs(np.diff(self.points, axis=0))))

    def departures(self) -> Floats:
        """Where the next update starts from each point. That is elsewhere if the user set a parameter."""
        points = self.points.copy()
        for after in self.timeline.eras.starts[1:]:
            edited = parameters_set_after(self.timeline, after)
            for column, parameter in enumerate(self.parameters):
                if parameter in edited:
                    points[self.updates == after, column] = edited[parameter]
        return points

    def steps(self) -> tuple[Floats, Floats]:
        """The start and the end of each update that is known. Points with a gap between make no step."""
        is_step = np.diff(self.updates) == 1
        return self.departures()[:-1][is_step], self.points[1:][is_step]


def _marks(last: int) -> Integers:
    first_recent = max(last - RECENT_STEPS, 0)
    return np.concatenate([_KEPT[: np.searchsorted(_KEPT, first_recent)], np.arange(first_recent, last + 1)])


def _are_missing(marks: Integers, known: Track | None) -> Flags:
    if known is None:
        return np.ones(len(marks), np.bool_)
    return np.asarray(known.updates.take(np.searchsorted(known.updates, marks), mode="clip") != marks)


def seconds_for_track(timeline: Timeline, last: int, known: Track | None) -> float:
    marks = _marks(last)
    missing = marks[_are_missing(marks, known)]
    if not len(missing):
        return 0.0
    work = (last - int(missing[0]) + len(missing)) * update_work(timeline.scenario)
    return SECONDS_A_TRACK + timeline.seconds_to(last) + compiler.seconds(work)


def track(
    timeline: Timeline, parameters: tuple[Parameter, ...], last: int, known: Track | None = None
) -> Track:
    """Up to update `last`, or the end of the run. What an earlier track of them knows is used again."""
    marks = _marks(timeline.reach(last))
    points = np.empty((len(marks), len(parameters)))
    is_missing = _are_missing(marks, known)
    if known:
        points[~is_missing] = known.points[np.searchsorted(known.updates, marks[~is_missing])]
    if is_missing.any():
        values = [timeline.layout.value(parameter.name) for parameter in parameters]
        points[is_missing] = np.column_stack(timeline.columns(values, marks[is_missing]))
    return Track(timeline, parameters, marks, points)


def has_run_away(timeline: Timeline, last: int) -> bool:
    """Whether the error has grown far past its start by this update, as far as the run is known."""
    last = min(last, timeline.reached)
    if timeline.ending == "diverged" and last == timeline.last:
        return True
    _, (_, _, highest) = timeline.curve.up_to(last)
    at_epoch_ends = highest[highest >= 0]
    return bool(len(at_epoch_ends) and at_epoch_ends[-1] > RUNAWAY_GROWTH * at_epoch_ends[0])


class Outlook(NamedTuple):
    """A window that is chosen by looking ahead, so that it stays still while the user steps."""

    window: Window
    horizon: int  # the update up to which it holds every run that does not run away

    def holding(self, tracks: Sequence[Track]) -> Window:
        """The window, doubled as often as the updates past the horizon need."""
        low, high = np.array(self.window)
        for each in tracks:
            later = each.points[each.updates > self.horizon]
            if not len(later) or has_run_away(each.timeline, int(each.updates[-1])):
                continue
            later = np.nan_to_num(later).clip(-LARGEST, LARGEST)
            while (is_short := later.min(axis=0) < low).any():
                low = np.where(is_short, low - (high - low), low)
            while (is_short := later.max(axis=0) > high).any():
                high = np.where(is_short, high + (high - low), high)
        return Window(tuple(low.tolist()), tuple(high.tolist()))


def _horizon(scenarios: Sequence[Scenario]) -> int:
    return max(int(LOOK_AHEAD_WORK / max(map(update_work, scenarios))), FEWEST_AHEAD)


def seconds_for_outlook(scenarios: Sequence[Scenario]) -> float:
    horizon = _horizon(scenarios)
    work = sum(min(horizon, each.planned_updates) * update_work(each) for each in scenarios)
    return compiler.seconds(3 * work) + 10 * SECONDS_A_TRACK * len(scenarios)


@np.errstate(all="ignore")
def outlook(scenarios: Sequence[Scenario], parameters: tuple[Parameter, ...]) -> Outlook:
    """It runs timelines of its own, so that looking ahead gives away nothing on the user's."""
    horizon = _horizon(scenarios)
    tracks = [track(Timeline(scenario), parameters, horizon) for scenario in scenarios]
    points = np.concatenate([_worth_showing(each) for each in tracks])
    window = _around(points)
    first = tracks[0].timeline
    scenario = first.scenario
    if is_quadratic(scenario) and not moves_others(scenario, parameters):
        # A slow run should be seen to fall short of the bottom.
        bottom = bottom_of_bowl(landscape(scenario, first.present(first[0]), parameters, window))
        if bottom is not None:
            window = _around(np.vstack([points, bottom]))
    return Outlook(window, horizon)


def moves_others(scenario: Scenario, parameters: tuple[Parameter, ...]) -> bool:
    """Whether any other parameter may change in the course of the run."""
    layout = scenario.layout
    edited = (layout.find_parameter(edit.key) for edit in scenario.edits)
    if any(parameter and parameter not in parameters for parameter in edited):
        return True
    free_among_them = sum(layout.free[parameter.at] for parameter in parameters)
    return bool(np.count_nonzero(layout.free[layout.places]) > free_among_them)


def _worth_showing(whole: Track) -> Floats:
    """All of a track. Of one that runs away, only the first bounces: the rest would dwarf the valley."""
    points = whole.points
    if not has_run_away(whole.timeline, int(whole.updates[-1])):
        return np.concatenate([points, whole.departures()])
    scenario = whole.timeline.scenario
    moves = min(max(scenario.updates_per_epoch, FIRST_MOVES[0]), FIRST_MOVES[-1])
    last_edit = max((edit.after for edit in scenario.edits), default=0)
    distances = np.nan_to_num(np.abs(points - points[0]).max(axis=1), nan=np.inf)
    reach = RUNAWAY_REACH * distances[whole.updates <= last_edit + moves].max()
    return np.asarray(points[np.maximum.accumulate(distances) <= reach])


def _around(points: Floats) -> Window:
    points = points[np.isfinite(points).all(axis=1)].clip(-LARGEST, LARGEST)
    low = points.min(axis=0)
    high = points.max(axis=0)
    size = np.maximum(np.abs(low), np.abs(high))
    margin = np.where(high - low > STILL * size, MARGIN * (high - low), np.maximum(size, 1.0))
    return Window(tuple((low - margin).tolist()), tuple((high + margin).tolist()))
