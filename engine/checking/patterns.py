"""Compares each array's step with the right one. This needs no catalogue."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from ..common.arrays import Flags, Floats, Integers
from ..common.numbers import to_digits
from ..model.scenario import Scenario
from .marks import RIGHT, Marks
from .quantities import array_name

Shape = Literal[
    "right", "unseen", "follows", "never_moved", "zero", "should_stay", "not_finite", "multiple",
    "transposed", "same_for_units", "some_units", "some_inputs", "multiple_by_unit", "multiple_by_input",
    "differs",
]  # fmt: skip
Meaning = Literal["batch", "batch_squared", "rate", "rows", "inputs", "units"]
_CLEAR = 4  # times its tolerance, a step is large enough to take a ratio from
_FLOAT64_NOISE = 1e-13  # as a share of a value
_NO_STEP = 1e-7  # as a share of the right step
_NEAR_A_KNOWN_RATIO = 0.02  # as a share of that ratio
_MOST_DOUBT = 0.25  # as a share of a known ratio: with more, the digits cannot single it out
_FLOAT64_DIGITS = 17
_TINY = 1e-300  # stands in for 0 as a divisor


@dataclass(frozen=True)
class Pattern:
    kind: str  # weight, delta or grad
    layer: int
    is_bias: bool
    shape: Shape
    ratio: float | None = None  # the user's step over the right one
    meaning: Meaning | None = None  # what the ratio, or its inverse, equals
    right_ones: tuple[int, ...] = ()  # the units or inputs whose steps are right
    has_step: bool = True  # the right one is not 0

    @property
    def name(self) -> str:
        return array_name(self.kind, self.layer, self.is_bias)

    @property
    def is_wrong(self) -> bool:
        return self.shape not in ("right", "unseen")


@dataclass(frozen=True)
class _Steps:
    yours: Floats
    right: Floats
    tolerance: Floats
    source: Integers
    unit: Integers

    def fit(self, ratio: Floats | float) -> Flags:
        return np.asarray(
            np.abs(self.yours - ratio * self.right) <= self.tolerance * np.maximum(np.abs(ratio), 1)
        )

    def ratios_by(self, groups: Integers) -> Floats:
        """For each step, the ratio that fits its group best."""
        squares = np.bincount(groups, self.right**2)
        return np.asarray(
            (np.bincount(groups, self.yours * self.right) / np.where(squares > 0, squares, 1))[groups]
        )

    @property
    def is_clear(self) -> Flags:
        return np.asarray(np.abs(self.right) > _CLEAR * self.tolerance)


def patterns_in(scenario: Scenario, marks: Marks) -> list[Pattern]:
    """For the arrays of one update, from the output back."""
    claims = marks.claims
    patterns = []
    is_bias = claims.is_bias(scenario.layout)
    for layer in reversed(range(len(scenario.layers))):
        for kind in ("grad", "delta", "weight"):
            for biases in (False, True):
                chosen = claims.is_kind(kind) & (claims.layer == layer) & (is_bias == biases)
                if chosen.any():
                    patterns.append(_pattern(scenario, marks.take(chosen), kind, layer, biases))
    return patterns


class _Likeness(NamedTuple):
    """The part of a pattern that says how the user's steps relate to the right ones."""

    shape: Shape
    ratio: float | None = None
    meaning: Meaning | None = None
    right_ones: tuple[int, ...] = ()


def _pattern(scenario: Scenario, marks: Marks, kind: str, layer: int, is_bias: bool) -> Pattern:
    claims = marks.claims
    tolerance = marks.tolerance + claims.digit / 2 + _FLOAT64_NOISE * np.abs(claims.yours)
    steps = _Steps(claims.yours - marks.base, marks.local - marks.base, tolerance, claims.first, claims.unit)
    likeness = (
        _plain_case(marks, steps)
        or _one_ratio(scenario, layer, marks, steps)
        or _by_unit_or_input(steps, is_bias)
    )
    return Pattern(kind, layer, is_bias, *likeness, has_step=bool(steps.is_clear.any()))


def _plain_case(marks: Marks, steps: _Steps) -> _Likeness | None:
    """Steps that are right, or that leave no ratio to take."""
    claims = marks.claims
    has_not_moved = np.all(np.abs(steps.yours) <= claims.digit / 2 + _NO_STEP * np.abs(steps.right))
    if np.all(marks.status == RIGHT):
        return _Likeness("unseen") if has_not_moved and steps.right.any() else _Likeness("right", 1.0)
    if not np.isfinite(claims.yours).all():
        return _Likeness("not_finite")
    if has_not_moved:
        return _Likeness("never_moved", 0.0)
    if not claims.yours.any():
        return _Likeness("zero")
    if not steps.right.any():
        return _Likeness("should_stay")
    return None


