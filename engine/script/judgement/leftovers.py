"""Finds what a script trains besides the parameters that were recognised.

Without this, a script would be called right for one layer that is, or with a bias that it forgot to use.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ...common.arrays import Floats
from ..recognition.training import SeenTraining, SeenUpdate
from ..tape import ADDITIONS, LEFT, RESULT, Operation, Value, by_place, flattened, size_of
from .replaying import Comparison

_UPDATES_COMPARED = 4
_LOOK_BACK = 50_000  # operations
_PRODUCTS = ("mul", "matmul", "inner")


def _carried(updates: Sequence[SeenUpdate]) -> Iterator[tuple[Operation, list[Floats], list[Floats]]]:
    """Additions that always go on from their own last results: with their old and their new values."""
    windows = [by_place(each for each in update.operations if each.name in ADDITIONS) for update in updates]
    for place, group in windows[0].items():
        if len(windows) < 2 or not all(place in window for window in windows):
            continue
        olds = [flattened([each.values[LEFT] for each in window[place]]) for window in windows]
        news = [flattened([each.values[RESULT] for each in window[place]]) for window in windows]
        is_carried = all(np.array_equal(new, old) for new, old in zip(news, olds[1:], strict=False))
        if is_carried and all(len(old) == len(new) for old, new in zip(olds, news, strict=True)):
            yield group[0], olds, news


def other_parameter(training: SeenTraining) -> Operation | None:
    """An addition that steps something which is no part of the recognised network."""
    return _stepped_factor(training) or _stepped_array(training)


def _stepped_factor(training: SeenTraining) -> Operation | None:
    """Its old value was a factor before the network's first layer, so it belongs to a layer before that."""
    start = training.span[0]
    products = [
        each for each in training.operations[max(start - _LOOK_BACK, 0) : start] if each.name in _PRODUCTS
    ]
    factors = {_mark(value) for each in products for value in each.values[:RESULT] if value is not None}
    factors = {each for each in factors if not each.is_integer()}
    for update in training.updates[:_UPDATES_COMPARED]:
        known = np.abs(flattened([*update.before, update.targets, update.x[:1]]))
        for operation in update.operations:
            site = operation.place.site
            old = operation.values[LEFT]
            is_a_step = operation.name in ADDITIONS and site.name(LEFT) and site.is_named and old is not None
            if is_a_step and _mark(old) in factors and _mark(old) not in known:
                return operation
    return None


def _mark(value: Value) -> float:
    return float(np.abs(value).max())


def _stepped_array(training: SeenTraining) -> Operation | None:
    """It is carried from update to update, and has no parameter's size, as an optimiser's state would."""
    sizes = {1}
    for parameters in training.updates[0].before:
        inputs, units = parameters.shape
        sizes |= {units, inputs, inputs - 1, inputs * units, (inputs - 1) * units}
    updates = training.updates[:_UPDATES_COMPARED]
    carried = (operation for operation, olds, news in _carried(updates) if not np.array_equal(olds, news))
    return next((each for each in carried if size_of(each.values[RESULT]) not in sizes), None)


def unused_bias(training: SeenTraining, comparisons: list[Comparison]) -> tuple[int, Operation] | None:
    """A layer whose net has no bias, though some line takes the very steps that its bias would."""
    moved = [each for each in comparisons if each.update.has_moved]
    for start in range(min(len(comparisons) - 1, _UPDATES_COMPARED) if moved else 0):
        pair = comparisons[start : start + 2]
        for operation, olds, news in _carried([each.update for each in pair]):
            for layer, plan in enumerate(training.layers):
                steps = np.array([each.right("step")[layer][-1] for each in pair])
                if plan.has_bias or len(news[0]) != plan.units or not steps.any():
                    continue
                is_its_step = np.allclose(np.subtract(news, olds), steps, rtol=1e3 * pair[0].share, atol=0)
                is_a_weight = np.isin(
                    news[0], np.concatenate([each.ravel() for each in pair[0].update.after])
                ).all()
                if is_its_step and not is_a_weight:
                    return layer, operation
    return None
