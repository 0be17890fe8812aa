"""Which cells of a column are missing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...common.numbers import PLAIN_SIGNS
from .column import Column
from .delimited import is_missing, looks_numeric

# Among numbers these surely mark a gap, but among words they may be a value.
_GAP_WORDS = frozenset(
    ["nd", "n.d.", "n/d", "n.a.", "nr", "bdl", "none", "nil", "missing", "unknown", "k.a.", "..", "...", "—"]
)
_SPREADSHEET_ERRORS = frozenset(["#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"])


def may_mark_a_gap(cell: str) -> bool:
    word = cell.strip().lower()
    return is_missing(word) or word in _GAP_WORDS or word in _SPREADSHEET_ERRORS


def with_gaps(column: Column, missing: Sequence[str], not_missing: Sequence[str]) -> Column:
    """The column with the usual marks of a missing value, and those in `missing`, as gaps."""
    if not column.words and not missing:
        return column
    gaps = {word for word in column.words if is_missing(word)}
    if column.declared == "nominal":  # the file has listed its values, so NA may be one
        gaps &= {""}
    if "+" in column.words:
        gaps.discard("-")
    further = {mark.strip().casefold() for mark in missing}
    gaps |= {word for word in column.words if word.casefold() in further}
    settled = column.without_words(gaps)
    if not_missing and settled.word_count >= settled.number_count:
        gaps -= set(not_missing)
        settled = column.without_words(gaps)
    settled = replace(settled, gap_marks=tuple(sorted(gaps)))
    numbers = [mark.translate(PLAIN_SIGNS).replace(",", ".") for mark in further if looks_numeric(mark)]
    for number in numbers:
        if number.count(".") <= 1:
            is_marked = settled.values == float(number.replace(" ", "").replace("'", ""))
            settled = replace(settled, values=np.where(is_marked, np.nan, settled.values))
    return settled
