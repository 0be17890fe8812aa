"""Pleasant numbers for a scenario's network, drawn for many candidate problems at once."""

from typing import NamedTuple

import numpy as np

from ..common.arrays import Flags, Floats, Integers
from ..model.scenario import Scenario

# Numbers are drawn as whole hundredths, so that every platform draws the same.
HUNDRED = 100
_SMALLEST = 10
_LARGEST_INPUT = 200
_LARGEST_TARGET = 200


class Recipe(NamedTuple):
    """How numbers are drawn. Sizes are in hundredths."""

    rate: float
    spacing: int
    largest_weight: int
    has_negatives: bool


class Candidates(NamedTuple):
    """The first axis of each array is the candidate."""

    weights: Floats  # [candidate, weight], as the kernel holds them
    x: Floats  # [candidate, row, input], with the features
    targets: Floats  # [candidate, row, output]

    def take(self, places: Integers) -> "Candidates":
        return Candidates(self.weights[places], self.x[places], self.targets[places])


def draw(scenario: Scenario, recipe: Recipe, random: np.random.RandomState, count: int) -> Candidates:
    weights = np.zeros((count, scenario.layout.weights))
    shape = (count, scenario.layout.parameter_count)
    values = _pleasant(random, shape, recipe.spacing, recipe.largest_weight, recipe.has_negatives)
    for parameter in scenario.layout.parameters():
        weights[:, scenario.layout.copies(parameter)] = parameter.sign * values[:, parameter.number, None]
    return Candidates(
        weights, _inputs(scenario, recipe, random, count), _targets(scenario, recipe, random, count)
    )


def labels_of(scenario: Scenario) -> tuple[float, float] | None:
    """The targets for no and yes, where the network tells classes apart."""
    function = scenario.layers[-1].function
    if function.is_threshold or function.sums_to_one or scenario.train.objective.is_cross_entropy:
        return function.low, function.high
    if scenario.layout.class_cut is None:
        return None
    return (0.0, 1.0) if scenario.layout.class_cut else (-1.0, 1.0)


def zero_inputs(scenario: Scenario) -> Flags:
    """For each given input, whether it is 0 in every row, and so stays 0 in each variant."""
    is_zero = ~scenario.data.x[:, : len(scenario.given_inputs)].any(axis=0)
    return np.asarray(is_zero & ~is_zero.all())  # nothing but zeros would leave no sum to work


def _pleasant(
    random: np.random.RandomState, shape: tuple[int, ...], spacing: int, largest: int, has_negatives: bool
) -> Floats:
    """Never 0 or 1, as a factor of 1 that is forgotten changes nothing."""
    sizes = [size for size in range(_SMALLEST, largest + 1, spacing) if size != HUNDRED]
    negatives = [-size for size in sizes] if has_negatives else []
    return _chosen(random, shape, np.array(sizes + negatives) / HUNDRED)


def _chosen(random: np.random.RandomState, shape: tuple[int, ...], choices: Floats) -> Floats:
    return np.asarray(choices[random.randint(len(choices), size=shape, dtype=np.int64)])


def _inputs(scenario: Scenario, recipe: Recipe, random: np.random.RandomState, count: int) -> Floats:
    width = len(scenario.given_inputs)
    has_negatives = recipe.has_negatives and bool((scenario.data.x[:, :width] < 0).any())
    given = _pleasant(random, (count * scenario.batch, width), recipe.spacing, _LARGEST_INPUT, has_negatives)
    given[:, zero_inputs(scenario)] = 0
    return scenario.with_features(given).reshape(count, scenario.batch, -1)


def _targets(scenario: Scenario, recipe: Recipe, random: np.random.RandomState, count: int) -> Floats:
    function = scenario.layers[-1].function
    outputs = len(scenario.layout.outputs)
    shape = (count, scenario.batch, outputs)
    labels = labels_of(scenario)
    if labels is None:
        largest = int(min(_LARGEST_TARGET, function.high * HUNDRED))
        return _pleasant(random, shape, recipe.spacing, largest, has_negatives=function.low <= -1)
    if function.sums_to_one or scenario.layout.one_of_many:
        one_of_each_class = np.where(np.eye(outputs, dtype=np.bool_), labels[1], labels[0]).astype(np.float64)
        return _chosen(random, shape[:2], one_of_each_class)
    return _chosen(random, shape, np.array(labels, np.float64))
