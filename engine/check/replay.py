"""Backpropagation with room for mistakes, run for many variants at once.

The kernel trains; this only imitates someone else's program. Every array's first axis is the variant.
With no mistake it gives the kernel's numbers, and a test holds it to that.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .. import kernel
from .. import memory as c
from ..edits import Eras
from ..layout import Block, Value
from ..machine import new_memory
from ..memory import Floats, Integers, Network
from ..network import starting_weights
from ..scenario import Scenario

_ACTIVATE, _SLOPE = np.frompyfunc(kernel.activate, 3, 1), np.frompyfunc(kernel.slope_at, 2, 1)


def activate(activation: str, net: Floats, fires_at_zero: bool = True) -> Floats:
    if activation == "softmax":
        powers = np.exp(net - net.max(axis=-1, keepdims=True))
        return np.asarray(powers / powers.sum(axis=-1, keepdims=True))
    return np.asarray(_ACTIVATE(c.ACTIVATIONS.index(activation), net, fires_at_zero), np.float64)


def slope_at(activation: str, out: Floats) -> Floats:
    return np.asarray(_SLOPE(c.ACTIVATIONS.index(activation), out), np.float64)


@dataclass
class LayerPass:
    """One layer in an update. Units' values are [variant, row, unit]; weights are [variant, input, unit]."""

    block: Block
    is_output: bool
    network: Network
    step: Floats
    weights: Floats  # the last input is the constant 1
    inputs: Floats
    targets: Floats
    net: Floats = field(init=False)
    out: Floats = field(init=False)
    back: Floats = field(init=False)  # −∂E/∂out
    signal: Floats = field(init=False)
    sent: Floats = field(init=False)  # what goes back to the layer below
    through: Floats = field(init=False)  # the weights that it goes through
    last_gradient: Floats = field(init=False)
    new_weights: Floats = field(init=False)

    @property
    def activation(self) -> str:
        return self.block.layer.activation


# Takes a layer and the right value at some stage, and gives what a mistaken program has there.
Change = Callable[[LayerPass, Floats], Floats]
Changes = Mapping[str, Change]


