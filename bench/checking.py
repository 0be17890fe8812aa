"""`check`: its verdicts on the work of independent trainers, and its speed"""

import json

import numpy as np

from .history import mazur
from .tools import command, report, seconds, written

FIRST_SEED = 30_000  # lower ones were looked at while `check` was written


def run(folder) -> None:
    verdicts()
    speed(folder)
    large_network(folder)


def verdicts() -> None:
    import mutation

    counts = mutation.score_mutants(mutation.mutants(300, "held_back", FIRST_SEED)).counts
    report("mutants that agree; inconclusive", f"{counts['agrees']}; {counts['inconclusive']} of 300", "none")
    report("  with a cause or the right place", f"{counts['headline']}", "9 in 10")
    report("  cause; right place; wrong place", "{named}; {located}; {misleading}".format(**counts))
    errors = counts["error"]
    for label, cases in (
        ("correct programs", mutation.correct_programs(200, "held_back", FIRST_SEED)),
        ("correct work by hand", mutation.correct_by_hand(400, FIRST_SEED)),
    ):
        counts = mutation.score_correct(cases).counts
        report(
            f"{label} called wrong; inconclusive",
            "{differs}; {inconclusive} of {cases}".format(**counts),
            "none",
        )
        errors += counts["error"]
    counts = mutation.score_not_done(mutation.work_not_done(170, "held_back", FIRST_SEED)).counts
    report("work not done that agrees", "{agrees} of {cases}".format(**counts), "none")
    report("cases refused or crashed", f"{errors + counts['error']}", "none")


def speed(folder) -> None:
    from buggy_logs import verdict_on

    took = seconds(lambda: verdict_on("mazur", ["w1 = 0.141234567", "w5 = 0.331234567"]))
    report("one update, with every cause and pair tried", f"{took:.2f} s", "1 s")
    log, weights = folder / "log.csv", ["--only", "update,w1,w2,w3,w4,w5,w6,w7,w8,loss"]
    for label, only in (("10 columns", weights), ("every column", [])):
        with log.open("w") as stream:
            command("trace", *mazur(100_000), "--format", "csv", *only, to=stream)
        took, peak = command("check", *mazur(100_000), log)
        report(f"a correct log of 100,000 lines, {label}", f"{took:.1f} s, {peak:.0f} MB", "5 s")
    for first in (1, 90_000):
        edit = ["--set", f"edits=[{{after: {first - 1}, set: {{train.rate: 0.4}}}}]"]
        with log.open("w") as stream:
            command("trace", *mazur(100_000), *edit, "--format", "csv", *weights, to=stream)
        took, _ = command("check", *mazur(100_000), log, code=1)
        report(f"the same with a wrong rate from update {first:,}", f"{took:.1f} s")


def large_network(folder) -> None:
    from deltastep.engine import Timeline, load

    random = np.random.RandomState(0)
    spec = {
        "layers": [{"units": 128, "activation": "relu"}, {"units": 10, "activation": "softmax"}],
        "train": {"rate": 0.1, "epochs": 5, "batch": 32, "loss": "cross_entropy"},
        "data": [
            {"x": random.rand(784).round(2).tolist(), "target": np.eye(10)[row % 10].tolist()}
            for row in range(64)
        ],
    }
    for label, settings, code in (("correct", [], 0), ("summed, not averaged", ["train.reduce=sum"], 1)):
        timeline, log = Timeline(load(spec, settings)), folder / "arrays.jsonl"
        with log.open("w") as stream:
            for number in range(1, 6):
                line = {}
                for layer, block in enumerate(timeline.layout.blocks, 1):
                    matrix = block.matrix(timeline[number].section("weight"))
                    line |= {f"W{layer}": matrix[:-1].tolist(), f"b{layer}": matrix[-1].tolist()}
                print(json.dumps(line), file=stream)
        took, peak = command("check", written(folder, spec), log, code=code)
        report(f"five updates of 784-128-10, {label}", f"{took:.1f} s, {peak:.0f} MB")
