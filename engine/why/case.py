"""The run under examination, what counts as having learned, and trial runs to compare it with."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .. import compiler
from .. import memory as c
from ..machine import Machine, Snapshot, update_work
from ..memory import Floats
from ..numbers import brief
from ..scenario import Scenario
from ..timeline import Timeline

GOAL_SHARE = 0.01  # of the targets' variance


@dataclass(frozen=True)
class Finding:
    id: str
    evidence: str
    advice: str = ""
    settings: tuple[str, ...] = ()  # the advice as KEY=VALUE, where it can be
    is_minor: bool = False

    @property
    def change(self) -> str:
        options = " ".join(f"--set {setting}" for setting in self.settings)
        return f"{self.advice}: {options}" if options else f"{self.advice}." if self.advice else ""

    @property
    def says(self) -> str:
        return f"{self.evidence} {self.change}".strip()


class Result(NamedTuple):
    mse: float  # infinite after divergence
    accuracy: float
    met_until: bool = False


class Case:
    def __init__(self, timeline: Timeline, progress: Callable[[str], object]) -> None:
        self.timeline, self.layout, self.progress = timeline, timeline.layout, progress
        self.end = timeline.nearest(timeline.last, lambda done: progress(f"training: update {done:,}"))
        self.scenario, self.data = timeline.scenario, self.end.scenario.data
        self.has_diverged, self.result = timeline.ending == "diverged", _result_of(timeline)
        variance = float(self.data.targets.var(axis=0).mean())
        # The error of always answering the mean; where the targets never vary, the error at the start.
        self.baseline: float = variance if np.ptp(self.data.targets, axis=0).any() else timeline[0]["mse"]
        self.goal = max(self.baseline * GOAL_SHARE, 1e-20)
        self.floor = 0.0  # the least error possible, as far as the findings so far prove

    @property
    def has_learned(self) -> bool:
        return self.is_good(self.result)

    def is_good(self, result: Result) -> bool:
        if result.met_until and result.mse < self.baseline:
            return True
        if self.layout.class_cut is not None and len(self.data) > 1 and not self.is_linear:
            enough = 1.0 if len(self.data) < 50 or self.layout.is_perceptron else 0.95
            return result.accuracy >= enough and result.mse <= (10 if enough == 1 else 20) * self.goal
        return result.mse <= self.goal < math.inf

    def is_better(self, result: Result) -> bool:
        """Whether a trial removes at least half of the error that can be removed."""
        excess = self.result.mse - self.floor
        is_worth_it = excess > max(0.2 * self.floor, self.goal / 2)
        return self.is_good(result) or (is_worth_it and result.mse - self.floor < excess / 2)

    @property
    def is_linear(self) -> bool:
        return all(layer.activation == "linear" for layer in self.scenario.layers)

    def standing(self, result: Result) -> str:
        right = f", with {result.accuracy:.0%} of the rows right" if self.layout.class_cut is not None else ""
        return f"the MSE ends at {brief(result.mse)}{right}"

    def work_of(self, scenario: Scenario) -> int:
        return scenario.planned_updates * update_work(scenario)

    def trial(self, scenario: Scenario, label: str, *, stop_when_good: bool = False) -> Result:
        """The result of a variation on the scenario."""
        if scenario.train.until:
            timeline = Timeline(scenario)
            timeline.reach(timeline.last, lambda _: self.progress(label))
            return _result_of(timeline)
        machine, planned = Machine(scenario).start(), scenario.planned_updates
        longest = max(int(0.05 / compiler.seconds(update_work(scenario))), 1)
        stride = min(max(planned // 8, 2000), longest) if stop_when_good else longest
        while True:
            self.progress(label)
            machine.advance(min(machine.done + stride, planned))
            if not np.isfinite(machine.state[c.TOTALS :]).all():
                return Result(math.inf, 0.0)
            if machine.done == planned or (stop_when_good and stride < longest):
                network = machine.eras.following(machine.done - 1).network
                totals = Snapshot(scenario.layout, network, machine.memory.weight).measure(c.ALL_ROWS)
                result = Result(_or_infinite(totals[c.MSE]), float(totals[c.ACCURACY]))
                if machine.done == planned or self.is_good(result):
                    return result

    @cached_property
    def history(self) -> dict[str, Floats]:
        """The figures over all rows at the start and at some ends of epochs, closer together early on."""
        per_epoch, last = self.scenario.updates_per_epoch, self.end.number
        epochs = np.unique(np.geomspace(1, max(last // per_epoch, 1), 60).round().astype(np.int64))
        marks = np.unique(np.minimum(np.r_[0, epochs * per_epoch, last], last))
        values, parts = [self.layout.value(name) for name in ["update", "epoch", *self.layout.measures]], []
        for mark in marks:
            self.progress(f"measuring: update {mark:,}")
            parts.append(np.concatenate(self.timeline.columns(values, np.array([mark]))))
        return {value.name: column for value, column in zip(values, np.array(parts).T, strict=True)}


def _or_infinite(value: float) -> float:
    return float(value) if math.isfinite(value) else math.inf


def _result_of(timeline: Timeline) -> Result:
    end = timeline[timeline.last]
    mse = math.inf if timeline.ending == "diverged" else _or_infinite(end["mse"])
    return Result(mse, end.get("accuracy", 0.0), timeline.ending == "until")
