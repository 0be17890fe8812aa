"""Changes to a network's shape and start, written as settings."""

from collections.abc import Iterable, Sequence
from itertools import combinations, count

import numpy as np

from ..common.errors import counted, listed
from ..common.expression import as_typed
from ..files.reading.tree import as_word
from ..model.parts import Layer, Uniform
from ..model.scenario import Scenario
from .symptom import Change
from .traits import BENT, CLASS_LOSS, is_straight

NEW_LAYER_UNITS = (4, 16)
MOST_INPUTS_FOR_FEATURES = 3  # beyond this there are too many products to be a small change


def layers_named(places: Sequence[int]) -> str:
    if len(places) > 2 and places[-1] - places[0] == len(places) - 1:
        return f"layers {places[0] + 1} to {places[-1] + 1}"
    return f"{'layer' if len(places) == 1 else 'layers'} {listed(place + 1 for place in places)}"


def _bias_key(layer: Layer) -> str:
    return "threshold" if layer.threshold else "bias"


def has_default_weights(scenario: Scenario, place: int) -> bool:
    block = scenario.layout.blocks[place]
    default = 0.0 if len(scenario.layers) == 1 else Uniform.glorot(len(block.sources), block.units)
    return not isinstance(block.layer.weights, np.ndarray) and block.layer.weights == default


def default_start(
    scenario: Scenario, places: Iterable[int], *, biases_too: bool = True
) -> tuple[Change, ...]:
    """No change, if these layers start that way already."""
    settings = []
    changed = []
    for place in places:
        layer = scenario.layers[place]
        own = [] if has_default_weights(scenario, place) else [f"layers.{place + 1}.weights="]
        is_plain = layer.bias is None or (isinstance(layer.bias, float) and layer.bias == 0)
        if biases_too and not is_plain:
            own.append(f"layers.{place + 1}.{_bias_key(layer)}=0")
        if own:
            settings += own
            changed.append(place)
    if not settings:
        return ()
    named = layers_named(changed)
    if all(has_default_weights(scenario, place) for place in changed):
        kind = "thresholds" if all(scenario.layers[place].threshold for place in changed) else "biases"
        return (Change(f"start the {kind} of {named} at 0", tuple(settings)),)
    start = "zeros" if len(scenario.layers) == 1 else "the default random weights"
    return (Change(f"start {named} from {start}", tuple(settings)),)


def activation(scenario: Scenario, places: Sequence[int], name: str) -> tuple[Change, ...]:
    """No change, if these layers have that activation already."""
    places = [place for place in places if scenario.layers[place].activation != name]
    settings = tuple(f"layers.{place + 1}.activation={name}" for place in places)
    return (Change(f"make {layers_named(places)} {name}", settings),) if places else ()


def class_loss(scenario: Scenario) -> tuple[Change, ...]:
    if scenario.train.loss == CLASS_LOSS or not scenario.layers[-1].function.takes_cross_entropy:
        return ()
    return (Change(f"use the {CLASS_LOSS} loss", (f"train.loss={CLASS_LOSS}",)),)


def epochs(number: int) -> Change:
    return Change(f"train for {counted(number, 'epoch')}", (f"train.epochs={number}",))


def _unshaped(scenario: Scenario, place: int) -> list[str]:
    """Drops weights that are written out one by one, as they fit only the present shape."""
    is_written_out = isinstance(scenario.layers[place].weights, np.ndarray)
    return [f"layers.{place + 1}.weights="] if is_written_out else []


def resized(scenario: Scenario, places: Sequence[int], units: int) -> Change:
    settings = []
    for place in places:
        layer = scenario.layers[place]
        settings += [f"layers.{place + 1}.units={units}", *_unshaped(scenario, place)]
        if isinstance(layer.bias, np.ndarray):
            settings.append(f"layers.{place + 1}.{_bias_key(layer)}=0")
        settings += _unshaped(scenario, place + 1)
    return Change(f"give {layers_named(places)} {counted(units, 'unit')}", tuple(dict.fromkeys(settings)))


def one_hidden_layer(scenario: Scenario, units: int) -> Change:
    """A new network with the same outputs."""
    last = scenario.layers[-1]
    is_numbered = last.units == tuple(f"o{place + 1}" for place in range(len(last.units)))
    outputs = str(len(last.units)) if is_numbered else f"[{', '.join(map(as_word, last.units))}]"
    output = last.function.smooth_form or last.activation
    hidden = f"{{units: {units}, activation: {BENT}}}"
    setting = f"layers=[{hidden}, {{units: {outputs}, activation: {output}}}]"
    verb = "add a" if len(scenario.layers) == 1 else "use just one"
    return Change(f"{verb} hidden layer of {units} {BENT} units, before a {output} output", (setting,))


def _features(scenario: Scenario, formulas: Sequence[str]) -> Change:
    taken = {name.lower() for name in scenario.inputs}
    names = (f"x{number}" for number in count(len(scenario.inputs) + 1) if f"x{number}" not in taken)
    settings = [f"features.{name}={formula}" for name, formula in zip(names, formulas, strict=False)]
    noun = "feature" if len(formulas) == 1 else "features"
    return Change(f"add the {noun} {listed(formulas)}", (*settings, *_unshaped(scenario, 0)))


def bends(scenario: Scenario) -> tuple[Change, ...]:
    """Ways to let a network of straight layers follow a curve."""
    hidden = [place for place, layer in enumerate(scenario.layers[:-1]) if is_straight(layer)]
    changes = list(activation(scenario, hidden, BENT))
    names = [as_typed(name) for name in scenario.given_inputs]
    if not hidden and not scenario.features and len(names) <= MOST_INPUTS_FOR_FEATURES:
        products = [f"{one}*{other}" for one, other in combinations(names, 2)]
        squares = [f"{name}^2" for name in names]
        changes += [_features(scenario, formulas) for formulas in (products, squares) if formulas]
    return (*changes, *(one_hidden_layer(scenario, units) for units in NEW_LAYER_UNITS))
