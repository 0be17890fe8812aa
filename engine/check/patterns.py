"""Compares each array's step with the right one, and finds the place to look. This needs no catalogue."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import numpy as np

from ..memory import Flags, Floats, Integers
from ..scenario import Scenario
from .marks import RIGHT, Marks
from .quantities import GIVEN, KINDS, LOSSES, array_name

Shape = Literal[
    "right", "unseen", "follows", "never_moved", "zero", "should_stay", "not_finite", "multiple",
    "transposed", "same_for_units", "some_units", "some_inputs", "multiple_by_unit", "multiple_by_input",
    "differs",
]  # fmt: skip
Meaning = Literal["batch", "batch_squared", "rate", "rows", "inputs", "units"]
Part = Literal["rows", "forward", "signal", "weights", "biases", "step", "loss"]
_MOST_UNITS = 20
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

    @property
    def name(self) -> str:
        return array_name(self.kind, self.layer, self.is_bias)

    @property
    def is_wrong(self) -> bool:
        return self.shape not in ("right", "unseen")


@dataclass(frozen=True)
class Place:
    """Where to look. None stands for "cannot tell", or for "in every layer"."""

    layer: int | None = None
    part: Part | None = None
    ratio: float | None = None  # where every array's step is off by this one factor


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
        return Pattern(array.kind, array.layer, array.is_bias, shape, ratio, meaning, right)

    claims = marks.claims
    tolerance = marks.tolerance + claims.digit / 2 + 1e-13 * np.abs(claims.yours)
    steps = _Steps(claims.yours - marks.base, marks.local - marks.base, tolerance, claims.first, claims.unit)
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


def place_to_look(marks: Marks, patterns: list[Pattern], inputs: list[Floats]) -> Place:
    """From the values of one update. `inputs` has each layer's right inputs, [row, input]."""
    claims = marks.claims
    is_wrong = marks.is_wrong & ~claims.is_kind(*LOSSES)
    if not is_wrong.any():
        return Place(None, "loss")
    first = int(is_wrong.argmax())
    kind, layer = KINDS[claims.kind[first]], int(claims.layer[first])
    if kind in GIVEN:
        return Place(None, "rows")
    if kind in ("net", "out") or kind.endswith("_after"):
        is_checked_below = layer == 0 or (claims.is_kind("net", "out") & (claims.layer == layer - 1)).any()
        return Place(
            layer if is_checked_below and kind in ("net", "out") else _forward_layer(marks, inputs), "forward"
        )
    is_loss = claims.is_kind("loss", "row_loss")
    has_right_forward = bool(
        (
            claims.is_kind("loss", "row_loss", "out", "error")
            & (claims.layer == len(inputs) - 1)
            & (marks.status == RIGHT)
        ).any()
    )
    is_top_wrong = layer == len(inputs) - 1
    if is_top_wrong and not has_right_forward and kind != "error":
        if _has_other_inputs(marks, 0, inputs[0]) and (marks.is_wrong & is_loss).any():
            return Place(None, "rows")
        suspect = _forward_layer(marks, inputs)
        is_all_wrong = all(pattern.is_wrong for pattern in patterns if pattern.kind == patterns[0].kind)
        if (marks.is_wrong & is_loss).any() or (is_all_wrong and suspect is not None and suspect < layer):
            return Place(suspect, "forward")
        if is_all_wrong and not _has_one_ratio(patterns):
            return Place(layer if suspect == layer else None, None)
    if kind == "path":
        return Place(layer - 1, "signal")
    if kind in ("error", "back", "slope", "signal"):
        return Place(layer, "signal")
    return _among_arrays(
        [pattern for pattern in patterns if pattern.kind == ("grad" if kind.startswith("share") else kind)],
        layer,
    )


def _has_one_ratio(patterns: list[Pattern]) -> bool:
    ratios = [pattern.ratio for pattern in patterns if pattern.shape != "unseen"]
    known = [ratio for ratio in ratios if ratio is not None]
    return len(known) == len(ratios) > 1 and bool(np.ptp(known) <= 0.02 * abs(known[0]))


def _among_arrays(patterns: list[Pattern], layer: int) -> Place:
    """A layer's signal enters its weights, its biases and every layer below."""
    if not patterns:
        return Place(layer, None)
    wrong = [pattern for pattern in patterns if pattern.is_wrong]
    if wrong and _has_one_ratio(patterns):
        ratio = wrong[0].ratio
        return Place(None, "step") if ratio == 0 else Place(ratio=ratio)
    is_local = all(pattern.layer == layer for pattern in wrong)
    for is_bias, part in ((False, "weights"), (True, "biases")):
        others_are_right = any(
            pattern.is_bias != is_bias and pattern.shape == "right" and pattern.layer <= layer
            for pattern in patterns
        )
        if others_are_right and all(pattern.is_bias == is_bias for pattern in wrong):
            return Place(layer if is_local else None, part)  # type: ignore[arg-type]
    is_right_below = any(pattern.layer < layer and pattern.shape == "right" for pattern in patterns)
    if (is_local and is_right_below) or all(pattern.shape == "never_moved" for pattern in wrong):
        return Place(layer if is_local else None, "step")
    return Place(layer, "signal" if len(wrong) > 1 else None)


def _forward_layer(marks: Marks, inputs: list[Floats]) -> int | None:
    """The layer whose forward pass is wrong: the one that hands the first wrong inputs on."""
    for layer in range(1, len(inputs)):
        has_other_inputs = _has_other_inputs(marks, layer, inputs[layer])
        if has_other_inputs is None:
            return None
        if has_other_inputs:
            return layer - 1
    return len(inputs) - 1


def _has_other_inputs(marks: Marks, layer: int, rows: Floats) -> bool | None:
    """Whatever the signals, a unit's step is a mixture of the rows that came into its layer.

    With as many rows as inputs every step is such a mixture, and then this cannot tell.
    """
    weights = marks.take(marks.claims.is_kind("weight") & (marks.claims.layer == layer))
    can_tell = False
    for unit in np.unique(weights.claims.unit)[:_MOST_UNITS]:
        own = weights.take(weights.claims.unit == unit)
        basis = rows[:, own.claims.first].T
        excess = own.claims.yours - own.local
        if not (np.isfinite(excess).all() and np.isfinite(basis).all()) or len(own) <= np.linalg.matrix_rank(
            basis
        ):
            continue
        noise = np.linalg.norm(own.tolerance + own.claims.digit) * _CLEAR
        if np.linalg.norm(excess - basis @ np.linalg.lstsq(basis, excess, rcond=None)[0]) > noise:
            return True
        can_tell |= bool(np.linalg.norm(excess) > _CLEAR**3 * noise)
    return False if can_tell else None
