"""Writes a scenario back with its settings, edits and breakpoints. Every other byte of its file stays."""

import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..common.errors import InputError, Problem
from ..model.parts import Source
from ..model.scenario import Scenario
from .bundled import bundled_path
from .loading import from_text
from .reading import tree
from .reading.text import printable, read_text
from .writing.array_files import arrays_beside
from .writing.comparing import first_difference
from .writing.contents import contents, path_from
from .writing.files import Encoding, bytes_at, replacing
from .writing.splicing import spliced

__all__ = ["WouldOverwrite", "as_bytes", "path_from", "save"]


class WouldOverwrite(InputError):
    """The file holds something that nobody has agreed to lose."""

    def __init__(self, path: Path, found: bytes) -> None:
        super().__init__(Problem("Nothing was saved: it holds other work.", printable(str(path))))
        self.found = found


def as_bytes(scenario: Scenario, folder: Path) -> bytes:
    """The scenario's file as it would be in this folder, unchecked."""
    return _encoded(scenario.source, contents(scenario, folder))


def _encoded(source: Source, wanted: dict[str, Any]) -> bytes:
    encoding = Encoding.of(source)
    return encoding.encode(spliced(source.text, wanted, is_unicode=encoding.is_unicode))


def save(scenario: Scenario, path: Path, *, only_over: Collection[bytes | None] | None = None) -> Scenario:
    """Write the file, once it is seen to load as this scenario. Gives the scenario as the file has it.

    With `only_over`, a file that is there already must hold one of those contents.
    """
    _refuse_protected(scenario, path)
    with arrays_beside(path, contents(scenario, path.parent), scenario) as wanted:
        raw = _encoded(scenario.source, wanted)
        with replacing(path, raw) as draft:
            saved = _confirmed(scenario, path, draft, raw)
            # Last of all, so that next to no time passes between the look and the replacement.
            found = bytes_at(path)
            if only_over is not None and found is not None and found not in only_over:
                raise WouldOverwrite(path, found)
    return saved


def _refuse_protected(scenario: Scenario, path: Path) -> None:
    resolved = Path(os.path.realpath(path))
    if resolved == bundled_path(resolved.stem):
        raise InputError("That is a bundled lesson. Save your copy under another name.")
    if any(resolved == file.resolve() for file in scenario.data_files):
        raise InputError("That is the scenario's data file. Save under another name.")


def _confirmed(scenario: Scenario, path: Path, draft: Path, raw: bytes) -> Scenario:
    try:
        text = read_text(draft, tree.LARGEST, "scenario file")
        saved = from_text(Source(printable(path.stem), path, text, raw=raw))
    except InputError as error:
        problems = [
            replace(each, file="") if each.file == printable(str(draft)) else each for each in error.problems
        ]
        raise InputError("Nothing was saved, as the file would not open again.", *problems) from None
    is_named_after_file = saved.reading is not None and not saved.reading.spec.title.strip()
    difference = first_difference(
        scenario, replace(saved, title=scenario.title) if is_named_after_file else saved
    )
    if difference:
        cause = f"Nothing was saved, as the file would open with another {difference} than the one in use."
        if scenario.data_files:
            cause += " Has the data file changed?"
        raise InputError(cause)
    return saved
