"""Chains layers into forward passes: a known function of one layer's net is the next layer's input."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product, takewhile
from typing import NamedTuple

import numpy as np

from ...checking.functions import activate
from ...common.arrays import Flags, Floats
from ...kernel.activations import ACTIVATIONS
from ..tape import ORDERINGS, Operation
from .layers import Kind, SeenLayer
from .slips import OF_EACH_NET, Slip
from .weighted import MOST_ADDENDS

MOST_PASSES = 20_000
MOST_LAYERS = 30
MOST_WEIGHTS = 1_000_000  # as in a scenario. A larger factor is the data.
ALIKE = 2e-6  # as a share: forward values this near are the same, also in float32
_PROBES = 7  # first layers from which the chain is learnt; a row of zeros tells little
_LOOK_AHEAD = 600  # sums, within which the next layer comes
_ROWS_COMPARED = 8
_SHARE_OF_A_ROW = 0.1
_LEAST_SIZE = 1e-9
_CONSTANT_INPUTS = (1.0, -1.0)


class Output(NamedTuple):
    """One way from a layer's products to its outputs."""

    addends: int  # how many of those that follow the products belong to the net
    activation: str
    gain: float = 1.0
    slip: Slip | None = None

    def of(self, nets: Floats) -> Floats:
        if self.slip:
            return self.slip.function(nets)
        return np.asarray(activate(self.activation, self.gain * nets))


class Link(NamedTuple):
    output: Output
    constant_at: int | None  # where the next layer has an extra input of 1 or −1, for its bias


@dataclass(frozen=True)
class Passes:
    """The same forward pass, each time that the script made it."""

    layers: list[tuple[SeenLayer, ...]]  # for each pass
    links: tuple[Link, ...]  # from each layer to the next

    @property
    def shape(self) -> list[int]:
        first = self.layers[0]
        return [len(first[0].weights), *(layer.weights.shape[1] for layer in first)]


def are_alike(found: Floats, wanted: Floats) -> Flags:
    """A value near 0 is judged by the size of its row, and by that of the numbers which cancelled in it."""
    sizes = np.abs(wanted)
    floor = _SHARE_OF_A_ROW * sizes.max(axis=-1, keepdims=True) + _LEAST_SIZE
    return np.asarray(np.abs(found - wanted) <= ALIKE * (sizes + floor))


def is_alike(found: Floats, wanted: Floats) -> bool:
    return bool(are_alike(found, wanted).all())


def outputs_for(layer: SeenLayer, gains: list[float]) -> Iterator[Output]:
    """The likeliest first: with the bias, and then without."""
    sums = [each for each in layer.addends[:MOST_ADDENDS] if each.operation.name not in ORDERINGS]
    smooth = [name for name, each in ACTIVATIONS.items() if not each.is_threshold and name != "linear"]
    for addends in reversed(range(len(sums) + 1)):
        for name in (*smooth, "linear"):
            if layer.weights.shape[1] > 1 or not ACTIVATIONS[name].sums_to_one:
                yield Output(addends, name)
        for name, gain in product(("sigmoid", "tanh"), gains):
            yield Output(addends, name, gain)
        for slip in OF_EACH_NET:
            yield Output(addends, slip.activation, slip=slip)


