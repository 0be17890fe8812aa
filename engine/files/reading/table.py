"""Reads a data file as people save it into columns of numbers or of categories."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from ...common.arrays import Integers
from ...common.errors import InputError, Problem, counted
from . import arff, workbook
from .column import Column, ColumnReader
from .decimals import decimal_mark
from .decoding import decode
from .delimited import Line, find_separator, lines_of, split, usual_width
from .gaps import with_gaps
from .header import find_header
from .text import one_line, printable, read_bytes
from .totals import summary_rows
from .units import with_quantities

LARGEST = 200_000_000
_HEAD = 200  # the rows that decide the separator and the header
_HEAD_CHARACTERS = 2_000_000  # as those rows may be very long
_CELLS_AT_A_TIME = 200_000
_FEWEST_ROWS_AT_A_TIME = 50  # as each stretch has a cost for every column
_MOST_RAGGED_ROWS = 20


@dataclass(frozen=True)
class Hints:
    """What a file cannot always say for itself. Each is the key of that name under `data`."""

    header: bool | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    totals: str | None = None
    missing: Sequence[str] = ()
    not_missing: Sequence[str] = ()


@dataclass(frozen=True)
class Layout:
    """Where a file keeps its table."""

    format: str  # text, arff or xlsx
    width: int
    names: list[str]  # none without a header
    rows: Callable[[], Iterator[Line]]  # the rows of data, afresh at each call
    skipped: tuple[int, ...] = ()  # lines of title or units
    separator: str = ""
    kinds: tuple[str, ...] = ()  # as an ARFF file declares them
    sheet: str = ""
    other_sheets: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    file: str
    columns: list[Column]
    lines: Integers  # each row's line in the file
    layout: Layout
    decimal: str | None
    totals: tuple[int, ...]  # lines that were left out as they sum up the others
    three_decimals: str  # a number like 1.150 that was read with a decimal point, for want of a sign


def read_table(path: Path, hints: Hints) -> Table:
    file = printable(str(path))
    layout = _find_layout(read_bytes(path, LARGEST, "data file"), file, hints)
    given = "point" if layout.format == "arff" else hints.decimal
    readers, lines, decimal = _read_rows(layout, given, file)
    columns = _finished_columns(readers, lines, layout, hints, decimal)
    totals: tuple[int, ...] = ()
    if hints.totals != "keep" and layout.format != "arff":
        is_summary = summary_rows(columns, file)
        totals = tuple(lines[is_summary].tolist())
    if totals:
        lines = lines[~is_summary]
        columns = [column.only_rows(~is_summary, lines) for column in columns]
    examples = [reader.points.example[1] for reader in readers if reader.points.example and not decimal]
    without_text = replace(layout, rows=lambda: iter(()))  # so that the file's text can be freed
    return Table(file, columns, lines, without_text, decimal, totals, examples[0] if examples else "")


def _finished_columns(
    readers: list[ColumnReader], lines: Integers, layout: Layout, hints: Hints, decimal: str | None
) -> list[Column]:
    """Each with its name, and with its gaps and its units read."""
    is_decimal_given = layout.format == "arff" or hints.decimal is not None
    may_be_continental = decimal is None and layout.separator == ";"
    columns = []
    for place, reader in enumerate(readers):
        name = one_line(layout.names[place]).lstrip("# ") if layout.names else ""
        doubts = [] if is_decimal_given else reader.points.doubt(may_be_continental)
        column = reader.finish(place + 1, name, lines, doubts)
        if layout.kinds:
            column = replace(column, declared=layout.kinds[place])
        column = with_gaps(column, hints.missing, hints.not_missing)
        columns.append(with_quantities(column, decimal, is_decimal_given))
    # A separator at the end of every line makes an empty column.
    while len(columns) > 2 and not (columns[-1].header or columns[-1].present.any()):
        columns.pop()
    return columns


def _find_layout(raw: bytes, file: str, hints: Hints) -> Layout:
    if workbook.is_workbook(raw):
        sheet = workbook.read_sheet(raw, file, hints.sheet, hints.decimal)
        layout = _below_header("xlsx", lambda: iter(sheet.rows), hints.header, file)
        return replace(layout, sheet=sheet.name, other_sheets=tuple(sheet.others))
    if hints.sheet:
        raise InputError(Problem("A sheet is named, but this is not an .xlsx workbook.", file))
    text = decode(raw, file, hints.encoding)
    if arff.is_arff(text):
        attributes, _ = arff.read_arff(text, file)
        _need_two_columns(len(attributes), file)
        names = [attribute.name for attribute in attributes]
        kinds = tuple(attribute.kind for attribute in attributes)
        return Layout("arff", len(names), names, lambda: arff.read_arff(text, file)[1], kinds=kinds)
    separator = find_separator(list(islice(lines_of(text[:_HEAD_CHARACTERS]), _HEAD)))
    layout = _below_header("text", lambda: split(lines_of(text), separator, file), hints.header, file)
    return replace(layout, separator=separator)


def _below_header(kind: str, rows: Callable[[], Iterator[Line]], header: bool | None, file: str) -> Layout:
    head = list(islice(rows(), _HEAD))
    width = usual_width(head)
    _need_two_columns(width, file)
    found = find_header(head, width, header, file)
    return Layout(kind, width, found.names, lambda: islice(rows(), found.first_row, None), found.skipped)


def _need_two_columns(width: int, file: str) -> None:
    if width < 2:
        cause = "A data file needs rows of at least two columns: inputs and a target."
        raise InputError(Problem(cause, file, 1))


def _read_rows(
    layout: Layout, decimal: str | None, file: str
) -> tuple[list[ColumnReader], Integers, str | None]:
    """The columns, each row's line, and the decimal mark if it was given or shows."""
    readers = [ColumnReader() for _ in range(layout.width)]
    lines: list[Integers] = []
    for stretch in _stretches(layout, file):
        numbers = [number for number, _ in stretch]
        columns = list(zip(*(cells for _, cells in stretch), strict=True))
        if decimal is None:
            decimal = decimal_mark(columns)
            if decimal and lines:  # the rows so far were read without knowing it
                return _read_rows(layout, decimal, file)
        for reader, cells in zip(readers, columns, strict=True):
            reader.add(cells, numbers, decimal)
        lines.append(np.array(numbers, np.int64))
    if not lines:
        raise InputError(Problem("There are no rows of data.", file, 1))
    if decimal is None and layout.separator != "," and any(each.points.group_thousands for each in readers):
        return _read_rows(layout, "comma", file)
    return readers, np.concatenate(lines), decimal