def _one_ratio(scenario: Scenario, layer: int, marks: Marks, steps: _Steps) -> _Likeness | None:
    """Steps that follow from the user's earlier values, or that are all off by one factor."""
    ratio = float(steps.ratios_by(np.zeros(len(marks), np.int64))[0])
    is_constant = bool(steps.fit(ratio).all())
    if not marks.is_wrong.any():
        return _Likeness("follows", ratio if is_constant else None)
    if not is_constant:
        return None
    doubt = _doubt(steps)
    for known, meaning in _known_ratios(scenario, layer):
        is_near = abs(known - ratio) < _NEAR_A_KNOWN_RATIO * abs(known) + doubt
        is_singled_out = doubt < _MOST_DOUBT * abs(known)
        if is_near and is_singled_out and steps.fit(known).all():
            return _Likeness("multiple", known, meaning)
    roundings = (to_digits(ratio, digits) for digits in range(2, _FLOAT64_DIGITS + 1))
    shortest = next(rounded for rounded in roundings if steps.fit(rounded).all())
    return _Likeness("multiple" if np.count_nonzero(steps.is_clear) > 1 else "differs", shortest)


def _by_unit_or_input(steps: _Steps, is_bias: bool) -> _Likeness:
    if not is_bias and _is_transposed(steps):
        return _Likeness("transposed")
    is_off = ~steps.fit(1.0)
    right_units = _right_groups(steps, steps.unit, is_off)
    # Where all that is wrong comes from one input, that input is to blame and not the units.
    if right_units and (is_bias or len(np.unique(steps.source[is_off])) > 1):
        return _Likeness("some_units", right_ones=right_units)
    if right_inputs := _right_groups(steps, steps.source, is_off):
        return _Likeness("some_inputs", right_ones=right_inputs)
    if _is_same_for_units(steps):
        return _Likeness("same_for_units")
    if _has_a_ratio_for_each(steps, steps.unit):
        return _Likeness("multiple_by_unit")
    if _has_a_ratio_for_each(steps, steps.source):
        return _Likeness("multiple_by_input")
    return _Likeness("differs")


def _right_groups(steps: _Steps, groups: Integers, is_off: Flags) -> tuple[int, ...]:
    """The units or inputs that have a clear step and no wrong one."""
    return tuple(np.setdiff1d(groups[steps.is_clear], groups[is_off]).tolist())


def _has_a_ratio_for_each(steps: _Steps, groups: Integers) -> bool:
    has_several_steps = np.bincount(groups, steps.is_clear).max() > 1  # a lone one fits some ratio anyway
    return bool(has_several_steps and steps.fit(steps.ratios_by(groups)).all())


def _doubt(steps: _Steps) -> float:
    """How far the ratio can be off, at these digits."""
    return float(np.min(steps.tolerance / np.maximum(np.abs(steps.right), _TINY)))


def _known_ratios(scenario: Scenario, layer: int) -> list[tuple[float, Meaning | None]]:
    block = scenario.layout.blocks[layer]
    sizes: list[tuple[float, Meaning | None]] = [
        (scenario.batch, "batch"),
        (2, None),
        (scenario.train.rate, "rate"),
        (scenario.batch**2, "batch_squared"),
        (len(scenario.data), "rows"),
        (len(block.sources), "inputs"),
        (block.units, "units"),
    ]
    known = [
        (float(value), meaning)
        for size, meaning in sizes
        if size not in (0, 1)
        for value in (size, Fraction(1) / Fraction(size))
    ]
    return [(-1.0, None), *known, *((-value, meaning) for value, meaning in known)]


def _is_transposed(steps: _Steps) -> bool:
    size = int(max(steps.source.max(), steps.unit.max())) + 1
    if size * size != len(steps.right):
        return False
    right = np.zeros((size, size))
    right[steps.source, steps.unit] = steps.right
    return bool(np.all(np.abs(steps.yours - right[steps.unit, steps.source]) <= 2 * steps.tolerance.max()))


def _is_same_for_units(steps: _Steps) -> bool:
    means = np.bincount(steps.source, steps.yours)[steps.source] / np.bincount(steps.source)[steps.source]
    if np.abs(means).max() <= _CLEAR * steps.tolerance.max():
        return False
    return len(np.unique(steps.unit)) > 1 and bool(np.all(np.abs(steps.yours - means) <= 2 * steps.tolerance))
