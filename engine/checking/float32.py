"""Whether float32 arithmetic can excuse a value. The user's own weights may prove that it cannot."""

import numpy as np

from ..common.arrays import Flags, Floats
from .claims import Claims
from .rounding import is_short
from .run import Run

BEYOND_FLOAT32 = 1e-8  # float32 does not hold a value to this share
PRECISE = 1e-10  # and no float32 has entered a step that is right to this one


class Float32:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.has_float64_weights = False
        self._precise_updates = np.zeros(0, np.int64)
        self._is_ruled_out = False

    def add(self, claims: Claims, right: Floats) -> None:
        if self._is_ruled_out:
            return
        is_weight = claims.is_kind("weight") & _has_many_digits(claims)
        weights, right = claims.take(is_weight), right[is_weight]
        moved = np.abs(right - self.run.idle_values(weights))
        is_telling = (moved > 0) & ~is_short(right, 1e-7)
        is_float64 = is_telling & ~_is_a_float32(weights)
        self.has_float64_weights |= bool(2 * is_float64.sum() > is_telling.sum())
        is_precise = is_float64 & weights.read_as(right, may_be_cut=False)
        if claims.source.form != "typed":
            # A program may keep float64 weights beside float32 data, which shows only in the steps.
            is_precise &= np.maximum(weights.gap(right), weights.digit) < PRECISE * moved
        updates, cases = np.unique(weights.update, return_inverse=True)
        self._precise_updates = updates[2 * np.bincount(cases, is_precise) > np.bincount(cases, is_telling)]
        # Once every row has been seen, there is no float32 anywhere in the training.
        self._is_ruled_out = bool((self._precise_updates >= self.run.scenario.updates_per_epoch).any())

    def may_excuse(self, claims: Claims) -> Flags:
        """A value that is a float32 may always have been rounded to one on its way to the log."""
        is_possible = ~np.isin(claims.update, self._precise_updates) & (not self._is_ruled_out)
        return np.asarray(is_possible | (_has_many_digits(claims) & _is_a_float32(claims)))


def _has_many_digits(claims: Claims) -> Flags:
    return np.asarray(claims.digit < BEYOND_FLOAT32 * np.abs(claims.yours))


def _is_a_float32(claims: Claims) -> Flags:
    return claims.read_as(claims.yours.astype(np.float32).astype(np.float64), may_be_cut=False)
