"""Gives each item of a typed array, and each such as W2[0, 3], its place in the network."""

import re
from dataclasses import replace

import numpy as np

from ..common.arrays import Integers
from ..common.errors import InputError
from .literals import readings_of
from .notation import Mark
from .quantities import OF_PARAMETERS, OF_ROWS, UNPLACED, Array, Quantity
from .sheets import SheetMaker

_COUNTS = r"\s*[0-9]{1,9}\s*(?:,\s*[0-9]{1,9}\s*)?"
# Brackets count from 0, as in Python. Parentheses count from 1, as in MATLAB.
_INDEX = re.compile(rf"(?P<from_zero>(?:\[{_COUNTS}\]){{1,2}})|(?P<from_one>\({_COUNTS}\))")

Family = tuple[bool, int]  # arrays that lie alike: whether they are of parameters, and their layer


class Items:
    def __init__(self, maker: SheetMaker) -> None:
        self.maker = maker
        self.layout = maker.scenario.layout
        self._has_units_first: dict[Family, bool] = {}

    def of_array(self, typed: str, literal: str) -> list[tuple[Quantity, str]] | None:
        """Each item with its text. None if that is no array's name."""
        if self.maker.notation.marked_array(typed) is None:
            return None
        errors = []
        for cells in readings_of(literal):
            try:
                return list(zip(self._quantities(typed, cells.shape), cells.flat, strict=True))
            except InputError as error:
                errors.append(error)
        raise errors[-1]

    def _quantities(self, typed: str, shape: tuple[int, ...]) -> list[Quantity]:
        array, mark = self._array(typed, shape)
        first, unit, is_square = self._places(array)
        if len(shape) == 2 and not is_square and min(shape) > 1:
            self._has_units_first[_family(array)] = shape[0] == self._sides(array)[1]
        return [
            self._marked(mark, _quantity(array, array.item_name(item), *place, is_square))
            for item, place in enumerate(zip(first.tolist(), unit.tolist(), strict=True))
        ]

    def _places(self, array: Array) -> tuple[Integers, Integers, bool]:
        try:
            return self.maker.places(array)
        except InputError:
            is_one_row = max(array.shape) == np.prod(array.shape) == self._sides(array)[1]
            if array.kind not in OF_ROWS or not is_one_row:
                raise
        # One row's values, in a batch of several.
        units = np.arange(max(array.shape))
        return np.full(len(units), UNPLACED), units, False

    def item(self, typed: str) -> Quantity | None:
        """None if that names no item of an array."""
        found = _INDEX.search(typed)
        name = _INDEX.sub("", typed, 1)
        if not found or self.maker.notation.marked_array(name) is None:
            return None
        array, mark = self._array(name, ())
        index = [int(count) - bool(found["from_one"]) for count in re.findall("[0-9]+", found[0])]
        options = self._options(array, index)
        if not options:
            height, width = self._sides(array)
            counting = (
                "In parentheses its items count from 1" if found["from_one"] else "Its items count from 0"
            )
            size = f"{height:,}×{width:,}" if min(height, width) > 1 else f"{height * width:,} long"
            raise InputError(f"There is no {array.name}{found[0]}: {array.name} is {size}. {counting}.")
        first, unit = options[0]
        if len(index) == 2 and len(options) == 1 and min(self._sides(array)) > 1:
            self._has_units_first[_family(array)] = unit == index[0]
        if array.is_bias:
            first = len(self.layout.blocks[array.layer].sources)
        shown = found["from_one"] or f"[{', '.join(map(str, index))}]"
        return self._marked(mark, _quantity(array, array.name + shown, first, unit, len(options) == 2))

    def _options(self, array: Array, index: list[int]) -> list[tuple[int, int]]:
        """The item's source (or place in the batch) and unit, for each way round that the array may lie."""
        height, width = self._sides(array)
        if len(index) == 1 and array.kind in OF_ROWS and min(height, width) > 1:
            return [(UNPLACED, index[0])] if 0 <= index[0] < width else []
        if len(index) == 1 and min(height, width) == 1:
            index = [0, *index]
        if len(index) != 2 or min(index) < 0:
            return []
        both = [(index[0], index[1]), (index[1], index[0])]
        fitting = [(first, unit) for first, unit in both if first < height and unit < width]
        return fitting[:1] if min(height, width) == 1 else fitting

    def settled(self, quantity: Quantity) -> Quantity:
        """An item that may lie either way lies as the page has shown its array to."""
        units_first = self._has_units_first.get(_family(quantity))
        if not quantity.is_square or units_first is None:
            return quantity
        return replace(quantity.transposed() if units_first else quantity, is_square=False)

    def _sides(self, array: Array) -> tuple[int, int]:
        block = self.layout.blocks[array.layer]
        if array.is_bias:
            return 1, block.units
        if array.kind in OF_PARAMETERS:
            return len(block.sources), block.units
        return self.maker.scenario.batch, array.width(self.layout)

    def _array(self, typed: str, shape: tuple[int, ...]) -> tuple[Array, Mark]:
        found = self.maker.notation.marked_array(typed)
        assert found
        return replace(found[0], shape=shape), found[1]

    def _marked(self, mark: Mark, quantity: Quantity) -> Quantity:
        if mark == "old":
            return quantity.as_before()
        return (self.maker.notation.afterwards(quantity) or quantity) if mark == "new" else quantity


def _family(column: Array | Quantity) -> Family:
    is_of_parameters = column.kind in OF_PARAMETERS
    return is_of_parameters, -1 if column.kind == "x" else column.layer


def _quantity(array: Array, name: str, first: int, unit: int, is_square: bool) -> Quantity:
    quantity = Quantity(name, array.kind, array.layer, unit, sign=array.sign, is_square=is_square)
    return replace(quantity, place=first) if array.kind in OF_ROWS else replace(quantity, source=first)
