"""A wrong value, and the right ones that it is marked against."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...common.arrays import Flags, Floats
from ..recognition.additions import update_of
from ..recognition.training import SeenTraining
from ..tape import RESULT, Operation, size_of
from .replaying import Array, Comparison, is_round
from .working import Working

Role = Literal["net", "out", "back", "slope", "signal", "grad", "weight"]


@dataclass(frozen=True)
class Culprit:
    role: Role
    array: Array  # whose step it spoils first
    operation: Operation
    yours: Floats  # as the script has them; [row, unit], or [input, unit] for a parameter
    right: Floats  # in the same sign and scale
    # Where the working alone shows that it is wrong, whichever loss and optimiser were meant.
    is_proven: bool
    formula: Operation | None = None  # for a slope: the line of another function that computes it
    is_clipped: bool = False
    is_dropped: bool = False  # the parameter never moved, so no line is its own


class Marker:
    """`array` is the highest that has a wrong step in this update."""

    def __init__(
        self,
        training: SeenTraining,
        comparison: Comparison,
        working: Working,
        array: Array,
        right: list[Array],
        step_for_a_gradient: float | None = None,
    ) -> None:
        self.training = training
        self.comparison = comparison
        self.working = working
        self.array = array
        self.right_arrays = right
        self.update = comparison.update
        self.is_output = array.layer == len(training.layers) - 1
        # The two steps, without what momentum and decay add to both.
        self.own_step = array.of(comparison.yours)
        self.right_step = comparison.right_steps(array)
        self.tolerance = comparison.tolerance(array)
        if step_for_a_gradient:
            gap = (self.own_step - self.right_step) / step_for_a_gradient
            self.right_step = self.gradient(array)
            self.own_step = self.right_step + gap
            self.tolerance = self.tolerance / abs(step_for_a_gradient)

    def value(self, kind: str, layer: int | None = None) -> Floats:
        """The right one, in this array's layer unless another is given."""
        return self.comparison.right(kind)[self.array.layer if layer is None else layer]

    @property
    def inputs(self) -> Floats:
        if self.array.is_bias:
            return np.ones((len(self.update.x), 1))
        return self.value("out", self.array.layer - 1) if self.array.layer else self.update.x

    def gradient(self, array: Array) -> Floats:
        return array.of(self.comparison.right("total"))

    @property
    def is_wrong(self) -> Flags:
        comparison = self.comparison
        gaps = np.abs(self.array.of(comparison.yours) - comparison.right_steps(self.array))
        return np.asarray(~(gaps <= comparison.tolerance(self.array)))

    def stepping(self, array: Array | None = None) -> Operation:
        array = array or self.array
        update = self.update
        before = array.of(update.before)
        after = array.of(update.after)
        if array == self.array and (self.is_wrong & (before != after)).any():
            after = np.where(self.is_wrong, after, before)
        whole = [each for each in update.operations if size_of(each.values[RESULT]) == before.size]
        found = update_of(before, after, whole) or update_of(before, after, update.operations)
        if found is None and (assigned := self.working.named(array.of(update.after))):
            return assigned.operation
        return found or self.training.layers[array.layer].first


def largest_only(values: Floats) -> Floats:
    return values.ravel()[[np.abs(values).argmax()]]


def is_clipped(yours: Floats, right: Floats, rates: list[float]) -> bool:
    """Whether they are the right values, cut down to a round size or a round length."""
    margin = 1 + 1e-6
    if (yours * right < 0).any() or (np.abs(yours) > margin * np.abs(right)).any() or not yours.any():
        return False
    sizes = (float(np.abs(yours).max()), float(np.linalg.norm(yours)))
    is_right_round = is_round(float(np.abs(right).max()))
    return not is_right_round and any(is_round(size / rate, 2) for size in sizes for rate in rates)
