"""What the rewritten script calls. Each hook does the script's own operation, and records it."""

from __future__ import annotations

import operator
import re
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

from .recorder import Recorder

_NUMPY_ARITHMETIC = {
    "dot": "matmul",
    "matmul": "matmul",
    "vdot": "matmul",
    "inner": "inner",
    "outer": "outer",
    "add": "add",
    "subtract": "sub",
    "multiply": "mul",
    "divide": "truediv",
    "true_divide": "truediv",
}
_SUMS = ("sum", "fsum")
_PLOT_WAITS = ("show", "pause", "waitforbuttonpress", "ginput", "ion", "use", "switch_backend")
_PYTHON_FUNCTIONS = (types.FunctionType, types.MethodType)
_LIBRARY_FUNCTIONS = ("builtin_function_or_method", "ufunc", "_ArrayFunctionDispatcher")


class _Keys:
    """Turns what stands between square brackets into a value."""

    def __getitem__(self, key: Any) -> Any:
        return key


class Hooks:
    keys = _Keys()

    def __init__(self, recorder: Recorder) -> None:
        self._sites = recorder.sites
        self._record = recorder.record
        self._is_recorded = -1  # the call whose operands and result were recorded a moment ago

    def binary(self, site: int, left: Any, right: Any) -> Any:
        name = self._sites[site]["operation"]
        if name == "mul" and type(left).__name__ == "matrix" == type(right).__name__:
            name = "matmul"
        return self._record(site, name, getattr(operator, name), left, right)

    def in_place(self, site: int, left: Any, right: Any, owner: Any = None, key: Any = None) -> Any:
        name = self._sites[site]["operation"]
        return self._record(site, name, getattr(operator, "i" + name), left, right, _cell(owner, key))

    def value(self, site: int, value: Any) -> Any:
        if site == self._is_recorded:
            self._is_recorded = -1
            return value
        return self._record(site, "value", lambda *_: value, None, None)

    def loop(self, site: int, items: Any) -> Any:
        length = len(items) if type(items).__name__ in ("range", "list", "ndarray", "tqdm") else 0
        self._record(site, "loop", lambda *_: length, None, None)
        return items

    def callee(self, site: int, function: Any) -> Any:
        """The function itself, unless it is arithmetic or would wait for a plot's window."""
        if isinstance(function, _PYTHON_FUNCTIONS):
            library = str(function.__module__).partition(".")[0]
            if library == "matplotlib" and function.__name__ in _PLOT_WAITS:
                return lambda *_, **__: None
            if library not in ("numpy", "pandas"):
                return function
        elif type(function).__name__ not in _LIBRARY_FUNCTIONS:
            return function
        name = function.__name__
        is_maths = type(function).__name__ == "ufunc" or getattr(function, "__module__", "") == "math"
        if name == "einsum":
            return self._recording_einsum(site, function)
        if name in _NUMPY_ARITHMETIC or name in _SUMS or is_maths:
            return self._recording(site, name, function)
        return function

    def _recording(self, site: int, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        owner = getattr(function, "__self__", None)
        owners = (owner,) if hasattr(type(owner), "shape") else ()  # as in a.dot(b)

        def recorded(*arguments: Any, **options: Any) -> Any:
            if name in _SUMS and arguments and isinstance(arguments[0], Iterator):
                arguments = (list(arguments[0]), *arguments[1:])
            left, right = (*owners, *arguments, None, None)[:2]
            if name in _SUMS:
                right = right if function is sum else None  # NumPy's second argument is an axis
            operation = _NUMPY_ARITHMETIC.get(name, "sum" if name in _SUMS else "call")
            result = self._record(site, operation, lambda *_: function(*arguments, **options), left, right)
            self._is_recorded = site
            return result

        return recorded

    def _recording_einsum(self, site: int, function: Callable[..., Any]) -> Callable[..., Any]:
        def recorded(*arguments: Any, **options: Any) -> Any:
            factors = _as_a_product(*arguments) if len(arguments) == 3 else None
            if factors is None:
                return function(*arguments, **options)
            result = self._record(site, "matmul", lambda *_: function(*arguments, **options), *factors)
            self._is_recorded = site
            return result

        return recorded


def _as_a_product(formula: Any, first: Any, second: Any) -> tuple[Any, Any] | None:
    """The two factors of an `einsum` that is a product of matrices, turned and ordered as `@` takes them."""
    match = re.fullmatch(r"(\w\w?),(\w\w?)->(\w{0,2})", str(formula).replace(" ", ""))
    if not (match and hasattr(first, "T") and hasattr(second, "T")):
        return None
    left, right, result = match.groups()
    if result and result[0] not in left:
        left, right, first, second = right, left, second, first
    summed = (set(left) & set(right)) - set(result)
    if len(summed) != 1 or len(result) != len(left + right) - 2:
        return None
    return first if left[-1] in summed else first.T, second if right[0] in summed else second.T


def _cell(owner: Any, key: Any) -> int:
    """Tells apart the items that one line adds to in turn, as in `net[j] += …`."""
    if owner is None:
        return 0
    numpy = sys.modules.get("numpy")
    is_array = numpy is not None and isinstance(owner, numpy.ndarray)
    address = owner.__array_interface__["data"][0] if is_array else id(owner)
    try:
        return hash((address, key))
    except TypeError:
        return hash(address)
