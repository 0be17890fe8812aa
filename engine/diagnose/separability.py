"""A proof that no straight boundary separates two classes."""

import numpy as np

from ..common.arrays import Flags, Floats, Integers

_TINY = 1e-300  # stands in for a divisor of 0
# Smaller values are rounding.
_LEAST_IN_A_PROOF = 1e-12
_LEAST_GAIN = 1e-14
_LEAST_ACTIVE = 1e-15


def overlap(x: Floats, is_yes: Flags, fires_at_zero: bool) -> Integers | None:
    """Rows that no boundary gets all right, or None if there is a boundary.

    By Motzkin's theorem there is none exactly when weights λ ≥ 0 give Σ λ·side·x = 0, with some weight on
    the class that may not lie on the boundary itself.
    """
    x = _within_one(x)  # first, so that the mean cannot overflow
    x = np.column_stack([_within_one(x - x.mean(axis=0)), np.ones(len(x))])
    matrix = np.vstack([(x * np.where(is_yes, 1.0, -1.0)[:, None]).T, is_yes != fires_at_zero])
    wanted = np.r_[np.zeros(x.shape[1]), 1.0]
    weights = _non_negative_least_squares(matrix, wanted)
    is_proof = np.abs(matrix @ weights - wanted).max() < _LEAST_IN_A_PROOF
    return np.flatnonzero(weights > _LEAST_IN_A_PROOF) if is_proof else None


def _within_one(x: Floats) -> Floats:
    return np.asarray(x / np.maximum(np.abs(x).max(axis=0), _TINY))


def _non_negative_least_squares(matrix: Floats, wanted: Floats) -> Floats:
    """The active-set method of Lawson and Hanson."""
    weights = np.zeros(matrix.shape[1])
    active = np.zeros(matrix.shape[1], np.bool_)
    for _ in range(10 * len(matrix) + 20):
        gains = np.where(active, 0.0, matrix.T @ (wanted - matrix @ weights))
        if gains.max() < _LEAST_GAIN:
            break
        active[gains.argmax()] = True
        while active.any():
            free = np.zeros_like(weights)
            free[active] = np.linalg.lstsq(matrix[:, active], wanted, rcond=None)[0]
            blocked = active & (free <= 0)
            if not blocked.any():
                weights = free
                break
            shares = weights[blocked] / np.maximum(weights[blocked] - free[blocked], _TINY)
            weights = weights + shares.min() * (free - weights)
            active &= weights > _LEAST_ACTIVE
    return weights
