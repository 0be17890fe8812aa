"""Going from stop to stop of a tour, and marking new stops."""

from deltastep.engine.facade import Stop, name_of

from ..view.selection import HOME_PANE
from ..view.status import Message, TourStop
from .session import Session

PANE_OF_VIEW = {"diagram": "network"}  # where a view's name is not its pane's
_AS_MATRICES = "matrix"


def show_stop(session: Session, index: int) -> None:
    stop = session.tour[index]
    session.stop_index = index
    session.jump(stop.at, stop.step or None)
    is_matrix = stop.view == _AS_MATRICES
    session.choose(
        picture=None if is_matrix else PANE_OF_VIEW.get(stop.view, stop.view) or None,
        notation="matrix" if is_matrix else session.scenario.notation,
        focus=HOME_PANE,
        unit=None,
        axis=None,
        scrolls={},
        follows_notes=not stop.select,
    )
    layout = session.layout
    first, _, second = stop.select.partition(", ")
    if parameter := layout.find_parameter(first) or layout.find_parameter(first.lower()):
        session.choose(
            parameter=parameter, axis=layout.find_parameter(second) or layout.find_parameter(second.lower())
        )
    else:
        session.choose(unit=layout.units.get(first))


def move_stop(session: Session, direction: int) -> None:
    """On from the last stop that was shown, wherever a question has led since. Back returns to it first."""
    session.settle()
    index = session.stop_index
    if index is None:
        index = -1 if direction > 0 else 0
    elif direction < 0 and not session.wanted and not _is_at(session, session.tour[index]):
        index += 1
    if index + direction >= len(session.tour):
        session.message = Message("That was the last stop of the tour. PgUp goes back.")
    else:
        show_stop(session, max(index + direction, 0))


def _is_at(session: Session, stop: Stop) -> bool:
    if min(stop.at, session.timeline.last) != session.number:
        return False
    return session.cursor.inside == session.place_named(stop.step or None)


def stop_on_show(session: Session) -> TourStop | None:
    index = session.stop_index
    if index is None or not _is_at(session, session.tour[index]):
        return None
    return TourStop(index + 1, len(session.tour), session.tour[index].note)


def stop_here(session: Session, note: str = "") -> Stop:
    selection = session.selection
    inside = session.cursor.inside
    names = [(selection.unit or selection.parameter).name]
    if selection.axis and not selection.unit:
        names.append(selection.axis.name)
    views = {pane: view for view, pane in PANE_OF_VIEW.items()}
    view = views.get(selection.picture or "", selection.picture or "")
    if not view and selection.notation == "matrix":
        view = _AS_MATRICES
    step = "" if inside is None else name_of(session.update, inside)
    return Stop(session.number, step, ", ".join(names), view, " ".join(note.split()))


def mark_stop(session: Session, note: str) -> None:
    """It follows the last stop that was shown or marked, or else ends the tour."""
    index = len(session.tour) if session.stop_index is None else session.stop_index + 1
    session.tour.insert(index, stop_here(session, note))
    session.stop_index = index
    session.message = Message(f"Marked stop {index + 1} of {len(session.tour)}. Ctrl+S saves the tour.")


def remove_stop(session: Session, index: int) -> None:
    del session.tour[index]
    session.stop_index = index - 1 if index else None
    session.message = Message(f"Removed stop {index + 1}.")
