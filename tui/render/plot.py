"""Curves and bands on labelled axes."""

from typing import NamedTuple

import numpy as np

from deltastep.engine.common.arrays import Floats
from deltastep.engine.common.numbers import brief

from .canvas import DOTS_ACROSS, DOTS_DOWN, Canvas
from .drawing import Line, Span, cut, right

AXIS_WIDTH = 8
AXES_FROM_WIDTH = 20
AXES_FROM_HEIGHT = 4
LOG_FROM = 100  # times the smallest value
LARGEST = 8e307  # so that the span of an axis is finite
LABEL_DIGITS = (3, 4, 5, 6, 2, 1)  # in the order in which they are tried


class Series(NamedTuple):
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
        self.x_range = x_range
        self.has_axes = height >= AXES_FROM_HEIGHT and width >= AXES_FROM_WIDTH
        self.canvas = Canvas(width - AXIS_WIDTH, height - 1) if self.has_axes else Canvas(width, height)
        parts = [part for each in series for part in (each.low, each.high)]
        self._fit_axis(np.concatenate([*parts, np.zeros(0) if also is None else also]), may_log)
        floor = float(self.canvas.down - 1)
        if not self.has_axes:
            self.canvas.points(
                np.arange(0.0, self.canvas.across, DOTS_ACROSS), np.full(self.canvas.width, floor), "edge"
            )
        # With no room for axes, a filled curve still reads as a chart.
        is_filled = not self.has_axes and len(series) == 1
        for each in series:
            kept = np.isfinite(each.low) & np.isfinite(each.high)
            top = self._row(each.high[kept])
            bottom = np.full_like(top, floor) if is_filled else self._row(each.low[kept])
            self.canvas.band(self._column(each.x[kept]), top, bottom, each.style)

    def _fit_axis(self, values: Floats, may_log: bool) -> None:
        values = values[np.isfinite(values)].clip(-LARGEST, LARGEST)
        positive = values[values > 0]
        self.is_log = bool(may_log and len(positive) and positive.max() / LOG_FROM > positive.min())
        if self.is_log:
            values = positive
        elif not len(values):
            values = np.zeros(1)
        self.low = 0.0 if may_log and not self.is_log else float(values.min())
        self.high = float(values.max())

    def _column(self, x: Floats) -> Floats:
        first, last = self.x_range
        return (x - first) / ((last - first) or 1) * (self.canvas.across - 1)

    def _row(self, y: Floats) -> Floats:
        scale = np.log10 if self.is_log else np.asarray
        low = scale(self.low)
        span = scale(self.high) - low
        share = (scale(y.clip(self.low, self.high)) - low) / span if span > 0 else np.full(len(y), 0.5)
        return np.asarray((1 - share) * (self.canvas.down - 1))

    def mark(self, x: Floats, y: Floats, sign: str, style: str) -> None:
        """A point that lies outside the axes goes on their edge."""
        for column, row in zip(self._column(x.clip(*self.x_range)), self._row(y), strict=True):
            self.canvas.mark(round(column) // DOTS_ACROSS, round(row) // DOTS_DOWN, sign, style)

    def _end_labels(self) -> tuple[str, str]:
        """With as few digits as tell the two ends apart, and as fit."""
        pairs = [(brief(self.high, digits), brief(self.low, digits)) for digits in LABEL_DIGITS]
        fitting = [pair for pair in pairs if max(map(len, pair)) < AXIS_WIDTH] or pairs[-1:]
        return next((pair for pair in fitting if pair[0] != pair[1]), fitting[0])

    def lines(self, x_name: str = "") -> list[Line]:
        lines = self.canvas.lines()
        if not self.has_axes:
            return lines
        top, bottom = self._end_labels()
        labels = {0: top, len(lines) - 1: bottom} if self.high > self.low else {len(lines) // 2: top}
        for row, line in enumerate(lines):
            label = Span(right(labels.get(row, ""), AXIS_WIDTH - 1), "dim")
            lines[row] = [label, Span("┤" if row in labels else "│", "edge"), *line]
        first, last = self.x_range
        return [*lines, x_axis(brief(first), brief(last), x_name, self.canvas.width)]


def x_axis(first: str, last: str, name: str, width: int) -> Line:
    room = width - len(first) - len(last)
    return [Span(" " * AXIS_WIDTH + first + cut(name, room - 2).center(room) + last, "dim")]
