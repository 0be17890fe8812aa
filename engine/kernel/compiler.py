"""Runs the kernel as Python until compiling it pays. Both ways give the same bits."""

import inspect
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from ..common.arrays import Integers, frozen_array
from ..common.waiting import wait_for
from . import activations, cache, fast, losses, memory, optimizers, order, passes, recording, training

MODULES = (memory, activations, losses, optimizers, passes, order, fast, training, recording)
# Inlining these too would multiply the time to compile and gain nothing.
CALLED = (
    *("survey", "record", "inspect", "measure", "evaluate", "predict", "there_and_back"),
    *("train", "row_loss", "summed_loss", "mean_loss", "descend_with_state"),
    *("softplus", "softplus_slope", "elu", "elu_slope", "gelu", "gelu_slope"),
)

# Seconds for one unit of work: one weight on one row, with a fixed part for each row.
PYTHON_PACE, COMPILED_PACE = 2.0e-7, 5e-10
NODE_WORK = 8  # a unit costs about as much as this many weights
LOADING_TIME = 0.5  # what Numba takes to start, when its cache is filled
LONGEST_AS_PYTHON = 5.0  # one call that would take longer waits for a compiler that is on its way
LONG_CALL = 0.1  # seconds, from which a call reports its progress and can be stopped

# _nrt=False drops reference counting, which would cost more than a small network's arithmetic.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}

_compiled: dict[str, Callable[..., Any]] = {}
_lock = threading.Lock()
_spent_as_python = 0.0
_is_loading = False
_is_unavailable = False  # Numba is switched off, or has no build for this machine


def seconds(work: float) -> float:
    """A rough time for this much work, as the kernel would run now."""
    return work * (COMPILED_PACE if _compiled else PYTHON_PACE)


def expect(work: float) -> None:
    """Compile now if this work, with what Python has done already, would take longer than that."""
    if not _compiled and not _is_loading and _spent_as_python + seconds(work) > LOADING_TIME:
        load()


def call(entry: str, work: float, network: memory.Network, cells: memory.Memory, *arguments: Any) -> Any:
    expect(work)
    if _is_loading and seconds(work) > LONGEST_AS_PYTHON:
        load()
    run = partial(_compiled.get(entry) or partial(_as_python, entry), network, cells, *arguments)
    if seconds(work) < LONG_CALL:
        return run()
    # Such a call is one large batch, or one pass over many rows.
    rows = max(work / (len(cells.weight) + NODE_WORK * len(cells.net)), 1)
    watch = cells.watch
    watch[:] = 0
    try:
        return wait_for(
            run, lambda: min(watch[memory.ROWS_DONE] / rows, 1.0), lambda: watch.put(memory.STOP, 1)
        )
    finally:
        watch[:] = 0


def _as_python(entry: str, *arguments: Any) -> Any:
    global _spent_as_python
    started = time.perf_counter()
    result = getattr(recording, entry)(*map(_viewed, arguments))
    _spent_as_python += time.perf_counter() - started
    return result


def _viewed(argument: Any) -> Any:
    """Through a memoryview an array yields Python floats, which are quicker than NumPy's and never warn."""
    if isinstance(argument, np.ndarray):
        return argument.data
    if isinstance(argument, memory.Network | memory.Memory):
        return type(argument)(*map(_viewed, argument))
    return argument


def load_in_background(delay: float) -> None:
    """Work goes on as Python meanwhile."""
    global _is_loading
    if not (_compiled or _is_loading):
        _is_loading = True
        timer = threading.Timer(delay, _load, kwargs={"elsewhere": True})
        timer.daemon = True
        timer.start()


def load() -> None:
    """Compile the kernel, or read it from Numba's cache."""
    if not _compiled and not _is_unavailable:
        wait_for(_load, lambda: None, stop=None)


def _load(*, elsewhere: bool = False) -> None:
    """Compiling holds the interpreter for seconds, so an app has the cache filled `elsewhere`."""
    global _is_unavailable
    with _lock:
        if _compiled or _is_unavailable:
            return
        if elsewhere:
            _fill_the_cache_elsewhere()
        _compiled.update(_compile())
        _is_unavailable = not _compiled


def _fill_the_cache_elsewhere() -> None:
    program = f"import {__name__} as compiler; compiler.load_for_the_parent()"
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-Pc", program]
    with (
        suppress(OSError),
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet) as child,
    ):
        child.wait()


def load_for_the_parent() -> None:
    """However the parent ends, its end of the pipe closes, and then this process ends too."""
    parent = os.dup(0)
    # On Windows, a thread that waits on standard input would hold up the loading of libraries.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def follow() -> None:
        os.read(parent, 1)
        os._exit(0)

    threading.Thread(target=follow, daemon=True).start()
    _load()
    os._exit(0)


def _compile() -> dict[str, Callable[..., Any]]:
    try:
        import numba
        from numba.extending import overload
    except ImportError:
        return {}
    if numba.config.DISABLE_JIT:
        return {}
    overload(memory.unsigned, inline="always")(lambda index: lambda index: np.uint64(index))
    for module in MODULES:
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ != module.__name__ or function is memory.unsigned:
                continue
            options = _OPTIONS | {"forceinline": name not in CALLED}
            overload(function, jit_options=options, strict=False)(
                _always(fast.REPLACEMENTS.get(function, function))
            )
    fingerprint = "".join([*map(inspect.getsource, MODULES), repr((_OPTIONS, CALLED))])
    entries = {}
    for name, arguments in _examples().items():
        make_entry = partial(numba.njit(nogil=True, **_OPTIONS), getattr(recording, name))
        entries[name] = cache.compiled(make_entry, tuple(map(numba.typeof, arguments)), name, fingerprint)
    return entries


def _always(function: Callable[..., Any]) -> Callable[..., Callable[..., Any]]:
    """Tells Numba to compile this function, whatever the arguments' types."""
    return lambda *_arguments, **_keywords: function


def _examples() -> dict[str, tuple[Any, ...]]:
    """Arguments of the right types for each entry."""
    vector = np.zeros(1)
    table = np.zeros((2, 2))
    whole = np.zeros(1, np.int64)
    flags = np.zeros(1, np.bool_)
    arrays = {"layers": np.zeros((2, 2), np.uint64), "gains": vector, "free": flags, "is_bias": flags}
    arrays |= dict.fromkeys(("x", "targets", "test_x", "test_targets"), frozen_array(table.copy()))
    settings = memory.Settings._make(kind() for kind in memory.Settings.__annotations__.values())
    given: dict[str, Any] = {**arrays, "settings": settings}
    network = memory.Network._make(
        given[name] if name in given else kind() for name, kind in memory.Network.__annotations__.items()
    )
    cells = memory.Memory._make(
        whole if kind is Integers else vector for kind in memory.Memory.__annotations__.values()
    )
    return {
        "survey": (network, cells, 0, whole, 0, table, table),
        "record": (network, cells, 0, whole, 0, whole, table, whole, table),
        "inspect": (network, cells, whole, whole, table),
        "measure": (network, cells, 0),
    }


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
