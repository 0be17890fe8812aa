"""`deltastep mark`."""

import csv
import os
from collections.abc import Iterator, Sequence
from io import StringIO
from pathlib import Path

from deltastep.engine.common.errors import InputError, Problem, cannot, counted, listed, quoted
from deltastep.engine.facade import (
    STUDENTS,
    TEACHER,
    MarkedClass,
    Result,
    Student,
    as_cell,
    cause_of,
    feedback_for,
    mark_class,
    printable,
    read_class,
    summary,
)

from . import output

_COLUMNS = ["student", "score", "out_of", "first_mistake", "cause"]
_MOST_FILES_NAMED = 20


def mark(folder: Path, submissions: Path, feedback: Path | None, force: bool) -> int:
    """The exit code is 2 if a file of the teacher's cannot be read, and else 0."""
    if feedback:
        _refuse_to_mix(feedback, [submissions, folder / STUDENTS, folder / TEACHER])
        _confirm_overwriting(feedback, read_class(folder), force)
    with output.status_line("Marking") as show:
        marked = mark_class(folder, submissions, show)
    if feedback:
        _write_feedback(feedback, marked.results)
    output.write(map(_csv_line, [_COLUMNS, *map(_row, marked.results)]))
    for line in [*summary(marked.results), *_files_not_marked(marked)]:
        output.tell(line)
    if feedback:
        output.tell(f"Wrote the feedback to {printable(str(feedback))}.")
    return 2 if any(result.out_of is None for result in marked.results) else 0


def _row(result: Result) -> list[str]:
    first = result.first_lost
    points = ["", ""] if result.out_of is None else [str(result.score), str(result.out_of)]
    return [result.student.name, *points, first.name if first else "", cause_of(result)]


def _csv_line(cells: Sequence[str]) -> str:
    stream = StringIO()
    # Some spreadsheets part cells at a semicolon, so what follows one must stay inside quotes.
    has_semicolon = any(";" in cell for cell in cells)
    writer = csv.writer(
        stream, lineterminator="", quoting=csv.QUOTE_ALL if has_semicolon else csv.QUOTE_MINIMAL
    )
    writer.writerow(map(as_cell, map(printable, cells)))
    return stream.getvalue()


def _files_not_marked(marked: MarkedClass) -> Iterator[str]:
    if marked.strays:
        names = listed((quoted(path.name) for path in marked.strays), most=_MOST_FILES_NAMED)
        yield f"No student matches {names}. To have a file marked, name it as that student's form."
    for path, instead in marked.passed_over:
        yield f"Passed over {quoted(path.name)}, as the same student has {quoted(instead.name)}."


def _feedback_file(folder: Path, student: Student) -> Path:
    return folder / f"{student.stem}.txt"


def _refuse_to_mix(folder: Path, others: Sequence[Path]) -> None:
    """Feedback has the file names of the submissions and of the forms, so not even --force puts it there."""
    if folder.is_dir() and any(other.is_dir() and folder.samefile(other) for other in others):
        cause = "This holds the submissions or the homework. Give the feedback a folder of its own."
        raise InputError(Problem(cause, printable(str(folder))))


def _confirm_overwriting(folder: Path, students: Sequence[Student], force: bool) -> None:
    existing = sum(os.path.lexists(_feedback_file(folder, student)) for student in students)
    if force or not existing:
        return
    files = counted(existing, "file")
    if not output.may_overwrite(f"{files} in {folder}"):
        cause = f"It already has {files} of these names, and is left as it is. --force overwrites them."
        raise InputError(Problem(cause, printable(str(folder))))


def _write_feedback(folder: Path, results: Sequence[Result]) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for result in results:
            path = _feedback_file(folder, result.student)
            path.unlink(missing_ok=True)  # a link is replaced, and not written through
            path.write_text("".join(f"{line}\n" for line in feedback_for(result)), encoding="utf-8")
    except OSError as error:
        place = printable(str(error.filename or folder))
        raise InputError(Problem(cannot("write it", error), place)) from None
