"""Commands that are printed for the user to paste."""

import re
import shlex
import subprocess
import sys
from collections.abc import Iterable

_PLAIN_ON_WINDOWS = re.compile(r"[\w./\\:=+-]+")


def command_line(words: Iterable[str]) -> str:
    """The words, quoted for this system's shell."""
    if sys.platform != "win32":
        return shlex.join(words)
    return " ".join(map(_for_windows, words))


def _for_windows(word: str) -> str:
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    # The library quotes only for spaces, but cmd and PowerShell also act on signs such as & and {.
    escaped = subprocess.list2cmdline([word])
    return escaped if escaped.startswith('"') else f'"{escaped}"'
