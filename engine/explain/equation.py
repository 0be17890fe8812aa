"""An equation, and the forms in which it is written out."""

from dataclasses import dataclass
from typing import NamedTuple

from .redoing import EQUALS, relation
from .terms import Known, Piece, Style, Symbol, Term


class Form(NamedTuple):
    sign: str  # = or ≈, which stands before it
    pieces: list[Piece]

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


@dataclass(frozen=True)
class Equation:
    left: Symbol
    right: Term
    result: float

    def forms(self, latex: bool = False, decimals: int = 9, noise: float = 0.0) -> list[Form]:
        """The formula, the same with numbers, and the result, without any that repeats the one before."""
        style = Style(True, latex, decimals, noise)
        formula = Form(EQUALS, list(Style(False, latex, decimals).pieces(self.right)))
        numbers = Form(EQUALS, list(style.pieces(self.right)))
        result = Form(relation(self.right, self.value, style), [Piece(style.number(self.result))])
        forms = [formula]
        for form in (numbers, result):
            if form.text != forms[-1].text:
                forms.append(form)
        return forms

    @property
    def value(self) -> Known:
        return Known(self.result, self.left)
