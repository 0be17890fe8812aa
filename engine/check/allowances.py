"""How far a correct calculation may stray: through rounding by hand, or through float32 arithmetic.

Early in a run both are measured, by replaying it with a little noise at each stage.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..layout import DELTA, FORWARD, GRADIENT, PARAMETER, SIGNAL, Value
from ..memory import Floats, Integers
from ..scenario import Rows, frozen_array
from ..timeline import Timeline
from .claims import Claims, source_of
from .replay import Change, Changes, LayerPass, Replay

TRIALS, MEASURED_ROWS = 12, 200
FLOAT32, NUDGE = 2.0**-23, 1e-9
_UNIT_STAGES = ("net", "out", "error", "slope", "signal", "back", "loss")
_WEIGHT_STAGES = ("gradient", "step", "weight")


def _noise(
    random: np.random.RandomState, stages: Sequence[str], size: Callable[[str, LayerPass, Floats], Floats]
) -> Changes:
    def at(stage: str) -> Change:
        return lambda layer, value: (
            value + NUDGE * size(stage, layer, value) * random.uniform(-1, 1, value.shape)
        )

    return {stage: at(stage) for stage in stages}


def _absolute(stage: str, layer: LayerPass, value: Floats) -> Floats:
    """By hand, each term of a sum is rounded. An exact 0, a step's answer and a frozen weight are not."""
    if stage == "weight":
        return np.asarray(value != layer.weights, np.float64)
    is_exact = layer.activation in ("step", "sign") or (
        stage == "slope" and layer.activation in ("linear", "relu")
    )
    terms = {"net": len(layer.block.sources), "back": layer.block.units, "gradient": len(layer.targets)}.get(
        stage, 1
    )
    return np.asarray((value != 0) * terms**0.5 * (not is_exact or stage in _WEIGHT_STAGES))


def _relative(stage: str, layer: LayerPass, value: Floats) -> Floats:
    """A float32 sum is as uncertain as its terms are large."""
    if stage == "net":
        is_smooth = layer.activation not in ("step", "sign")
        return np.asarray(np.abs(layer.inputs) @ np.abs(layer.weights) * is_smooth)
    if stage == "back":
        return np.abs(layer.sent) @ np.abs(layer.through).transpose(0, 2, 1)
    if stage == "product":
        return np.abs(layer.inputs).transpose(0, 2, 1) @ np.abs(layer.signal)
    if stage == "loss" and layer.network.cross_entropy:
        return np.asarray(
            np.abs(value) + 1 / np.maximum(1 - layer.out, FLOAT32) ** (layer.activation == "sigmoid")
        )
    return np.abs(layer.targets) + np.abs(layer.out) if stage == "error" else np.abs(value)


class Allowances:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline, self.scenario, self.layout = timeline, timeline.scenario, timeline.layout
        self.horizon = max(MEASURED_ROWS // self.scenario.batch, 2)

    def granted(self, claims: Claims, names: Sequence[str]) -> Claims:
        by_hand, by_float32 = np.zeros(len(claims)), np.zeros(len(claims))
        is_early = claims.update <= self.horizon
        if is_early.any():
            early = claims.take(is_early)
            of_units, of_weights, of_float32 = self._spread(early, names)
            unit_step, weight_step = self._working_precision(early, names)
            by_hand[is_early] = 3 * (of_units * unit_step + of_weights * weight_step)
            by_float32[is_early] = FLOAT32 * (
                6 * of_float32 * np.sqrt(early.update) + 2 * np.abs(early.right)
            )
        if not is_early.all():
            by_float32[~is_early] = self._drift(claims.take(~is_early), names)
        return replace(
            claims, by_hand=np.nan_to_num(by_hand, posinf=0), by_float32=np.nan_to_num(by_float32, posinf=0)
        )

    def _spread(self, claims: Claims, names: Sequence[str]) -> Floats:
        """How far each value moves for a unit of noise: in units' values, in weights, and relative."""
        random = np.random.RandomState(0)
        kinds = [_noise(random, _UNIT_STAGES, _absolute), _noise(random, _WEIGHT_STAGES, _absolute)]
        kinds.append(_noise(random, (*_UNIT_STAGES, "product", *_WEIGHT_STAGES), _relative))
        trials = TRIALS if self.layout.size * self.scenario.batch < 200_000 else 2
        replay = Replay(self.scenario, [[], *([kind] for kind in kinds for _ in range(trials))])

        def spread(marks: Integers, values: Sequence[Value]) -> Floats:
            table = replay(marks, values)
            deviations = (table[1:] - table[0]).reshape(3, trials, *table.shape[1:]) / NUDGE
            return np.asarray(np.fmax.reduce(np.sqrt((deviations**2).mean(axis=1)), axis=2, keepdims=True))

        return claims.looked_up(names, self.layout, spread)[0]

    def _working_precision(self, claims: Claims, names: Sequence[str]) -> tuple[Floats, Floats]:
        """The last digit that was kept along the way, for the units' values and for the weights'.

        It is that of the coarsest rounded value written down earlier. People also print more digits than
        they carried, so a value with many is taken to have up to two that mean nothing.
        """
        stages = np.array([self.layout.value(name).stage for name in names])[claims.name]
        own = np.minimum(claims.padded_unit(), 0.01)
        is_rounded = claims.gap(claims.right) > 1e-12 * np.abs(claims.right)
        order = claims.update * 10 + stages

        def coarsest(first: int, last: int) -> Floats:
            chosen = np.flatnonzero(is_rounded & (stages >= first) & (stages <= last))
            chosen = chosen[order[chosen].argsort(kind="stable")]
            so_far = np.r_[0.0, np.maximum.accumulate(own[chosen])]
            return np.asarray(so_far[np.searchsorted(order[chosen], order)])

        guessed = np.maximum(own, np.minimum(own * 100, np.where(own > 2e-5, 1e-3, 1e-4)))
        is_first_step = (claims.update == 1) & (stages >= DELTA) & (stages <= PARAMETER)
        weights = np.maximum(np.where(is_first_step, own, guessed), coarsest(GRADIENT, PARAMETER))
        return np.maximum(guessed, coarsest(FORWARD, SIGNAL)), weights

    @cached_property
    def _twin(self) -> Timeline:
        """The run with its inputs and rate off by a float32's last bit, to see how that grows."""
        data, random = self.scenario.data, np.random.RandomState(0)
        x, targets = (
            frozen_array(part * (1 + FLOAT32 * random.uniform(-1, 1, part.shape)))
            for part in (data.x, data.targets)
        )
        twin = replace(
            self.scenario, data=Rows(x, data.targets if self.layout.class_cut is not None else targets)
        )
        return Timeline(twin.with_training(rate=twin.train.rate * (1 + FLOAT32), until=None))

    def _drift(self, claims: Claims, names: Sequence[str]) -> Floats:
        """Later on, float32's errors pile up: at random, and steadily where small steps are lost."""
        apart = np.abs(claims.looked_up(names, self._twin.layout, source_of(self._twin))[0][0] - claims.right)
        widest = np.zeros(len(names))
        np.fmax.at(widest, claims.name, apart)
        size = max(
            1.0, float(np.abs(self.timeline.nearest(int(claims.update.max())).section("weight")).max())
        )
        piled = (
            FLOAT32
            * np.maximum(np.abs(claims.right), size)
            * (4 * np.sqrt(claims.update) + claims.update / 20)
        )
        # One twin is a single sample of how differences grow, hence the wide margin.
        return np.asarray(piled + widest[claims.name] * np.sqrt(claims.update) * 30)
