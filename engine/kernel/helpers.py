"""Lends idle cores to a large call of the compiled kernel. `tuned/sharing.py` divides the work."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue

from .memory import HELPERS, Memory, Network

MOST_CORES = 4  # a tableful of rows does not feed more
LEAST_SHARED = 10_000  # weights times lines; handing over less would take longer than doing it

_calls: set[Memory] = set()  # large ones that are under way, each on a core of its own
_requests: SimpleQueue[Callable[[], object]] = SimpleQueue()
_HELPER = "deltastep helper"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def idle_cores() -> int:
    return cores() - len(_calls)


def is_shared(network: Network, lines: int) -> bool:
    return lines > 1 and lines * len(network.free) >= LEAST_SHARED


@contextmanager
def helped(network: Network, memory: Memory, lines: int, help_out: Callable[[], object]) -> Iterator[None]:
    """`lines` is how many rows the call takes through at a time."""
    try:
        _calls.add(memory)
        if is_shared(network, lines):
            count = max(min(cores() // len(_calls), MOST_CORES) - 1, 0)
            memory.board[HELPERS] = count
            _hire(count * len(_calls))
            for _ in range(count):
                _requests.put(help_out)
        yield
    finally:
        memory.board[HELPERS] = 0
        _calls.discard(memory)


def _hire(count: int) -> None:
    """The threads stay, as a new one takes a while to get a core of its own."""
    hired = sum(thread.name == _HELPER for thread in threading.enumerate())
    for _ in range(count - hired):
        threading.Thread(target=_serve, name=_HELPER, daemon=True).start()


def _serve() -> None:
    while True:
        _requests.get()()
