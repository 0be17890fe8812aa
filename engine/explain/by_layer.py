"""Each step of an update as the calculation of its whole layer, in matrix notation."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..model.layout import Parameter, Unit
from ..run.update import Update
from . import layer_steps, layers
from .arrays import Part, parts_of
from .calculation import SLOPE_CANCELS, Explainer
from .layers import MatrixEquation
from .steps import Step
from .terms import known

_PERCEPTRON = "The perceptron rule has no slope."
_COLUMNS = "δ and the layer's inputs have a column for each row of the batch."
_CELL_BY_CELL = "Squares, roots and divisions are taken cell by cell."


class LayerCalculation(NamedTuple):
    title: str
    equations: list[MatrixEquation]
    remark: str = ""


class LayerExplainer:
    def __init__(self, update: Update, *, derivatives: bool = True) -> None:
        self.update = update
        self.derivatives = derivatives
        self.units = Explainer(update, estimates=False)

    def explain(self, step: Step, parts: list[Part] | None = None) -> LayerCalculation:
        """With `parts`, of only the weights or only the biases."""
        parts = parts or parts_of(self.update.layout.blocks, step.layer)
        name = f"Layer {step.layer + 1}"
        with np.errstate(all="ignore"):  # a diverged update is explained like any other
            match step.kind:
                case "net" | "out":
                    return LayerCalculation(
                        f"{name} forward", layers.forward(self.units.row(step.row), step.layer)
                    )
                case "again":
                    equations = layers.forward(self.units.again, step.layer)
                    return LayerCalculation(f"{name} again, with the new weights", equations)
                case "error" | "loss" | "batch_loss" | "loss_after":
                    return self._loss(step)
                case "signal":
                    return self._backward(f"{name} backward", step)
                case "share":
                    shares = [layer_steps.share(self.units.row(step.row), part) for part in parts]
                    return LayerCalculation(f"{name}: this row's share", shares)
                case "grad":
                    return self._gradients(f"{name}'s gradients", step, parts)
                case _:
                    return self._step(f"{name}'s step", parts)

    def parameter(self, parameter: Parameter) -> list[LayerCalculation]:
        """The matrix that holds it, from its gradient to its step."""
        part = Part(self.update.layout.blocks[parameter.layer], parameter.layer, parameter.is_bias)
        last = len(self.update.rows) - 1
        return [self.explain(Step(kind, parameter.layer, 0, last), [part]) for kind in ("grad", "delta")]

    def unit(self, unit: Unit, row: int) -> list[LayerCalculation]:
        kinds = ["out"] if self.update.scenario.train.is_forward_only else ["out", "signal"]
        return [self.explain(Step(kind, unit.layer, 0, row)) for kind in kinds]

    def _loss(self, step: Step) -> LayerCalculation:
        update = self.update
        is_batch = update.scenario.batch > 1
        in_units = self.units.explain(step._replace(kind="loss") if step.kind == "error" else step)
        name = "new L" if step.kind == "loss_after" else "L"
        if step.kind in ("error", "loss"):
            own = f"row {update.rows[step.row] + 1}'s loss" if is_batch else name
            equation = layers.loss(self.units.row(step.row), own)
        elif is_batch:
            (of_rows,) = in_units.equations
            equation = MatrixEquation(of_rows.right, known(name, of_rows.result))
        else:
            equation = layers.loss(self.units.again, name)
        return LayerCalculation(in_units.title, [equation], in_units.remark)

    def _backward(self, title: str, step: Step) -> LayerCalculation:
        row = self.units.row(step.row)
        equation = layers.backward(row, step.layer)
        remark = ""
        if step.layer == row.last and row.layout.is_perceptron:
            remark = _PERCEPTRON
        elif step.layer == row.last and row.objective.is_cross_entropy:
            remark = SLOPE_CANCELS
        return LayerCalculation(
            title, [equation if self.derivatives else replace(equation, meaning=None)], remark
        )

    def _gradients(self, title: str, step: Step, parts: list[Part]) -> LayerCalculation:
        deltas, taken = layer_steps.factors(self.update, self.units.row(step.row), step.layer)
        equations = [layer_steps.gradient(self.update, part, deltas, taken) for part in parts]
        return LayerCalculation(title, equations, _COLUMNS if len(self.update.rows) > 1 else "")

    def _step(self, title: str, parts: list[Part]) -> LayerCalculation:
        update = self.update
        equations = [equation for part in parts for equation in layer_steps.step(update, part)]
        remarks = [_CELL_BY_CELL] if update.scenario.train.rule.scales_steps else []
        for part in parts:
            free = layer_steps.free_cells(update, part).cells
            if not free.any():
                remarks.append(f"{part.symbol.text} is frozen.")
            elif not free.all():
                remarks.append(f"free is 0 where {part.symbol.text} is frozen.")
        return LayerCalculation(title, equations, " ".join(remarks))
