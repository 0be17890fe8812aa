"""An update's recorded values as matrices, under the names and signs of today's courses.

W has a row for each unit. A vector is a column. δ is ∂L/∂z, which is the opposite of the kernel's signal.
"""

from typing import NamedTuple

import numpy as np

from ..common.arrays import Floats, without_negative_zero
from ..model.layout import Block
from .terms import Matrix, Symbol
from .units import Row

_LATEX_LETTERS = {"δ": r"\delta", "θ": r"\theta"}
_LETTERS = {"net": "z", "out": "a", "signal": "δ"}


def of_layer(letter: str, layer: int) -> Symbol:
    """Layers count from 1."""
    return Symbol(f"{letter}{layer + 1}", f"{_LATEX_LETTERS.get(letter, letter)}_{{{layer + 1}}}")


def column(values: Floats, name: Symbol) -> Matrix:
    return Matrix(np.asarray(without_negative_zero(values[:, None])), name)


def transposed(matrix: Matrix) -> Matrix:
    name = matrix.symbol
    return Matrix(matrix.cells.T, Symbol(f"{name.text}ᵀ", rf"{name.latex}^{{\top}}"))


def vector(row: Row, kind: str, layer: int) -> Matrix:
    """A layer's z, a or δ, from the kernel's "net", "out" or "signal"."""
    values = row.section(kind)[row.layout.blocks[layer].nodes]
    return column(-values if kind == "signal" else values, of_layer(_LETTERS[kind], layer))


def inputs(row: Row, layer: int) -> Matrix:
    if layer > 0:
        return vector(row, "out", layer - 1)
    return column(row.section("out")[: len(row.layout.inputs)], Symbol("x", "x"))


def targets(row: Row) -> Matrix:
    return column(row.section("target"), Symbol("y", "y"))


class Part(NamedTuple):
    """A layer's weights, or its biases."""

    block: Block
    layer: int
    is_bias: bool

    @property
    def is_threshold(self) -> bool:
        return self.is_bias and bool(self.block.layer.threshold)

    @property
    def is_shared(self) -> bool:
        return self.is_bias and self.block.shares_its_bias

    @property
    def symbol(self) -> Symbol:
        if self.is_threshold:
            return of_layer("θ", self.layer)
        return of_layer("b" if self.is_bias else "W", self.layer)

    def matrix(self, values: Floats, name: Symbol | None = None, *, is_signed: bool = True) -> Matrix:
        """Its share of an array that is laid out as the kernel's weights. A shared bias is one number."""
        whole = self.block.matrix(values)
        cells = whole[-1:, : self.block.biases].T if self.is_bias else whole[:-1].T
        # The kernel holds a threshold as a bias.
        return Matrix(-cells if self.is_threshold and is_signed else cells, name or self.symbol)


def parts_of(blocks: list[Block], layer: int) -> list[Part]:
    block = blocks[layer]
    weights = Part(block, layer, is_bias=False)
    return [weights, Part(block, layer, is_bias=True)] if block.biases else [weights]
