"""YAML as plain mappings, lists and strings that remember their lines.

Scalars stay text, so that one reader handles every number and `no` stays a word.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from ...common.arrays import Floats, frozen_array
from ...common.errors import InputError, Problem, counted, excerpt, quoted
from ...common.numbers import place_numbered
from .text import printable

LARGEST = 2_000_000  # characters, with aliases expanded
DEEPEST = 20  # levels of lists and mappings
MOST_AS_LISTS = 2000  # numbers; a larger array is too slow to handle number by number
NUMBER_KINDS = "fiub"  # NumPy's letters for floats, integers and booleans
MERGE = "<<"
_MOST_UNFOLDED = 1_000_000  # numbers of an array that a setting reaches into

Place = int | str | None  # a line, or the --set option that put a value there


class Keys(dict[str, Any]):
    def __init__(self, *items: Any) -> None:
        super().__init__(*items)
        self.places: dict[Any, Place] = {}


class Items(list[Any]):
    def __init__(self, *items: Any) -> None:
        super().__init__(*items)
        self.places: dict[Any, Place] = {}


@dataclass(frozen=True, eq=False)
class Array:
    """A large array from Python. It stands for the lists that it holds."""

    values: Floats


def problem_at(place: Place, file: str, cause: str) -> Problem:
    return Problem(cause, place) if isinstance(place, str) else Problem(cause, file, place)


def tidy(text: str) -> str:
    """Text as YAML takes it: plain newlines, and spaces for the tabs and hard spaces of indentation."""
    text = printable(re.sub(r"\r\n?", "\n", text)).replace("\u00a0", " ")
    return re.sub(r"(?m)^[ \t]*\t[ \t]*", lambda indent: indent[0].replace("\t", "  "), text)


def parse(text: str, file: str) -> tuple[Any, list[Problem]]:
    """The tree, and the problems that did not stop the reading."""
    builder = _Builder(YAML(typ="safe").parse(tidy(text)), file)
    try:
        return builder.document(), builder.problems
    except YAMLError as error:
        # The quick parser knows YAML 1.1 only, which refuses {1: Why?} and JSON's escaped emoji.
        with suppress(YAMLError, InputError):
            newer = _Builder(YAML(typ="safe", pure=True).parse(tidy(text)), file)
            return newer.document(), newer.problems
        if typo := _typo_near(error, text, file):
            raise InputError(typo) from None
        raise InputError(*builder.problems, _syntax_problem(error, text, file)) from None


def _typo_near(error: YAMLError, text: str, file: str) -> Problem | None:
    """`rate:0.5` or `rate = 0.5`, on the line where the parser stopped or the one above."""
    mark = getattr(error, "problem_mark", None)
    if not mark:
        return None
    first = max(mark.line - 1, 0)
    for number, typed in enumerate(tidy(text).split("\n")[first : mark.line + 1], first + 1):
        if typo := re.search(r"(?:^[ -]*|[{,] *)(\w+)(:(?=[^\s/])| *=(?!=))", typed.partition("#")[0]):
            fix = "Put a space after the colon" if typo[2] == ":" else "Use a colon in place of ="
            return Problem(f"{fix}, as in {quoted(typo[1] + ': …')}.", file, number)
    return None


def _syntax_problem(error: YAMLError, text: str, file: str) -> Problem:
    """The parser's own complaint, with advice. It gives its reasons only as text."""
    mark = getattr(error, "problem_mark", None)
    context = getattr(error, "context_mark", None)
    cause = str(getattr(error, "problem", None) or error).splitlines()[0]
    if bracket := re.search(r"expected ',' or ('.')", cause):
        cause = f"a comma or the closing {bracket[1]} is missing in what starts here"
        mark = context
    elif "mapping values" in cause:
        cause += ". Check the indentation, and put quotes around text that contains ': '"
    elif re.search(r"(?m)^ *\t", text):
        cause += ". The file is indented with tabs: use spaces"
    elif "expected key" in cause or "expected '-'" in cause:
        cause += ". Check the indentation"
    elif "expected ':'" in cause or "end of stream" in cause:
        mark = context or mark
    line = mark.line + 1 if mark else None
    return Problem(f"This is not valid YAML: {cause}.", file, line)


