"""Whether two scenarios are the same. It goes by their declared fields, so it covers any that are added."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...model.parts import Source
from ...model.scenario import Scenario


def first_difference(one: Scenario, other: Scenario) -> str | None:
    """A name such as `train.rate`, or None. Where each of them came from does not count."""
    one, other = (replace(each, source=Source(), reading=None) for each in (one, other))
    return next((".".join(path) for path in _differences(one, other, ())), None)


def _differences(one: Any, other: Any, path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if is_dataclass(one) and type(one) is type(other):
        for field in fields(one):
            if field.compare:
                name = field.name
                yield from _differences(getattr(one, name), getattr(other, name), (*path, name))
    elif isinstance(one, Mapping) and isinstance(other, Mapping) and one.keys() == other.keys():
        for key in one:
            yield from _differences(one[key], other[key], (*path, str(key)))
    elif isinstance(one, tuple | list) and isinstance(other, tuple | list) and len(one) == len(other):
        for place, pair in enumerate(zip(one, other, strict=True), 1):
            yield from _differences(pair[0], pair[1], (*path, str(place)))
    elif not _is_same_value(one, other):
        yield path


def _is_same_value(one: Any, other: Any) -> bool:
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        are_floats = np.asarray(one).dtype.kind == np.asarray(other).dtype.kind == "f"
        return np.array_equal(one, other, equal_nan=are_floats)
    if isinstance(one, Path) and isinstance(other, Path):
        return one.resolve() == other.resolve()
    if isinstance(one, float) and isinstance(other, float):
        return np.array_equal(one, other, equal_nan=True)
    return bool(one == other)
