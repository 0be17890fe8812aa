"""Finds weighted sums that are built term by term: in one formula, in a loop with `+=`, or by `sum`."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from ..tape import ADDITIONS, LEFT, RESULT, RIGHT, Operation, Value, size_of
from .weighted import Addend, WeightedSum


@dataclass
class _Chain:
    """Products that are being added up one by one."""

    terms: list[Operation]
    total: Value
    end: int
    start: tuple[Value, Operation, int] | None = None  # what they were added to
    signs: list[float] = field(default_factory=lambda: [1.0])
    is_absorbed: bool = False


class Chains:
    """Follows `a * b + c * d`, `total += a * b` and `sum(…)` through the operations."""

    def __init__(self, operations: list[Operation]) -> None:
        self.chains: list[_Chain] = []
        self.summed_arrays: list[WeightedSum] = []
        self.at_site: dict[int, _Chain] = {}
        self.in_variable: dict[str, dict[int, _Chain]] = defaultdict(dict)  # by name, and then by cell
        self.products: list[_Chain] = []
        for operation in operations:
            self._follow(operation)

    def sums(self) -> list[WeightedSum]:
        chains = (chain for chain in self.chains if not chain.is_absorbed)
        return [each for each in map(_of_terms, chains) if each] + self.summed_arrays

    def _follow(self, operation: Operation) -> None:
        site = operation.place.site
        chain = None
        if operation.name == "mul":
            chain = self._product(operation)
        elif operation.name in ADDITIONS:
            chain = self._addition(operation)
        elif operation.name == "sum":
            chain = self._sum(operation)
        if chain:
            self.at_site[operation.place.site_number] = chain
        else:
            self.at_site.pop(operation.place.site_number, None)
        if not (site.is_whole and site.target) or site.operation == "changed":
            return
        if chain:
            self.in_variable[site.target][operation.cell] = chain
        elif operation.name == "value":  # `net = 0` and `net = [0] * 3` start afresh
            for name in [name for name in self.in_variable if name.startswith(site.target)]:
                del self.in_variable[name]
        else:
            self.in_variable.pop(site.target, None)

    def _product(self, operation: Operation) -> _Chain | None:
        """A weight times an input has no further factor, as rate × signal × input does."""
        left, right, result = operation.values
        has_further_factors = any(site in self.at_site for site in operation.place.site.nested)
        if left is None or right is None or has_further_factors:
            for site in operation.place.site.nested:
                if site in self.at_site:
                    self.at_site[site].is_absorbed = True
            return None
        chain = _Chain([operation], result, operation.at)
        self.chains.append(chain)
        self.products.append(chain)
        return chain

    def _chain_behind(self, operation: Operation, side: int) -> _Chain | None:
        site = operation.place.site
        name = site.name(side)
        nested = site.nested[side] if len(site.nested) > side else None
        chain = self.at_site.get(nested) if nested is not None else None
        if name in self.in_variable:
            is_accumulated = name == site.target
            chain = self.in_variable[name].get(operation.cell if is_accumulated else 0)
            is_lone_product = chain is not None and len(chain.terms) == 1 and chain.start is None
            if not (is_accumulated or is_lone_product):
                return None
        if chain is None or chain.is_absorbed or not _is_same(chain.total, operation.values[side]):
            return None
        return chain

    def _addition(self, operation: Operation) -> _Chain | None:
        left = self._chain_behind(operation, LEFT)
        right = self._chain_behind(operation, RIGHT)
        if right is None or right is left or right.start:
            return None  # what follows the last product is found later, for every kind of sum
        if operation.name == "sub":
            if left is None:
                return None
            right.signs = [-sign for sign in right.signs]
        if left is None:
            right.start = (operation.values[LEFT], operation, LEFT)
        else:
            left.terms += right.terms
            left.signs += right.signs
            right.is_absorbed = True
        chain = left or right
        chain.total = operation.values[RESULT]
        chain.end = operation.at
        return chain

    def _sum(self, operation: Operation) -> _Chain | None:
        items, start, total = operation.values
        if items is None or not self.products:
            return None
        if self.products[-1].total is items and size_of(items) > 1:
            if summed := _of_summed_product(self.products[-1].terms[0], operation):
                self.products[-1].is_absorbed = True
                self.summed_arrays.append(summed)
            return None
        parts = self.products[-size_of(items) :]
        if any(part.is_absorbed or type(part.total) is not float for part in parts):
            return None
        if [part.total for part in parts] != np.ravel(items).tolist():
            return None
        for part in parts:
            part.is_absorbed = True
        terms = [part.terms[0] for part in parts]
        chain = _Chain(terms, total, operation.at, signs=[1.0] * len(terms))
        chain.start = None if start is None else (start, operation, RIGHT)
        self.chains.append(chain)
        return chain


def _of_summed_product(product: Operation, summing: Operation) -> WeightedSum | None:
    """`np.sum(w * x)`, or the same along one axis of a matrix."""
    left, right = (np.squeeze(value) for value in product.values[:RESULT])
    total = summing.values[RESULT]
    if not 0 < left.ndim + right.ndim < 4 or 0 in (left.ndim, right.ndim):
        return None
    lefts = [left[None]] if left.ndim == 1 else [left, left.T]
    rights = [right[:, None]] if right.ndim == 1 else [right.T, right]
    for each_left in lefts:
        for each_right in rights:
            if (
                each_left.shape[1] != len(each_right)
                or size_of(total) != len(each_left) * each_right.shape[1]
            ):
                continue
            products = np.reshape(total, (len(each_left), -1))
            if np.allclose(each_left @ each_right, products, rtol=1e-4):
                return WeightedSum(product, summing.at, each_left, each_right, products, total)
    return None


def _of_terms(chain: _Chain) -> WeightedSum | None:
    """In each term one factor is a number. The other may be one for each row, or for each unit."""
    if len(chain.terms) == 1 and any(chain.terms[0].place.site.literals):
        return None
    lefts = [term.values[LEFT] for term in chain.terms]
    rights = [term.values[RIGHT] for term in chain.terms]
    results = size_of(chain.total)
    is_left_long = any(size_of(value) > 1 for value in lefts)
    is_right_long = any(size_of(value) > 1 for value in rights)
    if results == 1:
        left = np.array([lefts])
        right = np.array([rights]).T
    elif is_left_long == is_right_long or max(np.shape(chain.total)) != results:
        return None
    else:
        if any(size_of(value) not in (1, results) for value in lefts + rights):
            return None
        left = np.array([np.resize(value, results if is_left_long else 1) for value in lefts]).T
        right = np.array([np.resize(value, results if is_right_long else 1) for value in rights])
    if min(chain.signs) < 0:
        right = right * np.array(chain.signs)[:, None]
    found = WeightedSum(chain.terms[0], chain.end, left, right, left @ right, chain.total)
    if chain.start:
        value, operation, side = chain.start
        if size_of(value) not in (1, results):
            return None
        values = np.resize(value, found.products.shape)
        found.addends.append(Addend(values, size_of(value), operation, side))
    return found


def _is_same(first: Value, second: Value) -> bool:
    if type(first) is float:
        return type(second) is float and first == second
    return first is second
