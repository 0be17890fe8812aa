"""What the benchmarks share."""

import itertools
import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(
    0, str(Path(__file__).parent.parent / "tests")
)  # for the terminal and the independent trainer

ROWS = 64  # as in loop.c


def report(what: str, figure: str, goal: str = "") -> None:
    print(f"  {what:<52}{figure:<34}{goal and f'goal: {goal}'}".rstrip(), flush=True)


def seconds(work, repeats: int = 1) -> float:
    """The quickest of some runs."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def command(*arguments, to=subprocess.DEVNULL, code=0) -> tuple[float, float]:
    """The seconds and the peak megabytes of one run of deltastep."""
    # A small parent of its own, as a child's peak counts what it inherited.
    parent = (
        "import resource, subprocess, sys, time; started = time.perf_counter(); "
        "code = subprocess.call(sys.argv[1:]); "
        "print(code, time.perf_counter() - started, "
        "resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"
    )
    line = [sys.executable, "-c", parent, sys.executable, "-m", "deltastep.tui", *map(str, arguments)]
    said = subprocess.run(line, stdout=to, stderr=subprocess.PIPE, text=True).stderr
    ended, took, peak = said.split()[-3:]
    assert ended == str(code), said
    return float(took), int(peak) / (1e6 if sys.platform == "darwin" else 1e3)


def c_loop(folder: Path, shape, updates: int) -> float:
    """The C loop's seconds for one update."""
    program = folder / "loop"
    if not program.exists():
        source = Path(__file__).with_name("loop.c")
        subprocess.run(["cc", "-O3", "-march=native", source, "-lm", "-o", program], check=True)
    return float(subprocess.run([program, *map(str, (updates, *shape))], capture_output=True).stdout) * 1e-9


def scenario_like_c(shape, updates: int, rows: int = ROWS) -> dict:
    random, start = np.random.RandomState(0), {"uniform": [-0.5, 0.5]}
    activation = "sigmoid" if len(shape) > 2 else "linear"
    return {
        "layers": [
            {"units": units, "activation": activation, "weights": start, "bias": start} for units in shape[1:]
        ],
        "train": {"rate": 0.05, "epochs": max(updates // rows, 1)},
        "data": [
            {"x": random.rand(shape[0]).round(3).tolist(), "target": random.rand(shape[-1]).round(3).tolist()}
            for _ in range(rows)
        ],
    }


def written(folder: Path, scenario: dict, numbers=itertools.count()) -> Path:  # noqa: B008
    path = folder / f"scenario-{next(numbers)}.json"
    path.write_text(json.dumps(scenario))
    return path


def name_of(shape) -> str:
    return "-".join(map(str, shape))
