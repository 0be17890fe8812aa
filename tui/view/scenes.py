"""All that one picture of the landscape shows, as one figure, so that its parts cannot be out of step."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from deltastep.engine.analysis.landscape import Landscape, Window, landscape, seconds_for_landscape
from deltastep.engine.analysis.tracks import (
    Outlook,
    Track,
    moves_others,
    outlook,
    seconds_for_outlook,
    seconds_for_track,
    track,
)
from deltastep.engine.facade import Parameter, Scenario, Snapshot, Timeline, scenario_after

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
    partner = _partner(view, selected)
    # In a fixed order, so that selecting the partner does not turn the picture over.
    return tuple(sorted([selected, partner], key=lambda each: each.number)) if partner else (selected,)


def _partner(view: View, selected: Parameter) -> Parameter | None:
    """A parameter that learns: of the same unit if possible, as those two shape one valley."""
    layout = view.layout
    unit = selected.unit or 0
    inputs = len(layout.blocks[selected.layer].sources)
    # Weights pair off with a neighbour: the first with the second, the third with the fourth.
    neighbour = 0 if selected.source is None else selected.source ^ 1
    near = [layout.bias(selected.layer, unit)]
    if neighbour < inputs:
        near.insert(0, layout.weight(selected.layer, unit, neighbour))
    for parameter in filter(None, near):
        if parameter != selected and layout.free[parameter.at]:
            return parameter
    free = np.flatnonzero(layout.free[layout.places])[:2].tolist()
    return next((layout.parameter(number) for number in free if number != selected.number), None)


def has_same_shape(scenario: Scenario, other: Scenario) -> bool:
    """Whether a parameter's name means the same in both."""

    def shape(of: Scenario) -> list[object]:
        blocks = of.layout.blocks
        return [(len(each.sources), each.units, each.biases, each.layer.threshold) for each in blocks]

    return shape(scenario) == shape(other)


def has_same_loss(scenario: Scenario, other: Scenario) -> bool:
    """Whether two networks of one shape have the same loss at the same parameters."""

    def recipe(of: Scenario) -> list[object]:
        train = of.train
        penalty = [train.decay_in_gradient(is_bias) for is_bias in (False, True)] + [train.l1]
        summed = of.batch if train.reduce == "sum" and any(penalty) else 1
        return [train.loss, penalty, summed, [(layer.activation, layer.gain) for layer in of.layers]]

    pairs = ((scenario.data.x, other.data.x), (scenario.data.targets, other.data.targets))
    return recipe(scenario) == recipe(other) and all(
        mine is theirs or np.array_equal(mine, theirs) for mine, theirs in pairs
    )


def _holds_the_same(found: Landscape, network: Snapshot) -> bool:
    """Whether this network's other parameters are those at which the landscape was cut."""
    differs = found.weights != network.weights
    for parameter in found.parameters:
        differs[network.layout.copies(parameter)] = False
    return not differs.any()


def lies_on(found: Landscape, scenario: Scenario, timeline: Timeline, last: int) -> bool:
    """Whether the landscape gives this run's true loss all along its path. If not, the path is a shadow."""
    if moves_others(timeline.scenario, found.parameters):
        return False
    eras = [era for era in timeline.eras.all if era.after <= last]
    if not all(has_same_loss(scenario, era.scenario) for era in eras):
        return False
    return _holds_the_same(found, timeline[0].after)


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
        return found if found.window == window and _holds_the_same(found, view.network) else None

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
