"""The app's screen as a replay shows it, to a reader who has none of its keys."""

from ..panes.arrangement import is_boxed
from ..panes.page import Page
from ..panes.table import Place, pane_at
from ..render.drawing import Line, frame_size, framed
from .camera import Camera, Size

MOST_UNFOLDED = 18  # lines; more would shrink every frame


def without_keys(camera: Camera, size: Size) -> list[Line]:
    """The header, the panes and the timeline. The note becomes a caption."""
    page = camera.page(size)
    top = min(area.rows.start for area in page.places.values())
    timeline = max(area.rows.stop for area in page.places.values())
    lines = page.lines[: timeline + 1]
    if unfolded := _unfolded(camera, page, Size(size.columns, timeline - top)):
        rows = page.places[pane_at(Place.BOTTOM).name].rows
        lines[rows.start : rows.stop] = unfolded
    return [lines[0], *lines[top:]]


def _unfolded(camera: Camera, page: Page, body: Size) -> list[Line] | None:
    """Arithmetic that would have to be scrolled gets the whole width, and the lines that it needs."""
    name = pane_at(Place.BOTTOM).name
    area = page.places.get(name)
    if area is None:
        return None
    beside = [other for other in page.places.values() if set(other.rows) & set(area.rows)]
    if any(other.rows != area.rows for other in beside):  # a side column, which must not be cut in two
        return None
    boxed = is_boxed(*body)
    frame = frame_size(boxed)
    height = len(area.rows) - frame.lines
    # Its corner counts the lines that are hidden.
    if not camera.drawing(name, Size(len(area.columns) - frame.columns, height)).corner:
        return None
    while True:
        drawing = camera.drawing(name, Size(body.columns - frame.columns, height))
        if not drawing.corner or height >= MOST_UNFOLDED:
            return framed(drawing, body.columns, height + frame.lines, boxed=boxed, has_focus=False)
        height += 1
