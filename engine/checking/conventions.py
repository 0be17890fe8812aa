"""Ways of being right under other settings, or of writing the right numbers down differently."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from ..common.arrays import Floats
from ..kernel.losses import LOSSES, Loss
from ..kernel.optimizers import OPTIMIZERS, Optimizer
from ..model.layout import Layout
from ..model.network import starting_weights, with_start
from ..model.parts import Layer, Training
from ..model.scenario import Scenario
from .claims import Claims
from .quantities import KINDS, OF_PARAMETERS
from .replay import LayerPass
from .suspects import Change, Suspect

ID = "other_convention"
_USUAL_MOMENTUM = 0.9


def conventions(scenario: Scenario, last_update: int) -> Iterator[Suspect]:
    yield from _settings(scenario)
    yield from _other_optimizers(scenario)
    yield from _biases(scenario)
    yield from _readings(scenario, last_update)
    yield from _logged_losses(scenario)


def _setting(did: str, bug: str, scenario: Scenario, *lines: str) -> Suspect:
    fix = f"If you meant that, set {' and '.join(lines)} in the scenario. If not, the bug is {bug}."
    return Suspect(ID, did, fix, scenario=scenario)


def _line(key: str, value: object) -> str:
    return f"train.{key}: {'null' if value is None else str(value).lower()}"


def _bug_like(used: Loss, declared: Loss) -> str:
    if used.is_cross_entropy:
        return "leaving out the output's slope"
    if declared.is_cross_entropy:
        return "a slope in the output's signal"
    return "a wrong factor in the output's signal"


def _other_optimizers(scenario: Scenario) -> Iterator[Suspect]:
    train = scenario.train
    for rule in OPTIMIZERS:
        if rule is train.rule:
            continue
        tuning = train.tuning if rule.name == train.optimizer else rule.usual_tuning
        for settings in _likely_settings(rule, train):
            other = scenario.with_training(tuning=tuning, **settings)
            if other.train.rule is rule:
                lines = [_line(key, value) for key, value in settings.items() if value != getattr(train, key)]
                did = f"used {rule.title} in place of {train.rule.title}"
                yield replace(_setting(did, "in your update rule", other, *lines), id="other_optimizer")


def _likely_settings(rule: Optimizer, train: Training) -> Iterator[dict[str, object]]:
    """The scenario's own momentum and decay, or else the usual ones."""
    settings: dict[str, object] = {"optimizer": rule.name}
    if "momentum_form" in rule.settings:
        settings["momentum_form"] = "delta" if rule.only_with else "velocity"
    momenta = [train.momentum or _USUAL_MOMENTUM] if "momentum" in rule.settings else []
    # Without momentum, the velocity form is plain descent again.
    if "momentum" not in rule.needs and settings.get("momentum_form") != "velocity":
        momenta.append(0.0)
    decays = [train.decay or rule.usual_decay]
    if train.rule.has_own_decay and train.decay:  # it came with the optimiser, and may have gone with it
        decays.append(0.0)
    for momentum, decay in product(momenta, decays):
        yield settings | {"momentum": momentum, "decay": decay}


class _Option(NamedTuple):
    did: str
    bug: str  # that gives the same numbers
    settings: dict[str, object]


def _settings(scenario: Scenario) -> Iterator[Suspect]:
    for did, bug, settings in (*_losses(scenario), *_batchings(scenario), *_rules(scenario.train)):
        now = {key: scenario.batch if key == "batch" else getattr(scenario.train, key) for key in settings}
        if lines := [_line(key, value) for key, value in settings.items() if value != now[key]]:
            yield _setting(did, bug, scenario.with_training(**settings), *lines)
    if scenario.layout.is_perceptron and len(scenario.layers) == 1:
        yield _at_zero(scenario)


def _losses(scenario: Scenario) -> Iterator[_Option]:
    for loss in LOSSES.values():
        if scenario.layers[-1].function.takes_cross_entropy or not loss.is_cross_entropy:
            bug = _bug_like(loss, scenario.train.objective)
            yield _Option(f"took the loss as {loss.words}", bug, {"loss": loss.name})


