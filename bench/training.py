"""speed through `deltastep run`, history kept, as a multiple of the C loop's"""

from statistics import geometric_mean

from deltastep.engine import Timeline, load
from deltastep.engine.diagnose.case import Case
from deltastep.engine.diagnose.start import try_seeds

from .tools import ROWS, c_loop, command, name_of, report, scenario_like_c, seconds, written

SHAPES = [(2, 1), (2, 2, 1), (9, 8), (2, 8, 8, 1), (16, 16, 4), (64, 32, 1), (64, 32, 10)]
WIDE = [(128, 64, 10), (128, 128, 10)]
SECONDS = 3


def run(folder) -> None:
    ratios = {}
    for shape in SHAPES + WIDE:
        updates = int(SECONDS / c_loop(folder, shape, 20_000)) // ROWS * ROWS
        in_c = min(c_loop(folder, shape, updates // 6) for _ in range(3))
        # The difference of a long run and a short one leaves out the start of Python and Numba.
        paths = [written(folder, scenario_like_c(shape, count)) for count in (updates, updates // 4)]
        long, short = (min(command("run", path)[0] for _ in range(2)) for path in paths)
        ratios[shape] = in_c * updates * 0.75 / (long - short)
        whole = f"{ratios[shape]:.2f}x ({in_c * updates / long:.2f}x with start-up)"
        report(
            f"{name_of(shape)}, C {in_c * 1e9:,.0f} ns an update", whole, "2x" if shape in WIDE else "0.8x"
        )
    report(
        "geometric mean, 2-1 to 64-32-10", f"{geometric_mean(ratios[shape] for shape in SHAPES):.2f}x", "1x"
    )

    scenario = load("xor-unlucky", ["layers.1.activation=sigmoid", "train.epochs=25000"])
    case = Case(Timeline(scenario), lambda _: None)
    ours = seconds(lambda: try_seeds(case, scenario, list(range(200))), 2)
    in_c = sum(c_loop(folder, (2, 2, 1), 100_000) for _ in range(200)) * 100_000
    report("200 seeds of 2-2-1, up to 100,000 updates each", f"{in_c / ours:.2f}x", "2x on two cores")
