"""The kernel's Python to LLVM's text. It runs in a process of its own, the only one to import Numba.

Numba translates each function apart, with the types of its annotations, on all cores. By itself, it would
also optimise each function again inside every caller, and take several times as long.
"""

import inspect
import marshal
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from typing import Any, get_type_hints

import numba
from llvmlite import binding as llvm
from numba.core import cgutils

from ..entries import ENTRIES
from ..tuned.replacements import REPLACEMENTS
from . import pointers
from .linking import symbol_of
from .optimising import machine_code, with_shape

Function = Callable[..., Any]

MOST_WORKERS = 6  # each takes 100 MB, and a while to start
MADE_APART = ("products.multiply", "rows.fill_lines")  # about half of the work
_OPTIONS = {
    "error_model": "numpy",  # dividing by zero gives infinity
    "_nrt": False,  # nothing is allocated, so no references are counted
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}


def _callees(function: Function) -> Iterator[Function]:
    for name in function.__code__.co_names:
        known = function.__globals__.get(name)
        if inspect.isfunction(known) and known not in pointers.INSTRUCTIONS:
            yield known


def _signature(function: Function) -> Any:
    kinds = get_type_hints(function)
    return pointers.type_of(kinds.pop("return"))(*map(pointers.type_of, kinds.values()))


@cache
def _functions() -> list[Function]:
    """All that the entries call. Numba is told to call each by its symbol."""
    pointers.register()
    found = list(ENTRIES.values())
    for function in found:
        for callee in _callees(REPLACEMENTS.get(function, function)):
            if callee not in found:
                found.append(callee)
        pointers.define(function, _signature(function), partial(_call, function))
    # Numba wants an address for each, though its own machine code is never run.
    for symbol in [*map(symbol_of, found), "shape_of"]:
        llvm.add_symbol(symbol, 1)
    return found


def _call(function: Function, context: Any, code: Any, arguments: list[Any]) -> Any:
    """The kernel raises nothing, so the call's status is not looked at."""
    signature = _signature(function)
    gives, takes = signature.return_type, signature.args
    kind = context.call_conv.get_function_type(gives, takes)
    callee = cgutils.get_or_insert_function(code.module, kind, symbol_of(function))
    _, result = context.call_conv.call_function(code, callee, gives, takes, arguments)
    return result


def _translated(number: int) -> str:
    function = _functions()[number]
    signature = _signature(function)
    translation = numba.njit(signature, **_OPTIONS)(REPLACEMENTS.get(function, function))
    numbas_symbol = translation.overloads[signature.args].fndesc.mangled_name
    text: str = translation.inspect_llvm(signature.args)
    return text.replace(f"@{numbas_symbol}", f"@{symbol_of(function)}")


def _end_after(wait: Callable[[], object]) -> None:
    def follow() -> None:
        wait()
        os._exit(0)

    threading.Thread(target=follow, daemon=True).start()


def _end_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        _end_after(parent.join)


def built(cores: int) -> tuple[str, list[bytes]]:
    """The kernel's text, and its machine code in two parts that are made side by side."""
    numbers = range(len(_functions()))
    with ProcessPoolExecutor(min(cores, MOST_WORKERS), initializer=_end_with_the_parent) as pool:
        first, *others = pool.map(_translated, numbers)
        module = llvm.parse_assembly(first)
        for other in others:
            module.link_in(llvm.parse_assembly(other))
        text = str(module)
        entries = [symbol_of(entry) for entry in ENTRIES.values()]
        optimised = partial(machine_code, with_shape(text))
        parts = [pool.submit(optimised, entries, elsewhere=MADE_APART), pool.submit(optimised, MADE_APART)]
        return text, [part.result() for part in parts]


def serve(cores: int) -> None:
    """Writes what is built, for `marshal` to read.

    However the parent ends, its end of the pipe closes, and then this process ends too.
    """
    parent = os.dup(0)
    # On Windows, a thread that waits on standard input would hold up the loading of libraries.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    _end_after(lambda: os.read(parent, 1))
    sys.stdout.buffer.write(marshal.dumps(built(cores)))
    sys.stdout.flush()
    os._exit(0)  # tidying up would take a good part of a second
