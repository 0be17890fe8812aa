"""Chooses and encodes the columns that a scenario's `data: {file: …}` asks for."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..dataset import Dataset, Field
from ..errors import InputError, Problem, counted, did_you_mean, listed, quoted
from ..memory import Floats
from ..scenario import Rows
from .schema import DataFileSpec, LayerSpec
from .table import Column, Table, read_table
from .validation import Report

MOST_CATEGORIES, MOST_CELLS = 100, 100_000_000
_TAKEN = re.compile(
    r"update|epoch|row|loss(_after)?|(running_|test_)?(mse|accuracy)|unchanged|(grad_|delta_)?(w\d+|(b|theta)\d*)"
    r"|(net|out|signal|target|error|prediction|b|theta)_[ho]\d+|and|or|not|\d.*"
)


def word_of(text: str) -> str:
    """Text as a name that a condition can use."""
    return re.sub(r"\W+", "_", text).strip("_")[:40]


def distinct_names(wanted: Sequence[str]) -> tuple[str, ...]:
    names: dict[str, str] = {}
    for name in wanted:
        unique, copies = name, 1
        while unique.lower() in names:
            copies += 1
            unique = f"{name}_{copies}"
        names[unique.lower()] = unique
    return tuple(names.values())


def class_names(classes: Sequence[str]) -> tuple[str, ...]:
    words = (
        word_of(re.sub("^[-+]", lambda sign: "minus_" if sign[0] == "-" else "plus_", label))
        for label in classes
    )
    return distinct_names([word if word[:1].isalpha() else f"class_{word}".strip("_") for word in words])


def find_column(table: Table, wanted: str) -> Column:
    for spell in (str, lambda text: word_of(text).casefold()):
        found = [
            column for column in table.columns if column.header and spell(column.header) == spell(wanted)
        ]
        if len(found) > 1:
            raise InputError(
                f"{quoted(wanted)} names columns {listed(c.number for c in found)}. Give the number."
            )
        if found:
            return found[0]
    if re.fullmatch("[0-9]{1,9}", wanted) and 1 <= int(wanted) <= len(table.columns):
        return table.columns[int(wanted) - 1]
    hint = "" if wanted.isdecimal() else did_you_mean(wanted, [c.header for c in table.columns if c.header])
    raise InputError(
        f"There is no column {quoted(wanted)}. {hint or f'Give a number from 1 to {len(table.columns)}.'}"
    )


def read_dataset(spec: DataFileSpec, folder: Path, outputs: LayerSpec, report: Report) -> Dataset | None:
    path = folder / spec.file
    try:
        table = read_table(path, spec.header, spec.decimal)
    except InputError as error:
        if error.problems[0].line is None:  # about the file as a whole: point at the line that names it
            raise InputError(str(error)) from None
        raise
    chosen: dict[str, list[Column]] = {"target": [], "inputs": []}
    for key, names in (("target", spec.target), ("inputs", spec.inputs)):
        for place, name in enumerate(names):
            with report.at("data", key, place):
                chosen[key].append(find_column(table, name))
    if len(chosen["target"]) + len(chosen["inputs"]) < len(spec.target) + len(spec.inputs):
        return None
    targets = chosen["target"] or table.columns[-1:]
    inputs = chosen["inputs"] or [column for column in table.columns if all(column is not t for t in targets)]
    if len({column.number for column in inputs + targets}) < len(inputs + targets) or not inputs:
        report.add(["data", "inputs"], "There must be an input, and a column may be used only once.")
        return None
    with report.at("data", "target"):
        return encode(table, path, inputs, targets, spec, outputs)
    return None


def encode(
    table: Table,
    path: Path,
    inputs: list[Column],
    targets: list[Column],
    spec: DataFileSpec,
    outputs: LayerSpec,
) -> Dataset:
    if problems := [problem for column in inputs + targets for problem in column.problems(table.file)]:
        raise InputError(*problems)
    kept = complete_rows(inputs + targets)
    if kept.sum() < 1 + bool(spec.test):
        emptiest = min(inputs + targets, key=lambda column: column.number_count + column.word_count)
        cause = (
            f"Only {counted(int(kept.sum()), 'row')} had no missing value. The emptiest is {emptiest.label}."
        )
        raise InputError(Problem(cause, table.file, 1))
    fields, names, blocks = [], list[str](), []
    for column in inputs:
        name = word_of(column.header) or f"x{column.number}"
        name = f"x_{name}" if _TAKEN.fullmatch(name.lower()) else name
        labels, block = _one_hot(table, column, kept) if column.is_text else ((), column.values()[kept, None])
        fields.append(Field(name, labels))
        names += [f"{name}_{word_of(label)}".strip("_") for label in labels] or [name]
        blocks.append(block)
        column.parts.clear()  # a large file would otherwise be in memory three times
        if len(names) * len(block) > MOST_CELLS:
            raise InputError(
                f"With text as one input for each value, the data is over {MOST_CELLS:,} numbers."
            )
    classes, wanted = _targets(table, targets, kept, outputs)
    rows, left_out = Rows(np.hstack(blocks, dtype=np.float64), wanted), tuple(table.lines[~kept].tolist())
    return Dataset(
        path,
        tuple(fields),
        distinct_names(names),
        classes,
        rows,
        left_out,
        spec.scale,
        spec.scale_target,
        spec.test,
    )


def complete_rows(columns: Sequence[Column]) -> np.typing.NDArray[np.bool_]:
    present = (
        column.categories()[1] >= 0 if column.is_text else ~np.isnan(column.values()) for column in columns
    )
    return np.logical_and.reduce(list(present))  # type: ignore[no-any-return]


def _one_hot(
    table: Table, column: Column, kept: np.typing.NDArray[np.bool_]
) -> tuple[tuple[str, ...], Floats]:
    labels, codes = column.categories()
    used = np.unique(codes[kept])
    if len(used) > MOST_CATEGORIES:
        cause = (
            f"There are {len(used):,} different values in {column.label}, "
            f"and the limit for categories is {MOST_CATEGORIES}."
        )
        raise InputError(Problem(f"{cause} Is it an id?", table.file, int(table.lines[0])))
    return tuple(labels[code] for code in used), codes[kept, None] == used


def _targets(
    table: Table, columns: list[Column], kept: np.typing.NDArray[np.bool_], outputs: LayerSpec
) -> tuple[tuple[str, ...], Floats]:
    """The last layer decides: one column for several units holds classes."""
    units = outputs.units if isinstance(outputs.units, int) else len(outputs.units)
    if len(columns) == units and not any(column.is_text for column in columns):
        return (), np.column_stack([column.values()[kept] for column in columns])
    if len(columns) > 1:
        raise InputError(
            f"Several target columns must all be numbers, one for each of the {units} output units."
        )
    classes, wanted = _one_hot(table, columns[0], kept)
    if len(classes) != units and (len(classes), units) != (2, 1):
        shown = listed(map(quoted, classes), most=5)
        raise InputError(
            f"It has {counted(len(classes), 'class')} ({shown}) for {counted(units, 'output unit')}."
        )
    names = [name.lower() for name in class_names(classes)]
    if isinstance(outputs.units, list) and sorted(names) == sorted(unit.lower() for unit in outputs.units):
        order = [names.index(unit.lower()) for unit in outputs.units]  # units named for classes get their own
        classes, wanted = tuple(classes[place] for place in order), wanted[:, order]
    return classes, np.where(wanted[:, -units:], 1.0, -1.0 if outputs.activation == "sign" else 0.0)
