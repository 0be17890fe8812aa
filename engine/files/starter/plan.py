"""What `new` decides about a table: the target, the inputs, and how cells are to be read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ...common.errors import InputError, Problem, counted, listed, quoted
from ..reading.column import Column
from ..reading.data_file import MOST_CATEGORIES, ColumnFinder
from ..reading.gaps import may_mark_a_gap
from ..reading.table import Hints, Table, read_table
from .columns import Unfit, is_numbered_categories, why_unfit
from .target import holds_classes, ranked_targets

_FEWEST_TO_HOLD_OUT = 20  # rows
_TEST_SHARE = 0.2
_FEW_ROWS = 10  # so few may each have a class of their own


@dataclass(frozen=True)
class Wishes:
    """What the user has said. The rest is decided from the table."""

    target: str | None = None
    kind: str | None = None  # classes or number
    match_case: Sequence[str] = ()
    hints: Hints = field(default_factory=Hints)


@dataclass(frozen=True)
class Plan:
    table: Table
    wishes: Wishes
    hints: Hints  # the user's, and those that the table suggests
    target: Column
    runner_up: Column | None
    classes: list[str]  # none for a number
    inputs: list[Column]
    unfit: list[tuple[Column, Unfit]]

    @property
    def used(self) -> list[Column]:
        return [*self.inputs, self.target]

    @property
    def rows(self) -> int:
        return self.target.present_count

    @property
    def test_share(self) -> float:
        return _TEST_SHARE if self.rows >= _FEWEST_TO_HOLD_OUT else 0

    @property
    def in_mixed_case(self) -> list[Column]:
        """The used columns that have words which differ only in letter case."""
        return [column for column in self.used if column.is_text and column.spellings]

    @property
    def gappy_inputs(self) -> list[Column]:
        has_target = self.target.present
        return [column for column in self.inputs if not column.present[has_target].all()]


def plan_for(path: Path, wishes: Wishes) -> Plan:
    table = read_table(path, wishes.hints)
    hints = _with_suggestions(wishes.hints, table)
    if hints != wishes.hints:
        table = read_table(path, hints)
    finder = ColumnFinder(table.columns)
    try:
        wanted = finder.place(wishes.target) if wishes.target else None
        matching = {finder.place(name) for name in wishes.match_case}
    except InputError as error:
        raise InputError(Problem(str(error), table.file)) from None
    columns = [_as_meant(column, place in matching) for place, column in enumerate(table.columns)]
    reasons = [why_unfit(column) for column in columns]
    if len(columns) == 2 and not columns[0].header and reasons[0] is Unfit.ID:
        reasons[0] = None  # x = 1, 2, 3, and y
    ranked = _likely_targets(columns, reasons) if wanted is None else [columns[wanted]]
    target = ranked[0]
    others = [
        (column, reason) for column, reason in zip(columns, reasons, strict=True) if column is not target
    ]
    inputs = [column for column, reason in others if reason is None]
    unfit = [(column, reason) for column, reason in others if reason is not None]
    if wishes.kind == "classes" or (wishes.kind is None and holds_classes(target)):
        target = target.as_categories() if target.as_written and not target.faults else target
        classes = _classes(target, table.file)
    else:
        target = _as_number(target, table.file)
        classes = []
    if problems := [problem for column in [*inputs, target] for problem in column.problems(table.file)]:
        raise InputError(*problems)
    if not inputs:
        told = listed(f"{column.label} as {reason.value}" for column, reason in unfit)
        raise InputError(Problem(f"No column is left to be an input. Left out {told}.", table.file))
    return Plan(table, wishes, hints, target, ranked[1] if ranked[1:] else None, classes, inputs, unfit)


def _with_suggestions(hints: Hints, table: Table) -> Hints:
    """ND among numbers is a gap, and NA among EU and AS is North America."""
    numeric = [column for column in table.columns if column.number_count >= column.word_count]
    textual = [column for column in table.columns if column.number_count < column.word_count]
    as_text = {word.casefold() for column in textual for word in column.words}
    marks = [word for column in numeric for word in column.words if may_mark_a_gap(word)]
    missing = [*hints.missing, *(word for word in marks if word.casefold() not in as_text)]
    not_missing = list(hints.not_missing)
    if "NA" not in missing and any(map(_has_na_among_codes, textual)):
        not_missing.append("NA")
    if len(missing) + len(not_missing) == len(hints.missing) + len(hints.not_missing):
        return hints
    return replace(hints, missing=list(dict.fromkeys(missing)), not_missing=list(dict.fromkeys(not_missing)))


def _has_na_among_codes(column: Column) -> bool:
    codes = set(column.words)
    continents = {"EU", "AS", "AF", "SA", "OC", "EMEA", "APAC", "LATAM"}
    are_codes = all(re.fullmatch("[A-Z]{2,5}", code) for code in codes)
    return "NA" in column.gap_marks and are_codes and not continents.isdisjoint(codes)


def _as_meant(column: Column, match_case: bool) -> Column:
    if match_case:
        column = replace(column, match_case=True)
    return column.as_categories() if is_numbered_categories(column) else column


def _likely_targets(columns: list[Column], reasons: list[Unfit | None]) -> list[Column]:
    usable = [column for column, reason in zip(columns, reasons, strict=True) if reason is None]
    last = columns[-1]
    is_tiny = len(last.lines) < _FEW_ROWS and not any(" " in word for word in last.words)
    may_be_classes = reasons[-1] is Unfit.NAME and is_tiny and "name" not in last.header.lower()
    is_declared_constant = last.declared and reasons[-1] is Unfit.CONSTANT
    if may_be_classes or is_declared_constant or reasons[-1] is Unfit.UNITS:
        usable.append(last)
    has_x = any(column.header.lower() == "x" for column in columns)
    return ranked_targets(usable, has_x) if usable else [last]


def _classes(target: Column, file: str) -> list[str]:
    if problems := target.problems(file):
        raise InputError(*problems)
    classes = target.categories()[0]
    if not 2 <= len(classes) <= MOST_CATEGORIES:
        found = f"{counted(len(classes), 'different value')} ({listed(map(quoted, classes[:3]))})"
        cause = f"The target, {target.label}, has {found}; 2 to {MOST_CATEGORIES} classes work."
        raise InputError(Problem(f"{cause} Choose with --target.", file))
    return classes


def _as_number(target: Column, file: str) -> Column:
    if target.faults:
        return target
    if target.word_count > target.number_count:
        cause = f"The target, {target.label}, cannot be a number: it holds {quoted(target.words[0])}."
        raise InputError(Problem(cause, file, target.first_line(0)))
    if np.isnan(target.values).all():
        raise InputError(Problem(f"The target, {target.label}, is empty.", file))
    return replace(target, holds_categories=False)
