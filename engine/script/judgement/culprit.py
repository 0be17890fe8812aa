"""Finds the script's first wrong value, by marking its working as a teacher would.

A layer's step comes from its signal, and its signal from what comes back and its slope. The script's own
signal is the array that its step was made from. Dividing it by one right factor gives the script's other one.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...common.arrays import Flags, Floats
from ..recognition.additions import update_of
from ..recognition.training import SeenTraining
from ..tape import ADDITIONS, LEFT, RESULT, Operation, size_of
from .origins import is_error_times_a_slope
from .replaying import Array, Comparison, is_round
from .working import Found, Working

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
        self.right_step = array.of(comparison.steps)[0]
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

    def culprit(self) -> Culprit:
        ratio = self.comparison.ratio(self.array)
        if self.is_wrong.size == 1:  # one number always has a ratio
            ratio = self.working.scale_between(
                self.array.of(self.comparison.yours), self.array.of(self.comparison.steps)[0]
            )
        if self._has_short_numbers:
            return self._at_its_addition()
        if not self.array.of(self.comparison.yours).any():
            return self._never_moved()
        own = self._own_signal()
        has_right_neighbour = any(each.layer == self.array.layer for each in self.right_arrays)
        is_signal_right = own is None or self.working.scale_between(own[0], self.value("signal")) is not None
        if own and not is_signal_right and not has_right_neighbour and not self._has_unused_signal(own[1]):
            return self._in_the_signal(*own)
        if ratio is not None and (culprit := self._off_by(ratio)):
            return culprit
        has_right_signal = has_right_neighbour or self.working.first_of(self.value("signal")) is not None
        if own is None and not has_right_signal and (culprit := self._missing_signal()):
            return culprit
        return self._in_the_step(ratio)

    @property
    def _has_short_numbers(self) -> bool:
        """A perceptron's 0s and 1s are everywhere, so to find them says nothing."""
        return self.training.layers[-1].output.activation in ("step", "sign")

    def _at_its_addition(self) -> Culprit:
        """Additions that look alike belong to the parameters that look alike, in their order."""
        before = self.array.of(self.update.before)
        after = self.array.of(self.update.after)
        place = int(self.is_wrong.argmax())
        old, new = before.flat[place], after.flat[place]

        def is_alike(operation: Operation) -> bool:
            site = operation.place.site
            adds_to_itself = operation.name in ADDITIONS and site.is_whole and site.name(LEFT) == site.target
            is_of_the_bias = site.target == self.training.layers[-1].bias_name
            if not adds_to_itself or type(operation.values[RESULT]) is not float:
                return False
            values = (operation.values[LEFT], operation.values[RESULT])
            return is_of_the_bias == self.array.is_bias and values == (old, new)

        alike = list(filter(is_alike, self.update.operations))
        earlier = int(np.count_nonzero((before.flat[:place] == old) & (after.flat[:place] == new)))
        operation = alike[earlier] if earlier < len(alike) else self.stepping()
        return Culprit(
            "weight", self.array, operation, after, before + self.array.of(self.comparison.steps)[0], False
        )

    def _own_signal(self) -> tuple[Floats, Operation] | None:
        """The array from which the script's step, or else some gradient of its, was made."""
        rows, units = self.value("signal").shape
        step = self.own_step
        tolerance = self.tolerance
        forward = [self.value(kind) for kind in ("net", "out")]
        candidates = [
            (signal, operation)
            for signal, operation in self.working.matrices(rows, units)
            if not any(np.allclose(signal, each, rtol=self.working.share, atol=0) for each in forward)
        ]
        sources = [
            each
            for each in candidates
            if self.working.scale_between(step, self.inputs.T @ each[0], tolerance)
        ]
        leaves_a_mark = len(np.setdiff1d(self.inputs, (0, 1, -1))) > 0  # else any array is its own gradient
        if not sources and leaves_a_mark:
            sources = [each for each in candidates if self._has_its_gradient(*each)]
        return min(sources, key=lambda each: each[1].at, default=None) or self._signal_by_unit()

    def _signal_by_unit(self) -> tuple[Floats, Operation] | None:
        """With one row the step tells the signal, even where each unit has a line of its own."""
        step = self.own_step
        inputs = self.inputs
        if len(inputs) > 1 or not inputs.any():
            return None
        signal = inputs @ step / (inputs**2).sum()
        if (np.abs(inputs.T @ signal - step) > self.tolerance).any():
            return None
        found = self.working.first_of(_largest_only(signal * self.is_wrong.any(axis=0)))
        return (found.scale * signal, found.operation) if found else None

    @property
    def is_wrong(self) -> Flags:
        comparison = self.comparison
        gaps = np.abs(self.array.of(comparison.yours) - self.array.of(comparison.steps)[0])
        return np.asarray(~(gaps <= comparison.tolerance(self.array)))

    def _has_its_gradient(self, signal: Floats, operation: Operation) -> bool:
        found = self.working.first_of(self.inputs.T @ signal)
        return found is not None and found.operation.at > operation.at and found.operation.name != "value"

    def _has_unused_signal(self, own: Operation) -> bool:
        """The script computed the right signal after the array that it then used in its place."""
        found = self.working.named(self.value("signal"))
        return found is not None and found.operation.at > own.at

    def _in_the_signal(self, own: Floats, operation: Operation) -> Culprit:
        back = self.value("back")
        slope = self.value("slope")
        right = self.value("signal")
        scale = self._scale_of_signals(own, right)
        culprit = Culprit(
            "signal", self.array, operation, own, scale * right, self._is_proven(own, operation)
        )
        if is_clipped(own, scale * right, [1.0]):
            return replace(culprit, is_proven=False, is_clipped=True)
        own_slope = np.where(back != 0, own / (scale * back), 0.0)
        own_back = np.where(slope != 0, own / slope, 0.0)
        is_slope_missing = self.working.scale_between(own, back) is not None
        holders = [] if is_slope_missing else list(self.working.all_of(own_slope))
        holders = [
            each for each in holders if each.since < operation.at and self._is_backward(each, own_slope)
        ]
        if holders:
            depth = len(operation.place.callers)
            inner = [each.operation for each in holders if len(each.operation.place.callers) > depth]
            culprit = replace(culprit, formula=inner[0] if inner else None)
            named = [each for each in holders if each.is_named and len(each.operation.place.callers) <= depth]
            if named:
                factor = named[0].scale
                return replace(
                    culprit,
                    role="slope",
                    operation=named[0].operation,
                    yours=factor * own_slope,
                    right=factor * slope,
                )
            return culprit
        found = self.working.named(own_back)
        right_places = [each.operation.place for each in self.working.all_of(back)]
        if found and found.operation.place in right_places:  # a wrong mask has only left some out
            return culprit
        if found and found.since < operation.at and self._is_backward(found, own_back):
            right_back = np.where(slope != 0, found.scale * scale * back, 0.0)
            return replace(
                culprit,
                role="back",
                operation=found.operation,
                yours=found.scale * own_back,
                right=right_back,
            )
        return culprit

    def _is_backward(self, found: Found, values: Floats) -> bool:
        """The forward pass is right, even where its values are then misused."""
        is_forward_value = any(
            self.working.scale_between(values, self.value(kind)) for kind in ("net", "out")
        )
        holds_outputs = any(
            each.operation.place is found.operation.place for each in self.working.all_of(self.value("out"))
        )
        return not (is_forward_value or holds_outputs) or found.operation.at > self._errors_at

    @property
    def _errors_at(self) -> int:
        place = self.training.answers.operation.place
        return next((each.at for each in self.update.operations if each.place is place), 0)

    def _scale_of_signals(self, own: Floats, right: Floats) -> float:
        """What the script's signal is a multiple of the screen's by, or would be if it were right."""
        step = self.own_step
        to_step = self.working.scale_between(step, self.inputs.T @ own, self.tolerance)
        right_to_step = self.working.scale_between(self.right_step, self.inputs.T @ right)
        if to_step and right_to_step:
            return right_to_step / to_step
        kind, layer = ("back", self.array.layer) if self.is_output else ("signal", self.array.layer + 1)
        holders = list(self.working.all_of(self.value(kind, layer)))
        named = [each for each in holders if each.is_named]
        return (named or holders)[-1].scale if holders else 1.0

    def _is_proven(self, own: Floats, operation: Operation) -> bool:
        if not self.is_output:
            return True
        # Any output signal is the gradient of some loss, so it takes more to call one wrong.
        function = self.training.layers[-1].output.activation
        if function == "softmax":
            return bool(np.abs(own.sum(axis=1)).max() > 1e3 * self.working.share * np.abs(own).max())
        errors = self.update.targets - self.value("out")
        directions = np.sign(own * errors)
        if directions.max() > 0 > directions.min():
            return True
        has_a_factor = self.working.scale_between(own, errors) is None
        forward = [self.value("net"), self.value("out")]
        return has_a_factor and is_error_times_a_slope(self.working, operation, forward, errors)

    def _off_by(self, ratio: float) -> Culprit | None:
        """The step is a multiple of the right one. The factor came in where the scale first differs."""
        layer = self.array.layer
        neighbours = [each for each in self.right_arrays if each.layer == layer]
        stages: list[tuple[Role, Floats, Floats]] = []
        if not self.is_output and not neighbours:
            above = self.value("signal", layer + 1)
            stages += [("back", self.value("back"), above), ("signal", self.value("signal"), above)]
        for other in (neighbours or self.right_arrays)[:1]:
            stages.append(("grad", self.gradient(self.array), self.gradient(other)))
        for role, right, reference in stages:
            named = self._named_gradient if role == "grad" else self.working.named
            found = named(right)
            other_found = named(reference)
            if found and other_found and np.isclose(found.scale / other_found.scale, ratio, rtol=1e-3):
                yours = found.scale * right
                return Culprit(role, self.array, found.operation, yours, yours / ratio, is_proven=False)
        return None

    def _missing_signal(self) -> Culprit | None:
        """The right signal is nowhere, so the script's own is what follows its last right value."""
        if self.is_output:
            return None
        last_right = self.working.named(self.value("back")) or self.working.named(
            self.value("signal", self.array.layer + 1)
        )
        right = self.value("signal")
        known = [self.value("slope"), self.value("back")]
        later = [
            (values, operation)
            for values, operation in self.working.matrices(*right.shape)
            if last_right and operation.at > last_right.operation.at and operation.place.site.is_named
            if not any(self.working.scale_between(values, each) for each in known)
            and operation.name != "value"
        ]
        if not later or last_right is None:
            return None
        values, operation = min(later, key=lambda each: each[1].at)
        return Culprit("signal", self.array, operation, values, last_right.scale * right, is_proven=False)

    def _in_the_step(self, ratio: float | None) -> Culprit:
        step = self.array.of(self.comparison.yours)
        right_step = self.array.of(self.comparison.steps)[0]
        stepping = self.stepping()
        found = None
        if ratio is None:
            found = self._named_gradient(self.own_step)
            found = found or self._last_named(_largest_only(self.own_step * self.is_wrong))
        # A transposed gradient has all the right numbers too.
        gradient = self._named_gradient(self.gradient(self.array))
        has_right_gradient = gradient and found and gradient.operation.place is not found.operation.place
        if found and found.operation.place is not stepping.place and not has_right_gradient:
            return Culprit(
                "grad",
                self.array,
                found.operation,
                found.scale * self.own_step,
                found.scale * self.right_step,
                False,
            )
        before = self.array.of(self.update.before)
        return Culprit("weight", self.array, stepping, before + step, before + right_step, is_proven=False)

    def _named_gradients(self, values: Floats) -> list[Found]:
        """With an input of 1 a gradient equals the signal, and from a weight of 0, the new weight."""
        signal = self.working.named(self.value("signal"))
        others = [self.stepping().place]
        if signal:
            others.append(signal.operation.place)
        if len(self.update.x) > 1:  # then no gradient is all the rows' signals
            others += [each.operation.place for each in self.working.all_of(self.value("signal"))]
        named = (each for each in self.working.all_of(values) if each.is_named)
        return [each for each in named if each.operation.place not in others]

    def _named_gradient(self, values: Floats) -> Found | None:
        return next(iter(self._named_gradients(values)), None)

    def _last_named(self, values: Floats) -> Found | None:
        """A wrong gradient may equal its right neighbour's, which comes first."""
        named = self._named_gradients(values)
        return next((each for each in reversed(named) if each.scale == named[0].scale), None)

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

    def _never_moved(self) -> Culprit:
        """The line that computes the new values and drops them, or the one after which a line is missing."""
        before = self.array.of(self.update.before)
        right = before + self.array.of(self.comparison.steps)[0]
        computed = [
            each
            for each in self.working.all_of(right)
            if each.scale == 1 and each.operation.name in ADDITIONS
        ]
        sibling = Array(self.array.layer, not self.array.is_bias)
        operation = computed[0].operation if computed else self.stepping(sibling)
        return Culprit("weight", self.array, operation, before, right, is_proven=False, is_dropped=True)


def _largest_only(values: Floats) -> Floats:
    return values.ravel()[[np.abs(values).argmax()]]


def is_clipped(yours: Floats, right: Floats, rates: list[float]) -> bool:
    """Whether they are the right values, cut down to a round size or a round length."""
    margin = 1 + 1e-6
    if (yours * right < 0).any() or (np.abs(yours) > margin * np.abs(right)).any() or not yours.any():
        return False
    sizes = (float(np.abs(yours).max()), float(np.linalg.norm(yours)))
    is_right_round = is_round(float(np.abs(right).max()))
    return not is_right_round and any(is_round(size / rate, 2) for size in sizes for rate in rates)
