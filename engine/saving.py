"""Writes a scenario back with its edits and breakpoints, keeping the user's own text."""

import json
import os
import re
import shutil
import tempfile
from io import StringIO
from itertools import groupby
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import YAMLError

from .bundled import bundled_path
from .errors import InputError, Problem
from .loading import from_text
from .reading import tree
from .reading.text import printable
from .scenario import Scenario, Source


def write_atomically(path: Path, text: str) -> None:
    """The file holds all of the old text or all of the new, whatever happens."""
    try:
        target = path.resolve()
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise PermissionError(0, "it is read-only or not a plain file")
        with tempfile.TemporaryDirectory(prefix=".deltastep-", dir=target.parent) as folder:
            draft = Path(folder, "draft")
            with draft.open("w", encoding="utf-8") as stream:
                stream.write(text)
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except (OSError, ValueError) as error:
        raise InputError(
            Problem(f"Cannot write it: {getattr(error, 'strerror', error)}.", printable(str(path)))
        ) from None


def path_from(folder: Path, path: Path) -> str:
    return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()


def save(scenario: Scenario, path: Path) -> Source:
    """Write the scenario's file with its settings, edits and breakpoints. Gives the new source."""
    resolved = Path(os.path.realpath(path))
    if resolved == bundled_path(resolved.stem):
        raise InputError("That is a bundled lesson. Save your copy under another name.")
    if scenario.dataset and scenario.dataset.has_file and resolved == scenario.dataset.path.resolve():
        raise InputError("That is the scenario's data file. Save under another name.")
    wanted, _ = tree.parse(scenario.source.text, scenario.source.name)
    as_read = wanted
    for setting in scenario.source.settings:
        wanted = tree.with_setting(wanted, setting)
    wanted = tree.Keys(wanted)
    data = tree.key_in(wanted, "data")
    origin = scenario.source.path.parent if scenario.source.path else Path()
    if scenario.dataset and scenario.dataset.has_file and origin.resolve() != resolved.parent:
        file = tree.key_in(wanted[data], "file")
        if not Path(wanted[data][file]).is_absolute():
            wanted[data] = wanted[data] | {file: path_from(path.parent, scenario.dataset.path)}
    stored = from_text(scenario.source)
    if stored.edits != scenario.edits:
        wanted[tree.key_in(wanted, "edits")] = _edits(scenario)
    if stored.breakpoints != scenario.breakpoints:
        wanted[tree.key_in(wanted, "breakpoints")] = [condition.text for condition in scenario.breakpoints]
    source = Source(printable(path.stem), path, _rewritten(scenario.source.text, as_read, wanted))
    reopened = from_text(source)
    if (reopened.edits, reopened.breakpoints, reopened.train) != (
        scenario.edits,
        scenario.breakpoints,
        scenario.train,
    ):
        raise InputError("Nothing was saved: the file's layout would not take these changes faithfully.")
    write_atomically(path, source.text)
    return source


def _edits(scenario: Scenario) -> list[dict[str, Any]]:
    """One entry for each update, or more where a key is set twice."""
    entries: list[dict[str, Any]] = []
    for after, edits in groupby(scenario.edits, lambda edit: edit.after):
        entries.append({"after": after, "set": {}})
        for edit in edits:
            if edit.key in entries[-1]["set"]:
                entries.append({"after": after, "set": {}})
            entries[-1]["set"][edit.key] = edit.value
    return entries


def _rewritten(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    """The text with `old` changed to `new`. Where keys are only added, the rest stays as typed."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    is_flow = tree.tidy(text).lstrip().startswith("{")
    added = {key: value for key, value in new.items() if key not in old}
    only_added = all(new[key] == old[key] for key in old) and not is_flow and "\n..." not in text
    if only_added and not added:
        return text
    try:
        document = CommentedMap() if only_added else yaml.load(tree.tidy(text))
        document = _merged(document, {} if only_added else old, added if only_added else new)
        if is_flow and text.lstrip("{ \r\n\t").startswith('"'):
            return json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        stream = StringIO()
        yaml.dump(document, stream)
    except (YAMLError, ValueError) as error:
        raise InputError(f"Nothing was saved: {str(error).splitlines()[0]}") from None
    return (tree.tidy(text).rstrip("\n") + "\n" if only_added else "") + stream.getvalue()


def _merged(node: Any, old: Any, new: Any) -> Any:
    """The commented node, changed only where `new` differs from `old`."""
    if new == old:
        return node
    if isinstance(new, dict) and isinstance(old, dict) and isinstance(node, dict):
        node = node.copy() if getattr(node, "anchor", None) and node.anchor.value else node  # type: ignore[attr-defined]
        own = {str(key): key for key in node}
        for key in old.keys() - new.keys():
            del node[own[key]]
        for key, value in new.items():
            node[own.get(key, key)] = _merged(node.get(own.get(key, key)), old.get(key), value)
        return node
    if isinstance(new, list) and isinstance(old, list) and isinstance(node, list):
        merged = [_merged(*items) for items in zip(node, old, new, strict=False)]
        if getattr(node, "anchor", None) and node.anchor.value:  # type: ignore[attr-defined]
            return merged + [_fresh(item) for item in new[len(old) :]]
        for place, item in enumerate(merged):
            node[place] = item
        del node[len(new) :]
        node.extend(_fresh(item) for item in new[len(old) :])
        return node
    return _fresh(new)


def _fresh(value: Any) -> Any:
    """A new node, with each mapping on one line and numbers unquoted."""
    if isinstance(value, dict):
        mapping = CommentedMap({key: _fresh(item) for key, item in value.items()})
        mapping.fa.set_flow_style()
        return mapping
    if isinstance(value, list):
        return [_fresh(item) for item in value]
    is_number = isinstance(value, str) and re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(e-?[0-9]+)?", value)
    return json.loads(value) if is_number else value
