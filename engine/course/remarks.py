"""The results of marking, in words: a row's cause, a student's feedback, and the class's summary."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..common.errors import counted, listed
from .credit import Status
from .marks import Result

MOST_CAUSES = 8
_MOST_NAMES = 40

_FOR_THE_STUDENT: dict[Status, str] = {
    "follows": "Credited, as they follow from your own earlier values",
    "wrong": "Wrong",
    "copied_from_question": "Still the old value from the question",
    "too_short": "Too few digits to tell; give as many decimals as the sheet asks for",
    "missing": "No answer found",
    "several_answers": "More than one answer, so none counts",
}
# Each completes "3 students …".
_FOR_THE_TEACHER = {
    "slip": "had one wrong value, which no known mistake gives",
    "unexplained": "had several wrong values, which no known mistake gives",
    "other_sheet": "gave the answers to another student's sheet",
    "copied_from_question": "gave an old value as the new one",
    "too_short": "gave too few digits",
    "missing": "left values out",
    "unreadable": "wrote an answer that cannot be read",
    "several_answers": "gave several answers for one value",
}


def cause_of(result: Result) -> str:
    """Of the first lost point: an id, and after a colon whatever else the teacher needs."""
    first = result.first_lost
    if result.out_of is None:
        return f"not_marked: {result.problem}"
    if result.problem:
        return f"unreadable: {result.problem}"
    if not result.marks:
        return "absent: No file was handed in."
    if first is None:
        return ""
    if result.answers_of:
        return f"other_sheet: These are the answers to the sheet of {result.answers_of}."
    if first.status == "wrong":
        return _cause_of_wrong_values(result)
    return f"{first.status}: {first.note}" if first.note else first.status


def _cause_of_wrong_values(result: Result) -> str:
    if result.answers_of:
        return "other_sheet"
    if result.mistake:
        return result.mistake.id
    return "slip" if len(result.named("wrong")) == 1 else "unexplained"


def feedback_for(result: Result) -> Iterator[str]:
    """It holds no right value and names no other student, so the work can be set again."""
    if result.out_of is None:
        yield f"{result.student.name}: not marked yet."
        return
    yield f"{result.student.name}: {result.score} of {result.out_of}"
    if result.problem:
        yield f"Your file could not be read. {result.problem}"
    elif not result.marks:
        yield f"No file was found. It should be named {result.student.stem}.txt."
    elif result.first_lost is None:
        yield "Every value is right."
    elif result.answers_of:
        yield "These answers belong to other numbers than those on your sheet."
    elif wrong := result.named("wrong"):
        yield f"The first wrong value is {wrong[0]}."
        if result.mistake:
            yield f"It is what you get if you {result.mistake.did}."
            yield result.mistake.fix
        else:
            yield "No known mistake gives it, so go through its arithmetic again."
    for status, words in _FOR_THE_STUDENT.items():
        if (names := result.named(status)) and result.first_lost:
            yield f"{words}: {listed(names, most=_MOST_NAMES)}."
    yield from (f"{mark.name} could not be read, in {mark.note}" for mark in result.marks if mark.note)


def summary(results: Sequence[Result]) -> Iterator[str]:
    marked = [result for result in results if result.marks]
    line = f"Marked {len(marked):,} of {counted(len(results), 'student')}"
    if marked:
        full = sum(result.first_lost is None for result in marked)
        mean = sum(result.score / len(result.marks) for result in marked) / len(marked)
        line += f": {full:,} with full marks, and {mean:.0%} on average"
    yield f"{line}."
    absent = [result for result in results if not result.marks and not result.problem]
    unreadable = [result for result in results if result.problem]
    for words, group in (("No file", absent), ("Could not be read", unreadable)):
        if group:
            yield f"{words}: {listed(result.student.name for result in group)}."
    counts = Counter(cause for result in marked for cause in _causes_in(result))
    if counts:
        yield "The commonest mistakes, by number of students:"
    for (cause, did), count in counts.most_common(MOST_CAUSES):
        yield f"{count:>5,}  {cause}: {did}"


def _causes_in(result: Result) -> Iterator[tuple[str, str]]:
    if result.named("wrong"):
        cause = _cause_of_wrong_values(result)
        yield cause, result.mistake.did if result.mistake else _FOR_THE_TEACHER[cause]
    for status in dict.fromkeys(mark.status for mark in result.marks):
        if status in _FOR_THE_TEACHER:
            yield status, _FOR_THE_TEACHER[status]
