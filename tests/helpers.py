"""What several test files share."""

import contextlib
import io
import itertools
import queue
import random
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from deltastep.engine import load
from deltastep.engine.kernel import compiler
from deltastep.engine.kernel.activations import ACTIVATIONS
from deltastep.engine.kernel.losses import LOSSES
from deltastep.engine.kernel.optimizers import OPTIMIZERS
from deltastep.tui.cli import main as cli
from deltastep.tui.state.changes import Changes
from deltastep.tui.state.painting import paint
from deltastep.tui.state.scenario_file import ScenarioFile
from deltastep.tui.state.session import Session

TESTS = Path(__file__).parent
CASES = sorted((TESTS / "cases").glob("*.yaml"))
XOR = [{"x": [a, b], "target": a ^ b} for b in (0, 1) for a in (0, 1)]
AND = [{"x": [a, b], "target": a & b} for b in (0, 1) for a in (0, 1)]


def neuron(data, rate=0.1, epochs=10, layer=(), **train):
    return {
        "layers": [{"units": 1, **dict(layer)}],
        "train": {"rate": rate, "epochs": epochs, **train},
        "data": data,
    }


@contextlib.contextmanager
def uncompiled():
    with mock.patch.multiple(compiler, _compiled={}, _is_loading=True, LONGEST_AS_PYTHON=1e9):
        yield


# A value for each setting that an optimiser may declare as its own, but for those that choose its rule.
OWN_SETTINGS = {"momentum": 0.5, "dampening": 0.25, "betas": [0.6, 0.9], "alpha": 0.8, "eps": 0.001}


def random_training(rng, output, seed):
    optimizer = rng.choice(OPTIMIZERS + OPTIMIZERS[:1] * 2)  # the default rule has paths of its own
    losses = [loss.name for loss in LOSSES.values() if not loss.is_cross_entropy]
    if output.takes_cross_entropy:
        losses += [loss.name for loss in LOSSES.values() if loss.is_cross_entropy] * 2
    train = {"rate": rng.choice([0.01, 0.05]), "epochs": 6, "loss": rng.choice(losses), "seed": seed}
    train["optimizer"] = optimizer.name
    if optimizer.only_with:
        train |= dict([optimizer.only_with])
    elif "momentum_form" in optimizer.settings:
        train["momentum_form"] = "velocity"
    for key in optimizer.settings:
        if key in optimizer.needs or (key != "momentum_form" and rng.random() < 0.4):
            train[key] = OWN_SETTINGS[key]
    options = {
        "batch": [2, 3, "all"],
        "reduce": ["sum"],
        "decay": [0.1],
        "decay_biases": [True],
        "l1": [0.02],
        "schedule": [{"every": 1, "times": 0.9}, {"every": 2, "times": 0.5}],
        "freeze": [["biases"], ["w1"]],
    }
    return train | {key: rng.choice(values) for key, values in options.items() if rng.random() < 0.25}


def random_activation(rng, *, is_last, is_alone, units, smooth):
    choices = []
    for activation in ACTIVATIONS.values():
        if smooth and (activation.is_threshold or activation.name in ("relu", "leaky_relu")):
            continue
        if activation.is_threshold and not is_alone:
            continue
        if activation.sums_to_one and not (is_last and units > 1):
            continue
        choices.append(activation)
        if is_last and (activation.takes_cross_entropy or activation.is_threshold):
            choices.append(activation)  # these have fewer places to stand
    return rng.choice(choices)


def random_scenario(seed, *, widest=4, smooth=False):
    """Any legal combination of the declared settings, with its starting values written out."""
    rng = random.Random(seed)

    def numbers(count, size=1.0):
        return [round(rng.uniform(-size, size), 3) for _ in range(count)]

    sizes = [rng.randint(1, widest) for _ in range(rng.randint(2, 4))]
    layers = []
    for place, (inputs, units) in enumerate(itertools.pairwise(sizes), 1):
        is_last = place == len(sizes) - 1
        activation = random_activation(
            rng, is_last=is_last, is_alone=len(sizes) == 2, units=units, smooth=smooth
        )
        layer = {"units": units, "activation": activation.name}
        layer["weights"] = [numbers(inputs) for _ in range(units)]
        if not activation.is_threshold and rng.random() < 0.2:
            layer["gain"] = rng.choice([0.5, 1.5])
        kind = rng.choice(["bias", "bias", "threshold"])
        forms = [{kind: numbers(units)}] * 3 + [{kind: numbers(1)[0], "shared_bias": True}, {"bias": "none"}]
        layers.append(layer | rng.choice(forms))
    train = random_training(rng, activation, seed)
    if activation.sums_to_one and layers[-1].get("shared_bias") and takes(train, "eps"):
        # That bias has a gradient of pure rounding noise, which a tiny eps would blow up into a step.
        train["eps"] = OWN_SETTINGS["eps"]
    data = [
        {
            "x": [x * (rng.random() > 0.15) for x in numbers(sizes[0], 2)],
            "target": [abs(t) for t in numbers(sizes[-1])],
        }
        for _ in range(rng.randint(1, 5))
    ]
    return {"layers": layers, "train": train, "data": data}


def takes(train, setting):
    """Whether the optimiser of this `train` section uses the setting."""
    return any(setting in each.settings for each in OPTIMIZERS if each.name == train["optimizer"])


class Result(NamedTuple):
    code: int
    out: str
    err: str


def command(*arguments):
    """Runs the command line in this process."""
    out, err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8"), io.StringIO()
    argv = ["deltastep", *map(str, arguments)]
    with mock.patch.multiple(sys, argv=argv, stdout=out, stderr=err, stdin=io.StringIO()):
        try:
            cli.main()
        except SystemExit as stop:
            out.seek(0)
            return Result(stop.code or 0, out.read(), err.getvalue())
    raise AssertionError("the command line always exits")


class Driver:
    """A session and its page, with no terminal."""

    def __init__(self, scenario, settings=()):
        self.posted = queue.Queue()
        self.session = Session(load(scenario, settings), self.posted.put)
        self.changes = Changes(self.session)
        self.file = ScenarioFile(self.changes)

    def wait(self):
        session = self.session
        session.settle()
        while session.jobs.current or session.figures.is_busy or self.file.is_reloading:
            self.posted.get(timeout=60)()
            session.settle()
        if session.last_fault:
            raise session.last_fault
        return session

    def page(self, width=80, height=24):
        while True:
            self.wait()
            page = paint(self.changes, width, height)
            self.session.figures.work()
            if not self.session.figures.is_busy:
                return page

    def screen(self, width=80, height=24):
        return "\n".join(
            "".join(span.text for span in line).rstrip() for line in self.page(width, height).lines
        )

    def at(self, number):
        self.session.go(number)
        self.wait()
        return self