class PassFinder:
    """`gains` are the factors to try inside a sigmoid or a tanh."""

    def __init__(self, layers: list[SeenLayer], gains: list[float], operations: list[Operation]) -> None:
        self.operations = operations
        self.layers = layers
        self.gains = gains
        self.starts = [layer.first.at for layer in layers]
        self.families: dict[Kind, list[SeenLayer]] = defaultdict(list)
        for layer in layers:
            self.families[layer.kind].append(layer)

    def passes_from(self, first: Kind) -> Iterator[Passes]:
        """Each chain, and each beginning of one: a chain may run on into the arithmetic of the loss."""
        chains = sorted(
            map(self._chain_from, self.families[first][:_PROBES]), key=lambda chain: -len(chain[0])
        )
        tried: set[tuple[Kind, ...]] = set()
        shortest = 1
        for kinds, options in chains:
            for depth in reversed(range(1, len(kinds) + 1)):
                if depth < shortest or tuple(kinds[:depth]) in tried:
                    continue
                if passes := self._followed(kinds[:depth], options[: depth - 1]):
                    tried.add(tuple(kinds[:depth]))
                    yield passes
                    # Where one line serves several layers of one shape, a shorter chain would mix them up.
                    repeats = len(list(takewhile(lambda kind: kind == first, kinds[:depth])))
                    if (len(passes.layers) + 1) * repeats >= len(self.families[first]):
                        shortest = max(shortest, repeats)

    def _chain_from(self, layer: SeenLayer) -> tuple[list[Kind], list[list[Link]]]:
        kinds = [layer.kind]
        options: list[list[Link]] = []
        while len(kinds) < MOST_LAYERS and (found := self._next_of(layer)):
            layer, links = found
            kinds.append(layer.kind)
            options.append(links)
        return kinds, options

    def _next_of(self, layer: SeenLayer) -> tuple[SeenLayer, list[Link]] | None:
        rows, units = layer.products.shape
        first = bisect_right(self.starts, layer.end)
        shapes = ((rows, units), (rows, units + 1))
        later = [each for each in self.layers[first : first + _LOOK_AHEAD] if each.inputs.shape in shapes]
        later = [each for each in later if each.weights.size <= MOST_WEIGHTS]
        if not later or not (layer.inputs.any() or layer.net(len(layer.addends)).any()):
            return None
        # Inputs of 0 fit many a layer. They count only if nothing else does, as behind dead units.
        later.sort(key=lambda each: not each.inputs[:_ROWS_COMPARED].any())
        outputs = list(outputs_for(layer, self.gains))
        values = np.array([output.of(layer.net(output.addends)[:_ROWS_COMPARED]) for output in outputs])
        for each in later:
            if each.kind == layer.kind and np.array_equal(each.weights, layer.weights):
                continue  # the same layer, for another row
            links = [
                Link(output, constant_at)
                for constant_at, inputs in _without_a_constant(each.inputs[:_ROWS_COMPARED], units)
                for output, is_near in zip(outputs, are_alike(values, inputs), strict=True)
                if is_near.all()
            ]
            if links:
                return each, links
        return None

    def _followed(self, kinds: list[Kind], options: list[list[Link]]) -> Passes | None:
        """Up to the first pass that does not keep to the chain. Each pass rules out more of the options."""
        used = dict.fromkeys(kinds, 0)
        options = list(options)
        passes: list[tuple[SeenLayer, ...]] = []
        while len(passes) < MOST_PASSES:
            layers: list[SeenLayer] = []
            narrowed = []
            for number, kind in enumerate(kinds):
                if used[kind] == len(self.families[kind]):
                    break
                layer = self.families[kind][used[kind]]
                used[kind] += 1
                if number:
                    narrowed.append([link for link in options[number - 1] if _holds(link, layers[-1], layer)])
                layers.append(layer)
            if len(layers) < len(kinds) or not all(narrowed):
                break
            options = narrowed
            passes.append(tuple(layers))
        if not passes:
            return None
        pairs = zip(options, pairwise(passes[0]), strict=True)
        return Passes(passes, tuple(self._likeliest(links, *pair) for links, pair in pairs))

    def _likeliest(self, links: list[Link], below: SeenLayer, above: SeenLayer) -> Link:
        """Where every net was positive, ReLU and no activation look the same. But ReLU takes an operation."""
        linear = [link for link in links if link.output == Output(links[0].output.addends, "linear")]
        between = self.operations[below.end + 1 : above.first.at]
        has_a_function = any(
            not each.place.site.is_whole or each.place.site.operation != "value" for each in between
        )
        return links[0] if has_a_function or not linear else linear[0]


def _without_a_constant(inputs: Floats, units: int) -> Iterator[tuple[int | None, Floats]]:
    if inputs.shape[1] == units:
        yield None, inputs
        return
    for column in (0, units):
        if is_constant(inputs[:, column]):
            yield column, np.delete(inputs, column, axis=1)


def is_constant(column: Floats) -> bool:
    return column[0] in _CONSTANT_INPUTS and bool((column == column[0]).all())


def _holds(link: Link, below: SeenLayer, above: SeenLayer) -> bool:
    inputs = above.inputs
    if len(inputs) != len(below.inputs) or len(below.addends) < link.output.addends:
        return False
    if link.constant_at is not None:
        if not is_constant(inputs[:, link.constant_at]):
            return False
        inputs = np.delete(inputs, link.constant_at, axis=1)
    return is_alike(inputs, link.output.of(below.net(link.output.addends)))
