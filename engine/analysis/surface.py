"""What a network of one or two inputs answers across the range of its rows."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Flags, Floats, Integers
from ..model.scenario import Scenario
from ..run.machine import Snapshot

MOST_ROWS = 150


@dataclass(frozen=True)
class Surface:
    low: Floats  # each input's range
    high: Floats
    values: Floats  # along x1 for one input; else [x2, x1, class], where the highest value names the class
    strength: Floats  # for two inputs: how sure the answer is, from 0 to 1
    x: Floats  # some training rows
    targets: Floats
    classes: Integers
    is_right: Flags
    cut: float


def surface(scenario: Scenario, data: Scenario, network: Snapshot, counts: tuple[int, ...]) -> Surface:
    """The first output, or the class, at `counts` points along each input. `data` has the rows as edited."""
    step, inputs, layout = -(-len(data.data) // MOST_ROWS), len(counts), scenario.layout
    rows, targets = data.data.x[::step], data.data.targets[::step]
    with np.errstate(all="ignore"):
        low, high = rows[:, :inputs].min(axis=0), rows[:, :inputs].max(axis=0)
        margin = np.where(
            high > low, (high - low) * (0.25 if inputs == 2 else 0.08), np.maximum(np.abs(low), 1.0)
        )
        low, high = low - margin, high + margin
        axes = np.meshgrid(*(np.linspace(a, b, count) for a, b, count in zip(low, high, counts, strict=True)))
        points = scenario.with_features(np.column_stack([axis.ravel() for axis in axes]))
        cut = (
            layout.class_cut
            if layout.class_cut is not None
            else float(targets[:, 0].max() + targets[:, 0].min()) / 2
        )
        is_right = layout.are_right(network.outputs(rows), targets) | (layout.class_cut is None)
        classes = targets.argmax(axis=1) if layout.one_of_many else (targets[:, 0] > cut).astype(np.int64)
        # A step has no slope to place the boundary by, so there the net is taken.
        outputs = network.outputs(points, "net" if layout.is_perceptron and inputs == 2 else "out")
        values = outputs[:, 0]
        strength: Floats = np.ones(len(points))
        if inputs == 2:
            side = outputs[:, 0] - (0.0 if layout.is_perceptron else cut)
            if layout.is_perceptron:
                side = side + (1e-9 if scenario.layers[0].fires_at_zero else -1e-9)
            values = outputs if layout.one_of_many else np.column_stack([-side, side])
            reach = np.abs(targets[:, 0] - cut).max() or 1.0
            ranked = np.sort(values, axis=1)
            strength = (
                strength
                if layout.is_perceptron
                else ((ranked[:, -1] - ranked[:, -2]) / (2 * reach)).clip(0, 1)
            )
            values, strength = values.reshape(*axes[0].shape, -1), strength.reshape(axes[0].shape)
    return Surface(low, high, values, strength, rows[:, :inputs], targets[:, 0], classes, is_right, cut)
