"""Tells the three ways to give numbers apart: a typed page, a table and JSON Lines."""

import io
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import chain

from ..common.errors import InputError, Problem, cannot
from ..files.reading.text import encoding_of, printable
from ..run.timeline import Timeline
from .claims import Claims, Source
from .literals import with_whole_arrays
from .logs import PART_CELLS, Log
from .matrix_pages import as_statements, is_in_matrices
from .pages import COMMENTS, Page, is_statement
from .sheets import SheetMaker

LONGEST_LINE = 100_000_000
_BUFFER_BYTES = 65_536  # the first of these tells the encoding
_SURELY_WHOLE_BYTES = 4096  # so short a first read is taken to end with a whole character
# So much of a file tells its form.
_HEAD_LINES = 100
_HEAD_COLUMNS = 200
_REASONS = re.compile(r" +(unchanged|\S+:.*)$")  # the last column of trace's table, which has spaces
_ROW_OF_NUMBERS = re.compile(r"[^=≈]*?(?:^|[\s,;|\"])[-+−]?\.?[0-9][^=≈]*")


def lines_in(path: str) -> Iterator[str]:
    """The lines of a file, or of standard input for "-"."""
    is_piped = path == "-"
    try:
        with open(
            sys.stdin.fileno() if is_piped else path, "rb", _BUFFER_BYTES, closefd=not is_piped
        ) as stream:
            head: bytes = stream.peek()  # type: ignore[attr-defined]
            end = head.rfind(b"\n") if len(head) > _SURELY_WHOLE_BYTES else len(head)
            encoding = encoding_of(head[: end + end % 2], printable(path))  # UTF-16 comes in pairs of bytes
            text = io.TextIOWrapper(stream, encoding, errors="replace")
            while line := text.readline(LONGEST_LINE):
                yield line
    except OSError as error:
        raise InputError(Problem(cannot("read it", error), printable(path))) from None


def sheets_in(lines: Iterable[str], file: str, timeline: Timeline, at: int = 1) -> Iterator[Claims]:
    """The user's numbers, a bounded part at a time. `at` is the update of those that do not say."""
    rest = iter(lines)
    head = _head_of(rest)
    content = [line.strip() for line in head if line.strip() and not line.lstrip().startswith(COMMENTS)]
    first = content[0] if content else ""
    if re.match(r"\[\s*(\{|$)", first):
        raise InputError(Problem("A JSON log needs one object on each line, with no list around.", file, 1))
    if _opens_an_object(first):
        maker = SheetMaker(Source(file, "json"), timeline.scenario)
        yield from Log(maker, at).read_json(chain(head, rest))
    elif is_in_matrices(content):
        maker = SheetMaker(Source(file, "typed"), timeline.scenario)
        yield from Page(maker, at).read(as_statements(chain(head, rest), timeline.layout))
    elif _is_table([line for _, line in with_whole_arrays(enumerate(content))]):
        if re.fullmatch(r"[^,;]* unchanged", first):
            head = [_REASONS.sub("", line) for line in head]
            rest = (_REASONS.sub("", line) for line in rest)
        maker = SheetMaker(Source(file, "table"), timeline.scenario)
        yield from Log(maker, at).read_table(chain(head, rest), head)
    else:
        maker = SheetMaker(Source(file, "typed"), timeline.scenario)
        yield from Page(maker, at).read(chain(head, rest))
    if not maker.source.columns and maker.source.ignored:
        try:
            maker.notation.quantity(printable(next(iter(maker.source.ignored))))
        except InputError as error:
            raise InputError(Problem(f"There is nothing to compare. {error}", file)) from None


def _opens_an_object(line: str) -> bool:
    """A typed line may start with a brace too, but it ends with its number."""
    if re.match(r'\{\s*("|$)', line):
        return True
    return line.startswith("{") and not line.endswith(tuple("0123456789"))


def _head_of(lines: Iterator[str]) -> list[str]:
    head: list[str] = []
    size = 0
    while len(head) < _HEAD_LINES and size < PART_CELLS and (line := next(lines, None)) is not None:
        head.append(line)
        size += len(line)
    return head


def _is_table(content: list[str]) -> bool:
    """A table's rows have no equals sign, and the first has a line of names above it."""
    is_row = [bool(_ROW_OF_NUMBERS.fullmatch(line[:_HEAD_COLUMNS])) for line in content]
    is_typed = [is_statement(line) and not line.lstrip('"-+.')[:1].isdecimal() for line in content]
    rows = sum(row and not typed for row, typed in zip(is_row, is_typed, strict=True))
    return len(content) > 1 and rows >= max(sum(is_typed), 1)
