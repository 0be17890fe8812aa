"""The kernel's entry points: they train, and write down what was asked for."""

from math import inf

from ..common.arrays import Floats, Integers
from . import memory as cell
from .activations import TIE, highest, is_threshold
from .losses import row_loss
from .memory import Memory, Network, is_stopped, layer_at
from .optimizers import scheduled_rate
from .order import locate
from .passes import backward, forward
from .training import batch_size, train


def predict(network: Network, memory: Memory, x: Floats, row: int) -> None:
    forward(network, memory, x, row)
    first = len(memory.out) - len(memory.prediction)
    for output in range(len(memory.prediction)):
        memory.prediction[output] = memory.out[first + output]


def there_and_back(network: Network, memory: Memory, row: int) -> None:
    predict(network, memory, network.x, row)
    backward(network, memory, row)


def note_row(network: Network, memory: Memory, row: int) -> None:
    """Write down the values of a row that training computes but does not keep."""
    memory.about_row[cell.ROW] = row + 1.0
    memory.about_row[cell.ROW_LOSS] = row_loss(network, memory, network.targets, row)
    first = len(memory.out) - len(memory.target)
    for output in range(len(memory.target)):
        memory.target[output] = network.targets[row, output]
        memory.error[output] = network.targets[row, output] - memory.out[first + output]
    for number in range(len(network.layers)):
        layer = layer_at(network, number)
        if is_threshold(layer.activation):
            for node in range(layer.first_unit, layer.first_unit + layer.units):
                if abs(memory.net[node]) <= TIE:
                    memory.net[node] = 0.0


def copy_cells(memory: Memory, cells: Integers, table: Floats, line: int) -> None:
    for column in range(len(cells)):
        table[line, column] = memory.cells[cells[column]]


def evaluate(network: Network, memory: Memory, x: Floats, targets: Floats) -> tuple[float, float]:
    """The mean of error², and the share of rows given the right class."""
    outputs = targets.shape[1]
    squares = 0.0
    right = 0
    for row in range(len(x)):
        predict(network, memory, x, row)
        is_right = True
        for output in range(outputs):
            target = targets[row, output]
            out = memory.prediction[output]
            squares += (target - out) * (target - out)
            is_right = is_right and (out > network.class_cut) == (target > network.class_cut)
        if network.one_of_many:
            is_right = targets[row, highest(memory.prediction, 0, outputs)] > network.class_cut
        right += int(is_right)
        if is_stopped(memory):
            break
    return squares / (len(x) * outputs), right / len(x)


def summed_loss(network: Network, memory: Memory, first: int, end: int) -> float:
    """Of the rows at these places in the epoch's order."""
    total = 0.0
    for place in range(first, end):
        row = memory.order[place]
        predict(network, memory, network.x, row)
        total += row_loss(network, memory, network.targets, row)
        if is_stopped(memory):
            break
    return total


def mean_loss(network: Network, memory: Memory, x: Floats, targets: Floats) -> float:
    total = 0.0
    for row in range(len(x)):
        predict(network, memory, x, row)
        total += row_loss(network, memory, targets, row)
        if is_stopped(memory):
            break
    return total / len(x)


def measure(network: Network, memory: Memory, needs: int) -> None:
    totals = memory.totals
    if needs & cell.ALL_ROWS:
        totals[cell.MSE], totals[cell.ACCURACY] = evaluate(network, memory, network.x, network.targets)
    if needs & cell.TEST_ROWS:
        tested = evaluate(network, memory, network.test_x, network.test_targets)
        totals[cell.TEST_MSE], totals[cell.TEST_ACCURACY] = tested
    if needs & cell.ALL_LOSSES:
        totals[cell.MEAN_LOSS] = mean_loss(network, memory, network.x, network.targets)
    if needs & cell.TEST_LOSSES:
        totals[cell.TEST_LOSS] = mean_loss(network, memory, network.test_x, network.test_targets)


def survey(
    network: Network, memory: Memory, done: int, marks: Integers, every: int, bands: Floats, kept: Floats
) -> None:
    """Train through `marks`: the curve's three totals at each, and the state at multiples of `every`."""
    states = 0
    for index in range(len(marks)):
        memory.totals[cell.LOWEST] = inf
        memory.totals[cell.HIGHEST] = -inf
        train(network, memory, done, marks[index] - done, False)
        done = marks[index]
        for column in range(bands.shape[1]):
            bands[index, column] = memory.totals[cell.RUNNING_MSE + column]
        if done % every == 0:
            for column in range(kept.shape[1]):
                kept[states, column] = memory.cells[column]
            states += 1


def inspect(network: Network, memory: Memory, rows: Integers, cells: Integers, table: Floats) -> None:
    """Copy `cells` for each of `rows` under the present weights, which stay as they are."""
    for line in range(len(rows)):
        there_and_back(network, memory, rows[line])
        note_row(network, memory, rows[line])
        copy_cells(memory, cells, table, line)
        if is_stopped(memory):
            return


def record(
    network: Network,
    memory: Memory,
    done: int,
    marks: Integers,
    needs: int,
    row_cells: Integers,
    row_table: Floats,
    cells: Integers,
    table: Floats,
) -> int:
    """Train through `marks`, copying `row_cells` from before each update and `cells` from after it.

    With EACH_ROW a batch fills a line for each row; otherwise one, its last row's. Returns the line count.
    """
    has_each_row = needs & cell.EACH_ROW != 0
    # In a batch the rows are gone through first, as the update leaves only the last one's values.
    looks_ahead = network.batch > 1 and needs & cell.ROW_VALUES != 0
    line = 0
    for index in range(len(marks)):
        mark = marks[index]
        train(
            network,
            memory,
            done,
            mark - done - int(looks_ahead),
            needs & cell.DELTAS != 0 and not looks_ahead,
        )
        epoch, first = locate(network, memory, mark - 1)
        size = batch_size(network, first)
        loss = 0.0
        for place in range(size if needs & cell.ROW_VALUES else 0):
            if looks_ahead:
                there_and_back(network, memory, memory.order[first + place])
            note_row(network, memory, memory.order[first + place])
            loss += memory.about_row[cell.ROW_LOSS]
            copy_cells(memory, row_cells, row_table, line + place if has_each_row else line)
            if is_stopped(memory):
                return line
        if looks_ahead:
            train(network, memory, mark - 1, 1, True)
        done = mark
        measure(network, memory, needs)
        loss_after = summed_loss(network, memory, first, first + size) if needs & cell.AFTERWARDS else 0.0
        divisor = size if network.mean else 1
        memory.totals[cell.UPDATE] = float(mark)
        memory.totals[cell.EPOCH] = float(epoch)
        memory.totals[cell.RATE] = scheduled_rate(network, epoch)
        memory.totals[cell.LOSS] = loss / divisor
        memory.totals[cell.LOSS_AFTER] = loss_after / divisor
        for place in range(size if has_each_row else 1):
            if needs & cell.AFTERWARDS and has_each_row and size > 1:
                predict(network, memory, network.x, memory.order[first + place])
            copy_cells(memory, cells, table, line)
            line += 1
            if memory.watch[cell.STOP]:
                return line
    return line
