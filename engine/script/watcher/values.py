"""A script's values as plain data: one number is a float, and an array is its place in a table of copies."""

from __future__ import annotations

import sys
import zlib
from typing import Any

LONGEST_LIST = 100  # a longer one is a history or a data set, unless it takes part in arithmetic
# A larger array is the data, which every update uses again. A sample tells that it is still the same.
LARGE_ARRAY = 1_000_000
LARGEST_ARRAY = 60_000_000
_SAMPLED_ROWS = 64


class Values:
    def __init__(self) -> None:
        self.new_arrays: list[tuple[tuple[int, ...], str, bytes, bool]] = []
        self.new_bytes = 0
        self._numbers: dict[Any, int] = {}

    def plain(self, value: Any, is_needed: bool = False) -> float | int | None:
        """None stands for what is not a number. `is_needed` takes long lists and large arrays too."""
        kind = type(value)
        if kind is float:
            return value  # type: ignore[no-any-return]
        if kind is int or kind is bool:
            return float(value) if abs(value) < sys.float_info.max else None
        numpy = sys.modules.get("numpy")
        if not hasattr(numpy, "asarray") or numpy is None:
            return self._of_list(value) if kind is list and (is_needed or _is_a_short_row(value)) else None
        if isinstance(value, numpy.generic):
            return float(value) if value.dtype.kind in "fiub" else None
        is_a_list = (kind is list or kind is tuple) and (is_needed or _is_a_short_row(value))
        if not (is_a_list or isinstance(value, numpy.ndarray) or _is_of_pandas(kind)):
            return None
        try:
            array = numpy.asarray(value)
            if array.dtype.kind == "O" and is_needed:
                array = array.astype(float)
        except (ValueError, TypeError, OverflowError):
            return None
        return self._of_array(array, is_needed)

    def _of_list(self, numbers: list[Any]) -> float | int | None:
        """Without NumPy, lists matter only as what `sum` adds up."""
        import array

        if not numbers:
            return None
        try:
            content = array.array("d", numbers).tobytes()
        except (TypeError, OverflowError):
            return None
        return float(numbers[0]) if len(numbers) == 1 else self._numbered((len(numbers),), "d", content)

    def _of_array(self, array: Any, is_needed: bool) -> float | int | None:
        most = LARGEST_ARRAY if is_needed else LARGE_ARRAY
        if array.dtype.kind not in "fiub" or not 0 < array.size <= most:
            return None
        if array.size == 1:
            return float(array.reshape(-1)[0])
        if array.size <= LARGE_ARRAY:
            return self._numbered(array.shape, array.dtype.str, array.tobytes())
        is_turned = array.strides[0] < array.strides[-1]
        stored = array.T if is_turned else array
        sample = stored[:: len(stored) // _SAMPLED_ROWS + 1].tobytes()
        likeness = (stored.shape, zlib.crc32(sample), float(stored.sum()))
        if likeness not in self._numbers:
            self._numbers[likeness] = self._added(stored.shape, stored.dtype.str, stored.tobytes())
            self._numbers[likeness, "turned"] = self._added((), "", b"", is_last_turned=True)
        return self._numbers[(likeness, "turned") if is_turned else likeness]

    def _numbered(self, shape: tuple[int, ...], kind: str, content: bytes) -> int:
        key = (shape, kind, content)
        if key not in self._numbers:
            self._numbers[key] = self._added(shape, kind, content)
        return self._numbers[key]

    def _added(self, shape: tuple[int, ...], kind: str, content: bytes, is_last_turned: bool = False) -> int:
        self.new_arrays.append((shape, kind, content, is_last_turned))
        self.new_bytes += len(content)
        return len(self._numbers)

    def taken(self) -> list[tuple[tuple[int, ...], str, bytes, bool]]:
        arrays = self.new_arrays
        self.new_arrays = []
        self.new_bytes = 0
        return arrays

    def forget(self) -> None:
        self._numbers.clear()
        self.taken()


def _is_a_short_row(items: Any) -> bool:
    return 0 < len(items) <= LONGEST_LIST and isinstance(items[0], (float, int))


def _is_of_pandas(kind: type) -> bool:
    return kind.__name__ in ("Series", "DataFrame") and kind.__module__.startswith("pandas")
