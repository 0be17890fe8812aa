"""Reads the names from a class list: one name a line, or a table with a header as a gradebook exports it."""

import re
from pathlib import Path
from typing import NamedTuple

from ..common.errors import InputError, Problem, quoted
from ..files.reading import workbook
from ..files.reading.decoding import decode
from ..files.reading.delimited import Line, lines_of, split
from ..files.reading.text import printable, read_bytes
from .roster import LARGEST_LIST, usual_form

MOST_STUDENTS = 2000
_LONGEST_NAME = 200
_HEAD = 20  # lines, among which a header is looked for, as titles may stand above it
_SEPARATORS = "\t;|,"

# Headings, in lower case and without spaces or signs.
_WHOLE = ("fullname", "studentname", "name", "names", "studentnames", "displayname", "sortablename", "nom")
_PERSON = ("student", "students", "pupil", "learner", "participant", "nombre", "naam", "nome", "姓名", "氏名")
_FIRST = ("firstname", "first", "givenname", "givennames", "forename", "vorname", "prénom", "prenom")
_LAST = ("lastname", "last", "surname", "familyname", "nachname", "apellido", "apellidos", "cognome")
_ACCOUNT = ("email", "emailaddress", "username", "login", "id", "studentid", "idnumber", "studentnumber")
_NOT_STUDENTS = ("points possible", "student, test")  # rows that Canvas adds


class _Entry(NamedTuple):
    line: int
    name: str
    account: str = ""  # an ID or address, which shows that two rows are one student's


class _Columns(NamedTuple):
    name: list[int]  # its parts, in order
    account: list[int]


def read_names(path: Path) -> list[str]:
    file = printable(str(path))
    raw = read_bytes(path, LARGEST_LIST, "class list")
    if workbook.is_workbook(raw):
        entries = _in_sheet(workbook.read_sheet(raw, file, "1", None).rows, file)
    else:
        entries = _in_text(list(lines_of(decode(raw, file, None))), file)
    entries = [entry for entry in entries if entry.name.casefold() not in _NOT_STUDENTS]
    if not entries:
        raise InputError(Problem("It has no names. Write one name on each line.", file, 1))
    refuse_too_many(len(entries), file)
    return _distinct_names(entries, file)


def refuse_too_many(count: int, file: str = "") -> None:
    if count > MOST_STUDENTS:
        raise InputError(
            Problem(f"A class may have at most {MOST_STUDENTS:,} students, not {count:,}.", file)
        )


def _in_sheet(rows: list[Line], file: str) -> list[_Entry]:
    for place, (_, cells) in enumerate(rows[:_HEAD]):
        if columns := _columns_of(cells):
            return _in_table(rows[place + 1 :], columns, len(cells), file)
    if rows and len(rows[0][1]) > 1:
        raise _no_header(file, rows[0][0])
    return [_Entry(line, usual_form(cells[0])) for line, cells in rows]


def _in_text(lines: list[str], file: str) -> list[_Entry]:
    for place, line in enumerate(lines[:_HEAD]):
        separator = next((each for each in _SEPARATORS if each in line), ",")
        cells = line.split(separator)
        columns = _columns_of(cells)
        if columns is None:
            continue
        # The lines above are blanked and not cut off, so that the others keep their numbers.
        from_header = ["\n"] * place + lines[place:]
        if len(cells) == 1:
            return _one_a_line(from_header, file)[1:]
        (_, header), *rows = split(from_header, separator, file)
        if columns := _columns_of(header):
            return _in_table(rows, columns, len(header), file)
        return _one_a_line(from_header, file)[1:]  # one heading in quotes, such as "Surname, First"
    return _one_a_line(lines, file)


def _columns_of(cells: list[str]) -> _Columns | None:
    """Where the names are, if this row is a header."""
    headings = ["".join(filter(str.isalnum, usual_form(cell).casefold())) for cell in cells]

    def places(words: tuple[str, ...]) -> list[int]:
        return [headings.index(word) for word in words if word in headings]

    first = places(_FIRST)
    last = places(_LAST)
    whole = places(_WHOLE) + places(_PERSON)
    found = [headings[place] for place in first + last + whole]
    if found in ([], ["first"], ["last"]):  # alone, either is more likely someone's surname
        return None
    if first and last:
        name = [first[0], last[0]]
    elif first and whole and headings[whole[0]] in ("name", "nom"):  # beside a first name, the surname
        name = [first[0], whole[0]]
    elif last and whole and headings[whole[0]] in ("name", "nombre", "nome"):
        name = [whole[0], last[0]]
    else:
        name = (whole + last + first)[:1]
    return _Columns(name, places(_ACCOUNT))


def _in_table(rows: list[Line], columns: _Columns, width: int, file: str) -> list[_Entry]:
    entries = []
    for line, cells in rows:
        if cells[0].startswith("# "):
            continue
        if "".join(cells[width:]).strip():
            cause = "This row has more cells than the header. A name with a comma in it needs quotes."
            raise InputError(Problem(cause, file, line))
        padded = cells + [""] * (width - len(cells))
        name = usual_form(" ".join(padded[place] for place in columns.name))
        account = usual_form(" ".join(padded[place] for place in columns.account))
        entries.append(_Entry(line, name, account))
    return entries


def _one_a_line(lines: list[str], file: str) -> list[_Entry]:
    entries = []
    for number, line in enumerate(lines, 1):
        text = line.strip().rstrip(_SEPARATORS)  # a spreadsheet may add empty columns
        if quotes := re.fullmatch(r'"((?:[^"]|"")*)"', text):
            text = quotes[1].replace('""', '"')
        elif _has_columns(text):
            raise _no_header(file, number)
        name = usual_form(text)
        if name and not text.startswith("# "):
            entries.append(_Entry(number, name))
    return entries


def _has_columns(text: str) -> bool:
    """A comma alone may stand in a name, as in 'Lovelace, Ada'. Beside an ID or an address it cannot."""
    cells = re.split(f"[{_SEPARATORS}]", text)
    has_an_account = any(re.fullmatch(r'"?([A-Za-z]?[0-9.]+|\S+@\S+)"?', cell.strip()) for cell in cells)
    return len(cells) > 1 and (has_an_account or "\t" in text)


def _no_header(file: str, line: int) -> InputError:
    cause = (
        "This looks like a table, but no column is headed Name, Student, or First name and Last name. "
        "Add such a header, or keep just one name on each line."
    )
    return InputError(Problem(cause, file, line))


def _distinct_names(entries: list[_Entry], file: str) -> list[str]:
    """A name decides the numbers, so two students cannot share one."""
    firsts: dict[str, _Entry] = {}
    problems = []
    for entry in entries:
        first = firsts.setdefault(entry.name, entry)
        is_the_same_student = first is entry or (entry.account and entry.account == first.account)
        if not entry.name:
            problems.append(Problem("This row has no name.", file, entry.line))
        elif len(entry.name) > _LONGEST_NAME:
            problems.append(Problem(f"A name may have at most {_LONGEST_NAME} characters.", file, entry.line))
        elif not is_the_same_student:
            cause = (
                f"{quoted(entry.name)} is also on line {first.line}. "
                "Remove one, or if they are two students, add an initial or a number to one."
            )
            problems.append(Problem(cause, file, entry.line))
    if problems:
        raise InputError(*problems)
    return list(firsts)