def _stretches(layout: Layout, file: str) -> Iterator[list[Line]]:
    rows = layout.rows()
    problems: list[Problem] = []
    size = max(_CELLS_AT_A_TIME // layout.width, _FEWEST_ROWS_AT_A_TIME)
    while stretch := list(islice(rows, size)):
        fitting = [
            row for row in stretch if len(row[1]) == layout.width or _refit(row, layout, file, problems)
        ]
        if len(problems) > _MOST_RAGGED_ROWS:
            break
        if fitting:
            yield fitting
    if problems:
        raise InputError(*problems)


def _refit(row: Line, layout: Layout, file: str, problems: list[Problem]) -> bool:
    """Mend a row whose extra cells are empty, pass over a comment, and report any other."""
    number, cells = row
    width = layout.width
    filled = [cell for cell in cells if cell.strip()]
    if layout.separator == "\t" and len(filled) == width:  # tabs doubled to line the columns up
        cells[:] = filled
    elif len(cells) > width and not "".join(cells[width:]).strip():
        del cells[width:]
    elif not cells[0].startswith("#"):
        cause = f"This row has {counted(len(cells), 'cell')}, and the others have {width}."
        if layout.separator == "," and len(cells) > width:
            cause += " A decimal comma needs quotes or another separator."
        problems.append(Problem(cause, file, number))
    return len(cells) == width
