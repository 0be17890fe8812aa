"""Symptoms of a network that cannot express the rows, however it is trained."""

from dataclasses import dataclass

import numpy as np

from ..common.errors import counted, listed
from ..common.numbers import brief, show
from . import changes
from .baselines import can_fit, linear_floor
from .case import Case
from .rows import clash_floor, undisputed_rows
from .separability import overlap
from .symptom import Change, Evidence, Strength, Symptom
from .traits import BENT, STRAIGHT

CLEARLY_ABOVE = 1.2  # a floor this far above another has a cause of its own
WIDER_LAYERS = (4, 8, 16)  # and then twice the present width
MOST_INPUTS_FOR_PROOF = 100


@dataclass(frozen=True)
class OutOfRange(Evidence):
    id = "out_of_range"
    row: int
    wanted: tuple[float, ...]
    activation: str
    floor: float

    def words(self) -> str:
        return (
            f"Row {self.row:,} wants {listed(map(show, self.wanted))}, which a {self.activation} output "
            f"cannot give. The MSE cannot fall below {brief(self.floor, 4)}."
        )


def out_of_range(case: Case) -> Symptom | None:
    last = case.scenario.layers[-1]
    function = last.function
    targets = case.data.targets
    nearest = targets.clip(function.low, function.high)
    if case.layout.is_perceptron:
        nearest = np.where(targets > (function.low + function.high) / 2, function.high, function.low)
    gaps = (targets - nearest) ** 2
    row, output = np.unravel_index(gaps.argmax(), gaps.shape)
    wanted = targets[row, output : output + 1]
    excess = ((targets.sum(axis=1) - 1) / targets.shape[1]) ** 2
    if function.sums_to_one and excess.mean() > gaps.mean():
        gaps = excess
        row = excess.argmax()
        wanted = targets[row]
    if not gaps.mean() > case.goal:
        return None
    place = [len(case.scenario.layers) - 1]
    fixes = changes.activation(case.scenario, place, STRAIGHT)
    if case.layout.class_cut is not None:
        fixes = (*changes.activation(case.scenario, place, BENT), *fixes)
    evidence = OutOfRange(int(row) + 1, tuple(wanted.tolist()), last.activation, float(gaps.mean()))
    return Symptom(evidence, Strength.PROVEN, fixes)


def _floor(case: Case, *, with_bias: bool = False, at_full_width: bool = False) -> float:
    """The least MSE of a linear network, as it is or with these limits lifted. For any other, 0."""
    if not case.is_linear or not can_fit(case.data):
        return 0.0
    layers = case.scenario.layers
    has_bias = with_bias or any(layer.bias is not None for layer in layers)
    rank = len(layers[-1].units) if at_full_width else min(len(layer.units) for layer in layers)
    return linear_floor(case.data, has_bias, rank)


@dataclass(frozen=True)
class NotLinear(Evidence):
    id = "not_linear"
    layers: int
    floor: float

    def words(self) -> str:
        start = f"Its {self.layers} linear layers add up to one linear map"
        return (
            f"{start if self.layers > 1 else 'The network is linear'}, and the best such fit to these rows "
            f"has an MSE of {brief(self.floor, 4)}. No training can beat that."
        )


def not_linear(case: Case) -> Symptom | None:
    floor = _floor(case, with_bias=True, at_full_width=True)
    if not floor > case.goal or not floor > CLEARLY_ABOVE * clash_floor(case):
        return None
    others = undisputed_rows(case)
    has_enough = len(case.layout.inputs) + 1 < len(others) < len(case.data)  # a line fits any fewer
    if has_enough and linear_floor(others, True, len(case.layout.outputs)) <= case.goal:
        return None  # only the contradictory rows lie off the line
    evidence = NotLinear(len(case.scenario.layers), floor)
    return Symptom(evidence, Strength.PROVEN, changes.bends(case.scenario))


