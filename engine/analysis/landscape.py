"""The loss as a function of one or two parameters, with all the others held still."""

import math
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from ..common.arrays import Floats, frozen_array
from ..kernel import compiler
from ..kernel.memory import ALL_LOSSES, MEAN_LOSS
from ..model.layout import Parameter
from ..model.scenario import Scenario
from ..run.machine import NO_CELLS, Snapshot, new_memory, row_work

# The points along each axis, by the number of axes. A costly network gets the coarse grid.
FINE = {1: (161,), 2: (57, 37)}
COARSE = {1: (41,), 2: (21, 15)}
PARABOLA_POINTS = 3
MOST_WORK = 1e9  # for one landscape: about half a second. Past it, only some of the rows are used.
FEWEST_ROWS = 8
SECONDS_A_POINT = 3e-5  # to call the kernel, whatever the network
_FLAT_VALLEY = 1e-9  # a curvature this small beside the largest is rounding, and has no lowest point


class Window(NamedTuple):
    """The range of each parameter."""

    low: tuple[float, ...]
    high: tuple[float, ...]

    def shares(self, points: Floats) -> Floats:
        """From 0 at the low edge to 1 at the high one."""
        return np.asarray((points - self.low) / np.subtract(self.high, self.low))

    def holds(self, points: Floats) -> bool:
        return bool(np.all((points >= self.low) & (points <= self.high)))


@dataclass(frozen=True, eq=False)
class Landscape:
    parameters: tuple[Parameter, ...]
    window: Window
    losses: Floats  # at even steps across the window, with an axis for each parameter
    is_quadratic: bool  # then three points along each axis give every other exactly
    is_bowl: bool  # and where both are of one layer, it is a parabola along every line
    is_stepped: bool  # a threshold's loss jumps, and has no values in between
    rows: int  # how many of the training rows the loss is the mean of
    weights: Floats  # at which the other parameters were held

    def resampled(self, counts: tuple[int, ...]) -> Floats:
        """The losses at this many even steps along each axis."""
        losses = self.losses
        along = _on_straight_lines
        if self.is_quadratic:
            along = _on_a_parabola
        elif self.is_stepped:
            along = _nearest
        for axis, count in enumerate(counts):
            losses = along(losses.swapaxes(axis, -1), count).swapaxes(axis, -1)
        return losses


def _on_a_parabola(known: Floats, count: int) -> Floats:
    place = np.linspace(-1, 1, count)
    first, middle, last = known[..., :1], known[..., 1:2], known[..., 2:]
    return middle + place * (last - first) / 2 + place**2 * ((last + first) / 2 - middle)


def _nearest(known: Floats, count: int) -> Floats:
    return known[..., np.linspace(0, known.shape[-1] - 1, count).round().astype(int)]


def _on_straight_lines(known: Floats, count: int) -> Floats:
    places = np.linspace(0, known.shape[-1] - 1, count)
    below = np.minimum(places.astype(int), known.shape[-1] - 2)
    rises = known[..., below + 1] - known[..., below]
    return np.asarray(known[..., below] + (places - below) * rises)


def is_quadratic(scenario: Scenario) -> bool:
    """Whether the loss is a parabola along every parameter."""
    is_linear = all(layer.activation == "linear" for layer in scenario.layers)
    return is_linear and scenario.train.objective.term == "error**2" and not scenario.train.l1


def has_penalty(scenario: Scenario) -> bool:
    return bool(scenario.train.decay_in_gradient(is_bias=False) or scenario.train.l1)


def mean_loss(network: Snapshot) -> float:
    return float(network.measure(ALL_LOSSES)[MEAN_LOSS])


def _plan(scenario: Scenario, axes: int) -> tuple[tuple[int, ...], int]:
    """The points along each axis, and the number of rows."""
    rows = len(scenario.data)
    affordable = MOST_WORK / row_work(scenario.layout)
    counts = FINE[axes] if rows * math.prod(FINE[axes]) <= affordable else COARSE[axes]
    if is_quadratic(scenario):
        counts = (PARABOLA_POINTS,) * axes
    return counts, min(rows, max(int(affordable / math.prod(counts)), FEWEST_ROWS))


