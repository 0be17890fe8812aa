"""What the keys and the mouse do to the selection."""

from collections.abc import Container

from deltastep.engine.facade import Parameter, Unit

from ..panes.table import PANES, Arrows
from ..view.selection import HOME_PANE
from ..view.status import Message
from ..view.view import LIT_ABOVE, drawn_input
from .session import Session

DIGITS = (9, 6, 4, 3, 2)


def _within(place: int, count: int) -> int:
    return min(max(place, 0), count - 1)


def select(session: Session, chosen: Parameter | Unit) -> None:
    session.choose(follows_notes=False, scrolls=session.selection.scrolls_without("why"))
    if isinstance(chosen, Unit):
        session.choose(unit=chosen, scrolls=session.selection.scrolls_without("error"))
    else:
        session.choose(parameter=chosen, unit=None, focus=HOME_PANE)


def select_again(session: Session, parameter: Parameter) -> None:
    """After a change of scenario: the parameter of the same name, if there is one."""
    if found := session.layout.find_parameter(parameter.name):
        session.choose(parameter=found)


def select_row(session: Session, row: int) -> None:
    session.choose(row=_within(row, len(session.scenario.data)), focus="inputs")


def move_selection(session: Session, by: int) -> None:
    session.settle()
    layout = session.layout
    selection = session.selection
    match PANES[selection.focus].arrows:
        case Arrows.PARAMETERS:
            number = _within(selection.parameter.number + by, layout.parameter_count)
            select(session, layout.parameter(number))
        case Arrows.ROWS:
            select_row(session, session.shown_row + by)
        case Arrows.UNITS:
            units = list(layout.units.values())
            first_output = len(units) - len(layout.outputs)
            place = units.index(selection.unit) + by if selection.unit else first_output
            select(session, units[_within(place, len(units))])
        case Arrows.LINES:
            scroll(session, selection.focus, by)


def scroll(session: Session, pane: str, by: int) -> None:
    if PANES[pane].arrows is Arrows.PARAMETERS:  # that list always shows the selection, so move it
        session.choose(focus=pane)
        move_selection(session, by)
    else:
        scrolls = session.selection.scrolls
        session.choose(scrolls={**scrolls, pane: max(scrolls.get(pane, 0) + by, 0)})


def move_focus(session: Session, on_show: Container[str], direction: int) -> None:
    names = [name for name, pane in PANES.items() if pane.is_focusable and name in on_show] or [HOME_PANE]
    focus = session.selection.focus
    place = names.index(focus) + direction if focus in names else 0
    pane = PANES[names[place % len(names)]]
    session.choose(focus=pane.name)
    if pane.arrows is Arrows.PARAMETERS:
        session.choose(unit=None)
    elif pane.arrows is not Arrows.LINES:
        move_selection(session, 0)


def toggle_picture(session: Session, name: str) -> None:
    if session.selection.picture == name:
        session.choose(picture=None, focus=HOME_PANE)
    else:
        session.choose(picture=name, focus=name if PANES[name].is_focusable else HOME_PANE)


def toggle_matrix(session: Session) -> None:
    session.choose(is_matrix=not session.selection.is_matrix, picture=None)


def flip_cell(session: Session, place: int) -> None:
    """In the input to try, where the inputs form a picture."""
    scenario = session.scenario
    cells = drawn_input(session.selection, scenario, session.shown_row).copy()
    if scenario.grid and place < len(cells):
        unlit = min(scenario.data.x.min(), 0.0)
        cells[place] = unlit if cells[place] > LIT_ABOVE else 1.0
        session.choose(trial=cells, picture="try")


def next_digits(session: Session) -> None:
    """Fewer each time, and then round again from the most."""
    most = max(session.scenario.digits, DIGITS[0])
    digits = next((each for each in DIGITS if each < session.selection.digits), most)
    session.choose(digits=digits)
    session.message = Message(f"Numbers show {digits} decimals. They are computed as before.")


def toggle_notation(session: Session) -> None:
    is_matrix = session.selection.notation != "matrix"
    session.choose(
        notation="matrix" if is_matrix else "units", scrolls=session.selection.scrolls_without("why")
    )
    session.message = Message(
        "Matrix notation: s takes a layer at a step." if is_matrix else "Unit by unit again."
    )


def toggle_derivatives(session: Session) -> None:
    session.choose(shows_derivatives=not session.selection.shows_derivatives)


def toggle_axis(session: Session) -> None:
    selection = session.selection
    axis = None if selection.axis else selection.parameter
    session.choose(axis=axis, picture="landscape", focus=HOME_PANE)
    if axis:
        session.message = Message(f"{axis.name} stays as one axis. ↑ and ↓ choose the other.")
