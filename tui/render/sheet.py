"""A sheet of cells for diagrams: wires of box-drawing lines, with text over them."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache
from itertools import pairwise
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
_LIT_SIGNS = _HEAVY.strip() + "".join(_BRANCHED.values())
_RUNS = re.compile(f"[{_LIT_SIGNS}]+|[^{_LIT_SIGNS}]+")

Point = tuple[int, int]  # a column and a row


class Wire(NamedTuple):
    corners: tuple[Point, ...]
    group: Hashable
    is_lit: bool


class Sheet:
    def __init__(self, width: int, height: int) -> None:
        self.width = width
        self.wires: list[Wire] = []
        self._texts: list[dict[int, Span]] = [{} for _ in range(height)]

    def wire(self, corners: Sequence[Point], group: Hashable, *, is_lit: bool) -> None:
        """Level and upright stretches. Wires of one group join where they meet, and others cross."""
        self.wires.append(Wire(tuple(corners), group, is_lit))

    def write(self, column: int, row: int, *spans: Span) -> None:
        """Over the wires. Texts must not overlap."""
        for span in spans:
            if span.text:
                self._texts[row][column] = span
                column += cell_len(span.text)

    def lines(self) -> list[Line]:
        grounds = _wire_rows(tuple(self.wires), self.width, len(self._texts))
        lines = []
        for ground, texts in zip(grounds, self._texts, strict=True):
            line: Line = []
            reached = 0
            for column, span in sorted(texts.items()):
                if column > reached:
                    line += _spans(ground[reached:column])
                line.append(span)
                reached = column + cell_len(span.text)
            lines.append(line + _spans(ground[reached:]))
        return lines


def _spans(wires: str) -> Line:
    return [Span(run, LIT if run[0] in _LIT_SIGNS else WIRE) for run in _RUNS.findall(wires)]


def arms_of(wires: Sequence[Wire]) -> dict[Point, dict[tuple[bool, Hashable], int]]:
    """For each cell, the arms of each group's lit wires and of its unlit ones."""
    cells: dict[Point, dict[tuple[bool, Hashable], int]] = defaultdict(lambda: defaultdict(int))
    for corners, group, is_lit in wires:
        owner = (is_lit, group)
        for start, end in pairwise(corners):
            (column, row), (last_column, last_row) = sorted((start, end))
            for across in range(column, last_column):
                cells[across, row][owner] |= _RIGHT
                cells[across + 1, row][owner] |= _LEFT
            for down in range(row, last_row):
                cells[column, down][owner] |= _DOWN
                cells[column, down + 1][owner] |= _UP
    return cells


@lru_cache(maxsize=16)  # from one update to the next, only the numbers change
def _wire_rows(wires: tuple[Wire, ...], width: int, height: int) -> list[str]:
    rows = [[" " for _ in range(width)] for _ in range(height)]
    for (column, row), owners in arms_of(wires).items():
        # At a crossing a lit wire lies on top, or else the upright one.
        (is_lit, group), arms = max(owners.items(), key=lambda item: (item[0][0], item[1]))
        branches = owners.get((False, group), 0) & ~arms
        rows[row][column] = _BRANCHED.get((_HEAVY[arms], branches), _HEAVY[arms]) if is_lit else _THIN[arms]
    return ["".join(row) for row in rows]
