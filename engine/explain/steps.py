"""The calculations of one update, in order. There may be millions, so they are counted, not listed."""

from collections.abc import Iterator
from typing import NamedTuple

from ..kernel.optimizers import OPTIMIZERS
from ..run.update import Update


class Step(NamedTuple):
    kind: str
    layer: int = 0
    place: int = 0  # a unit's place in the layer, or a parameter's number
    row: int = 0  # a place in the batch


UNIT_KINDS = ("net", "out", "error", "signal", "again")
_RULE_KINDS = dict.fromkeys(formula.name for optimizer in OPTIMIZERS for formula in optimizer.formulas)
PARAMETER_KINDS = ("share", "grad", *_RULE_KINDS)
_JOINED_TO_THE_NEXT = (("net",), ("error",))  # in matrix notation: to the softmax, and to the loss


def rule_kinds(update: Update) -> tuple[str, ...]:
    """The optimiser's calculations for each parameter, which end with "delta"."""
    return tuple(formula.name for formula in update.scenario.train.rule.formulas)


class _Run(NamedTuple):
    kinds: tuple[str, ...]
    layer: int = 0
    places: range = range(1)

    @property
    def length(self) -> int:
        return len(self.kinds) * len(self.places)


def _forward(update: Update) -> list[_Run]:
    runs = []
    for layer, block in enumerate(update.layout.blocks):
        # A softmax output needs every net of its layer.
        groups = [("net",), ("out",)] if block.layer.function.sums_to_one else [("net", "out")]
        runs += [_Run(kinds, layer, range(block.units)) for kinds in groups]
    return [*runs, _Run(("error",), layer, range(block.units)), _Run(("loss",))]


class Steps:
    """For each row: net, out, error, loss, signal and, in a batch, its share of each gradient.
    Then the batch's loss, each parameter from its grad to its delta, the forward pass again, and the loss
    after. At a rate of 0 it ends with the loss.
    """

    def __init__(self, update: Update) -> None:
        self.rows = len(update.rows)
        is_batch = update.scenario.batch > 1
        self._each_row = _forward(update)
        self._once = [_Run(("batch_loss",))] if is_batch else []
        if not update.scenario.train.is_forward_only:
            self._add_the_learning(update, is_batch)
        self.per_row = sum(run.length for run in self._each_row)
        self._length = (
            self.per_row * self.rows + sum(run.length for run in self._once) if update.number else 0
        )

    def _add_the_learning(self, update: Update, is_batch: bool) -> None:
        forward = list(enumerate(update.layout.blocks))
        backward = forward[::-1]
        self._each_row += [_Run(("signal",), layer, range(block.units)) for layer, block in backward]
        self._once += [
            _Run(("grad", *rule_kinds(update)), layer, block.parameters) for layer, block in backward
        ]
        if is_batch:
            self._each_row += [_Run(("share",), layer, block.parameters) for layer, block in backward]
        else:
            self._once += [_Run(("again",), layer, range(block.units)) for layer, block in forward]
        self._once.append(_Run(("loss_after",)))

    def layer_stop(self, index: int, direction: int) -> int:
        """The nearest place before or after this one at which matrix notation stops.

        It lies outside the update if there is no such place.
        """
        row = min(max(index, 0) // self.per_row, self.rows)
        stops = [stop for each in (row - 1, row, row + 1) for stop in self._stops_of_row(each)]
        if direction > 0:
            return next((stop for stop in stops if stop > index), self._length)
        return max((stop for stop in stops if stop < index), default=-1)

    def layer_stops(self) -> Iterator[int]:
        for row in range(self.rows + 1 if self._length else 0):
            yield from self._stops_of_row(row)

    def _stops_of_row(self, row: int) -> Iterator[int]:
        """The end of each layer's group. What follows the last row counts as one more row."""
        if not 0 <= row <= self.rows:
            return
        start = row * self.per_row
        for run in self._each_row if row < self.rows else self._once:
            if run.kinds[0] == "grad":
                yield start  # here the layer's gradients are shown, and none of its weights has moved
            start += run.length
            if run.kinds not in _JOINED_TO_THE_NEXT:
                yield start - 1

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: int) -> Step:
        row = min(index // self.per_row, self.rows)
        index -= row * self.per_row
        for run in self._each_row if row < self.rows else self._once:
            if 0 <= index < run.length and self._length:
                place, kind = divmod(index, len(run.kinds))
                return Step(run.kinds[kind], run.layer, run.places[place], min(row, self.rows - 1))
            index -= run.length
        raise IndexError(index)

    def index(self, step: Step) -> int:
        for runs, row in ((self._each_row, step.row), (self._once, self.rows)):
            index = row * self.per_row
            for run in runs:
                if step.kind in run.kinds and run.layer == step.layer and step.place in run.places:
                    return index + run.places.index(step.place) * len(run.kinds) + run.kinds.index(step.kind)
                index += run.length
        return self._length - 1
