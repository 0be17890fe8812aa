"""Where a landscape is cut through the parameters, and which runs truly lie on that slice."""

import numpy as np

from ..model.layout import Layout, Parameter
from ..model.scenario import Scenario
from ..run.machine import Snapshot
from ..run.timeline import Timeline
from .landscape import Landscape
from .tracks import moves_others


def partner_of(layout: Layout, selected: Parameter) -> Parameter | None:
    """A parameter that learns: of the same unit if possible, as those two shape one valley."""
    unit = selected.unit or 0
    inputs = len(layout.blocks[selected.layer].sources)
    # Weights pair off with a neighbour: the first with the second, the third with the fourth.
    neighbour = 0 if selected.source is None else selected.source ^ 1
    near = [layout.bias(selected.layer, unit)]
    if neighbour < inputs:
        near.insert(0, layout.weight(selected.layer, unit, neighbour))
    for parameter in filter(None, near):
        if parameter != selected and layout.free[parameter.at]:
            return parameter
    free = np.flatnonzero(layout.free[layout.places])[:2].tolist()
    return next((layout.parameter(number) for number in free if number != selected.number), None)


def has_same_shape(scenario: Scenario, other: Scenario) -> bool:
    """Whether a parameter's name means the same in both."""

    def shape(of: Scenario) -> list[object]:
        blocks = of.layout.blocks
        return [(len(each.sources), each.units, each.biases, each.layer.threshold) for each in blocks]

    return shape(scenario) == shape(other)


def has_same_loss(scenario: Scenario, other: Scenario) -> bool:
    """Whether two networks of one shape have the same loss at the same parameters."""

    def recipe(of: Scenario) -> list[object]:
        train = of.train
        penalty = [train.decay_in_gradient(is_bias) for is_bias in (False, True)] + [train.l1]
        summed = of.batch if train.reduce == "sum" and any(penalty) else 1
        return [train.loss, penalty, summed, [(layer.activation, layer.gain) for layer in of.layers]]

    pairs = ((scenario.data.x, other.data.x), (scenario.data.targets, other.data.targets))
    return recipe(scenario) == recipe(other) and all(
        mine is theirs or np.array_equal(mine, theirs) for mine, theirs in pairs
    )


def holds_the_same(found: Landscape, network: Snapshot) -> bool:
    """Whether this network's other parameters are those at which the landscape was cut."""
    differs = found.weights != network.weights
    for parameter in found.parameters:
        differs[network.layout.copies(parameter)] = False
    return not differs.any()


def lies_on(found: Landscape, scenario: Scenario, timeline: Timeline, last: int) -> bool:
    """Whether the landscape gives this run's true loss all along its path. If not, the path is a shadow."""
    if moves_others(timeline.scenario, found.parameters):
        return False
    eras = [era for era in timeline.eras.all if era.after <= last]
    if not all(has_same_loss(scenario, era.scenario) for era in eras):
        return False
    has_others = timeline.layout.parameter_count > len(found.parameters)
    return not has_others or holds_the_same(found, timeline[0].after)


def held_values(found: Landscape, layout: Layout) -> dict[str, float]:
    """Each of the other parameters, by its name."""
    others = (each for each in layout.parameters() if each not in found.parameters)
    return {each.name: float(found.weights[each.at] * each.sign) for each in others}
