"""The run under examination, and what counts as having learned."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..common.arrays import Floats
from ..model.scenario import Scenario
from ..run.machine import update_work
from ..run.timeline import Timeline
from ..run.update import Update
from .traits import is_straight

Progress = Callable[[str], object]  # is told of the work, and may raise to give it up

# Shares of the targets' variance that may be left. A classifier need not push its outputs to the very ends.
GOAL_SHARE = 0.01
UNTIL_SHARE = 0.1  # where the run ends by its own condition
FEW_ROWS_CLASSIFIER_SHARE = 0.1
MANY_ROWS_CLASSIFIER_SHARE = 0.2
MANY_ROWS = 50  # from here on, a few rows may be wrong
MANY_ROWS_ACCURACY = 0.95
SMALLEST_GOAL = 1e-20
# A test error is far off when it is above both of these.
TEST_GAP_TIMES_TRAINING = 10
TEST_GAP_SHARE = 0.3
HISTORY_POINTS = 30


def _if_any(update: Update, name: str) -> float | None:
    """Unlike `get`, it does not look through every name for one to suggest."""
    return update[name] if name in update else None  # noqa: SIM401


@dataclass(frozen=True)
class Outcome:
    """How a run ends. Errors are infinite after divergence, and None marks what does not apply."""

    mse: float
    accuracy: float | None = None
    test_mse: float | None = None
    test_accuracy: float | None = None
    met_until: bool = False

    @staticmethod
    def of(timeline: Timeline) -> "Outcome":
        end = timeline[timeline.last]
        is_tested = timeline.scenario.has_enough_test_rows
        if timeline.ending == "diverged" or not math.isfinite(end["mse"]):
            return Outcome(math.inf, test_mse=math.inf if is_tested else None)
        met_until = timeline.ending == "until"
        accuracy = _if_any(end, "accuracy")
        if not is_tested:
            return Outcome(end["mse"], accuracy, met_until=met_until)
        test_mse = end["test_mse"] if math.isfinite(end["test_mse"]) else math.inf
        return Outcome(end["mse"], accuracy, test_mse, _if_any(end, "test_accuracy"), met_until)

    @property
    def error(self) -> float:
        """The figure to judge by: on the test rows, where there are enough."""
        return self.mse if self.test_mse is None else self.test_mse


@dataclass(frozen=True)
class History:
    """The errors at the start, and at some ends of epochs that lie closer together early on."""

    epochs: Floats
    mse: Floats
    test_mse: Floats | None


def planned_work(scenario: Scenario) -> int:
    return scenario.planned_updates * update_work(scenario)


class Case:
    """A finished run. Symptoms read it, and never change it."""

    def __init__(self, timeline: Timeline, progress: Progress) -> None:
        self.timeline = timeline
        self.progress = progress
        self.scenario = timeline.scenario
        self.layout = timeline.layout
        self.end = timeline.nearest(
            timeline.last, lambda done: progress(f"Training: update {done:,} of {timeline.last:,}")
        )
        self.data = self.end.scenario.data  # with the edits that are in force at the end
        self.train = self.end.scenario.train
        self.outcome = Outcome.of(timeline)
        self.has_diverged = not math.isfinite(self.outcome.mse)

    @cached_property
    def variance(self) -> float:
        """The error of always answering the mean; where the targets never vary, the error at the start."""
        if np.ptp(self.data.targets, axis=0).any():
            return float(self.data.targets.var(axis=0).mean())
        return float(self.timeline[0]["mse"])

    @property
    def goal(self) -> float:
        return max(self.variance * GOAL_SHARE, SMALLEST_GOAL)

    @property
    def is_linear(self) -> bool:
        return all(map(is_straight, self.scenario.layers))

    @property
    def has_bent_hidden_layer(self) -> bool:
        return not all(map(is_straight, self.scenario.layers[:-1]))

    @property
    def has_learned(self) -> bool:
        return self.counts_as_learned(self.outcome)

    def counts_as_learned(self, outcome: Outcome) -> bool:
        if not math.isfinite(outcome.mse) or not math.isfinite(self.variance):
            return False
        if outcome.met_until and outcome.mse <= UNTIL_SHARE * self.variance:
            return True
        if outcome.accuracy is None or len(self.data) == 1 or self.is_linear:
            return outcome.mse <= self.goal
        if len(self.data) < MANY_ROWS or self.layout.is_perceptron:
            return outcome.accuracy == 1 and outcome.mse <= FEW_ROWS_CLASSIFIER_SHARE * self.variance
        is_close = outcome.mse <= MANY_ROWS_CLASSIFIER_SHARE * self.variance
        return outcome.accuracy >= MANY_ROWS_ACCURACY and is_close

    def has_test_gap(self, outcome: Outcome) -> bool:
        return outcome.error > max(TEST_GAP_TIMES_TRAINING * outcome.mse, TEST_GAP_SHARE * self.variance)

    @cached_property
    def history(self) -> History:
        per_epoch = self.scenario.updates_per_epoch
        last = self.end.number
        epochs = np.geomspace(1, max(last // per_epoch, 1), HISTORY_POINTS).round().astype(np.int64)
        marks = np.unique(np.minimum(np.r_[0, epochs * per_epoch, last], last))
        names = ["epoch", "mse"] if self.outcome.test_mse is None else ["epoch", "mse", "test_mse"]
        values = [self.layout.value(name) for name in names]
        lines = []
        for mark in marks:
            self.progress(f"Measuring: update {mark:,}")
            lines.append(np.concatenate(self.timeline.columns(values, np.array([mark]))))
        table = np.array(lines).T
        table[np.isnan(table)] = np.inf
        return History(table[0], table[1], table[2] if "test_mse" in names else None)
