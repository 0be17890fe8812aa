"""Formulas as small trees, written out with symbols or with numbers, as text or as LaTeX."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from ..common.numbers import MINUS, show

MOST_TERMS = 12
# How tightly the surroundings hold a term. One that holds together less tightly gets brackets.
_LOOSE, _IN_SUM, _IN_PRODUCT, _IN_DIVISOR, _IN_POWER = range(5)
_STRENGTHS = {"+": _IN_SUM, "×": _IN_PRODUCT, "/": _IN_PRODUCT, "²": _IN_DIVISOR, "^": _IN_DIVISOR}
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
    elif re.fullmatch("[a-zE]", name):
        latex = name
    else:
        latex = latex_text(name)
    return Symbol(name, latex)


def derivative(of: str, by: str) -> Symbol:
    return Symbol(f"∂{of}/∂{by}", rf"\frac{{\partial {symbol(of).latex}}}{{\partial {symbol(by).latex}}}")


def change(name: str, prefix: str = "") -> Symbol:
    return Symbol(f"{prefix}Δ{name}", rf"{latex_text(prefix)}\Delta {symbol(name).latex}")


@dataclass(frozen=True)
class Known:
    """A quantity. One without a symbol is a constant, the same in both forms."""

    value: float
    symbol: Symbol | None = None


@dataclass(frozen=True)
class Operation:
    kind: str  # "+", "×", "/", "−" (negation), "²", "^", or a function's name
    operands: tuple["Term", ...]


Term = Known | Operation


def known(name: str | Symbol, value: float) -> Known:
    return Known(float(value), symbol(name) if isinstance(name, str) else name)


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


@dataclass(frozen=True)
class Style:
    numbers: bool
    latex: bool = False
    decimals: int = 9

    def write(self, term: Term) -> str:
        return "".join(piece.text for piece in self.pieces(term))

    def number(self, value: float) -> str:
        text = show(value, self.decimals)
        if self.latex:
            text = re.sub(r"e(-?\d+)", r" \\cdot 10^{\1}", text).replace(MINUS, "-").replace("∞", r"\infty")
        return text

    def pieces(
        self, term: Term, binding: int = _LOOSE, leading: bool = True, in_product: bool = False
    ) -> Iterator[Piece]:
        """`leading` says that nothing stands before it, so that a minus needs no brackets."""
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
        text = self.number(term.value)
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

    def _product(self, factors: tuple[Term, ...], leading: bool) -> Iterator[Piece]:
        yield from self.pieces(factors[0], _IN_PRODUCT, leading, in_product=True)
        for factor in factors[1:]:
            yield Piece(r" \times " if self.latex else " × ")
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
        elif kind == "×":
            yield from self._product(operands, leading)
        elif kind == "−":
            yield from self._negation(operands[0])
        elif kind == "²":
            yield from self.pieces(operands[0], _IN_POWER)
            yield Piece("^2" if self.latex else "²")
        elif kind == "^":
            yield from self.pieces(operands[0], _IN_POWER)
            yield Piece(f"^{{{self.write(operands[1])}}}" if self.latex else f"^{self.write(operands[1])}")
        elif kind == "/" and self.latex:
            yield Piece(rf"\frac{{{self.write(operands[0])}}}{{{self.write(operands[1])}}}")
        elif kind == "/":
            yield from self.pieces(operands[0], _IN_PRODUCT, leading)
            yield Piece(" / ")
            yield from self.pieces(operands[1], _IN_DIVISOR, leading=False)
        else:
            yield Piece(rf"\mathrm{{{kind}}}(" if self.latex else f"{kind}(")
            yield Piece(", ".join(map(self.write, operands)) + ")")


@dataclass(frozen=True)
class Equation:
    left: Symbol
    right: Term
    result: float

    def forms(self, latex: bool = False, decimals: int = 9) -> list[list[Piece]]:
        """The formula, the same with numbers, and the result, without any that repeats the one before."""
        with_numbers = Style(True, latex, decimals)
        forms = [list(Style(False, latex).pieces(self.right)), list(with_numbers.pieces(self.right))]
        forms.append([Piece(with_numbers.number(self.result))])
        texts = ["".join(piece.text for piece in form) for form in forms]
        return [
            form for form, text, earlier in zip(forms, texts, ["", *texts], strict=False) if text != earlier
        ]

    def sides(self, latex: bool = False, decimals: int = 9) -> list[str]:
        forms = ("".join(piece.text for piece in form) for form in self.forms(latex, decimals))
        return [self.left.latex if latex else self.left.text, *forms]

    @property
    def value(self) -> Known:
        return Known(self.result, self.left)
