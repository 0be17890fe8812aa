"""figures over many rows, and the commands built on them, on a small and a large input each"""

from functools import partial

import numpy as np

from deltastep.engine import Timeline
from deltastep.engine.analysis.landscape import Window, landscape
from deltastep.engine.analysis.surface import surface
from deltastep.engine.kernel.memory import ALL_ROWS

from .batches import job_of, scenario_of
from .tools import command, name_of, report, scenario_like_c, seconds, written

SCRIPT = """
import numpy as np
random = np.random.default_rng(0)
X, y = random.normal(size=({rows}, {0})), random.random(({rows}, {2}))
W1, W2 = random.normal(size=({0}, {1})) / {0}, random.normal(size=({1}, {2})) / {1}
b1, b2 = np.zeros({1}), np.zeros({2})
for epoch in range(1000):
    hidden = np.tanh(X @ W1 + b1)
    d_out = (hidden @ W2 + b2 - y) / len(X)
    d_hidden = d_out @ W2.T * (1 - hidden**2)
    W2 -= 0.1 * hidden.T @ d_out
    b2 -= 0.1 * d_out.sum(axis=0)
    W1 -= 0.1 * X.T @ d_hidden
    b1 -= 0.1 * d_hidden.sum(axis=0)
"""


def mse_in_numpy(parameters, x, targets) -> tuple[float, float]:
    for weights, biases in zip(parameters[::2], parameters[1::2], strict=True):
        net = x @ weights + biases
        x = np.maximum(net, 0)
    out = np.exp(net - net.max(axis=1, keepdims=True))
    out /= out.sum(axis=1, keepdims=True)
    return np.mean((targets - out) ** 2), np.mean(out.argmax(axis=1) == targets.argmax(axis=1))


def over_many_rows(shape, rows: int) -> None:
    job = job_of(shape, rows, rows, "sgd")
    scenario = scenario_of(job, 1)
    timeline = Timeline(scenario)
    network = timeline.present(timeline[0])
    name = f"{name_of(shape)} on {rows:,} rows"
    ours = seconds(partial(network.measure, ALL_ROWS), 7)
    theirs = seconds(partial(mse_in_numpy, job.parameters, job.x[0], job.targets[0]), 7)
    report(f"mse and accuracy, {name}", f"{theirs / ours:.1f}x NumPy ({ours * 1000:.2f} ms)")
    axes = tuple(map(scenario.layout.find_parameter, ("w1", "w2")))
    took = seconds(partial(landscape, scenario, network, axes, Window((-1, -1), (1, 1))), 3)
    report("  the landscape", f"{took * 1000:.0f} ms")
    if shape[0] == 2:
        took = seconds(partial(surface, scenario, scenario.data, network, (160, 96)), 3)
        report("  the map, 160 by 96 points", f"{took * 1000:.0f} ms")


def commands(folder, shape, rows: int) -> None:
    name = f"{name_of(shape)} on {rows:,} rows"
    script = folder / f"train-{rows}.py"
    script.write_text(SCRIPT.format(*shape, rows=rows))
    report(f"`check` on a script, {name}", f"{command('check', script)[0]:.1f} s")
    spec = scenario_like_c(shape, 200 * rows, rows)
    spec["train"]["batch"] = min(rows, 25)
    scenario = written(folder, spec)
    others = [word for rate in (0.01, 0.02, 0.1, 0.2) for word in ("--vs", f"train.rate={rate}")]
    alone, compared = command("run", scenario)[0], command("run", scenario, *others)[0]
    report("  `run`; with four compared runs", f"{alone:.1f} s; {compared:.1f} s")
    for what, options in (("one update", ["--whole", "--at", 1]), ("100", ["--whole", "--to", 100])):
        took, _ = command("export", scenario, "-o", folder / "replay.html", "--force", *options)
        report(f"  `export` of {what}", f"{took:.1f} s")


def run(folder) -> None:
    for shape, rows in (((2, 6, 2), 300), ((2, 48, 48, 3), 20_000), ((500, 90, 7), 10_000)):
        over_many_rows(shape, rows)
    for shape, rows in (((3, 5, 2), 12), ((120, 60, 5), 2000)):
        commands(folder, shape, rows)
    took, _ = command("export", "mazur", "-o", folder / "mazur.html", "--force")
    report("`export` of Mazur's first update, by calculations", f"{took:.1f} s")
