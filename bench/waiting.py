"""how long the first job after installing takes, and `why`"""

import os
import time
from pathlib import Path
from unittest import mock

import numpy as np

from deltastep.engine import Timeline, load
from deltastep.engine.diagnose import diagnose
from deltastep.scenarios import COURSE

from .tables import tables_in
from .tools import command, report, written


def deep_network(activation: str, layers: int, epochs: int) -> dict:
    """Too deep for its rate and its starting weights."""
    x = np.random.RandomState(0).normal(size=(400, 8))
    hidden = {"units": 32, "activation": activation, "weights": {"uniform": [-0.1, 0.1]}}
    return {
        "layers": [*[hidden] * layers, {"units": 1}],
        "train": {"rate": 0.01, "epochs": epochs, "batch": 16},
        "data": {"x": x.tolist(), "target": (x[:, 0] * x[:, 1] + x[:, 2]).tolist()},
    }


def seconds_to_a_finding(spec: dict) -> float:
    started = time.perf_counter()
    times = []
    diagnose(Timeline(load(spec)), lambda _: None, lambda _: times.append(time.perf_counter() - started))
    times.append(time.perf_counter() - started)
    return times[0]


def run(folder) -> None:
    extra = []
    for attempt in range(3):
        with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / f"cache-{attempt}")):
            first, second = (
                command("run", "mazur", "--set", "train.epochs=1e6", "--set", "expect=[]")[0] for _ in "12"
            )
        extra.append(first - second)
    report("the first long job, over the second", f"{min(extra):+.1f} to {max(extra):+.1f} s", "4 s")

    took, name = max((command("why", name)[0], name) for name in COURSE)
    report("the slowest `why` on a lesson", f"{took:.1f} s ({name})", "2 s")
    if tables := os.environ.get("DELTASTEP_TABLES"):
        times = []
        for table in tables_in(Path(tables)):
            scenario = folder / f"{table.name}.yaml"
            command("new", table, "-o", scenario)
            times.append(command("why", scenario)[0])
        report(f"`why` on {len(times)} tables", f"{min(times):.1f} to {max(times):.1f} s", "2 s")
    for activation, layers, epochs in (("relu", 6, 50), ("relu", 12, 500), ("sigmoid", 12, 500)):
        spec = deep_network(activation, layers, epochs)
        took, _ = command("why", written(folder, spec))
        figure = f"{took:.1f} s; a finding after {seconds_to_a_finding(spec):.1f}"
        report(f"`why` on {layers} {activation} layers of 32, {epochs} epochs", figure, "2 s")
