"""Finds a table's column names among its first rows, past any title."""

import re
from dataclasses import dataclass

from ...common.errors import InputError, Problem, counted
from .delimited import Line, is_missing, looks_numeric
from .gaps import may_mark_a_gap
from .units import is_unit, quantity_in

_MAY_BE_UNIT = re.compile(r"\s*(?:[(\[].*[)\]]|:?-+:?|\S{0,3})\s*")
_MARKED_AS_UNIT = re.compile(r"\s*[-:(\[]")
_BEYOND_A_LIMIT = re.compile(r"\s*[<>≤≥] ?[0-9.,]+\s*")
_MOST_TITLE_ROWS = 20
_FEWEST_COUNTING = 3  # two cells may count up by chance
_ROWS_A_CATEGORY = 5  # with so many repeats, a word that never comes again stands out


@dataclass(frozen=True)
class Header:
    names: list[str]  # none if the table has no header
    first_row: int  # the place of the first row of data
    skipped: tuple[int, ...]  # the lines of title and units


class _Rows:
    """The first rows of a table, and what each may be."""

    def __init__(self, rows: list[list[str]], width: int) -> None:
        self.width = width
        self.full = [cells for cells in rows if len(cells) == width]
        later = self.full[len(self.full) // 2 :]
        self.numeric = [
            at for at in range(width) if 2 * sum(looks_numeric(row[at]) for row in later) > len(later)
        ]
        self.textual = sorted(set(range(width)) - set(self.numeric))

    def is_title(self, cells: list[str]) -> bool:
        filled = [cell for cell in cells if cell.strip()]
        if len(cells) in (self.width, self.width - 1) and len(filled) > 1:
            return False
        return cells[0].startswith("#") or 2 * sum(map(looks_numeric, filled)) < len(filled)

    def is_names(self, cells: list[str]) -> bool:
        if len(cells) < self.width:
            return not any(map(looks_numeric, cells))
        if not self.numeric:
            return not self.repeats_a_word(cells)
        above_numbers = [cells[at] for at in self.numeric]
        return not any(map(looks_numeric, above_numbers)) and not all(map(_stands_for_number, above_numbers))

    def repeats_a_word(self, cells: list[str]) -> bool:
        places = [at for at in self.textual if at < len(cells)]
        if self.numeric:
            places = [at for at in places if not is_missing(cells[at])]
        return any(row is not cells and row[at] == cells[at] for row in self.full for at in places)

    def is_units(self, cells: list[str], names: list[str]) -> bool:
        is_marked = any(map(_MARKED_AS_UNIT.match, cells))
        is_shorter = len("".join(cells)) < len("".join(names))
        if not (is_marked or is_shorter) or not all(map(_MAY_BE_UNIT.fullmatch, cells)):
            return False
        if any(map(looks_numeric, cells)) or not self.is_names(names) or self.repeats_a_word(cells):
            return False
        # Text has no unit, so a word above text is more of that text.
        words = [cells[at] for at in self.textual if at < len(cells) and not is_missing(cells[at])]
        has_plain_words = not all(map(_MARKED_AS_UNIT.match, words))
        has_known_unit = any(is_unit(cells[at]) for at in self._numeric_places(cells))
        if has_plain_words and not has_known_unit:
            return False
        return self.is_names(cells) or "-" in cells[1]

    def is_names_below(self, cells: list[str], above: list[str]) -> bool:
        """A title may have as many cells as a row, but then the names follow it."""
        if sum(map(looks_numeric, above)) >= len(self.numeric) or not self.is_names(cells):
            return False
        if not self.is_names(above) or not all(cell.strip() for cell in above):
            return True
        words = [cells[at].strip() for at in self._numeric_places(cells)]
        is_one_word_throughout = len(words) > 1 and len(set(words)) == 1
        return not is_one_word_throughout and not self.repeats_a_word(cells)

    def is_ragged_data(self, cells: list[str]) -> bool:
        is_nearly_a_row = 2 * sum(bool(cell.strip()) for cell in cells) > max(self.width, 2)
        return is_nearly_a_row and not cells[0].startswith("#") and self.repeats_a_word(cells)

    def _numeric_places(self, cells: list[str]) -> list[int]:
        return [at for at in self.numeric if at < len(cells)]


def _stands_for_number(cell: str) -> bool:
    """ND, <0.5 or $4."""
    quantity = quantity_in(cell.strip())
    is_amount = quantity is not None and is_unit(quantity.unit)
    return is_amount or may_mark_a_gap(cell) or _BEYOND_A_LIMIT.fullmatch(cell) is not None


def find_header(head: list[Line], width: int, wanted: bool | None, file: str) -> Header:
    rows = [cells for _, cells in head]
    kinds = _Rows(rows, width)
    first = next((place for place, cells in enumerate(rows) if not kinds.is_title(cells)), len(rows))
    has_units = False
    while kinds.numeric and first + 1 < min(len(rows), _MOST_TITLE_ROWS) and len(rows[first + 1]) > 1:
        has_units = kinds.is_units(rows[first + 1], rows[first])
        if has_units or not kinds.is_names_below(rows[first + 1], rows[first]):
            break
        first += 1
    titles = tuple(line for line, _ in head[:first])
    if first >= len(rows) or wanted is False:
        return Header([], first, titles)
    line, cells = head[first]
    after = first + 2 if has_units else first + 1
    body = [row for row in rows[after:] if len(row) == width]
    if wanted or (kinds.is_names(cells) and not kinds.is_title(cells)):
        units = tuple(line for line, _ in head[first + 1 : after])
        return Header(_fitted(cells, body, width, Problem("", file, line)), after, titles + units)
    if _may_be_names(cells, body):
        cause = "This row may hold names or data. Say which with `header: true` or `header: false`"
        raise InputError(Problem(f"{cause} (--header or --no-header for `new`).", file, line))
    if first and kinds.is_ragged_data(rows[first - 1]):
        cause = f"This row has {counted(len(rows[first - 1]), 'cell')}, and the others have {width}."
        raise InputError(Problem(cause, file, titles[-1]))
    return Header([], first, titles)


def _counts_up(cells: list[str]) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    if len(filled) < _FEWEST_COUNTING or not all(re.fullmatch("[0-9]{1,9}", cell) for cell in filled):
        return False
    return [int(cell) - int(filled[0]) for cell in filled] == list(range(len(filled)))


def _may_be_names(cells: list[str], body: list[list[str]]) -> bool:
    """Numbers can be names: 0, 1, 2, or years, or wavelengths beside a word that no other row has."""
    if not body or len(cells) != len(body[0]):
        return False
    for cell, column in zip(cells, zip(*body, strict=True), strict=True):
        words = {word.strip().lower() for word in column}
        is_stranger = not looks_numeric(cell) and not is_missing(cell) and cell.strip().lower() not in words
        has_few_words = _ROWS_A_CATEGORY * len(words) <= len(column)
        if is_stranger and has_few_words and not any(map(looks_numeric, words)):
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
