"""Lends idle cores to a large call of the compiled kernel. `tuned/sharing.py` divides the work."""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from queue import SimpleQueue
from weakref import WeakKeyDictionary

from .memory import HELPERS, Memory, Network

MOST_CORES = 4  # a tableful of rows does not feed more
LEAST_SHARED = 5000  # weights times lines; handing over less would take longer than doing it
FEWEST_LINES_SHARED = 8  # each core reads all the weights, however few its lines
FIRST_ALONE = 3  # the call that first goes without help
# After how many calls the way that was slower is tried again. The pace alone hardly changes.
RETRY_ALONE = 50
RETRY_HELPED = 8
_HELPER = "deltastep helper"


@dataclass
class Paces:
    """Seconds for a unit of work. Help slows a call where the cores are busy, or share no cache."""

    helped: float = 0.0
    alone: float = math.inf
    calls: int = 0

    def wants_help(self) -> bool:
        self.calls += 1
        if self.helped <= self.alone:
            return self.calls % RETRY_ALONE != FIRST_ALONE
        return self.calls % RETRY_HELPED == 0


_busy: set[int] = set()  # the threads that keep a core at work
_paces: WeakKeyDictionary[Memory, Paces] = WeakKeyDictionary()
_requests: SimpleQueue[tuple[Callable[[], object], Future[None]]] = SimpleQueue()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def idle_cores() -> int:
    return cores() - len(_busy)


@contextmanager
def on_a_core() -> Iterator[None]:
    try:
        _busy.add(threading.get_ident())
        yield
    finally:
        _busy.discard(threading.get_ident())


def is_shared(network: Network, lines: int) -> bool:
    """`lines` is how many rows a call takes through at a time."""
    return lines >= FEWEST_LINES_SHARED and lines * len(network.free) >= LEAST_SHARED


@contextmanager
def helped(memory: Memory, work: float, help_out: Callable[[], object]) -> Iterator[None]:
    """The calling thread is on a core already."""
    paces = _paces.setdefault(memory, Paces())
    count = min(cores() // len(_busy), MOST_CORES) - 1 if paces.wants_help() else 0
    turns: list[Future[None]] = [Future() for _ in range(count)]
    started = time.perf_counter()
    try:
        memory.board[HELPERS] = len(turns)
        _hire(count * len(_busy))
        for turn in turns:
            _requests.put((help_out, turn))
        yield
    finally:
        memory.board[HELPERS] = 0
        # A helper that stayed would take this network into the next call, which may have an edited one.
        wait([turn for turn in turns if not turn.cancel()])
    pace = (time.perf_counter() - started) / work
    if turns:
        paces.helped = pace
    else:
        paces.alone = pace


def _hire(count: int) -> None:
    """The threads stay, as a new one takes a while to get a core of its own."""
    hired = sum(thread.name == _HELPER for thread in threading.enumerate())
    for _ in range(count - hired):
        threading.Thread(target=_serve, name=_HELPER, daemon=True).start()


def _serve() -> None:
    while True:
        _take_a_turn(*_requests.get())


def _take_a_turn(help_out: Callable[[], object], turn: Future[None]) -> None:
    if turn.set_running_or_notify_cancel():
        try:
            help_out()
        finally:
            turn.set_result(None)
