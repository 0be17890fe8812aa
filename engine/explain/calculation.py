"""Each step of an update as a titled calculation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..kernel import memory as c
from ..model.layout import Parameter, Unit
from ..run.update import Update
from . import parameters
from .estimate import Estimate, finite_difference
from .steps import PARAMETER_KINDS, Step, Steps, rule_kinds
from .terms import Equation, Known, known, over, shown_of, symbol, total, with_rest
from .units import Row


@dataclass(frozen=True)
class Calculation:
    title: str
    equations: tuple[Equation, ...]
    remark: str = ""
    estimate: Estimate | None = None  # of the last equation's gradient

    @property
    def estimate_text(self) -> str:
        return self.estimate.beside(self.equations[-1].result) if self.estimate else ""


class Explainer:
    def __init__(self, update: Update, *, estimates: bool = True) -> None:
        self.update, self.layout, self.estimates = update, update.layout, estimates
        self.steps = Steps(update)
        self._row: tuple[int, Row] | None = None

    def row(self, place: int) -> Row:
        if self._row is None or self._row[0] != place:
            self._row = place, Row(self.update, place)
        return self._row[1]

    @cached_property
    def again(self) -> Row:
        return Row(self.update, 0, again=True)

    def explain(self, step: Step) -> Calculation:
        with np.errstate(all="ignore"):  # a diverged update is explained like any other
            if step.kind in PARAMETER_KINDS:
                return self._of_parameter(step, self.layout.parameter(step.place))
            return self._of_losses(step) if "loss" in step.kind else self._of_unit(step)

    def parameter(self, parameter: Parameter) -> list[Calculation]:
        """From its gradient to its step."""
        last = len(self.update.rows) - 1
        return [
            self.explain(Step(kind, parameter.layer, parameter.number, last))
            for kind in ("grad", *rule_kinds(self.update))
        ]

    def unit(self, unit: Unit, row: int) -> list[Calculation]:
        kinds = ["net", "out"]
        if unit.layer == len(self.layout.blocks) - 1:
            kinds.append("error")
        if not self.update.scenario.train.is_forward_only:
            kinds.append("signal")
        return [self.explain(Step(kind, unit.layer, unit.place, row)) for kind in kinds]

    def _of_unit(self, step: Step) -> Calculation:
        row, (kind, layer, place, _) = self.row(step.row), step
        settings = self.layout.blocks[layer].layer
        name = settings.units[place]
        if kind == "net":
            return Calculation(f"Net input of {name}", (row.net(layer, place),))
        if kind == "out":
            is_tie = settings.function.is_threshold and row.value("net", layer, place).value == 0
            remark = (
                f"At a net of exactly 0 this unit {'fires' if settings.fires_at_zero else 'rests'}." * is_tie
            )
            return Calculation(f"Output of {name}", (row.out(layer, place),), remark)
        if kind == "error":
            return Calculation(f"Error of {name}", (row.error(place),))
        if kind == "again":
            equations = [self.again.net(layer, place), self.again.out(layer, place)]
            equations += [self.again.error(place)] if layer == row.last else []
            return Calculation(f"{name} again, with the new weights", tuple(equations))
        remark = (
            "Cross-entropy's derivative cancels the slope."
            if layer == row.last and row.objective.is_cross_entropy
            else ""
        )
        remark = "The perceptron rule takes the error as the signal." if self.layout.is_perceptron else remark
        return Calculation(f"Signal of {name}", tuple(row.signal(layer, place)), remark)

    def _of_losses(self, step: Step) -> Calculation:
        update, is_batch = self.update, self.update.scenario.batch > 1
        if step.kind == "loss":
            name = f"row {update.rows[step.row] + 1}'s loss" if is_batch else "E"
            return Calculation("Loss of this row" if is_batch else "Loss", (self.row(step.row).loss(name),))
        is_after = step.kind == "loss_after"
        if is_batch:
            cell = np.array([self.layout.first_row_cell + c.ROW_LOSS])
            losses = (update.after if is_after else update.before).inspect(update.rows, cell)[:, 0].tolist()
            terms = with_rest(
                [known(f"row {update.rows[k] + 1}'s loss", losses[k]) for k in shown_of(len(losses))], losses
            )
            formula = over(total(*terms), Known(float(len(losses) if update.era.network.mean else 1)))
            equation = Equation(
                symbol("new E" if is_after else "E"), formula, update["loss_after" if is_after else "loss"]
            )
        else:
            equation = self.again.loss("new E")
        if not is_after:
            return Calculation("Loss of the batch", (equation,))
        before, after = update["loss"], update["loss_after"]
        verdict = "fell" if after < before else "stayed the same" if after == before else "rose"
        return Calculation("Loss after the update", (equation,), f"The loss {verdict}.")

    def _of_parameter(self, step: Step, parameter: Parameter) -> Calculation:
        update, row = self.update, self.row(step.row)
        label = f"{parameter.name} ({self.layout.link(parameter)})"
        if step.kind == "share":
            return Calculation(
                f"This row's share for {label}", tuple(parameters.share(update, row, parameter, step.row))
            )
        if step.kind == "delta":
            equations = (
                parameters.rule(update, row, parameter)["delta"],
                parameters.new_value(update, parameter),
            )
            return Calculation(f"Step of {label}", equations, parameters.remark(update, parameter))
        if step.kind != "grad":
            title = next(each.title for each in update.scenario.train.rule.formulas if each.name == step.kind)
            return Calculation(f"{title} for {label}", (parameters.rule(update, row, parameter)[step.kind],))
        has_paths = parameter.layer < row.last and parameter.unit is not None and len(update.rows) == 1
        paths = [row.pull(parameter.layer, parameter.unit or 0)] if has_paths else []
        estimate = finite_difference(update, parameter) if self.estimates else None
        return Calculation(
            f"Gradient of {label}", (*paths, parameters.gradient(update, row, parameter)), "", estimate
        )