class Replay:
    def __init__(
        self,
        scenario: Scenario,
        variants: Sequence[Sequence[Changes]],
        rates: Sequence[float] = (),
        progress: Callable[[int], object] = lambda _: None,
    ) -> None:
        self.scenario, self.layout, self.count, self.progress = (
            scenario,
            scenario.layout,
            len(variants),
            progress,
        )
        self.pace = np.array(rates or [scenario.train.rate] * self.count)[:, None, None] / scenario.train.rate
        self.hooks: dict[str, dict[Change, Any]] = {}
        for place, variant in enumerate(variants):
            for stage, change in (item for changes in variant for item in changes.items()):
                self.hooks.setdefault(stage, {}).setdefault(change, np.zeros((self.count, 1, 1), np.bool_))[
                    place
                ] = True

    def at(self, stage: str, layer: LayerPass, value: Floats) -> Floats:
        for change, is_its in self.hooks.get(stage, {}).items():
            if (changed := change(layer, value)) is not value:
                value = np.where(is_its, changed, value)
        return value

    def __call__(self, marks: Integers, values: Sequence[Value]) -> Floats:
        """[variant, mark, row of the batch, value]."""
        scenario, layout, eras = self.scenario, self.layout, Eras(self.scenario)
        self.cells, order = (
            np.zeros((self.count, layout.first_row_cell)),
            new_memory(layout, len(scenario.data)),
        )
        self.section("weight")[:] = starting_weights(scenario)
        table = np.full((self.count, len(marks), scenario.batch, len(values)), np.nan)
        wanted, signs = (
            {mark: place for place, mark in enumerate(marks.tolist())},
            np.array([value.sign for value in values]),
        )
        cells, squares = layout.cells(values), np.zeros(self.count)
        if 0 in wanted:
            is_weight = (cells >= c.TOTALS) & (cells < c.TOTALS + layout.weights)
            table[:, 0, 0, is_weight] = self.cells[:, cells[is_weight]] * signs[is_weight]
        for done in range(int(marks[-1])):
            era = eras.following(done)
            for weights in self.section("weight") if era.after == done else []:
                era.set_parameters(weights)
            place = kernel.locate(era.network, order, done)[1]
            rows = order.order[place : place + scenario.batch]
            layers = self.learn(era.network, rows)
            squares = squares * bool(place) + ((layers[-1].targets - layers[-1].out) ** 2).sum(axis=(1, 2))
            if done + 1 in wanted:
                self.cells[:, c.RUNNING_MSE] = squares / ((place + len(rows)) * len(layout.outputs))
                table[:, wanted[done + 1], : len(rows)] = (
                    self.record(era.network, layers, rows, values)[..., cells] * signs
                )
            if done % 256 == 0:
                self.progress(done)
        return table

    def section(self, name: str) -> Floats:
        return self.cells[:, self.layout.sections[name]]

    def matrix(self, name: str, block: Block) -> Floats:
        first = self.layout.sections[name].start + block.first_weight
        return self.cells[:, first : first + block.weights + block.units].reshape(self.count, -1, block.units)

    def forward(self, network: Network, x: Floats, targets: Floats) -> list[LayerPass]:
        layers, below = [], x
        for block in self.layout.blocks:
            inputs = np.ones((self.count, len(x), len(block.sources) + 1))
            inputs[..., :-1] = below
            weights = self.matrix("weight", block).copy()
            layer = LayerPass(
                block,
                block is self.layout.blocks[-1],
                network,
                network.step * self.pace,
                weights,
                inputs,
                targets,
            )
            layer.net = self.at("net", layer, inputs @ weights)
            layer.out = below = self.at(
                "out", layer, activate(layer.activation, layer.net, network.fires_at_zero)
            )
            layers.append(layer)
        return layers

    def learn(self, network: Network, rows: Integers) -> list[LayerPass]:
        layers = self.forward(network, network.x[rows], network.targets[rows])
        back = network.error_scale * self.at("error", layers[-1], layers[-1].targets - layers[-1].out)
        for layer in reversed(layers):
            layer.back = back
            layer.signal = self.at("signal", layer, self.signal(layer))
            self.update(layer)
            if layer is not layers[0]:
                layer.sent = self.at("sent", layer, layer.signal)
                layer.through = self.at("through", layer, layer.weights[:, :-1])
                back = self.at("back", layer, layer.sent @ layer.through.transpose(0, 2, 1))
        return layers

    def signal(self, layer: LayerPass) -> Floats:
        if layer.activation == "softmax" and layer.network.cross_entropy:
            return np.asarray(layer.targets - layer.out * layer.targets.sum(axis=-1, keepdims=True))
        if layer.activation == "softmax":
            return np.asarray(layer.out * (layer.back - (layer.back * layer.out).sum(axis=-1, keepdims=True)))
        if layer.is_output and layer.network.cross_entropy:
            return layer.back
        return layer.back * self.at("slope", layer, slope_at(layer.activation, layer.out))

    def update(self, layer: LayerPass) -> None:
        network, block = layer.network, layer.block
        layer.last_gradient = self.matrix("grad", block)
        gradient = self.at("product", layer, -layer.inputs.transpose(0, 2, 1) @ layer.signal)
        gradient = gradient / len(layer.targets) if network.mean and len(layer.targets) > 1 else gradient
        if network.decay:
            gradient[:, :-1] += network.decay * layer.weights[:, :-1]
        if block.layer.shared_bias:
            gradient[:, -1] = gradient[:, -1].sum(axis=-1, keepdims=True)
        gradient = self.at("gradient", layer, gradient)
        delta = self.at("step", layer, -layer.step * gradient)
        delta = delta + network.momentum * self.matrix("delta", block) if network.momentum else delta
        delta = np.where(block.matrix(network.free), delta, 0.0)
        layer.new_weights = self.at("weight", layer, layer.weights + delta)
        for name, value in (("grad", gradient), ("delta", delta), ("weight", layer.new_weights)):
            self.matrix(name, block)[:] = value

    def loss(self, layer: LayerPass) -> Floats:
        net, targets, network = layer.net, layer.targets, layer.network
        terms = network.loss_scale * (targets - layer.out) ** 2
        if network.cross_entropy and layer.activation == "softmax":
            terms = targets * (np.logaddexp.reduce(net, axis=-1, keepdims=True) - net)
        elif network.cross_entropy:
            terms = np.logaddexp(0, net) - net * targets
        return np.asarray(
            self.at("loss", layer, terms).sum(axis=(1, 2)) / (len(targets) if network.mean else 1)
        )

    def record(
        self, network: Network, layers: list[LayerPass], rows: Integers, values: Sequence[Value]
    ) -> Floats:
        """The kernel's cells, for each variant and row."""
        sections, last, needs = self.layout.sections, layers[-1], {value.needs for value in values}
        again = self.forward(network, network.x[rows], last.targets)[-1]
        self.cells[:, c.LOSS], self.cells[:, c.LOSS_AFTER] = self.loss(last), self.loss(again)
        for need, x, targets, at in (
            (c.ALL_ROWS, network.x, network.targets, c.MSE),
            (c.TEST_ROWS, network.test_x, network.test_targets, c.TEST_MSE),
        ):
            if need in needs:
                outs = self.forward(network, x, targets)[-1].out
                self.cells[:, at] = ((targets - outs) ** 2).mean(axis=(1, 2))
                self.cells[:, at + 1] = [self.layout.are_right(each, targets).mean() for each in outs]
        cells = np.zeros((self.count, len(rows), self.layout.size))
        cells[..., : self.layout.first_row_cell] = self.cells[:, None]
        cells[..., self.layout.first_row_cell + c.ROW] = rows + 1
        for name, value in (
            ("prediction", again.out),
            ("target", last.targets),
            ("error", last.targets - last.out),
        ):
            cells[..., sections[name]] = value
        cells[..., sections["out"]][..., layers[0].block.input_nodes] = layers[0].inputs
        for layer in layers:
            for name in ("net", "out", "signal"):
                cells[..., sections[name]][..., layer.block.nodes] = getattr(layer, name)
        return cells
