"""Reads one sheet of an .xlsx workbook as rows of cells."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...common.errors import InputError, Problem, did_you_mean, quoted
from ...common.numbers import place_numbered
from .delimited import Line

# A workbook is compressed, leaves out empty cells and shares its strings. So a small one may be vast.
LARGEST_UNPACKED = 200_000_000
MOST_CELLS = 10_000_000
MOST_ROWS = 1_048_576  # Excel's own limit
_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Sheet:
    name: str
    others: list[str]
    rows: list[Line]


def is_workbook(raw: bytes) -> bool:
    return raw.startswith((_ZIP, _OLD_OFFICE))


def read_sheet(raw: bytes, file: str, wanted: str | None, decimal: str | None) -> Sheet:
    """The wanted sheet, or else the first that shows a table."""
    if raw.startswith(_OLD_OFFICE):
        cause = "This is an old .xls workbook, or one with a password. Save it as a plain .xlsx or as CSV."
        raise InputError(Problem(cause, file))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and other parts that are not read
            return _read_sheet(raw, wanted, decimal)
    except InputError as error:
        raise InputError(Problem(error.problems[0].cause, file, error.problems[0].line)) from None
    except Exception:  # a damaged part raises whatever its parser does
        raise InputError(Problem("This is not an .xlsx workbook, or it is damaged.", file)) from None


def _read_sheet(raw: bytes, wanted: str | None, decimal: str | None) -> Sheet:
    from openpyxl import load_workbook

    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED:
            raise InputError(f"Unpacked, it is over {LARGEST_UNPACKED // 10**6} MB. Save the sheet as CSV.")
    book = load_workbook(io.BytesIO(raw), read_only=True, data_only=True, keep_links=False)
    names = [sheet.title for sheet in book.worksheets]
    shown = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
    for name in [_find_sheet(wanted, names)] if wanted else shown:
        rows = _rows(book[name], decimal)
        if wanted or (len(rows) > 1 and len(rows[0][1]) > 1):
            break
    else:
        raise InputError("No sheet holds a table of at least two rows and two columns.")
    if not rows or any("" in cells for _, cells in rows):
        formulas = load_workbook(io.BytesIO(raw), read_only=True, keep_links=False)
        _refuse_uncomputed(formulas[name], book[name])
    return Sheet(name, [other for other in shown if other != name], rows)


def _find_sheet(wanted: str, names: list[str]) -> str:
    for name in names:
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    if (place := place_numbered(wanted, len(names))) is not None:
        return names[place]
    raise InputError(f"There is no sheet {quoted(wanted)}. {did_you_mean(wanted, names)}")


def _stored_rows(sheet: Any, values_only: bool = True) -> Iterator[tuple[int, tuple[Any, ...]]]:
    sheet.reset_dimensions()  # the stated size is often wrong
    cells_read = 0
    for number, values in enumerate(sheet.iter_rows(values_only=values_only), 1):
        cells_read += len(values)
        if cells_read > MOST_CELLS or number > MOST_ROWS:
            raise _too_large()
        yield number, values


def _too_large() -> InputError:
    return InputError(f"The sheet spans over {MOST_CELLS:,} cells or {LARGEST_UNPACKED // 10**6} MB of text.")


def _rows(sheet: Any, decimal: str | None) -> list[Line]:
    """The rows that are not blank, all of one length, from the first column that is used."""
    rows = []
    letters = 0
    for number, values in _stored_rows(sheet):
        cells = [_as_text(value, decimal) for value in values]
        letters += sum(map(len, cells))
        if letters > LARGEST_UNPACKED:
            raise _too_large()
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append((number, cells))
    width = max((len(cells) for _, cells in rows), default=0)
    if width * len(rows) > MOST_CELLS:
        raise _too_large()
    margin = min((next(place for place, cell in enumerate(cells) if cell) for _, cells in rows), default=0)
    for _, cells in rows:
        cells.extend("" for _ in range(width - len(cells)))
        del cells[:margin]
    return rows


def _as_text(value: object, decimal: str | None) -> str:
    if value is None:
        return ""
    if not isinstance(value, float):
        return str(value).strip()
    text = repr(value)
    if re.search(r"\.[0-9]{3}$", text):
        text += "0"  # a stored number is never in doubt, as 1.125 in text would be
    return text.replace(".", ",") if decimal == "comma" else text


def _refuse_uncomputed(formulas: Any, results: Any) -> None:
    """A program that writes a formula does not store its result, and the cell would pass for a gap."""
    pairs = zip(_stored_rows(formulas, False), _stored_rows(results, False), strict=True)
    for (number, written), (_, computed) in pairs:
        for formula, result in zip(written, computed, strict=True):
            if formula.data_type == "f" and result.value is None and result.data_type == "n":
                cause = (
                    f"The formula in {formula.coordinate} has no stored result. "
                    "Open the workbook in a spreadsheet program and save it."
                )
                raise InputError(Problem(cause, line=number))
