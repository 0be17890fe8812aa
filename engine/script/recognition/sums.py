"""Finds every weighted sum on the tape, however it was written.

It may be a product of matrices, `sum(w * x)`, one formula, or a loop with `+=`. Which factor holds the
weights is not known yet.
"""

from collections import defaultdict

import numpy as np

from ..tape import RESULT, Operation
from .addends import Additions
from .chains import Chains
from .weighted import MOST_ADDENDS, WeightedSum


def weighted_sums(operations: list[Operation]) -> list[WeightedSum]:
    """In the order in which they began."""
    sums = [each for each in map(_of_matrices, operations) if each]
    sums += Chains(operations).sums()
    sums.sort(key=lambda each: each.first.at)
    additions = Additions(operations)
    alike = defaultdict(list)
    sums = [each for each in sums if np.isfinite(each.products).all()]  # a run that overflows ends there
    for each in sums:
        alike[each.first.place, each.left.shape[1]].append(each)
    for family in alike.values():
        while len(family[0].addends) < MOST_ADDENDS and additions.extend(family):
            pass
    return sums


def _of_matrices(operation: Operation) -> WeightedSum | None:
    if operation.name not in ("matmul", "inner") or any(value is None for value in operation.values):
        return None
    left, right, total = map(np.asarray, operation.values)
    if left.ndim > 2 or right.ndim > 2:
        return None
    if operation.name == "inner":
        right = right.T
    if left.ndim == 0 or right.ndim == 0:  # an array of one number arrives as a number
        left, right = left.reshape(-1, 1), right.reshape(1, -1)
    left = np.atleast_2d(left)
    right = right[:, None] if right.ndim == 1 else right
    if left.shape[1] != len(right) or total.size != len(left) * right.shape[1]:
        return None
    products = total.reshape(len(left), -1)
    return WeightedSum(operation, operation.at, left, right, products, operation.values[RESULT])
