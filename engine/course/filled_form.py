"""Reads a filled-in form: the one answer to each question, or the reason why there is none."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

from ..checking.quantities import OF_ROWS
from ..common.errors import InputError
from ..common.numbers import PLAIN_SIGNS
from .arithmetic import Answer, read_answer
from .exercise import Exercise, quantity_named
from .roster import usual_form

MOST_LINES = 2000  # that are not empty
LONGEST_LINE = 2000
_LONGEST_NAME = 70
_MOST_OTHER_NAMES = 200  # looking up an unknown name is slow

_COMMENT = re.compile(r"#|//")
_NAMED = re.compile(r"([^=≈]+)[=≈](.*)|(.+?):(?![0-9]+:)(.*)")
_NEXT_STATEMENT = re.compile(r"[,;] ?(?=([^\s=,;]+) ?=)")
_REMARK = re.compile(r" \([^\W\d][^()0-9]*\)\.?$")
_BULLET = re.compile(r"^(?:[-*•>]|[0-9]+[.)]) (?=[^\W\d])")
_DECORATION = " \"'`_*,;"  # of a quoted cell, of Markdown, or of a blank to fill in


class Entry(NamedTuple):
    answer: Answer | None = None
    lack: Literal["missing", "unreadable", "several_answers"] | None = None
    note: str = ""


def entries_in(text: str, exercise: Exercise) -> list[Entry]:
    """One for each question. Lines about anything else are working, and are passed over."""
    names = _Names(exercise)
    typed: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for number, line in _lines(text):
        for statement in _statements(line, names):
            match = _NAMED.fullmatch(statement)
            if match and (at := names.place_of(match[1] or match[3])) is not None:
                result = re.split("[=≈]", match[2] or match[4] or "")[-1]
                if result := _REMARK.sub("", result).strip(_DECORATION):
                    typed[at].append((number, result))
    return [_entry(exercise, at, typed[at]) for at in range(len(exercise.questions))]


class _Names:
    """Finds the question that a name means, also in the notation of the books."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise
        self.places: dict[str, int | None] = {each.name: at for at, each in enumerate(exercise.questions)}
        self.room = len(self.places) + _MOST_OTHER_NAMES

    def place_of(self, typed: str) -> int | None:
        name = typed.strip(' "`:,;').replace("**", "")
        if name not in self.places and len(name) <= _LONGEST_NAME and len(self.places) < self.room:
            self.places[name] = self._looked_up(name)
        return self.places.get(name)

    def _looked_up(self, name: str) -> int | None:
        try:
            quantity = quantity_named(self.exercise.notation, name)
        except InputError:
            return None
        if quantity.kind in OF_ROWS and self.exercise.scenario.batch > 1 and ":" not in name:
            return None  # it could be any row's
        for at, asked in enumerate(self.exercise.quantities):
            if replace(quantity, name=asked.name) == asked:
                return at
        return None


def _lines(text: str) -> list[tuple[int, str]]:
    """Without comments. A calculation may go on in the next line, before or after its equals sign."""
    lines: list[tuple[int, str]] = []
    filled = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    if len(filled) > MOST_LINES:
        raise InputError(f"A submission may have {MOST_LINES:,} lines, and this has {len(filled):,}.")
    for number, typed in filled:
        line = _COMMENT.split(typed.translate(PLAIN_SIGNS).replace("＝", "="))[0]  # noqa: RUF001
        if len(line) > LONGEST_LINE:
            line = line[:LONGEST_LINE] + "?"  # what is left of it must not pass for the answer
        line = _BULLET.sub("", usual_form(line))
        is_awaited = bool(lines) and lines[-1][1].endswith("=") and _is_an_answer(line)
        if lines and (is_awaited or line.startswith(("=", "≈"))):
            lines[-1] = lines[-1][0], f"{lines[-1][1]} {line}"[: 2 * LONGEST_LINE]
        elif line:
            lines.append((number, line))
    return lines


def _is_an_answer(line: str) -> bool:
    try:
        read_answer(line)
    except InputError:
        return False
    return not re.search("[=≈]", line)


def _statements(line: str, names: _Names) -> Iterator[str]:
    """A line may hold several, as in `w1 = 0.1; w2 = 0.2`."""
    start = 0
    for match in _NEXT_STATEMENT.finditer(line):
        if names.place_of(match[1]) is not None:
            yield line[start : match.start()]
            start = match.end()
    yield line[start:]


def _entry(exercise: Exercise, at: int, typed: list[tuple[int, str]]) -> Entry:
    answers = []
    entry = Entry(lack="missing")
    for line, text in typed:
        try:
            answers.append(read_answer(text))
        except InputError as error:
            entry = Entry(lack="unreadable", note=f"line {line}: {error}")
    if exercise.quantities[at].kind == "weight" and exercise.idle[at] != exercise.right[at]:
        # The old value earns nothing, so restating it beside the new one is no second guess.
        old = exercise.idle[at] * exercise.signs[at]
        answers = [answer for answer in answers if answer.value != old] or answers
    if not answers:
        return entry
    last = answers[-1]
    if all(_are_the_same(answer, last, exercise.digit) for answer in answers):
        return Entry(last)
    return Entry(lack="several_answers")


def _are_the_same(one: Answer, other: Answer, asked_digit: float) -> bool:
    """One may be the other, rounded."""
    digits = [10.0**-each.decimals for each in (one, other) if each.decimals is not None]
    return abs(one.value - other.value) <= max([asked_digit, *digits]) / 2
