"""Finds a table's column names among its first rows, past any title."""

import re

from ..errors import InputError, Problem
from .delimited import Line, is_missing, looks_numeric

_UNIT = re.compile(r"\s*(?:[(\[].*[)\]]|:?-+:?|\S{0,3})\s*")


def find_header(head: list[Line], width: int, wanted: bool | None, file: str) -> tuple[list[str], int]:
    """The column names, if any, and the place of the first row of data."""
    rows = [cells for _, cells in head]
    full = [cells for cells in rows if len(cells) == width]
    later = full[len(full) // 2 :]
    numeric = [at for at in range(width) if 2 * sum(looks_numeric(row[at]) for row in later) > len(later)]

    def is_title(cells: list[str]) -> bool:
        filled = [cell for cell in cells if cell.strip()]
        if len(cells) in (width, width - 1) and len(filled) > 1:
            return False
        return cells[0].startswith("#") or 2 * sum(map(looks_numeric, filled)) < len(filled)

    def is_names(cells: list[str]) -> bool:
        if len(cells) < width:
            return not any(map(looks_numeric, cells))
        if numeric:
            return not any(looks_numeric(cells[at]) for at in numeric) and not all(
                is_missing(cells[at]) for at in numeric
            )
        return not any(row is not cells and row[at] == cells[at] for row in full for at in range(width))

    def is_units(cells: list[str], names: list[str]) -> bool:
        is_shorter = len("".join(cells)) < len("".join(names)) or any(
            re.match(r"\s*[-:(\[]", cell) for cell in cells
        )
        return (
            is_names(names)
            and is_shorter
            and all(map(_UNIT.fullmatch, cells))
            and (is_names(cells) or "-" in cells[1])
        )

    first = next((place for place, cells in enumerate(rows) if not is_title(cells)), len(rows))
    has_units = False
    # A title may have as many cells as a row, but then the names follow it.
    while numeric and first + 1 < min(len(rows), 20) and len(rows[first + 1]) > 1:
        has_units = is_units(rows[first + 1], rows[first]) and not any(map(looks_numeric, rows[first + 1]))
        is_data = sum(map(looks_numeric, rows[first])) >= len(numeric)
        if has_units or is_data or not is_names(rows[first + 1]):
            break
        first += 1
    if first >= len(rows) or wanted is False:
        return [], first
    line, cells = head[first]
    body = [row for row in rows[first + 1 + has_units :] if len(row) == width]
    if wanted or (is_names(cells) and not is_title(cells)):
        return _fitted(cells, body, width, Problem("", file, line)), first + 1 + has_units
    if _may_be_names(cells, body):
        cause = "This row may hold names or data. Say which with `header: true` or `header: false`"
        raise InputError(Problem(f"{cause} (--header or --no-header for `new`).", file, line))
    return [], first


def _counts_up(cells: list[str]) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    if len(filled) < 3 or not all(re.fullmatch("[0-9]{1,9}", cell) for cell in filled):
        return False
    return [int(cell) - int(filled[0]) for cell in filled] == list(range(len(filled)))


def _may_be_names(cells: list[str], body: list[list[str]]) -> bool:
    """Numbers can be names: 0, 1, 2, or years, or wavelengths beside a word that no other row has."""
    if not body or len(cells) != len(body[0]):
        return False
    for cell, column in zip(cells, zip(*body, strict=True), strict=True):
        words = {word.strip().lower() for word in column}
        is_stranger = not looks_numeric(cell) and not is_missing(cell) and cell.strip().lower() not in words
        if is_stranger and 5 * len(words) <= len(column) and not any(map(looks_numeric, words)):
            return True
    return _counts_up(cells) and (not _counts_up(body[0]) or "0" in cells[:2])


def _fitted(names: list[str], body: list[list[str]], width: int, place: Problem) -> list[str]:
    """A name for each column. One may be missing: for a separator at the end, or for R's row names."""
    if len(names) >= width or not any(row[-1].strip() for row in body):
        return (names + [""] * width)[:width]
    firsts = [row[0] for row in body]
    is_row_names = _counts_up(firsts) or (
        len(set(firsts)) == len(firsts) and not any(map(looks_numeric, firsts))
    )
    if len(names) == width - 1 and is_row_names:
        return ["", *names]
    cause = (
        f"There are {len(names)} names for rows of {width} cells. Is a name missing, "
        "or is a comma a decimal mark?"
    )
    raise InputError(Problem(cause, place.file, place.line))
