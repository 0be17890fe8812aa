"""one-row updates through `deltastep run`, history kept, as a multiple of the C loop's"""

import math
from statistics import geometric_mean
from unittest import mock

import numpy as np

from deltastep.engine import Timeline, load
from deltastep.engine.diagnose.case import Case
from deltastep.engine.diagnose.start import try_seeds
from deltastep.engine.kernel.native import tailoring

from .tools import ROWS, c_loop, command, name_of, report, scenario_like_c, seconds, written

TUNED = [
    (2, 1),
    (4, 3),
    (2, 2, 1),
    (9, 8),
    (2, 8, 8, 1),
    (16, 16, 4),
    (48, 1),
    (100, 3),
    (48, 40, 4),
    (52, 14, 3),
    (128, 128, 10),
]
HELD_BACK = [
    (6, 3),
    (5, 4, 2),
    (7, 9, 5, 1),
    (12, 22, 3),
    (28, 11, 4),
    (56, 18, 2),
    (80, 36, 9),
    (96, 25, 25, 4),
]
WIDE = 48  # inputs
SECONDS = 5


def before_tailoring(shape, in_c: float) -> float:
    """A job of a fifth of a second, in this process."""
    scenario = load(scenario_like_c(shape, int(0.2 / in_c)))
    with mock.patch.object(tailoring, "WORTH_TAILORING", math.inf):
        return in_c * scenario.planned_updates / seconds(lambda: Timeline(scenario)[-1], 3)


def compare(folder, shape) -> float:
    updates = int(SECONDS / c_loop(folder, shape, 20_000)) // ROWS * ROWS
    # The difference of a long run and a shorter one leaves out starting and compiling.
    paths = [written(folder, scenario_like_c(shape, count)) for count in (updates, updates // 2)]
    times = [
        [c_loop(folder, shape, updates // 5), *(command("run", path)[0] for path in paths)] for _ in range(3)
    ]
    in_c, long, short = np.min(times, axis=0)
    ratio = in_c * updates / 2 / (long - short)
    figure = f"{ratio:.2f}x; {in_c * updates / long:.2f}x; {before_tailoring(shape, in_c):.2f}x"
    report(f"{name_of(shape)}, C {in_c * 1e9:,.0f} ns an update", figure, "2x" if shape[0] >= WIDE else "1x")
    return ratio


def run(folder) -> None:
    report("", "steady; whole command; short job")
    for title, shapes in (("tuned on", TUNED), ("held back", HELD_BACK)):
        ratios = [compare(folder, shape) for shape in shapes]
        report(f"geometric mean of the shapes {title}", f"{geometric_mean(ratios):.2f}x")

    scenario = load("xor-unlucky", ["layers.1.activation=sigmoid", "train.epochs=25000"])
    case = Case(Timeline(scenario), lambda _: None)
    ours = seconds(lambda: try_seeds(case, scenario, list(range(200))), 2)
    in_c = sum(c_loop(folder, (2, 2, 1), 100_000) for _ in range(200)) * 100_000
    report("200 seeds of 2-2-1, up to 100,000 updates each", f"{in_c / ours:.2f}x", "2x on two cores")
