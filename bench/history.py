"""jumps, searches, iterating, memory and traces, on Mazur's network"""

import random
from collections import deque

from deltastep.engine import Timeline, load
from deltastep.engine.common.expression import condition
from deltastep.engine.run.search import search

from .tools import command, report, scenario_like_c, seconds, written


def mazur(updates: int) -> list[str]:
    return ["mazur", "--set", f"train.epochs={updates}", "--set", "expect=[]"]


def run(folder) -> None:
    timeline = Timeline(load("mazur", ["train.epochs=1e7"]))
    whole = seconds(lambda: timeline[-1])
    jumps = sorted(seconds(lambda: timeline[random.randrange(10**7)]) for _ in range(200))
    figure = f"{whole / jumps[100]:,.0f}x (slowest 1%: {whole / jumps[-2]:,.0f}x)"
    report("a jump within 10 million updates, against the run", figure, "500x")

    scenario = load("mazur", ["train.epochs=1e6"])
    training = seconds(lambda: Timeline(scenario)[-1], 3)
    for text in ("w1 * prev(w1) < 0", "mse > prev(mse) or delta_w2 == 0"):
        conditions = [condition(text, scenario.layout.spell)]
        took = seconds(lambda conditions=conditions: search(Timeline(scenario), conditions, 0), 2)
        report(f"a search for {text}", f"{took / training:.1f}x the training", "under 10x")

    scenario = load("mazur", ["train.epochs=2e5"])
    took = seconds(lambda: deque(Timeline(scenario), maxlen=0), 3)
    report("for update in timeline", f"{took / 2e5 * 1e6:.1f} µs an update", "10 µs")

    small, large = (command("run", *mazur(updates))[1] for updates in (10**7, 10**8))
    report(
        "memory at 100 million updates, over 10 million",
        f"{round(large - small):+} MB ({large:.0f} MB)",
        "50 MB",
    )
    for lines in (100_000, 400_000):
        batched = scenario_like_c((4, 8, 3), lines)
        batched["train"]["batch"] = 16
        for what, scenario in (("Mazur", mazur(lines)), ("4-8-3 in batches", [written(folder, batched)])):
            took, peak = command("trace", *scenario, "--format", "csv")
            figure = f"{lines / took:,.0f} lines/s, {peak:.0f} MB"
            report(f"trace --format csv, {what}, {lines:,} lines", figure, "25,000 lines/s")
