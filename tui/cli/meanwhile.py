"""Tells what long work has found so far, on stderr and on a terminal only."""

import sys
import threading
from collections.abc import Iterable

from .output import terminal_width


class Meanwhile:
    """Lines are held back at first, so that quick work shows none.

    They are printed above the status line and never erased, so they outlast Ctrl+C.
    """

    def __init__(self, heading: str, quiet_seconds: float) -> None:
        self._heading = heading
        self._held: list[str] = []
        self._is_quiet = True
        self._has_spoken = False
        self._lock = threading.Lock()
        self._timer = threading.Timer(quiet_seconds, self._end_the_quiet)
        self._timer.daemon = True

    def __enter__(self) -> "Meanwhile":
        if sys.stderr.isatty():
            self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        if self._timer.is_alive():
            self._timer.join()
        if self._has_spoken:
            print(file=sys.stderr, flush=True)  # to set the result apart

    def tell(self, lines: Iterable[str]) -> None:
        with self._lock:
            self._held += lines
            self._print_what_is_due()

    def _end_the_quiet(self) -> None:
        with self._lock:
            self._is_quiet = False
            self._print_what_is_due()

    def _print_what_is_due(self) -> None:
        if self._is_quiet or not self._held:
            return
        lines = self._held if self._has_spoken else [self._heading, *self._held]
        self._held = []
        self._has_spoken = True
        # In one write, so that the status line cannot be drawn in between.
        sys.stderr.write(f"\r{' ' * terminal_width()}\r" + "".join(f"{line}\n" for line in lines))
        sys.stderr.flush()
