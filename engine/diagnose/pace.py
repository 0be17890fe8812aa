"""Symptoms of the training settings: the rate, the length of the run, and what holds it back."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..common.errors import counted, listed
from ..common.numbers import brief
from ..model.edits import DataCell, target_of
from ..model.parts import Edit, Schedule, Training
from . import changes
from .baselines import can_fit
from .case import Case
from .symptom import Change, Evidence, Strength, Symptom
from .traits import BRAKES, Brake, stable_curvature_times_rate

RISEN_TIMES = 1.1  # an error this far above its lowest so far has risen
FALLING_SHARE = 0.98  # an error that ends below this share of its value at half time is still falling
USUAL_GAIN_TIMES = 4  # books use gains within this factor of 1
USUAL_RATES = (0.01, 0.1, 1.0)  # tried too, for a rate that is off by many powers of ten
HIGHEST_RATE = 5.0
FADED_RATE = 0.01  # a scheduled rate below this share of the first has faded away
MOST_MEASURED_BATCHES = 2000


def stable_rate(case: Case) -> float | None:
    """For a linear unit: below this rate no update makes the error on its own rows grow."""
    if not case.is_linear or len(case.scenario.layers) > 1 or not can_fit(case.data):
        return None
    limit = stable_curvature_times_rate(case.train)
    if limit is None or case.train.objective.pull != "error":
        return None
    network = case.end.era.network
    batch = case.scenario.batch
    is_trained = case.layout.blocks[0].matrix(case.layout.free).any(axis=1)
    x = np.column_stack([case.data.x, np.ones(len(case.data))])[:, is_trained]
    if not x.size:
        return None
    is_mixed = case.train.order == "shuffled" and batch < len(x)
    if batch == 1 or is_mixed or len(x) > MOST_MEASURED_BATCHES * batch:
        curvature = (x**2).sum(axis=1).max() * (1 if network.mean else batch)
    else:
        parts = (x[first : first + batch] for first in range(0, len(x), batch))
        curvature = max(np.linalg.norm(part, 2) ** 2 / (len(part) if network.mean else 1) for part in parts)
    bound = limit / (curvature * case.scenario.layers[0].gain ** 2 * network.error_scale + case.train.decay)
    return float(bound) if 0 < bound < np.inf else None


def _rates(verb: str, rates: Iterable[float]) -> tuple[Change, ...]:
    rounded = dict.fromkeys(float(f"{rate:.1g}") for rate in rates)
    return tuple(Change(f"{verb} the rate to {brief(rate)}", (f"train.rate={rate:g}",)) for rate in rounded)


@dataclass(frozen=True)
class RateTooHigh(Evidence):
    id = "rate_too_high"
    rate: float
    stable_below: float | None
    overflows_at: int | None
    rise: tuple[float, float] | None  # the error's largest rise, from and to

    def words(self) -> str:
        if self.overflows_at is not None:
            text = f"The steps overshoot until the numbers overflow, at update {self.overflows_at:,}."
        elif self.rise:
            text = f"The steps overshoot: the MSE rises from {brief(self.rise[0])} to {brief(self.rise[1])}."
        else:
            text = f"At rate {brief(self.rate)} the steps are too coarse to settle."
        if self.stable_below and self.stable_below < self.rate:
            text += (
                f" A linear unit on these rows is sure to be stable below rate {brief(self.stable_below)}, "
                f"and the rate is {brief(self.rate)}."
            )
        return text


def rate_too_high(case: Case) -> Symptom | None:
    if case.layout.is_perceptron:
        return None  # it has no slope to overshoot on
    rate = case.train.rate
    bound = stable_rate(case)
    mse = case.history.mse
    lowest = np.minimum.accumulate(mse)
    worst = int(np.nan_to_num(mse / (lowest + case.goal)).argmax())
    # An edit makes the error jump too.
    has_risen = mse[worst] > RISEN_TIMES * lowest[worst] + case.goal and not case.scenario.edits
    rise = (float(lowest[worst]), float(mse[worst])) if has_risen else None
    evidence = RateTooHigh(rate, bound, case.end.number if case.has_diverged else None, rise)
    if bound and bound < rate:
        rates = [bound / 2, bound / 10, bound / 100]
    else:
        rates = [rate / 3, rate / 10, rate / 100]
        rates += [usual for usual in USUAL_RATES[::-1] if usual < rate / 100]
        if case.has_diverged:
            rates += [rate / 1e3, rate / 1e5]
    strength = Strength.LIKELY if has_risen else Strength.GUESS
    if case.has_diverged or (has_risen and mse[-1] > mse[0]):
        strength = Strength.SEEN
    return Symptom(evidence, strength, _rates("lower", rates))


@dataclass(frozen=True)
class TooFewEpochs(Evidence):
    id = "too_few_epochs"
    epochs: int
    start_mse: float
    is_falling: bool
    until: str | None  # the condition that ended the run

    def words(self) -> str:
        after = f"after {counted(self.epochs, 'epoch')}"
        if self.until:
            return f"The run ends {after}, as {self.until} holds, before it has learned."
        if self.is_falling:
            return f"It is still learning {after}, from an MSE of {brief(self.start_mse)} at the start."
        return f"The MSE starts at {brief(self.start_mse)}, and is hardly moving {after}."


def too_few_epochs(case: Case) -> Symptom | None:
    if case.has_diverged:
        return None
    history = case.history
    half_time = np.searchsorted(history.epochs, history.epochs[-1] / 2, "right") - 1
    is_falling = bool(history.mse[-1] < FALLING_SHARE * history.mse[half_time])
    until = str(case.train.until) if case.outcome.met_until else None
    evidence = TooFewEpochs(case.end["epoch"], float(history.mse[0]), is_falling, until)
    if until:
        return Symptom(evidence, Strength.SEEN, (Change("train without `until`", ("train.until=",)),))
    rate = case.train.rate
    rates = [3 * rate] + [rate * times for times in (10, 100) if rate * times <= HIGHEST_RATE]
    rates += [usual for usual in USUAL_RATES if usual > 100 * rate]
    longer = [changes.epochs(times * case.train.epochs) for times in ((10, 100) if is_falling else (10,))]
    strength = Strength.LIKELY if is_falling else Strength.GUESS
    return Symptom(evidence, strength, (*_rates("raise", rates), *longer))


@dataclass(frozen=True)
class HeldBySetting(Evidence):
    id = "held_back"
    brake: Brake
    value: float

    def words(self) -> str:
        return f"{self.brake.article} {self.brake.key} of {brief(self.value)} {self.brake.effect}."


@dataclass(frozen=True)
class HeldByFreezing(Evidence):
    id = "held_back"
    frozen: tuple[str, ...]

    def words(self) -> str:
        return f"Training may not move what is frozen: {listed(self.frozen)}."


@dataclass(frozen=True)
class HeldByEdits(Evidence):
    id = "held_back"
    edits: tuple[Edit, ...]

    def words(self) -> str:
        edits = listed(
            f"{edit.key} to {brief(edit.value)} after update {edit.after:,}" for edit in self.edits
        )
        return f"The run is edited on its way, which sets {edits}."


@dataclass(frozen=True)
class HeldBySchedule(Evidence):
    id = "held_back"
    schedule: Schedule
    first_rate: float
    last_rate: float

    def words(self) -> str:
        return f"The schedule takes the rate from {brief(self.first_rate)} down to {brief(self.last_rate)}."


@dataclass(frozen=True)
class HeldByGain(Evidence):
    id = "held_back"
    place: int
    gain: float

    def words(self) -> str:
        effect = "flattens" if self.gain < 1 else "steepens"
        return f"A gain of {brief(self.gain)} {effect} the activation of layer {self.place + 1}."


def _without(train: Training, key: str) -> tuple[str, ...]:
    if key in train.rule.needs:
        return f"train.{key}=", "train.optimizer="
    is_on_by_default = key == "decay" and train.rule.usual_decay != 0
    return (f"train.{key}=0" if is_on_by_default else f"train.{key}=",)


@dataclass(frozen=True)
class ForwardOnly(Evidence):
    id = "held_back"

    def words(self) -> str:
        return "The rate is 0, so the network only runs forward, with the weights that it was given."


def forward_only(case: Case) -> Symptom:
    rates = () if case.scenario.has_thresholds_in_depth else USUAL_RATES
    return Symptom(ForwardOnly(), Strength.SEEN, _rates("raise", rates))


def held_back(case: Case) -> list[Symptom]:
    found = []
    for brake in BRAKES:
        if value := getattr(case.scenario.train, brake.key):
            fix = Change(f"train without {brake.key}", _without(case.train, brake.key))
            strength = Strength.SEEN if value > brake.usual_up_to else Strength.GUESS
            found.append(Symptom(HeldBySetting(brake, value), strength, (fix,)))
    if schedule := case.train.schedule:
        fix = Change("keep the rate constant", ("train.schedule=",))
        is_far_down = case.end.rate < FADED_RATE * case.train.rate
        evidence = HeldBySchedule(schedule, case.train.rate, case.end.rate)
        found.append(Symptom(evidence, Strength.SEEN if is_far_down else Strength.GUESS, (fix,)))
    for place, layer in enumerate(case.scenario.layers):
        if layer.gain != 1:
            fix = Change(f"give layer {place + 1} a gain of 1", (f"layers.{place + 1}.gain=",))
            is_usual = 1 / USUAL_GAIN_TIMES <= layer.gain <= USUAL_GAIN_TIMES
            strength = Strength.GUESS if is_usual else Strength.SEEN
            found.append(Symptom(HeldByGain(place, layer.gain), strength, (fix,)))
    if case.train.freeze:
        fix = Change("freeze nothing", ("train.freeze=",))
        found.append(Symptom(HeldByFreezing(case.train.freeze), Strength.LIKELY, (fix,)))
    # An edited row is part of the task, so undoing that would be no fix.
    scenario = case.scenario
    edits = tuple(edit for edit in scenario.edits if not isinstance(target_of(scenario, edit.key), DataCell))
    if edits:
        fix = Change(
            f"leave {listed(dict.fromkeys(edit.key for edit in edits))} unedited", dropped_edits=edits
        )
        found.append(Symptom(HeldByEdits(edits), Strength.SEEN, (fix,)))
    return found
