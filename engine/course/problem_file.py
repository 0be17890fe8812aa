"""A problem as the keys of a scenario file: a scenario's network and rule, with one candidate's numbers."""

import json
from typing import Any

from ..model.layout import Block
from ..model.parts import Training
from ..model.scenario import Scenario
from .candidates import Candidates
from .questions import row_endings


def problem_keys(scenario: Scenario, numbers: Candidates, rate: float, digits: int) -> dict[str, Any]:
    """With the first candidate's numbers. Notes, tours and edits belong to the old ones, and are left out."""
    inputs = scenario.given_inputs
    rows = zip(numbers.x[0, :, : len(inputs)].tolist(), numbers.targets[0].tolist(), strict=True)
    keys = {
        "title": scenario.title,
        "inputs": list(inputs),
        "features": {name: feature.text for name, feature in scenario.features.items()},
        "layers": [_layer_keys(block, numbers) for block in scenario.layout.blocks],
        "train": {"rate": rate, "epochs": 1, "batch": scenario.batch} | _rule_keys(scenario.train),
        "data": [{"x": x, "target": target} for x, target in rows],
        "notation": scenario.notation,
        "ask": _asked(scenario),
    }
    return {key: value for key, value in keys.items() if value} | {"digits": digits}


def as_yaml(keys: dict[str, Any]) -> str:
    lines = []
    for key, value in keys.items():
        if key in ("layers", "data"):
            lines += [f"{key}:", *(f"  - {_inline(item)}" for item in value)]
        else:
            lines.append(f"{key}: {_inline(value)}")
    return "\n".join(lines) + "\n"


def _inline(value: Any) -> str:
    if isinstance(value, dict) and all(key.isascii() and key.isidentifier() for key in value):
        return "{" + ", ".join(f"{key}: {_inline(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def _asked(scenario: Scenario) -> list[str]:
    """Threshold units that do not learn give only yes or no, which can be guessed. So ask their nets."""
    if scenario.ask or not (scenario.train.is_forward_only and scenario.layout.is_perceptron):
        return list(scenario.ask)
    rows = row_endings(scenario, scenario.batch)
    units = scenario.layout.units
    return [*(f"{kind}_{unit}{row}" for row in rows for unit in units for kind in ("net", "out")), "loss"]


def _layer_keys(block: Block, numbers: Candidates) -> dict[str, Any]:
    layer = block.layer
    matrix = block.matrix(numbers.weights[0])
    keys = {"units": list(layer.units), "activation": layer.activation, "weights": matrix[:-1].T.tolist()}
    if layer.bias is None:
        keys["bias"] = "none"
    else:
        values = (-matrix[-1] if layer.threshold else matrix[-1]).tolist()
        keys["threshold" if layer.threshold else "bias"] = values[0] if layer.shared_bias else values
    if layer.shared_bias:
        keys["shared_bias"] = True
    if layer.gain != 1:
        keys["gain"] = layer.gain
    if not layer.fires_at_zero:
        keys["at_zero"] = "rest"
    return keys


def _rule_keys(train: Training) -> dict[str, Any]:
    keys: dict[str, Any] = {"loss": train.loss, "optimizer": train.optimizer}
    usual = Training(train.rate, train.epochs, decay=train.rule.usual_decay)
    for name in ("reduce", "momentum", "dampening", "momentum_form", "decay", "decay_biases", "l1"):
        if getattr(train, name) != getattr(usual, name):
            keys[name] = getattr(train, name)
    tuning = train.tuning._asdict() | {"betas": [train.tuning.beta1, train.tuning.beta2]}
    keys |= {name: tuning[name] for name in train.rule.settings if name in tuning}
    if train.freeze:
        keys["freeze"] = list(train.freeze)
    return keys
