"""Keeps the script's operations, and hands them to deltastep a stretch at a time.

After each stretch the script waits. deltastep answers "go on", or stops it.
"""

from __future__ import annotations

import _thread
import os
import pickle
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import Any, BinaryIO

from .values import Values

FIRST_STRETCH = 3000  # operations
MOST_BYTES = 32_000_000
MOST_SECONDS = 0.4
_NEEDS_ITS_OPERANDS = ("matmul", "inner", "outer", "sum")

Lines = tuple[tuple[str, int], ...]  # files and lines, the innermost first


class Recorder:
    def __init__(self, orders: BinaryIO, reports: BinaryIO) -> None:
        self.sites: list[dict[str, Any]] = []
        self.sources: dict[str, str] = {}
        self.is_on = True
        self._orders = orders
        self._reports = reports
        self._values = Values()
        self._operations: list[tuple[Any, ...]] = []
        self._places: dict[tuple[int, Lines], int] = {}  # a site, and the calls that led to it
        self._muted: set[int] = set()
        self._sent = {"sites": 0, "places": 0, "sources": 0}
        self._frame: FrameType | None = None
        self._callers: Lines = ()
        self._has_float32 = False
        self._most = FIRST_STRETCH
        self._due = time.monotonic() + MOST_SECONDS
        self._answers: queue.Queue[dict[str, Any]] = queue.Queue()
        self._lock = threading.RLock()
        self._has_ended = False

    def record(
        self, site: int, name: str, operate: Callable[[Any, Any], Any], left: Any, right: Any, cell: int = 0
    ) -> Any:
        place = self._place(site) if self.is_on else None
        if place is None or place in self._muted:
            return operate(left, right)
        plain = self._values.plain
        is_needed = name in _NEEDS_ITS_OPERANDS
        # Before the operation, which may overwrite them.
        plain_left = None if left is None else plain(left, is_needed)
        plain_right = None if right is None else plain(right, is_needed)
        result = operate(left, right)
        plain_result = plain(result, is_needed)
        if plain_result is None and not (name == "value" and self.sites[site]["target"]):
            return result
        if type(result) is not float and name != "value":
            self._has_float32 |= getattr(getattr(result, "dtype", None), "char", "") == "f"
        self._operations.append((place, name, plain_left, plain_right, plain_result, cell))
        is_full = len(self._operations) >= self._most or self._values.new_bytes > MOST_BYTES
        if is_full or time.monotonic() > self._due:
            self.pause()
        return result

    def _place(self, site: int) -> int:
        frame = sys._getframe(3)
        if frame is not self._frame:
            self._frame = frame
            self._callers = self.lines_at(frame.f_back)
        return self._places.setdefault((site, self._callers), len(self._places))

    def lines_at(self, frame: FrameType | None) -> Lines:
        """The user's own lines among the calls that are under way."""
        lines = []
        while frame:
            if frame.f_code.co_filename in self.sources:
                lines.append((frame.f_code.co_filename, frame.f_lineno))
            frame = frame.f_back
        return tuple(lines)

    def pause(self) -> None:
        self.send()
        answer = self._answers.get()
        if answer["order"] == "stop":
            time.sleep(MOST_SECONDS)  # the interrupt arrives here
            return
        self._most = answer["operations"]
        self._muted.update(answer["mute"])
        if answer["forget"]:
            self._values.forget()
        self._due = time.monotonic() + MOST_SECONDS

    def send(self, ending: dict[str, Any] | None = None) -> None:
        """All that is new. An ending is the last thing to be sent."""
        with self._lock:
            if self._has_ended:
                return
            self._has_ended = ending is not None
            self.is_on = self.is_on and not self._has_ended
            stretch: dict[str, Any] = {"ending": ending, "has_float32": self._has_float32}
            stretch["operations"], self._operations = self._operations, []
            stretch["arrays"] = self._values.taken()
            tables: dict[str, Any] = {
                "sites": self.sites,
                "places": self._places,
                "sources": self.sources.items(),
            }
            for name, table in tables.items():
                stretch[name] = list(table)[self._sent[name] :]
                self._sent[name] += len(stretch[name])
            stretch["modules"] = [name for name in sys.modules.copy() if "." not in name]
            pickle.dump(stretch, self._reports, protocol=4)
            self._reports.flush()

    def listen(self) -> None:
        """Runs in a thread, so that it also hears while the script sleeps or is stuck."""
        while True:
            try:
                answer = pickle.load(self._orders)
            except (EOFError, OSError):  # deltastep has gone, so nobody else would end this
                if sys.platform != "win32":
                    os.killpg(0, signal.SIGKILL)
                os._exit(1)
            if answer["order"] == "stop":
                frame = sys._current_frames().get(threading.main_thread().ident or 0)
                self.send({"how": "stopped", "lines": self.lines_at(frame)})
                _press_control_c()
            self._answers.put(answer)

    def fall_silent(self) -> None:
        """In a forked process, whose reports would mix with the script's."""
        self.is_on = False
        self._has_ended = True


def _press_control_c() -> None:
    if sys.platform == "win32":
        _thread.interrupt_main()
    else:
        os.killpg(0, signal.SIGINT)
