"""What a student may see of an update before working it: nothing here is computed in it."""

from collections.abc import Iterator
from typing import NamedTuple

from ..explain.arrays import parts_of
from ..explain.parameters import follows_delta_rule
from ..explain.rule import rule_symbol
from ..explain.steps import PARAMETER_KINDS, UNIT_KINDS, Step
from ..explain.terms import symbol
from ..model.layout import Parameter
from ..model.network import with_start
from ..model.parts import Rows
from ..model.scenario import Scenario
from ..run.update import Update
from .conventions import in_brief
from .drill import Drill


class Fact(NamedTuple):
    name: str
    value: float


class GivenUnit(NamedTuple):
    name: str
    parameters: tuple[Fact, ...]  # a weight for each source, and then any bias or threshold


class GivenLayer(NamedTuple):
    activation: str
    sources: tuple[str, ...]  # of each parameter: "from x1", and then any "bias" or "threshold"
    matrices: str  # their names in matrix notation
    units: tuple[GivenUnit, ...]


class Givens(NamedTuple):
    rows: tuple[tuple[Fact, ...], ...]  # each row's inputs and targets
    layers: tuple[GivenLayer, ...]
    settings: tuple[Fact, ...]
    conventions: tuple[str, ...]
    remembered: tuple[Fact, ...]  # what the optimiser keeps from the update before


def givens_of(drill: Drill) -> Givens:
    update = drill.update
    layout = update.layout
    data = update.scenario.data
    names = [*layout.inputs, *(f"target_{unit}" for unit in layout.outputs)]
    rows = [
        tuple(map(Fact, names, [*data.x[row].tolist(), *data.targets[row].tolist()])) for row in update.rows
    ]
    layers = [_layer(update, layer) for layer in range(len(layout.blocks))]
    return Givens(
        tuple(rows),
        tuple(layers),
        tuple(_settings(update)),
        tuple(in_brief(update.scenario, with_signal=_needs_signals(drill))),
        tuple(_remembered(update)),
    )


def _needs_signals(drill: Drill) -> bool:
    """The delta rule is worked from the error alone, by students who may know no derivative yet."""
    update = drill.update
    if update.layout.is_perceptron or update.scenario.train.is_forward_only:
        return False
    if not follows_delta_rule(update):
        return True
    return any(each.name.startswith(("signal_", "grad_")) for each in (*drill.seen, *drill.questions))


def _layer(update: Update, layer: int) -> GivenLayer:
    layout = update.layout
    block = layout.blocks[layer]
    units = []
    for place, name in enumerate(block.layer.units):
        parameters = [layout.weight(layer, place, source) for source in range(len(block.sources))]
        if bias := layout.bias(layer, place):
            parameters.append(bias)
        units.append(GivenUnit(name, tuple(Fact(each.name, update.start_value(each)) for each in parameters)))
    sources = [f"from {source}" for source in block.sources]
    if block.biases:
        sources.append("threshold" if block.layer.threshold else "bias")
    activation = block.layer.activation
    if block.layer.gain != 1:
        activation += f", gain {block.layer.gain:g}"
    matrices = ", ".join(part.symbol.text for part in parts_of(layout.blocks, layer))
    return GivenLayer(activation, tuple(sources), matrices, tuple(units))


def _settings(update: Update) -> Iterator[Fact]:
    train = update.scenario.train
    if train.is_forward_only:
        return
    yield Fact("rate", update.rate)
    switches = {
        "momentum": train.momentum,
        "dampening": train.dampening,
        "decay": train.decay,
        "l1": train.l1,
    }
    yield from (Fact(name, value) for name, value in switches.items() if value)
    tuning = train.tuning
    if "betas" in train.rule.settings:
        yield from (Fact("β1", tuning.beta1), Fact("β2", tuning.beta2), Fact("t", update.number))
    if "alpha" in train.rule.settings:
        yield Fact("α", tuning.alpha)  # noqa: RUF001
    if "eps" in train.rule.settings:
        yield Fact("ε", tuning.eps)
    if update.number == 1:
        yield from (Fact(f"previous {'Δw' if kind == 'delta' else kind}", 0.0) for kind in update.previous)


def _remembered(update: Update) -> Iterator[Fact]:
    if update.number == 1:  # they are all 0, which the settings say at once
        return
    for parameter in update.layout.parameters():
        if not update.layout.free[parameter.at]:
            continue
        for kind, earlier in update.previous.items():
            name = rule_symbol(kind, symbol(parameter.name))
            yield Fact(f"previous {name.text}", float(earlier[parameter.at] * parameter.sign_of(kind)))


def matrix_name(update: Update, step: Step) -> str:
    """Where matrix notation has this step's value, such as `z1[2]`. Empty if it has no name there."""
    if step.kind in UNIT_KINDS:
        letter = {"net": "z", "out": "a", "signal": "−δ"}.get(step.kind)
        return f"{letter}{step.layer + 1}[{step.place + 1}]" if letter else ""
    if step.kind not in PARAMETER_KINDS:
        return "L"
    prefix = {"grad": "∇", "delta": ""}.get(step.kind, f"{step.kind}_")
    return prefix + _cell_of(update, update.layout.parameter(step.place))


def _cell_of(update: Update, parameter: Parameter) -> str:
    weights, *biases = parts_of(update.layout.blocks, parameter.layer)
    name = (biases[0] if parameter.is_bias else weights).symbol.text
    places = [str(place + 1) for place in (parameter.unit, parameter.source) if place is not None]
    return f"{name}[{','.join(places)}]" if places else name


def start_of(update: Update) -> Scenario:
    """A scenario that begins where this update does. Its start can be drawn, as nothing is computed there."""
    scenario = update.scenario
    data = Rows(scenario.data.x[update.rows], scenario.data.targets[update.rows])
    bare = Scenario(scenario.inputs, scenario.layers, scenario.train, data, data, digits=scenario.digits)
    return with_start(bare.with_training(order="fixed", until=None), update.weights_before)
