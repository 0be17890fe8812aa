"""`deltastep [SCENARIO]`."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from deltastep.engine.common.errors import InputError
from deltastep.engine.facade import Scenario, Timeline, load

from ..view.checked import Checked
from .output import read_scenario, status_line

if TYPE_CHECKING:
    from deltastep.engine.script import Script

TURN_SECONDS = 0.0005  # while a thread works, the screen waits this long for each turn


def open_app(name: str | None, settings: Sequence[str], at: int) -> None:
    scenario = read_scenario(name, settings) if name else None
    _need_a_terminal("`deltastep run`, `trace` or `explain`")
    _run(scenario, settings, at)


def open_script(script: "Script", settings: Sequence[str], at: int | None) -> None:
    from deltastep.engine.script import follow

    from ..state import checks

    _need_a_terminal("`deltastep check` or `new`")  # before the script has run for nothing
    with status_line("Running") as show:
        verdict = follow(script, wants_all_rows=True, progress=show)
        scenario = load(verdict.scenario(must_reach_the_mistake=True), settings)
        checked = checks.of_a_script(verdict, None if settings or at is not None else Timeline(scenario))
    del verdict  # its tape may be large
    _run(scenario, (), at or 0, checked)


def _need_a_terminal(instead: str) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError(f"The debugger needs a terminal. For text, use {instead}.")


def _run(scenario: Scenario | None, settings: Sequence[str], at: int, checked: Checked | None = None) -> None:
    from ..app.app import DeltastepApp
    from ..app.running import run_to_the_end

    app = DeltastepApp(scenario, settings, at)
    if checked:
        app.session.show_check(checked)
    sys.setswitchinterval(TURN_SECONDS)
    sys.exit(run_to_the_end(app))
