"""Puts a trace's lines together. What the rows of a batch share is made into text only once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from deltastep.engine.common.arrays import Floats
from deltastep.engine.facade import TracePart, Unchanged

POSITIONS = ("update", "epoch", "row")


@dataclass(frozen=True)
class Format:
    """How a line is written."""

    separator: str
    frame: Callable[[str], str] | None  # a name's cell, with %s for its text; None if that is all
    numbers: Callable[[Floats], list[str]]  # a table's lines, with commas between the numbers
    no_position: str  # the start has no row
    reasons: Callable[[Unchanged], str]


def lines_of(part: TracePart, names: Sequence[str], format_: Format) -> Iterator[str]:
    return map(format_.separator.join, zip(*_pieces(part, names, format_), strict=True))


def _pieces(part: TracePart, names: Sequence[str], format_: Format) -> Iterator[list[str]]:
    """For each stretch of like columns, its text on each line."""
    places = {name: place for place, name in enumerate(name for name in names if name != "unchanged")}
    shared = _shared(part)

    def kind(name: str) -> tuple[str, bool]:
        """Names of one kind that stand side by side are written together."""
        is_shared = name == "unchanged" or shared[places[name]]
        return name if name in (*POSITIONS, "unchanged") else "", is_shared

    for (special, is_shared), group in groupby(names, kind):
        stretch = list(group)
        if special == "unchanged":
            texts = _framed(list(map(format_.reasons, part.unchanged)), stretch, format_)
        else:
            table = part.columns[places[stretch[0]] : places[stretch[-1]] + 1].T
            if is_shared:
                table = table[part.firsts]
            texts = _positions(table, format_) if special else format_.numbers(table)
            texts = _framed(texts, stretch, format_)
        yield np.array(texts, object).repeat(part.sizes).tolist() if is_shared else texts


def _shared(part: TracePart) -> list[bool]:
    """Whether each column stays the same within every update."""
    bits = part.columns.view(np.int64)  # as NaN equals nothing
    changes = bits[:, 1:] != bits[:, :-1]
    changes[:, part.firsts[1:] - 1] = False
    return [not has_changed for has_changed in changes.any(axis=1)]


def _positions(table: Floats, format_: Format) -> list[str]:
    is_missing = np.isnan(table[:, 0])
    texts = list(map(str, np.where(is_missing, 0, table[:, 0]).astype(np.int64).tolist()))
    for line in np.flatnonzero(is_missing):
        texts[line] = format_.no_position
    return texts


def _framed(texts: list[str], names: Sequence[str], format_: Format) -> list[str]:
    if format_.frame is None:
        return texts
    template = format_.separator.join(map(format_.frame, names))
    if len(names) == 1:  # reasons may hold commas
        return [template % text for text in texts]
    return [template % tuple(text.split(",")) for text in texts]
