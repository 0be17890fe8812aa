"""`deltastep new`."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from deltastep.engine.errors import InputError, Problem
from deltastep.engine.loading import from_text
from deltastep.engine.saving import save
from deltastep.engine.scenario import Source
from deltastep.engine.starter import STARTER, Draft, for_data

from .output import write


def new(
    datafile: Path | None,
    targets: Sequence[str],
    output: Path,
    header: bool | None,
    decimal: str | None,
    force: bool,
    settings: Sequence[str],
) -> None:
    if len(targets) > 1:
        raise click.UsageError(
            "Give one --target. For several numeric ones, list them under data.target afterwards."
        )
    target = targets[0] if targets else None
    if target and not datafile:
        raise click.UsageError("--target needs a data file.")
    if not output.parent.is_dir():
        raise InputError(Problem("Its folder does not exist.", str(output)))
    if (
        output.exists()
        and not force
        and not (sys.stdin.isatty() and click.confirm(f"Overwrite {output}?", err=True))
    ):
        raise InputError(
            Problem("It already exists, and is left as it is. --force overwrites it.", str(output))
        )
    draft = for_data(datafile, output, target, header, decimal) if datafile else Draft(STARTER, [])
    save(from_text(Source(output.stem, output, draft.text, settings=tuple(settings))), output)
    name = shlex.quote(str(output))
    write(
        [
            *draft.decisions,
            f"Wrote {output}. Step through it with `deltastep {name}`, "
            f"or train it with `deltastep run {name}`.",
        ]
    )
