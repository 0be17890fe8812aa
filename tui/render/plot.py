"""Curves and bands on labelled axes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from deltastep.engine.common.arrays import Floats
from deltastep.engine.common.numbers import brief

from .canvas import DOTS_ACROSS, DOTS_DOWN, Canvas
from .drawing import Line, Span, cell_len, cut, right

AXIS_WIDTH = 8
AXES_FROM_WIDTH = 20
AXES_FROM_HEIGHT = 4
FEWEST_UPDATES = 16  # on an axis of updates, so that the first steps do not rescale it
LOG_FROM = 100  # times the smallest value
LARGEST = 8e307  # so that the span of an axis is finite
LABEL_DIGITS = (3, 4, 5, 6, 2, 1)  # in the order in which they are tried
ROUNDING = 1e-13  # values this close, as a share of their size, differ only by rounding and are drawn level
SWING_DEPTH = 10  # a swing that touches 0 may take a log axis only this many times below the curves
ROOM_TO_LEAVE = 0.5  # what a runaway may add to each end of the axis, as a share of the others' span
MARK_EVERY = 24  # columns along a curve
THICK_FROM = 6  # dots; among several series, a band this thick is shaded so that the others show through
THICK_SHARE = 0.2  # of its length
_BLANK = ord(" ")
_DOTS = 0xFF  # the bits of a braille letter that are its dots
_SHADE = 0x2821  # the braille letter with two dots on a slant


class Series(NamedTuple):
    x: Floats
    low: Floats
    high: Floats
    style: str
    mark: str = ""  # set along the curve, which tells it from the others without colour
    is_swing: bool = False  # the range about another series, which has the line and the marks
    may_leave: bool = False  # it has run away, and must not flatten the others


def _with_exponent(value: float, digits: int) -> str:
    """For millions, which `brief` would write out in full."""
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{brief(float(mantissa))}e{int(exponent)}" if value else "0"


def end_labels(low: float, high: float, width: int = AXIS_WIDTH - 1) -> tuple[str, str]:
    """With as few digits as tell the two ends apart, and as fit."""
    pairs = [(brief(low, digits), brief(high, digits)) for digits in LABEL_DIGITS]
    pairs += [(_with_exponent(low, digits), _with_exponent(high, digits)) for digits in (3, 2, 1)]
    fitting = [pair for pair in pairs if max(map(len, pair)) <= width] or pairs[-1:]
    return next((pair for pair in fitting if pair[0] != pair[1]), fitting[0])


def _finite_values(series: Sequence[Series], also: Floats | None = None) -> Floats:
    parts = [part for each in series for part in (each.low, each.high)]
    values = np.concatenate([*parts, np.zeros(0) if also is None else also])
    return np.asarray(values[np.isfinite(values)].clip(-LARGEST, LARGEST))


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
        self.x_range = x_range
        self.has_axes = height >= AXES_FROM_HEIGHT and width >= AXES_FROM_WIDTH
        self.canvas = Canvas(width - AXIS_WIDTH, height - 1) if self.has_axes else Canvas(width, height)
        self._fit_axis(series, also, may_log)
        self._make_room_to_leave(_finite_values([each for each in series if each.may_leave]), may_log)
        if not self.has_axes:
            floor = np.full(self.canvas.width, self.canvas.down - 1.0)
            self.canvas.points(np.arange(0.0, self.canvas.across, DOTS_ACROSS), floor, "edge")
        self._draw([each for each in series if len(each.x)])

    def _fit_axis(self, series: list[Series], also: Floats | None, may_log: bool) -> None:
        staying = [each for each in series if not each.may_leave]
        curves = _finite_values([each for each in staying if not each.is_swing], also)
        values = np.concatenate([curves, _finite_values([each for each in staying if each.is_swing])])
        positive = curves[curves > 0]
        self.is_log = bool(may_log and len(positive) and positive.max() / LOG_FROM > positive.min())
        if not len(values):
            values = np.zeros(1)
        self.high = float(values.max())
        self.low = float(values.min())
        if self.is_log:
            self.low = max(float(values[values > 0].min()), float(positive.min()) / SWING_DEPTH)
        elif may_log:
            self.low = 0.0
        elif self.high - self.low <= ROUNDING * abs(self.high):
            self.low = self.high
        self.has_values_below = bool(self.is_log and values.min() < self.low)

    def _make_room_to_leave(self, values: Floats, may_log: bool) -> None:
        self.is_anyone_off_scale = False
        if not len(values):
            return
        room = ROOM_TO_LEAVE * ((self.high - self.low) or abs(self.high) or 1.0)
        highest = self.high + room
        if self.is_log:
            highest = self.high * min(self.high / self.low, LOG_FROM**2) ** ROOM_TO_LEAVE
        self.high = float(np.clip(values.max(), self.high, min(highest, LARGEST)))
        if not may_log:
            self.low = float(np.clip(values.min(), max(self.low - room, -LARGEST), self.low))
        self.is_anyone_off_scale = bool(values.max() > self.high or (not may_log and values.min() < self.low))

    def _draw(self, series: list[Series]) -> None:
        """Shading goes behind all curves, and marks in front of them."""
        is_alone = len(series) == 1
        marks = []
        shades = []
        for each in series:
            kept = np.isfinite(each.low) & np.isfinite(each.high)
            if each.may_leave:
                kept &= each.x <= self._leaving_point(each)
            columns = self._column(each.x[kept])
            top = self._row(each.high[kept])
            bottom = self._row(each.low[kept])
            if is_alone and not self.has_axes:  # a filled curve still reads as a chart
                bottom = np.full_like(top, self.canvas.down - 1)
            is_thick = not is_alone and np.count_nonzero(bottom - top >= THICK_FROM) > THICK_SHARE * len(top)
            if is_thick:
                shades.append((columns, top, bottom, each.style))
            else:
                self.canvas.band(columns, top, bottom, each.style)
            if each.is_swing:
                continue
            if is_thick:
                self.canvas.band(columns, top, top, each.style)
                self.canvas.band(columns, bottom, bottom, each.style)
            if each.mark:
                marks.append((each, columns, top))
        for shade in reversed(shades):
            self._shade(*shade)
        for place, (each, columns, rows) in enumerate(marks):
            self._mark_along(each, columns, rows, (place + 1) / (len(marks) + 1))

    def _leaving_point(self, series: Series) -> float:
        """Where it goes off the scale for good. Its later leaps from side to side would hide the others."""
        on_scale = np.flatnonzero((series.low >= self.low) & (series.high <= self.high))
        return float(series.x[min(on_scale[-1] + 1, len(series.x) - 1) if len(on_scale) else 0])

    def _shade(self, columns: Floats, top: Floats, bottom: Floats, style: str) -> None:
        layer = Canvas(self.canvas.width, self.canvas.height)
        layer.band(columns, top, bottom, style)
        shaded = layer.codes & _SHADE
        has_dots = (layer.codes != _BLANK) & (shaded & _DOTS > 0) & (self.canvas.codes == _BLANK)
        self.canvas.codes[has_dots] = shaded[has_dots]
        self.canvas.styles[has_dots] = self.canvas.style_code(style)

    def _mark_along(self, series: Series, columns: Floats, rows: Floats, stagger: float) -> None:
        """At its end, and on the way at places of its own, as curves often end together."""
        is_shown = (rows >= 0) & (rows <= self.canvas.down - 1)
        if not is_shown.any():
            return
        end = columns[is_shown][-1]
        gap = min(MARK_EVERY * DOTS_ACROSS, self.canvas.across)
        for column in [*np.arange(stagger * gap, end, gap), end]:
            if column >= columns[0]:
                row = round(float(np.interp(column, columns, rows))) // DOTS_DOWN
                self.canvas.mark(round(column) // DOTS_ACROSS, row, series.mark, f"{series.style} bold")

    def _column(self, x: Floats) -> Floats:
        first, last = self.x_range
        return (x - first) / ((last - first) or 1) * (self.canvas.across - 1)

    def _row(self, y: Floats) -> Floats:
        """What is off the scale gets a row off the canvas. A log axis keeps 0 on its floor."""
        scale = np.log10 if self.is_log else np.asarray
        low = scale(self.low)
        span = scale(self.high) - low
        y = y.clip(self.low if self.is_log else -LARGEST, LARGEST)
        share = (scale(y) - low) / span if span > 0 else np.full(len(y), 0.5)
        return np.asarray((1 - share.clip(-1, 2)) * (self.canvas.down - 1))

    def mark(self, x: Floats, y: Floats, sign: str, style: str) -> None:
        """A point that lies outside the axes goes on their edge."""
        rows = self._row(y.clip(self.low, self.high))
        for column, row in zip(self._column(x.clip(*self.x_range)), rows, strict=True):
            self.canvas.mark(round(column) // DOTS_ACROSS, round(row) // DOTS_DOWN, sign, style)

    def lines(self, x_name: str = "") -> list[Line]:
        lines = self.canvas.lines()
        if not self.has_axes:
            return lines
        bottom, top = end_labels(self.low, self.high)
        if self.has_values_below:
            bottom = "≤" + end_labels(self.low, self.low, AXIS_WIDTH - 2)[0]
        labels = {0: top, len(lines) - 1: bottom} if self.high > self.low else {len(lines) // 2: top}
        for row, line in enumerate(lines):
            label = Span(right(labels.get(row, ""), AXIS_WIDTH - 1), "dim")
            lines[row] = [label, Span("┤" if row in labels else "│", "edge"), *line]
        first, last = self.x_range
        return [*lines, x_axis(brief(first), brief(last), x_name, self.canvas.width)]


def x_axis(first: str, last: str, name: str, width: int, name_style: str = "dim") -> Line:
    room = width - len(first) - len(last)
    name = cut(name, room - 2)
    spare = room - cell_len(name)
    return [
        Span(" " * AXIS_WIDTH + first + " " * (spare // 2), "dim"),
        Span(name, name_style),
        Span(" " * (spare - spare // 2) + last, "dim"),
    ]
