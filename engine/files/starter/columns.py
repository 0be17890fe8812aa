"""Which columns of a table are no use as inputs, and why."""

import re
from enum import Enum

import numpy as np

from ...common.arrays import Floats
from ..reading.column import Column
from ..reading.data_file import MOST_CATEGORIES


class Unfit(Enum):
    """Each value finishes the sentence "Left out … as"."""

    ID = "an id"
    DATE = "a date or time"
    NAME = "names or free text"
    CODE = "a code"
    UNITS = "in mixed units"
    EMPTY = "mostly empty"
    CONSTANT = "never varying"


_ID_WORDS = frozenset(
    ["id", "index", "idx", "key", "no", "nr", "row", "obs", "sample", "rownames", "rowname"]
)
_ROW_NUMBERS = (["unnamed", "0"], ["row", "number"], ["serial", "number"], ["id", "number"])
_CODE_WORDS = frozenset(["zip", "zipcode", "postcode", "code", "phone", "ticket", "isbn", "ssn"])
_NAME_WORDS = frozenset(["name", "surname", "firstname", "lastname"])
_DATE_WORDS = frozenset(["date", "datetime", "timestamp", "datum", "fecha", "dob"])
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th|\.)?"
_TIME = r"[0-9]{1,2}:[0-9]{2}(?::[0-9.]+)? ?(?:[ap]m|z|utc|[-+][0-9:]+)?"
_DATE = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?:[0-9]{{1,4}}([-/.]) ?[0-9]{{1,2}}\1 ?[0-9]{{1,4}}\.?|[12][0-9]{{3}}[-/ ]?q[1-4]"
    rf"|[12][0-9]{{3}}[-/][01][0-9]|[01]?[0-9]/[12][0-9]{{3}}|[0-9]{{4}}年.*"
    rf"|{_DAY}[- /]?{_MONTH}(?:[- /,]*[0-9]{{2,4}})?|{_MONTH}[- /]{_DAY}(?:,? [0-9]{{2,4}})?"
    rf"|{_MONTH}[- /][0-9]{{4}})(?:[t, ]+{_TIME})?|{_TIME}",
    re.IGNORECASE,
)
_DATES_SAMPLED = 50
_NEARLY_ALL = 0.8  # of the cells being different: an id may repeat now and then
_FEW_ROWS = 10  # below this, measurements too may all differ, or count up
_MANY_VALUES = 20  # more than a category with numbers for names would have
_LONG_NUMBER = 100_000
_MOSTLY_ROUND = 0.5  # of the numbers ending in 0, as prices do and serial numbers do not
_ROWS_A_CATEGORY = 3  # on average
_EARLIEST_DATE = 1900_01_01  # written as a number
_LATEST_DATE = 2099_12_31
_MOST_TYPOS = 0.1  # with more words than this share among its numbers, a column is a code


def words_in(header: str) -> list[str]:
    """`SalePrice` and `sale_price` are both sale and price."""
    return re.findall(r"[^\W\d_]+|[0-9]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", header).lower())


def is_numbered_categories(column: Column) -> bool:
    """As ARFF's {0, 1} is, and a count of doors that goes 2, 3, 4, 5more."""
    if column.is_text:
        return False
    if column.declared == "nominal":
        return True
    if not column.words or column.faults or column.word_counts.min() < 2:
        return False
    values = len(column.categories()[0])
    return values <= _MANY_VALUES and _ROWS_A_CATEGORY * values <= len(column.lines)


def why_unfit(column: Column) -> Unfit | None:
    present = column.present_count
    if 2 * present < len(column.lines):
        return Unfit.EMPTY
    words = words_in(column.header)
    if _is_date(column, words):
        return Unfit.DATE
    if column.is_text:
        return _why_text_is_unfit(column, words, present)
    return _why_numbers_are_unfit(column, words, present)


def _is_date(column: Column, words: list[str]) -> bool:
    if column.declared:
        return column.declared == "date"
    if column.is_text:
        sample = column.words[:_DATES_SAMPLED]
        if 2 * sum(_DATE.fullmatch(word) is not None for word in sample) > len(sample):
            return True
    elif column.number_count and _are_dates(column.values[~np.isnan(column.values)]):
        return True
    return bool(words) and words[-1] in _DATE_WORDS


def _are_dates(values: Floats) -> bool:
    """Whether all read as 20240131 does."""
    if values.min() < _EARLIEST_DATE or values.max() > _LATEST_DATE:
        return False
    months, days = np.divmod(values % 10_000, 100)
    return bool(np.all((months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)))


def _why_text_is_unfit(column: Column, words: list[str], present: int) -> Unfit | None:
    if column.faults and column.as_written:
        return Unfit.UNITS
    distinct = len(column.categories()[0])
    if distinct == 1 and present == len(column.lines):
        return Unfit.CONSTANT
    is_named_so = not _NAME_WORDS.isdisjoint(words) and 2 * distinct > present
    are_all_different = distinct > 2 and distinct > _NEARLY_ALL * present
    is_thin = distinct > _MANY_VALUES and 2 * distinct > present
    names_each_row = is_named_so or are_all_different or is_thin
    if distinct <= MOST_CATEGORIES and not names_each_row:
        return None
    if words and words[-1] in _ID_WORDS:
        return Unfit.ID
    return Unfit.CODE if column.number_count or not _CODE_WORDS.isdisjoint(words) else Unfit.NAME


def _why_numbers_are_unfit(column: Column, words: list[str], present: int) -> Unfit | None:
    values = column.values[np.isfinite(column.values)]
    if not len(values):
        return None  # its faults are told instead
    is_whole = bool(np.all(values % 1 == 0))
    if len(column.words) > 1 and is_whole and column.word_count > _MOST_TYPOS * present:
        return Unfit.CODE
    if column.faults:
        return None
    if values.min() == values.max() and not column.words:
        return Unfit.CONSTANT
    if not is_whole or column.unit:
        return None
    is_named_code = bool(words) and words[-1] in _CODE_WORDS
    is_named_id = bool(words) and (words[-1] in _ID_WORDS or words in _ROW_NUMBERS)
    counts_rows = bool(np.all(np.diff(values) == 1))
    if words and words[-1].endswith("id") and counts_rows:  # PASSENGERID, but not every `paid`
        return Unfit.ID
    is_unnamed_first = not column.header and column.number == 1
    if not (is_named_code or is_named_id or is_unnamed_first):
        return None
    distinct = len(np.unique(values))
    are_all_different = distinct > _NEARLY_ALL * present
    if is_named_code:
        return Unfit.CODE if are_all_different or distinct > _MANY_VALUES else None
    if is_named_id:
        return Unfit.ID if are_all_different or (words[-1] == "id" and distinct > _MANY_VALUES) else None
    are_long = np.median(values) >= _LONG_NUMBER
    is_serial = are_all_different and are_long and np.mean(values % 10 == 0) < _MOSTLY_ROUND
    return Unfit.ID if present >= _FEW_ROWS and (counts_rows or is_serial) else None
