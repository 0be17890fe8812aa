"""The array types that the engine passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


def frozen_array(values: Any) -> Floats:
    array = np.array(values, dtype=np.float64, order="C", copy=None)
    array.flags.writeable = False
    return array


def without_negative_zero(value: Any) -> Any:
    """A product such as −1 × 0 gives −0.0, which would print as "-0.0". Adding 0 makes it a plain 0."""
    return value + 0.0