class _Builder:
    def __init__(self, stream: Iterator[Any], file: str) -> None:
        self.stream = stream
        self.file = file
        self.problems: list[Problem] = []
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.size = self.deepest = 0

    def refuse(self, event: Any, cause: str) -> InputError:
        return InputError(Problem(cause, self.file, event.start_mark.line + 1))

    def document(self) -> Any:
        found = None
        for event in self.stream:
            if isinstance(event, events.NodeEvent):
                node = self.node(event, 1)
                if found is not None and node is not None:
                    raise self.refuse(event, "A second document starts here. A file holds one scenario.")
                found = node if found is None else found
        return found

    def node(self, event: Any, depth: int) -> Any:
        size_before = self.size
        deepest_before = self.deepest
        self.deepest = depth - 1
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.refuse(
                    event, f"The alias {quoted('*' + event.anchor)} has no finished anchor above it."
                )
            value, grown, levels = self.anchors[event.anchor]
            self.size += grown
            self.deepest += levels
        elif isinstance(event, events.ScalarEvent):
            value = scalar_value(event)
            self.size += len(event.value) + 1
        else:
            self.size += 1
            self.deepest = depth
            if depth > DEEPEST:
                value = None  # it is refused below
            elif isinstance(event, events.SequenceStartEvent):
                value = self.items(depth)
            else:
                value = self.keys(depth)
        if self.deepest > DEEPEST:
            raise self.refuse(event, f"This is nested more than {DEEPEST} levels deep.")
        if self.size > LARGEST:
            raise self.refuse(
                event, f"With its aliases expanded, the scenario is over {LARGEST // 10**6} MB."
            )
        if event.anchor and not isinstance(event, events.AliasEvent):
            self.anchors[event.anchor] = (value, self.size - size_before, self.deepest - depth + 1)
        self.deepest = max(deepest_before, self.deepest)
        return value

    def items(self, depth: int) -> Items:
        items = Items()
        previous = None
        tight = None  # the first two items that only a comma parts
        is_spaced = False
        while not isinstance(event := next(self.stream), events.SequenceEndEvent):
            items.places[len(items)] = event.start_mark.line + 1
            items.append(self.node(event, depth + 1))
            if _splits_a_number(previous, event):
                tight = tight or (previous, event)
            elif previous is not None:
                is_spaced |= event.start_mark.index - previous.end_mark.index > 1
            previous = event
        # [0,5, 1,5] is not four numbers, though [0,5,1,5] may be.
        if tight and (is_spaced or any(";" in item for item in items if isinstance(item, str))):
            self.note_decimal_comma(*tight)
        return items

    def keys(self, depth: int) -> Keys:
        keys = Keys()
        previous = None
        inherited: dict[str, Any] = {}
        while not isinstance(event := next(self.stream), events.MappingEndEvent):
            line = event.start_mark.line + 1
            key = self.node(event, depth + 1)
            value_event = next(self.stream)
            value = self.node(value_event, depth + 1)
            if not isinstance(key, str):
                raise self.refuse(event, "A key is missing here, or is not a plain word.")
            if value is None and _splits_a_number(previous, event):
                self.note_decimal_comma(previous, event)
            elif key == MERGE and all(isinstance(each, Keys) for each in as_list(value)):
                inherited |= merged(value)
            elif key in keys:
                cause = f"{quoted(key)} is given twice; the first is on line {keys.places[key]}."
                self.problems.append(Problem(cause, self.file, line))
            else:
                keys[key] = value
                keys.places[key] = line
            previous = value_event
        keys.update(inherited | keys)
        return keys

    def note_decimal_comma(self, whole: Any, fraction: Any) -> None:
        left = whole.value
        right = fraction.value.partition(";")[0]
        cause = (
            f"{quoted(f'{left},{right}')} looks like one number, "
            "but inside brackets a comma separates values. "
            f"For a decimal write {left}.{right}; for two values put a space after the comma."
        )
        self.problems.append(self.refuse(fraction, cause).problems[0])


def as_list(value: Any) -> list[Any]:
    """A lone item may be written without its list."""
    return value if isinstance(value, list) else [value]


def merged(value: Any) -> dict[str, Any]:
    """The keys that `<<: value` brings in. Of several mappings, the earlier wins."""
    keys: dict[str, Any] = {}
    for mapping in reversed(as_list(value)):
        if isinstance(mapping, dict):
            keys |= mapping
    return keys


def scalar_value(event: Any) -> str | None:
    text: str = event.value
    if not event.style and text in ("", "~", "null"):
        return None
    if not text.isascii():  # JSON escapes an emoji as two halves
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return printable(text)


def _splits_a_number(left: Any, right: Any) -> bool:
    if not (isinstance(left, events.ScalarEvent) and isinstance(right, events.ScalarEvent)):
        return False
    if right.start_mark.index - left.end_mark.index != 1:
        return False
    return re.fullmatch(r"[-+−]?[0-9]+,[0-9]+(e-?[0-9]+)?(;.*)?", f"{left.value},{right.value}") is not None


