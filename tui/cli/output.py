"""What the commands share: results on stdout, progress and messages on stderr."""

import json
import math
import os
import shutil
import stat
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import click

from deltastep.engine.common.errors import InputError, Problem
from deltastep.engine.common.numbers import MOST_UPDATES
from deltastep.engine.common.waiting import watched
from deltastep.engine.facade import Scenario, Timeline, load, scenario_after

QUIET_SECONDS = 0.5  # shorter work shows no status line
REFRESH_SECONDS = 0.1


def write(lines: Iterable[str]) -> None:
    """Print lines, and stop quietly when the reader does, as in `| head`."""
    for line in lines:
        sys.stdout.write(line + "\n")
        if not getattr(sys.stdout, "has_reader", True):
            return
    sys.stdout.flush()


def tell(message: str) -> None:
    print(message, file=sys.stderr)


def terminal_width() -> int:
    """Less the last column, in which some terminals wrap."""
    return max(shutil.get_terminal_size().columns - 1, 1)


def as_json(value: Any) -> str:
    def finite(item: Any) -> Any:
        if isinstance(item, Mapping):
            return {key: finite(inner) for key, inner in item.items()}
        if isinstance(item, list):
            return list(map(finite, item))
        return None if isinstance(item, float) and not math.isfinite(item) else item

    return json.dumps(finite(value), indent=2, ensure_ascii=False)


class _StatusLine:
    def __init__(self, label: str) -> None:
        self.label = label
        self.detail = ""
        self.started = time.monotonic()
        self.has_ended = threading.Event()

    def show(self, label: str) -> None:
        self.label = label
        self.detail = ""

    def watch(self, share: float | None) -> None:
        self.detail = (
            "; loading the kernel, which is slow only once" if share is None else f"; {share:.0%} of a pass"
        )

    def keep_drawing(self) -> None:
        """In a thread, so that the seconds go on counting whatever the work is busy with."""
        if self.has_ended.wait(QUIET_SECONDS):
            return
        width = terminal_width()
        while not self.has_ended.wait(REFRESH_SECONDS):
            text = f"{time.monotonic() - self.started:.0f} s  {self.label}{self.detail}"
            # At the line's end, the echo of Ctrl+C would wrap, and this line would never be erased.
            print(f"\r{text[:width]:<{width}}\r", end="", file=sys.stderr, flush=True)
        print(f"\r{'':<{width}}\r", end="", file=sys.stderr, flush=True)


@contextmanager
def status_line(label: str = "Working") -> Iterator[Callable[[str], None]]:
    """Shows how long work is going, on a terminal only."""
    status = _StatusLine(label)
    drawing = threading.Thread(target=status.keep_drawing, daemon=True)
    if sys.stderr.isatty():
        drawing.start()
    try:
        with watched(status.watch):
            yield status.show
    finally:
        status.has_ended.set()
        if drawing.is_alive():
            drawing.join()


def read_scenario(name: str, settings: Sequence[str]) -> Scenario:
    with status_line("Reading"):
        return load(name, settings)


def reach(timeline: Timeline, number: int) -> int:
    with status_line("Training") as show:
        return timeline.reach(
            number, lambda done: show(f"Training: update {done:,} of {min(number, timeline.last):,}")
        )


def refuse_past_the_end(timeline: Timeline, number: int) -> None:
    if timeline.last < number <= MOST_UPDATES:  # any higher number stands for `end`
        raise InputError(f"There is no update {number:,}: the run has {timeline.last:,}.")


def reach_exactly(timeline: Timeline, number: int) -> int:
    refuse_past_the_end(timeline, number)  # before any training
    reached = reach(timeline, number)
    refuse_past_the_end(timeline, number)  # as the run may have ended early
    return reached


def stream(lines: Iterable[str]) -> None:
    """Print lines that take time to make. On a terminal they are their own progress."""
    if sys.stdout.isatty() or stat.S_ISFIFO(_mode_of(sys.stdout)):  # a pipe may lead to the terminal
        write(lines)
        return
    with status_line("Writing") as show:
        write(_counted(lines, show))


def _mode_of(stream: TextIO) -> int:
    try:
        return os.fstat(stream.fileno()).st_mode
    except OSError:
        return 0


def _counted(parts: Iterable[str], show: Callable[[str], None]) -> Iterator[str]:
    count = 0
    for part in parts:
        count += part.count("\n") + 1
        show(f"Writing: line {count:,}")
        yield part


def divergence(timeline: Timeline) -> str:
    train = scenario_after(timeline, timeline.last - 1).train
    if train.is_forward_only:
        hint = "The rate is 0, so the weights or the data are too large."
    elif train.rule.scales_steps:  # its steps do not grow with the error, so the rate is seldom to blame
        hint = "Look for very large data or weights, and then at train.rate."
    else:
        hint = "Try a lower train.rate."
    return f"Training diverged at update {timeline.last:,}: a value is no longer finite. {hint}"


def may_overwrite(what: object) -> bool:
    """Only someone at a terminal can agree."""
    return sys.stdin.isatty() and click.confirm(f"Overwrite {what}?", err=True)


def confirm_writing(output: Path, force: bool) -> None:
    if not output.parent.is_dir():
        raise InputError(Problem("Its folder does not exist.", str(output)))
    if not force and output.exists() and not may_overwrite(output):
        cause = "It already exists, and is left as it is. --force overwrites it."
        raise InputError(Problem(cause, str(output)))
