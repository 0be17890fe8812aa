"""The tree that a saved file must hold: what it held, with the present settings, edits and breakpoints."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from ...common.errors import InputError
from ...common.expression import condition
from ...common.numbers import END, read_count, read_number, typed
from ...model.edits import checked_edit
from ...model.lesson import Stop
from ...model.parts import Edit
from ...model.scenario import Scenario
from ..reading import tree
from ..reading.lesson import stop_of
from ..reading.schema import StopSpec


def path_from(folder: Path, path: Path) -> str:
    """How a scenario in this folder names that file."""
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on Windows no relative path leads to another drive
        return path.resolve().as_posix()


def contents(scenario: Scenario, folder: Path) -> dict[str, Any]:
    """For a file in this folder."""
    source = scenario.source
    if source.text:
        as_read, _ = tree.parse(source.text, source.name)
        wanted = as_read
        for setting in source.settings:
            wanted = tree.with_setting(wanted, setting)
    else:  # it came from a dictionary
        as_read = {}
        wanted = scenario.reading.keys if scenario.reading else {}
    wanted = dict(wanted)
    for name, listed in (("edits", _edits), ("breakpoints", _breakpoints), ("tour", _tour)):
        old = as_read.get(tree.key_in(as_read, name))
        new = listed(scenario, _as_list(old))
        wanted[tree.key_in(wanted, name)] = old if new == _as_list(old) else new or None
    layers = tree.key_in(wanted, "layers")
    if isinstance(as_read.get(layers), dict) and len(_as_list(wanted[layers])) == 1:
        wanted[layers] = _as_list(wanted[layers])[0]  # a lone layer stays without its list
    if scenario.data_files and source.folder.resolve() != folder.resolve():
        for key in wanted.keys() & {tree.key_in(wanted, name) for name in ("layers", "data", "test")}:
            wanted[key] = _with_moved_paths(wanted[key], source.folder, folder)
    result: dict[str, Any] = _without_emptied_keys(wanted, as_read)
    return result


def _as_list(value: Any) -> list[Any]:
    return [] if value is None else tree.as_list(value)


def _with_moved_paths(value: Any, origin: Path, folder: Path) -> Any:
    """A layer, rows or a list of them, with each `file` in it as seen from another folder."""
    if isinstance(value, list):
        return [_with_moved_paths(item, origin, folder) for item in value]
    if not isinstance(value, dict):
        return value
    moved = {key: _with_moved_paths(item, origin, folder) for key, item in value.items()}
    file = tree.key_in(value, "file")
    if isinstance(value.get(file), str) and not Path(value[file]).is_absolute():
        moved[file] = path_from(folder, origin / value[file])
    return moved


def _without_emptied_keys(new: Any, old: Any) -> Any:
    """`--set KEY=` takes a key out. One that the user left empty stays."""
    if new is old:
        return new
    if isinstance(new, list):
        olds = dict(enumerate(_as_list(old)))
        return [_without_emptied_keys(item, olds.get(place)) for place, item in enumerate(new)]
    if not isinstance(new, dict):
        return new
    old = old if isinstance(old, dict) else {}
    return {
        key: _without_emptied_keys(value, old.get(key))
        for key, value in new.items()
        if value is not None or (key in old and old[key] is None)
    }


def _means(read: Callable[..., object], wanted: list[Any], *written: Any) -> bool:
    """Whether what is written reads as the first thing wanted, which is then ticked off."""
    try:
        is_next = bool(wanted) and read(*written) == wanted[0]
    except InputError:  # it does not fit the network any more
        return False
    if is_next:
        del wanted[0]
    return is_next


def _breakpoints(scenario: Scenario, written: list[Any]) -> list[Any]:
    """Those that the file has already keep their spelling."""
    wanted = list(scenario.breakpoints)
    kept = [text for text in written if _means(condition, wanted, str(text), scenario.layout.spell)]
    return kept + [each.text for each in wanted]


def _tour(scenario: Scenario, written: list[Any]) -> list[Any]:
    """Stops that the file has already keep their spelling."""
    entries = {}
    for entry in written:
        with suppress(ValueError):
            entries[stop_of(StopSpec.model_validate(entry))] = entry
    return [entries.get(stop) or _new_stop(stop) for stop in scenario.tour]


def _new_stop(stop: Stop) -> dict[str, str]:
    texts = {"step": stop.step, "select": stop.select, "view": stop.view, "note": stop.note}
    return {"at": "end" if stop.at == END else str(stop.at)} | {
        key: text for key, text in texts.items() if text
    }


def _edits(scenario: Scenario, written: list[Any]) -> list[Any]:
    """Those that the file has already keep their entries and their spelling."""

    def read(after: Any, key: str, value: Any) -> Edit:
        return checked_edit(scenario, read_count(after), key, read_number(value))

    wanted = list(scenario.edits)
    kept = []
    for entry in written:
        if not isinstance(entry, dict):
            continue
        after = entry.get(tree.key_in(entry, "after"))
        set_key = tree.key_in(entry, "set")
        if not isinstance(values := entry.get(set_key), dict):
            continue
        staying = {key: value for key, value in values.items() if _means(read, wanted, after, key, value)}
        if staying == values:
            kept.append(entry)
        elif staying:
            kept.append(entry | {set_key: staying})
    return kept + list(_new_entries(wanted))


def _new_entries(edits: list[Edit]) -> Iterator[dict[str, Any]]:
    """One entry for each update, or more where a key is set twice."""
    for after, group in groupby(edits, lambda edit: edit.after):
        values: dict[str, str] = {}
        for edit in group:
            if edit.key in values:
                yield {"after": str(after), "set": values}
                values = {}
            values[edit.key] = typed(edit.value)
        yield {"after": str(after), "set": values}
