"""Figures that may take too long for a paint. A pane lists those it needs, and draws those that have come."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

T = TypeVar("T")

INSTANT = 0.004  # seconds of work that may be done while a key waits


class Request(NamedTuple, Generic[T]):
    name: str  # a new figure replaces the old one of its name
    key: Hashable  # equal keys give equal figures
    seconds: float  # about how long it takes
    compute: Callable[[], T]


class Figure(NamedTuple):
    key: Hashable
    value: Any


class Arrived(NamedTuple):
    by_name: Mapping[str, Figure]

    def get(self, request: Request[T]) -> T | None:
        """The figure, or None until it arrives."""
        figure = self.by_name.get(request.name)
        return figure.value if figure and figure.key == request.key else None

    def latest(self, name: str) -> Any:
        """Whatever its key. For pictures, where one that lags is better than one that flickers."""
        figure = self.by_name.get(name)
        return figure.value if figure else None
