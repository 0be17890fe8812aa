"""The formulas of one weight, bias or threshold: its gradient, its delta, and why it moved or stayed."""

from dataclasses import replace

import numpy as np

from ..analysis.readings import movers
from ..common.arrays import Floats, without_negative_zero
from ..common.errors import listed
from ..model.layout import Parameter
from ..run.unchanged import REASONS
from ..run.update import Update
from .equation import Equation
from .rule import has_penalty, rule_equations, rule_symbol, with_penalties
from .terms import (
    Known,
    Term,
    derivative,
    known,
    minus,
    over,
    product,
    setting,
    shown_of,
    symbol,
    total,
    with_rest,
)
from .units import ONE, Row

_NOISE = 1e-12  # beside numbers near 1, less than this is what the computer's rounding has left
_M_IN_WORDS = "m, the mean of its earlier gradients,"


def shares(update: Update, parameter: Parameter, rows: int) -> Floats:
    """What each of the first rows of the batch adds to a gradient."""
    layout = update.layout
    block = layout.blocks[parameter.layer]
    units = np.r_[block.nodes] if parameter.unit is None else np.array([block.first_unit + parameter.unit])
    source = block.first_unit - 1 if parameter.source is None else block.first_input + parameter.source
    cells = np.r_[layout.sections["out"].start + source, layout.sections["signal"].start + units]
    table = update.before.inspect(update.rows[:rows], cells)
    return np.asarray(without_negative_zero(-parameter.sign * (table[:, 1:] * table[:, :1]).sum(axis=1)))


def chain(row: Row, parameter: Parameter) -> Term:
    """One row's gradient, by the chain rule."""
    layer = parameter.layer
    unit = parameter.unit
    block = row.layout.blocks[layer]
    source = parameter.sign if parameter.source is None else row.source(layer, parameter.source).value
    last_link = known(derivative("net", parameter.name), source)
    slopes = without_negative_zero(-row.section("signal")[block.nodes])
    if unit is None:
        terms = [
            known(derivative("E", f"net_{block.layer.units[place]}"), slopes[place])
            for place in shown_of(block.units)
        ]
        return product(total(*with_rest(terms, slopes.tolist())), last_link)
    if row.layout.is_perceptron and layer == row.last:
        factor = Known(parameter.sign) if parameter.source is None else row.source(layer, parameter.source)
        return minus(product(row.value("error", layer, unit), factor))
    if not row.has_chain(layer):
        return product(known(derivative("E", "net"), slopes[unit]), last_link)
    pull = row.pull(layer, unit).result
    slope = row.slope(layer, unit).result
    return product(known(derivative("E", "out"), pull), known(derivative("out", "net"), slope), last_link)


def gradient_symbol(update: Update, parameter: Parameter) -> Known:
    """A perceptron's has no loss behind it, and with decay it is more than ∂E/∂w."""
    train = update.scenario.train
    is_derivative = not update.layout.is_perceptron and not has_penalty(train, parameter.is_bias)
    name = derivative("E", parameter.name) if is_derivative else symbol(f"grad_{parameter.name}")
    return known(name, update[f"grad_{parameter.name}"])


def share(update: Update, row: Row, parameter: Parameter, place: int) -> list[Equation]:
    """A row's share of a batch's gradient, and the sum so far."""
    parts = shares(update, parameter, place + 1)
    own = Equation(symbol(f"row {update.rows[place] + 1}'s share"), chain(row, parameter), float(parts[-1]))
    so_far = total(known("earlier rows", parts[:-1].sum()), own.value)
    return [own, Equation(symbol("sum so far"), so_far, float(parts.sum()))] if place else [own]


def gradient(update: Update, row: Row, parameter: Parameter) -> Equation:
    train = update.scenario.train
    rows = len(update.rows)
    formula = chain(row, parameter)
    if rows > 1:
        parts = shares(update, parameter, rows)
        terms = [known(f"row {update.rows[place] + 1}'s share", parts[place]) for place in shown_of(rows)]
        formula = over(
            total(*with_rest(terms, parts.tolist())), Known(float(rows)) if train.reduce == "mean" else ONE
        )
    weight = known(parameter.name, update.start_value(parameter))
    formula = with_penalties(formula, weight, train, parameter.is_bias)
    result = gradient_symbol(update, parameter)
    return Equation(result.symbol or symbol("grad"), formula, result.value)


