"""A map of heights: shaded bands between labelled contours, with lines and marks on top."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from deltastep.engine.common.arrays import Flags, Floats, Integers
from deltastep.engine.common.numbers import brief

from .canvas import DOTS_ACROSS, DOTS_DOWN, Canvas
from .drawing import Line

MOST_CONTOURS = 8
FEWEST_CONTOURS = 5
INNERMOST = 0.45  # the first ring's radius, as a share of the gap between rings
LINES_A_CONTOUR = 3
DEEPEST_TINT = 24  # per cent; the lowest ground is the bluest, as water would lie there
LEVEL_DIGITS = range(2, 8)
FLAT = 1e-6  # heights that differ by less than this share get no contours
FAR = 1e6  # windows away; a line from further off cannot be placed to the dot, and is left out
LABEL_TRIES = 40
BLANK = ord(" ")


class ContourLabel(NamedTuple):
    column: int
    row: int
    text: str


def _levels(heights: Floats, count: int) -> dict[float, str]:
    """Round heights, closer together near the bottom, so that the rings of a bowl lie evenly apart."""
    finite = heights[np.isfinite(heights)]
    if not len(finite) or np.ptp(finite) <= FLAT * np.abs(finite).max():
        return {}
    shares = ((np.arange(count) + INNERMOST) / (count + INNERMOST)) ** 2
    wanted = finite.min() + shares * np.ptp(finite)
    gaps = np.diff(wanted, prepend=finite.min())
    levels = {}
    for height, gap in zip(wanted, gaps, strict=True):
        for digits in LEVEL_DIGITS:
            rounded = float(f"{height:.{digits}g}")
            if abs(rounded - height) < gap / 4:
                break
        levels[rounded] = brief(rounded, digits)
    return levels


def _contours(heights: Floats, bands: Integers) -> Integers:
    """For each dot, the level that passes through it, or −1. Looking only uphill keeps the lines thin."""
    slope_down, slope_across = np.abs(np.gradient(heights))
    above = np.vstack([bands[:1], bands[:-1]])
    beside = np.hstack([bands[:, :1], bands[:, :-1]])
    neighbours = np.where(slope_down > slope_across, above, beside)
    return np.where(neighbours != bands, np.minimum(neighbours, bands), -1)


class Ground:
    """What stays the same from step to step. `heights` has one for each dot, with the top row first."""

    def __init__(self, heights: Floats, is_stepped: bool = False) -> None:
        self.width = heights.shape[1] // DOTS_ACROSS
        self.height = heights.shape[0] // DOTS_DOWN
        count = min(max(self.height // LINES_A_CONTOUR, FEWEST_CONTOURS), MOST_CONTOURS)
        # A few level terraces are each labelled with their own height, as there is none in between.
        terraces = np.unique(heights).tolist() if is_stepped else []
        has_terraces = 1 < len(terraces) <= MOST_CONTOURS
        self.levels = dict.fromkeys(terraces[:-1], "") if has_terraces else _levels(heights, count)
        bands = np.searchsorted(list(self.levels), heights)
        self.bands = bands[DOTS_DOWN // 2 :: DOTS_DOWN, 1::DOTS_ACROSS]
        depths = np.linspace(1, 0, len(self.levels) + 1) ** 1.5 if self.levels else np.zeros(1)
        self.tints = [f"tint:up:{round(DEEPEST_TINT * depth)}" for depth in depths]
        contours = _contours(heights, bands)
        canvas = Canvas(self.width, self.height)
        canvas.paint(contours >= 0, "")
        self.codes = canvas.codes
        self.labels: list[ContourLabel] = []
        taken = np.zeros(self.codes.shape, np.bool_)
        if has_terraces:
            for place, height in enumerate(terraces):
                self._label_terrace(brief(height), self.bands == place)
            return
        for place, text in enumerate(self.levels.values()):
            self._place_label(text, contours[DOTS_DOWN // 2 :: DOTS_DOWN] == place, taken)

    def _label_terrace(self, text: str, terrace: Flags) -> None:
        """Wholly on it, or not at all."""
        is_clear = terrace & (self.codes == BLANK)
        rows, columns = np.nonzero(
            sliding_window_view(is_clear, min(len(text), self.width), axis=1).all(axis=2)
        )
        if len(rows) and len(text) <= self.width:
            middle = np.argmin(np.abs(rows - rows.mean()) * DOTS_ACROSS + np.abs(columns - columns.mean()))
            self.labels.append(ContourLabel(int(columns[middle]), int(rows[middle]), text))

    def _place_label(self, text: str, contour: Flags, taken: Flags) -> None:
        """As far up and right as there is room, so that the labels line up."""
        rows, dots = np.nonzero(contour)
        columns = dots // DOTS_ACROSS - len(text) // 2
        fits = (columns >= 0) & (columns + len(text) <= self.width)
        rows, columns = rows[fits], columns[fits]
        for place in np.argsort(rows / self.height - columns / self.width)[:LABEL_TRIES]:
            row, column = int(rows[place]), int(columns[place])
            around = taken[row, max(column - 1, 0) : column + len(text) + 1]
            if not around.any():
                around[:] = True
                self.labels.append(ContourLabel(column, row, text))
                return


class Relief:
    """Places are shares of the window, from (0, 0) at the bottom left to (1, 1) at the top right."""

    def __init__(self, ground: Ground) -> None:
        self.ground = ground
        self.top = Canvas(ground.width, ground.height)
        self._inks = ["edge"]
        self._ink_at = np.zeros(ground.codes.shape, np.int64)

    def _dots(self, places: Floats) -> tuple[Floats, Floats]:
        return places[..., 0] * (self.top.across - 1), (1 - places[..., 1]) * (self.top.down - 1)

    def _ink(self, style: str) -> int:
        if style not in self._inks:
            self._inks.append(style)
        return self._inks.index(style)

    def points(self, places: Floats, style: str, spacing: int = 1) -> None:
        """Those outside the window are left out. A square of `spacing` dots gets at most one."""
        across, down = self._dots(places[_are_inside(places)])
        if spacing > 1:
            squares = (down // spacing) * self.top.across + across // spacing
            firsts = np.unique(squares, return_index=True)[1]
            across = across[firsts]
            down = down[firsts]
        self.top.points(across, down, style)
        cells = down.round().astype(int) // DOTS_DOWN, across.round().astype(int) // DOTS_ACROSS
        self._ink_at[cells] = self._ink(style)

    def along(self, starts: Floats, ends: Floats) -> Floats:
        """A place for each dot of these straight lines, as far as they lie in the window."""
        starts, ends = _clipped(starts, ends)
        sizes = np.abs(ends - starts) * (self.top.across, self.top.down)
        counts = sizes.max(axis=1).astype(int) + 2
        owners = np.repeat(np.arange(len(counts)), counts)
        shares = (np.arange(len(owners)) - (counts.cumsum() - counts)[owners]) / (counts[owners] - 1)
        return np.asarray((starts[owners] + shares[:, None] * (ends - starts)[owners]).clip(0, 1))

    def segments(self, starts: Floats, ends: Floats, style: str) -> None:
        self.points(self.along(starts, ends), style)

    def mark(self, place: Floats, sign: str, style: str) -> None:
        if _are_inside(place):
            across, down = self._dots(place)
            column = round(float(across)) // DOTS_ACROSS
            row = round(float(down)) // DOTS_DOWN
            self.top.mark(column, row, sign, style)
            self._ink_at[row, column] = self._ink(style)

    def lines(self) -> list[Line]:
        """A cell has one colour, so a contour gives up each cell that a line passes through."""
        ground = self.ground
        is_covered = self.top.codes != BLANK
        canvas = Canvas(ground.width, ground.height)
        canvas.codes = np.where(is_covered, self.top.codes, ground.codes)
        inks = self._ink_at.copy()
        for column, row, text in ground.labels:
            cells = row, slice(column, column + len(text))
            if not is_covered[cells].any():  # half a number would be a wrong one
                canvas.codes[cells] = [ord(letter) for letter in text]
                inks[cells] = self._ink("dim")
        codes = [[canvas.style_code(f"{ink} {tint}") for tint in ground.tints] for ink in self._inks]
        canvas.styles = np.array(codes)[inks, ground.bands]
        return canvas.lines()


def _are_inside(places: Floats) -> Flags:
    is_within = (places >= 0) & (places <= 1)
    return np.asarray(is_within[..., 0] & is_within[..., 1])


@np.errstate(all="ignore")
def _clipped(starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """The part of each segment that lies in the window."""
    is_near = (np.abs(starts).max(axis=1) < FAR) & (np.abs(ends).max(axis=1) < FAR)
    starts = starts[is_near]
    moves = ends[is_near] - starts
    # How far along each segment it meets the low and the high edge of each axis. No move gives ±∞.
    at_low = -starts / moves
    at_high = (1 - starts) / moves
    enters = np.fmax(np.fmin(at_low, at_high).max(axis=1), 0)
    leaves = np.fmin(np.fmax(at_low, at_high).min(axis=1), 1)
    shows = enters <= leaves
    starts, moves = starts[shows], moves[shows]
    return starts + enters[shows, None] * moves, starts + leaves[shows, None] * moves
