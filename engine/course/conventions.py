"""Everything that a student must be told to work a problem, as books differ on most of it."""

from collections.abc import Iterator
from typing import NamedTuple

from ..common.errors import counted, listed
from ..common.formulas import as_written, names_in
from ..common.numbers import MINUS, typed
from ..model.parts import Layer, Training
from ..model.scenario import Scenario

_ERROR = "error = target − out"


class Convention(NamedTuple):
    topic: str
    text: str


def given(value: float) -> str:
    """A number of the question, with all its digits."""
    return typed(value).replace("e-0", "e-").replace("-", MINUS)


def conventions_of(problem: Scenario) -> list[Convention]:
    conventions = []
    if problem.features:
        formulas = (f"{name} = {as_written(feature.text)}" for name, feature in problem.features.items())
        conventions.append(Convention("Features", f"These are inputs too: {'; '.join(formulas)}."))
    conventions += [*_of_layers(problem), Convention("Loss", _loss(problem))]
    if not problem.train.is_forward_only:
        conventions += [
            Convention("Signal", _signal(problem)),
            Convention("Gradient", " ".join(_gradient(problem))),
            Convention("Update", "\n".join(_update(problem.train))),
            *_of_what_moves(problem),
        ]
    return [*conventions, Convention("Decimals", decimals_asked(problem))]


def in_brief(problem: Scenario, *, with_signal: bool) -> Iterator[str]:
    """The same conventions as reminders, for a screen that shows the formulas on request."""
    train = problem.train
    if problem.layout.is_perceptron:
        yield "the perceptron rule"
    else:
        yield f"loss E: {train.objective.words}"
        if train.optimizer != "sgd" or train.rule.state:
            yield train.rule.title
    yield _ERROR
    if with_signal:
        yield "signal = −∂E/∂net"
    if thresholds := [layer for layer in problem.layers if layer.function.is_threshold]:
        yield f"a net of 0 {'fires' if thresholds[0].fires_at_zero else 'rests'}"
    if problem.batch > 1:
        yield "the rows are averaged" if train.reduce == "mean" else "the rows are summed"
    if train.decay:
        yield f"decay {_decayed(train)}"
    if train.l1:
        yield "l1 for weights only"


def decimals_asked(problem: Scenario) -> str:
    text = (
        f"Give each answer to {counted(problem.digits, 'decimal')}, or to fewer if it is exact. "
        "Rounding on the way is fine, if you keep at least as many."
    )
    if "v" in problem.train.rule.state:
        text += " As the rule divides by tiny numbers, keep as many significant digits from each grad on."
    return text


def _of_layers(problem: Scenario) -> Iterator[Convention]:
    """Layers that follow the same rules share an entry."""
    units_by_text: dict[str, list[str]] = {}
    for layer in problem.layers:
        text = f"{_net(layer)}\n{_activation(layer, learns=not problem.train.is_forward_only)}"
        units_by_text.setdefault(text, []).extend(layer.units)
    for text, units in units_by_text.items():
        yield Convention(", ".join(units), text)


def _net(layer: Layer) -> str:
    if layer.bias is None:
        return "net = Σ weight × input, with no bias."
    term, word = ("− θ", "threshold θ (theta)") if layer.threshold else ("+ b", "bias b")
    if layer.shared_bias and len(layer.units) > 1:
        return f"net = Σ weight × input {term}, where a layer's units share one {word}."
    return f"net = Σ weight × input {term}, with the unit's {word}."


def _activation(layer: Layer, learns: bool) -> str:
    function = layer.function
    if function.is_threshold:
        at_a_tie = function.high if layer.fires_at_zero else function.low
        return (
            f"out = {given(function.high)} if net > 0, and {given(function.low)} if net < 0. "
            f"At a net of exactly 0, out = {given(at_a_tie)}."
        )
    formula = "exp(net) / Σ exp(net)" if function.sums_to_one else as_written(function.formula)
    slope = as_written(function.slope)
    if layer.gain != 1:
        gained = f"({given(layer.gain)} × net)"
        formula = formula.replace("net", gained).replace(f"({gained})", gained)
        slope = f"{given(layer.gain)} × ({slope.replace('net', gained)})"
    text = f"{function.name}: out = {formula}"
    if function.sums_to_one:
        return f"{text}, with the sum over the layer."
    if learns:
        text += f"\nIts slope: ∂out/∂net = {slope}"
    if "Φ" in formula:
        text += "\nΦ is the standard normal distribution function, and φ its density"
    return text


