"""`deltastep trace`."""

import csv
import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from io import StringIO
from typing import Any

from deltastep.engine import InputError, Timeline
from deltastep.engine.common.numbers import MOST_UPDATES, plain
from deltastep.engine.run.trace import Unchanged, trace

from . import output

POSITIONS = ("update", "epoch", "row")
CHEAP_ROWS = 1000  # with more, the figures over all rows are printed only when asked for


def print_trace(
    name: str, settings: Sequence[str], first: int, last: int, only: Sequence[str], style: str
) -> int:
    timeline = Timeline(output.read_scenario(name, settings))
    names = _chosen(timeline, only) if only else _usual(timeline, style)
    if first > last:
        raise InputError(f"--from {first:,} lies after --to {last:,}.")
    if output.reach(timeline, first) < first and first <= MOST_UPDATES:
        raise InputError(f"There is no update {first:,}: the run has {timeline.last:,}.")
    parts = trace(timeline, names, min(first, timeline.last), min(last, timeline.last))
    output.stream({"table": _table, "csv": _csv, "jsonl": _jsonl}[style.lower()](names, parts))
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
    layout, scenario = timeline.layout, timeline.scenario
    if style == "table":  # for people, so only what fits
        outputs = [f"{kind}_{unit}" for unit in layout.outputs[:2] for kind in ("out", "error")]
        parameters = [layout.parameter(number).name for number in range(min(layout.parameter_count, 10))]
        return [*POSITIONS, *layout.inputs[:4], *outputs, *parameters, "loss", "running_mse", "unchanged"]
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
            columns.append([str(int(value)) if value == value else number(value) for value in column])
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


def _csv(names: Sequence[str], parts: Iterator[list[list[Any]]]) -> Iterator[str]:
    yield _spreadsheet_cells(names)
    reasons = lru_cache(64)(lambda unchanged: _spreadsheet_cells([_pairs(unchanged)]) if unchanged else "")
    for part in parts:
        yield "\n".join(
            map(",".join, _lines(names, part, lambda value: repr(value) if value == value else "", reasons))
        )


def _jsonl(names: Sequence[str], parts: Iterator[list[list[Any]]]) -> Iterator[str]:
    template = (
        "{"
        + ", ".join(json.dumps(name, ensure_ascii=False).replace("%", "%%") + ": %s" for name in names)
        + "}"
    )
    reasons = lru_cache(64)(lambda unchanged: json.dumps(dict(unchanged), ensure_ascii=False))
    for part in parts:
        lines = _lines(names, part, lambda value: repr(value) if math.isfinite(value) else "null", reasons)
        yield "\n".join(template % line for line in lines)


def _table(names: Sequence[str], parts: Iterator[list[list[Any]]]) -> Iterator[str]:
    widths = [max(len(name), 7 if name in POSITIONS else 13) for name in names]
    template = " ".join(
        " %s" if name == "unchanged" else f"%{width}s" for name, width in zip(names, widths, strict=True)
    )
    yield template % tuple(names)
    for part in parts:
        lines = _lines(
            names, part, plain, lambda unchanged: _pairs(unchanged[:8]) + " …" * (len(unchanged) > 8)
        )
        yield "\n".join((template % line).rstrip() for line in lines)
