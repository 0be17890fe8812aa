"""Reads a worked solution in matrix notation, by turning each result into lines such as `net_h1 = 0.3775`.

Each line gives one line, so that a report names the right one. Whatever is not such an equation is kept.
"""

import re
from collections.abc import Iterable, Iterator

from ..explain.document import MATRIX_LEGEND
from ..model.layout import Layout
from .pages import without_latex

_LEGEND = MATRIX_LEGEND.partition(". ")[0]
_OF_UNITS = {"z": "net_{}", "a": "out_{}", "δ": "∂E/∂net_{}"}
_OF_PARAMETERS = {"": "old ", "∇": "grad_"}  # the other prefixes are the same for a single number
_ARRAY = re.compile(r"(|new |∇|Δ|[mv]_(?:hat_)?)([Wbθzaδ])([0-9]+)")
_LOSS = re.compile(r"(new )?L|row [0-9]+'s loss")
_NAME = re.compile(r"([^=≈⎡⎢⎣\[]+?) = ")
_SIGN = re.compile(r".* [=≈] ")
_GAPS = re.compile(r"[⋯⋮⋱]|\\[cvd]dots")
_LATEX_NAMES = [
    (r"\\nabla ?", "∇"),
    (r"\\hat\{?([mv])\}?", r"\1_hat"),
    ("theta", "θ"),
    (r"_\{?([0-9]+)\}?$", r"\1"),
]

Rows = dict[int, list[list[str]]]  # a result's rows, by the place of the line that holds them


def is_in_matrices(head: list[str]) -> bool:
    return any(line.startswith(_LEGEND) for line in head)


def as_statements(lines: Iterable[str], layout: Layout) -> Iterator[str]:
    equation: list[str] = []
    for line in (each.rstrip() for each in lines):
        is_in_latex = bool(equation) and equation[0] == r"\begin{aligned}"
        is_text = line.startswith("  ") and not re.fullmatch(r" *\(.*\)", line)
        if is_text or line == r"\begin{aligned}" or (is_in_latex and line not in (r"\end{aligned}", "")):
            equation.append(line)
            continue
        yield from _translated(equation, layout)
        equation = []
        yield "" if line.startswith(_LEGEND) else line
    yield from _translated(equation, layout)


def _translated(lines: list[str], layout: Layout) -> list[str]:
    if not lines:
        return []
    name, result = _of_latex(lines) if lines[0] == r"\begin{aligned}" else _of_text(lines)
    statements = ["" for _ in lines]
    rows = [(place, cells) for place, each in result.items() for cells in each]
    for unit, (place, cells) in enumerate(rows):
        for source, cell in enumerate(cells):
            if (own := _name_of(name, unit, source, layout)) is None:
                return lines  # the reader of pages says what is wrong with it
            statements[place] += f"`{own}` = {cell}; "
    return statements if rows else lines


def _of_text(lines: list[str]) -> tuple[str, Rows]:
    """The result stands to the right of the last sign, and reaches above and below it."""
    signs = [(place, found.end()) for place, line in enumerate(lines) if (found := _SIGN.match(line))]
    named = next(filter(None, map(_NAME.match, lines)), None)
    if not signs or not named:
        return "", {}
    middle, column = signs[-1]
    first = last = middle
    while first > 0 and lines[first][column : column + 1] in ("⎢", "⎣"):
        first -= 1
    while last + 1 < len(lines) and lines[last][column : column + 1] in ("⎢", "⎡"):
        last += 1
    rows = {place: re.sub(r"[][⎡⎢⎣⎤⎥⎦]", "", lines[place][column:]) for place in range(first, last + 1)}
    return named[1].strip(), {place: [_GAPS.sub("", row).split()] for place, row in rows.items()}


def _of_latex(lines: list[str]) -> tuple[str, Rows]:
    if len(lines) == 1:
        return "", {}
    name = without_latex(lines[1].partition(" &")[0])
    for pattern, plain in _LATEX_NAMES:
        name = re.sub(pattern, plain, name)
    result = re.split(r"&=|&\\approx", lines[-1])[-1]
    body = _GAPS.sub("", re.sub(r"\\(?:begin|end)\{bmatrix\}", "", result))
    rows = [
        [without_latex(cell).strip() for cell in row.split("&") if cell.strip()] for row in body.split(r"\\")
    ]
    return name, {len(lines) - 1: rows}


def _name_of(array: str, unit: int, source: int, layout: Layout) -> str | None:
    """What the single numbers' notation calls this cell."""
    if _LOSS.fullmatch(array):
        return array.replace("L", "E")
    match = _ARRAY.fullmatch(array)
    if not match or not 0 < int(match[3]) <= len(layout.blocks):
        return None
    prefix, letter, number = match.groups()
    layer = int(number) - 1
    block = layout.blocks[layer]
    if unit >= block.units or source >= (len(block.sources) if letter == "W" else 1):
        return None
    if letter in _OF_UNITS:
        return None if prefix else _OF_UNITS[letter].format(block.layer.units[unit])
    parameter = layout.weight(layer, unit, source) if letter == "W" else layout.bias(layer, unit)
    return _OF_PARAMETERS.get(prefix, prefix) + parameter.name if parameter else None
