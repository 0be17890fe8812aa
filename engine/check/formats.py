"""The three ways to give numbers: typed values, a CSV log and a JSON Lines log. Each is read as it comes."""

import io
import json
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from ..errors import InputError, Problem, quoted
from ..numbers import PLAIN_SIGNS
from ..reading.delimited import find_separator, looks_numeric, split, usual_width
from ..reading.text import encoding_of, printable
from ..timeline import Timeline
from .sheets import Record, Sheet, SheetMaker

PART_CELLS, LONGEST_LINE = 200_000, 100_000_000
_COMMENTS = ("#", "//", "```")
_POSITION = re.compile(r"(update|step|row)\s*[=:]?\s*([0-9][0-9,_]*)\s*:?", re.IGNORECASE)
_PAIR = re.compile(
    r"[\s,;]*(?:`([^`]+)`|([^=:≈,;\t]{1,60}?))\s*[=:≈]\s*"  # a name, and then its number
    r"([-+]? ?[^\s,;=:]+(?:,[0-9][^\s,;=:]*)?(?: ?/ ?[0-9.]+)?)(?=[\s,;]|$)"
)
_WORKING = re.compile(r"=(?:[-+*/×()^².0-9e ]+=)+")  # in w5 = 0.4 − 0.041 = 0.359 only the result counts
_REASONS = re.compile(r" +(unchanged|\S+:.*)$")  # the last column of trace's table, which has spaces


def lines_in(path: str) -> Iterator[str]:
    """The lines of a file, or of standard input for "-"."""
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", 1 << 16, closefd=path != "-") as stream:
            head: bytes = stream.peek()  # type: ignore[attr-defined]
            end = head.rfind(b"\n") if len(head) > 4096 else len(head)  # not in the middle of a character
            encoding = encoding_of(head[: end + end % 2], printable(path))
            text = io.TextIOWrapper(stream, encoding, errors="replace")
            while line := text.readline(LONGEST_LINE):
                yield line
    except OSError as error:
        raise InputError(Problem(f"Cannot read it: {error.strerror}.", printable(path))) from None


def sheets_in(lines: Iterable[str], file: str, timeline: Timeline, at: int = 1) -> Iterator[Sheet]:
    """`at` is the update of values that do not say."""
    rest, head, size = iter(lines), list[str](), 0
    while len(head) < 100 and size < PART_CELLS and (line := next(rest, None)) is not None:
        head.append(line)
        size += len(line)
    maker = SheetMaker(file, timeline.scenario, at)
    content = [line.strip() for line in head if line.strip() and not line.lstrip().startswith(_COMMENTS)]
    first = content[0] if content else ""
    if first.startswith("["):
        raise InputError(Problem("A JSON log needs one object on each line, with no list around.", file, 1))
    if first.startswith("{"):
        return _json_lines(chain(head, rest), maker)
    if re.fullmatch(r"[^,;]* unchanged", first):
        head = [_REASONS.sub("", line) for line in head]
        return _table(chain(head, (_REASONS.sub("", line) for line in rest)), head, maker)
    typed = sum(bool(_PAIR.match(line) or _POSITION.fullmatch(line)) for line in content)
    if 2 * typed >= len(content) or len(content) < 2:
        return maker.from_records(_typed(chain(head, rest), maker, at))
    return _table(chain(head, rest), head, maker)


def _pairs(line: str, number: int, maker: SheetMaker) -> Iterator[tuple[str | None, str]]:
    """Each name on a typed line, and its number's text."""
    rest = re.split("|".join(_COMMENTS), line.translate(PLAIN_SIGNS))[0].strip(" \t\r\n,;")
    if len(rest) < 500 and not re.search("[,;]", rest):
        rest = _WORKING.sub("=", rest)
    while rest:
        if match := _POSITION.match(rest):
            yield maker.name(match[1], number), match[2].rstrip(",")
        elif match := _PAIR.match(rest[:500]):
            yield maker.name(match[1] or match[2], number), match[3]
        else:
            maker.fault(number, f"{quoted(rest)} is not a line such as w1 = 0.15, or update 2.")
            return
        rest = rest[match.end() :].lstrip(" \t,;")


def _typed(lines: Iterable[str], maker: SheetMaker, at: int) -> Iterator[Record]:
    position: Record = {"update": (str(at), 1)}
    record: Record = {}
    for number, line in enumerate(lines, 1):
        for name, text in _pairs(line, number, maker):
            if record and (name in ("update", "row") or name in record):
                yield position | record
                record = {}
            if name == "update":
                position = {name: (text, number)}
            elif name:
                (position if name == "row" else record)[name] = (text, number)
    yield position | record


def _objects(lines: Iterable[str], maker: SheetMaker) -> Iterator[tuple[int, dict[str, Any]]]:
    """Numbers stay text, for their digits."""
    decoder, pending = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str), list[str]()
    for number, line in enumerate(lines, 1):
        # One object may also be spread over lines, as `run --json` prints it.
        if (pending or line.strip() == "{") and not line.startswith("}"):
            pending.append(line)
        elif line.strip() and not line.startswith(_COMMENTS):
            text, pending = "".join([*pending, line]), []
            try:
                found = decoder.decode(text)
            except (ValueError, RecursionError) as error:
                found = getattr(error, "msg", "it is nested too deep")
            if isinstance(found, dict):
                yield number, found
            else:
                maker.fault(number, f"This line is not a JSON object: {quoted(found)}.")
    if pending:
        maker.fault(number, "The JSON object is never closed.")


def _json_lines(lines: Iterable[str], maker: SheetMaker) -> Iterator[Sheet]:
    keys, part = tuple[str, ...](), list[tuple[int, list[Any]]]()
    for number, record in _objects(lines, maker):
        if part and (tuple(record) != keys or len(part) * len(keys) > PART_CELLS):
            yield from maker.from_rows(keys, part)
            part = []
        keys = tuple(record)
        part.append((number, list(record.values())))
    yield from maker.from_rows(keys, part)


def _table(lines: Iterable[str], head: list[str], maker: SheetMaker) -> Iterator[Sheet]:
    rows = split(lines, find_separator(head), maker.file)
    first = list(islice(rows, 20))
    width = usual_width(first)

    def is_data(cells: list[str]) -> bool:
        return len(cells) == width and any(map(looks_numeric, cells)) and not cells[0].startswith(_COMMENTS)

    # The names are on the last line before the numbers; any above it is a title.
    start = next((place for place, (_, cells) in enumerate(first) if is_data(cells)), 0)
    headers = [row for row in first[:start] if len(row[1]) >= width]
    if not headers:
        cause = "A log needs a first line of names, as in update,w1,loss; typed values look like w1 = 0.15."
        raise InputError(Problem(cause, maker.file, 1))
    line, names = headers[-1][0], [name.lstrip("# ") for name in headers[-1][1]]
    for name in filter(None, names):
        maker.name(name, line)
    body = (
        row for row in chain(first[start:], rows) if row[1] != names and not row[1][0].startswith(_COMMENTS)
    )
    while part := list(islice(body, PART_CELLS // len(names) + 1)):
        for number, cells in (row for row in part if len(row[1]) != len(names)):
            if len(cells) < width or "".join(cells[len(names) :]).strip():
                maker.fault(number, f"This line has {len(cells)} cells for {len(names)} names.")
            cells[:] = (cells + [""] * len(names))[: len(names)]
        yield from maker.from_rows(names, part)
