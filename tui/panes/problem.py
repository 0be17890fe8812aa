"""At the start there is no arithmetic to explain yet, so that pane states the problem."""

from itertools import groupby

from deltastep.engine.common.errors import counted
from deltastep.engine.common.numbers import brief
from deltastep.engine.facade import Scenario

from ..render.drawing import Drawing, Line, Span, cut, paragraph, wrap
from ..view.view import View

LABEL_WIDTH = 9
SETTING_DIGITS = 6
MOST_LAYERS_NAMED = 4


def draw(view: View, width: int, height: int) -> Drawing:
    scenario = view.scenario
    facts = {"network": _network(scenario), "loss": _loss(scenario), "rate": _rate(scenario)}
    room = width - LABEL_WIDTH
    lines: list[Line] = []
    for place, (label, text) in enumerate(facts.items(), 1):
        spare = height - len(lines) - (len(facts) - place)
        parts = wrap(text, room)
        parts = parts if len(parts) <= spare else [cut(text, room)]
        lines += [
            [Span((label if not row else "").ljust(LABEL_WIDTH), "dim"), Span(part)]
            for row, part in enumerate(parts)
        ]
    hint = "↑ and ↓ select a weight."
    if view.status.has_a_tour and not view.status.stop:
        hint = f"PgDn starts a tour. {hint}"
    hint_lines = paragraph(hint, width)
    if len(lines) + len(hint_lines) < height:
        lines.append([])
    if len(lines) + len(hint_lines) > height:
        hint_lines = paragraph(hint.partition(" ↑")[0], width)
    return Drawing("The problem", lines + hint_lines)


def _network(scenario: Scenario) -> str:
    layers = [f"{len(layer.units):,} {layer.activation}" for layer in scenario.layers]
    if len(layers) > MOST_LAYERS_NAMED:
        counts = ((text, len(list(alike))) for text, alike in groupby(layers))
        layers = [text if count == 1 else f"{count} layers of {text}" for text, count in counts]
    return " → ".join([counted(len(scenario.inputs), "input"), *layers])


def _loss(scenario: Scenario) -> str:
    if scenario.layout.is_perceptron:
        return "none: the perceptron rule follows the error"
    return scenario.train.objective.words


def _rate(scenario: Scenario) -> str:
    train = scenario.train
    if train.is_forward_only:
        return "0, so nothing learns"
    parts = [brief(train.rate, SETTING_DIGITS)]
    if train.optimizer != "sgd":
        parts.append(train.rule.title)
    settings = {"momentum": train.momentum, "decay": train.decay, "L1": train.l1}
    parts += [f"{name} {brief(value, SETTING_DIGITS)}" for name, value in settings.items() if value]
    if train.schedule:
        every, times = train.schedule
        parts.append(f"× {brief(times, SETTING_DIGITS)} every {counted(every, 'epoch')}")
    if len(scenario.data) > 1:
        parts.append(_batch(scenario))
    if "biases" in train.freeze:
        parts.append("biases frozen")
    return ", ".join(parts)


def _batch(scenario: Scenario) -> str:
    if scenario.batch == 1:
        return "one row at a time"
    rows = (
        "all rows at once" if scenario.batch == len(scenario.data) else f"{scenario.batch:,} rows at a time"
    )
    return f"{rows}, summed" if scenario.train.reduce == "sum" else rows
