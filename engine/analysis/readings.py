"""Figures that the app shows, read from a run so that the app need not know how the kernel stores them."""

import numpy as np

from ..kernel import compiler
from ..model.layout import Layout, Parameter
from ..model.scenario import Scenario
from ..run.machine import row_work
from ..run.timeline import Timeline
from ..run.unchanged import REASONS
from ..run.update import Update


def seconds_for_rows(layout: Layout, rows: int) -> float:
    """About how long it takes to put this many rows through the network."""
    return compiler.seconds(rows * row_work(layout))


def largest_delta(update: Update) -> float:
    return float(np.abs(update.section("delta")).max()) if update.number else 0.0


def worst_output(update: Update) -> int:
    """The place of the output that is furthest from its target, on the update's last row."""
    return int(np.nan_to_num(np.abs(update.section("error"))).argmax())


def why_unchanged(update: Update, parameter: Parameter) -> str | None:
    """This parameter's entry in `update.unchanged`, without the cost of naming all the others."""
    return REASONS[update.reasons[parameter.number]] or None


def reports_its_loss(scenario: Scenario) -> bool:
    """Whether `mean_loss` says more of this run than the MSE does. An input may hide its name."""
    is_hidden = any(name.lower() in ("mean_loss", "test_loss") for name in scenario.inputs)
    return scenario.train.objective.is_cross_entropy and not is_hidden


def movers(update: Update, parameter: Parameter) -> list[str]:
    """Short names for what can move a weight whose rows ask nothing of it."""
    train = update.scenario.train
    carried = {kind for kind, values in update.previous.items() if values[parameter.at]}
    has_momentum = "momentum" in train.rule.settings
    names = []
    if carried & {"delta", "m"} and has_momentum and train.momentum:
        names.append("momentum")
    if "m" in carried and not has_momentum and train.tuning.beta1:
        names.append("m")
    if update.start_value(parameter):
        names += [name for name, size in (("decay", train.decay), ("l1", train.l1)) if size]
    return names


def scenario_after(timeline: Timeline, number: int) -> Scenario:
    """With the data and the settings that the next update will use."""
    return timeline.eras.following(number).scenario


def parameters_set_after(timeline: Timeline, number: int) -> dict[Parameter, float]:
    """The edits of parameters between this update and the next."""
    era = timeline.eras.following(number)
    return dict(era.parameters) if era.after == number else {}
