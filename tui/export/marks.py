"""Lines of spans as SVG elements, each at its own cell, so that no font can push another out of line."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import cache, lru_cache
from html import escape
from itertools import groupby
from typing import NamedTuple

from deltastep.engine.facade import printable

from ..render import palette
from ..render.drawing import Line, cell_len
from .glyphs import HIGH, WIDE, Pen, is_drawn, shapes

BASELINE = 18
REMEMBERED_SPANS = 50_000  # one frame is mostly the same as the last
LAST_CYRILLIC = "\u052f"  # up to here, monospaced fonts have their own letters
USUAL_SIGNS = "−–—‘’“”…"
JOINER = "\u200d"  # makes one emoji of two


class Look(NamedTuple):
    ink: str
    ground: str | None  # None on the page's own
    is_bold: bool


Looks = Callable[[str], Look]  # from a span's style


class Mark(NamedTuple):
    is_ink: bool  # so that grounds sort first, and lie underneath
    element: str


@cache
def _look(style: str, dark: bool) -> Look:
    resolved = palette.style(style, dark)
    assert resolved.color and resolved.bgcolor
    ink = resolved.color.get_truecolor().hex
    ground = resolved.bgcolor.get_truecolor().hex
    if resolved.reverse:
        ink, ground = ground, ink
    return Look(ink, None if ground == palette.colour("ground", dark) else ground, bool(resolved.bold))


def looks_of(dark: bool) -> Looks:
    return lambda style: _look(style, dark)


def as_text(text: str) -> str:
    """Safe between tags and in an attribute, in XML as in HTML."""
    return escape(printable(text))


def marks_of(lines: Sequence[Line], looks: Looks) -> list[Mark]:
    marks: list[Mark] = []
    for row, line in enumerate(lines):
        looked = [(span.text, looks(span.style)) for span in line if span.text]
        column = 0
        for ground, spans in groupby(looked, key=lambda span: span[1].ground):
            start = column
            for look, alike in groupby(spans, key=lambda span: span[1]):
                text = "".join(part for part, _ in alike)
                marks += _inked(text, look, column, row)
                column += cell_len(text)
            if ground:
                box = f'x="{start * WIDE}" y="{row * HIGH}" width="{(column - start) * WIDE}" height="{HIGH}"'
                marks.append(Mark(False, f'<rect {box} fill="{ground}" shape-rendering="crispEdges"/>'))
    return marks


class _Kind(Enum):
    SPACE = auto()
    DRAWN = auto()
    USUAL = auto()
    SCRIPT = auto()  # its letters stay together, as they may join or run from right to left
    SIGN = auto()  # it may come from another font, of another width, so it stands alone


class _Piece(NamedTuple):
    kind: _Kind
    text: str


@cache
def _kind_of(letter: str) -> _Kind:
    if letter.isspace():
        return _Kind.SPACE
    if is_drawn(letter):
        return _Kind.DRAWN
    if letter <= LAST_CYRILLIC or letter in USUAL_SIGNS:
        return _Kind.USUAL
    return _Kind.SCRIPT if unicodedata.category(letter) in ("Lo", "Mc") else _Kind.SIGN


def _pieces(text: str) -> Iterator[_Piece]:
    kind = _Kind.SPACE
    piece = ""
    for place, letter in enumerate(text):
        own = _kind_of(letter)
        if letter == " " and kind in (_Kind.USUAL, _Kind.SCRIPT):
            goes_on = _kind_of(text[place + 1 : place + 2] or " ") is kind  # between two words
        elif kind is _Kind.DRAWN:
            goes_on = letter == piece[0]
        elif kind is not _Kind.SPACE and (cell_len(letter) == 0 or piece.endswith(JOINER)):
            goes_on = True
        else:
            goes_on = own is kind and kind is not _Kind.SIGN
        if not goes_on:
            yield _Piece(kind, piece)
            kind = own
            piece = ""
        piece += letter
    yield _Piece(kind, piece)


@lru_cache(REMEMBERED_SPANS)
def _inked(text: str, look: Look, column: int, row: int) -> list[Mark]:
    elements = []
    paths: dict[Pen, str] = defaultdict(str)
    for kind, piece in _pieces(printable(text)):
        if kind is _Kind.DRAWN:
            for cell, shape in shapes(piece[0], len(piece)):
                paths[shape.pen] += f"M{(column + cell) * WIDE} {row * HIGH}{shape.path}"
        elif kind is not _Kind.SPACE and cell_len(piece):
            elements.append(_text(piece, kind, look, column, row))
        column += cell_len(piece)
    elements += [_path(path, pen, look.ink) for pen, path in paths.items()]
    return [Mark(True, element) for element in elements]


def _text(text: str, kind: _Kind, look: Look, column: int, row: int) -> str:
    width = cell_len(text) * WIDE
    if kind is _Kind.SIGN or len(text) == 1:
        place = f'x="{column * WIDE + width // 2}" text-anchor="middle"'
    else:
        place = f'x="{column * WIDE}" textLength="{width}"'
    weight = ' font-weight="bold"' if look.is_bold else ""
    return f'<text {place} y="{row * HIGH + BASELINE}" fill="{look.ink}"{weight}>{as_text(text)}</text>'


def _path(path: str, pen: Pen, ink: str) -> str:
    if not pen.width:
        opacity = f' opacity="{pen.opacity}"' if pen.opacity < 1 else ""
        return f'<path d="{path}" fill="{ink}"{opacity} shape-rendering="crispEdges"/>'
    caps = ' stroke-linecap="round"' if pen.is_round else ""
    return f'<path d="{path}" stroke="{ink}" stroke-width="{pen.width}"{caps}/>'
