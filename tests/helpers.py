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


def random_scenario(seed, *, widest=4, smooth=False):
    """Any legal combination of settings, with its starting values written out."""
    rng = random.Random(seed)

    def numbers(count, size=1.0):
        return [round(rng.uniform(-size, size), 3) for _ in range(count)]

    sizes = [rng.randint(1, widest) for _ in range(rng.randint(2, 4))]
    hidden = ["linear", "sigmoid", "tanh"] + ["relu", "leaky_relu"] * (not smooth)
    last = rng.choice(
        hidden + ["softmax"] * (sizes[-1] > 1) + ["step", "sign"] * (len(sizes) == 2 and not smooth)
    )
    layers = []
    for place, (inputs, units) in enumerate(itertools.pairwise(sizes)):
        layer = {"units": units, "activation": last if place == len(sizes) - 2 else rng.choice(hidden)}
        layer["weights"] = [numbers(inputs) for _ in range(units)]
        kind = rng.choice(["bias", "bias", "threshold"])
        forms = [{kind: numbers(units)}] * 3 + [{kind: numbers(1)[0], "shared_bias": True}, {"bias": "none"}]
        layers.append(layer | rng.choice(forms))
    losses = ["half_squared", "squared", "mean_squared"] + ["cross_entropy"] * 2 * (
        last in ("sigmoid", "softmax")
    )
    train = {"rate": rng.choice([0.01, 0.05]), "epochs": 6, "loss": rng.choice(losses), "seed": seed}
    options = {
        "batch": [2, 3, "all"], "reduce": ["sum"], "momentum": [0.5], "dampening": [0.25], "decay": [0.1],
        "freeze": [["biases"], ["w1"]],
    }  # fmt: skip
    train |= {key: rng.choice(values) for key, values in options.items() if rng.random() < 0.3}
    data = [
        {
            "x": [x * (rng.random() > 0.15) for x in numbers(sizes[0], 2)],
            "target": [abs(t) for t in numbers(sizes[-1])],
        }
        for _ in range(rng.randint(1, 5))
    ]
    return {"layers": layers, "train": train, "data": data}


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
