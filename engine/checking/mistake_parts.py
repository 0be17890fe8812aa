"""What a mistake is made of: where it can be made, and how it changes a stage of a replay."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..common.arrays import Floats
from ..model.scenario import Scenario
from .places import Part
from .replay import LayerPass, is_bias_row
from .suspects import Change, Suspect

Where = Callable[[Scenario, int], bool]  # whether a mistake can be made in a layer
MOST_LAYERS_ALONE = 8


def anywhere(_scenario: Scenario, _layer: int) -> bool:
    return True


@dataclass(frozen=True, eq=False)
class Mistake:
    id: str
    did: str
    fix: str
    part: Part
    changes: Mapping[str, Change]
    where: Where = anywhere
    is_common: bool = False

    def suspects(self, scenario: Scenario) -> Iterator[Suspect]:
        """The mistake made wherever it can be, and then in each of those layers alone."""
        layers = tuple(layer for layer in range(len(scenario.layers)) if self.where(scenario, layer))
        # What goes wrong on the way back from a layer spoils the signal of the layer below.
        shift = int(bool({"sent", "through", "paths"} & set(self.changes)))
        whole = Suspect(
            self.id, self.did, self.fix, self.part, self.changes, layers, is_common=self.is_common
        )
        if len(layers) == 1:
            yield replace(whole, blamed=layers[0] - shift)
        elif layers:
            yield whole
        if len(layers) > 1 and self.part != "rows":
            for layer in layers[-MOST_LAYERS_ALONE:]:
                yield replace(whole, layers=(layer,), blamed=layer - shift, is_narrowed=True, is_common=False)


# Where


def is_output(scenario: Scenario, layer: int) -> bool:
    return layer == len(scenario.layers) - 1


def is_hidden(scenario: Scenario, layer: int) -> bool:
    return not is_output(scenario, layer)


def sends_back(_scenario: Scenario, layer: int) -> bool:
    return layer > 0


def has_slope(scenario: Scenario, layer: int) -> bool:
    is_cancelled = is_output(scenario, layer) and scenario.train.objective.is_cross_entropy
    function = scenario.layers[layer].function
    return not (is_cancelled or function.sums_to_one or function.is_threshold)


def has_bias(scenario: Scenario, layer: int) -> bool:
    return scenario.layers[layer].bias is not None


def trains_bias(scenario: Scenario, layer: int) -> bool:
    return bool(scenario.layout.blocks[layer].matrix(scenario.layout.free)[-1].any())


def both(first: Where, second: Where) -> Where:
    return lambda scenario, layer: first(scenario, layer) and second(scenario, layer)


def is_not(activation: str) -> Where:
    return lambda scenario, layer: scenario.layers[layer].activation != activation


# Changes


def on_biases(change: Change) -> Change:
    return lambda layer, value: np.where(is_bias_row(layer), change(layer, value), value)


def on_weights(change: Change) -> Change:
    return lambda layer, value: np.where(is_bias_row(layer), value, change(layer, value))


def negated(_: LayerPass, value: Floats) -> Floats:
    return -value


def zeroed(_: LayerPass, value: Floats) -> Floats:
    return np.zeros_like(value)


def with_inputs(layer: LayerPass, inputs: Floats, total: Floats) -> Floats:
    """The gradients' total, had the weights taken these inputs."""
    weights = -(inputs.transpose(0, 2, 1) @ layer.signal)
    return np.where(is_bias_row(layer), total, np.concatenate([weights, weights[:, :1]], axis=1))
