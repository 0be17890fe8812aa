"""Working scenarios, and random ways to break them: one for each key of the scenario format."""

import copy
import itertools
import math
import random
from typing import NamedTuple

import numpy as np

from deltastep.engine import InputError, Timeline, load
from deltastep.engine.diagnose import diagnose

# Errors as shares of the targets' variance.
WORKS_BELOW = 0.05
BROKEN_ABOVE = 0.1
BROKEN_TIMES = 4  # and this many times the working error


def _rows(x, targets):
    return [
        {"x": a, "target": b} for a, b in zip(x.round(3).tolist(), targets.round(3).tolist(), strict=True)
    ]


def _task(x, targets, layers, tested=0, **train):
    rows = _rows(np.array(x, float), np.array(targets, float))
    layers = [{"units": units, "activation": activation} for units, activation in layers]
    return {"layers": layers, "train": train, "data": rows[tested:], "test": rows[:tested]}


def _bits(count):
    return np.array(list(itertools.product([0, 1], repeat=count)))


def plane(rng):
    x = rng.uniform(-1, 1, (rng.randint(10, 40), rng.randint(1, 6)))
    return _task(x, x @ rng.normal(0, 1.5, x.shape[1]) + rng.normal(), [(1, "linear")], rate=0.05, epochs=100)


def xor(rng):
    layers = [(rng.randint(3, 6), "tanh"), (1, "sigmoid")]
    return _task(_bits(2), _bits(2).sum(axis=1) % 2, layers, rate=0.5, epochs=1000)


def wave(rng):
    x = rng.uniform(-1, 1, (30, 1))
    targets = np.sin(rng.uniform(2, 4) * x + rng.normal())
    return _task(x, targets, [(8, "tanh"), (1, "linear")], 6, rate=0.05, epochs=400)


def blobs(rng):
    classes = rng.randint(0, 3, 80)
    x = rng.normal(0, 1.5, (3, 4))[classes] + rng.normal(0, 0.5, (80, 4))
    layers = [(6, "relu"), (3, "softmax")]
    train = {"rate": 0.1, "epochs": 60, "loss": "cross_entropy", "batch": 8, "order": "shuffled"}
    return _task(x, np.eye(3)[classes], layers, 20, **train)


def ring(rng):
    x = rng.uniform(-1, 1, (60, 2))
    layers = [(8, "relu"), (8, "relu"), (1, "sigmoid")]
    return _task(x, (x**2).sum(axis=1) < 0.5, layers, rate=0.05, epochs=200, loss="cross_entropy")


def perceptron(rng):
    x = rng.uniform(-1, 1, (20, 2))
    return _task(x, x @ rng.normal(size=2) > 0.2, [(1, "step")], rate=0.1, epochs=50)


def saddle(rng):
    x = rng.uniform(-1, 1, (40, 2))
    layers = [(10, "leaky_relu"), (1, "linear")]
    return _task(x, x[:, 0] * x[:, 1] + 0.5, layers, rate=0.1, epochs=1000, batch="all", momentum=0.9)


def parity(rng):
    layers = [(rng.randint(6, 10), "sigmoid"), (1, "sigmoid")]
    return _task(_bits(3), _bits(3).sum(axis=1) % 2, layers, rate=0.5, epochs=1500, loss="cross_entropy")


def encoder(rng):
    size = rng.choice([4, 6, 8])
    return _task(np.eye(size), np.eye(size), [(3, "sigmoid"), (size, "sigmoid")], rate=1, epochs=1500)


def moons(rng):
    angles = rng.uniform(0, np.pi, 90)
    side = rng.choice([-1, 1], 90)
    x = np.column_stack([np.cos(angles) + side / 2, side * (np.sin(angles) - 0.25)])
    layers = [(6, "tanh"), (4, "tanh"), (1, "tanh")]
    return _task(x + rng.normal(0, 0.05, x.shape), side, layers, 20, rate=0.05, epochs=300, batch=4)


def arm(rng):
    x = rng.uniform(0, 1.5, (50, 2))
    angles = x.cumsum(axis=1)
    targets = np.column_stack([np.cos(angles).sum(axis=1), np.sin(angles).sum(axis=1)])
    train = {"rate": 0.02, "epochs": 300, "loss": "mean_squared", "momentum": 0.5, "order": "shuffled"}
    return _task(x, targets, [(12, "relu"), (2, "linear")], 10, **train)


def majority(rng):
    x = _bits(rng.choice([3, 5]))
    return _task(x, x.mean(axis=1) > 0.5, [(1, "sigmoid")], rate=0.5, epochs=300, loss="cross_entropy")


def parabola(rng):
    x = rng.uniform(-2, 2, (40, 1))
    targets = x**2 + rng.normal() * x + rng.normal(0, 0.15, x.shape)
    return _task(x, targets, [(1, "linear")], 8, rate=0.01, epochs=100) | {"features": {"square": "x1^2"}}


TUNED_ON = (plane, xor, wave, blobs, ring, perceptron, saddle)
HELD_BACK = (parity, encoder, moons, arm, majority, parabola)  # never to be used for tuning
ACTIVATIONS = ("linear", "sigmoid", "tanh", "relu", "leaky_relu", "softmax", "step", "sign")
KEYS = (
    *("rate", "rate", "epochs", "loss", "batch", "momentum", "dampening", "decay", "freeze", "seed", "until"),
    *("units", "activation", "weights", "weights", "bias", "shared_bias", "fewer_layers", "more_layers"),
    *("features", "x_times", "x_plus", "targets", "order", "edits"),
)


