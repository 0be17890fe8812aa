"""Findings about the rate, the number of epochs and the inputs' sizes. Each is tried before it is named."""

import math
from dataclasses import replace

import numpy as np

from ..dataset import Scaling
from ..errors import counted
from ..memory import Floats
from ..numbers import brief
from ..scenario import Rows, Scenario
from .case import Case, Finding

CHEAP_WORK = 5e8  # about a third of a second


def stable_rate(case: Case) -> float | None:
    """For a linear unit: below this rate no update makes the error on its own rows grow."""
    scenario, network = case.end.scenario, case.end.era.network
    if not case.is_linear or len(scenario.layers) > 1:
        return None
    x, batch, block = case.data.x, scenario.batch, case.layout.blocks[0]
    x = np.column_stack([x, np.ones(len(x))])[:, block.matrix(case.layout.free).any(axis=1)]
    if not x.size or not 1e-100 < np.abs(x).max() < 1e100:
        return None
    if batch == 1 or (scenario.train.order == "shuffled" and batch < len(x)):
        curvature = (x**2).sum(axis=1).max() * (1 if network.mean else batch)
    else:
        parts = (x[first : first + batch] for first in range(0, len(x), batch))
        curvature = max(np.linalg.norm(part, 2) ** 2 / (len(part) if network.mean else 1) for part in parts)
    return float(
        2 * (1 + network.momentum) / (curvature * network.error_scale * (1 - scenario.train.dampening))
    )


def _rounded(value: float) -> float:
    return float(f"{value:.1g}")


def _at_rate(case: Case, rate: float) -> Scenario:
    edits = tuple(edit for edit in case.scenario.edits if edit.key != "train.rate")
    return replace(case.scenario.with_training(rate=rate), edits=edits)


def rate_too_high(case: Case) -> Finding | None:
    rate, bound, mse = case.end.scenario.train.rate, stable_rate(case), case.history["mse"]
    lowest = np.minimum.accumulate(np.nan_to_num(mse, nan=np.inf))
    has_risen = bool(np.any(~(mse <= 1.1 * lowest + case.goal))) or case.result.mse > mse[0]
    if case.layout.is_perceptron or not (case.has_diverged or has_risen or (bound and rate > bound / 4)):
        return None
    rates = [_rounded(min(bound, rate) / share) for share in (2, 10, 100)] if bound else []
    rates = rates or [_rounded(rate / share) for share in (3, 10, 100, 1000, 1e5)]
    trials = {}
    for lower in filter(None, rates):
        trials[lower] = case.trial(_at_rate(case, lower), f"trying rate {brief(lower)}")
        if case.is_good(trials[lower]):
            break
    best = min(trials, key=lambda lower: trials[lower].mse, default=rate)
    helps = best in trials and math.isfinite(trials[best].mse) and case.is_better(trials[best])
    if not (case.has_diverged or helps or case.result.mse > 1.5 * mse[0]):
        return None
    evidence = f"The steps overshoot: the MSE starts at {brief(mse[0])} and ends at {brief(case.result.mse)}."
    if case.has_diverged:
        evidence = f"The steps overshoot until the numbers overflow, at update {case.end.number:,}."
    if bound:
        evidence += (
            f" A linear unit on these rows is sure to be stable below rate {brief(bound)}, "
            f"and the rate is {brief(rate)}."
        )
    evidence += f" At rate {brief(best)} {case.standing(trials[best])}." if helps else ""
    return Finding("rate_too_high", evidence, "Lower the rate", (f"train.rate={best:g}",))


def too_few_epochs(case: Case) -> Finding | None:
    train, is_at_floor = case.scenario.train, case.result.mse - case.floor <= 0.2 * case.floor
    if case.has_diverged or is_at_floor:
        return None
    faster = _higher_rate(case)
    for times in (10, 100, 1000, 10_000):
        longer = case.scenario.with_training(epochs=train.epochs * times, until=None)
        if times > 10 and case.work_of(longer) > CHEAP_WORK:
            break
        result = case.trial(longer, f"trying {times:,} times the epochs")
        if case.is_good(result) or (
            case.is_better(result) and case.work_of(longer) * 10 > CHEAP_WORK and not faster
        ):
            evidence = f"{_so_far(case)}, and after {longer.train.epochs:,} {case.standing(result)}."
            if faster:
                evidence += f" At rate {brief(faster)} the present epochs are enough."
                return Finding(
                    "too_few_epochs",
                    evidence,
                    "Train for longer, or raise the rate",
                    (f"train.rate={faster:g}",),
                )
            settings = [
                f"train.epochs={longer.train.epochs}",
                *["train.until="] * (case.timeline.ending == "until"),
            ]
            return Finding("too_few_epochs", evidence, "Train for longer", tuple(settings))
    if faster:
        evidence = f"{_so_far(case)}, but far too slowly. At rate {brief(faster)} the same epochs are enough."
        return Finding("too_few_epochs", evidence, "Raise the rate", (f"train.rate={faster:g}",))
    return None