def has_the_error_as_signal(update: Update) -> bool:
    """Whether the output's signal is target − out, with no slope and no factor."""
    layer = update.scenario.layers[-1]
    has_no_slope = (layer.activation == "linear" and layer.gain == 1) or layer.function.is_threshold
    has_no_factor = update.era.network.error_scale == 1 and update.scenario.train.objective.pull == "error"
    return has_no_slope and has_no_factor


def follows_delta_rule(update: Update) -> bool:
    """Whether Δw = rate × error × input is the whole story."""
    scenario = update.scenario
    is_plain = replace(scenario.train, schedule=None).is_plain and not scenario.train.dampening
    has_one_term = len(scenario.layers) == 1 and scenario.batch == 1 and not scenario.layers[0].shared_bias
    return is_plain and has_one_term and has_the_error_as_signal(update)


def noise_of(update: Update, digits: int) -> float:
    """The size below which a number is as good as 0. Tiny data, tiny weights and many digits lower it."""
    inputs = update.section("out")[: len(update.layout.inputs)]
    scales = [float(np.abs(values).max()) or 1.0 for values in (inputs, update.weights_before)]
    return min(_NOISE * min(1.0, *scales), 10.0**-digits)


def rule(update: Update, row: Row, parameter: Parameter) -> dict[str, Equation]:
    """The calculations from the gradient to the step, by their names."""
    equations = rule_equations(update, parameter, gradient_symbol(update, parameter))
    if not update.layout.free[parameter.at] or update.scenario.train.is_forward_only:
        equations["delta"] = replace(equations["delta"], right=Known(0.0))
    elif follows_delta_rule(update):
        equations["delta"] = replace(equations["delta"], right=_delta_rule(update, row, parameter))
    return equations


def _delta_rule(update: Update, row: Row, parameter: Parameter) -> Term:
    error = row.value("error", 0, parameter.unit or 0)
    if len(update.layout.outputs) == 1:
        error = known("error", error.value)
    source = ONE if parameter.source is None else row.source(0, parameter.source)
    formula = product(setting("rate", update.rate), error, source)
    return formula if parameter.sign > 0 else minus(formula)


def plain_gradient(update: Update, row: Row, parameter: Parameter) -> Equation:
    """Under the delta rule, with no derivative in it."""
    source = ONE if parameter.source is None else row.source(0, parameter.source)
    formula = product(row.value("error", 0, parameter.unit or 0), source)
    name = f"grad_{parameter.name}"
    return Equation(symbol(name), minus(formula) if parameter.sign > 0 else formula, update[name])


def new_value(update: Update, parameter: Parameter) -> Equation:
    name = parameter.name
    delta = known(rule_symbol("delta", symbol(name)), update[f"delta_{name}"])
    formula = total(known(name, update.start_value(parameter)), delta)
    return Equation(symbol(f"new {name}"), formula, update[name])


def remark(update: Update, parameter: Parameter) -> str:
    """Why it did not move, or why it moved although its input is 0."""
    block = update.layout.blocks[parameter.layer]
    reason = REASONS[update.reasons[parameter.number]]
    unit = "its layer" if parameter.unit is None else block.layer.units[parameter.unit]
    source = "" if parameter.source is None else block.sources[parameter.source]
    always = " on every row" if len(update.rows) > 1 else ""
    if reason:
        return "unchanged: " + {
            "frozen": "frozen",
            "zero_input": f"{source} is 0{always}",
            "zero_error": f"the error is 0{always}",
            "flat_activation": f"{unit} has slope 0",
            "no_signal": f"no signal to {unit}",
            "cancelled": "its terms cancel",
            "too_small": "lost in rounding",
            "zero_rate": "the rate is 0",
        }[reason]  # fmt: skip
    causes = movers(update, parameter) if source and update.number else []
    if causes and _has_zero_input(update, parameter):
        words = [_M_IN_WORDS if cause == "m" else cause for cause in causes]
        return f"{source} is 0, but {listed(words)} {'move' if len(words) > 1 else 'moves'} it"
    return ""


def _has_zero_input(update: Update, parameter: Parameter) -> bool:
    """On every row of the update."""
    block = update.layout.blocks[parameter.layer]
    cell = update.layout.sections["out"].start + block.first_input + (parameter.source or 0)
    if update.cells[cell] != 0:
        return False
    return len(update.rows) == 1 or not update.before.inspect(update.rows, np.array([cell])).any()
