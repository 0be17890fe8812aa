"""The working behind a question, with every number left out that would give an answer away."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..explain.calculation import Explainer
from ..explain.equation import Equation
from ..explain.rule import has_penalty
from ..explain.steps import PARAMETER_KINDS, Step
from ..explain.terms import Known, Operation, Style, Term, derivative, minus, product, total
from ..run.update import Update
from .questions import Question

_ALIKE = 1e-6  # as a share; Adam's ε makes its first step differ from the rate by less than this


class Operand(NamedTuple):
    name: str  # without its row
    size: float  # tells a batch's rows apart


class WorkedLine(NamedTuple):
    left: str
    formula: str
    numbers: str  # the formula with those of its numbers that give nothing away


class Working(NamedTuple):
    title: str
    lines: tuple[WorkedLine, ...]
    uses: frozenset[Operand]  # the numbers that it starts from


class Workings:
    def __init__(self, update: Update, decimals: int) -> None:
        self.update = update
        self.decimals = decimals
        self.explainer = Explainer(update, estimates=False)
        steps = self.explainer.steps
        self.steps = [steps[place] for place in range(len(steps))]
        self._usual_names = _usual_names(update)
        self._explained: dict[Step, Sequence[Equation]] = {}

    def of(self, question: Question, known: Sequence[Question], to_come: Sequence[Question]) -> Working:
        """`to_come` includes the question itself."""
        step = self.steps[question.place]
        *before, last = self._equations(step)
        if question.name.startswith("delta_") and before:  # the step, and not the new value after it
            last = before.pop()
        shown = [each.value for each in known]
        secrets = [each.value for each in to_come]
        hidden = [value for value in secrets if not _is_among(value, shown)]
        own = {equation.left.text: equation for equation in before}  # left for the student to work out
        known_places = {each.place for each in known}
        skipped = [self.steps[place] for place in range(question.place) if place not in known_places]
        skipped = [each for each in skipped if each.kind != "share"]  # the gradient stands for these
        for earlier in (each for each in skipped if each.row == step.row):
            # A linear unit's net would give its output away. A signal may just repeat an error on show.
            telling = hidden if earlier.kind == "signal" else secrets
            for equation in self._equations(earlier):
                if _are_of_one_parameter(earlier, step) or _is_among(equation.result, telling):
                    own[equation.left.text] = equation
        lines = [self._line(equation, own, hidden) for equation in _leading_to(last, own)]
        if of_each_row := self._of_each_row(step):
            each = "loss" if step.kind == "batch_loss" else "share"
            lines.insert(0, WorkedLine(f"a row's {each}", Style(False).write(of_each_row[0]), ""))
        return Working(self.explainer.explain(step).title, tuple(lines), self._uses(step, skipped))

    def _uses(self, step: Step, skipped: list[Step]) -> frozenset[Operand]:
        """Through the skipped steps too, which are the student's to work on the way."""
        operands = self._operands(step)
        for earlier in reversed(skipped):
            if self._operand(self._equations(earlier)[-1].value) in operands:
                operands |= self._operands(earlier)
        return frozenset(operands)

    def _operand(self, term: Known) -> Operand:
        name = term.symbol.text if term.symbol else ""
        return Operand(self._usual_names.get(name, name), abs(term.value))

    def _operands(self, step: Step) -> set[Operand]:
        formulas = [equation.right for equation in self._equations(step)] + self._of_each_row(step)
        if step.kind == "grad":
            formulas.append(self._share(step))
        if step.kind == "net":  # the formula of a long sum names only its first terms
            row = self.explainer.row(step.row)
            for source in range(len(self.update.layout.blocks[step.layer].sources)):
                formulas += [row.source(step.layer, source), row.weight(step.layer, step.place, source)]
        return {self._operand(term) for formula in formulas for term in _named_in(formula)}

    def _equations(self, step: Step) -> Sequence[Equation]:
        if step not in self._explained:
            equations = self.explainer.explain(step).equations
            is_gradient = step.kind == "grad"
            self._explained[step] = [self._by_its_signal(step, equations[-1])] if is_gradient else equations
        return self._explained[step]

    def _by_its_signal(self, step: Step, gradient: Equation) -> Equation:
        """The student has the signal by now, so a plain gradient need not start from the loss again."""
        parameter = self.update.layout.parameter(step.place)
        if has_penalty(self.update.scenario.train, parameter.is_bias) or len(self.update.rows) > 1:
            return gradient
        return replace(gradient, right=self._share(step))

    def _share(self, step: Step) -> Term:
        """One row's gradient. A shared bias collects the signals of its whole layer."""
        parameter = self.update.layout.parameter(step.place)
        row = self.explainer.row(step.row)
        units = (
            range(self.update.layout.blocks[step.layer].units) if parameter.unit is None else [parameter.unit]
        )
        formula = total(*(row.value("signal", step.layer, unit) for unit in units))
        if parameter.source is not None:
            formula = product(formula, row.source(step.layer, parameter.source))
        return minus(formula) if parameter.sign > 0 else formula

    def _of_each_row(self, step: Step) -> list[Term]:
        """What a batch's loss or gradient adds up."""
        rows = range(len(self.update.rows))
        if step.kind == "batch_loss":
            return [self.explainer.row(row).loss("E").right for row in rows]
        if step.kind == "grad" and len(rows) > 1:
            return [self._share(step._replace(row=row)) for row in rows]
        return []

    def _line(self, equation: Equation, own: dict[str, Equation], hidden: list[float]) -> WorkedLine:
        symbols = Style(False, decimals=self.decimals)

        def is_withheld(term: Known) -> bool:
            if term.symbol is None or term.is_setting:
                return False
            return term.symbol.text in own or (_is_among(term.value, hidden) and not self._is_given(term))

        def filled(term: Term) -> Term:
            if isinstance(term, Operation):
                return Operation(term.kind, tuple(map(filled, term.operands)))
            if isinstance(term, Known) and not is_withheld(term):
                return Known(term.value)  # without its symbol it is written as a number
            return term

        with_numbers = symbols.write(filled(equation.right))
        return WorkedLine(equation.left.text, symbols.write(equation.right), with_numbers)

    def _is_given(self, term: Known) -> bool:
        name = term.symbol.text if term.symbol else ""
        layout = self.update.layout
        return (
            name in layout.inputs
            or name.startswith(("target_", "previous "))
            or bool(layout.find_parameter(name))
        )