@dataclass(frozen=True)
class NotSeparable(Evidence):
    id = "not_separable"
    output: str
    yes_rows: tuple[int, ...]
    no_rows: tuple[int, ...]

    def words(self) -> str:
        return (
            f"{self.output} draws one straight boundary, and none separates these rows: some average of rows "
            f"{listed(self.no_rows)} (no) is also an average of rows {listed(self.yes_rows)} (yes)."
        )


def _can_settle_separability(case: Case) -> bool:
    has_yes_or_no = case.layout.class_cut is not None and not case.layout.one_of_many
    return has_yes_or_no and len(case.layout.inputs) <= MOST_INPUTS_FOR_PROOF and can_fit(case.data)


def not_separable(case: Case) -> Symptom | None:
    cut = case.layout.class_cut
    if cut is None or case.is_linear or case.has_bent_hidden_layer or case.outcome.accuracy == 1:
        return None
    if not _can_settle_separability(case):
        return None
    for output, name in enumerate(case.layout.outputs):
        case.progress("Looking for a boundary")
        is_yes = case.data.targets[:, output] > cut
        rows = overlap(case.data.x, is_yes, case.scenario.layers[-1].fires_at_zero)
        if rows is not None:
            yes, no = (tuple((rows[is_yes[rows] == side] + 1).tolist()) for side in (True, False))
            return Symptom(NotSeparable(name, yes, no), Strength.PROVEN, changes.bends(case.scenario))
    return None


@dataclass(frozen=True)
class NoBiases(Evidence):
    id = "no_biases"
    layers: tuple[int, ...]
    floor: float | None  # for a linear network

    def words(self) -> str:
        text = (
            f"With no bias in {changes.layers_named(self.layers)}, a net there is 0 whenever its inputs are."
        )
        if self.floor is not None:
            text += f" The best linear fit through 0 has an MSE of {brief(self.floor, 4)}."
        return text


def no_biases(case: Case) -> Symptom | None:
    places = [place for place, layer in enumerate(case.scenario.layers) if layer.bias is None]
    if not places:
        return None
    settings = tuple(f"layers.{place + 1}.bias=0" for place in places)
    fixes = (Change(f"give {changes.layers_named(places)} biases", settings),)
    floor = _floor(case)
    if floor > max(case.goal, CLEARLY_ABOVE * _floor(case, with_bias=True)):
        return Symptom(NoBiases(tuple(places), floor), Strength.PROVEN, fixes)
    return Symptom(NoBiases(tuple(places), None), Strength.LIKELY, fixes)


@dataclass(frozen=True)
class TooFewUnits(Evidence):
    id = "too_few_units"
    narrowest: int | None  # None where no hidden layer bends

    def words(self) -> str:
        if self.narrowest is None:
            return "No hidden layer bends the inputs, so each output follows one weighted sum of them."
        return f"Everything must pass through a hidden layer of {counted(self.narrowest, 'unit')}."


def too_few_units(case: Case) -> Symptom | None:
    widths = [len(layer.units) for layer in case.scenario.layers[:-1]]
    is_bottleneck = _floor(case) > max(case.goal, CLEARLY_ABOVE * _floor(case, at_full_width=True))
    if not case.has_bent_hidden_layer and not is_bottleneck:
        if case.is_linear or (_can_settle_separability(case) and case.outcome.accuracy != 1):
            return None  # a proof says whether a bend is needed
        return Symptom(TooFewUnits(None), Strength.GUESS, changes.bends(case.scenario))
    sizes = [size for size in WIDER_LAYERS if size >= 2 * min(widths)] or [2 * min(widths)]
    fixes = tuple(
        changes.resized(case.scenario, [place for place, width in enumerate(widths) if width < size], size)
        for size in sizes
    )
    strength = Strength.LIKELY if min(widths) == 1 else Strength.GUESS
    return Symptom(TooFewUnits(min(widths)), Strength.PROVEN if is_bottleneck else strength, fixes)