def _batchings(scenario: Scenario) -> Iterator[_Option]:
    rows = len(scenario.data)
    if rows == 1:
        return
    yield _Option("updated after every row", "an update inside the loop over the batch", {"batch": 1})
    for reduce, verb, fault in (("mean", "averaged", "a stray"), ("sum", "summed", "a missing")):
        if scenario.batch > 1:
            did = f"{verb} the gradients of a batch"
            yield _Option(did, f"{fault} division by the batch size", {"reduce": reduce})
        did = f"{verb} the gradients of all rows into one update"
        yield _Option(did, "an update outside the loop over the rows", {"batch": rows, "reduce": reduce})
    did = "took the rows in their written order"
    yield _Option(did, "a shuffle whose result is not used", {"order": "fixed"})


def _rules(train: Training) -> Iterator[_Option]:
    if train.momentum and "dampening" in train.rule.settings:
        yield _Option("scaled the gradient by 1 − momentum", "that factor", {"dampening": train.momentum})
        yield _Option("did not dampen the gradient", "the missing factor 1 − dampening", {"dampening": 0.0})
        none: dict[str, object] = {"momentum": 0.0, "dampening": 0.0}
        yield _Option("used no momentum", "a velocity that is never stored", none)
    yield _Option("used no weight decay", "a decay term that never reaches the gradient", {"decay": 0.0})
    yield _Option("used no L1 penalty", "a penalty that never reaches the gradient", {"l1": 0.0})
    yield _Option("kept the rate constant", "a schedule that is never applied", {"schedule": None})
    if train.decay:
        did = "let the biases decay too, as PyTorch does"
        if train.decay_biases:
            did = "spared the biases the decay"
        yield _Option(did, "in which arrays take the decay", {"decay_biases": not train.decay_biases})


def _at_zero(scenario: Scenario) -> Suspect:
    (layer,) = scenario.layers
    word, bug = ("rest", "> in place of >=") if layer.fires_at_zero else ("fire", ">= in place of >")
    flipped = replace(scenario, layers=(replace(layer, fires_at_zero=not layer.fires_at_zero),))
    return _setting(f"let the unit {word} at a net of exactly 0", bug, flipped, f"layers.1.at_zero: {word}")


def _with_sharing(layer: Layer, shared: bool) -> Layer:
    """A layer can share its bias only if its units start with the same one."""
    if layer.bias is None or len(layer.units) == 1 or np.ptp(np.asarray(layer.bias)):
        return layer
    return replace(layer, shared_bias=shared, bias=float(np.asarray(layer.bias).flat[0]))


def _biases(scenario: Scenario) -> Iterator[Suspect]:
    layout = scenario.layout
    freeze = scenario.train.freeze
    if not any(block.biases for block in layout.blocks):
        return
    weights_only = tuple(name for name in freeze if re.fullmatch(r"w\d+", name))
    was_frozen = not any(block.matrix(layout.free)[-1].any() for block in layout.blocks)
    if not was_frozen:
        frozen = scenario.with_training(freeze=(*weights_only, "biases"))
        yield _setting(
            "did not train the biases", "a missing update for them", frozen, "train.freeze: [biases]"
        )
    # With the start written out, a change to one layer cannot redraw the others.
    pinned = with_start(scenario, starting_weights(scenario)).layers
    seen = set() if was_frozen else {tuple(layer.shared_bias for layer in pinned)}
    for shared in (False, True):
        layers = tuple(_with_sharing(layer, shared) for layer in pinned)
        form = tuple(layer.shared_bias for layer in layers)
        if form in seen:
            continue
        seen.add(form)
        lines = [
            f"layers.{number}.shared_bias: {str(shared).lower()}"
            for number, (old, new) in enumerate(zip(pinned, layers, strict=True), 1)
            if old.shared_bias != new.shared_bias
        ]
        did, bug = "trained the biases", "an update of biases that should stay"
        if lines and shared:
            did, bug = "trained one shared bias for each layer", "a sum without its axis"
        elif lines:
            did, bug = "trained a bias for each unit", "a step for each unit where the layer has one bias"
        if freeze != weights_only:
            lines.insert(0, f"train.freeze: [{', '.join(weights_only)}]")
        changed = replace(scenario, layers=layers, edits=()).with_training(freeze=weights_only)
        yield _setting(did, bug, changed, *lines)


