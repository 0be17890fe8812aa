"""Where each value of a YAML text stands, from the parser's marks."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, Literal

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from ..reading.text import printable
from ..reading.tree import MERGE, merged, scalar_value, tidy

NEWLINE = re.compile(r"\r\n|\r|\n")
_BLANK = r"(?:\s|#[^\r\n]*)*+"
_BLANKS = re.compile(_BLANK)
_LABELS = re.compile(rf"(?:[&!][^\s,\[\]{{}}]*{_BLANK})*")  # anchors and tags
_COLON = re.compile(rf"{_BLANK}:")


@dataclass
class Node:
    kind: Literal["scalar", "alias", "list", "mapping"]
    start: int  # after any anchor or tag
    end: int
    value: Any = None
    anchor: str | None = None  # for an alias, the one that it names
    has_label: bool = False  # an anchor or a tag
    is_block: bool = False  # a list or mapping laid out by indentation
    entries: list["Entry"] = field(default_factory=list)

    def walk(self) -> Iterator["Node"]:
        yield self
        for entry in self.entries:
            yield from entry.walk()


@dataclass
class Entry:
    """An item of a list, or a key with its value."""

    start: int  # of the dash, the key, or the item in brackets
    node: Node
    key: Node | None = None
    after_colon: int | None = None

    @property
    def end(self) -> int:
        return self.node.end

    @property
    def is_merge(self) -> bool:
        return self.key is not None and self.key.value == MERGE

    def walk(self) -> Iterator[Node]:
        if self.key:
            yield from self.key.walk()
        yield from self.node.walk()


class _Places:
    """The parser reads a tidied text. This takes its positions back to the text as it was typed."""

    def __init__(self, typed: str, tidied: str) -> None:
        self.typed_lines = NEWLINE.split(typed)
        self.typed_starts = [0, *(newline.end() for newline in NEWLINE.finditer(typed))]
        self.lines = tidied.split("\n")
        self.starts = [0, *accumulate(len(line) + 1 for line in self.lines[:-1])]
        self.columns: dict[int, list[int] | range] = {}

    def of(self, mark: Any) -> int:
        line = bisect_right(self.starts, mark.index) - 1
        if line not in self.columns:
            self.columns[line] = _columns(self.typed_lines[line], self.lines[line])
        column: int = mark.index - self.starts[line]
        return self.typed_starts[line] + self.columns[line][column]


def _columns(typed: str, tidied: str) -> list[int] | range:
    """For each column of a tidied line and for its end, the column in the typed line."""
    if typed == tidied:
        return range(len(typed) + 1)
    # From the right, as tidying drops characters anywhere but adds them only to the indentation.
    columns = [len(typed)]
    for column in reversed(range(len(typed))):
        if printable(typed[column]):
            columns.append(column)
    columns += [0] * (len(tidied) + 1 - len(columns))
    return columns[::-1]


def outline(text: str) -> Node | None:
    """The top node of a text that is known to load. None where it holds nothing."""
    try:
        return _top(_Reader(text, YAML(typ="safe")))
    except YAMLError:  # as in loading, the slower parser takes what only YAML 1.2 allows
        return _top(_Reader(text, YAML(typ="safe", pure=True)))


def _top(reader: "_Reader") -> Node | None:
    for event in reader.stream:
        if isinstance(event, events.NodeEvent):
            node = reader.node(event)
            if node.value is not None:
                return node
    return None


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


class _Reader:
    def __init__(self, text: str, parser: YAML) -> None:
        tidied = tidy(text)
        self.text = text
        self.places = _Places(text, tidied)
        self.stream: Iterator[Any] = parser.parse(tidied)
        self.anchors: dict[str, Any] = {}

    def node(self, event: Any) -> Node:
        start = self.places.of(event.start_mark)
        end = self.places.of(event.end_mark)
        if isinstance(event, events.AliasEvent):
            return Node("alias", start, end, self.anchors[event.anchor], event.anchor)
        node = Node("scalar", start, end, anchor=event.anchor, has_label=bool(event.anchor or event.tag))
        if node.has_label:
            node.start = min(_end_of(_LABELS, self.text, start), end)
        if isinstance(event, events.ScalarEvent):
            self._read_scalar(node, event)
        else:
            node.is_block = not event.flow_style
            if isinstance(event, events.SequenceStartEvent):
                self._read_list(node)
            else:
                self._read_mapping(node)
        if node.anchor:
            self.anchors[node.anchor] = node.value
        return node

    def _read_scalar(self, node: Node, event: Any) -> None:
        node.value = scalar_value(event)
        # The mark of a `|` or `>` text lies past the blank lines that follow it.
        node.end = node.start + len(self.text[node.start : node.end].rstrip())
        while node.end > node.start and not printable(self.text[node.end - 1]):
            node.end -= 1

    def _read_list(self, node: Node) -> None:
        node.kind = "list"
        position = node.start
        while not isinstance(event := next(self.stream), events.SequenceEndEvent):
            if node.is_block:
                start = _end_of(_BLANKS, self.text, position)
            else:
                start = self.places.of(event.start_mark)
            node.entries.append(Entry(start, self.node(event)))
            position = node.entries[-1].end
        node.value = [entry.node.value for entry in node.entries]
        self._close(node, event)

    def _read_mapping(self, node: Node) -> None:
        node.kind = "mapping"
        inherited: dict[str, Any] = {}
        own = {}
        while not isinstance(event := next(self.stream), events.MappingEndEvent):
            key = self.node(event)
            start = self.places.of(event.start_mark)
            if self.text.endswith("? ", 0, start):  # the long form of a key
                start -= len("? ")
            entry = Entry(start, self.node(next(self.stream)), key)
            if colon := _COLON.match(self.text, key.end):
                entry.after_colon = colon.end()
            if entry.node.start == entry.node.end and not entry.node.has_label:
                entry.node.start = entry.node.end = entry.after_colon or key.end
            node.entries.append(entry)
            if entry.is_merge:
                inherited |= merged(entry.node.value)
            else:
                own[key.value] = entry.node.value
        node.value = inherited | own
        self._close(node, event)

    def _close(self, node: Node, event: Any) -> None:
        # With no closing bracket, the parser's mark lies past the comments that belong to what follows.
        if event.start_mark.index == event.end_mark.index:
            node.start = node.entries[0].start
            node.end = node.entries[-1].end
        else:
            node.end = self.places.of(event.end_mark)
