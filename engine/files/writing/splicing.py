"""Changes a YAML text so that it reads as another tree, touching only the spans that must change."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any

from ..reading.tree import merged
from .outline import NEWLINE, Entry, Node, outline
from .patches import Patches
from .spelling import INDENT, Spelling, is_table

LONGEST_MATCHED = 500  # items; matching is quadratic, so longer lists are paired by position
_GONE = object()  # the value of an anchor that has been cut out


def spliced(text: str, wanted: dict[str, Any], *, is_unicode: bool = True) -> str:
    first_newline = NEWLINE.search(text)
    newline = first_newline[0] if first_newline else "\n"
    ending = "" if text.endswith(("\n", "\r")) else newline
    whole = text + ending
    top = outline(whole)
    if top is None:
        spelling = Spelling(is_unicode=is_unicode)
        lines = [line for key, value in wanted.items() for line in spelling.pair_lines(key, value)]
        return "".join(line + newline for line in lines)
    is_json = not top.is_block and whole[top.entries[0].start] == '"'
    patches = Patches(whole, newline)
    _Splicer(patches, Spelling(is_json, is_unicode)).change(top, wanted)
    return patches.result().removesuffix(ending)


@dataclass
class _Plan:
    """What becomes of a list's or a mapping's entries, by their places."""

    kept: dict[int, Any] = field(default_factory=dict)  # each with the value that it is to have
    added: dict[int, list[Any]] = field(default_factory=dict)  # after a kept place, or after -1


def _list_plan(old: list[Any], new: list[Any]) -> _Plan:
    stretches = [(0, len(old), 0, len(new))]
    are_numbers_in_place = len(old) == len(new) and not is_table(old)
    if max(len(old), len(new)) <= LONGEST_MATCHED and not are_numbers_in_place:
        matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False)
        stretches = [opcode[1:] for opcode in matcher.get_opcodes()]
    plan = _Plan()
    for old_start, old_end, new_start, new_end in stretches:
        items = new[new_start:new_end]
        plan.kept.update(zip(range(old_start, old_end), items, strict=False))
        if surplus := items[old_end - old_start :]:
            plan.added.setdefault(next(reversed(plan.kept), -1), []).extend(surplus)
    return plan


class _Splicer:
    """Goes through the text in order, so an alias is met after its anchor has taken its new value.

    An alias stays only if it still gives what is wanted in its place. That is why no change can leak.
    """

    def __init__(self, patches: Patches, spelling: Spelling) -> None:
        self.patches = patches
        self.spelling = spelling
        self.anchors: dict[str | None, Any] = {}

    def change(self, node: Node, wanted: Any, holder: Entry | None = None, in_block: bool = False) -> None:
        if not self._change_in_place(node, wanted):
            self._forget(inner for inner in node.walk() if inner is not node)
            takes_own_lines = in_block and (node.is_block or is_table(wanted))
            if holder and holder.key and takes_own_lines:
                self._rewrite_under_key(holder, wanted)
            else:
                self._rewrite(node, wanted, holder)
        if node.anchor and node.kind != "alias":
            self.anchors[node.anchor] = wanted

    def _change_in_place(self, node: Node, wanted: Any) -> bool:
        """False, with nothing done, where no part of the node can stay."""
        if node.kind == "alias" or not node.entries:
            return bool(self._present(node) == wanted)
        if node.kind == "list":
            return isinstance(wanted, list) and self._follow(node, _list_plan(node.value, wanted))
        if isinstance(wanted, dict):
            return self._follow(node, self._mapping_plan(node, wanted))
        if is_table(wanted) and wanted[0] == node.value and not node.has_label:
            self._make_first_item(node, wanted[1:])
            return True
        return False

    def _present(self, node: Node) -> Any:
        """What a node would read as if it were left alone."""
        if node.kind == "alias":
            return self.anchors[node.anchor]
        if node.kind == "list":
            return [self._present(entry.node) for entry in node.entries]
        return node.value

    def _forget(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            if node.anchor and node.kind != "alias":
                self.anchors[node.anchor] = _GONE

    # Entries

    def _mapping_plan(self, node: Node, wanted: dict[str, Any]) -> _Plan:
        plan = _Plan()
        given: dict[str, Any] = {}
        for place, entry in enumerate(node.entries):
            if entry.is_merge and (source := self._usable_merge(entry, wanted)) is not None:
                plan.kept[place] = source
                given |= merged(source)
        for place, entry in enumerate(node.entries):
            if entry.key and not entry.is_merge and entry.key.value in wanted:
                plan.kept[place] = given[entry.key.value] = wanted[entry.key.value]
        missing = [(key, value) for key, value in wanted.items() if given.get(key, _GONE) != value]
        if missing and plan.kept:
            plan.added[max(plan.kept)] = missing
        return plan

    def _usable_merge(self, merge: Entry, wanted: dict[str, Any]) -> Any:
        """What a `<<` brings in now, unless that has a key too many. Wrong values can be overridden."""
        source = merge.node.value
        if all(node.anchor in self.anchors for node in merge.node.walk() if node.kind == "alias"):
            source = self._present(merge.node)
        mappings = source if isinstance(merge.node.value, list) and isinstance(source, list) else [source]
        is_usable = all(isinstance(each, dict) and each.keys() <= wanted.keys() for each in mappings)
        return source if is_usable else None

    def _follow(self, node: Node, plan: _Plan) -> bool:
        is_reshaped = bool(plan.added) or len(plan.kept) < len(node.entries)
        lacks_brackets = not node.is_block and node.start == node.entries[0].start  # as in [a: 1]
        if not plan.kept or (is_reshaped and lacks_brackets):
            return False
        for place, entry in enumerate(node.entries):
            if place not in plan.kept:
                self._forget(entry.walk())
                continue
            if entry.key:
                self.change(entry.key, entry.key.value)
            self.change(entry.node, plan.kept[place], entry, node.is_block)
        if is_reshaped and node.is_block:
            self._reshape_block(node, plan)
        elif is_reshaped:
            self._reshape_brackets(node, plan)
        return True

    def _reshape_block(self, node: Node, plan: _Plan) -> None:
        patches = self.patches
        first_kept = min(plan.kept)
        first = node.entries[first_kept]
        shares_a_line = not patches.starts_line(node.start)  # with the dash of an outer list
        if shares_a_line and first_kept:
            patches.cut_entries(node.start, first.start, node.entries[:first_kept])
        for place, entry in enumerate(node.entries):
            if place not in plan.kept and (place > first_kept or not shares_a_line):
                patches.cut_lines(entry)
        for place, added in plan.added.items():
            if node.kind == "list":
                lines = self.spelling.item_lines(added)
            else:
                lines = [line for pair in added for line in self.spelling.pair_lines(*pair)]
            if place >= 0:
                patches.add_lines_after(node.entries[place], lines)
            else:
                line_break = patches.newline + patches.indent_at(first.start)
                patches.insert(first.start, "".join(line + line_break for line in lines))

    def _reshape_brackets(self, node: Node, plan: _Plan) -> None:
        patches = self.patches
        entries = node.entries
        last_kept = max(plan.kept)
        for place, entry in enumerate(entries):
            # Each entry goes with one comma: the one after it, or at the end the one before it.
            if place > last_kept:
                patches.cut_entries(entries[place - 1].end, entry.end, [entry])
            elif place not in plan.kept:
                patches.cut_entries(entry.start, entries[place + 1].start, [entry])
        separator = patches.separator(node)
        for place, added in plan.added.items():
            if node.kind == "list":
                texts = separator.join(map(self.spelling.inline, added))
            else:
                texts = separator.join(self.spelling.pair(*pair) for pair in added)
            if place >= 0:
                patches.insert(entries[place].end, separator + texts)
            else:
                patches.insert(entries[min(plan.kept)].start, texts + separator)

    def _make_first_item(self, node: Node, others: list[Any]) -> None:
        """A lone edit or layer, written without its list, gets company."""
        patches = self.patches
        if not node.is_block:
            patches.insert(node.start, "[")
            self._change_in_place(node, node.value)
            patches.insert(node.end, "".join(f", {self.spelling.inline(item)}" for item in others) + "]")
            return
        patches.insert(node.start, "- ")
        line = patches.next_line(node.start)
        while line < node.end:
            patches.insert(line, INDENT)
            line = patches.next_line(line)
        self._change_in_place(node, node.value)  # its aliases may have to be written out
        patches.add_lines_after(Entry(node.start, node), self.spelling.item_lines(others))

    # Whole values

    def _rewrite(self, node: Node, wanted: Any, holder: Entry | None) -> None:
        new = self.spelling.inline(wanted)
        if node.start == node.end:
            lacks_colon = holder is not None and holder.key is not None and holder.after_colon is None
            new = f": {new}" if lacks_colon else f" {new}"
        self.patches.cut(node.start, node.end, node.walk(), new)

    def _rewrite_under_key(self, entry: Entry, wanted: Any) -> None:
        patches = self.patches
        node = entry.node
        start = entry.after_colon or node.start
        anchor = f" &{node.anchor}" if node.anchor and node.kind != "alias" else ""
        lines = patches.comments(start, node.end, node.walk())
        if is_table(wanted):
            patches.replace(start, node.end, anchor)
            lines += self.spelling.item_lines(wanted)
        else:
            patches.replace(start, node.end, f"{anchor} {self.spelling.inline(wanted)}")
        patches.add_lines_after(entry, [INDENT + line for line in lines])
