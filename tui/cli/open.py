"""`deltastep [SCENARIO]`."""

import sys
from collections.abc import Sequence

from deltastep.engine.common.errors import InputError

from .output import read_scenario

TURN_SECONDS = 0.0005  # while a thread works, the screen waits this long for each turn


def open_app(name: str | None, settings: Sequence[str], at: int) -> None:
    scenario = read_scenario(name, settings) if name else None
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError(
            "The debugger needs a terminal. For text, use `deltastep run`, `trace` or `explain`."
        )
    from ..app.app import DeltastepApp
    from ..app.running import run_to_the_end

    sys.setswitchinterval(TURN_SECONDS)
    sys.exit(run_to_the_end(DeltastepApp(scenario, settings, at)))
