"""Marks a class: a result for each student, whatever became of their file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ..checking.suspects import Suspect
from ..common.errors import InputError
from ..files.loading import load
from ..model.scenario import Scenario
from ..run.timeline import Timeline
from .blame import Keys, mistake_behind
from .credit import EARNING, Status, credit_for
from .exercise import Exercise
from .filled_form import Entry, entries_in
from .questions import questions_of, value_named
from .roster import TEACHER, Student, read_class
from .submissions import handed_in, is_question_sheet, text_of


class Mark(NamedTuple):
    name: str
    status: Status
    note: str = ""  # why its line cannot be read


@dataclass(frozen=True)
class Result:
    student: Student
    out_of: int | None  # None where the teacher's own file cannot be read
    marks: tuple[Mark, ...] = ()  # in the order of computation; none without a readable submission
    file: Path | None = None
    problem: str = ""  # why a file cannot be read
    mistake: Suspect | None = None  # behind the first wrong value
    answers_of: str | None = None  # the other student whose sheet these answers belong to

    @property
    def score(self) -> int:
        return sum(mark.status in EARNING for mark in self.marks)

    @property
    def first_lost(self) -> Mark | None:
        return next((mark for mark in self.marks if mark.status not in EARNING), None)

    def named(self, status: Status) -> list[str]:
        return [mark.name for mark in self.marks if mark.status == status]


class MarkedClass(NamedTuple):
    results: list[Result]  # in the order of the class list
    strays: list[Path]  # files that match no student
    passed_over: list[tuple[Path, Path]]  # a student's further file, and the one that was marked


def exercise_in(scenario_file: Path, classmate: Exercise | None = None) -> Exercise:
    """What does not depend on the numbers is taken from a classmate's, which saves much of the time."""
    timeline = Timeline(load(str(scenario_file)))
    update = timeline[1]
    if classmate is None or _without_numbers(classmate.scenario) != _without_numbers(timeline.scenario):
        return Exercise(timeline, update, questions_of(update, timeline.scenario.ask))
    questions = [each._replace(value=value_named(update, each.name)) for each in classmate.questions]
    return Exercise(timeline, update, questions, classmate)


def _without_numbers(scenario: Scenario) -> object:
    layers = [
        (each.units, each.activation, each.gain, each.threshold, each.shared_bias, each.bias is None)
        for each in scenario.layers
    ]
    return layers, scenario.inputs, scenario.train, scenario.ask, len(scenario.data)


def mark_class(
    folder: Path, submissions: Path, progress: Callable[[str], object] = lambda _: None
) -> MarkedClass:
    """`folder` is the one that `homework` wrote."""
    students = read_class(folder)
    files, strays = handed_in(submissions, students)
    exercises: dict[str, Exercise] = {}
    problems = {}
    for count, student in enumerate(students, 1):
        progress(f"Reading the problems: {count:,} of {len(students):,}")
        try:
            classmate = next(iter(exercises.values()), None)
            exercises[student.name] = exercise_in(folder / TEACHER / f"{student.stem}.yaml", classmate)
        except InputError as error:
            problems[student.name] = str(error.problems[0])
    keys = Keys(exercises)
    results = []
    passed_over = []
    for count, student in enumerate(students, 1):
        progress(f"Marking: {count:,} of {len(students):,}")
        own = files.get(student, [])
        if student.name in problems:
            result = Result(student, None, problem=problems[student.name])
        else:
            result = _result(student, exercises[student.name], own, keys)
        results.append(result)
        passed_over += [(path, result.file) for path in own if result.file and path != result.file]
    return MarkedClass(results, strays, passed_over)


def _result(student: Student, exercise: Exercise, files: Sequence[Path], keys: Keys) -> Result:
    """Of several files, the first that holds an answer counts, and never the best."""
    absent = Result(student, len(exercise.questions))
    last_resort = absent
    without_answers = []
    for path in files:
        try:
            text = text_of(path)
            if is_question_sheet(text):
                problem = f"This is the question sheet. The answers belong in {student.stem}.txt."
                last_resort = replace(absent, file=path, problem=problem)
                continue
            entries = entries_in(text, exercise)
        except InputError as error:
            without_answers.append(replace(absent, file=path, problem=error.problems[0].cause))
            continue
        result = replace(marked(student, exercise, entries, keys), file=path)
        if any(entry.lack != "missing" for entry in entries):
            return result
        without_answers.append(result)
    # An empty form beside a PDF means that the answers are in the PDF.
    return max(without_answers, key=lambda result: bool(result.problem), default=last_resort)


def marked(student: Student, exercise: Exercise, entries: Sequence[Entry], keys: Keys) -> Result:
    credit = credit_for(exercise, entries)
    statuses = credit.statuses
    owner = keys.owner_of(exercise, credit)
    mistake = None if owner else mistake_behind(exercise, credit)
    if owner:  # these follow from the other student's work, and not from a slip
        statuses = ["wrong" if status == "follows" else status for status in statuses]
    marks = tuple(
        Mark(question.name, status, entry.note)
        for question, status, entry in zip(exercise.questions, statuses, entries, strict=True)
    )
    return Result(student, len(marks), marks, mistake=mistake, answers_of=owner)
