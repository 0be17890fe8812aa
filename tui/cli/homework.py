"""`deltastep homework`. Every file is made in memory first, so that a refusal writes nothing."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from deltastep.engine.common.errors import InputError, Problem, cannot, counted, listed, quoted
from deltastep.engine.facade import (
    CLASS_FILE,
    STUDENTS,
    TEACHER,
    Plan,
    Student,
    class_file,
    plan_of,
    printable,
    read_class,
    read_names,
    refuse_too_many,
    students_of,
)

from ..export.papers import Papers, papers_of
from .output import may_overwrite, read_scenario, status_line, tell, write


def homework(
    scenario: str,
    settings: Sequence[str],
    students: Path | None,
    count: int | None,
    output: Path,
    seed: int,
    force: bool,
) -> None:
    loaded = read_scenario(scenario, settings)
    plan = plan_of(loaded)
    names = read_names(students) if students else _numbered(count or 0)
    _refuse_unusable_folders(output)
    earlier = _earlier_class(output)
    roster = students_of(names, earlier)
    _refuse_unwritable_names(roster)
    papers = []
    with status_line("Making variants") as show:
        for each in papers_of(loaded, seed, roster):
            papers.append(each)
            show(f"Making variants: {len(papers):,} of {len(roster):,}")
    _refuse_equal_problems(papers)
    files = {output / path: text.encode() for each in papers for path, text in each.texts.items()}
    kept = [] if force else [student for student in earlier if student not in roster]
    files[output / CLASS_FILE] = class_file([*roster, *kept])
    changed = {path: raw for path, raw in files.items() if not _holds(path, raw)}
    in_the_way = [path for path in changed if os.path.lexists(path)]
    _refuse_protected(in_the_way, [students, loaded.source.path, *loaded.data_files])
    if earlier and _holds(output / CLASS_FILE, class_file(earlier)):  # the new one has all that it had
        in_the_way = [path for path in in_the_way if path != output / CLASS_FILE]
    if in_the_way and not force:
        _confirm_overwriting(in_the_way)
    _write_files(changed)
    write(_summary(output, len(roster), len(changed), len(files)))
    for note in _notes(plan, papers, kept):
        tell(note)


def _numbered(count: int) -> list[str]:
    refuse_too_many(count)
    return [f"student-{number:03}" for number in range(1, count + 1)]


def _earlier_class(output: Path) -> list[Student]:
    try:
        return read_class(output)
    except InputError:  # there is none, or the file is someone else's and will be in the way
        return []


def _refuse_unusable_folders(output: Path) -> None:
    for folder in (output / STUDENTS, output / TEACHER):
        nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
        if not nearest.is_dir():
            raise InputError(Problem("A folder is needed here, and this is a file.", printable(str(nearest))))
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(Problem("Cannot write in this folder.", printable(str(nearest))))


def _refuse_unwritable_names(roster: Sequence[Student]) -> None:
    for student in roster:
        try:
            os.fsencode(student.stem)
        except UnicodeEncodeError:
            raise InputError(
                f"This system's locale cannot spell {quoted(student.name)} as a file name. Set PYTHONUTF8=1."
            ) from None


def _refuse_equal_problems(papers: Sequence[Papers]) -> None:
    """Neither can be drawn again, as one's numbers would then depend on the other's being in the class."""
    firsts: dict[str, Student] = {}
    for each in papers:
        first = firsts.setdefault(each.problem, each.student)
        if first != each.student:
            raise InputError(
                f"By chance, {quoted(first.name)} and {quoted(each.student.name)} get the same numbers. "
                "Use another --seed, or add an initial to one name."
            )


def _holds(path: Path, raw: bytes) -> bool:
    try:
        return path.is_file() and path.stat().st_size == len(raw) and path.read_bytes() == raw
    except OSError:
        return False


def _refuse_protected(in_the_way: Sequence[Path], sources: Sequence[Path | None]) -> None:
    """Even with --force."""
    for path in in_the_way:
        if not (path.is_file() and os.access(path, os.W_OK)):
            cause = "Nothing was written, as this is read-only or not a plain file."
            raise InputError(Problem(cause, printable(str(path))))
        if any(source and source.exists() and path.samefile(source) for source in sources):
            cause = "That is the scenario, its data or the class list. Write to another folder."
            raise InputError(Problem(cause, printable(str(path))))


def _confirm_overwriting(paths: Sequence[Path]) -> None:
    names = listed((printable(str(path)) for path in paths), most=3)
    if not may_overwrite(names):
        raise InputError(
            f"Nothing was written, as {counted(len(paths), 'file')} would change: {names}. "
            "Choose another folder, or overwrite with --force."
        )


def _write_files(files: dict[Path, bytes]) -> None:
    for path, raw in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(raw)
        except OSError as error:
            raise InputError(Problem(cannot("write it", error), printable(str(path)))) from None


def _summary(output: Path, students: int, written: int, files: int) -> Iterator[str]:
    as_before = f", and left {files - written:,} that needed no change" if written < files else ""
    yield f"Wrote {counted(written, 'file')} for {counted(students, 'student')}{as_before}."
    yield f"Hand out: {printable(str(output / STUDENTS))} (each student's question and form)"
    yield f"Keep:     {printable(str(output / TEACHER))} (the keys, and what `deltastep mark` needs)"


def _notes(plan: Plan, papers: Sequence[Papers], kept: Sequence[Student]) -> Iterator[str]:
    own_rate = plan.scenario.train.rate
    if plan.recipe.rate != own_rate:
        yield f"The rate is {plan.recipe.rate:g}, as the scenario's {own_rate:g} makes a poorer question."
    for did in dict.fromkeys(mistake.did for mistake in plan.faint):
        yield f"At these decimals it may not show if a student {did}. More --digits may help."
    if alike := len(papers) - len({each.answers for each in papers}):
        yield (
            f"The numbers all differ, but {counted(alike, 'student')} will have the same answers as another. "
            "Name more values under `ask`."
        )
    if kept:
        names = listed((quoted(student.name) for student in kept), most=3)
        yield f"Not in this list, but still in the class: {names}. --force takes them off."
