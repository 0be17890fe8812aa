"""The formulas of one weight, bias or threshold: its gradient, its delta, and why it moved or stayed."""

import numpy as np

from ..common.arrays import Floats
from ..model.layout import Parameter
from ..run.unchanged import REASONS
from ..run.update import Update
from .terms import (
    Equation,
    Known,
    Term,
    change,
    derivative,
    known,
    minus,
    over,
    product,
    shown_of,
    symbol,
    total,
    with_rest,
)
from .units import ONE, Row


def shares(update: Update, parameter: Parameter, rows: int) -> Floats:
    """What each of the first rows of the batch adds to a gradient."""
    layout = update.layout
    block = layout.blocks[parameter.layer]
    units = np.r_[block.nodes] if parameter.unit is None else np.array([block.first_unit + parameter.unit])
    source = block.first_unit - 1 if parameter.source is None else block.first_input + parameter.source
    cells = np.r_[layout.sections["out"].start + source, layout.sections["signal"].start + units]
    table = update.before.inspect(update.rows[:rows], cells)
    return np.asarray(-parameter.sign * (table[:, 1:] * table[:, :1]).sum(axis=1) + 0.0)


def chain(row: Row, parameter: Parameter) -> Term:
    """One row's gradient, by the chain rule."""
    layer, unit = parameter.layer, parameter.unit
    block = row.layout.blocks[layer]
    source = parameter.sign if parameter.source is None else row.source(layer, parameter.source).value
    last_link = known(derivative("net", parameter.name), source)
    slopes = -row.section("signal")[block.nodes] + 0.0
    if unit is None:
        terms = [
            known(derivative("E", f"net_{block.layer.units[k]}"), slopes[k]) for k in shown_of(block.units)
        ]
        return product(total(*with_rest(terms, slopes.tolist())), last_link)
    if row.layout.is_perceptron:
        factor = Known(parameter.sign) if parameter.source is None else row.source(layer, parameter.source)
        return minus(product(row.value("error", layer, unit), factor))
    if not row.has_chain(layer):
        return product(known(derivative("E", "net"), slopes[unit]), last_link)
    pull, slope = row.pull(layer, unit).result, row.slope(layer, unit).result
    return product(known(derivative("E", "out"), pull), known(derivative("out", "net"), slope), last_link)


def gradient_symbol(update: Update, parameter: Parameter) -> Known:
    """A perceptron's has no loss behind it, and with decay it is more than ∂E/∂w."""
    is_derivative = not update.layout.is_perceptron and not (
        update.scenario.train.decay and parameter.source is not None
    )
    name = derivative("E", parameter.name) if is_derivative else symbol(f"grad_{parameter.name}")
    return known(name, update[f"grad_{parameter.name}"])


def share(update: Update, row: Row, parameter: Parameter, place: int) -> list[Equation]:
    """A row's share of a batch's gradient, and the sum so far."""
    parts = shares(update, parameter, place + 1)
    own = Equation(symbol(f"row {update.rows[place] + 1}'s share"), chain(row, parameter), float(parts[-1]))
    so_far = total(known("earlier rows", parts[:-1].sum()), own.value)
    return [own, Equation(symbol("sum so far"), so_far, float(parts.sum()))] if place else [own]


def gradient(update: Update, row: Row, parameter: Parameter) -> Equation:
    train, rows = update.scenario.train, len(update.rows)
    formula = chain(row, parameter)
    if rows > 1:
        parts = shares(update, parameter, rows)
        terms = [known(f"row {update.rows[k] + 1}'s share", parts[k]) for k in shown_of(rows)]
        formula = over(
            total(*with_rest(terms, parts.tolist())), Known(float(rows)) if train.reduce == "mean" else ONE
        )
    if train.decay and parameter.source is not None:
        formula = total(
            formula,
            product(known("decay", train.decay), known(parameter.name, update.start_value(parameter))),
        )
    result = gradient_symbol(update, parameter)
    return Equation(result.symbol or symbol("grad"), formula, result.value)


def follows_delta_rule(update: Update) -> bool:
    """Whether Δw = rate × error × input is the whole story."""
    network, layers = update.era.network, update.scenario.layers
    is_direct = layers[0].activation in ("linear", "step", "sign") and network.error_scale == 1
    has_extras = network.batch > 1 or network.momentum or network.decay or update.scenario.train.dampening
    return len(layers) == 1 and is_direct and not has_extras and not layers[0].shared_bias


def delta(update: Update, row: Row, parameter: Parameter) -> Equation:
    train, name = update.scenario.train, parameter.name
    rate = known("rate", train.rate)
    formula: Term
    if not update.layout.free[parameter.at]:
        formula = Known(0.0)
    elif follows_delta_rule(update):
        error = row.value("error", 0, parameter.unit or 0)
        error = known("error", error.value) if len(update.layout.outputs) == 1 else error
        formula = product(rate, error, ONE if parameter.source is None else row.source(0, parameter.source))
        formula = formula if parameter.sign > 0 else minus(formula)
    else:
        damping = total(ONE, minus(known("dampening", train.dampening))) if train.dampening else ONE
        formula = minus(product(rate, damping, gradient_symbol(update, parameter)))
        if update.deltas_before is not None:
            previous = known(
                change(name, "previous "), update.deltas_before[parameter.at] * parameter.sign + 0.0
            )
            formula = total(product(known("momentum", train.momentum), previous), formula)
    return Equation(change(name), formula, update[f"delta_{name}"])


def new_value(update: Update, parameter: Parameter) -> Equation:
    name = parameter.name
    formula = total(known(name, update.start_value(parameter)), known(change(name), update[f"delta_{name}"]))
    return Equation(symbol(f"new {name}"), formula, update[name])


def remark(update: Update, parameter: Parameter) -> str:
    """Why it did not move, or why it moved although its input is 0."""
    block, reason = update.layout.blocks[parameter.layer], REASONS[update.reasons[parameter.number]]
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
        }[reason]  # fmt: skip
    network = update.era.network
    if source and update.number and (network.momentum or network.decay):
        cell = update.layout.sections["out"].start + block.first_input + (parameter.source or 0)
        if update.cells[cell] == 0 and (
            len(update.rows) == 1 or not update.before.inspect(update.rows, np.array([cell])).any()
        ):
            has_momentum = update.deltas_before is not None and update.deltas_before[parameter.at] != 0
            movers = ["momentum"] * bool(has_momentum) + ["decay"] * bool(
                network.decay and update.start_value(parameter)
            )
            return f"{source} is 0, but {' and '.join(movers)} {'move' if len(movers) > 1 else 'moves'} it"
    return ""
