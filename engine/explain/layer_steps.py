"""The formulas of a layer's W or b in matrix notation: its gradient, and its step."""

import numpy as np

from ..common.formulas import evaluate, parsed
from ..run.update import Update
from .arrays import Part, inputs, transposed, vector
from .declared import term_of
from .layers import MatrixEquation, cellwise, dot
from .rule import rule_settings, rule_symbol, with_penalties
from .terms import (
    Known,
    Matrix,
    Operation,
    Symbol,
    Term,
    call,
    minus,
    over,
    total,
    with_word,
)
from .units import Row

_FREE = Symbol("free", r"\text{free}")  # 1 where training may move a parameter, and 0 where it is frozen


def _nabla(part: Part) -> Symbol:
    return Symbol(f"∇{part.symbol.text}", rf"\nabla {part.symbol.latex}")


def _from_deltas(part: Part, deltas: Matrix, taken: Matrix) -> Term:
    """Both have a column for each row of data, so that a product adds the rows up."""
    rows = deltas.cells.shape[1]
    if not part.is_bias:
        return dot(deltas, transposed(taken))
    formula: Term = deltas
    if part.is_shared:
        formula = call("sum", deltas)
    elif rows > 1:
        formula = dot(deltas, Matrix(np.ones((rows, 1)), Symbol("1", r"\mathbf{1}")))
    return minus(formula) if part.is_threshold else formula


def share(row: Row, part: Part) -> MatrixEquation:
    """What one row adds to a batch's gradient. The kernel keeps no record of it."""
    deltas = vector(row, "signal", part.layer)
    taken = inputs(row, part.layer)
    cells = deltas.cells if part.is_bias else deltas.cells @ taken.cells.T
    if part.is_shared:
        cells = cells.sum(keepdims=True)
    result = Matrix(-cells if part.is_threshold else cells, with_word("share of", _nabla(part)))
    return MatrixEquation(_from_deltas(part, deltas, taken), result)


def factors(update: Update, row: Row, layer: int) -> tuple[Matrix, Matrix]:
    """A layer's δ and its inputs, with a column for each row of the update."""
    deltas = vector(row, "signal", layer)
    taken = inputs(row, layer)
    if len(update.rows) == 1:
        return deltas, taken
    block = update.layout.blocks[layer]
    sections = update.layout.sections
    cells = np.r_[
        sections["signal"].start + np.r_[block.nodes], sections["out"].start + np.r_[block.input_nodes][:-1]
    ]
    table = update.before.inspect(update.rows, cells).T
    return Matrix(-table[: block.units], deltas.symbol), Matrix(table[block.units :], taken.symbol)


def gradient(update: Update, part: Part, deltas: Matrix, taken: Matrix) -> MatrixEquation:
    """∇W = δ · aᵀ, and ∇b = δ."""
    train = update.scenario.train
    formula = _from_deltas(part, deltas, taken)
    if train.reduce == "mean":
        formula = over(formula, Known(float(len(update.rows))))
    formula = with_penalties(formula, part.matrix(update.weights_before), train, part.is_bias)
    return MatrixEquation(formula, part.matrix(update.section("grad"), _nabla(part)))


def free_cells(update: Update, part: Part) -> Matrix:
    return part.matrix(update.layout.free.astype(float), _FREE, is_signed=False)


def step(update: Update, part: Part) -> list[MatrixEquation]:
    """The optimiser's calculations, each cell by cell, and then the new values."""
    *earlier, delta = _rule(update, part)
    free = free_cells(update, part)
    before = part.matrix(update.weights_before)
    after = part.matrix(update.section("weight"), with_word("new", part.symbol))
    if not free.cells.any():
        return [MatrixEquation(before, after)]
    if not free.cells.all():
        delta = MatrixEquation(cellwise(free, delta.right), delta.result)
    elif not earlier and isinstance(delta.right, Operation) and delta.right.kind == "−":
        return [MatrixEquation(total(before, delta.right), after)]  # W − rate × ∇W
    return [*earlier, delta, MatrixEquation(total(before, delta.result), after)]


def _rule(update: Update, part: Part) -> list[MatrixEquation]:
    rule = update.scenario.train.rule
    quantities: dict[str, Known | Matrix] = {**rule_settings(update, part.is_bias)}
    quantities["w"] = part.matrix(update.weights_before)
    quantities["grad"] = part.matrix(update.section("grad"), _nabla(part))

    for kind, earlier in update.previous.items():
        name = with_word("previous", rule_symbol(kind, part.symbol))
        quantities[f"previous_{kind}"] = part.matrix(earlier, name, is_signed=kind != "v")
    settings = {name: each.value for name, each in quantities.items() if isinstance(each, Known)}
    equations = []
    for formula in rule.formulas:
        kind = formula.name
        left = rule_symbol(kind, part.symbol)
        if kind == "delta" or kind in rule.state:
            result = part.matrix(update.section(kind), left, is_signed=kind != "v")
        else:  # the kernel keeps no record of it
            arrays = {name: each.cells for name, each in quantities.items() if isinstance(each, Matrix)}
            result = Matrix(evaluate(parsed(formula.text), settings | arrays), left)
        right = term_of(formula.text, quantities, settings)
        equations.append(MatrixEquation(right, result, is_minor=kind != "delta"))
        quantities[kind] = result
    return equations
