"""Runs the command line as a process: its streams, its exit code, and how it stops."""

import gc
import os
import sys

import click

from deltastep.engine.errors import InputError


def run(cli: click.Group) -> None:
    # The engine has its own threads, and BLAS's would only cost start-up time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # imports and tables make many objects, and almost no cycles
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        sys.exit(cli.main(prog_name="deltastep", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except click.Abort:
        sys.exit(130)
    except (InputError, MemoryError, OSError) as error:
        click.echo(str(error) or "There is not enough memory for this.", err=True)
        sys.exit(2)
