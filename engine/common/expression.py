"""Conditions and feature formulas: parsed here, computed with NumPy on whole columns, never run as code."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .errors import InputError, did_you_mean, quoted
from .numbers import PLAIN_SIGNS, UNSIGNED, read_number

LONGEST = 1000  # characters
DEEPEST = 60  # levels, well within Python's limit on recursion

_TOKEN = re.compile(rf"\s*(?:{UNSIGNED}|[^\W\d]\w*|`[^`]+`|[<>=!]=|\*\*|&&|\|\||\S)")
_SPELLINGS = {
    "=": "==",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "×": "*",
    "·": "*",
    "^": "**",
    "&&": "and",
    "||": "or",
}
_COMPARISONS: dict[str, Callable[..., Any]] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    # Like the others, this is false for an absent value.
    "!=": lambda left, right: np.less(left, right) | np.greater(left, right),
}
# How tightly each kind of operator binds, from the loosest.
_OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _NEGATIVE, _POWER = range(1, 9)
_OPERATORS: dict[str, tuple[int, Callable[..., Any]]] = {
    "or": (_OR, np.logical_or),
    "and": (_AND, np.logical_and),
    **{sign: (_COMPARISON, compare) for sign, compare in _COMPARISONS.items()},
    "+": (_SUM, np.add),
    "-": (_SUM, np.subtract),
    "*": (_PRODUCT, np.multiply),
    "/": (_PRODUCT, np.divide),
    "**": (_POWER, np.power),
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": np.abs,
    "min": np.minimum,
    "max": np.maximum,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "sin": np.sin,
    "cos": np.cos,
}


class _Name(NamedTuple):
    name: str
    is_previous: bool  # it stands inside prev()


class _Call(NamedTuple):
    function: Callable[..., Any]
    operands: int


# A program is postfix: a number or a name goes on a stack, and a call takes its operands from there.
_Instruction = float | _Name | _Call


@dataclass(frozen=True)
class Expression:
    text: str
    program: tuple[_Instruction, ...] = field(repr=False, compare=False)

    def names(self, *, previous: bool = False) -> list[str]:
        """The names used as they are now, or those used inside `prev`."""
        used = [item for item in self.program if isinstance(item, _Name)]
        return list(dict.fromkeys(item.name for item in used if item.is_previous == previous))

    def evaluate(self, now: Mapping[str, Any], previous: Mapping[str, Any] | None = None) -> Any:
        stack: list[Any] = []
        with np.errstate(all="ignore"):
            for item in self.program:
                if isinstance(item, float):
                    stack.append(item)
                elif isinstance(item, _Name):
                    values = (previous or {}) if item.is_previous else now
                    stack.append(values[item.name])
                else:
                    operands = stack[-item.operands :]
                    stack[-item.operands :] = [item.function(*operands)]
        return stack[0]

    def __str__(self) -> str:
        return self.text


def as_typed(name: str) -> str:
    """A name as a condition needs it: in backticks unless it is a single word."""
    is_one_word = re.fullmatch(r"[^\W\d]\w*", name)
    if is_one_word and name.lower() not in ("and", "or", "not"):
        return name
    return f"`{name}`"


def condition(text: str, resolve: Callable[[str], str]) -> Expression:
    """`resolve` gives a name's own spelling, or raises InputError."""
    return _Parser(text, resolve).parse(truth=True)


def formula(text: str, resolve: Callable[[str], str]) -> Expression:
    expression = _Parser(text, resolve).parse(truth=False)
    if expression.names(previous=True):
        raise InputError("A feature cannot use prev().")
    return expression


