"""The formulas with which activations, losses and optimisers are declared, written as Python expressions.

`explain` sets them out with their numbers, and `check` computes them on arrays. None is ever a user's text.
"""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from functools import cache, reduce
from typing import Any

import numpy as np

from .numbers import MINUS

_erfc = np.vectorize(math.erfc, otypes=[float])
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "exp": np.exp,
    "ln": np.log,
    "sqrt": lambda value: np.sqrt(np.maximum(value, 0)),  # an interval's end may dip below 0
    "tanh": np.tanh,
    "abs": np.abs,
    "sgn": np.sign,
    "max": np.maximum,
    "min": np.minimum,
    "Φ": lambda value: 0.5 * _erfc(-value / math.sqrt(2)),
    "φ": lambda value: np.exp(-0.5 * value * value) / math.sqrt(2 * math.pi),
}
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.Gt: operator.gt,
    ast.Lt: operator.lt,
    ast.Eq: operator.eq,
}


@cache
def parsed(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


@cache
def names_in(text: str) -> frozenset[str]:
    return frozenset(node.id for node in ast.walk(parsed(text)) if isinstance(node, ast.Name))


def evaluate(node: ast.expr, values: Mapping[str, Any], functions: Mapping[str, Any] = FUNCTIONS) -> Any:
    """`functions` may hold a "where" of its own, for values that are not arrays."""

    def of(inner: ast.expr) -> Any:
        return evaluate(inner, values, functions)

    match node:
        case ast.Constant(value):
            return np.float64(value)  # type: ignore[arg-type]
        case ast.Name(name):
            return values[name]
        case ast.UnaryOp(ast.USub(), operand):
            return -of(operand)
        case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
            return _OPERATORS[type(sign)](of(left), of(right))
        case ast.BoolOp(ast.Or(), operands):
            return reduce(np.logical_or, map(of, operands))
        case ast.IfExp(condition, if_true, if_false):
            return functions.get("where", np.where)(of(condition), of(if_true), of(if_false))
        case ast.Call(ast.Name(name), arguments):
            return functions[name](*map(of, arguments))
    raise ValueError(f"A declared formula cannot hold {ast.unparse(node)}")


def as_written(formula: str) -> str:
    """With the signs of a book in place of Python's."""
    for code, sign in (("**2", "²"), ("**", "^"), (" * ", " × "), ("*", " × "), ("-", MINUS)):
        formula = formula.replace(code, sign)
    return formula
