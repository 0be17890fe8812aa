"""Work that must not hold up a key: one job that the user waits for, and figures that arrive afterwards."""

import threading
import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, TypeVar

from deltastep.engine.common.waiting import watched

from ..view.figures import INSTANT, Arrived, Figure, Request

T = TypeVar("T")
Post = Callable[[Callable[[], object]], object]  # runs a function on the screen's thread
Tell = Callable[[str], None]

NOTICEABLE = 0.15  # seconds; the progress of a shorter job would only flicker
INSTANT_FIGURE = INSTANT / 2  # a paint may need several


class Cancelled(Exception):
    pass


class JobKind(Enum):
    STEP = auto()
    JUMP = auto()
    SEARCH = auto()
    WHY = auto()
    CHECK = auto()
    RELOAD = auto()


@dataclass(eq=False)
class Job:
    kind: JobKind
    label: str
    started: float = field(default_factory=time.monotonic)
    is_cancelled: bool = False
    share: float | None = None

    @property
    def is_noticeable(self) -> bool:
        return time.monotonic() - self.started > NOTICEABLE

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
        self.post = post
        self.failed = failed
        self.current: Job | None = None

    def is_doing(self, *kinds: JobKind) -> bool:
        return self.current is not None and self.current.kind in kinds

    def start(
        self, kind: JobKind, label: str, work: Callable[[Tell], T], then: Callable[[T], object]
    ) -> None:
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
            self.current.is_cancelled = True
            self.current = None


class Figures:
    """The latest value of each named figure. The screen asks again at each paint, so work cannot pile up."""

    def __init__(self, post: Post, failed: Callable[[Exception], object]) -> None:
        self.post = post
        self.failed = failed
        self.is_busy = False
        self._figures: dict[str, Figure] = {}
        self._failures: dict[str, Hashable] = {}  # these keys are not tried again
        self._last_turns: dict[str, float] = {}
        self._waiting: list[Request[Any]] = []

    def arrived(self) -> Arrived:
        return Arrived(dict(self._figures))

    def request(self, requests: Iterable[Request[Any]]) -> None:
        """Compute the quick ones now. The rest wait for `work`, in place of any that were waiting."""
        self._waiting = []
        for request in filter(self._is_missing, requests):
            if request.seconds > INSTANT_FIGURE:
                self._waiting.append(request)
            else:
                self._figures[request.name] = Figure(request.key, request.compute())

    def _is_missing(self, request: Request[Any]) -> bool:
        figure = self._figures.get(request.name)
        has_failed = request.name in self._failures and self._failures[request.name] == request.key
        return not has_failed and (figure is None or figure.key != request.key)

    @property
    def is_wanted(self) -> bool:
        return bool(self._waiting)

    def clear(self) -> None:
        self._figures = {}
        self._waiting = []
        self._failures = {}

    def work(self) -> None:
        """Start on whichever wanted figure has waited longest."""
        waiting = self._waiting
        self._waiting = []
        if self.is_busy or not waiting:
            return
        request = min(waiting, key=lambda each: self._last_turns.get(each.name, 0))
        self._last_turns[request.name] = time.monotonic()
        self.is_busy = True
        figures = self._figures  # so that one which arrives after `clear` is dropped

        def arrived(value: Any) -> None:
            figures[request.name] = Figure(request.key, value)
            self.is_busy = False

        def failed(error: Exception) -> None:
            self.is_busy = False
            self._failures[request.name] = request.key
            self.failed(error)

        _in_thread(self.post, request.compute, arrived, failed)
