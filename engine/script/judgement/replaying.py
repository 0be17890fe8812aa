"""Replays the script's updates, each from the script's own weights and rows, and compares the steps."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...checking.lineup import Saboteur
from ...checking.replay import Batch, LayerPass, Record, Replay
from ...checking.suspects import Combination
from ...common.arrays import Flags, Floats
from ...common.numbers import to_digits
from ...model.edits import Era
from ...model.layout import Layout, Parameter
from ...model.scenario import Scenario
from ..recognition.training import SeenTraining, SeenUpdate

# A step is right if it is within so many roundings of the right one, as a share of its array's largest.
_ROUNDINGS_IN_FLOAT64 = 1e6
_ROUNDINGS_IN_FLOAT32 = 1e3
_ROUNDINGS_OF_A_WEIGHT = 4
_ROUNDINGS_OF_A_SIGNAL = 30  # a saturated unit's slope keeps no digit of its own
CLEAR = 1000  # times its tolerance, a step shows that it was computed
_CLEAR_IN_FLOAT32 = 20
_FLOAT32_ROUNDING = 1e-7
NEARLY = 2e-5  # of a step: what a guard such as `out + 1e-8` may change


class Array(NamedTuple):
    """One layer's weights, or its biases."""

    layer: int
    is_bias: bool

    def of(self, matrices: Sequence[Floats]) -> Floats:
        matrix = matrices[self.layer]
        return matrix[..., -1:, :] if self.is_bias else matrix[..., :-1, :]

    def parameter(self, layout: Layout, source: int, unit: int) -> Parameter | None:
        return layout.bias(self.layer, unit) if self.is_bias else layout.weight(self.layer, unit, source)

    def name_in(self, training: SeenTraining) -> str:
        """The script's own name for it, if it has one."""
        plan = training.layers[self.layer]
        return plan.bias_name if self.is_bias else plan.weights_name


@dataclass(frozen=True)
class Rule:
    """What the script seems to mean to compute."""

    scenario: Scenario
    paces: tuple[float, ...] = ()  # each update's rate over the first's
    variants: Combination = ()  # sound ways to write the optimiser, for which a scenario has no key
    is_shown: bool = False  # by a mistake in it that gives the very steps, though none of them is right

    def with_training(self, **settings: Any) -> "Rule":
        return replace(self, scenario=self.scenario.with_training(**settings))

    def pace(self, number: int) -> float:
        return self.paces[number] if self.paces else 1.0

    @property
    def arrays(self) -> list[Array]:
        """Those that are trained, from the output back."""
        layout = self.scenario.layout
        free = [block.matrix(layout.free) for block in layout.blocks]
        layers = reversed(range(len(free)))
        arrays = (Array(layer, is_bias) for layer in layers for is_bias in (False, True))
        return [array for array in arrays if array.of(free).any()]


def replayed(
    rule: Rule, updates: Sequence[SeenUpdate], suspects: Sequence[Combination] = ((),)
) -> Iterator[Record]:
    """A record for each update, with a case for each suspect."""
    scenario = rule.scenario
    era = Era(-1, scenario, scenario)
    saboteur = Saboteur([(*rule.variants, *each) for each in suspects])
    last = len(scenario.layers) - 1
    record: Record = {("running_mse", last): np.zeros((1, 1, 1))}
    for layer, start in enumerate(updates[0].before):
        record |= {(kind, layer): np.zeros((1, *start.shape)) for kind in ("delta", "grad", "m", "v")}
    for number, update in enumerate(updates):
        given = {("x", 0): update.x, ("target", last): update.targets}
        if scenario.layers[-1].function.is_threshold:  # at a net of 0, the script's choice stands
            given["out", last] = update.outs

        def observer(stage: str, layer: LayerPass, value: Floats, given: Any = given) -> Floats:
            is_given = (stage, layer.number) in given
            return saboteur(stage, layer, given[stage, layer.number][None] if is_given else value)

        before = record | {("weight", layer): start[None] for layer, start in enumerate(update.before)}
        batch = Batch(np.zeros((1, 1), np.int64), np.zeros(1, np.int64), np.array([number + 1]))
        record = Replay(era, (), observer, rule.pace(number)).update(before, batch)
        yield record


