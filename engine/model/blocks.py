"""Where each layer stands among the nodes, the kernel's weights and the parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .parts import Layer


class Unit(NamedTuple):
    name: str
    layer: int
    place: int  # in its layer
    node: int


@dataclass(frozen=True)
class Block:
    """One layer's share of the nodes, the kernel's weights and the names."""

    layer: Layer
    sources: tuple[str, ...]
    first_input: int
    first_weight: int
    named_before: int  # how many of w1, w2, … the earlier layers have
    first_parameter: int

    @property
    def units(self) -> int:
        return len(self.layer.units)

    @property
    def first_unit(self) -> int:
        return self.first_input + len(self.sources) + 1

    @property
    def nodes(self) -> slice:
        return slice(self.first_unit, self.first_unit + self.units)

    @property
    def input_nodes(self) -> slice:
        """With the constant 1."""
        return slice(self.first_input, self.first_unit)

    @property
    def weights(self) -> int:
        return len(self.sources) * self.units

    @property
    def end_of_weights(self) -> int:
        """Among the kernel's weights, where every unit has a place for a bias."""
        return self.first_weight + self.weights + self.units

    @property
    def biases(self) -> int:
        if self.layer.bias is None:
            return 0
        return 1 if self.layer.shared_bias else self.units

    @property
    def shares_its_bias(self) -> bool:
        return self.layer.shared_bias and self.units > 1

    @property
    def parameters(self) -> range:
        return range(self.first_parameter, self.first_parameter + self.weights + self.biases)

    def matrix(self, weights: Any) -> Any:
        """A view of the kernel's weights: a row for each input and the bias, a column for each unit."""
        return weights[self.first_weight : self.end_of_weights].reshape(-1, self.units)


def blocks_of(inputs: tuple[str, ...], layers: Sequence[Layer]) -> list[Block]:
    """Each begins where the one before it ends."""
    blocks = [Block(layers[0], inputs, first_input=0, first_weight=0, named_before=0, first_parameter=0)]
    for layer in layers[1:]:
        below = blocks[-1]
        block = Block(
            layer,
            sources=below.layer.units,
            first_input=below.first_unit,
            first_weight=below.end_of_weights,
            named_before=below.named_before + below.weights,
            first_parameter=below.parameters.stop,
        )
        blocks.append(block)
    return blocks
