"""Sets out an equation of matrices: as lines of text with tall brackets, or as LaTeX."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from .layers import MatrixEquation
from .redoing import EQUALS, ROUGHLY, relation
from .terms import Matrix, Operation, Piece, Style, Term

MOST_SHOWN = 8  # rows or columns. Of more, the first few stand for all.
SHOWN_OF_MANY = 4
LATEX_SIGNS = {EQUALS: "=", ROUGHLY: r"\approx"}
_GAPS = ("⋯", "⋮", "⋱")  # for the columns left out, the rows, and both
_LATEX_GAPS = (r"\cdots", r"\vdots", r"\ddots")
_INDENT = 2


class Detail(Enum):
    FULL = auto()  # the formula, and under it the numbers and the result
    COMPACT = auto()  # all three side by side, if they fit
    RESULT = auto()  # the formula beside the result


class Mark(NamedTuple):
    """A stretch of a line, and its role: "name", "formula", "numbers" or "result"."""

    text: str
    role: str


Marks = list[Mark]


class _Box(NamedTuple):
    lines: list[str]  # all of one width
    role: str

    @property
    def width(self) -> int:
        return len(self.lines[0])


def matrices_in(term: Term) -> Iterator[Matrix]:
    if isinstance(term, Matrix):
        yield term
    elif isinstance(term, Operation):
        for operand in term.operands:
            yield from matrices_in(operand)


@dataclass(frozen=True)
class MatrixWriter:
    decimals: int
    rows: int = MOST_SHOWN  # at most, with the one that stands for those left out
    columns: int = MOST_SHOWN
    # A pane tries several ways to set out the same equations.
    _relations: dict[MatrixEquation, str] = field(default_factory=dict, init=False)
    _boxed: dict[Matrix, list[str]] = field(default_factory=dict, init=False)

    def _shown(self, matrix: Matrix) -> tuple[int, int]:
        rows, columns = (
            count if count <= most else min(most - 1, SHOWN_OF_MANY)
            for count, most in zip(matrix.cells.shape, (self.rows, self.columns), strict=True)
        )
        return rows, columns

    def _cut_short(self, equation: MatrixEquation) -> list[Matrix]:
        matrices = [*matrices_in(equation.result), *matrices_in(equation.right)]
        return [matrix for matrix in matrices if self._shown(matrix) != matrix.cells.shape]

    def sizes(self, equation: MatrixEquation) -> str:
        """The full size of the largest matrix that is not shown whole, if there is one."""
        largest = max(self._cut_short(equation), key=lambda matrix: matrix.cells.size, default=None)
        if largest is None:
            return ""
        rows, columns = largest.cells.shape
        return f"{largest.symbol.text} is {rows} × {columns}"

    def _relation(self, equation: MatrixEquation) -> str:
        if self._cut_short(equation):  # what is not printed cannot be redone
            return ROUGHLY
        if equation not in self._relations:
            style = Style(True, decimals=self.decimals)
            self._relations[equation] = relation(equation.right, equation.result, style)
        return self._relations[equation]

    def _cells(self, matrix: Matrix, latex: bool) -> list[list[str]]:
        rows, columns = self._shown(matrix)
        across, down, both = _LATEX_GAPS if latex else _GAPS
        style = Style(True, latex, self.decimals)
        table = [list(map(style.number, row)) for row in matrix.cells[:rows, :columns].tolist()]
        is_cut_across = columns < matrix.cells.shape[1]
        if is_cut_across:
            table = [[*row, across] for row in table]
        if rows < matrix.cells.shape[0]:
            table.append([down for _ in range(columns)] + ([both] if is_cut_across else []))
        return table

    def _forms(self, equation: MatrixEquation, latex: bool) -> tuple[list[Piece], list[Piece]]:
        """With numbers, which is empty if it would only repeat the result; and the result."""
        style = Style(True, latex, self.decimals)
        is_a_copy = isinstance(equation.right, Matrix)
        return [] if is_a_copy else list(style.pieces(equation.right)), list(style.pieces(equation.result))

    def latex(self, equation: MatrixEquation) -> list[str]:
        """The rows of an `aligned` block."""

        def written(pieces: list[Piece]) -> str:
            return "".join(self._bmatrix(each.matrix) if each.matrix else each.text for each in pieces)

        symbols = Style(False, True, self.decimals)
        meaning = f"{equation.meaning.latex} = " if equation.meaning else ""
        if equation.right is equation.result:
            return [f"{symbols.write(equation.result)} &= {written(self._forms(equation, latex=True)[1])}"]
        rows = [f"{symbols.write(equation.result)} &= {meaning}{symbols.write(equation.right)}"]
        numbers, result = self._forms(equation, latex=True)
        if not numbers:
            return [*rows, f"&= {written(result)}"]
        return [
            *rows,
            f"&= {written(numbers)}",
            f"&{LATEX_SIGNS[self._relation(equation)]} {written(result)}",
        ]

    def _bmatrix(self, matrix: Matrix) -> str:
        body = r" \\ ".join(" & ".join(row) for row in self._cells(matrix, latex=True))
        return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"

    def box(self, matrix: Matrix) -> list[str]:
        """In brackets, with each column's decimal points in line."""
        if matrix not in self._boxed:
            self._boxed[matrix] = self._in_brackets(matrix)
        return self._boxed[matrix]

    def _in_brackets(self, matrix: Matrix) -> list[str]:
        columns = [_in_line(cells) for cells in zip(*self._cells(matrix, latex=False), strict=True)]
        rows = ["  ".join(cells) for cells in zip(*columns, strict=True)]
        if len(rows) == 1:
            return [f"[{rows[0]}]"]
        return [f"⎡{rows[0]}⎤", *(f"⎢{row}⎥" for row in rows[1:-1]), f"⎣{rows[-1]}⎦"]

    def lines(self, equation: MatrixEquation, width: int, detail: Detail = Detail.FULL) -> list[Marks]:
        symbols = Style(False, decimals=self.decimals)
        meaning = f" = {equation.meaning.text}" if equation.meaning else ""
        head = [
            _Box([symbols.write(equation.result)], "name"),
            _Box([f"{meaning} = {symbols.write(equation.right)}"], "formula"),
        ]
        numbers, result = self._forms(equation, latex=False)
        if equation.right is equation.result:  # a matrix that is only being stated
            head.pop()
        if not numbers or detail is Detail.RESULT:
            return _flowed([*_wrapped(head, width), self._boxes(EQUALS, result, "result")], width)
        groups = _at_each_term(self._boxes(EQUALS, numbers, "numbers"), width)
        groups.append(self._boxes(self._relation(equation), result, "result"))
        if detail is Detail.COMPACT and sum(map(_width, [head, *groups])) <= width:
            return _flowed([head, *groups], width)
        spare = width - sum(map(_width, groups))
        indent = _Box(
            [" " * (head[0].width if head[0].width <= spare else min(head[0].width, _INDENT))], "formula"
        )
        return _flowed(_wrapped(head, width), width) + _flowed([[indent, *groups[0]], *groups[1:]], width)

    def _boxes(self, sign: str, pieces: list[Piece], role: str) -> list[_Box]:
        boxes = [_Box(self.box(each.matrix) if each.matrix else [each.text], role) for each in pieces]
        return [_Box([f" {sign} "], "formula"), *boxes]


