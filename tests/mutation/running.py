"""Runs a trainer and records each update.

A trainer's `train(problem, dtype)` yields for ever: the loss, and (W, b, dW, db, z, a) for each layer.
"""

from itertools import islice

import numpy as np

from . import held_back, tuning
from .problem import draw_problem

TRAINERS = {"tuning": tuning, "held_back": held_back}
ARRAYS = ("W", "b", "dW", "db", "z", "a")
# A run with a larger number than this is diverging, and nobody would check it.
LARGEST_SANE = 100
# A run whose float32 copy strays further than this magnifies rounding about a thousand times.
CHAOTIC_DRIFT = 1e-4


def run(train, problem, updates, dtype=np.float64, frozen=()):
    """For each update, {"loss": …, "W1": …, …}. The `frozen` arrays are put back after every update."""
    records = []
    with np.errstate(all="ignore"):
        for loss, layers in islice(train(problem, dtype), updates):
            live = {"loss": loss}
            for layer, arrays in enumerate(layers, 1):
                live.update({f"{kind}{layer}": array for kind, array in zip(ARRAYS, arrays, strict=True)})
            for name in frozen:
                live[name][...] = frozen[name]
            records.append({name: np.array(value, np.float64) for name, value in live.items()})
    return records


def start_of(trainer, problem):
    """The starting parameters, in the trainer's own shapes."""
    start = {}
    for layer, (weights, biases) in enumerate(zip(problem.weights, problem.biases, strict=True), 1):
        if trainer.ROW_FOR_EACH_UNIT:
            start[f"W{layer}"] = np.array(weights)
            start[f"b{layer}"] = np.array(biases).reshape(-1, 1)
        else:
            start[f"W{layer}"] = np.array(weights).T
            start[f"b{layer}"] = np.array(biases)
    return start


def draw_run(random, trainer, updates, dtype=np.float64):
    """A problem that does not diverge and in which every array moves, with its records."""
    while True:
        problem = draw_problem(random)
        records = run(trainer.train, problem, updates, dtype)
        start = start_of(trainer, problem)
        sane = all(abs(record["loss"]) < LARGEST_SANE for record in records)
        sane = sane and all(np.abs(value).max() < LARGEST_SANE for value in records[-1].values())
        if sane and not any(np.allclose(records[-1][name], start[name]) for name in start):
            return problem, records


def draw_steady_run(random, trainer, updates):
    """As `draw_run`, but never a chaotic run, in which mere rounding would pass for a mistake."""
    while True:
        problem, records = draw_run(random, trainer, updates)
        rough = run(trainer.train, problem, updates, np.float32)[-1]
        if all(np.abs(rough[name] - value).max() < CHAOTIC_DRIFT for name, value in records[-1].items()):
            return problem, records
