"""Formulas as small trees, written out with symbols or with numbers, as text or as LaTeX."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from ..common.arrays import Floats
from ..common.numbers import MINUS, show

MOST_TERMS = 12
NEARLY_ZERO = "(≈0)"  # stands for what only the computer's rounding keeps from being 0
_SETTING_DECIMALS = 4  # as in β2 = 0.9999, which would make no sense as 1.00
# How tightly the surroundings hold a term. One that holds together less tightly gets brackets.
_LOOSE, _IN_SUM, _IN_PRODUCT, _IN_DIVISOR, _IN_POWER = range(5)
_PRODUCTS = {"×": r" \times ", "·": r" \cdot ", "⊙": r" \odot "}  # of numbers, of matrices, and cell by cell
_STRENGTHS = {"+": _IN_SUM, "/": _IN_PRODUCT, "²": _IN_DIVISOR, "^": _IN_DIVISOR}
_STRENGTHS |= dict.fromkeys(_PRODUCTS, _IN_PRODUCT)
_LATEX_SIGNS = {
    "_": r"\_", "\\": r"\backslash ", "{": r"\lbrace ", "}": r"\rbrace ", "[": r"\lbrack ", "]": r"\rbrack ",
    "<": r"\lt ", ">": r"\gt ", "|": r"\vert ", "*": r"\ast ", "^": r"\wedge ", "~": r"\sim ",
    "$": r"\$", "#": r"\#", "%": r"\%", "&": r"\&",
}  # fmt: skip


def latex_text(text: str) -> str:
    """Any text, safe inside a formula."""
    parts = re.split(r"([_\\{}\[\]<>|*^~$#%&])", text)
    return "".join(_LATEX_SIGNS.get(part) or rf"\text{{{part}}}" for part in parts if part)


class Symbol(NamedTuple):
    text: str
    latex: str


@lru_cache(maxsize=4096)  # each paint asks for the same ones
def symbol(name: str) -> Symbol:
    """`out_h1` has h1 as its subscript, and `w5` has 5."""
    if match := re.fullmatch(r"([a-z]+)_(.+)", name):
        latex = f"{symbol(match[1]).latex}_{{{latex_text(match[2])}}}"
    elif match := re.fullmatch(r"([a-z])([0-9]+)", name):
        latex = f"{match[1]}_{{{match[2]}}}"
    elif name == "theta":
        latex = r"\theta"
    elif re.fullmatch("[a-zEL]", name):
        latex = name
    else:
        latex = latex_text(name)
    return Symbol(name, latex)


def derivative(of: str, by: str) -> Symbol:
    return Symbol(f"∂{of}/∂{by}", rf"\frac{{\partial {symbol(of).latex}}}{{\partial {symbol(by).latex}}}")


def with_word(word: str, name: Symbol) -> Symbol:
    return Symbol(f"{word} {name.text}", latex_text(f"{word} ") + name.latex)


@dataclass(frozen=True)
class Known:
    """A quantity. One without a symbol is a constant, the same in both forms."""

    value: float
    symbol: Symbol | None = None
    is_setting: bool = False


@dataclass(frozen=True, eq=False)
class Matrix:
    cells: Floats  # in two dimensions, so a vector is one column
    symbol: Symbol


@dataclass(frozen=True)
class Operation:
    kind: str  # "+", a product's sign, "/", "−" (negation), "²", "^", or a function's name
    operands: tuple["Term", ...]


Term = Known | Matrix | Operation


def known(name: str | Symbol, value: float) -> Known:
    return Known(float(value), symbol(name) if isinstance(name, str) else name)


def setting(name: str | Symbol, value: float) -> Known:
    """Such as the rate. A short one is never rounded."""
    return replace(known(name, value), is_setting=True)


def total(*terms: Term) -> Term:
    if not terms:
        return Known(0.0)
    return Operation("+", terms) if len(terms) > 1 else terms[0]


def product(*factors: Term) -> Term:
    """A constant factor of 1 is left out."""
    kept = tuple(factor for factor in factors if factor != Known(1.0))
    if not kept:
        return Known(1.0)
    return Operation("×", kept) if len(kept) > 1 else kept[0]


def minus(term: Term) -> Term:
    return Operation("−", (term,))


def over(top: Term, bottom: Term) -> Term:
    return top if bottom == Known(1.0) else Operation("/", (top, bottom))


def call(function: str, *arguments: Term) -> Term:
    return Operation(function, arguments)


def shown_of(count: int) -> range:
    """Which terms of a long sum are written out."""
    return range(count if count <= MOST_TERMS else MOST_TERMS // 3)


def with_rest(terms: Sequence[Term], values: Sequence[float]) -> list[Term]:
    """The first terms of a sum, and one that stands for those of `values` that follow them."""
    rest = values[len(terms) :]
    return [*terms, known(f"({len(rest):,} more terms)", sum(rest))] if len(rest) else list(terms)


class Piece(NamedTuple):
    text: str
    is_zero_factor: bool = False
    matrix: Matrix | None = None  # whose numbers stand here


@dataclass(frozen=True)
class Style:
    numbers: bool
    latex: bool = False
    decimals: int = 9
    noise: float = 0.0  # in a sum or a product, less than this is written as nearly zero

    def write(self, term: Term) -> str:
        return "".join(piece.text for piece in self.pieces(term))

    def decimals_of(self, term: Known) -> int:
        is_short = term.is_setting and round(term.value, _SETTING_DECIMALS) == term.value
        return max(self.decimals, _SETTING_DECIMALS) if is_short else self.decimals

    def is_noise(self, term: Term) -> bool:
        return isinstance(term, Known) and not term.is_setting and 0 < abs(term.value) < self.noise

    def number(self, value: float, decimals: int | None = None) -> str:
        text = show(value, decimals or self.decimals)
        if self.latex:
            text = re.sub(r"e(-?\d+)", r" \\cdot 10^{\1}", text).replace(MINUS, "-").replace("∞", r"\infty")
        return text

    def pieces(
        self, term: Term, binding: int = _LOOSE, leading: bool = True, in_product: bool = False
    ) -> Iterator[Piece]:
        """`leading` says that nothing stands before it, so that a minus needs no brackets."""
        if isinstance(term, Matrix):
            name = term.symbol.latex if self.latex else term.symbol.text
            yield Piece(name, matrix=term if self.numbers else None)
            return
        if self.numbers and binding != _LOOSE and self.is_noise(term):
            yield Piece(NEARLY_ZERO)
            return
        if isinstance(term, Known):
            yield Piece(self._quantity(term, binding, leading), in_product and term.value == 0)
            return
        if term.kind == "−":
            strength = _IN_PRODUCT if leading else _LOOSE
        else:
            strength = _STRENGTHS.get(term.kind, _IN_POWER)  # a function brings its own brackets
        if strength < binding:
            yield Piece(r"\left(" if self.latex else "(")
            yield from self.pieces(term)
            yield Piece(r"\right)" if self.latex else ")")
        else:
            yield from self._operation(term, leading)

    @property
    def _minus(self) -> str:
        return "-" if self.latex else MINUS

    def _quantity(self, term: Known, binding: int, leading: bool) -> str:
        if term.symbol and not self.numbers:
            name = term.symbol.latex if self.latex else term.symbol.text
            is_a_quotient = "/" in term.symbol.text
            return f"({name})" if is_a_quotient and binding == _IN_POWER else name
        text = self.number(term.value, self.decimals_of(term))
        is_held_tightly = binding > _IN_PRODUCT
        has_loose_minus = term.value < 0 and (is_held_tightly or not leading)
        has_loose_exponent = is_held_tightly and r"\cdot" in text
        return f"({text})" if has_loose_minus or has_loose_exponent else text

    def _sum(self, terms: tuple[Term, ...], leading: bool) -> Iterator[Piece]:
        yield from self.pieces(terms[0], _IN_SUM, leading)
        for term in terms[1:]:
            if isinstance(term, Operation) and term.kind == "−":
                yield Piece(f" {self._minus} ")
                yield from self.pieces(term.operands[0], _IN_PRODUCT, leading=False)
            else:
                yield Piece(" + ")
                yield from self.pieces(term, _IN_SUM, leading=False)

    def _product(self, sign: str, factors: tuple[Term, ...], leading: bool) -> Iterator[Piece]:
        first = factors[0]
        is_mixed = sign == "⊙" and isinstance(first, Operation) and first.kind == "·"  # neither binds tighter
        yield from self.pieces(first, _IN_POWER if is_mixed else _IN_PRODUCT, leading, in_product=True)
        for factor in factors[1:]:
            yield Piece(_PRODUCTS[sign] if self.latex else f" {sign} ")
            yield from self.pieces(factor, _IN_PRODUCT, leading=False, in_product=True)

    def _negation(self, term: Term) -> Iterator[Piece]:
        yield Piece(self._minus)
        pieces = self.pieces(term, _IN_PRODUCT, leading=False)
        if self.numbers and re.match(r"0( |$)", self.write(term)):  # never −0
            yield from (Piece("("), *pieces, Piece(")"))
        else:
            yield from pieces

    def _operation(self, term: Operation, leading: bool) -> Iterator[Piece]:
        kind = term.kind
        operands = term.operands
        if kind == "+":
            yield from self._sum(operands, leading)
        elif kind in _PRODUCTS:
            yield from self._product(kind, operands, leading)
        elif kind == "−":
            yield from self._negation(operands[0])
        elif kind == "²":
            yield from self.pieces(operands[0], _IN_POWER)
            yield Piece("^2" if self.latex else "²")
        elif kind == "^":
            yield from self.pieces(operands[0], _IN_POWER)
            yield Piece(f"^{{{self.write(operands[1])}}}" if self.latex else f"^{self.write(operands[1])}")
        elif kind == "/" and self.latex:
            yield from (Piece(r"\frac{"), *self.pieces(operands[0]), Piece("}{"))
            yield from (*self.pieces(operands[1]), Piece("}"))
        elif kind == "/":
            yield from self.pieces(operands[0], _IN_PRODUCT, leading)
            yield Piece(" / ")
            yield from self.pieces(operands[1], _IN_DIVISOR, leading=False)
        else:
            yield from self._call(kind, operands)

    def _call(self, function: str, arguments: tuple[Term, ...]) -> Iterator[Piece]:
        name = function.replace("_", r"\_")
        yield Piece(rf"\mathrm{{{name}}}\left(" if self.latex else f"{function}(")
        for place, argument in enumerate(arguments):
            if place:
                yield Piece(", ")
            yield from self.pieces(argument)
        yield Piece(r"\right)" if self.latex else ")")
