"""Lines, blocks and braille as shapes. Fonts disagree on these letters, or lack them, so none is used."""

import unicodedata
from functools import cache
from typing import NamedTuple

# A cell, in the picture's units. These sizes put every centre and braille dot on a whole number.
WIDE = 12
HIGH = 24


class Pen(NamedTuple):
    width: float = 0  # of the stroke; 0 fills the outline
    is_round: bool = False
    opacity: float = 1


THIN = Pen(1.5)
THICK = Pen(4)
DOT = Pen(3.8, is_round=True)
FILL = Pen()


class Shape(NamedTuple):
    pen: Pen
    path: str  # relative to the top left of its first cell


_NO_DOTS = 0x2800
_DOTS = [(3, 3), (3, 9), (3, 15), (9, 3), (9, 9), (9, 15), (3, 21), (9, 21)]  # in the order of their bits
_ARMS = {"LEFT": "h-6", "RIGHT": "h6", "UP": "v-12", "DOWN": "v12"}
_PAIRS = {"HORIZONTAL": "LEFT RIGHT", "VERTICAL": "UP DOWN"}
_THIN_PATHS = {
    "│": "m6 0v24",
    "╭": "m6 24v-6q0-6 6-6",
    "╮": "m6 24v-6q0-6-6-6",
    "╰": "m6 0v6q0 6 6 6",
    "╯": "m6 0v6q0 6-6 6",
    "╱": "m0 24l12-24",  # noqa: RUF001
    "╲": "l12 24",
    "╳": "l12 24m-12 0l12-24",  # noqa: RUF001
    "═": "m0 10h12m-12 4h12",
    "║": "m4 0v24m4-24v24",
    "⎡": "m11 4h-6v20",
    "⎢": "m5 0v24",
    "⎣": "m5 0v20h6",
    "⎤": "m1 4h6v20",
    "⎥": "m7 0v24",
    "⎦": "m7 0v20h-6",
}
_ACROSS = {"─": THIN, "━": THICK}
_DASHES = {"DOUBLE": 2, "TRIPLE": 3, "QUADRUPLE": 4}
_SHADES = {"░": 0.25, "▒": 0.5, "▓": 0.75}
# Each as (left, top, width, height), in eighths of a cell
_BLOCKS = {
    **{letter: (0, 8 - size, 8, size) for size, letter in enumerate("▁▂▃▄▅▆▇█", 1)},
    **{letter: (0, 0, size, 8) for size, letter in enumerate("▏▎▍▌▋▊▉", 1)},
    "▀": (0, 0, 8, 4),
    "▐": (4, 0, 4, 8),
    "▔": (0, 0, 8, 1),
    "▕": (7, 0, 1, 8),
}
_QUADRANTS = {"UPPER LEFT": (0, 0), "UPPER RIGHT": (4, 0), "LOWER LEFT": (0, 4), "LOWER RIGHT": (4, 4)}


def is_drawn(letter: str) -> bool:
    return "─" <= letter <= "▟" or "⠀" <= letter <= "⣿" or letter in _THIN_PATHS


@cache
def shapes(letter: str, count: int) -> list[tuple[int, Shape]]:
    """For a letter that stands `count` times in a row: each shape, after the cell that it starts from."""
    if letter in _ACROSS:
        return [(0, Shape(_ACROSS[letter], f"m0 12h{WIDE * count}"))]
    if letter in _SHADES:
        return [(0, Shape(Pen(opacity=_SHADES[letter]), _block(0, 0, 8 * count, 8)))]
    return [(cell, shape) for cell in range(count) for shape in _shapes_of(letter)]


def _shapes_of(letter: str) -> list[Shape]:
    if letter in _THIN_PATHS:
        return [Shape(THIN, _THIN_PATHS[letter])]
    if letter in _BLOCKS:
        return [Shape(FILL, _block(*_BLOCKS[letter]))]
    if ord(letter) >= _NO_DOTS:
        return _braille(ord(letter) - _NO_DOTS)
    # Unicode's names for the rest spell out their shapes, as in BOX DRAWINGS DOWN LIGHT AND RIGHT HEAVY.
    name = unicodedata.name(letter)
    if name.startswith("QUADRANT"):
        return [Shape(FILL, _block(*corner, 4, 4)) for part, corner in _QUADRANTS.items() if part in name]
    return _dashes(name.split()) if "DASH" in name else _arms(name)


def _block(left: int, top: int, width: int, height: int) -> str:
    across = WIDE / 8
    down = HIGH / 8
    return f"m{left * across:g} {top * down:g}h{width * across:g}v{height * down:g}h{-width * across:g}z"


def _braille(bits: int) -> list[Shape]:
    path = ""
    last_x = last_y = 0
    for bit, (x, y) in enumerate(_DOTS):
        if bits >> bit & 1:
            path += f"m{x - last_x} {y - last_y}h.1"  # some programs skip a stroke of no length
            last_x, last_y = x, y
    return [Shape(DOT, path)] if path else []


def _dashes(words: list[str]) -> list[Shape]:
    pen = THICK if "HEAVY" in words else THIN
    count = _DASHES[words[words.index("DASH") - 1]]
    if "VERTICAL" in words:
        dash = HIGH / count / 2
        return [Shape(pen, f"m6 {(2 * place + 0.5) * dash:g}v{dash:g}") for place in range(count)]
    dash = WIDE / count / 2
    return [Shape(pen, f"m{(2 * place + 0.5) * dash:g} 12h{dash:g}") for place in range(count)]


def _arms(name: str) -> list[Shape]:
    """Strokes from the centre to the edges. A double line that turns or branches is drawn as a thick one."""
    for pair, sides in _PAIRS.items():
        name = name.replace(pair, sides)
    arms = []
    pen = THIN
    for part in name.split(" AND "):
        words = set(part.split())
        if words & {"HEAVY", "DOUBLE"}:
            pen = THICK
        elif words & {"LIGHT", "SINGLE"}:
            pen = THIN
        arms += [Shape(pen, f"m6 12{arm}") for side, arm in _ARMS.items() if side in words]
    return arms
