"""Each pane, declared once. The page, the arrangement, the action table and the focus all read this."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import Any, NamedTuple

from ..render.drawing import Drawing
from ..view.figures import Request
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
    runs,
    trial,
    weights,
    why,
)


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
    is_at_the_side: Callable[[View], bool] = _never  # unasked, where there is a side column
    fills_spare_room: Callable[[View], bool] = _never

    @property
    def is_focusable(self) -> bool:
        return self.arrows is not None


def _try_is_at_the_side(view: View) -> bool:
    return len(view.scenario.test) > 0 and not prediction_map.is_worth_showing(view)


# In the order of Tab, and of the side column. Spare room is filled from the end.
_DECLARED = (
    Pane("weights", weights.draw, Place.MIDDLE, weights.needs, Arrows.PARAMETERS, keeps_scroll=True),
    Pane("why", why.draw, Place.BOTTOM, why.needs, Arrows.LINES),
    Pane("inputs", inputs.draw, Place.TOP_LEFT, arrows=Arrows.ROWS),
    Pane("error", error.draw, Place.TOP_RIGHT, arrows=Arrows.UNITS),
    Pane("mse", mse.draw, Place.CORNER, mse.needs),
    Pane(
        "network",
        network.draw,
        Place.OVER_MIDDLE,
        arrows=Arrows.UNITS,
        key="d",
        help="Diagram of the network",
        is_at_the_side=_always,
        fills_spare_room=_always,
    ),
    Pane(
        "map",
        prediction_map.draw,
        Place.OVER_MIDDLE_AND_BOTTOM,
        prediction_map.needs,
        key="m",
        help="Map or fitted curve",
        is_at_the_side=prediction_map.is_worth_showing,
    ),
    Pane(
        "landscape",
        landscape.draw,
        Place.OVER_MIDDLE_AND_BOTTOM,
        landscape.needs,
        key="L",
        help="Landscape of the loss",
    ),
    Pane("runs", runs.draw, Place.OVER_MIDDLE, runs.needs, key="R", help="The compared runs"),
    Pane(
        "gradients",
        gradients.draw,
        Place.OVER_MIDDLE,
        gradients.needs,
        key="z",
        help="Gradient sizes by layer",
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
        fills_spare_room=_always,
    ),
)
PANES = {pane.name: pane for pane in _DECLARED}


def pane_at(place: Place) -> Pane:
    return next(pane for pane in _DECLARED if pane.place is place)