def _usual_names(update: Update) -> dict[str, str]:
    """Of the values that formulas write in another way."""
    layout = update.layout
    names = {derivative("E", f"net_{unit}").text: f"signal_{unit}" for unit in layout.units}
    names |= {derivative("E", each.name).text: f"grad_{each.name}" for each in layout.parameters()}
    if "error" not in layout.inputs:
        names["error"] = f"error_{layout.outputs[0]}"
    return names


def _are_of_one_parameter(earlier: Step, step: Step) -> bool:
    are_of_parameters = earlier.kind in PARAMETER_KINDS and step.kind in PARAMETER_KINDS
    return are_of_parameters and earlier.place == step.place


def _is_among(value: float, values: Sequence[float]) -> bool:
    """With either sign."""
    return any(math.isclose(abs(value), abs(other), rel_tol=_ALIKE) for other in values)


def _named_in(term: Term) -> Iterator[Known]:
    if isinstance(term, Operation):
        for operand in term.operands:
            yield from _named_in(operand)
    elif isinstance(term, Known) and term.symbol:
        yield term


def _leading_to(last: Equation, earlier: dict[str, Equation]) -> list[Equation]:
    """Those of the earlier equations that it rests on, each before its first use, and then itself."""
    ordered: dict[str, Equation] = {}

    def add(equation: Equation) -> None:
        for name in (term.symbol.text for term in _named_in(equation.right) if term.symbol):
            if name in earlier and name not in ordered and name != equation.left.text:
                add(earlier[name])
        ordered[equation.left.text] = equation

    add(last)
    return list(ordered.values())
