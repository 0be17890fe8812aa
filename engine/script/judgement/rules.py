"""Finds the loss, the rate and the optimiser under which most of the script's steps are right.

One rule must hold for all arrays and all updates. A rate that was fitted afresh for each would pass anything.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ...checking.suspects import Suspect
from ...common.arrays import Floats
from ..recognition.training import SeenUpdate, first_move
from .adaptive import adaptive_rules
from .rates import rates_in, schedules_in, with_its_own_rate
from .replaying import NEARLY, Array, Comparison, Rule, compared, layers_of, shortest

_MOST_EQUATIONS = 400  # from one update
_SPARE_EQUATIONS = 1
_MOST_MOMENTUM = 0.9999  # a momentum of 1 is a gradient that is never reset
_STEPS_FOR_EACH_TERM = 3  # where steps repeat, as a perceptron's do

# A step is a sum of these terms, each times a constant. The plainest rule that fits is taken.
_FORMS = [
    ("grad",),
    ("grad", "weight"),
    ("grad", "last step"),
    ("grad", "last grad"),
    ("grad", "sign"),
    ("grad", "last step", "weight"),
    ("grad", "last step", "last grad"),
    ("grad", "weight", "sign"),
    ("grad", "last step", "last grad", "weight", "last weight"),
]


@dataclass(frozen=True)
class Fitted:
    rule: Rule
    comparisons: list[Comparison]
    is_confirmed: bool  # more numbers bear it out than were fitted to make it

    @property
    def score(self) -> tuple[int, int]:
        """The updates that are right before any is wrong, and then all the arrays that are right."""
        are_right = [
            [each.is_right(array, NEARLY) for array in self.rule.arrays] for each in self.comparisons
        ]
        leading = next((number for number, flags in enumerate(are_right) if not all(flags)), len(are_right))
        exact = sum(each.is_right(array) for each in self.comparisons for array in self.rule.arrays)
        return leading, exact + sum(map(sum, are_right))


def best_rule(bases: list[Rule], updates: Sequence[SeenUpdate], precision: float) -> Fitted:
    """`bases` are plain descent at the rate 1, under each loss that the outputs allow."""
    perfect = (len(updates), 2 * len(updates) * len(bases[0].arrays))
    best: tuple[tuple[int, int], Fitted] | None = None
    tried = set()
    for rule in _proposals(bases, updates, precision):
        key = (rule.scenario.train, rule.paces, rule.variants)
        if key in tried:
            continue
        tried.add(key)
        fitted = Fitted(rule, compared(rule, updates, precision), is_confirmed=True)
        if rule.is_shown:
            return fitted
        score = fitted.score
        if best is None or score > best[0]:
            best = score, fitted
        if score == perfect:
            break
    if best and any(
        each.is_right(array, NEARLY) and each.clear_steps(array)
        for each in best[1].comparisons
        for array in bases[0].arrays
    ):
        return best[1]
    rule = bases[0].with_training(rate=next(iter(rates_in(updates)), 1.0))
    return Fitted(rule, compared(rule, updates, precision), is_confirmed=False)


def _proposals(bases: list[Rule], updates: Sequence[SeenUpdate], precision: float) -> Iterator[Rule]:
    plain = [(base, compared(base, updates, precision)) for base in bases]
    schedules = [(), *schedules_in(updates)]
    for paces, (base, comparisons) in product(schedules, plain):
        for array in base.arrays:
            yield from _descents(replace(base, paces=paces), comparisons, array)
    scheduled = [replace(base, paces=paces) for paces, base in product(schedules, bases)]
    yield from adaptive_rules(scheduled, updates, precision)
    # A mistake in the momentum, or a rate that changes, leaves the first step right.
    moved = first_move(updates) + 1
    for base, comparisons in plain:
        for array in base.arrays:
            sizes = np.unique(np.abs(array.of(comparisons[moved - 1].steps)))
            if np.count_nonzero(sizes) > 1 and _has_several_signals(updates):
                yield from _descents(base, comparisons[:moved], array)
        ratios = [comparisons[moved - 1].ratio(array) for array in base.arrays[:1]]
        for rate in filter(None, ratios):
            if rate > 0 and with_its_own_rate(base.with_training(rate=rate), updates):
                yield base.with_training(rate=shortest(rate, comparisons[0].share))


def _has_several_signals(updates: Sequence[SeenUpdate]) -> bool:
    """With one row and one output, any wrong signal is the right one times some rate."""
    return updates[0].targets.size > 1


def _descents(base: Rule, comparisons: list[Comparison], array: Array) -> Iterator[Rule]:
    """The rules that one array's steps follow."""
    share = comparisons[0].share
    factors = fitted_terms(base, comparisons, array, share) or fitted_terms(base, comparisons, array, NEARLY)
    if not factors or factors["grad"] >= 0:
        return
    rate = -factors["grad"]
    momentum = abs(factors.get("last step", 0.0))
    optimizer = "sgd"
    variants: tuple[Suspect, ...] = ()
    lift = 1.0
    if "last step" in factors and "last grad" in factors:
        optimizer = "nesterov"
        lift = 1 + momentum
    elif "last grad" in factors:
        momentum = -factors["last grad"] / rate
        variants = (_last_gradient_only(len(base.scenario.layers)),)
    if not 0 <= momentum <= _MOST_MOMENTUM:
        return

    def neat(value: float) -> float:
        return shortest(value, share / 10)

    rule = replace(base, variants=variants).with_training(
        optimizer=optimizer,
        rate=neat(rate / lift),
        momentum=neat(momentum),
        decay=neat(abs(factors.get("weight", 0.0)) / rate),
        l1=neat(abs(factors.get("sign", 0.0)) / rate),
    )
    yield rule
    if rule.scenario.train.decay:
        yield rule.with_training(decay_biases=True)


