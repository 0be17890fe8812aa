"""A log that is a list of dictionaries, as the JSON Lines that `check` reads."""

import json
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..common.errors import InputError, Problem, listed
from ..importing.values import as_numpy
from ..run.update import Update

NAME = "the log"  # in place of a file's name; a dictionary's place stands for its line
_GIVEN = ("x", "a0", "y", "target", "rows")  # these may well be the same in every line


def lines_of(records: Iterable[Any]) -> Iterator[str]:
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            kind = type(record).__name__
            cause = f"Each entry is a dictionary, such as {{'W1': W1.copy()}}, and not of type {kind}."
            raise InputError(Problem(cause, NAME, number))
        yield json.dumps({str(key): value for key, value in record.items()}, default=_plain)


def _plain(value: Any) -> Any:
    """A float32 keeps all of its digits, by which `check` knows it for one."""
    return as_numpy(value).tolist() if hasattr(value, "__array__") else str(value)


def refuse_overwritten_arrays(
    records: Sequence[Mapping[Any, Any]], ignored: Container[str], start: Update
) -> None:
    """An array that is changed in place and logged without a copy holds its last value in every line.

    One that still holds its starting values never moved, and that is for the verdict to judge.
    """
    first_lines: dict[Hashable, int] = {}
    shared: dict[str, tuple[int, Any]] = {}
    for number, record in enumerate(records, 1):
        for key, value in record.items():
            place = _place_in_memory(value)
            if place is None or str(key).lower() in _GIVEN or key in ignored:
                continue
            if first_lines.setdefault((key, place), number) < number:
                shared.setdefault(str(key), (number, value))
    overwritten = {key: line for key, (line, value) in shared.items() if not _is_a_start(key, value, start)}
    if overwritten:
        cause = (
            f"For {listed(overwritten)}, this is the same array as in an earlier line, so the earlier "
            "values are lost. Log a copy: W.copy(), or W.detach().clone()."
        )
        raise InputError(Problem(cause, NAME, min(overwritten.values())))


def _place_in_memory(value: Any) -> int | None:
    if isinstance(value, np.ndarray):
        return int(value.ctypes.data)
    if hasattr(value, "data_ptr"):  # a tensor
        return int(value.data_ptr())
    return id(value) if isinstance(value, list) else None


def _is_a_start(key: str, value: Any, start: Update) -> bool:
    if not key.lower().startswith(("w", "b")):  # a gradient that was zeroed looks like biases at their start
        return False
    numbers = np.ravel(json.loads(json.dumps(value, default=_plain)))
    arrays = [*start.weights, *(matrix.T for matrix in start.weights), *start.biases]
    return any(np.array_equal(numbers, array.ravel()) for array in arrays)