def seconds_for_landscape(scenario: Scenario, axes: int) -> float:
    counts, rows = _plan(scenario, axes)
    return math.prod(counts) * (SECONDS_A_POINT + compiler.seconds(rows * row_work(scenario.layout)))


@np.errstate(all="ignore")
def landscape(
    scenario: Scenario, held: Snapshot, parameters: tuple[Parameter, ...], window: Window
) -> Landscape:
    """What training goes down: the mean loss of the rows, with any penalty. `scenario` has the edits."""
    counts, rows = _plan(scenario, len(parameters))
    network = held.network
    if rows < len(network.x):
        # Drawn at random, as even steps could meet the same class each time.
        chosen = np.random.RandomState(0).permutation(len(network.x))[:rows]
        network = replace(
            network, x=frozen_array(network.x[chosen]), targets=frozen_array(network.targets[chosen])
        )
    layout = held.layout
    memory = new_memory(layout, NO_CELLS, rows)
    memory.weight[:] = held.weights
    work = rows * row_work(layout)
    compiler.expect(work * math.prod(counts))
    axes = [np.linspace(*ends) for ends in zip(window.low, window.high, counts, strict=True)]
    losses = []
    for point in product(*axes):
        for parameter, value in zip(parameters, point, strict=True):
            memory.weight[layout.copies(parameter)] = parameter.sign * value
        compiler.call("measure", work, network, memory, ALL_LOSSES)
        losses.append(memory.totals[MEAN_LOSS])
    grid = np.reshape(losses, counts)
    if has_penalty(scenario):
        grid = grid + _penalties(scenario, held, parameters, axes)
    is_bowl = is_quadratic(scenario) and len({parameter.layer for parameter in parameters}) == 1
    is_stepped = any(layer.function.is_threshold for layer in scenario.layers)
    return Landscape(
        parameters, window, grid, is_quadratic(scenario), is_bowl, is_stepped, rows, held.weights
    )


def _penalties(
    scenario: Scenario, held: Snapshot, parameters: tuple[Parameter, ...], axes: list[Floats]
) -> Floats:
    """½ decay × w² + l1 × |w| over all parameters, whose slope is what the kernel adds to a gradient."""
    train = scenario.train

    def penalty(values: Floats, is_bias: bool) -> Floats:
        return train.decay_in_gradient(is_bias) * values**2 / 2 + train.l1_of(is_bias) * np.abs(values)

    others = np.delete(held.layout.places, [parameter.number for parameter in parameters])
    are_biases = held.layout.is_bias[others]
    total = penalty(held.weights[others[are_biases]], True).sum()
    total += penalty(held.weights[others[~are_biases]], False).sum()
    for parameter, values in zip(parameters, np.meshgrid(*axes, indexing="ij"), strict=True):
        total = total + penalty(values, parameter.is_bias)
    # A summed batch outweighs the penalty by its size.
    return np.asarray(total / scenario.batch if train.reduce == "sum" else total)


def bottom_of_bowl(found: Landscape) -> Floats | None:
    """Its lowest point, even outside the window, if it has just one."""
    losses = found.losses
    if not found.is_bowl or not np.isfinite(losses).all():
        return None
    middle = (1,) * losses.ndim
    slopes = [np.gradient(losses, axis=axis, edge_order=2) for axis in range(losses.ndim)]
    curvature = np.array(
        [[np.gradient(slope, axis=axis)[middle] for axis in range(losses.ndim)] for slope in slopes]
    )
    sizes = np.linalg.eigvalsh(curvature)
    if sizes[0] <= _FLAT_VALLEY * abs(sizes[-1]):
        return None
    steps = np.linalg.solve(curvature, [-slope[middle] for slope in slopes])
    low, high = np.array(found.window)
    return np.asarray(low + (steps + 1) * (high - low) / 2)