def _so_far(case: Case) -> str:
    return (
        f"It is still learning: after {counted(case.end['epoch'], 'epoch')} "
        f"the MSE is {brief(case.result.mse)}"
    )


def _higher_rate(case: Case) -> float | None:
    """A rate at which a run that was only slow learns."""
    rate, mse = case.scenario.train.rate, case.result.mse
    while (rate := _rounded(rate * 10)) <= 1:
        result = case.trial(_at_rate(case, rate), f"trying rate {brief(rate)}")
        if case.is_good(result):
            return rate
        if not result.mse < mse:
            break
        mse = result.mse
    return None


def held_back(case: Case) -> Finding | None:
    """A setting without which the same run learns."""
    train = case.scenario.train
    suspects = {
        "decay": (
            0.0,
            f"A decay of {brief(train.decay)} pulls the weights to 0 harder than the error can hold them",
        ),
        "freeze": ((), "The frozen parameters are not at values that fit the rows"),
        "momentum": (0.0, f"A momentum of {brief(train.momentum)} keeps the weights swinging"),
    }
    for key, (without, evidence) in suspects.items():
        if getattr(train, key) and not case.has_diverged:
            result = case.trial(case.scenario.with_training(**{key: without}), f"trying without {key}")
            if case.is_good(result) and result.mse < case.result.mse / 2:
                evidence += f": {case.standing(case.result)}. Without that, {case.standing(result)}."
                return Finding("held_back", evidence, "Lower or remove it", (f"train.{key}=",))
    return None


def feature_scales(case: Case) -> Finding | None:
    scenario, x = case.scenario, case.data.x
    sizes = np.abs(x).max(axis=0)
    used = np.flatnonzero(sizes)
    if not len(used):
        return None
    large, small = used[sizes[used].argmax()], used[sizes[used].argmin()]
    is_uneven = sizes[large] / 30 > sizes[small]
    if not (is_uneven or not 0.02 < sizes[large] < 50):
        return None
    scaling = Scaling.fitted("standard", x, [True])
    scaling = (
        scaling if scenario.layers[0].bias is not None else Scaling(0.0, np.where(sizes > 0, sizes, 1.0))
    )
    edits = tuple(edit for edit in scenario.edits if not edit.key.startswith("data."))
    scaled = replace(scenario, data=Rows(scaling.apply(x), case.data.targets), edits=edits)
    result = case.trial(scaled, "trying scaled inputs")
    rate = "the same rate"
    if not case.is_better(result) and scenario.train.rate < 0.001:  # a rate made small to survive the inputs
        result, rate = case.trial(scaled.with_training(rate=0.05), "trying scaled inputs"), "rate 0.05"
    if not (math.isfinite(result.mse) and case.is_better(result)):
        return None
    other = f"{scenario.inputs[small]} only {brief(sizes[small])}" if is_uneven else "the bias works on 1"
    return Finding(
        "feature_scales",
        f"{scenario.inputs[large]} reaches {brief(sizes[large])} and {other}, so no one rate suits both. "
        f"With scaled inputs and {rate} {case.standing(result)}.",
        "Scale the inputs" if scenario.dataset else _rescaling(scenario.inputs[large], x[:, large]),
        ("data.scale=standard",) * bool(scenario.dataset),
    )


def _rescaling(name: str, values: Floats) -> str:
    size, width = float(np.abs(values).max()), float(np.ptp(values))
    if 0 < width < size / 5:
        return (
            f"Subtract {brief(values.mean(), 4)} from {name}, and divide it by about {brief(_rounded(width))}"
        )
    return f"Divide {name} by about {brief(_rounded(size))}"


def stalled(case: Case) -> Finding:
    is_frozen = not case.layout.free.all() and bool(case.scenario.train.freeze)
    suspects = ["less decay"] * bool(case.scenario.train.decay) + ["freezing less"] * is_frozen
    return Finding(
        "stalled",
        f"No known fault shows, yet {case.standing(case.result)}; "
        f"always answering the mean gives {brief(case.baseline)}. "
        "Ten times the epochs do not halve the error. The rows may be noisy, "
        "or the network too small for them.",
        f"Try {' or '.join([*suspects, 'more hidden units'])}",
    )
