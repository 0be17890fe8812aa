"""Carries the user's unsaved work over to a file that has changed on disk."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from deltastep.engine.common.errors import InputError, quoted
from deltastep.engine.common.expression import Expression, condition
from deltastep.engine.facade import Edit, Scenario, checked_edit

T = TypeVar("T")


def _numbered(items: Sequence[T]) -> Iterator[tuple[T, int]]:
    """Tells equal items apart: a weight may be set to 0.5, to 7, and to 0.5 again."""
    seen: Counter[T] = Counter()
    for item in items:
        seen[item] += 1
        yield item, seen[item]


def merged_edits(read: Sequence[Edit], own: Sequence[Edit], fresh: Sequence[Edit]) -> tuple[Edit, ...]:
    """The fresh file's edits, less those undone since it was `read`, and then those made since."""
    undone = set()
    kept = 0
    for edit, number in _numbered(read):
        if kept < len(own) and own[kept] == edit:
            kept += 1
        else:
            undone.add((edit, number))
    staying = [edit for edit, number in _numbered(fresh) if (edit, number) not in undone]
    return (*staying, *own[kept:])


def merged(read: Sequence[T], own: Sequence[T], fresh: Sequence[T]) -> tuple[T, ...]:
    """The fresh file's items, less those removed since it was `read`, and then those added since."""
    if list(fresh) == list(read):
        return tuple(own)
    staying = [each for each in fresh if each in own or each not in read]
    added = [each for each in own if each not in read and each not in staying]
    return (*staying, *added)


def fitted(scenario: Scenario, edits: Sequence[Edit], breakpoints: Sequence[Expression]) -> Scenario:
    """The scenario with all of these. Raises InputError sooner than drop one."""
    try:
        checked = [checked_edit(scenario, edit.after, edit.key, edit.value) for edit in edits]
    except InputError as error:
        raise InputError(
            f"The changed file does not fit your unsaved edits. {error} Undo them with u, or save a copy."
        ) from None
    conditions = []
    for each in breakpoints:
        try:
            conditions.append(condition(each.text, scenario.layout.spell))
        except InputError as error:
            raise InputError(
                f"The changed file does not fit your breakpoint {quoted(each)}. {error} Remove it with b."
            ) from None
    return replace(scenario, edits=tuple(checked), breakpoints=tuple(conditions))
