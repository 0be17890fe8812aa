"""All that one picture of the landscape shows, as one figure, so that its parts cannot be out of step."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from deltastep.engine.facade import (
    Landscape,
    Outlook,
    Parameter,
    Scenario,
    Timeline,
    Track,
    Window,
    has_same_shape,
    holds_the_same,
    landscape,
    outlook,
    partner_of,
    scenario_after,
    seconds_for_landscape,
    seconds_for_outlook,
    seconds_for_track,
    track,
)

from .figures import Request
from .view import View

ROLE = "landscape"
MOST_WIDENED = 3.0  # times; past this, equal scales would leave the path too small to read


class Scene(NamedTuple):
    last: int
    outlook: Outlook
    scenario: Scenario  # with the edits so far
    landscape: Landscape
    tracks: dict[Timeline, Track]


def axes_of(view: View) -> tuple[Parameter, ...]:
    """The parameter that goes across, and the one that goes up, if there is one."""
    selected = view.selection.parameter
    pinned = view.selection.axis
    if pinned is not None:
        return (selected,) if pinned == selected else (selected, pinned)
    partner = partner_of(view.layout, selected)
    # In a fixed order, so that selecting the partner does not turn the picture over.
    return tuple(sorted([selected, partner], key=lambda each: each.number)) if partner else (selected,)


def _towards_equal_scales(window: Window, aspect: float) -> Window:
    """Only on equal scales does a gradient cross the contours at a right angle."""
    low, high = np.array(window)
    if len(low) == 1:
        return window
    spans = high - low
    wanted = np.array([spans[1] * aspect, spans[0] / aspect]).clip(spans, MOST_WIDENED * spans)
    extra = (wanted - spans) / 2
    return Window(tuple((low - extra).tolist()), tuple((high + extra).tolist()))


@dataclass(frozen=True, eq=False)
class Survey:
    """Makes the scene for a view, from as much of the one before as still holds."""

    view: View
    aspect: float  # the picture's width over its height

    def request(self) -> Request[Scene]:
        view = self.view
        key = (view.timeline, view.last_whole, view.is_whole, axes_of(view), self._timelines(), self.aspect)
        return Request(ROLE, key, self._seconds(), self._scene)

    def latest(self) -> Scene | None:
        """It may be of another update, which is better than a flicker, but never of other axes."""
        scene: Scene | None = self.view.figures.latest(ROLE)
        return scene if scene and scene.landscape.parameters == axes_of(self.view) else None

    def _timelines(self) -> tuple[Timeline, ...]:
        view = self.view
        return tuple(
            run.timeline for run in view.runs if has_same_shape(view.scenario, run.timeline.scenario)
        )

    def _known_track(self, timeline: Timeline) -> Track | None:
        earlier = self.latest()
        return earlier.tracks.get(timeline) if earlier else None

    def _known_outlook(self) -> Outlook | None:
        earlier = self.latest()
        return earlier.outlook if earlier and tuple(earlier.tracks) == self._timelines() else None

    def _known_landscape(self, window: Window) -> Landscape | None:
        view = self.view
        earlier = self.latest()
        if not earlier or earlier.scenario is not scenario_after(view.timeline, view.last_whole):
            return None
        found = earlier.landscape
        return found if found.window == window and holds_the_same(found, view.network) else None

    def _seconds(self) -> float:
        view = self.view
        timelines = self._timelines()
        seconds = sum(
            seconds_for_track(each, min(view.last_whole, each.last), self._known_track(each))
            for each in timelines
        )
        earlier = self.latest()
        surveying = seconds_for_landscape(view.scenario, len(axes_of(view)))
        if not earlier or not self._known_outlook():
            return seconds + surveying + seconds_for_outlook([each.scenario for each in timelines])
        is_within_outlook = max(view.last_whole, earlier.last) <= earlier.outlook.horizon
        window = _towards_equal_scales(earlier.outlook.window, self.aspect)
        return seconds if is_within_outlook and self._known_landscape(window) else seconds + surveying

    @np.errstate(all="ignore")
    def _scene(self) -> Scene:
        view = self.view
        parameters = axes_of(view)
        timelines = self._timelines()
        ahead = self._known_outlook() or outlook([each.scenario for each in timelines], parameters)
        tracks = {
            each: track(each, parameters, view.last_whole, self._known_track(each)) for each in timelines
        }
        window = _towards_equal_scales(ahead.holding(list(tracks.values())), self.aspect)
        scenario = scenario_after(view.timeline, view.last_whole)
        found = self._known_landscape(window) or landscape(scenario, view.network, parameters, window)
        return Scene(view.last_whole, ahead, scenario, found, tracks)
