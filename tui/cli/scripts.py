"""A script runs only if it is named on the command line. This is the one place that makes a `Script`."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from deltastep.engine.script import Script

MOST_ANSWERS = 10_000_000  # bytes


def is_a_script(name: str | Path | None) -> bool:
    return name is not None and str(name).lower().endswith(".py")


def script_named(
    name: str | Path | None, python: str | None, wait: float | None, more: tuple[str, ...]
) -> "Script | None":
    """None where the name is no script's."""
    if name is None or not is_a_script(name):
        if more:
            raise click.UsageError(f"Got unexpected extra argument ({more[0]})")
        if python or wait:
            raise click.UsageError("--python and --wait need a script that ends in .py.")
        return None
    from deltastep.engine.script import PATIENCE, Script

    return Script(Path(name), more, python, _answers(), wait or PATIENCE)


def _answers() -> bytes:
    """Standard input, if it is a file. A terminal or a pipe might keep the script waiting for ever."""
    with suppress(OSError, ValueError):
        if stat.S_ISREG(os.fstat(sys.stdin.fileno()).st_mode):
            return sys.stdin.buffer.read(MOST_ANSWERS)
    return b""
