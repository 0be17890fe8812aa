"""A braille canvas, two dots across and four down in each cell."""

from itertools import groupby

import numpy as np

from deltastep.engine.common.arrays import Flags, Floats

from .drawing import Line, Span

_DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]], np.uint32)
_NO_DOTS = 0x2800  # a braille letter is this, plus the bits of its dots
DOTS_ACROSS = 2
DOTS_DOWN = 4


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.width = max(width, 1)
        self.height = max(height, 1)
        self.across = self.width * DOTS_ACROSS
        self.down = self.height * DOTS_DOWN
        self.codes = np.full((self.height, self.width), ord(" "), np.uint32)
        # Each is a place in `_names`.
        self.styles = np.zeros((self.height, self.width), np.int64)
        self._names = [""]

    def style_code(self, style: str) -> int:
        if style not in self._names:
            self._names.append(style)
        return self._names.index(style)

    def paint(self, dots: Flags, style: str) -> None:
        """What is painted later gives a cell its style."""
        rows, columns = np.divmod(np.flatnonzero(dots), self.across)
        cells = (rows // DOTS_DOWN, columns // DOTS_ACROSS)
        bits = np.zeros_like(self.codes)
        np.bitwise_or.at(bits, cells, _DOT_BITS[rows % DOTS_DOWN, columns % DOTS_ACROSS])
        is_hit = bits > 0
        is_braille = self.codes >> 8 == _NO_DOTS >> 8
        self.codes = np.where(is_hit, np.where(is_braille, self.codes, _NO_DOTS) | bits, self.codes)
        self.styles[is_hit] = self.style_code(style)

    def points(self, x: Floats, y: Floats, style: str) -> None:
        rows = y.round().clip(0, self.down - 1).astype(int)
        columns = x.round().clip(0, self.across - 1).astype(int)
        dots = np.zeros((self.down, self.across), np.bool_)
        dots[rows, columns] = True
        self.paint(dots, style)

    def band(self, x: Floats, top: Floats, bottom: Floats, style: str) -> None:
        """A line through rising x, as thick at each point as from `top` to `bottom`."""
        if not len(x):
            return
        columns = np.arange(self.across)
        is_inside = (columns >= np.floor(x[0])) & (columns <= np.ceil(x[-1]))
        tops = np.interp(columns, x, top)
        bottoms = np.interp(columns, x, bottom)
        places = x.round().clip(0, self.across - 1).astype(int)
        np.minimum.at(tops, places, top)
        np.maximum.at(bottoms, places, bottom)
        # Each column reaches to its neighbour, so that a steep line has no gaps.
        tops[1:], bottoms[1:] = np.minimum(tops[1:], bottoms[:-1] + 1), np.maximum(bottoms[1:], tops[:-1] - 1)
        rows = np.arange(self.down)[:, None]
        self.paint((rows >= tops.round()) & (rows <= bottoms.round()) & is_inside, style)

    def mark(self, column: int, row: int, sign: str, style: str) -> None:
        if 0 <= row < self.height and 0 <= column < self.width:
            self.codes[row, column] = ord(sign)
            self.styles[row, column] = self.style_code(style)

    def lines(self) -> list[Line]:
        text = self.codes.astype("<u4").tobytes().decode("utf-32-le")
        lines = []
        for row, codes in enumerate(self.styles.tolist()):
            line = []
            start = row * self.width
            for code, run in groupby(codes):
                end = start + len(list(run))
                line.append(Span(text[start:end], self._names[code]))
                start = end
            lines.append(line)
        return lines
