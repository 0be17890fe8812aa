"""Turns a scenario into the kernel's arrays: its settings, and its starting weights."""

from dataclasses import replace

import numpy as np

from ..common.arrays import Floats
from ..kernel.memory import ACTIVATIONS, Network
from .layout import Layout
from .parts import Normal, Start, Uniform
from .scenario import Scenario


def error_scale(scenario: Scenario) -> float:
    """The factor between an output's error and −∂(row loss)/∂out. The perceptron rule has none."""
    if scenario.layout.is_perceptron:
        return 1.0
    return {"squared": 2.0, "mean_squared": 2.0 / len(scenario.layers[-1].units)}.get(
        scenario.train.loss, 1.0
    )


def network_of(scenario: Scenario, layout: Layout) -> Network:
    train, table = scenario.train, []
    is_plain = scenario.batch == 1 and train.momentum == 0 and train.decay == 0
    for block in layout.blocks:
        free, is_shared = block.matrix(layout.free), block.layer.shared_bias and block.units > 1
        trains_biases = bool(free[-1].any())
        is_plain &= bool(free[:-1].all()) and (not trains_biases or (bool(free[-1].all()) and not is_shared))
        place = [block.first_input, block.first_unit, block.units, block.first_weight]
        activation = ACTIVATIONS.index(block.layer.activation)
        table.append([*place, block.first_unit - (not trains_biases), activation, is_shared])
    squares = {"squared": 1.0, "mean_squared": 1.0 / len(layout.outputs)}
    return Network(
        layers=np.array(table, np.uint64),
        free=layout.free,
        x=scenario.data.x,
        targets=scenario.data.targets,
        test_x=scenario.test.answered.x,
        test_targets=scenario.test.answered.targets,
        step=train.rate * (1.0 - train.dampening),
        momentum=float(train.momentum),
        decay=float(train.decay),
        cross_entropy=train.loss == "cross_entropy",
        loss_scale=squares.get(train.loss, 0.5),
        error_scale=error_scale(scenario),
        batch=scenario.batch,
        mean=train.reduce == "mean",
        shuffle_key=train.seed if train.order == "shuffled" else -1,
        fires_at_zero=scenario.layers[-1].fires_at_zero,
        class_cut=layout.accuracy_cut or 0.0,
        one_of_many=layout.one_of_many,
        plain=is_plain,
    )


def starting_weights(scenario: Scenario) -> Floats:
    # NumPy promises that RandomState, unlike Generator, draws the same numbers in every release.
    random = np.random.RandomState(scenario.train.seed) if scenario.has_random_start else None

    def drawn(start: Start, shape: tuple[int, ...]) -> Floats:
        if random and isinstance(start, Uniform):
            return random.uniform(start.low, start.high, shape)
        if random and isinstance(start, Normal):
            return random.normal(0.0, start.deviation, shape)
        return np.broadcast_to(np.asarray(start), shape)

    weights = np.zeros(scenario.layout.weights)
    for block in scenario.layout.blocks:
        matrix, layer = block.matrix(weights), block.layer
        matrix[:-1] = drawn(layer.weights, (block.units, len(block.sources))).T
        if layer.bias is not None:
            matrix[-1] = drawn(layer.bias, (block.biases,)) * (-1 if layer.threshold else 1)
    return weights + 0.0


def with_start(scenario: Scenario, weights: Floats) -> Scenario:
    """The scenario with these of the kernel's weights written out as its start."""
    layers = []
    for block in scenario.layout.blocks:
        layer, matrix = block.layer, block.matrix(weights)
        bias = matrix[-1, : block.biases] * (-1 if layer.threshold else 1) if block.biases else None
        layers.append(replace(layer, weights=matrix[:-1].T, bias=bias))
    return replace(scenario, layers=tuple(layers))
