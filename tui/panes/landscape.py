"""The loss over one or two parameters, with each run's path and the present step."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from deltastep.engine.common.arrays import Floats
from deltastep.engine.facade import Landscape, Track, bottom_of_bowl, lies_on

from ..render.canvas import DOTS_ACROSS, DOTS_DOWN
from ..render.drawing import PENDING, Drawing, Line, Span, cell_len, cut, first_to_fit, paragraph, right
from ..render.plot import AXIS_WIDTH, end_labels, x_axis
from ..render.relief import Ground, Relief
from ..view.figures import Request
from ..view.runs import Run
from ..view.scenes import Scene, Survey, axes_of
from ..view.view import View
from . import landscape_notes
from .run_marks import legend, mark_of

LEAST_WIDTH = 24
LEAST_HEIGHT = 7
ROOMY_FROM = 12  # lines, from which the notes and the legend may each take two
SHADOW_SPACING = 4  # dots
MOST_JOINED = 128  # at each end of a path; the steps between are points, as their lines would fill the valley
CURVE_POINTS = 161
STEP_STYLE = "text bold"
# By the side of the window that a point lies beyond: [below, level, above][left, level, right].
OFF_THE_MAP = ("↙↓↘", "← →", "↖↑↗")


def _survey(view: View, width: int, height: int) -> Survey:
    lines = height - 1 - _note_lines(view, height) - int(len(view.runs) > 1)
    return Survey(view, max(width - AXIS_WIDTH, 1) * DOTS_ACROSS / (max(lines, 1) * DOTS_DOWN))


def _note_lines(view: View, height: int) -> int:
    """They do not depend on the update, so that the picture keeps its size."""
    is_slice = view.layout.parameter_count > len(axes_of(view))
    if is_slice:
        return 2 if height >= ROOMY_FROM else 1
    scenario = view.scenario
    return int(scenario.batch < len(scenario.data) or view.layout.is_perceptron)


def needs(view: View, width: int, height: int) -> Iterator[Request[Any]]:
    if width >= LEAST_WIDTH and height >= LEAST_HEIGHT:
        yield _survey(view, width, height).request()


def draw(view: View, width: int, height: int) -> Drawing:
    title = landscape_notes.title(view, [parameter.name for parameter in axes_of(view)])
    if width < LEAST_WIDTH or height < LEAST_HEIGHT:
        return Drawing(title, paragraph("The landscape needs more room.", width))
    scene = _survey(view, width, height).latest()
    if scene is None or view.timeline not in scene.tracks:
        return Drawing(title, [[PENDING]])
    if not np.isfinite(scene.landscape.losses).all():
        return Drawing(title, paragraph("The loss is not finite here.", width))
    runs = [run for run in view.runs if run.timeline in scene.tracks]
    shadows = [run for run in runs if not lies_on(scene.landscape, scene.scenario, run.timeline, scene.last)]
    keys = legend(view, runs, width, 2 if height >= ROOMY_FROM else 1)
    room = _note_lines(view, height)
    notes = landscape_notes.notes(view, scene, bool(shadows and scene.last), width, max(room, 1))
    notes += [[] for _ in range(room - len(notes))]
    picture = _Picture(view, scene, width - AXIS_WIDTH, height - 1 - len(keys) - len(notes))
    # The longest path goes at the back, where it hides no other.
    for run in sorted(runs, key=lambda run: -scene.tracks[run.timeline].length):
        picture.draw_path(run, is_shadow=run in shadows)
        if run is view.runs[0]:
            picture.draw_present_step(is_shadow=run in shadows)
    picture.mark_bottom()
    for run in reversed(runs):
        picture.mark_position(run, is_shadow=run in shadows)
    corner = first_to_fit(picture.corners(), width - cell_len(title) - 3)
    return Drawing(title, [*picture.lines(), *keys, *notes], corner=corner)


@lru_cache(maxsize=2)
def _ground(found: Landscape, width: int, height: int) -> Ground:
    across = width * DOTS_ACROSS
    down = height * DOTS_DOWN
    if len(found.parameters) == 1:
        return Ground(np.zeros((down, across)))
    return Ground(found.resampled((across, down)).T[::-1], found.is_stepped)


def _joined(steps: Floats) -> Floats:
    """The first steps, which are the long ones, and the latest."""
    return np.concatenate([steps[:MOST_JOINED], steps[MOST_JOINED:][-MOST_JOINED:]])


class _Picture:
    """Two parameters make a map. One makes a curve, with the loss going up."""

    def __init__(self, view: View, scene: Scene, width: int, height: int) -> None:
        self.view = view
        self.scene = scene
        self.found = scene.landscape
        self.is_curve = len(self.found.parameters) == 1
        self.relief = Relief(_ground(self.found, width, height))
        self.is_anyone_outside = False
        bottom = bottom_of_bowl(self.found)
        self.bottom = bottom if bottom is not None and self.found.window.holds(bottom) else None
        self.low = self.found.window.low[-1]
        self.high = self.found.window.high[-1]
        if self.is_curve:
            losses = self.found.resampled((CURVE_POINTS,))
            self.low = 0.0
            self.high = float(losses.max()) or 1.0
            self.curve = np.column_stack([np.linspace(0, 1, CURVE_POINTS), (losses / self.high).clip(0, 1)])
            self.relief.segments(self.curve[:-1], self.curve[1:], "dim")

    def _places(self, points: Floats, is_shadow: bool = False) -> Floats:
        """On a curve, a shadow lies on the floor: the curve's height there was never its loss."""
        shares = self.found.window.shares(points)
        if not self.is_curve:
            return shares
        across = shares[..., 0]
        up = np.interp(across, self.curve[:, 0], self.curve[:, 1], left=np.nan, right=np.nan)
        return np.stack([across, np.zeros_like(up) if is_shadow else up], axis=-1)

    def _track(self, run: Run) -> Track:
        return self.scene.tracks[run.timeline]

    def draw_path(self, run: Run, is_shadow: bool) -> None:
        track = self._track(run)
        starts, ends = (self._places(_joined(part), is_shadow) for part in track.steps())
        places = self._places(track.points, is_shadow)
        dots = np.concatenate([places, self.relief.along(starts, ends)])
        self.relief.points(dots, run.style, SHADOW_SPACING if is_shadow else 1)
        self.relief.mark(places[0], "+", f"{run.style} bold")

    def draw_present_step(self, is_shadow: bool) -> None:
        """Inside an update, as much of it as has been calculated."""
        view = self.view
        update = view.update
        if not update.number or self.scene.last != view.last_whole:
            return
        parameters = self.found.parameters
        before = np.array([[update.start_value(each) for each in parameters]])
        after = [
            update[each.name] if view.has_moved(each) else update.start_value(each) for each in parameters
        ]
        start = self._places(before, is_shadow)
        self.relief.segments(start, self._places(np.array([after]), is_shadow), STEP_STYLE)
        if view.is_whole:
            self.relief.mark(start[0], "∘", STEP_STYLE)

    def mark_bottom(self) -> None:
        if self.bottom is not None:
            self.relief.mark(self._places(self.bottom), "×", "text bold")

    def mark_position(self, run: Run, is_shadow: bool) -> None:
        point = self._track(run).departures()[-1]
        style = f"{run.style} bold"
        if self.found.window.holds(point):
            # A slice is cut through the run on show, so that one always stands on it.
            place = self._places(point, is_shadow and run is not self.view.runs[0])
            self.relief.mark(place, mark_of(self.view, run), style)
            return
        self.is_anyone_outside = True
        place = self.found.window.shares(point)
        if np.isnan(place).any():
            return
        if self.is_curve:
            place = np.append(place, 1.0)
        column, row = 1 + (place > 1).astype(int) - (place < 0)
        edge = place.clip(0, 1)
        self.relief.mark(edge, OFF_THE_MAP[row][column], style)
        if len(self.view.runs) > 1:
            inward = (1 if edge[0] < 1 / 2 else -1) / (self.relief.ground.width - 1)
            self.relief.mark(edge + np.array([inward, 0]), mark_of(self.view, run), style)

    def corners(self) -> list[str]:
        """The longest first."""
        if self.scene.last != self.view.last_whole:
            return [f"still at update {self.scene.last:,}", "…"]
        if self.is_anyone_outside:
            return ["+ start, arrow: off the map", "arrow: off the map", "off the map"]
        if not self.is_curve and not self.relief.ground.levels:
            return [f"nearly flat, at {end_labels(0, float(self.found.losses.max()))[1]}", "flat"]
        keys = ["+ start", "∘ one step ago"] if self.scene.last else []
        if self.bottom is not None:
            keys.insert(0, "× lowest")
        if len(self.view.runs) == 1:
            keys.insert(0, "● now")
        return ["  ".join(keys[:count]) for count in range(len(keys), 0, -1)]

    def lines(self) -> list[Line]:
        found = self.found
        rows = self.relief.lines()
        bottom, top = end_labels(self.low, self.high)
        name = "loss" if self.is_curve else found.parameters[1].name
        labels = {
            len(rows) // 2: Span(right(cut(name, AXIS_WIDTH - 1), AXIS_WIDTH - 1), "bold"),
            0: Span(right(top, AXIS_WIDTH - 1), "dim"),
            len(rows) - 1: Span(right(bottom, AXIS_WIDTH - 1), "dim"),
        }
        blank = Span(" " * (AXIS_WIDTH - 1))
        lines = [
            [labels.get(place, blank), Span("┤" if place in (0, len(rows) - 1) else "│", "edge"), *row]
            for place, row in enumerate(rows)
        ]
        first, last = end_labels(found.window.low[0], found.window.high[0])
        return [*lines, x_axis(first, last, found.parameters[0].name, self.relief.ground.width, "bold")]
