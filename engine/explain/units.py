"""The formulas of one row: each unit's net, output, error and signal, and the loss.

Every result is read from the kernel's record. The formulas only show where it came from.
"""

from collections.abc import Callable

import numpy as np

from ..common.arrays import Floats, without_negative_zero
from ..common.formulas import evaluate, parsed
from ..kernel.memory import ROW_LOSS
from ..model.layout import Block
from ..run.update import Update
from .declared import term_of
from .equation import Equation
from .terms import (
    Known,
    Term,
    call,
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

ONE = Known(1.0)
LARGE_NET = 10  # beyond this, softmax is shown with the highest net taken from each
# An output that has all but rounded to 0 or 1 has no useful logarithm, so there the net stands in.
_NEARLY_ZERO = 1e-300
_NEARLY_ONE = 1 - 1e-6


class Row:
    """One row's pass through the network, before the update or `again` after it."""

    def __init__(self, update: Update, place: int, again: bool = False) -> None:
        self.layout = update.layout
        self.network = update.era.network
        self.scenario = update.scenario
        snapshot = update.after if again else update.before
        self.weights = snapshot.weights
        self.cells = update.cells
        if again or place < len(update.rows) - 1:
            row_cells = self.layout.row_cells
            self.cells = update.cells.copy()
            self.cells[row_cells] = snapshot.inspect(update.rows[place : place + 1], row_cells)[0]
        self.last = len(self.layout.blocks) - 1
        self.objective = update.scenario.train.objective

    def section(self, name: str) -> Floats:
        return self.cells[self.layout.sections[name]]

    def value(self, kind: str, layer: int, place: int) -> Known:
        block = self.layout.blocks[layer]
        index = place if kind in ("target", "error") else block.first_unit + place
        return known(f"{kind}_{block.layer.units[place]}", self.section(kind)[index])

    def source(self, layer: int, place: int) -> Known:
        """What a layer takes in at this place."""
        if layer > 0:
            return self.value("out", layer - 1, place)
        return known(self.layout.inputs[place], self.section("out")[place])

    def weight(self, layer: int, unit: int, source: int) -> Known:
        parameter = self.layout.weight(layer, unit, source)
        return known(parameter.name, self.weights[parameter.at])

    def _equation(self, kind: str, layer: int, place: int, formula: Term) -> Equation:
        result = self.value(kind, layer, place)
        return Equation(result.symbol or symbol(kind), formula, result.value)

    def net(self, layer: int, place: int) -> Equation:
        block = self.layout.blocks[layer]
        terms = [
            product(self.weight(layer, place, source), self.source(layer, source))
            for source in shown_of(len(block.sources))
        ]
        values = block.matrix(self.weights)[:-1, place] * self.section("out")[block.input_nodes][:-1]
        terms = with_rest(terms, values.tolist())
        if bias := self.layout.bias(layer, place):
            term = known(bias.name, without_negative_zero(self.weights[bias.at] * bias.sign))
            terms.append(term if bias.sign > 0 else minus(term))
        return self._equation("net", layer, place, total(*terms))

    def out(self, layer: int, place: int) -> Equation:
        block = self.layout.blocks[layer]
        if block.layer.function.sums_to_one:
            powers, all_powers = self._powers(block)
            return self._equation("out", layer, place, over(powers(place), all_powers))
        return self._equation("out", layer, place, self._declared(block.layer.function.formula, layer, place))

    def gain(self, layer: int) -> Known:
        gain = self.layout.blocks[layer].layer.gain
        return ONE if gain == 1 else setting("gain", gain)

    def _declared(self, formula: str, layer: int, place: int) -> Term:
        """One of an activation's formulas, in which the net stands for gain × net."""
        net = self.value("net", layer, place)
        out = self.value("out", layer, place)
        gain = self.gain(layer)
        values = {"net": gain.value * net.value, "out": out.value}
        return term_of(formula, {"net": product(gain, net), "out": out}, values)

    def _of_the_error(self, formula: str, place: int) -> Term:
        """One of a loss's formulas."""
        error = self.value("error", self.last, place)
        return term_of(formula, {"error": error}, {"error": error.value})

    def _powers(self, block: Block) -> tuple[Callable[[int], Term], Term]:
        """exp(net) for a softmax unit, and the sum over its layer. Large nets are shifted."""

        def power(place: int) -> Term:
            return call("exp", self._exponent(block, place))

        powers = np.exp(block.layer.gain * (self.section("net")[block.nodes] - self._shift(block)))
        return power, total(*with_rest([power(unit) for unit in shown_of(block.units)], powers.tolist()))

    def _shift(self, block: Block) -> float:
        nets = self.section("net")[block.nodes]
        return float(nets.max()) if block.layer.gain * np.abs(nets).max() > LARGE_NET else 0.0

    def _exponent(self, block: Block, place: int) -> Term:
        net = self.value("net", self.last, place)
        shift = self._shift(block)
        return product(self.gain(self.last), total(net, minus(known("highest net", shift))) if shift else net)

    def error(self, place: int) -> Equation:
        formula = total(self.value("target", self.last, place), minus(self.value("out", self.last, place)))
        return self._equation("error", self.last, place, formula)

    def loss(self, name: str) -> Equation:
        outputs = len(self.layout.outputs)
        result = float(self.section("about_row")[ROW_LOSS])
        if self.objective.is_cross_entropy:
            return Equation(symbol(name), self._cross_entropy(result), result)
        terms = [self._of_the_error(self.objective.term, place) for place in shown_of(outputs)]
        whole = total(*with_rest(terms, self._each_output(self.objective.term).tolist()))
        return Equation(symbol(name), self.scaled_to_the_loss(whole), result)

    def scaled_to_the_loss(self, whole: Term) -> Term:
        """The sum over the outputs, times the loss's factor. A mean is written as a division."""
        outputs = len(self.layout.outputs)
        is_a_mean = self.objective.scale(outputs) != self.objective.scale(outputs + 1)
        if is_a_mean:
            return over(whole, Known(float(outputs)))
        return product(Known(self.network.loss_scale), whole)

    def _each_output(self, formula: str) -> Floats:
        return np.asarray(evaluate(parsed(formula), {"error": self.section("error")}))

    def _cross_entropy(self, result: float) -> Term:
        block = self.layout.blocks[-1]
        if block.layer.function.sums_to_one:
            wanted = np.flatnonzero(self.section("target") != 0).tolist()
            return minus(total(*map(self._softmax_term, wanted)))
        if block.units > len(shown_of(block.units)):
            return known(f"(the sum over {block.units:,} outputs)", result)
        return minus(total(*(term for place in range(block.units) for term in self._sigmoid_terms(place))))

    def _softmax_term(self, place: int) -> Term:
        """target × ln(out)."""
        block = self.layout.blocks[-1]
        out = self.value("out", self.last, place)
        if out.value < _NEARLY_ZERO:
            _, all_powers = self._powers(block)
            logarithm = total(self._exponent(block, place), minus(call("ln", all_powers)))
        else:
            logarithm = call("ln", out)
        return product(self.value("target", self.last, place), logarithm)

    def _sigmoid_terms(self, place: int) -> list[Term]:
        """target × ln(out), and (1 − target) × ln(1 − out)."""
        target = self.value("target", self.last, place)
        out = self.value("out", self.last, place)
        if out.value < _NEARLY_ZERO or out.value > _NEARLY_ONE:
            net = product(self.gain(self.last), self.value("net", self.last, place))
            log_of_yes = minus(call("ln", total(ONE, call("exp", minus(net)))))
            log_of_no = minus(call("ln", total(ONE, call("exp", net))))
        else:
            log_of_yes = call("ln", out)
            log_of_no = call("ln", total(ONE, minus(out)))
        return [product(target, log_of_yes), product(total(ONE, minus(target)), log_of_no)]

    def has_chain(self, layer: int) -> bool:
        """Whether a unit's signal is the product of ∂E/∂out and ∂out/∂net."""
        function = self.layout.blocks[layer].layer.function
        has_none = self.objective.is_cross_entropy or function.sums_to_one or function.is_threshold
        return layer < self.last or not has_none

    def pull(self, layer: int, place: int) -> Equation:
        """∂E/∂out: from the error, or summed over each path to the layer above."""
        block = self.layout.blocks[layer]
        left = derivative("E", f"out_{block.layer.units[place]}")
        scale = self.network.error_scale
        if layer == self.last:
            pull = self._of_the_error(self.objective.pull, place)
            value = without_negative_zero(-scale * float(self._each_output(self.objective.pull)[place]))
            return Equation(left, minus(product(Known(scale), pull)), value)
        above = self.layout.blocks[layer + 1]
        slopes = without_negative_zero(-self.section("signal")[above.nodes])
        paths = [
            product(
                known(derivative("E", f"net_{above.layer.units[unit]}"), slopes[unit]),
                self.weight(layer + 1, unit, place),
            )
            for unit in shown_of(above.units)
        ]
        formula = total(*with_rest(paths, (slopes * above.matrix(self.weights)[place]).tolist()))
        back = float(self.section("back")[block.first_unit + place])
        return Equation(left, formula, without_negative_zero(-back))

    def slope(self, layer: int, place: int) -> Equation:
        block = self.layout.blocks[layer]
        unit = block.layer.units[place]
        declared = "0" if block.layer.function.is_threshold else block.layer.function.slope
        formula = product(self.gain(layer), self._declared(declared, layer, place))
        slope = float(self.section("slope")[block.first_unit + place])
        return Equation(derivative(f"out_{unit}", f"net_{unit}"), formula, slope)

    def signal(self, layer: int, place: int) -> list[Equation]:
        if self.has_chain(layer):
            pull = self.pull(layer, place)
            slope = self.slope(layer, place)
            return [
                pull,
                slope,
                self._equation("signal", layer, place, minus(product(pull.value, slope.value))),
            ]
        block = self.layout.blocks[layer]
        target, out, error = (self.value(kind, layer, place) for kind in ("target", "out", "error"))
        formula: Term = error
        if block.layer.function.sums_to_one and not self.objective.is_cross_entropy:
            formula = self._signal_through_softmax(place)
        elif block.layer.function.sums_to_one and self.section("target").sum() != 1:
            formula = total(
                target, minus(product(out, known("(sum of targets)", self.section("target").sum())))
            )
        return [self._equation("signal", layer, place, product(self.gain(layer), formula))]

    def _signal_through_softmax(self, place: int) -> Term:
        """Each output depends on every net, so each unit gives up its share of all the pulls."""
        block = self.layout.blocks[-1]
        pull = self.objective.pull
        terms = [
            product(self._of_the_error(pull, unit), self.value("out", self.last, unit))
            for unit in shown_of(block.units)
        ]
        values = self._each_output(pull) * self.section("out")[block.nodes]
        shared = total(*with_rest(terms, values.tolist()))
        own = self._of_the_error(pull, place)
        out = self.value("out", self.last, place)
        return product(Known(self.network.error_scale), out, total(own, minus(shared)))