def layers_of(record: Record, kind: str) -> list[Floats]:
    """[case, …] for each layer."""
    layers = sorted(layer for each, layer in record if each == kind)
    return [np.asarray(record[kind, layer]) for layer in layers]


@dataclass(frozen=True, eq=False)
class Comparison:
    """One update's steps beside a replay's. The first axis of the replay's is the case."""

    update: SeenUpdate
    record: Record
    rate: float
    precision: float

    @cached_property
    def yours(self) -> list[Floats]:
        return self.update.steps

    @cached_property
    def steps(self) -> list[Floats]:
        weights = layers_of(self.record, "weight")
        return [after - before for after, before in zip(weights, self.update.before, strict=True)]

    def right(self, kind: str) -> list[Floats]:
        """The first case's values of one kind, for each layer."""
        return [values[0] for values in layers_of(self.record, kind)]

    def right_steps(self, array: Array) -> Floats:
        """The first case's."""
        return np.asarray(array.of(self.steps)[0])

    def right_after(self, array: Array) -> Floats:
        """The parameters that the first case's steps lead to."""
        return array.of(self.update.before) + self.right_steps(array)

    @property
    def is_float32(self) -> bool:
        return bool(self.precision > np.finfo(np.float64).eps)

    @property
    def share(self) -> float:
        return self.precision * (_ROUNDINGS_IN_FLOAT32 if self.is_float32 else _ROUNDINGS_IN_FLOAT64)

    def tolerance(self, array: Array) -> Floats:
        update = self.update
        largest = np.abs(array.of(self.yours)).max()
        weights = np.abs(array.of(update.before)) + np.abs(array.of(update.after))
        roundings = _ROUNDINGS_OF_A_WEIGHT * weights + _ROUNDINGS_OF_A_SIGNAL * self._reach
        return np.asarray(np.nan_to_num(self.share * largest + self.precision * roundings, posinf=0))

    @cached_property
    def _reach(self) -> float:
        """About the step that a signal of 1 would give."""
        largest = max(float(np.abs(each).max()) for each in self.yours)
        return largest + self.rate * float(np.abs(self.update.x).max(initial=1))

    def fits(self, array: Array, scale: Floats | float = 1.0, share: float = 0.0) -> Flags:
        """For each case. `share` widens the tolerance by so much of the largest step."""
        yours = array.of(self.yours)
        tolerance = self.tolerance(array) + share * np.nan_to_num(np.abs(yours).max(), posinf=0)
        is_near = np.abs(yours - scale * array.of(self.steps)) <= tolerance
        return np.asarray(is_near.all(axis=(1, 2)))

    def is_right(self, array: Array, share: float = 0.0) -> bool:
        return bool(self.fits(array, share=share)[0])

    def clear_steps(self, array: Array) -> int:
        """How many of the replay's steps stand well out from rounding."""
        clear = _CLEAR_IN_FLOAT32 if self.is_float32 else CLEAR
        return int(np.count_nonzero(np.abs(self.right_steps(array)) > clear * self.tolerance(array)))

    def ratio(self, array: Array) -> float | None:
        """The script's step over the replay's, where that is one number."""
        right = self.right_steps(array)
        if not right.any():
            return None
        ratio = float((array.of(self.yours) * right).sum() / (right * right).sum())
        return ratio if self.fits(array, ratio)[0] else None


def compared(
    rule: Rule, updates: Sequence[SeenUpdate], precision: float, suspects: Sequence[Combination] = ((),)
) -> list[Comparison]:
    records = replayed(rule, updates, suspects)
    rate = rule.scenario.train.rate
    return [Comparison(*pair, rate, precision) for pair in zip(updates, records, strict=True)]


def shortest(value: float, share: float) -> float:
    """The number with the fewest digits that is within this share of the value."""
    roundings = (to_digits(value, digits) for digits in range(1, 18))
    return next((each for each in roundings if abs(each - value) <= share * abs(value)), value)


def is_round(value: float, digits: int = 4) -> bool:
    """As a person would type it."""
    return math.isclose(to_digits(value, digits), value, rel_tol=_FLOAT32_ROUNDING)
