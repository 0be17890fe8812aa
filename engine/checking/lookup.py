"""Finds logged inputs among the data's rows, though they may have been rounded."""

from functools import cached_property

import numpy as np

from ..common.arrays import Floats, Integers
from ..model.parts import Rows

_SAME_TARGET = 1e-3  # as a share, or absolute; targets may have been rounded too
_SUM_NOISE = 1e-9  # as a share of a sum's terms


class _Index:
    """Rows sorted by a weighted sum. Similar rows have similar sums, so few need comparing."""

    def __init__(self, table: Floats) -> None:
        self.table = table
        self.weights = np.random.RandomState(0).uniform(1, 2, table.shape[1])
        sums = table @ self.weights
        self.order = np.argsort(sums, kind="stable")
        self.sums = sums[self.order]

    def near(self, rows: Floats, slack: Floats) -> list[Integers]:
        """For each of these rows, the table's that lie within the slack in every column."""
        sums = rows @ self.weights
        reach = (slack + _SUM_NOISE * np.abs(rows)) @ self.weights
        starts = self.sums.searchsorted(sums - reach)
        ends = self.sums.searchsorted(sums + reach, "right")
        found = []
        for row, room, start, end in zip(rows, slack, starts, ends, strict=True):
            others = self.order[start:end]
            found.append(others[(np.abs(self.table[others] - row) <= room).all(axis=1)])
        return found


class RowLookup:
    def __init__(self, data: Rows) -> None:
        self.data = data

    @cached_property
    def _inputs(self) -> _Index:
        return _Index(self.data.x)

    @cached_property
    def _targets(self) -> _Index:
        return _Index(np.unique(self.data.targets, axis=0))

    def rows_of(self, x: Floats, slack: Floats, targets: Floats | None) -> Integers | None:
        """None unless the data has them all. The targets decide between rows with the same inputs."""
        rows = []
        for place, options in enumerate(self._inputs.near(x, slack)):
            if not len(options):
                return None
            if len(options) > 1:
                gaps = np.abs(self.data.x[options] - x[place]).sum(axis=1)
                if targets is not None:
                    gaps += np.abs(self.data.targets[options] - targets[place]).sum(axis=1)
                options = options[gaps == gaps.min()]
            rows.append(options[0])
        return np.array(rows)

    def has_targets(self, targets: Floats) -> bool:
        """Whether each is the target of some row."""
        return all(map(len, self._targets.near(targets, _SAME_TARGET * np.maximum(np.abs(targets), 1))))
