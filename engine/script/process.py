"""Starts the script in a process of its own, takes its stretches of operations, and ends it."""

import os
import pickle
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ..common.errors import InputError, Problem, cannot
from .tape import Line, Tape

WATCHER = Path(__file__).parent / "watcher" / "__main__.py"
SECONDS_TO_CLEAN_UP = 2.0  # after Ctrl+C, for the script's `finally` and its open files
SECONDS_TO_ANSWER = 1.0
_LAST_WORDS = 2000  # bytes of its error stream


@dataclass(frozen=True)
class Ending:
    how: Literal["finished", "stopped", "crashed", "exited", "asked", "missing", "died"]
    says: str = ""
    lines: tuple[Line, ...] = ()  # where it was, the innermost first


def pythons_for(script: Path) -> list[str]:
    """Where the script's imports may work: the `python` of this shell first, and deltastep's own last."""
    program = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
    folders = [script.parent / ".venv", script.parent / "venv", Path(".venv"), Path("venv")]
    beside = [str(folder / program) for folder in folders if (folder / program).is_file()]
    found = [shutil.which("python"), *beside, shutil.which("python3"), sys.executable]
    return list(dict.fromkeys(filter(None, found)))


class Process:
    """With `needs_imports`, it ends as "missing" before anything runs, if this Python lacks a module."""

    def __init__(
        self, python: str, script: Path, arguments: Sequence[str], answers: bytes, needs_imports: bool
    ) -> None:
        self.tape = Tape()
        self.ending: Ending | None = None
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._stretches: queue.Queue[dict[str, Any] | None] = queue.Queue()
        try:
            self._process = subprocess.Popen(
                [python, str(WATCHER), str(script), *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                env=os.environ | {"MPLBACKEND": "Agg"},
                start_new_session=True,  # so that it can be ended along with all that it starts
            )
        except OSError as error:
            self._errors.close()
            raise InputError(Problem(cannot("start this Python", error), python)) from None
        threading.Thread(target=self._read, daemon=True).start()
        self._order(input=answers, needs_imports=needs_imports)

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as reports, suppress(Exception):  # whatever a dying process left there
            while True:
                self._stretches.put(pickle.load(reports))
        self._stretches.put(None)

    def _order(self, **order: Any) -> None:
        assert self._process.stdin
        with suppress(OSError):  # it has ended
            pickle.dump(order, self._process.stdin, protocol=4)
            self._process.stdin.flush()

    def receive(self, seconds: float) -> bool:
        """Adds the next stretch to the tape, if one comes in time."""
        try:
            stretch = self._stretches.get(timeout=max(seconds, 0))
        except queue.Empty:
            return False
        if stretch is None:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(SECONDS_TO_ANSWER)
            self.ending = Ending("died", self.last_words() or f"exit code {self._process.returncode}")
            return True
        self.tape.add(stretch)
        if ending := stretch["ending"]:
            lines = tuple(map(Line._make, ending.get("lines", ())))
            self.ending = Ending(ending["how"], ending.get("says", ""), lines)
        return True

    def last_words(self) -> str:
        self._errors.seek(max(self._errors.seek(0, os.SEEK_END) - _LAST_WORDS, 0))
        return self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]

    def go_on(self, operations: int, mute: Collection[int] = (), forget: bool = False) -> None:
        """`mute` are places to record no more. `forget` starts the tape afresh."""
        if forget:
            self.tape.forget()
        self._order(order="go on", operations=operations, mute=list(mute), forget=forget)

    def stop(self) -> Ending:
        """As Ctrl+C would."""
        if self.ending is None:
            self._order(order="stop")
        while self.ending is None:
            if not self.receive(SECONDS_TO_ANSWER):
                self.ending = Ending("stopped")
        return self.ending

    def close(self) -> None:
        """Nothing of it is left running afterwards."""
        try:
            self.stop()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(SECONDS_TO_CLEAN_UP)
        finally:
            self._kill()

    def _kill(self) -> None:
        if sys.platform == "win32":
            if self._process.poll() is None:
                command = ["taskkill", "/F", "/T", "/PID", str(self._process.pid)]
                subprocess.run(command, capture_output=True, check=False)
            self._process.kill()
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._errors.close()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
