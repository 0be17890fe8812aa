"""The kernel's entry points: they train, and write down what was asked for. These are compiled too."""

from math import exp, inf, log1p

from ..common.arrays import Floats, Integers
from . import memory as c
from .memory import Memory, Network
from .training import TIE, backward, forward, highest, is_stopped, locate, train


def row_loss(n: Network, m: Memory, row: int) -> float:
    """Cross-entropy is taken from the nets, so it stays finite where an output rounds to 0 or 1."""
    outputs, total = n.targets.shape[1], 0.0
    first = len(m.net) - outputs
    top, others = highest(m.net, first, first + outputs), 0.0
    is_softmax = n.layers[len(n.layers) - 1, c.ACTIVATION] == c.SOFTMAX
    for unit in range(first, first + outputs if is_softmax else first):
        others += 0.0 if unit == top else exp(m.net[unit] - m.net[top])
    for j in range(outputs):
        target, net, error = n.targets[row, j], m.net[first + j], n.targets[row, j] - m.out[first + j]
        if not n.cross_entropy:
            total += error * error
        elif is_softmax:
            total += target * (m.net[top] - net + log1p(others))
        else:
            total += (net if net > 0.0 else 0.0) - net * target + log1p(exp(-abs(net)))
    return total if n.cross_entropy else total * n.loss_scale


def note_row(n: Network, m: Memory, row: int) -> None:
    """Write down the values of a row that training computes but does not keep."""
    m.about_row[c.ROW], m.about_row[c.ROW_LOSS] = row + 1.0, row_loss(n, m, row)
    first = len(m.net) - len(m.target)
    for j in range(len(m.target)):
        m.target[j], m.error[j] = n.targets[row, j], n.targets[row, j] - m.out[first + j]
        if n.layers[0, c.ACTIVATION] >= c.STEP and abs(m.net[first + j]) <= TIE:
            m.net[first + j] = 0.0


def predict(n: Network, m: Memory, x: Floats, row: int) -> None:
    forward(n, m, x, row)
    for j in range(len(m.prediction)):
        m.prediction[j] = m.out[len(m.out) - len(m.prediction) + j]


def evaluate(n: Network, m: Memory, x: Floats, targets: Floats) -> tuple[float, float]:
    """The mean of error², and the share of rows given the right class."""
    outputs, squares, right = targets.shape[1], 0.0, 0
    for row in range(len(x)):
        predict(n, m, x, row)
        agree = True
        for j in range(outputs):
            error = targets[row, j] - m.prediction[j]
            squares += error * error
            agree = agree and (m.prediction[j] > n.class_cut) == (targets[row, j] > n.class_cut)
        if n.one_of_many:
            agree = targets[row, highest(m.prediction, 0, outputs)] > n.class_cut
        right += int(agree)
        if is_stopped(m):
            break
    return squares / (len(x) * outputs), right / len(x)


def copy_cells(m: Memory, cells: Integers, table: Floats, line: int) -> None:
    for column in range(len(cells)):
        table[line, column] = m.cells[cells[column]]


def survey(
    n: Network, m: Memory, done: int, marks: Integers, every: int, bands: Floats, kept: Floats
) -> None:
    """Train through `marks`: the curve's three totals at each, and the state at multiples of `every`."""
    states = 0
    for index in range(len(marks)):
        m.totals[c.LOWEST], m.totals[c.HIGHEST] = inf, -inf
        train(n, m, done, marks[index] - done, False)
        done = marks[index]
        for column in range(bands.shape[1]):
            bands[index, column] = m.totals[c.RUNNING_MSE + column]
        if done % every == 0:
            for cell in range(kept.shape[1]):
                kept[states, cell] = m.cells[cell]
            states += 1


def inspect(n: Network, m: Memory, rows: Integers, cells: Integers, table: Floats) -> None:
    """Copy `cells` for each of `rows` under the present weights, which stay as they are."""
    for line in range(len(rows)):
        predict(n, m, n.x, rows[line])
        backward(n, m, rows[line])
        note_row(n, m, rows[line])
        copy_cells(m, cells, table, line)
        if is_stopped(m):
            return


def record(
    n: Network,
    m: Memory,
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
    line = 0
    for index in range(len(marks)):
        mark, each = marks[index], int(needs & c.EACH_ROW != 0)
        # In a batch the rows are gone through first, as the update leaves only the last one's values.
        ahead = n.batch > 1 and needs & c.ROW_VALUES != 0
        train(n, m, done, mark - done - int(ahead), needs & c.DELTAS != 0 and not ahead)
        epoch, place = locate(n, m, mark - 1)
        size, loss, loss_after = min(n.batch, len(n.x) - place), 0.0, 0.0
        for k in range(size if needs & c.ROW_VALUES else 0):
            if ahead:
                predict(n, m, n.x, m.order[place + k])
                backward(n, m, m.order[place + k])
            note_row(n, m, m.order[place + k])
            loss += m.about_row[c.ROW_LOSS]
            copy_cells(m, row_cells, row_table, line + k * each)
            if is_stopped(m):
                return line
        if ahead:
            train(n, m, mark - 1, 1, True)
        measure(n, m, needs)
        done, divisor = mark, size if n.mean else 1
        m.totals[c.UPDATE], m.totals[c.EPOCH], m.totals[c.LOSS] = float(mark), float(epoch), loss / divisor
        for k in range(size if needs & c.AFTERWARDS else 0):
            predict(n, m, n.x, m.order[place + k])
            loss_after += row_loss(n, m, m.order[place + k])
            if is_stopped(m):
                return line
        m.totals[c.LOSS_AFTER] = loss_after / divisor
        for k in range(size if each else 1):
            if needs & c.AFTERWARDS and each and size > 1:
                predict(n, m, n.x, m.order[place + k])
            copy_cells(m, cells, table, line)
            line += 1
            if m.watch[c.STOP]:
                return line
    return line


def measure(n: Network, m: Memory, needs: int) -> None:
    if needs & c.ALL_ROWS:
        m.totals[c.MSE], m.totals[c.ACCURACY] = evaluate(n, m, n.x, n.targets)
    if needs & c.TEST_ROWS:
        m.totals[c.TEST_MSE], m.totals[c.TEST_ACCURACY] = evaluate(n, m, n.test_x, n.test_targets)
