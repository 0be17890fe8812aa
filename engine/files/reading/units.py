"""Numbers that are written with a unit, as in 50 kg and $4, or in brackets, as accountants write −4."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ...common.errors import listed, quoted
from ...common.numbers import PLAIN_SIGNS
from .column import Column, ColumnReader
from .decimals import decimal_mark
from .delimited import looks_numeric

_SIGNS = "%$€£¥₹"
_SYMBOLS = re.compile(
    rf"[{_SIGNS}]|°[cf]?|[kmμµn]?(?:g|m|s|l|w|hz|pa|j)|cm|[kcm]?m[23²³]|lbs?|oz|ft|in|mi|h|min|sec|yrs?|t"
    r"|[kmgt]b|km/h|m/s|mph|k?cal|hp|cc|kwh|ppm|mmhg|mg/d?l|eur|usd|gbp",
    re.IGNORECASE,
)
_QUANTITY = re.compile(
    rf"(?P<sign>[-+]?)(?P<before>[{_SIGNS}]?) ?(?P<digits>[-+]?[0-9.,](?:[0-9.,' ]*[0-9])?)"
    rf"(?P<space> ?)(?P<after>[{_SIGNS}]|°[CF]?|[^\W\d_][^\W\d_]{{0,11}}[23]?(?:/[^\W\d_]{{1,4}}[23]?)?\.?)?"
)
# A few levels that repeat, such as doses of 10 mg, 20 mg and 50 mg, do as well as categories.
_MOST_LEVELS = 5
_ROWS_A_LEVEL = 4
_MOST_STRAYS = 0.1  # with more cells of other text than this share, the column is text


@dataclass(frozen=True)
class Quantity:
    number: str
    unit: str


def is_unit(text: str) -> bool:
    return _SYMBOLS.fullmatch(text.strip()) is not None


def quantity_in(word: str) -> Quantity | None:
    text = word.translate(PLAIN_SIGNS)
    bracketed = re.fullmatch(rf"([{_SIGNS}]?) ?\((.*)\)", text)
    found = _QUANTITY.fullmatch(bracketed[1] + bracketed[2].strip() if bracketed else text)
    if not found:
        return None
    after = found["after"] or ""
    is_symbol = is_unit(after) and not (len(after) == 1 and after.isupper())  # 4G is a name
    if after and not found["space"] and not is_symbol:
        return None  # 1st, 4wd
    number = ("-" if bracketed else "") + found["sign"] + found["digits"]
    if not looks_numeric(number):
        return None
    return Quantity(number, found["before"] + after)


def with_quantities(column: Column, decimal: str | None, is_decimal_given: bool) -> Column:
    """The column as numbers, if that is what its words are."""
    if column.codes is None or column.declared:
        return column
    found = _quantities(column)
    if not found:
        return column
    units = {_singular(quantity.unit): quantity.unit for quantity in found.values()}
    if _are_categories(column, found, set(units)):
        return column
    if np.any(np.nan_to_num(column.values) != 0):
        units.setdefault("", "")
    if len(units) == 1:
        return _converted(column, found, decimal, is_decimal_given)
    if not all(is_unit(unit) for unit in units.values() if unit):
        return column  # 6 months, 1 year
    return _with_mixed_units(column, found, list(units.values()))


def _are_categories(column: Column, found: dict[int, Quantity], units: set[str]) -> bool:
    if units == {""}:  # (1), (2), (3), over and over
        are_labels = all(quantity.number[1:].isdecimal() for quantity in found.values())
        return are_labels and not column.number_count and len(found) <= column.word_count // 2
    has_signs = any(unit and unit in _SIGNS for unit in units)
    return not has_signs and _are_levels(column)


def _with_mixed_units(column: Column, found: dict[int, Quantity], units: list[str]) -> Column:
    shown = listed(quoted(unit) if unit else "no unit" for unit in units)
    first = next(iter(found))
    odd = next((place for place, each in found.items() if each.unit != found[first].unit), first)
    fault = (column.first_line(odd), f"the numbers have different units: {shown}. Give them all in one.")
    return replace(column, holds_categories=True, faults=(*column.faults, fault), as_written=column)


def _are_levels(column: Column) -> bool:
    levels = len(column.words) + len(column.distinct_numbers)
    rows = column.present_count
    if levels <= 2:
        return column.is_text and rows > levels
    return column.is_text and levels <= _MOST_LEVELS and rows >= _ROWS_A_LEVEL * levels


def _quantities(column: Column) -> dict[int, Quantity]:
    """By their place among the words. There are none if much of the column is other text."""
    found = {}
    strays_allowed = max(_MOST_STRAYS * column.present_count, 1)
    strays = 0
    for place, word in enumerate(column.words):
        if quantity := quantity_in(word):
            found[place] = quantity
        else:
            strays += column.word_counts[place]
        if strays > strays_allowed:
            return {}
    return found if len(found) > len(column.words) - len(found) else {}


def _singular(unit: str) -> str:
    word = unit.removesuffix(".")
    is_word = len(word) > 2 or word.lower() in ("kg", "cm", "km")  # but mW is not MW
    return word.lower().removesuffix("s") if is_word else word


def _converted(
    column: Column, found: dict[int, Quantity], decimal: str | None, is_decimal_given: bool
) -> Column:
    assert column.codes is not None
    numbers = [quantity.number for quantity in found.values()]
    places, first_rows = np.unique(column.codes, return_index=True)
    first_lines = column.lines[first_rows[places >= 0]][list(found)]
    reader = ColumnReader()
    reader.add(numbers, first_lines.tolist(), decimal or decimal_mark([numbers]))
    unit = next(iter(found.values())).unit
    doubts = [] if is_decimal_given else reader.points.doubt(unit == "€")
    read = reader.finish(column.number, column.header, first_lines, doubts)
    word_values = np.full(len(column.words) + 1, np.nan)
    word_values[list(found)] = read.values
    return replace(
        column.without_words({column.words[place] for place in found}),
        values=np.where(column.codes < 0, column.values, word_values[column.codes]),
        faults=column.faults + read.faults,
        unit=unit,
        as_written=column,
    )
