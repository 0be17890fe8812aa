"""A sheet of cells for diagrams: wires of box-drawing lines, with text over them."""

from collections.abc import Hashable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from .drawing import Line, Span, cell_len

LIT = "still bold"
WIRE = "dim"

# A cell's arms, as bits. Their sum is the cell's place in the strings below.
_LEFT, _RIGHT, _UP, _DOWN = 1, 2, 4, 8
_THIN = " ───│╯╰┴│╮╭┬│┤├┼"
_HEAVY = " ━━━┃┛┗┻┃┓┏┳┃┫┣╋"
# A lit wire, and the arms of the unlit ones that branch from it.
_BRANCHED = {
    ("━", _UP): "┷", ("━", _DOWN): "┯", ("━", _UP | _DOWN): "┿",
    ("┃", _LEFT): "┨", ("┃", _RIGHT): "┠", ("┃", _LEFT | _RIGHT): "╂",
    ("┏", _LEFT): "┲", ("┏", _UP): "┢", ("┏", _LEFT | _UP): "╆",
    ("┓", _RIGHT): "┱", ("┓", _UP): "┪", ("┓", _RIGHT | _UP): "╅",
    ("┗", _LEFT): "┺", ("┗", _DOWN): "┡", ("┗", _LEFT | _DOWN): "╄",
    ("┛", _RIGHT): "┹", ("┛", _DOWN): "┩", ("┛", _RIGHT | _DOWN): "╃",
    ("┣", _LEFT): "╊", ("┫", _RIGHT): "╉", ("┳", _UP): "╈", ("┻", _DOWN): "╇",
}  # fmt: skip
_ARMS = {(1, 0): (_RIGHT, _LEFT), (-1, 0): (_LEFT, _RIGHT), (0, 1): (_DOWN, _UP), (0, -1): (_UP, _DOWN)}

Point = tuple[int, int]  # a column and a row


class _Owner(NamedTuple):
    is_lit: bool
    group: Hashable


def _direction(start: int, end: int) -> int:
    if start == end:
        return 0
    return 1 if end > start else -1


class Sheet:
    def __init__(self, width: int, height: int) -> None:
        self.width = width
        self.height = height
        self._arms: dict[Point, dict[_Owner, int]] = {}
        self._texts: list[tuple[Point, Span]] = []

    def wire(self, corners: Sequence[Point], group: Hashable, *, is_lit: bool) -> None:
        """Level and upright stretches. Wires of one group join where they meet, and others cross."""
        owner = _Owner(is_lit, group)
        for point, end in pairwise(corners):
            step = (_direction(point[0], end[0]), _direction(point[1], end[1]))
            while point != end:
                leaving, arriving = _ARMS[step]
                self._add_arm(point, owner, leaving)
                point = (point[0] + step[0], point[1] + step[1])
                self._add_arm(point, owner, arriving)

    def _add_arm(self, point: Point, owner: _Owner, arm: int) -> None:
        owners = self._arms.setdefault(point, {})
        owners[owner] = owners.get(owner, 0) | arm

    def write(self, column: int, row: int, *spans: Span) -> None:
        """Over the wires. Text may cover earlier text only where that is one cell wide."""
        for span in spans:
            self._texts.append(((column, row), span))
            column += cell_len(span.text)

    def lines(self) -> list[Line]:
        cells = [[Span(" ")] * self.width for _ in range(self.height)]
        for (column, row), owners in self._arms.items():
            # At a crossing a lit wire lies on top, or else the upright one.
            owner, arms = max(owners.items(), key=lambda item: (item[0].is_lit, item[1]))
            if owner.is_lit:
                branches = owners.get(owner._replace(is_lit=False), 0) & ~arms
                cells[row][column] = Span(_BRANCHED.get((_HEAVY[arms], branches), _HEAVY[arms]), LIT)
            else:
                cells[row][column] = Span(_THIN[arms], WIRE)
        for (column, row), span in self._texts:
            if size := cell_len(span.text):
                cells[row][column : column + size] = [span] + [span._replace(text="")] * (size - 1)
        return [_joined(row) for row in cells]


def _joined(cells: list[Span]) -> Line:
    runs = groupby(cells, key=lambda cell: (cell.style, cell.click))
    return [Span("".join(cell.text for cell in run), style, click) for (style, click), run in runs]
