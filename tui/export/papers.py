"""Each student's four files. A large class is shared among processes, as writing the keys takes longest."""

import multiprocessing
import os
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from deltastep.engine.facade import (
    STUDENTS,
    TEACHER,
    Scenario,
    Student,
    Timeline,
    problem_of,
    questions_of,
    variant_keys,
)

from .answer_key import answer_key, answer_text
from .question_sheet import form, question_sheet

_STUDENTS_FOR_A_PROCESS = 40  # fewer do not repay its start
_MOST_PROCESSES = 8
_STUDENTS_AT_A_TIME = 5


class Papers(NamedTuple):
    student: Student
    problem: str  # its scenario file
    answers: tuple[str, ...]
    texts: dict[Path, str]  # by path within the folder


class _Order(NamedTuple):
    student: Student
    keys: dict[str, Any]
    seed: int


def papers_of(scenario: Scenario, seed: int, students: Sequence[Student]) -> Iterator[Papers]:
    orders = (_Order(each, variant_keys(scenario, seed, each.name), seed) for each in students)
    processes = min(len(students) // _STUDENTS_FOR_A_PROCESS, os.cpu_count() or 1, _MOST_PROCESSES)
    if processes <= 1:
        yield from map(_papers, orders)
        return
    context = multiprocessing.get_context("spawn")  # a fork is not safe beside the status line's thread
    pool = ProcessPoolExecutor(processes, context, initializer=_leave_interrupts_to_the_parent)
    try:
        yield from pool.map(_papers, orders, chunksize=_STUDENTS_AT_A_TIME)
    finally:
        pool.shutdown(cancel_futures=True)


def _leave_interrupts_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _papers(order: _Order) -> Papers:
    student = order.student
    problem = problem_of(order.keys)
    timeline = Timeline(problem)
    update = timeline[1]
    questions = questions_of(update, problem.ask)
    asked = [question.name for question in questions]
    texts = {
        Path(STUDENTS, f"{student.stem}.html"): question_sheet(student, timeline[0], asked),
        Path(STUDENTS, f"{student.stem}.txt"): form(student, problem, asked),
        Path(TEACHER, f"{student.stem}.yaml"): problem.source.text,
        Path(TEACHER, f"{student.stem}.html"): answer_key(student, update, questions, order.seed),
    }
    answers = tuple(answer_text(question.value, problem.digits) for question in questions)
    return Papers(student, problem.source.text, answers, texts)
