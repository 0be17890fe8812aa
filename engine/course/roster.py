"""The students of a class: each one's name, the stem of their files, and the record in teacher/class.csv."""

import csv
import hashlib
import io
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ..common.errors import InputError, Problem
from ..files.reading.decoding import decode
from ..files.reading.delimited import find_separator, lines_of, split
from ..files.reading.text import one_line, printable, read_bytes

STUDENTS = "students"
TEACHER = "teacher"
CLASS_FILE = Path(TEACHER, "class.csv")
LARGEST_LIST = 10_000_000  # bytes

_HEADER = ["student", "file"]
_SAFE_INSIDE = " _-.,'()"
_LONGEST_STEM = 100  # bytes; most file systems allow 255 for a name
_TAG_LETTERS = 6
_DEVICES = {"con", "prn", "aux", "nul"} | {port + digit for port in ("com", "lpt") for digit in "0123456789"}
_TEXT_MARK = "'"  # makes a spreadsheet take the cell as text
_FORMULA_STARTS = ("=", "+", "-", "@", _TEXT_MARK)
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))


class Student(NamedTuple):
    name: str
    stem: str  # of their files


def usual_form(name: str) -> str:
    """The same text for a name, however it was spaced and its accents were encoded."""
    return unicodedata.normalize("NFC", one_line(name.translate(_INVISIBLE)))


def folded(stem: str) -> str:
    """Equal for two stems that some file system would take for the same."""
    return unicodedata.normalize("NFKC", stem).upper().casefold()


def students_of(names: Iterable[str], known: Sequence[Student] = ()) -> list[Student]:
    """Each with a stem of their own. Those who are known keep theirs."""
    stems = {student.name: student.stem for student in known}
    taken = {folded(student.stem) for student in known}
    students = []
    for name in map(usual_form, names):
        if name not in stems:
            stem = _safe(name)
            if stem != name:
                stem = f"{stem}-{_tag(name)}"
            while folded(stem) in taken:
                stem = f"{stem}-{_tag(name)}"
            stems[name] = stem
            taken.add(folded(stem))
        students.append(Student(name, stems[name]))
    return students


def _safe(name: str) -> str:
    """The name itself, if every system takes it as a file's name."""
    letters = "".join(letter if _is_safe(letter) else "_" for letter in name)
    stem = letters.encode()[:_LONGEST_STEM].decode(errors="ignore").lstrip(_SAFE_INSIDE).rstrip(" .")
    # Windows keeps these names for devices, whatever follows the first dot.
    if folded(stem).partition(".")[0].strip() in _DEVICES:
        return stem.replace(".", "_") + "_"
    return stem or "student"


def _is_safe(letter: str) -> bool:
    is_letter_accent_or_digit = unicodedata.category(letter)[0] in "LMN"
    return is_letter_accent_or_digit or letter in _SAFE_INSIDE


def _tag(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:_TAG_LETTERS]


def as_cell(text: str) -> str:
    """Text that no spreadsheet will run as a formula."""
    return _TEXT_MARK + text if text.startswith(_FORMULA_STARTS) else text


def class_file(students: Iterable[Student]) -> bytes:
    """With a byte order mark, without which Excel garbles accents."""
    text = io.StringIO()
    csv.writer(text).writerows([_HEADER, *([as_cell(each.name), each.stem] for each in students)])
    return text.getvalue().encode("utf-8-sig")


def read_class(folder: Path) -> list[Student]:
    """The students for whom `homework` wrote this folder."""
    path = folder / CLASS_FILE
    file = printable(str(path))
    if not path.is_file():
        cause = f"This is not a folder that `deltastep homework` wrote: it has no {CLASS_FILE.as_posix()}."
        raise InputError(Problem(cause, printable(str(folder))))
    lines = list(lines_of(decode(read_bytes(path, LARGEST_LIST, "class list"), file, None)))
    rows = list(split(lines, find_separator(lines[:1]), file))
    if not rows or rows[0][1][: len(_HEADER)] != _HEADER:
        raise InputError(Problem("Its first line must be `student,file`, as `homework` wrote it.", file, 1))
    students = []
    for line, cells in rows[1:]:
        if len(cells) < len(_HEADER) or not cells[1] or not all(map(_is_safe, cells[1])):
            raise InputError(Problem("A row needs a name, and the name of that student's files.", file, line))
        name = cells[0]
        if name.startswith(_TEXT_MARK) and name[1:].startswith(_FORMULA_STARTS):
            name = name[1:]
        students.append(Student(usual_form(name), cells[1]))
    return students
