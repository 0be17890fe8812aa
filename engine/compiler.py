"""Runs the kernel as Python until compiling it pays. Both ways give the same bits."""

import inspect
import os
import subprocess
import sys
import threading
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from . import kernel, memory, recording

ENTRIES = ("survey", "record", "inspect", "measure")
# Inlining these too would multiply the time to compile and gain nothing.
CALLED = (*ENTRIES, "train", "predict", "evaluate", "row_loss")

# Seconds for one unit of work: one weight on one row, with a fixed part for each row.
PYTHON_PACE, COMPILED_PACE = 2.0e-7, 5e-10
LOADING_TIME = 0.5  # what Numba takes to start, when its cache is filled
LONGEST_AS_PYTHON = 5.0  # one call that would take longer waits for a compiler that is on its way

_compiled: dict[str, Callable[..., Any]] = {}
_lock = threading.Lock()
_spent_as_python, _is_loading = 0.0, False


def is_compiling() -> bool:
    return _lock.locked()


def seconds(work: float) -> float:
    """A rough time for this much work, as the kernel would run now."""
    return work * (COMPILED_PACE if _compiled else PYTHON_PACE)


def expect(work: float) -> None:
    """Compile now if this work, with what Python has done already, would take longer than that."""
    if _compiled:
        return
    if not _is_loading and _spent_as_python + seconds(work) > LOADING_TIME:
        load()


def call(entry: str, work: float, *arguments: Any) -> Any:
    global _spent_as_python
    expect(work)
    if _is_loading and seconds(work) > LONGEST_AS_PYTHON:
        load()
    if _compiled:
        return _compiled[entry](*arguments)
    started = time.perf_counter()
    result = getattr(recording, entry)(*map(_as_python, arguments))
    _spent_as_python += time.perf_counter() - started
    return result


def _as_python(argument: Any) -> Any:
    """Through a memoryview an array yields Python floats, which are quicker than NumPy's and never warn."""
    if isinstance(argument, np.ndarray):
        return argument.data
    if isinstance(argument, memory.Network | memory.Memory):
        return type(argument)(*map(_as_python, argument))
    return argument


def load_in_background(delay: float) -> None:
    """Work goes on as Python meanwhile."""
    global _is_loading
    if not (_compiled or _is_loading):
        _is_loading, timer = True, threading.Timer(delay, load, kwargs={"elsewhere": True})
        timer.daemon = True
        timer.start()


def load(*, elsewhere: bool = False) -> None:
    """Compile the kernel, or read it from Numba's cache.

    Compiling holds the interpreter for seconds, so an app has another process fill the cache `elsewhere`.
    """
    with _lock:
        if _compiled:
            return
        if elsewhere:
            program = f"import {__name__} as compiler; compiler.load()"
            quiet = subprocess.DEVNULL
            subprocess.run([sys.executable, "-Pc", program], stdin=quiet, stdout=quiet, stderr=quiet)
        _compiled.update(_compile())


def _compile() -> dict[str, Callable[..., Any]]:
    # Where the package cannot be written to, Numba keeps its cache in the user's cache folder.
    import numba
    from numba.extending import overload, register_jitable

    # _nrt=False drops reference counting, which would cost more than a small network's arithmetic.
    options = {"_nrt": False, "error_model": "numpy"}
    overload(memory.unsigned, inline="always")(lambda index: lambda index: np.uint64(index))
    for module in (kernel, recording):
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__:
                register_jitable(forceinline=name not in CALLED, **options)(function)
    # Numba's cache watches only an entry's own file, so the name that it is stored under covers the others.
    fingerprint = zlib.crc32("".join(map(inspect.getsource, (kernel, memory))).encode())
    entries = {}
    for name, arguments in _examples().items():
        function = getattr(recording, name)
        function.__qualname__ = f"{name}_{fingerprint:x}"
        entry = numba.njit(nogil=True, **options)(function)
        with suppress(RuntimeError):  # with nowhere to write at all, each process compiles for itself
            entry.enable_caching()
        entry.compile(tuple(map(numba.typeof, arguments)))
        entries[name] = entry
    return entries


def _examples() -> dict[str, tuple[Any, ...]]:
    """Arguments of the right types for each entry."""
    vector, table, whole = np.zeros(1), np.zeros((2, 2)), np.zeros(1, np.int64)
    fixed = np.zeros((2, 2))
    fixed.flags.writeable = False
    layers, free = np.zeros((2, 2), np.uint64), np.zeros(1, np.bool_)
    scalars = [kind() for kind in list(memory.Network.__annotations__.values())[6:]]
    n = memory.Network._make([layers, free, fixed, fixed, fixed, fixed, *scalars])
    m = memory.Memory._make([vector] * 14 + [whole] * 2)
    return {
        "survey": (n, m, 0, whole, 0, table, table),
        "record": (n, m, 0, whole, 0, whole, table, whole, table),
        "inspect": (n, m, whole, whole, table),
        "measure": (n, m, 0),
    }


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
