"""The loop: take the next rows, add up their gradients, and step.

`one_row_update` is the simplest case, and `update` the general one.
"""

from .memory import HIGHEST, IN_ORDER, LOWEST, RUNNING_MSE, SQUARES, Memory, Network, Span, is_stopped
from .optimizers import add_penalties, descend, scheduled_rate
from .order import locate, shuffle
from .passes import (
    add_up,
    add_up_and_step,
    backward,
    forward,
    share_bias_gradient,
    step_at_once,
    sums_to_gradients,
    take_row,
)
from .rows import put_through

# How far an update has come: its number and epoch, the lines at hand, the rows seen with them, the batch's
# size, and 1 if it is fused. A fused update is plain gradient descent that stores no grad and no delta.
Stage = tuple[int, int, int, int, int, int]


def update(
    network: Network, memory: Memory, number: int, epoch: int, place: int, squares: float, is_fused: bool
) -> float:
    """One update, on the rows from `place` on. Returns `squares` with their error² added."""
    size = batch_size(network, place)
    seen = 0
    while seen < size and not is_stopped(memory):
        lines = put_through(network, memory, IN_ORDER, place + seen, place + size, True)
        for line in range(lines):
            squares += memory.squares[line]
        seen += lines
        learn_all_spans(network, memory, (number, epoch, lines, seen, size, int(is_fused)))
    return squares


def batch_size(network: Network, place: int) -> int:
    """An epoch's last batch may be short."""
    return min(network.batch, len(network.x) - place)


def learn_all_spans(network: Network, memory: Memory, stage: Stage) -> None:
    """No span depends on another, so several cores may share them."""
    for index in range(len(network.spans)):
        learn(network, memory, network.spans[index], stage)


def learn(network: Network, memory: Memory, span: Span, stage: Stage) -> None:
    """Add the rows at hand to a span's gradients. Once the whole batch has been seen, step."""
    number, epoch, lines, seen, size, is_fused = stage
    goes_on = seen > lines
    divisor = size if network.mean else 1
    for index in range(len(network.layers)):
        layer = network.layers[index]
        first_node = max(layer.first_input, span.first_node)
        if is_fused and seen == size:
            end_node = min(layer.trained_end, span.end_node)
            add_up_and_step(memory, layer, first_node, end_node, lines, goes_on, plain_rate(network), divisor)
        else:
            add_up(memory, layer, first_node, min(layer.first_unit, span.end_node), lines, goes_on)
    if seen == size and not is_fused:
        finish_gradients(network, memory, span, divisor)
        descend(network, memory, span, scheduled_rate(network, epoch), number)


def plain_rate(network: Network) -> float:
    return network.settings.rate * (1.0 - network.settings.dampening)


def finish_gradients(network: Network, memory: Memory, span: Span, divisor: int) -> None:
    sums_to_gradients(memory, span.first_weight, span.end_weight, divisor)
    for index in range(len(network.layers)):
        layer = network.layers[index]
        if layer.has_shared_bias and span.first_node < layer.first_unit <= span.end_node:
            share_bias_gradient(memory, layer)
    add_penalties(network, memory, span)


def one_row_update(network: Network, memory: Memory, row: int) -> float:
    """A fused update on a single row. Returns its Σ error²."""
    take_row(network, memory, 0, network.x, network.targets, row)
    forward(network, memory, 0, 1)
    backward(network, memory, 0, 1)
    rate = plain_rate(network)
    for index in range(len(network.layers)):
        step_at_once(memory, network.layers[index], rate)
    squares: float = memory.squares[0]
    return squares


def repeat(network: Network, memory: Memory, done: int, count: int, is_fused: bool) -> None:
    """`count` updates after the first `done`, with the running MSE kept up."""
    rows = len(network.x)
    outputs = network.targets.shape[1]
    epoch, place = locate(network, memory, done)
    squares = memory.totals[SQUARES] if place else 0.0
    lowest = memory.totals[LOWEST]
    highest = memory.totals[HIGHEST]
    for number in range(done + 1, done + count + 1):
        if place == rows:
            epoch += 1
            place = 0
            squares = 0.0
            shuffle(network, memory, epoch)
        if is_fused and network.batch == 1:
            squares += one_row_update(network, memory, memory.order[place])
            place += 1
        else:
            squares = update(network, memory, number, epoch, place, squares, is_fused)
            place += batch_size(network, place)
        if place == rows:
            mse = squares / (rows * outputs)
            lowest = mse if mse < lowest else lowest
            highest = mse if mse > highest else highest
    memory.totals[SQUARES] = squares
    memory.totals[RUNNING_MSE] = squares / (place * outputs)
    memory.totals[LOWEST] = lowest
    memory.totals[HIGHEST] = highest


def train(network: Network, memory: Memory, done: int, count: int, keeps_deltas: bool) -> None:
    """A fused update leaves no grad or delta to read, so with `keeps_deltas` the last one is made in full."""
    fused = 0
    if network.can_fuse:
        fused = max(count - 1, 0) if keeps_deltas else count
    if fused > 0:
        repeat(network, memory, done, fused, True)
    if count > fused:
        repeat(network, memory, done + fused, count - fused, False)
