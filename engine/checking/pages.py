"""Reads a typed page: `name = value` lines with any working between, as people and `explain` write them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ..common.errors import InputError, excerpt, quoted
from ..common.numbers import PLAIN_SIGNS, UNSIGNED, read_number
from ..model.network import starting_weights
from .claims import Claims
from .items import Items
from .literals import TOKEN, Brackets, readings_of, with_whole_arrays
from .notation import is_marked_as_new
from .quantities import GIVEN, Quantity
from .sheets import Positions, SheetMaker

COMMENTS = ("#", "//", "```")
PART_ENTRIES = 20_000

_POSITION = re.compile(
    r"[\s,;]*(update|step|iteration|iter|row)\s*[=:]?\s*([0-9](?:[0-9_]|,[0-9]{3})*)(?![0-9'’.])\s*:?",
    re.IGNORECASE,
)
_COMMA_OF_AN_INDEX = r"(?<=[0-9]),(?= ?[0-9]+\))"  # as in W2(1, 4)
_NAME = re.compile(rf"[\s,;]*(?:and )?(?:`([^`]+)`|((?:[^=:≈,;]|{_COMMA_OF_AN_INDEX}){{1,70}}?))\s*[=:≈]\s*")
_RESULT = re.compile(
    rf"([-+]? ?(?:[0-9]+,[0-9]+(?:e-?[0-9]+)?|{UNSIGNED}(?: ?/ ?[0-9.]+)?|nan|inf(?:inity)?|∞)(?:…|\.\.\.)?"
    r"|\ue000[0-9]+\ue001)"  # an array, as `Brackets` leaves it
    r"(?:\s+\([^\W\d][^()=]*\))?\.?(?=\s*$|\s*[,;]|\s+(?!x\s)[^\W\d]|\s+[∂∆`])",
    re.IGNORECASE,
)
_WORKING = re.compile(r"(?:[^=≈;,()]|\([^=≈;]*?\)(?![^=≈(]*\)))+[=≈]\s*")
_SETTINGS = ("rate", "learning rate", "learning_rate", "lr", "eta", "η", "momentum", "decay", "epoch")
# The lines of `explain` that say what the following ones are about.
_TITLE = re.compile(r".*: update ([0-9,]+)")
_ROW_HEADING = re.compile(r"Row ([0-9]+): [^=0-9]*")
_SHARE_HEADING = re.compile(r"This row's share for (.+?) \(.*→.*\)")
_UNIT_HEADING = re.compile(r"(Net input|Output|Error|Signal) of [^\s=:]+")
_REMARK = re.compile(r"\(.*\)|Epoch [0-9,]+, rate .*|by finite differences: .*|[^=]*\(.*→.*\)|unchanged: .*")
_LATEX = [
    (r"&?\\approx", "≈"),
    (r"^\$\$$|\\(?:begin|end)\{aligned\}|&(?==)|\\\\$|\\left|\\right|\*\*", ""),
    (r" \\cdot 10\^\{(-?[0-9]+)\}", r"e\1"),
    (r"\\(?:text|mathrm)\{([^{}]*)\}", r"\1"),
    (r"_\{((?:[^{}]|\{[^{}]*\})*)\}", r"_\1"),
    (r"\\frac\{\\partial ([^{}]*)\}\{\\partial ([^{}]*)\}", r"∂\1/∂\2"),
    (r"\\Delta ?", "Δ"),
    (r"\\delta ?", "δ"),
    (r"\\theta", "theta"),
    (r"\\infty", "∞"),
    (r"\\([^\w\s]|_)", r"\1"),
]


@dataclass
class Entry:
    quantity: Quantity
    text: str
    update: int
    row: int
    group: int
    line: int


def is_statement(line: str) -> bool:
    return bool(_NAME.match(line) or _POSITION.fullmatch(line))


class Page:
    def __init__(self, maker: SheetMaker, at: int) -> None:
        self.maker = maker
        self.items = Items(maker)
        self.update = at
        self.row = 0
        self.start = starting_weights(maker.scenario)
        self.has_results = False
        self.is_afterwards = False
        self.shared: str | None = None  # the parameter whose shares are being listed
        self.entries: list[Entry] = []
        self.group = 0
        self.in_group: dict[Quantity, Entry] = {}

    def read(self, lines: Iterable[str]) -> Iterator[Claims]:
        for number, line in _joined(lines):
            if not self._heading(line):
                self._statements(re.split("|".join(COMMENTS), line)[0].strip(" ,;"), number)
            if len(self.entries) >= PART_ENTRIES:
                yield from self._claims()
        yield from self._claims()

    def _heading(self, line: str) -> bool:
        line = line.lstrip("# ")
        if match := _TITLE.fullmatch(line):
            self._move("update", int(match[1].replace(",", "")))
        elif match := _ROW_HEADING.fullmatch(line):
            self._move("row", int(match[1]))
        elif match := _SHARE_HEADING.fullmatch(line):
            self.shared = match[1]
        elif line == "Afterwards":
            self.is_afterwards = True
        else:
            return bool(_REMARK.fullmatch(line) or _UNIT_HEADING.fullmatch(line))
        return True

    def _move(self, word: str, count: int) -> None:
        if word.lower() == "row":
            self.row = count
        else:
            self.update = count
            self.row = 0
            self.is_afterwards = False
        self._begin_group()

    def _begin_group(self) -> None:
        self.group += 1
        self.in_group = {}

    def _statements(self, line: str, number: int) -> None:
        is_start = line.startswith("Start:")
        brackets = Brackets(line.removeprefix("Start:"))
        rest = re.sub(r"(?:, …| and [0-9,]+ more\b)\.?", "", brackets.line).strip()
        if not re.search(r"[=≈]|[0-9]*[.,][0-9]|[:\s]-?[0-9]+$|^\w+ ?:", brackets.restored(rest)):
            return  # words alone, such as a heading
        while rest := rest.strip(" ,;"):
            if position := _POSITION.match(rest):
                self._move(position[1], self.maker.count(position[2], number))
                rest = rest[position.end() :]
                continue
            named = _NAME.match(rest)
            if not named:
                self.maker.fault(
                    number, f"{quoted(brackets.restored(rest))} is not a line such as w1 = 0.15, or update 2."
                )
                return
            name = brackets.restored(named[1] or named[2])
            rest = rest[named.end() :]
            while not (result := _RESULT.match(rest)) and (working := _WORKING.match(rest)):
                rest = rest[working.end() :]
            meant = f"old {name}" if is_start else name
            if result and TOKEN.fullmatch(result[1]):
                self._enter_array(meant, brackets.literal(result[1]), number)
            elif result:
                self._enter_number(meant, result[1], number)
            elif rest or self._is_known(name):
                self.maker.fault(number, f"{excerpt(name)}: {_no_number(brackets.restored(rest))}")
            rest = rest[result.end() :] if result else ""

    def _is_known(self, name: str) -> bool:
        try:
            return bool(self._quantity(name))
        except InputError:
            return False

    def _quantity(self, name: str) -> Quantity:
        notation = self.maker.notation
        own = re.fullmatch(r"row [0-9]+'s (loss|share)|sum so far", name)
        if own and own[1] == "loss":
            return Quantity(name, "row_loss", notation.last)
        if own and self.shared:
            kind = "share" if own[1] else "share_sum"
            if share := notation.of_parameter(kind, self.shared):
                return share
        try:
            return notation.quantity(name)
        except InputError:
            if item := self.items.item(name):
                return item
            raise

    def _enter_array(self, name: str, literal: str, number: int) -> None:
        try:
            items = self._items(name, literal)
        except InputError as error:
            cause = str(error)
            self.maker.fault(number, cause if cause.startswith(name) else f"{excerpt(name)}: {cause}")
            return
        for quantity, text in items:
            self._enter(quantity, text, number, is_marked_as_new(name, quantity))

    def _items(self, name: str, literal: str) -> list[tuple[Quantity, str]]:
        """A program prints a single number in brackets too, as in loss = [0.29]."""
        if (items := self.items.of_array(name, literal)) is not None:
            return items
        cells = readings_of(literal)[0]
        if cells.size > 1:
            layers = len(self.maker.scenario.layers)
            raise InputError(
                f"That names no array. Those are W1, b1, dW1, db1, z1, a1 and dz1, up to layer {layers}."
            )
        return [(self._quantity(name), cells.item())]

    def _enter_number(self, name: str, text: str, number: int) -> None:
        try:
            quantity = self._quantity(name)
        except InputError as error:
            if name.lower() in _SETTINGS:
                self.maker.source.ignored[name] = None
            else:
                self.maker.fault(number, error)
            return
        self._enter(quantity, text, number, is_marked_as_new(name, quantity))

    def _enter(self, quantity: Quantity, text: str, number: int, is_new: bool) -> None:
        if self.is_afterwards:
            quantity = self.maker.notation.afterwards(quantity) or quantity
        earlier = self.in_group.get(quantity)
        if earlier and quantity.kind == "weight" and (is_new or self._is_a_start(earlier)):
            # After `w5 = 0.4`, a `new w5` shows that the first was the value to start from.
            earlier.quantity = quantity.as_before()
        elif earlier:
            self._begin_group()
        if quantity.kind not in ("weight", *GIVEN) and not self.has_results:
            self._settle_the_opening()
        self.in_group[quantity] = Entry(quantity, text, self.update, self.row, self.group, number)
        self.entries.append(self.in_group[quantity])

    def _is_a_start(self, entry: Entry) -> bool:
        quantity = entry.quantity
        layout = self.maker.scenario.layout
        matrix = layout.blocks[quantity.layer].matrix(self.start)
        readings = [quantity, quantity.transposed()] if quantity.is_square else [quantity]
        starts = [matrix[each.source, each.unit] for each in readings]
        try:
            return entry.update == 1 and read_number(entry.text) * quantity.sign in starts
        except InputError:
            return False

    def _settle_the_opening(self) -> None:
        """Starting weights that stand above the first result restate the question."""
        self.has_results = True
        weights = [entry for entry in self.entries if entry.quantity.kind == "weight"]
        if weights and all(map(self._is_a_start, weights)):
            self.maker.source.restates_the_start = True
            for entry in weights:
                self.in_group.pop(entry.quantity, None)
                entry.quantity = entry.quantity.as_before()

    def _claims(self) -> Iterator[Claims]:
        entries = self.entries
        self.entries = []
        if not entries:
            self.maker.stop_if_any()
            return
        quantities = list(dict.fromkeys(entry.quantity for entry in entries))
        places = {quantity: place for place, quantity in enumerate(quantities)}
        which = np.array([places[entry.quantity] for entry in entries])
        table = np.array([(entry.update, entry.row, entry.group, entry.line) for entry in entries])
        texts = [entry.text for entry in entries]
        claims = self.maker.of_numbers(
            list(map(self.items.settled, quantities)), which, texts, Positions(*table.T)
        )
        self.maker.stop_if_any()
        yield claims


def _no_number(text: str) -> str:
    if text.count("[") > text.count("]"):
        return "A bracket is never closed."
    return f"{quoted(text)} is not a number." if text else "A number is missing."


def without_latex(line: str) -> str:
    if re.search(r"[\\$&{]|\*\*", line):
        for pattern, plain in _LATEX:
            line = re.sub(pattern, plain, line).strip()
    return line


def _joined(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each line with its number. One that starts with = goes on from the line above."""
    start = 0
    whole = ""
    plain = (without_latex(" ".join(typed.translate(PLAIN_SIGNS).split())) for typed in lines)
    for number, line in with_whole_arrays(enumerate(plain, 1)):
        if line.startswith(("=", "≈")) and whole:
            whole += f" {line}"
            continue
        if whole:
            yield start, whole
        start = number
        whole = re.sub(r"^[-*•] (?=\D)", "", line)  # a list's bullet is no minus
    if whole:
        yield start, whole
