"""A gradient as measured: nudge the parameter both ways, and watch the loss."""

import math
from typing import NamedTuple

import numpy as np

from ..common.numbers import show
from ..kernel import memory as c
from ..model.layout import Parameter
from ..run.machine import Snapshot
from ..run.update import Update


class Estimate(NamedTuple):
    value: float
    doubt: float  # how far rounding, curvature or a ReLU's corner may have moved it

    def beside(self, gradient: float) -> str:
        """Only the digits that it can be trusted for."""
        if not self.doubt < max(abs(self.value) / 10, 1e-9 * (gradient == self.value == 0)):
            return "cannot tell here"
        if self.doubt < 1e-9 and (self.value == 0 or abs(self.value) >= 1e-4):
            return show(gradient if round(self.value, 9) == round(gradient, 9) else self.value)
        digits = int(math.log10(min(abs(self.value) / self.doubt, 1e9))) if self.doubt else 9
        return "≈ " + show(float(f"{self.value:.{digits}g}"))


def finite_difference(update: Update, parameter: Parameter) -> Estimate | None:
    """Threshold units leave no slope to measure."""
    layout, network, value = update.layout, update.era.network, update.start_value(parameter)
    if layout.is_perceptron or update.scenario.has_thresholds_in_depth:
        return None
    block, outs = layout.blocks[parameter.layer], np.abs(update.section("out"))
    size = float(np.abs(update.section("net")).max() + outs[layout.blocks[-1].nodes].max())
    nudge = max(1e-4 / max(1.0, float(outs[block.input_nodes].max())), abs(value) * 1e-5)

    def loss(nudges: int) -> float:
        weights = update.weights_before.copy()
        weights[layout.copies(parameter)] = (value + nudges * nudge) * parameter.sign
        cell = np.array([layout.first_row_cell + c.ROW_LOSS])
        losses = Snapshot(layout, network, weights).inspect(update.rows, cell)
        return float(losses.mean() if network.mean else losses.sum())

    far_down, down, middle, up, far_up = losses = [loss(nudges) for nudges in range(-2, 3)]
    # Five points give an error of the order of nudge⁴, and their fourth difference shows up a corner.
    slope = (8 * (up - down) - (far_up - far_down)) / (12 * nudge)
    corner = abs(far_down - 4 * down + 6 * middle - 4 * up + far_up) / 8
    rounding = 2.3e-16 * (max(losses) + abs(max(losses)) ** 0.5 * size) * (max(losses) > min(losses))
    train = update.scenario.train
    penalty = train.decay_in_gradient(parameter.is_bias) * value + train.l1_of(parameter.is_bias) * np.sign(
        value
    )
    return Estimate(slope + float(penalty), (rounding + corner) / nudge)
