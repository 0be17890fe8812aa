"""Whether a point or a comma in a table's numbers is the decimal mark or groups thousands."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ...common.arrays import Floats
from ...common.errors import InputError, quoted
from ...common.numbers import PLAIN_SIGNS

SAY_WHICH = "Say which with `decimal: comma` or `decimal: point` (--decimal for `new`)."
_PLAIN = {
    "point": re.compile(r"[-+]?(?:[1-9][0-9]{0,2}(?:[,' ][0-9]{3})+|[0-9]*)\.?[0-9]*(?:[eE][-+]?[0-9]+)?"),
    "comma": re.compile(r"[-+]?(?:[1-9][0-9]{0,2}(?:[.' ][0-9]{3})+|[0-9]*),?[0-9]*(?:[eE][-+]?[0-9]+)?"),
}
_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}")
_HUNDREDS = 100  # whole numbers from here on are nearer to 1150 than to 1.15
_MOST_COUNTED = 1000  # numbers that show their decimal mark; more would be no surer


def read_cell(text: str, decimal: str | None) -> float:
    """The value of a cell that looks like a number."""
    if _PLAIN[decimal or "point"].fullmatch(text) and (decimal or "," not in text):
        grouping = "[.' ]" if decimal == "comma" else "[,' ]"
        return float(re.sub(grouping, "", text).replace(",", "."))
    if decimal:
        raise InputError(f"{quoted(text)} does not fit the decimal {decimal}s of the other numbers.")
    raise InputError(f"{quoted(text)} may have a decimal comma or a thousands separator. {SAY_WHICH}")


def decimal_mark(columns: Sequence[Sequence[str]]) -> str | None:
    """The mark that some number shows beyond doubt. 1,234 alone shows nothing."""
    text = "\0" + "\0".join(map("\0".join, columns)).translate(PLAIN_SIGNS) + "\0"
    if "." not in text and "," not in text:
        return None
    points = _count_sure(text, ".", ",")
    if _count_sure(text, ",", ".") > points:
        return "comma"
    return "point" if points else None


def _count_sure(text: str, mark: str, other: str) -> int:
    mark = re.escape(mark)
    other = re.escape(other)
    forms = [
        rf"(?:0?|[0-9]{{4,}}){mark}[0-9]+",  # 0.123 and 1234.567
        rf"[0-9]+{mark}(?:[0-9]{{1,2}}|[0-9]{{4,}})",  # 1.5 and 1.2345
        rf"[0-9]{{1,3}}(?:{other}[0-9]{{3}})+(?:{mark}[0-9]+|{other}[0-9]{{3}})",  # 1,234.5 and 1,234,567
    ]
    cells = re.finditer(rf"\0 *[-+]?(?:{'|'.join(forms)})(?:[eE][-+]?[0-9]+)? *(?=\0)", text)
    return sum(1 for _ in islice(cells, _MOST_COUNTED))


@dataclass
class Points:
    """What one column shows about numbers like 1.150, for as long as all its points are of that form."""

    example: tuple[int, str] | None = None  # a line and its cell
    are_decimal: bool = False
    are_padded: bool = False  # whatever writes 980, not 980.000, would also write 1.15
    wholes: int = 0
    large_wholes: int = 0

    def add(self, cells: Sequence[str], values: Floats, lines: Sequence[int]) -> None:
        if self.are_decimal:
            return
        is_whole = np.isfinite(values) & (values != 0)
        if "." in "".join(cells):
            for place, cell in enumerate(cells):
                if "." not in cell or np.isnan(values[place]):
                    continue
                text = cell.translate(PLAIN_SIGNS).strip()
                if not _MAY_BE_THOUSANDS.fullmatch(text):
                    self.are_decimal = True
                    self.example = None
                    return
                is_whole[place] = False
                self.example = self.example or (lines[place], text)
                self.are_padded |= text.endswith("0")
        self.wholes += int(np.count_nonzero(is_whole))
        self.large_wholes += int(np.count_nonzero(np.abs(values[is_whole]) >= _HUNDREDS))

    @property
    def stand_among_hundreds(self) -> bool:
        return self.example is not None and 2 * self.large_wholes > self.wholes

    @property
    def group_thousands(self) -> bool:
        return self.stand_among_hundreds and self.are_padded

    def doubt(self, may_be_continental: bool) -> list[tuple[int, str]]:
        """A fault, if the points may as well group thousands."""
        are_trimmed_decimals = self.wholes > 0 and not self.are_padded
        is_open = self.stand_among_hundreds or (may_be_continental and not are_trimmed_decimals)
        if self.example is None or not is_open:
            return []
        line, text = self.example
        return [(line, f"{quoted(text)} may have a thousands separator or a decimal point. {SAY_WHICH}")]
