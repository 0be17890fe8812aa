"""Some updates of a run, as a slice of its timeline gives them."""

from collections.abc import Callable, Iterator, Sequence
from typing import overload

from ..common.errors import counted, listed
from .update import Update

_MOST_NUMBERS_SHOWN = 4


class Updates(Sequence[Update]):
    """Each is computed when it is asked for, so a slice of a million costs no memory."""

    def __init__(self, fetch: Callable[[range], Iterator[Update]], numbers: range) -> None:
        self._fetch = fetch
        self.numbers = numbers

    @overload
    def __getitem__(self, place: int) -> Update: ...
    @overload
    def __getitem__(self, place: slice) -> "Updates": ...
    def __getitem__(self, place: int | slice) -> "Update | Updates":
        if isinstance(place, slice):
            return Updates(self._fetch, self.numbers[place])
        number = self.numbers[place]
        return next(self._fetch(range(number, number + 1)))

    def __iter__(self) -> Iterator[Update]:
        return self._fetch(self.numbers)

    def __len__(self) -> int:
        return len(self.numbers)

    def __repr__(self) -> str:
        numbers = self.numbers
        if not numbers:
            return "<0 updates>"
        shown = listed(numbers[:_MOST_NUMBERS_SHOWN])
        if len(numbers) > _MOST_NUMBERS_SHOWN:
            shown = f"{numbers[0]}, {numbers[1]}, …, {numbers[-1]}"
        return f"<{counted(len(numbers), 'update')}: {shown}>"
