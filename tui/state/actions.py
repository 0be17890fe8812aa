"""The one table of what the user can do. It feeds the key bindings, the footer, the help and the palette."""

from typing import NamedTuple

from ..panes.table import PANES
from ..view.status import Hint


class Action(NamedTuple):
    name: str
    keys: str  # as Textual names them
    shown: str
    help: str


GROUPS = {
    "Move": (
        Action("next", "right,n,l", "→ n l", "Next update"),
        Action("previous", "left,p,h", "← p h", "Previous update"),
        Action("next_calculation", "s", "s", "Next calculation"),
        Action("previous_calculation", "S,shift+s", "S", "Previous calculation"),
        Action("next_row", "full_stop", ".", "Next row of a batch"),
        Action("previous_row", "comma", ",", "Previous row of a batch"),
        Action("next_epoch", "right_square_bracket", "]", "Next epoch"),
        Action("previous_epoch", "left_square_bracket", "[", "Previous epoch"),
        Action("start", "home", "Home", "The start"),
        Action("end", "end,G,shift+g", "End G", "The end"),
        Action("go_to", "g", "g", "Go to an update"),
        Action("undo_jump", "backspace", "Backspace", "Undo a jump"),
    ),
    "Play and search": (
        Action("play", "space", "space", "Play or pause"),
        Action("faster", "plus", "+", "Faster"),
        Action("slower", "minus", "-", "Slower"),
        Action("replay", "r", "r", "Replay from the start"),
        Action("breakpoints", "b", "b", "Breakpoints"),
        Action("continue", "c", "c", "Continue to a breakpoint"),
        Action("continue_back", "C,shift+c", "C", "Continue backward"),
        Action("stop", "escape", "Esc", "Cancel, step out, close"),
    ),
    "Look": (
        Action("down", "down,j", "↓ j", "Select the next"),
        Action("up", "up,k", "↑ k", "Select the previous"),
        Action("page_down", "pagedown", "PgDn", "Ten down"),
        Action("page_up", "pageup", "PgUp", "Ten up"),
        Action("next_pane", "tab", "Tab", "Next pane"),
        Action("previous_pane", "shift+tab", "Shift+Tab", "Previous pane"),
        *(Action(name, pane.key, pane.key, pane.help) for name, pane in PANES.items() if pane.key),
        Action("matrix", "x", "x", "Weights as a matrix"),
        Action("read", "enter", "Enter", "Read the whole note"),
        Action("theme", "T,shift+t", "T", "Light or dark"),
    ),
    "Ask and change": (
        Action("try", "t", "t", "Try an input"),
        Action("why", "w", "w", "Why is it (not) learning?"),
        Action("check", "equals_sign", "=", "Check my numbers"),
        Action("edit", "e", "e", "Edit a weight, row or rate"),
        Action("undo_edit", "u", "u", "Undo the last edit"),
        Action("open", "o", "o", "Open a scenario"),
        Action("save", "ctrl+s", "Ctrl+S", "Save with edits"),
        Action("palette", "ctrl+p", "Ctrl+P", "Find a command"),
        Action("help", "question_mark,f1", "?", "Help"),
        Action("quit", "q,ctrl+c", "q Ctrl+C", "Quit"),
    ),
}
ACTIONS = {action.name: action for group in GROUPS.values() for action in group}

# The most needed first, as a narrow terminal drops those at the end, all but the last two.
_FOOTER = {
    "next": "step",
    "next_calculation": "into",
    "play": "play",
    "breakpoints": "break",
    "edit": "edit",
    "try": "try",
    "why": "why",
    "map": "map",
    "continue": "continue",
    "network": "diagram",
    "check": "check",
    "go_to": "go to",
    "open": "open",
    "quit": "quit",
    "help": "help",
}
_WHILE_PLAYING = {"play": "pause", "faster": "faster", "slower": "slower", "map": "map", "help": "help"}


def footer_hints(is_playing: bool) -> tuple[Hint, ...]:
    labels = _WHILE_PLAYING if is_playing else _FOOTER
    return tuple(
        Hint(name, "← →" if name == "next" else ACTIONS[name].shown.split()[0], label)
        for name, label in labels.items()
    )
