"""Lends idle cores to a large call of the compiled kernel. `tuned/sharing.py` divides the work."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .memory import HELPERS, Memory, Network

MOST_CORES = 4  # a tableful of rows does not feed more
LEAST_SHARED = 10_000  # weights times lines; handing over less would take longer than doing it

_calls: set[Memory] = set()  # large ones that are under way, each on a core of its own


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def idle_cores() -> int:
    return cores() - len(_calls)


def is_shared(network: Network, lines: int) -> bool:
    return lines > 1 and lines * len(network.free) >= LEAST_SHARED


@contextmanager
def helped(network: Network, memory: Memory, lines: int, help_out: Callable[[], object]) -> Iterator[None]:
    """`lines` is how many rows the call takes through at a time."""
    threads = []
    try:
        _calls.add(memory)
        if is_shared(network, lines):
            count = max(min(cores() // len(_calls), MOST_CORES) - 1, 0)
            memory.board[HELPERS] = count
            for _ in range(count):
                thread = threading.Thread(target=help_out, daemon=True)
                thread.start()
                threads.append(thread)
        yield
    finally:
        memory.board[HELPERS] = 0
        _calls.discard(memory)
        for thread in threads:
            thread.join()
