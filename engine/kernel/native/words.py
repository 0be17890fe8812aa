"""Machine code finds each argument as a row of 64-bit words, which `pointers.py` teaches Numba to read.

A number is one word. An array, or a tuple of records, is four: see below. A record is its fields in order.
"""

import struct
from functools import cache
from typing import Any, get_origin, get_type_hints

import numpy as np

from ...common.arrays import Flags, Floats, Integers

# An array's words. Its address is in bytes, and the step from one line of a table to the next is in items.
ADDRESS, LENGTH, COLUMNS, STEP = range(4)
ARRAY_WORDS = 4
ITEMS: dict[Any, np.dtype[Any]] = {
    Floats: np.dtype(np.float64),
    Integers: np.dtype(np.int64),
    Flags: np.dtype(np.bool_),
}
NUMBERS = (int, bool, float)


def is_sequence(kind: Any) -> bool:
    return get_origin(kind) is tuple


@cache
def fields_of(record: type) -> dict[str, Any]:
    return get_type_hints(record)


@cache
def format_of(kind: Any) -> str:
    """For `struct`, with one letter for each word."""
    if kind in NUMBERS:
        return "d" if kind is float else "q"
    if kind in ITEMS or is_sequence(kind):
        return "q" * ARRAY_WORDS
    return "".join(map(format_of, fields_of(kind).values()))


def place_of(record: type, field: str) -> int:
    fields = fields_of(record)
    before = list(fields)[: list(fields).index(field)]
    return sum(len(format_of(fields[name])) for name in before)


class Words:
    """A record's words. They are good for as long as its arrays live."""

    def __init__(self, kind: Any, value: Any) -> None:
        self.sequences: list[Integers] = []  # kept alive, as the words point to them
        self.packed = self._packed(kind, value)

    def _packed(self, kind: Any, value: Any) -> bytes:
        return struct.pack(format_of(kind), *self._numbers(kind, value))

    def _numbers(self, kind: Any, value: Any) -> list[Any]:
        if kind in NUMBERS:
            return [kind(value)]
        if kind in ITEMS:
            return array_words(value, ITEMS[kind])
        if is_sequence(kind):
            words = np.frombuffer(b"".join(self._packed(type(each), each) for each in value), np.int64)
            self.sequences.append(words)
            return array_words(words.reshape(len(value), -1), words.dtype)
        numbers = []
        for name, field in fields_of(kind).items():
            numbers += self._numbers(field, getattr(value, name))
        return numbers


def array_words(array: Any, item: np.dtype[Any]) -> list[int]:
    columns = array.shape[-1]
    has_gaps = array.size > 0 and columns > 1 and array.strides[-1] != item.itemsize
    if array.dtype != item or has_gaps:
        raise TypeError(f"The kernel needs neighbouring items of {item}.")
    return [array.ctypes.data, len(array), columns, array.strides[0] // item.itemsize]


def array_bytes(array: Any, item: np.dtype[Any]) -> bytes:
    return struct.pack(format_of(Floats), *array_words(array, item))
