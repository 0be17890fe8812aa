"""Waits for machine code, which cannot itself be interrupted or say how far it has come."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import TypeVar

Result = TypeVar("Result")
# Told the share of the present call that is done, or None while compiling. It may raise to give the call up.
Watcher = Callable[[float | None], object]

POLL_SECONDS = 0.05
_local = threading.local()


@contextmanager
def watched(watcher: Watcher) -> Iterator[None]:
    """Within this, each long call of this thread reports to the watcher."""
    outer = getattr(_local, "watcher", None)
    _local.watcher = watcher
    try:
        yield
    finally:
        _local.watcher = outer


def wait_for(
    work: Callable[[], Result], share: Callable[[], float | None], stop: Callable[[], object] | None
) -> Result:
    """Does the work in another thread, so that Ctrl+C reaches this one. Without `stop`, the work goes on."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    watcher = getattr(_local, "watcher", None)
    threading.Thread(target=run, daemon=True).start()
    try:
        while not wait([outcome], POLL_SECONDS).done:
            if watcher:
                watcher(share())
    except BaseException:
        if stop:
            stop()
            wait([outcome])
        raise
    return outcome.result()
