"""Writes the text of a new scenario: a starter, or one fitted to a data file."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .errors import InputError, Problem, counted, listed, quoted
from .reading.data_file import MOST_CATEGORIES, class_names, complete_rows, find_column, word_of
from .reading.table import Column, Table, read_table
from .saving import path_from

STARTER = """\
title: My network
about: Two hidden units and one output learn XOR. Change anything, save, and the app reloads.

inputs: [x1, x2]          # one name for each number in x

layers:                   # from the inputs to the outputs
  - units: 2              # a count, or a list of names
    activation: tanh      # linear, sigmoid, tanh, relu, leaky_relu; last layer: softmax; alone: step, sign
    weights:              # a row for each unit, or zeros, {uniform: [-0.5, 0.5]}, {normal: 0.1}
      - [0.5, 0.4]
      - [0.9, 1.0]
    bias: [-0.8, -0.1]    # one number, a list, or none
  - units: 1
    activation: sigmoid
    weights: [[-1.2, 1.1]]
    bias: -0.3

train:
  rate: 0.5
  epochs: 2000
  loss: half_squared      # or squared, mean_squared, cross_entropy
  batch: 1                # rows for each update, or all
  momentum: 0

data:                     # or {file: table.csv, target: COLUMN}
  - {x: [0, 0], target: 0}
  - {x: [1, 0], target: 1}
  - {x: [0, 1], target: 1}
  - {x: [1, 1], target: 0}

test:                     # never trained on; the target is optional
  - {x: [0.9, 0.1]}

notes:                    # shown at these updates
  1: The first update.

expect:                   # `deltastep run` checks these
  - {at: end, that: [mse < 0.01]}
"""
_TARGET_WORDS = ("target", "class", "label", "species", "y", "outcome")
_ID_WORDS = re.compile(r"(.*_)?(id|index|idx|key|no|nr|row|obs|sample|rownames?|unnamed_0)|.*[a-z]I[Dd]")
MOST_NUMBERED_CLASSES = 10


@dataclass(frozen=True)
class Draft:
    text: str
    decisions: list[str]


def for_data(
    path: Path, destination: Path, target: str | None, header: bool | None, decimal: str | None
) -> Draft:
    table = read_table(path, header, decimal)
    try:
        wanted = find_column(table, target) if target else _likely_target(table)
    except InputError as error:
        raise InputError(Problem(str(error), table.file)) from None
    decisions = [
        f"Read {counted(len(table.lines), 'row')} of {len(table.columns)} columns, {table.description}."
    ]
    inputs = []
    for column in table.columns:
        if column is not wanted and (reason := _reason_to_skip(column, table)):
            decisions.append(f"Left out {column.label}: {reason}.")
        elif column is not wanted:
            inputs.append(column)
    if len(inputs) + 1 < len(table.columns):
        decisions.append("To use such a column all the same, add it to data.inputs.")
    if problems := [problem for column in [*inputs, wanted] for problem in column.problems(table.file)]:
        raise InputError(*problems)
    if not inputs:
        raise InputError(Problem(f"No column is left to be an input. {' '.join(decisions[1:6])}", table.file))
    kept = complete_rows([*inputs, wanted])
    rows = int(kept.sum())
    if rows < len(kept):
        lines = listed(table.lines[~kept].tolist(), most=30)
        decisions.append(
            f"Left out {counted(len(kept) - rows, 'row')} with missing values: "
            f"{'lines' if len(kept) - rows > 1 else 'line'} {lines}."
        )
    classes = _classes(wanted, kept, table)
    kind = (
        f"{counted(len(classes), 'class')}, one output each" if classes else "a number, scaled for training"
    )
    decisions.insert(
        1, f"The target is {wanted.label}: {kind}." + ("" if target else " --target chooses another.")
    )
    if texts := [column.label for column in inputs if column.is_text]:
        decisions.append(f"Text becomes one input for each value in {listed(texts)}.")
    share = 0.2 if rows >= 20 else 0
    held = "20% of the rows are held out for testing" if share else "There are too few rows to hold any out"
    decisions.append(f"{held}. Numeric inputs are scaled on the training rows alone.")
    width = sum(len(column.words) if column.is_text else 1 for column in inputs)
    options = {"header": None if header is None else str(header).lower(), "decimal": decimal}
    text = _TEMPLATE.format(
        decisions="\n".join(f"# {decision}" for decision in decisions),
        title=_yaml(path.stem),
        about=_yaml(
            f"Predicts {wanted.header or wanted.label} from {counted(len(inputs), 'column')} of {path.name}."
        ),
        hidden=min(max(8, 2 * len(classes), width), 64),
        outputs=f"[{', '.join(map(_yaml, class_names(classes)))}]"
        if classes
        else f"[{_yaml(output)}]"
        if (output := word_of(wanted.header)) and not re.fullmatch(r"h\d+", output)
        else 1,
        activation="softmax" if classes else "linear",
        loss="cross_entropy" if classes else "half_squared",
        rate=f"{(0.02 if classes else 0.005) * min(1, 20 / width):.1g}",
        epochs=min(max(60_000 // max(rows, 1), 3), 2000 if rows < 20 else 200),
        file=_yaml(path_from(destination.parent, path)),
        target=_reference(wanted, table),
        inputs=", ".join(_reference(column, table) for column in inputs),
        test=share,
        more="  scale_target: true\n" * (not classes)
        + "".join(f"  {k}: {v}\n" for k, v in options.items() if v),
    )
    return Draft(text, decisions)


_TEMPLATE = """\
{decisions}
title: {title}
about: {about}

