"""The operations that a script carried out, in order and with their values."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..common.arrays import Floats

Value = Any  # a float, an array of floats, or None for what is no number

LEFT, RIGHT, RESULT = range(3)
ADDITIONS = ("add", "sub")
ORDERINGS = ("lt", "le", "gt", "ge")


class Line(NamedTuple):
    file: str
    number: int


@dataclass(frozen=True, eq=False)
class Site:
    """One operator, call or assignment in the source."""

    file: str
    line: int  # where its statement begins
    last_line: int
    operation: str
    target: str  # what its statement assigns to
    is_whole: bool  # it gives the value that its statement assigns or returns
    names: tuple[str, ...]  # of the operands that are variables
    literals: tuple[bool, ...]
    nested: tuple[int | None, ...]  # the sites of the operands that are computed on the spot

    @property
    def is_named(self) -> bool:
        return self.is_whole and bool(self.target)

    def name(self, side: int) -> str:
        return self.names[side] if len(self.names) == 2 else ""

    def is_literal(self, side: int) -> bool:
        return len(self.literals) == 2 and self.literals[side]


@dataclass(frozen=True, eq=False)
class Place:
    """A site, reached through certain calls. Training and testing share a site, but not a place."""

    number: int
    site: Site
    site_number: int
    callers: tuple[Line, ...]  # the innermost first

    @property
    def line(self) -> Line:
        return Line(self.site.file, self.site.line)


class Operation(NamedTuple):
    at: int  # its position on the tape
    place: Place
    name: str
    values: tuple[Value, Value, Value]  # left, right and result
    cell: int  # which item of a list or an array it added to


class Tape:
    def __init__(self) -> None:
        self.operations: list[Operation] = []
        self.sources: dict[str, list[str]] = {}
        self.modules: list[str] = []
        self.has_float32 = False
        self.bytes = 0
        self._sites: list[Site] = []
        self._places: list[Place] = []
        self._arrays: list[Floats] = []

    def add(self, stretch: dict[str, Any]) -> None:
        self.sources |= {file: text.split("\n") for file, text in stretch["sources"]}
        self.modules = stretch["modules"]
        self.has_float32 = stretch["has_float32"]
        self._sites += [Site(**site) for site in stretch["sites"]]
        for site, callers in stretch["places"]:
            lines = tuple(map(Line._make, callers))
            self._places.append(Place(len(self._places), self._sites[site], site, lines))
        arrays = self._arrays
        for shape, kind, content, is_last_turned in stretch["arrays"]:
            self.bytes += len(content)
            if is_last_turned:
                arrays.append(arrays[-1].T)
            else:
                arrays.append(np.frombuffer(content, kind).astype(np.float64, copy=False).reshape(shape))
        for place, name, left, right, result, cell in stretch["operations"]:
            values = (
                arrays[left] if type(left) is int else left,
                arrays[right] if type(right) is int else right,
                arrays[result] if type(result) is int else result,
            )
            self.operations.append(Operation(len(self.operations), self._places[place], name, values, cell))

    def forget(self) -> None:
        self.operations = []
        self._arrays = []
        self.bytes = 0

    def text_of(self, line: Line) -> str:
        lines = self.sources.get(line.file, [])
        return lines[line.number - 1].strip() if 0 < line.number <= len(lines) else ""

    def target_at(self, line: Line) -> str:
        """What the statement on a line assigns to."""
        sites = (site for site in self._sites if site.file == line.file and site.line <= line.number)
        return next((site.target for site in sites if site.target and line.number <= site.last_line), "")

    def unreached_steps(self, targets: set[str]) -> list[Line]:
        """Lines that add to one of these variables, and that have not run."""
        reached = {place.line for place in self._places}
        additions = (site for site in self._sites if site.operation in ADDITIONS and site.is_whole)
        steps = (site for site in additions if site.target in targets and site.name(LEFT) == site.target)
        lines = (Line(site.file, site.line) for site in steps)
        return [line for line in lines if line not in reached]

    @property
    def precision(self) -> float:
        """The share of a value that one operation may round away."""
        return float(np.finfo(np.float32 if self.has_float32 else np.float64).eps)


def by_place(operations: Iterable[Operation]) -> dict[Place, list[Operation]]:
    """In the order in which each place was first reached."""
    groups = defaultdict(list)
    for operation in operations:
        groups[operation.place].append(operation)
    return groups


def flattened(values: list[Value]) -> Floats:
    """All their numbers in one row."""
    if all(type(value) is float for value in values):
        return np.array(values, np.float64)
    return np.concatenate([np.ravel(value) for value in values if value is not None] or [np.zeros(0)])


def size_of(value: Value) -> int:
    if value is None:
        return 0
    return 1 if type(value) is float else int(value.size)


def constants_in(operations: Sequence[Operation], names: tuple[str, ...]) -> Counter[float]:
    """The numbers that some place always has as an operand, with how often each was used."""
    found: Counter[float] = Counter()
    for group in by_place(each for each in operations if each.name in names).values():
        for side in (LEFT, RIGHT):
            numbers = {each.values[side] if type(each.values[side]) is float else None for each in group}
            if len(numbers) == 1 and (number := numbers.pop()):
                found[number] += len(group)
    return found
