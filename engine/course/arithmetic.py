"""Reads an answer: a number, or arithmetic on numbers as people write it. It is never run as code."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from ..common.arrays import without_negative_zero
from ..common.errors import InputError, quoted
from ..common.numbers import PLAIN_SIGNS, UNSIGNED

LONGEST = 400  # characters, which also bounds the depth of an expression
_MOST_DECIMALS = 300  # a float has no more

_FUNCTIONS: dict[str, Callable[..., float]] = {
    "exp": math.exp,
    "tanh": math.tanh,
    "sigmoid": lambda net: (1 + math.tanh(net / 2)) / 2,
    "relu": lambda net: max(net, 0.0),
    "sqrt": math.sqrt,
    "ln": math.log,
    "log": math.log,
    "abs": abs,
    "max": max,
    "min": min,
}
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_SIGNS = str.maketrans(
    {"×": "*", "·": "*", "⋅": "*", "∗": "*", "÷": "/", "⁄": "/", "—": "-", "^": "**"}  # noqa: RUF001
    | {"[": "(", "]": ")", "σ": "sigmoid", "√": "sqrt", "½": "(1/2)"}
)
_REWRITES = [
    (r"^(?:about|approx\.?|~) ?|(?<=[0-9])\.\.\.|(?<=[0-9)])[.,;]$", ""),
    (r"max\(0,(?=[^,; ]*(?:,[0-9]+)?\))", "max(0;"),
    (r"(?<=[0-9]),(?=[0-9])", "."),
    (r";", ","),
    (r"(?<=[0-9)]) ?x ?(?=[-0-9.(])", "*"),
    (r"^([-+]? ?[0-9.]+) ?\* ?10 ?\*\* ?\(?([-+]?[0-9]+)\)?$", r"\1e\2"),
    (r"sqrt ?([0-9.]+)", r"sqrt(\1)"),
    (r"(?<=[0-9)]) ?\(", "*("),
    (r"\) ?(?=[0-9.])", ")*"),
]
_NUMBER = re.compile(rf"[-+]? ?{UNSIGNED}")
_TOKEN = re.compile(rf"(?P<number>{UNSIGNED})|(?P<word>[^\W\d]\w*)|\*\*|\S")


class Answer(NamedTuple):
    value: float
    decimals: int | None  # as typed; None for an expression


def read_answer(text: str) -> Answer:
    """Working may stand before an equals sign: the answer is what follows the last."""
    result = re.split("[=≈]", text)[-1].strip()
    if not result:
        raise InputError("A number is missing.")
    if len(result) > LONGEST:
        raise InputError(f"An answer may have {LONGEST} characters, and this has {len(result):,}.")
    plain = result if _NUMBER.fullmatch(result) else _plain(result)
    try:
        answer = _number(plain) if _NUMBER.fullmatch(plain) else Answer(_value(_tree(plain)), None)
    except InputError:
        raise
    except (SyntaxError, TypeError, RecursionError, MemoryError):
        raise InputError(f"{quoted(result)} is not a number, or a sum such as 0.2*0.5 + 0.1.") from None
    except (ArithmeticError, ValueError):
        answer = Answer(math.nan, None)
    if not math.isfinite(answer.value):
        raise InputError(f"{quoted(result)} has no finite value.")
    return answer


def _plain(text: str) -> str:
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", r"^(\g<0>)", text).translate(_SIGNS)
    text = unicodedata.normalize("NFKC", text).translate(PLAIN_SIGNS).lower()
    text = " ".join(text.split())
    for pattern, plain in _REWRITES:
        text = re.sub(pattern, plain, text)
    return text


def _number(text: str) -> Answer:
    number = Decimal(text.replace(" ", ""))
    decimals = -int(number.as_tuple().exponent)
    return Answer(without_negative_zero(float(number)), max(min(decimals, _MOST_DECIMALS), 0))


def _tree(text: str) -> ast.expr:
    """Python's parser sees only floats, signs and the known functions."""
    tokens = []
    for token in _TOKEN.finditer(text):
        if token["number"]:
            tokens.append(repr(float(token[0])))
        elif token[0] == "e":
            tokens.append(repr(math.e))
        elif token[0] in _FUNCTIONS or token[0] in ("**", *"+-*/(),"):
            tokens.append(token[0])
        elif token["word"]:
            raise InputError(f"{quoted(token[0])} is not a number. Write numbers in place of names.")
        else:
            raise SyntaxError(token[0])
    return ast.parse(" ".join(tokens), mode="eval").body


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(float() as number):
            return number
        case ast.UnaryOp(sign, operand):
            return _OPERATORS[type(sign)](_value(operand))
        case ast.BinOp(left, sign, right):
            return _OPERATORS[type(sign)](_value(left), _value(right))
        case ast.Call(ast.Name(name), operands, []) if name in _FUNCTIONS:
            return _FUNCTIONS[name](*map(_value, operands))
    raise SyntaxError(type(node).__name__)
