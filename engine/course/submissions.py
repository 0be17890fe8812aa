"""Finds each student's file in a folder, and takes the text from it. Nothing in it is ever run."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from ..common.errors import InputError, Problem, cannot
from ..files.reading.text import encoding_of, printable, read_bytes
from .roster import Student, folded, usual_form

LARGEST = 2_000_000  # bytes
_READABLE = (".txt", ".text", ".md", "", ".rtf", ".docx")  # the likeliest first
_MOST_ENDINGS = 3  # as in Ada.txt.txt.rtf
_SAVE_AS_TEXT = "Save it as plain text."

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_SIGNS = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-", "sup": "^", "den": "/"}
_RTF_TOKEN = re.compile(r"\\([a-z]+)(-?[0-9]{1,9})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)", re.S)
_RTF_HIDDEN = ("fonttbl", "colortbl", "stylesheet", "info", "pict", "header", "footer", "deleted", "*")
_RTF_SIGNS = {"par": "\n", "line": "\n", "row": "\n", "\n": "\n", "\r": "\n", "tab": "\t", "cell": " "}
_RTF_SIGNS |= {"endash": "-", "emdash": "-", "_": "-", "~": " ", "super": "^"}


class HandedIn(NamedTuple):
    files: dict[Student, list[Path]]  # the likeliest first
    strays: list[Path]  # match no student


def handed_in(folder: Path, students: Sequence[Student]) -> HandedIn:
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        cause = cannot("read it as a folder of submissions", error)
        raise InputError(Problem(cause, printable(str(folder)))) from None
    owners = {folded(student.name): student for student in students}
    owners |= {folded(student.stem): student for student in students}
    files = defaultdict(list)
    strays = []
    for path in paths:
        if owner := _owner(path, owners):
            files[owner].append(path)
        else:
            strays.append(path)
    for student, own in files.items():
        own.sort(key=lambda path, student=student: _rank(path, student))  # type: ignore[misc]
    return HandedIn(dict(files), strays)


def _owner(path: Path, owners: dict[str, Student]) -> Student | None:
    name = whole = folded(usual_form(path.name))
    for _ in range(_MOST_ENDINGS):
        name, _dot, ending = name.rpartition(".")
        if f".{ending}" not in _READABLE and whole in owners:
            break  # the dot is part of a name, as in J. Smith
        if name.strip() in owners:
            return owners[name.strip()]
    return owners.get(whole)


def _rank(path: Path, student: Student) -> tuple[bool, int]:
    ending = path.suffix.lower()
    return path.name != f"{student.stem}.txt", (*_READABLE, ending).index(ending)


def text_of(path: Path) -> str:
    """Raises InputError. The contents decide the format, as a renamed file keeps its own."""
    try:
        is_plain = path.is_file()
    except OSError as error:
        raise InputError(cannot("read it", error)) from None
    if not is_plain:  # opening a pipe would wait for ever
        raise InputError("This is a folder." if path.is_dir() else "This is not a plain file.")
    raw = read_bytes(path, LARGEST, "submission")
    if raw.startswith(b"PK\x03\x04"):
        return _from_word(raw)
    if raw.startswith(b"{\\rtf"):
        return _from_rtf(raw.decode("cp1252", "replace"))
    if raw.startswith(b"%PDF"):
        raise InputError(f"This is a PDF. {_SAVE_AS_TEXT}")
    try:
        return raw.decode(encoding_of(raw, ""))
    except InputError:
        raise InputError(f"This is not a text file. {_SAVE_AS_TEXT}") from None


def is_question_sheet(text: str) -> bool:
    """Its conventions, such as "out = 1", would read as answers."""
    return text.startswith("<!DOCTYPE html>") and "Hand in your answers in" in text


def _from_word(raw: bytes) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive, archive.open("word/document.xml") as stream:
            document = ElementTree.fromstring(stream.read(LARGEST))
    except Exception:  # zipfile, its decompressors and the XML parser each have errors of their own
        raise InputError(f"This is an archive, or a document that cannot be read. {_SAVE_AS_TEXT}") from None
    parts = []
    for element in document.iter():
        tag = element.tag.rpartition("}")[2]
        if tag == "t":
            parts.append(element.text or "")
        elif tag == "vertAlign" and element.get(f"{_WORD}val") == "superscript":
            parts.append("^")
        else:
            parts.append(_WORD_SIGNS.get(tag, ""))
    return "".join(parts)


def _from_rtf(text: str) -> str:
    parts = []
    is_hidden = [False]  # for each open group
    stand_ins = 1  # how many letters follow a Unicode one, for programs that cannot show it
    to_skip = 0
    for word, count, byte, sign, brace, plain in _RTF_TOKEN.findall(text):
        shown = ""
        if brace == "{":
            is_hidden.append(is_hidden[-1])
        elif brace and len(is_hidden) > 1:
            is_hidden.pop()
        elif (word or sign) in _RTF_HIDDEN:
            is_hidden[-1] = True
        elif word == "uc":
            stand_ins = max(int(count or 0), 0)
        elif word == "u":
            shown = chr(int(count or 0) % 2**16)  # it is written as a signed number of 16 bits
            to_skip = stand_ins
        elif byte or plain:
            shown = (plain or bytes.fromhex(byte).decode("cp1252", "replace"))[to_skip:]
            to_skip = 0
        else:
            shown = _RTF_SIGNS.get(word or sign, "")
        if not is_hidden[-1]:
            parts.append(shown)
    return "".join(parts)
