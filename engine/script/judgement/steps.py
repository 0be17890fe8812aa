"""Finds a wrong value between a right signal and the new parameters."""

from functools import partial

import numpy as np

from ...common.arrays import Floats
from ..tape import ADDITIONS, LEFT, RESULT, Operation
from .culprit import Culprit, Marker, Role, largest_only
from .replaying import Array
from .working import Found


def has_short_numbers(marker: Marker) -> bool:
    """A perceptron's 0s and 1s are everywhere, so to find them says nothing."""
    return marker.training.layers[-1].output.activation in ("step", "sign")


def at_its_addition(marker: Marker) -> Culprit:
    """Additions that look alike belong to the parameters that look alike, in their order."""
    before = marker.array.of(marker.update.before)
    after = marker.array.of(marker.update.after)
    place = int(marker.is_wrong.argmax())
    old, new = before.flat[place], after.flat[place]

    def is_alike(operation: Operation) -> bool:
        site = operation.place.site
        adds_to_itself = operation.name in ADDITIONS and site.is_whole and site.name(LEFT) == site.target
        is_of_the_bias = site.target == marker.training.layers[-1].bias_name
        if not adds_to_itself or type(operation.values[RESULT]) is not float:
            return False
        values = (operation.values[LEFT], operation.values[RESULT])
        return is_of_the_bias == marker.array.is_bias and values == (old, new)

    alike = list(filter(is_alike, marker.update.operations))
    earlier = int(np.count_nonzero((before.flat[:place] == old) & (after.flat[:place] == new)))
    operation = alike[earlier] if earlier < len(alike) else marker.stepping()
    return Culprit(
        "weight", marker.array, operation, after, marker.comparison.right_after(marker.array), False
    )


def off_by(marker: Marker, ratio: float) -> Culprit | None:
    """The step is a multiple of the right one. The factor came in where the scale first differs."""
    layer = marker.array.layer
    neighbours = [each for each in marker.right_arrays if each.layer == layer]
    stages: list[tuple[Role, Floats, Floats]] = []
    if not marker.is_output and not neighbours:
        above = marker.value("signal", layer + 1)
        stages += [("back", marker.value("back"), above), ("signal", marker.value("signal"), above)]
    for other in (neighbours or marker.right_arrays)[:1]:
        stages.append(("grad", marker.gradient(marker.array), marker.gradient(other)))
    for role, right, reference in stages:
        named = partial(_named_gradient, marker) if role == "grad" else marker.working.named
        found = named(right)
        other_found = named(reference)
        if found and other_found and np.isclose(found.scale / other_found.scale, ratio, rtol=1e-3):
            yours = found.scale * right
            return Culprit(role, marker.array, found.operation, yours, yours / ratio, is_proven=False)
    return None


def in_the_step(marker: Marker, ratio: float | None) -> Culprit:
    step = marker.array.of(marker.comparison.yours)
    stepping = marker.stepping()
    found = None
    if ratio is None:
        found = _named_gradient(marker, marker.own_step)
        found = found or _last_named(marker, largest_only(marker.own_step * marker.is_wrong))
    # A transposed gradient has all the right numbers too.
    gradient = _named_gradient(marker, marker.gradient(marker.array))
    has_right_gradient = gradient and found and gradient.operation.place is not found.operation.place
    if found and found.operation.place is not stepping.place and not has_right_gradient:
        return Culprit(
            "grad",
            marker.array,
            found.operation,
            found.scale * marker.own_step,
            found.scale * marker.right_step,
            False,
        )
    before = marker.array.of(marker.update.before)
    right = marker.comparison.right_after(marker.array)
    return Culprit("weight", marker.array, stepping, before + step, right, is_proven=False)


def _named_gradients(marker: Marker, values: Floats) -> list[Found]:
    """With an input of 1 a gradient equals the signal, and from a weight of 0, the new weight."""
    signal = marker.working.named(marker.value("signal"))
    others = [marker.stepping().place]
    if signal:
        others.append(signal.operation.place)
    if len(marker.update.x) > 1:  # then no gradient is all the rows' signals
        others += [each.operation.place for each in marker.working.all_of(marker.value("signal"))]
    named = (each for each in marker.working.all_of(values) if each.is_named)
    return [each for each in named if each.operation.place not in others]


def _named_gradient(marker: Marker, values: Floats) -> Found | None:
    return next(iter(_named_gradients(marker, values)), None)


def _last_named(marker: Marker, values: Floats) -> Found | None:
    """A wrong gradient may equal its right neighbour's, which comes first."""
    named = _named_gradients(marker, values)
    return next((each for each in reversed(named) if each.scale == named[0].scale), None)


def never_moved(marker: Marker) -> Culprit:
    """The line that computes the new values and drops them, or the one after which a line is missing."""
    before = marker.array.of(marker.update.before)
    right = marker.comparison.right_after(marker.array)
    computed = [
        each for each in marker.working.all_of(right) if each.scale == 1 and each.operation.name in ADDITIONS
    ]
    sibling = Array(marker.array.layer, not marker.array.is_bias)
    operation = computed[0].operation if computed else marker.stepping(sibling)
    return Culprit("weight", marker.array, operation, before, right, is_proven=False, is_dropped=True)
