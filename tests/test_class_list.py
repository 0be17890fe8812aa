"""Class lists as teachers have them, and the names of each student's files."""

import re
import unicodedata

import pytest
from openpyxl import Workbook

from deltastep.engine import InputError
from deltastep.engine.course.class_list import read_names
from deltastep.engine.course.roster import CLASS_FILE, class_file, read_class, students_of

NAMES = ["Ada Lovelace", "José Núñez"]
SORTED = ["Lovelace, Ada", "Núñez, José"]
AWKWARD = [
    *("Ann", "ann", "ANN", "a/b", "a\\b", "a_b", "../up", "..", "CON", "nul.txt", "com1", "=1+1", "-rf"),
    *("'=x", "@at", "dot.", "dot", "李雷", "<b>&", "é" * 190, "é" * 191, "O'Neil, Pat", "Straße", "STRASSE"),
]


def names_in(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "class.txt"
    path.write_bytes(text.encode(encoding))
    return read_names(path)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("\ufeffAda Lovelace\r\n\r\n  José  Núñez \r\n", NAMES),
        (unicodedata.normalize("NFD", "Ada Lovelace\nJosé Núñez"), NAMES),
        ("Lovelace, Ada\nNúñez, José\n", SORTED),
        ('"Lovelace, Ada"\n"Núñez, José"\n', SORTED),
        ("Name\nLovelace, Ada\nNúñez, José\n", SORTED),
        ('"Surname, First"\n"Lovelace, Ada"\n"Núñez, José"\n', SORTED),
        ("Surname, First\nLovelace, Ada\nNúñez, José\n", NAMES),
        ("Group B\n\nID;Last name;First name\n1;Lovelace;Ada\n;;\n2;Núñez;José\n", NAMES),
        ("Name\tVorname\nLovelace\tAda\nNúñez\tJosé\n", NAMES),
        ('Student,ID\n    Points Possible,\n"Lovelace, Ada",1\n"Núñez, José",2\n"Lovelace, Ada",1\n', SORTED),
        ("Student 1\nStudent 2\n", ["Student 1", "Student 2"]),
        ("Ada Lovelace\nLast, James\n", ["Ada Lovelace", "Last, James"]),
        ("Last, James\nLovelace, Ada\n", ["Last, James", "Lovelace, Ada"]),
    ],
)
def test_lists_as_people_save_them(tmp_path, text, names):
    assert names_in(tmp_path, text) == names


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings(tmp_path, encoding):
    assert names_in(tmp_path, "\n".join(NAMES), encoding) == NAMES


@pytest.mark.parametrize(
    "rows",
    [
        [[name] for name in NAMES],
        [["Term 1"], ["ID number", "First name", "Surname"], [1, "Ada", "Lovelace"], [2, "José", "Núñez"]],
    ],
)
def test_a_workbook(tmp_path, rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "class.xlsx")
    assert read_names(tmp_path / "class.xlsx") == NAMES


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("\n\n", "no names"),
        ("Ada\nBo\nAda\n", "line 3: 'Ada' is also on line 1"),
        ("Name,ID\nAda,1\nAda,2\n", "line 3: 'Ada' is also on line 2"),
        ("17,Ada\n18,Bo\n", "line 1: This looks like a table"),
        ("Name,ID\nLovelace, Ada,1\n", "line 2: This row has more cells"),
        ("Name,ID\nAda,1\n,2\n", "line 3: This row has no name"),
        ("\n".join(f"n{number}" for number in range(2001)), "at most 2,000"),
    ],
    ids=range(7),
)
def test_a_doubtful_list_is_refused(tmp_path, text, said):
    with pytest.raises(InputError, match=said):
        names_in(tmp_path, text)


def test_stems_are_safe_and_distinct():
    stems = [student.stem for student in students_of(AWKWARD)]
    assert len({stem.upper() for stem in stems}) == len(AWKWARD)
    for stem in stems:
        assert not re.search(r'[<>:"/\\|?*]|^[-=.+@ ]|[. ]$|^(con|nul|com1)(\.|$)', stem, re.IGNORECASE)
        assert 0 < len(stem.encode()) < 200
    assert [student.stem for student in students_of(NAMES + SORTED)] == NAMES + SORTED


def test_stems_stay_when_the_list_grows():
    earlier = students_of(["ann"])
    assert students_of(["Ann", "ann"], earlier)[1] == earlier[0]


def test_the_class_file_keeps_names_as_text(tmp_path):
    students = students_of(AWKWARD)
    (tmp_path / CLASS_FILE).parent.mkdir()
    (tmp_path / CLASS_FILE).write_bytes(class_file(students))
    assert read_class(tmp_path) == students
    assert not re.search(r'(^|,)"?[-=+@]', class_file(students).decode(), re.MULTILINE)