layers:
  - units: {hidden}  # more units fit more, and overfit sooner
    activation: tanh
  - units: {outputs}
    activation: {activation}

train:
  rate: {rate}
  epochs: {epochs}
  loss: {loss}
  order: shuffled
  seed: 0  # draws the starting weights, the order and the test rows

data:
  file: {file}  # relative to this file
  target: {target}
  inputs: [{inputs}]
  scale: standard  # or minmax, none
  test: {test}
{more}"""


def _yaml(text: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z][\w ./-]*\w|[A-Za-z]", text) and text.lower() not in (
        "null",
        "true",
        "false",
    )
    return text if is_plain else json.dumps(text, ensure_ascii=not text.isprintable())


def _reference(column: Column, table: Table) -> str:
    is_unique = sum(other.header == column.header for other in table.columns) == 1
    is_usable = 0 < len(column.header) <= 60 and "`" not in column.header
    return _yaml(column.header) if is_unique and is_usable else str(column.number)


def _likely_target(table: Table) -> Column:
    by_name = {column.header.lower(): column for column in table.columns}
    usable = [column for column in table.columns if not _reason_to_skip(column, table)] or table.columns
    return next((by_name[word] for word in _TARGET_WORDS if word in by_name), usable[-1])


def _reason_to_skip(column: Column, table: Table) -> str:
    present, rows = column.number_count + column.word_count, len(table.lines)
    if 2 * present < rows:
        return "most of its cells are empty"
    if column.is_text and not column.faults:
        is_id = len(column.words) > MOST_CATEGORIES or (present >= 10 and len(column.words) > 0.8 * present)
        return (
            "it looks like an id or free text"
            if is_id
            else "it never varies"
            if len(column.words) == 1
            else ""
        )
    values = column.values()
    values = values[np.isfinite(values)]
    if not len(values) or column.words or column.faults:
        return ""  # its faults are told instead
    if values.min() == values.max():
        return "it never varies"
    is_named_so = _ID_WORDS.fullmatch(word_of(column.header).lower()) or _ID_WORDS.fullmatch(column.header)
    counts_rows = (
        not column.header
        and rows >= 10
        and len(table.columns) > 2
        and column.number == 1
        and bool(np.all(np.diff(values) == 1))
    )
    is_distinct = bool(is_named_so) and len(np.unique(values)) > 0.8 * present
    return "it looks like an id" if np.all(values % 1 == 0) and (counts_rows or is_distinct) else ""


def _classes(target: Column, kept: np.typing.NDArray[np.bool_], table: Table) -> list[str]:
    """Text is classes. So are a few whole numbers from 0 or 1 on, and any two values."""
    if not target.is_text:
        values = np.unique(target.values()[kept])
        is_numbered = (
            len(values) and values[0] in (0, 1) and np.array_equal(values, values[0] + np.arange(len(values)))
        )
        if len(values) != 2 and not (
            is_numbered and len(values) <= min(MOST_NUMBERED_CLASSES, kept.sum() // 3)
        ):
            return []
    labels, codes = target.categories()
    classes = [labels[code] for code in np.unique(codes[kept])]
    if not 2 <= len(classes) <= MOST_CATEGORIES:
        found = f"{counted(len(classes), 'different value')} ({listed(map(quoted, classes[:3]))})"
        cause = (
            f"The target, {target.label}, has {found}; 2 to {MOST_CATEGORIES} classes work. "
            "Choose with --target."
        )
        raise InputError(Problem(cause, table.file))
    return classes
