"""The batches that a log names for its updates. They take the place of the scenario's own."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..common.arrays import Floats, Integers, frozen_array
from ..common.errors import InputError, Problem
from ..model.parts import Rows
from ..model.scenario import Scenario
from . import precision
from .claims import Claims
from .lookup import RowLookup
from .quantities import UNPLACED
from .rounding import FLOAT32_BIT

_COARSEST_DIGIT = 0.01  # a logged 1 or 0.5 is that very number, and not any that rounds to it


@dataclass(frozen=True, eq=False, slots=True)
class OwnBatch:
    rows: Integers  # of the data, from 0; all 0 where the batch is `given`
    given: Rows | None = None  # for rows that the scenario does not have

    def of(self, x: Floats, targets: Floats) -> Rows:
        """Its inputs and targets, where these are the data's."""
        return self.given or Rows(frozen_array(x[self.rows]), frozen_array(targets[self.rows]))

    def holds_the_same(self, other: "OwnBatch") -> bool:
        if self.given and other.given:
            return np.array_equal(self.given.x, other.given.x)
        return self.given is other.given and sorted(self.rows.tolist()) == sorted(other.rows.tolist())


class OwnBatches:
    """By update. They are added as the log is read, ahead of the updates that need them."""

    def __init__(self) -> None:
        self.named: dict[int, OwnBatch] = {}
        self.adopted: list[int] = []  # rising: the updates whose batch is not the scenario's
        self.has_other_rows = False  # and not just the same ones in another order

    def __bool__(self) -> bool:
        return bool(self.adopted)

    def add(self, named: dict[int, OwnBatch], planned: Integers) -> None:
        """`planned` has the scenario's rows for each of these updates, padded with −1."""
        adopted = set()
        for (update, batch), padded in zip(named.items(), planned.tolist(), strict=True):
            own = batch.rows.tolist()
            usual = [row for row in padded if row >= 0]
            if update and (batch.given or own != usual):
                adopted.add(update)
                self.has_other_rows |= bool(batch.given) or sorted(own) != sorted(usual)
        self.named |= named
        self.adopted = sorted(adopted.union(self.adopted))

    def between(self, done: int, last: int) -> list[int]:
        """The adopted updates after `done`, up to `last`."""
        return self.adopted[bisect_right(self.adopted, done) : bisect_right(self.adopted, last)]

    def at(self, update: int) -> OwnBatch | None:
        return self.named[update] if self.between(update - 1, update) else None

    def shifted(self, by: int) -> "OwnBatches":
        """The same batches under other update numbers."""
        moved = OwnBatches()
        moved.named = {update + by: batch for update, batch in self.named.items()}
        moved.adopted = sorted(update for update in moved.named if update > 0)
        return moved

    @property
    def foreign(self) -> int:
        """How many batches have rows that the scenario does not."""
        return sum(self.named[update].given is not None for update in self.adopted)

    def is_stuck(self, scenario: Scenario) -> bool:
        """Whether several updates all name one batch, though the data has more to give."""
        batches = [batch for update, batch in self.named.items() if update]
        if not self.has_other_rows or len(batches) < 2:
            return False
        first = batches[0]
        if first.given:
            has_more = scenario.updates_per_epoch > 1
        else:
            has_more = len(np.unique(first.rows)) < len(scenario.data)
        return has_more and all(first.holds_the_same(batch) for batch in batches[1:])

    def unused_rows(self, scenario: Scenario) -> int:
        """Of the data's, where the log names every update's batch, and enough of them for an epoch."""
        batches = [batch for update, batch in self.named.items() if update]
        if self.foreign or len(batches) < max(self.named):
            return 0
        rows = np.concatenate([batch.rows for batch in batches])
        return len(scenario.data) - len(np.unique(rows)) if len(rows) >= len(scenario.data) else 0


def names_batches(claims: Claims) -> bool:
    """On a typed page, inputs restate the question. So they are only compared with it."""
    is_from_an_array = claims.is_kind("rows", "x") & (claims.first != UNPLACED)
    return claims.source.form != "typed" and bool(is_from_an_array.any())


def batches_in(claims: Claims, lookup: RowLookup) -> dict[int, OwnBatch]:
    """`claims` holds whole updates, with square arrays turned the right way."""
    if not names_batches(claims):
        return {}
    claims = claims.take(claims.is_kind("rows", "x", "target"))
    digit = precision.as_printed(claims, precision.digits_of(claims)).digit
    slack = np.minimum(digit, _COARSEST_DIGIT) / 2 + FLOAT32_BIT * np.abs(claims.yours)
    data = lookup.data
    numbers = _tables(claims, "rows", 1, claims.yours)
    inputs = _tables(claims, "x", data.x.shape[1], claims.yours)
    input_slacks = _tables(claims, "x", data.x.shape[1], slack)
    targets = _tables(claims, "target", data.targets.shape[1], claims.yours)
    _refuse_unknown_rows(claims.take(claims.is_kind("rows")), len(data))
    batches = {update: OwnBatch(table[:, 0].astype(np.int64) - 1) for update, table in numbers.items()}
    for update, x in inputs.items():
        if update not in batches and (
            batch := _batch_of(x, input_slacks[update], targets.get(update), lookup)
        ):
            batches[update] = batch
    return batches


def _batch_of(x: Floats, slack: Floats, targets: Floats | None, lookup: RowLookup) -> OwnBatch | None:
    """Rows that the scenario has are taken from it, so that targets which have come apart from them show."""
    if targets is not None and len(targets) != len(x):
        targets = None
    rows = lookup.rows_of(x, slack, targets)
    if rows is not None and (targets is None or lookup.has_targets(targets)):
        return OwnBatch(rows)
    if targets is None:
        return None
    return OwnBatch(np.zeros(len(x), np.int64), Rows(frozen_array(x), frozen_array(targets)))


def _refuse_unknown_rows(numbers: Claims, count: int) -> None:
    values = numbers.yours
    is_a_row = (values >= 1) & (values <= count) & (values == np.round(values))
    if not is_a_row.all():
        at = int(is_a_row.argmin())
        cause = f"There is no row {numbers.text[at].decode()}: `rows` counts from 1, up to {count:,}."
        raise InputError(Problem(cause, numbers.source.file, int(numbers.line[at])))


def _tables(claims: Claims, kind: str, width: int, values: Floats) -> dict[int, Floats]:
    """[row, column] for each update that gives the whole of this kind of array."""
    tables = {}
    for update, places in _by_update(claims, kind):
        # A single number, such as the target of a batch of one, has no place yet.
        rows = np.maximum(claims.first[places], 0)
        table = np.full((rows.max() + 1, width), np.nan)
        table[rows, claims.unit[places]] = values[places]
        is_a_batch = kind == "target" or claims.first[places].min() != UNPLACED
        if is_a_batch and np.isfinite(table).all():
            tables[update] = table
    return tables


def _by_update(claims: Claims, kind: str) -> Iterator[tuple[int, Integers]]:
    places = np.flatnonzero(claims.is_kind(kind))
    places = places[np.argsort(claims.update[places], kind="stable")]
    updates, starts = np.unique(claims.update[places], return_index=True)
    yield from zip(updates.tolist(), np.split(places, starts[1:]), strict=False)
