"""The arrays that the kernel works on.

Nodes are numbered through the network: the inputs, a constant 1, the first layer's units, a constant 1,
and so on up to the outputs. A bias is the weight from that constant. A layer's weights are stored input by
input, so the weight from its i-th input to its j-th unit is at `first weight + i * units + j`.

Several rows of data go through the network at a time. Each has a line in the tables `net`, `out` and so on.
"""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from ..common.arrays import Flags, Floats, Integers

# Places in Memory.totals. LOWEST and HIGHEST bound running_mse at the ends of epochs, since the last mark.
SQUARES, RUNNING_MSE, LOWEST, HIGHEST, UPDATE, EPOCH, RATE, LOSS, LOSS_AFTER = range(9)
MSE, ACCURACY, TEST_MSE, TEST_ACCURACY, MEAN_LOSS, TEST_LOSS = range(9, 15)
TOTALS = 15

# Places in Memory.about_row.
ROW, ROW_LOSS = range(2)

# Places in Memory.watch.
ROWS_DONE, STOP = range(2)

# Memory.board starts with the number of threads that help. The rest belongs to `tuned/sharing.py`.
HELPERS = 0
BOARD = 32

# What a recording needs beyond training itself.
DELTAS, ROW_VALUES, EACH_ROW, AFTERWARDS = (1 << bit for bit in range(4))
ALL_ROWS, TEST_ROWS, ALL_LOSSES, TEST_LOSSES = (1 << bit for bit in range(4, 8))
OF_TRAINING_ROWS = ALL_ROWS | ALL_LOSSES
OF_TEST_ROWS = TEST_ROWS | TEST_LOSSES
MEASURES = OF_TRAINING_ROWS | OF_TEST_ROWS

# Which rows to take: the training rows in the epoch's order or as they are listed, or the test rows.
IN_ORDER, AS_LISTED, TEST = range(3)


class Layer(NamedTuple):
    first_input: int  # a node
    first_unit: int  # a node; the one before it is the constant 1
    units: int
    first_weight: int
    trained_end: int  # inputs from this node on (the constant 1, at most) have frozen weights
    activation: int
    has_shared_bias: bool
    fires_at_zero: bool
    gain: float


class Span(NamedTuple):
    """The weights from some neighbouring nodes. An update goes span by span, so each stays in the cache."""

    first_node: int
    end_node: int
    first_weight: int
    end_weight: int


class Tuning(NamedTuple):
    """The numbers that only some optimisers use, under the names that their formulas give them."""

    beta1: float = 0.9
    beta2: float = 0.999
    alpha: float = 0.99
    eps: float = 1e-8


USUAL_TUNING = Tuning()


class Settings(NamedTuple):
    """How a gradient becomes a step."""

    optimizer: int
    rate: float
    schedule_every: int  # epochs, or 0 for a constant rate
    schedule_times: float
    momentum: float
    dampening: float
    decay: float
    decays_biases: bool
    l1: float
    tuning: Tuning


@dataclass(frozen=True, eq=False)
class Network:
    """What training reads and never changes."""

    layers: tuple[Layer, ...]
    spans: tuple[Span, ...]
    free: Flags  # for each weight: not frozen
    is_bias: Flags
    x: Floats
    targets: Floats
    test_x: Floats  # the test rows that have targets
    test_targets: Floats
    settings: Settings
    loss: int
    loss_scale: float  # a row's loss is this times the sum of its outputs' terms
    error_scale: float  # −∂(row loss)/∂out is this times the loss's pull
    batch: int
    mean: bool
    shuffle_key: int  # negative for the fixed order
    class_cut: float  # an output above this stands for "yes"
    one_of_many: bool  # the highest output names the class
    can_fuse: bool  # each delta is just a constant times the gradient


@dataclass(frozen=True, eq=False)
class Memory:
    """What training writes. `totals` to `signal` are views of `cells`, so any value has one address."""

    totals: Floats
    weight: Floats
    m: Floats  # the optimiser's state; empty where it keeps none
    v: Floats
    delta: Floats
    grad: Floats
    prediction: Floats
    about_row: Floats  # from here on, tables with a line for each row at hand
    target: Floats
    error: Floats
    net: Floats
    out: Floats
    back: Floats  # −∂(row loss)/∂out, for hidden units
    slope: Floats  # ∂out/∂net
    signal: Floats  # −∂(row loss)/∂net
    cells: Floats
    lines: Floats  # the tables side by side; the first line is the end of `cells`
    squares: Floats  # each line's Σ error²
    order: Integers
    order_epoch: Integers  # one number: the epoch that `order` is shuffled for
    watch: Integers  # shared with the thread that waits
    board: Integers  # shared with the threads that help


# These may share items with another array, or change at any time. The compiler may assume that no others do.
OVERLAPPING = ("cells", "lines", "watch", "board")
# The fields of Network that `native/tailoring.py` may make constants of.
SHAPE = ("layers", "loss", "batch", "can_fuse")


def sections(weights: int, nodes: int, outputs: int, state: Collection[str]) -> dict[str, slice]:
    """Where each view of Memory lies in its cells. `state` names what the optimiser keeps."""
    sizes = {"totals": TOTALS, "weight": weights}
    sizes |= {name: weights if name in state else 0 for name in ("m", "v")}
    sizes |= {"delta": weights, "grad": weights, "prediction": outputs}
    sizes |= {"about_row": 2, "target": outputs, "error": outputs}
    sizes |= dict.fromkeys(("net", "out", "back", "slope", "signal"), nodes)
    ends = accumulate(sizes.values())
    return {name: slice(end - size, end) for (name, size), end in zip(sizes.items(), ends, strict=True)}


def output_layer(network: Network) -> Layer:
    return network.layers[len(network.layers) - 1]


def weight_at(layer: Layer, node: int, unit: int) -> int:
    """The place of the weight from a node to the layer's `unit`-th unit."""
    return layer.first_weight + (node - layer.first_input) * layer.units + unit


def is_stopped(memory: Memory) -> bool:
    """Whether the waiting thread has given up. The memory is then of no use."""
    stop: int = memory.watch[STOP]
    return stop > 0
