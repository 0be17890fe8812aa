"""Whether values that are all right also show that the work was done. Copying the start must not pass."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..common.arrays import Flags, Floats, Integers
from ..model.layout import Layout
from .claims import Claims
from .following import right_values
from .marks import Marks
from .quantities import AFTER_THE_STEP, GIVEN, KINDS
from .run import Run, places_in_state

Reason = Literal[
    "copied",
    "no_new_weights",
    "unread",
    "unmoved",
    "zeros",
    "untrained",
    "too_short",
    "rounding",
    "drift",
    "also_fits",
    "tie",
    "unknown_rows",
    "one_batch",
]
_ZERO_WHEN_IDLE = ("signal", "grad", "delta")
_TWO_DIGITS = 9.5  # times the last digit
_MOST_KEPT = 12
# As shares of a value: a smaller change is float64's own noise.
_NOISE_OF_A_STEP = 1e-14
_NOISE_OF_A_PASS = 1e-12
_LIKE_A_PARAMETER = re.compile(r"(?i)weight(?!.*(norm|decay))|bias|kernel|^w(_\w{1,6}|[0-9]*)$")


@dataclass(frozen=True)
class Doubt:
    """Why the verdict is inconclusive, and some of the values in question."""

    reason: Reason
    marks: Marks


def array_numbers(claims: Claims, layout: Layout) -> Integers:
    """A number for each claim's array: one kind of value in one layer, with weights and biases apart."""
    return np.asarray((claims.layer * 2 + claims.is_bias(layout)) * len(KINDS) + claims.kind)


class Evidence:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.has_any = False
        self.has_weights = False
        self.shows_learning = False
        self.examples: Marks | None = None
        self.untrained: Marks | None = None  # values that a network which never learns has too
        self.repeated: Marks | None = None  # a page's weights that read as they did an update earlier
        self.shown_arrays: set[int] = set()
        self.blank_arrays: dict[int, Marks] = {}

    def add(self, claims: Claims, right: Floats, may_be_cut: bool) -> None:
        is_weight = claims.is_kind("weight")
        idle = self.run.idle_values(claims)
        is_work = ~claims.is_kind(*GIVEN) & (claims.update > 0)
        is_blank = _reads_as_idle(claims, idle, right, may_be_cut)
        should_show = is_work & (np.abs(right - idle) > _NOISE_OF_A_STEP * np.abs(idle))
        has_digits = claims.equal(right) | (np.abs(claims.yours) >= _TWO_DIGITS * claims.digit)
        # An exact 0 is an answer, except where doing nothing gives it too.
        is_an_answer = ~is_blank | (claims.equal(right) & ~claims.is_kind("weight", *_ZERO_WHEN_IDLE))
        counts = is_work & has_digits & is_an_answer
        self.has_weights |= bool(is_weight.any())
        self.has_any |= bool(counts.any())
        self.shows_learning |= bool((counts & claims.is_kind("weight", "delta")).any())
        marks = Marks.all_right(claims, right)
        self.examples = self.examples or marks.take(np.flatnonzero(is_work)[:_MOST_KEPT])
        self._add_arrays(marks, should_show & claims.is_kind("weight", *_ZERO_WHEN_IDLE), is_blank)
        if not self.shows_learning:
            self._look_for_learning(marks.take(is_work), may_be_cut)
        if claims.source.form == "typed":
            self._look_for_repeats(marks.take(is_weight))

    def _add_arrays(self, marks: Marks, should_show: Flags, is_blank: Flags) -> None:
        arrays = array_numbers(marks.claims, self.run.layout)
        self.shown_arrays.update(np.flatnonzero(np.bincount(arrays[should_show & ~is_blank])).tolist())
        for array in np.flatnonzero(np.bincount(arrays[should_show])).tolist():
            if array not in self.shown_arrays and array not in self.blank_arrays:
                self.blank_arrays[array] = marks.take(
                    np.flatnonzero(should_show & (arrays == array))[:_MOST_KEPT]
                )

    def _look_for_learning(self, marks: Marks, may_be_cut: bool) -> None:
        marks = marks.take((marks.claims.update > 1) | marks.claims.is_kind(*AFTER_THE_STEP))
        if not len(marks):
            return
        claims = marks.claims
        starts = np.repeat(self.run.start, len(np.unique(claims.update)), axis=0)
        starts[:, 0] = self.run.before(np.unique(claims.update))[:, 0]
        untrained = right_values(self.run, claims, starts, learns=False)[1]
        should_differ = np.abs(untrained - marks.correct) > _NOISE_OF_A_PASS * np.abs(untrained)
        if (should_differ & ~_reads_as_idle(claims, untrained, marks.correct, may_be_cut)).any():
            self.shows_learning = True
        elif should_differ.any():
            self.untrained = self.untrained or marks.take(np.flatnonzero(should_differ)[:_MOST_KEPT])

    def _look_for_repeats(self, weights: Marks) -> None:
        last_yours: dict[int, float] = {}
        last_correct: dict[int, float] = {}
        for _, places in weights.claims.by_update():
            marks = weights.take(places)
            cells = places_in_state(self.run.layout, marks.claims).tolist()
            yours = dict(zip(cells, marks.claims.yours, strict=True))
            correct = dict(zip(cells, marks.correct, strict=True))
            is_copy = all(last_yours.get(cell) == yours[cell] for cell in cells)
            if is_copy and any(last_correct[cell] != correct[cell] for cell in cells):
                self.repeated = self.repeated or marks
            last_yours |= yours
            last_correct |= correct

    def doubt(self) -> Doubt | None:
        blank = [marks for array, marks in self.blank_arrays.items() if array not in self.shown_arrays]
        weights = [marks for marks in blank if marks.claims.kinds == {"weight"}]
        if weights:
            has_moved = any(KINDS[array % len(KINDS)] == "weight" for array in self.shown_arrays)
            return Doubt("unmoved" if has_moved else "copied", Marks.joined(weights))
        if blank:
            return Doubt("zeros", Marks.joined(blank))
        if self.repeated:
            return Doubt("unmoved", self.repeated)
        if self.untrained and not self.shows_learning:
            return Doubt("untrained", self.untrained)
        assert self.examples is not None
        source = self.examples.claims.source
        if source.restates_the_start and not self.shows_learning:
            return Doubt("no_new_weights", self.examples.take([]))
        if not self.has_weights and any(map(_LIKE_A_PARAMETER.search, source.ignored)):
            return Doubt("unread", self.examples.take([]))
        return None if self.has_any else Doubt("too_short", self.examples)


def _reads_as_idle(claims: Claims, idle: Floats, right: Floats, may_be_cut: bool) -> Flags:
    """A value that needed an allowance is idle too, if it lies no nearer to the right value than to that."""
    needed_allowance = ~claims.read_as(right, may_be_cut)
    is_as_near = claims.gap(idle) <= claims.gap(right)
    return np.asarray(claims.read_as(idle, may_be_cut) | (needed_allowance & is_as_near))
