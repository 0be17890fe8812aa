"""batched training through Python, history kept, against the fastest of JAX, PyTorch and NumPy"""

import math
import time
from contextlib import suppress
from functools import partial
from itertools import pairwise, product
from statistics import geometric_mean

import numpy as np

from deltastep.engine import Timeline, from_arrays
from deltastep.engine.kernel import compiler

from .batch_peers import PEERS, Job
from .tools import name_of, report, seconds

# A shape, a batch and a number of rows.
TUNED = [
    ((4, 8, 3), 16, 1024),
    ((4, 8, 3), 128, 1024),
    ((20, 32, 16, 4), 32, 1024),
    ((64, 64, 10), 32, 1024),
    ((64, 64, 10), 1024, 1024),
    ((784, 30, 10), 10, 2000),
    ((784, 128, 10), 64, 2048),
    ((784, 256, 128, 10), 128, 2048),
]
HELD_BACK = [
    ((7, 5, 3), 8, 208),
    ((13, 20, 3), 178, 178),
    ((30, 50, 50, 2), 25, 550),
    ((11, 100, 6), 200, 1600),
    ((117, 24, 12, 2), 48, 4800),
    ((256, 70, 26), 100, 3000),
    ((400, 25, 10), 5000, 5000),
    ((300, 200, 100, 5), 20, 1000),
]
WITH_TANH = [((4, 8, 3), 16, 1024), ((64, 64, 10), 32, 1024), ((784, 128, 10), 64, 2048)]
RATES = {"sgd": 0.01, "adam": 0.001}
OURS = "deltastep"
SECONDS = 0.5  # for each timed run
ROUNDS = 4
SETTLING_SECONDS = 0.2  # a library's idle threads spin for a while, and would slow the next


def job_of(shape, batch: int, rows: int, optimizer: str, is_tanh: bool = False) -> Job:
    random = np.random.RandomState(0)
    parameters = []
    for inputs, units in pairwise(shape):
        parameters += [random.normal(0, inputs**-0.5, (inputs, units)), np.zeros(units)]
    x = random.normal(size=(rows // batch, batch, shape[0]))
    targets = np.eye(shape[-1])[random.randint(shape[-1], size=x.shape[:2])]
    return Job(parameters, x, targets, optimizer, RATES[optimizer], is_tanh)


def scenario_of(job: Job, epochs: int):
    activations = ["tanh" if job.is_tanh else "relu"] * (len(job.parameters) // 2 - 1) + ["softmax"]
    settings = {"rate": job.rate, "optimizer": job.optimizer, "batch": job.x.shape[1], "epochs": epochs}
    x, targets = np.vstack(job.x), np.vstack(job.targets)
    return from_arrays(job.parameters, activations, x, targets, loss="cross_entropy", **settings)


def in_deltastep(job: Job):
    scenarios = {}

    def train(epochs):
        if epochs not in scenarios:
            scenarios[epochs] = scenario_of(job, epochs)
        return Timeline(scenarios[epochs])[-1].weights[0].T

    return train


def sized(train) -> int:
    """The epochs of a run that takes about SECONDS. Whatever it needs is compiled on the way."""
    epochs = 1
    while (took := seconds(lambda epochs=epochs: train(epochs), 2)) < SECONDS / 4:
        epochs *= 4
    return max(round(epochs * SECONDS / took), 1)


def seconds_an_epoch(trainers: dict) -> dict[str, float]:
    """The quickest run of each. They take turns, so that a busy spell of the machine slows them all."""
    epochs = {name: sized(train) for name, train in trainers.items()}
    trainers[OURS](epochs[OURS])
    compiler.tailor.wait()
    best = dict.fromkeys(trainers, math.inf)
    for _ in range(ROUNDS):
        for name, train in trainers.items():
            time.sleep(SETTLING_SECONDS)
            best[name] = min(best[name], seconds(partial(train, epochs[name])) / epochs[name])
        fastest_peer = min(took for name, took in best.items() if name != OURS)
        trainers = {
            name: trainers[name] for name in trainers if name == OURS or best[name] < 2 * fastest_peer
        }
    return best


def compare(shape, batch: int, rows: int, optimizer: str, is_tanh: bool) -> float:
    job = job_of(shape, batch, rows, optimizer, is_tanh)
    trainers = {OURS: in_deltastep(job)}
    for name, peer in PEERS.items():
        with suppress(ImportError):
            trainers[name] = peer(job)
            is_same = np.allclose(trainers[name](1), trainers[OURS](1), rtol=0, atol=1e-8)
            assert is_same, f"{name} trains something else"
    theirs = seconds_an_epoch(trainers)
    took = theirs.pop(OURS)
    fastest = min(theirs, key=theirs.get)
    ratio = theirs[fastest] / took
    figure = f"{ratio:.2f}x {fastest} ({took / rows * 1e9:,.0f} ns a row)"
    report(f"{name_of(shape)}, batch {batch:,}, {optimizer}", figure, "1x")
    return ratio


def run(_) -> None:
    for title, cases in (("tuned on", TUNED), ("held back", HELD_BACK), ("with tanh", WITH_TANH)):
        ratios = [compare(*case, optimizer, cases is WITH_TANH) for case, optimizer in product(cases, RATES)]
        report(f"geometric mean of the cases {title}", f"{geometric_mean(ratios):.2f}x", "2x")
