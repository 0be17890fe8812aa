"""Arrays as people type them and programs print them: Python's lists, NumPy's output and MATLAB's rows."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..common.errors import InputError, quoted

_WRAPPER = r"(?:(?:np|numpy|torch)\.)?(?:array|tensor|matrix)\( ?"
_OPENING = re.compile(rf"[=:≈]\s*(?:{_WRAPPER})?\[")
_START = re.compile(rf"(?P<wrapper>\b{_WRAPPER})?\[")
_EXTRA = r"\s*,?\s*(?:dtype|shape|device|requires_grad|grad_fn)="
_WRAPPER_END = re.compile(rf"(?:{_EXTRA}(?:\([^()]*\)|[^(),])*)*\s*\)")
_BRACKET = re.compile(r"[][=]")
_COMMENT = re.compile(r"#|//|%")
_SCALAR = re.compile(r"np\.(?:float|int)[0-9]+\(([^()]*)\)")
_DEEPEST = 2

# In a line, each array is replaced by its number between two characters that no text uses.
_MARKS = "\ue000\ue001"
TOKEN = re.compile("\ue000([0-9]+)\ue001")


def _depth(line: str) -> int:
    return line.count("[") - line.count("]")


def with_whole_arrays(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Numbered lines, with those that one array is spread over joined by newlines."""
    start = 0
    parts: list[str] = []
    depth = 0
    for number, line in lines:
        if parts and _goes_on(parts[-1], line, depth):
            parts[-1] = _COMMENT.split(parts[-1])[0]
            parts.append(line)
            depth += _depth(_COMMENT.split(line)[0])
            continue
        if parts:
            yield start, "\n".join(parts)
        start = number
        parts = [line]
        code = _COMMENT.split(line)[0]
        depth = _depth(code) if _OPENING.search(code) else 0
    if parts:
        yield start, "\n".join(parts)


def _goes_on(last: str, line: str, depth: int) -> bool:
    if depth > 0:  # an array that is never closed ends at the next statement
        return "=" not in re.split(r"[]#%]", line)[0]
    if last.endswith(("=", ":")):
        return bool(_START.match(line))
    return last.endswith("],") and bool(re.match(_EXTRA, line))


class Brackets:
    """A line in which whatever stands in square brackets is one token, so that its commas part nothing."""

    def __init__(self, line: str) -> None:
        line = re.sub(f"[{_MARKS}]", "", line)
        self._whole: list[str] = []
        self._inner: list[str] = []
        parts = []
        done = 0
        while (start := _START.search(line, done)) and (end := _closing(line, start.end())):
            self._inner.append(line[start.end() - 1 : end])
            if start["wrapper"] and (wrapper_end := _WRAPPER_END.match(line, end)):
                end = wrapper_end.end()
            self._whole.append(line[start.start() : end])
            parts += [line[done : start.start()], f"{_MARKS[0]}{len(self._inner) - 1}{_MARKS[1]}"]
            done = end
        self.line = "".join([*parts, line[done:]]).replace("\n", " ")

    def restored(self, text: str) -> str:
        return TOKEN.sub(lambda token: self._whole[int(token[1])], text)

    def literal(self, token: str) -> str:
        """Without a wrapper such as array(…)."""
        return self._inner[int(token.strip(_MARKS))]


def _closing(line: str, start: int) -> int | None:
    """Just past the bracket that closes the one before `start`."""
    depth = 1
    for found in _BRACKET.finditer(line, start):
        if found[0] == "=":
            return None
        depth += 1 if found[0] == "[" else -1
        if not depth:
            return found.end()
    return None


def readings_of(literal: str) -> list[np.ndarray[Any, Any]]:
    """The numbers as text, in each shape that they may have. Raises InputError."""
    text = _SCALAR.sub(r"\1", literal)[1:-1].strip()
    if "[" in text:
        rows = re.findall(r"\[([^][]*)\]", text)
        if re.sub(r"\[[^][]*\]|[\s,;]|\.\.\.", "", text):
            raise InputError(f"An array has at most {_DEEPEST} levels, with each row in its own brackets.")
        _refuse_gaps(text)
        return [_table(rows)]
    _refuse_gaps(text)
    if ";" in text:
        return [_table(re.split(r"[;\n]", text))]
    # In MATLAB a new line is a new row. NumPy only wraps a long row.
    flat = _table([text])[0]
    lines = [cells for line in text.splitlines() if (cells := _cells(line))]
    is_a_table = len(lines) > 1 and len(set(map(len, lines))) == 1
    return [flat, np.array(lines, object)] if is_a_table else [flat]


def _refuse_gaps(text: str) -> None:
    if re.search(r"(?<![0-9])(\.\.\.|…)", text):
        raise InputError("Items are left out at '...'. Print them all, as with print(W.tolist()).")


def _table(rows: list[str]) -> np.ndarray[Any, Any]:
    table = [cells for row in rows if (cells := _cells(row))]
    if not table:
        raise InputError("The array is empty.")
    for cells in table:
        if len(cells) != len(table[0]):
            row = quoted(" ".join(cells))
            raise InputError(
                f"The rows differ in length: the first has {len(table[0]):,}, and {row} has not."
            )
    return np.array(table, object)


def _cells(row: str) -> list[str]:
    words = re.sub(r"\s*/\s*", "/", row).split()
    has_decimal_commas = len(words) > 1 and all(
        re.fullmatch(r"[-+]?[0-9]+(,[0-9]+)?", word) for word in words
    )
    return words if has_decimal_commas else " ".join(words).replace(",", " ").split()
