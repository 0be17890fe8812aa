"""How far a correct calculation may stray: through rounding by hand, or through float32 arithmetic.

Both are measured, by running the calculation again with that kind of noise in it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..layout import DELTA, FORWARD, GRADIENT, PARAMETER, SIGNAL, Value
from ..machine import Machine
from ..memory import Floats, Integers
from ..timeline import Timeline
from .claims import Claims
from .replay import Change, Changes, LayerPass, Replay

TRIALS, MEASURED_ROWS, SEGMENTS = 24, 200, 48
FLOAT32 = 2.0**-23
_UNIT_STAGES = ("net", "out", "error", "slope", "signal", "back", "loss")
_WEIGHT_STAGES = ("gradient", "step", "weight")

Size = Callable[[str, LayerPass, Floats], Floats]


def _noise(stages: Sequence[str], size: Size) -> Changes:
    random = np.random.RandomState(0)

    def at(stage: str) -> Change:
        return lambda layer, value: value + size(stage, layer, value) * random.uniform(-0.5, 0.5, value.shape)

    return {stage: at(stage) for stage in stages}


def _by_hand(unit_digit: float, weight_digit: float, stage: str, layer: LayerPass, value: Floats) -> Floats:
    """Only a value with more digits than are kept gets rounded. In a sum, each term does."""
    digit = weight_digit if stage in _WEIGHT_STAGES else unit_digit
    # A weight that had few digits gains no more error from rounding than its step already has.
    rounded = np.where(value == layer.weights, 0, layer.weights[:1]) if stage == "weight" else value
    terms = {"net": len(layer.block.sources), "back": layer.block.units, "gradient": len(layer.targets)}
    is_inexact = np.abs(rounded / digit - np.round(rounded / digit)) > 1e-4
    return np.asarray((is_inexact | (digit < 1e-11)) * digit * terms.get(stage, 1) ** 0.5)


def _by_float32(stage: str, layer: LayerPass, value: Floats) -> Floats:
    """A float32 sum is as uncertain as its terms are large."""
    size = np.abs(value)
    if layer.activation in ("step", "sign") and stage in _UNIT_STAGES:
        size = size * (stage == "net")  # a tie stays a tie, and an answer is exact
    elif stage == "net":
        size = np.abs(layer.inputs) @ np.abs(layer.weights)
    elif stage == "back":
        size = np.abs(layer.sent) @ np.abs(layer.through).transpose(0, 2, 1)
    elif stage == "product":
        size = np.abs(layer.inputs).transpose(0, 2, 1) @ np.abs(layer.signal)
    elif stage == "loss" and layer.network.cross_entropy:
        size = size + 1 / np.maximum(1 - layer.out, FLOAT32) ** (layer.activation == "sigmoid")
    elif stage == "error":
        size = np.abs(layer.targets) + np.abs(layer.out)
    return np.asarray(size * FLOAT32)


class Allowances:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline, self.scenario, self.layout = timeline, timeline.scenario, timeline.layout
        self.horizon = max(MEASURED_ROWS // self.scenario.batch, 2)

    def granted(self, claims: Claims, names: Sequence[str]) -> Claims:
        by_hand, by_float32 = np.zeros(len(claims)), np.zeros(len(claims))
        is_early = claims.update <= self.horizon
        if is_early.any():
            early = claims.take(is_early)
            digits, kinds = np.unique(self._working_digits(early, names), axis=1, return_inverse=True)
            noises = [_noise(_UNIT_STAGES + _WEIGHT_STAGES, partial(_by_hand, *pair)) for pair in digits.T]
            noises.append(_noise((*_UNIT_STAGES, "product", *_WEIGHT_STAGES), _by_float32))
            spreads = early.looked_up(names, self.layout, partial(self._spread, noises))[0]
            # Doubled, as some people cut where others round. Float32's errors add up over updates.
            by_hand[is_early] = 2 * spreads[kinds.ravel(), np.arange(len(early))]
            by_float32[is_early] = 6 * spreads[-1] * np.sqrt(early.update) + 2 * FLOAT32 * np.abs(early.right)
        if not is_early.all():
            late = claims.take(~is_early)
            by_float32[~is_early] = late.looked_up(names, self.layout, self._drift)[0][0]
        by_hand, by_float32 = (np.nan_to_num(each, posinf=0) for each in (by_hand, by_float32))
        return replace(claims, by_hand=by_hand, by_float32=by_float32)

    def _spread(self, noises: list[Changes], marks: Integers, values: Sequence[Value]) -> Floats:
        """For each kind of noise, the furthest that it moved each value in some trials."""
        trials = TRIALS if self.layout.size * self.scenario.batch * len(noises) < 300_000 else 3
        table = Replay(self.scenario, [[], *([noise] for noise in noises for _ in range(trials))])(
            marks, values
        )
        moved = np.abs(table[1:] - table[0]).reshape(len(noises), trials, *table.shape[1:])
        return np.asarray(np.fmax.reduce(moved, axis=(1, 3)))[:, :, None]

    def _working_digits(self, claims: Claims, names: Sequence[str]) -> Floats:
        """The last digit that was kept along the way, for the units' values and for the weights'.

        It is that of the coarsest rounded value written down earlier. Where there is none, it is a guess:
        people print more digits than they carried, so a value with many may have two that mean nothing.
        """
        stages = np.array([self.layout.value(name).stage for name in names])[claims.name]
        is_rounded, order = (
            claims.gap(claims.right) > 1e-12 * np.abs(claims.right),
            claims.update * 10 + stages,
        )
        # One zero at the end may be chance. It is padding if every rounded value has it.
        padding = claims.padded_unit()[is_rounded].min() if is_rounded.sum() > 1 else 0.0
        own = np.maximum(claims.unit, padding).clip(1e-13, 0.01)

        def coarsest(first: int, last: int) -> Floats:
            chosen = np.flatnonzero(is_rounded & (stages >= first) & (stages <= last))
            chosen = chosen[order[chosen].argsort(kind="stable")]
            so_far = np.r_[0.0, np.maximum.accumulate(own[chosen])]
            return np.asarray(so_far[np.searchsorted(order[chosen], order)])

        guess = np.maximum(own, np.minimum(own * 100, np.where(own > 2e-5, 1e-3, 1e-4)))
        units, weights = coarsest(FORWARD, SIGNAL), coarsest(GRADIENT, PARAMETER)
        is_first_step = (claims.update == 1) & (stages >= DELTA) & (stages <= PARAMETER)
        units = np.maximum(own, np.where(units > 0, units, guess))
        weights = np.maximum(own, np.where((weights > 0) | is_first_step, weights, guess))
        return np.asarray(10.0 ** np.round(np.log10([units, weights])))

    def _drift(self, marks: Integers, values: Sequence[Value]) -> Floats:
        """Later on, the kernel runs twins of the run, whose weights take float32's errors now and then."""
        true, *twins = (self._twin(seed, marks, values) for seed in range(4))
        apart = np.fmax.accumulate(np.fmax.reduce(np.abs(np.array(twins) - true)), axis=0)
        size = np.maximum(np.fmax.accumulate(np.abs(true), axis=0), 1)
        return np.asarray(20 * apart + 16 * FLOAT32 * size)[None, :, None]

    def _twin(self, seed: int, marks: Integers, values: Sequence[Value]) -> Floats:
        """Twin 0 is the run itself. In the others, errors add up at random and too small steps are lost."""
        machine, random, parts = Machine(self.scenario).start(), np.random.RandomState(seed), []
        weights, last = machine.memory.weight, int(marks[-1])
        ends = np.r_[np.geomspace(1, last, SEGMENTS // 4), np.linspace(1, last, SEGMENTS)]
        for end in np.unique(ends.round().astype(np.int64)).tolist():
            before, count = weights.copy(), end - machine.done
            if len(within := marks[(marks > machine.done) & (marks <= end)]):
                parts.append(np.column_stack(machine.columns(values, within, each_row=False)))
            machine.advance(end)
            if seed:
                last_bit = FLOAT32 * np.abs(weights) * self.layout.free
                is_lost = np.abs(weights - before) < count * last_bit * random.uniform(0, 0.5)
                noise = last_bit * random.uniform(-1, 1, len(weights)) * count**0.5
                weights[:] = np.where(is_lost, before, weights) + noise
        return np.vstack(parts)
