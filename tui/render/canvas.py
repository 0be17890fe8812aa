"""A braille canvas, two dots across and four down in each cell, and the plots that are drawn on it."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from deltastep.engine.common.arrays import Flags, Floats
from deltastep.engine.common.numbers import brief

from .drawing import Click, Line, Span, cut, right

_DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]], np.uint32)[None, :, None, :]
AXIS_WIDTH = 8


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = max(width, 1), max(height, 1)
        self.across, self.down = self.width * 2, self.height * 4
        self.codes = np.full((self.height, self.width), ord(" "), np.uint32)
        self.styles, self._names = np.zeros((self.height, self.width), np.int64), [""]
        self._labels: list[tuple[int, int, Span]] = []

    def style_code(self, style: str) -> int:
        if style not in self._names:
            self._names.append(style)
        return self._names.index(style)

    def paint(self, dots: Flags, style: str | None) -> None:
        """What is painted later gives a cell its style."""
        bits = (dots.reshape(self.height, 4, self.width, 2) * _DOT_BITS).sum(axis=(1, 3), dtype=np.uint32)
        is_hit = bits > 0
        self.codes = np.where(
            is_hit, np.where(self.codes >> 8 == 0x28, self.codes, 0x2800) | bits, self.codes
        )
        if style is not None:
            self.styles[is_hit] = self.style_code(style)

    def points(self, x: Floats, y: Floats, style: str) -> None:
        dots = np.zeros((self.down, self.across), np.bool_)
        dots[y.round().clip(0, self.down - 1).astype(int), x.round().clip(0, self.across - 1).astype(int)] = (
            True
        )
        self.paint(dots, style)

    def band(self, x: Floats, top: Floats, bottom: Floats, style: str) -> None:
        """A line through rising x, as thick at each point as from `top` to `bottom`."""
        if not len(x):
            return
        columns = np.arange(self.across)
        is_inside = (columns >= np.floor(x[0])) & (columns <= np.ceil(x[-1]))
        tops, bottoms = np.interp(columns, x, top), np.interp(columns, x, bottom)
        places = x.round().clip(0, self.across - 1).astype(int)
        np.minimum.at(tops, places, top)
        np.maximum.at(bottoms, places, bottom)
        # Each column reaches to its neighbour, so that a steep line has no gaps.
        tops[1:], bottoms[1:] = np.minimum(tops[1:], bottoms[:-1] + 1), np.maximum(bottoms[1:], tops[:-1] - 1)
        rows = np.arange(self.down)[:, None]
        self.paint((rows >= tops.round()) & (rows <= bottoms.round()) & is_inside, style)

    def mark(self, column: int, row: int, sign: str, style: str) -> None:
        if 0 <= row < self.height and 0 <= column < self.width:
            self.codes[row, column], self.styles[row, column] = ord(sign), self.style_code(style)

    def label(
        self, column: int, row: int, text: str, width: int, style: str, click: Click | None = None
    ) -> None:
        """Text over the dots, in exactly `width` cells. Labels must not overlap."""
        self._labels.append((row, column, Span(text, style, click)))
        self.styles[row, column : column + width] = -len(self._labels)

    def lines(self) -> list[Line]:
        text, lines = self.codes.astype("<u4").tobytes().decode("utf-32-le"), []
        for row, codes in enumerate(self.styles.tolist()):
            line, at = [], row * self.width
            for code, run in groupby(codes):
                size = len(list(run))
                line.append(
                    self._labels[-code - 1][2] if code < 0 else Span(text[at : at + size], self._names[code])
                )
                at += size
            lines.append(line)
        return lines


@dataclass(frozen=True)
class Series:
    x: Floats
    low: Floats
    high: Floats
    style: str


class Plot:
    """Series on shared axes, with labels where there is room. Values that are not finite are left out.

    The axis holds the values in `also` as well.
    """

    def __init__(
        self,
        series: list[Series],
        x_range: tuple[float, float],
        width: int,
        height: int,
        may_log: bool = False,
        also: Floats | None = None,
    ) -> None:
        self.has_axes, self.x_range = height >= 4 and width >= 20, x_range
        self.canvas = Canvas(width - AXIS_WIDTH * self.has_axes, height - self.has_axes)
        values = np.concatenate(
            [part for each in series for part in (each.low, each.high)]
            + [np.zeros(0) if also is None else also]
        )
        values = values[np.isfinite(values)].clip(-8e307, 8e307)
        positive = values[values > 0]
        self.is_log = bool(may_log and len(positive) and positive.max() / 100 > positive.min())
        values = positive if self.is_log else values if len(values) else np.zeros(1)
        self.low, self.high = float(values.min()), float(values.max())
        if may_log and not self.is_log:
            self.low = 0.0
        if not self.has_axes:
            self.canvas.points(np.arange(0.0, self.canvas.across, 2), np.full(self.canvas.width, 1e9), "edge")
        for each in series:
            kept = np.isfinite(each.low) & np.isfinite(each.high)
            top, bottom = self.row(each.high[kept]), self.row(each.low[kept])
            # With no room for axes, a filled curve still reads as a chart.
            is_filled = not self.has_axes and len(series) == 1
            self.canvas.band(
                self.column(each.x[kept]),
                top,
                bottom * 0 + self.canvas.down - 1 if is_filled else bottom,
                each.style,
            )

    def column(self, x: Floats) -> Floats:
        first, last = self.x_range
        return (x - first) / ((last - first) or 1) * (self.canvas.across - 1)

    def row(self, y: Floats) -> Floats:
        scale = np.log10 if self.is_log else np.asarray
        low, high = scale(self.low), scale(self.high)
        share = (
            (scale(y.clip(self.low, self.high)) - low) / (high - low) if high > low else np.full(len(y), 0.5)
        )
        return np.asarray((1 - share) * (self.canvas.down - 1))

    def lines(self, x_name: str = "") -> list[Line]:
        lines = self.canvas.lines()
        if not self.has_axes:
            return lines
        # As few digits as tell the two ends apart, and as fit.
        pairs = [(brief(self.high, digits), brief(self.low, digits)) for digits in (3, 4, 5, 6, 2, 1)]
        fitting = [pair for pair in pairs if max(map(len, pair)) < AXIS_WIDTH] or pairs[-1:]
        top, bottom = next((pair for pair in fitting if pair[0] != pair[1]), fitting[0])
        labels = {0: top, len(lines) - 1: bottom} if self.high > self.low else {len(lines) // 2: top}
        body = [
            [
                Span(right(labels.get(row, ""), AXIS_WIDTH - 1), "dim"),
                Span("┤" if row in labels else "│", "edge"),
                *line,
            ]
            for row, line in enumerate(lines)
        ]
        return [*body, x_axis(brief(self.x_range[0]), brief(self.x_range[1]), x_name, self.canvas.width)]


def x_axis(first: str, last: str, name: str, width: int) -> Line:
    room = width - len(first) - len(last)
    return [Span(" " * AXIS_WIDTH + first + cut(name, room - 2).center(room) + last, "dim")]
