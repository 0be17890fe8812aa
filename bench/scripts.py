"""`check` on public training scripts, which are not part of the project.

DELTASTEP_SCRIPTS names a folder of them. Its labels.jsonl has a line for each, such as
{"file": "xor.py", "truth": "wrong", "lines": [31]}. A name that ends in _m.py is a one-line mutant.
DELTASTEP_SCRIPTS_PYTHON is the Python that has their imports.
"""

import json
import os
import statistics
import time
from collections import Counter
from contextlib import chdir
from pathlib import Path
from unittest import mock

from deltastep.engine import InputError
from deltastep.engine.script import Script, check_script, report
from deltastep.engine.script.tape import Tape

EXPECTED = {"right": "agrees", "wrong": "differs"}


def checked(file):
    """The report, and the seconds since the stretch of operations that held the first update's start."""
    arrivals = []
    add = Tape.add

    def timed(tape, stretch):
        add(tape, stretch)
        arrivals.append((len(tape.operations), time.monotonic()))

    with mock.patch.object(Tape, "add", timed):
        try:
            verdict = check_script(Script(Path(file), python=os.environ.get("DELTASTEP_SCRIPTS_PYTHON")), str)
        except InputError:
            return None, None
    found = report.as_json(verdict)
    start = verdict.finding.training.span[0]
    return found, time.monotonic() - next(moment for length, moment in arrivals if length > start)


def outcome(label, found):
    if found is None or found["verdict"] == "inconclusive":
        return "no verdict"
    if found["verdict"] != EXPECTED[label["truth"]]:
        return "wrong verdict"
    if found["agrees"]:
        return "rightly agrees"
    has_the_line = found["first_difference"]["line"] in label["lines"]
    return "rightly differs, with the line" if has_the_line else "rightly differs, at another line"


def run(_folder):
    if "DELTASTEP_SCRIPTS" not in os.environ:
        print("Set DELTASTEP_SCRIPTS to a folder of scripts.")
        return
    counts = Counter()
    times = []
    with chdir(os.environ["DELTASTEP_SCRIPTS"]):
        for label in map(json.loads, Path("labels.jsonl").read_text("utf-8").splitlines()):
            found, seconds = checked(label["file"])
            counts[
                "mutants" if label["file"].endswith("_m.py") else "as published", outcome(label, found)
            ] += 1
            times += [seconds] if found else []
    for (kind, what), count in sorted(counts.items()):
        print(f"{kind}: {what}: {count}")
    print(f"Seconds to the verdict: median {statistics.median(times):.1f}, most {max(times):.1f}")
