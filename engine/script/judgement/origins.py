"""Traces where an output's signal came from, by following its values through the operations."""

from collections.abc import Sequence

import numpy as np

from ...common.arrays import Floats
from ..tape import RESULT, Operation, Value, constants_in
from .replaying import is_round
from .working import Working

_MOST_TRACED = 2000  # single numbers of an array, for a script that takes them one by one
_ARITHMETIC = ("add", "sub", "mul", "truediv", "pow", "call")


def is_error_times_a_slope(
    working: Working, signal: Operation, forward: Sequence[Floats], errors: Floats
) -> bool:
    """Whether the signal is the error, times something that comes from the `forward` values alone.

    Such a factor is meant as a slope. A class's weight or a falling rate would come from elsewhere.
    """
    digits = round(-np.log10(working.share)) - 1

    def mark(value: Value) -> str:
        """A value is known by its size, as a minus sign leaves no trace on the tape."""
        return f"{np.abs(value).max():.{digits}e}"

    def marks(values: Floats) -> set[str]:
        return {mark(values), *map(mark, values.ravel()[:_MOST_TRACED])}

    slopes = set().union(*map(marks, forward))
    signals = marks(errors)
    constants = {value for value in constants_in(working.operations, _ARITHMETIC) if is_round(value)}
    for operation in working.operations:
        if operation.at > signal.at:
            break
        if operation.name not in _ARITHMETIC:
            continue
        operands = [each for each in operation.values[:RESULT] if each is not None]
        varying = [mark(each) for each in operands if type(each) is not float or each not in constants]
        if varying and all(each in slopes for each in varying):
            slopes.add(mark(operation.values[RESULT]))
        is_product = operation.name in ("mul", "truediv") and all(
            each in slopes | signals for each in varying
        )
        if (
            is_product
            and sum(each not in slopes for each in varying) <= 1
            and any(each in signals for each in varying)
        ):
            signals.add(mark(operation.values[RESULT]))
    return mark(signal.values[RESULT]) in signals
