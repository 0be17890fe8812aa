"""Reads typed values, CSV logs and JSON Lines logs, a part at a time, with each number's precision."""

import io
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np

from ..errors import InputError, Problem, quoted
from ..layout import Layout
from ..memory import Floats, Integers
from ..numbers import PLAIN_SIGNS, read_count, read_number
from ..reading.delimited import MISSING, find_separator, looks_numeric, split, usual_width
from ..reading.text import encoding_of, printable
from ..timeline import Timeline

PART_CELLS, LONGEST_LINE = 200_000, 100_000_000
_POSITIONS = {
    "update": "update",
    "step": "update",
    "iter": "update",
    "iteration": "update",
    "epoch": "epoch",
    "row": "row",
}
_POSITION_LINE = re.compile(r"(update|step|row)\s*[=:]?\s*([0-9][0-9,_]*)\s*:?", re.IGNORECASE)
_PAIR = re.compile(
    r"[\s,;]*(?:`([^`]+)`|([^=:≈,;\t]{1,60}?))\s*[=:≈]\s*"  # a name, and then its number
    r"([-+]? ?[^\s,;=:]+(?:,[0-9][^\s,;=:]*)?(?: ?/ ?[0-9.]+)?)(?=[\s,;]|$)"
)
# In w5 = 0.4 − 0.041 = 0.359 only the result counts.
_WORKING = re.compile(r"=(?:[-+*/×()^².0-9e ]+=)+")
_REASONS = re.compile(r" +(unchanged|\S+:.*)$")
_COMMENTS = ("#", "//", "```")
_NOT_FINITE = re.compile(r"[-+]?(nan(\(ind\))?|inf(inity)?)", re.IGNORECASE)


@dataclass(frozen=True)
class Sheet:
    """A table of the user's numbers: a line for each position, a column for each name."""

    file: str
    names: list[str]
    updates: Integers
    rows: Integers  # 0 where none is given
    lines: Integers  # in the file, for each cell
    texts: np.typing.NDArray[np.bytes_]  # empty where there is no value
    values: Floats
    nulls: int  # in JSON, where one may be a missing value or one that is not finite


def lines_in(path: str) -> Iterator[str]:
    """The lines of a file, or of standard input for "-", as they come."""
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", 1 << 16, closefd=path != "-") as stream:
            head: bytes = stream.peek()  # type: ignore[attr-defined]
            end = head.rfind(b"\n") if len(head) > 4096 else len(head)  # not in the middle of a character
            text = io.TextIOWrapper(
                stream, encoding_of(head[: end + end % 2], printable(path)), errors="replace"
            )
            while line := text.readline(LONGEST_LINE):
                yield line
    except OSError as error:
        raise InputError(Problem(f"Cannot read it: {error.strerror}.", printable(path))) from None


def sheets_in(lines: Iterable[str], file: str, timeline: Timeline, at: int = 1) -> Iterator[Sheet]:
    """`at` is the update of values that do not say."""
    lines, head, size = iter(lines), list[str](), 0
    while len(head) < 100 and size < 200_000 and (line := next(lines, None)) is not None:
        head.append(line)
        size += len(line)
    content = [line.strip() for line in head if line.strip() and not line.lstrip().startswith(_COMMENTS)]
    reader = _Reader(file, timeline, at)
    everything: Iterable[str] = chain(head, lines)
    if content and content[0].startswith("["):
        raise InputError(
            Problem("A JSON log needs one object on each line, with no list around them.", file, 1)
        )
    if content and re.fullmatch(
        r"[^,;]* unchanged", content[0]
    ):  # trace's table, whose last column has spaces
        head, everything = (
            [_REASONS.sub("", line) for line in head],
            (_REASONS.sub("", line) for line in everything),
        )
    if content and content[0].startswith("{"):
        return reader.json_lines(everything)
    content = (
        [_REASONS.sub("", line) for line in content]
        if content and content[0].endswith(" unchanged")
        else content
    )
    is_typed = sum(bool(_PAIR.match(line) or _POSITION_LINE.fullmatch(line)) for line in content) * 2 >= len(
        content
    )
    return reader.typed(everything) if is_typed or len(content) < 2 else reader.table(everything, head)


def name_in(layout: Layout, typed: str) -> str:
    """The name of a value, or of a position. A bias keeps its unit, as the user's own may not be shared."""
    word = printable(typed).strip().removeprefix("'")
    if not layout.find(word) or word in _POSITIONS:
        word = _POSITIONS.get(word.lower()) or re.sub(
            "^[Δ∆]", "delta_", re.sub(r"^([wWbB])_?([0-9]+)[+']?$", r"\1\2", word)
        )
    name = "unchanged" if word.lower() == "unchanged" else layout.spell(word)
    return word if layout.find(word) else name


