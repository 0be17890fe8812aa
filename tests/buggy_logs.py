"""Logs of random networks from the independent trainer, to test `check` and to measure its accuracy."""

import itertools
import random

import numpy as np
from textbook import Textbook

from deltastep.engine import Timeline, load
from deltastep.engine.checking import check, sheets_in, wording

OF_ONE_UPDATE = [
    "updated_weights",
    "activation_twice",
    "slope_from_net",
    "no_output_slope",
    "no_hidden_slope",
    "wrong_slope",
    "raw_error",
    "one_path",
    "weights_not_transposed",
    "gradient_transposed",
    "no_input_factor",
    "sign_reversed",
    "bias_in_loop",
    "no_bias",
    "error_recomputed",
]
BUGS = [*OF_ONE_UPDATE, "gradient_not_reset", "other_rate", "other_convention", "slip"]


def network_for(bug, rng):
    """A random network on which this bug can show."""
    sizes = [rng.randint(2, 4) for _ in range(2 if bug == "error_recomputed" else rng.choice([3, 3, 4]))]
    sizes = [sizes[0]] * len(sizes) if "transposed" in bug else sizes

    def numbers(count, low=-1):
        return [round(rng.uniform(low, 1), 2) for _ in range(count)]

    kind = rng.choice(["sigmoid", "tanh"] + ["linear"] * (bug == "error_recomputed"))
    layers = [
        {
            "units": units,
            "activation": kind,
            "weights": [numbers(inputs) for _ in range(units)],
            "bias": numbers(units),
        }
        for inputs, units in itertools.pairwise(sizes)
    ]
    data = [{"x": numbers(sizes[0]), "target": numbers(sizes[-1], 0)} for _ in range(rng.randint(1, 4))]
    return {"layers": layers, "train": {"rate": rng.choice([0.1, 0.3, 0.5]), "epochs": 1000}, "data": data}


def as_csv(log, rng, digits):
    kinds = rng.choice([("w",), ("w", "b"), ("w", "b", "loss"), ("w", "b", "out", "signal", "loss"), ("",)])
    form = rng.choice([f".{digits}f", f".{digits}g", f".{digits - 1}e"])
    names = [name for name in log[0] if name.startswith(kinds)]
    lines = (
        [str(number), *(format(values[name], form) for name in names)] for number, values in enumerate(log, 1)
    )
    return [",".join(cells) + "\n" for cells in (["update", *names], *lines)]


def verdict_on(spec, lines, settings=()):
    timeline = Timeline(load(spec, settings))
    return check(timeline, sheets_in(lines, "log", timeline))


def on_mazur(text, *settings):
    return verdict_on("mazur", text.splitlines(keepends=True), settings)


def causes(verdict):
    return [cause.id for cause in wording.causes(verdict)]


def buggy_verdict(bug, seed):
    rng = random.Random(f"{bug} {seed}")
    spec = network_for(bug, rng)
    others = {
        "other_rate": [{"rate": 0.25}, {"rate": 0.07}],
        "other_convention": [{"loss": "squared"}, {"freeze": ["biases"]}],
    }
    theirs = spec | {"train": spec["train"] | rng.choice(others.get(bug, [{}]))}
    log = Textbook(theirs, [bug]).run(rng.randint(2, 6))
    if bug == "slip":
        rng.choice(log)[f"w{rng.randint(1, 4)}"] *= rng.choice([-1, 1.1])
    return verdict_on(spec, as_csv(log, rng, rng.randint(5, 12)))


def correct_verdict(seed, digits, arithmetic):
    """`arithmetic` is float64, float32, or hand: every step rounded to the digits shown."""
    rng = random.Random(f"{seed} {digits} {arithmetic}")
    spec = network_for("", rng)
    real = {"float64": float, "float32": lambda x: float(np.float32(x)), "hand": lambda x: round(x, digits)}[
        arithmetic
    ]
    log = Textbook(spec, real=real).run(
        rng.randint(1, 3) if arithmetic == "hand" else rng.choice([1, 5, 40, 400])
    )
    if arithmetic != "hand":
        return verdict_on(spec, as_csv(log, rng, digits))
    lines = (
        f"{name} = {value:.{digits}f}"
        for n, each in enumerate(log, 1)
        for name, value in {"update": n, **each}.items()
    )
    return verdict_on(spec, [line.partition(".")[0] if line.startswith("update") else line for line in lines])
