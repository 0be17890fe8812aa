"""Divides a rectangle among named parts."""

from collections.abc import Iterator
from typing import NamedTuple


class Area(NamedTuple):
    columns: range
    rows: range


class Split(NamedTuple):
    """Parts side by side or one above the other, each with its size in that direction. None is a gap."""

    is_across: bool
    parts: "list[tuple[int, Split | str | None]]"

    def areas(self, whole: Area) -> Iterator[tuple[str | None, Area]]:
        """Those that share a line come from left to right."""
        start = 0
        for size, part in self.parts:
            if self.is_across:
                area = Area(whole.columns[start : start + size], whole.rows)
            else:
                area = Area(whole.columns, whole.rows[start : start + size])
            start += size
            if isinstance(part, Split):
                yield from part.areas(area)
            else:
                yield part, area


def across(*parts: tuple[int, Split | str | None]) -> Split:
    return Split(True, [(size, part) for size, part in parts if size > 0])


def down(*parts: tuple[int, Split | str | None]) -> Split:
    return Split(False, [(size, part) for size, part in parts if size > 0])
