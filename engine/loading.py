"""Loads a scenario by its bundled name, from a path, or from a dictionary."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from .bundled import bundled_path, course
from .errors import InputError, Problem, did_you_mean
from .reading import tree
from .reading.build import build
from .reading.schema import FORMAT
from .reading.text import printable, read_text
from .reading.validation import Report, validate
from .scenario import Scenario, Source


def load(scenario: str | os.PathLike[str] | Mapping[Any, Any], settings: Iterable[str] = ()) -> Scenario:
    """Read a scenario. `settings` are overrides such as "train.rate=0.1". Raises InputError."""
    settings = [settings] if isinstance(settings, str) else settings
    if isinstance(scenario, Mapping):
        return _from_tree(tree.from_python(scenario), Source(settings=tuple(settings)), [])
    path, name = Path(scenario), os.fspath(scenario)
    bundled = None if os.path.isfile(path) else bundled_path(name)  # noqa: PTH113  (this one never raises)
    if not bundled and not os.path.exists(path):  # noqa: PTH110
        nearby = [*course(), *(found.name for found in Path().glob("*.y*ml"))]
        hint = did_you_mean(name, nearby) if path.name == name else ""
        raise InputError(
            Problem(f"There is no such file or bundled scenario. {hint}".strip(), printable(name))
        )
    path = bundled or path
    text = read_text(path, tree.LARGEST, "scenario file")
    is_bundled = path.resolve() == bundled_path(path.stem)
    return from_text(Source(printable(path.stem), path, text, is_bundled, tuple(settings)))


def from_text(source: Source) -> Scenario:
    parsed, problems = tree.parse(source.text, _file(source))
    return _from_tree(parsed, source, problems)


def _file(source: Source) -> str:
    return source.name if source.bundled or source.path is None else printable(str(source.path))


def _from_tree(parsed: Any, source: Source, problems: list[Problem]) -> Scenario:
    if not isinstance(parsed, tree.Keys):
        found = "The file is empty" if parsed is None else "This is not a scenario"
        cause = (
            f"{found}: one needs the keys layers, train and data. `deltastep new` writes one, "
            "also for a data file."
        )
        raise InputError(Problem(cause, _file(source), 1))
    for setting in source.settings:
        parsed = tree.with_setting(parsed, setting)
    report = Report(parsed, _file(source), problems)
    # Before anything else, as a newer format's keys would all read as mistakes.
    version = str(parsed.get(tree.key_in(parsed, "format")))
    if version.isdecimal() and version.lstrip("0") not in ("", str(FORMAT)):
        report.add(
            ["format"],
            f"This file is newer than format {FORMAT}, which this deltastep reads. Upgrade deltastep.",
        )
        report.stop_if_any()
    return build(validate(report), source, report)
