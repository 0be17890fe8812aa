"""Each step of an update as a titled calculation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..kernel.memory import ROW_LOSS
from ..model.layout import Parameter, Unit
from ..run.machine import Snapshot
from ..run.update import Update
from . import parameters
from .equation import Equation
from .estimate import Estimate, finite_difference
from .steps import PARAMETER_KINDS, UNIT_KINDS, Step, Steps, rule_kinds
from .terms import Known, known, over, shown_of, symbol, total, with_rest
from .units import Row

SLOPE_CANCELS = "Cross-entropy's derivative cancels the slope."


@dataclass(frozen=True)
class Calculation:
    title: str
    equations: tuple[Equation, ...]
    remark: str = ""
    estimate: Estimate | None = None  # of the last equation's gradient

    def estimate_text(self, decimals: int = 9) -> str:
        return self.estimate.beside(self.equations[-1].result, decimals) if self.estimate else ""


class Explainer:
    def __init__(self, update: Update, *, estimates: bool = True, derivatives: bool = True) -> None:
        """Only an update that follows the delta rule can be explained without `derivatives`."""
        self.derivatives = derivatives
        self.update = update
        self._last_rule: tuple[Parameter, dict[str, Equation]] | None = None
        self.layout = update.layout
        self.estimates = estimates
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
            return self._of_unit(step) if step.kind in UNIT_KINDS else self._of_losses(step)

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
        row = self.row(step.row)
        kind, layer, place, _ = step
        settings = self.layout.blocks[layer].layer
        name = settings.units[place]
        if kind == "net":
            return Calculation(f"Net input of {name}", (row.net(layer, place),))
        if kind == "out":
            is_tie = settings.function.is_threshold and row.value("net", layer, place).value == 0
            answer = "fires" if settings.fires_at_zero else "rests"
            remark = f"At a net of exactly 0 this unit {answer}." if is_tie else ""
            return Calculation(f"Output of {name}", (row.out(layer, place),), remark)
        if kind == "error":
            return Calculation(f"Error of {name}", (row.error(place),))
        if kind == "again":
            equations = [self.again.net(layer, place), self.again.out(layer, place)]
            if layer == row.last:
                equations.append(self.again.error(place))
            return Calculation(f"{name} again, with the new weights", tuple(equations))
        if not self.derivatives and not self.layout.is_perceptron:
            signal = row.value("signal", layer, place)
            equation = Equation(symbol(f"signal_{name}"), row.value("error", layer, place), signal.value)
            return Calculation(
                f"Signal of {name}", (equation,), "The delta rule takes the error as the signal."
            )
        if self.layout.is_perceptron:
            remark = "The perceptron rule takes the error as the signal."
        elif layer == row.last and row.objective.is_cross_entropy:
            remark = SLOPE_CANCELS
        else:
            remark = ""
        return Calculation(f"Signal of {name}", tuple(row.signal(layer, place)), remark)

    def _of_losses(self, step: Step) -> Calculation:
        update = self.update
        is_batch = self.update.scenario.batch > 1
        if step.kind == "loss":
            name = f"row {update.rows[step.row] + 1}'s loss" if is_batch else "E"
            return Calculation("Loss of this row" if is_batch else "Loss", (self.row(step.row).loss(name),))
        if step.kind == "batch_loss":
            return Calculation("Loss of the batch", (self.batch_loss(update.before, "E", update["loss"]),))
        before = update["loss"]
        after = update["loss_after"]
        equation = self.batch_loss(update.after, "new E", after) if is_batch else self.again.loss("new E")
        if after < before:
            remark = "The loss fell."
        elif after == before:
            remark = "The loss stayed the same."
        else:
            remark = "The loss rose."
        return Calculation("Loss after the update", (equation,), remark)

    def batch_loss(self, network: Snapshot, name: str, result: float) -> Equation:
        rows = self.update.rows
        cell = np.array([self.layout.first_row_cell + ROW_LOSS])
        losses = network.inspect(rows, cell)[:, 0].tolist()
        terms = [known(f"row {rows[place] + 1}'s loss", losses[place]) for place in shown_of(len(rows))]
        divisor = len(rows) if self.update.era.network.mean else 1
        return Equation(symbol(name), over(total(*with_rest(terms, losses)), Known(float(divisor))), result)

    def _rule(self, row: Row, parameter: Parameter) -> dict[str, Equation]:
        """A parameter's m, v and step come one after another, so the last parameter's are kept."""
        if self._last_rule is None or self._last_rule[0] != parameter:
            self._last_rule = parameter, parameters.rule(self.update, row, parameter)
        return self._last_rule[1]

    def _of_parameter(self, step: Step, parameter: Parameter) -> Calculation:
        update = self.update
        row = self.row(step.row)
        label = f"{parameter.name} ({self.layout.link(parameter)})"
        if step.kind == "share":
            return Calculation(
                f"This row's share for {label}", tuple(parameters.share(update, row, parameter, step.row))
            )
        if step.kind == "delta":
            equations = (
                self._rule(row, parameter)["delta"],
                parameters.new_value(update, parameter),
            )
            return Calculation(f"Step of {label}", equations, parameters.remark(update, parameter))
        if step.kind != "grad":
            title = next(each.title for each in update.scenario.train.rule.formulas if each.name == step.kind)
            return Calculation(f"{title} for {label}", (self._rule(row, parameter)[step.kind],))
        if not self.derivatives:
            return Calculation(f"Gradient of {label}", (parameters.plain_gradient(update, row, parameter),))
        has_paths = parameter.layer < row.last and parameter.unit is not None and len(update.rows) == 1
        paths = [row.pull(parameter.layer, parameter.unit or 0)] if has_paths else []
        estimate = finite_difference(update, parameter) if self.estimates else None
        return Calculation(
            f"Gradient of {label}", (*paths, parameters.gradient(update, row, parameter)), "", estimate
        )
