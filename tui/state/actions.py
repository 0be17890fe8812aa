"""The one table of what the user can do. It feeds the key bindings, the footer, the help and the palette."""

from typing import NamedTuple

from ..panes.table import PANES


class Action(NamedTuple):
    name: str
    keys: str  # as Textual names them
    shown: str
    help: str


def _keys_for(letter: str) -> str:
    return f"{letter},shift+{letter.lower()}" if letter.isupper() else letter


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
        Action("page_down", "pagedown", "PgDn", "Next stop, or ten down"),
        Action("page_up", "pageup", "PgUp", "Stop before, or ten up"),
        Action("next_pane", "tab", "Tab", "Next pane"),
        Action("previous_pane", "shift+tab", "Shift+Tab", "Previous pane"),
        *(Action(name, _keys_for(pane.key), pane.key, pane.help) for name, pane in PANES.items() if pane.key),
        Action("matrix", "x", "x", "Weights as a matrix"),
        Action("axis", "a", "a", "Pin a landscape axis"),
        Action("read", "enter", "Enter", "Read the whole note"),
        Action("theme", "T,shift+t", "T", "Light or dark"),
    ),
    "Teach": (
        Action("digits", "D,shift+d", "D", "Fewer digits"),
        Action("notation", "N,shift+n", "N", "Matrix notation"),
        Action("derivatives", "f", "f", "Partial derivatives"),
        Action("compare", "V,shift+v", "V", "Compare another run"),
        Action("mark", "M,shift+m", "M", "Mark a stop of a tour"),
    ),
    "Ask and change": (
        Action("try", "t", "t", "Try an input"),
        Action("why", "w", "w", "Why is it (not) learning?"),
        Action("check", "equals_sign", "=", "Check my numbers"),
        Action("practise", "P,shift+p", "P", "Practise the next update"),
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
