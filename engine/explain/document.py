"""The worked solution of a whole update, as text or as Markdown with LaTeX."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from ..common.errors import listed
from ..common.numbers import show
from ..run.update import Update
from .calculation import Calculation, Explainer
from .equation import Equation
from .redoing import EQUALS, ROUGHLY
from .steps import PARAMETER_KINDS, Step

WIDTH = 100
_MARGIN = 4  # leaves room to indent an equation
# The opening restates the question, and of a large one only so much.
_MOST_PARAMETERS = 200
_MOST_ROWS = 200
_MOST_IN_A_ROW = 40
_LATEX_SIGNS = {EQUALS: "=", ROUGHLY: r"\approx"}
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


def worked_solution(update: Update, style: str = "text", most: int | None = None) -> Iterator[str]:
    """Its lines. With `most`, only that many calculations."""
    decimals = update.scenario.digits
    page = _Markdown(decimals) if style == "markdown" else _Text(decimals)
    moment = f"update {update.number:,}" if update.number else "the start"
    yield page.title(f"{update.scenario.title or 'Scenario'}: {moment}")
    for paragraph in _givens(update):
        yield from ("", page.paragraph(paragraph))
    explainer = Explainer(update)
    steps = explainer.steps
    last_part = ""
    for index in islice(range(len(steps)), most):
        step = steps[index]
        part = _part(update, step)
        if part != last_part:
            yield from page.heading(part)
            last_part = part
        yield from page.calculation(explainer.explain(step))
    if most is not None and len(steps) > most:
        yield from ("", f"… and {len(steps) - most:,} more calculations.")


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
            rows = [f"&{_LATEX_SIGNS[form.sign]} {form.text}" for form in forms]
            aligned = f"{equation.left.latex} " + " \\\\\n".join(rows)
            yield from ("$$", r"\begin{aligned}", aligned, r"\end{aligned}", "$$", "")
        yield from map(markdown_text, _remarks(calculation, self.decimals))


def _remarks(calculation: Calculation, decimals: int) -> Iterator[str]:
    if calculation.remark:
        yield calculation.remark
    if estimate := calculation.estimate_text(decimals):
        yield f"by finite differences: {estimate}"


def _part(update: Update, step: Step) -> str:
    is_of_a_row = len(update.rows) > 1 and step.kind in ("net", "out", "error", "loss", "signal", "share")
    part = _PARTS[step.kind]
    return f"Row {update.rows[step.row] + 1}: {part.lower()}" if is_of_a_row else part


def _givens(update: Update) -> Iterator[str]:
    scenario = update.scenario
    layout = update.layout
    decimals = scenario.digits

    def values(names: Iterable[str], numbers: Iterable[float]) -> str:
        pairs = (f"{name} = {show(value, decimals)}" for name, value in zip(names, numbers, strict=True))
        return listed(pairs, most=_MOST_IN_A_ROW)

    shown = list(islice(layout.parameters(), _MOST_PARAMETERS))
    starts = ", ".join(
        f"{parameter.name} = {show(update.start_value(parameter), decimals)}" for parameter in shown
    )
    yield f"Start: {starts}{', …' if layout.parameter_count > len(shown) else '.'}"
    for row in update.rows[:_MOST_ROWS].tolist():
        targets = values([f"target_{unit}" for unit in layout.outputs], scenario.data.targets[row])
        yield f"Row {row + 1}: {values(layout.inputs, scenario.data.x[row])}; {targets}."
    if update.number:
        yield (
            f"Epoch {update['epoch']:,}, rate {show(update.rate)}. "
            f"E is the {scenario.train.loss.replace('_', ' ')} loss. "
            "Numbers are shown rounded, and each result comes from the unrounded ones. "
            "≈ marks a result that the rounded ones do not quite give."
        )
