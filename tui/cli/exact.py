"""Tables of numbers as text, each number exactly as `repr` gives it, and several times as fast.

Pydantic's JSON writer finds the same shortest digits. It differs only in how it writes an exponent.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from deltastep.engine.common.arrays import Floats

_JSON = TypeAdapter(list[Any])
_SHORT_EXPONENT = re.compile(r"e-(?=\d\b)")  # `repr` gives it two digits
_SMALLEST_PLAIN = 1e-4  # below this `repr` uses an exponent,
_SMALLEST_PLAIN_IN_JSON = 1e-5  # and the JSON writer only below this
_LARGEST_PLAIN = 1e16
_SAMPLE = [1.0, 0.1 + 0.2, *(sign * 10.0**power for sign in (1, -1.5, 9.75) for power in range(-12, 19))]


def exact_lines(table: Floats, not_finite: Callable[[float], str]) -> list[str]:
    """Each line's numbers, with commas between them. `not_finite` gives a word or nothing."""
    if _is_as_repr():
        return _through_json(table, not_finite)
    return [",".join(_one_by_one(line, not_finite)) for line in table.tolist()]


@cache
def _is_as_repr() -> bool:
    """Pydantic does not promise its way of writing numbers."""
    return _through_json(np.array([_SAMPLE]), repr) == [",".join(map(repr, _SAMPLE))]


def _one_by_one(numbers: list[float], not_finite: Callable[[float], str]) -> Iterable[str]:
    return (repr(number) if abs(number) < np.inf else not_finite(number) for number in numbers)


def _with_exponents(numbers: list[float]) -> list[str]:
    """Each 0.0000123 becomes 1.23e-05. Gradients are often of this size."""
    if not numbers:
        return []
    text = _JSON.dump_json(numbers).decode()[1:-1] + ","
    for digit in "123456789":
        text = text.replace(f"0.0000{digit}", f"{digit}.")
    return text.replace(".,", ",").replace(",", "e-05,").split(",")[:-1]


def _through_json(table: Floats, not_finite: Callable[[float], str]) -> list[str]:
    sizes = np.abs(table)
    is_large = ~(sizes < _LARGEST_PLAIN)  # or NaN
    lacks_exponent = (sizes >= _SMALLEST_PLAIN_IN_JSON) & (sizes < _SMALLEST_PLAIN)
    cells = table.astype(object)
    cells[is_large] = np.fromiter(_one_by_one(table[is_large].tolist(), not_finite), object)
    cells[lacks_exponent] = np.fromiter(_with_exponents(table[lacks_exponent].tolist()), object)
    text = _JSON.dump_json(cells.tolist()).replace(b'"', b"").decode()
    return _SHORT_EXPONENT.sub("e-0", text[2:-2]).split("],[")
