"""Chooses and encodes the columns that a scenario's `data: {file: …}` asks for."""

import re
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ...common.arrays import Flags, Floats
from ...common.errors import InputError, Problem, counted, did_you_mean, listed, quoted
from ...common.numbers import place_numbered
from ...model.dataset import GAP, Dataset, Field
from ...model.parts import Rows
from .column import Column
from .schema import DataFileSpec, LayerSpec
from .table import Hints, read_table
from .validation import Report

MOST_CATEGORIES = 100
MOST_CELLS = 100_000_000
_LONGEST_WORD = 40  # characters in a name that is made from a header
_LONGEST_REFERENCE = 60  # characters; a column with a longer name goes by its number
_TAKEN = re.compile(
    r"update|epoch|row|loss(_after)?|(running_|test_)?(mse|accuracy)|unchanged|(grad_|delta_)?(w\d+|(b|theta)\d*)"
    r"|(net|out|signal|target|error|prediction|b|theta)_[ho]\d+|and|or|not|\d.*"
)


def word_of(text: str) -> str:
    """Text as a name that a condition can use."""
    return re.sub(r"\W+", "_", text).strip("_")[:_LONGEST_WORD]


def distinct_names(wanted: Sequence[str]) -> tuple[str, ...]:
    names: dict[str, str] = {}
    copies: dict[str, int] = {}
    for name in wanted:
        unique = name
        while unique.lower() in names:
            copies[name] = copies.get(name, 1) + 1
            unique = f"{name}_{copies[name]}"
        names[unique.lower()] = unique
    return tuple(names.values())


def class_names(classes: Sequence[str]) -> tuple[str, ...]:
    words = (
        word_of(re.sub("^[-+]", lambda sign: "minus_" if sign[0] == "-" else "plus_", label))
        for label in classes
    )
    return distinct_names([word if word[:1].isalpha() else f"class_{word}".strip("_") for word in words])


