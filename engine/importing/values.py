"""Other libraries' arrays as NumPy's."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Floats
from ..common.errors import InputError

FLOAT32_NOTE = "The original works in float32 and this run in float64, so they share about six digits."
_REAL_KINDS = "biufO"  # of NumPy; a data frame of mixed columns gives objects


def as_numpy(value: Any) -> NDArray[Any]:
    """A tensor, a sparse matrix, a data frame or a list. It may share the original's memory."""
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        return np.asarray(value.double() if value.is_floating_point() else value)
    return np.asarray(value.toarray() if hasattr(value, "toarray") else value)


def numbers(value: Any, name: str) -> Floats:
    """A float64 copy, so that later training leaves it as it is."""
    try:
        given = as_numpy(value)
        array = np.array(given, np.float64) if given.dtype.kind in _REAL_KINDS else None
    except (TypeError, ValueError):
        array = None
    if array is None or value is None:
        raise InputError(f"{name} must be an array of real numbers, with rows of one length.")
    if not array.size:
        raise InputError(f"{name} is empty.")
    if not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        raise InputError(f"{name}{place} is not a finite number.")
    return array


def one_hot(labels: Floats, classes: int) -> Floats:
    """A row of targets for each class index."""
    is_a_class = np.isin(labels, np.arange(classes))
    if not is_a_class.all():
        stray = labels[~is_a_class][0]
        raise InputError(f"y holds {stray:g}, and the classes of {classes} outputs are 0 to {classes - 1}.")
    return np.asarray(labels.reshape(-1, 1) == np.arange(classes), np.float64)


def x_and_y(test: Any) -> tuple[Any, Any]:
    if not isinstance(test, tuple | list) or len(test) != 2:
        raise InputError("Give the test rows as test=(X, y).")
    return test[0], test[1]


def class_name(value: object) -> str:
    return type(value).__name__


def comes_from(library: str, thing: Any) -> bool:
    """Whether this class or function is the library's own, and so does what its name says."""
    return str(getattr(thing, "__module__", "")).startswith(f"{library}.")
