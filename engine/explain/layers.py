"""The formulas of one row in matrix notation: each layer's z, a and δ, and the loss."""

from dataclasses import dataclass

import numpy as np

from ..kernel.memory import ROW_LOSS
from .arrays import column, inputs, of_layer, parts_of, targets, transposed, vector
from .terms import Known, Matrix, Operation, Symbol, Term, call, known, minus, product, symbol, total
from .units import ONE, Row


@dataclass(frozen=True)
class MatrixEquation:
    right: Term
    result: Matrix | Known  # its symbol stands on the left
    meaning: Symbol | None = None  # as in δ = ∂L/∂z
    is_minor: bool = False  # such as an optimiser's m and v, which a small pane may put off


def dot(left: Term, right: Term) -> Term:
    return Operation("·", (left, right))


def cellwise(left: Term, right: Term) -> Term:
    return Operation("⊙", (left, right))


def by_loss(name: Symbol) -> Symbol:
    return Symbol(f"∂L/∂{name.text}", rf"\frac{{\partial L}}{{\partial {name.latex}}}")


def forward(row: Row, layer: int) -> list[MatrixEquation]:
    """z = W · a + b, and a = f(z)."""
    weights, *biases = parts_of(row.layout.blocks, layer)
    terms = [dot(weights.matrix(row.weights), inputs(row, layer))]
    for part in biases:
        bias = part.matrix(row.weights)
        for_each_unit = Matrix(np.broadcast_to(bias.cells, (part.block.units, 1)), bias.symbol)
        terms.append(minus(for_each_unit) if part.is_threshold else for_each_unit)
    net = vector(row, "net", layer)
    activation = weights.block.layer.activation
    gained = product(row.gain(layer), net)
    return [
        MatrixEquation(total(*terms), net),
        MatrixEquation(
            gained if activation == "linear" else call(activation, gained), vector(row, "out", layer)
        ),
    ]


def _miss(row: Row) -> Term:
    return total(vector(row, "out", row.last), minus(targets(row)))


def loss(row: Row, name: str) -> MatrixEquation:
    result = known(symbol(name), row.section("about_row")[ROW_LOSS])
    if row.objective.is_cross_entropy:
        return MatrixEquation(minus(call("sum", _log_likelihoods(row))), result)
    return MatrixEquation(row.scaled_to_the_loss(call("sum", call("²", _miss(row)))), result)


def _log_likelihoods(row: Row) -> Term:
    out = vector(row, "out", row.last)
    wanted = targets(row)
    of_yes = cellwise(wanted, call("ln", out))
    if row.layout.blocks[-1].layer.function.sums_to_one:
        return of_yes
    return total(of_yes, cellwise(total(ONE, minus(wanted)), call("ln", total(ONE, minus(out)))))


def backward(row: Row, layer: int) -> MatrixEquation:
    """δ, from the targets or from the layer above."""
    if layer < row.last:
        above = parts_of(row.layout.blocks, layer + 1)[0].matrix(row.weights)
        formula = _through_slope(row, layer, dot(transposed(above), vector(row, "signal", layer + 1)))
    elif row.has_chain(layer):
        formula = _through_slope(row, layer, product(Known(row.network.error_scale), _miss(row)))
    else:
        formula = product(row.gain(layer), _without_slope(row))
    meaning = None if row.layout.is_perceptron else by_loss(of_layer("z", layer))
    return MatrixEquation(formula, vector(row, "signal", layer), meaning)


def _through_slope(row: Row, layer: int, pull: Term) -> Term:
    block = row.layout.blocks[layer]
    if block.layer.activation == "linear" and block.layer.gain == 1:
        return pull
    net = of_layer("z", layer)
    name = Symbol(f"f′({net.text})", f"f'({net.latex})")
    return cellwise(pull, column(row.section("slope")[block.nodes], name))


def _without_slope(row: Row) -> Term:
    """A perceptron has none, cross-entropy cancels it, and under softmax each a depends on every z."""
    if not row.layout.blocks[-1].layer.function.sums_to_one:
        return _miss(row)
    out = vector(row, "out", row.last)
    if not row.objective.is_cross_entropy:
        shared = call("sum", cellwise(_miss(row), out))
        return product(Known(row.network.error_scale), cellwise(out, total(_miss(row), minus(shared))))
    if row.section("target").sum() == 1:
        return _miss(row)
    return total(product(call("sum", targets(row)), out), minus(targets(row)))
