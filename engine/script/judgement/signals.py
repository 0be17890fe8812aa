"""Finds a wrong value in a layer's signal.

The script's own signal is the array that its step was made from. Dividing it by one right factor, what comes
back or the slope, gives the script's other one.
"""

from dataclasses import replace

import numpy as np

from ...common.arrays import Floats
from ..tape import Operation
from .culprit import Culprit, Marker, is_clipped, largest_only
from .origins import is_error_times_a_slope
from .working import Found


def own_signal(marker: Marker) -> tuple[Floats, Operation] | None:
    """The array from which the script's step, or else some gradient of its, was made."""
    rows, units = marker.value("signal").shape
    step = marker.own_step
    tolerance = marker.tolerance
    forward = [marker.value(kind) for kind in ("net", "out")]
    candidates = [
        (signal, operation)
        for signal, operation in marker.working.matrices(rows, units)
        if not any(np.allclose(signal, each, rtol=marker.working.share, atol=0) for each in forward)
    ]
    sources = [
        each
        for each in candidates
        if marker.working.scale_between(step, marker.inputs.T @ each[0], tolerance)
    ]
    leaves_a_mark = len(np.setdiff1d(marker.inputs, (0, 1, -1))) > 0  # else any array is its own gradient
    if not sources and leaves_a_mark:
        sources = [each for each in candidates if _has_its_gradient(marker, *each)]
    return min(sources, key=lambda each: each[1].at, default=None) or _signal_by_unit(marker)


def _signal_by_unit(marker: Marker) -> tuple[Floats, Operation] | None:
    """With one row the step tells the signal, even where each unit has a line of its own."""
    step = marker.own_step
    inputs = marker.inputs
    if len(inputs) > 1 or not inputs.any():
        return None
    signal = inputs @ step / (inputs**2).sum()
    if (np.abs(inputs.T @ signal - step) > marker.tolerance).any():
        return None
    found = marker.working.first_of(largest_only(signal * marker.is_wrong.any(axis=0)))
    return (found.scale * signal, found.operation) if found else None


def _has_its_gradient(marker: Marker, signal: Floats, operation: Operation) -> bool:
    found = marker.working.first_of(marker.inputs.T @ signal)
    return found is not None and found.operation.at > operation.at and found.operation.name != "value"


def has_unused_signal(marker: Marker, own: Operation) -> bool:
    """The script computed the right signal after the array that it then used in its place."""
    found = marker.working.named(marker.value("signal"))
    return found is not None and found.operation.at > own.at


def in_the_signal(marker: Marker, own: Floats, operation: Operation) -> Culprit:
    back = marker.value("back")
    slope = marker.value("slope")
    right = marker.value("signal")
    scale = _scale_of_signals(marker, own, right)
    culprit = Culprit(
        "signal", marker.array, operation, own, scale * right, _is_proven(marker, own, operation)
    )
    if is_clipped(own, scale * right, [1.0]):
        return replace(culprit, is_proven=False, is_clipped=True)
    own_slope = np.where(back != 0, own / (scale * back), 0.0)
    own_back = np.where(slope != 0, own / slope, 0.0)
    is_slope_missing = marker.working.scale_between(own, back) is not None
    holders = [] if is_slope_missing else list(marker.working.all_of(own_slope))
    holders = [
        each for each in holders if each.since < operation.at and _is_backward(marker, each, own_slope)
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
    found = marker.working.named(own_back)
    right_places = [each.operation.place for each in marker.working.all_of(back)]
    if found and found.operation.place in right_places:  # a wrong mask has only left some out
        return culprit
    if found and found.since < operation.at and _is_backward(marker, found, own_back):
        right_back = np.where(slope != 0, found.scale * scale * back, 0.0)
        return replace(
            culprit,
            role="back",
            operation=found.operation,
            yours=found.scale * own_back,
            right=right_back,
        )
    return culprit


def _is_backward(marker: Marker, found: Found, values: Floats) -> bool:
    """The forward pass is right, even where its values are then misused."""
    is_forward_value = any(
        marker.working.scale_between(values, marker.value(kind)) for kind in ("net", "out")
    )
    holds_outputs = any(
        each.operation.place is found.operation.place for each in marker.working.all_of(marker.value("out"))
    )
    return not (is_forward_value or holds_outputs) or found.operation.at > _errors_at(marker)


def _errors_at(marker: Marker) -> int:
    place = marker.training.answers.operation.place
    return next((each.at for each in marker.update.operations if each.place is place), 0)


def _scale_of_signals(marker: Marker, own: Floats, right: Floats) -> float:
    """What the script's signal is a multiple of the screen's by, or would be if it were right."""
    step = marker.own_step
    to_step = marker.working.scale_between(step, marker.inputs.T @ own, marker.tolerance)
    right_to_step = marker.working.scale_between(marker.right_step, marker.inputs.T @ right)
    if to_step and right_to_step:
        return right_to_step / to_step
    kind, layer = ("back", marker.array.layer) if marker.is_output else ("signal", marker.array.layer + 1)
    holders = list(marker.working.all_of(marker.value(kind, layer)))
    named = [each for each in holders if each.is_named]
    return (named or holders)[-1].scale if holders else 1.0


def _is_proven(marker: Marker, own: Floats, operation: Operation) -> bool:
    if not marker.is_output:
        return True
    # Any output signal is the gradient of some loss, so it takes more to call one wrong.
    function = marker.training.layers[-1].output.activation
    if function == "softmax":
        return bool(np.abs(own.sum(axis=1)).max() > 1e3 * marker.working.share * np.abs(own).max())
    errors = marker.update.targets - marker.value("out")
    directions = np.sign(own * errors)
    if directions.max() > 0 > directions.min():
        return True
    has_a_factor = marker.working.scale_between(own, errors) is None
    forward = [marker.value("net"), marker.value("out")]
    return has_a_factor and is_error_times_a_slope(marker.working, operation, forward, errors)


def missing_signal(marker: Marker) -> Culprit | None:
    """The right signal is nowhere, so the script's own is what follows its last right value."""
    if marker.is_output:
        return None
    last_right = marker.working.named(marker.value("back")) or marker.working.named(
        marker.value("signal", marker.array.layer + 1)
    )
    right = marker.value("signal")
    known = [marker.value("slope"), marker.value("back")]
    later = [
        (values, operation)
        for values, operation in marker.working.matrices(*right.shape)
        if last_right and operation.at > last_right.operation.at and operation.place.site.is_named
        if not any(marker.working.scale_between(values, each) for each in known) and operation.name != "value"
    ]
    if not later or last_right is None:
        return None
    values, operation = min(later, key=lambda each: each[1].at)
    return Culprit("signal", marker.array, operation, values, last_right.scale * right, is_proven=False)
