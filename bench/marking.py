"""`mark`: its scores for simulated students, and its speed"""

import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from deltastep.engine.course.blame import Keys
from deltastep.engine.course.filled_form import entries_in
from deltastep.engine.course.marks import marked

from .tools import command, report

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import simulated_class as simulated

SEED = 1500  # lower ones, and only the first seven scenarios, were looked at while `mark` was written
SCENARIOS = [
    *("mazur", "linear-neuron", "perceptron-and", "softmax", "momentum", "adam", "batches"),
    *("xor-hidden", "cross-entropy", "dead-relu", "decay"),
    *("mazur+digits=6", "mazur+train.loss=squared", "mazur+train.optimizer=adam"),
]
STUDENTS_EACH = 10
CLASS_SIZE = 300


def fairness(scenario: str, seed: int, size: int) -> Counter[tuple[str, bool]]:
    """How often each promise was kept and broken. A scenario may be followed by +KEY=VALUE."""
    name, *settings = scenario.split("+")
    with tempfile.TemporaryDirectory() as folder:
        pencils = simulated.set_homework(Path(folder), name, [f"S{at}" for at in range(size)], seed, settings)
    keys = Keys({pencil.student.name: pencil.exercise for pencil in pencils})
    counts: Counter[tuple[str, bool]] = Counter()
    for at, pencil in enumerate(pencils):
        ways = {way: pencil.answers(way) for way in simulated.HONEST + simulated.IDLE}
        ways |= {way: pencil.answers(way) for way in simulated.MISTAKES if pencil.shows(way)}
        ways["copier"] = pencils[at - 1].answers("rounding")
        if any(name.startswith("out") for name in pencil.names):
            ways["slip"] = pencil.with_a_slip(at)[1]
        for way, answers in ways.items():
            entries = entries_in(simulated.as_form(answers), pencil.exercise)
            result = marked(pencil.student, pencil.exercise, entries, keys)
            named = result.mistake.id if result.mistake else None
            promises = {"nobody wrongly said to copy": way == "copier" or not result.answers_of}
            if way in simulated.HONEST:
                promises["honest: full marks"] = result.score == result.out_of
            elif way in simulated.IDLE:
                promises["idle: no marks"] = result.score == 0
            elif way == "copier":
                promises["copier: not full marks"] = result.score != result.out_of
                promises["copier: recognised"] = result.answers_of is not None
            elif way == "slip":
                promises["slip: costs one point"] = result.score == len(result.marks) - 1
                promises["slip: no mistake named"] = named is None
            else:
                promises["mistake: not full marks"] = result.score != result.out_of
                promises["mistake: named"] = named == way
                promises["mistake: no other named"] = named in (None, way)
            counts.update(promises.items())
    return counts


def seconds_to_mark(ways: Sequence[str]) -> float:
    """The whole command, on a class that works Mazur's network in these ways by turns."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pencils = simulated.set_homework(folder, "mazur", [f"S{at}" for at in range(CLASS_SIZE)])
        for at, pencil in enumerate(pencils):
            simulated.hand_in(folder / "in", pencil.student, pencil.answers(ways[at % len(ways)]))
        return command("mark", folder, folder / "in", "--feedback", folder / "out")[0]


def run(_folder: Path) -> None:
    counts: Counter[tuple[str, bool]] = Counter()
    for scenario in SCENARIOS:
        counts += fairness(scenario, SEED, STUDENTS_EACH)
    for promise in sorted({promise for promise, _ in counts}):
        report(promise, f"{counts[promise, True]:,} of {counts[promise, True] + counts[promise, False]:,}")
    for who, ways in (("honest", simulated.HONEST), ("mistaken", simulated.MISTAKES[:-1])):
        report(f"{CLASS_SIZE} {who} students, with feedback", f"{seconds_to_mark(ways):.1f} s", "10 s")
