"""Cuts and insertions in a YAML text. They keep its line endings, its indentation and every comment."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence

from .outline import NEWLINE, Entry, Node

_COMMENT = re.compile(r"#[^\r\n]*")


class Patches:
    """All positions are those of the original text, which ends with a newline."""

    def __init__(self, text: str, newline: str) -> None:
        self.text = text
        self.newline = newline
        self._line_starts = [0, *(found.end() for found in NEWLINE.finditer(text))]
        self._patches: list[tuple[int, int, str]] = []

    def result(self) -> str:
        parts = []
        position = 0
        # The sort is stable, so of two insertions at one place the inner, made first, stays first.
        for start, end, new in sorted(self._patches, key=lambda patch: patch[:2]):
            parts += [self.text[position:start], new]
            position = end
        return "".join([*parts, self.text[position:]])

    def replace(self, start: int, end: int, new: str) -> None:
        self._patches.append((start, end, new))

    def insert(self, position: int, new: str) -> None:
        self.replace(position, position, new)

    # Lines

    def line_start(self, position: int) -> int:
        return self._line_starts[bisect_right(self._line_starts, position) - 1]

    def next_line(self, position: int) -> int:
        return self._line_starts[bisect_right(self._line_starts, position)]

    def starts_line(self, position: int) -> bool:
        return not self.text[self.line_start(position) : position].strip()

    def indent_at(self, position: int) -> str:
        """The blanks that bring a new line to this column."""
        return re.sub(r"\S", " ", self.text[self.line_start(position) : position])

    def lines(self, indent: str, lines: Iterable[str]) -> str:
        return "".join(indent + line + self.newline for line in lines)

    def add_lines_after(self, entry: Entry, lines: Iterable[str]) -> None:
        """Comments that are indented under the entry stay with it."""
        indent = self.indent_at(entry.start)
        deeper_comment = re.compile(re.escape(indent) + r"[ \t]+#")
        position = self.next_line(entry.end)
        while deeper_comment.match(self.text, position):
            position = self.next_line(position)
        self.insert(position, self.lines(indent, lines))

    # Cutting

    def comments(self, start: int, end: int, nodes: Iterable[Node]) -> list[str]:
        """Those between two positions. `nodes` are all that stand there, as a text may hold a # too."""
        found = []
        for node in nodes:
            if node.kind == "scalar":
                found += _COMMENT.findall(self.text, start, node.start)
                start = node.end
        return found + _COMMENT.findall(self.text, start, end)

    def cut(self, start: int, end: int, nodes: Iterable[Node], new: str = "") -> None:
        """Replace a span with its comments, and then `new`."""
        comments = self.comments(start, end, nodes)
        if comments:
            space = "" if self.text[start - 1].isspace() else " "
            line_break = self.newline + self.indent_at(start)
            new = space + line_break.join([*comments, new])
        self.replace(start, end, new)

    def cut_entries(self, start: int, end: int, entries: Sequence[Entry]) -> None:
        self.cut(start, end, (node for entry in entries for node in entry.walk()))

    def cut_lines(self, entry: Entry) -> None:
        start = self.line_start(entry.start)
        end = self.next_line(entry.end)
        comments = self.comments(start, end, entry.walk())
        self.replace(start, end, self.lines(self.indent_at(entry.start), comments))

    def separator(self, node: Node) -> str:
        """What this list or mapping in brackets puts between its entries."""
        last = node.entries[-1]
        if self.starts_line(last.start) and last.start > node.start:
            return "," + self.newline + self.indent_at(last.start)
        if len(node.entries) > 1 and last.start - node.entries[-2].end == 1:
            return ","
        return ", "