def _break_once(spec, rng):
    """Changes one key to any value of its kind, and says which."""

    def power(low, high):
        return float(f"{10 ** rng.uniform(low, high):.2g}")

    def either_way(low, high):
        return power(low, high) ** rng.choice([-1, 1])

    def start():
        size = either_way(0.5, 3)
        return rng.choice([0, size, -size, {"normal": size}, {"uniform": [0, size]}])

    layers = spec["layers"]
    train = spec["train"]
    rows = spec["data"] + spec["test"]
    column = rng.randrange(len(rows[0]["x"]))
    some = rng.choice([layers, [rng.choice(layers)]])
    hidden = layers[:-1]
    key = rng.choice(KEYS)
    settings = {
        "rate": train["rate"] * either_way(0.7, 4),
        "epochs": max(int(train["epochs"] / power(1, 3)), 1),
        "loss": rng.choice(["half_squared", "squared", "mean_squared", "cross_entropy"]),
        "batch": rng.choice([1, 16, "all"]),
        "momentum": rng.choice([0, 0.95, 0.99, 1]),
        "dampening": rng.choice([0.9, 0.99, 0.999]),
        "decay": power(-2, 1),
        "freeze": rng.choice([["biases"], ["w1"], ["w1", "w2"]]),
        "seed": rng.randrange(1000),
        "until": rng.choice([f"mse < {power(-1, 0)}", "mse > prev(mse)", "epoch > 2"]),
    }
    for_layers = {
        "activation": rng.choice(ACTIVATIONS),
        "weights": start(),
        "bias": rng.choice(["none", start()]),
        "shared_bias": True,
    }
    if key in settings:
        train[key] = settings[key]
        if key == "batch":
            train["reduce"] = rng.choice(["mean", "sum"])
    elif key in for_layers:
        for layer in some:
            layer[key] = for_layers[key]
    elif key == "units" and hidden:
        rng.choice(hidden)["units"] = rng.choice([1, 2])
    elif key == "fewer_layers":
        del layers[: rng.randint(0, len(hidden))]
    elif key == "more_layers":
        extra = {"units": rng.randint(2, 6), "activation": rng.choice(ACTIVATIONS[:5])}
        layers[-1:-1] = [dict(extra) for _ in range(rng.randint(2, 7))]
    elif key == "features":
        spec["features"] = rng.choice([{}, {"extra": f"{power(1, 3)} * x1"}])
    elif key in ("x_times", "x_plus"):
        times, plus = (either_way(1, 4), 0) if key == "x_times" else (1, power(0.7, 3))
        for row in rows:
            row["x"][column] = row["x"][column] * times + plus
    elif key == "targets":
        times, plus = rng.choice([(power(0.3, 2), 0), (1, power(0, 2)), (2, -1)])
        for row in rows:
            row["target"] = (np.array(row["target"]) * times + plus).tolist()
    elif key == "order":
        spec["data"].sort(key=lambda row: row["target"])
        train["order"] = "fixed"
    elif key == "edits":
        edit = rng.choice([{"w1": either_way(0, 3)}, {"train.rate": either_way(1, 5)}, {"train.decay": 1}])
        spec["edits"] = [{"after": rng.randint(0, train["epochs"]), "set": edit}]
    return key


class End(NamedTuple):
    mse: float
    test_mse: float | None
    share: float  # the MSE over the targets' variance


def end_of(spec, settings=()):
    timeline = Timeline(load(spec, settings))
    end = timeline[-1]
    if timeline.ending == "diverged" or not math.isfinite(end["mse"]):
        return End(math.inf, None, math.inf)
    variance = float(timeline.scenario.data.targets.var(axis=0).mean())
    return End(end["mse"], end.get("test_mse"), end["mse"] / variance if variance else math.inf)


def working(families, seed):
    """The families take turns."""
    rng = np.random.RandomState(seed)
    while True:
        spec = families[seed % len(families)](rng)
        spec["train"]["seed"] = rng.randint(100)
        if end_of(spec).share < WORKS_BELOW:
            return spec


def broken(families, seed):
    """A scenario that a change of one key, or of two, has broken; and those keys."""
    base = working(families, seed)
    least = max(BROKEN_ABOVE, BROKEN_TIMES * end_of(base).share)
    rng = random.Random(seed)
    ways = rng.choice([1, 2])
    while True:
        spec = copy.deepcopy(base)
        keys = [_break_once(spec, rng) for _ in range(ways)]
        try:
            if end_of(spec).share > least:
                return spec, keys
        except InputError:
            continue


class Followed(NamedTuple):
    """What comes of following the first advice once."""

    is_halved: bool
    works_again: bool
    is_as_quoted: bool  # for every finding
    findings: list


def follow(spec):
    findings = diagnose(Timeline(load(spec)))
    before = end_of(spec)
    after = end_of(spec, findings[0].settings)
    spares_test = before.test_mse is None or (
        after.test_mse is not None and after.test_mse <= before.test_mse
    )
    is_halved = after.mse < math.inf and after.mse <= before.mse / 2 and spares_test
    is_as_quoted = all(
        end_of(spec, each.settings).mse == each.outcome.mse for each in findings if each.settings
    )
    return Followed(is_halved, after.share < WORKS_BELOW, is_as_quoted, findings)
