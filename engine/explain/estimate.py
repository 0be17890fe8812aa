"""A gradient as measured: nudge the parameter both ways, and watch the loss."""

import math
from typing import NamedTuple

import numpy as np

from ..common.numbers import as_decimal, last_place, show, to_digits
from ..kernel.memory import ROW_LOSS
from ..model.layout import Parameter
from ..run.machine import Snapshot
from ..run.update import Update

_MOST_DIGITS = 9  # that a difference of two losses can have
_LAST_DECIMAL = 1e-9
_FIRST_DIGIT = 10  # times its doubt, a value has one digit to trust
_FLOAT64_ROUNDING = 2.3e-16  # as a share of a value
# A nudge moves a net by about the first. Beside a large parameter, that would be lost in rounding.
_NUDGE_OF_A_NET = 1e-4
_NUDGE_AS_A_SHARE = 1e-5


class Estimate(NamedTuple):
    value: float
    doubt: float  # how far rounding, curvature or a ReLU's corner may have moved it

    def can_judge(self, gradient: float) -> bool:
        has_a_sure_digit = self.doubt < abs(self.value) / _FIRST_DIGIT
        are_both_zero = self.doubt < _LAST_DECIMAL and gradient == self.value == 0
        return has_a_sure_digit or are_both_zero

    def beside(self, gradient: float, decimals: int = 9) -> str:
        """Only the digits that it can be trusted for."""
        if not self.can_judge(gradient):
            return "cannot tell here"
        size = abs(self.value)
        if size == 0:
            return "0"
        last_digit = float(last_place(as_decimal(size), decimals))
        if self.doubt < last_digit:
            # Where the two round alike, they are also written alike.
            agrees = np.rint(self.value / last_digit) == np.rint(gradient / last_digit)
            return show(gradient if agrees else self.value, decimals)
        digits = int(math.log10(min(size / self.doubt, 10.0**_MOST_DIGITS)))
        return "≈ " + show(to_digits(self.value, digits), decimals)


def finite_difference(update: Update, parameter: Parameter) -> Estimate | None:
    """Threshold units leave no slope to measure."""
    layout = update.layout
    network = update.era.network
    value = update.start_value(parameter)
    if layout.is_perceptron or update.scenario.has_thresholds_in_depth:
        return None
    block = layout.blocks[parameter.layer]
    outs = np.abs(update.section("out"))
    size = float(np.abs(update.section("net")).max() + outs[layout.blocks[-1].nodes].max())
    nudge = max(
        _NUDGE_OF_A_NET / max(1.0, float(outs[block.input_nodes].max())), abs(value) * _NUDGE_AS_A_SHARE
    )

    def loss(nudges: int) -> float:
        weights = update.weights_before.copy()
        weights[layout.copies(parameter)] = (value + nudges * nudge) * parameter.sign
        cell = np.array([layout.first_row_cell + ROW_LOSS])
        losses = Snapshot(layout, network, weights).inspect(update.rows, cell)
        return float(losses.mean() if network.mean else losses.sum())

    far_down, down, middle, up, far_up = losses = [loss(nudges) for nudges in range(-2, 3)]
    # Five points give an error of the order of nudge⁴, and their fourth difference shows up a corner.
    slope = (8 * (up - down) - (far_up - far_down)) / (12 * nudge)
    corner = abs(far_down - 4 * down + 6 * middle - 4 * up + far_up) / 8
    highest = max(losses)
    rounding = _FLOAT64_ROUNDING * (highest + abs(highest) ** 0.5 * size)
    if highest == min(losses) and math.isfinite(rounding):
        rounding = 0.0  # the loss does not depend on it here
    train = update.scenario.train
    from_decay = train.decay_in_gradient(parameter.is_bias) * value
    from_l1 = train.l1_of(parameter.is_bias) * np.sign(value)
    return Estimate(slope + float(from_decay + from_l1), (rounding + corner) / nudge)
