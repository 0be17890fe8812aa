"""Reads Weka's ARFF: attributes that are declared first, and then dense or sparse rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...common.errors import InputError, Problem, counted, quoted
from .delimited import Line, lines_of, looks_numeric

MOST_CELLS = 50_000_000  # sparse rows take no room in the file, and all of it once read
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[{{}},]|[^\s{{}},%'"][^\s{{}},%]*|['"]""")
_START = re.compile(r"(?:\s++|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)
_KINDS = {"numeric": "numeric", "real": "numeric", "integer": "numeric", "string": "string", "date": "date"}


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: str  # numeric, nominal, string or date
    values: frozenset[str] = frozenset()
    unwritten: str = "0"  # what a sparse row means by leaving it out


def is_arff(text: str) -> bool:
    return _START.match(text) is not None


def read_arff(text: str, file: str) -> tuple[list[Attribute], Iterator[Line]]:
    """The attributes, and the rows with an empty cell for each `?`."""
    lines = enumerate(lines_of(text), 1)
    attributes: list[Attribute] = []
    for number, line in lines:
        keyword = line.lstrip().lower()
        if keyword.startswith("@data"):
            return attributes, _rows(lines, attributes, file)
        if keyword.startswith("@attribute"):
            try:
                attributes.append(_attribute(_tokens(line)[1:]))
            except InputError as error:
                raise InputError(Problem(str(error), file, number)) from None
    raise InputError(Problem("This ARFF file has no @data line.", file, 1))


def _tokens(line: str) -> list[str]:
    tokens = [token for token in _TOKEN.findall(line) if token[0] != "%"]
    if "'" in tokens or '"' in tokens:
        raise InputError("A quote is never closed.")
    return tokens


def _unquoted(token: str) -> str:
    if token[:1] not in ("'", '"'):
        return token
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], token[1:-1]).strip()


def _between_commas(tokens: list[str]) -> list[list[str]]:
    groups: list[list[str]] = [[]]
    for token in tokens:
        if token == ",":
            groups.append([])
        else:
            groups[-1].append(token)
    return groups


def _values(tokens: list[str]) -> list[str]:
    """Commas separate values. Where there are none, spaces do."""
    if "," not in tokens:
        return tokens
    groups = _between_commas(tokens[:-1] if tokens[-1] == "," else tokens)
    return [" ".join(group) for group in groups]


def _attribute(tokens: list[str]) -> Attribute:
    if len(tokens) < 2:
        raise InputError("An @attribute needs a name and a type.")
    name = _unquoted(tokens[0])
    if tokens[1] == "{":
        values = [_unquoted(value) for value in _values(tokens[2:-1])]
        if tokens[-1] != "}" or not values:
            raise InputError(f"The values of {quoted(name)} must stand between {{ and }} on one line.")
        return Attribute(name, "nominal", frozenset(values), values[0])
    kind = _KINDS.get(tokens[1].lower().partition("[")[0])
    if kind is None:
        raise InputError(f"The type {quoted(tokens[1])} cannot be read. Use numeric, string, date or {{…}}.")
    return Attribute(name, kind, unwritten="0" if kind == "numeric" else "")


def _rows(lines: Iterator[tuple[int, str]], attributes: list[Attribute], file: str) -> Iterator[Line]:
    cells_read = 0
    for number, line in lines:
        try:
            cells = _cells(line, attributes)
        except InputError as error:
            raise InputError(Problem(str(error), file, number)) from None
        cells_read += len(cells)
        if cells_read > MOST_CELLS:
            raise InputError(Problem(f"Written out, the rows are over {MOST_CELLS:,} cells.", file, number))
        if cells:
            yield number, cells


def _cells(line: str, attributes: list[Attribute]) -> list[str]:
    tokens = _tokens(line)
    if not tokens:
        return []
    if "{" in tokens[1:]:
        raise InputError("This row has a weight in braces, and rows cannot be weighted. Remove it.")
    if tokens[0] == "{":
        return _sparse_cells(tokens, attributes)
    values = _values(tokens)
    if len(values) != len(attributes):
        declared = counted(len(attributes), "attribute")
        raise InputError(f"This row has {counted(len(values), 'value')}, and the file declares {declared}.")
    return [_cell(value, attribute) for value, attribute in zip(values, attributes, strict=True)]


def _sparse_cells(tokens: list[str], attributes: list[Attribute]) -> list[str]:
    if tokens[-1] != "}":
        raise InputError("A sparse row must end with }.")
    cells = [attribute.unwritten for attribute in attributes]
    for pair in filter(None, _between_commas(tokens[1:-1])):
        if len(pair) != 2 or not re.fullmatch("[0-9]{1,9}", pair[0]) or int(pair[0]) >= len(cells):
            wanted = f"an index from 0 to {len(cells) - 1} and a value"
            raise InputError(f"{quoted(' '.join(pair))} is not {wanted}.")
        place = int(pair[0])
        cells[place] = _cell(pair[1], attributes[place])
    return cells


def _cell(token: str, attribute: Attribute) -> str:
    if token in ("?", ""):
        return ""
    value = _unquoted(token)
    if attribute.kind == "nominal" and value not in attribute.values:
        raise InputError(f"{quoted(value)} is not among the values declared for {quoted(attribute.name)}.")
    if attribute.kind == "numeric" and not looks_numeric(value) and value.lower() != "nan":
        raise InputError(f"{quoted(value)} is not a number, and {quoted(attribute.name)} is numeric.")
    return value
