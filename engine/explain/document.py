"""The worked solution of a whole update, as text or as Markdown with LaTeX."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from ..common.errors import listed
from ..common.numbers import show
from ..run.update import Update
from .calculation import Explainer
from .steps import PARAMETER_KINDS, Step
from .terms import Equation

WIDTH = 100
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


def equation_lines(equation: Equation, width: int = WIDTH) -> list[str]:
    left, *forms = equation.sides()
    if len(line := " = ".join([left, *forms])) <= width - 4:
        return [line]
    return [f"{left if not place else ' ' * len(left)} = {form}" for place, form in enumerate(forms)]


def worked_solution(update: Update, style: str = "text", most: int | None = None) -> Iterator[str]:
    """Its lines. With `most`, only that many calculations."""
    is_markdown, scenario = style == "markdown", update.scenario
    text = markdown_text if is_markdown else str
    title = f"{scenario.title or 'Scenario'}: " + (
        f"update {update.number:,}" if update.number else "the start"
    )
    yield f"# {text(title)}" if is_markdown else title
    for paragraph in _givens(update):
        yield from ("", text(paragraph))
    explainer, part = Explainer(update), ""
    for step in islice(map(explainer.steps.__getitem__, range(len(explainer.steps))), most):
        if part != (part := _part(update, step)):
            yield from ("", f"## {text(part)}") if is_markdown else ("", part, "-" * len(part))
        calculation = explainer.explain(step)
        yield from ("", f"**{text(calculation.title)}**", "") if is_markdown else (calculation.title,)
        for equation in calculation.equations:
            if is_markdown:
                left, *forms = equation.sides(latex=True)
                yield from (
                    "$$",
                    r"\begin{aligned}",
                    f"{left} &= " + " \\\\\n&= ".join(forms),
                    r"\end{aligned}",
                    "$$",
                    "",
                )
            else:
                yield from (f"  {line}" for line in equation_lines(equation))
        estimate = calculation.estimate_text
        for remark in filter(None, [calculation.remark, estimate and f"by finite differences: {estimate}"]):
            yield text(remark) if is_markdown else f"  ({remark})"
    if most is not None and len(explainer.steps) > most:
        yield from ("", f"… and {len(explainer.steps) - most:,} more calculations.")


def _part(update: Update, step: Step) -> str:
    is_of_a_row = len(update.rows) > 1 and step.kind in ("net", "out", "error", "loss", "signal", "share")
    return (
        f"Row {update.rows[step.row] + 1}: {_PARTS[step.kind].lower()}" if is_of_a_row else _PARTS[step.kind]
    )


def _givens(update: Update) -> Iterator[str]:
    scenario, layout = update.scenario, update.layout

    def values(names: Iterable[str], numbers: Iterable[float]) -> str:
        return listed(
            (f"{name} = {show(value)}" for name, value in zip(names, numbers, strict=True)), most=40
        )

    shown = list(islice(layout.parameters(), 200))
    starts = ", ".join(f"{parameter.name} = {show(update.start_value(parameter))}" for parameter in shown)
    yield f"Start: {starts}{', …' if layout.parameter_count > len(shown) else '.'}"
    for row in update.rows[:200].tolist():
        targets = values([f"target_{unit}" for unit in layout.outputs], scenario.data.targets[row])
        yield f"Row {row + 1}: {values(layout.inputs, scenario.data.x[row])}; {targets}."
    if update.number:
        yield (
            f"Epoch {update['epoch']:,}, rate {show(update.rate)}. "
            f"E is the {scenario.train.loss.replace('_', ' ')} loss. "
            "Numbers are shown rounded, and each result comes from the unrounded ones."
        )