class _Reader:
    def __init__(self, file: str, timeline: Timeline, at: int) -> None:
        self.file, self.layout, self.scenario, self.next_update = file, timeline.layout, timeline.scenario, at
        self.problems: list[Problem] = []
        self._names: dict[str, str | None] = {}
        self._from_zero: list[str] | None = None

    def fault(self, line: int, cause: object) -> None:
        self.problems.append(Problem(str(cause), self.file, line))
        if len(self.problems) >= 20:
            raise InputError(*self.problems)

    def name(self, typed: str, line: int) -> str | None:
        if typed not in self._names:
            try:
                self._names[typed] = name_in(self.layout, typed)
            except InputError as error:
                self._names[typed] = None
                self.fault(line, error)
        return self._names[typed]

    def typed(self, lines: Iterable[str]) -> Iterator[Sheet]:
        return self._records(self._typed_records(lines))

    def _typed_records(self, lines: Iterable[str]) -> Iterator[dict[str, tuple[str, int]]]:
        position, record = {"update": (str(self.next_update), 1)}, dict[str, tuple[str, int]]()
        for number, line in enumerate(lines, 1):
            rest = re.split("#|//|```", line.translate(PLAIN_SIGNS))[0].strip(" \t\r\n,;")
            rest = (
                _WORKING.sub("=", rest[:500]) + rest[500:]
                if rest.count("=") > 1 and not re.search("[,;]", rest)
                else rest
            )
            while rest:
                heading, pair = _POSITION_LINE.match(rest), _PAIR.match(rest[:500])
                if not (match := heading or pair):
                    self.fault(number, f"{quoted(rest)} is not a line such as w1 = 0.15, or update 2.")
                    break
                typed, text = (
                    (match[1], match[2].rstrip(",")) if heading else (match[1] or match[2], match[3])
                )
                name, rest = self.name(typed, number), rest[match.end() :].lstrip(" \t,;")
                if record and name in ("update", "row", *record):
                    yield position | record
                    record = {}
                if name in ("update", "row"):
                    position = (position if name == "row" else {}) | {name: (text, number)}
                elif name:
                    record[name] = (text, number)
        yield position | record

    def json_lines(self, lines: Iterable[str]) -> Iterator[Sheet]:
        decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
        keys, part, pending = tuple[str, ...](), list[tuple[int, list[Any]]](), ""
        for number, line in enumerate(lines, 1):
            # One object may also be spread over lines, as `run --json` prints it.
            if (pending or line.strip() == "{") and not line.startswith("}"):
                pending += line
                continue
            line, pending = pending + line, ""
            try:
                record = decoder.decode(line) if line.strip() and not line.startswith(_COMMENTS) else {}
                if not isinstance(record, dict):
                    raise ValueError("it is not an object")
            except (ValueError, RecursionError) as error:
                self.fault(number, f"This line is not a JSON object: {getattr(error, 'msg', error)}.")
                continue
            record.pop("unchanged", None)
            if part and record and (tuple(record) != keys or len(part) * len(keys) > PART_CELLS):
                yield from self._rows(keys, part)
                part = []
            if record:
                keys = tuple(record)
                part.append((number, list(record.values())))
        if pending:
            self.fault(number, "The JSON object is never closed.")
        yield from self._rows(keys, part)

    def table(self, lines: Iterable[str], head: list[str]) -> Iterator[Sheet]:
        separator = find_separator(head)
        rows = split(lines, separator, self.file)
        first = list(islice(rows, 20))
        width = usual_width(first)
        # The names are on the last line before the numbers; any above it is a title.
        start = next(
            (
                i
                for i, (_, cells) in enumerate(first)
                if len(cells) == width and any(map(looks_numeric, cells)) and cells[0][:1] != "#"
            ),
            0,
        )
        headers = [row for row in first[:start] if len(row[1]) >= width]
        if not headers:
            raise InputError(
                Problem(
                    "A log needs a first line of names, as in update,w1,loss; "
                    "typed values look like w1 = 0.15.",
                    self.file,
                    1,
                )
            )
        line, names = headers[-1]
        names = [name.lstrip("# ") for name in names]
        for name in filter(None, names):
            self.name(name, line)
        body = (
            row
            for row in chain(first[start:], rows)
            if not row[1][0].startswith(_COMMENTS) and row[1] != names
        )
        while part := list(islice(body, PART_CELLS // len(names) + 1)):
            for number, cells in (row for row in part if len(row[1]) != len(names)):
                if len(cells) < width or "".join(cells[len(names) :]).strip():
                    self.fault(number, f"This line has {len(cells)} cells for {len(names)} names.")
                cells[:] = (cells + [""] * len(names))[: len(names)]
            yield from self._rows(names, part)

    def _rows(self, keys: Sequence[str], part: list[tuple[int, list[Any]]]) -> Iterator[Sheet]:
        lines = np.array([number for number, _ in part], np.int64)
        columns: dict[str, tuple[Sequence[Any], Integers]] = {}
        for key, cells in zip(keys, zip(*(cells for _, cells in part), strict=True), strict=False):
            if name := key and self.name(key, int(lines[0])):
                if name in columns:
                    self.fault(int(lines[0]), f"There are two columns for {quoted(name)}.")
                columns[name] = cells, lines
        yield from self._sheet(columns, len(part))

    def _records(self, records: Iterator[dict[str, tuple[str, int]]]) -> Iterator[Sheet]:
        while part := list(islice(records, 2000)):
            names = dict.fromkeys(name for record in part for name in record)
            cells = {
                name: list(zip(*(record.get(name, ("", 0)) for record in part), strict=True))
                for name in names
            }
            yield from self._sheet(
                {name: (texts, np.array(lines)) for name, (texts, lines) in cells.items()}, len(part)
            )

    def _sheet(self, columns: dict[str, tuple[Sequence[Any], Integers]], count: int) -> Iterator[Sheet]:
        columns.pop("unchanged", None)
        columns_given = {name: cells for name, (cells, _) in columns.items()}
        places = {
            name: self._counts(*columns.pop(name)) for name in ("update", "epoch", "row") if name in columns
        }
        read = [self._numbers(name, *column) for name, column in columns.items()]
        if self.problems:
            raise InputError(*self.problems)
        if not read:
            return
        if self._from_zero is None:  # programs often count rows from 0, and their epochs with them
            self._from_zero = [
                name for name in ("row", "epoch") if "row" in places and "0" in columns_given.get(name, ())
            ]
        places |= {name: places[name] + 1 for name in self._from_zero if name in places}
        rows, per_epoch = places.get("row", np.zeros(count, np.int64)), self.scenario.updates_per_epoch
        if "update" in places:
            updates = places["update"]
        elif "epoch" in places:  # without a row, the end of the epoch
            within = np.where(rows > 0, (rows - 1) // self.scenario.batch + 1, per_epoch)
            updates = np.maximum(
                (np.minimum(places["epoch"], 10**13 // per_epoch) - 1) * per_epoch + within, 0
            )
        else:
            updates, self.next_update = self.next_update + np.arange(count), self.next_update + count
        lines = np.column_stack([numbers for _, numbers in columns.values()])
        texts, values = (np.column_stack(each) for each in zip(*read, strict=True))
        nulls = sum(cells.count(None) for cells, _ in columns.values()) if (texts == b"").any() else 0
        yield Sheet(self.file, list(columns), updates, rows, lines, texts, values, nulls)

    def _counts(self, cells: Sequence[Any], lines: Integers) -> Integers:
        counts = np.zeros(len(cells), np.int64)
        for place, cell in enumerate(cells):
            try:
                count = (
                    int(cell)
                    if isinstance(cell, str) and cell.isdecimal() and len(cell) < 14
                    else read_count(cell or 0)
                )
                if not 0 <= count <= 10**13:
                    raise InputError(f"{quoted(cell)} cannot be a position in a run.")
                counts[place] = count
            except InputError as error:
                self.fault(int(lines[place]), error)
        return counts

    def _numbers(self, name: str, cells: Sequence[Any], lines: Integers) -> tuple[Any, Floats]:
        try:  # plain numbers throughout, as a program prints them
            joined, longest = "".join(cells), max(map(len, cells))
            if "_" not in joined and " " not in joined and longest < 400:
                return np.array(cells, f"S{longest}"), np.fromiter(map(float, cells), float, len(cells))
        except (ValueError, TypeError):
            pass
        texts = []
        for cell, line in zip(cells, lines, strict=True):
            try:
                texts.append(_plain(cell))
            except InputError as error:
                texts.append("")
                self.fault(int(line), f"{name}: {error}")
        return np.array(texts, "S"), np.array([float(text or "nan") for text in texts])


def _plain(cell: object) -> str:
    """A number's text as Python reads it, with the digits that were typed."""
    text = "" if cell is None else str(cell).translate(PLAIN_SIGNS).strip()
    if _NOT_FINITE.fullmatch(text):
        return text.partition("(")[0]
    if text.lower() in MISSING:
        return ""
    # Among weights and losses a comma is a decimal comma: nobody groups their thousands.
    text = text.replace(",", ".").replace(" ", "").rstrip("…").removesuffix("...")
    value = read_number(text)
    return f"{value:.16e}" if "/" in text or "_" in text else text