def from_python(value: Any, path: tuple[Any, ...] = ()) -> Any:
    """The same tree from dictionaries, lists and arrays. `path` leads to the value."""
    if isinstance(value, np.ndarray) and _stays_whole(value, path):
        return Array(own_floats(value))
    if isinstance(value, np.ndarray):
        value = (value.astype(int) if value.dtype == bool else value).tolist()
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) or value is None:
        return value
    if not isinstance(value, Mapping | list | tuple):
        return printable(str(value))
    if len(path) >= DEEPEST:
        raise InputError(f"The scenario is nested more than {DEEPEST} levels deep.")
    if isinstance(value, Mapping):
        keys = Keys({printable(str(key)): from_python(item, (*path, key)) for key, item in value.items()})
        if "units" in keys and "threshold" not in keys and keys.get("bias", "") is None:
            keys["bias"] = "none"  # Python's None is the file's word, and not a key that was left out
        return keys
    inside = (*path, None)
    return Items([from_python(item, inside) for item in value])


def _stays_whole(array: np.ndarray[Any, Any], path: tuple[Any, ...]) -> bool:
    if array.size <= MOST_AS_LISTS or array.dtype.kind not in NUMBER_KINDS or hasattr(array, "mask"):
        return False
    match [plain_word(step) for step in path]:
        case ["layers", *_, "weights" | "bias" | "threshold"] | ["data" | "test", "x" | "target"]:
            return True
        case ["data" | "test"]:
            return array.ndim == 2
    return False


def own_floats(array: np.ndarray[Any, Any], *, may_reuse: bool = False) -> Floats:
    """The numbers as a scenario holds them: read-only doubles, row by row, with no −0."""
    is_fit = may_reuse and array.dtype == np.float64 and array.flags.c_contiguous
    floats = array if is_fit else np.empty(array.shape)
    with np.errstate(all="ignore"):  # what is not finite is refused later, with its place
        np.add(array, 0.0, out=floats)
    return frozen_array(floats)


def key_in(keys: Mapping[str, Any], wanted: str) -> str:
    """A key as this mapping spells it."""
    if wanted in keys:
        return wanted
    return next((key for key in keys if plain_word(key) == plain_word(wanted)), wanted)


def plain_word(word: Any) -> Any:
    """`Leaky-ReLU` is `leaky_relu`."""
    return re.sub("[- ]", "_", word.strip().lower()) if isinstance(word, str) else word


def as_word(text: str) -> str:
    """Text as it can stand between brackets in a setting."""
    is_plain = re.fullmatch(r"\w[\w.]*", text) and text != "null"
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def follow(tree: Any, path: Sequence[Any]) -> tuple[Place, list[tuple[Any, Any]]]:
    """The place of the deepest part of a path that exists, and each container and key on the way."""
    place = None
    trail = []
    for step in path:
        if isinstance(tree, Keys | Items):
            node: Any = tree
            step = key_in(node, str(step)) if isinstance(tree, Keys) else step
            if step in (node if isinstance(tree, Keys) else range(len(node))):
                trail.append((node, step))
                if not isinstance(place, str):  # all that lies within a --set option belongs to it
                    place = node.places.get(step, place)
                tree = node[step]
    return place, trail


def with_setting(tree: Keys, setting: str) -> Keys:
    """A copy of the tree with one KEY=VALUE applied. Lists count from 1."""
    key, equals, text = setting.partition("=")
    option = f"--set {excerpt(setting)}"
    if not equals or not key.strip() or key.count(".") >= DEEPEST:
        raise InputError(Problem("Write it as KEY=VALUE, as in train.rate=0.1.", option))
    value: Any = printable(text).strip() or None
    if value and value[0] in "[{'\"":
        try:
            value, problems = parse(value, option)
        except InputError as error:
            problems = list(error.problems)
        if problems:
            raise InputError(*(Problem(problem.cause, option) for problem in problems))

    def changed(node: Any, steps: list[str]) -> Any:
        if not steps:
            return value
        if isinstance(node, Array):
            if node.values.size > _MOST_UNFOLDED:
                raise InputError(Problem("That array is too large to change in part. Use an edit.", option))
            node = from_python(node.values.tolist())
        copy: Any = Items(node) if isinstance(node, Items) else Keys(node if isinstance(node, Keys) else {})
        copy.places = dict(getattr(node, "places", {}))
        step: Any = key_in(copy, steps[0]) if isinstance(copy, Keys) else steps[0]
        if isinstance(copy, Items):
            step = place_numbered(steps[0], len(copy))
            if step is None:
                items = counted(len(copy), "item")
                cause = f"{quoted(steps[0])} is not a place in a list of {items}. Count from 1."
                raise InputError(Problem(cause, option))
        inner = copy[step] if isinstance(copy, Items) else copy.get(step)
        if plain_word(step) == "layers" and isinstance(inner, Keys) and "".join(steps[1:2]).isdecimal():
            inner = Items([inner])  # a lone layer may be written without its list
        copy[step] = changed(inner, steps[1:])
        if len(steps) == 1 or not isinstance(inner, Keys | Items):
            copy.places[step] = option
        return copy

    result: Keys = changed(tree, printable(key).strip().split("."))
    return result
