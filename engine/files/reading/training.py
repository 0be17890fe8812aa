"""Builds the training settings from a checked file, and finds those that do not fit the optimiser."""

from ...common.errors import listed
from ...common.numbers import MOST_UPDATES
from ...kernel.memory import Tuning
from ...kernel.optimizers import OPTIMIZERS, Optimizer
from ...model.parts import Schedule, Training
from .schema import TrainSpec
from .validation import Report

_OPTIMIZERS_OWN = dict.fromkeys(setting for optimizer in OPTIMIZERS for setting in optimizer.settings)


def training_of(spec: TrainSpec, report: Report) -> Training:
    """Without `until` and `freeze`, which speak of the network's names."""
    settings = spec.model_dump(exclude={"until", "freeze", "batch", "schedule", "betas", *Tuning._fields})
    if spec.batch != "all" and spec.batch < 1:
        report.add(["train", "batch"], "It must be 1 or more, or 'all'.")
    settings["batch"] = MOST_UPDATES if spec.batch == "all" else max(spec.batch, 1)
    settings["schedule"] = spec.schedule and Schedule(
        min(spec.schedule.every, MOST_UPDATES), spec.schedule.times
    )
    rule = Training(**settings).rule
    settings["tuning"] = _tuning_of(spec, rule)
    if "decay" not in spec.model_fields_set:
        settings["decay"] = rule.usual_decay
    for key in _OPTIMIZERS_OWN:
        is_off = key in ("momentum", "dampening") and not settings[key]
        if key in spec.model_fields_set and key not in rule.settings and not is_off:
            users = dict.fromkeys(each.name for each in OPTIMIZERS if key in each.settings)
            report.add(["train", key], f"{rule.name} does not use it. It is for {listed(users)}.")
    for key in rule.needs:
        if not settings[key]:
            report.add(["train", "optimizer"], f"{rule.name} needs train.{key}, such as 0.9.")
    return Training(**settings)


def _tuning_of(spec: TrainSpec, rule: Optimizer) -> Tuning:
    given = spec.model_dump(include=set(Tuning._fields), exclude_unset=True)
    if "betas" in spec.model_fields_set:
        given["beta1"], given["beta2"] = spec.betas
    return rule.usual_tuning._replace(**{name: float(value) for name, value in given.items()})
