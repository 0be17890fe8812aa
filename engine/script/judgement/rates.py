"""Finds the script's own rate among its numbers. The steps alone cannot tell it from a factor in the loss."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from ...kernel.losses import LOSSES
from ..recognition.training import SeenUpdate
from ..tape import LEFT, RIGHT, Value, by_place, constants_in
from .replaying import NEARLY, Rule, is_round, shortest

_MOST_RATES = 6
_ROUNDING = 1e-11
_LONGEST_FORMULA = 6  # operations deep
_SLOWEST_PACE = 0.45  # of the update before, in a schedule


def rates_in(updates: Sequence[SeenUpdate]) -> list[float]:
    """The numbers that could be the script's rate: it multiplies by the rate last of all."""
    moved = [update for update in updates if update.has_moved][:2]
    steady = constants_in([each for update in moved for each in update.operations], ("mul", "truediv"))
    ranks: dict[float, tuple[bool, bool, int]] = {}
    for operation in moved[0].operations:
        for side in {"mul": (LEFT, RIGHT), "truediv": (LEFT,)}.get(operation.name, ()):
            value = operation.values[side]
            if type(value) is not float or not 0 < abs(value) < np.inf:
                continue
            is_named = bool(operation.place.site.name(side))
            if value in steady or (is_round(value) and (is_named or not value.is_integer())):
                rank = (value in steady and is_round(value), is_named, operation.at)
                ranks[abs(value)] = max(rank, ranks.get(abs(value), rank))
    return sorted(ranks, key=lambda value: ranks[value], reverse=True)[:_MOST_RATES]


def schedules_in(updates: Sequence[SeenUpdate]) -> list[tuple[float, ...]]:
    """Factors that some line multiplies by, and that shrink a little from update to update."""
    places = [by_place(each for each in update.operations if each.name == "mul") for update in updates]
    found: dict[tuple[float, ...], None] = {}
    for place, side in product(places[0], (LEFT, RIGHT)):
        if not all(place in each for each in places):
            continue
        factors = [[operation.values[side] for operation in each[place]] for each in places]
        if any(type(value) is not float or value != values[0] for values in factors for value in values):
            continue
        rates = np.abs([values[0] for values in factors])
        shrinking = rates[1:] / rates[:-1]
        is_a_schedule = len(rates) > 2 and (shrinking <= 1).all() and _SLOWEST_PACE < shrinking.min() < 1
        if is_a_schedule and place.site.name(side) and _follows_the_clock(rates.tolist(), updates):
            found[tuple((rates / rates[0]).tolist())] = None
    return list(found)


def _follows_the_clock(rates: list[float], updates: Sequence[SeenUpdate]) -> bool:
    """A rate comes from typed numbers, a counter and the rate before. An error that shrinks does not."""
    sources = {
        abs(result): operands
        for update in updates
        for *operands, result in (each.values for each in update.operations if each.name != "value")
        if type(result) is float and result not in [each for each in operands if type(each) is float]
    }
    earlier = set(rates) - {rates[-1]}

    def is_plain(value: Value, depth: int) -> bool:
        if value is None or type(value) is not float:
            return value is None
        if is_round(value) or value.is_integer() or abs(value) in earlier:
            return True
        operands = sources.get(abs(value))
        return bool(depth and operands and all(is_plain(each, depth - 1) for each in operands))

    return is_plain(rates[-1], _LONGEST_FORMULA)


def as_written(rule: Rule, updates: Sequence[SeenUpdate]) -> Rule:
    """The same steps, with the script's own rate and the loss that goes with it, or else the roundest."""
    forms = _forms_of(rule, updates)
    return with_its_own_rate(rule, updates) or min(
        forms, key=lambda each: len(f"{each.scenario.train.rate:.9g}")
    )


def with_its_own_rate(rule: Rule, updates: Sequence[SeenUpdate]) -> Rule | None:
    for rate, form in product(rates_in(updates), _forms_of(rule, updates)):
        if math.isclose(form.scenario.train.rate, rate, rel_tol=NEARLY * 10):
            return form.with_training(rate=rate)
    return None


def _forms_of(rule: Rule, updates: Sequence[SeenUpdate]) -> list[Rule]:
    """The ways to share a constant factor among the rate, the loss, the batch and the momentum."""
    train = rule.scenario.train
    if train.rule.scales_steps:
        return [rule]
    rows = len(updates[0].x)
    outputs = updates[0].targets.shape[1]
    losses = [train.loss]
    if not train.objective.is_cross_entropy and not rule.scenario.layout.is_perceptron:
        losses = [name for name, loss in LOSSES.items() if not loss.is_cross_entropy]
    has_one_size = all(len(update.x) == rows for update in updates)
    reduces = ["mean", "sum"] if has_one_size else [train.reduce]
    dampenings = [0.0, train.momentum] if train.optimizer == "sgd" else [0.0]

    def size(loss: str, reduce: str) -> float:
        return LOSSES[loss].power * LOSSES[loss].scale(outputs) / (rows if reduce == "mean" else 1)

    def written(loss: str, reduce: str, dampening: float) -> Rule:
        growth = size(loss, reduce) / size(train.loss, train.reduce)
        rate = train.rate * (1 - train.dampening) / (1 - dampening) / growth
        numbers = {"rate": rate, "decay": train.decay * growth, "l1": train.l1 * growth}
        neat = {name: shortest(value, _ROUNDING) for name, value in numbers.items()}
        return rule.with_training(loss=loss, reduce=reduce, dampening=dampening, **neat)

    return [written(*each) for each in product(losses, reduces, dampenings)]