def _in_line(cells: tuple[str, ...]) -> list[str]:
    wholes = [len(cell.partition(".")[0].partition("e")[0]) for cell in cells]
    shifted = [" " * (max(wholes) - whole) + cell for cell, whole in zip(cells, wholes, strict=True)]
    width = max(map(len, shifted))
    return [cell.ljust(width) for cell in shifted]


def _width(boxes: list[_Box]) -> int:
    return sum(box.width for box in boxes)


def _wrapped(head: list[_Box], width: int) -> list[list[_Box]]:
    """A name and its formula, in groups that let a long formula break before a sum's sign."""
    if _width(head) <= width or len(head) == 1:
        return [head]
    name, formula = head
    first, *later = (_Box([text], formula.role) for text in re.split(r"(?= [−+] )", formula.lines[0]))
    return [[name, first], *([box] for box in later)]


def _at_each_term(boxes: list[_Box], width: int) -> list[list[_Box]]:
    """Where they do not fit on one line, in groups that each begin with a sign."""
    if _INDENT + _width(boxes) <= width:
        return [boxes]
    groups: list[list[_Box]] = []
    for box in boxes:
        if box.lines[0].startswith(" "):
            groups.append([])
        groups[-1].append(box)
    return groups


def _flowed(groups: list[list[_Box]], width: int) -> list[Marks]:
    bands: list[list[_Box]] = [[]]
    for group in groups:
        if bands[-1] and _width(bands[-1]) + _width(group) > width:
            bands.append([_Box([" " * _INDENT], "formula")])
        bands[-1] += group
    return [line for band in bands for line in _side_by_side(band)]


def _side_by_side(boxes: list[_Box]) -> list[Marks]:
    """Their middle lines meet."""
    above = max((len(box.lines) - 1) // 2 for box in boxes)
    lines: list[Marks] = [[] for _ in range(max(len(box.lines) for box in boxes))]
    for box in boxes:
        top = above - (len(box.lines) - 1) // 2
        for place, line in enumerate(lines):
            is_inside = 0 <= place - top < len(box.lines)
            line.append(Mark(box.lines[place - top] if is_inside else " " * box.width, box.role))
    return lines


def fitted(
    equations: list[MatrixEquation], width: int, decimals: int, rows: int = MOST_SHOWN
) -> MatrixWriter:
    """A writer that leaves out as few columns as it can, if no matrix may be wider than this."""
    matrices = [each for one in equations for term in (one.right, one.result) for each in matrices_in(term)]
    room = width - _INDENT - len(" = sqrt()")
    for columns in range(MOST_SHOWN, 1, -1):
        writer = MatrixWriter(decimals, rows, columns)
        if all(len(writer.box(matrix)[0]) <= room for matrix in matrices):
            break
    return writer
