"""Rows from a data file, or scaled ones: the held-out share, the scaling, and the way back to their units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..common.arrays import Floats, frozen_array
from ..common.errors import InputError, did_you_mean, listed, quoted
from ..common.numbers import read_number
from .parts import Rows

NO_FILE = Path()  # the path of rows that are typed in the scenario itself
GAP = "(missing)"  # the category of a cell that is missing
_TYPED_GAPS = ("?", "na", "missing", GAP)


@dataclass(frozen=True)
class Field:
    """A column as the file has it. One with categories becomes an input for each."""

    name: str
    categories: tuple[str, ...] = ()
    fill: float | None = None  # stands in for a missing number, where gaps are filled

    def encode(self, typed: str) -> list[float]:
        word = typed.strip()
        is_gap = word.casefold() in _TYPED_GAPS
        if not self.categories:
            return [self.fill if is_gap and self.fill is not None else read_number(typed)]
        matches = [category for category in self.categories if category.casefold() == word.casefold()]
        if word in matches:
            matches = [word]
        if not matches and is_gap and GAP in self.categories:
            matches = [GAP]
        if len(matches) > 1:
            raise InputError(f"In {self.name} letter case matters. Choose from {listed(matches, 'or')}.")
        if not matches:
            raise InputError(f"{self.name} has no {quoted(typed)}. {did_you_mean(typed, self.categories)}")
        return [float(category == matches[0]) for category in self.categories]


@dataclass(frozen=True, eq=False)
class Scaling:
    """scaled = (value − centre) / spread, column by column."""

    centre: Floats | float = 0.0
    spread: Floats | float = 1.0

    @staticmethod
    def fitted(kind: str, rows: Floats, scaled: Sequence[bool]) -> "Scaling":
        if kind == "none":
            return Scaling()
        with np.errstate(all="ignore"):
            low = rows.min(axis=0)
            width = np.ptp(rows, axis=0)
            centre, spread = (rows.mean(axis=0), rows.std(axis=0)) if kind == "standard" else (low, width)
        centre = np.where(width > 0, centre, low)  # a constant column becomes exactly 0
        return Scaling(
            np.where(scaled, centre, 0.0), np.where(np.logical_and(scaled, width > 0), spread, 1.0)
        )

    def apply(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            scaled = values - self.centre
            scaled /= self.spread
        return frozen_array(scaled)

    def undo(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return values * self.spread + self.centre


@dataclass(frozen=True, eq=False)
class Dataset:
    path: Path
    fields: tuple[Field, ...]
    inputs: tuple[str, ...]
    classes: tuple[str, ...]  # none for a numeric target
    rows: Rows  # unscaled, with NaN for a number that is to be filled in
    left_out: tuple[int, ...]  # lines with missing values
    scale: str
    scale_target: bool
    test_share: float
    x_scaling: Scaling = Scaling()
    target_scaling: Scaling = Scaling()
    fills_gaps: bool = False
    totals: tuple[int, ...] = ()  # lines that were left out as they sum up the others

    @staticmethod
    def of_typed_rows(inputs: tuple[str, ...], rows: Rows, scale: str) -> "Dataset":
        given = Rows(rows.x[:, : len(inputs)], rows.targets)
        return Dataset(NO_FILE, tuple(map(Field, inputs)), inputs, (), given, (), scale, False, 0.0)

    @property
    def has_file(self) -> bool:
        return self.path != NO_FILE

    def split(self, seed: int) -> tuple["Dataset", Rows, Rows]:
        """This dataset with fills and scaling fitted on the training rows; those rows; the test rows."""
        count = len(self.rows)
        held = np.zeros(count, np.bool_)
        if self.test_share:
            size = min(max(round(count * self.test_share), 1), count - 1)
            held[np.random.RandomState([seed, 1]).permutation(count)[:size]] = True
        training = Rows(self.rows.x[~held], self.rows.targets[~held])
        test = Rows(self.rows.x[held], self.rows.targets[held])
        fields = _fill_gaps(self.fields, training.x, test.x) if self.fills_gaps else self.fields
        is_number = [not field.categories for field in self.fields for _ in field.categories or [0]]
        is_target_scaled = self.scale_target and not self.classes
        target_scale = self.scale.replace("none", "standard") if is_target_scaled else "none"
        fitted = replace(
            self,
            fields=fields,
            x_scaling=Scaling.fitted(self.scale, training.x, is_number),
            target_scaling=Scaling.fitted(target_scale, training.targets, [True]),
        )
        return fitted, fitted.scaled(training), fitted.scaled(test)

    def scaled(self, rows: Rows) -> Rows:
        return Rows(
            self.x_scaling.apply(rows.x[:, : len(self.inputs)]), self.target_scaling.apply(rows.targets)
        )


def _fill_gaps(fields: Sequence[Field], training: Floats, test: Floats) -> tuple[Field, ...]:
    """Writes the median of the training rows into each gap, and gives the fields with their fills."""
    fitted = []
    place = 0
    for field in fields:
        if field.categories:
            fitted.append(field)
        else:
            known = training[~np.isnan(training[:, place]), place]
            with np.errstate(all="ignore"):
                fill = float(np.median(known)) if len(known) else 0.0
            for rows in (training, test):
                rows[np.isnan(rows[:, place]), place] = fill
            fitted.append(replace(field, fill=fill))
        place += len(field.categories) or 1
    return tuple(fitted)
