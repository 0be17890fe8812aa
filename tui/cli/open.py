"""`deltastep [SCENARIO]`."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from deltastep.engine.common.errors import InputError
from deltastep.engine.facade import Scenario, Timeline, calculation_named, changes_the_run, load

from ..view.checked import Checked
from .output import read_scenario, status_line
from .positions import At
from .versus import with_versus

if TYPE_CHECKING:
    from deltastep.engine.script import Script


def open_app(name: str | None, settings: Sequence[str], versus: Sequence[str], at: At) -> None:
    scenario = with_versus(read_scenario(name, settings), versus) if name else None
    if versus and not name:
        raise InputError("--vs needs a scenario.")
    if scenario and at.step:
        calculation_named(scenario, at.step)  # a mistyped name is told now
        at = At(max(at.number, 1), at.step)
    need_a_terminal("The debugger", "`deltastep run`, `trace` or `explain`")
    _run(scenario, settings, at)


def open_script(script: "Script", settings: Sequence[str], versus: Sequence[str], at: At | None) -> None:
    from deltastep.engine.script import follow

    from ..state import checks

    need_a_terminal("The debugger", "`deltastep check` or `new`")  # before the script has run for nothing
    with status_line("Running") as show:
        verdict = follow(script, wants_all_rows=True, progress=show)
        scenario = with_versus(load(verdict.scenario(must_reach_the_mistake=True), settings), versus)
        is_elsewhere = any(map(changes_the_run, settings)) or at is not None
        checked = checks.of_a_script(verdict, None if is_elsewhere else Timeline(scenario))
    del verdict  # its tape may be large
    _run(scenario, (), at or At(0), checked)


def need_a_terminal(what: str, instead: str) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError(f"{what} needs a terminal. For text, use {instead}.")


def _run(scenario: Scenario | None, settings: Sequence[str], at: At, checked: Checked | None = None) -> None:
    from ..app.app import DeltastepApp
    from ..app.running import run_to_the_end

    app = DeltastepApp(scenario, settings, *at)
    if checked:
        app.session.show_check(checked)
    sys.exit(run_to_the_end(app))
