"""A student who works updates correctly by hand, one row and one number at a time."""

import math
from decimal import Decimal

# Float noise is dropped first, so that 0.3 × 0.1 is cut as 0.03, as it is on paper.
CALCULATOR_DECIMALS = 13


def shortened(value, decimals, rounding):
    exact = Decimal(f"{value:.{CALCULATOR_DECIMALS}f}")
    return float(exact.quantize(Decimal(10) ** -decimals, rounding)) + 0.0  # nobody writes −0


def activate(kind, nets, keep):
    if kind == "softmax":
        powers = [keep(math.exp(net)) for net in nets]
        return [keep(power / sum(powers)) for power in powers]
    formulas = {
        "sigmoid": lambda net: 1 / (1 + math.exp(-net)),
        "tanh": math.tanh,
        "relu": lambda net: max(net, 0.0),
        "linear": lambda net: net,
    }
    return [keep(formulas[kind](net)) for net in nets]


def slope(kind, out):
    return {"sigmoid": out * (1 - out), "tanh": 1 - out**2, "relu": float(out > 0), "linear": 1.0}[kind]


def dot(left, right, keep):
    return sum(keep(one * other) for one, other in zip(left, right, strict=True))


def loss_and_signals(problem, outs, targets, errors, keep):
    pairs = list(zip(outs, targets, strict=True))
    if problem.output == "softmax":
        return keep(-math.log(outs[targets.index(1)])), errors
    if problem.loss == "cross_entropy":
        return keep(sum(keep(-math.log(out if target else 1 - out)) for out, target in pairs)), errors
    factor = {"half_squared": 0.5, "squared": 1, "mean_squared": 1 / len(outs)}[problem.loss]
    slopes = [keep(slope(problem.output, out)) for out in outs]
    signals = [keep(2 * factor * error * each) for error, each in zip(errors, slopes, strict=True)]
    return keep(sum(keep(factor * error**2) for error in errors)), signals


def work_update(problem, weights, biases, row, keep, sign):
    """One page of values by name. Changes `weights` and `biases`; `keep` shortens each intermediate."""
    page = {}

    def write(prefix, layer, values):
        page.update(zip((f"{prefix}_{unit}" for unit in problem.units(layer)), values, strict=True))

    outs = [problem.inputs[row]]
    for layer in range(1, problem.depth + 1):
        units = zip(weights[layer - 1], biases[layer - 1], strict=True)
        nets = [keep(dot(incoming, outs[-1], keep) + bias) for incoming, bias in units]
        outs.append(activate(problem.output if layer == problem.depth else problem.hidden, nets, keep))
        write("net", layer, nets)
        write("out", layer, outs[-1])

    targets = problem.targets[row]
    errors = [keep(target - out) for target, out in zip(targets, outs[-1], strict=True)]
    write("error", problem.depth, errors)
    signals = {}
    page["loss"], signals[problem.depth] = loss_and_signals(problem, outs[-1], targets, errors, keep)
    for layer in range(problem.depth - 1, 0, -1):
        returning = [dot(path, signals[layer + 1], keep) for path in zip(*weights[layer], strict=True)]
        slopes = [keep(slope(problem.hidden, out)) for out in outs[layer]]
        signals[layer] = [keep(back * each) for back, each in zip(returning, slopes, strict=True)]
    for layer, values in signals.items():
        write("signal", layer, [sign * value for value in values])

    def moved(name, value, signal, source):
        gradient = keep(-signal * source)
        delta = keep(-problem.rate * gradient)
        page.update({f"grad_{name}": gradient, f"delta_{name}": delta, name: keep(value + delta)})
        return page[name]

    for layer, values in signals.items():
        names = iter(problem.weight_names(layer))
        for unit, (unit_name, signal) in enumerate(zip(problem.units(layer), values, strict=True)):
            incoming = zip(weights[layer - 1][unit], outs[layer - 1], strict=True)
            weights[layer - 1][unit] = [moved(next(names), old, signal, source) for old, source in incoming]
            biases[layer - 1][unit] = moved(f"b_{unit_name}", biases[layer - 1][unit], signal, 1)
    return page


def work_pages(problem, updates, keep, sign=1):
    """Pages by update, for a problem without batches, momentum or decay. `sign` is that of δ."""
    weights = [list(layer) for layer in problem.weights]
    biases = [list(layer) for layer in problem.biases]
    return {row + 1: work_update(problem, weights, biases, row, keep, sign) for row in range(updates)}