def _loss(problem: Scenario) -> str:
    objective = problem.train.objective
    if not objective.is_cross_entropy:
        formula = f"{objective.words}, over the outputs"
    elif problem.layers[-1].function.sums_to_one:
        formula = "−Σ target × ln(out), over the outputs"
    else:
        formula = "−Σ (target × ln(out) + (1 − target) × ln(1 − out)), over the outputs"
    text = f"{_ERROR}. A row's loss is {formula}."
    if problem.batch > 1:
        return (
            f"{text} The loss E is the {problem.train.reduce} of the rows' losses. "
            "All rows use the starting weights. A name that ends in :2 is a value of row 2."
        )
    return f"{text} That is the loss E, with the starting weights."


def _signal(problem: Scenario) -> str:
    if problem.layout.is_perceptron:
        return "By the perceptron rule, signal = target − out, with no slope."
    loss = "(its row's loss)" if problem.batch > 1 else "E"
    text = f"A unit's signal is −∂{loss}/∂net. Mind the minus: many books' δ has the other sign."
    if len(problem.layers) > 1:
        text += " Signals go back through the starting weights, before any has changed."
    return text


def _gradient(problem: Scenario) -> Iterator[str]:
    train = problem.train
    of_rows = f"the {train.reduce} over the rows of " if problem.batch > 1 else ""
    yield f"A weight's grad is {of_rows}−signal × input, with the signal of the unit that it enters."
    layout = problem.layout
    biased = [block.layer for block in layout.blocks if block.matrix(layout.free)[-1].any()]
    if any(not layer.threshold for layer in biased):
        yield "A bias's input is 1."
    if any(layer.threshold for layer in biased):
        yield "A threshold's input is −1."
    if any(layer.shared_bias and len(layer.units) > 1 for layer in biased):
        yield "One that is shared takes the sum over its units."
    if train.decay_in_gradient(is_bias=False):
        yield f"Then add the decay, {given(train.decay)} × w, {_decayed(train)}."
    if train.l1:
        yield f"Then add {given(train.l1)} × sign(w), for weights only."
    if train.decay_in_gradient(is_bias=False) or train.l1:
        yield "The loss E holds no penalty."


def _decayed(train: Training) -> str:
    return "for biases and thresholds too" if train.decay_biases else "for weights only"


def _update(train: Training) -> Iterator[str]:
    formulas = {formula.name: formula.text for formula in train.rule.formulas}
    if not (train.rule.state or train.momentum or train.dampening):
        formulas = {"delta": "-rate * grad"}
    steps = [f"{name} = {as_written(text).replace('==', '=')}" for name, text in formulas.items()]
    yield f"One update by {train.rule.title}, for each w:"
    yield from steps
    yield "new w = w + delta"
    used = {name for text in formulas.values() for name in names_in(text)}
    settings = {"rate": train.rate, "momentum": train.momentum, "dampening": train.dampening}
    settings |= train.tuning._asdict() | {"decay": train.decay, "t": 1}
    settings |= dict.fromkeys(("previous_m", "previous_v", "previous_delta"), 0)
    values = [f"{name} = {given(value)}" for name, value in settings.items() if name in used]
    yield f"Here {listed(values, most=len(settings))}."
    if train.rule.has_own_decay:
        yield f"The decay is {_decayed(train)}."


def _of_what_moves(problem: Scenario) -> Iterator[Convention]:
    layout = problem.layout
    frozen = [each.name for each in layout.parameters() if not layout.free[each.at]]
    if frozen:
        names = listed(frozen, most=len(frozen))
        yield Convention("Frozen", f"These keep their values: {names}. All others are updated.")
    elif any(each.is_bias for each in layout.parameters()):
        yield Convention("Biases", "Each bias or threshold is updated once, by the same rule as a weight.")
