"""`deltastep trace`."""

import csv
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from io import StringIO

from deltastep.engine.common.arrays import Floats
from deltastep.engine.common.errors import InputError
from deltastep.engine.common.numbers import MOST_UPDATES, plain
from deltastep.engine.facade import Timeline, TracePart, Unchanged, markdown_text, trace

from . import output
from .exact import exact_lines
from .trace_lines import POSITIONS, Format, lines_of

CHEAP_ROWS = 1000  # with more, the figures over all rows are printed only when asked for
REMEMBERED = 64  # texts for `unchanged`, which mostly repeats
# What a table holds unasked
TABLE_INPUTS = 4
TABLE_OUTPUTS = 2
TABLE_PARAMETERS = 10
TABLE_REASONS = 8
POSITION_WIDTH = 7
NUMBER_WIDTH = 13


def print_trace(
    name: str, settings: Sequence[str], first: int, last: int, only: Sequence[str], style: str
) -> int:
    timeline = Timeline(output.read_scenario(name, settings))
    style = style.lower()
    names = _chosen(timeline, only) if only else _usual(timeline, style)
    if first > last:
        raise InputError(f"--from {first:,} lies after --to {last:,}.")
    if output.reach(timeline, first) < first and first <= MOST_UPDATES:
        raise InputError(f"There is no update {first:,}: the run has {timeline.last:,}.")
    parts = trace(timeline, names, min(first, timeline.last), min(last, timeline.last))
    writers = {"table": _table, "markdown": _markdown, "csv": _csv, "jsonl": _jsonl}
    output.stream(writers[style](names, parts))
    if timeline.ending == "diverged" and last >= timeline.last:
        output.tell(output.divergence(timeline))
        return 1
    return 0


def _chosen(timeline: Timeline, only: Sequence[str]) -> list[str]:
    names = []
    for text in only:
        for part in [text] if timeline.layout.find(text) else text.split(","):
            words = [part.strip()] if timeline.layout.find(part.strip()) else part.split()
            names += [
                "unchanged" if word.lower() == "unchanged" else timeline.layout.spell(word) for word in words
            ]
    if not names:
        raise InputError("--only needs names, as in --only update,w1,mse.")
    return list(dict.fromkeys(names))


def _usual(timeline: Timeline, style: str) -> list[str]:
    layout = timeline.layout
    scenario = timeline.scenario
    if style in ("table", "markdown"):  # for people, so only what fits
        outputs = [f"{kind}_{unit}" for unit in layout.outputs[:TABLE_OUTPUTS] for kind in ("out", "error")]
        parameters = [
            layout.parameter(number).name for number in range(min(layout.parameter_count, TABLE_PARAMETERS))
        ]
        return [
            *POSITIONS,
            *layout.inputs[:TABLE_INPUTS],
            *outputs,
            *parameters,
            "loss",
            "running_mse",
            "unchanged",
        ]
    is_cheap = len(scenario.data) + len(scenario.test) <= CHEAP_ROWS * scenario.batch
    return [name for name in layout.names() if is_cheap or name not in layout.measures] + ["unchanged"]


def _spreadsheet_cells(cells: Sequence[str]) -> str:
    """A spreadsheet runs a cell that starts with =, +, − or @, so such a cell gets a leading apostrophe."""
    stream = StringIO()
    csv.writer(stream, lineterminator="").writerow([re.sub(r"^(?=[-=+@])", "'", cell) for cell in cells])
    return stream.getvalue()


def _pairs(unchanged: Unchanged) -> str:
    return " ".join(f"{name}:{reason}" for name, reason in unchanged)


def _first_pairs(unchanged: Unchanged) -> str:
    text = _pairs(unchanged[:TABLE_REASONS])
    return f"{text} …" if len(unchanged) > TABLE_REASONS else text


def _plain_lines(table: Floats) -> list[str]:
    return [",".join(map(plain, line)) for line in table.tolist()]


def _csv(names: Sequence[str], parts: Iterator[TracePart]) -> Iterator[str]:
    def reasons(unchanged: Unchanged) -> str:
        return _spreadsheet_cells([_pairs(unchanged)]) if unchanged else ""

    numbers = partial(exact_lines, not_finite=lambda value: "" if math.isnan(value) else repr(value))
    format_ = Format(",", None, numbers, "", lru_cache(REMEMBERED)(reasons))
    yield _spreadsheet_cells(names)
    for part in parts:
        yield "\n".join(lines_of(part, names, format_))


def _jsonl(names: Sequence[str], parts: Iterator[TracePart]) -> Iterator[str]:
    @cache
    def frame(name: str) -> str:
        return json.dumps(name, ensure_ascii=False).replace("%", "%%") + ": %s"

    reasons = lru_cache(REMEMBERED)(lambda unchanged: json.dumps(dict(unchanged), ensure_ascii=False))
    format_ = Format(", ", frame, partial(exact_lines, not_finite=lambda _: "null"), "null", reasons)
    for part in parts:
        yield "\n".join(f"{{{line}}}" for line in lines_of(part, names, format_))


def _table(names: Sequence[str], parts: Iterator[TracePart]) -> Iterator[str]:
    def frame(name: str) -> str:
        width = max(len(name), POSITION_WIDTH if name in POSITIONS else NUMBER_WIDTH)
        return " %s" if name == "unchanged" else f"%{width}s"

    format_ = Format(" ", frame, _plain_lines, plain(math.nan), _first_pairs)
    yield " ".join(frame(name) % name for name in names)
    for part in parts:
        yield "\n".join(map(str.rstrip, lines_of(part, names, format_)))


def _markdown(names: Sequence[str], parts: Iterator[TracePart]) -> Iterator[str]:
    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    reasons = lru_cache(REMEMBERED)(lambda unchanged: markdown_text(_first_pairs(unchanged)))
    format_ = Format(" | ", lambda _: "%s", _plain_lines, plain(math.nan), reasons)
    yield row(map(markdown_text, names))
    yield row(":--" if name == "unchanged" else "--:" for name in names)
    for part in parts:
        yield "\n".join(f"| {line} |" for line in lines_of(part, names, format_))
