"""Ways of being right under other settings, or of writing the right numbers down differently."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..layout import PARAMETER, Layout
from ..network import network_of, starting_weights
from ..scenario import Layer, Scenario


class Meaning(NamedTuple):
    """What a name stands for in the user's notes: factor × value^power, `later` updates on."""

    name: str
    factor: float = 1.0
    later: int = 0
    power: int = 1


Reading = Callable[[str], Meaning]


@dataclass(frozen=True, eq=False)
class Convention:
    did: str
    fix: str
    scenario: Scenario | None = None
    reading: Reading | None = None
    id: str = "other_convention"


OUT_AFTERWARDS = Convention(
    "took the outputs after the update",
    "Here those are called prediction_o1 and so on: out is from before the update.",
    reading=lambda name: Meaning(re.sub("^out_", "prediction_", name)),
)


def _setting(did: str, scenario: Scenario, *lines: str) -> Convention:
    return Convention(
        did, f"That is right under another convention: in the scenario, set {' and '.join(lines)}.", scenario
    )


def conventions(scenario: Scenario) -> Iterator[Convention]:
    yield from _settings(scenario)
    yield from _biases(scenario)
    yield from _readings(scenario)


def _settings(scenario: Scenario) -> Iterator[Convention]:
    train, last = scenario.train, scenario.layers[-1]
    losses = {
        "half_squared": "½ Σ error²",
        "squared": "Σ error², without the ½",
        "mean_squared": "the mean of error²",
    }
    losses |= {"cross_entropy": "cross-entropy"} if last.activation in ("sigmoid", "softmax") else {}
    options: list[tuple[str, dict[str, object]]] = [
        (f"took the loss as {words}", {"loss": loss}) for loss, words in losses.items()
    ]
    if len(scenario.data) > 1:
        options.append(("updated after every row", {"batch": 1}))
        for reduce, verb in (("mean", "averaged"), ("sum", "summed")):
            options += [(f"{verb} the gradients of a batch", {"reduce": reduce})] * (scenario.batch > 1)
            options.append(
                (
                    f"{verb} the gradients of all rows into one update",
                    {"batch": len(scenario.data), "reduce": reduce},
                )
            )
        options.append(("took the rows in their written order", {"order": "fixed"}))
    if train.momentum:
        options.append(("scaled the gradient by 1 − momentum", {"dampening": train.momentum}))
        options += [
            ("did not dampen the gradient", {"dampening": 0.0}),
            ("used no momentum", {"momentum": 0.0, "dampening": 0.0}),
        ]
    options.append(("used no weight decay", {"decay": 0.0}))
    for did, settings in options:
        now = {key: scenario.batch if key == "batch" else getattr(train, key) for key in settings}
        if lines := [f"train.{key}: {value}" for key, value in settings.items() if value != now[key]]:
            yield _setting(did, scenario.with_training(**settings), *lines)
    if scenario.layout.is_perceptron:
        word = "rest" if last.fires_at_zero else "fire"
        flipped = replace(scenario, layers=(replace(last, fires_at_zero=not last.fires_at_zero),))
        yield _setting(f"let the unit {word} at a net of exactly 0", flipped, f"layers.1.at_zero: {word}")


def _pinned(scenario: Scenario) -> list[Layer]:
    """The layers with their starting values written out, so that a change to one cannot redraw the others."""
    layers, weights = [], starting_weights(scenario)
    for block in scenario.layout.blocks:
        layer, matrix = block.layer, block.matrix(weights)
        bias = matrix[-1, : block.biases] * (-1 if layer.threshold else 1) if block.biases else None
        layers.append(replace(layer, weights=matrix[:-1].T, bias=bias))
    return layers


def _with_sharing(layer: Layer, shared: bool) -> Layer:
    """A layer can share its bias only if its units start with the same one."""
    if layer.bias is None or len(layer.units) == 1 or np.ptp(np.asarray(layer.bias)):
        return layer
    return replace(layer, shared_bias=shared, bias=float(np.asarray(layer.bias)[0]))


