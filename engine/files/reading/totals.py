"""Finds the rows of a table that only sum up the others."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np

from ...common.arrays import Flags, Floats
from ...common.errors import InputError, Problem, quoted
from .column import Column

_LABEL = re.compile(r"\W*(?:(?:grand |sub-? ?)?totals?|sum|mean|average|avg)\W*", re.IGNORECASE)
_MOST_CLOSING_ROWS = 3  # a total, a mean and the like
_MOST_SUBTOTALS = 1000
_MOST_COLUMNS = 200  # more would be no surer
_ROUNDING = 2e-3  # how far a sum of rounded decimals may be off, as a share of it
_MEAN_ROUNDING = 0.02
_ROUNDING_TO_WHOLE = 0.5
# A number is the sum of a few others by chance, as in 1, 2, 3. So it takes this many terms, in all columns.
_FEWEST_TERMS = 6


def summary_rows(columns: Sequence[Column], file: str) -> Flags:
    """Totals are known by their sums, whatever their label. Means and subtotals need a label too."""
    count = len(columns[0].lines)
    with_numbers = (column.values for column in columns if column.number_count > column.word_count)
    numeric = list(islice(with_numbers, _MOST_COLUMNS))
    labels = _labels(columns)
    is_summary = np.zeros(count, np.bool_)
    start = 0
    for row in sorted(labels)[:_MOST_SUBTOTALS]:
        is_summary[row] = _sums_up(numeric, row, slice(start, row), is_labelled=True)
        start = row + 1
    for row in [*range(max(count - _MOST_CLOSING_ROWS, 1), count), 0]:
        others = ~is_summary
        others[row] = False
        if row > 0:
            others[row:] = False
        is_at_an_end = row in (0, count - 1) or row + 1 in labels
        if (is_at_an_end or row in labels) and _sums_up(numeric, row, others, row in labels):
            is_summary[row] = True
    last = count - 1
    if last in labels and not is_summary[last] and list(labels.values()).count(labels[last]) == 1:
        cause = (
            f"The last row, {quoted(labels[last])}, seems to sum up the others, but its numbers do not fit. "
            "Remove it, or say `totals: keep` (--totals keep for `new`)."
        )
        raise InputError(Problem(cause, file, int(columns[0].lines[last])))
    return is_summary


def _labels(columns: Sequence[Column]) -> dict[int, str]:
    """The rows whose first cell calls them a summary."""
    first = columns[0]
    return {
        row: word
        for place, word in enumerate(first.words)
        if _LABEL.fullmatch(word)
        for row in np.flatnonzero(first.codes == place).tolist()
    }


def _sums_up(numeric: list[Floats], row: int, others: slice | Flags, is_labelled: bool) -> bool:
    fitting = 0
    differing = 0
    terms = 0
    for values in numeric:
        if np.isnan(values[row]):
            continue
        parts = values[others]
        parts = parts[np.isfinite(parts)]
        if not parts.any():
            continue
        with np.errstate(all="ignore"):
            is_sum = _is_sum(values[row], parts)
            is_mean = is_labelled and _is_mean(values[row], parts)
        if is_sum or is_mean:
            fitting += 1
            terms += int(np.count_nonzero(parts))
        else:
            differing += 1
        if 2 * differing > len(numeric):
            return False
    if is_labelled:
        return fitting > 0 and fitting >= differing
    return fitting > differing and terms >= _FEWEST_TERMS


def _is_sum(value: float, parts: Floats) -> bool:
    total = parts.sum()
    if abs(total - value) > _ROUNDING * abs(value):
        return False
    is_exact_enough = total == value or np.any(parts % 1 != 0)
    # Where signs cancel, as in a column of −1 and 1, an ordinary value is often the sum of the rest.
    stands_out = not parts.min() <= value <= parts.max()
    return bool(is_exact_enough and stands_out and np.count_nonzero(parts) > 1)


def _is_mean(value: float, parts: Floats) -> bool:
    allowed = max(_MEAN_ROUNDING * abs(value), _ROUNDING_TO_WHOLE if value % 1 == 0 else 0)
    return bool(abs(parts.mean() - value) <= allowed)
