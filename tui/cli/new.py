"""`deltastep new`."""

import os
import sys
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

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
    printable,
    save,
)

from .output import status_line, write
from .shell import command_line

STARTER_NAME = "my-network"


def new(
    datafile: Path | None,
    targets: Sequence[str],
    kind: str | None,
    match_case: Sequence[str],
    output: Path | None,
    force: bool,
    settings: Sequence[str],
    **hints: Any,
) -> None:
    if len(targets) > 1:
        raise click.UsageError(
            "Give one --target. For several numeric ones, list them under data.target afterwards."
        )
    target = targets[0] if targets else None
    if target and not datafile:
        raise click.UsageError("--target needs a data file.")
    if not datafile and (kind or match_case or any(hints.values())):
        raise click.UsageError("These options need a data file.")
    output = output or _default_output(datafile, force)
    _confirm_writing(output, force)
    with status_line("Reading") as show:
        if datafile:
            draft = for_data(datafile, output, Wishes(target, kind, match_case, Hints(**hints)))
        else:
            draft = Draft(STARTER, [])
        show("Trying the scenario")
        save(from_text(Source(output.stem, output, draft.text, settings=tuple(settings))), output)
    name = printable(str(output))
    argument = f"./{name}" if name.startswith("-") else name
    step = command_line(["deltastep", argument])
    train = command_line(["deltastep", "run", argument])
    write([*draft.decisions, f"Wrote {name}. Step through it with `{step}`, or train it with `{train}`."])


def _default_output(datafile: Path | None, force: bool) -> Path:
    """In the current folder, named after the data: iris.yaml, or iris-2.yaml if that is taken."""
    stem = datafile.stem if datafile else STARTER_NAME
    names = (f"{stem}.yaml" if copy == 1 else f"{stem}-{copy}.yaml" for copy in count(1))
    return Path(next(name for name in names if force or not os.path.lexists(name)))


def _confirm_writing(output: Path, force: bool) -> None:
    if not output.parent.is_dir():
        raise InputError(Problem("Its folder does not exist.", str(output)))
    if force or not output.exists():
        return
    if not (sys.stdin.isatty() and click.confirm(f"Overwrite {output}?", err=True)):
        cause = "It already exists, and is left as it is. --force overwrites it."
        raise InputError(Problem(cause, str(output)))