class _Parser:
    """Precedence climbing. Each method emits code and returns whether it yields true or false."""

    def __init__(self, text: str, resolve: Callable[[str], str]) -> None:
        if len(text) > LONGEST:
            raise InputError(f"A condition may have {LONGEST:,} characters, and this has {len(text):,}.")
        self.text = " ".join(text.split())
        self.resolve = resolve
        words = (match[0].strip() for match in _TOKEN.finditer(text.translate(PLAIN_SIGNS)))
        self.tokens = [_SPELLINGS.get(word, word) for word in words][::-1]
        self.program: list[_Instruction] = []

    def parse(self, truth: bool) -> Expression:
        is_truth = self.expression(0, 0)
        if self.tokens:
            hint = " Write decimals with a point." if self.peek() == "," else ""
            raise InputError(f"{quoted(self.tokens[-1])} was not expected in {quoted(self.text)}.{hint}")
        if truth and not is_truth:
            raise InputError(f"{quoted(self.text)} is a number. Compare it with something, as in mse < 0.01.")
        if is_truth and not truth:
            self.program.append(_Call(lambda flags: np.asarray(flags, float), 1))
        return Expression(self.text, tuple(self.program))

    def peek(self) -> str:
        return self.tokens[-1].lower() if self.tokens else ""

    def take(self, wanted: str = "") -> str:
        if not self.tokens or (wanted and self.peek() != wanted):
            missing = f"'{wanted}'" if wanted else "A value"
            place = f"before {quoted(self.tokens[-1])} in" if self.tokens else "at the end of"
            raise InputError(f"{missing} is missing {place} {quoted(self.text)}.")
        return self.tokens.pop()

    def require(self, is_truth: bool, truth: bool, operator: str) -> None:
        if is_truth != truth:
            wanted = "a comparison, such as w1 > 0" if truth else "a number, not a comparison"
            raise InputError(f"'{operator}' needs {wanted}.")

    def expression(self, binding: int, depth: int) -> bool:
        if depth > DEEPEST:
            raise InputError(f"{quoted(self.text)} is nested more than {DEEPEST} deep.")
        is_truth = self.operand(depth + 1)
        compared: list[_Instruction] = []
        while self.peek() in _OPERATORS and _OPERATORS[self.peek()][0] > binding:
            sign = self.take().lower()
            strength, operation = _OPERATORS[sign]
            chained = sign in _COMPARISONS and bool(compared)  # 0 < w1 < 1
            joins_truths = strength < _NOT
            if chained:
                self.program += compared
            else:
                self.require(is_truth, joins_truths, sign)
            start = len(self.program)
            right_binding = strength - 1 if sign == "**" else strength  # 2**3**2 is 2**(3**2)
            self.require(self.expression(right_binding, depth + 1), joins_truths, sign)
            compared = self.program[start:] if sign in _COMPARISONS else []
            self.program.append(_Call(operation, 2))
            if chained:
                self.program.append(_Call(np.logical_and, 2))
            is_truth = strength <= _COMPARISON
        return is_truth

    def operand(self, depth: int) -> bool:
        word = self.take()
        if word.lower() == "not":
            self.require(self.expression(_NOT, depth), True, "not")
            self.program.append(_Call(np.logical_not, 1))
            return True
        if word == "(":
            is_truth = self.expression(0, depth)
            self.take(")")
            return is_truth
        if word in ("-", "+"):
            self.require(self.expression(_NEGATIVE, depth), False, word)
            if word == "-":
                self.program.append(_Call(np.negative, 1))
        elif re.fullmatch(UNSIGNED, word):
            self.program.append(read_number(word))
        elif self.peek() == "(" and word[0].isalpha():
            self.call(word.lower(), depth)
        else:
            self.program.append(_Name(self.name(word), is_previous=False))
        return False

    def name(self, word: str) -> str:
        if not re.fullmatch(r"[^\W\d]\w*|`.+`", word, re.DOTALL) or word.lower() in _OPERATORS:
            raise InputError(f"A name or a number is missing before {quoted(word)} in {quoted(self.text)}.")
        return self.resolve(word.strip("`"))

    def call(self, function: str, depth: int) -> None:
        self.take("(")
        if function == "prev":
            self.program.append(_Name(self.name(self.take()), is_previous=True))
        elif function not in FUNCTIONS:
            raise InputError(
                f"There is no function {quoted(function)}. {did_you_mean(function, [*FUNCTIONS, 'prev'])}"
            )
        else:
            self.require(self.expression(0, depth), False, function)
            if function not in ("min", "max"):
                self.program.append(_Call(FUNCTIONS[function], 1))
            while function in ("min", "max") and self.peek() == ",":
                self.take()
                self.require(self.expression(0, depth), False, function)
                self.program.append(_Call(FUNCTIONS[function], 2))
        self.take(")")
