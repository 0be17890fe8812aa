"""The flat arrays that the kernel works on.

Nodes are numbered through the network: the inputs, a constant 1, the first layer's units, a constant 1,
and so on up to the outputs. A bias is the weight from that constant. A layer's weights are stored input by
input, so the weight from its i-th input to its j-th unit is at `first weight + i * units + j`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Flags, Floats, Integers

ACTIVATIONS = ("linear", "sigmoid", "tanh", "relu", "leaky_relu", "softmax", "step", "sign")
LINEAR, SIGMOID, TANH, RELU, LEAKY_RELU, SOFTMAX, STEP, SIGN = range(8)

# Columns of Network.layers. Inputs from TRAINED_END on (the constant 1, at most) have frozen weights.
FIRST_INPUT, FIRST_UNIT, UNITS, FIRST_WEIGHT, TRAINED_END, ACTIVATION, SHARED_BIAS = range(7)

# Places in Memory.totals. LOWEST and HIGHEST bound running_mse at the ends of epochs, since the last mark.
SQUARES, RUNNING_MSE, LOWEST, HIGHEST, UPDATE, EPOCH, LOSS, LOSS_AFTER = range(8)
MSE, ACCURACY, TEST_MSE, TEST_ACCURACY = range(8, 12)
TOTALS = 12

# Places in Memory.about_row.
ROW, ROW_LOSS = range(2)

# Places in Memory.watch.
ROWS_DONE, STOP = range(2)

# What a recording needs beyond training itself.
DELTAS, ROW_VALUES, EACH_ROW, AFTERWARDS, ALL_ROWS, TEST_ROWS = 1, 2, 4, 8, 16, 32


def unsigned(index: int) -> int:
    """Compiled, this is a cast: it spares the test for a negative index, so that loops vectorise."""
    return index


class Network(NamedTuple):
    """What training reads and never changes."""

    layers: NDArray[np.uint64]
    free: Flags  # for each weight: not frozen
    x: Floats
    targets: Floats
    test_x: Floats  # the test rows that have targets
    test_targets: Floats
    step: float  # rate × (1 − dampening)
    momentum: float
    decay: float
    cross_entropy: bool
    loss_scale: float  # a squared loss is this times Σ error²
    error_scale: float  # −∂(row loss)/∂out = error_scale × error, for the squared losses
    batch: int
    mean: bool
    shuffle_key: int  # negative for the fixed order
    fires_at_zero: bool
    class_cut: float  # an output above this stands for "yes"
    one_of_many: bool  # the highest output names the class
    plain: bool  # one row an update, and each delta is the step times that row's gradient


class Memory(NamedTuple):
    """What training writes. `totals` to `signal` are views of `cells`, so any value has one address."""

    totals: Floats
    weight: Floats
    delta: Floats
    grad: Floats
    prediction: Floats
    about_row: Floats  # from here on, the values belong to one row
    target: Floats
    error: Floats
    net: Floats
    out: Floats
    back: Floats  # −∂(row loss)/∂out, for hidden units
    slope: Floats  # ∂out/∂net
    signal: Floats  # −∂(row loss)/∂net
    cells: Floats
    order: Integers
    order_epoch: Integers  # one number: the epoch that `order` is shuffled for
    watch: Integers  # shared with the thread that waits


def sections(weights: int, nodes: int, outputs: int) -> dict[str, slice]:
    """Where each view of Memory lies in its cells."""
    sizes = [TOTALS, weights, weights, weights, outputs, 2, outputs, outputs] + [nodes] * 5
    ends = np.cumsum(sizes).tolist()
    return {
        name: slice(end - size, end) for name, size, end in zip(Memory._fields, sizes, ends, strict=False)
    }
