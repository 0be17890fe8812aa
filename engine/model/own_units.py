"""Between a data file's own units and words, and the numbers that the network takes and gives."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..common.arrays import Floats
from ..common.errors import InputError, counted, listed, quoted
from .dataset import GAP, Field, Scaling
from .scenario import Scenario

_LONGEST_NAME = 40  # a field's name is its header, cut to this
_ARRAY_OF_NUMBERS = "iuf"  # NumPy's kinds


def fields_of(scenario: Scenario) -> tuple[Field, ...]:
    return scenario.dataset.fields if scenario.dataset else tuple(map(Field, scenario.given_inputs))


def in_own_units(scenario: Scenario, outputs: Floats) -> Floats:
    return scenario.dataset.target_scaling.undo(outputs) if scenario.dataset else outputs


def scaled_inputs(scenario: Scenario, rows: Any) -> tuple[Floats, bool]:
    """A table for the network from one row or several, and whether it was one row."""
    fields = fields_of(scenario)
    columns, is_one_row = _columns(fields, rows)
    encoded = np.hstack([_encoded(field, cells) for field, cells in zip(fields, columns, strict=True)])
    return (scenario.dataset.x_scaling.apply(encoded) if scenario.dataset else encoded), is_one_row


def _columns(fields: Sequence[Field], rows: Any) -> tuple[list[Any], bool]:
    """The cells of each field."""
    if hasattr(rows, "keys"):  # a dictionary, a data frame, or one row of a frame
        cells = [rows[key] for key in _keys(fields, list(rows.keys()))]
        shapes = set(map(np.shape, cells))
        if shapes == {()}:
            return [[cell] for cell in cells], True
        if len(shapes) > 1 or np.ndim(cells[0]) > 1:
            raise InputError("Give one value under each name, or columns of one length.")
        return [np.asarray(column, None if hasattr(column, "dtype") else object) for column in cells], False
    if isinstance(rows, list | tuple) and rows and all(isinstance(row, Mapping) for row in rows):
        keys = {names: _keys(fields, names) for names in dict.fromkeys(map(tuple, rows))}
        rows = [[row[key] for key in keys[tuple(row)]] for row in rows]
    table = rows if isinstance(rows, np.ndarray) else np.array(rows, dtype=object)
    if table.ndim not in (1, 2) or table.shape[-1] != len(fields):
        names = listed(field.name for field in fields)
        raise InputError(f"Each row needs {counted(len(fields), 'value')}, for {names}.")
    return list(np.atleast_2d(table).T), table.ndim == 1


def _keys(fields: Sequence[Field], keys: Sequence[Any]) -> list[Any]:
    """The key of each field, which may be spelled as in the file's header. Other keys are passed over.

    Inputs that have no names of their own go by their order.
    """
    by_name: dict[str, list[Any]] = {}
    for key in keys:
        name = re.sub(r"\W+", "_", str(key)).strip("_")[:_LONGEST_NAME]
        by_name.setdefault(name.casefold(), []).append(key)
    are_unnamed = all(field.name == f"x{place}" for place, field in enumerate(fields, 1))
    if are_unnamed and len(keys) == len(fields) and not any(field.name in by_name for field in fields):
        return list(keys)
    found = []
    for field in fields:
        name = field.name.casefold()
        matches = by_name.get(name) or by_name.get(name.removeprefix("x_"), [])
        if not matches:
            raise InputError(f"{quoted(field.name)} is missing. The rows have {listed(map(quoted, keys))}.")
        if len(matches) > 1:
            raise InputError(f"{listed(map(quoted, matches))} could each be {field.name}. Give lists.")
        found.append(matches[0])
    return found


def _encoded(field: Field, cells: Any) -> Floats:
    """A column for a number, or one for each category."""
    is_numeric = isinstance(cells, np.ndarray) and cells.dtype.kind in _ARRAY_OF_NUMBERS
    if is_numeric and not field.categories and np.isfinite(cells).all():
        return np.asarray(cells, np.float64)[:, None]
    known: dict[str, list[float]] = {}
    lines = []
    for place, cell in enumerate(cells):
        text = _as_typed(cell, field)
        if text not in known:
            known[text] = _encoded_cell(field, text, place)
        lines.append(known[text])
    return np.reshape(lines, (len(lines), len(field.categories) or 1))


def _as_typed(cell: Any, field: Field) -> str:
    if isinstance(cell, np.generic):
        cell = cell.item()
    if cell is None or str(cell).strip() in ("", "<NA>") or cell != cell:  # NaN differs from itself
        return GAP
    if isinstance(cell, bool) and not field.categories:
        return str(int(cell))
    if isinstance(cell, float) and cell.is_integer() and str(cell) not in field.categories:
        return str(int(cell))  # a column with gaps turns the category 3 into 3.0
    return str(cell)


def _encoded_cell(field: Field, text: str, place: int) -> list[float]:
    if text == GAP and field.fill is None and GAP not in field.categories:
        raise InputError(f"Row {place + 1:,} has no {field.name}, and training filled no such gap.")
    try:
        return field.encode(text)
    except InputError as error:
        raise InputError(f"Row {place + 1:,}, {field.name}: {error}") from None


def class_of(scenario: Scenario, outputs: Floats) -> str:
    """The class that these outputs name, or nothing where the classes have no names."""
    layout = scenario.layout
    dataset = scenario.dataset
    if layout.one_of_many:
        return (dataset.classes if dataset and dataset.classes else layout.outputs)[int(outputs.argmax())]
    if dataset and len(dataset.classes) == 2 and len(outputs) == 1:
        return dataset.classes[int(outputs[0] > (layout.class_cut or 0))]
    return ""


def classes_of(scenario: Scenario, outputs: Floats) -> list[str]:
    """A class for each row of outputs. It is empty where they name none, or several."""
    layout = scenario.layout
    names = scenario.dataset.classes if scenario.dataset else ()
    cut = layout.accuracy_cut
    if len(layout.outputs) == 1 and cut is not None:
        no, yes = names or ("0" if cut else "-1", "1")
        found = [yes if output > cut else no for output in outputs[:, 0]]
    elif layout.one_of_many:
        found = [class_of(scenario, row) for row in outputs]
    elif names and cut is not None:  # perceptrons, of which any number may fire
        found = [names[row.argmax()] if np.count_nonzero(row > cut) == 1 else "" for row in outputs]
    else:
        raise InputError("The targets are not one class for each row. `predict_raw` gives the outputs.")
    return ["" if np.isnan(row).any() else name for name, row in zip(found, outputs, strict=True)]


def scaling_of(scenario: Scenario) -> dict[str, Any]:
    """All that another program needs to prepare rows in the same way, as plain data for JSON."""
    dataset = scenario.dataset
    x_scaling = dataset.x_scaling if dataset else Scaling()
    target_scaling = dataset.target_scaling if dataset else Scaling()
    inputs = len(scenario.given_inputs)
    outputs = len(scenario.layout.outputs)
    return {
        "columns": [
            {"name": field.name, "categories": list(field.categories), "fill": field.fill}
            for field in fields_of(scenario)
        ],
        "inputs": list(scenario.given_inputs),
        "centre": np.broadcast_to(x_scaling.centre, inputs).tolist(),
        "spread": np.broadcast_to(x_scaling.spread, inputs).tolist(),
        "features": {name: formula.text for name, formula in scenario.features.items()},
        "target_centre": np.broadcast_to(target_scaling.centre, outputs).tolist(),
        "target_spread": np.broadcast_to(target_scaling.spread, outputs).tolist(),
        "classes": list(dataset.classes) if dataset else [],
    }
