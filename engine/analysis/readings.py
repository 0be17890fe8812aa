"""Figures that the app shows, read from a run so that the app need not know how the kernel stores them."""

import numpy as np

from ..common.arrays import Floats
from ..kernel import compiler
from ..model.layout import Block, Layout, Parameter
from ..model.scenario import Scenario
from ..run.machine import Snapshot, row_work
from ..run.timeline import Timeline
from ..run.unchanged import REASONS
from ..run.update import Update


def seconds_for_rows(layout: Layout, rows: int) -> float:
    """About how long it takes to put this many rows through the network."""
    return compiler.seconds(rows * row_work(layout))


def layer_weights(network: Snapshot, block: Block) -> Floats:
    """A row for each input and a column for each unit, without the biases."""
    return np.asarray(block.matrix(network.weights)[:-1])


def layer_deltas(update: Update, block: Block) -> Floats:
    """Laid out as `layer_weights`."""
    return np.asarray(block.matrix(update.section("delta"))[:-1])


def largest_delta(update: Update) -> float:
    return float(np.abs(update.section("delta")).max()) if update.number else 0.0


def worst_output(update: Update) -> int:
    """The place of the output that is furthest from its target, on the update's last row."""
    return int(np.nan_to_num(np.abs(update.section("error"))).argmax())


def why_unchanged(update: Update, parameter: Parameter) -> str | None:
    """This parameter's entry in `update.unchanged`, without the cost of naming all the others."""
    return REASONS[update.reasons[parameter.number]] or None


def scenario_after(timeline: Timeline, number: int) -> Scenario:
    """With the data and the settings that the next update will use."""
    return timeline.eras.following(number).scenario


def parameters_set_after(timeline: Timeline, number: int) -> dict[Parameter, float]:
    """The edits of parameters between this update and the next."""
    era = timeline.eras.following(number)
    return dict(era.parameters) if era.after == number else {}
