"""The user's values, one by one, and whether each is a given number at the precision that it was typed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from .. import memory as c
from ..layout import Layout, Value
from ..machine import needs_of
from ..memory import Flags, Floats, Integers
from ..timeline import Timeline
from .sheets import Sheet

# Gives, for rising updates and some values, an array [variant, update, row of the batch, value].
Source = Callable[[Integers, Sequence[Value]], Floats]


@dataclass(frozen=True)
class Claims:
    """Parallel arrays, with an entry for each value that the user gave."""

    name: Integers  # a place in the list of names
    update: Integers
    row: Integers
    line: Integers
    text: Any
    yours: Floats
    unit: Floats  # the size of its last digit
    right: Floats
    place: Integers  # in the batch
    is_exact: Flags
    by_hand: Floats  # how far rounding in a hand calculation could carry it
    by_float32: Floats

    def __len__(self) -> int:
        return len(self.name)

    def take(self, chosen: Any) -> "Claims":
        return Claims(*(getattr(self, each.name)[chosen] for each in fields(self)))

    def joined(self, other: "Claims") -> "Claims":
        return Claims(
            *(np.concatenate([getattr(self, each.name), getattr(other, each.name)]) for each in fields(self))
        )

    @staticmethod
    def of(sheet: Sheet, names: list[str]) -> "Claims":
        """The sheet's new names are added to `names`."""
        names[:] = dict.fromkeys([*names, *sheet.names])
        places = {name: place for place, name in enumerate(names)}
        lines, columns = np.nonzero(sheet.texts != b"")
        texts, blank = sheet.texts[lines, columns], np.zeros(len(lines))
        return Claims(
            np.array([places[name] for name in sheet.names])[columns],
            sheet.updates[lines],
            sheet.rows[lines],
            sheet.lines[lines, columns],
            texts,
            sheet.values[lines, columns],
            _last_digit(texts),
            blank,
            blank.astype(np.int64),
            blank > 0,
            blank,
            blank,
        )

    def gap(self, values: Floats) -> Floats:
        return np.asarray(np.nan_to_num(np.abs(self.yours - values), nan=np.inf, posinf=np.inf))

    def reads_as(self, values: Floats, unit: Floats | None = None) -> Flags:
        """Whether each is the value rounded or cut at its last digit, give or take float64's own rounding."""
        unit = self.unit if unit is None else unit
        slack = 1e-13 * np.maximum(np.abs(self.yours), 1) * np.sqrt(self.update + 1)
        cut_off = (values - self.yours) * np.where(self.yours == 0, np.sign(values), np.sign(self.yours))
        is_near = (self.gap(values) <= unit / 2 + slack) | ((cut_off >= 0) & (cut_off < unit * (1 - 1e-9)))
        return np.asarray(np.where(np.isfinite(self.yours), is_near, ~np.isfinite(values)))

    def padded_unit(self) -> Floats:
        """The size of the last digit before any zeros at the end, where those may be padding.

        In 0.199561430 they may. In 0.500000000 they say that the value is a half.
        """
        mantissas = np.strings.replace(np.strings.partition(np.strings.lower(self.text), b"e")[0], b".", b"")
        digits = np.strings.lstrip(mantissas, b"+-0")
        kept = np.strings.str_len(np.strings.rstrip(digits, b"0"))
        zeros = np.strings.str_len(digits) - kept
        return np.asarray(
            self.unit * 10.0 ** np.where((kept >= 3) | (zeros <= kept), np.minimum(zeros, 30), 0)
        )

    def matches(self, values: Floats) -> Flags:
        return self.reads_as(values) | self.reads_as(values, self.padded_unit())

    def is_within_float64(self, values: Floats) -> Flags:
        """Whether each is off by no more than another order of float64 operations could make it."""
        return np.asarray(self.gap(values) <= self.by_float32 * 2.0**-22)

    def is_allowed(self, values: Floats) -> Flags:
        """Whether each is within rounding by hand or by float32 of the value."""
        return np.asarray(self.gap(values) <= self.reach)

    @property
    def reach(self) -> Floats:
        """The allowance, with the value's own rounding on top."""
        carried = np.maximum(self.by_hand, self.by_float32)
        return np.asarray(carried + np.minimum(self.unit / 2 + carried, self.unit * 0.999))

    def looked_up(self, names: Sequence[str], layout: Layout, source: Source) -> tuple[Floats, Integers]:
        """Each variant's value for each claim, and its place in the batch: the row given, or the nearest."""
        used, columns = np.unique(self.name, return_inverse=True)
        marks, lines = np.unique(self.update, return_inverse=True)
        values = [_value_in(layout, names[place]) for place in used.tolist()]
        is_of_rows = bool(needs_of(values) & (c.ROW_VALUES | c.AFTERWARDS))
        table = source(marks, values + [layout.value("row")] * is_of_rows)
        if table.shape[2] == 1:
            return table[:, lines, 0, columns], np.zeros((len(table), len(self)), np.int64)
        found, places = np.empty((len(table), len(self))), np.empty((len(table), len(self)), np.int64)
        for part in np.array_split(
            np.arange(len(self)), len(self) * table.shape[2] * len(table) // 2_000_000 + 1
        ):
            options = table[:, lines[part], :, columns[part]].transpose(1, 0, 2)
            gaps = np.nan_to_num(np.abs(options - self.yours[part, None]), nan=np.inf)
            is_named = table[0, lines[part], :, -1] == self.row[part, None]
            places[:, part] = np.where(is_named.any(axis=1), is_named.argmax(axis=1), gaps.argmin(axis=2))
            found[:, part] = np.take_along_axis(options, places[:, part, None], axis=2)[..., 0]
        return found, places

    def judged(self, names: Sequence[str], timeline: Timeline) -> "Claims":
        right, places = self.looked_up(names, timeline.layout, source_of(timeline))
        is_exact = self.reads_as(right[0])
        if len(doubtful := np.flatnonzero(~is_exact)):
            is_exact[doubtful] = self.take(doubtful).matches(right[0, doubtful])
        return replace(self, right=right[0], place=places[0], is_exact=is_exact)


