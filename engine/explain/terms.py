"""Formulas as small trees, written out with symbols or with numbers, as text or as LaTeX."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..common.numbers import MINUS, show

MOST_TERMS = 12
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


def symbol(name: str) -> Symbol:
    """`out_h1` has h1 as its subscript, and `w5` has 5."""
    match = re.fullmatch(r"([a-z]+)_(.+)|([a-z])([0-9]+)", name)
    if not match:
        return Symbol(
            name, r"\theta" if name == "theta" else name if re.fullmatch("[a-zE]", name) else latex_text(name)
        )
    return Symbol(name, f"{symbol(match[1] or match[3]).latex}_{{{match[4] or latex_text(match[2])}}}")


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
    return Operation("+", terms) if len(terms) > 1 else terms[0] if terms else Known(0.0)


def product(*factors: Term) -> Term:
    """A constant factor of 1 is left out."""
    kept = tuple(factor for factor in factors if factor != Known(1.0))
    return Operation("×", kept) if len(kept) > 1 else kept[0] if kept else Known(1.0)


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
        self, term: Term, binding: int = 0, leading: bool = True, in_product: bool = False
    ) -> Iterator[Piece]:
        """`binding` is how tightly the surroundings hold: 1 in a sum, 2 in a product, more in a power."""
        if isinstance(term, Known):
            if term.symbol and not self.numbers:
                yield Piece(
                    term.symbol.latex if self.latex else term.symbol.text, in_product and term.value == 0
                )
                return
            text = self.number(term.value)
            bracketed = (term.value < 0 and (not leading or binding > 2)) or (binding > 2 and "cdot" in text)
            yield Piece(f"({text})" if bracketed else text, in_product and term.value == 0)
            return
        strength = {"+": 1, "×": 2, "/": 2, "−": 2 if leading else 0, "²": 3, "^": 3}.get(term.kind, 4)
        if strength < binding:
            yield Piece(r"\left(" if self.latex else "(")
            yield from self.pieces(term)
            yield Piece(r"\right)" if self.latex else ")")
        else:
            yield from self._operation(term, leading)

    def _operation(self, term: Operation, leading: bool) -> Iterator[Piece]:
        kind, operands, dash = term.kind, term.operands, "-" if self.latex else MINUS
        if kind == "+":
            for place, operand in enumerate(operands):
                subtracted = (
                    operand.operands[0]
                    if place and isinstance(operand, Operation) and operand.kind == "−"
                    else None
                )
                yield Piece("" if not place else f" {dash} " if subtracted else " + ")
                yield from self.pieces(subtracted or operand, 2 if subtracted else 1, leading and not place)
        elif kind == "×":
            for place, operand in enumerate(operands):
                yield Piece("" if not place else r" \times " if self.latex else " × ")
                yield from self.pieces(operand, 2, leading and not place, True)
        elif kind == "−":
            yield Piece(dash)
            is_zero = self.numbers and re.match(r"0( |$)", self.write(operands[0]))  # never −0
            yield Piece("(" * bool(is_zero))
            yield from self.pieces(operands[0], 2, False)
            yield Piece(")" * bool(is_zero))
        elif kind == "²":
            yield from self.pieces(operands[0], 4)
            yield Piece("^2" if self.latex else "²")
        elif kind == "^":
            yield from self.pieces(operands[0], 4)
            yield Piece(f"^{{{self.write(operands[1])}}}" if self.latex else f"^{self.write(operands[1])}")
        elif kind == "/" and self.latex:
            yield Piece(rf"\frac{{{self.write(operands[0])}}}{{{self.write(operands[1])}}}")
        elif kind == "/":
            yield from self.pieces(operands[0], 2, leading)
            yield Piece(" / ")
            yield from self.pieces(operands[1], 3, False)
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
