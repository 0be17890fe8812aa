"""Loads a scenario by its bundled name, from a path, or from a dictionary."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ..common.errors import InputError, Problem, did_you_mean, listed
from ..model.dataset import Dataset
from ..model.parts import Edit, Reading, Source, Training
from ..model.scenario import Scenario
from .bundled import bundled_path, course
from .reading import tree
from .reading.build import build
from .reading.npy import ArrayFiles
from .reading.schema import FORMAT, DataFileSpec, ScenarioSpec
from .reading.text import printable, read_text
from .reading.validation import Report, validate
from .settings import Settings, as_texts
from .writing.files import bytes_at

Loadable = Scenario | str | os.PathLike[str] | Mapping[Any, Any]


def load(scenario: Loadable, settings: Settings = ()) -> Scenario:
    """Read a scenario, with overrides such as {"train.rate": 0.1} or "train.rate=0.1". Raises InputError."""
    settings = as_texts(settings)
    if isinstance(scenario, Scenario):
        return with_settings(scenario, settings) if settings else scenario
    if isinstance(scenario, Mapping):
        return _from_tree(tree.from_python(scenario), Source(settings=settings), [])
    if not isinstance(scenario, str | os.PathLike):
        kind = type(scenario).__name__
        raise InputError(f"A scenario is a lesson's name, a path or a dictionary, and not of type {kind}.")
    path = Path(scenario)
    refuse_a_script(path)
    name = os.fspath(scenario)
    bundled = None if os.path.isfile(path) else bundled_path(name)  # noqa: PTH113  (this one never raises)
    if not bundled and not os.path.exists(path):  # noqa: PTH110
        hint = _hint_for(name) if path.name == name else ""
        raise InputError(
            Problem(f"There is no such file or bundled scenario. {hint}".strip(), printable(name))
        )
    path = bundled or path
    raw = bytes_at(path)  # before the text, so that a change in between counts as a change on disk
    text = read_text(path, tree.LARGEST, "scenario file")
    is_bundled = path.resolve() == bundled_path(path.stem)
    return from_text(Source(printable(path.stem), path, text, is_bundled, settings, raw))


def _hint_for(name: str) -> str:
    """All the lessons whose first word it is, as with xor, or else the nearest name."""
    family = [lesson for lesson in course() if lesson.startswith(f"{name.lower()}-")]
    if len(family) > 1:
        return f"Choose from {listed(family, 'or', most=len(family))}."
    return did_you_mean(name, [*course(), *(found.name for found in Path().glob("*.y*ml"))])


def refuse_a_script(path: Path) -> None:
    if path.suffix.lower() == ".py":
        name = printable(str(path))
        cause = f"This is a script, and nothing here runs one. In a terminal, use `deltastep check {name}`."
        raise InputError(Problem(cause, name))


def from_text(source: Source) -> Scenario:
    parsed, problems = tree.parse(source.text, file_of(source))
    return _from_tree(parsed, source, problems)


def with_settings(scenario: Scenario, settings: Iterable[str]) -> Scenario:
    """What `load` gives with these further settings, were the scenario saved as it stands.

    The scenario's file is not read again. Nor is its data file, unless the settings change how it is read.
    """
    reading = scenario.reading
    settings = tuple(settings)
    if reading is None:
        raise InputError("Settings need a scenario that came from `load`.")
    keys = reading.keys
    for setting in (*_changes_since(reading, scenario), *settings):
        keys = tree.with_setting(keys, setting)
    source = replace(scenario.source, settings=scenario.source.settings + settings)
    report = Report(_with_checked_rows(keys, reading), file_of(source))
    spec = validate(report)
    files = ArrayFiles(source.folder, reading.arrays)
    built = build(spec, source, report, files, _same_dataset(scenario, reading.spec, spec))
    return _remembering(built, keys, spec, files)


def edits_setting(edits: Iterable[Edit]) -> str:
    """The setting that gives a scenario exactly these edits."""
    entries = [
        f"{{after: {edit.after}, set: {{{tree.as_word(edit.key)}: {edit.value!r}}}}}" for edit in edits
    ]
    return f"edits=[{', '.join(entries)}]" if entries else "edits="


def _changes_since(reading: Reading, scenario: Scenario) -> list[str]:
    """What `Timeline.edited` and `Scenario.with_training` have changed, as settings."""
    settings = [] if scenario.edits == reading.edits else [edits_setting(scenario.edits)]
    as_read = _train_keys(reading.train)
    changed = {key: value for key, value in _train_keys(scenario.train).items() if value != as_read[key]}
    return [*settings, *as_texts({f"train.{key}": value for key, value in changed.items()})]


def _train_keys(train: Training) -> dict[str, Any]:
    """Every key under `train`, as a file has it."""
    keys = {each.name: getattr(train, each.name) for each in fields(Training)}
    tuning = keys.pop("tuning")._asdict()
    keys["betas"] = [tuning.pop("beta1"), tuning.pop("beta2")]
    keys["schedule"] = train.schedule._asdict() if train.schedule else None
    keys["until"] = train.until.text if train.until else None
    return keys | dict(tuning)


def _with_checked_rows(keys: tree.Keys, reading: Reading) -> tree.Keys:
    """The tree with untouched rows in their checked form, as checking rows is most of the work."""
    quick = tree.Keys(keys)
    quick.places = keys.places
    for name in ("data", "test"):
        key = tree.key_in(keys, name)
        checked = getattr(reading.spec, name)
        if keys.get(key) and keys[key] is reading.keys.get(key) and not isinstance(checked, DataFileSpec):
            quick[key] = checked
    return quick


def _same_dataset(scenario: Scenario, old: ScenarioSpec, new: ScenarioSpec) -> Dataset | None:
    """The rows already read from the data file, if reading it again would give the same."""

    def way_of_reading(spec: ScenarioSpec) -> object:
        outputs = spec.layers[-1]  # they decide how classes are coded
        return spec.data.model_dump(exclude={"scale"}), outputs.units, outputs.activation == "sign"

    has_files = isinstance(old.data, DataFileSpec) and isinstance(new.data, DataFileSpec)
    if scenario.dataset and has_files and way_of_reading(old) == way_of_reading(new):
        return replace(scenario.dataset, scale=new.data.scale)
    return None


def _remembering(scenario: Scenario, keys: tree.Keys, spec: ScenarioSpec, files: ArrayFiles) -> Scenario:
    return replace(scenario, reading=Reading(keys, spec, scenario.train, scenario.edits, files.used))


def file_of(source: Source) -> str:
    return source.name if source.bundled or source.path is None else printable(str(source.path))


def _from_tree(parsed: Any, source: Source, problems: list[Problem]) -> Scenario:
    if not isinstance(parsed, tree.Keys):
        found = "The file is empty" if parsed is None else "This is not a scenario"
        cause = (
            f"{found}: one needs the keys layers, train and data. `deltastep new` writes one, "
            "also for a data file."
        )
        raise InputError(Problem(cause, file_of(source), 1))
    for setting in source.settings:
        parsed = tree.with_setting(parsed, setting)
    report = Report(parsed, file_of(source), problems)
    _refuse_a_newer_format(report)
    spec = validate(report)
    files = ArrayFiles(source.folder, {})
    return _remembering(build(spec, source, report, files), parsed, spec, files)


def _refuse_a_newer_format(report: Report) -> None:
    """Before anything else, as a newer format's keys would all read as mistakes."""
    version = str(report.tree.get(tree.key_in(report.tree, "format")))
    if version.isdecimal() and version.lstrip("0") not in ("", str(FORMAT)):
        cause = f"This file is newer than format {FORMAT}, which this deltastep reads. Upgrade deltastep."
        report.add(["format"], cause)
        report.stop_if_any()