def _value_in(layout: Layout, name: str) -> Value:
    """Under another convention a name may be missing: a layer's shared bias is then its first unit's."""
    if (value := layout.find(name)) is not None:
        return value
    prefix, digits = name.rstrip("0123456789"), name[len(name.rstrip("0123456789")) :]
    block = layout.blocks[min(int(digits or 1), len(layout.blocks)) - 1]
    return layout.find(f"{prefix}_{block.layer.units[0]}") or layout.value("update")


def _last_digit(texts: Any) -> Floats:
    ends, powers = np.strings.str_len(texts), np.zeros(len(texts))
    for letter in (b"e", b"E"):
        if len(scientific := np.flatnonzero(np.strings.find(texts, letter) >= 0)):
            mantissas, _, exponents = np.strings.partition(texts[scientific], letter)
            distinct, places = np.unique(exponents, return_inverse=True)
            ends[scientific], powers[scientific] = (
                np.strings.str_len(mantissas),
                distinct.astype(float)[places],
            )
    point = np.strings.find(texts, b".")
    return np.asarray(10.0 ** (powers - np.where(point < 0, 0, ends - point - 1)).clip(-320, 300))


def source_of(timeline: Timeline) -> Source:
    """The kernel's values. Past the end of the run they are NaN."""

    def source(marks: Integers, values: Sequence[Value]) -> Floats:
        batch = timeline.scenario.batch if needs_of(values) & (c.ROW_VALUES | c.AFTERWARDS) else 1
        table = np.full((1, len(marks), batch, len(values)), np.nan)
        reached = marks[marks <= timeline.reach(int(marks[-1]))]
        if len(reached):
            numbers, *columns = timeline.columns(
                [timeline.layout.value("update"), *values], reached, each_row=batch > 1
            )
            places = np.arange(len(numbers)) - np.searchsorted(numbers, numbers)
            table[0, np.searchsorted(marks, numbers), places] = np.column_stack(columns)
        return table

    return source
