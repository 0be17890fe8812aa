"""The loop: take the next rows, add up their gradients, and step."""

from .fast import fused_update
from .memory import HIGHEST, LOWEST, RUNNING_MSE, SQUARES, Memory, Network, is_stopped, layer_at, unsigned
from .optimizers import add_penalties, descend, scheduled_rate
from .order import locate, shuffle
from .passes import add_gradients, backward, forward, share_bias_gradient


def update(network: Network, memory: Memory, number: int, epoch: int, place: int, squares: float) -> float:
    """One update, on the rows from `place` on. Returns `squares` with their error² added."""
    size = batch_size(network, place)
    for at in range(len(memory.grad)):
        memory.grad[at] = 0.0
    for seen in range(place, place + size):
        row = unsigned(memory.order[unsigned(seen)])
        forward(network, memory, network.x, row)
        squares += backward(network, memory, row)
        for layer in range(len(network.layers)):
            add_gradients(memory, layer_at(network, layer))
        if is_stopped(memory):
            return squares
    finish_gradients(network, memory, size)
    descend(network, memory, scheduled_rate(network, epoch), number)
    return squares


def batch_size(network: Network, place: int) -> int:
    """An epoch's last batch may be short."""
    return min(network.batch, len(network.x) - place)


def finish_gradients(network: Network, memory: Memory, rows: int) -> None:
    if network.mean and rows > 1:
        for at in range(len(memory.grad)):
            memory.grad[at] /= rows
    for number in range(len(network.layers)):
        layer = layer_at(network, number)
        if layer.has_shared_bias:
            share_bias_gradient(memory, layer)
        add_penalties(network, memory, layer)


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
        if is_fused:
            squares += fused_update(network, memory, unsigned(memory.order[unsigned(place)]))
            place += 1
        else:
            squares = update(network, memory, number, epoch, place, squares)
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
    # Known to have no gains, the fused loop is compiled without their multiplications.
    if network.can_fuse and not network.has_gains:
        fused = max(count - 1, 0) if keeps_deltas else count
        if fused > 0:
            repeat(network, memory, done, fused, True)
    if count > fused:
        repeat(network, memory, done + fused, count - fused, False)
