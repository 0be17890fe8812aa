"""Training, written once: plain functions over flat arrays that run as Python or compiled by Numba.

`memory.py` describes the arrays and names the codes, here called `c`.
"""

from math import exp, tanh

from ..common.arrays import Floats
from . import memory as c
from .memory import Memory, Network, unsigned

LEAK = 0.01
TIE = 1e-12  # a threshold unit's net this close to 0 is 0, as it would be by hand
WIDE = 16  # from this many units on, loops run across the units, where they vectorise


def activate(activation: int, net: float, fires_at_zero: bool) -> float:
    if activation == c.SIGMOID:
        # Far down, exp(-net) would overflow, and the sigmoid equals exp(net) to the last bit.
        return exp(net) if net < -700.0 else 1.0 / (1.0 + exp(-net))
    if activation == c.TANH:
        return tanh(net)
    if activation == c.RELU:
        return 0.0 if net <= 0.0 else net
    if activation == c.LEAKY_RELU:
        return LEAK * net if net <= 0.0 else net
    if activation >= c.STEP:
        fires = net > TIE or (net >= -TIE and fires_at_zero)
        return 1.0 if fires else 0.0 if activation == c.STEP else -1.0
    return net


def slope_at(activation: int, out: float) -> float:
    """∂out/∂net, from the output. A threshold unit passes its error on unchanged: the perceptron rule."""
    if activation == c.SIGMOID:
        return out * (1.0 - out)
    if activation == c.TANH:
        return 1.0 - out * out
    if activation == c.RELU:
        return 1.0 if out > 0.0 else 0.0
    if activation == c.LEAKY_RELU:
        return 1.0 if out > 0.0 else LEAK
    return 1.0


def highest(values: Floats, first: int, end: int) -> int:
    best = first
    for place in range(first, end):
        if values[place] > values[best]:
            best = place
    return best


def softmax(m: Memory, first: int, end: int) -> None:
    top, total = m.net[highest(m.net, first, end)], 0.0
    for unit in range(first, end):
        m.out[unit] = exp(m.net[unit] - top)
        total += m.out[unit]
    for unit in range(first, end):
        m.out[unit] /= total


def wide_sums(m: Memory, source: int, first: int, units: int, at: int) -> None:
    """The nets of a wide layer: across all units, four inputs at a time."""
    one, two, three, four = unsigned(1), unsigned(2), unsigned(3), unsigned(4)
    w, out = m.weight, m.out
    for j in range(units):
        m.net[first + j] = w[at + j] * out[source]
    node, at = source + one, at + units
    while node + four <= first:
        a, b, d, e = out[node], out[node + one], out[node + two], out[node + three]
        for j in range(units):
            net = m.net[first + j] + w[at + j] * a + w[at + units + j] * b
            m.net[first + j] = net + w[at + two * units + j] * d + w[at + three * units + j] * e
        node, at = node + four, at + four * units
    for rest in range(node, first):
        for j in range(units):
            m.net[first + j] += w[at + j] * out[rest]
        at += units


def four_sums(m: Memory, source: int, first: int, units: int, at: int, unit: int) -> None:
    """The nets of four neighbouring units, whose additions do not wait for each other.

    They are the outputs too, unless an activation then replaces them.
    """
    one, two, three = unsigned(1), unsigned(2), unsigned(3)
    w, value = m.weight, m.out[source]
    a, b, d, e = w[at] * value, w[at + one] * value, w[at + two] * value, w[at + three] * value
    for node in range(source + one, first):
        at, value = at + units, m.out[node]
        a, b = a + w[at] * value, b + w[at + one] * value
        d, e = d + w[at + two] * value, e + w[at + three] * value
    m.net[unit], m.net[unit + one], m.net[unit + two], m.net[unit + three] = a, b, d, e
    m.out[unit], m.out[unit + one], m.out[unit + two], m.out[unit + three] = a, b, d, e


def weighted_sum(m: Memory, source: int, first: int, units: int, at: int) -> float:
    """net = Σ weight × input. The two forms above add the same terms in the same order, only faster."""
    net: float = m.weight[at] * m.out[source]
    for node in range(source + unsigned(1), first):
        at += units
        net += m.weight[at] * m.out[node]
    return net


