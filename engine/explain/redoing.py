"""Redoes a line from its printed numbers, as a student would, to choose between = and ≈."""

import math
import operator
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from functools import reduce
from typing import Any

import numpy as np

from ..common.formulas import FUNCTIONS
from ..common.numbers import as_decimal, as_shown
from ..kernel.activations import ACTIVATIONS
from .declared import term_of
from .terms import Known, Matrix, Operation, Style, Term

EQUALS = "="
ROUGHLY = "≈"
_CALCULATOR = Context(prec=40)  # enough to add a number of 17 digits to a far larger one
_NET = Known(math.inf)  # holds the net's place in an activation's formula


def _tanh(value: Decimal) -> Decimal:
    small = (-2 * abs(value)).exp()
    return ((1 - small) / (1 + small)).copy_sign(value)


_OF_ONE_NUMBER: dict[str, Callable[..., Any]] = {
    "exp": Decimal.exp,
    "ln": Decimal.ln,
    "sqrt": Decimal.sqrt,
    "tanh": _tanh,
    "sgn": lambda value: value.compare(0),
}
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": lambda *terms: reduce(operator.add, terms),
    "×": lambda *factors: reduce(operator.mul, factors),
    "⊙": operator.mul,
    "·": operator.matmul,
    "/": operator.truediv,
    "−": operator.neg,
    "²": lambda value: value * value,
    "^": operator.pow,
    "abs": abs,
    "max": max,
    "min": min,
    "sum": np.sum,
}


def relation(term: Term, result: Known | Matrix, style: Style, decimals: int | None = None) -> str:
    """= if the printed numbers give the printed result, which may have `decimals` of its own."""
    decimals = decimals or style.decimals
    wanted = np.ravel(result.cells).tolist() if isinstance(result, Matrix) else [result.value]
    if not all(map(math.isfinite, wanted)) or _is_a_threshold(term):
        return EQUALS  # rounding changes neither an overflow nor the sign of a net
    try:
        with localcontext(_CALCULATOR):
            redone = np.ravel(_value(term, style)).tolist()
            agrees = all(
                _rounds_to(own, as_shown(each, decimals)) for own, each in zip(redone, wanted, strict=True)
            )
    except ArithmeticError:  # such as 1 / (1 − 1.00)
        return ROUGHLY
    return EQUALS if agrees else ROUGHLY


def _rounds_to(value: Decimal, printed: Decimal) -> bool:
    """A printed 0 is exact."""
    return value.quantize(printed, ROUND_HALF_UP) == printed if printed else not value


def _is_a_threshold(term: Term) -> bool:
    return isinstance(term, Operation) and term.kind in ACTIVATIONS and ACTIVATIONS[term.kind].is_threshold


def _value(term: Term, style: Style) -> Any:
    """A Decimal, or an array of them."""
    if isinstance(term, Known):
        return as_shown(term.value, style.decimals_of(term))
    if isinstance(term, Matrix):
        return np.array([[as_shown(cell, style.decimals) for cell in row] for row in term.cells.tolist()])
    if any(map(style.is_noise, term.operands)):
        raise ArithmeticError("A number's digits are not printed.")
    return _apply(term.kind, [_value(operand, style) for operand in term.operands])


def _apply(kind: str, operands: list[Any]) -> Any:
    if kind in _OPERATIONS:
        return _OPERATIONS[kind](*operands)
    if kind in _OF_ONE_NUMBER:
        return np.frompyfunc(_OF_ONE_NUMBER[kind], 1, 1)(*operands)
    if kind in FUNCTIONS:  # Decimal has no such function
        return as_decimal(FUNCTIONS[kind](float(operands[0])))
    if ACTIVATIONS[kind].sums_to_one:
        powers = _apply("exp", [operands[0] - operands[0].max()])
        return powers / powers.sum()
    return np.frompyfunc(lambda net: _activation(kind, net), 1, 1)(*operands)


def _activation(name: str, net: Decimal) -> Any:
    def value(term: Term) -> Any:
        if isinstance(term, Operation):
            return _apply(term.kind, [value(operand) for operand in term.operands])
        assert isinstance(term, Known)
        return net if term == _NET else as_decimal(term.value)

    return value(term_of(ACTIVATIONS[name].formula, {"net": _NET}, {"net": float(net)}))
