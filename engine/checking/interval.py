"""Numbers that are known only to within some distance, and arithmetic that carries that distance along.

The functions at the end take plain arrays too, so that one replay serves both kinds.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..common.arrays import Flags, Floats

Numbers = Any  # an array or an Interval


@dataclass(frozen=True, eq=False)
class Interval:
    middle: Floats
    radius: Floats

    __array_ufunc__ = None  # so that `array * interval` comes here, and not to NumPy

    @staticmethod
    def of(value: Numbers) -> "Interval":
        if isinstance(value, Interval):
            return value
        middle = np.asarray(value, np.float64)
        return Interval(middle, np.zeros_like(middle))

    @staticmethod
    def between(low: Floats, high: Floats) -> "Interval":
        return Interval((low + high) / 2, (high - low) / 2)

    @property
    def low(self) -> Floats:
        return self.middle - self.radius

    @property
    def high(self) -> Floats:
        return self.middle + self.radius

    @property
    def shape(self) -> tuple[int, ...]:
        return self.middle.shape

    def widened(self, by: Floats | float) -> "Interval":
        return Interval(self.middle, self.radius + by)

    def copy(self) -> "Interval":
        return Interval(self.middle.copy(), self.radius.copy())

    def __getitem__(self, index: Any) -> "Interval":
        return Interval(self.middle[index], self.radius[index])

    def __setitem__(self, index: Any, value: Numbers) -> None:
        value = Interval.of(value)
        self.middle[index] = value.middle
        self.radius[index] = value.radius

    def __neg__(self) -> "Interval":
        return Interval(-self.middle, self.radius)

    def __add__(self, other: Numbers) -> "Interval":
        other = Interval.of(other)
        return Interval(self.middle + other.middle, self.radius + other.radius)

    def __sub__(self, other: Numbers) -> "Interval":
        return self + -Interval.of(other)

    def __rsub__(self, other: Numbers) -> "Interval":
        return -self + Interval.of(other)

    def __mul__(self, other: Numbers) -> "Interval":
        return _product(np.multiply, self, Interval.of(other))

    def __matmul__(self, other: Numbers) -> "Interval":
        return _product(np.matmul, self, Interval.of(other))

    def __truediv__(self, other: Numbers) -> "Interval":
        return self * Interval.of(apply(lambda value: 1 / value, other))

    def __rtruediv__(self, other: Numbers) -> "Interval":
        return Interval.of(other) / self

    def __pow__(self, power: float) -> "Interval":
        if power == 2:  # its lowest value may be the 0 inside the interval, which `apply` would miss
            return self * self
        return Interval.of(apply(lambda value: value**power, self))

    __radd__ = __add__
    __rmul__ = __mul__

    def sum(self, axis: int, keepdims: bool) -> "Interval":
        return Interval(
            np.sum(self.middle, axis, keepdims=keepdims),
            np.sum(self.radius, axis, keepdims=keepdims),
        )


def _product(times: Callable[[Floats, Floats], Floats], left: Interval, right: Interval) -> Interval:
    radius = times(np.abs(left.middle) + left.radius, right.radius) + times(left.radius, np.abs(right.middle))
    return Interval(times(left.middle, right.middle), radius)


def middle_of(value: Numbers) -> Floats:
    return value.middle if isinstance(value, Interval) else value


def apply(function: Callable[[Floats], Floats], value: Numbers) -> Numbers:
    """A function of each number. Over so short a stretch, its extremes are at the ends or near the middle."""
    if not isinstance(value, Interval):
        return function(value)
    at_low, at_middle, at_high = function(value.low), function(value.middle), function(value.high)
    lowest = np.minimum(np.minimum(at_low, at_high), at_middle)
    highest = np.maximum(np.maximum(at_low, at_high), at_middle)
    return Interval.between(lowest, highest)


def rearranged(change: Callable[[Floats], Floats], value: Numbers) -> Numbers:
    """`change` may move, repeat or add up the numbers, but not subtract or multiply them."""
    if isinstance(value, Interval):
        return Interval(change(value.middle), change(value.radius))
    return change(value)


def transposed(value: Numbers) -> Numbers:
    return rearranged(lambda array: array.swapaxes(-1, -2), value)


def joined(parts: Sequence[Numbers], axis: int) -> Numbers:
    if not any(isinstance(part, Interval) for part in parts):
        return np.concatenate(parts, axis)
    intervals = [Interval.of(part) for part in parts]
    return Interval(
        np.concatenate([each.middle for each in intervals], axis),
        np.concatenate([each.radius for each in intervals], axis),
    )


def where(condition: Flags, if_true: Numbers, if_false: Numbers) -> Numbers:
    if not isinstance(if_true, Interval) and not isinstance(if_false, Interval):
        return np.where(condition, if_true, if_false)
    yes, no = Interval.of(if_true), Interval.of(if_false)
    return Interval(np.where(condition, yes.middle, no.middle), np.where(condition, yes.radius, no.radius))