def forward(n: Network, m: Memory, x: Floats, row: int) -> None:
    """Each unit's net and output, layer by layer."""
    for node in range(x.shape[1]):
        m.out[node] = x[row, node]
    for layer in range(len(n.layers)):
        source, first = n.layers[layer, c.FIRST_INPUT], n.layers[layer, c.FIRST_UNIT]
        start, units = n.layers[layer, c.FIRST_WEIGHT], n.layers[layer, c.UNITS]
        activation, summed = n.layers[layer, c.ACTIVATION], unsigned(0)
        if units >= WIDE:
            wide_sums(m, source, first, units, start)
            summed = units
        while summed + unsigned(4) <= units:
            four_sums(m, source, first, units, start + summed, first + summed)
            summed += unsigned(4)
        if activation != c.LINEAR or units >= WIDE:
            for unit in range(first, first + summed):
                m.out[unit] = activate(activation, m.net[unit], n.fires_at_zero)
        for j in range(summed, units):
            net = weighted_sum(m, source, first, units, start + j)
            m.net[first + j], m.out[first + j] = net, activate(activation, net, n.fires_at_zero)
        if activation == c.SOFTMAX:
            softmax(m, first, first + units)


def backward(n: Network, m: Memory, row: int) -> float:
    """Each unit's signal, from the outputs back. Returns the row's Σ error²."""
    last = len(n.layers) - 1
    first, activation = n.layers[last, c.FIRST_UNIT], n.layers[last, c.ACTIVATION]
    squares = 0.0
    # Cross-entropy's derivative cancels the slope.
    has_no_slope = n.cross_entropy or activation == c.LINEAR
    for j in range(n.layers[last, c.UNITS]):
        error = n.targets[row, j] - m.out[first + j]
        squares += error * error
        slope = 1.0 if has_no_slope else slope_at(activation, m.out[first + j])
        m.slope[first + j], m.signal[first + j] = slope, error * (n.error_scale * slope)
    if activation == c.SOFTMAX:
        softmax_signals(n, m, row, first)

    for layer in range(last, 0, -1):
        source, first = n.layers[layer, c.FIRST_INPUT], n.layers[layer, c.FIRST_UNIT]
        at, units = n.layers[layer, c.FIRST_WEIGHT], n.layers[layer, c.UNITS]
        activation = n.layers[layer - 1, c.ACTIVATION]
        for node in range(source, source + n.layers[layer - 1, c.UNITS]):
            back = m.signal[first] * m.weight[at]
            for j in range(unsigned(1), units):
                back += m.signal[first + j] * m.weight[at + j]
            at += units
            slope = slope_at(activation, m.out[node])
            m.back[node], m.slope[node], m.signal[node] = back, slope, back * slope
    return squares


def softmax_signals(n: Network, m: Memory, row: int, first: int) -> None:
    """Every net moves every softmax output, so each signal holds a sum over all of them."""
    shared = 0.0
    for j in range(n.targets.shape[1]):
        target, out = n.targets[row, j], m.out[first + j]
        shared += target if n.cross_entropy else (target - out) * out
    for j in range(n.targets.shape[1]):
        target, out = n.targets[row, j], m.out[first + j]
        if n.cross_entropy:
            m.signal[first + j] = target - out * shared
        else:
            m.slope[first + j], m.signal[first + j] = out, n.error_scale * out * (target - out - shared)


def add_gradient(n: Network, m: Memory, into: Floats, scale: float, frozen_too: bool) -> None:
    """into += scale × signal × input for each weight. A weight's gradient is −signal × input."""
    for layer in range(len(n.layers)):
        source, first = n.layers[layer, c.FIRST_INPUT], n.layers[layer, c.FIRST_UNIT]
        start, units = n.layers[layer, c.FIRST_WEIGHT], n.layers[layer, c.UNITS]
        stop = first if frozen_too else n.layers[layer, c.TRAINED_END]
        if units >= 4:
            node = source
            # Two inputs at a time share the loop's set-up, and each load of a signal.
            while node + unsigned(2) <= stop:
                value, other = m.out[node], m.out[node + unsigned(1)]
                for j in range(units):
                    signal = m.signal[first + j]
                    into[start + j] += scale * (signal * value)
                    into[start + units + j] += scale * (signal * other)
                node, start = node + unsigned(2), start + units + units
            if node < stop:
                value = m.out[node]
                for j in range(units):
                    into[start + j] += scale * (m.signal[first + j] * value)
        else:
            for j in range(units):
                signal, at = m.signal[first + j], start + j
                for node in range(source, stop):
                    into[at] += scale * (signal * m.out[node])
                    at += units


