"""writing homework for 300 students"""

from .tools import command, report

STUDENTS = 300


def run(folder) -> None:
    for lesson in ("perceptron-and", "softmax", "mazur"):
        took, _ = command("homework", lesson, "--count", STUDENTS, "-o", folder / f"homework-{lesson}")
        report(lesson, f"{took:.1f} s", "10 s")
