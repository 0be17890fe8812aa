"""Lines of styled text, which is all that a pane produces. Text here is never read as markup."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size

from deltastep.engine.common.numbers import show

Click = Callable[[], object]


class Span(NamedTuple):
    text: str
    style: str = ""  # names from the palette, separated by spaces
    click: Click | None = None


Line = list[Span]


@dataclass
class Drawing:
    title: str
    lines: list[Line]
    headings: list[tuple[int, str]] = field(
        default_factory=list
    )  # set into the top edge, above these columns
    corner: str = ""  # at the top right


def width_of(line: Iterable[Span]) -> int:
    return sum(cell_len(span.text) for span in line)


def cut(text: str, width: int) -> str:
    """Text that is too long ends in an ellipsis, so that a cut number cannot pass for a whole one."""
    return text if cell_len(text) <= width else set_cell_size(text, width - 1) + "…" if width > 0 else ""


def squeeze(text: str, width: int) -> str:
    """Shortens a name in the middle, as similar names often differ at the end."""
    if cell_len(text) <= width or not text.isascii() or width < 4:
        return cut(text, width)
    return text[: width // 3] + "…" + text[width // 3 + 1 - width :]


def left(text: str, width: int) -> str:
    return set_cell_size(cut(text, width), max(width, 0))


def right(text: str, width: int) -> str:
    text = cut(text, width)
    return " " * (width - cell_len(text)) + text


def fit(line: Sequence[Span], width: int, fill: str = "") -> Line:
    """Exactly this wide."""
    sizes = [cell_len(span.text) for span in line]
    if sum(sizes) <= width:
        return [*line, Span(" " * (width - sum(sizes)), fill)]
    fitted: Line = []
    for place, (span, size) in enumerate(zip(line, sizes, strict=True)):
        if size >= width:
            rest = "".join(later.text for later in line[place:]).rstrip()
            return [*fitted, span._replace(text=left(rest, width))]
        fitted.append(span)
        width -= size
    return fitted


def restyled(line: Sequence[Span], style: str = "", click: Click | None = None) -> Line:
    return [
        Span(text, f"{own} {style}" if style else own, own_click or click) for text, own, own_click in line
    ]


def number(value: float, *, signed: bool = False, decimals: int = 9) -> str:
    """In a column of fixed width, with the decimal points in line."""
    text, width = show(value, decimals, signed=signed), decimals + 5
    whole = len(text.partition(".")[0].partition("e")[0])
    if len(text) > width:
        text = show(value, decimals - 1, signed=signed)
    return (" " * max(min(3 - whole, width - len(text)), 0) + text).ljust(width)


def sign_style(value: float) -> str:
    return "up" if value > 0 else "down" if value < 0 else "dim" if value == 0 else "error"


def wrap(text: str, width: int) -> list[str]:
    lines = [""]
    for word in (part for each in text.split() for part in chop_cells(each, max(width, 2))):
        if lines[-1] and cell_len(lines[-1]) + 1 + cell_len(word) > width:
            lines.append("")
        lines[-1] += f" {word}" if lines[-1] else word
    return lines


def paragraph(text: str, width: int, style: str = "dim") -> list[Line]:
    return [[Span(line, style)] for line in wrap(text, width)]


def window(count: int, height: int, first: int, keep: int | None = None) -> range:
    """The part of a list that shows: from `first`, but moved just enough to hold `keep`."""
    if keep is not None:
        first = min(max(first, keep - height + 1), keep)
    first = max(min(first, count - height), 0)
    return range(first, min(first + max(height, 0), count))


def more(shown: range, count: int) -> str:
    above, below = shown.start, count - shown.stop
    return " ".join(
        filter(None, [f"↑{above:,}" * bool(above), f"↓{below:,}" * bool(below)])
    ) + " more" * bool(above or below)


def framed(drawing: Drawing, width: int, height: int, *, boxed: bool, has_focus: bool) -> list[Line]:
    """A pane with its title. Boxed, it gives four columns and two lines to the frame; else one line."""
    edge, inner = "focus" if has_focus else "edge", width - 4 * boxed
    title = cut(drawing.title, max(inner - 2, 0))
    top = [Span("╭ " if boxed else "", edge), Span(title, "title focus" if has_focus else "title"), Span(" ")]
    used = cell_len(title) + 1
    corner = (inner - cell_len(drawing.corner), drawing.corner)
    for column, text in [*drawing.headings, corner]:
        gap = column - used
        if text and gap >= 0 and column + cell_len(text) <= inner:
            top += [Span("─" * (gap - 1) + " " * (gap > 0), edge), Span(f"{text} ", "dim")]
            used = column + cell_len(text) + 1
    top.append(Span("─" * (inner + 1 - used), edge))
    rows = height - 1 - boxed
    body = [fit(line, inner) for line in [*drawing.lines[:rows], *[[]] * (rows - len(drawing.lines))]]
    if not boxed:
        top[-1] = Span("─" * (inner - used), edge)
        return [fit(top, width), *body]
    sides = [[Span("│ ", edge), *line, Span(" │", edge)] for line in body]
    return [fit([*top, Span("╮", edge)], width), *sides, [Span(f"╰{'─' * (width - 2)}╯", edge)]]
