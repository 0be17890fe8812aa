"""What a user's number can be a value of, and where that lies in a replay's record."""

from dataclasses import dataclass, replace

import numpy as np

from ..common.arrays import Integers
from ..common.errors import InputError
from ..kernel.optimizers import OPTIMIZERS
from ..model.layout import Layout, Parameter, Unit

UNPLACED = -1  # for a row's value, whose place in the batch is yet to be found
OF_THE_RULE = tuple(dict.fromkeys(formula.name for rule in OPTIMIZERS for formula in rule.formulas[:-1]))
GIVEN = ("rows", "x", "target", "rate", "before")  # by the scenario: repeating one is no work
MEASURES = ("mse", "test_mse", "accuracy", "test_accuracy")
# In the order of computation.
KINDS = (
    *GIVEN,
    *("net", "out", "error", "unit_loss", "row_loss", "loss"),
    *("back", "slope", "signal", "path", "share", "share_sum"),
    *("grad", *OF_THE_RULE, "delta", "weight"),
    *("net_after", "out_after", "error_after", "unit_loss_after", "loss_after"),
    *("running_mse", *MEASURES),
)
OF_PARAMETERS = ("before", "grad", *OF_THE_RULE, "delta", "weight")
LOSSES = ("unit_loss", "row_loss", "loss", "unit_loss_after", "loss_after", "running_mse", *MEASURES)
OF_UPDATES = (*OF_PARAMETERS, "rate", "loss", "loss_after", "running_mse", *MEASURES)
OF_ROWS = tuple(kind for kind in KINDS if kind not in OF_UPDATES)
AFTER_THE_STEP = tuple(kind for kind in KINDS[KINDS.index("weight") :] if kind != "running_mse")


@dataclass(frozen=True)
class Quantity:
    """One number. A record holds it at [case, place in the batch or `source`, `unit`]."""

    name: str
    kind: str
    layer: int
    unit: int = 0
    source: int = 0
    sign: float = 1.0  # −1 where the record holds its opposite, as for a threshold
    place: int = UNPLACED  # in the batch
    is_square: bool = False  # an item of an array that may lie either way round

    @staticmethod
    def of_parameter(layout: Layout, kind: str, name: str, parameter: Parameter, unit: int) -> "Quantity":
        block = layout.blocks[parameter.layer]
        source = len(block.sources) if parameter.source is None else parameter.source
        if kind in OF_ROWS:
            return Quantity(name, kind, parameter.layer, source * block.units + unit, sign=parameter.sign)
        return Quantity(
            name, kind, parameter.layer, unit, source, 1.0 if kind.startswith("v") else parameter.sign
        )

    @staticmethod
    def of_unit(kind: str, name: str, unit: Unit, sign: float = 1.0) -> "Quantity":
        return Quantity(name, kind, unit.layer, unit.place, sign=sign)

    def as_kind(self, kind: str, name: str) -> "Quantity":
        return replace(self, kind=kind, name=name)

    def as_before(self) -> "Quantity":
        """A weight's value at the start of the update."""
        return self.as_kind("before", f"old {self.name}")

    @property
    def first(self) -> int:
        """Its index in a record, between the case and the unit."""
        return self.place if self.kind in OF_ROWS else self.source

    def transposed(self) -> "Quantity":
        if self.kind in OF_ROWS:
            return replace(self, place=self.unit, unit=self.place)
        return replace(self, source=self.unit, unit=self.source)


@dataclass(frozen=True)
class Array:
    """A whole layer's numbers, such as W1, in the shape that the user gave them."""

    name: str
    kind: str
    layer: int
    shape: tuple[int, ...]
    is_bias: bool = False
    sign: float = 1.0

    def item_name(self, item: int) -> str:
        if not self.shape:
            return self.name
        return f"{self.name}[{', '.join(map(str, np.unravel_index(item, self.shape)))}]"

    def width(self, layout: Layout) -> int:
        """The length of its last axis, as a record holds it."""
        return {"x": len(layout.inputs), "rows": 1}.get(self.kind, layout.blocks[self.layer].units)

    def places(self, layout: Layout, batch_sizes: set[int]) -> tuple[Integers, Integers, bool]:
        """Each item's source (or place in the batch) and unit, and whether those could be swapped."""
        block = layout.blocks[self.layer]
        width = self.width(layout)
        if self.is_bias:
            width = block.biases if np.prod(self.shape) == block.biases else width
            heights = {1}
        else:
            heights = {len(block.sources)} if self.kind in OF_PARAMETERS else batch_sizes
        items = np.arange(int(np.prod(self.shape)))
        for height in heights:
            is_flat = min(height, width) == 1 and len(items) == height * width == max(self.shape, default=1)
            if self.shape == (height, width) or is_flat:
                first = items // width + (len(block.sources) if self.is_bias else 0)
                return first, items % width, height == width > 1
            if self.shape == (width, height):
                return items % height, items // height, False
        given = "×".join(map(str, self.shape)) or "one number"
        raise InputError(f"{self.name} is {given}, and the scenario's is {max(heights)}×{width}.")


Column = Quantity | Array


def array_name(kind: str, layer: int, is_bias: bool) -> str:
    """W1, b1, dW1, Δb1 and so on."""
    prefix = {"grad": "d", "delta": "Δ"}.get(kind, "")
    return f"{prefix}{'b' if is_bias else 'W'}{layer + 1}"
