"""One update of backpropagation, with an observer who may replace the value at each stage.

The kernel trains; this imitates someone else's calculation. To mark it, the observer puts in the user's own
values. To try a mistake, the observer makes it. Left alone the replay gives the kernel's numbers, and a test
holds it to that.

The first axis of every array is the case: many updates at once, or one update under many mistakes.
Units' values are [case, row, unit]. Weights are [case, input, unit], and the last input is the bias's 1.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from ..common.arrays import Floats, Integers
from ..kernel.memory import Network
from ..model.edits import Era
from ..model.layout import Block
from ..model.parts import Rows, Training
from .functions import activate, computed, cross_entropy, of_one, slope_of
from .interval import Interval, Numbers, joined, rearranged, transposed, where

Key = tuple[str, int]  # a kind of value, and its layer
Record = dict[Key, Numbers]  # one update's values, from which the next one starts

AFTERWARDS = "_after"  # ends the kinds of the second forward pass, under the new weights
MEASURING = "_measured"


@dataclass(frozen=True)
class Batch:
    rows: Integers  # [case, row], counted from 0
    seen: Integers  # [case]: the rows of the epoch that came before
    numbers: Integers  # [case]: the update's
    given: Mapping[int, Rows] = field(default_factory=dict)  # by case: rows that the data does not have


@dataclass
class LayerPass:
    """What an observer may look at. Each field is filled as the calculation reaches it."""

    replay: "Replay"
    number: int
    phase: str
    weights: Numbers
    inputs: Numbers
    targets: Numbers
    neighbours: "list[LayerPass]"  # all the layers of this pass
    net: Numbers = field(init=False)
    out: Numbers = field(init=False)
    error: Numbers = field(init=False)
    back: Numbers = field(init=False)  # −∂E/∂out
    slope: Numbers = field(init=False)
    signal: Numbers = field(init=False)
    sent: Numbers = field(init=False)  # what goes back to the layer below
    through: Numbers = field(init=False)  # the weights that it goes through
    grad: Numbers = field(init=False)
    new_weights: Numbers = field(init=False)
    rule: dict[str, Numbers] = field(init=False)  # all that the optimiser's formulas may use

    @property
    def block(self) -> Block:
        return self.replay.layout.blocks[self.number]

    @property
    def network(self) -> Network:
        return self.replay.network

    @property
    def train(self) -> Training:
        return self.replay.train

    @property
    def gained_net(self) -> Numbers:
        gain = self.block.layer.gain
        return self.net if gain == 1 else gain * self.net

    @property
    def activation(self) -> str:
        return self.block.layer.activation

    @property
    def is_output(self) -> bool:
        return self.number == len(self.replay.layout.blocks) - 1

    @property
    def rows(self) -> int:
        return int(self.inputs.shape[1])

    def previous(self, kind: str) -> Numbers:
        """A value of the update before."""
        return self.replay.before[kind, self.number]


Observer = Callable[[str, LayerPass, Numbers], Numbers]


def unobserved(_stage: str, _layer: LayerPass, value: Numbers) -> Numbers:
    return value


class Replay:
    """`wanted` names the kinds of value that will be read. `pace` multiplies each case's rate."""

    def __init__(
        self,
        era: Era,
        wanted: Collection[str] = (),
        observer: Observer = unobserved,
        pace: Floats | float = 1.0,
    ) -> None:
        self.layout = era.original.layout
        self.network = era.network
        self.train = era.scenario.train
        self.updates_per_epoch = era.scenario.updates_per_epoch
        self.wanted = wanted
        self.observer = observer
        self.pace = pace
        self.before: Record = {}
        self.record: Record = {}
        self._passes: list[list[LayerPass]] = []

    def update(self, before: Record, batch: Batch) -> Record:
        self.before = before
        self.record = {}
        self.t = np.maximum(batch.numbers, 1)[:, None, None].astype(np.float64)
        self.rate = self.pace * self._scheduled_rate()
        x = self.network.x[batch.rows]
        targets = self.network.targets[batch.rows]
        for case, rows in batch.given.items():
            x[case] = rows.x
            targets[case] = rows.targets
        weights = [before["weight", number] for number in range(len(self.layout.blocks))]
        layers = self._forward("", weights, x, targets)
        output = layers[-1]
        self._reach("rows", output, batch.rows[..., None] + 1.0)
        if any(kind.endswith("loss") for kind in self.wanted):
            self._loss(output)
        self._backward(layers)
        new_weights = [layer.new_weights for layer in layers]
        if any(kind.endswith(AFTERWARDS) for kind in self.wanted):
            self._loss(self._forward(AFTERWARDS, new_weights, x, targets)[-1])
        self._running_mse(output, batch)
        self._measure("", new_weights, output, self.network.x, self.network.targets)
        self._measure("test_", new_weights, output, self.network.test_x, self.network.test_targets)
        # Layers point at each other and at the replay. Parted, their large arrays are freed at once.
        while self._passes:
            self._passes.pop().clear()
        return self.record

    def _scheduled_rate(self) -> Floats:
        every, times = self.train.schedule or (1, 1.0)
        return np.asarray(self.train.rate * times ** ((self.t - 1) // self.updates_per_epoch // every))

    def _reach(self, stage: str, layer: LayerPass, value: Numbers) -> Numbers:
        value = self.observer(stage, layer, value)
        self.record[stage + layer.phase, layer.number] = value
        return value

    def _forward(self, phase: str, weights: list[Numbers], x: Floats, targets: Floats) -> list[LayerPass]:
        layers: list[LayerPass] = []
        self._passes.append(layers)
        below: Numbers = x
        for number, matrix in enumerate(weights):
            layer = LayerPass(self, number, phase, matrix, below, targets, layers)
            layers.append(layer)
            layer.weights = self._reach("before", layer, matrix)
            if number == 0:
                below = self._reach("x", layer, below)
            layer.inputs = joined([below, np.ones((*below.shape[:2], 1))], axis=2)
            layer.net = self._reach("net", layer, layer.inputs @ layer.weights)
            out = activate(layer.activation, layer.gained_net, layer.block.layer.fires_at_zero)
            below = layer.out = self._reach("out", layer, out)
        layer.targets = self._reach("target", layer, targets)
        layer.error = self._reach("error", layer, layer.targets - layer.out)
        return layers

    def _loss(self, output: LayerPass) -> None:
        if self.train.objective.is_cross_entropy:
            terms = cross_entropy(output.activation, output.gained_net, output.out, output.targets)
        else:
            terms = self.network.loss_scale * of_one(self.train.objective.term, output.error)
        terms = self._reach("unit_loss", output, terms)
        row_losses = self._reach("row_loss", output, terms.sum(axis=2, keepdims=True))
        self._reach("loss", output, self._reduced(output, row_losses.sum(axis=1, keepdims=True)))

    def _reduced(self, layer: LayerPass, total: Numbers) -> Numbers:
        return total / layer.rows if self.network.mean and layer.rows > 1 else total

    def _backward(self, layers: list[LayerPass]) -> None:
        back = self.network.error_scale * of_one(self.train.objective.pull, layers[-1].error)
        for layer in reversed(layers):
            layer.back = self._reach("back", layer, back)
            layer.slope = self._reach("slope", layer, self._slope(layer))
            layer.signal = self._reach("signal", layer, self._signal(layer))
            layer.grad = self._reach("grad", layer, self._gradient(layer))
            self._descend(layer)
            if layer.number > 0:
                layer.sent = self._reach("sent", layer, layer.signal)
                layer.through = self._reach("through", layer, layer.weights[:, :-1])
                back = self._reach("paths", layer, self._sum_of_paths(layer))

    def _sum_of_paths(self, layer: LayerPass) -> Numbers:
        if "path" not in self.wanted:
            return layer.sent @ transposed(layer.through)
        paths = layer.sent[:, :, None] * layer.through[:, None]
        paths = self._reach("path", layer, rearranged(lambda a: a.reshape(*a.shape[:2], -1), paths))
        return rearranged(lambda a: a.reshape(*a.shape[:2], -1, layer.block.units).sum(axis=3), paths)

    def _slope(self, layer: LayerPass) -> Numbers:
        settings = layer.block.layer
        if settings.function.is_threshold and not layer.is_output:
            return np.zeros(layer.out.shape)
        return settings.gain * slope_of(layer.activation, layer.gained_net, layer.out)

    def _signal(self, layer: LayerPass) -> Numbers:
        settings = layer.block.layer
        is_cross_entropy = layer.is_output and self.train.objective.is_cross_entropy
        if settings.function.sums_to_one and is_cross_entropy:
            return settings.gain * (layer.back + layer.out * (1 - layer.targets.sum(axis=2, keepdims=True)))
        if settings.function.sums_to_one:
            return (
                settings.gain * layer.out * (layer.back - (layer.back * layer.out).sum(axis=2, keepdims=True))
            )
        return layer.back * (settings.gain if is_cross_entropy else layer.slope)

    def _gradient(self, layer: LayerPass) -> Numbers:
        if "share" in self.wanted or "share_sum" in self.wanted:
            total = self._sum_of_shares(layer)
        else:
            total = self._pooled(layer, -(transposed(layer.inputs) @ layer.signal))
        gradient = self._reduced(layer, self._reach("total", layer, total))
        train = self.train
        if train.decay_in_gradient(is_bias=False):
            decay = _by_array(layer, train.decay_in_gradient) * layer.weights
            gradient = gradient + self._reach("decay", layer, decay)
        if train.l1:
            gradient = gradient + _by_array(layer, train.l1_of) * of_one("sgn(w)", layer.weights)
        return gradient

    def _pooled(self, layer: LayerPass, gradients: Numbers) -> Numbers:
        """A shared bias takes the sum of its units' gradients."""
        if not layer.block.layer.shared_bias:
            return gradients
        return where(is_bias_row(layer), gradients.sum(axis=-1, keepdims=True), gradients)

    def _sum_of_shares(self, layer: LayerPass) -> Numbers:
        """The same total, by way of each row's share. Those are recorded as [case, row, weight]."""
        shares = self._pooled(layer, -(layer.inputs[..., None] * layer.signal[:, :, None]))
        shares = self._reach("share", layer, rearranged(lambda a: a.reshape(*a.shape[:2], -1), shares))
        sums = self._reach("share_sum", layer, rearranged(lambda a: a.cumsum(axis=1), shares))
        return rearranged(lambda a: a[:, -1].reshape(len(a), -1, layer.block.units), sums)

    def _descend(self, layer: LayerPass) -> None:
        """The optimiser's declared formulas, one after another."""
        layer.rule = self._rule_values(layer)
        *state_formulas, delta_formula = self.train.rule.formulas
        for formula in state_formulas:
            layer.rule[formula.name] = self._reach(formula.name, layer, computed(formula.text, layer.rule))
        delta = self._reach("step", layer, computed(delta_formula.text, layer.rule))
        delta = self._reach("delta", layer, where(layer.block.matrix(self.network.free), delta, 0.0))
        layer.new_weights = self._reach("weight", layer, layer.weights + delta)

    def _rule_values(self, layer: LayerPass) -> dict[str, Numbers]:
        train = self.train
        values: dict[str, Numbers] = train.tuning._asdict()
        values |= {"momentum": train.momentum, "dampening": train.dampening}
        values |= {"t": self.t, "previous_delta": 0.0}
        values |= {"w": layer.weights, "grad": layer.grad, "rate": self._reach("rate", layer, self.rate)}
        if train.rule.has_own_decay:
            values["decay"] = _by_array(layer, train.decay_of)
        for kind in (*train.rule.state, "delta") if train.keeps_deltas else train.rule.state:
            stage = "previous_v" if kind == "v" else "momentum"
            values[f"previous_{kind}"] = self._reach(stage, layer, layer.previous(kind))
        return values

    def _running_mse(self, output: LayerPass, batch: Batch) -> None:
        seen = batch.seen[:, None, None]
        earlier = where(seen > 0, output.previous("running_mse") * seen, 0.0)
        now = _mean_square(output.error) * output.rows
        self._reach("running_mse", output, (earlier + now) / (seen + output.rows))

    def _measure(
        self, prefix: str, weights: list[Numbers], at: LayerPass, x: Floats, targets: Floats
    ) -> None:
        if f"{prefix}mse" not in self.wanted and f"{prefix}accuracy" not in self.wanted:
            return
        output = self._forward(MEASURING, weights, x[None], targets[None])[-1]
        self._reach(f"{prefix}mse", at, _mean_square(output.error))
        if f"{prefix}accuracy" in self.wanted:
            self._reach(f"{prefix}accuracy", at, self._accuracy(output.out, targets))

    def _accuracy(self, outputs: Numbers, targets: Floats) -> Numbers:
        def share_right(values: Floats) -> Floats:
            cases = len(values)
            right = self.layout.are_right(values.reshape(-1, targets.shape[1]), np.tile(targets, (cases, 1)))
            return np.asarray(right.reshape(cases, -1, 1).mean(axis=1, keepdims=True))

        if not isinstance(outputs, Interval):
            return share_right(outputs)
        is_yes = targets > self.network.class_cut
        at_worst = share_right(np.where(is_yes, outputs.low, outputs.high))
        at_best = share_right(np.where(is_yes, outputs.high, outputs.low))
        return Interval.between(at_worst, at_best)


def is_bias_row(layer: LayerPass) -> np.typing.NDArray[np.bool_]:
    """[input, 1]: true for the last input, which is the bias's."""
    inputs = len(layer.block.sources)
    return np.asarray(np.arange(inputs + 1)[:, None] == inputs)


def _by_array(layer: LayerPass, setting: Callable[[bool], float]) -> Floats:
    """[input, 1]: a setting's value for the weights, and then for the biases."""
    return np.where(is_bias_row(layer), setting(True), setting(False))


def _mean_square(errors: Numbers) -> Numbers:
    total = (errors * errors).sum(axis=2, keepdims=True).sum(axis=1, keepdims=True)
    return total / (errors.shape[1] * errors.shape[2])
