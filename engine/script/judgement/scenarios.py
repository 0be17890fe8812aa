"""Writes what was recognised as a scenario."""

import math
from typing import Any

import numpy as np

from ...common.arrays import Floats
from ...common.errors import InputError
from ...files.loading import load
from ...kernel.activations import ACTIVATIONS
from ...kernel.memory import USUAL_TUNING
from ...model.parts import Training
from ...model.scenario import Scenario
from ..recognition.plans import LayerPlan
from ..recognition.rows import SeenRows
from ..recognition.training import SeenTraining
from .replaying import Rule

_MOST_TYPED = 1000  # numbers; so few are written a row on a line


def plain_rules(training: SeenTraining) -> list[Rule]:
    """Gradient descent at the rate 1, under each loss that the outputs and the targets allow."""
    first = training.updates[0]
    train = {"rate": 1, "epochs": 1, "batch": "all", "reduce": "sum"}
    squared = load(_keys(training, train, SeenRows(first.x, first.targets, "fixed")))
    scenarios = [squared.with_training(freeze=_fixed_biases(training, squared))]
    function = ACTIVATIONS[training.layers[-1].output.activation]
    targets = np.vstack([update.targets for update in training.updates])
    if function.takes_cross_entropy and 0 <= targets.min() <= targets.max() <= 1:
        cross_entropy = scenarios[0].with_training(loss="cross_entropy")
        scenarios = [cross_entropy, *scenarios] if function.sums_to_one else [*scenarios, cross_entropy]
    if len({len(update.x) for update in training.updates}) > 1:  # only then can a mean be told from a sum
        scenarios += [each.with_training(reduce="mean") for each in scenarios]
    return [Rule(scenario) for scenario in scenarios]


def _fixed_biases(training: SeenTraining, scenario: Scenario) -> tuple[str, ...]:
    biases = (
        scenario.layout.bias(number, unit)
        for number, plan in enumerate(training.layers)
        for unit in range(plan.units)
        if plan.has_fixed_bias
    )
    return tuple(dict.fromkeys(bias.name for bias in biases if bias))


def scenario_of(training: SeenTraining, rule: Rule, rows: SeenRows, epochs: int, **words: str) -> Scenario:
    """The right run from the script's start. `words` are its title and what it is about."""
    train = rule.scenario.train
    batch = len(training.updates[0].x)
    settings = {"rate": train.rate, "epochs": epochs, "loss": train.loss} | _unusual_settings(train)
    if batch > 1:
        settings |= {"batch": "all" if batch >= len(rows.x) else batch, "reduce": train.reduce}
    keys = words | _keys(training, settings, rows)
    last = epochs * math.ceil(len(rows.x) / batch)
    changes = [
        {"after": number, "set": {"train.rate": train.rate * pace}}
        for number, pace in enumerate(rule.paces[:last])
        if number and pace != rule.paces[number - 1]
    ]
    return load(keys | {"edits": changes} if changes else keys)


def _unusual_settings(train: Training) -> dict[str, Any]:
    usual = Training(train.rate, train.epochs)
    names = ("optimizer", "momentum", "dampening", "decay", "decay_biases", "l1")
    settings = {name: getattr(train, name) for name in names if getattr(train, name) != getattr(usual, name)}
    if train.rule.has_own_decay:
        settings["decay"] = train.decay
    if train.freeze:
        settings["freeze"] = list(train.freeze)
    tuning = train.tuning
    if (tuning.beta1, tuning.beta2) != (USUAL_TUNING.beta1, USUAL_TUNING.beta2):
        settings["betas"] = [tuning.beta1, tuning.beta2]
    if tuning.alpha != USUAL_TUNING.alpha:
        settings["alpha"] = tuning.alpha
    if train.rule.scales_steps:
        settings["eps"] = tuning.eps
    return settings


def _keys(training: SeenTraining, train: dict[str, Any], rows: SeenRows) -> dict[str, Any]:
    starts = training.updates[0].before
    if not all(np.isfinite(each).all() for each in (*starts, rows.x, rows.targets)):
        raise InputError("Its rows or its starting weights hold a NaN or an infinity.")
    layers = [_layer(plan, start) for plan, start in zip(training.layers, starts, strict=True)]
    if not training.answers.fires_at_zero:
        layers[-1]["at_zero"] = "rest"
    data: Any = {"x": rows.x, "target": rows.targets}
    if rows.x.size + rows.targets.size <= _MOST_TYPED:
        data = [
            {"x": x, "target": target}
            for x, target in zip(rows.x.tolist(), rows.targets.tolist(), strict=True)
        ]
    return {"layers": layers, "train": train, "data": data}


def _layer(plan: LayerPlan, start: Floats) -> dict[str, Any]:
    keys: dict[str, Any] = {"units": plan.units, "activation": plan.output.activation}
    if abs(plan.output.gain) != 1:
        keys["gain"] = abs(plan.output.gain)
    keys["weights"] = start[:-1].T
    if not plan.has_bias:
        return keys | {"bias": "none"}
    if plan.shares_its_bias:
        return keys | {"bias": float(start[-1, 0]), "shared_bias": True}
    return keys | {"bias": start[-1]}
