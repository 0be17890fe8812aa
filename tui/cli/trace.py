"""`deltastep trace`."""

import csv
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from io import StringIO
from typing import Any

from deltastep.engine.common.errors import InputError
from deltastep.engine.common.numbers import MOST_UPDATES, plain
from deltastep.engine.facade import Timeline, Unchanged, markdown_text, trace

from . import output

POSITIONS = ("update", "epoch", "row")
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


def _lines(
    names: Sequence[str],
    part: list[list[Any]],
    number: Callable[[float], str],
    reasons: Callable[[Unchanged], str],
) -> Iterator[tuple[str, ...]]:
    """Each line's cells as text. `number` is for those that are not finite, or for all in a table."""
    columns: list[Any] = []
    for name, column in zip(names, part, strict=True):
        if name == "unchanged":
            columns.append(map(reasons, column))
        elif name in POSITIONS:
            columns.append([number(value) if math.isnan(value) else str(int(value)) for value in column])
        else:
            columns.append(map(number if number is plain or not math.isfinite(sum(column)) else repr, column))
    return zip(*columns, strict=True)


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


def _csv(names: Sequence[str], parts: Iterator[list[list[Any]]]) -> Iterator[str]:
    yield _spreadsheet_cells(names)
    reasons = lru_cache(REMEMBERED)(
        lambda unchanged: _spreadsheet_cells([_pairs(unchanged)]) if unchanged else ""
    )
    for part in parts:
        yield "\n".join(
            map(
                ",".join, _lines(names, part, lambda value: "" if math.isnan(value) else repr(value), reasons)
            )
        )


def _jsonl(names: Sequence[str], parts: Iterator[list[list[Any]]]) -> Iterator[str]:
    template = (
        "{"
        + ", ".join(json.dumps(name, ensure_ascii=False).replace("%", "%%") + ": %s" for name in names)
        + "}"
    )
    reasons = lru_cache(REMEMBERED)(lambda unchanged: json.dumps(dict(unchanged), ensure_ascii=False))
    for part in parts:
        lines = _lines(names, part, lambda value: repr(value) if math.isfinite(value) else "null", reasons)
        yield "\n".join(template % line for line in lines)


def _table(names: Sequence[str], parts: Iterator[list[list[Any]]]) -> Iterator[str]:
    widths = [max(len(name), POSITION_WIDTH if name in POSITIONS else NUMBER_WIDTH) for name in names]
    template = " ".join(
        " %s" if name == "unchanged" else f"%{width}s" for name, width in zip(names, widths, strict=True)
    )
    yield template % tuple(names)
    for part in parts:
        lines = _lines(names, part, plain, _first_pairs)
        yield "\n".join((template % line).rstrip() for line in lines)


def _markdown(names: Sequence[str], parts: Iterator[list[list[Any]]]) -> Iterator[str]:
    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    yield row(map(markdown_text, names))
    yield row(":--" if name == "unchanged" else "--:" for name in names)
    reasons = lru_cache(REMEMBERED)(lambda unchanged: markdown_text(_first_pairs(unchanged)))
    for part in parts:
        yield "\n".join(map(row, _lines(names, part, plain, reasons)))
