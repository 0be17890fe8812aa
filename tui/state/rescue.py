"""Writes unsaved work to a new file when the app ends without the user's say."""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

from deltastep.engine.facade import Scenario, as_bytes, printable, spliced

from .changes import Changes

LONGEST_NAME = 50  # characters; with its ending, a name must fit any file system


def rescue(changes: Changes) -> str:
    """Gives what to tell the user, which is nothing where all was saved."""
    if not changes.has_unsaved_work:
        return ""
    scenario = changes.to_save()
    source = scenario.source
    own_folder = source.path.parent if source.path and not source.bundled else Path()
    folders: list[Callable[[], Path]] = [own_folder.absolute, Path.home, lambda: Path(tempfile.gettempdir())]
    for find_folder in folders:
        with suppress(OSError, RuntimeError):
            return _write_in(find_folder(), scenario)
    return f"Your unsaved work could not be written to any folder. It was:\n{_as_note(scenario)}"


def _write_in(folder: Path, scenario: Scenario) -> str:
    # Unlike a save, this is not held to loading again: its data file may be what has gone wrong.
    try:
        raw = as_bytes(scenario, folder)
        kind = "yaml"
    except Exception:
        raw = _as_note(scenario).encode("utf-8")
        kind = "txt"
    stem = f"{scenario.source.name[:LONGEST_NAME] or 'scenario'}-unsaved"
    paths = (folder / f"{stem}-{number}.{kind}" for number in count(1))
    path = next(path for path in paths if not os.path.lexists(path))
    with path.open("xb") as stream:
        stream.write(raw)
    return f"Your unsaved work is in {printable(str(path))}"


def _as_note(scenario: Scenario) -> str:
    """The work alone, to be pasted into the scenario."""
    work = {
        "edits": [{"after": str(edit.after), "set": {edit.key: edit.value}} for edit in scenario.edits],
        "breakpoints": [each.text for each in scenario.breakpoints],
    }
    return "".join(f"# --set {setting}\n" for setting in scenario.source.settings) + spliced("", work)
