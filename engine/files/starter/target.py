"""Which column of a table is most likely the one to predict, and whether it holds classes."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..reading.column import Column
from ..reading.data_file import MOST_CATEGORIES
from .columns import words_in

_TARGET_NAMES = frozenset(
    ["target", "class", "classes", "label", "labels", "outcome", "response", "survived"]
)
_CLASS_WORDS = _TARGET_NAMES | frozenset(
    [
        *("species", "variety", "cultivar", "diagnosis", "disease", "result", "decision", "digit", "letter"),
        *("churn", "default", "fraud", "spam", "purchase", "purchased", "approved", "admit", "admitted"),
        *("passed", "won", "exited", "attrition", "choice"),
    ]
)
_KIND_WORDS = frozenset(["type", "kind", "category", "status", "group"])  # inputs are often called so too
_EITHER_KIND = frozenset(["target", "response", "result", "outcome"])  # may be classes or a number
_AMOUNT_WORDS = frozenset(
    [
        *("price", "cost", "charges", "rent", "sales", "revenue", "profit", "salary", "wage", "tip"),
        *("mpg", "yield", "strength", "quality", "score", "medv"),
    ]
)
_COUNT_WORDS = frozenset(["count", "number", "num", "age", "years", "hours", "rating", "rings", "rooms"])
_BACKGROUND_WORDS = frozenset(["sex", "gender", "age", "year", "month", "day", "weekday", "season"])

# Points for each sign of a target. A name outweighs a place, and the last place outweighs the first.
_NAMED_TARGET = 10.0
_NAMED_CLASSES = 4.0
_NAMED_AMOUNT = 3.75
_NAMED_KIND = 1.5
_NAMED_BACKGROUND = -2.5
_LAST = 3.0
_FIRST = 2.0
_LAST_IN_ARFF = 8.0  # Weka's own rule
_LOOKS_LIKE_CLASSES = 2.0
_TWO_CLASSES = 0.4
_ONE_OF_A_BLOCK = -2.0  # the last of many pixels, votes or answers
_HAS_GAPS = -0.5
_CLOSE = 2.5  # a column within this many points of the best is named as well

_FEW_CLASSES = 10
_FEW_ALIKE = 3  # so few columns with the same values are no block
_MOST_NUMBERED_CLASSES = 30
_ROWS_IN_A_LARGE_TABLE = 20
_ROWS_A_CLASS = 3  # on average, and half as many in a small table


def ranked_targets(columns: Sequence[Column], has_x: bool) -> list[Column]:
    """The likeliest of these columns, and the runner-up if there is one."""
    ranges = [_range_of(column) for column in columns]
    sharers = Counter(ranges)
    points = []
    for place, column in enumerate(columns):
        is_classes = _looks_like_classes(column)
        earned = _points_for_name(column, is_classes, has_x)
        if place == len(columns) - 1:
            earned += _LAST_IN_ARFF if column.declared else _LAST
        elif place == 0 and (earned > 0 or _may_lead(column, is_classes)):
            earned += _FIRST
        if is_classes:
            earned += _LOOKS_LIKE_CLASSES
            earned += _TWO_CLASSES if len(ranges[place]) == 2 else 0
        is_in_a_block = ranges[place] and sharers[ranges[place]] > max(len(columns) / 2, _FEW_ALIKE)
        if is_in_a_block and sharers[ranges[0]] == 1:
            earned += _ONE_OF_A_BLOCK
        if column.present_count < len(column.lines):
            earned += _HAS_GAPS
        points.append(earned)
    order = sorted(range(len(columns)), key=lambda place: (points[place], place), reverse=True)
    close = [place for place in order[:2] if points[place] >= max(points[order[0]] - _CLOSE, _FIRST)]
    return [columns[place] for place in close or order[:1]]


def holds_classes(column: Column) -> bool:
    """Text is classes, and so are two values. So are a few small whole numbers, unless named as an amount."""
    if column.is_text:
        return True
    values = column.distinct_numbers
    words = words_in(column.header)
    if len(values) == 2 and not column.as_written:
        return True
    if len(values) < 2 or np.any(values % 1 != 0) or column.as_written:
        return False
    if not (_AMOUNT_WORDS | _COUNT_WORDS).isdisjoint(words[-1:]):
        return False
    repeats = column.number_count / len(values)
    if words and words[-1] in _CLASS_WORDS | _KIND_WORDS and words[-1] not in _EITHER_KIND:
        return len(values) <= MOST_CATEGORIES and repeats > 1
    is_small = values[0] >= -1 and values[-1] <= _MOST_NUMBERED_CLASSES
    is_large_table = column.number_count >= _ROWS_IN_A_LARGE_TABLE
    if not is_small or repeats < (_ROWS_A_CLASS if is_large_table else _ROWS_A_CLASS / 2):
        return False
    return len(values) <= _FEW_CLASSES or (_is_even(column) and not column.header)


def _is_even(column: Column) -> bool:
    """Many classes are about equally common, where a count thins out."""
    counts = np.unique(column.values[~np.isnan(column.values)], return_counts=True)[1]
    return bool(counts.max() <= 2 * counts.min() and counts.min() >= _FEW_CLASSES)


def _looks_like_classes(column: Column) -> bool:
    if column.is_text:
        return True
    # Two values are classes once chosen, but 0 and 255 are no reason to choose them.
    return holds_classes(column) and bool(np.abs(column.distinct_numbers).max() <= _MOST_NUMBERED_CLASSES)


def _may_lead(column: Column, is_classes: bool) -> bool:
    """Files without a header often put the classes first. With one, a first column of 1, 2, 3 is a count."""
    if not is_classes:
        return False
    return not column.header or column.is_text or len(_range_of(column)) == 2


def _range_of(column: Column) -> tuple[object, ...]:
    """Its values, if they are few."""
    if column.is_text:
        return tuple(sorted(column.words)) if len(column.words) <= _FEW_CLASSES else ()
    values = column.distinct_numbers
    return tuple(values.tolist()) if len(values) <= _FEW_CLASSES else ()


def _points_for_name(column: Column, is_classes: bool, has_x: bool) -> float:
    words = words_in(column.header)
    if not words:
        return 0.0
    if words == ["y"]:
        return 0.0 if has_x else _NAMED_TARGET - 1  # beside x it may be a coordinate
    if len(words) == 1 and words[0] in _TARGET_NAMES:
        return _NAMED_TARGET
    if words[-1] in _CLASS_WORDS and is_classes:
        return _NAMED_CLASSES
    if words[-1] in _AMOUNT_WORDS and not column.is_text:
        return _NAMED_AMOUNT
    if words[-1] in _KIND_WORDS and is_classes:
        return _NAMED_KIND
    return _NAMED_BACKGROUND if words[-1] in _BACKGROUND_WORDS else 0.0
