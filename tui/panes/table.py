"""Each pane, declared once. The page, the arrangement, the action table and the focus all read this."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import Any, NamedTuple

from ..render.drawing import Drawing
from ..view.figures import Request
from ..view.runs import UNEDITED
from ..view.view import View
from . import (
    error,
    gradients,
    history,
    inputs,
    landscape,
    mse,
    network,
    prediction_map,
    problem,
    runs,
    trial,
    weights,
    why,
)

ALL_LINES = 1000
LINES_OF_FIGURES = 3


class Place(Enum):
    TOP_LEFT = auto()
    TOP_RIGHT = auto()
    MIDDLE = auto()
    BOTTOM = auto()
    CORNER = auto()
    # Pictures go in the side column of a large terminal. In a small one they take the place of…
    OVER_MIDDLE = auto()
    OVER_MIDDLE_AND_BOTTOM = auto()


class Arrows(Enum):
    """What ↑ and ↓ move through while a pane has the focus."""

    PARAMETERS = auto()
    UNITS = auto()
    ROWS = auto()
    LINES = auto()


def _never(_: View) -> bool:
    return False


def _always(_: View) -> bool:
    return True


class Pane(NamedTuple):
    name: str
    draw: Callable[[View, int, int], Drawing]  # for a width and a height
    place: Place
    needs: Callable[[View, int, int], Iterable[Request[Any]]] | None = None  # the figures that it draws
    arrows: Arrows | None = None
    keeps_scroll: bool = False  # from one update to the next
    key: str = ""  # calls it up
    help: str = ""
    # On a large terminal:
    is_at_the_side: Callable[[View], bool] = _never  # unasked
    fills_spare_room: Callable[[View], bool] = _never
    wanted_lines: Callable[[View], int] | None = None  # more are of no use to it
    is_a_slide: bool = False  # called up, it may take the whole width, and the top panes' lines

    @property
    def is_focusable(self) -> bool:
        return self.arrows is not None


def _try_is_at_the_side(view: View) -> bool:
    return len(view.scenario.test) > 0 and not prediction_map.is_worth_showing(view)


def _has_a_past(view: View) -> bool:
    return view.last_whole > 0


def _lines_of_the_mse(view: View) -> int:
    if _has_a_past(view):
        return ALL_LINES
    return LINES_OF_FIGURES if view.is_whole else 0


def _is_comparing(view: View) -> bool:
    return any(run.label != UNEDITED for run in view.runs[1:])


def _landscape_is_at_the_side(view: View) -> bool:
    """Where it is the whole of the loss, and there are paths to compare on it."""
    return _is_comparing(view) and view.layout.parameter_count <= 2


def _draw_why(view: View, width: int, height: int) -> Drawing:
    return why.draw(view, width, height) if view.update.number else problem.draw(view, width, height)


# In the order of Tab, and of the side column. Spare room is filled from the end.
_DECLARED = (
    Pane("weights", weights.draw, Place.MIDDLE, weights.needs, Arrows.PARAMETERS, keeps_scroll=True),
    Pane("why", _draw_why, Place.BOTTOM, why.needs, Arrows.LINES),
    Pane("inputs", inputs.draw, Place.TOP_LEFT, arrows=Arrows.ROWS),
    Pane("error", error.draw, Place.TOP_RIGHT, arrows=Arrows.UNITS),
    Pane("mse", mse.draw, Place.CORNER, mse.needs, wanted_lines=_lines_of_the_mse),
    Pane(
        "landscape",
        landscape.draw,
        Place.OVER_MIDDLE_AND_BOTTOM,
        landscape.needs,
        key="L",
        help="Landscape of the loss",
        is_at_the_side=_landscape_is_at_the_side,
        is_a_slide=True,
    ),
    Pane(
        "network",
        network.draw,
        Place.OVER_MIDDLE,
        arrows=Arrows.UNITS,
        key="d",
        help="Diagram of the network",
        is_at_the_side=lambda view: not _landscape_is_at_the_side(view),
        fills_spare_room=_always,
        wanted_lines=lambda view: network.wanted_size(view)[1],
        is_a_slide=True,
    ),
    Pane(
        "map",
        prediction_map.draw,
        Place.OVER_MIDDLE_AND_BOTTOM,
        prediction_map.needs,
        key="m",
        help="Map or fitted curve",
        is_at_the_side=lambda view: (
            prediction_map.is_worth_showing(view) and not _landscape_is_at_the_side(view)
        ),
        fills_spare_room=prediction_map.is_worth_showing,
    ),
    # The action of the same name calls it up, as it also asks for an input.
    Pane(
        "try",
        trial.draw,
        Place.OVER_MIDDLE_AND_BOTTOM,
        trial.needs,
        Arrows.LINES,
        keeps_scroll=True,
        is_at_the_side=_try_is_at_the_side,
        fills_spare_room=trial.is_worth_showing,
    ),
    Pane(
        "history",
        history.draw,
        Place.OVER_MIDDLE,
        history.needs,
        key="v",
        help="History of the weight",
        fills_spare_room=_has_a_past,
    ),
    Pane(
        "gradients",
        gradients.draw,
        Place.OVER_MIDDLE,
        gradients.needs,
        key="z",
        help="Gradient sizes by layer",
        is_at_the_side=lambda view: (
            gradients.has_something_to_show(view) and not prediction_map.is_worth_showing(view)
        ),
        fills_spare_room=gradients.has_something_to_show,
        wanted_lines=gradients.wanted_lines,
    ),
    Pane(
        "runs",
        runs.draw,
        Place.OVER_MIDDLE,
        runs.needs,
        key="R",
        help="The compared runs",
        fills_spare_room=_is_comparing,
        wanted_lines=runs.wanted_lines,
    ),
)
PANES = {pane.name: pane for pane in _DECLARED}


def pane_at(place: Place) -> Pane:
    return next(pane for pane in _DECLARED if pane.place is place)