def fitted_terms(
    base: Rule, comparisons: list[Comparison], array: Array, share: float
) -> dict[str, float] | None:
    """The constant of each term, if the array's steps are a sum of such terms to within this share."""
    stride = array.of(comparisons[0].yours).size // _MOST_EQUATIONS + 1

    def table(read: Callable[[Comparison], Sequence[Floats]]) -> Floats:
        return np.array([array.of(read(each)).ravel()[::stride] for each in comparisons])

    def shifted(values: Floats) -> Floats:
        return np.vstack([np.zeros_like(values[:1]), values[:-1]])

    paces = np.array([base.pace(number) for number in range(len(comparisons))])[:, None]
    steps = table(lambda each: each.yours)
    weights = table(lambda each: each.update.before)
    terms = {"grad": table(lambda each: layers_of(each.record, "grad")) * paces, "weight": weights * paces}
    terms |= {"sign": np.sign(weights) * paces, "last step": shifted(steps)}
    terms |= {"last grad": shifted(terms["grad"]), "last weight": shifted(weights)}
    tolerance = np.array([each.tolerance(array).ravel()[::stride] for each in comparisons])
    tolerance += share * np.abs(steps).max(axis=1, keepdims=True) + np.finfo(float).tiny
    if not all(np.isfinite(values).all() for values in terms.values()) or not np.isfinite(steps).all():
        return None
    wanted = (steps / tolerance).ravel()
    moves = steps[steps != 0]
    distinct = len(np.unique(moves))
    for form in _FORMS:
        if distinct < len(form) + _SPARE_EQUATIONS and len(moves) < _STEPS_FOR_EACH_TERM * len(form):
            break
        columns = np.column_stack([(terms[name] / tolerance).ravel() for name in form])
        sizes = np.linalg.norm(columns, axis=0)
        if not (np.isfinite(sizes).all() and sizes.all()):
            continue
        factors = np.linalg.lstsq(columns / sizes, wanted, rcond=None)[0] / sizes
        if np.abs(columns @ factors - wanted).max() <= 1:
            return dict(zip(form, factors.tolist(), strict=True))
    return None


def _last_gradient_only(layers: int) -> Suspect:
    return Suspect(
        "momentum_of_one_gradient",
        "add a share of the previous gradient to each step",
        "The usual momentum adds a share of the previous step, and so remembers all earlier gradients.",
        changes={"momentum": lambda layer, _: -layer.replay.rate * layer.previous("grad")},
        layers=tuple(range(layers)),
    )
