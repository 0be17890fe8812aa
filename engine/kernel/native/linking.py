"""Loads the kernel's machine code into this process, and gives its entries as Python functions."""

import ctypes
import math
import os
from collections.abc import Callable, Iterable
from typing import Any, get_type_hints
from weakref import WeakKeyDictionary

from llvmlite import binding as llvm

from ..entries import ENTRIES, Entries
from ..memory import Memory, Network
from . import processor
from .words import ITEMS, Words, array_bytes

FROM_THE_C_LIBRARY = ("erfc", "exp", "expm1", "log1p", "pow", "tanh")
_C_TYPES: dict[type, Any] = {int: ctypes.c_int64, bool: ctypes.c_bool}
# Kept apart from their records, as a copy of a record has other addresses.
_known_words: WeakKeyDictionary[Network | Memory, Words] = WeakKeyDictionary()


def symbol_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__.rpartition('.')[2]}.{function.__name__}"


def _use_pythons_maths() -> None:
    """A process may hold several C libraries, whose last bits differ. Left to itself, LLVM takes any."""
    library = ctypes.CDLL("ucrtbase" if os.name == "nt" else getattr(math, "__file__", None))
    for name in FROM_THE_C_LIBRARY:
        llvm.add_symbol(name, ctypes.cast(library[name], ctypes.c_void_p).value)


def entries_in(parts: Iterable[bytes], names: Iterable[str]) -> Entries:
    _use_pythons_maths()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), processor.target_machine())
    for code in parts:
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return {name: Entry(engine, ENTRIES[name]) for name in names}


def _words_of(record: Network | Memory) -> bytes:
    words = _known_words.get(record)
    if words is None:
        words = _known_words.setdefault(record, Words(type(record), record))
    return words.packed


class Entry:
    """A function in machine code, called like its Python `original`. Other threads run meanwhile."""

    def __init__(self, engine: Any, original: Callable[..., Any]) -> None:
        self._engine = engine  # the code goes when its engine does
        *takes, self._gives = get_type_hints(original).values()
        self._items = [ITEMS.get(kind) for kind in takes[2:]]
        c_types = [_C_TYPES.get(kind, ctypes.c_char_p) for kind in takes]
        # Numba's functions take places for a result and an exception first.
        place = ctypes.POINTER(ctypes.c_int64)
        prototype = ctypes.CFUNCTYPE(ctypes.c_int32, place, place, *c_types)
        self._function = prototype(engine.get_function_address(symbol_of(original)))

    def __call__(self, network: Network, memory: Memory, *arguments: Any) -> int | None:
        pairs = zip(arguments, self._items, strict=True)
        others = [each if item is None else array_bytes(each, item) for each, item in pairs]
        result = ctypes.c_int64()
        self._function(result, ctypes.c_int64(), _words_of(network), _words_of(memory), *others)
        return result.value if self._gives is int else None
