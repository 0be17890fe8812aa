"""Opens the debugger from Python."""

import asyncio
import os
import sys
import threading
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from deltastep.engine import CheckResult
from deltastep.engine.common.errors import InputError
from deltastep.engine.common.numbers import END, read_count
from deltastep.engine.facade import Scenario, Timeline, Update, load

from .state import checks

_INSTEAD = (
    "Write the scenario with `save(scenario, 'mine.yaml')`, and run `deltastep mine.yaml` in a terminal."
)


def debug(
    scenario: Scenario | Timeline | Update | CheckResult | str | os.PathLike[str] | Mapping[Any, Any],
    settings: Iterable[str] | Mapping[str, Any] = (),
    *,
    at: int | Literal["end"] | None = None,
) -> None:
    """Show the debugger until the user quits it.

    An update opens at itself, and the result of `check` at its first difference.
    """
    source, number = _place_of(scenario)
    loaded = load(source, settings)
    if at is not None:
        number = _update_number(at, loaded)
    _refuse_without_a_terminal()
    from .app.app import DeltastepApp
    from .app.running import run_to_the_end

    app = DeltastepApp(loaded, at=number)
    if isinstance(scenario, CheckResult) and not settings and at is None:
        app.session.show_check(checks.of_numbers(scenario.found, is_on_show=not scenario.found.run.own))
    if code := run_to_the_end(app):  # a signal that was meant to end the program, or a crash
        raise SystemExit(code)


def _place_of(given: Any) -> tuple[Any, int]:
    """Something to load, and the update to open it at."""
    if isinstance(given, CheckResult):
        first = given.first_difference
        return given.timeline.scenario, first.update if first else 0
    if isinstance(given, Update):
        return given.original_scenario, given.number
    return (given.scenario if isinstance(given, Timeline) else given), 0


def _update_number(at: int | str, scenario: Scenario) -> int:
    if at in ("end", -1):
        return END
    number = read_count(at)
    return number if number >= 0 else max(len(Timeline(scenario)) + 1 + number, 0)


def _refuse_without_a_terminal() -> None:
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout)):
        raise InputError(
            f"The debugger needs a terminal, which a notebook is not; nor is pytest without -s. {_INSTEAD}"
        )
    if threading.current_thread() is not threading.main_thread() or _is_in_an_event_loop():
        raise InputError(f"The debugger needs the main thread, with no event loop running. {_INSTEAD}")


def _is_in_an_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
