"""A sum of products, in one form however the script wrote it."""

from dataclasses import dataclass, field

from ...common.arrays import Floats
from ..tape import Operation, Value

MOST_ADDENDS = 2  # a bias, and then perhaps a target


@dataclass(frozen=True)
class Addend:
    """What is added to a sum of products. A threshold that it is compared with counts as subtracted."""

    values: Floats  # with its sign, for each result
    size: int  # how many numbers the script has for it
    operation: Operation
    side: int

    @property
    def name(self) -> str:
        return self.operation.place.site.name(self.side)


@dataclass(eq=False)
class WeightedSum:
    """left @ right, and what is added to it."""

    first: Operation  # the first product
    end: int
    left: Floats
    right: Floats
    products: Floats
    total: Value  # so far, in the script's own shape
    addends: list[Addend] = field(default_factory=list)
    is_turned: bool = False  # `total` is the transpose of `products`
