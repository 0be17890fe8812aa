"""One reading of a script, under the rule that fits it best."""

from ..recognition.training import SeenTraining, SeenUpdate
from .culprit import Marker
from .rates import rates_in
from .replaying import Array, Comparison, Rule
from .rules import Fitted
from .working import Working


class Case:
    def __init__(
        self,
        training: SeenTraining,
        updates: list[SeenUpdate],
        fitted: Fitted,
        bases: list[Rule],
        precision: float,
    ) -> None:
        self.training = training
        self.updates = updates
        self.rule = fitted.rule
        self.comparisons = fitted.comparisons
        self.is_confirmed = fitted.is_confirmed
        self.bases = bases
        self.precision = precision
        self.facts = (training, self.rule, self.comparisons, self.is_confirmed)

    def first_wrong(self, share: float) -> tuple[int, Array] | None:
        """The update, and its highest wrong array."""
        for number, comparison in enumerate(self.comparisons):
            for array in self.rule.arrays:
                if not comparison.is_right(array, share):
                    return number, array
        return None

    def working(self, comparison: Comparison) -> Working:
        rows, outputs = comparison.update.targets.shape
        rates = [self.rule.scenario.train.rate, *rates_in(self.updates)]
        return Working(
            comparison.update.operations, [rows, outputs, rows * outputs], rates, comparison.is_float32
        )

    def step_for_a_gradient(self, comparison: Comparison) -> float | None:
        """What a summed gradient of 1 adds to a step, where that is a constant."""
        train = self.rule.scenario.train
        if train.rule.scales_steps:
            return None
        step = -train.rate * self.rule.pace(self.comparisons.index(comparison)) * (1 - train.dampening)
        if train.optimizer == "nesterov":
            step *= 1 + train.momentum
        return step / len(comparison.update.x) if train.reduce == "mean" else step

    def marker(self, comparison: Comparison, array: Array) -> Marker:
        right = [
            each for each in self.rule.arrays if comparison.is_right(each) and comparison.clear_steps(each)
        ]
        return Marker(
            self.training,
            comparison,
            self.working(comparison),
            array,
            right,
            self.step_for_a_gradient(comparison),
        )
