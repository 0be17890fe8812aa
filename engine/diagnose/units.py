"""Symptoms of single units and layers: dead, saturated, or out of the error's reach."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..common.arrays import Floats
from ..common.errors import listed
from ..common.numbers import brief
from ..model.layout import Block
from ..run.machine import Snapshot
from . import changes
from .case import Case
from .start import small_layers
from .symptom import Evidence, Strength, Symptom
from .traits import BENT, CLASS_LOSS, STRAIGHT, UNBOUNDED_BENT

CELLS_AT_ONCE = 1_000_000
MANY_DEAD_SHARE = 1 / 3  # a few dead units are normal
FLAT_SHARE = 0.04  # of the steepest slope
MANY_FLAT_SHARE = 0.5
LARGE_ERROR = 0.3
VANISHED_SHARE = 0.01  # the first layer's signals over the last's
SHALLOW_UNITS = 8


def _on_all_rows(case: Case, network: Snapshot, block: Block, *sections: str) -> Iterator[list[Floats]]:
    """A layer's values, a bounded number of rows at a time."""
    size = max(CELLS_AT_ONCE // block.units, 1)
    cells = []
    for name in sections:
        whole = np.r_[case.layout.sections[name]]
        cells.append(whole if name == "error" else whole[block.nodes])
    for first in range(0, len(case.data), size):
        case.progress("Looking at each unit")
        rows = np.arange(first, min(first + size, len(case.data)))
        yield [network.inspect(rows, each) for each in cells]


@dataclass(frozen=True)
class DeadUnits(Evidence):
    id = "dead_units"
    units: tuple[str, ...]
    highest_net: float
    activation: str
    has_no_slope: bool

    def words(self) -> str:
        effect = "has a slope of 0, so no error" if self.has_no_slope else "is nearly flat, so little error"
        return (
            f"No row gives {listed(self.units)} a net above 0 (the highest is {brief(self.highest_net)}). "
            f"There {self.activation} {effect} gets through."
        )


def dead_units(case: Case) -> Symptom | None:
    if case.has_diverged:
        return None
    scenario = case.scenario
    found = []
    for place, block in enumerate(case.layout.blocks):
        if block.layer.function.switches_off:
            parts = _on_all_rows(case, case.end.after, block, "net")
            highest = np.max([nets.max(axis=0) for (nets,) in parts], axis=0)
            if (highest <= 0).any():
                found.append((float((highest <= 0).mean()), place, highest))
    if not found:
        return None
    share, worst, highest = max(found, key=lambda each: each[0])
    layer = scenario.layers[worst]
    leaky_form = layer.function.leaky_form
    dead = np.flatnonzero(highest <= 0)
    names = tuple(layer.units[unit] for unit in dead)
    places = [place for _, place, _ in found]
    fixes = changes.default_start(scenario, places)
    if leaky_form:
        fixes += changes.activation(scenario, places, leaky_form)
    if worst == len(scenario.layers) - 1:
        fixes += changes.activation(scenario, [worst], STRAIGHT)
    else:
        fixes += changes.activation(scenario, places, BENT)
    evidence = DeadUnits(names, float(highest[dead].max()), layer.activation, leaky_form is not None)
    return Symptom(evidence, Strength.SEEN if share >= MANY_DEAD_SHARE else Strength.GUESS, fixes)


@dataclass(frozen=True)
class SaturatedUnits(Evidence):
    id = "saturated_units"
    units: tuple[str, ...]
    slope: float
    activation: str
    steepest: float
    is_output: bool

    def words(self) -> str:
        rows = "every row with a large error" if self.is_output else "every row"
        return (
            f"On {rows}, the slope of {listed(self.units)} is at most {brief(self.slope)} "
            f"({self.activation} can reach {brief(self.steepest)}), so almost no error gets through."
        )


def saturated_units(case: Case) -> Symptom | None:
    if case.has_diverged:
        return None
    scenario = case.scenario
    for place, block in enumerate(case.layout.blocks):
        is_output = place == len(scenario.layers) - 1
        steepest = block.layer.function.steepest
        if not steepest or (is_output and case.train.loss == CLASS_LOSS):
            continue
        slopes = np.full(block.units, -np.inf)
        for slope, error in _on_all_rows(case, case.end.after, block, "slope", "error"):
            if is_output:  # a flat output matters only on the rows that it gets wrong
                slope = np.where(np.abs(error) > LARGE_ERROR, slope, -np.inf)
            slopes = np.maximum(slopes, slope.max(axis=0))
        flat = np.flatnonzero((slopes >= 0) & (slopes < FLAT_SHARE * steepest))
        if len(flat) and (is_output or len(flat) >= MANY_FLAT_SHARE * block.units):
            restarts = changes.default_start(scenario, [place])
            if is_output:
                fixes = restarts + changes.class_loss(scenario)
            else:
                fixes = restarts + changes.activation(scenario, [place], UNBOUNDED_BENT)
            names = tuple(block.layer.units[unit] for unit in flat)
            evidence = SaturatedUnits(
                names, float(slopes[flat].max()), block.layer.activation, steepest, is_output
            )
            # Units that only training made flat point to another cause, such as the rate.
            return Symptom(evidence, Strength.SEEN if restarts else Strength.GUESS, fixes)
    return None


@dataclass(frozen=True)
class VanishingGradients(Evidence):
    id = "vanishing_gradients"
    first_signal: float
    last_signal: float
    layers: int

    def words(self) -> str:
        return (
            f"The error fades on its way back through {self.layers} layers: at the start the signals average "
            f"{brief(self.last_signal, 2)} in the last, and {brief(self.first_signal, 2)} in the first."
        )


def vanishing_gradients(case: Case) -> Symptom | None:
    scenario = case.scenario
    hidden = range(len(scenario.layers) - 1)
    if len(hidden) < 2 or small_layers(case):
        return None  # small weights weaken the signals too, and are the nearer cause

    def mean_signal(block: Block) -> float:
        parts = _on_all_rows(case, case.timeline[0].after, block, "signal")
        return sum(float(np.abs(signals).sum()) for (signals,) in parts) / (len(case.data) * block.units)

    first = mean_signal(case.layout.blocks[0])
    last = mean_signal(case.layout.blocks[-1])
    if not 0 < first < VANISHED_SHARE * last:
        return None
    widest = max(SHALLOW_UNITS, *(len(scenario.layers[place].units) for place in hidden))
    fixes = (*changes.activation(scenario, hidden, BENT), changes.one_hidden_layer(scenario, widest))
    return Symptom(VanishingGradients(first, last, len(scenario.layers)), Strength.SEEN, fixes)
