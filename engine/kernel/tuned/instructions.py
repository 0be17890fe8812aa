"""What Python has no words for, written with llvmlite: addresses, and steps that threads can share."""

import os
from typing import Any

from llvmlite import ir

from ...common.arrays import Floats, Integers
from ..native.pointers import WORD, declared, instruction, item_pointer, shape_of

NUMBER = ir.DoubleType()


@instruction(takes=(Floats, int, int), gives=int)
def address_of(code: Any, table: Any, line: Any, column: Any) -> Any:
    """In bytes. A plain array has only line 0."""
    return code.ptrtoint(item_pointer(code, table, [line, column], NUMBER), WORD)


@instruction(takes=(), gives=bool)
def is_tailored(code: Any) -> Any:
    """Whether this is code for one shape. Only such code finds a shape where it is given no network."""
    nothing = WORD.as_pointer()(None)
    return code.icmp_unsigned("!=", shape_of(code, nothing), nothing)


@instruction(takes=(Integers, int), gives=int)
def read_shared(code: Any, array: Any, place: Any) -> Any:
    """After this, all that the writer did beforehand can be seen too."""
    return code.load_atomic(item_pointer(code, array, [place], WORD), "acquire", 8)


@instruction(takes=(Integers, int, int))
def write_shared(code: Any, array: Any, place: Any, value: Any) -> None:
    code.store_atomic(value, item_pointer(code, array, [place], WORD), "release", 8)


@instruction(takes=(Integers, int, int), gives=int)
def add_shared(code: Any, array: Any, place: Any, value: Any) -> Any:
    """Gives the value from before."""
    return code.atomic_rmw("add", item_pointer(code, array, [place], WORD), value, "acq_rel")


@instruction(takes=())
def give_way(code: Any) -> None:
    """Lets another thread have this core."""
    name = "SwitchToThread" if os.name == "nt" else "sched_yield"
    code.call(declared(code, name, ir.IntType(32), []), [])
