"""The list of keys."""

from itertools import zip_longest

from textual.content import Content

from ...state.actions import GROUPS

COLUMN_WIDTH = 37
TWO_COLUMNS_FROM = 2 * COLUMN_WIDTH + 4  # with the dialog's frame
MOUSE = (
    "\nClick a weight, a row, a unit or the timeline. The wheel scrolls.\n"
    "On the timeline, • is a note and ◆ an edit."
)


def _column(*titles: str) -> list[Content]:
    lines = []
    for title in titles:
        lines.append(Content.styled(title, "bold"))
        for action in GROUPS[title]:
            lines.append(Content.assemble((f"{action.shown:<10}", "bold $primary"), action.help))
    return lines


def keys_text(width: int) -> Content:
    first = _column("Move", "Play and search", "Teach")
    second = _column("Ask and change", "Look")
    lines = first + second
    if width >= TWO_COLUMNS_FROM:
        pairs = zip_longest(first, second, fillvalue=Content())
        lines = [left.pad_right(COLUMN_WIDTH - left.cell_length) + right for left, right in pairs]
    return Content("\n").join([*lines, Content(MOUSE)])
