"""What the commands share: results on stdout, progress and messages on stderr."""

import json
import math
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from deltastep.engine import compiler
from deltastep.engine.timeline import Timeline


def write(lines: Iterable[str]) -> None:
    """Print lines, and stop quietly when the reader does, as in `| head`."""
    try:
        for line in lines:
            sys.stdout.write(line + "\n")
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(0)


def tell(message: str) -> None:
    print(message, file=sys.stderr)


def as_json(value: Any) -> str:
    def finite(item: Any) -> Any:
        if isinstance(item, Mapping):
            return {key: finite(inner) for key, inner in item.items()}
        if isinstance(item, list):
            return list(map(finite, item))
        return None if isinstance(item, float) and not math.isfinite(item) else item

    return json.dumps(finite(value), indent=2, ensure_ascii=False)


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Shows how long work is going, on a terminal only."""
    due, is_shown = time.monotonic() + 0.5, False

    def show(text: str) -> None:
        nonlocal due, is_shown
        if time.monotonic() > due and sys.stderr.isatty():
            due, is_shown = time.monotonic() + 0.1, True
            print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)

    def explain_the_wait() -> None:
        if compiler.is_compiling():
            show("Compiling the kernel. This happens once.")

    watch = threading.Timer(1.5, explain_the_wait)
    watch.start()
    try:
        yield show
    finally:
        watch.cancel()
        if is_shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def reach(timeline: Timeline, number: int) -> int:
    with status_line() as show:
        return timeline.reach(number, lambda done: show(f"update {done:,} of {min(number, timeline.last):,}"))


def divergence(timeline: Timeline) -> str:
    return (
        f"Training diverged at update {timeline.last:,}: a value is no longer finite. Try a lower train.rate."
    )
