"""The worked solution of a whole update, as text or as Markdown with LaTeX."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice

from ..common.errors import listed
from ..common.numbers import show
from ..run.update import Update
from .arrays import parts_of
from .by_layer import LayerCalculation, LayerExplainer
from .calculation import Calculation, Explainer
from .equation import Equation
from .layers import MatrixEquation
from .matrix_writing import LATEX_SIGNS, MatrixWriter, fitted
from .steps import PARAMETER_KINDS, Step
from .terms import Matrix

WIDTH = 100
_MARGIN = 4  # leaves room to indent an equation
# The opening restates the question, and of a large one only so much.
_MOST_PARAMETERS = 200
_MOST_ROWS = 200
_MOST_IN_A_ROW = 40
MATRIX_LEGEND = (
    "Matrix notation: x is the input and y the target. W has a row for each unit. "
    "δ is ∂L/∂z, the opposite of a unit's signal. f′ is the activation's slope. ⊙ multiplies cell by cell."
)
_PARTS = {
    **dict.fromkeys(PARAMETER_KINDS, "Gradients and steps"),
    "net": "Forward",
    "out": "Forward",
    "error": "Error",
    "loss": "Error",
    "signal": "Backward",
    "share": "This row's share of each gradient",
    "batch_loss": "The whole batch",
    "again": "Afterwards",
    "loss_after": "Afterwards",
}


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>$#|~&!])", r"\\\1", text)


def equation_lines(equation: Equation, width: int = WIDTH, decimals: int = 9) -> list[str]:
    left = equation.left.text
    forms = [f"{form.sign} {form.text}" for form in equation.forms(decimals=decimals)]
    line = " ".join([left, *forms])
    if len(line) <= width - _MARGIN:
        return [line]
    first, *later = forms
    indent = " " * len(left)
    return [f"{left} {first}", *(f"{indent} {form}" for form in later)]


def title_of(update: Update) -> str:
    moment = f"update {update.number:,}" if update.number else "the start"
    return f"{update.scenario.title or 'Scenario'}: {moment}"


def worked_solution(update: Update, style: str = "text", most: int | None = None) -> Iterator[str]:
    """Its lines. With `most`, only that many calculations."""
    decimals = update.scenario.digits
    page = _Markdown(decimals) if style == "markdown" else _Text(decimals)
    yield page.title(title_of(update))
    by_layer = update.scenario.notation == "matrix"
    for paragraph in [
        MATRIX_LEGEND if by_layer else _start(update),
        *_givens(update, "L" if by_layer else "E"),
    ]:
        yield from ("", page.paragraph(paragraph))
    yield from _in_matrices(update, page, most) if by_layer else _in_units(update, page, most)


def _in_units(update: Update, page: "_Text | _Markdown", most: int | None) -> Iterator[str]:
    explainer = Explainer(update)
    steps = explainer.steps
    for part, places in groupby(range(len(steps))[:most], lambda place: _part(update, steps[place])):
        yield from page.heading(part)
        for place in places:
            yield from page.calculation(explainer.explain(steps[place]))
    if most is not None and len(steps) > most:
        yield from ("", f"… and {len(steps) - most:,} more calculations.")


def _in_matrices(update: Update, page: "_Text | _Markdown", most: int | None) -> Iterator[str]:
    blocks = update.layout.blocks
    yield from page.heading("Start")
    for layer in range(len(blocks)):
        for part in parts_of(blocks, layer):
            yield from page.matrix(part.matrix(update.weights_before))
    explainer = LayerExplainer(update)
    steps = explainer.units.steps
    # One product gives a batch's gradient, so its rows' shares are left out.
    stops = (steps[place] for place in steps.layer_stops() if steps[place].kind != "share")
    for name, group in groupby(islice(stops, most), lambda step: _part(update, step)):
        yield from page.heading(name)
        for step in group:
            yield from page.layer(explainer.explain(step))
    if left_out := sum(1 for _ in stops):
        yield from ("", f"… and {left_out:,} more calculations.")


@dataclass(frozen=True)
class _Text:
    decimals: int

    def title(self, text: str) -> str:
        return text

    def paragraph(self, text: str) -> str:
        return text

    def heading(self, text: str) -> list[str]:
        return ["", text, "-" * len(text)]

    def calculation(self, calculation: Calculation) -> Iterator[str]:
        yield calculation.title
        for equation in calculation.equations:
            yield from (f"  {line}" for line in equation_lines(equation, WIDTH, self.decimals))
        yield from (f"  ({remark})" for remark in _remarks(calculation, self.decimals))

    def matrix(self, matrix: Matrix) -> Iterator[str]:
        yield ""
        yield from self._equation(MatrixEquation(matrix, matrix))

    def layer(self, calculation: LayerCalculation) -> Iterator[str]:
        yield from ("", calculation.title)
        if calculation.remark:
            yield f"  ({calculation.remark})"
        for place, equation in enumerate(calculation.equations):
            if place:
                yield ""
            yield from self._equation(equation)

    def _equation(self, equation: MatrixEquation) -> Iterator[str]:
        width = WIDTH - _MARGIN
        writer = fitted([equation], width, self.decimals)
        for marks in writer.lines(equation, width):
            yield "  " + "".join(mark.text for mark in marks).rstrip()
        if sizes := writer.sizes(equation):
            yield f"  ({sizes})"


@dataclass(frozen=True)
class _Markdown:
    decimals: int

    def title(self, text: str) -> str:
        return f"# {markdown_text(text)}"

    def paragraph(self, text: str) -> str:
        return markdown_text(text)

    def heading(self, text: str) -> list[str]:
        return ["", f"## {markdown_text(text)}"]

    def calculation(self, calculation: Calculation) -> Iterator[str]:
        yield from ("", f"**{markdown_text(calculation.title)}**", "")
        for equation in calculation.equations:
            forms = equation.forms(latex=True, decimals=self.decimals)
            rows = [f"&{LATEX_SIGNS[form.sign]} {form.text}" for form in forms]
            yield from _aligned([f"{equation.left.latex} {rows[0]}", *rows[1:]])
        yield from map(markdown_text, _remarks(calculation, self.decimals))

    def matrix(self, matrix: Matrix) -> Iterator[str]:
        yield ""
        yield from self._equation(MatrixEquation(matrix, matrix))

    def layer(self, calculation: LayerCalculation) -> Iterator[str]:
        yield from ("", f"**{markdown_text(calculation.title)}**", "")
        for equation in calculation.equations:
            yield from self._equation(equation)
        if calculation.remark:
            yield markdown_text(calculation.remark)

    def _equation(self, equation: MatrixEquation) -> Iterator[str]:
        writer = MatrixWriter(self.decimals)
        yield from _aligned(writer.latex(equation))
        if sizes := writer.sizes(equation):
            yield from (f"({markdown_text(sizes)})", "")


def _aligned(rows: list[str]) -> list[str]:
    return ["$$", r"\begin{aligned}", " \\\\\n".join(rows), r"\end{aligned}", "$$", ""]


def _remarks(calculation: Calculation, decimals: int) -> Iterator[str]:
    if calculation.remark:
        yield calculation.remark
    if estimate := calculation.estimate_text(decimals):
        yield f"by finite differences: {estimate}"


def _part(update: Update, step: Step) -> str:
    is_of_a_row = len(update.rows) > 1 and step.kind in ("net", "out", "error", "loss", "signal", "share")
    part = _PARTS[step.kind]
    return f"Row {update.rows[step.row] + 1}: {part.lower()}" if is_of_a_row else part


def _start(update: Update) -> str:
    layout = update.layout
    shown = list(islice(layout.parameters(), _MOST_PARAMETERS))
    decimals = update.scenario.digits
    starts = ", ".join(f"{each.name} = {show(update.start_value(each), decimals)}" for each in shown)
    return f"Start: {starts}{', …' if layout.parameter_count > len(shown) else '.'}"


def _givens(update: Update, loss: str) -> Iterator[str]:
    scenario = update.scenario
    layout = update.layout
    decimals = scenario.digits

    def values(names: Iterable[str], numbers: Iterable[float]) -> str:
        pairs = (f"{name} = {show(value, decimals)}" for name, value in zip(names, numbers, strict=True))
        return listed(pairs, most=_MOST_IN_A_ROW)

    for row in update.rows[:_MOST_ROWS].tolist():
        targets = values([f"target_{unit}" for unit in layout.outputs], scenario.data.targets[row])
        yield f"Row {row + 1}: {values(layout.inputs, scenario.data.x[row])}; {targets}."
    if update.number:
        yield (
            f"Epoch {update['epoch']:,}, rate {show(update.rate)}. "
            f"{loss} is the {scenario.train.loss.replace('_', ' ')} loss. "
            "Numbers are shown rounded, and each result comes from the unrounded ones. "
            "≈ marks a result that the rounded ones do not quite give."
        )
