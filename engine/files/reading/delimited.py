"""Splits the text of a table into rows of cells, whatever separates them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ...common.errors import InputError, Problem
from ...common.numbers import LONGEST_NUMBER, PLAIN_SIGNS

SPACES = " "
ALIGNED = "  "  # two spaces or more, so that a cell may hold a single one
SEPARATORS = {
    "\t": "tabs",
    ";": "semicolons",
    "|": "bars",
    ",": "commas",
    ALIGNED: "spaces",
    SPACES: "spaces",
}
MISSING = frozenset(["", "na", "n/a", "#n/a", "?", "nan", "null", "-", ".", "--"])
_NUMERIC = re.compile(
    r"[-+]?(?:[0-9]{1,3}(?:[.,' ][0-9]{3})+(?:[.,][0-9]*)?|[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?"
)

_NEAR_TIE = 0.1  # in merit, which runs from 0 to 2
# So many cells are enough to tell how many are numbers.
_SAMPLED_ROWS = 20
_SAMPLED_COLUMNS = 50

Line = tuple[int, list[str]]  # its number in the file, and its cells


def looks_numeric(cell: str) -> bool:
    plain = cell if cell.isascii() else cell.translate(PLAIN_SIGNS)
    return len(cell) < LONGEST_NUMBER and _NUMERIC.fullmatch(plain.strip()) is not None


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def lines_of(text: str) -> Iterator[str]:
    """A megabyte at a time, as a StringIO of the whole would take four times the file's size."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + 1_000_000) + 1 or len(text)
        yield from io.StringIO(text[start:end], newline=None)
        start = end


def split(lines: Iterable[str], separator: str, file: str) -> Iterator[Line]:
    """The rows that are not blank."""
    if separator == ALIGNED:
        lines = (re.sub(r"\s{2,}|\t", "\t", line.strip()) for line in lines)
        separator = "\t"
    elif separator == SPACES:
        lines = (" ".join(line.split()) for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            if cells and (cells[0].strip() or "".join(cells).strip()):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        cause = (
            "A cell is too long, or its quote is never closed"
            if "limit" in str(error)
            else "A quote is misplaced"
        )
        raise InputError(Problem(f"{cause}.", file, number)) from None


def usual_width(rows: list[Line]) -> int:
    """The commonest number of cells, and of two equally common the greater."""
    widths = Counter(len(cells) for _, cells in rows if not cells[0].startswith("#"))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def find_separator(head: list[str]) -> str:
    """The separator that cuts the first lines most evenly, and into the most numbers."""
    merits = {separator: _merit(separator, head) for separator in SEPARATORS}
    # A tab or a semicolon is seldom there by chance, so it wins a near tie.
    good_enough = max(merits.values()) - _NEAR_TIE
    best = next(separator for separator in SEPARATORS if merits[separator] >= good_enough)
    return SPACES if best == ALIGNED and _single_spaces_fit_better(head) else best


def _merit(separator: str, head: list[str]) -> float:
    """The share of rows that have the usual width, plus the share of cells that are numbers or gaps."""
    rows: list[Line] = []
    try:
        rows.extend(split(head, separator, ""))
    except InputError:
        rows = rows if len(rows) > 1 else []  # the real reading will say what is wrong
    width = usual_width(rows)
    if width < 2:
        return 0.0
    fitting = [cells for _, cells in rows if len(cells) == width]
    sample = [cell for cells in fitting[-_SAMPLED_ROWS:] for cell in cells[:_SAMPLED_COLUMNS]]
    numeric = sum(looks_numeric(cell) or is_missing(cell) for cell in sample)
    return len(fitting) / len(rows) + numeric / len(sample)


def _single_spaces_fit_better(head: list[str]) -> bool:
    """Names are longer than the numbers below them, and may leave only one space between columns."""
    try:
        aligned = list(split(head, ALIGNED, ""))
        spaced = list(split(head, SPACES, ""))
    except InputError:
        return False
    width = usual_width(aligned)
    fitting = {number for number, cells in aligned if len(cells) == width}
    has_several_cells = {number for number, cells in aligned if len(cells) > 1}  # unlike a title
    return fitting < {number for number, cells in spaced if len(cells) == width} & has_several_cells
