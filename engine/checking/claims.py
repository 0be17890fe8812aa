"""The user's numbers, each with its place in the run and the digits that it was written with."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ..common.arrays import Flags, Floats, Integers
from ..model.layout import Layout
from .interval import Interval, Numbers
from .quantities import KINDS, OF_PARAMETERS, OF_ROWS, UNPLACED, Array, Column
from .replay import Key, Record

# Two float64 programs agree to about this share of a value, whatever the order of their operations.
SAME = 1e-12


@dataclass
class Source:
    """The file or the text that the numbers come from, and what was passed over in it."""

    file: str
    form: Literal["typed", "table", "json"]
    columns: list[Column] = field(default_factory=list)
    has_units_as_rows: bool = False  # as far as the arrays that are not square show
    has_rows_as_columns: bool = False  # the same, for the arrays of a batch
    ignored: dict[str, None] = field(default_factory=dict)
    nulls: int = 0  # cells such as null or n/a, which may stand for a value that is not finite
    restates_the_start: bool = False  # a page begins with the weights that it starts from


@dataclass(frozen=True, eq=False)
class Claims:
    """Parallel arrays, with an entry for each number."""

    source: Source
    column: Integers  # a place in the source's columns
    item: Integers  # its place in an array
    kind: Integers  # a place in KINDS
    layer: Integers
    first: Integers  # a weight's input; for a row's value its place in the batch, or UNPLACED
    unit: Integers
    sign: Floats  # what was written is sign × yours
    is_square: Flags  # from an array whose orientation its shape leaves open
    update: Integers
    row: Integers  # the row of the data that was named, or 0
    group: Integers  # the numbers of one group belong to the same row
    line: Integers
    text: Any
    yours: Floats
    digit: Floats  # the size of the last digit that counts

    def __len__(self) -> int:
        return len(self.column)

    def take(self, chosen: Any) -> "Claims":
        return Claims(self.source, *(getattr(self, each.name)[chosen] for each in fields(self)[1:]))

    @staticmethod
    def joined(parts: Sequence["Claims"]) -> "Claims":
        if len(parts) == 1:
            return parts[0]
        arrays = (np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(Claims)[1:])
        return Claims(parts[0].source, *arrays)

    def name(self, at: int) -> str:
        column = self.source.columns[self.column[at]]
        return column.item_name(int(self.item[at])) if isinstance(column, Array) else column.name

    def is_kind(self, *kinds: str) -> Flags:
        return np.asarray(np.array([kind in kinds for kind in KINDS])[self.kind])

    @cached_property
    def kinds(self) -> Collection[str]:
        return {KINDS[kind] for kind in np.flatnonzero(np.bincount(self.kind))}

    @cached_property
    def by_key(self) -> dict[Key, Integers]:
        """The places of the claims on each array of a record."""
        codes = self.layer * len(KINDS) + self.kind
        order = np.argsort(codes, kind="stable")
        parts = np.split(order, np.flatnonzero(np.diff(codes[order])) + 1) if len(self) else []
        return {(KINDS[self.kind[part[0]]], int(self.layer[part[0]])): part for part in parts}

    def by_update(self) -> Iterator[tuple[int, Integers]]:
        for update in np.unique(self.update).tolist():
            yield update, np.flatnonzero(self.update == update)

    def looked_up(self, record: Record, cases: Integers) -> Interval:
        """Each claim's value in a record, in its own case. It is NaN where the record has none."""
        found = Interval(np.full(len(self), np.nan), np.zeros(len(self)))
        for key, places in self.by_key.items():
            if key in record:
                found[places] = record[key][self.address(places, cases[places], record[key])]
        return found

    def in_each_case(self, record: Record, cases: int) -> Floats:
        """[case, claim]."""
        values = np.full((cases, len(self)), np.nan)
        for key, places in self.by_key.items():
            if key in record:
                values[:, places] = record[key][self.address(places, np.arange(cases)[:, None], record[key])]
        return values

    def address(self, places: Integers, cases: Any, array: Numbers) -> tuple[Any, Integers, Integers]:
        """An index into one array of a record. An array that all cases share has only one case."""
        cases = np.minimum(cases, array.shape[0] - 1)
        return cases, np.minimum(self.first[places], array.shape[1] - 1), self.unit[places]

    def is_bias(self, layout: Layout) -> Flags:
        inputs = np.array([len(block.sources) for block in layout.blocks])
        return np.asarray(self.is_kind(*OF_PARAMETERS) & (self.first == inputs[self.layer]))

    def is_padded(self, right: Floats) -> Flags:
        """Whether each has zeros at the end in place of the right value's digits."""
        is_off = self.gap(right) > self.digit / 10
        return np.asarray(is_off & np.strings.endswith(self.text, b"0") & (self.source.form == "typed"))

    def with_places(self, first: Integers) -> "Claims":
        return replace(self, first=first)

    def negated(self, chosen: Flags) -> "Claims":
        flip = np.where(chosen, -1.0, 1.0)
        return replace(self, yours=self.yours * flip, sign=self.sign * flip)

    def transposed(self, chosen: Flags) -> "Claims":
        first = np.where(chosen, self.unit, self.first)
        return replace(self, first=first, unit=np.where(chosen, self.first, self.unit))

    @property
    def is_unplaced(self) -> Flags:
        return np.asarray(self.is_kind(*OF_ROWS) & (self.first == UNPLACED))

    def gap(self, values: Floats) -> Floats:
        """How far each is from a value. Two that are not finite count as equal."""
        gap = np.abs(self.yours - values)
        if np.isfinite(gap).all():
            return np.asarray(gap)
        are_both_lost = ~np.isfinite(self.yours) & ~np.isfinite(values)
        return np.asarray(np.where(are_both_lost, 0.0, np.where(np.isnan(gap), np.inf, gap)))

    def equal(self, values: Floats) -> Flags:
        return np.asarray(self.gap(values) <= SAME * np.nan_to_num(np.abs(self.yours), posinf=0))

    def read_as(self, values: Floats, may_be_cut: bool, radius: Floats | float = 0.0) -> Flags:
        """Whether each is some value within the radius, rounded (or cut) at its last digit."""
        slack = SAME * np.nan_to_num(np.abs(self.yours), posinf=0) + radius
        gap = self.gap(values)
        is_rounded = gap <= self.digit / 2 + slack
        if not may_be_cut:
            return np.asarray(is_rounded)
        is_nearer_zero = (np.abs(self.yours) < np.abs(values)) & (self.yours * values >= 0)
        return np.asarray(is_rounded | (is_nearer_zero & (gap < self.digit + radius - SAME * np.abs(values))))
