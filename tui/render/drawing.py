"""Lines of styled text, which is all that a pane produces. Text here is never read as markup."""

from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rich import cells
from rich.cells import chop_cells, set_cell_size

from deltastep.engine.common.numbers import show

MEASURED = 200  # of a longer list, only so many entries set the width of a column
FEWEST_DECIMALS = 3  # that a narrow column is cut to, and that set the least width of any
WHOLE_WIDTH = 3  # before the point, with the sign
NUMBER_MARGIN = 5  # what a column of numbers takes beyond its decimals
SHORTEST_SQUEEZED = 4

# A paint measures a thousand spans, mostly the same as in the last one.
cell_len = lru_cache(maxsize=4096)(cells.cell_len)


class Span(NamedTuple):
    text: str
    style: str = ""  # names from the palette, separated by spaces
    click: Hashable | None = None  # what a click on it asks for


Line = list[Span]
PENDING = Span("…", "dim")  # stands for a figure that has not arrived


class Drawing(NamedTuple):
    title: str
    lines: list[Line]
    headings: Sequence[tuple[int, str]] = ()  # in the top edge, at these columns
    corner: str = ""  # at the top right
    scroll: int | None = None  # the first line shown, where the next paint should start from it


def width_of(line: Iterable[Span]) -> int:
    return sum(cell_len(span.text) for span in line)


def cut(text: str, width: int) -> str:
    """Text that is too long ends in an ellipsis, so that a cut number cannot pass for a whole one."""
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, width - 1) + "…" if width > 0 else ""


def squeeze(text: str, width: int) -> str:
    """Shortens a name in the middle, as similar names often differ at the end."""
    if cell_len(text) <= width or not text.isascii() or width < SHORTEST_SQUEEZED:
        return cut(text, width)
    return text[: width // 3] + "…" + text[width // 3 + 1 - width :]


def left(text: str, width: int) -> str:
    return set_cell_size(cut(text, width), max(width, 0))


def right(text: str, width: int) -> str:
    text = cut(text, width)
    return " " * (width - cell_len(text)) + text


def fit(line: Sequence[Span], width: int) -> Line:
    """Exactly this wide."""
    sizes = [cell_len(span.text) for span in line]
    if sum(sizes) <= width:
        return [*line, Span(" " * (width - sum(sizes)))]
    fitted: Line = []
    for place, (span, size) in enumerate(zip(line, sizes, strict=True)):
        if size >= width:
            rest = "".join(later.text for later in line[place:]).rstrip()
            return [*fitted, span._replace(text=left(rest, width))]
        fitted.append(span)
        width -= size
    return fitted


def restyled(line: Sequence[Span], style: str = "", click: Hashable | None = None) -> Line:
    return [
        Span(text, f"{own} {style}" if style else own, own_click or click) for text, own, own_click in line
    ]


def decimals_for(width: int, digits: int) -> int:
    """The digits that were asked for, or fewer if a column this wide cannot hold them."""
    return min(max(width - NUMBER_MARGIN, FEWEST_DECIMALS), digits)


def column_width(decimals: int) -> int:
    return max(decimals, FEWEST_DECIMALS) + NUMBER_MARGIN


def number(value: float, *, signed: bool = False, decimals: int) -> str:
    """In a column of fixed width, with the decimal points in line."""
    text = show(value, decimals, signed=signed)
    width = column_width(decimals)
    whole = len(text.partition(".")[0].partition("e")[0])
    if len(text) > width:
        text = show(value, max(decimals - 1, 1), signed=signed)
    return (" " * max(min(WHOLE_WIDTH - whole, width - len(text)), 0) + text).ljust(width)


def sign_style(value: float) -> str:
    if value > 0:
        return "up"
    if value < 0:
        return "down"
    return "dim" if value == 0 else "error"


def wrap(text: str, width: int) -> list[str]:
    lines = [""]
    for word in (part for each in text.split() for part in chop_cells(each, max(width, 2))):
        if lines[-1] and cell_len(lines[-1]) + 1 + cell_len(word) > width:
            lines.append("")
        lines[-1] += f" {word}" if lines[-1] else word
    return lines


def paragraph(text: str, width: int, style: str = "dim") -> list[Line]:
    return [[Span(line, style)] for line in wrap(text, width)]


def flowed(entries: Iterable[Line], width: int, gap: int) -> list[Line]:
    """As many entries on each line as fit."""
    lines: list[Line] = []
    for entry in entries:
        if lines and width_of(lines[-1]) + gap + width_of(entry) <= width:
            lines[-1] += [Span(" " * gap), *entry]
        else:
            lines.append(list(entry))
    return lines


def filled(lines: Sequence[Line], width: int, height: int) -> list[Line]:
    """Exactly this wide and this high."""
    return [fit(lines[row] if row < len(lines) else [], width) for row in range(height)]


def first_to_fit(texts: Iterable[str], width: int, otherwise: str = "") -> str:
    return next((text for text in texts if cell_len(text) <= width), otherwise)


def window(count: int, height: int, first: int, keep: int | None = None) -> range:
    """The part of a list that shows: from `first`, but moved just enough to hold `keep`."""
    if keep is not None:
        first = min(max(first, keep - height + 1), keep)
    first = max(min(first, count - height), 0)
    return range(first, min(first + max(height, 0), count))


def hidden_counts(shown: range, count: int) -> str:
    """How many entries lie above and below those shown, as in '↑3 ↓12'."""
    counts = {"↑": shown.start, "↓": count - shown.stop}
    return " ".join(f"{arrow}{hidden:,}" for arrow, hidden in counts.items() if hidden)


def more(shown: range, count: int) -> str:
    counts = hidden_counts(shown, count)
    return f"{counts} more" if counts else ""


class FrameSize(NamedTuple):
    columns: int
    lines: int


def frame_size(boxed: bool) -> FrameSize:
    return FrameSize(4, 2) if boxed else FrameSize(0, 1)


def framed(drawing: Drawing, width: int, height: int, *, boxed: bool, has_focus: bool) -> list[Line]:
    """A pane under its title, or in a box."""
    edge = "focus" if has_focus else "edge"
    frame = frame_size(boxed)
    inner = width - frame.columns
    title = cut(drawing.title, max(inner - 2, 0))
    top = [Span(title, "title focus" if has_focus else "title"), Span(" ")]
    used = cell_len(title) + 1
    corner = (inner - cell_len(drawing.corner), drawing.corner)
    for column, text in [*drawing.headings, corner]:
        gap = column - used
        if text and gap >= 0 and column + cell_len(text) <= inner:
            top += [Span(" ".rjust(gap, "─") if gap else "", edge), Span(f"{text} ", "dim")]
            used = column + cell_len(text) + 1
    body = filled(drawing.lines, inner, height - frame.lines)
    if not boxed:
        return [fit([*top, Span("─" * (inner - used), edge)], width), *body]
    top = [Span("╭ ", edge), *top, Span("─" * (inner + 1 - used) + "╮", edge)]
    sides = [[Span("│ ", edge), *line, Span(" │", edge)] for line in body]
    return [fit(top, width), *sides, [Span(f"╰{'─' * (width - 2)}╯", edge)]]
