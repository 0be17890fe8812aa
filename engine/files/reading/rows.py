"""The rows of `data` and `test` that are not a table: one by one, or all at once."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...common.arrays import Floats, frozen_array
from ...common.errors import InputError, counted, quoted
from ...model.parts import Rows
from ...model.scenario import Scenario
from .npy import MOST_NUMBERS, ArrayFiles, refuse_unless_finite, shape_of
from .schema import AllRowsSpec, ArrayFileSpec, RowSpec
from .tree import Array, key_in
from .validation import Report


@dataclass(frozen=True)
class RowReader:
    key: str  # data or test
    outputs: int
    files: ArrayFiles
    report: Report

    def read(self, given: Any, inputs: int | None = None, named: int = 0) -> Rows:
        """The rows without their features. Unless `inputs` is known, the rows and the names decide it."""
        if isinstance(given, list):
            return self._one_by_one(given, inputs or self._usual_width(given, named))
        rows = None
        with self.report.at(self.key):
            if isinstance(given, Array):
                rows = self._side_by_side(given.values, inputs)
            else:
                rows = self._all_at_once(given, inputs)
        if rows is None:
            self.report.stop_if_any()
        assert rows is not None
        return rows

    def _refuse_too_many(self, count: int, inputs: int) -> None:
        if count * (inputs + self.outputs) > MOST_NUMBERS:
            self.report.add(
                [self.key], f"These rows and their features are more than {MOST_NUMBERS:,} numbers."
            )
            self.report.stop_if_any()

    def with_features(self, rows: Rows, scenario: Scenario) -> Rows:
        self._refuse_too_many(len(rows), len(scenario.inputs))
        return Rows(scenario.with_features(rows.x), rows.targets)

    def _no_targets(self, count: int) -> Floats:
        return frozen_array(np.full((count, self.outputs), np.nan))

    # One by one

    def _usual_width(self, rows: list[Any], named: int) -> int:
        """The number of inputs. A row that differs from the names or from most rows is the one at fault."""
        widths = Counter(
            len(row.x) if isinstance(row, RowSpec) else max(len(row) - self.outputs, 1) for row in rows
        )
        return named if named in widths else widths.most_common(1)[0][0]

    def _one_by_one(self, rows: list[Any], inputs: int) -> Rows:
        self._refuse_too_many(len(rows), inputs)
        x = np.ones((len(rows), inputs))
        targets = np.full((len(rows), self.outputs), np.nan)
        for place, row in enumerate(rows):
            if isinstance(row, RowSpec):
                self._fill_from_keys(row, place, x[place], targets[place])
            else:
                self._fill_from_list(row, place, x[place], targets[place])
        return Rows(frozen_array(x), frozen_array(targets))

    def _fill_from_keys(self, row: RowSpec, place: int, x: Floats, target: Floats) -> None:
        if len(row.x) == len(x):
            x[:] = row.x
        else:
            cause = f"It has {counted(len(row.x), 'number')} for {counted(len(x), 'input')}."
            self.report.add([self.key, place, "x"], cause)
        if row.target is None:
            if self.key == "data":
                self.report.add([self.key, place], "'target' is missing.")
        elif len(row.target) == self.outputs:
            target[:] = row.target
        else:
            cause = f"It has {counted(len(row.target), 'number')} for {counted(self.outputs, 'output unit')}."
            self.report.add([self.key, place, "target"], cause)

    def _fill_from_list(self, row: list[float], place: int, x: Floats, target: Floats) -> None:
        if len(row) == len(x) + self.outputs:
            x[:] = row[: len(x)]
            target[:] = row[len(x) :]
        elif len(row) == len(x) and self.key == "test":
            x[:] = row
        else:
            self.report.add(
                [self.key, place], f"It has {counted(len(row), 'number')} {self._row_need(len(x))}"
            )

    def _row_need(self, inputs: int) -> str:
        return f"for {counted(inputs, 'input')} and then {counted(self.outputs, 'target')}."

    def _side_by_side(self, table: Floats, inputs: int | None) -> Rows:
        """An array of plain rows."""
        refuse_unless_finite(table, "It")
        width = table.shape[1]
        inputs = inputs or max(width - self.outputs, 1)
        if width == inputs + self.outputs:
            return Rows(frozen_array(table[:, :inputs]), frozen_array(table[:, inputs:]))
        if width == inputs and self.key == "test":
            return Rows(table, self._no_targets(len(table)))
        raise InputError(f"Each row has {counted(width, 'number')} {self._row_need(inputs)}")

    # All at once

    def _all_at_once(self, given: AllRowsSpec, inputs: int | None) -> Rows | None:
        x = self._array(given.x, "x")
        targets = None if given.target is None else self._array(given.target, "target")
        if x is None or (targets is None and given.target is not None):
            return None
        if targets is None and self.key == "data":
            raise InputError("'target' is missing.")
        are_columns = False
        if targets is not None:
            are_columns = isinstance(given.target, ArrayFileSpec) and self._is_transposed(targets)
            targets = self._as_targets(targets.T if are_columns else targets)
        count = None if targets is None else len(targets)
        if isinstance(given.x, ArrayFileSpec) and _has_rows_in_columns(x, count, inputs, are_columns):
            x = x.T
        x = frozen_array(x.reshape(len(x), -1))
        if count is not None and len(x) != count:
            hint = " A single row needs two pairs of brackets, as in x: [[0, 1]]." if count == 1 else ""
            raise InputError(f"'x' has {counted(len(x), 'row')}, and 'target' has {count:,}.{hint}")
        if inputs and x.shape[1] != inputs:
            raise InputError(
                f"Each row of 'x' has {counted(x.shape[1], 'number')} for {counted(inputs, 'input')}."
            )
        return Rows(x, self._no_targets(len(x)) if targets is None else targets)

    def _is_transposed(self, targets: Floats) -> bool:
        return targets.ndim == 2 and targets.shape[0] == self.outputs != targets.shape[1]

    def _as_targets(self, targets: Floats) -> Floats:
        rows = targets.reshape(len(targets), -1)
        if rows.shape[1] == self.outputs:
            return frozen_array(rows)
        cause = (
            f"The shape of 'target' is {shape_of(rows)}, and each row needs a number "
            f"for each of {counted(self.outputs, 'output unit')}."
        )
        if rows.shape[1] == 1 and np.isin(rows, np.arange(self.outputs)).all():
            cause += f" For class numbers, give numpy.eye({self.outputs})[target]."
        raise InputError(cause)

    def _array(self, given: Any, key: str) -> Floats | None:
        """None where a problem was reported."""
        with self.report.at(self.key, key):
            if isinstance(given, ArrayFileSpec):
                return np.atleast_1d(self.files.read(given.file))
            if isinstance(given, Array):
                refuse_unless_finite(given.values, "It")
                return given.values
            return self._typed_array(given, key)
        return None

    def _typed_array(self, rows: list[list[float]], key: str) -> Floats | None:
        usual = max(Counter(map(len, rows)).most_common(1)[0][0], 1)
        if key == "target" and any(len(row) == self.outputs for row in rows):
            usual = self.outputs
        wrong = [place for place, row in enumerate(rows) if len(row) != usual]
        for place in wrong:
            cause = f"It has {counted(len(rows[place]), 'number')}, and the rows need {usual:,}."
            self.report.add([self.key, key, place], cause)
        return None if wrong else frozen_array(rows)


def _has_rows_in_columns(x: Floats, count: int | None, inputs: int | None, like_targets: bool) -> bool:
    """Whether a file of inputs has a column for each row, as many programs keep them."""
    if x.ndim != 2:
        return False
    if count is None:
        return bool(x.shape[0] == inputs != x.shape[1])
    return bool(x.shape[1] == count and (x.shape[0] != count or like_targets))


def refuse_spaced_numbers(report: Report) -> None:
    """100 200 is one number with its thousands set apart, unless every row looks like several."""
    rows = report.tree[key_in(report.tree, "data")]
    path: list[Any] = ["data", 0, "x"]
    if isinstance(rows, dict):
        rows = rows[key_in(rows, "x")]
        path = ["data", "x", 0]
    if not isinstance(rows, list):
        return
    inputs = [row[key_in(row, "x")] if isinstance(row, dict) else row for row in rows]
    texts = [str(x[0] if isinstance(x, list) and x else x) for x in inputs]
    if all(re.fullmatch(r"[-+−]?[0-9]{1,3}( [1-9][0-9]{2})+", text) for text in texts):
        several = texts[0].replace(" ", ", ")
        one = texts[0].replace(" ", "")
        report.add(path, f"{quoted(texts[0])} could mean [{several}] or {one}. Write one of those.")
