"""`deltastep new`."""

import os
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from deltastep.engine.common.errors import InputError, Problem
from deltastep.engine.facade import (
    STARTER,
    Draft,
    Hints,
    Source,
    Wishes,
    for_data,
    from_text,
    load,
    printable,
    save,
)

from .output import confirm_writing, status_line, write
from .shell import command_line

if TYPE_CHECKING:
    from deltastep.engine.script import Script

STARTER_NAME = "my-network"


def new(
    datafile: Path | None,
    targets: Sequence[str],
    kind: str | None,
    match_case: Sequence[str],
    output: Path | None,
    force: bool,
    settings: Sequence[str],
    script: "Script | None",
    **hints: Any,
) -> None:
    if len(targets) > 1:
        raise click.UsageError(
            "Give one --target. For several numeric ones, list them under data.target afterwards."
        )
    target = targets[0] if targets else None
    has_data = datafile is not None and script is None
    if target and not has_data:
        raise click.UsageError("--target needs a data file.")
    if not has_data and (kind or match_case or any(hints.values())):
        raise click.UsageError("These options need a data file.")
    output = output or _default_output(datafile, force)
    confirm_writing(output, force)
    if script:
        decisions = _write_for_a_script(script, settings, output)
    else:
        with status_line("Reading") as show:
            draft = Draft(STARTER, [])
            if datafile:
                draft = for_data(datafile, output, Wishes(target, kind, match_case, Hints(**hints)))
            show("Trying the scenario")
            save(from_text(Source(output.stem, output, draft.text, settings=tuple(settings))), output)
        decisions = draft.decisions
    name = printable(str(output))
    argument = f"./{name}" if name.startswith("-") else name
    step = command_line(["deltastep", argument])
    train = command_line(["deltastep", "run", argument])
    write([*decisions, f"Wrote {name}. Step through it with `{step}`, or train it with `{train}`."])


def _write_for_a_script(script: "Script", settings: Sequence[str], output: Path) -> list[str]:
    from deltastep.engine.script import follow, report

    if output.suffix.lower() == ".py":
        raise InputError(Problem("A scenario is YAML, so it must not take a script's name.", str(output)))
    with status_line("Running") as show:
        verdict = follow(script, wants_all_rows=True, progress=show)
        scenario = load(verdict.scenario(), settings)
        save(scenario, output)
    return list(report.of_a_scenario(verdict, scenario))


def _default_output(datafile: Path | None, force: bool) -> Path:
    """In the current folder, named after the data: iris.yaml, or iris-2.yaml if that is taken."""
    stem = datafile.stem if datafile else STARTER_NAME
    names = (f"{stem}.yaml" if copy == 1 else f"{stem}-{copy}.yaml" for copy in count(1))
    return Path(next(name for name in names if force or not os.path.lexists(name)))
