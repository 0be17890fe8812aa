"""Simulated students, whose answers come from the independent trainer, to test and to measure `mark`."""

import random
from decimal import ROUND_DOWN, ROUND_HALF_UP

from buggy_logs import OF_ONE_UPDATE
from mutation.student import shortened
from ruamel.yaml import YAML
from textbook import Textbook

from deltastep.engine import load
from deltastep.engine.course.marks import exercise_in
from deltastep.engine.course.roster import class_file, students_of
from deltastep.engine.course.variants import variant_of

HONEST = ["exact", "long", "rounding", "cutting", "other_sign", "no_zeros"]
MISTAKES = [*OF_ONE_UPDATE, "no_bias_correction"]
IDLE = ["blank", "question", "zeros"]


def set_homework(folder, scenario, names, seed=0, settings=()):
    """Writes what `mark` needs, and gives each student's pencil."""
    scenario = load(scenario, settings)
    students = students_of(names)
    (folder / "teacher").mkdir(parents=True)
    (folder / "teacher" / "class.csv").write_bytes(class_file(students))
    pencils = []
    for student in students:
        path = folder / "teacher" / f"{student.stem}.yaml"
        path.write_text(variant_of(scenario, seed, student.name).source.text, encoding="utf-8")
        pencils.append(Pencil(student, path))
    return pencils


class Pencil:
    """Works one student's problem in any of the ways above."""

    def __init__(self, student, path):
        self.student = student
        self.exercise = exercise_in(path)
        self.names = [question.name for question in self.exercise.questions]
        self.digits = self.exercise.scenario.digits
        self.spec = _plain_spec(
            YAML(typ="safe").load(path.read_text(encoding="utf-8")), self.exercise.scenario
        )
        self.usual_names = {name: self.in_the_textbook(name) for name in self.names}

    def values(self, bugs=(), real=float):
        trainer = Textbook(self.spec, bugs, real)
        rows = trainer.batches()[0]
        of_rows = {}
        for place, (x, targets) in enumerate(rows, 1):
            log = {}
            Textbook(self.spec, bugs, real).gradients(x, targets, log)
            of_rows |= {f"{name}:{place}": value for name, value in log.items()}
        values = trainer.update(rows) | of_rows
        return {name: values[usual] for name, usual in self.usual_names.items()}

    def in_the_textbook(self, name):
        """The trainer knows units only as h1 or o1."""
        usual = [unit for units in Textbook(self.spec).units for unit in units]
        for own, unit in zip(self.exercise.scenario.layout.units, usual, strict=True):
            kind, _, rest = name.partition("_")
            if rest.partition(":")[0] == own:
                return f"{kind}_{unit}{rest.removeprefix(own)}"
        return name

    def rounding(self, how=ROUND_HALF_UP):
        if self.spec["train"].get("optimizer", "sgd") not in ("sgd", "nesterov"):
            # Adam's v would round to 0, so small values keep significant digits.
            return lambda value: float(f"{value:.{self.digits}{'g' if abs(value) < 0.1 else 'f'}}")
        return lambda value: shortened(value, self.digits, how)

    def answers(self, way):
        """By name, as typed."""
        if way == "blank":
            return dict.fromkeys(self.names, "")
        if way == "zeros":
            return dict.fromkeys(self.names, "0")
        if way == "question":
            old = Textbook(self.spec).values
            return {name: str(old.get(usual, "")) for name, usual in self.usual_names.items()}
        if way == "long":
            return {name: repr(value) for name, value in self.values().items()}
        if way == "no_zeros":
            return {name: str(round(value, self.digits)) for name, value in self.values().items()}
        if way == "exact":
            return self.typed(self.values())
        if way == "cutting":
            return self.typed(self.values(real=self.rounding(ROUND_DOWN)))
        values = self.values([way], self.rounding())
        if way == "other_sign":
            values = {name: -value if name.startswith("signal") else value for name, value in values.items()}
        return self.typed(values)

    def typed(self, values):
        return {name: f"{value:.{self.digits}f}" for name, value in values.items()}

    def with_a_slip(self, seed):
        """The name of one output, and answers that go on from a wrong value of it."""
        rng = random.Random(seed)
        right = self.values()
        name = rng.choice([name for name in self.names if name.startswith("out")])
        slip = rng.choice([-1, 1]) * rng.uniform(0.02, 0.09)

        def slipping(value):
            return round(value + slip, self.digits) if value == right[name] else value

        return name, self.typed(self.values(real=slipping))

    def shows(self, mistake):
        """Whether the mistake changes an answer by more than rounding could."""
        if mistake == "error_recomputed" and (len(self.spec["layers"]) > 1 or len(self.spec["data"]) > 1):
            return False  # it is a mistake of a single layer on a single row
        right = self.values()
        try:
            wrong = self.values([mistake])
        except (ValueError, OverflowError):
            return False
        return max(abs(wrong[name] - right[name]) for name in self.names) > 10 * 10**-self.digits


def _plain_spec(keys, scenario):
    data = zip(scenario.data.x.tolist(), scenario.data.targets.tolist(), strict=True)
    layers = [layer | {"units": len(layer["units"])} for layer in keys["layers"]]
    return keys | {"layers": layers, "data": [{"x": x, "target": targets} for x, targets in data]}


def as_form(answers):
    return "".join(f"{name} = {text}\n" for name, text in answers.items())


def hand_in(folder, student, answers):
    folder.mkdir(exist_ok=True)
    (folder / f"{student.stem}.txt").write_text(as_form(answers), encoding="utf-8")
