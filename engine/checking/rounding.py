"""The ways in which correct work strays from the right values, and how far each can carry one stage."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from ..common.arrays import Flags, Floats
from ..model.scenario import Scenario
from .claims import Claims
from .interval import Interval, Numbers, middle_of, where
from .quantities import AFTER_THE_STEP, GIVEN
from .replay import LayerPass


class Allowance(IntEnum):
    """What it takes to call a value right, from the least to the most."""

    NONE = 0
    FLOAT64 = 1  # another order of operations
    FLOAT32 = 2
    BY_HAND = 3
    DOUBTFUL = 4  # rounding might explain it, but so might a mistake
    WRONG = 5


FLOAT32_BIT = 2.0**-23
FLOAT64_BITS = 2.0**-47  # the last five, as formulas that are equal on paper differ by several
COARSEST_UNSEEN = 1e-3  # who shows no working is taken to have kept three decimals or more
COARSEST_SHARE = 0.005  # three significant digits
UNSEEN_DIGITS = 100  # people write down more digits than they carried: up to two
LAST_DIGITS = 2.5  # so many in the last place is the usual rounding of a hand calculation
_STAGES_OF_WEIGHTS = ("before", "share", "total", "decay", "grad", "m", "m_hat", "step")
_SUMS = ("net", "paths", "total")
_ROUNDED_STAGES = (
    *("x", "out", "target", "unit_loss", "slope", "signal", "running_mse", "mse", "test_mse"),
    *_STAGES_OF_WEIGHTS,
)


@dataclass(frozen=True)
class Rounding:
    allowance: Allowance
    share: float  # a program's rounding, as a share of each value
    unit_digit: float = 0.0  # a person's: the last digit kept in units' values
    weight_digit: float = 0.0  # and in gradients, steps and weights
    keeps_float64_weights: bool = False  # beside float32 data

    @property
    def is_by_hand(self) -> bool:
        return self.weight_digit > 0

    def carried(self, stage: str, layer: LayerPass, value: Numbers) -> Interval:
        """The value with the rounding of this stage added."""
        interval = Interval.of(value)
        if stage == "rows":
            return interval
        is_kept_long = self.keeps_float64_weights and stage in ("before", "weight")
        radius = (FLOAT64_BITS if is_kept_long else self.share) * np.abs(interval.middle)
        if stage == "out" and layer.activation in ("sigmoid", "tanh"):
            radius = np.maximum(radius, self.share / 4)  # some formulas subtract from 1
        if self.is_by_hand and stage in ("v", "v_hat"):  # so small that people keep digits, not decimals
            radius = radius + np.abs(interval.middle) * min(UNSEEN_DIGITS * self.weight_digit, COARSEST_SHARE)
        if self.is_by_hand and (roundings := _roundings(stage, layer)):
            digit = self.weight_digit if stage in _STAGES_OF_WEIGHTS else self.unit_digit
            is_blurred = interval.radius > digit / 1000
            is_long = ~is_short(interval.middle, digit)
            if stage in _SUMS and not (is_long | is_blurred).all():
                is_long = is_long | _has_a_long_term(stage, layer, digit)
            # A weight is rounded once: as it is copied from the start, or else by way of its steps.
            is_rounded = is_long & ~is_blurred if stage == "before" else is_long | is_blurred
            radius = radius + is_rounded * digit * roundings
        return interval.widened(radius)


def _roundings(stage: str, layer: LayerPass) -> float:
    """How many last digits a stage can lose. One who cuts loses up to one, and about half for each term."""
    terms = {"net": len(layer.block.sources), "paths": layer.block.units, "total": layer.rows}
    if stage in terms:
        return (1 + terms[stage]) / 2
    if stage in ("grad", "loss"):
        return float(layer.rows > 1)  # the division by the batch size
    if stage in ("step", "m"):
        return 2.0 if stage == "m" or layer.train.momentum else 1.0  # the share that is kept, and the new one
    return float(stage in _ROUNDED_STAGES)


def _has_a_long_term(stage: str, layer: LayerPass, digit: float) -> Flags:
    """A sum may come out short by chance, though each of its terms had to be rounded."""
    if stage == "net":
        terms = np.einsum("...ri,...iu->...rui", middle_of(layer.inputs), middle_of(layer.weights))
    elif stage == "paths":
        terms = np.einsum("...ru,...iu->...riu", middle_of(layer.sent), middle_of(layer.through))
    else:
        terms = np.einsum("...ri,...ru->...iur", middle_of(layer.inputs), middle_of(layer.signal))
    return np.asarray(~is_short(terms, digit).all(axis=-1))


def is_short(values: Floats, digit: float) -> Flags:
    """Whether each has no digits beyond this one, so that there is nothing to round."""
    return np.asarray(np.abs(values / digit - np.round(values / digit)) < 1e-4)


def of_programs(scenario: Scenario) -> tuple[Rounding, Rounding]:
    """In float64 and in float32. The errors of a long sum add up like a random walk."""
    longest_sum = max(scenario.batch, *(len(block.sources) for block in scenario.layout.blocks))
    bits = 1 + longest_sum**0.5 / 4
    return Rounding(Allowance.FLOAT64, bits * FLOAT64_BITS), Rounding(Allowance.FLOAT32, bits * FLOAT32_BIT)


def by_hand(claims: Claims, right: Floats) -> Rounding:
    """The digits that were kept along the way are those of the rounded values on the page."""
    is_rounded = ~claims.equal(right) & ~claims.is_kind(*GIVEN) & (claims.yours != 0)
    digits = np.clip(claims.digit, 1e-13, 0.01)
    of_weights = digits[is_rounded & claims.is_kind("grad", "delta", "weight", "share")]
    of_units = digits[is_rounded & ~claims.is_kind("grad", "delta", "share", *AFTER_THE_STEP)]
    unseen = min(float(digits[is_rounded].min(initial=1)), COARSEST_UNSEEN)
    weight_digit = float(np.sort(of_weights)[len(of_weights) // 2]) if len(of_weights) else unseen
    unit_digit = float(of_units.max()) if len(of_units) else weight_digit
    if not len(of_weights):
        weight_digit = unit_digit
    return Rounding(Allowance.BY_HAND, FLOAT64_BITS, unit_digit, weight_digit)


def doubted(rounding: Rounding) -> Rounding:
    return replace(rounding, allowance=Allowance.DOUBTFUL)


def unseen(rounding: Rounding) -> Rounding:
    """The coarser rounding that may hide in the values that were not written down."""

    def coarser(digit: float) -> float:
        return max(digit, min(digit * UNSEEN_DIGITS, COARSEST_UNSEEN))

    return replace(
        doubted(rounding),
        unit_digit=coarser(rounding.unit_digit),
        weight_digit=coarser(rounding.weight_digit),
    )


def as_operand(written: Interval, computed: Interval, rounding: Rounding) -> Interval:
    """What the user went on with, after writing down a number. `written` is all that its digits stand for.

    A program went on with the computed value, and a person with either that or the written one.
    """
    low = np.maximum(written.low, computed.low)
    high = np.minimum(written.high, computed.high)
    overlaps = low <= high
    if rounding.is_by_hand:
        low = np.minimum(low, written.middle)
        high = np.maximum(high, written.middle)
    is_inside = (low <= computed.middle) & (computed.middle <= high)
    middle = np.where(is_inside, computed.middle, (low + high) / 2)
    narrowed: Interval = where(overlaps, Interval(middle, np.maximum(high - middle, middle - low)), written)
    return narrowed


def written(claims: Claims, rounding: Rounding) -> Interval:
    """A person may cut where a program rounds."""
    return Interval(claims.yours, claims.digit if rounding.is_by_hand else claims.digit / 2)
