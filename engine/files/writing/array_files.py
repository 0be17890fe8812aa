"""Large arrays from Python do not fit in a scenario file, so saving puts them in .npy files beside it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from ...common.arrays import Floats
from ...common.errors import InputError, Problem, cannot
from ...model.scenario import Scenario
from ..reading.npy import ArrayFiles
from ..reading.text import printable
from ..reading.tree import Array, key_in, plain_word

_LAYER_LETTERS = {"weights": "W", "bias": "b", "threshold": "theta"}


@contextmanager
def arrays_beside(path: Path, wanted: dict[str, Any], scenario: Scenario) -> Iterator[dict[str, Any]]:
    """Gives the tree with a file in place of each array. If the save then fails, the new files go again."""
    writer = _Writer(path)
    try:
        yield writer.with_files(wanted, scenario)
    except BaseException:
        for file in writer.created:
            file.unlink(missing_ok=True)
        raise


class _Writer:
    def __init__(self, scenario_path: Path) -> None:
        self.scenario_path = scenario_path
        self.created: list[Path] = []

    def with_files(self, wanted: dict[str, Any], scenario: Scenario) -> dict[str, Any]:
        result = dict(wanted)
        layers = key_in(wanted, "layers")
        if isinstance(wanted[layers], dict):
            result[layers] = self._layer(wanted[layers], 1)
        else:
            result[layers] = [self._layer(layer, number) for number, layer in enumerate(wanted[layers], 1)]
        for key, rows in wanted.items():
            if plain_word(key) in ("data", "test"):
                result[key] = self._rows(rows, plain_word(key), len(scenario.given_inputs))
        return result

    def _layer(self, layer: dict[str, Any], number: int) -> dict[str, Any]:
        return {
            key: self._stored(value, f"{_LAYER_LETTERS.get(plain_word(key))}{number}")
            for key, value in layer.items()
        }

    def _rows(self, rows: Any, name: str, inputs: int) -> Any:
        if isinstance(rows, Array):
            x, targets = np.hsplit(rows.values, [inputs])
            rows = {"x": Array(x), "target": Array(targets)} if targets.size else {"x": Array(x)}
        if not isinstance(rows, dict):
            return rows
        return {key: self._stored(value, f"{name}-{plain_word(key)}") for key, value in rows.items()}

    def _stored(self, value: Any, label: str) -> Any:
        """No file is written over: one with other numbers keeps its name, and this takes the next."""
        if not isinstance(value, Array):
            return value
        stem = f"{self.scenario_path.stem}-{label}"
        names = (f"{stem}.npy" if number == 1 else f"{stem}-{number}.npy" for number in count(1))
        paths = (self.scenario_path.with_name(name) for name in names)
        path = next(path for path in paths if not os.path.lexists(path) or _holds(path, value.values))
        if not path.exists():
            self._write(path, value.values)
        return {"file": path.name}

    def _write(self, path: Path, values: Floats) -> None:
        try:
            with path.open("xb") as stream:
                self.created.append(path)
                np.save(stream, values)
        except (OSError, ValueError) as error:
            raise InputError(Problem(cannot("write it", error), printable(str(path)))) from None


def _holds(path: Path, values: Floats) -> bool:
    with suppress(InputError):
        return np.array_equal(ArrayFiles(path.parent, {}).read(path.name), values)
    return False
