"""Runs the kernel as Python until machine code pays. Both ways give the same bits."""

import marshal
import os
import threading
import time
from contextlib import nullcontext
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np

from ..common.waiting import wait_for
from .entries import ENTRIES, Entries
from .helpers import cores, helped, is_shared, on_a_core
from .memory import ROWS_DONE, STOP, Memory, Network

if TYPE_CHECKING:
    from .native.tailoring import Tailor

__all__ = ["NODE_WORK", "call", "cores", "expect", "load", "load_in_background", "seconds"]

# Seconds for one unit of work: one weight on one row, with a fixed part for each row.
PYTHON_PACE, COMPILED_PACE = 2.0e-7, 5e-10
NODE_WORK = 8  # a unit costs about as much as this many weights

# Seconds of work as Python, from which the machine code is read from its cache, and from which it is built.
WORTH_LOADING = 0.05
WORTH_BUILDING = 0.5
LONGEST_AS_PYTHON = 5.0  # one call that would take longer waits for code that is on its way
WORTH_HELP = 0.001  # seconds, from which a call is lent idle cores
LONG_CALL = 0.3  # seconds, from which a call reports its progress and can be stopped

_compiled: Entries = {}
tailor: "Tailor"  # comes with the compiled code
_lock = threading.Lock()
_spent_as_python = 0.0
_is_loading = False
_has_read_the_cache = False
_has_built = False


def seconds(work: float) -> float:
    """A rough time for this much work, as the kernel would run now. Batches can be many times quicker."""
    return work * (COMPILED_PACE if _compiled else PYTHON_PACE)


def expect(work: float) -> None:
    """Get the machine code now if this work, with what Python has done already, is worth it."""
    if _compiled or _is_loading:
        return
    as_python = _spent_as_python + seconds(work)
    if as_python > WORTH_BUILDING:
        load()
    elif as_python > WORTH_LOADING and not _has_read_the_cache:
        _load(may_build=False)


def call(entry: str, work: float, network: Network, memory: Memory, *arguments: Any) -> Any:
    expect(work)
    if _is_loading and seconds(work) > LONGEST_AS_PYTHON:
        load()
    if not _compiled:
        run = partial(_as_python, entry, network, memory, *arguments)
    elif seconds(work) < WORTH_HELP:
        return _compiled[entry](network, memory, *arguments)
    else:
        run = partial(_at_full_speed, entry, work, network, memory, *arguments)
    if seconds(work) < LONG_CALL:
        return run()
    # Such a call is one large batch, or one pass over many rows.
    rows = max(work / (len(memory.weight) + NODE_WORK * memory.net.shape[1]), 1)
    watch = memory.watch
    watch[:] = 0
    try:
        return wait_for(run, lambda: min(watch[ROWS_DONE] / rows, 1.0), lambda: watch.put(STOP, 1))
    finally:
        watch[:] = 0


def _at_full_speed(entry: str, work: float, network: Network, memory: Memory, *arguments: Any) -> Any:
    """With idle cores, and with the code for the network's shape if that has been made."""
    entries = tailor.entries_for(network)
    lines = len(memory.lines)
    if entry in ("survey", "record"):
        lines = min(lines, network.batch)
    help_out = partial(entries["help_out"], network, memory)
    started = time.perf_counter()
    helpers = helped(memory, work, help_out) if is_shared(network, lines) else nullcontext()
    with on_a_core(), helpers:
        result = entries[entry](network, memory, *arguments)
    if entry == "survey":
        tailor.count(network, time.perf_counter() - started)
    return result


def _as_python(entry: str, *arguments: Any) -> Any:
    global _spent_as_python
    started = time.perf_counter()
    result = ENTRIES[entry](*map(_viewed, arguments))
    _spent_as_python += time.perf_counter() - started
    return result


def _viewed(argument: Any) -> Any:
    """Through a memoryview an array yields Python floats, which are quicker than NumPy's and never warn."""
    if isinstance(argument, np.ndarray):
        return argument.data
    if isinstance(argument, Network | Memory):
        return type(argument)(*map(_viewed, vars(argument).values()))
    return argument


def load_in_background(delay: float) -> None:
    """Work goes on as Python meanwhile."""
    global _is_loading
    if not (_compiled or _is_loading):
        _is_loading = True
        timer = threading.Timer(delay, _load)
        timer.daemon = True
        timer.start()


def load() -> None:
    """Read the machine code from its cache, or build it."""
    if not _compiled and not _has_built:
        wait_for(_load, lambda: None, stop=None)


def _load(*, may_build: bool = True) -> None:
    global _has_read_the_cache, _has_built, tailor
    with _lock:
        if _compiled or _has_built:
            return
        _has_read_the_cache = True
        # Numba has no build for some machines, and can be switched off.
        if not find_spec("numba") or os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0"):
            _has_built = True
            return
        from .native import building, cache, linking, tailoring

        built = cache.read()
        if built is None and may_build:
            built = building.output_of("translating", cores())
            _has_built = True
            if built:
                cache.write(built)
        if built:
            text, parts = marshal.loads(built)
            entries = linking.entries_in(parts, ENTRIES)
            tailor = tailoring.Tailor(text, entries)
            _compiled.update(entries)
