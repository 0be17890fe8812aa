"""What the footer offers. It says what the keys do here and now."""

from ..view.status import Hint
from .actions import ACTIONS
from .session import Session
from .tours import stop_on_show

# The most needed first, as a narrow terminal drops those at the end, all but the last two.
_USUAL = {
    "next": "step",
    "next_calculation": "into",
    "play": "play",
    "breakpoints": "break",
    "edit": "edit",
    "try": "try",
    "why": "why",
    "map": "map",
    "page_down": "tour",
    "continue": "continue",
    "network": "diagram",
    "landscape": "landscape",
    "digits": "digits",
    "check": "check",
    "go_to": "go to",
    "open": "open",
}
_INSIDE = {
    "next_calculation": "next",
    "previous_calculation": "back",
    "play": "play",
    "next_row": "add a row",
    "next": "finish",
    "network": "diagram",
    "practise": "practise",
    "digits": "digits",
    "notation": "matrices",
}
_WHILE_PLAYING = {"play": "pause", "faster": "faster", "slower": "slower", "map": "map"}
_LAST = {"quit": "quit", "help": "help"}


def footer_hints(session: Session) -> tuple[Hint, ...]:
    if session.playback.is_playing:
        return _hints(_WHILE_PLAYING | {"help": "help"})
    is_inside = session.cursor.inside is not None
    first = {}
    if session.tour and session.stop_index is not None:
        first["page_down"] = "next stop"
    if session.can_go_back_inside and not stop_on_show(session):
        first["undo_jump"] = "back inside"
    if session.selection.picture and not is_inside and not stop_on_show(session):
        first["stop"] = "close"
    if session.selection.picture == "landscape":
        first["axis"] = "unpin" if session.selection.axis else "pin an axis"
    labels = first | (_INSIDE if is_inside else _USUAL)
    if is_inside and session.scenario.batch == 1:
        del labels["next_row"]
    if not session.tour and not is_inside:
        del labels["page_down"]
    labels |= first
    return _hints(labels | _LAST, is_inside)


def _hints(labels: dict[str, str], is_inside: bool = False) -> tuple[Hint, ...]:
    keys = {name: ACTIONS[name].shown.split()[0] for name in labels}
    if "next" in keys and not is_inside:
        keys["next"] = "← →"
    return tuple(Hint(name, keys[name], label) for name, label in labels.items())
