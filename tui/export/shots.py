"""Which positions an export of a range shows."""

import math
from collections.abc import Iterator

from ..state.cursor import Position
from .camera import Camera


def stretch(camera: Camera, first: Position, last: Position) -> Iterator[Position]:
    """The calculations of each update and then that update as a whole, up to `last` or the run's end."""
    position = first
    while lies_after(last, position):
        yield position
        camera.aim(position)
        if position.inside is not None:
            following = camera.step_inside()
            position = following if following.number == position.number else Position(position.number)
        elif camera.session.cursor.is_at_end:
            return
        else:
            position = first_calculation(camera, position.number + 1)
    yield last


def whole_updates(camera: Camera, first: int, last: int) -> Iterator[Position]:
    for number in range(first, last + 1):
        yield Position(number)
        camera.aim(Position(number))
        if camera.session.cursor.is_at_end:
            return


def first_calculation(camera: Camera, number: int) -> Position:
    camera.aim(Position(number))
    return camera.step_inside() if number else Position(0)


def lies_after(position: Position, other: Position) -> bool:
    return _order(position) > _order(other)


def _order(position: Position) -> tuple[int, float]:
    """An update as a whole comes after its calculations."""
    return position.number, math.inf if position.inside is None else position.inside
