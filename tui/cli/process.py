"""Runs the command line as a process: its streams, its exit code, and how it stops."""

import errno
import gc
import os
import sys
from typing import Any, TextIO

import click

from deltastep.engine.common.errors import InputError

BAD_INPUT = 2
INTERRUPTED = 130
# Windows reports a pipe whose reader has gone as an invalid argument.
_NO_READER = (errno.EPIPE, errno.EINVAL, errno.EBADF)


class Stream:
    """A standard stream that goes quiet when its reader does, as in `| head`, so the exit code survives."""

    def __init__(self, stream: TextIO | None) -> None:
        self.has_reader = stream is not None
        self._stream: Any = stream or open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115, PTH123
        if hasattr(self._stream, "reconfigure"):
            self._stream.reconfigure(encoding="utf-8", errors="replace")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._unless_gone(self._stream.write, text)
        return len(text)

    def flush(self) -> None:
        self._unless_gone(self._stream.flush)

    def _unless_gone(self, action: Any, *arguments: str) -> None:
        try:
            action(*arguments)
        except OSError as error:
            # What is still buffered must go somewhere, or Python complains as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            self.has_reader = False
            if error.errno not in _NO_READER:
                raise


def run(cli: click.Group) -> None:
    # The engine has its own threads, and BLAS's would only cost start-up time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # imports and tables make many objects, and almost no cycles
    sys.stdout = Stream(sys.stdout)
    sys.stderr = Stream(sys.stderr)
    sys.stdin = sys.stdin or open(os.devnull, encoding="utf-8")  # noqa: SIM115, PTH123
    try:
        sys.exit(cli.main(prog_name="deltastep", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(BAD_INPUT)
    except click.Abort:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(INTERRUPTED)  # an orderly exit would wait for the compiler, and for any trial under way
    except (InputError, MemoryError, OSError) as error:
        click.echo(str(error) or "There is not enough memory for this.", err=True)
        sys.exit(BAD_INPUT)
