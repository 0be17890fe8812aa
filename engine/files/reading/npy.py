"""Arrays from NumPy's .npy files. Only plain numbers are read, so nothing is ever unpickled."""

import math
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy_format

from ...common.arrays import Floats
from ...common.errors import InputError, cannot, quoted
from .tree import NUMBER_KINDS, own_floats

MOST_NUMBERS = 50_000_000
_ZIP_MAGIC = b"PK"


class ArrayFiles:
    """The .npy files of one scenario. Each is read once, and not at all if it is `known`."""

    def __init__(self, folder: Path, known: Mapping[Path, Floats]) -> None:
        self._folder = folder
        self._known = known
        self.used: dict[Path, Floats] = {}

    def read(self, name: str) -> Floats:
        path = self._folder / name
        if path not in self.used:
            self.used[path] = self._known[path] if path in self._known else _read(path, quoted(name))
        return self.used[path]


def shape_of(array: Floats) -> str:
    """'128 × 784'."""
    return " × ".join(f"{length:,}" for length in array.shape) or "a single number"


def refuse_unless_finite(array: Floats, name: str) -> None:
    is_finite = np.isfinite(array)
    if is_finite.all():
        return
    index = np.unravel_index(np.argmin(is_finite), array.shape)
    place = f" at [{', '.join(map(str, index))}]" if index else ""
    raise InputError(f"{name} holds {array[index]}{place}, which is not a finite number.")


def _read(path: Path, name: str) -> Floats:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{name} is not a plain file.")
        with path.open("rb") as stream:
            array = _numbers_in(stream, name)
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"There is no file {name}. The path starts from the scenario's folder.") from None
    except (OSError, ValueError) as error:
        raise InputError(cannot(f"read {name}", error)) from None
    refuse_unless_finite(array, name)
    return array


def _numbers_in(stream: BinaryIO, name: str) -> Floats:
    shape, is_by_columns, kind = _header(stream, name)
    if kind.hasobject:
        raise InputError(
            f"{name} holds Python objects, which are never loaded, as that can run code. "
            "Save each array of numbers in a file of its own."
        )
    if kind.kind not in NUMBER_KINDS:
        raise InputError(f"{name} holds values of the type {quoted(kind.name)}, and not real numbers.")
    count = math.prod(shape)
    if count > MOST_NUMBERS:
        raise InputError(f"{name} holds more than the limit of {MOST_NUMBERS:,} numbers.")
    if min(shape, default=1) < 1:
        raise InputError(f"{name} holds no numbers.")
    surplus = os.fstat(stream.fileno()).st_size - stream.tell() - count * kind.itemsize
    if surplus < 0:
        raise InputError(f"{name} is cut short: it should hold {count:,} numbers.")
    if surplus > 0:
        raise InputError(f"{name} goes on after its array. Save each array in a file of its own.")
    stored = np.fromfile(stream, kind, count).reshape(shape, order="F" if is_by_columns else "C")
    return own_floats(stored, may_reuse=True)


def _header(stream: BinaryIO, name: str) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    if stream.read(len(_ZIP_MAGIC)) == _ZIP_MAGIC:
        raise InputError(f"{name} is an archive, such as .npz or .pt. Save each array with numpy.save.")
    stream.seek(0)
    try:
        with warnings.catch_warnings(action="ignore"):
            if npy_format.read_magic(stream) == (1, 0):
                return npy_format.read_array_header_1_0(stream)
            return npy_format.read_array_header_2_0(stream)
    except Exception:  # a damaged header fails in many ways, as NumPy reads it as a Python literal
        raise InputError(f"{name} is not a .npy file. Write it with numpy.save.") from None
