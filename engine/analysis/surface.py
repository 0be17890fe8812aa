"""What a network of one or two inputs answers across the range of its rows."""

import math
from dataclasses import dataclass

import numpy as np

from ..common.arrays import Flags, Floats, Integers
from ..model.parts import Rows
from ..model.scenario import Scenario
from ..run.machine import Snapshot

MOST_ROWS = 150
# The room around the rows, as a share of their range.
_CURVE_MARGIN = 0.08
_MAP_MARGIN = 0.25
_TIE_BREAK = 1e-9  # puts a net of exactly 0 on the side that the unit answers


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


def surface(scenario: Scenario, data: Rows, network: Snapshot, counts: tuple[int, ...]) -> Surface:
    """The first output, or the class, at `counts` points along each input. `data` has the rows as edited."""
    layout = scenario.layout
    inputs = len(counts)
    stride = math.ceil(len(data) / MOST_ROWS)
    rows = data.x[::stride]
    targets = data.targets[::stride]
    with np.errstate(all="ignore"):
        low, high = _range_around(rows[:, :inputs])
        axes = np.meshgrid(*map(np.linspace, low, high, counts))
        points = scenario.with_features(np.column_stack([axis.ravel() for axis in axes]))
        cut = layout.class_cut
        if cut is None:
            cut = float(targets[:, 0].max() + targets[:, 0].min()) / 2
        is_right = layout.are_right(network.outputs(rows), targets) | (layout.class_cut is None)
        classes = targets.argmax(axis=1) if layout.one_of_many else (targets[:, 0] > cut).astype(np.int64)
        strength: Floats = np.ones(len(points))
        if inputs == 2:
            values = _class_scores(scenario, network, points, cut)
            if not layout.is_perceptron:
                strength = _lead_of_the_best(values, targets, cut)
            values = values.reshape(*axes[0].shape, -1)
            strength = strength.reshape(axes[0].shape)
        else:
            values = network.outputs(points)[:, 0]
    return Surface(low, high, values, strength, rows[:, :inputs], targets[:, 0], classes, is_right, cut)


def _range_around(rows: Floats) -> tuple[Floats, Floats]:
    low = rows.min(axis=0)
    high = rows.max(axis=0)
    share = _MAP_MARGIN if rows.shape[1] == 2 else _CURVE_MARGIN
    margin = np.where(high > low, (high - low) * share, np.maximum(np.abs(low), 1.0))
    return low - margin, high + margin


def _class_scores(scenario: Scenario, network: Snapshot, points: Floats, cut: float) -> Floats:
    """For each point, a score for each class. The highest names the class."""
    if scenario.layout.is_perceptron:
        # A step has no slope to place the boundary by, so there the net is taken.
        outputs = network.outputs(points, "net")
        side = outputs[:, 0] + (_TIE_BREAK if scenario.layers[-1].fires_at_zero else -_TIE_BREAK)
    else:
        outputs = network.outputs(points)
        side = outputs[:, 0] - cut
    return outputs if scenario.layout.one_of_many else np.column_stack([-side, side])


def _lead_of_the_best(scores: Floats, targets: Floats, cut: float) -> Floats:
    """From 0 at a boundary to 1 where the answer is as clear as a target."""
    reach = np.abs(targets[:, 0] - cut).max() or 1.0
    ranked = np.sort(scores, axis=1)
    return np.asarray(((ranked[:, -1] - ranked[:, -2]) / (2 * reach)).clip(0, 1))
