"""The kernel's entry points: they train, and write down what was asked for."""

from math import inf

from ..common.arrays import Floats, Integers
from . import memory as cell
from .activations import TIE, is_threshold
from .losses import row_loss
from .measures import measure, summed_loss
from .memory import IN_ORDER, Memory, Network, is_stopped, output_layer
from .optimizers import scheduled_rate
from .order import locate
from .rows import put_through
from .training import batch_size, train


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


def copy_cells(memory: Memory, line: int, cells: Integers, table: Floats, at: int) -> None:
    """`cells` are addresses on the first line. Those that belong to no row are copied with a `line` of 0."""
    shift = line * memory.lines.shape[1]
    for column in range(len(cells)):
        table[at, column] = memory.cells[cells[column] + shift]


def note_row(network: Network, memory: Memory, line: int, row: int) -> None:
    """Write down the values of a row that training computes but does not keep."""
    memory.about_row[line, cell.ROW] = row + 1.0
    memory.about_row[line, cell.ROW_LOSS] = row_loss(network, memory, line)
    first = output_layer(network).first_unit
    for output in range(memory.target.shape[1]):
        memory.error[line, output] = memory.target[line, output] - memory.out[line, first + output]
    for number in range(len(network.layers)):
        layer = network.layers[number]
        if is_threshold(layer.activation):
            for node in range(layer.first_unit, layer.first_unit + layer.units):
                if abs(memory.net[line, node]) <= TIE:
                    memory.net[line, node] = 0.0


def note_prediction(network: Network, memory: Memory, line: int) -> None:
    first = output_layer(network).first_unit
    for output in range(len(memory.prediction)):
        memory.prediction[output] = memory.out[line, first + output]


def inspect(network: Network, memory: Memory, goes_back: bool, cells: Integers, table: Floats) -> None:
    """Copy `cells` for each row in `memory.order`, under the present weights, which stay as they are."""
    place = 0
    while place < len(table) and not is_stopped(memory):
        lines = put_through(network, memory, IN_ORDER, place, len(table), goes_back)
        for line in range(lines):
            note_row(network, memory, line, memory.order[place + line])
            copy_cells(memory, line, cells, table, place + line)
        place += lines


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
    has_row_values = needs & cell.ROW_VALUES != 0
    # A batch that overflows the tables is gone through first, as the update leaves only its last rows there.
    looks_ahead = has_row_values and not fits(network, memory)
    at = 0
    for index in range(len(marks)):
        mark = marks[index]
        trained = mark - 1 if looks_ahead else mark
        train(network, memory, done, trained - done, needs & cell.DELTAS != 0)
        epoch, first = locate(network, memory, mark - 1)
        end = first + batch_size(network, first)
        first_shown = first if needs & cell.EACH_ROW else end - 1
        loss = 0.0
        if has_row_values:
            loss = copy_before(network, memory, first, first_shown, end, row_cells, row_table, at)
        if looks_ahead:
            train(network, memory, trained, 1, True)
        done = mark
        measure(network, memory, needs)
        loss_after = summed_loss(network, memory, IN_ORDER, first, end) if needs & cell.AFTERWARDS else 0.0
        divisor = end - first if network.mean else 1
        memory.totals[cell.UPDATE] = float(mark)
        memory.totals[cell.EPOCH] = float(epoch)
        memory.totals[cell.RATE] = scheduled_rate(network, epoch)
        memory.totals[cell.LOSS] = loss / divisor
        memory.totals[cell.LOSS_AFTER] = loss_after / divisor
        copy_after(network, memory, needs, first, first_shown, end, cells, table, at)
        at += end - first_shown
        if is_stopped(memory):
            break
    return at


def fits(network: Network, memory: Memory) -> bool:
    """Whether the tables hold a whole batch at once."""
    return network.batch <= len(memory.lines)


def copy_before(
    network: Network,
    memory: Memory,
    place: int,
    first_shown: int,
    end: int,
    cells: Integers,
    table: Floats,
    at: int,
) -> float:
    """Copy the values of a batch's rows, from `first_shown` on. Returns the summed loss of them all."""
    loss = 0.0
    while place < end and not is_stopped(memory):
        lines = (
            end - place if fits(network, memory) else put_through(network, memory, IN_ORDER, place, end, True)
        )
        for line in range(lines):
            note_row(network, memory, line, memory.order[place + line])
            loss += memory.about_row[line, cell.ROW_LOSS]
            if place + line >= first_shown:
                copy_cells(memory, line, cells, table, at + place + line - first_shown)
        place += lines
    return loss


def copy_after(
    network: Network,
    memory: Memory,
    needs: int,
    first: int,
    first_shown: int,
    end: int,
    cells: Integers,
    table: Floats,
    at: int,
) -> None:
    """A batch's lines differ only in the prediction. A batch that fits is in the tables already."""
    line = first_shown - first if fits(network, memory) else len(memory.lines)
    for place in range(first_shown, end):
        if needs & cell.AFTERWARDS:
            if line == len(memory.lines):
                put_through(network, memory, IN_ORDER, place, end, False)
                line = 0
            note_prediction(network, memory, line)
            line += 1
        copy_cells(memory, 0, cells, table, at + place - first_shown)