def _as_kind(written: str, meant: str, claims: Claims) -> Claims:
    return replace(claims, kind=np.where(claims.is_kind(written), KINDS.index(meant), claims.kind))


def _shifted(by: int, kinds: tuple[str, ...], claims: Claims) -> Claims:
    return replace(claims, update=np.maximum(claims.update + by * claims.is_kind(*kinds), 0))


def _renumbered(layout: Layout, claims: Claims) -> Claims:
    inputs, units = np.array([(len(block.sources), block.units) for block in layout.blocks])[claims.layer].T
    source, unit = np.divmod(claims.unit * inputs + claims.first, units)
    is_weight = claims.is_kind(*OF_PARAMETERS) & ~claims.is_bias(layout)
    return replace(
        claims, first=np.where(is_weight, source, claims.first), unit=np.where(is_weight, unit, claims.unit)
    )


def _reading(did: str, fix: str, reading: Callable[[Claims], Claims]) -> Suspect:
    return Suspect(ID, did, fix, reading=reading)


OUT_AFTERWARDS = _reading(
    "took the outputs after the update",
    "Here those are called prediction_o1 and so on: out is from before the update.",
    partial(_as_kind, "out", "out_after"),
)


def _readings(scenario: Scenario, last_update: int) -> Iterator[Suspect]:
    layout = scenario.layout
    for kind, did in (
        ("grad", "wrote the gradient with its sign reversed"),
        ("delta", "wrote the delta as the amount to subtract"),
    ):
        fix = f"The calculation is right. To compare, flip the sign of your {kind} values."
        yield _reading(did, fix, lambda claims, kind=kind: claims.negated(claims.is_kind(kind)))  # type: ignore[misc]
    yield OUT_AFTERWARDS
    yield Suspect(
        ID,
        "counted the updates from 0",
        "Add 1 to your update numbers: 0 is the start.",
        reading=partial(_shifted, 1, KINDS),
        shift=1,
    )
    yield _reading(
        "wrote the weights down before the update",
        "Here a weight is its value after the update, so log it afterwards.",
        partial(_shifted, -1, ("weight",)),
    )
    yield _reading(
        "wrote gradients down as deltas",
        "Call those grad_w1 and so on: a delta is the step, −rate × gradient.",
        partial(_as_kind, "delta", "grad"),
    )
    yield _reading(
        "wrote steps down as gradients",
        "Call those Δw1 and so on: a step is −rate × gradient.",
        partial(_as_kind, "grad", "delta"),
    )
    yield _reading(
        "wrote δ, the error times the slope, as the error",
        "Here that is the signal, as in signal_o1 or δ_o1, and the error is target − out.",
        partial(_as_kind, "error", "signal"),
    )
    yield _reading(
        "wrote each output's share of the loss, ½ × error², as its error",
        "Here the error is target − out. Call your shares E_o1 and so on.",
        lambda claims: _as_kind(
            "error", "unit_loss", claims.negated(claims.is_kind("error") & (claims.sign < 0))
        ),
    )
    yield Suspect(
        "changed_in_place",
        "logged the same arrays for every update, so each line shows the last weights",
        "Log a copy, as in W.tolist() or W.copy(): the update changes the array in place.",
        reading=lambda claims: replace(
            claims, update=np.where(claims.is_kind("weight"), last_update, claims.update)
        ),
    )
    if any(block.units > 1 and len(block.sources) > 1 for block in layout.blocks):
        did = "numbered the weights input by input, where deltastep goes unit by unit"
        yield _reading(
            did, "Renumber them: w1, w2, … are the first unit's weights.", partial(_renumbered, layout)
        )
        pinned = with_start(scenario, starting_weights(scenario)).layers
        layers = tuple(
            replace(layer, weights=np.asarray(layer.weights).reshape(-1, len(layer.units)).T)
            for layer in pinned
        )
        fix = (
            "Your network is then another one: in the scenario, transpose layers.N.weights, "
            "so that each row is one unit's."
        )
        other = replace(scenario, layers=layers)
        yield Suspect(
            ID,
            f"{did}, also for the starting values",
            fix,
            scenario=other,
            reading=partial(_renumbered, layout),
        )


