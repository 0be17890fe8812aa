"""The calculations of one update, in order. There may be millions, so they are counted, not listed."""

from typing import NamedTuple

from ..run.update import Update


class Step(NamedTuple):
    kind: str
    layer: int = 0
    place: int = 0  # a unit's place in the layer, or a parameter's number
    row: int = 0  # a place in the batch


UNIT_KINDS = ("net", "out", "error", "signal", "again")
PARAMETER_KINDS = ("share", "grad", "delta")


class _Run(NamedTuple):
    kinds: tuple[str, ...]
    layer: int = 0
    places: range = range(1)

    @property
    def length(self) -> int:
        return len(self.kinds) * len(self.places)


class Steps:
    """For each row: net, out, error, loss, signal and, in a batch, its share of each gradient.
    Then the batch's loss, each grad and delta, the forward pass again, and the loss after.
    """

    def __init__(self, update: Update) -> None:
        blocks, self.rows = list(enumerate(update.layout.blocks)), len(update.rows)
        last, is_batch = len(blocks) - 1, update.scenario.batch > 1
        self._each_row: list[_Run] = []
        for layer, block in blocks:
            # A softmax output needs every net of its layer.
            groups = [("net",), ("out",)] if block.layer.activation == "softmax" else [("net", "out")]
            self._each_row += [_Run(kinds, layer, range(block.units)) for kinds in groups]
        self._each_row += [_Run(("error",), last, range(blocks[-1][1].units)), _Run(("loss",))]
        self._each_row += [_Run(("signal",), layer, range(block.units)) for layer, block in blocks[::-1]]
        self._each_row += [
            _Run(("share",), layer, block.parameters) for layer, block in blocks[::-1] if is_batch
        ]
        self._once = [_Run(("batch_loss",))] * is_batch
        self._once += [_Run(("grad", "delta"), layer, block.parameters) for layer, block in blocks[::-1]]
        self._once += [_Run(("again",), layer, range(block.units)) for layer, block in blocks if not is_batch]
        self._once.append(_Run(("loss_after",)))
        self.per_row = sum(run.length for run in self._each_row)
        self._length = (
            self.per_row * self.rows + sum(run.length for run in self._once) if update.number else 0
        )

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
