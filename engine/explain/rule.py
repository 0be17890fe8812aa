"""The formulas of the update rule, from one parameter's gradient to its step."""

import numpy as np

from ..common.arrays import without_negative_zero
from ..common.formulas import evaluate, parsed
from ..model.layout import Parameter
from ..run.update import Update
from .declared import ZERO, term_of
from .equation import Equation
from .terms import Known, Symbol, change, known, latex_text, setting, symbol

_GREEK = {
    "beta1": Symbol("β1", r"\beta_1"),
    "beta2": Symbol("β2", r"\beta_2"),
    "alpha": Symbol("α", r"\alpha"),  # noqa: RUF001
    "eps": Symbol("ε", r"\epsilon"),
}


def rule_equations(update: Update, parameter: Parameter, gradient: Known) -> dict[str, Equation]:
    """Each of the optimiser's calculations, by its name. The last is "delta"."""
    train = update.scenario.train
    name = parameter.name
    quantities = _quantities(update, parameter) | {"grad": gradient}
    equations = {}
    for formula in train.rule.formulas:
        values = {each: np.float64(quantity.value) for each, quantity in quantities.items()}
        if formula.name == "delta" or formula.name in train.rule.state:
            result = update.own(formula.name, parameter)
        else:  # the kernel keeps no record of it
            result = float(evaluate(parsed(formula.text), values))
        left = change(name) if formula.name == "delta" else state_symbol(formula.name, name)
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
        left = change(name, "previous ") if kind == "delta" else state_symbol(kind, name, "previous ")
        value = earlier[parameter.at] * parameter.sign_of(kind)
        quantities[f"previous_{kind}"] = known(left, without_negative_zero(value))
    return quantities


def state_symbol(kind: str, name: str, prefix: str = "") -> Symbol:
    letter = rf"\hat{{{kind[0]}}}" if kind.endswith("_hat") else kind
    return Symbol(f"{prefix}{kind}_{name}", f"{latex_text(prefix)}{letter}_{{{symbol(name).latex}}}")