class ColumnFinder:
    """Finds a column by its name, by that name loosely spelled, or by its number."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._headers = [column.header for column in columns]

    @cached_property
    def _exact(self) -> dict[str, list[int]]:
        return self._places(self._headers)

    @cached_property
    def _loose(self) -> dict[str, list[int]]:
        return self._places([word_of(header).casefold() for header in self._headers])

    def _places(self, spellings: list[str]) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, spelling in enumerate(spellings):
            if self._headers[place]:
                places.setdefault(spelling, []).append(place)
        return places

    def place(self, wanted: str) -> int:
        found = self._exact.get(wanted) or self._loose.get(word_of(wanted).casefold(), [])
        if len(found) > 1:
            numbers = listed(place + 1 for place in found)
            raise InputError(f"{quoted(wanted)} names columns {numbers}. Give the number.")
        if found:
            return found[0]
        if (place := place_numbered(wanted, len(self._headers))) is not None:
            return place
        hint = "" if wanted.isdecimal() else did_you_mean(wanted, self._exact)
        hint = hint or f"Give a number from 1 to {len(self._headers)}."
        raise InputError(f"There is no column {quoted(wanted)}. {hint}")

    def reference(self, column: Column) -> str:
        """What a scenario calls the column: its name if that will do, or else its number."""
        is_usable = 0 < len(column.header) <= _LONGEST_REFERENCE and "`" not in column.header
        return column.header if is_usable and len(self._exact[column.header]) == 1 else str(column.number)


def read_dataset(spec: DataFileSpec, folder: Path, outputs: LayerSpec, report: Report) -> Dataset | None:
    path = folder / spec.file
    try:
        table = read_table(path, Hints(**{hint.name: getattr(spec, hint.name) for hint in fields(Hints)}))
    except InputError as error:
        if error.problems[0].line is None:  # about the file as a whole: point at the line that names it
            raise InputError(str(error)) from None
        raise
    columns = table.columns
    places = _named_places(spec, ColumnFinder(columns), report)
    if places is None:
        return None
    if spec.match_case is not None:
        matching = set(places["match_case"])
        columns[:] = [replace(each, match_case=place in matching) for place, each in enumerate(columns)]
    for place in places["categories"]:
        columns[place] = columns[place].as_categories()
    targets = places["target"] or [len(columns) - 1]
    inputs = places["inputs"] or sorted(set(range(len(columns))) - set(targets))
    if len({*inputs, *targets}) < len(inputs + targets) or not inputs:
        report.add(["data", "inputs"], "There must be an input, and a column may be used only once.")
        return None
    input_columns = [columns[place] for place in inputs]
    target_columns = [columns[place] for place in targets]
    columns.clear()  # so that `_encode` can free each column as it goes
    with report.at("data", "target"):
        dataset = _encode(table.file, path, input_columns, target_columns, spec, outputs)
        return replace(dataset, totals=table.totals)
    return None


def _named_places(spec: DataFileSpec, finder: ColumnFinder, report: Report) -> dict[str, list[int]] | None:
    """For each key that lists columns, their places. None if one of them is not there."""
    places: dict[str, list[int]] = {}
    are_all_found = True
    for key in ("target", "inputs", "categories", "match_case"):
        names = getattr(spec, key) or []
        places[key] = []
        for index, name in enumerate(names):
            with report.at("data", key, index):
                places[key].append(finder.place(name))
        are_all_found &= len(places[key]) == len(names)
    return places if are_all_found else None


def _encode(
    file: str, path: Path, inputs: list[Column], targets: list[Column], spec: DataFileSpec, outputs: LayerSpec
) -> Dataset:
    if problems := [problem for column in inputs + targets for problem in column.problems(file)]:
        raise InputError(*problems)
    fills_gaps = spec.gaps == "fill"
    kept = _complete_rows(targets if fills_gaps else inputs + targets, 2 if spec.test else 1, file)
    input_fields, names, given = _inputs(file, inputs, kept)
    classes, wanted = _targets(file, targets, kept, outputs)
    return Dataset(
        path,
        input_fields,
        distinct_names(names),
        classes,
        Rows(given, wanted),
        tuple(targets[0].lines[~kept].tolist()),
        spec.scale,
        spec.scale_target,
        spec.test,
        fills_gaps=fills_gaps,
    )


def _complete_rows(columns: Sequence[Column], fewest: int, file: str) -> Flags:
    kept = columns[0].present
    for column in columns[1:]:
        kept &= column.present
    if kept.sum() < fewest:
        emptiest = min(columns, key=lambda column: column.present_count)
        cause = f"Only {counted(int(kept.sum()), 'row')} had no missing value."
        raise InputError(Problem(f"{cause} The emptiest is {emptiest.label}.", file, 1))
    return kept


def _inputs(file: str, columns: list[Column], kept: Flags) -> tuple[tuple[Field, ...], list[str], Floats]:
    """Empties `columns` on the way, as a large file would otherwise be in memory three times."""
    input_fields = []
    names: list[str] = []
    blocks = []
    columns.reverse()
    while columns:
        column = columns.pop()
        name = word_of(column.header) or f"x{column.number}"
        if _TAKEN.fullmatch(name.lower()):
            name = f"x_{name}"
        labels, block = _one_hot(file, column, kept) if column.is_text else ((), column.values[kept, None])
        input_fields.append(Field(name, labels))
        names += [f"{name}_{word_of(label)}".strip("_") for label in labels] or [name]
        blocks.append(block)
        if len(names) * len(block) > MOST_CELLS:
            cause = f"With text as one input for each value, the data is over {MOST_CELLS:,} numbers."
            raise InputError(cause)
    return tuple(input_fields), names, np.hstack(blocks, dtype=np.float64)


def _one_hot(file: str, column: Column, kept: Flags) -> tuple[tuple[str, ...], Floats]:
    """A gap in a row that is kept is a category of its own."""
    labels, codes = column.categories()
    used = np.unique(codes[kept])
    values = int(np.count_nonzero(used >= 0))
    if values > MOST_CATEGORIES:
        cause = (
            f"There are {values:,} different values in {column.label}, "
            f"and the limit for categories is {MOST_CATEGORIES}."
        )
        raise InputError(Problem(f"{cause} Is it an id?", file, int(column.lines[0])))
    return tuple(GAP if code < 0 else labels[code] for code in used), codes[kept, None] == used


def _targets(
    file: str, columns: list[Column], kept: Flags, outputs: LayerSpec
) -> tuple[tuple[str, ...], Floats]:
    """The last layer decides: one column for several units holds classes."""
    units = outputs.unit_count
    if len(columns) == units and not any(column.is_text for column in columns):
        return (), np.column_stack([column.values[kept] for column in columns])
    if len(columns) > 1:
        raise InputError(
            f"Several target columns must all be numbers, one for each of the {units} output units."
        )
    classes, wanted = _one_hot(file, columns[0].as_categories(), kept)
    if len(classes) != units and (len(classes), units) != (2, 1):
        shown = listed(map(quoted, classes), most=5)
        raise InputError(
            f"It has {counted(len(classes), 'class')} ({shown}) for {counted(units, 'output unit')}."
        )
    names = [name.lower() for name in class_names(classes)]
    if isinstance(outputs.units, list) and sorted(names) == sorted(unit.lower() for unit in outputs.units):
        order = [names.index(unit.lower()) for unit in outputs.units]  # units named for classes get their own
        classes = tuple(classes[place] for place in order)
        wanted = wanted[:, order]
    otherwise = -1.0 if outputs.activation == "sign" else 0.0
    return classes, np.where(wanted[:, -units:], 1.0, otherwise)
