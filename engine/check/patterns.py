"""Compares each array's step with the right one. This needs no catalogue."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import numpy as np

from ..common.arrays import Flags, Floats, Integers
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
    claims, patterns = marks.claims, []
    is_bias = claims.is_bias(scenario.layout)
    for layer in reversed(range(len(scenario.layers))):
        for kind in ("grad", "delta", "weight"):
            for biases in (False, True):
                chosen = claims.is_kind(kind) & (claims.layer == layer) & (is_bias == biases)
                if chosen.any():
                    patterns.append(
                        _pattern(scenario, marks.take(chosen), Pattern(kind, layer, biases, "differs"))
                    )
    return patterns


def _pattern(scenario: Scenario, marks: Marks, array: Pattern) -> Pattern:
    def found(
        shape: Shape, ratio: float | None = None, meaning: Meaning | None = None, right: tuple[int, ...] = ()
    ) -> Pattern:
        return Pattern(array.kind, array.layer, array.is_bias, shape, ratio, meaning, right, has_step)

    claims = marks.claims
    tolerance = marks.tolerance + claims.digit / 2 + 1e-13 * np.abs(claims.yours)
    steps = _Steps(claims.yours - marks.base, marks.local - marks.base, tolerance, claims.first, claims.unit)
    has_step = bool(steps.is_clear.any())
    has_not_moved = bool(np.all(np.abs(steps.yours) <= claims.digit / 2 + 1e-7 * np.abs(steps.right)))
    if np.all(marks.status == RIGHT):
        return found("unseen") if has_not_moved and steps.right.any() else found("right", 1.0)
    if not np.isfinite(claims.yours).all():
        return found("not_finite")
    if has_not_moved:
        return found("never_moved", 0.0)
    if not claims.yours.any():
        return found("zero")
    if not steps.right.any():
        return found("should_stay")
    ratio = float(steps.ratios_by(np.zeros(len(claims), np.int64))[0])
    is_constant = bool(steps.fit(ratio).all())
    if not marks.is_wrong.any():
        return found("follows", ratio if is_constant else None)
    if is_constant:
        for value, meaning in _known_ratios(scenario, array.layer):
            if (
                steps.fit(value).all()
                and abs(value - ratio) < 0.02 * abs(value) + _doubt(steps)
                and _doubt(steps) < abs(value) / 4
            ):
                return found("multiple", value, meaning)
        shortest = next(
            r for r in (float(f"{ratio:.{digits}g}") for digits in range(2, 18)) if steps.fit(r).all()
        )
        return found("multiple" if np.count_nonzero(steps.is_clear) > 1 else "differs", shortest)
    if not array.is_bias and _is_transposed(steps):
        return found("transposed")
    for shape, groups in (("some_units", steps.unit), ("some_inputs", steps.source)):
        wrong = np.unique(groups[~steps.fit(1.0)])
        right = np.setdiff1d(groups[steps.is_clear], wrong)
        if len(right) and (
            shape == "some_inputs" or len(np.unique(steps.source[~steps.fit(1.0)])) > 1 or array.is_bias
        ):
            return found(shape, right=tuple(right.tolist()))  # type: ignore[arg-type]
    if _is_same_for_units(steps):
        return found("same_for_units")
    for shape, groups in (("multiple_by_unit", steps.unit), ("multiple_by_input", steps.source)):
        if np.bincount(groups, steps.is_clear).max() > 1 and steps.fit(steps.ratios_by(groups)).all():
            return found(shape)  # type: ignore[arg-type]
    return found("differs")


def _doubt(steps: _Steps) -> float:
    """How far the ratio can be off, at these digits."""
    return float(np.min(steps.tolerance / np.maximum(np.abs(steps.right), 1e-300)))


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