def _biases(scenario: Scenario) -> Iterator[Convention]:
    layout, freeze = scenario.layout, scenario.train.freeze
    if not any(block.biases for block in layout.blocks):
        return
    weights_only = tuple(name for name in freeze if re.fullmatch(r"w\d+", name))
    was_frozen = not any(block.matrix(layout.free)[-1].any() for block in layout.blocks)
    if not was_frozen:
        yield _setting(
            "did not train the biases",
            scenario.with_training(freeze=(*weights_only, "biases")),
            "train.freeze: [biases]",
        )
    pinned = _pinned(scenario)
    seen = set() if was_frozen else {tuple(layer.shared_bias for layer in pinned)}
    for shared in (False, True):
        layers = tuple(_with_sharing(layer, shared) for layer in pinned)
        if (form := tuple(layer.shared_bias for layer in layers)) not in seen:
            seen.add(form)
            lines = [f"train.freeze: [{', '.join(weights_only)}]"] * (freeze != weights_only)
            lines += [
                f"layers.{i + 1}.shared_bias: {str(shared).lower()}"
                for i, (a, b) in enumerate(zip(pinned, layers, strict=True))
                if a.shared_bias != b.shared_bias
            ]
            changed = replace(scenario, layers=layers, edits=()).with_training(freeze=weights_only)
            did = "trained one shared bias for each layer" if shared else "trained a bias for each unit"
            yield _setting(
                did if any("shared" in line for line in lines) else "trained the biases", changed, *lines
            )


def _readings(scenario: Scenario) -> Iterator[Convention]:
    layout = scenario.layout
    signs = {
        ("signal",): "wrote δ as +∂E/∂net, where signal is −∂E/∂net",
        ("error",): "wrote the error as out − target",
        ("signal", "error"): "wrote the error as out − target, and δ with that sign",
        ("grad",): "wrote the gradient with its sign reversed",
        ("delta",): "wrote the delta as the amount to subtract",
    }
    for kinds, did in signs.items():
        fix = f"The calculation is right. To compare, flip the sign of your {' and '.join(kinds)} values."
        yield Convention(did, fix, reading=partial(_negated, kinds))
    did, fix = "counted the updates from 0", "Add 1 to your update numbers: 0 is the start."
    yield Convention(did, fix, reading=lambda name: Meaning(name, later=1))
    yield Convention(
        "wrote the weights down before the update",
        "Here a weight is its value after the update, so log it afterwards.",
        reading=lambda name: Meaning(name, later=-int(layout.value(name).stage == PARAMETER)),
    )
    yield OUT_AFTERWARDS
    yield Convention(
        "wrote gradients down as deltas",
        "Call those grad_w1 and so on: a delta is the step, −rate × gradient.",
        reading=lambda name: Meaning(re.sub("^delta_", "grad_", name)),
    )
    yield Convention(
        "wrote each output's share of the loss, ½ × error², as its error",
        "Here the error is target − out. Give the sum of your shares as loss.",
        reading=lambda name: Meaning(name, 0.5, power=2) if name.startswith("error_") else Meaning(name),
    )
    scale = len(layout.outputs) * network_of(scenario, layout).loss_scale
    losses = {
        "the loss after the update": ("Here that is loss_after.", Meaning("loss_after")),
        "the mean loss of the epoch so far": (
            f"That is {scale:g} × running_mse.",
            Meaning("running_mse", scale),
        ),
    }
    for word, factor in (
        {"sum": scenario.batch, "mean": 1 / scenario.batch}.items() if scenario.batch > 1 else []
    ):
        losses[f"the {word} of a batch's losses"] = (
            "Here train.reduce rules the loss too.",
            Meaning("loss", factor),
        )
    for what, (fix, meaning) in losses.items():
        yield Convention(f"gave {what} as the loss", fix, reading=partial(_as_loss, meaning))
    if any(block.units > 1 and len(block.sources) > 1 for block in layout.blocks):
        did = "numbered the weights input by input, where deltastep goes unit by unit"
        yield Convention(
            did,
            "Renumber them: w1, w2, … are the first unit's weights.",
            reading=lambda name: _renumbered(layout, name),
        )
        layers = tuple(
            replace(layer, weights=np.asarray(layer.weights).reshape(-1, len(layer.units)).T)
            for layer in _pinned(scenario)
        )
        fix = (
            "Your network is then another one: in the scenario, transpose layers.N.weights, "
            "so that each row is one unit's."
        )
        yield Convention(
            f"{did}, also for the starting values",
            fix,
            replace(scenario, layers=layers),
            lambda name: _renumbered(layout, name),
        )


def _negated(kinds: tuple[str, ...], name: str) -> Meaning:
    return Meaning(name, -1.0 if name.partition("_")[0] in kinds else 1.0)


def _as_loss(meaning: Meaning, name: str) -> Meaning:
    return meaning if name == "loss" else Meaning(name)


def _renumbered(layout: Layout, name: str) -> Meaning:
    prefix, _, own = name.rpartition("_")
    parameter = (
        layout.find_parameter(own) if prefix in ("", "grad", "delta") and own.startswith("w") else None
    )
    if parameter is None:
        return Meaning(name)
    block = layout.blocks[parameter.layer]
    source, unit = divmod(parameter.number - block.first_parameter, block.units)
    return Meaning(name.removesuffix(own) + layout.weight(parameter.layer, unit, source).name)
