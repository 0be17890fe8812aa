"""Marks the updates around the first difference one after another, carrying the user's own values along."""

from dataclasses import dataclass, field

import numpy as np

from ..common.arrays import Flags, Floats
from .claims import Claims
from .drift import Drift
from .following import fits, followed, right_values, rounded
from .interval import Interval
from .marks import FOLLOWS, RIGHT, WRONG, Marks, in_order
from .rounding import LAST_DIGITS, Allowance, Rounding
from .run import Run, as_states, places_in_state, state_part

# A scene stays small, as every suspect is replayed through it.
MOST_UPDATES = 8
MOST_ROWS = 200
MOST_CLAIMS = 150_000
_NO_DRIFT = 1e-9  # float64's noise stays below this


@dataclass
class Scene:
    """The updates from the first that strays, and what led up to them."""

    update: int
    allowance: Allowance
    rounding: Rounding
    state: Interval  # before the first of them
    follows_a_whole_line: bool
    earlier: Claims
    claims: Claims
    right: Floats = field(default_factory=lambda: np.zeros(0))
    is_stray: Flags = field(default_factory=lambda: np.zeros(0, np.bool_))
    is_full: bool = False

    def extend(self, claims: Claims, right: Floats, is_stray: Flags, batch: int) -> None:
        if self.is_full:
            return
        later = np.unique(claims.update[claims.update >= self.update])
        near = later[later <= self.update + max(MOST_ROWS // batch, MOST_UPDATES)]
        kept = near[: MOST_UPDATES - len(np.unique(self.claims.update))]
        is_kept = np.isin(claims.update, kept)
        self.claims = Claims.joined([self.claims, claims.take(is_kept)])
        self.right = np.concatenate([self.right, right[is_kept]])
        self.is_stray = np.concatenate([self.is_stray, is_stray[is_kept]])
        self.is_full = len(kept) < len(later) or len(self.claims) > MOST_CLAIMS


def marks_of(run: Run, scene: Scene, is_by_hand: bool) -> Marks:
    """The scene's values, in the order of computation."""
    drift = Drift(run, scene.rounding)
    state = scene.state
    last_given = _last_given(run, scene)
    parts: list[Marks] = []
    for update, places in scene.claims.by_update():
        claims = scene.claims.take(places)
        right = scene.right[places]
        is_first = not parts
        if is_first:
            follows_a_line = scene.follows_a_whole_line
        else:
            state = drift.states(np.array([update - 1]))
            follows_a_line = update - 1 == drift.origin
        if follows_a_line:
            last_given = run.edited(state.middle, np.array([update]))[0].copy()
        (part,) = run.parts(claims, state)
        expected, record = followed(part, scene.rounding)
        drift.restart(update, Interval.of(as_states(run.layout, record)) if update else state)
        local = right_values(run, claims, state.middle)[1]
        clean = rounded(part, scene.rounding)
        tolerance = np.nan_to_num(clean.radius + np.abs(clean.middle - local), posinf=0)
        # A program that has drifted off the run is measured from its own weights.
        may_have_drifted = is_first and not is_by_hand
        has_drifted = may_have_drifted and not np.all(np.abs(local - right) <= claims.digit / 2 + _NO_DRIFT)
        correct = local if has_drifted else right
        is_right = fits(claims, Interval(correct, tolerance), is_by_hand)
        is_own = fits(claims, expected, is_by_hand)
        is_wrong = ~is_right & ~is_own
        if is_first and scene.allowance == Allowance.WRONG:
            is_stray = scene.is_stray[places]
            is_wrong = is_stray & is_wrong if is_wrong.any() else is_stray
        is_close = claims.gap(correct) <= LAST_DIGITS * claims.digit + (0 if is_by_hand else tolerance)
        status = np.select([is_wrong, is_right & (is_close | ~is_own)], [WRONG, RIGHT], FOLLOWS)
        base = _base(run, claims, last_given)
        parts.append(Marks(claims, correct, status, local, tolerance, base))
    marks = Marks.joined(parts)
    marks = marks.take(in_order(run.layout, marks.claims))
    # Before anything is wrong there is nothing to follow from: those values only carry rounding.
    marks.status[~np.logical_or.accumulate(marks.is_wrong)] = RIGHT
    return marks


def _last_given(run: Run, scene: Scene) -> Floats:
    """A state with each weight as the user last gave it, or else as it started."""
    state: Floats = run.start[0].copy()
    weights = scene.earlier.take(scene.earlier.is_kind("weight"))
    weights = weights.take(np.argsort(weights.update, kind="stable"))
    state[places_in_state(run.layout, weights)] = weights.yours
    state[state_part(run.layout, "delta").start :] = 0
    return state


def _base(run: Run, claims: Claims, last_given: Floats) -> Floats:
    """What each weight's step is measured from. The weights then become the last given."""
    is_weight = claims.is_kind("weight")
    cells = places_in_state(run.layout, claims.take(is_weight))
    base = np.zeros(len(claims))
    base[is_weight] = last_given[cells]
    last_given[cells] = claims.yours[is_weight]
    return base
