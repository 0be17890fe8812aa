"""Work that must not hold up a key: one job that the user waits for, and figures that arrive afterwards."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from deltastep.engine.common.waiting import watched

T = TypeVar("T")
Post = Callable[[Callable[[], object]], object]  # runs a function on the screen's thread
Tell = Callable[[str], None]

INSTANT = 0.004  # seconds of work that may be done while a key waits


class Cancelled(Exception):
    pass


@dataclass(eq=False)
class Job:
    kind: str
    label: str
    started: float = field(default_factory=time.monotonic)
    is_cancelled: bool = False
    share: float | None = None

    @property
    def is_noticeable(self) -> bool:
        return time.monotonic() - self.started > 0.15

    def tell(self, label: str) -> None:
        if self.is_cancelled:
            raise Cancelled
        self.label = label
        self.share = None

    def watch(self, share: float | None) -> None:
        """Called from within one long pass over the rows."""
        self.tell(self.label)
        self.share = share


def _in_thread(
    post: Post, work: Callable[[], T], then: Callable[[T], object], failed: Callable[[Exception], object]
) -> None:
    def run() -> None:
        # At normal priority: a thread that is starved while it holds the GIL would hold up every key.
        try:
            result = work()
        except Cancelled:
            return
        except Exception as error:
            post(lambda error=error: failed(error))  # type: ignore[misc]
        else:
            post(lambda: then(result))

    threading.Thread(target=run, daemon=True).start()


class Jobs:
    def __init__(self, post: Post, failed: Callable[[Exception], object]) -> None:
        self.post, self.failed = post, failed
        self.current: Job | None = None

    def start(self, kind: str, label: str, work: Callable[[Tell], T], then: Callable[[T], object]) -> None:
        self.cancel()
        job = self.current = Job(kind, label)

        def finish(handle: Callable[[Any], object]) -> Callable[[Any], None]:
            def finished(outcome: Any) -> None:
                if self.current is job:
                    self.current = None
                    handle(outcome)

            return finished

        def watched_work() -> T:
            with watched(job.watch):
                return work(job.tell)

        _in_thread(self.post, watched_work, finish(then), finish(self.failed))

    def cancel(self) -> None:
        if self.current:
            self.current.is_cancelled, self.current = True, None


class Figures:
    """The latest value of each named figure. The screen asks again at each paint, so work cannot pile up."""

    def __init__(self, post: Post, failed: Callable[[Exception], object]) -> None:
        self.post, self.failed, self.is_busy = post, failed, False
        self._values: dict[str, tuple[Hashable, Any]] = {}
        self._failures: dict[str, Hashable] = {}  # these keys are not tried again
        self._turns: dict[str, float] = {}
        self._wanted: dict[str, tuple[Hashable, Callable[[], Any]]] = {}

    def get(self, name: str, key: Hashable, seconds: float, compute: Callable[[], T]) -> T | None:
        """The figure for this key, or None until it arrives."""
        if name not in self._values or self._values[name][0] != key:
            if name in self._failures and self._failures[name] == key:
                return None
            if seconds > INSTANT / 2:
                self._wanted[name] = key, compute
                return None
            self._values[name] = key, compute()
        value: T = self._values[name][1]
        return value

    def latest(self, name: str) -> Any:
        """For pictures, where one that lags is better than one that flickers."""
        return self._values.get(name, (None, None))[1]

    @property
    def is_wanted(self) -> bool:
        return bool(self._wanted)

    def clear(self) -> None:
        self._values = {}
        self._wanted = {}
        self._failures = {}

    def work(self) -> None:
        """Start on whichever wanted figure has waited longest."""
        wanted, self._wanted = self._wanted, {}
        if self.is_busy or not wanted:
            return
        name, values = min(wanted, key=lambda each: self._turns.get(each, 0)), self._values
        (key, compute), self.is_busy, self._turns[name] = wanted[name], True, time.monotonic()

        def arrived(value: Any) -> None:
            values[name], self.is_busy = (key, value), False

        def failed(error: Exception) -> None:
            self.is_busy = False
            self._failures[name] = key
            self.failed(error)

        _in_thread(self.post, compute, arrived, failed)
