"""Turns a scenario into the kernel's arrays: its settings, and its starting weights."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..common.arrays import Floats, without_negative_zero
from ..kernel.memory import Layer, Network, Settings, Span
from .layout import Block, Layout
from .parts import Normal, Start, Training, Uniform
from .scenario import Scenario

SPAN_WEIGHTS = 1024  # at least, unless it is the last
NODES_TOGETHER = 48  # a span of fewer would not repay the set-up of its products


def network_of(scenario: Scenario, layout: Layout) -> Network:
    train = scenario.train
    loss = scenario.train.objective
    loss_scale = loss.scale(len(layout.outputs))
    layers_can_fuse = all(_can_fuse(layout, block) for block in layout.blocks)
    return Network(
        layers=tuple(_layer(layout, block) for block in layout.blocks),
        spans=_spans(layout),
        free=layout.free,
        is_bias=layout.is_bias,
        x=scenario.data.x,
        targets=scenario.data.targets,
        test_x=scenario.test.answered.x,
        test_targets=scenario.test.answered.targets,
        settings=_settings(train),
        loss=loss.code,
        loss_scale=loss_scale,
        error_scale=1.0 if layout.is_perceptron else loss.power * loss_scale,  # the perceptron rule has none
        batch=scenario.batch,
        mean=train.reduce == "mean",
        shuffle_key=train.seed if train.order == "shuffled" else -1,
        class_cut=layout.accuracy_cut or 0.0,
        one_of_many=layout.one_of_many,
        can_fuse=train.is_plain and layers_can_fuse,
    )


def _layer(layout: Layout, block: Block) -> Layer:
    trains_biases = block.matrix(layout.free)[-1].any()
    return Layer(
        first_input=block.first_input,
        first_unit=block.first_unit,
        units=block.units,
        first_weight=block.first_weight,
        trained_end=block.first_unit if trains_biases else block.first_unit - 1,
        activation=block.layer.function.code,
        has_shared_bias=block.shares_its_bias,
        fires_at_zero=block.layer.fires_at_zero,
        gain=float(block.layer.gain),
    )


def _spans(layout: Layout) -> tuple[Span, ...]:
    starts = [(0, 0)]  # a node, and its first weight
    for block in layout.blocks:
        for node in range(block.first_input, block.first_unit, NODES_TOGETHER):
            weight = block.first_weight + (node - block.first_input) * block.units
            if weight - starts[-1][1] >= SPAN_WEIGHTS:
                starts.append((node, weight))
    edges = pairwise([*starts, (layout.blocks[-1].first_unit, layout.weights)])
    return tuple(Span(node, end_node, weight, end_weight) for (node, weight), (end_node, end_weight) in edges)


def _can_fuse(layout: Layout, block: Block) -> bool:
    """A fused update moves all of a layer's weights, and all of its biases or none."""
    free = block.matrix(layout.free)
    has_own_free_biases = free[-1].all() and not block.shares_its_bias
    return bool(free[:-1].all() and (has_own_free_biases or not free[-1].any()))


def _settings(train: Training) -> Settings:
    every, times = train.schedule or (0, 1.0)
    return Settings(
        optimizer=train.rule.code,
        rate=float(train.rate),
        schedule_every=every,
        schedule_times=float(times),
        momentum=float(train.momentum),
        dampening=float(train.dampening),
        decay=float(train.decay),
        decays_biases=train.decay_biases,
        l1=float(train.l1),
        tuning=train.tuning,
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
        matrix = block.matrix(weights)
        layer = block.layer
        matrix[:-1] = drawn(layer.weights, (block.units, len(block.sources))).T
        if layer.bias is not None:
            matrix[-1] = drawn(layer.bias, (block.biases,)) * (-1 if layer.threshold else 1)
    return np.asarray(without_negative_zero(weights))


def with_start(scenario: Scenario, weights: Floats) -> Scenario:
    """The scenario with these of the kernel's weights written out as its start."""
    layers = []
    for block in scenario.layout.blocks:
        layer = block.layer
        matrix = block.matrix(weights)
        bias = matrix[-1, : block.biases] * (-1 if layer.threshold else 1) if block.biases else None
        layers.append(replace(layer, weights=matrix[:-1].T, bias=bias))
    return replace(scenario, layers=tuple(layers))
