"""The formulas of the update rule, from one parameter's penalties to its step."""

import numpy as np

from ..common.arrays import without_negative_zero
from ..common.formulas import evaluate, parsed
from ..model.layout import Parameter
from ..model.parts import Training
from ..run.update import Update
from .declared import ZERO, term_of
from .equation import Equation
from .terms import (
    Known,
    Symbol,
    Term,
    call,
    known,
    product,
    setting,
    symbol,
    total,
    with_word,
)

_L1 = Symbol("l1", r"\text{l1}")
_GREEK = {
    "beta1": Symbol("β1", r"\beta_1"),
    "beta2": Symbol("β2", r"\beta_2"),
    "alpha": Symbol("α", r"\alpha"),  # noqa: RUF001
    "eps": Symbol("ε", r"\epsilon"),
}


def rule_equations(update: Update, parameter: Parameter, gradient: Known) -> dict[str, Equation]:
    """Each of the optimiser's calculations, by its name. The last is "delta"."""
    train = update.scenario.train
    quantities = _quantities(update, parameter) | {"grad": gradient}
    equations = {}
    for formula in train.rule.formulas:
        values = {each: np.float64(quantity.value) for each, quantity in quantities.items()}
        if formula.name == "delta" or formula.name in train.rule.state:
            result = update.own(formula.name, parameter)
        else:  # the kernel keeps no record of it
            result = float(evaluate(parsed(formula.text), values))
        left = rule_symbol(formula.name, symbol(parameter.name))
        equations[formula.name] = Equation(left, term_of(formula.text, quantities, values), result)
        quantities[formula.name] = equations[formula.name].value
    return equations


def rule_settings(update: Update, is_bias: bool) -> dict[str, Known]:
    """The quantities of the rule that are the same for every weight, or for every bias."""
    train = update.scenario.train
    tuning = train.tuning._asdict()
    quantities = {key: setting(_GREEK.get(key, key), value) for key, value in tuning.items()}
    quantities["rate"] = setting("rate", update.rate)
    quantities["t"] = known("t", update.number)
    # A setting that is off stays out of the formula.
    switches = {"momentum": train.momentum, "dampening": train.dampening, "decay": train.decay_of(is_bias)}
    quantities |= {key: setting(key, value) if value else ZERO for key, value in switches.items()}
    quantities["previous_delta"] = ZERO
    return quantities


def _quantities(update: Update, parameter: Parameter) -> dict[str, Known]:
    name = parameter.name
    quantities = rule_settings(update, parameter.is_bias)
    quantities["w"] = known(name, update.start_value(parameter))
    for kind, earlier in update.previous.items():
        left = with_word("previous", rule_symbol(kind, symbol(name)))
        value = earlier[parameter.at] * parameter.sign_of(kind)
        quantities[f"previous_{kind}"] = known(left, without_negative_zero(value))
    return quantities


def rule_symbol(kind: str, owner: Symbol) -> Symbol:
    """Δw1, m_w1 or v_hat_W2: one of the rule's results, for a parameter or a matrix."""
    if kind == "delta":
        return Symbol(f"Δ{owner.text}", rf"\Delta {owner.latex}")
    letter = rf"\hat{{{kind[0]}}}" if kind.endswith("_hat") else kind
    return Symbol(f"{kind}_{owner.text}", f"{letter}_{{{owner.latex}}}")


def has_penalty(train: Training, is_bias: bool) -> bool:
    return bool(train.decay_in_gradient(is_bias) or train.l1_of(is_bias))


def with_penalties(gradient: Term, weight: Term, train: Training, is_bias: bool) -> Term:
    """gradient + decay × w + l1 × sgn(w), without the terms that are off."""
    if train.decay_in_gradient(is_bias):
        gradient = total(gradient, product(setting("decay", train.decay), weight))
    if train.l1_of(is_bias):
        gradient = total(gradient, product(setting(_L1, train.l1), call("sgn", weight)))
    return gradient