def apply_gradient(n: Network, m: Memory, rows: int) -> None:
    """The update rule, from the gradients summed over `rows` rows."""
    if n.mean and rows > 1:
        for at in range(len(m.grad)):
            m.grad[at] /= rows
    for layer in range(len(n.layers)):
        start, units = n.layers[layer, c.FIRST_WEIGHT], n.layers[layer, c.UNITS]
        stop = start + (n.layers[layer, c.FIRST_UNIT] - n.layers[layer, c.FIRST_INPUT]) * units
        if n.decay != 0.0:
            for at in range(start, stop - units):
                m.grad[at] += n.decay * m.weight[at]
        if n.layers[layer, c.SHARED_BIAS]:
            # Each unit holds a copy of a shared bias, and the copies move together.
            total = 0.0
            for at in range(stop - units, stop):
                total += m.grad[at]
            for at in range(stop - units, stop):
                m.grad[at] = total
    for at in range(len(m.weight)):
        m.delta[at] = n.momentum * m.delta[at] - n.step * m.grad[at] if n.free[at] else 0.0
        m.weight[at] += m.delta[at]


def scramble(value: int) -> int:
    """A 32-bit hash. No product reaches 2**63, so Python's integers and compiled ones agree."""
    value = ((value & 0xFFFFFFFF ^ value >> 16 & 0xFFFF) * 0x5BD1E995) & 0xFFFFFFFF
    value = ((value ^ value >> 15) * 0x2C1B3C6D) & 0xFFFFFFFF
    return value ^ value >> 16


def shuffle(n: Network, m: Memory, epoch: int) -> None:
    """Put the rows in this epoch's order, which depends on the seed and the epoch alone."""
    if n.shuffle_key < 0 or m.order_epoch[0] == epoch:
        return
    m.order_epoch[0] = epoch
    key = scramble(scramble(n.shuffle_key + (epoch >> 32)) ^ epoch)
    for place in range(len(m.order)):
        other = scramble(key + place * 0x9E3779B9) * (place + 1) >> 32
        m.order[place] = m.order[other]
        m.order[other] = place


def locate(n: Network, m: Memory, done: int) -> tuple[int, int]:
    """The epoch that follows `done` updates, and the place of the next row in its order."""
    per_epoch = (len(n.x) + n.batch - 1) // n.batch
    epoch = done // per_epoch + 1
    shuffle(n, m, epoch)
    return epoch, done % per_epoch * n.batch


def is_stopped(m: Memory) -> bool:
    """Counts a row, and says whether the waiting thread has given up. The memory is then of no use."""
    m.watch[c.ROWS_DONE] += 1
    return bool(m.watch[c.STOP])


def learn(n: Network, m: Memory, done: int, count: int, direct: bool) -> None:
    rows, outputs = len(n.x), n.targets.shape[1]
    epoch, place = locate(n, m, done)
    squares = m.totals[c.SQUARES] if place else 0.0
    low, high = m.totals[c.LOWEST], m.totals[c.HIGHEST]
    for _ in range(count):
        if place == rows:
            epoch, place, squares = epoch + 1, 0, 0.0
            shuffle(n, m, epoch)
        size = 1 if direct else min(n.batch, rows - place)
        for at in range(0 if direct else len(m.grad)):
            m.grad[at] = 0.0
        for _ in range(size):
            row = unsigned(m.order[unsigned(place)])
            forward(n, m, n.x, row)
            squares += backward(n, m, row)
            add_gradient(n, m, m.weight if direct else m.grad, n.step if direct else -1.0, not direct)
            place += 1
            if not direct and is_stopped(m):
                return
        if not direct:
            apply_gradient(n, m, size)
        if place == rows:
            mse = squares / (rows * outputs)
            low, high = mse if mse < low else low, mse if mse > high else high
    m.totals[c.SQUARES], m.totals[c.RUNNING_MSE] = squares, squares / (place * outputs)
    m.totals[c.LOWEST], m.totals[c.HIGHEST] = low, high


def train(n: Network, m: Memory, done: int, count: int, deltas: bool) -> None:
    """Make `count` updates after the first `done`. With `deltas`, the last leaves grad and delta to read."""
    # A plain update can add its step straight to the weights: the same bits, in one pass.
    direct = max(count - int(deltas), 0) if n.plain else 0
    if direct > 0:
        learn(n, m, done, direct, True)
    if count > direct:
        learn(n, m, done + direct, count - direct, False)