def _squares(factor: float, per_output: bool, per_row: bool, layer: LayerPass, _: Floats) -> Floats:
    total = factor * (layer.error**2).sum(axis=(1, 2), keepdims=True)
    return np.asarray(total / (layer.block.units if per_output else 1) / (layer.rows if per_row else 1))


def _with_decay(layer: LayerPass, loss: Floats) -> Floats:
    squares = sum((each.weights[:, :-1] ** 2).sum(axis=(1, 2), keepdims=True) for each in layer.neighbours)
    return np.asarray(loss + layer.train.decay / 2 * squares)


def _logged_losses(scenario: Scenario) -> Iterator[Suspect]:
    """Other figures that programs log as the loss, while they train on the right one."""
    fix = "That changes no weight. To compare, log the scenario's own loss, or leave the column out."
    last = len(scenario.layers) - 1
    figures: dict[str, Change] = {}
    for factor, half in ((1.0, ""), (0.5, "half ")):
        figures[f"{half}the mean of error²"] = partial(_squares, factor, True, True)
        figures[f"{half}the sum of error²"] = partial(_squares, factor, False, False)
        if scenario.batch > 1 and len(scenario.layout.outputs) > 1:
            figures[f"{half}Σ error², averaged over the rows"] = partial(_squares, factor, False, True)
    figures["the root of the mean of error²"] = lambda layer, loss: (
        _squares(1, True, True, layer, loss) ** 0.5
    )
    figures["the mean of |error|"] = lambda layer, _: np.abs(layer.error).mean(axis=(1, 2), keepdims=True)
    figures["the loss with its sign reversed"] = lambda _, loss: -loss
    if scenario.train.objective.is_cross_entropy:
        figures["the cross-entropy averaged over the outputs too"] = lambda layer, loss: (
            loss / layer.block.units
        )
    if scenario.batch > 1 and scenario.train.reduce == "mean":
        figures["the sum of a batch's losses"] = lambda layer, loss: loss * layer.rows
    elif scenario.batch > 1:
        figures["the mean of a batch's losses"] = lambda layer, loss: loss / layer.rows
    if scenario.train.decay:
        figures["the loss plus the decay's penalty"] = _with_decay
    for what, change in figures.items():
        yield Suspect(ID, f"gave {what} as the loss", fix, "loss", {"loss": change}, (last,))
    others = {
        "loss_after": "the loss after the update",
        "mse": "the MSE over all rows",
        "running_mse": "the MSE of the epoch so far",
    }
    for kind, what in others.items():
        yield Suspect(
            ID,
            f"gave {what} as the loss",
            f"Here that is {kind}.",
            "loss",
            reading=partial(_as_kind, "loss", kind),
        )
    yield Suspect(
        ID,
        "gave the mean loss of the epoch so far as the loss",
        "Here the loss is of one update's rows, and running_mse is of the epoch so far.",
        "loss",
        reading=partial(_as_running_loss, scenario),
    )


def _as_running_loss(scenario: Scenario, claims: Claims) -> Claims:
    outputs = len(scenario.layout.outputs)
    scale = np.where(
        claims.is_kind("loss"),
        outputs * scenario.train.objective.scale(outputs),
        1,
    )
    return _as_kind(
        "loss", "running_mse", replace(claims, yours=claims.yours / scale, sign=claims.sign * scale)
    )
