"""Figures over many rows, under weights that stay as they are."""

from . import memory as cell
from .activations import highest
from .losses import row_loss
from .memory import AS_LISTED, TEST, Memory, Network, is_stopped, output_layer
from .rows import put_through


def evaluate(network: Network, memory: Memory, source: int, rows: int) -> tuple[float, float]:
    """The mean of error², and the share of rows given the right class."""
    layer = output_layer(network)
    squares = 0.0
    right = 0
    place = 0
    while place < rows and not is_stopped(memory):
        lines = put_through(network, memory, source, place, rows, False)
        place += lines
        for line in range(lines):
            for output in range(layer.units):
                error = memory.target[line, output] - memory.out[line, layer.first_unit + output]
                squares += error * error
            if is_right(network, memory, line):
                right += 1
    return squares / (rows * layer.units), right / rows


def is_right(network: Network, memory: Memory, line: int) -> bool:
    layer = output_layer(network)
    cut = network.class_cut
    if network.one_of_many:
        target: float = memory.target[line, highest(memory.out, line, layer) - layer.first_unit]
        return target > cut
    for output in range(layer.units):
        if (memory.out[line, layer.first_unit + output] > cut) != (memory.target[line, output] > cut):
            return False
    return True


def summed_loss(network: Network, memory: Memory, source: int, place: int, end: int) -> float:
    total = 0.0
    while place < end and not is_stopped(memory):
        lines = put_through(network, memory, source, place, end, False)
        place += lines
        for line in range(lines):
            total += row_loss(network, memory, line)
    return total


def measure(network: Network, memory: Memory, needs: int) -> None:
    totals = memory.totals
    rows = len(network.x)
    test_rows = len(network.test_x)
    if needs & cell.ALL_ROWS:
        totals[cell.MSE], totals[cell.ACCURACY] = evaluate(network, memory, AS_LISTED, rows)
    if needs & cell.TEST_ROWS:
        totals[cell.TEST_MSE], totals[cell.TEST_ACCURACY] = evaluate(network, memory, TEST, test_rows)
    if needs & cell.ALL_LOSSES:
        totals[cell.MEAN_LOSS] = summed_loss(network, memory, AS_LISTED, 0, rows) / rows
    if needs & cell.TEST_LOSSES:
        totals[cell.TEST_LOSS] = summed_loss(network, memory, TEST, 0, test_rows) / test_rows
